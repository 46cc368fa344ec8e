//! The rules of `cases`.

use redden_model::{Finding, InconclusiveCause, JudgedMutant, Kill, Severity, Verdict};

use super::case::{Case, FILE};
use super::select::Selected;
use crate::source::markers::Markers;
use crate::wording::{Rule, Subject, place, sentence, severity, some_of};

const NO_PROOF: &str = "The case shows nothing about the tests.";
const SURVIVED: Rule = Rule {
    name: "case-survived",
    impact: "The tests do not notice a fault that they are declared to catch.",
};
const WRONG_REASON: Rule = Rule {
    name: "case-wrong-reason",
    impact: "The red does not show that the intended check works.",
};
const REJECTED: Rule = Rule { name: "case-rejected", impact: NO_PROOF };
const UNCOMPILED: Rule = Rule { name: "case-killed-by-compiler", impact: NO_PROOF };
const STALE: Rule = Rule { name: "case-stale", impact: NO_PROOF };
const UNJUDGED: Rule = Rule { name: "case-unjudged", impact: NO_PROOF };
const UNISOLATED: Rule = Rule {
    name: "case-badly-isolated",
    impact: "Its red may come of another check than the one that it is meant for.",
};

pub(crate) const RULES: &[&str] = &[
    SURVIVED.name,
    WRONG_REASON.name,
    REJECTED.name,
    UNCOMPILED.name,
    STALE.name,
    UNJUDGED.name,
    UNISOLATED.name,
];

/// `entries` holds the runner's verdict on each live case.
pub(super) fn findings(
    all: &[Case],
    selected: &Selected<'_>,
    entries: &[JudgedMutant],
    markers: &Markers,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (case, why) in &selected.stale {
        findings.push(STALE.finding(
            Severity::Blocker,
            Subject { reference: &case.name, location: &case.file },
            sentence(format!("It no longer matches the source: {why}")),
            format!("Bring the case up to date in {FILE}, or delete it."),
        ));
    }
    for (case, entry) in selected.live.iter().zip(entries) {
        findings.extend(of_case(case, entry, all, markers.is_marked(&entry.mutant)));
    }
    findings
}

fn of_case(case: &Case, entry: &JudgedMutant, all: &[Case], is_marked: bool) -> Option<Finding> {
    let location = place(&entry.mutant);
    let here = Subject { reference: case.name.as_str(), location: location.as_str() };
    let expect = &case.expect;
    let blocker = |rule: Rule, message: String, remedy: &str| {
        Some(rule.finding(Severity::Blocker, here, message, remedy))
    };
    let kills = match &entry.judgement.verdict {
        Verdict::KilledByTest { killed_by, .. } => killed_by,
        Verdict::Survived { .. } => {
            return blocker(
                SURVIVED,
                "Every test stays green.".into(),
                &format!("Add a test that fails with `{expect}`."),
            );
        }
        Verdict::Rejected { message, .. } => {
            return blocker(
                REJECTED,
                format!("The edit was never run: {message}."),
                "Make `replacement` a change that parses.",
            );
        }
        Verdict::KilledByCompiler { message, .. } => {
            return blocker(
                UNCOMPILED,
                format!("The edit does not compile: {message}"),
                "Make `replacement` compile.",
            );
        }
        Verdict::Inconclusive { cause: InconclusiveCause::Harness, message, .. } => {
            return blocker(
                WRONG_REASON,
                format!("It ended before any test judged: {message}"),
                "Make `replacement` something that the tests can run.",
            );
        }
        Verdict::Inconclusive { message, .. } | Verdict::Untried { message, .. } => {
            return Some(UNJUDGED.finding(
                severity(is_marked),
                here,
                format!("It has no verdict: {message}."),
                "Remove that cause, and run again.",
            ));
        }
    };
    if let Err(seen) = case.expected_kill(kills) {
        return blocker(
            WRONG_REASON,
            seen,
            "Make the test check for this very fault, or correct `expect`.",
        );
    }
    let also = also_tripped(case, kills, all);
    if also.is_empty() {
        return None;
    }
    Some(UNISOLATED.finding(
        severity(is_marked),
        here,
        format!("It also trips {}.", some_of(also, "; ")),
        "Narrow the edit, or make each test check one thing.",
    ))
}

/// What other cases expect and these kills show, and the red tests that are not the case's own.
fn also_tripped(case: &Case, kills: &[Kill], all: &[Case]) -> Vec<String> {
    let mut tripped = Vec::new();
    for other in all {
        let overlaps = case.expect.contains(&other.expect) || other.expect.contains(&case.expect);
        if !overlaps && kills.iter().any(|kill| other.is_shown_by(kill)) {
            tripped.push(format!("`{}`, which case \"{}\" expects", other.expect, other.name));
        }
    }
    for kill in kills.iter().filter(|kill| !case.is_own_test(kill)) {
        tripped.push(format!("the test `{}`", kill.test));
    }
    tripped
}
