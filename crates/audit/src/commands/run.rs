//! `run` and `list`.

use redden_model::{LeftOut, Recheck, Report};
use redden_mutators::{Candidate, Examined};
use redden_runner::Detail;

use crate::judge::{judge_in, options_for};
use crate::select::{unmutated, ways_in};
use crate::store::lapse;
use crate::{Audit, Error};

pub(crate) fn run(audit: &Audit<'_>) -> Result<Report, Error> {
    let (examined, left_out) = audit.discover_with_rest()?;
    let Examined { mut proposals, unmutated, .. } = examined;
    let shard = audit.bound_and_shard(&mut proposals.candidates)?;
    let mut options = options_for(audit, Detail::Verdict);
    options.recheck = audit.settings.recheck.unwrap_or(Recheck::Survivors);
    let saved = proposals.candidates.iter().map(|it| &it.mutant);
    let saved = saved.filter(|it| audit.saved_files.contains(&it.file)).map(|it| &it.id);
    options.awaited = saved.filter(|id| !audit.last_judged.contains_key(id)).cloned().collect();
    let mut judged = judge_in(audit, audit.project, proposals.candidates, options)?;
    judged.findings.extend(proposals.findings);
    judged.findings.extend(lapse::vanished_acceptances(audit, &judged.entries)?);
    let mutators = Some(audit.choice_of_mutators());
    let mut report = Report { shard, mutators, ..audit.report("run", judged) };
    if left_out != LeftOut::default() {
        report.left_out = Some(left_out);
    }
    unmutated::add_to(&mut report, &unmutated);
    report.is_diff_empty = audit.changed_lines.is_some() && report.mutants.is_empty();
    redden_gaps::add_ways_in(&mut report, &ways_in::source_files(audit.project));
    audit.name_project(&mut report);
    Ok(report)
}

/// What a run would be given to judge.
pub(crate) fn list(audit: &Audit<'_>) -> Result<Vec<Candidate>, Error> {
    let mut proposals = audit.discover()?.proposals;
    audit.bound_and_shard(&mut proposals.candidates)?;
    for finding in proposals.findings {
        audit.note(&format!("{}: {}", finding.location, finding.message));
    }
    Ok(proposals.candidates)
}
