//! The ways in which a system can keep processes from writing outside some folders.

use std::io;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

#[cfg(target_os = "linux")]
use super::linux::{landlock, mounts};
use super::sandbox_exec;
use crate::sandbox::Launch;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Confinement {
    #[cfg(target_os = "linux")]
    Landlock,
    #[cfg(target_os = "linux")]
    MountNamespace,
    SandboxExec,
}

impl Confinement {
    pub(crate) fn name(self) -> &'static str {
        match self {
            #[cfg(target_os = "linux")]
            Self::Landlock => "Landlock",
            #[cfg(target_os = "linux")]
            Self::MountNamespace => "a mount namespace",
            Self::SandboxExec => "sandbox-exec",
        }
    }

    /// The first step, which a process must take while it has only one thread.
    pub(crate) fn prepare_process(self) -> io::Result<()> {
        match self {
            #[cfg(target_os = "linux")]
            Self::MountNamespace => mounts::gain_the_right_to_mount(),
            _ => Ok(()),
        }
    }

    /// The second step, on the thread that starts the processes.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub(crate) fn confine_thread(self, writable: &[Utf8PathBuf]) -> io::Result<()> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Landlock => landlock::confine_thread(writable),
            #[cfg(target_os = "linux")]
            Self::MountNamespace => mounts::confine_thread(writable),
            Self::SandboxExec => Ok(()),
        }
    }

    /// The last step: the words that go before each launch's own program.
    pub(crate) fn words_before(self, launch: &Launch, writable: &[Utf8PathBuf]) -> Vec<String> {
        if self == Self::SandboxExec { sandbox_exec::words(launch, writable) } else { Vec::new() }
    }
}
