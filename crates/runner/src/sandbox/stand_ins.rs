//! A write that confinement refuses can steer a green test down another path than the user's own
//! command takes. So each folder in which the baseline is refused gets a stand-in, for the whole job.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use camino::Utf8PathBuf;
use tracing::debug;

use super::process::Setup;
use super::{Denials, Sandbox};
use crate::error::{Error, Result};
use crate::parallel::locked;

/// A test that gets past one refusal may meet the next, in another folder.
const MOST_BASELINES_WITH_STAND_INS: usize = 4;

impl Sandbox {
    pub(crate) fn stand_ins(&self) -> Vec<Utf8PathBuf> {
        locked(&self.stand_ins).clone()
    }

    /// The folders in which the baseline that counts was still refused a change.
    pub(crate) fn refused_folders(&self) -> BTreeSet<Utf8PathBuf> {
        let usual = locked(&self.usual_denials).clone();
        let mut folders = usual.folders;
        if usual.new.contains(Denials::HINDERED_MOVE) {
            folders.extend(self.stand_ins());
        }
        folders
    }

    /// Call it after a green baseline. While that meets refusals, it adds stand-ins and calls
    /// `measure`, which runs the baseline again and gives `None` for a red one. The last green one
    /// is the result, and its stand-ins stay. `None` means that the first baseline counts.
    pub(crate) fn measure_with_stand_ins<T>(
        &self,
        own_folders: &[Utf8PathBuf],
        mut measure: impl FnMut() -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let mut last_green = None;
        if self.has_ended_baseline.load(Ordering::Relaxed) {
            return Ok(last_green);
        }
        for _ in 0..MOST_BASELINES_WITH_STAND_INS {
            let before = self.stand_ins();
            let wider = self.widened(before.clone(), own_folders)?;
            if wider == before {
                break;
            }
            debug!(folders = ?wider, "retry the baseline with stand-ins: it was refused a change");
            *locked(&self.stand_ins) = wider;
            let denials_before = std::mem::take(&mut *locked(&self.usual_denials));
            let Some(green) = measure()? else {
                debug!("the last stand-ins are given up: the baseline is red with them");
                *locked(&self.stand_ins) = before;
                *locked(&self.usual_denials) = denials_before;
                break;
            };
            last_green = Some(green);
        }
        Ok(last_green)
    }

    /// Adds each refused folder for which the system can make a stand-in.
    fn widened(
        &self,
        mut stand_ins: Vec<Utf8PathBuf>,
        own_folders: &[Utf8PathBuf],
    ) -> Result<Vec<Utf8PathBuf>> {
        let refused = locked(&self.usual_denials).folders.clone();
        for folder in refused {
            let wider = with_folder(&stand_ins, folder);
            if wider == stand_ins {
                continue;
            }
            let setup = Setup { stand_ins: wider, ..self.confined(own_folders, None)? };
            match self.launcher(&setup) {
                Ok(_) => stand_ins = setup.stand_ins,
                Err(Error::Setup(why)) => debug!(why, "a refused folder can have no stand-in"),
                Err(other) => return Err(other),
            }
        }
        Ok(stand_ins)
    }
}

/// A stand-in also covers the folders beneath it.
fn with_folder(stand_ins: &[Utf8PathBuf], folder: Utf8PathBuf) -> Vec<Utf8PathBuf> {
    let mut all = [stand_ins, &[folder]].concat();
    all.sort();
    all.dedup_by(|inner, outer| inner.starts_with(outer));
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_stand_in_lies_inside_another() {
        let known = ["/a/b".into(), "/c".into()];
        assert_eq!(with_folder(&known, "/a".into()), ["/a", "/c"]);
        assert_eq!(with_folder(&known, "/c/d".into()), known);
        assert_eq!(with_folder(&known, "/a/bc".into()), ["/a/b", "/a/bc", "/c"]);
    }
}
