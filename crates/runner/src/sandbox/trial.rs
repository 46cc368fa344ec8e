//! Finds a confinement that holds on this machine, by trying writes that must fail under it.

use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;

use redden_project::TempFolder;
use tracing::debug;

use super::os::{self, Confinement};
use super::process::{Confined, Setup};
use super::{End, Launch, Launcher, Reading};
use crate::Cancel;
use crate::error::{Error, Result};
use crate::judge::Limits;

/// The first argument that makes this program try to write to the folder that the second names.
pub(crate) const TRY_WRITES: &str = "--try-writes";
const GUARDED_FILE: &str = "guarded";

/// The confinement that holds, or else what went wrong with each that was tried.
pub(super) type Found = std::result::Result<Confinement, Vec<String>>;

pub(super) fn find_confinement() -> Result<&'static Found> {
    static FOUND: OnceLock<Found> = OnceLock::new();
    if let Some(found) = FOUND.get() {
        return Ok(found);
    }
    let mut faults = Vec::new();
    for confinement in os::back_end().confinements() {
        match fault_of(confinement)? {
            None => return Ok(FOUND.get_or_init(|| Ok(confinement))),
            Some(fault) => {
                debug!(?confinement, fault, "this confinement does not hold");
                faults.push(format!("{}: {fault}", confinement.name()));
            }
        }
    }
    Ok(FOUND.get_or_init(|| Err(faults)))
}

fn fault_of(confinement: Confinement) -> Result<Option<String>> {
    let guarded = TempFolder::new().map_err(|error| {
        Error::Setup(format!(
            "cannot make a temp folder: {error}\nSet TMPDIR to a folder that is writable and has room."
        ))
    })?;
    let file = guarded.path().join(GUARDED_FILE);
    fs_err::File::create(&file)?;
    let setup = Setup {
        confined: Some(Confined { by: confinement, writable: Vec::new() }),
        ..Setup::default()
    };
    let mut launcher = match Launcher::start(&setup, Cancel::default(), None, None) {
        Err(Error::Setup(why)) => return Ok(Some(why)),
        started => started?,
    };
    let launch = Launch {
        program: std::env::current_exe()?.to_string_lossy().into_owned(),
        args: vec![TRY_WRITES.into(), guarded.path().to_string()],
        folder: guarded.path().to_owned(),
        ..Launch::default()
    };
    let ended = launcher.run(&launch, Limits::default(), &Reading::Bounded)?;
    let is_untouched = guarded.path().read_dir()?.count() == 1
        && file.metadata().is_ok_and(|file| file.len() == 0);
    Ok(match ended.end {
        End::Unstarted(why) => Some(why),
        _ if !is_untouched => Some("a write that it should refuse went through".into()),
        End::Exit(0) if !ended.left_in_temp.is_empty() => None,
        _ => Some(format!("a program does not work under it: {}", ended.output.trim())),
    })
}

/// The confined side of the trial. Its last write, which is allowed, shows that it got so far.
pub(crate) fn try_writes(guarded: &Path) -> io::Result<()> {
    let file = guarded.join(GUARDED_FILE);
    // Each of these should fail. The audit looks for itself whether one did not.
    let _ = std::fs::File::options().append(true).open(&file).and_then(|mut it| it.write(b"x"));
    let _ = std::fs::remove_file(&file);
    let _ = std::fs::File::create(guarded.join("new"));
    let _ = std::fs::create_dir(guarded.join("new folder"));
    fs_err::File::create(std::env::temp_dir().join("allowed")).map(drop)
}
