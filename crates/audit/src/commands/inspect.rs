//! `inspect`: one function's markers, the tests that reach it, and its verdicts.

use std::collections::BTreeSet;

use redden_model::{Finding, Report, Table};
use redden_project::settings::did_you_mean;
use redden_runner::Detail;

use crate::select::discover::propose;
use crate::source::code;
use crate::source::markers::Markers;
use crate::source::reach::{self, Reach};
use crate::source::symbol::is_named;
use crate::store::lapse::mark_accepted;
use crate::{Audit, Error};

/// `symbol` is a function's path, or the end of one. Every function that it names is judged.
pub(crate) fn inspect(audit: &Audit<'_>, symbol: &str) -> Result<Report, Error> {
    let files = code::read(audit.project, |file, _| audit.selects_file(file));
    let all =
        Vec::from_iter(files.values().flat_map(|file| file.code().map(move |item| (file, item))));
    let mut found = all.clone();
    found.retain(|(file, item)| {
        is_named(&format!("{}::{}", file.path.file_stem().unwrap_or_default(), item.path), symbol)
    });
    if found.is_empty() {
        let hint =
            did_you_mean(symbol, all.iter().flat_map(|(_, item)| [&*item.path, item.name()]));
        return Err(Error::Usage(format!("no audited function is called `{symbol}`{hint}")));
    }
    let markers = Markers::of(audit.project);
    let mut candidates = Vec::new();
    for (file, item) in &found {
        let proposed = propose(&audit.catalog, audit.project, &[file.path])?.candidates.into_iter();
        candidates.extend(
            proposed.filter(|it| item.span.contains(it.mutant.span) && audit.selects(&it.mutant)),
        );
    }
    let mut seen = BTreeSet::new();
    candidates.retain(|it| seen.insert(it.mutant.id.clone()));
    audit.bound(&mut candidates)?;
    for (file, item) in &found {
        candidates.extend(code::candidates(
            audit.project,
            file.path,
            Vec::from_iter(reach::probe(file, item)),
        )?);
    }
    let mut judged = audit.judge(candidates, Detail::Reach)?;
    let reach = Reach::take_from(&mut judged.entries);
    mark_accepted(audit, &mut judged);
    let measured = Vec::from_iter(judged.entries.iter().chain(reach.probes()));
    let on = || found.iter().flat_map(|(file, item)| markers.on(file.path, item.span));
    let invariants = markers.rows(&on().filter_map(|it| it.id.as_deref()).collect(), &measured);
    let risks =
        on().filter(|it| it.id.is_none()).map(|it| [it.statement.clone(), it.location.clone()]);
    let tests = BTreeSet::from_iter(
        measured.into_iter().flat_map(code::tests_of).map(|test| [test.to_string()]),
    );
    let verdicts = judged.entries.iter().map(|entry| {
        let (verdict, cause) = entry.judgement.verdict.words();
        let mutant = &entry.mutant;
        [mutant.id.to_string(), format!("{verdict}/{cause}"), mutant.name.clone()]
    });
    let tables = [
        Table::of(
            "Functions",
            ["function", "where"],
            found.iter().map(|(file, item)| [item.path.clone(), file.place_of(item)]),
        ),
        Table::of("Invariants", ["id", "status", "statement", "where"], invariants),
        Table::of("Risks", ["risk", "where"], BTreeSet::from_iter(risks)),
        Table::of("Reached by", ["test"], tests),
        Table::of("Verdicts", ["id", "verdict", "mutant"], verdicts),
    ];
    let is_here = |it: &&Finding| found.iter().any(|(file, _)| file.path == it.reference);
    judged.findings.extend(markers.malformed.iter().filter(is_here).cloned());
    let mut report = audit.report("inspect", judged);
    report.tables = tables.into_iter().flatten().collect();
    audit.name_project(&mut report);
    Ok(report)
}
