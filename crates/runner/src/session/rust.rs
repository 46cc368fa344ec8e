//! The inputs and the engines of a job on Rust code.

use std::collections::BTreeSet;
use std::time::SystemTime;

use camino::Utf8PathBuf;
use redden_model::{EngineKind, Mutant, Phase, TestTool};
use redden_project::PlannedCopy;

use super::job::{Baselines, Context, Language};
use crate::engines::{
    Engine, HandOver, Plain, PlainBuilder, Started, Woven, WovenFacts, WovenSetup, policy_of,
    woven_files,
};
use crate::error::Result;
use crate::hints;
use crate::judge::TestHealth;
use crate::rust::{Cargo, Packages, Runtime, Toolchain, note_on_no_side_by_side, shim, tests_of};
use crate::sandbox::WorkCopy;
use crate::schedule::Scheduler;
use crate::store::{NamedInputs, ObservedInputs, Pieces};

/// A copy's first build may be a cold one, which takes about so many builds to earn back.
const BUILDS_PER_COPY: usize = 3;
/// Or so many that wait for a constant, each on one processor.
const LONG_LOOPS_PER_COPY: usize = 2;

pub(super) struct Rust<'a> {
    context: Context<'a>,
    cargo: Cargo<'a>,
    inputs: NamedInputs,
    observed: ObservedInputs<'a>,
    /// Empty unless the engine is the woven one.
    woven_files: BTreeSet<Utf8PathBuf>,
    /// The copy is made only if some mutant has to be judged.
    woven_copy: Option<PlannedCopy>,
    /// That of the woven engine, once it has run its baseline.
    behaviour: String,
    /// The plain engine, if it has had to run a baseline of its own.
    plain: Option<Started<Plain<'a>>>,
}

impl<'a> Rust<'a> {
    pub(super) fn open(context: Context<'a>, toolchain: &'a Toolchain) -> Result<Self> {
        let Context { job, cache_dir, progress, .. } = context;
        let is_woven = job.options.engine == EngineKind::Woven;
        let cargo = Cargo {
            packages: Packages::of(job),
            shims: cache_dir.folder.join("shims"),
            runtime: None,
            caps_lints: true,
            skips_programs: false,
            skips_backtraces: is_woven && !hints::tests_backtraces(job.project),
            project: job.project,
            options: job.options,
            jobs: job.options.jobs,
            toolchain,
        };
        let name = cargo.copy_name(if is_woven { "woven" } else { "plain-0" });
        let woven_files = if is_woven { woven_files(job.project) } else { BTreeSet::new() };
        let copy = progress
            .timed(Phase::Copy, || cache_dir.plan_copy(job.project, &name, &woven_files))?;
        let mut observed = ObservedInputs::open(cache_dir, job.project)?;
        observed.cover(Toolchain::downloads());
        let kind = format!("Rust {:?}", Packages::unselected(job, &job.mutants[0]));
        let mut inputs = NamedInputs::as_read(&kind, job, cache_dir, &copy, &observed);
        inputs.add_toolchain(&toolchain.identity());
        inputs.add("the packages that are built", &cargo.packages.identity());
        let woven_copy = is_woven.then_some(copy);
        Ok(Self {
            context,
            cargo,
            inputs,
            observed,
            woven_files,
            woven_copy,
            behaviour: String::new(),
            plain: None,
        })
    }

    /// The compiler's name and version.
    pub(super) fn compiler(&self) -> &str {
        self.cargo.toolchain.version.lines().next().unwrap_or_default()
    }

    fn start_woven(
        &mut self,
        planned: PlannedCopy,
        runtime: Runtime,
        health: &mut TestHealth,
    ) -> Result<Started<Woven<'a>>> {
        let Context { job, cache_dir, sandbox, progress, overturned } = self.context;
        let copy = progress
            .timed_again(Phase::Copy, || WorkCopy::make(job.project, cache_dir, planned))?;
        // The copy of another revision starts from the builds of the working tree's.
        let usual_target = cache_dir.folder.join(self.cargo.copy_name("woven")).join("target");
        copy.seed(&usual_target, job.project)?;
        let setup = WovenSetup {
            cargo: self.cargo.clone(),
            policy: policy_of(job.options),
            runtime,
            reuse: self.context.reuse(&self.inputs),
            files: &self.woven_files,
            copy,
            overturned,
            sandbox,
            cache_dir,
        };
        let mut woven = Woven::start(setup, job.mutants, progress, health)?;
        self.observed.add(&woven.engine.inputs)?;
        woven.engine.store_baseline()?;
        self.behaviour.clone_from(&woven.engine.behaviour);
        Ok(woven)
    }

    /// After a green woven baseline the plain engine takes the same short cuts.
    fn start_plain(
        &mut self,
        woven: Option<WovenFacts<'a>>,
        first_edits: &[&Mutant],
        health: &mut TestHealth,
    ) -> Result<Started<Plain<'a>>> {
        let Context { job, cache_dir, sandbox, progress, .. } = self.context;
        let has_woven_baseline = woven.is_some();
        let verdicts = || {
            // Only a woven baseline can show that a file which was read unseen has changed. With
            // none, the verdicts of a job that has missed reads are for no other job.
            let unseen_inputs = if has_woven_baseline {
                self.behaviour.clone()
            } else if sandbox.has_missed_reads() {
                format!("{:?}", SystemTime::now())
            } else {
                String::new()
            };
            let uncut = Pieces::uncut(self.extent() + &unseen_inputs);
            self.context.reuse(&self.inputs).verdicts("plain-journal", uncut)
        };
        let skips_backtraces = self.cargo.skips_backtraces && has_woven_baseline;
        let cargo = Cargo { skips_backtraces, ..self.cargo.clone() };
        let builder = PlainBuilder { cargo, woven, cache_dir, sandbox, progress };
        let plain = Plain::start(builder, first_edits, verdicts, policy_of(job.options), health)?;
        self.observed.add(&plain.engine.inputs)?;
        Ok(plain)
    }
}

impl<'a> Language for Rust<'a> {
    type Woven = Woven<'a>;
    type Reference = Plain<'a>;

    fn inputs(&self) -> &NamedInputs {
        &self.inputs
    }

    fn extent(&self) -> String {
        format!("{:?}", self.cargo.packages.tested)
    }

    /// Unless the woven baseline is green, the plain engine runs one, which says whose fault a red is.
    fn run_baselines(&mut self, health: &mut TestHealth) -> Result<Baselines<Woven<'a>>> {
        let Context { job, cache_dir, progress, .. } = self.context;
        shim::install(&self.cargo.shims)?;
        let mut woven = None;
        if let Some(planned) = self.woven_copy.take() {
            let toolchain = self.cargo.toolchain;
            let start = |runtime| self.start_woven(planned, runtime, health);
            woven =
                Some(Runtime::build_beside(toolchain, &cache_dir.folder.join("runtime"), start)?);
        }
        let red_when_woven = woven.as_ref().and_then(|it| it.engine.red_when_woven().first());
        if woven.is_none() || red_when_woven.is_some() {
            self.plain =
                Some(progress.timed(Phase::Baseline, || self.start_plain(None, &[], health))?);
        }
        if let Some(note) = self.cargo.packages.note_on_left_out() {
            progress.note(&note);
        }
        if let Some(test) = red_when_woven {
            progress.note(&format!(
                "`{test}` is green only unwoven, so each survivor also gets a plain build"
            ));
        }
        let woven_binaries = woven.iter().flat_map(|it| &it.engine.binaries);
        let plain_binaries = self.plain.iter().flat_map(|it| &it.engine.binaries);
        let binaries = woven_binaries.chain(plain_binaries);
        if job.options.test_tool == TestTool::Nextest
            && let Some(note) = note_on_no_side_by_side(&Vec::from_iter(binaries.clone()))
        {
            progress.note(&note);
        }
        let tests = tests_of(binaries);
        let has_earlier_verdicts = match &woven {
            Some(woven) => !woven.engine.verdicts().is_empty(),
            None => self.plain.iter().any(|plain| !plain.engine.verdicts().is_empty()),
        };
        Ok(Baselines { woven, tests, findings: Vec::new(), has_earlier_verdicts })
    }

    fn start_reference(
        &mut self,
        woven: Option<Started<Woven<'a>>>,
        runs: usize,
        rechecked_first: &[&Mutant],
        scheduler: &mut Scheduler<'_>,
    ) -> Result<Started<Plain<'a>>> {
        let nearly_survived = HandOver::MayBeEvaluatedByATest { has_survived: true };
        let only_compile_fail = scheduler.tally.handed_over_for(&nearly_survived);
        let facts = woven.and_then(|woven| woven.engine.into_facts(only_compile_fail));
        let mutants = self.context.job.mutants;
        let open = Vec::from_iter(scheduler.tally.open().into_iter().map(|index| &mutants[index]));
        let mut to_build = open.clone();
        let mut long_loops = 0;
        if let Some(facts) = &facts {
            to_build.retain(|mutant| !facts.first_builds.has_refused(mutant));
            long_loops =
                to_build.iter().filter(|mutant| facts.first_builds.loops_long(mutant)).count();
        }
        let first_edits = to_build.get(..1).unwrap_or(rechecked_first);
        let mut plain = match self.plain.take() {
            Some(plain) => plain,
            None => self.start_plain(facts, first_edits, &mut scheduler.health)?,
        };
        let builds = runs - (open.len() - to_build.len());
        let copies = builds.div_ceil(BUILDS_PER_COPY).max(long_loops.div_ceil(LONG_LOOPS_PER_COPY));
        plain.workers.truncate(copies.max(1));
        plain.engine.find_unread(&mut plain.workers[0], open.into_iter())?;
        Ok(plain)
    }
}
