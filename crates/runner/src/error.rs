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
    /// The job can be begun again, and that file is then not shared.
    #[error("a build or a test wrote into an ignored file that the copies shared; run again")]
    SharedFileWritten,
    /// The job can be begun again, and the reads of what is unconfined are then not watched.
    #[error("a build or a test cannot run while its reads are watched; run again")]
    WatchHindered,
}

impl Error {
    /// For the disk that holds `folder`, with the mebibytes that were free on it if that is known.
    pub(crate) fn full_disk(folder: &camino::Utf8Path, free: Option<u64>) -> Self {
        let free = free.map(|it| format!(" ({it} MiB free)")).unwrap_or_default();
        Self::Setup(format!(
            "the disk of {folder} is full{free}\nSee to it that its disk has room: `cargo redden \
             clean` empties the cache, XDG_CACHE_HOME moves it, and TMPDIR moves temp files."
        ))
    }

    /// Errors quote what builds and tests have printed.
    pub(crate) fn masked(self, secrets: &redden_project::Secrets) -> Self {
        match self {
            Self::Red(message) => Self::Red(secrets.mask(&message)),
            Self::Setup(message) => Self::Setup(secrets.mask(&message)),
            Self::Bug(message) => Self::Bug(secrets.mask(&message)),
            Self::Interrupted | Self::SharedFileWritten | Self::WatchHindered => self,
        }
    }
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
