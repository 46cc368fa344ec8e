//! `verify`: what did this change put at risk, and do the tests pin it?

mod base;
mod base_mutants;
mod baseline;
mod binding;
mod change;
mod compare;
mod findings;
mod imports;
mod manifest;
mod marker_findings;
mod names;
mod old_code;
mod outcome;
mod remainder;
mod scope;
mod search;
mod select;
mod tables;

use std::collections::BTreeSet;

use redden_model::{JudgedMutant, Report};
use redden_mutators::Candidate;
use redden_project::{Project, ProjectError, Revision};
use redden_runner::Detail;

use self::base::Base;
use self::change::{Change, Sources};
use self::compare::Side;
pub(super) use self::findings::RULES;
use self::findings::Verdicts;
use self::old_code::is_old_code;
use self::outcome::Outcome;
use crate::source::reach::Reach;
use crate::{Audit, Error, Judged, SettleRequest};

const MEANING: &str =
    "PASS is no proof that the change is correct, and BLOCK means unverified, not wrong.";

#[derive(Debug, Clone, Default)]
pub(crate) struct VerifyRequest {
    /// The branch or commit that the change will be merged into.
    pub base: String,
    /// The change is what git's index holds, and the audit's project is a checkout of that.
    pub is_staged: bool,
    /// How to look for an input that tells old code from new; with `None`, that is not done.
    pub search: Option<SettleRequest>,
}

#[derive(Debug, Clone)]
pub(crate) struct Verified {
    pub report: Report,
    /// The text of `witnesses.patch`. Empty if there is none.
    pub witnesses: String,
}

pub(crate) fn run(audit: &Audit<'_>, request: &VerifyRequest) -> Result<Verified, Error> {
    let project = &audit.project;
    let revision = if request.is_staged {
        Revision::merge_base_of_index(&project.origin, &request.base)
    } else {
        Revision::merge_base(&project.root, &request.base)
    };
    let revision = revision.map_err(ProjectError::from)?;
    run_against(audit, &revision, &revision.check_out(project)?.project, request.search.as_ref())
}

/// `earlier` is the project as it was at `revision`.
pub(crate) fn run_against(
    audit: &Audit<'_>,
    revision: &Revision,
    earlier: &Project,
    search: Option<&SettleRequest>,
) -> Result<Verified, Error> {
    let sources = Sources::read(&audit.project, earlier, revision);
    let imports = imports::changed(&sources);
    let mut pairs = compare::pair_up(&sources.old_files, &sources.new_files);
    let rebound = binding::compare(&sources, &mut pairs, &imports);
    let affected = sources.affected_files(&pairs, &imports);
    let change = Change::new(&sources, (&pairs, &imports), rebound, &affected, |side| {
        let Side { file, item } = side;
        audit.selects_file(file.path)
            && audit.selection.files.keeps_lines(file.path, file.lines_of(item.span))
    });

    let (candidates, mut base) = select::select(audit, &change)?;
    let is_interrupted = baseline::run(audit, &sources, &candidates)?;
    let (mut judged, reach) = judge(audit, candidates)?;
    let lost = base.compare(&mut judged.entries)?;
    judged.interrupted |= is_interrupted || base.is_interrupted;
    // Of the mutants that were judged only because tests changed, old survivors are no news.
    judged.entries.retain(|entry| !entry.old || change.puts_at_risk(&entry.mutant));
    let found = search::search(audit, &judged, search)?;
    let settled = &found.settlements;
    for touched in &change.touched {
        // What the tests miss in the same code, they missed before.
        if let Some(Outcome::SameCode) = outcome::of(touched, &judged.entries, settled) {
            let is_own = |it: &&mut JudgedMutant| {
                touched.holds(&it.mutant) && !lost.contains_key(&it.mutant.id)
            };
            judged.entries.iter_mut().filter(is_own).for_each(|it| it.old = it.is_open());
        }
    }

    let verdicts = Verdicts { entries: &judged.entries, reach: &reach, lost: &lost, settled };
    let findings = findings::findings(&change, &verdicts, &audit.catalog);
    let outcomes = outcome::of_all(&change.touched, &judged.entries, settled);
    let mut tables = tables::tables(&change, &verdicts, &findings);
    tables.extend([outcome::as_table(&outcomes), tables::callers(&change)].into_iter().flatten());
    let lead = outcome::lead(&outcomes);
    let refactorings = outcome::note_on_refactorings(&outcomes);
    judged.findings.extend(findings);
    let witnessed = outcome::witnessed(&change.touched, &judged.entries, settled);
    let witnessed = BTreeSet::from_iter(witnessed.iter().map(|it| it.0.mutant.id.clone()));
    let mut seen = BTreeSet::new();
    // Old code that nothing tells from the new is no gap in the tests.
    judged.entries.retain(|entry| {
        let id = &entry.mutant.id;
        let is_alike = is_old_code(&entry.mutant) && entry.is_open() && !witnessed.contains(id);
        !is_alike && seen.insert(id.clone())
    });
    let mut report = Report { tables, lead, ..audit.report("verify", judged) };
    if !witnessed.is_empty() {
        report.settled = found.in_order;
    }
    report.notes.splice(..0, refactorings);
    report.notes.extend(found.failure.into_iter().chain(notes(revision, &base)));
    audit.conclude(&mut report);
    Ok(Verified {
        report,
        witnesses: if witnessed.is_empty() { String::new() } else { found.patch },
    })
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
