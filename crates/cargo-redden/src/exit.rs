//! The one place where results and errors become exit codes.

use redden_audit::{Error, Status};
use redden_runner::Error as RunnerError;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Clean = 0,
    Usage = 1,
    Survivors = 2,
    Blocked = 3,
    Red = 4,
    Unclear = 5,
    Bug = 70,
    Interrupted = 130,
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Clean => Self::Clean,
            Status::Survivors => Self::Survivors,
            Status::Blocked => Self::Blocked,
            Status::Unclear => Self::Unclear,
        }
    }
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        match error {
            Error::Runner(RunnerError::Red(_)) => Self::Red,
            Error::Runner(RunnerError::Bug(_)) => Self::Bug,
            Error::Runner(RunnerError::Interrupted) => Self::Interrupted,
            _ => Self::Usage,
        }
    }
}
