//! What one thread needs to launch tests, without seeing what another's tests have written.

use std::sync::atomic::Ordering;

use camino::Utf8PathBuf;
use tracing::debug;

use super::{End, Ended, Launch, Launcher, Map, Mode, Reading, Sandbox, WorkCopy, Writes};
use crate::error::Result;
use crate::judge::{Limits, RunOptions};

/// How often a red that may have come of another test's write is asked for on a clean copy. A test of
/// random inputs often saves the input that it fails on, and may not find it in its next run.
const CLEAN_RUNS_FOR_A_RED: usize = 5;

pub(crate) struct Worker<'a> {
    sandbox: &'a Sandbox,
    pub(crate) launcher: Launcher,
    /// Only woven workers have one, and only they share a copy.
    pub(crate) map: Option<Map>,
    own_folders: Vec<Utf8PathBuf>,
    /// What the user's writable paths granted when the launcher started.
    granted_paths: Vec<Utf8PathBuf>,
    /// Whether its launcher was started with stand-ins.
    has_stand_ins: bool,
    /// The next launch is to find the files that the last one has left.
    keeps_files: bool,
}

impl<'a> Worker<'a> {
    pub(crate) fn start(sandbox: &'a Sandbox, copy: &WorkCopy, map: Option<Map>) -> Result<Self> {
        let own_folders = copy.writable();
        let granted_paths = sandbox.granted_paths();
        let launcher = sandbox.test_launcher(&own_folders, map.as_ref())?;
        let has_stand_ins = !sandbox.stand_ins().folders.is_empty();
        Ok(Self {
            sandbox,
            launcher,
            map,
            own_folders,
            granted_paths,
            has_stand_ins,
            keeps_files: false,
        })
    }

    pub(crate) fn set_mode(&mut self, mode: Mode) {
        if let Some(map) = &mut self.map {
            map.mode = mode;
        }
    }

    /// Ends the process that has stayed, with all that it has started.
    fn restart_launcher(&mut self) -> Result<()> {
        self.launcher = self.sandbox.test_launcher(&self.own_folders, self.map.as_ref())?;
        self.has_stand_ins = !self.sandbox.stand_ins().folders.is_empty();
        Ok(())
    }

    /// Leaves the copy as the launch left it.
    pub(crate) fn launch(
        &mut self,
        launch: &Launch,
        how: RunOptions,
        reading: &Reading,
    ) -> Result<Ended> {
        let _turn = self.sandbox.take_turn(how.exclusive);
        self.launch_in_turn(launch, how.limits, reading)
    }

    /// Also says what it wrote, which is then undone.
    pub(crate) fn launch_and_restore(
        &mut self,
        copy: &WorkCopy,
        launch: &Launch,
        how: RunOptions,
        reading: &Reading,
    ) -> Result<(Ended, Writes)> {
        let with_temp = |ended: Ended, mut writes: Writes| {
            writes.left.extend(ended.left_in_temp.iter().map(|name| format!("+$TMPDIR/{name}")));
            (ended, writes)
        };
        if self.map.is_none() {
            return Ok(with_temp(self.launch(launch, how, reading)?, copy.restore()?));
        }
        let mut runs_left = 1;
        if !how.exclusive {
            let _turn = self.sandbox.take_turn(false);
            let ended = self.launch_in_turn(launch, how.limits, reading)?;
            if !copy.is_changed() {
                return Ok(with_temp(ended, Writes::default()));
            }
            debug!("retry with nothing else running: some test wrote to the shared copy");
            if matches!(ended.end, End::Exit(1..) | End::Signal(_) | End::Stopped) {
                runs_left = CLEAN_RUNS_FOR_A_RED;
            }
        }
        let _turn = self.sandbox.take_turn(true);
        copy.restore()?;
        loop {
            let ended = self.launch_in_turn(launch, how.limits, reading)?;
            let writes = copy.restore()?;
            runs_left -= 1;
            // A launch that writes even when it is green has more likely met its like.
            if runs_left == 0 || ended.end != End::Exit(0) || writes.any {
                return Ok(with_temp(ended, writes));
            }
        }
    }

    /// Each launch finds the files that those before it have left.
    pub(crate) fn launch_in_order(
        &mut self,
        copy: &WorkCopy,
        launches: Vec<(Launch, Limits)>,
        exclusive: bool,
    ) -> Result<Vec<Ended>> {
        let _turn = self.sandbox.take_turn(exclusive || self.map.is_some());
        copy.restore()?;
        let count = launches.len();
        let mut ends = Vec::new();
        for (launch, limits) in launches {
            let launch = Launch { keeps_temp: ends.len() + 1 < count, ..launch };
            ends.push(self.launch_in_turn(&launch, limits, &Reading::Bounded)?);
        }
        copy.restore()?;
        Ok(ends)
    }

    fn launch_in_turn(
        &mut self,
        launch: &Launch,
        limits: Limits,
        reading: &Reading,
    ) -> Result<Ended> {
        let granted_paths = self.sandbox.granted_paths();
        // A process that has stayed keeps its launcher, which was started after the baseline.
        if granted_paths != self.granted_paths && launch.input.is_none() {
            debug!(?granted_paths, "start the launcher again: other paths are writable now");
            self.granted_paths = granted_paths;
            self.restart_launcher()?;
        } else if launch.input.is_none()
            && !self.keeps_files
            && (self.has_stand_ins || !self.sandbox.stand_ins().folders.is_empty())
        {
            // Stand-ins last as long as their launcher, and each run must find clean ones.
            self.restart_launcher()?;
        }
        self.keeps_files = launch.keeps_temp;
        if let Some(map) = &mut self.map {
            map.arm();
        }
        self.sandbox.launches.fetch_add(1, Ordering::Relaxed);
        let mut ended = self.launcher.run(launch, limits, reading)?;
        self.sandbox.set_usual_denials_aside(&mut ended.denials);
        if !ended.denials.new.is_empty() {
            debug!(denials = ?ended.denials.new, "confinement has refused what the baseline never asks");
        }
        self.launcher.denials = ended.denials.clone();
        Ok(ended)
    }
}
