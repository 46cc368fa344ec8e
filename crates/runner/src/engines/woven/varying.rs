//! Finds the tests that do something else in each run, as those of random inputs do. One run of such
//! a test shows only a part of what it can reach.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use redden_runtime::layout::Closest;
use tracing::debug;

use super::measure::{Measurement, Run};
use crate::error::Result;
use crate::judge::{BinaryId, SiteId, Unit};
use crate::rust::TestBinary;

/// A test that takes one of two ways by chance takes the same in all of seven runs once in 64.
const REPEATS: usize = 6;
/// What one repeat of the binaries may take, with no sign yet that any varies.
const SECONDS_FOR_BINARIES: f64 = 0.05;
/// What one repeat of the tests may take, and what all may.
const SECONDS_FOR_TESTS: f64 = 2.0;
const SECONDS_IN_ALL: f64 = 3.0;

/// Marks the measurements of the tests that vary, and adds what their other runs have reached.
pub(super) fn measure_again(
    binaries: &[TestBinary],
    measurements: &mut [Measurement],
    mut run_each: impl FnMut(&[Unit]) -> Result<Vec<Measurement>>,
) -> Result<()> {
    let mut repeat = |measurements: &mut [Measurement], places: &[usize]| {
        let units = Vec::from_iter(places.iter().map(|&at| measurements[at].unit));
        if units.is_empty() {
            return Ok(());
        }
        debug!(units = units.len(), "repeat some of the baseline: its tests may vary");
        for (&at, again) in places.iter().zip(run_each(&units)?) {
            take_in(&mut measurements[at], again);
        }
        Result::Ok(())
    };
    let quick = quick_binaries(binaries, measurements);
    for _ in 0..REPEATS {
        repeat(measurements, &quick)?;
    }
    let doubted = doubted_tests(binaries, measurements, &BTreeSet::from_iter(quick));
    let mut places = those_that_fit(measurements, doubted, SECONDS_FOR_TESTS);
    let mut seconds = 0.0;
    for _ in 0..REPEATS {
        seconds += places.iter().map(|&at| measurements[at].cost().seconds()).sum::<f64>();
        if seconds > SECONDS_IN_ALL {
            break;
        }
        repeat(measurements, &places)?;
        // Where nothing varies, tests only share some work, such as a lazy static's.
        let varying = measurements.iter().filter(|it| it.varies).map(|it| it.unit.binary);
        let varying = BTreeSet::from_iter(varying);
        places.retain(|&at| varying.contains(&measurements[at].unit.binary));
    }
    Ok(())
}

/// The places of their whole runs, doctests last. After an edit there are none, to spare the wait.
fn quick_binaries(binaries: &[TestBinary], measurements: &[Measurement]) -> Vec<usize> {
    if measurements.iter().any(|it| it.is_kept) {
        return Vec::new();
    }
    let binary_of = |at: &usize| &binaries[measurements[*at].unit.binary.0];
    let mut places = Vec::from_iter(0..measurements.len());
    places.retain(|at| measurements[*at].unit.test.is_none() && !binary_of(at).is_side_by_side());
    cheapest_first(measurements, &mut places);
    places.sort_by_key(|at| binary_of(at).is_doc());
    those_that_fit(measurements, places, SECONDS_FOR_BINARIES)
}

/// The places of the tests whose binary varies, or which have not done alone just what they did
/// together. A binary that is not split has nothing to be compared with, unless it has been `repeated`.
fn doubted_tests(
    binaries: &[TestBinary],
    measurements: &[Measurement],
    repeated: &BTreeSet<usize>,
) -> Vec<usize> {
    let mut alone = BTreeMap::<BinaryId, Vec<usize>>::new();
    for (at, measurement) in measurements.iter().enumerate() {
        if measurement.unit.test.is_some() {
            alone.entry(measurement.unit.binary).or_default().push(at);
        }
    }
    let mut places = Vec::new();
    for (at, whole) in measurements.iter().enumerate().filter(|(_, it)| it.unit.test.is_none()) {
        let binary = &binaries[whole.unit.binary.0];
        if binary.is_doc() || binary.is_side_by_side() || !whole.is_green() {
            continue;
        }
        match alone.get(&whole.unit.binary) {
            None if repeated.contains(&at) => {}
            None => places.push(at),
            Some(own) => {
                let parts = own.iter().map(|&at| &measurements[at]);
                if whole.varies || Doings::of([whole]) != Doings::of(parts) {
                    places.extend(own);
                }
            }
        }
    }
    cheapest_first(measurements, &mut places);
    places
}

fn cheapest_first(measurements: &[Measurement], places: &mut [usize]) {
    let seconds = |at: &usize| measurements[*at].cost().seconds();
    places.sort_by(|one, other| seconds(one).total_cmp(&seconds(other)));
}

/// Takes each new and green one, in the given order, for which there is still time.
fn those_that_fit(
    measurements: &[Measurement],
    mut places: Vec<usize>,
    mut seconds_left: f64,
) -> Vec<usize> {
    places.retain(|&at| {
        let measurement = &measurements[at];
        let seconds = measurement.cost().seconds();
        let fits = measurement.is_green() && !measurement.is_kept && seconds <= seconds_left;
        if fits {
            seconds_left -= seconds;
        }
        fits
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
    first.was_red_again |= !again.is_green();
    if !first.varies && again.behaviour() == first.behaviour() {
        return;
    }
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
