//! The plain engine's copies of the project, and building an edit in one.

use std::collections::BTreeSet;

use redden_model::Mutant;
use tracing::debug;

use super::WovenFacts;
use crate::Detail;
use crate::error::{Error, Result};
use crate::judge::Limits;
use crate::progress::Progress;
use crate::rust::{self, Attempt, Build, Cargo, Failure, LineMap, RustTestRunner, TestBinary};
use crate::sandbox::{Launcher, Sandbox, WorkCopy, Worker};
use crate::store::CacheDir;

pub(crate) struct PlainBuilder<'a> {
    pub(crate) cargo: Cargo<'a>,
    pub(crate) woven: Option<WovenFacts>,
    pub(crate) cache_dir: &'a CacheDir,
    pub(crate) sandbox: &'a Sandbox,
    pub(crate) progress: &'a Progress<'a>,
}

pub(super) struct BuiltCopy<'a> {
    pub(super) files: WorkCopy,
    pub(super) binaries: Vec<TestBinary>,
    pub(super) builder: Launcher,
    confined_builder: ConfinedBuilder,
    worker: Worker<'a>,
}

/// Builds the mutants of code that runs while building.
enum ConfinedBuilder {
    NotStarted,
    /// `is_proved` once the unmutated project has been seen to build with it.
    Running {
        launcher: Launcher,
        is_proved: bool,
    },
    /// The project's own build needs more room.
    GivenUp,
}

impl<'a> BuiltCopy<'a> {
    pub(super) fn runner<'w>(
        &'w mut self,
        cargo: &Cargo<'w>,
        lines: LineMap<'w>,
    ) -> RustTestRunner<'w, 'a> {
        RustTestRunner {
            project: cargo.project,
            copy: &self.files,
            binaries: &self.binaries,
            keeps_output: cargo.options.detail == Detail::Transcript,
            worker: &mut self.worker,
            lines,
        }
    }
}

impl<'a> PlainBuilder<'a> {
    /// Makes a copy, and builds it unmutated.
    pub(super) fn open_copy(&self, number: usize) -> Result<(BuiltCopy<'a>, Build)> {
        let project = self.cargo.project;
        let folder = |number| self.cache_dir.copy_folder(project, &format!("plain-{number}"));
        let mut files = WorkCopy::open(project, folder(number), &BTreeSet::new())?;
        let built_before =
            self.woven.as_ref().map_or(folder(0).join("target"), |it| it.target.clone());
        files.seed(&built_before, project)?;
        let mut builder = self.sandbox.unconfined_launcher()?;
        let build = self
            .cargo
            .build(&files, &mut builder, Limits::default())?
            .map_err(Failure::into_red)?;
        let mut binaries = rust::list_binaries(&self.cargo, &files, &build, &mut builder)?;
        rust::tell_names_apart(&mut binaries);
        files.snapshot()?;
        let worker = self.sandbox.worker(&files, None)?;
        let confined_builder = ConfinedBuilder::NotStarted;
        Ok((BuiltCopy { files, binaries, builder, confined_builder, worker }, build))
    }

    pub(super) fn build_unmutated(&self, copy: &mut BuiltCopy<'a>) -> Result<()> {
        if !copy.files.is_edited() {
            return Ok(());
        }
        self.build(copy, None, false, Limits::default())?.map(drop).map_err(|failure| {
            Error::Bug(format!("the copy no longer builds unmutated:\n{}", failure.shown))
        })
    }

    /// Builds the copy with this edit alone.
    pub(super) fn build_mutant(
        &self,
        copy: &mut BuiltCopy<'a>,
        mutant: &Mutant,
        limits: Limits,
    ) -> Result<std::result::Result<(), Failure>> {
        let confines = self.cargo.project.sources[&mutant.file].runs_at_build_time;
        if confines && matches!(copy.confined_builder, ConfinedBuilder::NotStarted) {
            let launcher = self.sandbox.confined_launcher(vec![copy.files.folder.clone()], None)?;
            copy.confined_builder = ConfinedBuilder::Running { launcher, is_proved: false };
        }
        let mut built = self.build(copy, Some(mutant), confines, limits)?;
        if confines && built.is_err() && !self.builds_confined(copy)? {
            debug!("retry the build unconfined: it fails confined even with no mutant");
            self.progress
                .note("the build writes outside its copy, so builds of mutants are not confined");
            copy.confined_builder = ConfinedBuilder::GivenUp;
            built = self.build(copy, Some(mutant), false, limits)?;
        }
        Ok(built.map(drop))
    }

    /// False if confinement alone is enough to fail the build.
    fn builds_confined(&self, copy: &mut BuiltCopy<'a>) -> Result<bool> {
        let ConfinedBuilder::Running { is_proved: is_proved @ false, .. } =
            &mut copy.confined_builder
        else {
            return Ok(true);
        };
        *is_proved = true;
        Ok(self.build(copy, None, true, Limits::default())?.is_ok())
    }

    fn build(
        &self,
        copy: &mut BuiltCopy<'a>,
        mutant: Option<&Mutant>,
        confines: bool,
        limits: Limits,
    ) -> Result<Attempt> {
        let project = self.cargo.project;
        let edit = mutant.map(|it| (it.file.as_path(), it.apply(&project.sources[&it.file].text)));
        copy.files.set_edits(project, edit.as_slice())?;
        let launcher = match &mut copy.confined_builder {
            ConfinedBuilder::Running { launcher, .. } if confines => launcher,
            _ => &mut copy.builder,
        };
        let built = self.cargo.build(&copy.files, launcher, limits)?;
        copy.files.snapshot()?;
        // A build script can set the tests' environment.
        for new in built.iter().flat_map(|build| TestBinary::all_of(build, &copy.files, project)) {
            let is_same =
                |it: &&mut TestBinary| it.target == new.target && it.is_doc() == new.is_doc();
            for binary in copy.binaries.iter_mut().filter(is_same) {
                binary.launch.env.extend(new.launch.env.clone());
            }
        }
        Ok(built)
    }
}
