//! Puts many mutants into one text, each behind a switch, and tells from the compiler's errors
//! which of them do not fit.
//!
//! Any text edit can be woven: this crate knows nothing of mutators. It touches no file and
//! starts no process.

mod argument_marks;
mod blame;
mod captures;
mod cause_probes;
mod cause_rule;
mod constant;
mod definitions;
mod diagnostic;
mod file_plan;
mod flatten;
mod host;
mod infection;
mod inference;
mod items;
mod iterators;
mod lasting;
mod locations;
mod opaque;
mod open_types;
mod outward;
mod pins;
mod placing;
mod reduced;
mod render;
mod shape;
mod slots;
mod splice;
mod survey;
mod temporaries;
#[cfg(test)]
mod tests;
mod tree;
mod variables;
mod variants;
mod weave;
mod words;

pub use cause_rule::CauseRule;
pub use diagnostic::{Diagnostic, LONG_EVALUATION, Place};
pub use file_plan::{File, Obstacle};
pub use infection::Infection;
pub use lasting::Blamed;
pub use outward::InertMacros;
pub use reduced::Suspects;
pub use render::Switch;
pub use slots::{CodeBySlot, Slots};
pub use variants::{CodeText, Listed, UNREACHABLE_PUB, VARIANTS_MARK};
pub use weave::{Placement, Weave};

/// The name under which woven code knows the runtime.
pub const RUNTIME_CRATE: &str = "__rd";
