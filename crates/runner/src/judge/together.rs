//! Runs for the recheck, whose builds can hold several edits at once.

use std::collections::BTreeSet;

use redden_model::{Kill, TestName};

use super::flaky::batches_of;
use super::health::TestHealth;
use super::test_list::{Batch, TestList};
use super::test_runner::{RunOptions, RunOutcome, TestRunner, Threads};
use super::verdict::{Policy, in_order_with_limits};
use crate::error::Result;

/// A test that is red in one run of ten is seen to be so in 60 runs, 499 times in 500.
const MOST_CHANCES: usize = 60;
/// A slow test gets fewer runs: those that fit in so many seconds, or else this least number.
const SECONDS_FOR_CHANCES: f64 = 20.0;
const LEAST_CHANCES: usize = 6;

/// What a build's steady tests have said.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Said {
    Green,
    /// These are red, also by themselves, and all the others are green.
    Red(BTreeSet<TestName>),
    NotGreen,
}

/// Runs all binaries in order, and with the threads that `cargo test` has.
pub(crate) fn run_all(
    tests: &TestList,
    health: &TestHealth,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<Said> {
    let binaries = in_order_with_limits(tests, policy);
    let mut reds = BTreeSet::new();
    let exclusive = binaries.iter().any(|&(id, _)| health.runs_alone(tests, &Batch::whole(id)));
    for outcome in runner.run_in_order(&binaries, exclusive, health.threads_of_all())? {
        if !matches!(outcome, RunOutcome::Green | RunOutcome::Red(_)) {
            return Ok(Said::NotGreen);
        }
        reds.extend(outcome.into_kills().into_iter().map(|kill| kill.test));
    }
    reds.retain(|test| !health.is_flaky(test));
    Ok(if reds.is_empty() {
        Said::Green
    } else if red_among(tests, &reds, health, policy, runner)?.is_superset(&reds) {
        Said::Red(reds)
    } else {
        Said::NotGreen
    })
}

/// Whether every binary is green, and none seems to hang. The first that is not ends it.
pub(crate) fn is_all_green(
    tests: &TestList,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<bool> {
    for id in tests.in_the_user_s_order() {
        let limits = policy.limits.with_early_end(tests[id].cost);
        let threads = if tests[id].is_joined() { Threads::Usual } else { Threads::One };
        let how = RunOptions { stops_at_red: true, threads, ..RunOptions::exclusive(limits) };
        if !matches!(runner.run(&Batch::whole(id), how)?.outcome, RunOutcome::Green) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether each of these tests is green by itself. A flaky one that has to run with them may be red.
pub(crate) fn are_green(
    tests: &TestList,
    picked: &BTreeSet<TestName>,
    health: &TestHealth,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<bool> {
    let outcomes = run_each(tests, picked, health, policy, runner)?;
    Ok(outcomes.iter().all(|outcome| match outcome {
        RunOutcome::Red(reds) => reds.iter().all(|red| health.is_flaky(&red.kill.test)),
        other => matches!(other, RunOutcome::Green),
    }))
}

/// The tests that are red when each killer runs by itself, less those that are green in their binary
/// as the user runs it. Another edit of the build may end that run, which then contradicts nothing.
pub(crate) fn killers_that_hold(
    tests: &TestList,
    killers: &BTreeSet<TestName>,
    health: &TestHealth,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<BTreeSet<TestName>> {
    let mut red = red_among(tests, killers, health, policy, runner)?;
    for part in batches_of(tests, &red) {
        let binary = &tests[part.binary];
        if part.tests.is_none() || binary.is_doc || binary.tests.len() == 1 {
            continue;
        }
        let whole = Batch::whole(part.binary);
        let how = RunOptions {
            exclusive: health.runs_alone(tests, &whole),
            threads: health.threads_of(binary),
            ..RunOptions::within(policy.limits.with_early_end(binary.cost))
        };
        let outcome = runner.run(&whole, how)?.outcome;
        if matches!(outcome, RunOutcome::Green | RunOutcome::Red(_)) {
            let red_in_all =
                BTreeSet::from_iter(outcome.into_kills().into_iter().map(|it| it.test));
            for test in tests.names(&part).filter(|test| !red_in_all.contains(test)) {
                red.remove(test);
            }
        }
    }
    Ok(red)
}

/// Runs each killer by itself where it can be picked, and gives the tests that are red.
fn red_among(
    tests: &TestList,
    killers: &BTreeSet<TestName>,
    health: &TestHealth,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<BTreeSet<TestName>> {
    let outcomes = run_each(tests, killers, health, policy, runner)?;
    Ok(outcomes.into_iter().flat_map(RunOutcome::into_kills).map(|kill| kill.test).collect())
}

/// A red of this test, if the very same run is now red and now green, by itself or in its binary.
pub(crate) fn red_by_chance(
    tests: &TestList,
    test: &TestName,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<Option<Kill>> {
    first_red(tests, test, Wanted::RedAndGreen, policy, runner)
}

/// The control for [`red_by_chance`]: whether the test is red in any of as many runs as that may make.
pub(crate) fn is_ever_red(
    tests: &TestList,
    test: &TestName,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<bool> {
    Ok(first_red(tests, test, Wanted::Red, policy, runner)?.is_some())
}

/// What the repeats of one run must show.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Red,
    RedAndGreen,
}

fn first_red(
    tests: &TestList,
    test: &TestName,
    wanted: Wanted,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<Option<Kill>> {
    let mut batches = batches_of(tests, &BTreeSet::from([test.clone()]));
    let parts = batches.iter().filter(|it| it.tests.is_some() && tests[it.binary].tests.len() > 1);
    batches.extend(Vec::from_iter(parts.map(|it| Batch::whole(it.binary))));
    for batch in batches {
        let limits = policy.limits.for_tests(tests.cost(&batch));
        let limits = limits.shared_by(tests.test_ids(&batch).len());
        let how = RunOptions::exclusive(limits);
        let mut was_green = false;
        let mut red = None;
        let mut seconds = 0.0;
        for runs in 1..=MOST_CHANCES {
            let ran = runner.run(&batch, how)?;
            seconds += ran.cost.seconds();
            was_green |= matches!(ran.outcome, RunOutcome::Green);
            red = red.or(ran.outcome.into_kills().into_iter().find(|kill| kill.test == *test));
            if red.is_some() && (was_green || wanted == Wanted::Red) {
                return Ok(red);
            }
            if runs >= LEAST_CHANCES && seconds > SECONDS_FOR_CHANCES {
                break;
            }
        }
    }
    Ok(None)
}

fn run_each(
    tests: &TestList,
    picked: &BTreeSet<TestName>,
    health: &TestHealth,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<Vec<RunOutcome>> {
    let mut outcomes = Vec::new();
    for batch in batches_of(tests, picked).into_iter().flat_map(|it| tests.one_by_one(it)) {
        let how = RunOptions {
            exclusive: health.runs_alone(tests, &batch),
            ..RunOptions::within(policy.limits.for_tests(tests.cost(&batch)))
        };
        outcomes.push(runner.run(&batch, how)?.outcome);
    }
    Ok(outcomes)
}
