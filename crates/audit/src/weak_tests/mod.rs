//! `tests`: the kill matrix, and the tests and functions that it shows to be weak.

mod pairs;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use redden_model::{
    Entry, Finding, KillCause, Report, Severity, SurvivalCause, Test, TestName, Verdict, count,
};
use redden_mutators::Candidate;
use redden_runner::Detail;

use crate::code;
use crate::markers::Markers;
use crate::wording::{Rule, cited, place, severity, some_of};
use crate::{Audit, Error};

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

pub(crate) const RULES: &[&str] = &[
    ASSERTS_NOTHING.name,
    pairs::TRIPS_TWO.name,
    pairs::MASKED.name,
    PSEUDO_TESTED.name,
    SUBSUMED.name,
];

impl Audit<'_> {
    pub fn weak_tests(&self) -> Result<Report, Error> {
        let mut proposals = self.discover()?;
        let guards = self.guards()?;
        // Whatever the mutators, the rules on guards need each guard's deletion.
        let known: HashSet<_> =
            proposals.candidates.iter().map(|it| it.mutant.id.clone()).collect();
        let missing = guards.iter().filter(|guard| !known.contains(&guard.deletion.id));
        proposals.candidates.extend(
            missing.map(|guard| Candidate { mutant: guard.deletion.clone(), verdict: None }),
        );
        self.bound(&mut proposals.candidates)?;
        let mut judged = self.judge(proposals.candidates, Detail::Matrix)?;
        self.mark_accepted(&mut judged);
        let markers = Markers::of(&self.project);
        let places = self.places_of(&judged.tests);
        let pairs = self.judge_pairs(&guards, &judged.entries, &markers, &places)?;
        let findings = [
            of_tests(&judged.entries, &markers, &places),
            pseudo_tested(&judged.entries, &markers),
            pairs.findings,
        ];
        judged.findings.extend(
            findings.into_iter().flatten().chain(proposals.findings).chain(markers.malformed),
        );
        judged.interrupted |= pairs.is_interrupted;
        let mut report =
            Report { tables: Vec::from_iter(pairs.table), ..self.report("tests", judged) };
        report.notes.extend(pairs.notes);
        self.conclude(&mut report);
        Ok(report)
    }

    /// Where each test is written; failing that, its target.
    fn places_of(&self, tests: &[Test]) -> BTreeMap<TestName, String> {
        let mut places: BTreeMap<_, _> =
            tests.iter().map(|test| (test.name.clone(), test.target.to_string())).collect();
        for file in code::read(&self.project, |_, text| text.contains("test")).values() {
            for item in
                file.anatomy.items.iter().filter(|item| item.kind == redden_model::ItemKind::Test)
            {
                let instances = code::instances(&self.project, file.path, item, tests).into_iter();
                places.extend(instances.map(|test| (test.clone(), file.place_of(item))));
            }
        }
        places
    }
}

#[derive(Default)]
struct Row<'a> {
    /// The mutants that it reaches and is green on.
    missed: Vec<&'a Entry>,
    killed: Vec<&'a Entry>,
    has_own_check: bool,
}

fn of_tests(
    entries: &[Entry],
    markers: &Markers,
    places: &BTreeMap<TestName, String>,
) -> Vec<Finding> {
    let mut rows = BTreeMap::<&TestName, Row<'_>>::new();
    for entry in entries.iter().filter(|entry| {
        code::is_tested(entry)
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
        let green = entry.judgement.reached_by.iter().filter(|test| !killers.contains(test));
        green.for_each(|test| rows.entry(test).or_default().missed.push(entry));
    }
    let finding = |(test, row): (&TestName, Row<'_>)| {
        let here = (test.as_str(), places.get(test).map_or("", String::as_str));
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

fn pseudo_tested(entries: &[Entry], markers: &Markers) -> Vec<Finding> {
    let mut bodies = BTreeMap::<_, Vec<&Entry>>::new();
    let is_reached = |entry: &Entry| {
        !matches!(
            entry.judgement.verdict,
            Verdict::Survived { cause: SurvivalCause::Unreached, .. }
        )
    };
    for entry in entries.iter().filter(|it| {
        it.mutant.replaces_body()
            && it.is_open()
            && is_reached(it)
            && !it.judgement.reached_by.is_empty()
    }) {
        bodies.entry((&entry.mutant.file, entry.mutant.span)).or_default().push(entry);
    }
    let finding = |survivors: Vec<&Entry>| {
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
            lead.mutant.replacement
        );
        PSEUDO_TESTED.finding(
            severity(markers.is_marked(&lead.mutant)),
            (&lead.mutant.function, &place(&lead.mutant)),
            message,
            remedy,
        )
    };
    bodies.into_values().map(finding).collect()
}
