//! A woven verdict, as the recheck needs to know it.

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
    /// For a survivor, the test that has killed it by chance in an earlier recheck.
    pub(super) killer: Option<TestName>,
    /// For a kill, the tests that run its site, or run in one process with a test that does.
    pub(super) reached_by: BTreeSet<TestName>,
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

    /// Whether either killer may be red for the other's edit.
    pub(super) fn may_be_confused_with(&self, other: &Self) -> bool {
        let runs = |one: &Self, other: &Self| {
            one.killer.as_ref().is_some_and(|it| other.reached_by.contains(it))
        };
        runs(self, other) || runs(other, self)
    }
}
