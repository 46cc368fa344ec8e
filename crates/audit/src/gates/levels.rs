//! From findings to a gate's verdict, by the levels that the user has set.

use std::collections::BTreeMap;

use redden_model::{Gate, Report, Severity, count};
use redden_project::settings::{Level, did_you_mean};

use super::{cases, spec, verify, weak_tests};
use crate::Audit;
use crate::source::markers;
use crate::store::accepted;

/// The rules whose level can be set in `[levels]`. Each gate adds its own list.
const RULES: &[&[&str]] = &[
    &[accepted::LAPSED, markers::MALFORMED, super::without_reach::RULE.name],
    verify::RULES,
    weak_tests::RULES,
    cases::RULES,
    spec::RULES,
];

pub(crate) fn check_levels(levels: &BTreeMap<String, Level>) -> Result<(), String> {
    let known = RULES.concat();
    match levels.keys().find(|rule| !known.contains(&rule.as_str())) {
        None => Ok(()),
        Some(rule) => Err(match did_you_mean(rule, known.iter().copied()).as_str() {
            "" => format!("[levels] has no rule `{rule}`; it has {}", known.join(", ")),
            hint => format!("[levels] has no rule `{rule}`{hint}"),
        }),
    }
}

impl Audit<'_> {
    /// A gate's last step: applies the user's levels to the findings, and lets the worst decide.
    pub(crate) fn conclude(&self, report: &mut Report) {
        if let Some(reused @ 1..) = report.reused.take() {
            self.note(&format!("reused {} from earlier runs", count(reused, "verdict")));
        }
        apply_levels(report, &self.settings.levels);
        self.name_project(report);
    }
}

fn apply_levels(report: &mut Report, levels: &BTreeMap<String, Level>) {
    report.findings.retain_mut(|finding| {
        finding.severity = match levels.get(&finding.rule) {
            None => finding.severity,
            Some(Level::Block) => Severity::Blocker,
            Some(Level::Warn) => Severity::Major,
            Some(Level::Note) => Severity::Minor,
            Some(Level::Off) => return false,
        };
        true
    });
    report.findings.sort();
    report.findings.dedup();
    report.gate = Some(match report.findings.first().map(|worst| worst.severity) {
        Some(Severity::Blocker) => Gate::Block,
        Some(Severity::Major) => Gate::Warn,
        Some(Severity::Minor) | None => Gate::Pass,
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::fixtures::{finding, report};

    #[test]
    fn the_worst_finding_decides_after_levels_are_applied() {
        let gate = |levels: &[(&str, Level)]| {
            let mut report = report([]);
            report.findings = vec![finding("a", Severity::Minor), finding("b", Severity::Blocker)];
            let levels = levels.iter().map(|(rule, level)| (rule.to_string(), *level));
            apply_levels(&mut report, &levels.collect());
            (report.gate.unwrap(), report.findings.len())
        };
        assert_eq!(gate(&[]), (Gate::Block, 2));
        assert_eq!(gate(&[("b", Level::Warn)]), (Gate::Warn, 2));
        assert_eq!(gate(&[("b", Level::Note)]), (Gate::Pass, 2));
        assert_eq!(gate(&[("b", Level::Off)]), (Gate::Pass, 1));
        assert_eq!(gate(&[("a", Level::Block), ("b", Level::Off)]), (Gate::Block, 1));
    }

    #[test]
    fn a_misspelt_rule_is_refused() {
        let check = |rule: &str| check_levels(&[(rule.to_owned(), Level::Off)].into());
        assert_eq!(check("acceptance-lapsed"), Ok(()));
        assert_eq!(
            check("acceptance_lapsed").unwrap_err(),
            "[levels] has no rule `acceptance_lapsed`; did you mean `acceptance-lapsed`?"
        );
    }
}
