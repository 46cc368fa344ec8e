//! A job on Rust code: the woven engine first, and the plain engine for what that hands over.

use std::collections::BTreeSet;

use redden_model::{EngineKind, Phase};

use super::conditions::conditions;
use crate::engines::{
    Engine, Plain, PlainBuilder, PlainWorker, Route, Woven, WovenFacts, woven_files,
};
use crate::error::Result;
use crate::judge::TestHealth;
use crate::progress::Progress;
use crate::rust::{Cargo, Toolchain, shim, tests_of};
use crate::sandbox::{Sandbox, WorkCopy, Worker, os};
use crate::schedule::Scheduler;
use crate::store::{CacheDir, FinishedRunCache, IncrementalCache, UnchangedCache, digest};
use crate::{Job, Outcome, Survey};

/// Each copy starts with a cold build, which takes about so many mutants to earn back.
const MUTANTS_PER_COPY: usize = 6;

pub(super) struct RustJob<'a> {
    job: Job<'a>,
    cargo: Cargo<'a>,
    cache_dir: &'a CacheDir,
    sandbox: &'a Sandbox,
    progress: &'a Progress<'a>,
    /// Of all that a verdict can depend on: first less the Rust sources, and then with them.
    surroundings: String,
    everything: String,
    woven_copy: Option<WorkCopy>,
}

type StartedPlain<'a> = (Plain<'a>, Vec<PlainWorker<'a>>);

impl<'a> RustJob<'a> {
    pub(super) fn open(
        job: Job<'a>,
        toolchain: &'a Toolchain,
        cache_dir: &'a CacheDir,
        sandbox: &'a Sandbox,
        progress: &'a Progress<'a>,
    ) -> Result<Self> {
        let Job { project, options, .. } = job;
        let is_woven = options.engine == EngineKind::Woven && os::CAN_WEAVE;
        let (name, keep) =
            if is_woven { ("woven", woven_files(project)) } else { ("plain-0", BTreeSet::new()) };
        let folder = cache_dir.copy_folder(project, name);
        let copy = progress.timed(Phase::Copy, || WorkCopy::open(project, folder, &keep))?;
        copy.seed(&cache_dir.folder.join(name).join("target"), project)?;
        let packages = tested_packages(job);
        let surroundings = digest([
            &conditions(project, options),
            copy.mirror.data_digest(),
            &toolchain.identity(),
            &format!("{packages:?}"),
        ]);
        let sources =
            project.sources.iter().flat_map(|(file, source)| [file.as_str(), &source.text]);
        let everything = digest(sources.chain([&*surroundings]));
        let shims = cache_dir.folder.join("shims");
        let cargo = Cargo {
            project,
            options,
            toolchain,
            packages,
            shims,
            link_flags: Vec::new(),
            is_lean: false,
        };
        let woven_copy = is_woven.then_some(copy);
        Ok(Self { job, cargo, cache_dir, sandbox, progress, surroundings, everything, woven_copy })
    }

    /// Adds the green tests and the findings to `outcome` as soon as they are known.
    pub(super) fn judge(
        mut self,
        scheduler: &mut Scheduler<'_>,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let folder = self.cache_dir.folder.join("finished-runs");
        let finished = FinishedRunCache::open(&folder, &self.everything, self.job.options.fresh)?;
        if let Some((tests, findings)) = finished.baseline() {
            (outcome.tests, outcome.findings) = (tests.to_vec(), findings.to_vec());
            for (index, mutant) in self.job.mutants.iter().enumerate() {
                if let Some(judgement) = finished.recall(mutant) {
                    scheduler.tally.reuse(index, judgement.clone());
                }
            }
        }
        if scheduler.tally.open().is_empty() {
            return Ok(());
        }
        self.run_engines(scheduler, outcome)?;
        scheduler.report_health(outcome);
        for (index, judgement) in scheduler.tally.judged() {
            finished.remember(&self.job.mutants[index], judgement)?;
        }
        finished.remember_baseline(&outcome.tests, &outcome.findings)
    }

    fn run_engines(&mut self, scheduler: &mut Scheduler<'_>, outcome: &mut Outcome) -> Result<()> {
        let mut woven = self.start_woven(&mut scheduler.health)?;
        let plain =
            self.plain_baseline(woven.as_ref().map(|(woven, _)| woven), &mut scheduler.health)?;
        let binaries = woven
            .iter()
            .map(|(it, _)| &it.binaries)
            .chain(plain.iter().map(|(it, _)| &it.binaries));
        outcome.tests = tests_of(binaries.flatten());
        if let Some((woven, workers)) = &mut woven {
            self.progress.timed(Phase::Judge, || scheduler.run(woven, workers))?;
        }
        let open = scheduler.tally.open().len();
        if open == 0 || self.progress.is_over_budget() {
            return Ok(());
        }
        let facts = woven.and_then(|(woven, _)| woven.facts());
        self.progress.timed(Phase::Plain, || {
            let (plain, mut workers) = match plain {
                Some(started) => started,
                None => self.start_plain(facts, &mut scheduler.health)?,
            };
            workers.truncate(open.div_ceil(MUTANTS_PER_COPY));
            scheduler.run(&plain, &mut workers)
        })
    }

    pub(super) fn survey(mut self) -> Result<Survey> {
        let mut health = TestHealth::default();
        let woven = self.start_woven(&mut health)?.map(|(woven, _)| woven);
        let plain = self.plain_baseline(woven.as_ref(), &mut health)?;
        let mut survey = Survey {
            toolchain: self.cargo.toolchain.version.lines().next().unwrap_or_default().into(),
            tests: plain.map_or(0, |(plain, _)| tests_of(&plain.binaries).len()),
            findings: health.findings(),
            ..Survey::default()
        };
        let Some(woven) = woven else { return Ok(survey) };
        survey.tests = tests_of(&woven.binaries).len() + woven.red_when_woven().len();
        for mutant in self.job.mutants {
            let reason = match woven.route(mutant) {
                Route::HandOver(reason) => reason.to_string(),
                Route::Test { unless_killed: Some(reason), .. } => {
                    format!("if it survives, since {reason}")
                }
                Route::Test { .. } | Route::Decided(_) => continue,
            };
            *survey.handed_over.entry(reason).or_default() += 1;
        }
        Ok(survey)
    }

    fn start_woven(
        &mut self,
        health: &mut TestHealth,
    ) -> Result<Option<(Woven<'a>, Vec<Worker<'a>>)>> {
        shim::install(&self.cargo.shims)?;
        let Some(copy) = self.woven_copy.take() else { return Ok(None) };
        let (Job { project, options, mutants, .. }, folder) = (self.job, &self.cache_dir.folder);
        let link_flags = self.cargo.toolchain.runtime(&folder.join("runtime"))?;
        let cargo = Cargo { link_flags, is_lean: true, ..self.cargo.clone() };
        let journal = folder.join("woven-journal");
        let started =
            Woven::start(&cargo, mutants, copy, self.sandbox, self.progress, health, |observed| {
                IncrementalCache::open(&journal, project, options, &self.surroundings, observed)
            });
        started.map(Some)
    }

    /// Unless the woven baseline is green, the plain engine runs one, which says whose fault a red is.
    fn plain_baseline(
        &self,
        woven: Option<&Woven<'a>>,
        health: &mut TestHealth,
    ) -> Result<Option<StartedPlain<'a>>> {
        if woven.is_some_and(|woven| woven.red_when_woven().is_empty()) {
            return Ok(None);
        }
        let started = self.progress.timed(Phase::Baseline, || self.start_plain(None, health))?;
        if let Some(test) = woven.and_then(|woven| woven.red_when_woven().first()) {
            self.progress.note(&format!(
                "`{test}` is green only unwoven, so each survivor also gets a plain build"
            ));
        }
        Ok(Some(started))
    }

    /// After a green woven baseline the plain engine takes the same short cuts.
    fn start_plain(
        &self,
        woven: Option<WovenFacts>,
        health: &mut TestHealth,
    ) -> Result<StartedPlain<'a>> {
        let folder = self.cache_dir.folder.join("plain-journal");
        let cache = UnchangedCache::open(&folder, &self.everything, self.job.options.fresh)?;
        let builder = PlainBuilder {
            cargo: Cargo { is_lean: woven.is_some(), ..self.cargo.clone() },
            woven,
            cache_dir: self.cache_dir,
            sandbox: self.sandbox,
            progress: self.progress,
        };
        Plain::start(builder, cache, health)
    }
}

/// The members whose tests count.
fn tested_packages(Job { project, mutants, options, .. }: Job<'_>) -> BTreeSet<&str> {
    let files: BTreeSet<_> = mutants.iter().map(|mutant| &mutant.file).collect();
    let sources = files.into_iter().filter_map(|file| project.sources.get(file));
    match &options.test_packages[..] {
        [] => sources.flat_map(|source| &source.tested_by).map(String::as_str).collect(),
        named => named.iter().map(String::as_str).collect(),
    }
}
