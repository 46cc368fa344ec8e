//! From findings to a gate's verdict, and from a report to how its command ends.

use std::collections::BTreeMap;

use redden_model::{Gate, Report, Severity, count};
use redden_project::settings::{FailOn, Level, did_you_mean};

use crate::{Audit, cases, ledger, markers, spec, verify, weak_tests};

/// The rules whose level can be set in `[levels]`. Each gate adds its own list.
const RULES: &[&[&str]] = &[
    &[ledger::LAPSED, markers::MALFORMED],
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
    pub fn conclude(&self, report: &mut Report) {
        if let Some(reused @ 1..) = report.reused.take() {
            self.note(&format!("reused {} from earlier runs", count(reused, "verdict")));
        }
        conclude(report, &self.settings.levels);
    }
}

fn conclude(report: &mut Report, levels: &BTreeMap<String, Level>) {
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

/// How a command that wrote a report ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Clean,
    /// Survivors that nobody has accepted; under a ratchet, new ones.
    Survivors,
    Blocked,
    /// Nothing was judged, a verdict is inconclusive, or results are missing.
    Unclear,
}

impl Status {
    pub fn of(report: &Report, fail_on: FailOn) -> Self {
        let summary = &report.summary;
        match (report.gate, fail_on) {
            (Some(Gate::Block), FailOn::Block | FailOn::Warn) => Self::Blocked,
            (Some(Gate::Warn), FailOn::Warn) => Self::Blocked,
            (Some(_), _) => Self::Clean,
            _ if report.mutants.iter().any(|it| it.is_open() && !it.old) => Self::Survivors,
            _ if !report.complete || summary.inconclusive > 0 => Self::Unclear,
            _ if summary.score.is_none() => Self::Unclear,
            _ => Self::Clean,
        }
    }

    /// A replay asks only whether its mutant is dead, whoever killed or accepted it.
    pub fn of_replay(report: &Report) -> Self {
        let summary = &report.summary;
        if summary.survived > 0 {
            Self::Survivors
        } else if summary.killed_by_test + summary.killed_by_compiler > 0 {
            Self::Clean
        } else {
            Self::Unclear
        }
    }
}

#[cfg(test)]
mod tests {
    use redden_model::{InconclusiveCause, UntriedCause, Verdict};

    use super::*;
    use crate::fixtures::{finding, killed, report, survived};

    #[test]
    fn the_worst_finding_decides_after_levels_are_applied() {
        let gate = |levels: &[(&str, Level)]| {
            let mut report = report([]);
            report.findings = vec![finding("a", Severity::Minor), finding("b", Severity::Blocker)];
            let levels = levels.iter().map(|(rule, level)| (rule.to_string(), *level));
            conclude(&mut report, &levels.collect());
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

    #[test]
    fn a_gate_ends_by_its_verdict_and_not_by_its_survivors() {
        let blocked = |gate| {
            let report = Report { gate: Some(gate), ..report([survived()]) };
            [FailOn::None, FailOn::Block, FailOn::Warn].map(|it| Status::of(&report, it))
        };
        use Status::{Blocked, Clean};
        assert_eq!(blocked(Gate::Pass), [Clean, Clean, Clean]);
        assert_eq!(blocked(Gate::Warn), [Clean, Clean, Blocked]);
        assert_eq!(blocked(Gate::Block), [Clean, Blocked, Blocked]);
    }

    #[test]
    fn a_run_is_clean_only_if_something_was_judged_and_nothing_is_in_doubt() {
        let status = |report: &Report| Status::of(report, FailOn::Block);
        let flaky = || Verdict::inconclusive(InconclusiveCause::Flaky, "");
        let untried = Verdict::untried(UntriedCause::NotBuilt, "");
        assert_eq!(status(&report([killed(), untried.clone()])), Status::Clean);
        assert_eq!(status(&report([survived(), flaky()])), Status::Survivors);
        assert_eq!(status(&report([killed(), flaky()])), Status::Unclear);
        assert_eq!(status(&report([untried])), Status::Unclear);
        let mut old = report([survived()]);
        old.mutants[0].old = true;
        assert_eq!(status(&old), Status::Clean);
        old.complete = false;
        assert_eq!(status(&old), Status::Unclear);

        let replay = |verdict| Status::of_replay(&report([verdict]));
        assert_eq!(
            [killed(), survived(), flaky()].map(replay),
            [Status::Clean, Status::Survivors, Status::Unclear]
        );
    }
}
