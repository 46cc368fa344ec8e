//! Groups open survivors by function, folds those that one test would settle, and ranks them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use redden_model::{Entry, Report, SurvivalCause, Verdict};

use crate::settled::{self, Settlements};

/// A function's mutants, in the order of the source.
pub(crate) type Functions<'a> = BTreeMap<(&'a Utf8Path, &'a str), Vec<&'a Entry>>;

pub(crate) fn functions(report: &Report) -> Functions<'_> {
    let mut functions = Functions::new();
    for entry in &report.mutants {
        let key = (&*entry.mutant.file, &*entry.mutant.function);
        functions.entry(key).or_default().push(entry);
    }
    for entries in functions.values_mut() {
        entries.sort_by_key(|entry| entry.mutant.span.start);
    }
    functions
}

/// What the survivors of a group have in common. The most pressing first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    /// Tests run the function, and its whole body can be replaced unnoticed.
    WholeBody,
    /// No test reaches any mutant of the function.
    UnreachedFunction,
    /// No test reaches them, and no reached mutant lies between them.
    UnreachedLines,
    /// They edit the same text and live for the same cause.
    Site,
}

/// Survivors that are shown as one entry.
#[derive(Debug)]
pub(crate) struct Group<'a> {
    pub(crate) scope: Scope,
    /// Never empty. The first stands for all.
    pub(crate) entries: Vec<&'a Entry>,
}

impl<'a> Group<'a> {
    pub(crate) fn lead(&self) -> &'a Entry {
        self.entries[0]
    }

    pub(crate) fn alone(entry: &'a Entry) -> Self {
        Self { scope: Scope::Site, entries: vec![entry] }
    }
}

/// New survivors before old ones, and witnesses before the same code; then function by function, starting with those that nothing
/// pins, and otherwise with the most survivors.
pub(crate) fn ranked<'a>(
    functions: &Functions<'a>,
    settlements: &Settlements<'_>,
) -> Vec<Group<'a>> {
    let class = |entry: &Entry| (entry.old, settled::rank(settlements.get(&entry.mutant.id)));
    let mut all = Vec::new();
    for entries in functions.values() {
        let classes =
            BTreeSet::from_iter(entries.iter().filter(|it| it.is_open()).map(|it| class(it)));
        all.extend(
            classes.into_iter().map(|own| fold(entries, |it| it.is_open() && class(it) == own)),
        );
    }
    all.sort_by_cached_key(|groups| {
        let survivors: usize = groups.iter().map(|group| group.entries.len()).sum();
        let scope = groups[0].scope.min(Scope::UnreachedLines);
        (class(groups[0].lead()), scope, Reverse(survivors))
    });
    all.into_iter().flatten().collect()
}

pub(crate) fn cause(entry: &Entry) -> Option<SurvivalCause> {
    match entry.judgement.verdict {
        Verdict::Survived { cause, .. } => Some(cause),
        _ => None,
    }
}

fn is_unreached(entry: &Entry) -> bool {
    cause(entry) == Some(SurvivalCause::Unreached)
}

fn is_killed(entry: &Entry) -> bool {
    matches!(entry.judgement.verdict, Verdict::KilledByTest { .. })
}

fn was_run(entry: &Entry) -> bool {
    is_killed(entry) || cause(entry).is_some_and(|cause| cause != SurvivalCause::Unreached)
}

/// The groups of those of one function's survivors that are `wanted`.
fn fold<'a>(function: &[&'a Entry], wanted: impl Fn(&Entry) -> bool) -> Vec<Group<'a>> {
    let mut entries: Vec<_> = function.iter().copied().filter(|it| wanted(it)).collect();
    let Some(first) = entries.first() else {
        return Vec::new();
    };
    if !first.mutant.function.is_empty() {
        if !function.iter().any(|entry| was_run(entry)) {
            let scope = Scope::UnreachedFunction;
            return vec![Group { scope, entries }];
        }
        let body = |entry: &&Entry| entry.mutant.replaces_body() && was_run(entry);
        // One surviving body among killed ones, such as `true` beside `false`, is a mere site.
        let pinned = function.iter().any(|it| body(it) && is_killed(it));
        if !pinned && let Some(at) = entries.iter().position(body) {
            entries[..=at].rotate_right(1);
            let scope = Scope::WholeBody;
            return vec![Group { scope, entries }];
        }
    }

    let mut groups: Vec<Group<'a>> = Vec::new();
    let mut unreached_lines: Option<usize> = None;
    let mut sites = BTreeMap::new();
    for &entry in function {
        if was_run(entry) {
            unreached_lines = None;
        }
        if !wanted(entry) {
            continue;
        }
        let next = groups.len();
        let (scope, at) = if is_unreached(entry) {
            (Scope::UnreachedLines, *unreached_lines.get_or_insert(next))
        } else {
            let site = (entry.mutant.span, cause(entry));
            (Scope::Site, *sites.entry(site).or_insert(next))
        };
        match groups.get_mut(at) {
            Some(group) => group.entries.push(entry),
            None => groups.push(Group { scope, entries: vec![entry] }),
        }
    }
    groups
}
