//! Gives each survivor an *anchor*: the thing that tests would have to do to kill it.

use std::collections::{HashMap, HashSet};

use camino::Utf8Path;
use redden_model::{JudgedMutant, Span, SurvivalCause};

use crate::judged_code::{File, Holder, JudgedCode};

/// Uses are followed from item to item no further than this.
const MOST_USERS: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Anchor<'a> {
    /// No test runs the item.
    Item(&'a Utf8Path, Holder<'a>),
    /// No test checks what the function does.
    Body(&'a Utf8Path, Holder<'a>),
    /// No test takes the branch.
    Branch(&'a Utf8Path, usize),
    /// No test makes the function's calls fail.
    Failures(&'a Utf8Path, Holder<'a>),
    /// A statement or a condition; a line, where the syntax is not known.
    Part(&'a Utf8Path, Span),
}

/// The open survivors, by file and position.
pub(crate) fn anchors<'a>(judged_code: &JudgedCode<'a>) -> Vec<(&'a JudgedMutant, Anchor<'a>)> {
    let mut finder = Finder { judged_code, of_items: HashMap::new() };
    let mut members = Vec::new();
    for (&path, file) in &judged_code.files {
        let open = file.entries.iter().filter(|it| it.is_open());
        members.extend(open.map(|&entry| (entry, finder.anchor(path, entry))));
    }
    let mut untaken = Untaken::default();
    for &(_, anchor) in &members {
        if let Anchor::Branch(path, at) = anchor {
            untaken.add(path, &judged_code.files[path], at);
        }
    }
    for (entry, anchor) in &mut members {
        if let Anchor::Part(path, part) = *anchor
            && let Some(at) = untaken.explaining(path, &judged_code.files[path], entry, part)
        {
            *anchor = Anchor::Branch(path, at);
        }
    }
    members
}

struct Finder<'s, 'a> {
    judged_code: &'s JudgedCode<'a>,
    of_items: HashMap<(&'a Utf8Path, Holder<'a>), Anchor<'a>>,
}

impl<'a> Finder<'_, 'a> {
    fn anchor(&mut self, path: &'a Utf8Path, entry: &'a JudgedMutant) -> Anchor<'a> {
        let file = &self.judged_code.files[path];
        let span = entry.mutant.span;
        let holder = file.holder(entry);
        let seen = file.holders[&holder];
        let is_named = holder != Holder::Named("");
        if is_named && !seen.is_run && seen.has_unreached_start {
            return self.of_unreached_item(path, holder, 0);
        }
        // One surviving body among killed ones, such as `true` beside `false`, is a mere edit.
        // So is one that gives what tests rightly expect, for the only inputs that they bring.
        let is_edit = seen.has_killed_body || seen.is_checked && seen.lacks_input;
        if is_named && seen.has_surviving_body && !is_edit {
            return Anchor::Body(path, holder);
        }
        if entry.mutant.original == "?" && entry.mutant.replacement.is_empty() {
            return Anchor::Failures(path, holder);
        }
        let own_arm =
            || file.heads_round(span).find(|&at| file.branch(at).is_arm && file.is_untaken(at));
        let untaken = match entry.survival_cause() {
            Some(SurvivalCause::Unreached) => outermost_untaken(file, span).or_else(own_arm),
            Some(SurvivalCause::Uninfected) => file.branch_skipped_by(entry),
            _ => None,
        };
        untaken.map_or_else(|| Anchor::Part(path, file.part(span)), |at| Anchor::Branch(path, at))
    }

    /// What only unreached code uses goes with the first of that code.
    fn of_unreached_item(
        &mut self,
        path: &'a Utf8Path,
        holder: Holder<'a>,
        depth: usize,
    ) -> Anchor<'a> {
        let own = Anchor::Item(path, holder);
        if let Some(&known) = self.of_items.get(&(path, holder)) {
            return known;
        }
        // Items may use each other in a circle.
        self.of_items.insert((path, holder), own);
        let judged_code = self.judged_code;
        let uses = if depth < MOST_USERS { judged_code.uses(path, holder) } else { &[] };
        let anchors: Option<Vec<_>> = uses
            .iter()
            .map(|it| self.of_use(&it.file, Span::new(it.offset, it.offset + 1), depth))
            .collect();
        let is_branch = |it: &&Anchor<'_>| matches!(it, Anchor::Branch(..));
        let anchors = anchors.unwrap_or_default();
        let anchor = *anchors.iter().find(is_branch).or(anchors.first()).unwrap_or(&own);
        self.of_items.insert((path, holder), anchor);
        anchor
    }

    /// `None` where tests may run that use, so that the name must mean something else there.
    fn of_use(&mut self, path: &'a Utf8Path, at: Span, depth: usize) -> Option<Anchor<'a>> {
        let (&path, file) = self.judged_code.files.get_key_value(path)?;
        let holder = Holder::Item(file.code.items.innermost(at)?);
        match file.holders.get(&holder) {
            Some(seen) if seen.is_run || !seen.has_unreached_start => {
                // Had a test taken the innermost branch, it would have used the item.
                let innermost = file.branch_round(at).filter(|&it| !file.may_run(it));
                outermost_untaken(file, at).or(innermost).map(|at| Anchor::Branch(path, at))
            }
            _ => Some(self.of_unreached_item(path, holder, depth + 1)),
        }
    }
}

fn outermost_untaken(file: &File<'_>, span: Span) -> Option<usize> {
    let unrun = file.branches_round(span).take_while(|&at| !file.may_run(at));
    unrun.filter(|&at| file.is_untaken(at)).last()
}

/// The first branch that is an anchor: of each condition, of each item, and for each variable that
/// a condition reads, of each branch round that.
#[derive(Default)]
struct Untaken<'a> {
    seen: HashSet<(&'a Utf8Path, usize)>,
    by_head: HashMap<(&'a Utf8Path, Span), usize>,
    by_item: HashMap<(&'a Utf8Path, usize), usize>,
    by_variable: HashMap<(&'a Utf8Path, usize, &'a str), usize>,
}

impl<'a> Untaken<'a> {
    fn add(&mut self, path: &'a Utf8Path, file: &File<'a>, at: usize) {
        if !self.seen.insert((path, at)) {
            return;
        }
        let branch = file.branch(at);
        self.by_head.entry((path, branch.head)).or_insert(at);
        if let Some(item) = file.code.items.innermost(branch.head) {
            self.by_item.entry((path, item)).or_insert(at);
        }
        if let Some(parent) = file.branch_round(branch.head) {
            for name in variables(file.cut(branch.subject)) {
                self.by_variable.entry((path, parent, name)).or_insert(at);
            }
        }
    }

    /// The branch whose input is also the one that a survivor lacks.
    fn explaining(
        &self,
        path: &'a Utf8Path,
        file: &File<'a>,
        entry: &JudgedMutant,
        part: Span,
    ) -> Option<usize> {
        let span = entry.mutant.span;
        // The value in place of a body is likely that of the side that tests do take.
        if entry.mutant.replaces_body() {
            return self.by_item.get(&(path, file.code.items.innermost(span)?)).copied();
        }
        let of_condition =
            file.heads_round(span).find_map(|at| self.by_head.get(&(path, file.branch(at).head)));
        let of_variable = || {
            if entry.survival_cause() != Some(SurvivalCause::Uninfected) {
                return None;
            }
            let parent = file.branch_round(span)?;
            variables(file.cut(part)).find_map(|name| self.by_variable.get(&(path, parent, name)))
        };
        of_condition.or_else(of_variable).copied()
    }
}

/// The words that stand alone, and so are no field, method, function or constant.
fn variables(code: &str) -> impl Iterator<Item = &str> {
    let words = code.split(|it: char| !it.is_alphanumeric() && !"_.:!".contains(it));
    let is_name = |word: &str| word.chars().all(|it| it.is_alphanumeric() || it == '_');
    let is_keyword =
        |word: &str| ["as", "if", "let", "mut", "self", "true", "false", "usize"].contains(&word);
    words.filter(move |it| it.starts_with(char::is_lowercase) && is_name(it) && !is_keyword(it))
}
