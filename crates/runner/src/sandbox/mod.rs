//! Where builds and tests run: a copy of the project, and processes that are held to limits.

mod map;
pub(crate) mod os;
mod process;
mod protections;
mod work_copy;
mod worker;

use std::sync::RwLock;
use std::sync::atomic::{AtomicU64, Ordering};

use camino::{Utf8Path, Utf8PathBuf};

pub(crate) use self::map::{Hit, Map, Mode};
use self::process::Setup;
pub(crate) use self::process::{End, Ended, LAUNCHER, Launch, Launcher, Reading, serve};
pub use self::protections::{can_isolate, protection, protections};
pub(crate) use self::work_copy::{WorkCopy, Writes};
pub(crate) use self::worker::Worker;
use crate::Cancel;
use crate::error::Result;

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

    /// Its processes can write only beneath `folders` and the paths that the user has named. A path
    /// that is not there yet cannot be granted, so the nearest folder above it is.
    pub(crate) fn confined_launcher(
        &self,
        folders: &[Utf8PathBuf],
        map: Option<&Map>,
    ) -> Result<Launcher> {
        let named = self.writable.iter().filter_map(|path| path.ancestors().find(|it| it.exists()));
        let of_map = map.into_iter().flat_map(|map| [&*map.path, &map.unattached]);
        let writable =
            Vec::from_iter(named.chain(of_map).map(Utf8Path::to_owned).chain(folders.to_vec()));
        // Confinement forbids more than writes, so leave to write anywhere turns all of it off.
        let is_off = self.writable.iter().any(|path| path.parent().is_none());
        let setup = Setup {
            writable: (!is_off).then_some(writable),
            fixes_addresses: true,
            isolates: false,
            map: map.map(|map| map.path.clone()),
        };
        Launcher::start(&setup, self.cancel.clone())
    }

    /// For code that is called with junk. No setting lets it write anywhere.
    pub(crate) fn isolated_launcher(&self, map: &Map) -> Result<Launcher> {
        let setup = Setup {
            writable: Some(vec![map.path.clone()]),
            fixes_addresses: true,
            isolates: true,
            map: Some(map.path.clone()),
        };
        Launcher::start(&setup, self.cancel.clone())
    }

    fn missing_paths(&self) -> usize {
        self.writable.iter().filter(|path| !path.exists()).count()
    }
}
