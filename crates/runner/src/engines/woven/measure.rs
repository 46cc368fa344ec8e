//! Runs the woven baseline: each binary whole, and each test alone, with the probes on.

use std::collections::{BTreeSet, HashSet};

use camino::Utf8PathBuf;
use redden_model::Stage;
use redden_project::Project;
use redden_runtime::layout::{Closest, EQUAL, GREATER, LESS, SEEN, UNORDERED};
use tracing::debug;

use super::build::Built;
use super::kept_baseline::{KeptBaseline, doubted_binaries};
use super::varying;
use crate::error::Result;
use crate::judge::{
    BinaryId, Cost, Floor, Limits, RunOptions, RunOutcome, SiteId, TestId, Threads, Unit,
};
use crate::progress::Progress;
use crate::rust::{
    self, Harness, LineMap, Measured, RustTestRunner, TestBinary, in_project, libtest,
};
use crate::sandbox::os::{self, Access};
use crate::sandbox::{Hit, Map, Mode, WorkCopy, Worker, Writes};
use crate::store::digest;
use crate::{Detail, parallel};

/// A deadlock of the weave's making must not stall the audit.
const LIMITS: Limits = Limits {
    idle: None,
    watching: None,
    asleep: Some(300.0),
    spin: None,
    repeats: None,
    cpu: None,
    wall: None,
    memory: None,
    written: None,
    early: None,
    floor: Floor::NONE,
};

/// Of a test's thread, in bytes.
const USUAL_STACK: u64 = 2 << 20;

pub(super) struct Measurement {
    /// By its number in the listing.
    pub(super) unit: Unit,
    pub(super) run: Run,
    /// The sites that it reached, with their marks.
    pub(super) sites: Vec<(SiteId, u16)>,
    /// For each comparison, the operands that came nearest to being equal.
    pub(super) closest: Vec<(SiteId, Closest)>,
    /// Some process of it has found the map.
    pub(super) is_attached: bool,
    /// Woven files that were opened meanwhile; `None` if that could not be watched.
    pub(super) read_files: Option<Vec<Utf8PathBuf>>,
    /// It is from an earlier job.
    pub(super) is_kept: bool,
    /// Another run of it has done something else.
    pub(super) varies: bool,
    /// It was green, and another run of it was not.
    pub(super) was_red_again: bool,
}

impl Measurement {
    pub(super) fn is_red(&self) -> bool {
        matches!(&self.run, Run::Whole(whole) if !whole.reds.is_empty())
    }

    pub(super) fn is_green(&self) -> bool {
        match &self.run {
            Run::Whole(whole) => !whole.was_ever_red(),
            Run::Alone { is_green, .. } => *is_green,
        }
    }

    pub(super) fn cost(&self) -> Cost {
        match &self.run {
            Run::Whole(whole) => whole.binary.facts.cost,
            Run::Alone { cost, .. } => *cost,
        }
    }

    /// A digest of what the run was seen to do. It names no slot, since an edit elsewhere moves those.
    pub(super) fn behaviour(&self) -> String {
        let steps = self.cost().steps;
        let marks = Vec::from_iter(self.sites.iter().map(|(_, marks)| marks));
        let operands = Vec::from_iter(self.closest.iter().map(|(_, it)| (it.left, it.right)));
        digest([format!("{steps} {marks:?} {operands:?}")])
    }
}

pub(super) enum Run {
    Whole(Box<Measured>),
    /// `is_green` also holds for a test that is ignored.
    Alone {
        cost: Cost,
        is_green: bool,
        writes: Writes,
    },
}

/// The sites that the tests reach which are red by themselves.
pub(super) fn sites_of_red_tests(measurements: &[Measurement]) -> HashSet<SiteId> {
    let red = measurements.iter().filter(|it| matches!(it.run, Run::Alone { is_green: false, .. }));
    red.flat_map(|it| &it.sites).map(|&(site, _)| site).collect()
}

/// Whether the tests of a binary are also run one by one.
pub(super) fn is_split(binary: &TestBinary) -> bool {
    binary.harness == Harness::Libtest && binary.tests.len() > 1
}

/// Whole runs come first.
pub(super) fn units(binaries: &[TestBinary]) -> Vec<Unit> {
    let mut wholes = Vec::new();
    let mut alone = Vec::new();
    for (index, binary) in binaries.iter().enumerate() {
        let unit = |test| Unit { binary: BinaryId(index), test };
        if binary.harness != Harness::Libtest || !binary.tests.is_empty() {
            wholes.push(unit(None));
        }
        if is_split(binary) {
            alone.extend((0..binary.tests.len()).map(|test| unit(Some(TestId(test)))));
        }
    }
    [wholes, alone].concat()
}

/// Mutants get the stack that the user's tests have, since a larger one could hide an overflow. Only
/// a binary whose woven frames overflow it with no mutant gets more.
pub(super) fn all(
    project: &Project,
    copy: &WorkCopy,
    built: &mut Built<'_>,
    kept: &KeptBaseline,
    workers: &mut [Worker<'_>],
    progress: &Progress<'_>,
) -> Result<Vec<Measurement>> {
    let measurements = once(project, copy, built, kept, workers, progress)?;
    let has_overflowed = |it: &&Measurement| matches!(&it.run, Run::Whole(whole) if !whole.reds.is_empty() && whole.has_overflowed);
    let overflowed =
        Vec::from_iter(measurements.iter().filter(has_overflowed).map(|it| it.unit.binary));
    if overflowed.is_empty() {
        return Ok(measurements);
    }
    debug!(
        ?overflowed,
        "retry the baseline with a larger stack: woven frames overflow the usual one"
    );
    for binary in overflowed {
        let launch = &mut built.binaries[binary.0].launch;
        let usual = launch.variable("RUST_MIN_STACK").and_then(|it| it.parse().ok());
        launch.set("RUST_MIN_STACK", 4 * usual.unwrap_or(USUAL_STACK));
    }
    once(project, copy, built, kept, workers, progress)
}

/// Whether a binary that holds the runtime has run without ever finding the map, as on another machine.
pub(super) fn is_any_silent(binaries: &[TestBinary], measurements: &[Measurement]) -> bool {
    let silent = measurements.iter().filter(|it| it.unit.test.is_none() && !it.is_attached);
    silent
        .map(|it| &binaries[it.unit.binary.0])
        .any(|it| !it.runner.is_empty() && it.holds_woven_code().unwrap_or(false))
}

/// In the order of [`units`].
fn once(
    project: &Project,
    copy: &WorkCopy,
    built: &Built<'_>,
    kept: &KeptBaseline,
    workers: &mut [Worker<'_>],
    progress: &Progress<'_>,
) -> Result<Vec<Measurement>> {
    let mut measurements = Vec::new();
    let mut open = Vec::new();
    for unit in units(&built.binaries) {
        match kept.recall(&built.binaries, unit) {
            Some(measurement) => measurements.push(measurement),
            None => open.push(unit),
        }
    }
    debug!(kept = measurements.len(), open = open.len(), "recalled the baseline");
    measurements.extend(run_each(project, copy, built, &open, workers, progress)?);
    let doubted = doubted_binaries(&measurements);
    let is_doubted = |it: &mut Measurement| it.is_kept && doubted.contains(&it.unit.binary);
    let again = Vec::from_iter(measurements.extract_if(.., is_doubted).map(|it| it.unit));
    if !again.is_empty() {
        debug!(
            ?doubted,
            "retry the kept tests alone: the whole run of their binary casts doubt on them"
        );
        measurements.extend(run_each(project, copy, built, &again, workers, progress)?);
    }
    measurements.sort_by_key(|it| (it.unit.test.is_some(), it.unit));
    if built.cargo.options.detail > Detail::Baseline {
        varying::measure_again(&built.binaries, &mut measurements, |units| {
            run_each(project, copy, built, units, workers, progress)
        })?;
    }
    Ok(measurements)
}

fn run_each(
    project: &Project,
    copy: &WorkCopy,
    built: &Built<'_>,
    units: &[Unit],
    workers: &mut [Worker<'_>],
    progress: &Progress<'_>,
) -> Result<Vec<Measurement>> {
    let root = copy.mirror.root();
    let binaries = &built.binaries[..];
    let folders = built.weave.texts().filter_map(|(file, _)| Some(root.join(file.parent()?)));
    let watch = os::back_end().watch(&Vec::from_iter(BTreeSet::from_iter(folders)), Access::Read);
    progress.begin(Stage::Baseline(Some(units.len())));
    parallel::share(workers, units, |worker, &unit| {
        worker.set_mode(Mode::Probing);
        let lines = LineMap::Woven(&built.weave);
        let mut runner = RustTestRunner::new(project, copy, binaries, lines, false, worker);
        let run = run(&mut runner, unit)?;
        progress.advance();
        let hits = worker.map.as_mut().map(Map::take_hits).unwrap_or_default();
        let opened = watch.as_ref().and_then(|watch| watch.touched());
        Ok(Measurement {
            unit,
            run,
            is_attached: worker.map.as_mut().is_some_and(Map::take_attached),
            sites: hits.iter().map(|hit| (hit.site, hit.marks)).collect(),
            closest: hits.iter().filter(is_comparison).map(|hit| (hit.site, hit.closest)).collect(),
            read_files: opened.map(|files| files.iter().map(|it| in_project(root, it)).collect()),
            is_kept: false,
            varies: false,
            was_red_again: false,
        })
    })
}

fn is_comparison(hit: &&Hit) -> bool {
    hit.marks & SEEN == 0 && hit.marks & (LESS | EQUAL | GREATER | UNORDERED) != 0
}

fn run(runner: &mut RustTestRunner<'_, '_>, unit: Unit) -> Result<Run> {
    let Some(test) = unit.test else {
        let measured = rust::measure_whole(runner, unit.binary, LIMITS)?;
        // Some code runs only when two tests meet, so the reach of such a run is added.
        let may_meet = measured.binary.facts.shares_state && !measured.binary.is_side_by_side();
        if may_meet && measured.reds.is_empty() {
            let how = RunOptions { threads: Threads::Usual, ..RunOptions::within(LIMITS) };
            runner.launch(&measured.binary, None, how)?;
        }
        return Ok(Run::Whole(Box::new(measured)));
    };
    let how = RunOptions::within(LIMITS);
    let ran = runner.launch(&runner.binaries[unit.binary.0], Some(&[test]), how)?;
    // A name that matches nothing also exits with 0.
    let is_green =
        matches!(ran.outcome, RunOutcome::Green) && libtest::names_one_test(&ran.ended.output);
    Ok(Run::Alone { cost: ran.ended.cost, is_green, writes: ran.writes })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_behaviour_changes_with_steps_and_marks_and_not_with_slots_or_time() {
        let behaviour = |steps, cpu, slot, marks| {
            let cost = Cost { steps, cpu, ..Cost::default() };
            let measurement = Measurement {
                unit: Unit { binary: BinaryId(0), test: Some(TestId(0)) },
                run: Run::Alone { cost, is_green: true, writes: Writes::default() },
                sites: vec![(SiteId(slot), marks)],
                closest: Vec::new(),
                is_attached: true,
                read_files: None,
                is_kept: false,
                varies: false,
                was_red_again: false,
            };
            measurement.behaviour()
        };
        let usual = behaviour(5, 0.1, 3, LESS);
        assert_eq!(usual, behaviour(5, 0.2, 67, LESS));
        assert_ne!(usual, behaviour(6, 0.1, 3, LESS));
        assert_ne!(usual, behaviour(5, 0.1, 3, GREATER));
    }
}
