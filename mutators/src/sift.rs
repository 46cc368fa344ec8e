//! From what a walk has gathered to candidates: drops what is unwanted, and marks what is skipped.

use std::collections::HashSet;

use camino::Utf8Path;
use redden_model::{Span, UntriedCause, Verdict};

use crate::attributes::Marking;
use crate::catalog::MUTATORS;
use crate::edit::{Edit, Set};
use crate::naming::Namer;
use crate::nest::Nest;
use crate::site::Passed;
use crate::skips::{self, Skip};
use crate::{Catalog, Proposals};

pub(crate) struct Proposal<'a> {
    pub mutator: &'a str,
    pub edit: Edit,
    pub is_beyond_classic: bool,
    pub passed: Passed,
}

/// What a walk over a file finds.
#[derive(Default)]
pub(crate) struct Gathered<'a> {
    pub proposals: Vec<Proposal<'a>>,
    /// Code that a filter covers, and the filter's name.
    pub filtered: Vec<(Span, &'static str)>,
    pub markings: Vec<Marking>,
    pub comments: Vec<Span>,
    /// Those that are written for other tools.
    pub foreign_skips: Vec<Skip>,
}

impl Catalog {
    /// Also gives the places of the edits that only a wider set takes.
    pub(crate) fn sift(
        &self,
        path: &Utf8Path,
        mut namer: Namer<'_>,
        gathered: Gathered<'_>,
    ) -> (Proposals, Vec<Span>) {
        let Gathered { mut proposals, filtered, markings, comments, foreign_skips } = gathered;
        proposals.sort_by_key(|it| {
            let rank = MUTATORS.iter().position(|known| known.name == it.mutator);
            (!self.selected[it.mutator].as_classic, rank.unwrap_or(usize::MAX))
        });
        let ids = namer.ids(proposals.iter().map(|it| (it.mutator, &it.edit, it.passed)));
        let filtered: Nest<_> = filtered.into_iter().collect();

        let mut kept = Vec::new();
        let mut filters = Vec::new();
        let mut unwanted = Vec::new();
        let mut seen = HashSet::new();
        for (Proposal { mutator, edit, is_beyond_classic, .. }, id) in
            proposals.into_iter().zip(ids)
        {
            let wanted = self.selected[mutator];
            let is_classic = wanted.as_classic && !is_beyond_classic;
            let is_wanted = is_classic || wanted.widely && (wanted.even_doubtful || !edit.doubtful);
            if !is_wanted {
                unwanted.push(edit.span);
            } else if seen.insert(least_edit(namer.pieces.text, &edit)) || is_classic {
                filters.push(if is_classic {
                    None
                } else {
                    filtered.innermost(edit.span).copied()
                });
                kept.push((id, mutator, edit));
            }
        }

        let (mut skips, mut findings) =
            skips::of_comments(path, &namer.pieces, &comments, |name| self.advice(name).is_some());
        skips.extend(foreign_skips);
        for marking in markings {
            match skips::of_marking(path, &namer.pieces, marking) {
                Ok(skip) => skips.push(skip),
                Err(finding) => findings.push(*finding),
            }
        }
        let skipped: Nest<_> = skips.iter().map(|it| (it.covers, it)).collect();
        let mut candidates = namer.candidates(kept);
        let mut used_skips = HashSet::new();
        for (candidate, filter) in candidates.iter_mut().zip(filters) {
            let start = candidate.mutant.span.start;
            let around = skipped.around(Span::new(start, start + 1)).map(|(_, _, skip)| *skip);
            let applied = Vec::from_iter(around.filter(|skip| skip.applies_to(&candidate.mutant)));
            used_skips.extend(applied.iter().map(|skip| skip.line));
            if let Some(reason) = applied.first().map(|skip| skip.reason.as_str()).or(filter) {
                candidate.verdict = Some(Verdict::untried(UntriedCause::Skipped, reason));
            }
        }
        candidates.sort_by_key(|it| it.mutant.span.start);

        let unused = skips.iter().filter(|it| self.looks_for(it) && !used_skips.contains(&it.line));
        findings.extend(unused.filter_map(|skip| Some(skips::stale(path, skip.line?))));
        (Proposals { candidates, findings }, unwanted)
    }

    /// A skip that only an unselected mutator would match is not stale.
    fn looks_for(&self, skip: &Skip) -> bool {
        let is_wide = |name: &str| self.selected.get(name).is_some_and(|it| it.widely);
        match &skip.mutator {
            Some(name) => is_wide(name),
            None => MUTATORS.iter().all(|it| it.set == Set::All || is_wide(it.name)),
        }
    }
}

/// The edit less what it leaves as it was, so that two spellings of one edit are equal.
fn least_edit(text: &str, edit: &Edit) -> (usize, usize, Vec<u8>) {
    let old = text[edit.span.range()].as_bytes();
    let new = edit.replacement.as_bytes();
    let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let tail = old[head..]
        .iter()
        .rev()
        .zip(new[head..].iter().rev())
        .take_while(|(old, new)| old == new)
        .count();
    (edit.span.start + head, edit.span.end - tail, new[head..new.len() - tail].to_vec())
}
