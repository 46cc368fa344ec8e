//! What is audited: the packages and sources of a project, its settings, and copies of it.
//!
//! This crate never writes to the user's tree, and knows nothing of mutators or engines.

mod data_files;
mod file_search;
mod git;
mod local_files;
mod macros;
mod mirror;
mod modules;
mod packages;
mod parsed_files;
mod paths;
mod project;
mod revision;
mod secrets;
pub mod settings;
mod suites;
mod temp_folder;
mod test_support;
mod unlinked;

pub use data_files::data_files;
pub use file_search::search_file;
pub use git::{GIT_VARIABLES, GitError};
pub use local_files::Confidential;
pub use mirror::{
    CACHE_TAG, DataFile, FileStore, Look, Mirror, MirrorError, PlannedCopy, Relocation, Sighting,
    content_of_packages, is_in_packages, is_virtual_environment, lay_overlay, make_private_folder,
    remove, size_of, stamp,
};
pub use parsed_files::ParsedFiles;
pub use paths::{relative, without_dots};
pub use project::{Package, Project, ProjectError, Role, Source, Target, TargetKind};
pub use revision::{Checkout, Revision, head_commit};
pub use secrets::Secrets;
pub use suites::{ScriptFile, Suite, is_test_file};
pub use temp_folder::TempFolder;
pub use test_support::TestSupport;
