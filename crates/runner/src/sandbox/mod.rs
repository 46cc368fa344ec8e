//! Where builds and tests run: a copy of the project, and processes that are held to limits.

mod map;
mod open_watch;
pub(crate) mod os;
mod process;
mod protections;
mod read_places;
mod stand_ins;
mod step_hook;
mod trial;
mod work_copy;
mod worker;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, RwLock};

use camino::Utf8PathBuf;
use redden_project::FileStore;

pub(crate) use self::map::{Hit, Map, Mode};
use self::process::{Confined, ReadSink, Setup, WatchedReads};
pub(crate) use self::process::{
    Denial, Denials, End, Ended, KILLED_FROM_OUTSIDE, LAUNCHER, Launch, Launcher, Reading, Room,
    SIGKILL, serve,
};
pub use self::protections::{can_isolate, protections};
pub(crate) use self::read_places::ReadPlaces;
pub(crate) use self::step_hook::{
    BEFORE_STEP, StepCall, StepHook, StepTexts, VERSION, before_step,
};
use self::trial::find_confinement;
pub(crate) use self::trial::{TRY_WRITES, try_writes};
pub(crate) use self::work_copy::{WorkCopy, Writes};
pub(crate) use self::worker::Worker;
use crate::error::{Error, Result};
use crate::parallel::locked;
use crate::store::{CacheDir, ReadLog};
use crate::{Cancel, Options};

/// Starts the processes of one job, and keeps its tests out of each other's way.
pub(crate) struct Sandbox {
    cancel: Cancel,
    /// Where the user lets tests write, besides their copy.
    writable: Vec<Utf8PathBuf>,
    /// Once this is set, a `writable` path that does not exist grants nothing, and no read is watched.
    runs_mutants: Arc<AtomicBool>,
    has_ended_baseline: AtomicBool,
    /// What confinement has refused the baseline.
    usual_denials: Mutex<Denials>,
    /// The real folders of which every test finds a private copy.
    pub(crate) stand_ins: Mutex<Vec<Utf8PathBuf>>,
    are_stand_ins_mounted: AtomicBool,
    files: Arc<FileStore>,
    reads: Arc<ReadLog>,
    /// Shared while a test runs, and held alone by a test that must have the machine to itself.
    turn: RwLock<()>,
    launches: AtomicU64,
}

/// Whether anything on this machine can confine a test.
pub(crate) fn can_confine() -> Result<bool> {
    Ok(find_confinement()?.is_ok())
}

impl Sandbox {
    pub(crate) fn new(options: &Options, cache_dir: &CacheDir) -> Self {
        Self {
            cancel: options.cancel.clone(),
            writable: options.writable.clone(),
            runs_mutants: Arc::default(),
            has_ended_baseline: AtomicBool::default(),
            usual_denials: Mutex::default(),
            stand_ins: Mutex::default(),
            are_stand_ins_mounted: AtomicBool::default(),
            files: Arc::clone(&cache_dir.files),
            reads: Arc::clone(&cache_dir.reads),
            turn: RwLock::default(),
            launches: AtomicU64::default(),
        }
    }

    /// While the result is held, no test has the machine to itself. If it is `exclusive`, none runs.
    pub(crate) fn take_turn(&self, exclusive: bool) -> impl Sized {
        if exclusive { (Some(self.turn.write()), None) } else { (None, Some(self.turn.read())) }
    }

    /// How many test processes have been started.
    pub(crate) fn launches(&self) -> u64 {
        self.launches.load(Ordering::Relaxed)
    }

    /// Whether a build or a baseline of this job may have read what no input stands for.
    pub(crate) fn has_missed_reads(&self) -> bool {
        self.reads.has_missed_any()
    }

    /// How mutants are confined. That is `None` only if the user has turned it off.
    pub(crate) fn confinement(&self) -> Result<Option<os::Confinement>> {
        // Confinement forbids more than writes, so leave to write anywhere turns all of it off.
        if self.writable.iter().any(|path| path.parent().is_none()) {
            return Ok(None);
        }
        match find_confinement()? {
            Ok(confinement) => Ok(Some(*confinement)),
            Err(faults) => Err(Error::Setup(format!(
                "nothing on this machine can keep a mutant from changing or deleting your files\n  \
                 {}\nMutants are broken code. Run redden in a container or a CI job that you can \
                 throw away, and pass --no-confine there.",
                faults.join("\n  ")
            ))),
        }
    }

    /// Call it before the first mutant runs.
    pub(crate) fn end_baseline(&self) {
        self.grant_only_existing_paths();
        self.has_ended_baseline.store(true, Ordering::Relaxed);
    }

    /// Call it before any code runs that is not the user's own.
    pub(crate) fn grant_only_existing_paths(&self) {
        self.runs_mutants.store(true, Ordering::Relaxed);
    }

    /// Learns the denials of the baseline, and sets those aside in every launch.
    fn set_usual_denials_aside(&self, denials: &mut Denials) {
        let usual = &mut *locked(&self.usual_denials);
        if !self.has_ended_baseline.load(Ordering::Relaxed) {
            usual.new.extend(denials.new.iter().cloned());
            usual.folders.extend(denials.folders.iter().cloned());
        }
        denials.set_aside(usual);
    }

    /// For the user's own code, which may write wherever it always does.
    pub(crate) fn unconfined_launcher(&self) -> Result<Launcher> {
        self.launcher(&Setup::default())
    }

    /// As [`Self::unconfined_launcher`], for cargo. Until mutants run, it sees what builds read.
    pub(crate) fn build_launcher(&self) -> Result<Launcher> {
        self.launcher(&Setup { reads: self.watched_reads(true), ..Setup::default() })
    }

    /// As [`Self::confined_launcher`], with the stand-ins. Until mutants run, it sees what tests read.
    fn test_launcher(&self, folders: &[Utf8PathBuf], map: Option<&Map>) -> Result<Launcher> {
        self.launcher(&Setup {
            reads: self.watched_reads(false),
            stand_ins: self.stand_ins(),
            ..self.confined(folders, map)?
        })
    }

    /// To watch a read takes longer than to make it, so no mutant's launch pays for that.
    fn watched_reads(&self, are_of_builds: bool) -> Option<WatchedReads> {
        let places = self.reads.places.clone();
        (!self.runs_mutants.load(Ordering::Relaxed))
            .then_some(WatchedReads { places, are_of_builds })
    }

    /// Its processes can write only beneath `folders` and the paths that the user has named.
    pub(crate) fn confined_launcher(
        &self,
        folders: &[Utf8PathBuf],
        map: Option<&Map>,
    ) -> Result<Launcher> {
        self.launcher(&self.confined(folders, map)?)
    }

    fn confined(&self, folders: &[Utf8PathBuf], map: Option<&Map>) -> Result<Setup> {
        let mut writable = [&self.granted_paths(), folders].concat();
        if let Some(map) = map {
            writable.extend([map.path.clone(), map.unattached.clone()]);
        }
        Ok(Setup {
            confined: self.confinement()?.map(|by| Confined { by, writable }),
            stand_ins: os::StandIns::default(),
            fixes_addresses: true,
            reads: None,
            isolates: false,
            map: map.map(|map| map.path.clone()),
        })
    }

    /// For code that is called with junk. No setting lets it write anywhere.
    pub(crate) fn isolated_launcher(&self, map: &Map) -> Result<Launcher> {
        let by = find_confinement()?.as_ref().ok().copied();
        self.launcher(&Setup {
            confined: by.map(|by| Confined { by, writable: vec![map.path.clone()] }),
            stand_ins: os::StandIns::default(),
            fixes_addresses: true,
            reads: None,
            isolates: true,
            map: Some(map.path.clone()),
        })
    }

    fn launcher(&self, setup: &Setup) -> Result<Launcher> {
        let sink = setup.reads.is_some().then(|| ReadSink {
            log: Arc::clone(&self.reads),
            is_closed: Arc::clone(&self.runs_mutants),
        });
        Launcher::start(setup, self.cancel.clone(), Some(Arc::clone(&self.files)), sink)
    }

    /// Only a path that exists can be granted. So that the baseline can make one that does not, it
    /// gets the nearest folder above. That may be the user's home, so no mutant does.
    fn granted_paths(&self) -> Vec<Utf8PathBuf> {
        let levels = if self.runs_mutants.load(Ordering::Relaxed) { 1 } else { usize::MAX };
        let nearest = |path: &Utf8PathBuf| {
            path.ancestors().take(levels).find(|it| it.exists()).map(ToOwned::to_owned)
        };
        self.writable.iter().filter_map(nearest).collect()
    }
}
