//! The last run of would-be survivors: a binary whole, as the user runs it, with many of them on.

use super::flaky::{EXTRA_SECONDS, UNMUTATED_RUNS, repeats};
use super::health::TestHealth;
use super::test_list::{Batch, BinaryId, SiteId, TestList};
use super::test_runner::{RunOptions, RunOutcome, TestRunner, Threads};
use super::verdict::Policy;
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
