//! The audits and the gates: each asks the runner for verdicts and turns them into a report.
//!
//! Every command takes the same steps, on an [`Audit`]:
//!
//! 1. [`Audit::discover`] gives the candidates that the user's filters select. A gate may narrow
//!    them, or make its own.
//! 2. [`Audit::bound`] leaves out what a sample or a shard does not cover.
//! 3. [`Audit::judge`] gives each its verdict.
//! 4. [`Audit::report`] assembles the report, which a gate adds to and [`Audit::conclude`]s.
//!
//! This crate prints nothing and renders nothing. In the user's tree it writes only results, and
//! the two files that `accept` and `init` are asked for.

mod accept;
mod audit;
mod cases;
mod code;
mod digest;
mod discover;
mod error;
mod filter;
#[cfg(test)]
mod fixtures;
mod gate;
mod in_diff;
mod init;
mod inspect;
mod judge;
mod ledger;
mod markers;
mod merge;
mod order;
mod ownership;
mod ratchet;
mod replay;
mod results;
mod run;
mod sample;
mod shard;
mod spec;
#[cfg(test)]
mod tests;
mod verify;
mod weak_tests;
mod wording;

pub use accept::Plea;
pub use audit::{Audit, Events, Request, Settings, SettingsFile, open};
pub use error::Error;
pub use filter::Filters;
pub use gate::Status;
pub use init::init;
pub use judge::Judged;
pub use merge::merge;
pub use ratchet::ratchet;
pub use replay::{amend, find_entry};
pub use results::{MutantsOut, Results, read_report, read_timings};
pub use shard::ShardChoice;
