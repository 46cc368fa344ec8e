//! Gives mutants their verdicts: builds them, runs the tests, and keeps both in bounds.
//!
//! The runner emits events and prints nothing. It never writes to the user's tree, and does not
//! know which mutator proposed an edit.
//!
//! A module imports only those that are declared below it here; a test holds it to that.

mod session;

mod lent_copies;

mod recheck;

mod schedule;

mod engines;

mod rust;

mod sandbox;

mod store;

mod hints;

mod doctest_name;

mod judge;

mod progress;

mod job;

mod parallel;

mod cancel;

mod error;

pub use cancel::{Cancel, catch_interrupts, interrupted, on_interrupt};
pub use error::Error;
pub use job::{Detail, Job, Options, Outcome, Survey};
pub use lent_copies::{
    CompilerInputs, Copies, Ending, IsolatedRun, IsolatedWorker, LentCopy, Program, Refusal,
    RustcCall, read_filter,
};
pub use parallel::lower_priority;
pub use rust::{BuildEffects, FOR_ANOTHER_TARGET, serve_if_helper, split_nextest_args};
pub use sandbox::{can_isolate, protections};
pub use session::{Session, can_weave};
pub use store::{cache_status, clean_cache, remove_leftovers};
