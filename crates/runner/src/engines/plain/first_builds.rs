//! Builds edits in a plain copy that has not been built without them, where the woven build has
//! shown that the unedited code compiles.
//!
//! So a copy's first build is already of use. And a constant that may never end, for which rustc
//! keeps one processor busy for seconds, is built *early*: while the woven engine still judges.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use camino::Utf8PathBuf;
use redden_model::{Mutant, MutantId, TestTool};
use tracing::debug;

use super::built_copy::{edited_texts, open_files};
use super::failure::has_evidence;
use crate::error::Result;
use crate::judge::{Cost, Limits};
use crate::parallel::locked;
use crate::rust::{Build, Cargo, Failure};
use crate::sandbox::{Launcher, Sandbox, WorkCopy};
use crate::store::CacheDir;

/// What plain builds take over from the woven one.
pub(crate) struct WovenBuild {
    /// Its target folder, in which the dependencies are built.
    pub(crate) target: Utf8PathBuf,
    /// With the dependencies, which a plain copy may have to build too.
    pub(crate) cost: Cost,
    /// Its baseline is green, and it has waited for no constant at which a plain build may end.
    pub(crate) vouches_for_plain_code: bool,
    /// The mutants that take a loop round very often while compiling. Most never end.
    pub(crate) long_loops: HashSet<MutantId>,
}

pub(crate) struct FirstBuilds<'a> {
    cargo: Cargo<'a>,
    cache_dir: &'a CacheDir,
    sandbox: &'a Sandbox,
    pub(super) woven: WovenBuild,
    /// What the compiler has said of single edits, until the plain engine comes to them.
    refusals: Mutex<HashMap<MutantId, Failure>>,
    early: Mutex<EarlyCopies>,
}

#[derive(Default)]
struct EarlyCopies {
    idle: Vec<WorkCopy>,
    opened: usize,
    /// A build that is not refused has to be made again. Once one was, the others are likely to be so too.
    is_any_wasted: bool,
}

impl<'a> FirstBuilds<'a> {
    pub(crate) fn new(
        cargo: Cargo<'a>,
        cache_dir: &'a CacheDir,
        sandbox: &'a Sandbox,
        woven: WovenBuild,
    ) -> Self {
        Self {
            cargo,
            cache_dir,
            sandbox,
            woven,
            refusals: Mutex::default(),
            early: Mutex::default(),
        }
    }

    /// Whether its build is likely to keep one processor busy for seconds, and then to fail.
    pub(crate) fn loops_long(&self, mutant: &Mutant) -> bool {
        self.woven.long_loops.contains(&mutant.id)
    }

    /// Whether a first build has shown that the compiler refuses it, so that it needs no other.
    pub(crate) fn has_refused(&self, mutant: &Mutant) -> bool {
        locked(&self.refusals).contains_key(&mutant.id)
    }

    pub(super) fn take_refusal(&self, mutant: &Mutant) -> Option<Failure> {
        locked(&self.refusals).remove(&mutant.id)
    }

    /// Makes a copy's first build with these edits. `None` leaves the copy unedited, and its first
    /// build still to be made.
    pub(super) fn build_with(
        &self,
        edits: &[&Mutant],
        files: &mut WorkCopy,
        launcher: &mut Launcher,
        on_crate: &dyn Fn(),
    ) -> Result<Option<Build>> {
        // Code that runs while building must be confined, and a long loop is built with one job.
        let needs_a_build_of_its_own = |mutant: &&Mutant| {
            self.cargo.project.sources[&mutant.file].runs_at_build_time || self.loops_long(mutant)
        };
        // nextest starts the binaries to list their tests, and is not confined.
        if edits.is_empty()
            || !self.woven.vouches_for_plain_code
            || self.cargo.options.test_tool != TestTool::Cargo
            || edits.iter().any(needs_a_build_of_its_own)
            || edits.iter().any(|mutant| self.has_refused(mutant))
        {
            return Ok(None);
        }
        let build = self.build(&self.cargo, edits, files, launcher, on_crate)?;
        if build.is_none() {
            debug!("retry the first build with no mutant: it has failed with edits");
        }
        Ok(build)
    }

    /// With one job there is no other worker, and a budget is better spent on woven mutants.
    pub(crate) fn is_built_early(&self, mutant: &Mutant) -> bool {
        let options = self.cargo.options;
        self.loops_long(mutant)
            && self.woven.vouches_for_plain_code
            && options.jobs > 1
            && options.budget.is_none()
    }

    /// It starts one compiler at a time, and no test.
    pub(crate) fn build_early(&self, mutant: &Mutant) -> Result<()> {
        let Some(mut files) = self.early_copy()? else { return Ok(()) };
        debug!("build the plain edit early: its constant may never end");
        let _turn = self.sandbox.take_turn(false);
        let cargo = Cargo { jobs: 1, ..self.cargo.clone() };
        self.build(&cargo, &[mutant], &mut files, &mut self.sandbox.build_launcher()?, &|| {})?;
        let early = &mut *locked(&self.early);
        early.is_any_wasted |= !self.has_refused(mutant);
        early.idle.push(files);
        Ok(())
    }

    /// `None` if early builds have been given up. Each worker holds at most one copy.
    fn early_copy(&self) -> Result<Option<WorkCopy>> {
        let mut early = locked(&self.early);
        if early.is_any_wasted {
            return Ok(None);
        }
        if let Some(files) = early.idle.pop() {
            return Ok(Some(files));
        }
        let number = early.opened;
        early.opened += 1;
        drop(early);
        // No test may write to the woven target folder while it is copied.
        let _turn = self.sandbox.take_turn(true);
        open_files(&self.cargo, self.cache_dir, number, Some(&self.woven.target)).map(Some)
    }

    /// Call it before the plain engine opens the same folders.
    pub(crate) fn close_early_copies(&self) {
        locked(&self.early).idle.clear();
    }

    /// After a failure the edits are undone. Only the compiler's own refusal is kept: whether a limit
    /// was fair, or the machine has failed, takes an unedited build to tell.
    fn build(
        &self,
        cargo: &Cargo<'_>,
        edits: &[&Mutant],
        files: &mut WorkCopy,
        launcher: &mut Launcher,
        on_crate: &dyn Fn(),
    ) -> Result<Option<Build>> {
        let project = cargo.project;
        files.set_edits(project, &edited_texts(project, edits))?;
        let limits = Limits::for_build(self.woven.cost);
        let failure = match cargo.build_first(files, launcher, limits, on_crate)? {
            Ok(build) => return Ok(Some(build)),
            Err(failure) => failure,
        };
        if let [mutant] = edits
            && failure.end.limit().is_none()
            && has_evidence(&failure)
        {
            locked(&self.refusals).insert(mutant.id.clone(), failure);
        }
        files.set_edits(project, &[])?;
        Ok(None)
    }
}
