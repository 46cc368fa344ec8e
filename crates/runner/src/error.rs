//! Why an audit could not be carried out.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The project's own build or tests are red, unwoven and unmutated.
    #[error("{0}")]
    Red(String),
    /// The user can put it right: a missing program, a flag that cargo refuses, a full disk.
    #[error("{0}")]
    Setup(String),
    /// Our own bug.
    #[error("{0}")]
    Bug(String),
    #[error("interrupted")]
    Interrupted,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Every file that the runner touches is in the cache, and `fs_err` names it.
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Setup(format!(
            "{error}\nCheck that the cache folder is writable and that its disk has room; \
             `cargo redden clean` empties it, and XDG_CACHE_HOME moves it."
        ))
    }
}

impl From<redden_project::MirrorError> for Error {
    fn from(error: redden_project::MirrorError) -> Self {
        Self::Setup(error.to_string())
    }
}
