//! `verify`: what did this change put at risk, and do the tests pin it?

mod base;
mod base_mutants;
mod change;
mod compare;
mod findings;
mod scope;
mod select;
mod tables;

use std::collections::BTreeSet;

use redden_model::Report;
use redden_mutators::Candidate;
use redden_project::{Project, ProjectError, Revision};
use redden_runner::Detail;

use self::base::Base;
use self::change::{Change, Sources};
pub(super) use self::findings::RULES;
use self::findings::Verdicts;
use crate::source::reach::Reach;
use crate::{Audit, Error, Judged};

const MEANING: &str =
    "PASS is no proof that the change is correct, and BLOCK means unverified, not wrong.";

pub(crate) fn run(audit: &Audit<'_>, revision: &str) -> Result<Report, Error> {
    let project = &audit.project;
    let revision = Revision::merge_base(&project.root, revision).map_err(ProjectError::from)?;
    run_against(audit, &revision, &revision.check_out(project)?.project)
}

/// `earlier` is the project as it was at `revision`.
pub(crate) fn run_against(
    audit: &Audit<'_>,
    revision: &Revision,
    earlier: &Project,
) -> Result<Report, Error> {
    let sources = Sources::read(&audit.project, earlier, revision);
    let pairs = compare::pair_up(&sources.old_files, &sources.new_files);
    let affected = sources.affected_files(&pairs);
    let change = Change::new(&sources, &pairs, &affected, |file| audit.selects_file(file));

    let (candidates, mut base) = select::select(audit, &change)?;
    let (mut judged, reach) = judge(audit, candidates)?;
    let lost = base.compare(&mut judged.entries)?;
    judged.interrupted |= base.is_interrupted;
    // Of the mutants that were judged only because tests changed, old survivors are no news.
    judged.entries.retain(|entry| !entry.old || change.puts_at_risk(&entry.mutant));

    let verdicts = Verdicts { entries: &judged.entries, reach: &reach, lost: &lost };
    let findings = findings::findings(&change, &verdicts, &audit.catalog);
    let tables = tables::tables(&change, &verdicts, &findings);
    judged.findings.extend(findings);
    let mut seen = BTreeSet::new();
    judged.entries.retain(|entry| seen.insert(entry.mutant.id.clone()));
    let mut report = Report { tables, ..audit.report("verify", judged) };
    report.notes.extend(notes(revision, &base));
    audit.conclude(&mut report);
    Ok(report)
}

fn judge(audit: &Audit<'_>, candidates: Vec<Candidate>) -> Result<(Judged, Reach), Error> {
    let mut judged = audit.judge(candidates, Detail::Reach)?;
    let reach = Reach::take_from(&mut judged.entries);
    audit.mark_accepted(&mut judged);
    Ok((judged, reach))
}

fn notes(revision: &Revision, base: &Base<'_>) -> Vec<String> {
    let mut notes = Vec::new();
    if revision.changed.is_empty() {
        notes.push("Nothing differs from the base.".into());
    }
    if base.is_red {
        notes.push("The base is red or does not build, so every survivor counts as new.".into());
    }
    notes.push(MEANING.into());
    notes
}
