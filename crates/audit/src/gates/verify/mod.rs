//! `verify`: what did this change put at risk, and do the tests pin it?

mod base;
mod base_mutants;
mod baseline;
mod binding;
mod build_change;
mod change;
mod compare;
mod findings;
mod imports;
mod lifetimes;
mod manifest;
mod marker_findings;
mod names;
mod old_code;
mod outcome;
mod remainder;
mod retired_cfgs;
mod scope;
mod search;
mod select;
mod tables;

use std::collections::BTreeSet;

use redden_model::{JudgedMutant, Report, Settlement};
use redden_project::{Project, Revision};
use redden_runner::Detail;

use self::base::Base;
use self::build_change::BuildChange;
use self::change::{Change, Sources};
use self::compare::Side;
pub(super) use self::findings::RULES;
use self::findings::Rules;
use self::old_code::is_old_code;
use self::outcome::{Outcome, Settlements};
use crate::source::reach::Reach;
use crate::store::lapse::{lapsed_since, mark_accepted};
use crate::{Audit, Error};

const MEANING: &str =
    "PASS is no proof that the change is correct, and BLOCK means unverified, not wrong.";

#[derive(Debug, Clone)]
pub(crate) struct Verified {
    pub report: Report,
    /// The text of `witnesses.patch`. Empty if there is none.
    pub witnesses: String,
}

/// Gates all that differs from `earlier`, the project as it was at `revision`.
pub(crate) fn run(
    audit: &Audit<'_>,
    revision: &Revision,
    earlier: &Project,
    searches: bool,
) -> Result<Verified, Error> {
    let sources = Sources::read(audit.project, earlier, revision);
    let BuildChange { differences, retired_cfgs } = build_change::find(audit, &sources)?;
    if retired_cfgs.is_empty() {
        return gate(audit, Sources { build_differences: differences, ..sources }, searches);
    }
    let revision = retired_cfgs.taken_out_of(revision, earlier);
    let earlier = revision.check_out(audit.project)?;
    let sources = Sources {
        build_differences: differences,
        // A marker that goes with retired code is still a promise that was taken back.
        old_markers: sources.old_markers,
        ..Sources::read(audit.project, &earlier.project, &revision)
    };
    let mut verified = gate(audit, sources, searches)?;
    verified.report.notes.splice(..0, retired_cfgs.note());
    Ok(verified)
}

fn gate(audit: &Audit<'_>, sources: Sources<'_>, searches: bool) -> Result<Verified, Error> {
    let Sources { earlier, revision, .. } = sources;
    let imports = imports::changed(&sources);
    let mut pairs = compare::pair_up(&sources.old_files, &sources.new_files);
    let rebound = binding::compare(&sources, &mut pairs, &imports);
    let affected = sources.affected_files(&pairs, &imports);
    let change = Change::new(&sources, &pairs, &imports, rebound, &affected, |side| {
        let Side { file, item } = side;
        audit.selects_file(file.path)
            && audit.selection.files.keeps_lines(file.path, file.lines_of(item.span))
    });

    let (candidates, mut base) = select::select(audit, &change)?;
    let is_interrupted = baseline::run(audit, &sources, &candidates)?;
    let mut judged = audit.judge(candidates, Detail::Reach)?;
    let reach = Reach::take_from(&mut judged.entries);
    mark_accepted(audit, &mut judged);
    let lapsed = lapsed_since(audit, earlier, &judged)?;
    judged.findings.extend(lapsed);
    let lost = base.compare(&mut judged)?;
    judged.interrupted |= is_interrupted || base.is_interrupted;
    // Of the mutants that were judged only because tests changed, old survivors are no news.
    judged.entries.retain(|entry| !entry.old || change.puts_at_risk(&entry.mutant));
    let found = search::search(audit, &judged, searches)?;
    let settled = &Settlements::from_iter(found.settled.iter().cloned());
    for touched in &change.touched {
        // What the tests miss in the same code, they missed before.
        if let Some(Outcome::SameCode) = outcome::of(touched, &judged.entries, settled) {
            let is_own = |it: &&mut JudgedMutant| {
                touched.holds(&it.mutant) && !lost.contains_key(&it.mutant.id)
            };
            judged.entries.iter_mut().filter(is_own).for_each(|it| it.old = it.is_open());
        }
    }

    let rules = Rules {
        change: &change,
        before: &sources.old_markers,
        now: &sources.new_markers,
        catalog: &audit.catalog,
        entries: &judged.entries,
        reach: &reach,
        lost: &lost,
        settled,
    };
    let findings = rules.findings();
    let outcomes = outcome::of_all(&change.touched, &judged.entries, settled);
    let mut tables = tables::tables(&change, &judged.entries, reach.probes(), &findings);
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
        report.settled = found.settled;
        // A call that fails on the new code has no test, so only its finding tells of it.
        report
            .settled
            .retain(|it| !matches!(&it.1, Settlement::Witness { test, .. } if test.is_empty()));
    }
    report.notes.splice(..0, refactorings);
    report.notes.extend(found.failure.into_iter().chain(notes(revision, &base)));
    audit.conclude(&mut report);
    Ok(Verified {
        report,
        witnesses: if witnessed.is_empty() { String::new() } else { found.patch },
    })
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
