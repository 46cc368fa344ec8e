//! Builds the weave and runs its baseline, again wherever a red may be redden's own doing.

use std::collections::HashSet;

use redden_model::{Mutant, Phase};
use redden_weave::{Switch, Weave};
use tracing::debug;

use super::WovenSetup;
use super::build::{self, Built, weave};
use super::kept_baseline::KeptBaseline;
use super::measure::{self, Measurement};
use crate::error::Result;
use crate::judge::SiteId;
use crate::progress::Progress;
use crate::rust::{Cargo, Compiled};
use crate::sandbox::{Map, Worker};

/// A woven build, and the baseline that counts.
pub(super) struct MeasuredBuild<'a> {
    pub(super) built: Built<'a>,
    pub(super) compiled: Compiled,
    pub(super) workers: Vec<Worker<'a>>,
    pub(super) kept: KeptBaseline,
    pub(super) measurements: Vec<Measurement>,
}

fn is_green(measurements: &[Measurement]) -> bool {
    !measurements.iter().any(Measurement::is_red)
}

pub(super) fn build_and_measure<'a>(
    setup: &mut WovenSetup<'_, 'a>,
    mutants: &'a [Mutant],
    uses_ports: bool,
    progress: &Progress<'_>,
) -> Result<MeasuredBuild<'a>> {
    let project = setup.cargo.project;
    let files = setup.files;
    let mut unmarked = HashSet::new();
    loop {
        let mut weave = progress.timed(Phase::Build, || weave(project, files, mutants));
        weave.drop_argument_marks(&unmarked);
        let tried = try_weave(setup, weave, uses_ports, progress)?;
        let mut marked = tried.built.weave.marked_arguments();
        if is_green(&tried.measurements) || marked.is_empty() {
            return Ok(tried);
        }
        // First only the calls that a red test has run lose their marks, and then all.
        let red_sites = measure::sites_of_red_tests(&tried.measurements);
        let is_suspect = |(_, switch): &(_, Switch)| red_sites.contains(&SiteId(switch.site));
        if unmarked.is_empty() && marked.iter().any(is_suspect) {
            marked.retain(is_suspect);
        }
        debug!(marks = marked.len(), "retry the build with fewer marks: a macro may quote them");
        unmarked.extend(marked.into_iter().map(|(id, _)| id));
    }
}

fn try_weave<'a>(
    setup: &mut WovenSetup<'_, 'a>,
    weave: Weave<'a>,
    uses_ports: bool,
    progress: &Progress<'_>,
) -> Result<MeasuredBuild<'a>> {
    let WovenSetup { files, sandbox, reuse, .. } = *setup;
    let cargo = &Cargo { runtime: Some(setup.runtime.clone()), ..setup.cargo.clone() };
    let project = cargo.project;
    let unattached = &setup.runtime.unattached;
    let copy = &mut setup.copy;
    let mut built = progress.timed_again(Phase::Build, || {
        build::build(cargo, files, weave, copy, &mut sandbox.build_launcher()?, progress, reuse)
    })?;
    built.note_shared_state(project, files, uses_ports)?;
    let compiled = Compiled::of(&built.build, copy, project)?;
    copy.snapshot()?;
    fs_err::write(unattached, "")?;
    let start_worker = |number| {
        let path = copy.folder.join(format!("map-{number}"));
        let map = Map::create(path, unattached.clone(), built.weave.slots())?;
        Worker::start(sandbox, copy, Some(map))
    };
    let mut workers = (0..cargo.options.jobs).map(start_worker).collect::<Result<Vec<_>>>()?;

    let mut kept = KeptBaseline::open(&built, reuse)?;
    let mut measurements = progress.timed(Phase::Baseline, || {
        let mut measurements =
            measure::all(project, copy, &mut built, &kept, &mut workers, progress)?;
        // A doctest may need two: first with today's code, and then by itself.
        for _ in 0..2 {
            if !built.build_doubted_doctests(&measurements, copy, sandbox, progress)? {
                break;
            }
            // The binaries have other numbers now.
            kept = KeptBaseline::open(&built, reuse)?;
            measurements = measure::all(project, copy, &mut built, &kept, &mut workers, progress)?;
        }
        Result::Ok(measurements)
    })?;
    if is_green(&measurements) {
        let with_stand_ins = sandbox.measure_with_stand_ins(&copy.writable(), || {
            let kept = KeptBaseline::open(&built, reuse)?;
            let again = progress.timed_again(Phase::Baseline, || {
                measure::all(project, copy, &mut built, &kept, &mut workers, progress)
            })?;
            Ok(is_green(&again).then_some((kept, again)))
        })?;
        if let Some(last_green) = with_stand_ins {
            (kept, measurements) = last_green;
        }
    }
    Ok(MeasuredBuild { built, compiled, workers, kept, measurements })
}
