//! Runs tests with no mutant, to tell steady ones from flaky ones.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use redden_model::{Kill, TestName};

use super::health::TestHealth;
use super::limits::Limits;
use super::test_list::{Batch, Cost, TestList};
use super::test_runner::{RunOptions, TestRunner};
use super::verdict::Policy;
use super::warm::with_earlier_tests;
use crate::error::Result;

/// A test that is red in one run of three is seen to be so in 8 runs, 24 times in 25.
pub(super) const UNMUTATED_RUNS: usize = 8;
/// The most that a worker spends on runs beyond the least that its policy asks for.
pub(super) const EXTRA_SECONDS: f64 = 5.0;
/// A killer that takes longer gets a batch of its own, so that it does not use up the others' time.
const QUICK_SECONDS: f64 = 0.1;

/// How many runs of this length fit in the time, within bounds.
pub(crate) fn repeats(seconds: f64, each: f64, bounds: RangeInclusive<usize>) -> usize {
    ((seconds / each) as usize).clamp(*bounds.start(), *bounds.end())
}

/// The batches that hold these tests.
pub(super) fn batches_of(list: &TestList, tests: &BTreeSet<TestName>) -> Vec<Batch> {
    let listed: BTreeSet<_> = list.0.iter().flat_map(|it| &it.tests).map(|it| &it.name).collect();
    let is_any_unlisted = tests.iter().any(|test| !listed.contains(test));
    let mut batches = Vec::new();
    for (id, binary) in list.binaries() {
        let mut held = binary.test_ids();
        held.retain(|&test| tests.contains(&binary[test].name));
        let may_hold_others =
            tests.contains(&binary.name) || binary.has_unlisted_tests && is_any_unlisted;
        if may_hold_others || !held.is_empty() && !binary.is_divisible {
            batches.push(Batch::whole(id));
        } else if !held.is_empty() {
            batches.push(Batch::only(id, held));
        }
    }
    batches
}

/// Runs the killers several times, and gives the tests that are ever red. So many `workers` do this
/// at once, so that tests that fight over something meet themselves.
pub(crate) fn red_unmutated(
    list: &TestList,
    killers: &BTreeSet<TestName>,
    health: &TestHealth,
    policy: Policy,
    workers: usize,
    runner: &mut dyn TestRunner,
) -> Result<BTreeSet<TestName>> {
    let seconds = |batch: &Batch| list.cost(batch).seconds();
    let mut batches = Vec::new();
    for batch in batches_of(list, killers) {
        let binary = batch.binary;
        let (quick, slow): (Vec<_>, Vec<_>) = list
            .one_by_one(batch)
            .into_iter()
            .partition(|it| it.tests.is_some() && seconds(it) <= QUICK_SECONDS);
        if !quick.is_empty() {
            batches
                .push(Batch::only(binary, quick.iter().flat_map(|it| list.test_ids(it)).collect()));
        }
        batches.extend(slow);
    }
    batches.sort_by(|a, b| seconds(a).total_cmp(&seconds(b)));
    let rounds = repeats(
        0.2,
        batches.iter().map(seconds).sum(),
        UNMUTATED_RUNS.div_ceil(workers)..=UNMUTATED_RUNS,
    );
    let mut red = BTreeSet::new();
    let mut spent = 0.0;
    for batch in &batches {
        for round in 0..rounds.max(policy.least_unmutated_runs) {
            if round >= policy.least_unmutated_runs {
                spent += seconds(batch);
                if spent > EXTRA_SECONDS {
                    break;
                }
            }
            let how = RunOptions {
                exclusive: health.runs_alone(list, batch),
                ..RunOptions::within(policy.limits.for_tests(list.cost(batch)))
            };
            red.extend(runner.run(batch, how)?.outcome.into_kills().into_iter().map(|it| it.test));
        }
    }
    Ok(red)
}

/// Runs each suspect many times with nothing else running, and gives the reds.
pub(crate) fn find_flaky(
    list: &TestList,
    suspects: &BTreeSet<TestName>,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<Vec<Kill>> {
    let mut reds = Vec::new();
    for batch in batches_of(list, suspects).into_iter().flat_map(|it| list.one_by_one(it)) {
        let cost = list.cost(&batch);
        let limits = policy.limits.for_tests(cost);
        let how = RunOptions::exclusive(limits);
        // A test that varies has had more runs in which to be red with a mutant.
        let varies = list.names(&batch).any(|test| list[batch.binary].varies(test));
        let seconds = if batch.tests.is_some() && !varies { 1.0 } else { 4.0 };
        for _ in 0..repeats(seconds, cost.seconds(), 3..=60) {
            reds.extend(runner.run(&batch, how)?.outcome.into_kills());
        }
    }
    Ok(reds)
}

/// Whether a test that varies is red in at least half of its runs, with the mutant that is in place.
/// A survivor's own runs seldom miss such a test.
pub(crate) fn is_often_red(
    list: &TestList,
    test: &TestName,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<bool> {
    const HALF: usize = 8;
    let Some(alone) = batches_of(list, &[test.clone()].into()).pop() else { return Ok(true) };
    let needs_others = list[alone.binary].shared_state.is_likely();
    let batch = if needs_others { with_earlier_tests(&alone) } else { alone };
    let how = RunOptions::within(policy.limits.for_tests(list.cost(&batch)));
    let mut red_runs = 0;
    let mut green_runs = 0;
    while red_runs < HALF && green_runs <= HALF {
        let kills = runner.run(&batch, how)?.outcome.into_kills();
        if kills.iter().any(|kill| kill.test == *test) {
            red_runs += 1;
        } else {
            green_runs += 1;
        }
    }
    Ok(red_runs == HALF)
}

/// What came of running a red baseline again.
#[derive(Debug)]
pub(crate) struct Reruns {
    pub(crate) always_red: Vec<Kill>,
    pub(crate) flaky: Vec<Kill>,
    /// Of the costliest run, since a red one may have ended early.
    pub(crate) cost: Cost,
}

/// Runs a batch that gave `reds` at this `cost` again, with nothing else running.
pub(crate) fn rerun_red_baseline(
    batch: &Batch,
    reds: &[Kill],
    cost: Cost,
    limits: Limits,
    runner: &mut dyn TestRunner,
) -> Result<Reruns> {
    let mut reruns = Reruns { always_red: reds.to_vec(), flaky: Vec::new(), cost };
    for _ in 0..repeats(2.0, cost.seconds(), 1..=16) {
        let ran = runner.run(batch, RunOptions::exclusive(limits))?;
        let again = ran.outcome.into_kills();
        reruns.always_red.retain(|red| again.iter().any(|it| it.test == red.test));
        reruns.flaky.extend(again);
        reruns.cost.cpu = reruns.cost.cpu.max(ran.cost.cpu);
        reruns.cost.steps = reruns.cost.steps.max(ran.cost.steps);
    }
    reruns.flaky.retain(|red| reruns.always_red.iter().all(|it| it.test != red.test));
    Ok(reruns)
}
