//! What a driver is asked, and what it answers.

use crate::wire::{wire_enum, wire_struct};
use crate::{Operation, Outside, Term, Wire};

#[derive(Debug, Clone)]
pub struct Request {
    pub operations: Vec<Operation>,
    pub dictionary: Dictionary,
    pub task: Task,
    pub seed: u64,
    /// How much may be done, in steps of woven code. Each call counts as a few hundred more.
    pub work: u64,
    /// The cases to start from.
    pub cases: Vec<Term>,
    /// These have ended an earlier process, on the original or on the mutant, and are not run there.
    pub fatal_to_original: Vec<Term>,
    pub fatal_to_mutant: Vec<Term>,
    /// The instructions of the seccomp filter that shows which system calls a case makes.
    pub filter: Vec<u64>,
    /// Whether to run cases even where their reads cannot be seen.
    pub may_run_unwatched: bool,
}
wire_struct!(Request {
    operations,
    dictionary,
    task,
    seed,
    work,
    cases,
    fatal_to_original,
    fatal_to_mutant,
    filter,
    may_run_unwatched
});

#[derive(Debug, Clone)]
pub enum Task {
    /// Keep cases that cover the original, and say which of these sites each reaches.
    Explore(Vec<u32>),
    /// Find a witness.
    Search(Target),
    /// Give the outcome of each case with this switch on.
    Replay(u32),
    Trial(Trial),
}
wire_enum!(Task {
    Explore { 0: sites }, Search { 0: target }, Replay { 0: switch }, Trial { 0: trial }
});

/// Runs cases under some of the conditions that a test may meet, and gives each distinct outcome.
#[derive(Debug, Clone)]
pub struct Trial {
    pub switch: u32,
    /// Places in the request's cases. One may come many times.
    pub order: Vec<usize>,
    /// Picks the conditions: the thread's name and id, and whether backtraces are on.
    pub round: usize,
}
wire_struct!(Trial { switch, order, round });

/// A woven mutant.
#[derive(Debug, Clone, Copy)]
pub struct Target {
    pub switch: u32,
    pub site: u32,
    /// A case can infect the site only if it leaves one of these marks; 0 if that is not measured.
    pub marks: u16,
}
wire_struct!(Target { switch, site, marks });

/// The literals of a project.
#[derive(Debug, Clone, Default)]
pub struct Dictionary {
    /// From its tests and doctests.
    pub seeds: Vec<String>,
    /// The characters and short strings of its own code.
    pub words: Vec<String>,
    pub numbers: Vec<i128>,
    /// The bits of each.
    pub floats: Vec<u64>,
}
wire_struct!(Dictionary { seeds, words, numbers, floats });

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    /// Its `Debug` text, or nothing if a test could not spell it.
    Value(String),
    /// An `unwrap` or an index of our own did not fit.
    Misfit(String),
    Panic {
        operation: usize,
        message: String,
        place: String,
    },
    /// It passed its limit on steps.
    Hang,
    /// It ended the process, or had to be ended.
    Crash,
    /// It read something besides its arguments, so what it gave is not kept.
    Read(Outside),
}
wire_enum!(Outcome {
    Value { 0: text }, Misfit { 0: text }, Panic { operation: index, message: text, place: at },
    Hang {}, Crash {}, Read { 0: what }
});

impl Wire for Outside {
    fn put(&self, line: &mut String) {
        (*self as u8).put(line);
    }

    fn take(words: &mut std::str::SplitAsciiWhitespace<'_>) -> Option<Self> {
        Self::from_number(Wire::take(words)?)
    }
}

#[derive(Debug, Clone)]
pub enum Message {
    Kept {
        case: Term,
        sites: Vec<u32>,
    },
    /// The original panics where no documentation says so, or hangs.
    Failed {
        case: Term,
        outcome: Outcome,
    },
    /// Each is better than the one before.
    Witness {
        case: Term,
        original: Outcome,
        mutant: Outcome,
    },
    /// For the case at this place of the request.
    Replayed {
        index: usize,
        outcome: Outcome,
    },
    /// A case that reaches this site was of no use, for what it or its mutant has read.
    Read {
        site: u32,
        what: Outside,
    },
    /// A case that differed on the mutant gave another result on the original when it was run again.
    Unsteady,
    /// The first case of a trial has left a static changed.
    ChangedStatic,
    /// The reads of a case cannot be seen on this machine.
    Unwatched,
    Done,
}
wire_enum!(Message {
    Kept { case: term, sites: slots }, Failed { case: term, outcome: result },
    Witness { case: term, original: old, mutant: new }, Replayed { index: at, outcome: result },
    Read { site: slot, what: read }, Unsteady {}, ChangedStatic {}, Unwatched {}, Done {}
});

impl Message {
    /// Opens each line that is a message.
    pub const PREFIX: &str = "redden-driver: ";
}

/// What a driver is about to call. It is kept in the map, where it outlives a crash.
#[derive(Debug)]
pub struct Note {
    /// The operation that was begun last.
    pub operation: usize,
    /// What the case has read so far. That may be why it has crashed.
    pub read: Option<Outside>,
    pub work_done: u64,
    pub is_on_mutant: bool,
    pub case: Term,
}

impl Note {
    /// What changes while a case runs comes first: four bytes of the operation, and one of the read.
    pub(crate) const READ: usize = 4;
    pub(crate) const HEAD: usize = 5;

    pub(crate) fn put_rest(work_done: u64, is_on_mutant: bool, case: &Term, line: &mut String) {
        work_done.put(line);
        is_on_mutant.put(line);
        case.put(line);
        line.push('\0');
    }

    pub fn read(bytes: &[u8]) -> Option<Self> {
        let (operation, rest) = bytes.split_first_chunk()?;
        let (read, rest) = rest.split_first()?;
        let line = std::str::from_utf8(rest.split(|&byte| byte == 0).next()?).ok()?;
        let words = &mut line.split_ascii_whitespace();
        Some(Self {
            operation: u32::from_ne_bytes(*operation) as usize,
            read: Outside::from_number(*read),
            work_done: Wire::take(words)?,
            is_on_mutant: Wire::take(words)?,
            case: Wire::take(words)?,
        })
    }
}
