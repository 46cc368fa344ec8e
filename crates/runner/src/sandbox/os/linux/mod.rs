//! The back end of Linux: a subreaper, `/proc`, Landlock or a mount namespace, seccomp and inotify.

mod call;
mod call_watch;
mod denial_rules;
#[cfg(target_arch = "x86_64")]
mod endless_loop;
mod gate;
mod isolation;
pub(super) mod landlock;
pub(super) mod mounts;
mod processes;
mod read_watch;
mod redirects;
mod stand_ins;
#[cfg(target_arch = "x86_64")]
mod tracee;
mod watch;

use std::io;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};

use super::{Access, BackEnd, CallWatch, Confinement, Gate, ProcessTree, Watch, WatchedCalls};

pub(super) struct Linux;

impl BackEnd for Linux {
    fn spawn(&self, command: Command) -> io::Result<Arc<dyn ProcessTree>> {
        Ok(Arc::new(processes::Descendants::spawn(command)?))
    }

    fn sample_interval(&self) -> Duration {
        Duration::from_millis(20)
    }

    fn abilities(&self) -> Vec<(&'static str, &'static str)> {
        let either = |holds, yes, no| if holds { yes } else { no };
        vec![
            ("back end", "Linux"),
            ("processes", "all that a test starts is ended, however far it runs"),
            ("limits", "steps, processor time, waiting, deadlocks, memory and writes"),
            (
                "signals",
                either(
                    landlock::confines_signals(),
                    "a test can signal only its own processes",
                    "a test can signal any process of yours",
                ),
            ),
            (
                "the copy",
                either(
                    self.watch(&[], Access::Write).is_some(),
                    "watched with inotify",
                    "compared file by file after each test, since inotify is at its limit",
                ),
            ),
        ]
    }

    fn confinements(&self) -> Vec<Confinement> {
        if landlock::is_complete() {
            vec![Confinement::Landlock, Confinement::MountNamespace]
        } else {
            vec![Confinement::MountNamespace, Confinement::Landlock]
        }
    }

    fn prepare_for_stand_ins(&self) -> io::Result<()> {
        mounts::gain_the_right_to_mount()
    }

    fn mount_stand_ins(&self, folders: &[Utf8PathBuf], writable: &[Utf8PathBuf]) -> io::Result<()> {
        stand_ins::mount_over(folders, writable)
    }

    fn adopt_orphans(&self) {
        // Without it, a process group is still ended whole.
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    }

    fn isolate(&self, command: &mut Command) -> bool {
        isolation::apply_to(command)
    }

    /// A container may refuse; nothing is lost.
    #[allow(unsafe_code)]
    fn fix_addresses(&self) {
        const QUERY: libc::c_ulong = 0xffff_ffff;
        // SAFETY: it takes no pointer, and affects only programs that this thread starts.
        unsafe {
            libc::personality((libc::personality(QUERY) | libc::ADDR_NO_RANDOMIZE) as libc::c_ulong)
        };
    }

    fn watch_calls(&self, watched: WatchedCalls) -> Option<Box<dyn CallWatch>> {
        Some(Box::new(call_watch::Listener::install(watched)?))
    }

    fn watch(&self, folders: &[Utf8PathBuf], access: Access) -> Option<Box<dyn Watch>> {
        Some(Box::new(watch::Inotify::new(folders, access)?))
    }

    fn gate(&self, file: &Utf8Path, staging: &Utf8Path) -> Option<Box<dyn Gate>> {
        Some(Box::new(gate::Leases::new(file, staging).ok()?))
    }
}
