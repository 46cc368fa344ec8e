//! Describes a gap: what is missing, which conditions lead to it, and what sets those.

use camino::Utf8Path;
use redden_model::{JudgedMutant, Span, SurvivalCause};

use crate::anchors::Anchor;
use crate::fold::Folded;
use crate::judged_code::{File, Holder, JudgedCode};
use crate::{Condition, Gap, Missing, Way};

/// Further out, a condition is met by most tests anyway.
const MOST_CONDITIONS: usize = 3;
/// How many times a variable is traded for its value, in the search for a flag.
const MOST_VARIABLES_DEEP: usize = 3;

pub(crate) fn condition(file: &File<'_>, at: usize) -> Condition {
    let branch = file.branch(at);
    let subject = one_line(file.cut(branch.subject));
    let line = file.lines.line(branch.head.start);
    Condition { subject, way: branch.taken.clone(), line, is_met: file.may_run(at) }
}

/// Only the breaks go, so that the spaces in a string stay as they are.
pub(crate) fn one_line(code: &str) -> String {
    let mut lines = code.lines().map(str::trim).filter(|it| !it.is_empty());
    let first = lines.next().unwrap_or_default().to_owned();
    lines.fold(first, |all, it| all + if it.starts_with('.') { "" } else { " " } + it)
}

pub(crate) fn describe<'a>(judged_code: &JudgedCode<'a>, folded: &Folded<'a>) -> Gap<'a> {
    let lead = lead(judged_code, folded);
    let others = folded.members.iter().map(|&(it, _)| it).filter(|&it| !std::ptr::eq(it, lead));
    let (Anchor::Item(path, _)
    | Anchor::Body(path, _)
    | Anchor::Branch(path, _)
    | Anchor::Failures(path, _)
    | Anchor::Part(path, _)) = folded.anchor;
    let file = &judged_code.files[path];
    let (holder, place, missing) = match folded.anchor {
        Anchor::Item(_, holder) => (holder, None, Missing::Use),
        Anchor::Body(_, holder) => (holder, None, Missing::Check),
        Anchor::Failures(_, holder) => (holder, None, Missing::Failure),
        Anchor::Branch(_, at) => {
            let head = file.branch(at).head;
            let holder = file.code.items.innermost(head).map_or(file.holder(lead), Holder::Item);
            (holder, Some(head), Missing::Branches(branches(judged_code, folded, path, at)))
        }
        Anchor::Part(_, span) => {
            let missing = match branches_of_alternatives(file, folded) {
                all if all.is_empty() => difference(file, lead),
                all => Missing::Branches(all),
            };
            (file.holder(lead), Some(span), missing)
        }
    };
    let is_worth_naming = |&at: &usize| {
        let branch = file.branch(at);
        let is_usual = branch.is_rest || matches!(branch.taken, Way::NotEmpty | Way::Calls);
        !is_usual || !file.may_run(at)
    };
    let outer = place.into_iter().flat_map(|it| file.branches_round(it)).filter(is_worth_naming);
    // An arm says more than a condition does, however far out it is.
    let outer =
        outer.enumerate().filter(|&(depth, at)| depth < MOST_CONDITIONS || file.branch(at).is_arm);
    let outer = outer.take(MOST_CONDITIONS + 1);
    let mut conditions = Vec::from_iter(outer.map(|(_, it)| condition(file, it)));
    conditions.reverse();
    let mut gap = Gap {
        entries: std::iter::once(lead).chain(others).collect(),
        item: file.item(holder).map_or(lead.mutant.function.clone(), |it| it.label()),
        way_in: judged_code.way_in(path, holder),
        set_by: Vec::new(),
        variables: Vec::new(),
        missing,
        conditions,
    };
    if let Some(place) = place {
        let from = file.item(holder).map_or(place.start, |it| it.span.start);
        add_settings(judged_code, file, Span::new(from, place.start), &mut gap);
    }
    gap
}

/// The member that shows the anchor best.
fn lead<'a>(judged_code: &JudgedCode<'a>, folded: &Folded<'a>) -> &'a JudgedMutant {
    let rank = |&&(entry, anchor): &&(&'a JudgedMutant, Anchor<'a>)| {
        let own = &judged_code.files[&*entry.mutant.file];
        let mutant = &entry.mutant;
        let is_here = |path: &Utf8Path, holder| mutant.file == path && own.holder(entry) == holder;
        let nearness = match anchor {
            _ if anchor != folded.anchor => 9,
            Anchor::Item(path, holder) | Anchor::Body(path, holder) if is_here(path, holder) => {
                u8::from(!mutant.replaces_body())
            }
            Anchor::Branch(path, at) if mutant.file == path => {
                let branch = own.branch(at);
                match own.branch_skipped_by(entry) == Some(at) {
                    true => 0,
                    false if branch.head.contains(mutant.span) => 2,
                    false => 3 - 2 * u8::from(branch.body.contains(mutant.span)),
                }
            }
            Anchor::Failures(..) => u8::from(entry.is_unreached()),
            // An input that is known to be missing is the surest thing to ask for.
            Anchor::Part(..) => match entry.survival_cause() {
                Some(SurvivalCause::Uninfected) => 0,
                Some(SurvivalCause::Unreached) => 1,
                Some(SurvivalCause::Unnoticed) => 2,
                _ => 3,
            },
            _ => 4,
        };
        (nearness, mutant.replaces_body())
    };
    folded.members.iter().min_by_key(rank).expect("a gap has members").0
}

/// The anchor's condition, and those of the other arms that are folded with it.
fn branches<'a>(
    judged_code: &JudgedCode<'a>,
    folded: &Folded<'a>,
    path: &Utf8Path,
    at: usize,
) -> Vec<Condition> {
    let file = &judged_code.files[path];
    let sibling = |&(_, anchor): &(_, Anchor<'_>)| match anchor {
        Anchor::Branch(other, arm) if other == path => {
            (file.branch(arm).subject == file.branch(at).subject).then_some(arm)
        }
        _ => None,
    };
    let arms = std::collections::BTreeSet::from_iter(folded.members.iter().filter_map(sibling));
    let mut all = Vec::from_iter(arms.into_iter().map(|it| condition(file, it)));
    if file.branch(at).is_arm {
        let subject = all[0].subject.clone();
        all.extend(
            branches_of_alternatives(file, folded).into_iter().filter(|it| it.subject == subject),
        );
    }
    all
}

/// A condition for each alternative that no test matches, in arms that tests do take.
fn branches_of_alternatives(file: &File<'_>, folded: &Folded<'_>) -> Vec<Condition> {
    let of_member = |&(entry, anchor): &(&JudgedMutant, Anchor<'_>)| {
        let mutant = &entry.mutant;
        let is_dropped = matches!(anchor, Anchor::Part(..)) && entry.is_unreached();
        let is_here = is_dropped && file.cut(mutant.span) == mutant.original;
        let alternative = mutant.original.trim().strip_suffix('|');
        let alternative = alternative.or(mutant.original.trim().strip_prefix('|'))?;
        let arm = file.heads_round(mutant.span).find(|&at| is_here && file.branch(at).is_arm)?;
        (!alternative.contains('|'))
            .then(|| Condition { way: Way::Matches(one_line(alternative)), ..condition(file, arm) })
    };
    folded.members.iter().filter_map(of_member).collect()
}

fn difference(file: &File<'_>, entry: &JudgedMutant) -> Missing {
    let whole = file.part(entry.mutant.span);
    let edit = entry.mutant.span;
    let [before, after] = [(whole.start, edit.start), (edit.end, whole.end)]
        .map(|(start, end)| file.cut(Span::new(start, end)));
    let edited = one_line(&[before, &entry.mutant.replacement, after].concat());
    Missing::Difference { original: one_line(file.cut(whole)), edited }
}

/// `before` is the item's code before the gap, where its variables are bound.
fn add_settings(judged_code: &JudgedCode<'_>, file: &File<'_>, before: Span, gap: &mut Gap<'_>) {
    let spell = |it: &Condition| match &it.way {
        Way::Matches(pattern) => format!("{pattern} {}", it.subject),
        _ => it.subject.clone(),
    };
    let own = match &gap.missing {
        Missing::Branches(all) => Vec::from_iter(all.iter().map(spell)),
        Missing::Difference { original, .. } => vec![original.clone()],
        _ => Vec::new(),
    };
    let locals = &file.code.locals;
    let [first, last] =
        [before.start, before.end].map(|at| locals.partition_point(|it| it.scope.start <= at));
    let shown = own.len();
    let mut texts = Vec::from_iter(
        own.into_iter().chain(gap.conditions.iter().map(spell)).map(|it| (it, last, 0)),
    );
    let mut next = 0;
    let mut followed = Vec::new();
    while let Some((text, last, depth)) = texts.get(next).cloned() {
        for path in text.split(|it: char| !it.is_alphanumeric() && !"_.:".contains(it)) {
            if let Some(by) = set_by(judged_code, path) {
                // A flag with its value says more than the flag alone.
                if !gap.set_by.iter().any(|it| it.split(' ').next() == Some(by) || it == by) {
                    gap.set_by.push(by.into());
                }
                continue;
            }
            let name = path.split('.').next().unwrap_or_default();
            let bound = (first..last)
                .rfind(|&at| locals[at].name == name && locals[at].scope.end > before.end);
            if let Some(at) =
                bound.filter(|it| depth < MOST_VARIABLES_DEEP && !followed.contains(it))
            {
                let value = one_line(file.cut(locals[at].value));
                if locals[at].is_whole && next < shown && !value.starts_with('|') {
                    gap.variables.push((name.into(), value.clone()));
                }
                followed.push(at);
                texts.push((value, at, depth + 1));
            }
        }
        next += 1;
    }
}

/// `path` is such as `opt.base.as_str`, `self.is_quiet` or `Mode::Quiet`.
fn set_by<'a>(judged_code: &JudgedCode<'a>, path: &str) -> Option<&'a str> {
    let find = |name: &str| judged_code.report.setters.get(name).map(String::as_str);
    let (value, rest) = path.split_once('.').unwrap_or((path, ""));
    let field = rest.split('.').next().unwrap_or_default();
    let variant = path.rmatch_indices("::").nth(1).map_or(path, |(at, _)| &path[at + 2..]);
    match value {
        _ if field.is_empty() => find(variant),
        "self" => find(&format!("self.{field}")),
        _ => find(&format!(".{field}")),
    }
}
