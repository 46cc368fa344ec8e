//! The rules of `spec`.

use std::collections::BTreeSet;

use redden_model::{Finding, Severity};
use redden_project::settings::did_you_mean;

use super::markdown::Requirement;
use super::ties::Citations;
use super::trace::{Status, Trace};
use crate::source::markers::Markers;
use crate::wording::{Rule, Subject, cited, sentence, severity, some_of};

const UNCITED: Rule =
    Rule { name: "id-uncited", impact: "No test claims to check the requirement." };
const UNPINNED: Rule = Rule {
    name: "id-unpinned",
    impact: "The citation reads as proof, and the requirement can be broken all the same.",
};
const UNTIED: Rule =
    Rule { name: "id-untied", impact: "Nothing was measured: the citation is taken on trust." };
const UNKNOWN: Rule =
    Rule { name: "id-unknown", impact: "The test claims a requirement that does not exist." };
const CONFLICT: Rule = Rule { name: "id-conflict", impact: "A citation of it could mean either." };

pub(super) const UNDEFINED: Rule =
    Rule { name: "id-undefined", impact: "A reader cannot follow the reference." };
pub(super) const PARAMETER_CONFLICT: Rule =
    Rule { name: "parameter-conflict", impact: "No code can meet both." };
pub(super) const PARAMETER_UNPINNED: Rule = Rule {
    name: "parameter-unpinned",
    impact: "The code can have another value with every test green.",
};
pub(super) const UNBOUNDED: Rule =
    Rule { name: "requirement-unbounded", impact: "No test can fail it." };

pub(crate) const RULES: &[&str] = &[
    UNCITED.name,
    UNPINNED.name,
    UNTIED.name,
    UNKNOWN.name,
    CONFLICT.name,
    UNDEFINED.name,
    PARAMETER_CONFLICT.name,
    PARAMETER_UNPINNED.name,
    UNBOUNDED.name,
];

pub(super) fn findings(
    traces: &[Trace<'_>],
    citations: &Citations<'_>,
    markers: &Markers,
) -> Vec<Finding> {
    let mut findings = markers.malformed.clone();
    for trace in traces {
        findings.extend(of_status(trace));
        findings.extend(conflict(trace.id, trace.definitions, trace.is_marked));
    }
    findings.extend(unknown_ids(&traces.iter().map(|trace| trace.id).collect(), citations));
    findings
}

fn of_status(trace: &Trace<'_>) -> Option<Finding> {
    let id = trace.id;
    let severity = severity(trace.is_marked);
    let here = Subject { reference: id, location: trace.definitions[0].1.as_str() };
    match trace.status() {
        Status::Uncited => {
            let which = if trace.citing.is_empty() { "" } else { "that runs " };
            let remedy = format!("Write a test for it, with {id} in its comment or its name.");
            Some(UNCITED.finding(severity, here, format!("No test {which}cites {id}."), remedy))
        }
        Status::Unpinned(edit) => {
            let tests = some_of(trace.tests.iter().map(|test| format!("`{test}`")), ", ");
            let message =
                format!("{id} is cited by {tests}, and no citing test objects to {}.", cited(edit));
            let remedy = format!(
                "Make a citing test fail on that edit; `cargo redden show {}` has the patch.",
                edit.mutant.id
            );
            Some(UNPINNED.finding(severity, here, message, remedy))
        }
        Status::Untied => {
            let what = if trace.ties.is_empty() {
                "no code is tied to it"
            } else {
                "no mutant of its code was judged"
            };
            let remedy = format!(
                "Put `@invariant {id}: ..` on its code, \
                 or name its error or function in a code span."
            );
            let message = format!("{id} is cited, but {what}.");
            Some(UNTIED.finding(Severity::Minor, here, message, remedy))
        }
        Status::PartlyJudged | Status::Pinned => None,
    }
}

fn conflict(id: &str, all: &[(Requirement, String)], is_marked: bool) -> Option<Finding> {
    let letters = |it: &Requirement| {
        it.statement.to_lowercase().replace(|it: char| it.is_whitespace() || ".:;".contains(it), "")
    };
    let mut stated = all.iter().filter(|(it, _)| !it.statement.is_empty());
    let (first, here) = stated.next()?;
    let (other, there) = stated.find(|(other, _)| letters(other) != letters(first))?;
    let message = format!(
        "{id} is defined as \"{}\" ({here}) and as \"{}\" ({there}).",
        first.statement, other.statement
    );
    Some(CONFLICT.finding(
        severity(is_marked),
        Subject { reference: id, location: there },
        message,
        "Give one of them another id, or make them agree.",
    ))
}

fn unknown_ids(known: &BTreeSet<&str>, citations: &Citations<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (id, citing) in citations.iter().filter(|(id, _)| !known.contains(id.as_str())) {
        let tests = some_of(citing.iter().map(|(_, item)| format!("`{}`", item.path)), ", ");
        let message = sentence(format!(
            "{id} is cited by {tests}, and the spec does not define it{}",
            did_you_mean(id, known.iter().copied())
        ));
        findings.push(UNKNOWN.finding(
            Severity::Major,
            Subject { reference: id, location: &citing[0].0.place_of(citing[0].1) },
            message,
            "Correct the citation, or add the requirement.",
        ));
    }
    findings
}
