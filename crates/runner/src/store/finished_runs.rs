//! The verdicts of finished runs, which stand without a build while nothing at all has changed.

use camino::Utf8Path;
use redden_model::{Finding, Judgement, Mutant, Test, Verdict};
use serde::{Deserialize, Serialize};

use super::journal::{self, Journal};
use crate::error::Result;

const BASELINE: &str = "baseline";

pub(crate) struct FinishedRunCache(Journal<Record>);

#[derive(Serialize, Deserialize)]
enum Record {
    Mutant(Judgement),
    Baseline(Vec<Test>, Vec<Finding>),
}

impl FinishedRunCache {
    /// `all_inputs` is a digest of all that a verdict can depend on.
    pub(crate) fn open(cache_folder: &Utf8Path, all_inputs: &str, is_fresh: bool) -> Result<Self> {
        Ok(Self(Journal::open(&cache_folder.join("finished-runs"), all_inputs, is_fresh)?))
    }

    /// What the last finished run found with no mutant. It is written last.
    pub(crate) fn baseline(&self) -> Option<(&[Test], &[Finding])> {
        match self.0.get(BASELINE)? {
            Record::Baseline(tests, findings) => Some((tests, findings)),
            Record::Mutant(_) => None,
        }
    }

    pub(crate) fn recall(&self, mutant: &Mutant) -> Option<&Judgement> {
        match self.0.get(&journal::key(mutant))? {
            Record::Mutant(judgement) => Some(judgement),
            Record::Baseline(..) => None,
        }
    }

    pub(crate) fn remember(&self, mutant: &Mutant, judgement: &Judgement) -> Result<()> {
        let is_final = !matches!(judgement.verdict, Verdict::Inconclusive { .. });
        if is_final && self.recall(mutant) != Some(judgement) {
            self.0.put(&journal::key(mutant), &Record::Mutant(judgement.clone()))?;
        }
        Ok(())
    }

    pub(crate) fn remember_baseline(&self, tests: &[Test], findings: &[Finding]) -> Result<()> {
        Ok(self.0.put(BASELINE, &Record::Baseline(tests.to_vec(), findings.to_vec()))?)
    }
}
