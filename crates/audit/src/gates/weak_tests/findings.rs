//! The rules of `tests`.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use redden_model::{Finding, JudgedMutant, KillCause, Severity, TestName, count};

use super::pairs::Masking;
use crate::source::code;
use crate::source::markers::Markers;
use crate::wording::{Rule, Subject, cited, place, severity, some_of};

const ASSERTS_NOTHING: Rule = Rule {
    name: "test-asserts-nothing",
    impact: "It reads as proof, and shows only that the code does not panic.",
};
const PSEUDO_TESTED: Rule = Rule {
    name: "pseudo-tested",
    impact: "Coverage counts the function as tested, and its result is not checked.",
};
const SUBSUMED: Rule = Rule {
    name: "test-subsumed",
    impact: "None in itself: it may say what is meant, or catch what no mutant models.",
};
const TRIPS_TWO: Rule = Rule {
    name: "trips-two-guards",
    impact: "It is badly isolated, or green for the wrong reason: it pins neither guard.",
};
const MASKED: Rule = Rule {
    name: "masked-guards",
    impact: "Either guard can be lost, and nothing will show it until the other goes too.",
};

pub(crate) const RULES: &[&str] =
    &[ASSERTS_NOTHING.name, TRIPS_TWO.name, MASKED.name, PSEUDO_TESTED.name, SUBSUMED.name];

/// `places` says where each test is written.
pub(super) fn findings(
    entries: &[JudgedMutant],
    masking: &[Masking<'_>],
    markers: &Markers,
    places: &BTreeMap<TestName, String>,
) -> Vec<Finding> {
    [
        of_tests(entries, markers, places),
        pseudo_tested(entries, markers),
        of_guards(masking, markers, places),
        markers.malformed.clone(),
    ]
    .concat()
}

#[derive(Default)]
struct Row<'a> {
    /// The mutants that it reaches and is green on.
    missed: Vec<&'a JudgedMutant>,
    killed: Vec<&'a JudgedMutant>,
    has_own_check: bool,
}

fn of_tests(
    entries: &[JudgedMutant],
    markers: &Markers,
    places: &BTreeMap<TestName, String>,
) -> Vec<Finding> {
    let mut rows = BTreeMap::<&TestName, Row<'_>>::new();
    for entry in entries.iter().filter(|entry| {
        entry.is_tested()
            && entry.accepted.is_none()
            && entry.judgement.engine != Some(redden_model::EngineKind::Command)
    }) {
        let kills = entry.judgement.verdict.kills();
        for kill in kills {
            let row = rows.entry(&kill.test).or_default();
            row.killed.push(entry);
            row.has_own_check |= kill.cause == KillCause::Assertion;
        }
        let killers: HashSet<_> = kills.iter().map(|kill| &kill.test).collect();
        for test in entry.judgement.reached_by.iter().filter(|test| !killers.contains(test)) {
            rows.entry(test).or_default().missed.push(entry);
        }
    }
    let finding = |(test, row): (&TestName, Row<'_>)| {
        let here = Subject {
            reference: test.as_str(),
            location: places.get(test).map_or("", String::as_str),
        };
        if !row.has_own_check {
            let reached = count(row.missed.len() + row.killed.len(), "mutant");
            let example = row.missed.iter().min_by_key(|entry| {
                (!markers.is_marked(&entry.mutant), !entry.mutant.replaces_body())
            });
            let example = example
                .map(|entry| format!(" It stays green with {}.", cited(entry)))
                .unwrap_or_default();
            let message = format!(
                "`{test}` reaches {reached}, and kills none by a check of its own.{example}"
            );
            let is_marked =
                row.missed.iter().chain(&row.killed).any(|entry| markers.is_marked(&entry.mutant));
            return Some(ASSERTS_NOTHING.finding(
                severity(is_marked),
                here,
                message,
                "Compare the result with a value that the code under test did not produce.",
            ));
        }
        row.killed.iter().all(|entry| entry.judgement.verdict.kills().len() > 1).then(|| {
            let message = format!(
                "Other tests also kill all that `{test}` kills ({}).",
                count(row.killed.len(), "mutant")
            );
            SUBSUMED.finding(
                Severity::Minor,
                here,
                message,
                "None is needed. This is no reason to delete it.",
            )
        })
    };
    rows.into_iter().filter_map(finding).collect()
}

fn pseudo_tested(entries: &[JudgedMutant], markers: &Markers) -> Vec<Finding> {
    let mut bodies = BTreeMap::<_, Vec<&JudgedMutant>>::new();

    for entry in entries.iter().filter(|it| {
        it.mutant.replaces_body()
            && it.is_open()
            && !it.is_unreached()
            && !it.judgement.reached_by.is_empty()
    }) {
        bodies.entry((&entry.mutant.file, entry.mutant.span)).or_default().push(entry);
    }
    let finding = |survivors: Vec<&JudgedMutant>| {
        let lead = survivors[0];
        let tests = some_of(
            BTreeSet::from_iter(code::tests_of(lead).map(|test| format!("`{test}`"))),
            ", ",
        );
        let message = format!(
            "`{}` is reached by {tests}, and its whole body can be replaced unnoticed: {}.",
            lead.mutant.function,
            cited(lead)
        );
        let remedy = format!(
            "Add a case in which `{}` is the wrong answer, and check it.",
            lead.mutant.replacement.trim()
        );
        PSEUDO_TESTED.finding(
            severity(markers.is_marked(&lead.mutant)),
            Subject { reference: &lead.mutant.function, location: &place(&lead.mutant) },
            message,
            remedy,
        )
    };
    bodies.into_values().map(finding).collect()
}

fn of_guards(
    masking: &[Masking<'_>],
    markers: &Markers,
    places: &BTreeMap<TestName, String>,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut named = BTreeSet::new();
    for Masking { first, second, tests } in masking {
        let severity =
            severity(markers.is_marked(first.mutant()) || markers.is_marked(second.mutant()));
        let one = first.words();
        let other = second.words();
        for &test in tests {
            if !named.insert((test, &first.mutant().id)) {
                continue;
            }
            let message = format!(
                "`{test}` stays green without the guard {one}, \
                 because {other} fires instead; and the other way round."
            );
            let here = Subject {
                reference: test.as_str(),
                location: places.get(test).map_or("", String::as_str),
            };
            let remedy = "Give it input that trips one guard alone, and check the exact error.";
            findings.push(TRIPS_TWO.finding(severity, here, message, remedy));
        }
        if first.entry.is_open() && second.entry.is_open() {
            let function = &first.mutant().function;
            let message = format!(
                "In `{function}`, the guards {one} and {other} can each be deleted unnoticed, \
                 but not both."
            );
            let remedy = "For each guard, add a test that trips only it. \
                          If none can, accept one as defence-in-depth.";
            let location = place(first.mutant());
            findings.push(MASKED.finding(
                severity,
                Subject { reference: function, location: &location },
                message,
                remedy,
            ));
        }
    }
    findings
}
