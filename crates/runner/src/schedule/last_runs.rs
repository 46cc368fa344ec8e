//! Gives would-be survivors their last runs, in every language. Several share each run, and a group
//! that is not green is halved, so only a mutant that is in place by itself can be killed.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use redden_model::{Mutant, SurvivalCause, TestName, Verdict};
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
    pub(super) reached_by: BTreeSet<TestName>,
    pub(super) decision: Decision,
    /// Its last runs, at most one for each binary.
    pub(super) batches: Vec<Batch>,
    /// Its share of the time that has been spent.
    pub(super) time: Duration,
    /// The recheck has sampled it, so its last runs are made as the recheck's own would be. This is
    /// false again once one of them is not green.
    pub(super) is_rechecked: bool,
}

impl Awaiting<'_> {
    fn is_unreached(&self) -> bool {
        matches!(self.decision.verdict, Verdict::Survived { cause: SurvivalCause::Unreached, .. })
    }

    fn batch_of(&self, binary: BinaryId) -> Option<&Batch> {
        self.batches.iter().find(|batch| batch.binary == binary)
    }
}

/// What their last runs take, if all are green.
#[derive(Default)]
pub(super) struct Estimate {
    pub(super) runs: usize,
    pub(super) seconds: f64,
}

pub(super) fn estimate(engine: &impl Engine, awaiting: &[Awaiting<'_>]) -> Estimate {
    let mut estimate = Estimate::default();
    for (id, binary) in engine.baseline().tests.binaries() {
        let runs = groups(engine, awaiting, id).len();
        estimate.runs += runs;
        estimate.seconds += runs as f64 * binary.cost.seconds();
    }
    estimate
}

/// Completes each decision, and calls `on_group` as each group is done.
pub(super) fn run<E: Engine>(
    engine: &E,
    workers: &mut [E::Worker],
    health: &TestHealth,
    awaiting: &mut [Awaiting<'_>],
    on_group: &(dyn Fn() + Sync),
) -> Result<()> {
    for (binary, _) in engine.baseline().tests.binaries() {
        let last_run = LastRun { engine, health, binary, awaiting };
        let groups = groups(engine, awaiting, binary);
        let findings = parallel::share(workers, &groups, |worker, group| {
            let found = last_run.narrow_down(worker, group);
            on_group();
            found
        })?;
        let doubted = BTreeSet::from_iter(findings.iter().flat_map(|it| &it.doubted).copied());
        let doubted = Vec::from_iter(doubted);
        let decisions = parallel::share(workers, &doubted, |worker, &at| {
            let began = Instant::now();
            Ok((last_run.judge_alone(worker, &awaiting[at])?, began.elapsed()))
        })?;
        for (group, found) in groups.iter().zip(findings) {
            for &at in group {
                awaiting[at].time += found.time / group.len() as u32;
                awaiting[at].is_rechecked &= found.is_rechecked;
            }
            for (at, run) in found.green_runs {
                awaiting[at].decision.runs.push(run);
            }
        }
        for (at, (decision, time)) in doubted.into_iter().zip(decisions) {
            awaiting[at].decision.extend(decision);
            awaiting[at].time += time;
        }
    }
    Ok(())
}

/// Each group has places in `awaiting`. A survivor that is rechecked takes longest, and so comes first.
/// Of the others the first ones, which hold the edits of whole bodies, are the first to be parted.
fn groups(engine: &impl Engine, awaiting: &[Awaiting<'_>], binary: BinaryId) -> Vec<Vec<usize>> {
    let tests = &engine.baseline().tests;
    let mut groups = Vec::new();
    let mut edits = Vec::new();
    for (at, survivor) in awaiting.iter().enumerate() {
        if survivor.batch_of(binary).is_none() || !survivor.decision.verdict.kills().is_empty() {
            continue;
        }
        if survivor.is_rechecked {
            groups.push(vec![at]);
        } else {
            let reached_by = Some(&survivor.reached_by);
            edits.push((at, Edit { mutant: survivor.mutant, reached_by }));
        }
    }
    let mut seconds_left = judge::seconds_for_parting(tests, binary);
    for group in judge::groups_of(edits) {
        // An edit that never runs leaves no state, and can go along with any part.
        let (unreached, reached): (Vec<_>, Vec<_>) =
            group.iter().partition(|&&at| awaiting[at].is_unreached());
        let mut parts = judge::parted(&reached);
        let more_seconds = parts.len().saturating_sub(1) as f64 * tests[binary].cost.seconds();
        if parts.len() > 1 && more_seconds < seconds_left {
            seconds_left -= more_seconds;
            parts[0].extend(unreached);
            groups.append(&mut parts);
        } else {
            groups.push(group);
        }
    }
    groups
}

struct LastRun<'s, E> {
    engine: &'s E,
    health: &'s TestHealth,
    binary: BinaryId,
    awaiting: &'s [Awaiting<'s>],
}

/// What has come of one group. Its members go by their places in `awaiting`.
struct Found {
    green_runs: Vec<(usize, Run)>,
    /// Those that no run has cleared, not even one with no other mutant.
    doubted: Vec<usize>,
    /// Its one member is green as the recheck runs it.
    is_rechecked: bool,
    time: Duration,
}

impl<E: Engine> LastRun<'_, E> {
    fn narrow_down(&self, worker: &mut E::Worker, group: &[usize]) -> Result<Found> {
        let began = Instant::now();
        if let [at] = *group
            && self.awaiting[at].is_rechecked
            && let Some(run) = self.recheck(worker, &self.awaiting[at])?
        {
            let green_runs = vec![(at, run)];
            let time = began.elapsed();
            return Ok(Found { green_runs, doubted: Vec::new(), is_rechecked: true, time });
        }
        let mut green_runs = Vec::new();
        let doubted =
            judge::narrow_down(group, &mut |group| self.run(worker, group, &mut green_runs))?;
        Ok(Found { green_runs, doubted, is_rechecked: false, time: began.elapsed() })
    }

    /// Gives the run if it is green. Unlike a shared run, it first asks the parser and the type checker.
    fn recheck(&self, worker: &mut E::Worker, survivor: &Awaiting<'_>) -> Result<Option<Run>> {
        let Activation::Ready(mut runner) = self.engine.activate(worker, Some(survivor.mutant))?
        else {
            return Ok(None);
        };
        let tests = &self.engine.baseline().tests;
        let batch = Batch::whole(self.binary);
        let policy = self.engine.policy();
        let sites = judge::run_shared(tests, &batch, self.health, policy, &mut *runner)?;
        debug!(is_green = sites.is_some(), "recheck in a last run");
        Ok(sites.map(|sites| Run { batch, sites }))
    }

    /// Adds the run to `green_runs` for each member that it clears, and gives the others.
    fn run(
        &self,
        worker: &mut E::Worker,
        group: &[usize],
        green_runs: &mut Vec<(usize, Run)>,
    ) -> Result<Vec<usize>> {
        let mutants = Vec::from_iter(group.iter().map(|&at| self.awaiting[at].mutant));
        let tests = &self.engine.baseline().tests;
        let policy = self.engine.policy();
        let Some(mut runner) = self.engine.activate_several(worker, &mutants)? else {
            return Ok(group.to_vec());
        };
        let batches = group.iter().filter_map(|&at| self.awaiting[at].batch_of(self.binary));
        let batch = Batch::union(self.binary, batches);
        let Some(sites) = judge::run_shared(tests, &batch, self.health, policy, &mut *runner)?
        else {
            return Ok(group.to_vec());
        };
        let mut open = Vec::new();
        for (&at, mutant) in group.iter().zip(mutants) {
            // One mutant may keep the tests from the site of another, which has then not been tried.
            let is_tried = match self.engine.route(mutant) {
                Route::Test(Scope::Site { site, .. }) => group.len() == 1 || sites.contains(&site),
                _ => true,
            };
            if is_tried {
                green_runs.push((at, Run { batch: batch.clone(), sites: sites.clone() }));
            } else {
                open.push(at);
            }
        }
        debug!(mutants = group.len(), left = open.len(), "shared a last run");
        Ok(open)
    }

    fn judge_alone(&self, worker: &mut E::Worker, awaiting: &Awaiting<'_>) -> Result<Decision> {
        let plan = Plan {
            tests: &self.engine.baseline().tests,
            batches: awaiting.batch_of(self.binary).cloned().into_iter().collect(),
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
