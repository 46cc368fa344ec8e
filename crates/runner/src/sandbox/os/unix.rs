//! Process groups, descriptors and signals.

use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus};

use rustix::process::{Resource, Rlimit};

pub(crate) const TEMP_VARIABLES: &[&str] = &["TMPDIR"];
/// The signal that ends an isolated process.
pub(crate) const FORBIDDEN_CALL: i32 = libc::SIGSYS;

/// Keeps the terminal's Ctrl-C from it.
pub(crate) fn lead_group(command: &mut Command) {
    command.process_group(0);
}

pub(crate) fn signal_of(status: ExitStatus) -> i32 {
    status.signal().unwrap_or(0)
}

/// Many mutants crash, and a core dump of each would cost more than the audit.
pub(crate) fn forbid_core_dumps() {
    let _ =
        rustix::process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
}

/// Opens the map for every descendant, even one that is started with an empty environment.
#[allow(unsafe_code)]
pub(crate) fn hand_down(map: &std::fs::File) {
    // SAFETY: the launcher has opened too few files for that descriptor to be in use.
    unsafe { libc::dup2(map.as_raw_fd(), redden_runtime::layout::DESCRIPTOR) };
}

/// The processor time of all the children that have ended.
#[allow(unsafe_code)]
pub(crate) fn ended_cpu_seconds() -> f64 {
    // SAFETY: zeroes make a valid `rusage`, and the call only fills it in.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    seconds(usage.ru_utime) + seconds(usage.ru_stime)
}

/// How many more bytes this user can put on the disk of `folder`, if its file system tells.
pub(crate) fn free_bytes(folder: &camino::Utf8Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(folder.as_std_path()).ok().filter(|it| it.f_blocks > 0)?;
    if disk.f_files > 0 && disk.f_ffree == 0 {
        return Some(0);
    }
    // Some blocks are kept back for root.
    let blocks = if rustix::process::geteuid().is_root() { disk.f_bfree } else { disk.f_bavail };
    Some(blocks.saturating_mul(disk.f_frsize))
}

/// Returns only if the program cannot be started.
pub(crate) fn become_program(mut command: Command) -> io::Error {
    command.exec()
}

pub(crate) fn alias_program(program: &Path, alias: &Path) -> io::Result<()> {
    fs_err::os::unix::fs::symlink(program, alias)
}

pub(crate) fn link_folder(folder: &Path, link: &Path) -> io::Result<()> {
    fs_err::os::unix::fs::symlink(folder, link)
}
