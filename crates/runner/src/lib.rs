//! Gives mutants their verdicts: builds them, runs the tests, and keeps both in bounds.
//!
//! The runner emits events and prints nothing. It never writes to the user's tree, and does not
//! know which mutator proposed an edit.

mod error;
mod job;

pub use error::Error;
pub use job::{Detail, Job, Options, Outcome, TestTool};
