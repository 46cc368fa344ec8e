//! Why a command could not be carried out.

use redden_mutators::CatalogError;
use redden_project::ProjectError;
use redden_project::settings::TomlError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user can put it right, and the message says how.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Project(#[from] ProjectError),
    #[error(transparent)]
    Toml(#[from] TomlError),
    #[error(transparent)]
    Catalog(#[from] CatalogError),
    #[error(transparent)]
    Runner(#[from] redden_runner::Error),
    /// Only from `fs_err`, whose messages name the file.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
