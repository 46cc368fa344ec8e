//! One missing test, and the survivors that it would kill.

use std::cmp::Reverse;

use redden_model::{JudgedMutant, Report, WayIn};

use crate::judged_code::JudgedCode;
use crate::{conditions, fold, rank};

#[derive(Debug, Clone)]
pub struct Gap<'a> {
    /// Never empty. The first stands for all.
    pub entries: Vec<&'a JudgedMutant>,
    pub missing: Missing,
    /// The item in which the test makes its difference; empty if it is in none.
    pub item: String,
    /// To that item.
    pub way_in: WayIn,
    /// What must hold to get to the gap in that item, the outermost first.
    pub conditions: Vec<Condition>,
    /// The flags and public methods that set what those conditions read.
    pub set_by: Vec<String>,
    /// The variables that they read, each with its value as it is written.
    pub variables: Vec<(String, String)>,
}

/// What the tests lack.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Missing {
    /// A use of the item.
    Use,
    /// A check of what the function does: its whole body can be replaced.
    Check,
    /// An input for each of these. There are several where they are the arms of one `match`.
    Branches(Vec<Condition>),
    /// A failure of the calls whose errors are passed on.
    Failure,
    /// An input or a check that tells one statement or condition from its edits.
    Difference { original: String, edited: String },
}

/// Such as "`a > b` is true".
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Condition {
    pub subject: String,
    pub way: Way,
    pub line: usize,
    /// Some test is seen to meet it, or too few mutants were tried to tell.
    pub is_met: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Way {
    True,
    False,
    Matches(String),
    DoesNotMatch(String),
    /// It has an item for a loop.
    NotEmpty,
    /// It is an `Err` or a `None`.
    Fails,
    /// It is a method, and calls the closure that it is given.
    Calls,
}

impl<'a> Gap<'a> {
    pub fn lead(&self) -> &'a JudgedMutant {
        self.entries[0]
    }
}

/// The gaps of the survivors that nobody has accepted, the most pressing first.
pub fn gaps(report: &Report) -> Vec<Gap<'_>> {
    let judged_code = JudgedCode::of(report);
    let mut ranked = Vec::new();
    for folded in fold::fold(&judged_code) {
        let gap = conditions::describe(&judged_code, &folded);
        ranked.push(((folded.class, Reverse(rank::cost(&judged_code, &folded, &gap))), gap));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, gap)| gap).collect()
}
