//! The last run of would-be survivors: a binary whole, as the user runs it, with many of them on.

use super::flaky::{EXTRA_SECONDS, UNMUTATED_RUNS, repeats};
use super::health::TestHealth;
use super::plan::Plan;
use super::test_list::{Batch, BinaryId, SharedState, SiteId, TestList};
use super::test_runner::{RunOptions, RunOutcome, TestRunner, Threads};
use super::verdict::{Policy, Run};
use crate::error::Result;

/// Makes a last run with one or more mutants in place. If it is green, gives the sites that were reached.
/// Anything else proves nothing about any one of them, so the first sign of it ends the run.
pub(crate) fn run_shared(
    tests: &TestList,
    batch: &Batch,
    health: &TestHealth,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<Option<Vec<SiteId>>> {
    let how = RunOptions {
        exclusive: health.runs_alone(tests, batch),
        stops_at_red: health.flaky_in(tests, batch).is_none(),
        threads: health.threads_of(&tests[batch.binary]),
        limits: policy.limits.for_tests(tests.cost(batch)),
    };
    let ran = runner.run(batch, how)?;
    let is_green = is_green_but_for_flakes(&ran.outcome, health) && !ran.leaves_files;
    Ok(is_green.then(|| ran.trace.map(|trace| trace.sites).unwrap_or_default()))
}

/// For a mutant that is likely to survive, which is in place by itself. Where tests cannot affect each
/// other, a green last run shows all that the runs before it would. So it comes first if those hold
/// most of its tests. Takes each that is green, and those runs, out of the plan.
pub(crate) fn begin_with_last_runs(
    plan: &mut Plan<'_>,
    health: &TestHealth,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<Vec<Run>> {
    let tests = plan.tests;
    let mut runs = Vec::new();
    for last in plan.take_last_runs() {
        let own = plan.batches[..plan.reaching].iter().filter(|it| it.binary == last.binary);
        let open: usize = own.map(|batch| tests.test_ids(batch).len()).sum();
        let stands_for_them = tests[last.binary].shared_state == SharedState::RuledOut
            && 2 * open >= tests.test_ids(&last).len()
            && !tests.names(&last).any(|test| health.is_flaky(test));
        if stands_for_them && let Some(sites) = run_shared(tests, &last, health, policy, runner)? {
            let before = plan.batches.len();
            plan.batches.retain(|batch| batch.binary != last.binary);
            plan.reaching -= before - plan.batches.len();
            runs.push(Run { batch: last, sites });
        } else {
            plan.batches.push(last);
        }
    }
    Ok(runs)
}

/// The control of a red that needs threads: the same run, several times, with no mutant.
pub(crate) fn is_steady_with_threads(
    tests: &TestList,
    id: BinaryId,
    health: &TestHealth,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<bool> {
    let cost = tests[id].cost;
    let limits = policy.limits.for_tests(cost);
    let how = RunOptions { threads: Threads::Usual, ..RunOptions::exclusive(limits) };
    for _ in 0..repeats(EXTRA_SECONDS, cost.seconds(), 3..=4 * UNMUTATED_RUNS) {
        if !is_green_but_for_flakes(&runner.run(&Batch::whole(id), how)?.outcome, health) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn is_green_but_for_flakes(outcome: &RunOutcome, health: &TestHealth) -> bool {
    match outcome {
        RunOutcome::Red(reds) => reds.iter().all(|red| health.is_flaky(&red.kill.test)),
        other => matches!(other, RunOutcome::Green),
    }
}
