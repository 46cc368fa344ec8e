//! Shares a job's mutants out among an engine's workers, until every kill can be trusted.

mod tally;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::time::Instant;

use redden_model::{Judgement, Mutant, TestName, Verdict};
use tracing::{debug, debug_span};

pub(crate) use self::tally::Tally;
use crate::engines::{Activation, Engine, HandOver, Route};
use crate::error::{Error, Result};
use crate::judge::{self, Decision, Plan, TestHealth, TestRunner};
use crate::progress::Progress;
use crate::store::Recalled;
use crate::{Detail, Options, Outcome, parallel};

pub(crate) struct Scheduler<'a> {
    mutants: &'a [Mutant],
    options: &'a Options,
    progress: &'a Progress<'a>,
    pub(crate) tally: Tally<'a>,
    pub(crate) health: TestHealth,
}

/// What an engine has made of one mutant.
enum Answer {
    Judged { judgement: Judgement, suspects: BTreeSet<TestName> },
    Reused(Judgement),
    HandedOver(HandOver),
}

impl<'a> Scheduler<'a> {
    pub(crate) fn new(
        mutants: &'a [Mutant],
        options: &'a Options,
        progress: &'a Progress<'a>,
    ) -> Self {
        let (tally, health) = (Tally::new(mutants, progress), TestHealth::default());
        Self { mutants, options, progress, tally, health }
    }

    /// Judges the mutants that have no verdict yet. Those that the engine hands over stay open.
    pub(crate) fn run<E: Engine>(&mut self, engine: &E, workers: &mut [E::Worker]) -> Result<()> {
        let given = self.tally.open();
        let (mut open, mut checked) = (given.clone(), BTreeSet::new());
        let mut may_reuse = !self.options.fresh;
        while !open.is_empty() {
            self.judge_round(engine, workers, &open, may_reuse)?;
            let killers = &self.tally.killers(&given) - &checked;
            let newly_exclusive = self.check_killers(engine, workers, &killers)?;
            checked.extend(killers);
            open = self.tally.withdraw(&given, |test| {
                newly_exclusive.contains(test) || self.health.is_flaky(test)
            });
            may_reuse = false;
        }
        Ok(())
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
        may_reuse: bool,
    ) -> Result<()> {
        let suspects = parallel::share(workers, indices, |worker, &index| {
            if self.progress.is_over_budget() {
                return Ok(BTreeSet::new());
            }
            let (mutant, started) = (&self.mutants[index], Instant::now());
            let _span = debug_span!("mutant", id = %mutant.id, engine = %E::KIND).entered();
            match self.answer(engine, worker, mutant, may_reuse)? {
                Answer::Judged { judgement, suspects } => {
                    self.tally.record(index, judgement, started.elapsed());
                    return Ok(suspects);
                }
                Answer::Reused(judgement) => self.tally.reuse(index, judgement),
                Answer::HandedOver(reason) => self.tally.hand_over(index, reason),
            }
            Ok(BTreeSet::new())
        })?;
        self.health.add_suspects(suspects.into_iter().flatten());
        Ok(())
    }

    fn answer<E: Engine>(
        &self,
        engine: &E,
        worker: &mut E::Worker,
        mutant: &Mutant,
        may_reuse: bool,
    ) -> Result<Answer> {
        let judgement = |verdict, reached_by| {
            let engine = (!matches!(verdict, Verdict::Untried { .. })).then_some(E::KIND);
            Judgement { verdict, engine, handed_over: None, reached_by }
        };
        let (scope, unless_killed) = match engine.route(mutant) {
            Route::Test { scope, unless_killed } => (scope, unless_killed),
            Route::HandOver(reason) => return Ok(Answer::HandedOver(reason)),
            Route::Decided(verdict) => {
                return Ok(Answer::Judged {
                    judgement: judgement(verdict, Vec::new()),
                    suspects: BTreeSet::new(),
                });
            }
        };
        let plan = judge::plan(engine.baseline(), scope);
        let (verdict, suspects) = match recall(engine, mutant, &plan, may_reuse) {
            Some(verdict) => (verdict, None),
            None => {
                let Decision { verdict, suspects, .. } =
                    self.decide(engine, worker, mutant, &plan)?;
                (verdict, Some(suspects))
            }
        };
        let is_killed = !verdict.kills().is_empty();
        if let Some(reason) = unless_killed.filter(|_| !is_killed) {
            return Ok(Answer::HandedOver(reason));
        }
        let keeps_reach = !is_killed || self.options.detail >= Detail::Reach;
        let reached_by = if keeps_reach { engine.baseline().reached_by(scope) } else { Vec::new() };
        let judgement = judgement(verdict, reached_by);
        Ok(match suspects {
            Some(suspects) => Answer::Judged { judgement, suspects },
            None => Answer::Reused(judgement),
        })
    }

    fn decide<E: Engine>(
        &self,
        engine: &E,
        worker: &mut E::Worker,
        mutant: &Mutant,
        plan: &Plan<'_>,
    ) -> Result<Decision> {
        let decision = match engine.activate(worker, Some(mutant))? {
            Activation::Ready(mut runner) => {
                judge::judge(plan, &self.health, engine.policy(), &mut *runner)?
            }
            Activation::Refused(verdict) => Decision::without_tests(verdict),
        };
        if !plan.batches.is_empty() {
            engine.cache().remember(mutant, plan, &decision)?;
        }
        Ok(decision)
    }

    /// Runs the killers and the suspects with no mutant, and marks those that are flaky. Gives the
    /// tests that turn out to be red beside others, which from now on run alone.
    fn check_killers<E: Engine>(
        &mut self,
        engine: &E,
        workers: &mut [E::Worker],
        killers: &BTreeSet<TestName>,
    ) -> Result<BTreeSet<TestName>> {
        let (tests, policy) = (&engine.baseline().tests, engine.policy());
        let mut red = BTreeSet::new();
        if !killers.is_empty() {
            let count = if E::CHECKS_KILLERS_ON_EVERY_WORKER { workers.len() } else { 1 };
            let each = parallel::each(&mut workers[..count], |worker| {
                judge::red_unmutated(
                    tests,
                    killers,
                    &self.health,
                    policy,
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
        red.retain(|test| !self.health.is_exclusive(test));
        for test in &red {
            self.health.mark_exclusive(test.clone(), "it is red beside others with no mutant");
        }
        Ok(red)
    }
}

/// A mutant that no test is run for is not worth recalling.
fn recall<E: Engine>(
    engine: &E,
    mutant: &Mutant,
    plan: &Plan<'_>,
    may_reuse: bool,
) -> Option<Verdict> {
    if !may_reuse || plan.batches.is_empty() {
        return None;
    }
    match engine.cache().recall(mutant, plan) {
        Recalled::Verdict(verdict) => Some(verdict),
        Recalled::Miss(reason) => {
            debug!(reason, "cache miss");
            None
        }
    }
}

fn unmutated<'w, E: Engine>(
    engine: &'w E,
    worker: &'w mut E::Worker,
) -> Result<Box<dyn TestRunner + 'w>> {
    match engine.activate(worker, None)? {
        Activation::Ready(runner) => Ok(runner),
        Activation::Refused(_) => Err(Error::Bug("the unmutated code was refused".into())),
    }
}
