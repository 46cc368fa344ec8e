//! Gives mutants their verdicts: builds them, runs the tests, and keeps both in bounds.
//!
//! The runner emits events and prints nothing. It never writes to the user's tree, and does not
//! know which mutator proposed an edit.

mod baseline;
mod cache;
mod cargo;
mod command;
mod compiled;
mod context;
mod engine;
mod error;
mod evidence;
mod hearing;
mod interrupt;
mod job;
mod journal;
mod libtest;
mod map;
mod nextest;
mod order;
mod os;
mod parallel;
mod plain;
mod process;
mod run;
mod rust;
mod seat;
mod settled;
mod shim;
mod stage;
mod suite;
mod tally;
mod toolchain;
mod trust;
mod vetting;
mod woven;

pub use cache::{cache_status, clean_cache};
pub use error::Error;
pub use interrupt::{catch_interrupts, interrupted};
pub use job::{Detail, Job, Options, Outcome, Survey, TestTool};
pub use run::{judge, protection, survey};
pub use shim::serve_if_helper;
