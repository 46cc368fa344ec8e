//! This program as a *hook*, which a shell starts before each step of a suite's command. It puts in
//! place the texts that the step is to find, and so needs nothing of the system.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

/// The first argument of the hook. The folder, the step's number and the shell's last status follow.
pub(crate) const BEFORE_STEP: &str = "--before-step";
/// Stands for the number of a version in a text. No source holds it whole.
pub(crate) const VERSION: &str = concat!("@redden's", " version@");
const PLAN: &str = "plan.json";
/// It has a line for each call so far, with the step's number.
const CALLS: &str = "calls";

/// One run of a step. A script that starts whatever it is given may lint in one call and test in the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct StepCall {
    step: usize,
    /// How often the step has run before.
    earlier: usize,
}

/// What the calls are to find in one file. The first call's version is 1.
#[derive(Serialize, Deserialize)]
pub(crate) struct StepTexts {
    pub(crate) path: Utf8PathBuf,
    pub(crate) usual: String,
    /// The text for the `exceptions`.
    pub(crate) exceptional: String,
    pub(crate) exceptions: BTreeSet<StepCall>,
}

/// The files through which one run of a command speaks with its hooks.
pub(crate) struct StepHook {
    folder: Utf8PathBuf,
    /// How a shell starts the hook, but for its last two arguments.
    start: String,
}

impl StepHook {
    /// Also puts in place version 0 of the usual texts, for all that comes before the first step.
    pub(crate) fn prepare(folder: Utf8PathBuf, plan: &[StepTexts]) -> io::Result<Self> {
        fs_err::create_dir_all(&folder)?;
        fs_err::write(folder.join(PLAN), serde_json::to_vec(plan)?)?;
        fs_err::write(folder.join(CALLS), "")?;
        for texts in plan {
            put(&texts.path, &texts.usual, 0)?;
        }
        let program = std::env::current_exe()?;
        let words = [&*program.to_string_lossy(), BEFORE_STEP, folder.as_str()];
        let start = shlex::try_join(words).map_err(io::Error::other)?;
        Ok(Self { folder, start })
    }

    /// The shell text that goes before a step. It leaves `$?` as it was, and does not set off `set -e`.
    pub(crate) fn before(&self, step: usize) -> String {
        format!("{} {step} $? && :; ", self.start)
    }

    /// In the order in which they began.
    pub(crate) fn calls(&self) -> io::Result<Vec<StepCall>> {
        Ok(calls_in(&fs_err::read_to_string(self.folder.join(CALLS))?))
    }
}

fn calls_in(lines: &str) -> Vec<StepCall> {
    let mut calls = Vec::<StepCall>::new();
    for step in lines.lines().filter_map(|line| line.parse().ok()) {
        let last = calls.iter().rfind(|call| call.step == step);
        calls.push(StepCall { step, earlier: last.map_or(0, |call| call.earlier + 1) });
    }
    calls
}

/// The hook's own side. It gives the status that it was given.
pub(crate) fn before_step(folder: &OsStr, step: &OsStr, status: &OsStr) -> io::Result<u8> {
    let folder = std::path::Path::new(folder);
    let mut log = std::fs::File::options().read(true).append(true).open(folder.join(CALLS))?;
    // Steps may run side by side.
    log.lock()?;
    let mut lines = String::new();
    log.read_to_string(&mut lines)?;
    let own_line = format!("{}\n", step.display());
    log.write_all(own_line.as_bytes())?;
    let calls = calls_in(&(lines + &own_line));
    let plan: Vec<StepTexts> = serde_json::from_slice(&fs_err::read(folder.join(PLAN))?)?;
    for StepTexts { path, usual, exceptional, exceptions } in &plan {
        let is_exception = calls.last().is_some_and(|call| exceptions.contains(call));
        put(path, if is_exception { exceptional } else { usual }, calls.len())?;
    }
    status.to_string_lossy().parse().map_err(io::Error::other)
}

/// The file is replaced whole, since a shell may be in the middle of running it.
fn put(path: &Utf8Path, text: &str, version: usize) -> io::Result<()> {
    let text = text.replace(VERSION, &version.to_string());
    if fs_err::read(path)? == text.as_bytes() {
        return Ok(());
    }
    let path = path.canonicalize_utf8()?;
    let staging = path.with_extension("redden-next");
    let mut file = std::fs::File::create(&staging)?;
    file.write_all(text.as_bytes())?;
    file.set_permissions(path.metadata()?.permissions())?;
    // A cache that goes by dates would take two versions of one second for the same.
    file.set_modified(SystemTime::now() + Duration::from_secs(version as u64))?;
    drop(file);
    fs_err::rename(staging, path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_call_finds_its_own_text_and_the_status_before_it() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Utf8Path::from_path(scratch.path()).unwrap();
        let path = folder.join("lib.sh");
        fs_err::write(&path, "").unwrap();
        let second_call = StepCall { step: 7, earlier: 1 };
        let texts = StepTexts {
            path: path.clone(),
            usual: format!("edited {VERSION}"),
            exceptional: "unedited".into(),
            exceptions: [second_call].into(),
        };
        let hook = StepHook::prepare(folder.into(), &[texts]).unwrap();
        assert_eq!(fs_err::read_to_string(&path).unwrap(), "edited 0");
        for (step, text) in [("7", "edited 1"), ("7", "unedited"), ("8", "edited 3")] {
            assert_eq!(before_step(folder.as_ref(), step.as_ref(), "5".as_ref()).unwrap(), 5);
            assert_eq!(fs_err::read_to_string(&path).unwrap(), text);
        }
        assert_eq!(hook.calls().unwrap()[1], second_call);
    }
}
