//! What is audited: the packages and sources of a project, its settings, and copies of it.
//!
//! This crate never writes to the user's tree, and knows nothing of mutators or engines.

mod data_files;
mod git;
mod macros;
mod mirror;
mod modules;
mod packages;
mod paths;
mod project;
mod revision;
pub mod settings;
mod suites;

pub use data_files::data_files;
pub use git::{GIT_VARIABLES, GitError};
pub use mirror::{CACHE_TAG, Mirror, MirrorError, remove, stamp};
pub use paths::relative;
pub use project::{Package, Project, ProjectError, Role, Source, Target, TargetKind};
pub use revision::{Checkout, Revision};
pub use suites::{ScriptFile, Suite, is_test_file};
