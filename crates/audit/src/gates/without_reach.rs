//! `tests` and `spec` need to know which test reaches what. Where they cannot, they never PASS.

use std::collections::BTreeSet;

use redden_model::{EngineKind, Finding, Severity, Test};
use redden_project::Suite;

use crate::wording::{Rule, Subject};
use crate::{Audit, Error, Judged};

pub(super) const RULE: Rule =
    Rule { name: "reach-unknown", impact: "The rules of this gate were not applied to the suite." };

/// Refuses before anything runs, if no selected file can have reach.
pub(super) fn refuse_early(audit: &Audit<'_>, gate: &str) -> Result<(), Error> {
    let can_weave = |suite: &Suite| {
        audit.options.engine == EngineKind::Woven && redden_runner::can_weave(suite)
    };
    findings(audit, gate, |_, suite| can_weave(suite)).map(drop)
}

/// A finding for each suite that was not woven after all; an error if there is nothing else.
pub(super) fn of_judged(
    audit: &Audit<'_>,
    gate: &str,
    judged: &Judged,
) -> Result<Vec<Finding>, Error> {
    let scripts = &audit.project.scripts;
    let suites_with = |is_meant: fn(EngineKind) -> bool| {
        let entries = judged.entries.iter().filter(|it| it.judgement.engine.is_some_and(is_meant));
        BTreeSet::from_iter(entries.filter_map(|it| Some(scripts.get(&it.mutant.file)?.suite)))
    };
    let woven = suites_with(|it| it == EngineKind::Woven);
    let unwoven = suites_with(|it| it == EngineKind::Command);
    let is_listed_by_command = |test: &Test| test.target == redden_project::settings::FILE;
    let is_any_woven = judged
        .tests
        .iter()
        .any(|it| !is_listed_by_command(it) && it.target.extension() != Some("rs"));
    let is_unloaded = judged.findings.iter().any(|it| it.rule == "file-not-under-test");
    findings(audit, gate, |index, suite| {
        let is_unwoven = unwoven.contains(&index) && !is_any_woven || is_unloaded;
        woven.contains(&index) || redden_runner::can_weave(suite) && !is_unwoven
    })
}

fn findings(
    audit: &Audit<'_>,
    gate: &str,
    has_reach: impl Fn(usize, &Suite) -> bool,
) -> Result<Vec<Finding>, Error> {
    let project = audit.project;
    let owners = BTreeSet::from_iter(
        audit.files()?.iter().map(|file| project.scripts.get(*file).map(|it| it.suite)),
    );
    let finding = |&index: &usize| {
        let command = project.suites[index].command.join(" ");
        let message = format!(
            "`{gate}` needs to know which test reaches which code, and `{command}` does not tell."
        );
        let remedy = "Make the suite's command pytest, unittest, vitest, jest or `node --test` itself, and heed \
                      any note on why it is not woven; or leave its files out with -e.";
        let place =
            Subject { reference: command.as_str(), location: redden_project::settings::FILE };
        (!has_reach(index, &project.suites[index]))
            .then(|| RULE.finding(Severity::Major, place, message, remedy))
    };
    let found = Vec::from_iter(owners.iter().flatten().filter_map(finding));
    if found.len() == owners.len()
        && let Some(first) = found.first()
    {
        return Err(Error::Usage(format!("{}\n{}", first.message, first.remedy)));
    }
    Ok(found)
}
