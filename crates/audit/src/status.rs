//! The one place where reports and errors become exit codes.

use redden_model::{Gate, Report, Summary};
use redden_project::settings::FailOn;
use redden_runner::Error as RunnerError;

use crate::Error;

/// How a command ends. Each number is an exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Clean = 0,
    Usage = 1,
    /// Survivors that nobody has accepted; under a ratchet, new ones.
    Survivors = 2,
    Blocked = 3,
    Red = 4,
    /// Nothing was judged, a verdict is in doubt, results are missing, or no test loads a file.
    Unclear = 5,
    Bug = 70,
    Interrupted = 130,
}

impl From<&Error> for Status {
    fn from(error: &Error) -> Self {
        match error {
            Error::Runner(RunnerError::Red(_)) => Self::Red,
            Error::Runner(RunnerError::Bug(_)) => Self::Bug,
            Error::Runner(RunnerError::Interrupted) => Self::Interrupted,
            _ => Self::Usage,
        }
    }
}

impl Status {
    pub fn of(report: &Report, fail_on: FailOn) -> Self {
        let summary = &report.summary;
        match (report.gate, fail_on) {
            (Some(Gate::Block), FailOn::Block | FailOn::Warn) => Self::Blocked,
            (Some(Gate::Warn), FailOn::Warn) => Self::Blocked,
            (Some(_), _) => Self::Clean,
            _ if report.new_survivors() > 0 => Self::Survivors,
            _ if is_in_doubt(report) => Self::Unclear,
            _ if report.is_diff_empty || report.is_finished_shard() => Self::Clean,
            _ if summary.score.is_none() => Self::Unclear,
            _ => Self::Clean,
        }
    }

    /// How a run ends that may have survivors, so long as it scores `least` percent or more and
    /// has none that are new under a ratchet. Also gives a line that says so.
    pub fn with_least_score(report: &Report, least: f64) -> (Self, Option<String>) {
        let usual = Self::of(report, FailOn::Block);
        let summary = &report.summary;
        let judged = (summary.killed_by_test + summary.survived) as f64;
        if judged == 0.0 {
            return (usual, None);
        }
        let is_low = (summary.killed_by_test as f64) * 100.0 < least * judged;
        let status = match usual {
            _ if is_low => Self::Survivors,
            Self::Survivors if report.ratchet.is_some() => usual,
            _ if is_in_doubt(report) => Self::Unclear,
            _ => Self::Clean,
        };
        let verb = if is_low { "is below" } else { "meets" };
        (status, Some(format!("The score {verb} the least that is asked for, {least}%.")))
    }

    /// A replay asks only whether its mutants are dead, whoever killed or accepted them.
    pub(crate) fn of_replayed(summary: &Summary) -> Self {
        if summary.survived > 0 {
            Self::Survivors
        } else if summary.killed_by_test + summary.killed_by_compiler == summary.candidates.max(1) {
            Self::Clean
        } else {
            Self::Unclear
        }
    }
}

fn is_in_doubt(report: &Report) -> bool {
    let is_unloaded = report.findings.iter().any(|it| it.rule == "file-not-under-test");
    let has_doubt = report.mutants.iter().any(|it| it.judgement.verdict.is_in_doubt());
    !report.complete || has_doubt || is_unloaded
}

#[cfg(test)]
mod tests {
    use redden_model::{InconclusiveCause, UntriedCause, Verdict};

    use super::*;
    use crate::tests::fixtures::{killed, report, survived};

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
    fn a_least_score_lets_survivors_pass_and_no_doubt() {
        let mut report = report([killed(), killed(), killed(), survived()]);
        let status = |report: &Report, least| Status::with_least_score(report, least).0;
        assert_eq!([75.0, 75.1].map(|it| status(&report, it)), [Status::Clean, Status::Survivors]);
        report.complete = false;
        assert_eq!(status(&report, 75.0), Status::Unclear);
    }

    #[test]
    fn a_failure_on_import_keeps_a_run_from_being_clean_only_if_it_does_not_repeat() {
        let status = |repeats| {
            let cause = InconclusiveCause::Harness;
            let verdict = Verdict::Inconclusive { cause, message: String::new(), repeats };
            Status::of(&report([killed(), verdict]), FailOn::Block)
        };
        assert_eq!([true, false].map(status), [Status::Clean, Status::Unclear]);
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

        let replay = |verdict| Status::of_replayed(&report([verdict]).summary);
        assert_eq!(
            [killed(), survived(), flaky()].map(replay),
            [Status::Clean, Status::Survivors, Status::Unclear]
        );
    }
}
