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
//! `audit.rs` lists all that an [`Audit`] can do, and each method names the module that does it.
//!
//! | folder | job |
//! |---|---|
//! | `commands/` | the commands that are no gate, a file for each |
//! | `gates/` | `verify`, `tests`, `cases` and `spec`. A gate's rules are in its `findings.rs` |
//! | `select/` | which mutants are judged, and in what order |
//! | `source/` | the project's code as items, markers and reach, in any language |
//! | `store/` | the files that outlive a run: results and accepted survivors |
//!
//! This crate prints nothing and renders nothing. In the user's tree it writes only results, and
//! the two files that `accept` and `init` are asked for.

mod audit;
mod commands;
mod error;
mod gates;
mod judge;
mod open;
mod options;
mod report;
mod select;
mod source;
mod status;
mod store;
#[cfg(test)]
mod tests;
mod wording;

pub use audit::{Audit, Events, Request, Settings};
pub use commands::accept::AcceptRequest;
pub use commands::init::init;
pub use commands::merge::merge;
pub use commands::ratchet::ratchet;
pub use commands::replay::{amend, find_entry};
pub use commands::replay_all::{ReplayRequest, Replayed};
pub use commands::settle::SettleRequest;
pub use error::Error;
pub use gates::verify::{Verified, VerifyRequest};
pub use judge::Judged;
pub use open::{SettingsFile, open, open_staged};
pub use select::filter::{Filters, files_matching};
pub use select::shard::ShardChoice;
pub use status::Status;
pub use store::earlier::read_earlier;
pub use store::results::{MutantsOut, Results, read_report, read_timings};
