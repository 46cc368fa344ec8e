//! The findings about markers that a change has edited.

use std::collections::{BTreeMap, BTreeSet};

use redden_model::{Finding, Severity};

use super::findings::{EDITED, Rules};
use crate::source::markers::Markers;
use crate::wording::{Subject, some_of};

impl Rules<'_> {
    pub(super) fn of_markers(&self) -> Vec<Finding> {
        // Some code has lost these, though they may stand elsewhere.
        let unmarked = self.unmarked();
        let before = self.before.invariants();
        let now = self.now.invariants();
        let mut findings = Vec::new();
        let quoted = |statements: &BTreeMap<&str, &str>| {
            some_of(statements.iter().map(|(text, place)| format!("\"{text}\" ({place})")), " and ")
        };
        for &id in &BTreeSet::from_iter(before.keys().chain(now.keys())) {
            let message = match (before.get(id), now.get(id)) {
                (Some(was), None) => format!("`{id}` is removed. It said {}.", quoted(was)),
                (was, Some(is))
                    if is.len() > 1 && !was.is_some_and(|was| was.keys().eq(is.keys())) =>
                {
                    format!("`{id}` is now contradicted: {}.", quoted(is))
                }
                (Some(was), Some(is)) if !was.keys().eq(is.keys()) => {
                    format!("`{id}` is reworded from {} to {}.", quoted(was), quoted(is))
                }
                _ if unmarked.contains_key(id) => {
                    format!("`{id}` is removed from `{}`.", unmarked[id])
                }
                _ => continue,
            };
            let location = now
                .get(id)
                .or(before.get(id))
                .and_then(|it| it.values().next().copied())
                .unwrap_or_default();
            findings.push(EDITED.finding(
                Severity::Major,
                Subject { reference: id, location },
                message,
                "Have someone who relies on the invariant agree to this.",
            ));
        }
        let kept = risks(self.now);
        for (risk, location) in
            risks(self.before).into_iter().filter(|(risk, _)| !kept.contains_key(risk))
        {
            let message = format!("The risk \"{risk}\" is removed or reworded.");
            findings.push(EDITED.finding(
                Severity::Major,
                Subject { reference: "@risk", location },
                message,
                "Have someone confirm that the risk is gone.",
            ));
        }
        // A marker that was malformed before this change is listed, and colours nothing.
        findings.extend(self.now.malformed.iter().map(|finding| {
            let is_old = self.before.malformed.iter().any(|old| old.message == finding.message);
            Finding {
                severity: if is_old { Severity::Minor } else { finding.severity },
                ..finding.clone()
            }
        }));
        findings
    }

    /// By invariant, a function that is still there and no longer under it.
    fn unmarked(&self) -> BTreeMap<&str, &str> {
        let mut unmarked = BTreeMap::new();
        for (old, new) in self
            .change
            .pairs
            .iter()
            .filter_map(|pair| pair.old.zip(pair.new))
            .filter(|(_, new)| new.item.is_code())
        {
            let kept = self.now.invariants_on(new.file.path, new.item.span);
            let had = self.before.invariants_on(old.file.path, old.item.span).into_iter();
            unmarked.extend(had.filter(|id| !kept.contains(id)).map(|id| (id, &*new.item.path)));
        }
        unmarked
    }
}

/// Each risk, with a place at which it is stated.
fn risks(markers: &Markers) -> BTreeMap<&str, &str> {
    let risks = markers.all.iter().filter(|it| it.id.is_none());
    risks.map(|it| (&*it.statement, &*it.location)).collect()
}
