use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};

fn state(name: &str) -> PathBuf {
    PathBuf::from(std::env::var("XDG_STATE_HOME").unwrap()).join(name)
}

pub fn finish(is_verbose: bool) -> io::Result<()> {
    if is_verbose {
        std::fs::write(state("last-run"), "done")?;
    }
    Ok(())
}

pub fn prepare(is_new: bool) -> bool {
    let mut mkdir = Command::new("mkdir");
    mkdir.arg("made").current_dir(state("")).stderr(Stdio::null());
    if is_new { mkdir.status().unwrap().success() } else { true }
}

pub fn count(is_double: bool) -> u8 {
    let _ = std::fs::write(state("usage/count"), "counted");
    if is_double { 2 } else { 1 }
}

pub fn enter(is_locked: bool) -> io::Result<()> {
    if is_locked { Err(io::Error::from_raw_os_error(13)) } else { Ok(()) }
}

#[test]
fn finishes() {
    assert!(finish(false).is_ok());
}

#[test]
fn prepares() {
    assert!(prepare(false));
}

#[test]
fn counts() {
    assert_eq!(count(false), 1);
}

#[test]
fn enters() {
    enter(false).unwrap();
}
