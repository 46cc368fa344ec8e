//! Gives would-be survivors their last runs. Those of different functions share one, and a group
//! that is not green is halved, so only a mutant that is on by itself can be killed.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use redden_model::Mutant;
use tracing::debug;

use crate::engines::{Activation, Engine, Route};
use crate::error::Result;
use crate::judge::{self, Batch, BinaryId, Decision, Plan, Run, Scope, TestHealth};
use crate::parallel;

/// A mutant that the tests which reach it have not killed.
pub(super) struct Awaiting<'a> {
    /// In the job.
    pub(super) index: usize,
    pub(super) mutant: &'a Mutant,
    pub(super) decision: Decision,
    /// Those that have yet to run whole.
    pub(super) binaries: BTreeSet<BinaryId>,
    /// Its share of the time that has been spent.
    pub(super) time: Duration,
}

/// About how many seconds their last runs take, if all are green.
pub(super) fn seconds_for(engine: &impl Engine, awaiting: &[Awaiting<'_>]) -> f64 {
    let binaries = engine.baseline().tests.binaries();
    binaries.map(|(id, binary)| groups(awaiting, id).len() as f64 * binary.cost.seconds()).sum()
}

/// Completes each decision.
pub(super) fn run<E: Engine>(
    engine: &E,
    workers: &mut [E::Worker],
    health: &TestHealth,
    awaiting: &mut [Awaiting<'_>],
) -> Result<()> {
    for (binary, _) in engine.baseline().tests.binaries() {
        let last_run = LastRun { engine, health, binary, awaiting };
        let results = parallel::share(workers, &groups(awaiting, binary), |worker, group| {
            let began = Instant::now();
            let decisions = last_run.bisect(worker, group)?;
            Ok((decisions, began.elapsed() / group.len() as u32))
        })?;
        for (decisions, time) in results {
            for (at, decision) in decisions {
                awaiting[at].decision.extend(decision);
                awaiting[at].time += time;
            }
        }
    }
    Ok(())
}

/// Each group has places in `awaiting`.
fn groups(awaiting: &[Awaiting<'_>], binary: BinaryId) -> Vec<Vec<usize>> {
    let needs_it = |(_, it): &(usize, &Awaiting<'_>)| {
        it.binaries.contains(&binary) && it.decision.verdict.kills().is_empty()
    };
    let open = awaiting.iter().enumerate().filter(needs_it);
    judge::group_by_function(open.map(|(at, it)| (at, it.mutant)))
}

struct LastRun<'s, E> {
    engine: &'s E,
    health: &'s TestHealth,
    binary: BinaryId,
    awaiting: &'s [Awaiting<'s>],
}

impl<E: Engine> LastRun<'_, E> {
    /// Gives what the binary says of each member of the group.
    fn bisect(&self, worker: &mut E::Worker, group: &[usize]) -> Result<Vec<(usize, Decision)>> {
        match group {
            [] => return Ok(Vec::new()),
            [only] => return Ok(vec![(*only, self.judge_alone(worker, &self.awaiting[*only])?)]),
            _ => {}
        }
        let mutants = Vec::from_iter(group.iter().map(|&at| self.awaiting[at].mutant));
        let tests = &self.engine.baseline().tests;
        let policy = self.engine.policy();
        let sites = match self.engine.activate_several(worker, &mutants) {
            Some(mut runner) => {
                judge::run_shared(tests, self.binary, self.health, policy, &mut *runner)?
            }
            None => None,
        };
        let mut decisions = Vec::new();
        let mut open = Vec::new();
        for (&at, mutant) in group.iter().zip(mutants) {
            // One mutant may keep the tests from the site of another, which has then not been tried.
            let is_tried = |sites: &&Vec<_>| match self.engine.route(mutant) {
                Route::Test(Scope::Site { site, .. }) => sites.contains(&site),
                _ => true,
            };
            let Some(sites) = sites.as_ref().filter(is_tried) else {
                open.push(at);
                continue;
            };
            let mut decision = Decision::without_tests(self.awaiting[at].decision.verdict.clone());
            decision.runs.push(Run { batch: Batch::whole(self.binary), sites: sites.clone() });
            decisions.push((at, decision));
        }
        debug!(mutants = group.len(), left = open.len(), "shared a last run");
        let middle = if decisions.is_empty() { open.len() / 2 } else { 0 };
        let (one_half, other_half) = open.split_at(middle);
        decisions.extend(self.bisect(worker, one_half)?);
        decisions.extend(self.bisect(worker, other_half)?);
        Ok(decisions)
    }

    fn judge_alone(&self, worker: &mut E::Worker, awaiting: &Awaiting<'_>) -> Result<Decision> {
        let plan = Plan {
            tests: &self.engine.baseline().tests,
            batches: vec![Batch::whole(self.binary)],
            reaching: 0,
            survival: awaiting.decision.verdict.clone(),
        };
        match self.engine.activate(worker, Some(awaiting.mutant))? {
            Activation::Ready(mut runner) => {
                judge::judge(&plan, self.health, self.engine.policy(), &mut *runner)
            }
            Activation::Decided(verdict) => Ok(Decision::without_tests(verdict)),
        }
    }
}
