//! Every reason for which the woven engine hands a mutant to the plain one, and when each holds.

use std::collections::BTreeSet;
use std::fmt;

use camino::Utf8PathBuf;
use redden_model::{Mutant, TestName};
use redden_project::Source;
use redden_weave::Obstacle;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum HandOver {
    /// No switch fits it, for a reason in the code's syntax, which `redden_weave` finds.
    NoSwitch(Obstacle),
    RunsWhileBuilding,
    IncludedAsText,
    /// This test cannot run woven, and may kill any survivor.
    RedWhenWoven(TestName),
    /// A test may notice an edit that it never runs.
    ReadByATest,
}

/// These texts are the report's `handed_over`.
impl fmt::Display for HandOver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSwitch(obstacle) => obstacle.fmt(f),
            Self::RunsWhileBuilding => f.write_str("its code runs while building"),
            Self::IncludedAsText => f.write_str("its file is included as text"),
            Self::RedWhenWoven(test) => write!(f, "`{test}` is green only unwoven"),
            Self::ReadByATest => f.write_str("a test reads its file"),
        }
    }
}

/// For a mutant in a file that was not woven at all.
pub(super) fn of_unwoven_file(source: &Source) -> HandOver {
    if source.runs_at_build_time { HandOver::RunsWhileBuilding } else { HandOver::IncludedAsText }
}

/// What the woven baseline has shown that its tests cannot vouch for.
pub(super) struct BlindSpots {
    pub(super) red_when_woven: Vec<TestName>,
    pub(super) read_files: BTreeSet<Utf8PathBuf>,
}

impl BlindSpots {
    /// Why the tests that run woven are not enough to call this mutant a survivor.
    pub(super) fn unless_killed(&self, mutant: &Mutant) -> Option<HandOver> {
        match self.red_when_woven.first() {
            Some(test) => Some(HandOver::RedWhenWoven(test.clone())),
            None if self.read_files.contains(&mutant.file) => Some(HandOver::ReadByATest),
            None => None,
        }
    }
}
