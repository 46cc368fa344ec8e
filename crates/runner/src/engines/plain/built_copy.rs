//! The plain engine's copies of the project, and building edits in one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::Mutant;
use redden_project::Project;
use tracing::debug;

use super::WovenFacts;
use super::failure::has_evidence;
use super::first_builds::FirstBuilds;
use crate::Detail;
use crate::error::{Error, Result};
use crate::judge::{Cost, Limits};
use crate::parallel::locked;
use crate::progress::Progress;
use crate::rust::{
    self, Build, BuildResult, Cargo, Checks, Failure, LineMap, RustTestRunner, TestBinary,
};
use crate::sandbox::{Denials, Launcher, Sandbox, WorkCopy, Worker};
use crate::store::CacheDir;
use redden_model::TestTool;

pub(crate) struct PlainBuilder<'a> {
    pub(crate) cargo: Cargo<'a>,
    pub(crate) woven: Option<WovenFacts<'a>>,
    pub(crate) cache_dir: &'a CacheDir,
    pub(crate) sandbox: &'a Sandbox,
    pub(crate) progress: &'a Progress<'a>,
}

pub(super) struct BuiltCopy<'a> {
    pub(super) files: WorkCopy,
    pub(super) binaries: Vec<TestBinary>,
    pub(super) builder: Launcher,
    confined_builder: Option<ConfinedBuilder>,
    worker: Worker<'a>,
    /// By file, how to check an edit of it. A build with edits empties it.
    checks: BTreeMap<Utf8PathBuf, Checks>,
    /// Files whose check fails with no mutant.
    uncheckable: BTreeSet<Utf8PathBuf>,
}

pub(super) enum Checked {
    Compiles,
    Fails(Failure),
    /// Only a build can tell.
    Unknown,
}

/// Builds the mutants of code that runs while building.
struct ConfinedBuilder {
    launcher: Launcher,
    /// By file, what a build with no mutant is refused here, once that has been tried. It is `None`
    /// if that build fails.
    builds_unmutated: BTreeMap<Utf8PathBuf, Option<Denials>>,
}

/// Why edits have not been built.
pub(super) enum Unbuilt {
    Failed(Failure),
    /// They run while building, and confinement has failed that build or may have.
    Confined,
}

/// The cost from which a build's limits follow. With a warm cache the first build shows too little.
pub(super) struct BuildLimits(Mutex<Cost>);

impl BuildLimits {
    pub(super) fn new(usual: Cost) -> Self {
        Self(Mutex::new(usual))
    }

    fn get(&self) -> Limits {
        Limits::for_build(*locked(&self.0))
    }

    /// Takes in the cost of an unmutated rebuild. True if `used` has left it too little room.
    fn raise(&self, used: Limits, rebuild: Cost) -> bool {
        let usual = &mut *locked(&self.0);
        usual.cpu = usual.cpu.max(rebuild.cpu);
        usual.peak = usual.peak.max(rebuild.peak);
        usual.written = usual.written.max(rebuild.written);
        used.cpu < Some(3.0 * rebuild.cpu)
            || used.memory < Some(2 * rebuild.peak)
            || used.written < Some(2 * rebuild.written)
    }
}

impl<'a> BuiltCopy<'a> {
    pub(super) fn runner<'w>(
        &'w mut self,
        cargo: &Cargo<'w>,
        lines: LineMap<'w>,
    ) -> RustTestRunner<'w, 'a> {
        let keeps_output = cargo.options.detail == Detail::Transcript;
        RustTestRunner::new(
            cargo.project,
            &self.files,
            &self.binaries,
            lines,
            keeps_output,
            &mut self.worker,
        )
    }
}

impl<'a> PlainBuilder<'a> {
    /// Makes a copy, and builds it: with the `edits` if it can, and else unmutated.
    pub(super) fn open_copy(
        &self,
        number: usize,
        edits: &[&Mutant],
    ) -> Result<(BuiltCopy<'a>, Build)> {
        let cargo = &self.cargo;
        let woven_target = self.first_builds().map(|it| it.woven.target.as_path());
        let mut files = open_files(cargo, self.cache_dir, number, woven_target)?;
        let mut builder = self.sandbox.build_launcher()?;
        // A later copy is made while mutants are counted.
        let on_crate = || {
            if number == 0 {
                self.progress.advance();
            }
        };
        let with_edits = match self.first_builds() {
            Some(first) => first.build_with(edits, &mut files, &mut builder, &on_crate)?,
            None => None,
        };
        let build = match with_edits {
            Some(build) => build,
            None => cargo
                .build_first(&files, &mut builder, Limits::default(), &on_crate)?
                .map_err(|it| it.into_red(cargo))?,
        };
        files.snapshot()?;
        let mut worker = Worker::start(self.sandbox, &files, None)?;
        // nextest runs cargo, which writes to its home.
        let lister = if cargo.options.test_tool == TestTool::Cargo {
            &mut worker.launcher
        } else {
            &mut builder
        };
        // An edit may keep a binary from listing its tests, and the woven baseline knows them.
        let mut binaries = if files.is_edited() {
            rust::unlisted_binaries(cargo, &files, &build)?
        } else {
            rust::list_binaries(cargo, &files, &build, lister)?
        };
        rust::tell_names_apart(&mut binaries);
        files.restore()?;
        let confined_builder = None;
        let (checks, uncheckable) = Default::default();
        Ok((
            BuiltCopy { files, binaries, builder, confined_builder, worker, checks, uncheckable },
            build,
        ))
    }

    /// There are none unless the woven baseline is green.
    pub(super) fn first_builds(&self) -> Option<&FirstBuilds<'a>> {
        self.woven.as_ref().map(|woven| &woven.first_builds)
    }

    /// Gives the cost of the build, if there was anything to undo.
    pub(super) fn build_unmutated(&self, copy: &mut BuiltCopy<'a>) -> Result<Cost> {
        if !copy.files.is_edited() {
            return Ok(Cost::default());
        }
        self.rebuild_unmutated(copy)
    }

    fn rebuild_unmutated(&self, copy: &mut BuiltCopy<'a>) -> Result<Cost> {
        match self.build(copy, &[], false, Limits::default())? {
            Ok(build) => Ok(build.cost),
            Err(failure) => Err(Error::Setup(format!(
                "the project built when the audit began, and now does not, with no mutant:\n{}\n\
                 See that the machine has room and memory to spare, and run again.",
                failure.shown.trim_end()
            ))),
        }
    }

    /// Builds the copy with these edits alone. A failure that may not be their doing is tried again.
    pub(super) fn build_mutants(
        &self,
        copy: &mut BuiltCopy<'a>,
        mutants: &[&Mutant],
        limits: &BuildLimits,
    ) -> Result<std::result::Result<(), Unbuilt>> {
        let project = self.cargo.project;
        let at_build_time = mutants.iter().find(|it| project.sources[&it.file].runs_at_build_time);
        if at_build_time.is_some() && copy.confined_builder.is_none() {
            let launcher =
                self.sandbox.confined_launcher(std::slice::from_ref(&copy.files.folder), None)?;
            let builds_unmutated = BTreeMap::new();
            copy.confined_builder = Some(ConfinedBuilder { launcher, builds_unmutated });
        }
        let mut has_failed_before = false;
        loop {
            let used = limits.get();
            let Err(failure) = self.build(copy, mutants, at_build_time.is_some(), used)? else {
                return Ok(Ok(()));
            };
            if failure.end.limit().is_some()
                && limits.raise(used, self.build_unmutated(copy)?)
                && limits.get() != used
            {
                debug!("retry the build with higher limits: it takes long with no mutant too");
            } else if let Some(mutant) = at_build_time
                && self.may_be_denied(copy, &mutant.file, &failure)?
            {
                return Ok(Err(Unbuilt::Confined));
            } else if has_failed_before || has_evidence(&failure) || failure.end.limit().is_some() {
                return Ok(Err(Unbuilt::Failed(failure)));
            } else {
                debug!("retry the build: it has failed with no error about the code");
                self.build_unmutated(copy)?;
                has_failed_before = true;
            }
        }
    }

    /// Compiles the mutant's own crate, and makes no code.
    pub(super) fn check_mutant(
        &self,
        copy: &mut BuiltCopy<'a>,
        mutant: &Mutant,
        limits: &BuildLimits,
    ) -> Result<Checked> {
        let project = self.cargo.project;
        let cargo = &self.cargo;
        let file = &mutant.file;
        let edited = edited_texts(project, &[mutant]);
        if !copy.checks.contains_key(file) && !copy.uncheckable.contains(file) {
            // An edit that is undone makes the crate stale, so that cargo shows how it is compiled.
            copy.files.set_edits(project, &edited)?;
            let build = self.build(copy, &[], false, Limits::default())?.ok();
            match build.and_then(|it| Checks::of(it, &copy.files, &project.sources[file].roots)) {
                Some(it)
                    if it.run(cargo, &copy.files, &mut copy.builder, limits.get())?.is_none() =>
                {
                    copy.checks.insert(file.clone(), it);
                }
                _ => {
                    debug!(?file, "retry with whole builds: its check fails with no mutant");
                    copy.uncheckable.insert(file.clone());
                }
            }
        }
        let Some(checks) = copy.checks.get(file) else { return Ok(Checked::Unknown) };
        copy.files.set_edits(project, &edited)?;
        Ok(match checks.run(cargo, &copy.files, &mut copy.builder, limits.get())? {
            None => Checked::Compiles,
            Some(failure) if has_evidence(&failure) => Checked::Fails(failure),
            Some(_) => Checked::Unknown,
        })
    }

    /// Whether confinement may have failed the build of an edit of this file.
    fn may_be_denied(
        &self,
        copy: &mut BuiltCopy<'a>,
        file: &Utf8Path,
        failure: &Failure,
    ) -> Result<bool> {
        let Some(confined) = &copy.confined_builder else { return Ok(false) };
        let mut denials = confined.launcher.denials.clone();
        let usual = match confined.builds_unmutated.get(file) {
            Some(usual) => usual.clone(),
            None => self.try_confined_build(copy, file)?,
        };
        let Some(usual) = usual else { return Ok(true) };
        denials.set_aside(&usual);
        Ok(denials.may_explain(&failure.shown))
    }

    /// Fills in the entry of `file` in [`ConfinedBuilder::builds_unmutated`], and gives it.
    fn try_confined_build(
        &self,
        copy: &mut BuiltCopy<'a>,
        file: &Utf8Path,
    ) -> Result<Option<Denials>> {
        let builds = self.build(copy, &[], true, Limits::default())?.is_ok();
        if !builds {
            self.rebuild_unmutated(copy)?;
        }
        let Some(confined) = &mut copy.confined_builder else { return Ok(None) };
        let usual = builds.then(|| confined.launcher.denials.clone());
        confined.builds_unmutated.insert(file.to_owned(), usual.clone());
        Ok(usual)
    }

    fn build(
        &self,
        copy: &mut BuiltCopy<'a>,
        mutants: &[&Mutant],
        confines: bool,
        limits: Limits,
    ) -> Result<BuildResult> {
        let project = self.cargo.project;
        if !mutants.is_empty() {
            copy.checks.clear();
        }
        copy.files.set_edits(project, &edited_texts(project, mutants))?;
        let launcher = match &mut copy.confined_builder {
            Some(ConfinedBuilder { launcher, .. }) if confines => launcher,
            _ => &mut copy.builder,
        };
        // A library and its tests would each wait for the same constant, and one failure is enough.
        let loops_long =
            self.first_builds().is_some_and(|first| mutants.iter().any(|it| first.loops_long(it)));
        let jobs = if loops_long { 1 } else { self.cargo.jobs };
        let cargo = Cargo { jobs, ..self.cargo.clone() };
        let built = cargo.build(&copy.files, launcher, limits, &|| {})?;
        copy.files.snapshot()?;
        if let Ok(build) = &built {
            // A build script can set the tests' environment.
            for new in TestBinary::all_of(build, &copy.files, &self.cargo)? {
                let is_same =
                    |it: &&mut TestBinary| it.target == new.target && it.is_doc() == new.is_doc();
                for binary in copy.binaries.iter_mut().filter(is_same) {
                    binary.launch.env.extend(new.launch.env.clone());
                }
            }
        }
        Ok(built)
    }
}

/// Makes the copy with this number, and gives it the dependencies that another has built.
pub(super) fn open_files(
    cargo: &Cargo<'_>,
    cache_dir: &CacheDir,
    number: usize,
    woven_target: Option<&Utf8Path>,
) -> Result<WorkCopy> {
    let project = cargo.project;
    let name = |number| cargo.copy_name(&format!("plain-{number}"));
    let files = WorkCopy::open(project, cache_dir, &name(number), &BTreeSet::new())?;
    if let Some(target) = woven_target {
        files.seed(target, project)?;
    } else {
        // The copy of another revision starts from the builds of the working tree's.
        files.seed(&cache_dir.folder.join(name(0)).join("target"), project)?;
        files.seed(&cache_dir.copy_folder(project, &name(0)).join("target"), project)?;
    }
    Ok(files)
}

/// The edits must not overlap.
pub(super) fn edited_texts<'m>(
    project: &Project,
    mutants: &[&'m Mutant],
) -> Vec<(&'m Utf8Path, String)> {
    let mut last_first = mutants.to_vec();
    let mut texts = BTreeMap::new();
    last_first.sort_by_key(|mutant| std::cmp::Reverse(mutant.span));
    for mutant in last_first {
        let text = texts
            .entry(mutant.file.as_path())
            .or_insert_with(|| project.sources[&mutant.file].text.clone());
        text.replace_range(mutant.span.range(), &mutant.replacement);
    }
    Vec::from_iter(texts)
}
