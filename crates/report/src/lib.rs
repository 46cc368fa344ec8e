//! Turns a [`Report`] into text: for a terminal, a browser, a pull request or another tool.
//!
//! Nothing here touches a file, starts a process or reads a clock. Every figure comes from the
//! report, and the user's text stays text in every format.

mod diagnosis;
mod format;
mod group;
mod headline;
mod patch;
pub mod terminal;
mod text;

pub use format::{Format, UnknownFormat, render};
pub use patch::patch;
#[cfg(doc)]
use redden_model::Report;
