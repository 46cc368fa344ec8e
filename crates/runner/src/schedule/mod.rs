//! Shares a job's mutants out among an engine's workers, until every kill can be trusted.

mod last_runs;
mod more_chances;
mod tally;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use redden_model::{
    EngineKind, Event, InconclusiveCause, Judgement, Mutant, Stage, SurvivalCause, TestName,
    Verdict,
};
use tracing::{debug, debug_span};

use self::last_runs::Awaiting;
pub(crate) use self::tally::Tally;
use crate::engines::{Activation, Engine, HandOver, Route};
use crate::error::{Error, Result};
use crate::judge::{self, BinaryId, Decision, Scope, TestHealth, TestRunner, Threads};
use crate::parallel::locked;
use crate::progress::Progress;
use crate::store::Recalled;
use crate::{Detail, Options, Outcome, parallel};

pub(crate) struct Scheduler<'a> {
    mutants: &'a [Mutant],
    options: &'a Options,
    progress: &'a Progress<'a>,
    pub(crate) tally: Tally<'a>,
    pub(crate) health: TestHealth,
    /// By index, the survivors of a woven engine that the reference engine has judged otherwise in
    /// their last runs. They are open again, and keep those decisions.
    decided: Mutex<HashMap<usize, Awaiting<'a>>>,
}

/// What the reference engine's last runs have shown of a woven engine's survivors.
pub(crate) struct LastWord {
    /// The survivors that do not stand, and are open again.
    pub(crate) reopened: Vec<usize>,
    pub(crate) rechecked: Option<EarlyRecheck>,
}

/// The run that the recheck's first survivor has had beside the last runs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct EarlyRecheck {
    pub(crate) index: usize,
    pub(crate) is_green: bool,
}

/// How long mutants are begun before their killers are checked. An interruption loses no more.
const ROUND: Duration = Duration::from_secs(60);
/// Last runs that take more seconds wait for later rounds, whose survivors can then share them.
const LAST_RUN_SECONDS: f64 = 6.0;

/// What a round has made of one mutant.
enum Step<'a> {
    /// The round was over before its turn.
    Postponed,
    /// It has a verdict, or is handed over, or the budget is spent.
    Done,
    /// It has a verdict that rests on a red, which is stored only once that has been checked.
    Unchecked(Box<Decision>),
    Awaiting(Box<Awaiting<'a>>),
}

impl<'a> Scheduler<'a> {
    pub(crate) fn new(
        mutants: &'a [Mutant],
        options: &'a Options,
        progress: &'a Progress<'a>,
    ) -> Self {
        let tally = Tally::new(mutants, Some(progress));
        let health = TestHealth::default();
        Self { mutants, options, progress, tally, health, decided: Mutex::default() }
    }

    /// Judges the mutants that have no verdict yet. Those that the engine hands over stay open.
    pub(crate) fn run<E: Engine>(&mut self, engine: &E, workers: &mut [E::Worker]) -> Result<()> {
        let mut open = self.tally.open();
        open.sort_by_cached_key(|&at| !engine.comes_first(&self.mutants[at]));
        // After an edit, the user waits for the survivors of what they have just written.
        open.sort_by_cached_key(|&at| !engine.verdicts().is_in_edited_code(&self.mutants[at]));
        // A survivor is told only after its last run, which it would otherwise share with the rest.
        let (awaited, rest): (Vec<_>, Vec<_>) =
            open.into_iter().partition(|&at| self.options.awaited.contains(&self.mutants[at].id));
        self.run_on(engine, workers, &awaited)?;
        self.run_on(engine, workers, &rest)
    }

    /// Judges mutants that have a verdict again, and leaves the tally as it is.
    pub(crate) fn second_opinions<E: Engine>(
        &mut self,
        engine: &E,
        workers: &mut [E::Worker],
        indices: &[usize],
    ) -> Result<Vec<Option<Judgement>>> {
        let first = std::mem::replace(&mut self.tally, Tally::new(self.mutants, None));
        let result = self.run_on(engine, workers, indices);
        let second = std::mem::replace(&mut self.tally, first);
        result.map(|()| indices.iter().map(|&index| second.judgement(index)).collect())
    }

    /// As [`Self::run`], for some of them.
    pub(crate) fn run_on<E: Engine>(
        &mut self,
        engine: &E,
        workers: &mut [E::Worker],
        given: &[usize],
    ) -> Result<()> {
        let tests = &engine.baseline().tests;
        let mut open = given.to_vec();
        let mut checked = BTreeSet::new();
        let mut awaiting = Vec::new();
        let mut controlled = BTreeSet::new();
        while !open.is_empty() {
            let steps = self.judge_round(engine, workers, &open)?;
            let mut postponed = Vec::new();
            let mut unchecked = Vec::new();
            for (&index, step) in open.iter().zip(steps) {
                match step {
                    Step::Postponed => postponed.push(index),
                    Step::Unchecked(decision) => unchecked.push((index, *decision)),
                    Step::Awaiting(mutant) => awaiting.push(*mutant),
                    Step::Done => {}
                }
            }
            let are_quick = last_runs::estimate(engine, &awaiting).seconds < LAST_RUN_SECONDS;
            if postponed.is_empty() || are_quick {
                unchecked.extend(self.run_last(engine, workers, std::mem::take(&mut awaiting))?);
            }
            let mut withdrawn = self.check_threads(engine, workers, &unchecked, &mut controlled)?;
            let killers = &self.tally.new_killers(given) - &checked;
            let newly_exclusive = self.check_killers(engine, workers, &killers)?;
            checked.extend(killers);
            withdrawn.extend(self.tally.withdraw(given, |test| {
                newly_exclusive.contains(test) || self.health.is_flaky(test)
            }));
            for (index, decision) in
                unchecked.iter().filter(|(index, _)| !withdrawn.contains(index))
            {
                engine.verdicts().remember(&self.mutants[*index], tests, decision)?;
            }
            open = withdrawn.iter().copied().chain(postponed).collect();
            for &index in &withdrawn {
                engine.verdicts().withdraw(&self.mutants[index]);
            }
        }
        Ok(())
    }

    /// Gives these mutants their last runs and their verdicts, even once the budget is spent: they
    /// were begun before. Gives the decisions, which have yet to be stored.
    fn run_last<E: Engine>(
        &mut self,
        engine: &E,
        workers: &mut [E::Worker],
        mut awaiting: Vec<Awaiting<'a>>,
    ) -> Result<Vec<(usize, Decision)>> {
        // A kill by chance is cheaper to find here than by halving the runs of whole binaries.
        more_chances::run(engine, workers, &self.health, &mut awaiting)?;
        last_runs::run(engine, workers, &self.health, &mut awaiting, None, &|| {})?;
        let mut decisions = Vec::new();
        for Awaiting { index, mutant, mut decision, time, .. } in awaiting {
            self.health.add_suspects(std::mem::take(&mut decision.suspects));
            if let Route::Test(scope) = engine.route(mutant) {
                self.announce(engine, &mut workers[0], index, &mut decision, scope, time)?;
            }
            decisions.push((index, decision));
        }
        Ok(decisions)
    }

    /// Gives their last runs to survivors of a woven engine that cannot run the tests as the user
    /// does. The one that the recheck has `sampled` is rechecked beside them.
    pub(crate) fn run_last_as_plain_edits<E: Engine>(
        &mut self,
        reference: &E,
        workers: &mut [E::Worker],
        survivors: &[usize],
        sampled: Option<usize>,
    ) -> Result<LastWord> {
        let mut awaiting = Vec::new();
        for &index in survivors {
            let judgement = self.tally.judgement(index).expect("a survivor has a verdict");
            awaiting.push(Awaiting {
                index,
                mutant: &self.mutants[index],
                reached_by: judgement.reached_by.into_iter().collect(),
                decision: Decision::without_tests(judgement.verdict),
                batches: judge::last_runs_of_a_plain_edit(&reference.baseline().tests),
                time: Duration::ZERO,
            });
        }
        let runs = last_runs::estimate(reference, &awaiting).runs;
        self.progress.begin(Stage::RunningSurvivors(runs));
        let progress = self.progress;
        let place = survivors.iter().position(|&index| Some(index) == sampled);
        let advance = || progress.advance();
        let is_green =
            last_runs::run(reference, workers, &self.health, &mut awaiting, place, &advance)?;
        for &index in survivors {
            // One that was red by itself is no survivor until the recheck has judged it again.
            self.tally.set_awaiting_last_runs(index, Some(index) == sampled && !is_green);
        }
        let rechecked = place.map(|at| EarlyRecheck { index: survivors[at], is_green });
        awaiting.retain(|it| !it.decision.verdict.is_survivor());
        let reopened = Vec::from_iter(awaiting.iter().map(|doubted| doubted.index));
        for doubted in awaiting {
            self.tally.reopen(doubted.index, HandOver::RedUnderTheCommand);
            locked(&self.decided).insert(doubted.index, doubted);
        }
        Ok(LastWord { reopened, rechecked })
    }

    /// Runs with no mutant each binary that was red only with threads, unless it is `controlled`
    /// already. Takes back the verdicts that rest on one that is then red too, and gives their mutants.
    fn check_threads<E: Engine>(
        &mut self,
        engine: &E,
        workers: &mut [E::Worker],
        decisions: &[(usize, Decision)],
        controlled: &mut BTreeSet<BinaryId>,
    ) -> Result<BTreeSet<usize>> {
        let tests = &engine.baseline().tests;
        let mut withdrawn = BTreeSet::new();
        for (index, decision) in decisions {
            let Some(id) = decision.red_with_threads else { continue };
            if controlled.insert(id) {
                let runner = &mut *unmutated(engine, &mut workers[0])?;
                if !judge::is_steady_with_threads(tests, id, &self.health, engine.policy(), runner)?
                {
                    self.health.mark_unsteady_with_threads(&tests[id]);
                    self.progress.note(&format!(
                        "the tests of {} can fail with no mutant when they run side by side, so they \
                         run on one thread; if you run them so too, pass `-- --test-threads=1`",
                        tests[id].name
                    ));
                }
            }
            if self.health.threads_of(&tests[id]) == Threads::One {
                self.tally.take_back(*index);
                withdrawn.insert(*index);
            }
        }
        Ok(withdrawn)
    }

    /// Gives the outcome a finding for each flaky test, and takes those out of its green tests.
    pub(crate) fn report_health(&self, outcome: &mut Outcome) {
        outcome.findings.extend(self.health.findings());
        outcome.findings.sort();
        outcome.findings.dedup_by(|a, b| (&a.rule, &a.reference) == (&b.rule, &b.reference));
        outcome.tests.retain(|test| !self.health.is_flaky(&test.name));
    }

    fn judge_round<E: Engine>(
        &mut self,
        engine: &E,
        workers: &mut [E::Worker],
        indices: &[usize],
    ) -> Result<Vec<Step<'a>>> {
        let tests = &engine.baseline().tests;
        let began = Instant::now();
        let suspects = Mutex::new(BTreeSet::new());
        let steps = parallel::share(workers, indices, |worker, &index| {
            if self.progress.is_over_budget() && !locked(&self.decided).contains_key(&index) {
                return Ok(Step::Done);
            }
            if began.elapsed() > ROUND {
                return Ok(Step::Postponed);
            }
            let mutant = &self.mutants[index];
            let _span = debug_span!("mutant", id = %mutant.id, engine = %E::KIND).entered();
            let mut step = self.judge_one(engine, worker, index)?;
            if let Step::Unchecked(decision) = &mut step {
                locked(&suspects).append(&mut decision.suspects);
                if decision.verdict.kills().is_empty() && decision.red_with_threads.is_none() {
                    return engine
                        .verdicts()
                        .remember(mutant, tests, decision)
                        .map(|()| Step::Done);
                }
            }
            Ok(step)
        })?;
        self.health.add_suspects(std::mem::take(&mut *locked(&suspects)));
        Ok(steps)
    }

    /// Tells the tally, unless the mutant awaits a last run. Any new decision is [`Step::Unchecked`].
    fn judge_one<E: Engine>(
        &self,
        engine: &E,
        worker: &mut E::Worker,
        index: usize,
    ) -> Result<Step<'a>> {
        let mutant = &self.mutants[index];
        let started = Instant::now();
        let scope = match engine.route(mutant) {
            Route::Test(scope) => scope,
            Route::HandOver(reason) => {
                self.tally.hand_over(index, reason);
                engine.prepare_hand_over(mutant)?;
                return Ok(Step::Done);
            }
            Route::Decided(verdict) => {
                self.conclude(engine, index, verdict, None, Some(started.elapsed()));
                return Ok(Step::Done);
            }
        };
        let decided = locked(&self.decided).remove(&index);
        if let Some(Awaiting { mut decision, time, .. }) = decided {
            self.announce(engine, worker, index, &mut decision, scope, time)?;
            return Ok(Step::Unchecked(Box::new(decision)));
        }
        let mut plan = judge::plan(engine.baseline(), scope);
        match engine.verdicts().recall(mutant, &plan) {
            Recalled::Verdict(verdict) => {
                self.conclude(engine, index, verdict, Some(scope), None);
                return Ok(Step::Done);
            }
            Recalled::Miss(reason) => debug!(reason, "cache miss"),
        }
        let has_runs = !plan.batches.is_empty();
        let mut green_runs = engine.verdicts().take_green_runs(mutant, &mut plan);
        let last_kill = engine.verdicts().last_kill(mutant, &plan);
        let mut batches = Vec::new();
        let mut decision = match engine.activate(worker, Some(mutant))? {
            Activation::Ready(mut runner) => {
                let health = &self.health;
                let policy = engine.policy();
                if engine.shares_last_runs() {
                    if engine.verdicts().has_survived(mutant) {
                        let runs =
                            judge::begin_with_last_runs(&mut plan, health, policy, &mut *runner)?;
                        green_runs.extend(runs);
                    }
                    batches = plan.take_last_runs();
                }
                judge::judge_again(&plan, last_kill.as_ref(), health, policy, &mut *runner)?
            }
            Activation::Decided(verdict) => Decision::without_tests(verdict),
        };
        decision.runs.splice(..0, green_runs);
        let is_open = matches!(
            decision.verdict,
            Verdict::Survived { .. }
                | Verdict::Inconclusive {
                    cause: InconclusiveCause::Flaky | InconclusiveCause::WrongReason,
                    ..
                }
        );
        let time = started.elapsed();
        if is_open && has_runs {
            let reached_by = BTreeSet::from_iter(engine.baseline().reached_by(scope));
            let tests = &engine.baseline().tests;
            if !batches.is_empty() || more_chances::is_any_varying(tests, &reached_by) {
                let awaiting = Awaiting { index, mutant, reached_by, decision, batches, time };
                return Ok(Step::Awaiting(Box::new(awaiting)));
            }
        }
        self.announce(engine, worker, index, &mut decision, scope, time)?;
        Ok(if has_runs { Step::Unchecked(Box::new(decision)) } else { Step::Done })
    }

    /// Lets the engine add what it knows to a decision, and tells the tally.
    fn announce<E: Engine>(
        &self,
        engine: &E,
        worker: &mut E::Worker,
        index: usize,
        decision: &mut Decision,
        scope: Scope<'_>,
        time: Duration,
    ) -> Result<()> {
        let mutant = &self.mutants[index];
        let began = Instant::now();
        decision.verdict = engine.reread(decision.verdict.clone());
        if self.options.detail == Detail::SteadyKills {
            let verdict = decision.verdict.clone();
            decision.verdict =
                more_chances::without_lucky_kills(engine, worker, mutant, scope, verdict)?;
        }
        match &mut decision.verdict {
            Verdict::Survived { cause, .. } => {
                *cause = engine.cause_of_survival(worker, mutant)?.unwrap_or(*cause);
            }
            Verdict::KilledByTest { .. } => engine.note_kill(mutant),
            _ => {}
        }
        let time = Some(time + began.elapsed());
        self.conclude(engine, index, decision.verdict.clone(), Some(scope), time);
        Ok(())
    }

    /// Records the verdict, unless the engine leaves it to the next.
    fn conclude<E: Engine>(
        &self,
        engine: &E,
        index: usize,
        verdict: Verdict,
        scope: Option<Scope<'_>>,
        time: Option<Duration>,
    ) {
        let Some(reason) = engine.hand_over_after(&self.mutants[index], &verdict) else {
            return self.record(engine, index, verdict, scope, time);
        };
        self.progress.advance();
        self.progress.emit(Event::HandedOver(&self.mutants[index]));
        self.tally.hand_over(index, reason);
    }

    /// `time` is `None` for a verdict that is reused.
    fn record<E: Engine>(
        &self,
        engine: &E,
        index: usize,
        verdict: Verdict,
        scope: Option<Scope<'_>>,
        time: Option<Duration>,
    ) {
        self.progress.advance();
        let keeps_reach = match verdict {
            Verdict::Survived { cause, .. } => {
                cause != SurvivalCause::Unreached && engine.measures_reach(&self.mutants[index])
            }
            _ => verdict.kills().is_empty() || self.options.detail >= Detail::Reach,
        };
        let is_only_likely = E::KIND == EngineKind::Woven && !engine.shares_last_runs();
        self.tally.set_awaiting_last_runs(index, is_only_likely && verdict.is_survivor());
        let judgement = Judgement {
            engine: (!matches!(verdict, Verdict::Untried { .. })).then_some(E::KIND),
            handed_over: None,
            reached_by: match scope {
                Some(scope) if keeps_reach => engine.baseline().reached_by(scope),
                _ => Vec::new(),
            },
            verdict,
        };
        match time {
            Some(time) => self.tally.record(index, judgement, time),
            None => self.tally.reuse(index, judgement),
        }
    }

    /// Runs the killers and the suspects with no mutant, and marks those that are flaky. Gives the
    /// tests that turn out to be red beside others, which from now on run alone.
    fn check_killers<E: Engine>(
        &mut self,
        engine: &E,
        workers: &mut [E::Worker],
        killers: &BTreeSet<TestName>,
    ) -> Result<BTreeSet<TestName>> {
        let tests = &engine.baseline().tests;
        let policy = engine.policy();
        let count = if E::CHECKS_KILLERS_ON_EVERY_WORKER { workers.len() } else { 1 };
        let killers = &engine.verdicts().unchecked(tests, killers, count);
        let mut red = BTreeSet::new();
        if !killers.is_empty() {
            let each = parallel::each(&mut workers[..count], |worker| {
                judge::red_unmutated(
                    tests,
                    killers,
                    &self.health,
                    policy,
                    count,
                    &mut *unmutated(engine, worker)?,
                )
            })?;
            red.extend(each.into_iter().flatten());
        }
        let suspects = &self.health.take_suspects() | &red;
        if !suspects.is_empty() {
            debug!(?suspects, "retry with no mutant: these may be flaky");
            let mut runner = unmutated(engine, &mut workers[0])?;
            for red in judge::find_flaky(tests, &suspects, policy, &mut *runner)? {
                self.health.mark_flaky(red);
            }
        }
        let mut steady = killers - &suspects;
        steady.retain(|test| !self.health.is_flaky(test) && !self.health.is_exclusive(test));
        engine.verdicts().remember_steady(tests, &steady, count)?;
        engine.verdicts().remember_steady(tests, &suspects, 0)?;
        red.retain(|test| !self.health.is_exclusive(test));
        for test in &red {
            self.health.mark_exclusive(test.clone(), "it is red beside others with no mutant");
        }
        Ok(red)
    }
}

fn unmutated<'w, E: Engine>(
    engine: &'w E,
    worker: &'w mut E::Worker,
) -> Result<Box<dyn TestRunner + 'w>> {
    match engine.activate(worker, None)? {
        Activation::Ready(runner) => Ok(runner),
        Activation::Decided(_) => Err(Error::Bug("the unmutated code got a verdict".into())),
    }
}
