//! All that differs between operating systems.
//!
//! Processes are controlled by a [`BackEnd`]: Linux has one of its own, and every other system the
//! portable one. `REDDEN_BACK_END=portable` selects that on Linux too, so that it can be tested.

mod confinement;
mod counters;
#[cfg(target_os = "linux")]
mod linux;
mod portable;
mod sandbox_exec;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io;
use std::process::{Command, ExitStatus};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

pub(crate) use self::confinement::Confinement;
pub(crate) use self::counters::{Counters, Counts};
#[cfg(unix)]
pub(crate) use self::unix::*;
#[cfg(windows)]
pub(crate) use self::windows::*;
use super::{Denials, ReadPlaces};
use crate::store::Reads;

/// The methods with a body are abilities that a back end may lack.
pub(crate) trait BackEnd: Sync {
    fn spawn(&self, command: Command) -> io::Result<Arc<dyn ProcessTree>>;

    fn sample_interval(&self) -> Duration;

    /// For `doctor`: each topic, and what holds on this machine.
    fn abilities(&self) -> Vec<(&'static str, &'static str)>;

    /// The ways to confine writes that are worth a trial, the best first.
    fn confinements(&self) -> Vec<Confinement>;

    /// The first step to stand-ins, which a process must take while it has only one thread.
    fn prepare_for_stand_ins(&self) -> io::Result<()> {
        Ok(())
    }

    /// What this thread starts then finds a private copy in the place of each folder, but for the
    /// `writable` paths in it. No folder may be inside another.
    fn mount_stand_ins(
        &self,
        _folders: &[Utf8PathBuf],
        _writable: &[Utf8PathBuf],
    ) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Makes this process the parent of every descendant whose own parent ends.
    fn adopt_orphans(&self) {}

    /// The command's process is ended if it opens a socket, changes a file or starts a process.
    /// False if the system cannot do that.
    fn isolate(&self, _command: &mut Command) -> bool {
        false
    }

    /// What this thread starts gets the same addresses every time, as under a debugger, so that a
    /// mutant that exposes one fails with the same message.
    fn fix_addresses(&self) {}

    /// Watches this thread and all that it starts. If it is to be confined, it must be so already.
    fn watch_calls(&self, _watched: WatchedCalls) -> Option<Box<dyn CallWatch>> {
        None
    }

    fn watch(&self, _folders: &[Utf8PathBuf], _access: Access) -> Option<Box<dyn Watch>> {
        None
    }

    /// `staging` is a free path in the same file system. `None` if no gate works there.
    fn gate(&self, _file: &Utf8Path, _staging: &Utf8Path) -> Option<Box<dyn Gate>> {
        None
    }
}

pub(crate) fn back_end() -> &'static dyn BackEnd {
    static CHOSEN: LazyLock<&dyn BackEnd> = LazyLock::new(|| {
        #[cfg(target_os = "linux")]
        if std::env::var_os("REDDEN_BACK_END").is_none_or(|name| name != "portable") {
            return &linux::Linux;
        }
        &portable::Portable
    });
    *CHOSEN
}

/// A process and all that it starts. A launcher has one at a time.
pub(crate) trait ProcessTree: Send + Sync {
    /// Waits for the first process alone.
    fn wait(&self) -> io::Result<ExitStatus>;

    fn sample(&self) -> Sample;

    /// Whether its one process is in a loop that it can never leave. If not, it goes on as before.
    fn is_proved_endless(&self, _counters: &Counters<'_>) -> bool {
        false
    }

    /// Makes [`Self::wait`] return.
    fn kill(&self);

    /// Ends what the first process has left behind, and gives the processor time of them all.
    fn finish(&self) -> f64;
}

/// What the processes of a tree are doing now.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sample {
    pub(crate) cpu_seconds: f64,
    /// The part of it that is known to be spent outside the kernel.
    pub(crate) user_seconds: f64,
    /// Resident bytes of the largest, and of all together.
    pub(crate) largest: u64,
    pub(crate) total: u64,
    /// Bytes that they have caused to be stored. A file system in memory counts none.
    pub(crate) stored: u64,
    /// Bytes that they have written to anything, pipes and devices included.
    pub(crate) sent: u64,
    /// No thread is running or waiting for a core, so load on the machine does not count.
    pub(crate) is_asleep: bool,
    /// They are asleep, and one has asked the system to tell it when a file changes.
    pub(crate) watches_files: bool,
    /// If there is one process, and only its own threads could wake each other: how often they
    /// have stopped. The same number twice in a row is a deadlock.
    pub(crate) stalled_at: Option<u64>,
}

impl Sample {
    /// With its sums counted from an earlier sample of the same processes.
    pub(crate) fn since(self, earlier: &Self) -> Self {
        Self {
            cpu_seconds: self.cpu_seconds - earlier.cpu_seconds,
            user_seconds: self.user_seconds - earlier.user_seconds,
            stored: self.stored.saturating_sub(earlier.stored),
            sent: self.sent.saturating_sub(earlier.sent),
            ..self
        }
    }
}

/// The real folders of which tests find a private copy, which is theirs to change.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct StandIns {
    /// None is inside another.
    pub(crate) folders: Vec<Utf8PathBuf>,
    /// If not, the [`CallWatch`] redirects the calls that name them.
    pub(crate) are_mounted: bool,
}

/// What a [`CallWatch`] looks for.
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub(crate) struct WatchedCalls {
    /// The confinement, and the real folders that it leaves writable.
    pub(crate) denials: Option<(Confinement, Vec<Utf8PathBuf>)>,
    pub(crate) stand_ins: StandIns,
    /// If stand-ins are not mounted, the watch redirects their changes to this writable folder.
    pub(crate) shadows: Option<Utf8PathBuf>,
    pub(crate) reads: Option<ReadPlaces>,
    /// The processes are cargo's, so each read belongs to a package.
    pub(crate) are_of_builds: bool,
}

/// Notices what confinement refuses, and what is read.
pub(crate) trait CallWatch: Send {
    /// Call it once, on a thread that is not confined. Until then the watched calls wait.
    fn start(&mut self);

    /// The denials since the last call.
    fn take_denials(&self) -> Denials;

    /// The reads since the last call.
    fn take_reads(&self) -> Reads;
}

/// Notices access to the files directly inside some folders.
pub(crate) trait Watch: Send + Sync {
    /// Forgets what was seen, and watches again folders that were made anew. False if it cannot.
    fn renew(&mut self, folders: &[Utf8PathBuf]) -> bool;

    /// The files touched since the last call; `None` if there were too many to tell.
    fn touched(&self) -> Option<Vec<Utf8PathBuf>>;
}

/// Puts one version of a file after another at its path, so that each opening finds its own.
pub(crate) trait Gate: Send {
    /// Those that wait at the last version go on, and read that one. If this one `holds`, whoever
    /// opens it waits in turn.
    fn put(&mut self, text: &str, holds: bool) -> io::Result<()>;

    /// Waits for a moment, and gives the openings since the last call.
    fn openings(&mut self) -> io::Result<Vec<Opening>>;
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Opening {
    /// Counted from 0.
    pub(crate) version: usize,
    pub(crate) opener: Opener,
}

#[derive(Debug, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub(crate) enum Opener {
    /// It waits, and has this command line.
    Held { words: Vec<String> },
    /// It waits to start the file as a program.
    Starting,
    /// It would not wait, and has had an error.
    Refused,
    /// It has opened a version that does not hold.
    Passed,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Access {
    /// The paths are files, and each is told of once: when it is opened, or replaced.
    FirstRead,
    Read,
    Write,
}
