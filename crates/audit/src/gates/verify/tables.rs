//! What `verify` shows besides its findings.

use std::collections::{BTreeMap, BTreeSet};

use redden_model::{Finding, ItemKind, JudgedMutant, Table};

use super::change::Change;
use super::findings::NOT_AUDITED;
use super::old_code::is_old_code;
use super::scope::{Touched, Used};
use crate::select::ways_in;
use crate::source::code;
use crate::source::markers::Marker;
use crate::wording::some_of;

const MOST_CALLERS: usize = 12;

pub(super) fn tables(
    change: &Change<'_>,
    entries: &[JudgedMutant],
    probes: &[JudgedMutant],
    findings: &[Finding],
) -> Vec<Table> {
    let mutants = Vec::from_iter(entries.iter().filter(|entry| !is_old_code(&entry.mutant)));
    let old = mutants
        .iter()
        .filter(|entry| entry.old)
        .map(|entry| [entry.mutant.id.to_string(), entry.mutant.name.clone()]);
    let tables = [
        Table::of("Changed", ["file", "item", "change"], changes(change)),
        Table::of(
            "Invariants, by the code that was judged",
            ["id", "status", "statement", "where"],
            invariants(change, &mutants, probes),
        ),
        Table::of("Tests to run", ["test", "reaches"], tests_to_run(change, entries, probes)),
        Table::of("Unknowns", ["where", "what"], unknowns(change, &mutants, findings)),
        Table::of("Old survivors, which decide nothing", ["id", "mutant"], old),
    ];
    tables.into_iter().flatten().collect()
}

fn changes(change: &Change<'_>) -> BTreeSet<[String; 3]> {
    let mut changes = BTreeSet::new();
    for pair in change.pairs {
        let side = pair.new.or(pair.old).expect("a pair has a side");
        let name = if side.item.kind == ItemKind::Other {
            "(a type or other item)"
        } else {
            &side.item.path
        };
        changes
            .extend(pair.description().map(|what| [side.file.path.to_string(), name.into(), what]));
    }
    for Touched { side, through, .. } in &change.touched {
        let row = |used: &Used<'_>| {
            [side.file.path.to_string(), side.item.path.clone(), format!("uses {}", used.name)]
        };
        changes.extend(through.iter().map(row));
    }
    let listed = BTreeSet::from_iter(changes.iter().map(|[file, ..]| file.clone()));
    let others =
        change.sources.revision.changed.iter().filter(|(file, _)| !listed.contains(file.as_str()));
    changes.extend(others.map(|(file, before)| {
        [file.to_string(), String::new(), if before.is_some() { "differs" } else { "new" }.into()]
    }));
    changes
}

fn touched_markers<'a>(change: &'a Change<'_>) -> impl Iterator<Item = &'a Marker> {
    let markers = &change.sources.new_markers;
    change.touched.iter().flat_map(|it| markers.on(it.side.file.path, it.side.item.span))
}

/// Those on touched code, and those on code that has a new survivor.
fn invariants(
    change: &Change<'_>,
    mutants: &[&JudgedMutant],
    probes: &[JudgedMutant],
) -> Vec<[String; 4]> {
    let markers = &change.sources.new_markers;
    let weakened = mutants
        .iter()
        .filter(|it| it.is_open() && !it.old)
        .flat_map(|it| markers.on(&it.mutant.file, it.mutant.span));
    let ids = touched_markers(change).chain(weakened).filter_map(|it| it.id.as_deref());
    markers.rows(&ids.collect(), &Vec::from_iter(mutants.iter().copied().chain(probes)))
}

/// Those that reach the changed statements, or where that is not known, the function.
fn tests_to_run(
    change: &Change<'_>,
    entries: &[JudgedMutant],
    probes: &[JudgedMutant],
) -> Vec<[String; 2]> {
    let mut reached = BTreeMap::<_, BTreeSet<&str>>::new();
    for touched in &change.touched {
        let all = entries.iter().chain(probes);
        let own = Vec::from_iter(all.filter(|it| touched.holds(&it.mutant)));
        let is_on_line = |it: &&JudgedMutant| {
            let is_whole =
                it.mutant.replaces_body() || it.mutant.span.contains(touched.side.item.body);
            !is_whole && it.is_tested() && touched.puts_at_risk(&it.mutant)
        };
        let mut shown = Vec::from_iter(own.iter().copied().filter(is_on_line));
        if !touched.is_covered_by(&Vec::from_iter(shown.iter().map(|it| &it.mutant))) {
            shown.clone_from(&own);
        }
        let old_code = own.iter().filter(|it| is_old_code(&it.mutant));
        let red = old_code.flat_map(|it| it.judgement.verdict.kills()).map(|it| &it.test);
        for test in shown.into_iter().flat_map(code::tests_of).chain(red) {
            reached.entry(test).or_default().insert(&touched.side.item.path);
        }
    }
    reached
        .into_iter()
        .map(|(test, functions)| [test.to_string(), some_of(functions, ", ")])
        .collect()
}

fn unknowns(
    change: &Change<'_>,
    mutants: &[&JudgedMutant],
    findings: &[Finding],
) -> BTreeSet<[String; 2]> {
    let risks = touched_markers(change)
        .filter(|it| it.id.is_none())
        .map(|it| [it.location.clone(), format!("risk: {}", it.statement)]);
    let unaudited = findings
        .iter()
        .filter(|it| it.rule == NOT_AUDITED.name)
        .map(|it| [it.location.clone(), "not audited".into()]);
    let unjudged = mutants.iter().filter(|it| code::is_unjudged(it)).map(|it| {
        [
            it.mutant.file.to_string(),
            format!("mutants of `{}` without a verdict", it.mutant.function),
        ]
    });
    risks.chain(unaudited).chain(unjudged).collect()
}

/// For each changed Rust item, the code that names it, and the code that names that.
pub(super) fn callers(change: &Change<'_>) -> Option<Table> {
    let changed = Vec::from_iter(change.touched.iter().filter(|it| !it.is_new).map(|it| it.side));
    let places = Vec::from_iter(changed.iter().map(|it| (it.file.path, it.item.body)));
    if places.is_empty() {
        return None;
    }
    let all = redden_gaps::callers(&ways_in::source_files(change.sources.project), &places);
    let listed = |names: &[String]| match names.len().checked_sub(MOST_CALLERS) {
        Some(more @ 1..) => format!("{}, and {more} more", names[..MOST_CALLERS].join(", ")),
        _ => names.join(", "),
    };
    let rows = changed.iter().zip(all).filter(|(_, it)| !it.direct.is_empty());
    let rows =
        rows.map(|(side, it)| [side.item.path.clone(), listed(&it.direct), listed(&it.indirect)]);
    Table::of("Callers, by name", ["changed", "used by", "and through those, by"], rows)
}
