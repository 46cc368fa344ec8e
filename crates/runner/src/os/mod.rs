//! All that differs between operating systems. Only Linux can measure, confine and watch.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod other;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub(crate) use linux::*;
#[cfg(not(target_os = "linux"))]
pub(crate) use other::*;
#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;

/// What the processes that this one started are doing now.
#[derive(Debug, Default)]
pub(crate) struct Usage {
    pub(crate) cpu_seconds: f64,
    /// Resident bytes of the largest, and of all together.
    pub(crate) largest: u64,
    pub(crate) total: u64,
    /// No thread is running or waiting for a core, so load on the machine does not count.
    pub(crate) is_asleep: bool,
    /// If there is one process, and only its own threads could wake each other: how often they
    /// have stopped. The same number twice in a row is a deadlock.
    pub(crate) stalled_at: Option<u64>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Access {
    Read,
    Write,
}
