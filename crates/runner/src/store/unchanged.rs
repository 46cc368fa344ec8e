//! Verdicts that stand while nothing at all changes, so that an interrupted run can resume.

use camino::Utf8Path;
use redden_model::{Mutant, Verdict};

use super::journal::{self, Journal};
use super::{Recalled, VerdictCache};
use crate::error::Result;
use crate::judge::{Decision, Plan};

pub(crate) struct UnchangedCache(Journal<Verdict>);

impl UnchangedCache {
    /// `all_inputs` is a digest of all that a verdict can depend on.
    pub(crate) fn open(folder: &Utf8Path, all_inputs: &str, is_fresh: bool) -> Result<Self> {
        Ok(Self(Journal::open(folder, all_inputs, is_fresh)?))
    }

    pub(crate) fn holds(&self, mutant: &Mutant) -> bool {
        self.0.get(&journal::key(mutant)).is_some()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl VerdictCache for UnchangedCache {
    fn recall(&self, mutant: &Mutant, _: &Plan<'_>) -> Recalled {
        match self.0.get(&journal::key(mutant)) {
            None => Recalled::Miss("it has not been judged on this very code"),
            Some(Verdict::Inconclusive { .. }) => Recalled::Miss("it was inconclusive"),
            Some(verdict) => Recalled::Verdict(verdict.clone()),
        }
    }

    fn remember(&self, mutant: &Mutant, _: &Plan<'_>, decision: &Decision) -> Result<()> {
        Ok(self.0.put(&journal::key(mutant), &decision.verdict)?)
    }
}
