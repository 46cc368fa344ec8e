//! A write that confinement refuses can steer a green test down another path than the user's own
//! command takes. So each folder in which the baseline is refused gets a stand-in, for the whole job.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use camino::Utf8PathBuf;
use tracing::debug;

use super::os::StandIns;
use super::process::Setup;
use super::{Denials, Sandbox};
use crate::error::{Error, Result};
use crate::parallel::locked;

/// A test that gets past one refusal may meet the next, in another folder.
const MOST_BASELINES_WITH_STAND_INS: usize = 4;
/// Each costs a mount in every run, so more than these are joined in the folders above them.
const MOST_STAND_INS: usize = 16;

impl Sandbox {
    pub(super) fn stand_ins(&self) -> StandIns {
        let are_mounted = self.are_stand_ins_mounted.load(Ordering::Relaxed);
        StandIns { folders: locked(&self.stand_ins).clone(), are_mounted }
    }

    fn set_stand_ins(&self, stand_ins: StandIns) {
        self.are_stand_ins_mounted.store(stand_ins.are_mounted, Ordering::Relaxed);
        *locked(&self.stand_ins) = stand_ins.folders;
    }

    /// The folders in which the baseline that counts was still refused a change.
    pub(crate) fn refused_folders(&self) -> BTreeSet<Utf8PathBuf> {
        let usual = locked(&self.usual_denials).clone();
        let mut folders = usual.folders;
        if usual.new.contains(Denials::HINDERED) {
            folders.extend(self.stand_ins().folders);
        }
        folders
    }

    pub(crate) fn note_on_refusals(&self) -> Option<String> {
        let folders = self.refused_folders();
        let names = Vec::from_iter(folders.iter().map(|it| format!("`{it}`"))).join(" and ");
        let is_too_wide = folders.iter().any(|folder| Denials::holds_the_home(folder));
        let to_name = if is_too_wide { "only the paths that they write to there" } else { &names };
        (!folders.is_empty()).then(|| {
            format!(
                "confinement keeps the tests from writing to {names}, so they may take another path \
                 than under your own command, and survivors may be wrong; name {to_name} under \
                 `writable` in redden.toml"
            )
        })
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
            let Some(wider) = self.widened(&before, own_folders)? else { break };
            debug!(?wider, "retry the baseline with stand-ins: it was refused a change");
            self.set_stand_ins(wider);
            let denials_before = std::mem::take(&mut *locked(&self.usual_denials));
            let Some(green) = measure()? else {
                debug!("the last stand-ins are given up: the baseline is red with them");
                self.set_stand_ins(before);
                *locked(&self.usual_denials) = denials_before;
                break;
            };
            last_green = Some(green);
        }
        Ok(last_green)
    }

    /// With the refused folders, if any is new and the system can give them stand-ins. Mounts come
    /// first, since they cost a test no time and hinder fewer calls.
    fn widened(&self, before: &StandIns, own_folders: &[Utf8PathBuf]) -> Result<Option<StandIns>> {
        let refused = locked(&self.usual_denials).folders.clone();
        let folders = covering(before.folders.iter().cloned().chain(refused).collect());
        if folders == before.folders {
            return Ok(None);
        }
        for are_mounted in [true, false] {
            let stand_ins = StandIns { folders: folders.clone(), are_mounted };
            let setup = Setup { stand_ins, ..self.confined(own_folders, None)? };
            match self.launcher(&setup) {
                Ok(_) => return Ok(Some(setup.stand_ins)),
                Err(Error::Setup(why)) => debug!(why, are_mounted, "such stand-ins cannot be had"),
                Err(other) => return Err(other),
            }
        }
        Ok(None)
    }
}

/// A few folders that cover these. A stand-in also covers the folders beneath it.
fn covering(mut folders: Vec<Utf8PathBuf>) -> Vec<Utf8PathBuf> {
    loop {
        folders.sort();
        folders.dedup_by(|inner, outer| inner.starts_with(outer));
        if folders.len() <= MOST_STAND_INS {
            return folders;
        }
        let deepest = folders.iter().map(|it| it.iter().count()).max();
        for folder in &mut folders {
            if Some(folder.iter().count()) == deepest {
                folder.pop();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_stand_in_lies_inside_another() {
        let with = |folder: &str| covering(vec!["/a/b".into(), "/c".into(), folder.into()]);
        assert_eq!(with("/a"), ["/a", "/c"]);
        assert_eq!(with("/c/d"), ["/a/b", "/c"]);
        assert_eq!(with("/a/bc"), ["/a/b", "/a/bc", "/c"]);
    }

    #[test]
    fn many_stand_ins_are_joined_from_the_deepest_on() {
        let many = (0..MOST_STAND_INS).map(|number| format!("/a/b/{number}").into());
        assert_eq!(covering(many.chain(["/c/d".into()]).collect()), ["/a/b", "/c/d"]);
    }
}
