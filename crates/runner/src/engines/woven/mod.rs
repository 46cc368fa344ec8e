//! The woven engine: one build holds every mutant, and each launch turns one of them on.

mod build;
mod doctests;
mod measure;
mod reach;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{EngineKind, Mutant, MutantId, Phase, SurvivalCause, TestName, Verdict};
use redden_project::Project;
use redden_weave::{Placement, Weave};

pub(crate) use self::build::woven_files;
use self::reach::Merged;
use super::hand_over::{self, BlindSpots, HandOver};
use super::{Activation, Engine, Route, WovenFacts, policy_of};
use crate::Detail;
use crate::error::Result;
use crate::judge::{Baseline, BinaryId, Cost, Policy, Reach, Scope, SiteId, TestHealth, TestList};
use crate::progress::Progress;
use crate::rust::{self, Cargo, Compiled, Harness, LineMap, RustTestRunner, TestBinary, hints};
use crate::sandbox::{Map, Mode, Sandbox, WorkCopy, Worker};
use crate::store::{IncrementalCache, Observed, VerdictCache};

pub(crate) struct Woven<'a> {
    project: &'a Project,
    copy: WorkCopy,
    weave: Weave<'a>,
    placements: HashMap<&'a MutantId, Placement>,
    compiled: Compiled,
    pub(crate) binaries: Vec<TestBinary>,
    baseline: Baseline,
    blind_spots: BlindSpots,
    cache: IncrementalCache,
    policy: Policy,
    keeps_output: bool,
    /// By library, what it costs to compile and run its doctests.
    doctest_costs: BTreeMap<Utf8PathBuf, Cost>,
}

impl<'a> Woven<'a> {
    /// Builds, and runs the baseline. `open_cache` is told what they have shown.
    pub(crate) fn start(
        cargo: &Cargo<'a>,
        mutants: &'a [Mutant],
        mut copy: WorkCopy,
        sandbox: &'a Sandbox,
        progress: &Progress<'_>,
        health: &mut TestHealth,
        open_cache: impl FnOnce(&Observed<'_>) -> Result<IncrementalCache>,
    ) -> Result<(Self, Vec<Worker<'a>>)> {
        let (project, options) = (cargo.project, cargo.options);
        let built = progress.timed(Phase::Build, || {
            build::build(cargo, mutants, &copy, &mut sandbox.unconfined_launcher()?)
        })?;
        copy.snapshot()?;
        let start_worker = |number| {
            let map = Map::create(copy.folder.join(format!("map-{number}")), built.weave.slots())?;
            sandbox.worker(&copy, Some(map))
        };
        let mut workers = (0..options.jobs).map(start_worker).collect::<Result<Vec<_>>>()?;
        let measurements = progress
            .timed(Phase::Baseline, || measure::all(project, &copy, &built, &mut workers))?;
        let mut merged = reach::merge(&built.binaries, measurements, health);
        let tests = rust::test_list(&merged.binaries);
        let cache = open_cache(&observed(&built.weave, &tests, &merged))?;
        let closest = std::mem::take(&mut merged.closest);
        let reach = Reach::new(&tests, &merged.traces, closest, hints::shares_state(project));
        let read_files =
            merged.read_files.unwrap_or_else(|| match hints::may_read_sources(project) {
                true => woven_files(project),
                false => BTreeSet::new(),
            });
        let red_when_woven = [built.red_when_woven, merged.red_when_woven].concat();
        let woven = Self {
            placements: built.weave.placements().map(|(it, place)| (&it.id, place)).collect(),
            compiled: Compiled::of(
                &built.build,
                &cargo.toolchain.cfgs()?,
                copy.mirror.root(),
                project,
            ),
            binaries: merged.binaries,
            baseline: Baseline { tests, reach: Some(reach) },
            blind_spots: BlindSpots { red_when_woven, read_files },
            policy: Policy {
                confirms_exclusively: hints::uses_ports(project),
                ..policy_of(options)
            },
            keeps_output: options.detail == Detail::Transcript,
            doctest_costs: built.doctest_costs,
            weave: built.weave,
            cache,
            project,
            copy,
        };
        Ok((woven, workers))
    }

    pub(crate) fn red_when_woven(&self) -> &[TestName] {
        &self.blind_spots.red_when_woven
    }

    /// What the plain engine need not measure again. After a red baseline, nothing.
    pub(crate) fn facts(&self) -> Option<WovenFacts> {
        self.red_when_woven().is_empty().then(|| WovenFacts {
            binaries: self.binaries.clone(),
            doctest_costs: self.doctest_costs.clone(),
            target: self.copy.target(),
        })
    }
}

fn observed<'a>(weave: &'a Weave<'_>, tests: &'a TestList, merged: &'a Merged) -> Observed<'a> {
    let binaries = merged.binaries.iter().enumerate();
    let opaque = binaries.filter(|(_, binary)| binary.harness == Harness::Opaque);
    Observed {
        woven_files: weave.texts().map(|(file, _): (&Utf8Path, _)| file).collect(),
        entries: weave.entries().map(|(file, body, slot)| ((file, body), SiteId(slot))).collect(),
        opaque: opaque.map(|(index, _)| BinaryId(index)).collect(),
        traces: &merged.traces,
        tests,
    }
}

impl<'a> Engine for Woven<'a> {
    type Worker = Worker<'a>;

    const KIND: EngineKind = EngineKind::Woven;
    const CHECKS_KILLERS_ON_EVERY_WORKER: bool = true;

    fn baseline(&self) -> &Baseline {
        &self.baseline
    }

    fn policy(&self) -> Policy {
        self.policy
    }

    fn cache(&self) -> &dyn VerdictCache {
        &self.cache
    }

    fn route(&self, mutant: &Mutant) -> Route<'_> {
        if let Some(verdict) = self.compiled.left_out(self.project, mutant) {
            return Route::Decided(verdict);
        }
        let unless_killed = self.blind_spots.unless_killed(mutant);
        match self.placements.get(&mutant.id) {
            Some(Placement::Switch(switch)) => {
                let scope = Scope::Site { site: SiteId(switch.site), infection: switch.infection };
                Route::Test { scope, unless_killed }
            }
            Some(Placement::Killed(verdict)) => Route::Decided(verdict.clone()),
            Some(Placement::SameValue) => match unless_killed {
                Some(reason) => Route::HandOver(reason),
                None => Route::Decided(Verdict::survived(SurvivalCause::Uninfected)),
            },
            Some(Placement::Plain(obstacle)) => Route::HandOver(HandOver::NoSwitch(*obstacle)),
            None => {
                Route::HandOver(hand_over::of_unwoven_file(&self.project.sources[&mutant.file]))
            }
        }
    }

    fn activate<'w>(
        &'w self,
        worker: &'w mut Worker<'a>,
        mutant: Option<&'w Mutant>,
    ) -> Result<Activation<'w>> {
        worker.set_mode(match mutant.and_then(|mutant| self.placements.get(&mutant.id)) {
            Some(Placement::Switch(switch)) => Mode::On(*switch),
            _ => Mode::Off,
        });
        Ok(Activation::Ready(Box::new(RustTestRunner {
            project: self.project,
            copy: &self.copy,
            binaries: &self.binaries,
            lines: LineMap::Woven(&self.weave),
            keeps_output: self.keeps_output,
            worker,
        })))
    }
}
