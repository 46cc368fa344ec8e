//! What `verify` shows besides its findings.

use std::collections::{BTreeMap, BTreeSet};

use redden_model::{Entry, Finding, ItemKind, Table};

use super::change::Change;
use super::compare::Side;
use super::findings::{NOT_AUDITED, Verdicts};
use super::scope::{OLD_BODY, Touched};
use crate::source::code;
use crate::source::markers::Marker;
use crate::wording::{some_of, table};

pub(super) fn tables(
    change: &Change<'_>,
    verdicts: &Verdicts<'_>,
    findings: &[Finding],
) -> Vec<Table> {
    let mutants =
        Vec::from_iter(verdicts.entries.iter().filter(|entry| entry.mutant.mutator != OLD_BODY));
    let old = mutants
        .iter()
        .filter(|entry| entry.old)
        .map(|entry| [entry.mutant.id.to_string(), entry.mutant.name.clone()]);
    let tables = [
        table("Changed", ["file", "item", "change"], changes(change)),
        table(
            "Invariants, by the code that was judged",
            ["id", "status", "statement", "where"],
            invariants(change, &mutants, verdicts.reach.probes()),
        ),
        table("Tests to run", ["test", "reaches"], tests_to_run(change, verdicts)),
        table("Unknowns", ["where", "what"], unknowns(change, &mutants, findings)),
        table("Old survivors, which decide nothing", ["id", "mutant"], old),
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
        let row = |value: &Side<'_>| {
            [
                side.file.path.to_string(),
                side.item.path.clone(),
                format!("uses {}", value.item.path),
            ]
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
fn invariants(change: &Change<'_>, mutants: &[&Entry], probes: &[Entry]) -> Vec<[String; 4]> {
    let markers = &change.sources.new_markers;
    let weakened = mutants
        .iter()
        .filter(|it| it.is_open() && !it.old)
        .flat_map(|it| markers.on(&it.mutant.file, it.mutant.span));
    let ids = touched_markers(change).chain(weakened).filter_map(|it| it.id.as_deref());
    markers.rows(&ids.collect(), &Vec::from_iter(mutants.iter().copied().chain(probes)))
}

fn tests_to_run(change: &Change<'_>, verdicts: &Verdicts<'_>) -> Vec<[String; 2]> {
    let mut reached = BTreeMap::<_, BTreeSet<&str>>::new();
    for entry in verdicts.entries.iter().chain(verdicts.reach.probes()) {
        if change.touched.iter().any(|it| it.holds(&entry.mutant)) {
            for test in code::tests_of(entry) {
                reached.entry(test).or_default().insert(&entry.mutant.function);
            }
        }
    }
    reached
        .into_iter()
        .map(|(test, functions)| [test.to_string(), some_of(functions, ", ")])
        .collect()
}

fn unknowns(
    change: &Change<'_>,
    mutants: &[&Entry],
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
