//! What is audited: the packages and sources of a project, its settings, and copies of it.
//!
//! This crate never writes to the user's tree, and knows nothing of mutators or engines.

mod mirror;
mod project;

pub use mirror::{Mirror, MirrorError};
pub use project::{Package, Project, Role, Source, Target, TargetKind};
