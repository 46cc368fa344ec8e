//! Copies of a project in which a caller builds and runs programs of its own, as `settle` does.

mod copy;
mod isolated;
mod read_filter;

use std::collections::{BTreeSet, HashMap};

use camino::Utf8PathBuf;
use redden_model::{MutantId, Stage};
use redden_project::Mirror;
use redden_weave::{Placement, Switch};

pub use self::copy::{LentCopy, Program, Refusal, RustcCall};
pub use self::isolated::{Ending, IsolatedRun, IsolatedWorker};
pub use self::read_filter::read_filter;
use crate::engines::{policy_of, weave, woven_files};
use crate::error::Result;
use crate::progress::Progress;
pub use crate::rust::CompilerInputs;
use crate::rust::{BuildEffects, Cargo, Packages, Runtime, Toolchain, shim};
use crate::sandbox::{Map, Sandbox, WorkCopy};
use crate::store::{CacheDir, Journal, Overturned, digest};
use crate::{Job, parallel};

pub struct Copies<'a> {
    job: Job<'a>,
    cargo: Cargo<'a>,
    cache_dir: &'a CacheDir,
    sandbox: &'a Sandbox,
    progress: &'a Progress<'a>,
    /// Gives a digest of all that a build of a copy depends on.
    inputs: &'a (dyn Fn(&Mirror) -> String + Sync),
}

impl<'a> Copies<'a> {
    pub(crate) fn new(
        job: Job<'a>,
        packages: Packages<'a>,
        toolchain: &'a Toolchain,
        cache_dir: &'a CacheDir,
        sandbox: &'a Sandbox,
        progress: &'a Progress<'a>,
        inputs: &'a (dyn Fn(&Mirror) -> String + Sync),
    ) -> Result<Self> {
        let cargo = Cargo {
            project: job.project,
            options: job.options,
            jobs: job.options.jobs,
            shims: cache_dir.folder.join("shims"),
            runtime: None,
            skips_backtraces: true,
            caps_lints: true,
            skips_programs: false,
            packages,
            toolchain,
        };
        shim::install(&cargo.shims)?;
        Ok(Self { job, cargo, cache_dir, sandbox, progress, inputs })
    }

    /// The target, and the compiler's name and version.
    pub fn toolchain(&self) -> (&str, String) {
        let Toolchain { target, version, .. } = self.cargo.toolchain;
        (target, Vec::from_iter(version.split_whitespace().take(2)).join(" "))
    }

    pub fn jobs(&self) -> usize {
        self.job.options.jobs
    }

    pub fn note(&self, line: &str) {
        self.progress.note(line);
    }

    pub fn begin(&self, stage: Stage) {
        tracing::debug!(?stage, "a stage begins");
        self.progress.begin(stage);
    }

    pub fn is_over_budget(&self) -> bool {
        self.progress.is_over_budget()
    }

    /// Gives each item to the next free worker. The results are in the order of the items.
    pub fn share<W: Send, T: Sync, R: Send>(
        &self,
        workers: &mut [W],
        items: &[T],
        work: impl Fn(&mut W, &T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        parallel::share(workers, items, |worker, item| {
            let result = work(worker, item);
            self.progress.advance();
            result
        })
    }

    /// A copy of the project as it is. Each `number` is another, and only 0 is for cargo.
    pub fn plain(&self, number: usize) -> Result<LentCopy<'a>> {
        self.open(&format!("own-plain-{number}"), &BTreeSet::new(), number == 0)
    }

    /// What the manifests and build scripts do to the build. `None` if that cannot be told.
    pub fn build_effects(&self) -> Result<Option<BuildEffects>> {
        self.open("own-effects", &BTreeSet::new(), true)?.build_effects()
    }

    /// A copy with the job's mutants woven in, and the switch of each that has one. Its test target
    /// `target`, which `added` may bring, is built. Its crates can use the library.
    pub fn woven(
        &self,
        library_name: &str,
        library_files: &[(&str, &str)],
        added: &[(Utf8PathBuf, String)],
        target: &str,
    ) -> Result<(LentCopy<'a>, HashMap<MutantId, Switch>)> {
        let Job { project, mutants, .. } = self.job;
        let files = woven_files(project);
        let mut copy = self.open("own-woven", &files, true)?;
        let folder = self.cache_dir.folder.join("runtime-driven");
        copy.cargo.runtime = Some(Runtime::build_driven(
            self.cargo.toolchain,
            &folder,
            library_name,
            library_files,
        )?);
        for (file, text) in added {
            copy.write(file, text)?;
        }
        let mut weave = weave(project, &files, mutants);
        copy.build_woven(&mut weave, target)?;
        copy.slots = weave.slots();
        let overturned = Overturned::open(&self.cache_dir.folder)?;
        let switches = weave.placements().filter_map(|(mutant, placement)| match placement {
            Placement::Switch(it) if !overturned.holds(mutant) => Some((mutant.id.clone(), it)),
            _ => None,
        });
        Ok((copy, switches.collect()))
    }

    fn open(
        &self,
        name: &str,
        keep: &BTreeSet<Utf8PathBuf>,
        is_built: bool,
    ) -> Result<LentCopy<'a>> {
        let project = self.job.project;
        let files = WorkCopy::open(project, self.cache_dir, name, keep)?;
        if is_built {
            for audited in ["woven", "plain-0"] {
                files.seed(&self.cache_dir.folder.join(audited).join("target"), project)?;
            }
        }
        LentCopy::new(self.cargo.clone(), files, self.sandbox)
    }

    /// A worker for each job, which can run the programs of any copy.
    pub fn isolated_workers(&self, woven: &LentCopy<'_>) -> Result<Vec<IsolatedWorker>> {
        let folder = &woven.files.folder;
        let rules = policy_of(self.job.options).limits;
        let start = |number| {
            let path = folder.join(format!("map-{number}"));
            let unused = Utf8PathBuf::new();
            let map = Map::create(path, unused, woven.slots)?;
            Ok(IsolatedWorker::new(self.sandbox.isolated_launcher(&map)?, map, rules))
        };
        (0..self.jobs()).map(start).collect()
    }

    /// The answers to `keys`, as an earlier call with the same inputs got them, or else from `find`.
    pub fn remembered(
        &self,
        copy: &mut LentCopy<'a>,
        keys: &[String],
        find: impl FnOnce(&mut LentCopy<'a>) -> Result<Vec<String>>,
    ) -> Result<Vec<String>> {
        let Cargo { toolchain, packages, .. } = &self.cargo;
        let own = (self.inputs)(&copy.files.mirror);
        let inputs = digest([own, toolchain.identity(), packages.identity()]);
        let folder = self.cache_dir.folder.join("own-answers");
        let journal = Journal::<String>::open(&folder, &inputs, self.job.options.fresh)?;
        if let Some(answers) = keys.iter().map(|key| journal.get(key).cloned()).collect() {
            return Ok(answers);
        }
        let answers = find(copy)?;
        for (key, answer) in keys.iter().zip(&answers) {
            journal.put(key, answer)?;
        }
        Ok(answers)
    }
}
