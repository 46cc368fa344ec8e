//! Which edits can share a build without hiding each other.

use std::collections::BTreeSet;

use redden_model::{KillCause, Mutant, TestName, Verdict};

use crate::engines::{Engine, Route};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Survived,
    Killed,
    /// By the compiler.
    Refused,
}

impl Kind {
    pub(super) fn of(verdict: &Verdict) -> Option<Self> {
        match verdict {
            Verdict::Survived { .. } => Some(Self::Survived),
            Verdict::KilledByTest { .. } => Some(Self::Killed),
            Verdict::KilledByCompiler { .. } => Some(Self::Refused),
            _ => None,
        }
    }

    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Survived => "survived",
            Self::Killed => "killed-by-test",
            Self::Refused => "killed-by-compiler",
        }
    }
}

/// A woven verdict that is to be rechecked.
#[derive(Debug, Clone)]
pub(super) struct Claim<'a> {
    /// In the job.
    pub(super) index: usize,
    pub(super) mutant: &'a Mutant,
    pub(super) kind: Kind,
    pub(super) killer: Option<TestName>,
    /// For a kill, the tests that run its site, or run in one process with a test that does.
    reached_by: BTreeSet<TestName>,
    /// Its killer must hang or fill memory, or is a doctest, which has to be compiled.
    pub(super) is_slow: bool,
}

/// Claims of one kind, for one build.
pub(super) type Group<'a> = Vec<Claim<'a>>;

impl<'a> Claim<'a> {
    pub(super) fn new(
        index: usize,
        mutant: &'a Mutant,
        verdict: &Verdict,
        woven: &impl Engine,
    ) -> Option<Self> {
        let mut claim = Self {
            index,
            mutant,
            kind: Kind::of(verdict)?,
            killer: None,
            reached_by: BTreeSet::new(),
            is_slow: false,
        };
        if let (Some(kill), Route::Test(scope)) = (verdict.kills().first(), woven.route(mutant)) {
            let baseline = woven.baseline();
            claim.killer = Some(kill.test.clone());
            claim.reached_by = baseline.may_be_affected(scope);
            claim.is_slow = matches!(kill.cause, KillCause::Hang | KillCause::Memory)
                || baseline
                    .tests
                    .0
                    .iter()
                    .any(|it| it.is_doc && it.tests.iter().any(|it| it.name == kill.test));
        }
        Some(claim)
    }

    /// What other verdicts may have in common with it, so that the same fault would touch them.
    pub(super) fn likenesses(&self) -> [(Option<Kind>, &'a str, &'a str); 2] {
        let Mutant { mutator, file, function, .. } = self.mutant;
        [(Some(self.kind), mutator, ""), (None, file.as_str(), function)]
    }

    /// Two edits of one function may undo each other, and a killer must be red for its own mutant.
    fn can_share_with(&self, other: &Self) -> bool {
        let (a, b) = (self.mutant, other.mutant);
        let overlap = a.span.start <= b.span.end && b.span.start <= a.span.end;
        let runs = |one: &Self, other: &Self| {
            one.killer.as_ref().is_some_and(|it| other.reached_by.contains(it))
        };
        self.kind != Kind::Refused
            && !(a.file == b.file && (a.function == b.function || overlap))
            && !runs(self, other)
            && !runs(other, self)
    }
}

/// Takes from `open` the groups of so many rounds. A round has a group of each kind. A slow claim
/// joins a group only with `takes_slow`, or when no other of its kind is left.
pub(super) fn take_rounds<'a>(
    open: &mut Vec<Claim<'a>>,
    rounds: usize,
    most_edits: usize,
    takes_slow: bool,
    is_wanted: impl Fn(&Claim<'a>) -> bool,
) -> Vec<Group<'a>> {
    let mut groups = Vec::new();
    for kind in [Kind::Survived, Kind::Killed, Kind::Refused] {
        for _ in 0..rounds {
            let mut group = Group::new();
            let mut left = Vec::new();
            for claim in std::mem::take(open) {
                let fits = claim.kind == kind
                    && is_wanted(&claim)
                    && group.len() < most_edits
                    && (takes_slow || !claim.is_slow || group.is_empty())
                    && group.iter().all(|member| member.can_share_with(&claim));
                if fits { group.push(claim) } else { left.push(claim) }
            }
            *open = left;
            if group.is_empty() {
                break;
            }
            groups.push(group);
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use redden_model::Span;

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
        let mut open = Vec::from_iter(rows.iter().enumerate().map(claim));
        let groups = take_rounds(&mut open, rounds, 9, false, |_| true);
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
