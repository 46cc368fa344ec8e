//! Finds the tests that do something else in each run, as those of random inputs do. One run of such
//! a test shows only a part of what it can reach.

use std::collections::HashMap;

use redden_runtime::layout::Closest;
use tracing::debug;

use super::measure::{Measurement, Run};
use crate::error::Result;
use crate::judge::{SiteId, Unit};
use crate::rust::TestBinary;

/// The tests that get a second run may take so long together.
const SECONDS_FOR_SECOND_RUNS: f64 = 2.0;
/// A test that has varied gets so many more.
const LATER_RUNS: usize = 2;

/// Marks the measurements of the tests that vary, and adds what their other runs have reached.
pub(super) fn measure_again(
    binaries: &[TestBinary],
    measurements: &mut [Measurement],
    mut run_each: impl FnMut(&[Unit]) -> Result<Vec<Measurement>>,
) -> Result<()> {
    let mut places = worth_a_second_run(binaries, measurements);
    for _ in 0..=LATER_RUNS {
        if places.is_empty() {
            break;
        }
        let units = Vec::from_iter(places.iter().map(|&at| measurements[at].unit));
        debug!(tests = units.len(), "run tests again in the baseline: they may vary");
        for (&at, again) in places.iter().zip(run_each(&units)?) {
            let first = &mut measurements[at];
            if again.is_green() && (first.varies || again.behaviour() != first.behaviour()) {
                take_in(first, again);
            }
        }
        places.retain(|&at| measurements[at].varies);
    }
    Ok(())
}

/// The places of the cheapest tests, but for those that have done alone just what they did in their
/// binary's whole run.
fn worth_a_second_run(binaries: &[TestBinary], measurements: &[Measurement]) -> Vec<usize> {
    let mut places = Vec::new();
    let mut alone = HashMap::<_, Vec<usize>>::new();
    for (at, measurement) in measurements.iter().enumerate() {
        if measurement.unit.test.is_some() {
            alone.entry(measurement.unit.binary).or_default().push(at);
        }
    }
    for (at, whole) in measurements.iter().enumerate().filter(|(_, it)| it.unit.test.is_none()) {
        let binary = &binaries[whole.unit.binary.0];
        // An example in the docs is seldom random, and a joined run repeats the other binaries.
        if binary.is_doc() || binary.is_side_by_side() || !whole.is_green() {
            continue;
        }
        match alone.get(&whole.unit.binary) {
            None => places.push(at),
            Some(own) => {
                let parts = own.iter().map(|&at| &measurements[at]);
                if Doings::of([whole]) != Doings::of(parts) {
                    places.extend(own);
                }
            }
        }
    }
    places.retain(|&at| {
        let measurement = &measurements[at];
        measurement.is_green() && !measurement.is_kept && !measurement.sites.is_empty()
    });
    let seconds = |at: &usize| measurements[*at].cost().seconds();
    places.sort_by(|one, other| seconds(one).total_cmp(&seconds(other)));
    let mut seconds_left = SECONDS_FOR_SECOND_RUNS;
    places.retain(|at| {
        seconds_left -= seconds(at);
        seconds_left >= 0.0
    });
    places
}

/// What some runs have done together.
#[derive(Default, PartialEq)]
struct Doings {
    steps: u64,
    marks: HashMap<SiteId, u16>,
    closest: HashMap<SiteId, Closest>,
}

impl Doings {
    fn of<'a>(measurements: impl IntoIterator<Item = &'a Measurement>) -> Self {
        let mut all = Self::default();
        for measurement in measurements {
            all.steps += measurement.cost().steps;
            for &(site, marks) in &measurement.sites {
                *all.marks.entry(site).or_default() |= marks;
            }
            for &(site, operands) in &measurement.closest {
                let kept = all.closest.entry(site).or_insert(operands);
                if operands < *kept {
                    *kept = operands;
                }
            }
        }
        all
    }
}

fn take_in(first: &mut Measurement, again: Measurement) {
    let both = Doings::of([&*first, &again]);
    first.sites = Vec::from_iter(both.marks);
    first.sites.sort();
    first.closest = Vec::from_iter(both.closest);
    first.closest.sort_by_key(|&(site, _)| site);
    first.varies = true;
    // Its limits must fit its longest run.
    let longer = again.cost();
    let cost = match &mut first.run {
        Run::Whole(whole) => &mut whole.binary.facts.cost,
        Run::Alone { cost, .. } => cost,
    };
    cost.steps = cost.steps.max(longer.steps);
    cost.cpu = cost.cpu.max(longer.cpu);
    first.read_files = match (first.read_files.take(), again.read_files) {
        (Some(own), Some(others)) => Some([own, others].concat()),
        _ => None,
    };
}
