//! Gives would-be survivors their last runs. Those of different functions share one, and a group
//! that is not green is halved, so only a mutant that is on by itself can be killed.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use redden_model::Mutant;
use tracing::debug;

use crate::engines::{Activation, Engine, Route};
use crate::error::Result;
use crate::judge::{self, Batch, BinaryId, Decision, Edit, Plan, Run, Scope, TestHealth};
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
            let mut decisions = Vec::new();
            judge::narrow_down(group, &mut |group| last_run.run(worker, group, &mut decisions))?;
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
    judge::groups_of(open.map(|(at, it)| (at, Edit::of(it.mutant))))
}

struct LastRun<'s, E> {
    engine: &'s E,
    health: &'s TestHealth,
    binary: BinaryId,
    awaiting: &'s [Awaiting<'s>],
}

impl<E: Engine> LastRun<'_, E> {
    /// Adds what the binary says of members of the group to `decisions`, and gives the others.
    fn run(
        &self,
        worker: &mut E::Worker,
        group: &[usize],
        decisions: &mut Vec<(usize, Decision)>,
    ) -> Result<Vec<usize>> {
        if let [only] = *group {
            decisions.push((only, self.judge_alone(worker, &self.awaiting[only])?));
            return Ok(Vec::new());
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
        Ok(open)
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
