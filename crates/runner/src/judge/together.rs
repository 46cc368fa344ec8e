//! Runs for a build that holds several edits at once. They can confirm a verdict, and never make one.

use std::collections::BTreeSet;

use redden_model::TestName;

use super::flaky::batches_of;
use super::health::TestHealth;
use super::test_list::{Batch, TestList};
use super::test_runner::{RunOptions, RunOutcome, TestRunner};
use super::verdict::Policy;
use crate::error::Result;

/// Whether every steady test is green when all binaries run in order, as under `cargo test`.
pub(crate) fn is_all_green(
    tests: &TestList,
    health: &TestHealth,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<bool> {
    let binaries =
        Vec::from_iter(tests.binaries().map(|(id, it)| (id, policy.limits.for_tests(it.cost))));
    let mut names = tests.0.iter().flat_map(|binary| &binary.tests).map(|case| &case.name);
    let outcomes = runner.run_in_order(&binaries, names.any(|test| health.is_exclusive(test)))?;
    Ok(outcomes.iter().all(|outcome| match outcome {
        RunOutcome::Green => true,
        RunOutcome::Red(reds) => reds.iter().all(|red| health.is_flaky(&red.kill.test)),
        RunOutcome::Aborted(_) | RunOutcome::Unjudged(_) | RunOutcome::SetAside(_) => false,
    }))
}

/// Runs each killer by itself where it can be picked, and gives the tests that are red.
pub(crate) fn red_among(
    tests: &TestList,
    killers: &BTreeSet<TestName>,
    health: &TestHealth,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<BTreeSet<TestName>> {
    let mut red = BTreeSet::new();
    for batch in batches_of(tests, killers).into_iter().flat_map(Batch::one_by_one) {
        let how = RunOptions {
            exclusive: tests.names(&batch).any(|test| health.is_exclusive(test)),
            stops_at_red: false,
            limits: policy.limits.for_tests(tests.cost(&batch)),
        };
        red.extend(runner.run(&batch, how)?.outcome.into_kills().into_iter().map(|kill| kill.test));
    }
    Ok(red)
}
