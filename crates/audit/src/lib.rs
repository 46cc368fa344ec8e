//! The audits and the gates: each asks the runner for verdicts and turns them into a report.
//!
//! A [`Workspace`] has one method for each command. Each takes the same steps, on an [`Audit`]:
//!
//! 1. [`Audit::discover`] gives the candidates that the user's filters select. A gate may narrow
//!    them, or make its own.
//! 2. [`Audit::bound`] leaves out what a sample or a shard does not cover.
//! 3. [`Audit::judge`] gives each its verdict.
//! 4. [`Audit::report`] assembles the report, which a gate adds to and [`Audit::conclude`]s.
//!
//! | folder | job |
//! |---|---|
//! | `commands/` | the commands that are no gate, a file for each |
//! | `gates/` | `verify`, `tests`, `cases` and `spec`. A gate's rules are in its `findings.rs` |
//! | `select/` | which mutants are judged, and in what order |
//! | `source/` | the project's code as items, markers and reach, in any language |
//! | `store/` | the files that outlive a run: results and accepted survivors |
//! | `workspace/` | the project that stays open, and the writing of each command's results |
//!
//! This crate prints nothing. In the user's tree it writes only results, and
//! the two files that `accept` and `init` are asked for.

mod audit;
mod commands;
mod error;
mod follow_up;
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
mod workspace;

pub use audit::{Events, Request, Settings};
pub use commands::accept::{AcceptChoice, AcceptRequest, Accepted};
pub use commands::init::init;
pub use commands::replay::find_entry;
pub use commands::replay_all::{ReplayRequest, Replayed};
pub use commands::settle::SettleRequest;
pub use error::Error;
pub use open::SettingsFile;
pub use select::filter::{Filters, files_matching};
pub use select::shard::ShardChoice;
pub use status::Status;
pub use store::results::{read_report, read_timings};
pub use store::standing::read_standing;
pub use workspace::{
    Invocation, Location, NewText, Published, View, WITNESSES, Workspace, merge_shards,
};

use self::audit::Audit;

use self::judge::Judged;
use self::store::results::Results;
