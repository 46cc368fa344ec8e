//! All that an audit tells its caller while it works.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Judgement, Mutant};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    /// Reading the project and proposing mutants.
    Discover,
    Copy,
    Build,
    Baseline,
    /// Judging by the woven engine, or by a test command.
    Judge,
    /// Judging by the plain engine.
    Plain,
    Report,
}

/// A stretch of work whose steps are counted. A number in a variant is how many steps it has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// A step is a crate. `why` is empty in the first round.
    Weaving {
        round: usize,
        why: &'static str,
    },
    Doctests,
    PlainCopy,
    Baseline(Option<usize>),
    /// Mutants are judged with no build.
    Judging(usize),
    /// Mutants are judged with a build each.
    Rebuilding(usize),
    /// A step is a kill, whose killer is run after the tests before it.
    RunningKillersInOrder(usize),
    /// A step is a group of survivors, which share a run of the user's own command.
    RunningSurvivors(usize),
    Rechecking,
    BuildingLibrary,
    BuildingCaller,
    BuildingUnswitched,
    Exploring,
    Searching(usize),
    RepeatingCalls(usize),
    CompilingOriginal,
    ComparingCode(usize),
    ProvingGreen,
    Folding(usize),
    Proving(usize),
}

#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// The runner was given this many mutants.
    Started {
        mutants: usize,
    },
    Phase(Phase),
    Stage(Stage),
    /// One step of the current stage is done.
    Step,
    /// So many runs of the reference engine will follow this stage, and each takes about this long.
    RunsAhead {
        runs: usize,
        each: Duration,
    },
    /// The woven engine has tested a mutant, and leaves its verdict to one more such run.
    HandedOver(&'a Mutant),
    Judged(&'a Mutant, &'a Judgement),
    /// The mutant's killer has proved flaky, so it will be judged again.
    Withdrawn(&'a Mutant),
    /// The recheck has put this verdict in place of the one that was told.
    Overturned(&'a Mutant, &'a Judgement),
    /// The job has ended, and no stage is under way.
    Ended,
    /// Something the user should know, in one line.
    Note(&'a str),
}
