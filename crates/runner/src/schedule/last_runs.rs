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
///
/// The recheck of the survivor at the place `sampled` is made beside the groups. The answer is
/// whether that was green.
pub(super) fn run<E: Engine>(
    engine: &E,
    workers: &mut [E::Worker],
    health: &TestHealth,
    awaiting: &mut [Awaiting<'_>],
    sampled: Option<usize>,
    on_group: &(dyn Fn() + Sync),
) -> Result<bool> {
    let mut is_recheck_green = true;
    for (binary, _) in engine.baseline().tests.binaries() {
        let last_run = LastRun { engine, health, binary, awaiting };
        let tasks = tasks(groups(engine, awaiting, binary), sampled);
        let findings = parallel::share(workers, &tasks, |worker, task| {
            let found = last_run.make(worker, task);
            if !task.group.is_empty() {
                on_group();
            }
            found
        })?;
        is_recheck_green &= !findings.iter().any(|found| found.doubts_the_sample);
        let doubted = BTreeSet::from_iter(findings.iter().flat_map(|it| &it.doubted).copied());
        let doubted = Vec::from_iter(doubted);
        let decisions = parallel::share(workers, &doubted, |worker, &at| {
            let began = Instant::now();
            Ok((last_run.judge_alone(worker, &awaiting[at])?, began.elapsed()))
        })?;
        for (Task { group, .. }, found) in tasks.iter().zip(findings) {
            for &at in group {
                awaiting[at].time += found.time / group.len() as u32;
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
    Ok(is_recheck_green)
}

/// What one worker is given at a time. Survivors go by their places in `awaiting`.
struct Task {
    /// The survivor to recheck first. It is the only member of the group, or the group is empty.
    sampled: Option<usize>,
    group: Vec<usize>,
}

/// The recheck takes longest, and so comes first. Its survivor stays in the runs that it shares,
/// or the recheck could not find a fault of the sharing.
fn tasks(groups: Vec<Vec<usize>>, sampled: Option<usize>) -> Vec<Task> {
    let mut tasks = Vec::from_iter(groups.into_iter().map(|group| Task { sampled: None, group }));
    if let Some(at) = sampled {
        let group = match tasks.iter().position(|task| task.group == [at]) {
            Some(own) => tasks.remove(own).group,
            None => Vec::new(),
        };
        tasks.insert(0, Task { sampled, group });
    }
    tasks
}

/// Each group has places in `awaiting`. The first ones, which hold the edits of whole bodies, are
/// the first to be parted.
fn groups(engine: &impl Engine, awaiting: &[Awaiting<'_>], binary: BinaryId) -> Vec<Vec<usize>> {
    let tests = &engine.baseline().tests;
    let mut edits = Vec::new();
    for (at, survivor) in awaiting.iter().enumerate() {
        if survivor.batch_of(binary).is_some() && survivor.decision.verdict.kills().is_empty() {
            edits.push((
                at,
                Edit { mutant: survivor.mutant, reached_by: Some(&survivor.reached_by) },
            ));
        }
    }
    let mut seconds_left = judge::seconds_for_parting(tests, binary);
    let mut groups = Vec::new();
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

/// What has come of one task.
#[derive(Default)]
struct Found {
    green_runs: Vec<(usize, Run)>,
    /// Those that no run has cleared, not even one with no other mutant.
    doubted: Vec<usize>,
    /// The task has a recheck, and that was not green.
    doubts_the_sample: bool,
    time: Duration,
}

impl<E: Engine> LastRun<'_, E> {
    fn make(&self, worker: &mut E::Worker, task: &Task) -> Result<Found> {
        let began = Instant::now();
        let mut found = Found::default();
        let mut open = &task.group[..];
        if let Some(at) = task.sampled {
            match self.recheck(worker, self.awaiting[at].mutant)? {
                Some(run) => {
                    found.green_runs.push((at, run));
                    open = &[];
                }
                None => found.doubts_the_sample = true,
            }
        }
        if !open.is_empty() {
            let mut run = |group: &[usize]| self.run(worker, group, &mut found.green_runs);
            found.doubted = judge::narrow_down(open, &mut run)?;
        }
        Ok(Found { time: began.elapsed(), ..found })
    }

    /// Gives the run if it is green. Unlike a shared run, it first asks the parser and the type checker.
    fn recheck(&self, worker: &mut E::Worker, mutant: &Mutant) -> Result<Option<Run>> {
        let Activation::Ready(mut runner) = self.engine.activate(worker, Some(mutant))? else {
            return Ok(None);
        };
        let tests = &self.engine.baseline().tests;
        let batch = Batch::whole(self.binary);
        let policy = self.engine.policy();
        let sites = judge::run_shared(tests, &batch, self.health, policy, &mut *runner)?;
        debug!(is_green = sites.is_some(), "recheck beside the last runs");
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
