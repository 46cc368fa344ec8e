//! The rules of `spec` about its own text, and about the values that it states.

use std::collections::{BTreeMap, BTreeSet};

use redden_model::{Finding, JudgedMutant, Severity};
use redden_project::settings::did_you_mean;
use regex::Regex;

use super::definitions::Definitions;
use super::findings::{PARAMETER_CONFLICT, PARAMETER_UNPINNED, UNBOUNDED, UNDEFINED};
use super::prose::{Parameter, Passage, has_phrase, numbers};
use super::ties::family;
use super::values::Value;
use crate::wording::{Subject, cited, sentence};

/// Only of a family that the spec has, so that `ISO-8601` is none.
pub(super) fn undefined_ids(
    passages: &[Passage],
    definitions: &Definitions,
    ids: &Regex,
) -> Vec<Finding> {
    let families = BTreeSet::from_iter(definitions.keys().map(|it| family(it)));
    let mut seen = BTreeSet::new();
    let mut findings = Vec::new();
    for Passage { text, location } in passages {
        for id in ids.find_iter(text).map(|it| it.as_str()) {
            if families.contains(family(id)) && !definitions.contains_key(id) && seen.insert(id) {
                let hint = did_you_mean(id, definitions.keys().map(String::as_str));
                findings.push(UNDEFINED.finding(
                    Severity::Major,
                    Subject { reference: id, location },
                    sentence(format!("The spec refers to {id}, and does not define it{hint}")),
                    "Correct the reference, add the requirement, or also name the file that has it.",
                ));
            }
        }
    }
    findings
}

/// Values in different units are not compared.
pub(super) fn conflicts(parameters: &[Parameter<'_>]) -> Vec<Finding> {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for parameter in parameters {
        by_name.entry(parameter.name).or_default().push(parameter);
    }
    let conflict = |all: Vec<&Parameter<'_>>| {
        let first = all[0];
        let is_comparable = |it: &Parameter<'_>| {
            it.unit == first.unit || it.unit.is_empty() || first.unit.is_empty()
        };
        let other = all.iter().find(|it| it.value != first.value && is_comparable(it))?;
        Some(PARAMETER_CONFLICT.finding(
            Severity::Major,
            Subject { reference: first.name, location: other.location },
            format!(
                "{} is given as {} ({}) and as {} ({}).",
                first.name, first.value, first.location, other.value, other.location
            ),
            "State its value once, and use its name elsewhere.",
        ))
    };
    by_name.into_values().filter_map(conflict).collect()
}

/// A value is pinned if, in some place, every edit of it is killed.
pub(super) fn unpinned(values: &[Value<'_>], entries: &[JudgedMutant]) -> Vec<Finding> {
    let finding = |value: &Value<'_>| {
        let mut is_pinned_at = BTreeMap::new();
        let edits = entries.iter().filter(|it| it.is_tested() && value.is_edited_by(&it.mutant));
        for entry in edits.clone() {
            *is_pinned_at.entry((&entry.mutant.file, entry.mutant.span)).or_insert(true) &=
                !entry.is_open();
        }
        if is_pinned_at.values().any(|&it| it) {
            return None;
        }
        let edit = edits.clone().find(|it| it.is_open())?;
        Some(PARAMETER_UNPINNED.finding(
            Severity::Major,
            Subject { reference: value.reference, location: value.location },
            format!(
                "The spec says {} for {}, and no test objects to {}.",
                value.number,
                value.reference,
                cited(edit)
            ),
            format!("Test at {} and just past it, with the number written out.", value.number),
        ))
    };
    values.iter().filter_map(finding).collect()
}

/// A requirement that names a parameter has its number there.
pub(super) fn unbounded(
    definitions: &Definitions,
    ids: &Regex,
    parameters: &[Parameter<'_>],
    words: &[&str],
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (requirement, location) in definitions.values().flatten() {
        let id = &requirement.id;
        let text = &requirement.statement;
        if let Some(word) = words.iter().find(|it| has_phrase(text, it))
            && numbers(text, ids).is_empty()
            && !parameters.iter().any(|it| text.contains(it.name))
        {
            findings.push(UNBOUNDED.finding(
                Severity::Minor,
                Subject { reference: id, location },
                format!("{id} says \"{word}\", and gives no number."),
                "State the bound.",
            ));
        }
    }
    findings
}
