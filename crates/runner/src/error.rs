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
}
