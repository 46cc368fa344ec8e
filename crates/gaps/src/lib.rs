//! Folds survivors into *gaps*, each of which is one missing test, ranks them, and finds the way
//! in to each.
//!
//! Reports and texts in, data out: this crate touches no file and words no advice. It reads syntax
//! and matches names, so all that it finds is a guide, and no verdict rests on it.

mod anchors;
mod code;
mod conditions;
mod fold;
mod gap;
mod judged_code;
mod nested;
mod rank;
#[cfg(test)]
mod tests;
mod ways_in;

pub use gap::{Condition, Gap, Missing, Way, gaps};
pub use ways_in::{Callers, SourceFile, add_ways_in, callers};
