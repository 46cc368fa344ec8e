//! The one pipeline, for every language: reuse, the woven engine, the reference engine, the recheck.

use std::time::{Duration, Instant};

use redden_model::{
    Event, Finding, Judgement, Mutant, Phase, Rechecked, Stage, SurvivalCause, Test, Verdict, count,
};

use crate::engines::{
    Engine, HandOver, LikelyVerdict, ReferenceEngine, Route, Started, WovenEngine,
};
use crate::error::Result;
use crate::judge::{self, TestHealth};
use crate::progress::Progress;
use crate::recheck::{Rechecker, Sample};
use crate::sandbox::Sandbox;
use crate::schedule::Scheduler;
use crate::store::{CacheDir, ChangedInputs, FinishedRun, NamedInputs, Overturned, Pieces, Reuse};
use crate::{Job, Outcome, Survey};

/// What a job on one language works with from start to end.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) job: Job<'a>,
    pub(super) cache_dir: &'a CacheDir,
    pub(super) sandbox: &'a Sandbox,
    pub(super) progress: &'a Progress<'a>,
    pub(super) overturned: &'a Overturned,
}

impl<'a> Context<'a> {
    pub(super) fn reuse(&self, inputs: &'a NamedInputs) -> Reuse<'a> {
        let stand_ins = &self.sandbox.stand_ins;
        Reuse { cache_folder: &self.cache_dir.folder, inputs, stand_ins, options: self.job.options }
    }
}

/// Rust, or one suite. It only names its inputs and starts its engines.
pub(super) trait Language {
    type Woven: WovenEngine;
    type Reference: ReferenceEngine;

    fn inputs(&self) -> &NamedInputs;

    /// What the job's own mutants decide about its baseline, such as the packages that are tested.
    fn extent(&self) -> String;

    /// Builds what it must, and sees that the tests are green with no mutant.
    fn run_baselines(&mut self, health: &mut TestHealth) -> Result<Baselines<Self::Woven>>;

    /// The reference engine may take over what the woven one has. It gets about so many `runs`:
    /// those of the open mutants, and then one of the edits that are `rechecked_first`.
    fn start_reference(
        &mut self,
        woven: Option<Started<Self::Woven>>,
        runs: usize,
        rechecked_first: &[&Mutant],
        scheduler: &mut Scheduler<'_>,
    ) -> Result<Started<Self::Reference>>;
}

pub(super) struct Baselines<Woven: Engine> {
    /// `None` if the user has asked for the reference engine alone, or nothing can be woven.
    pub(super) woven: Option<Started<Woven>>,
    /// The tests that are green.
    pub(super) tests: Vec<Test>,
    pub(super) findings: Vec<Finding>,
    /// Whether the first engine has verdicts of an earlier job that may still stand.
    pub(super) has_earlier_verdicts: bool,
}

/// The woven verdicts on which the reference engine has yet to be heard.
#[derive(Default)]
struct LeftOver<'a> {
    /// Those that have had no last run.
    survivors: Vec<usize>,
    sample: Sample<'a>,
}

/// Adds the green tests and the findings to `outcome` as soon as they are known.
pub(super) fn judge<L: Language>(
    mut language: L,
    context: Context<'_>,
    scheduler: &mut Scheduler<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let job = context.job;
    let changed = changes_since_last_run(language.inputs(), context)?;
    let uncut = Pieces::uncut(language.extent());
    let finished = context.reuse(language.inputs()).finished_run(&uncut)?;
    if let Some(finished) = &finished {
        take_over(finished, context, scheduler, outcome);
    }
    if scheduler.tally.open().is_empty() {
        return Ok(());
    }

    let mut baselines = language.run_baselines(&mut scheduler.health)?;
    context.sandbox.end_baseline();
    if let Some(note) = context.sandbox.note_on_refusals() {
        context.progress.note(&job.project.secrets().mask(&note));
    }
    outcome.tests = baselines.tests;
    outcome.findings.append(&mut baselines.findings);
    // Unwoven, earlier verdicts are those of this very code, whatever the last run had.
    let is_worth_a_note = baselines.woven.is_some() || !baselines.has_earlier_verdicts;
    if is_worth_a_note && let Some(note) = changed.note(baselines.has_earlier_verdicts) {
        context.progress.note(&note);
    }

    let mut left = LeftOver::default();
    if let Some(woven) = &mut baselines.woven {
        left.survivors = judge_woven::<L>(woven, context, scheduler)?;
        left.sample = Sample::new(
            job,
            &woven.engine,
            &mut scheduler.tally,
            context.overturned,
            context.reuse(language.inputs()),
            L::Reference::MOST_EDITS,
        )?;
    }
    judge_the_rest(language, baselines.woven, left, context, scheduler, outcome)?;

    scheduler.report_health(outcome);
    let Some(finished) = finished else { return Ok(()) };
    // Where reads were missed, only the next baseline can show that the inputs are as they were. Nor
    // can anything else show that a refused folder still has no stand-in.
    if context.sandbox.has_missed_reads() || !context.sandbox.refused_folders().is_empty() {
        return Ok(());
    }
    for (index, judgement, _) in scheduler.tally.judged() {
        finished.remember(&job.mutants[index], judgement)?;
    }
    finished.remember_baseline(&outcome.tests, &outcome.findings)
}

fn changes_since_last_run(inputs: &NamedInputs, context: Context<'_>) -> Result<ChangedInputs> {
    let Job { project, options, .. } = context.job;
    // A job on another revision is not the user's last run.
    if project.root != project.origin {
        return Ok(ChangedInputs::default());
    }
    let changed = inputs.store(context.cache_dir)?;
    Ok(if options.fresh { ChangedInputs::default() } else { changed })
}

/// The short cut before any build, for a job whose inputs are all as they were.
fn take_over(
    finished: &FinishedRun,
    context: Context<'_>,
    scheduler: &Scheduler<'_>,
    outcome: &mut Outcome,
) {
    let Some((tests, findings)) = finished.baseline() else { return };
    outcome.tests = tests.to_vec();
    outcome.findings = findings.to_vec();
    for (index, mutant) in context.job.mutants.iter().enumerate() {
        if let Some(judgement) = finished.recall(mutant, context.overturned) {
            scheduler.tally.reuse(index, judgement.clone());
        }
    }
}

/// Gives the survivors that have had no last run.
fn judge_woven<L: Language>(
    woven: &mut Started<L::Woven>,
    context: Context<'_>,
    scheduler: &mut Scheduler<'_>,
) -> Result<Vec<usize>> {
    let Context { job, progress, .. } = context;
    let open = scheduler.tally.open();
    let routes = open.iter().map(|&index| woven.engine.route(&job.mutants[index]));
    let handed_over = routes.filter(|route| matches!(route, Route::HandOver(_))).count();
    if handed_over > 0 {
        progress.note(&format!(
            "{} is needed for {handed_over} of {}; `cargo redden doctor` says why",
            L::Reference::ONE_RUN,
            count(open.len(), "mutant")
        ));
    }
    let switched = open.len() - handed_over;
    let rechecks = job.options.recheck.builds().unwrap_or(switched);
    let later_runs = handed_over + rechecks.min(switched);
    let each = woven.engine.time_of_a_reference_run();
    progress.emit(Event::RunsAhead { runs: later_runs, each });
    progress.begin(Stage::Judging(switched));

    let health_before = scheduler.health.clone();
    progress.timed(Phase::Judge, || scheduler.run(&woven.engine, &mut woven.workers))?;
    if !L::Woven::DECIDES_WHAT_IS_FLAKY {
        scheduler.health = health_before;
    }
    // A recalled verdict is among these, since tests that it does not rest on may have changed.
    let mut verdicts = Vec::new();
    for (index, judgement, _) in scheduler.tally.judged() {
        if open.binary_search(&index).is_ok() {
            let mutant = &job.mutants[index];
            verdicts.push(LikelyVerdict { index, mutant, verdict: &judgement.verdict });
        }
    }
    let survivors = verdicts.iter().filter(|it| it.verdict.is_survivor()).map(|it| it.index);
    let survivors = if woven.engine.shares_last_runs() { Vec::new() } else { survivors.collect() };
    let doubted = progress.timed_again(Phase::Judge, || {
        woven.engine.doubted_reds(&mut woven.workers, &verdicts, progress)
    })?;
    for index in doubted {
        scheduler.tally.reopen(index, HandOver::NotRedInOrder);
    }
    // To start the reference engine only for these would cost a build.
    for index in scheduler.tally.open() {
        if let Some(verdict) = woven.engine.earlier_refusal(&job.mutants[index]) {
            let engine = Some(L::Reference::KIND);
            scheduler.tally.reuse(index, Judgement { engine, ..verdict.clone().into() });
        }
    }
    Ok(survivors)
}

/// Has the reference engine give survivors their last runs, judge what is still open, and recheck.
fn judge_the_rest<L: Language>(
    mut language: L,
    woven: Option<Started<L::Woven>>,
    left: LeftOver<'_>,
    context: Context<'_>,
    scheduler: &mut Scheduler<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let Context { job, progress, overturned, .. } = context;
    let LeftOver { survivors, mut sample } = left;
    let runs = scheduler.tally.open().len() + sample.runs();
    // Survivors were begun within the budget, and are no survivors without their last runs.
    if survivors.is_empty() && (runs == 0 || progress.is_over_budget()) {
        return Ok(());
    }
    let run_time = woven.as_ref().map_or(Duration::ZERO, |it| it.engine.time_of_a_reference_run());
    let is_only_for_the_recheck = survivors.is_empty() && scheduler.tally.open().is_empty();
    let rechecked_first = sample.first_survivors();
    let has_told_its_phase = woven.is_some() && L::Reference::PHASE == Phase::Judge;
    let start_and_judge = || -> Result<_> {
        let mut reference = language.start_reference(woven, runs, &rechecked_first, scheduler)?;
        let Started { engine, workers } = &mut reference;
        if !survivors.is_empty() {
            let sampled = if progress.is_over_budget() { None } else { sample.lone_survivor() };
            let word = scheduler.run_last_as_plain_edits(engine, workers, &survivors, sampled)?;
            sample.take_in(&word);
        }
        let mut open = scheduler.tally.open();
        progress.emit(Event::RunsAhead { runs: sample.runs(), each: run_time });
        progress.begin(L::Reference::stage(open.len()));
        open.sort_by_key(|&index| !engine.comes_first(&job.mutants[index]));
        scheduler.run_on(engine, workers, &open)?;
        Ok(reference)
    };
    let mut recheck_began = Instant::now();
    let mut reference = if is_only_for_the_recheck {
        start_and_judge()?
    } else {
        let reference = if has_told_its_phase {
            progress.timed_again(Phase::Plain, start_and_judge)?
        } else {
            progress.timed(L::Reference::PHASE, start_and_judge)?
        };
        recheck_began = Instant::now();
        reference
    };
    if sample.is_empty() {
        return Ok(());
    }
    progress.begin(Stage::Rechecking);
    let mut rechecker = Rechecker::new(sample);
    let result = rechecker.run(&mut reference, scheduler, overturned, progress);
    outcome.findings.append(&mut rechecker.findings);
    let seconds = recheck_began.elapsed().as_secs_f64();
    outcome.timings.rechecked = Some(Rechecked { seconds, ..rechecker.counts });
    result
}

/// Runs the baselines, and adds to `survey` what the woven engine would hand over.
pub(super) fn survey<L: Language>(
    mut language: L,
    context: Context<'_>,
    survey: &mut Survey,
) -> Result<()> {
    let mut health = TestHealth::default();
    let baselines = language.run_baselines(&mut health)?;
    survey.tests += baselines.tests.len();
    survey.test_names.extend(baselines.tests.iter().map(|test| test.name.clone()));
    survey.findings.extend(baselines.findings.into_iter().chain(health.findings()));
    let Some(Started { engine: woven, .. }) = baselines.woven else { return Ok(()) };
    for mutant in context.job.mutants {
        let route = woven.route(mutant);
        let is_loaded = match &route {
            Route::Test(scope) => !judge::plan(woven.baseline(), *scope).batches.is_empty(),
            Route::HandOver(reason) => *reason == HandOver::RunsBeforeTests,
            Route::Decided(_) => false,
        };
        if is_loaded {
            survey.loaded_files.insert(mutant.file.clone());
        }
        let reason = match route {
            Route::HandOver(reason) => Some(reason.to_string()),
            Route::Decided(verdict) => {
                woven.hand_over_after(mutant, &verdict).map(|reason| reason.to_string())
            }
            Route::Test(_) => woven
                .hand_over_after(mutant, &Verdict::survived(SurvivalCause::Reached))
                .map(|reason| format!("if it survives, since {reason}")),
        };
        if let Some(reason) = reason {
            *survey.handed_over.entry(reason).or_default() += 1;
        }
    }
    Ok(())
}
