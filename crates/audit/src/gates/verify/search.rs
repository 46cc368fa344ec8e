//! Where the tests are green on old code too: looks for an input that tells old from new.

use redden_model::{MutantId, Settlement};

use super::old_code::is_old_code;
use crate::commands::settle;
use crate::{Audit, Error, Judged, SettleRequest};

#[derive(Default)]
pub(super) struct Found {
    pub(super) settled: Vec<(MutantId, Settlement)>,
    pub(super) patch: String,
    pub(super) failure: Option<String>,
}

pub(super) fn search(audit: &Audit<'_>, judged: &Judged, searches: bool) -> Result<Found, Error> {
    let green = judged.entries.iter().filter(|it| it.is_open() && is_old_code(&it.mutant));
    let green = green.filter(|it| audit.project.sources.contains_key(&it.mutant.file));
    let ids = Vec::from_iter(green.map(|it| it.mutant.id.to_string()));
    if !searches || ids.is_empty() || judged.interrupted {
        return Ok(Found::default());
    }
    let mut report = audit.report("verify", judged.clone());
    report.mutants.dedup_by(|a, b| a.mutant.id == b.mutant.id);
    match settle::settle(audit, &mut report, &SettleRequest { ids, ..SettleRequest::default() }) {
        Ok(patch) => Ok(Found { settled: report.settled, patch, failure: None }),
        Err(error @ Error::Runner(redden_runner::Error::Interrupted)) => Err(error),
        // The verdicts stand without it.
        Err(error) => {
            let cause = error.to_string().lines().next().unwrap_or_default().to_owned();
            let failure =
                Some(format!("No input that tells old from new was searched for: {cause}"));
            Ok(Found { failure, ..Found::default() })
        }
    }
}
