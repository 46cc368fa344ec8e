//! What the runner tells its caller while it works.

use serde::{Deserialize, Serialize};

use crate::{Mutant, Verdict};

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

#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// The runner was given this many mutants.
    Started {
        mutants: usize,
    },
    Phase(Phase),
    /// Sent once per mutant. A kill is withdrawn later if its test proves flaky.
    Judged(&'a Mutant, &'a Verdict),
    /// Something the user should know, in one line.
    Note(&'a str),
}
