//! The judge's only way to run tests, in any language.

use redden_model::Kill;

use super::limits::{Limit, Limits};
use super::test_list::{Batch, BinaryId, Cost, SiteId, TestId};
use crate::error::Result;

pub(crate) trait TestRunner {
    fn run(&mut self, batch: &Batch, how: RunOptions) -> Result<RunResult>;

    /// Runs whole binaries one after another. A runner that can should let each find the files
    /// that those before it have left.
    fn run_in_order(
        &mut self,
        binaries: &[(BinaryId, Limits)],
        exclusive: bool,
        threads: Threads,
    ) -> Result<Vec<RunOutcome>> {
        let run = |&(binary, limits): &(BinaryId, Limits)| {
            let how = RunOptions { exclusive, stops_at_red: false, threads, limits };
            Ok(self.run(&Batch::whole(binary), how)?.outcome)
        };
        binaries.iter().map(run).collect()
    }
}

/// How the tests of a binary that has threads are run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Threads {
    /// Then the order repeats, and a crash or a hang names its test.
    #[default]
    One,
    /// As many as under the user's own command.
    Usual,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct RunOptions {
    /// No other test may run meanwhile.
    pub(crate) exclusive: bool,
    /// The run may be aborted at its first red test.
    pub(crate) stops_at_red: bool,
    pub(crate) threads: Threads,
    pub(crate) limits: Limits,
}

impl RunOptions {
    /// A run to its end, on one thread, while other workers go on.
    pub(crate) fn within(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// A run to its end, on one thread, with no other test running.
    pub(crate) fn exclusive(limits: Limits) -> Self {
        Self { exclusive: true, ..Self::within(limits) }
    }
}

#[derive(Debug)]
pub(crate) struct RunResult {
    pub(crate) outcome: RunOutcome,
    pub(crate) cost: Cost,
    /// Only woven code leaves one.
    pub(crate) trace: Option<Trace>,
    /// It was green, and left files that it does not leave with no mutant.
    pub(crate) leaves_files: bool,
}

#[derive(Debug)]
pub(crate) struct Trace {
    /// The functions that were entered, and the mutant's own site.
    pub(crate) sites: Vec<SiteId>,
}

#[derive(Debug, Clone)]
pub(crate) enum RunOutcome {
    Green,
    /// The harness came to its summary, and names these.
    Red(Vec<Red>),
    /// It ended, or was ended, at this test. The tests after it have not run.
    Aborted(Red),
    /// It ended before any test judged, for this reason.
    Unjudged(String),
    /// The user's own command fails before any test judges, as on import, for this reason.
    FailsToLoad(String),
    /// It was ended at its early limit, in this test if that is known.
    SetAside(Option<TestId>),
}

#[derive(Debug, Clone)]
pub(crate) struct Red {
    pub(crate) test: Option<TestId>,
    pub(crate) kill: Kill,
    /// The limit at which it was ended.
    pub(crate) limit: Option<Limit>,
    /// It failed with an error that confinement may have caused.
    pub(crate) is_denied: bool,
    /// Where its run was seen to be refused a change.
    pub(crate) refused_folders: Vec<String>,
    /// It passed a limit on steps or processor time, which other work on the machine cannot cause;
    /// or the runner has already seen it come again.
    pub(crate) is_certain: bool,
}

impl Red {
    /// Whether the same test has failed at the same place.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.kill.test == other.kill.test && self.kill.location == other.kill.location
    }
}

impl RunOutcome {
    pub(crate) fn reds(&self) -> &[Red] {
        match self {
            Self::Red(reds) => reds,
            Self::Aborted(red) => std::slice::from_ref(red),
            Self::Green | Self::Unjudged(_) | Self::FailsToLoad(_) | Self::SetAside(_) => &[],
        }
    }

    pub(crate) fn into_kills(self) -> Vec<Kill> {
        match self {
            Self::Red(reds) => reds.into_iter().map(|red| red.kill).collect(),
            Self::Aborted(red) => vec![red.kill],
            Self::Green | Self::Unjudged(_) | Self::FailsToLoad(_) | Self::SetAside(_) => {
                Vec::new()
            }
        }
    }
}
