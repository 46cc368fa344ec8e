//! For a driver: whether a call has read something that differs from day to day or between machines.

use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// What a call has read, besides its own arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Outside {
    Clock = 1,
    Arguments,
    Environment,
    File,
    Randomness,
    /// Anything else that the system tells, such as the process's id or the number of cores.
    Machine,
    /// A value that the build has taken from the machine, as with `env!`.
    Build,
}

/// The number of the first thing that was read, or 0.
static FIRST_READ: AtomicU8 = AtomicU8::new(0);

impl Outside {
    pub fn from_number(number: u8) -> Option<Self> {
        let all = [
            Self::Clock,
            Self::Arguments,
            Self::Environment,
            Self::File,
            Self::Randomness,
            Self::Machine,
            Self::Build,
        ];
        all.into_iter().find(|&it| it as u8 == number)
    }

    /// Records that it was read. A signal's handler may call this.
    pub fn record(self) {
        let _ = FIRST_READ.compare_exchange(0, self as u8, Relaxed, Relaxed);
    }

    /// The first thing that was read since the last call.
    pub fn take() -> Option<Self> {
        Self::from_number(FIRST_READ.swap(0, Relaxed))
    }
}
