//! What stands in for process groups and signals on Windows.

use std::io;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};

pub(crate) const TEMP_VARIABLES: &[&str] = &["TMP", "TEMP", "TMPDIR"];
/// No process is isolated here, and no signal has this number.
pub(crate) const FORBIDDEN_CALL: i32 = -1;

pub(crate) fn lead_group(command: &mut Command) {
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

pub(crate) fn signal_of(_: ExitStatus) -> i32 {
    0
}

pub(crate) fn forbid_core_dumps() {}

pub(crate) fn hand_down(_: &std::fs::File) {}

pub(crate) fn ended_cpu_seconds() -> f64 {
    0.0
}

/// Free space is not measured here.
pub(crate) fn free_bytes(_: &camino::Utf8Path) -> Option<u64> {
    None
}

/// Returns only if the program cannot be started.
pub(crate) fn become_program(mut command: Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

pub(crate) fn alias_program(program: &Path, alias: &Path) -> io::Result<()> {
    fs_err::copy(program, alias).map(drop)
}

/// Only some users may make links, and only a test that names the folder needs this one.
pub(crate) fn link_folder(folder: &Path, link: &Path) -> io::Result<()> {
    let _ = std::os::windows::fs::symlink_dir(folder, link);
    Ok(())
}
