//! Where builds and tests run: a copy of the project, and processes that are held to limits.

mod map;
pub(crate) mod os;
mod process;
mod work_copy;

use std::sync::RwLock;
use std::sync::atomic::{AtomicU64, Ordering};

use camino::Utf8PathBuf;
use tracing::debug;

pub(crate) use self::map::{Hit, Map, Mode};
use self::process::Setup;
pub(crate) use self::process::{End, Ended, LAUNCHER, Launch, Launcher, Reading, serve};
pub(crate) use self::work_copy::WorkCopy;
use crate::Cancel;
use crate::error::Result;
use crate::judge::RunOptions;

/// Starts the processes of one job, and keeps its tests out of each other's way.
pub(crate) struct Sandbox {
    cancel: Cancel,
    /// Where the user lets tests write, besides their copy.
    writable: Vec<Utf8PathBuf>,
    /// Shared while a test runs, and held alone by a test that must have the machine to itself.
    turn: RwLock<()>,
    launches: AtomicU64,
}

impl Sandbox {
    pub(crate) fn new(cancel: Cancel, writable: Vec<Utf8PathBuf>) -> Self {
        Self { cancel, writable, turn: RwLock::default(), launches: AtomicU64::default() }
    }

    /// How many test processes have been started.
    pub(crate) fn launches(&self) -> u64 {
        self.launches.load(Ordering::Relaxed)
    }

    /// For the user's own code, which may write wherever it always does.
    pub(crate) fn unconfined_launcher(&self) -> Result<Launcher> {
        Launcher::start(&Setup::default(), self.cancel.clone())
    }

    /// Its processes can write only beneath `folders` and the paths that the user has named.
    pub(crate) fn confined_launcher(
        &self,
        folders: Vec<Utf8PathBuf>,
        map: Option<&Map>,
    ) -> Result<Launcher> {
        let writable = Some([folders, self.writable.clone()].concat());
        Launcher::start(
            &Setup { writable, map: map.map(|map| map.path.clone()) },
            self.cancel.clone(),
        )
    }

    pub(crate) fn worker(&self, copy: &WorkCopy, map: Option<Map>) -> Result<Worker<'_>> {
        let launcher = self.confined_launcher(copy.writable(), map.as_ref())?;
        Ok(Worker { sandbox: self, launcher, map })
    }
}

/// What one thread needs to launch tests.
pub(crate) struct Worker<'a> {
    sandbox: &'a Sandbox,
    pub(crate) launcher: Launcher,
    /// Only woven workers have one, and only they share a copy.
    pub(crate) map: Option<Map>,
}

impl Worker<'_> {
    pub(crate) fn set_mode(&mut self, mode: Mode) {
        if let Some(map) = &mut self.map {
            map.mode = mode;
        }
    }

    /// Leaves the copy as the launch left it.
    pub(crate) fn launch(
        &mut self,
        launch: &Launch,
        how: RunOptions,
        reading: &Reading,
    ) -> Result<Ended> {
        let turn = &self.sandbox.turn;
        let _turn =
            if how.exclusive { (Some(turn.write()), None) } else { (None, Some(turn.read())) };
        self.launch_in_turn(launch, how, reading)
    }

    /// Also says whether it wrote to the copy, which is then as it was before.
    pub(crate) fn launch_and_restore(
        &mut self,
        copy: &WorkCopy,
        launch: &Launch,
        how: RunOptions,
        reading: &Reading,
    ) -> Result<(Ended, bool)> {
        if self.map.is_none() {
            return Ok((self.launch(launch, how, reading)?, copy.restore()?));
        }
        if !how.exclusive {
            let _turn = self.sandbox.turn.read();
            let ended = self.launch_in_turn(launch, how, reading)?;
            if !copy.is_changed() {
                return Ok((ended, false));
            }
            debug!("retry with nothing else running: some test wrote to the shared copy");
        }
        let _turn = self.sandbox.turn.write();
        copy.restore()?;
        Ok((self.launch_in_turn(launch, how, reading)?, copy.restore()?))
    }

    fn launch_in_turn(
        &mut self,
        launch: &Launch,
        how: RunOptions,
        reading: &Reading,
    ) -> Result<Ended> {
        if let Some(map) = &mut self.map {
            map.arm();
        }
        self.sandbox.launches.fetch_add(1, Ordering::Relaxed);
        self.launcher.run(launch, how.limits, reading)
    }
}

/// What keeps a mutant from harming this machine.
pub fn protection() -> &'static str {
    match std::thread::spawn(|| os::back_end().confine_thread(&[])).join() {
        Ok(true) => {
            "Landlock: tests write only to their copy, a private temp folder and the `writable` paths"
        }
        _ => "none: this system has no Landlock, so tests can write wherever you can",
    }
}
