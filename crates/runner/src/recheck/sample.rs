//! What the recheck samples, in every language: which verdicts, in which order, and how many.

use std::collections::BTreeSet;

use redden_model::EngineKind;

use super::claim::{Claim, Group, Kind};
use crate::Job;
use crate::engines::Engine;
use crate::judge::{Edit, SharedEdits};
use crate::schedule::Tally;

/// How many more rounds a disagreement buys for the verdicts that are like it.
const WIDENING_ROUNDS: usize = 8;

/// The default has nothing to recheck.
#[derive(Default)]
pub(crate) struct Sample<'a> {
    /// The verdicts that have not been taken yet, in the order in which they will be.
    open: Vec<Claim<'a>>,
    /// A round has one group of each kind of verdict.
    rounds: usize,
    pub(super) covers_all: bool,
    /// What has bought more rounds already.
    widened: BTreeSet<Likeness<'a>>,
}

/// What verdicts may have in common, so that the same fault would touch them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness<'a> {
    Mutator { kind: Kind, name: &'a str },
    Function { file: &'a str, name: &'a str },
}

fn likenesses<'a>(claim: &Claim<'a>) -> [Likeness<'a>; 2] {
    let mutant = claim.mutant;
    [
        Likeness::Mutator { kind: claim.kind, name: &mutant.mutator },
        Likeness::Function { file: mutant.file.as_str(), name: &mutant.function },
    ]
}

impl<'a> Sample<'a> {
    pub(crate) fn new(job: Job<'a>, woven: &impl Engine, tally: &mut Tally<'_>) -> Self {
        let rounds = job.options.recheck.rounds();
        let covers_all = rounds.is_none();
        let mut open = Vec::new();
        for (index, judgement, is_reused) in tally.judged() {
            let is_woven = judgement.engine == Some(EngineKind::Woven);
            if rounds != Some(0) && is_woven && (covers_all || !is_reused) {
                open.extend(Claim::new(index, &job.mutants[index], &judgement.verdict, woven));
            }
        }
        // A refused edit cannot share a build.
        open.retain(|claim| covers_all || claim.kind != Kind::Refused);
        open.sort_by_key(|claim| (claim.is_slow, &claim.mutant.id));
        Self { open, rounds: rounds.unwrap_or(usize::MAX), covers_all, widened: BTreeSet::new() }
    }

    /// About how many runs of the reference engine it will take.
    pub(crate) fn runs(&self) -> usize {
        self.open.len().min(self.rounds.saturating_mul(2))
    }

    /// For mutants that have lost their woven verdicts since.
    pub(crate) fn leave_out(&mut self, indices: &[usize]) {
        self.open.retain(|claim| !indices.contains(&claim.index));
    }

    /// The groups that the user has asked for. None holds more than `most_edits`.
    pub(super) fn first_groups(&mut self, most_edits: usize) -> Vec<Group<'a>> {
        self.take_rounds(self.rounds, most_edits, self.covers_all, |_| true)
    }

    /// More groups, of the verdicts that are like one which has been overturned.
    pub(super) fn widen(&mut self, overturned: &[Claim<'a>], most_edits: usize) -> Vec<Group<'a>> {
        let new = &BTreeSet::from_iter(overturned.iter().flat_map(likenesses)) - &self.widened;
        self.widened.extend(&new);
        let is_alike = |claim: &Claim<'a>| likenesses(claim).iter().any(|it| new.contains(it));
        self.take_rounds(WIDENING_ROUNDS, most_edits, false, is_alike)
    }

    /// A slow claim joins a group only with `takes_slow`, or when no other of its kind is left.
    fn take_rounds(
        &mut self,
        rounds: usize,
        most_edits: usize,
        takes_slow: bool,
        is_wanted: impl Fn(&Claim<'a>) -> bool,
    ) -> Vec<Group<'a>> {
        let mut groups = Vec::new();
        for kind in [Kind::Survived, Kind::Killed, Kind::Refused] {
            let most_edits = if kind == Kind::Refused { 1 } else { most_edits };
            for _ in 0..rounds {
                let mut group = Group::new();
                let mut edits = SharedEdits::default();
                for claim in std::mem::take(&mut self.open) {
                    // The woven engine's reach is under test, so it cannot part edits of one function.
                    let fits = claim.kind == kind
                        && is_wanted(&claim)
                        && group.len() < most_edits
                        && (takes_slow || !claim.is_slow || group.is_empty())
                        && !group.iter().any(|member| member.may_be_confused_with(&claim))
                        && edits.try_add(Edit::of(claim.mutant));
                    if fits { group.push(claim) } else { self.open.push(claim) }
                }
                if group.is_empty() {
                    break;
                }
                groups.push(group);
            }
        }
        groups
    }
}

#[cfg(test)]
mod tests {
    use redden_model::{Mutant, Span, TestName};

    use super::*;
    use crate::judge::fake::mutant;

    /// Each row is a function, a killer or "", and the tests that reach the site.
    fn rounds(rows: &[(&str, &str, &str)], rounds: usize) -> Vec<Vec<usize>> {
        let edit = |(at, row): (usize, &(&str, &str, &str))| Mutant {
            function: row.0.into(),
            span: Span::new(at * 2, at * 2 + 1),
            ..mutant("")
        };
        let mutants = Vec::from_iter(rows.iter().enumerate().map(edit));
        let claim = |(index, &(_, killer, reaching)): (usize, &(&str, &str, &str))| Claim {
            index,
            mutant: &mutants[index],
            kind: if killer.is_empty() { Kind::Survived } else { Kind::Killed },
            killer: (!killer.is_empty()).then(|| killer.into()),
            reached_by: reaching.split(' ').map(TestName::from).collect(),
            is_slow: killer == "slow",
        };
        let open = Vec::from_iter(rows.iter().enumerate().map(claim));
        let groups = Sample { open, rounds, ..Sample::default() }.first_groups(9);
        groups.iter().map(|group| group.iter().map(|claim| claim.index).collect()).collect()
    }

    #[test]
    fn a_round_takes_one_survivor_of_each_function() {
        let rows = [("f", "", ""), ("f", "", ""), ("g", "", ""), ("f", "", "")];
        assert_eq!(rounds(&rows, 2), [vec![0, 2], vec![1]]);
    }

    #[test]
    fn kills_share_a_build_only_if_no_killer_reaches_another_s_site() {
        let rows =
            [("f", "a", "a"), ("g", "b", "a b"), ("h", "c", "c d"), ("i", "d", "d"), ("j", "", "")];
        assert_eq!(rounds(&rows, 9), [vec![4], vec![0, 2], vec![1, 3]]);
    }

    #[test]
    fn a_slow_kill_waits_until_no_other_is_left() {
        assert_eq!(rounds(&[("f", "a", "a"), ("g", "slow", "slow")], 2), [[0], [1]]);
    }
}
