//! Turns a report into text: for a terminal, a browser, a pull request or another tool.
//!
//! Nothing here touches a file, starts a process or reads a clock. Every figure comes from the
//! report, and the user's text stays text in every format.

mod advice;
mod badge;
mod diagnosis;
mod entries;
mod format;
mod github;
mod headline;
mod html;
mod junit;
mod listing;
mod markdown;
mod mutants_out;
mod neighbours;
mod patch;
mod place;
mod sarif;
mod settled;
mod stryker;
pub mod terminal;
mod text;
mod trend;

pub use entries::{Entry, entries};
pub use format::{render, render_listing};
pub use html::page;
pub use listing::Listing;
pub use mutants_out::mutants_out;
pub use patch::patch;
pub use text::visible;
