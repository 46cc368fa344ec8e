//! What the recheck samples, in every language: which verdicts, in which order, and how many.

use std::collections::BTreeSet;

use redden_model::{EngineKind, Mutant, Recheck, Verdict};
use tracing::debug;

use super::claim::{Claim, Group, Kind};
use crate::Job;
use crate::engines::Engine;
use crate::error::Result;
use crate::judge::{Edit, SharedEdits};
use crate::schedule::{EarlyRecheck, LastWord, Tally};
use crate::store::{NewMutants, Overturned, Reuse};

/// How many more rounds a disagreement buys for the verdicts that are like it.
const WIDENING_ROUNDS: usize = 8;

/// The default has nothing to recheck.
#[derive(Default)]
pub(crate) struct Sample<'a> {
    /// The verdicts that have not been taken yet, in the order in which they will be.
    open: Vec<Claim<'a>>,
    /// The groups that the user has asked for.
    pub(super) first_groups: Vec<Group<'a>>,
    /// The survivors that a test has killed by chance before, or that were red beside their last runs.
    pub(super) once_killed: Vec<Claim<'a>>,
    /// How many of the sampled survivors have been rechecked beside their last runs, and stand.
    pub(super) standing_survivors: usize,
    /// The count that this recheck is due to, if it is.
    new_mutants: Option<NewMutants>,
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
    /// No group holds more than `most_edits`.
    pub(crate) fn new(
        job: Job<'a>,
        woven: &impl Engine,
        tally: &mut Tally<'_>,
        overturned: &Overturned,
        reuse: Reuse<'_>,
        most_edits: usize,
    ) -> Result<Self> {
        let recheck = job.options.recheck;
        let mut sample = Self { covers_all: recheck == Recheck::All, ..Self::default() };
        if recheck == Recheck::OFF {
            return Ok(sample);
        }
        let mut judged = Vec::from_iter(tally.judged());
        judged.retain(|(_, judgement, _)| judgement.engine == Some(EngineKind::Woven));
        let mut is_due = true;
        if recheck == Recheck::Survivors {
            let new = NewMutants::open(reuse)?;
            let mutants = judged.iter().map(|&(index, ..)| &job.mutants[index]);
            let code = reuse.inputs.digest_without(&Default::default());
            // Where the woven engine has once been wrong, every run is rechecked.
            is_due = new.add(mutants, &code)? || overturned.holds_any();
            debug!(is_due, "counted the mutants that are new since the last recheck");
            sample.new_mutants = is_due.then_some(new);
        }
        for (index, judgement, is_reused) in judged {
            let mutant = &job.mutants[index];
            let claim = || Claim::new(index, mutant, &judgement.verdict, woven);
            let is_new = || sample.new_mutants.as_ref().is_some_and(|new| new.holds(mutant));
            if let Verdict::Survived { .. } = judgement.verdict
                && let Some(killer) = overturned.lucky_killer(mutant)
            {
                sample
                    .once_killed
                    .extend(claim().map(|it| Claim { killer: Some(killer.clone()), ..it }));
            } else if is_due && (sample.covers_all || !is_reused || is_new()) {
                sample.open.extend(claim());
            }
        }
        // A refused edit cannot share a build.
        sample.open.retain(|claim| sample.covers_all || claim.kind != Kind::Refused);
        sample.open.sort_by_key(|claim| (claim.is_slow, &claim.mutant.id));
        sample.take_first_groups(recheck, most_edits);
        Ok(sample)
    }

    /// A round has one group of each kind of verdict, or only that of the survivors.
    fn take_first_groups(&mut self, recheck: Recheck, most_edits: usize) {
        let rounds = recheck.rounds().unwrap_or(usize::MAX);
        let is_wanted =
            |claim: &Claim<'a>| recheck != Recheck::Survivors || claim.kind == Kind::Survived;
        self.first_groups = self.take_rounds(rounds, most_edits, self.covers_all, is_wanted);
    }

    /// How many runs of the reference engine it takes if all verdicts stand.
    pub(crate) fn runs(&self) -> usize {
        self.first_groups.len() + self.once_killed.len()
    }

    /// Whether there is nothing to run, and nothing to tell of.
    pub(crate) fn is_empty(&self) -> bool {
        self.runs() == 0 && self.standing_survivors == 0
    }

    /// The index of the first survivor, if it is to have a run of its own.
    pub(crate) fn lone_survivor(&self) -> Option<usize> {
        match self.first_groups.first()?.as_slice() {
            [claim] if claim.kind == Kind::Survived => Some(claim.index),
            _ => None,
        }
    }

    /// Leaves out the survivors that have lost their woven verdicts, or have had their recheck.
    pub(crate) fn take_in(&mut self, LastWord { reopened, rechecked }: &LastWord) {
        if let Some(EarlyRecheck { index, is_green }) = *rechecked
            && !reopened.contains(&index)
        {
            let mut lone_survivor = self.first_groups.remove(0);
            if is_green {
                self.standing_survivors += 1;
            } else {
                self.once_killed.append(&mut lone_survivor);
            }
        }
        let lists = self.first_groups.iter_mut().chain([&mut self.open, &mut self.once_killed]);
        for claims in lists {
            claims.retain(|claim| !reopened.contains(&claim.index));
        }
        self.first_groups.retain(|group| !group.is_empty());
    }

    /// The survivors that will be tried first.
    pub(crate) fn first_survivors(&self) -> Vec<&'a Mutant> {
        let first = self.first_groups.first().into_iter().flatten();
        first.filter(|claim| claim.kind == Kind::Survived).map(|claim| claim.mutant).collect()
    }

    pub(super) fn note_its_end(&self) -> Result<()> {
        self.new_mutants.as_ref().map_or(Ok(()), NewMutants::start_again)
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
    use redden_model::{Span, TestName};

    use super::*;
    use crate::judge::fake::mutant;

    /// Each row is a function, a killer or "", and the tests that reach the site.
    fn rounds(rows: &[(&str, &str, &str)], recheck: Recheck) -> Vec<Vec<usize>> {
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
        let mut sample = Sample { open, ..Sample::default() };
        sample.take_first_groups(recheck, 9);
        let groups = sample.first_groups;
        groups.iter().map(|group| group.iter().map(|claim| claim.index).collect()).collect()
    }

    #[test]
    fn a_round_takes_one_survivor_of_each_function() {
        let rows = [("f", "", ""), ("f", "", ""), ("g", "", ""), ("f", "", "")];
        assert_eq!(rounds(&rows, Recheck::Rounds(2)), [vec![0, 2], vec![1]]);
    }

    #[test]
    fn kills_share_a_build_only_if_no_killer_reaches_another_s_site() {
        let rows =
            [("f", "a", "a"), ("g", "b", "a b"), ("h", "c", "c d"), ("i", "d", "d"), ("j", "", "")];
        assert_eq!(rounds(&rows, Recheck::Rounds(9)), [vec![4], vec![0, 2], vec![1, 3]]);
        assert_eq!(rounds(&rows, Recheck::Survivors), [[4]]);
    }

    #[test]
    fn a_slow_kill_waits_until_no_other_is_left() {
        assert_eq!(
            rounds(&[("f", "a", "a"), ("g", "slow", "slow")], Recheck::Rounds(2)),
            [[0], [1]]
        );
    }
}
