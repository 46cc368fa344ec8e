//! A job on Rust code: the woven engine, the plain engine for what that hands over, and the recheck.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use redden_model::{EngineKind, Phase, Recheck, Rechecked, SurvivalCause, Verdict, count};
use redden_project::PlannedCopy;

use super::Facilities;
use super::conditions::named_inputs;
use crate::activity::Stage;
use crate::engines::{
    Engine, HandOver, Plain, PlainBuilder, PlainWorker, Route, Woven, WovenFacts, WovenSetup,
    policy_of, woven_files,
};
use crate::error::Result;
use crate::judge::{Policy, TestHealth};
use crate::recheck::Rechecker;
use crate::rust::{Cargo, Packages, Runtime, Toolchain, hints, shim, tests_of};
use crate::sandbox::{WorkCopy, Worker};
use crate::schedule::Scheduler;
use crate::store::{
    ChangedInputs, FinishedRunCache, Journals, NamedInputs, ObservedInputs, Overturned,
    UnchangedCache, digest,
};
use crate::{Job, Outcome, Survey};

/// Each copy starts with a cold build, which takes about so many builds to earn back.
const BUILDS_PER_COPY: usize = 6;

pub(super) struct RustJob<'a> {
    job: Job<'a>,
    facilities: Facilities<'a>,
    cargo: Cargo<'a>,
    policy: Policy,
    recheck: Recheck,
    /// Of all that a verdict can depend on: first less the Rust sources, and then with them.
    all_but_sources: String,
    all_inputs: String,
    inputs: NamedInputs,
    /// Since the last run, until the user has been told.
    changed: ChangedInputs,
    observed: ObservedInputs,
    /// It is made only if some mutant has to be judged.
    woven_copy: Option<PlannedCopy>,
}

type StartedPlain<'a> = (Plain<'a>, Vec<PlainWorker<'a>>);
type StartedWoven<'a> = (Woven<'a>, Vec<Worker<'a>>);

impl<'a> RustJob<'a> {
    pub(super) fn open(
        job: Job<'a>,
        toolchain: &'a Toolchain,
        facilities: Facilities<'a>,
    ) -> Result<Self> {
        let (Job { project, options, .. }, cache_dir) = (job, facilities.cache_dir);
        let is_woven = options.engine == EngineKind::Woven;
        let cargo = Cargo {
            packages: Packages::of(job),
            shims: cache_dir.folder.join("shims"),
            runtime: None,
            caps_lints: true,
            skips_backtraces: is_woven && !hints::tests_backtraces(project),
            project,
            options,
            toolchain,
        };
        if let Some(note) = cargo.packages.note_on_features(&options.cargo_args) {
            facilities.progress.note(&note);
        }
        let (name, keep) =
            if is_woven { ("woven", woven_files(project)) } else { ("plain-0", BTreeSet::new()) };
        let name = cargo.copy_name(name);
        let copy = facilities
            .progress
            .timed(Phase::Copy, || cache_dir.plan_copy(project, &name, &keep))?;
        let observed = ObservedInputs::open(&cache_dir.folder, &project.origin)?;
        let mut inputs = named_inputs(project, options, copy.data_digests());
        inputs.add("an input that an earlier run was seen to read", observed.generation());
        inputs.add("the toolchain or cargo's settings", &toolchain.identity());
        inputs.add("the packages that are built", &format!("{:?}", cargo.packages.built));
        Ok(Self {
            all_but_sources: inputs.digest_of_others(),
            all_inputs: digest([inputs.digest_of_all(), format!("{:?}", cargo.packages.tested)]),
            changed: ChangedInputs::default(),
            inputs,
            policy: policy_of(options),
            recheck: options.recheck,
            woven_copy: is_woven.then_some(copy),
            job,
            facilities,
            cargo,
            observed,
        })
    }

    /// Adds the green tests and the findings to `outcome` as soon as they are known.
    pub(super) fn judge(
        mut self,
        scheduler: &mut Scheduler<'_>,
        outcome: &mut Outcome,
    ) -> Result<Rechecked> {
        // A job on another revision is not the user's last run.
        if self.job.project.root == self.job.project.origin {
            let changed = self.inputs.store(self.facilities.cache_dir, "Rust")?;
            self.changed = if self.job.options.fresh { ChangedInputs::default() } else { changed };
        }
        let folder = self.facilities.cache_dir.folder.join("finished-runs");
        let finished = FinishedRunCache::open(&folder, &self.all_inputs, self.job.options.fresh)?;
        let overturned = self.overturned()?;
        // To recheck a verdict takes the baseline that it came from.
        if let Some((tests, findings)) =
            finished.baseline().filter(|_| self.recheck != Recheck::All)
        {
            (outcome.tests, outcome.findings) = (tests.to_vec(), findings.to_vec());
            for (index, mutant) in self.job.mutants.iter().enumerate() {
                // Another command, with a cache of its own, may have overturned it since.
                if let Some(judgement) = finished.recall(mutant)
                    && !(judgement.engine == Some(EngineKind::Woven) && overturned.holds(mutant))
                {
                    scheduler.tally.reuse(index, judgement.clone());
                }
            }
        }
        if scheduler.tally.open().is_empty() {
            return Ok(Rechecked::default());
        }
        let rechecked = self.run_engines(&overturned, scheduler, outcome)?;
        scheduler.report_health(outcome);
        for (index, judgement, _) in scheduler.tally.judged() {
            finished.remember(&self.job.mutants[index], judgement)?;
        }
        finished.remember_baseline(&outcome.tests, &outcome.findings).map(|()| rechecked)
    }

    fn run_engines(
        &mut self,
        overturned: &Overturned,
        scheduler: &mut Scheduler<'_>,
        outcome: &mut Outcome,
    ) -> Result<Rechecked> {
        let progress = self.facilities.progress;
        let mut woven = self.start_woven(overturned, &mut scheduler.health)?;
        let plain =
            self.plain_baseline(woven.as_ref().map(|(woven, _)| woven), &mut scheduler.health)?;
        self.facilities.sandbox.end_baseline();
        let binaries = woven
            .iter()
            .map(|(it, _)| &it.binaries)
            .chain(plain.iter().map(|(it, _)| &it.binaries));
        outcome.tests = tests_of(binaries.flatten());
        let (mut rechecker, mut build_time) = (None, Duration::ZERO);
        if let Some((woven, workers)) = &mut woven {
            self.announce(woven, &scheduler.tally.open());
            progress.timed(Phase::Judge, || scheduler.run(woven, workers))?;
            rechecker = Some(Rechecker::new(self.recheck, self.job.mutants, woven, scheduler))
                .filter(|it| it.builds() > 0);
            build_time = woven.plain_build_time();
        }
        let nearly_survived = HandOver::MayBeEvaluatedByATest { has_survived: true };
        let only_compile_fail = scheduler.tally.handed_over_for(&nearly_survived);
        let facts = woven.and_then(|(woven, _)| woven.into_facts(only_compile_fail));
        let open = scheduler.tally.open().len();
        let builds = open + rechecker.as_ref().map_or(0, Rechecker::builds);
        if builds == 0 || progress.is_over_budget() {
            return Ok(Rechecked::default());
        }
        let mut started = Instant::now();
        let start_and_judge = || {
            let (mut plain, mut workers) = match plain {
                Some(plain) => plain,
                None => self.start_plain(facts, &mut scheduler.health)?,
            };
            workers.truncate(builds.div_ceil(BUILDS_PER_COPY));
            progress.activity.expect_builds(builds - open, build_time);
            progress.activity.begin(Stage::Rebuilding(open));
            let (mutants, mut first) = (self.job.mutants, scheduler.tally.open());
            plain.find_unread(&mut workers[0], first.iter().map(|&index| &mutants[index]))?;
            // The unread ones go together, since a build between two checks costs another.
            first.retain(|&index| plain.is_unread(&mutants[index]));
            scheduler.run_on(&plain, &mut workers, &first)?;
            scheduler.run(&plain, &mut workers).map(|()| (plain, workers))
        };
        let (plain, mut workers) = if open == 0 {
            start_and_judge()?
        } else {
            progress.timed(Phase::Plain, start_and_judge)?
        };
        let Some(mut rechecker) = rechecker else { return Ok(Rechecked::default()) };
        if open > 0 {
            started = Instant::now();
        }
        progress.activity.begin(Stage::Rechecking);
        let result = rechecker.run(&plain, &mut workers, scheduler, overturned, progress);
        outcome.findings.append(&mut rechecker.findings);
        rechecker.counts.seconds = started.elapsed().as_secs_f64();
        result.map(|()| rechecker.counts)
    }

    /// Says how many of the `open` mutants are known to need a build, and starts the estimate.
    fn announce(&self, woven: &Woven<'_>, open: &[usize]) {
        let progress = self.facilities.progress;
        let routes = open.iter().map(|&index| woven.route(&self.job.mutants[index]));
        let handed_over = routes.filter(|route| matches!(route, Route::HandOver(_))).count();
        if handed_over > 0 {
            progress.note(&format!(
                "a build of its own is needed for {handed_over} of {}; `cargo redden doctor` says why",
                count(open.len(), "mutant")
            ));
        }
        let rechecks = self.recheck.rounds().map_or(open.len(), |it| it.saturating_mul(2));
        let builds = handed_over + rechecks.min(open.len() - handed_over);
        progress.activity.expect_builds(builds, woven.plain_build_time());
        progress.activity.begin(Stage::Judging(open.len() - handed_over));
    }

    fn explain_reuse(&mut self, reuses_some: bool) {
        if let Some(note) = std::mem::take(&mut self.changed).note(reuses_some) {
            self.facilities.progress.note(&note);
        }
    }

    pub(super) fn survey(mut self) -> Result<Survey> {
        let (mut health, overturned) = (TestHealth::default(), self.overturned()?);
        let woven = self.start_woven(&overturned, &mut health)?.map(|(woven, _)| woven);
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
                Route::HandOver(reason) => Some(reason.to_string()),
                Route::Decided(verdict) => {
                    woven.hand_over_after(mutant, &verdict).map(|it| it.to_string())
                }
                Route::Test(_) => woven
                    .hand_over_after(mutant, &Verdict::survived(SurvivalCause::Reached))
                    .map(|reason| format!("if it survives, since {reason}")),
            };
            if let Some(reason) = reason {
                *survey.handed_over.entry(reason).or_default() += 1;
            }
        }
        Ok(survey)
    }

    fn overturned(&self) -> Result<Overturned> {
        Overturned::open(&self.facilities.cache_dir.folder.join("overturned"))
    }

    fn start_woven<'w>(
        &mut self,
        overturned: &'w Overturned,
        health: &mut TestHealth,
    ) -> Result<Option<StartedWoven<'w>>>
    where
        'a: 'w,
    {
        shim::install(&self.cargo.shims)?;
        let Some(planned) = self.woven_copy.take() else { return Ok(None) };
        let Job { project, options, mutants, .. } = self.job;
        let Facilities { cache_dir, sandbox, progress } = self.facilities;
        let copy =
            progress.timed_again(Phase::Copy, || WorkCopy::make(project, cache_dir, planned))?;
        // The copy of another revision starts from the builds of the working tree's.
        copy.seed(&cache_dir.folder.join(self.cargo.copy_name("woven")).join("target"), project)?;
        let runtime = Runtime::build(self.cargo.toolchain, &cache_dir.folder.join("runtime"))?;
        let setup = WovenSetup {
            cargo: self.cargo.clone(),
            policy: self.policy,
            runtime,
            copy,
            overturned,
            sandbox,
            journals: Journals {
                folder: cache_dir.folder.clone(),
                all_but_sources: self.all_but_sources.clone(),
                is_fresh: options.fresh,
            },
        };
        let (woven, workers) = Woven::start(setup, mutants, progress, health)?;
        self.observed.add(&woven.inputs)?;
        self.explain_reuse(woven.has_earlier_verdicts());
        Ok(Some((woven, workers)))
    }

    /// Unless the woven baseline is green, the plain engine runs one, which says whose fault a red is.
    fn plain_baseline(
        &mut self,
        woven: Option<&Woven<'_>>,
        health: &mut TestHealth,
    ) -> Result<Option<StartedPlain<'a>>> {
        if woven.is_some_and(|woven| woven.red_when_woven().is_empty()) {
            return Ok(None);
        }
        let progress = self.facilities.progress;
        let started = progress.timed(Phase::Baseline, || self.start_plain(None, health))?;
        if let Some(test) = woven.and_then(|woven| woven.red_when_woven().first()) {
            progress.note(&format!(
                "`{test}` is green only unwoven, so each survivor also gets a plain build"
            ));
        }
        Ok(Some(started))
    }

    /// After a green woven baseline the plain engine takes the same short cuts.
    fn start_plain(
        &mut self,
        woven: Option<WovenFacts>,
        health: &mut TestHealth,
    ) -> Result<StartedPlain<'a>> {
        let Facilities { cache_dir, sandbox, progress } = self.facilities;
        let cache = UnchangedCache::open(
            &cache_dir.folder.join("plain-journal"),
            &self.all_inputs,
            self.job.options.fresh,
        )?;
        if cache.is_empty() {
            self.explain_reuse(false);
        }
        let skips_backtraces = self.cargo.skips_backtraces && woven.is_some();
        let cargo = Cargo { skips_backtraces, ..self.cargo.clone() };
        let builder = PlainBuilder { cargo, woven, cache_dir, sandbox, progress };
        let (plain, workers) = Plain::start(builder, cache, self.policy, health)?;
        self.observed.add(&plain.inputs)?;
        Ok((plain, workers))
    }
}
