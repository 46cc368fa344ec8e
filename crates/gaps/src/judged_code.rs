//! A report's verdicts laid over the code: which items and branches the tests are known to run.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::Utf8Path;
use redden_model::{
    BytePlace, ItemAccess, JudgedMutant, KillCause, Lines, Report, Span, SurvivalCause,
    UntriedCause, Verdict, WayIn,
};
use redden_syntax::{Item, in_parallel};

use crate::Way;
use crate::code::{Branch, Code};

pub(crate) struct JudgedCode<'a> {
    pub(crate) report: &'a Report,
    /// By file and the start of an item's name.
    ways_in: HashMap<(&'a Utf8Path, usize), &'a ItemAccess>,
    /// Those that have open survivors, or use an item that has.
    pub(crate) files: BTreeMap<&'a Utf8Path, File<'a>>,
}

pub(crate) struct File<'a> {
    pub(crate) text: &'a str,
    pub(crate) lines: Lines<'a>,
    pub(crate) code: Code,
    /// By position.
    pub(crate) entries: Vec<&'a JudgedMutant>,
    pub(crate) holders: HashMap<Holder<'a>, Seen>,
    /// For each branch, whether it is known to run, or has mutants that might have shown it.
    may_run: Vec<bool>,
    /// For each, whether a survivor shows that no test takes it. One with no mutant of its own shows neither.
    is_untaken: Vec<bool>,
    /// The branches of each head, and of each statement or arm that can be deleted, by their starts.
    by_head: BTreeMap<usize, Vec<usize>>,
}

/// The item that some code is in. One that the syntax does not show goes by its mutants' name for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Holder<'a> {
    Item(usize),
    Named(&'a str),
}

/// What an item's mutants show.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Seen {
    pub(crate) is_run: bool,
    /// A mutant under no condition is unreached.
    pub(crate) has_unreached_start: bool,
    pub(crate) has_killed_body: bool,
    pub(crate) has_surviving_body: bool,
    /// A test asserts what it gives.
    pub(crate) is_checked: bool,
    /// A survivor is unreached or uninfected.
    pub(crate) lacks_input: bool,
}

fn is_killed(entry: &JudgedMutant) -> bool {
    matches!(entry.judgement.verdict, Verdict::KilledByTest { .. })
}

fn was_run(entry: &JudgedMutant) -> bool {
    is_killed(entry) || entry.survival_cause().is_some_and(|it| it != SurvivalCause::Unreached)
}

fn is_unjudged(entry: &JudgedMutant) -> bool {
    use UntriedCause::{Budget, Interrupted, OtherShard, SampledOut};
    matches!(
        entry.judgement.verdict,
        Verdict::Untried { cause: Budget | Interrupted | OtherShard | SampledOut, .. }
    )
}

impl<'a> JudgedCode<'a> {
    pub(crate) fn of(report: &'a Report) -> Self {
        let open = report.mutants.iter().filter(|it| it.is_open());
        let mut paths = BTreeSet::from_iter(open.map(|it| it.mutant.file.as_path()));
        let unreached = report.mutants.iter().filter(|it| it.is_unreached());
        let unreached = BTreeSet::from_iter(unreached.map(|it| it.mutant.file.as_path()));
        let used = report.ways_in.iter().filter(|item| unreached.contains(&*item.place.file));
        let users = used.flat_map(|item| &item.uses).map(|place| &*place.file);
        paths.extend(users.filter(|&it| report.sources.contains_key(it)));

        let mut entries = BTreeMap::from_iter(paths.iter().map(|&it| (it, Vec::new())));
        for entry in &report.mutants {
            entries.get_mut(&*entry.mutant.file).into_iter().for_each(|it| it.push(entry));
        }
        let text = |path: &Utf8Path| report.sources.get(path).map_or("", String::as_str);
        let codes = in_parallel(&Vec::from_iter(paths), |path| match path.extension() {
            Some("rs") => Code::of(text(path)),
            _ => Code::default(),
        });
        let files = entries.into_iter().zip(codes);
        let files =
            files.map(|((path, entries), code)| (path, File::new(text(path), code, entries)));
        let ways_in = report.ways_in.iter().map(|it| ((&*it.place.file, it.place.offset), it));
        Self { report, ways_in: ways_in.collect(), files: files.collect() }
    }

    pub(crate) fn way_in(&self, path: &'a Utf8Path, holder: Holder<'_>) -> WayIn {
        self.access(path, holder).map_or(WayIn::Unknown, |item| item.way_in.clone())
    }

    pub(crate) fn uses(&self, path: &'a Utf8Path, holder: Holder<'_>) -> &'a [BytePlace] {
        self.access(path, holder).map_or(&[], |item| &item.uses)
    }

    fn access(&self, path: &'a Utf8Path, holder: Holder<'_>) -> Option<&'a ItemAccess> {
        self.ways_in.get(&(path, self.files[path].item(holder)?.span.start)).copied()
    }
}

impl<'a> File<'a> {
    fn new(text: &'a str, code: Code, mut entries: Vec<&'a JudgedMutant>) -> Self {
        entries.sort_by_key(|it| it.mutant.span.start);
        let mut by_head = BTreeMap::<_, Vec<_>>::new();
        for (at, branch) in code.branches.all.iter().enumerate() {
            let starts =
                BTreeSet::from_iter(branch.whole.iter().chain([&branch.head]).map(|it| it.start));
            for start in starts {
                by_head.entry(start).or_default().push(at);
            }
        }
        let lines = Lines::new(text);
        let may_run = vec![false; code.branches.all.len()];
        let holders = HashMap::new();
        let is_untaken = may_run.clone();
        let mut file =
            Self { text, lines, code, entries: Vec::new(), holders, may_run, is_untaken, by_head };
        for entry in &entries {
            file.take_note(entry);
        }
        Self { entries, ..file }
    }

    fn take_note(&mut self, entry: &'a JudgedMutant) {
        let holder = self.holder(entry);
        let is_body = entry.mutant.replaces_body();
        let around = self.branch_round(entry.mutant.span);
        // An arm's pattern and the right side of an `&&` may be unreached where the code round them runs.
        let is_always_run = |at| {
            let Branch { head, is_arm, .. } = self.branch(at);
            !is_arm && entry.mutant.span.contains(*head)
        };
        let shows_unrun =
            entry.is_unreached() && self.heads_round(entry.mutant.span).all(is_always_run);
        let is_unchanged =
            entry.is_unreached() || entry.survival_cause() == Some(SurvivalCause::Uninfected);
        if shows_unrun && let Some(at) = around {
            self.is_untaken[at] = true;
        }
        if is_unchanged && let Some(at) = self.branch_skipped_by(entry) {
            self.is_untaken[at] = true;
        }
        let seen = self.holders.entry(holder).or_default();
        seen.is_run |= was_run(entry);
        seen.has_unreached_start |=
            shows_unrun && around.is_none() || is_body && entry.is_unreached();
        seen.has_killed_body |= is_body && is_killed(entry);
        seen.has_surviving_body |= is_body && was_run(entry) && entry.is_open();
        let kills = entry.judgement.verdict.kills();
        seen.is_checked |= kills.iter().any(|it| it.cause == KillCause::Assertion);
        seen.lacks_input |= is_unchanged && !is_body;
        let has_differed =
            is_killed(entry) || entry.survival_cause() == Some(SurvivalCause::Unnoticed);
        let mut next = if has_differed { self.branch_skipped_by(entry) } else { None };
        if was_run(entry) || is_unjudged(entry) {
            next = next.or(around);
        }
        while let Some(at) = next.filter(|&at| !self.may_run[at]) {
            self.may_run[at] = true;
            next = self.code.branches.parent(at);
        }
    }

    pub(crate) fn cut(&self, span: Span) -> &'a str {
        self.text.get(span.range()).unwrap_or_default()
    }

    pub(crate) fn branch(&self, at: usize) -> &Branch {
        &self.code.branches.all[at]
    }

    pub(crate) fn may_run(&self, branch: usize) -> bool {
        self.may_run[branch]
    }

    pub(crate) fn is_untaken(&self, branch: usize) -> bool {
        self.is_untaken[branch] && !self.may_run[branch]
    }

    /// The statement or condition that some code is in, or else its lines.
    pub(crate) fn part(&self, span: Span) -> Span {
        let part = self.code.parts.innermost(span).map(|at| self.code.parts.all[at]);
        // A statement that is itself an item is no part of that item.
        let item = self.code.items.innermost(span).map(|at| self.code.items.all[at].span);
        part.filter(|&part| item.is_none_or(|it| it.contains(part)))
            .unwrap_or_else(|| self.whole_lines(span))
    }

    pub(crate) fn whole_lines(&self, span: Span) -> Span {
        let before = self.cut(Span::new(0, span.start));
        let after = self.cut(Span::new(span.end, self.text.len()));
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        Span::new(start, span.end + after.find('\n').unwrap_or(after.len()))
    }

    pub(crate) fn holder(&self, entry: &'a JudgedMutant) -> Holder<'a> {
        let item = self.code.items.innermost(entry.mutant.span);
        item.map_or(Holder::Named(&entry.mutant.function), Holder::Item)
    }

    pub(crate) fn item(&self, holder: Holder<'_>) -> Option<&Item> {
        match holder {
            Holder::Item(at) => Some(&self.code.items.all[at]),
            Holder::Named(_) => None,
        }
    }

    /// The innermost branch round some code, in the same item.
    pub(crate) fn branch_round(&self, span: Span) -> Option<usize> {
        self.code.branches.innermost(span).filter(|&at| self.is_in_item_of(span, at))
    }

    /// That, and those round it.
    pub(crate) fn branches_round(&self, span: Span) -> impl Iterator<Item = usize> {
        let all = self.code.branches.outwards(self.code.branches.innermost(span));
        all.take_while(move |&at| self.is_in_item_of(span, at))
    }

    fn is_in_item_of(&self, span: Span, branch: usize) -> bool {
        let item = self.code.items.innermost(span).map(|at| &self.code.items.all[at]);
        item.is_none_or(|it| it.span.contains(self.branch(branch).body))
    }

    /// The branches whose condition or pattern holds some code, or that go if it is deleted.
    pub(crate) fn heads_round(&self, span: Span) -> impl Iterator<Item = usize> {
        let part = self.code.parts.innermost(span).map(|at| self.code.parts.all[at]);
        let starts = BTreeSet::from_iter(part.iter().chain([&span]).map(|it| it.start));
        let found = starts.into_iter().filter_map(|it| self.by_head.get(&it)).flatten().copied();
        found.filter(move |&at| {
            let Branch { head, whole, .. } = self.branch(at);
            head.contains(span)
                || whole.is_some_and(|it| it.start == span.start && span.contains(it))
        })
    }

    /// The branch that an edit keeps from ever being taken.
    pub(crate) fn branch_skipped_by(
        &self,
        JudgedMutant { mutant, .. }: &JudgedMutant,
    ) -> Option<usize> {
        self.heads_round(mutant.span).find(|&at| {
            let Branch { head, taken, is_arm, .. } = self.branch(at);
            match (&*mutant.replacement, taken) {
                ("", _) => !head.contains(mutant.span),
                ("false", _) if *is_arm => mutant.span.end == head.end,
                ("false", Way::True) | ("true", Way::False) => mutant.span == *head,
                _ => false,
            }
        })
    }
}
