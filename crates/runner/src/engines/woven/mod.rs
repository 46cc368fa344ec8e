//! The woven engine: one build holds every mutant, and each launch turns one of them on.

mod build;
mod doctests;
mod kept_baseline;
mod measure;
mod reach;
mod reduced;
mod variants;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{EngineKind, Mutant, MutantId, Phase, TestName, Verdict};
use redden_project::Project;
use redden_weave::{Placement, Switch, Weave};
use tracing::debug;

pub(crate) use self::build::{build_until_it_compiles, weave, woven_files};
pub(super) use self::doctests::DoctestFacts;
use self::kept_baseline::KeptBaseline;
use self::measure::Measurement;
use super::hand_over::{HandOver, HandOverRules};
use super::{Activation, Engine, Route, Started, WovenEngine, WovenFacts};
use crate::Detail;
use crate::error::Result;
use crate::hints;
use crate::judge::{
    Baseline, BinaryId, Cost, Policy, Reach, Scope, SiteId, TestHealth, TestList, TestRunner, Unit,
};
use crate::progress::Progress;
use crate::rust::{self, Cargo, Compiled, Harness, LineMap, Runtime, RustTestRunner, TestBinary};
use crate::sandbox::{Map, Mode, Sandbox, WorkCopy, Worker};
use crate::store::{Inputs, Observed, Overturned, Refusals, Reuse, Verdicts, cut_rust};

pub(crate) struct Woven<'a> {
    project: &'a Project,
    copy: WorkCopy,
    weave: Weave<'a>,
    placements: HashMap<&'a MutantId, Placement>,
    compiled: Compiled,
    pub(crate) binaries: Vec<TestBinary>,
    baseline: Baseline,
    pub(crate) rules: HandOverRules<'a>,
    /// What the build and the baseline have read.
    pub(crate) inputs: Inputs,
    /// Where reads were missed, what the whole baseline was seen to do. Elsewhere it is empty.
    pub(crate) behaviour: String,
    verdicts: Verdicts,
    /// Until it is stored.
    kept_baseline: Option<KeptBaseline>,
    policy: Policy,
    keeps_output: bool,
    /// By library.
    doctests: BTreeMap<Utf8PathBuf, DoctestFacts>,
    refusals: Refusals,
    /// Of the last round, less its dependencies.
    build_time: Duration,
    /// Of the last round.
    build_cost: Cost,
    /// How long the rounds before that took.
    earlier_rounds: Duration,
}

/// What the woven engine works with.
pub(crate) struct WovenSetup<'s, 'a> {
    pub(crate) cargo: Cargo<'a>,
    pub(crate) runtime: Runtime,
    /// Those that [`woven_files`] gives.
    pub(crate) files: &'s BTreeSet<Utf8PathBuf>,
    pub(crate) copy: WorkCopy,
    pub(crate) policy: Policy,
    pub(crate) overturned: &'a Overturned,
    pub(crate) sandbox: &'a Sandbox,
    pub(crate) reuse: Reuse<'s>,
}

impl<'a> Woven<'a> {
    /// Builds, and runs the baseline.
    pub(crate) fn start(
        setup: WovenSetup<'_, 'a>,
        mutants: &'a [Mutant],
        progress: &Progress<'_>,
        health: &mut TestHealth,
    ) -> Result<Started<Self>> {
        let WovenSetup { cargo, runtime, files, mut copy, policy, overturned, sandbox, reuse } =
            setup;
        let Cargo { project, options, .. } = cargo;
        let unattached = runtime.unattached.clone();
        let cargo = Cargo { runtime: Some(runtime), ..cargo };
        let uses_ports = hints::uses_ports(project);
        let mut marks_arguments = true;
        let (built, mut compiled, workers, mut kept, measurements) = loop {
            let mut built = progress.timed(Phase::Build, || {
                let mut weave = weave(project, files, mutants);
                if !marks_arguments {
                    weave.drop_argument_marks();
                }
                let launcher = &mut sandbox.build_launcher()?;
                build::build(&cargo, files, weave, &copy, launcher, progress, reuse)
            })?;
            built.note_shared_state(project, files, uses_ports)?;
            let compiled = Compiled::of(&built.build, &copy, project)?;
            copy.snapshot()?;
            fs_err::write(&unattached, "")?;
            let start_worker = |number| {
                let path = copy.folder.join(format!("map-{number}"));
                let map = Map::create(path, unattached.clone(), built.weave.slots())?;
                Worker::start(sandbox, &copy, Some(map))
            };
            let mut workers = (0..options.jobs).map(start_worker).collect::<Result<Vec<_>>>()?;
            let mut kept = KeptBaseline::open(project, &built, reuse)?;
            let measurements = progress.timed(Phase::Baseline, || {
                let first =
                    measure::all(project, &copy, &mut built, &kept, &mut workers, progress)?;
                let red = measure::red_merged_doctests(&built.binaries, &first);
                if red.is_empty() {
                    return Ok(first);
                }
                built.build_apart(&red, &cargo, &copy, &mut sandbox.build_launcher()?, progress)?;
                // The binaries have other numbers now.
                kept = KeptBaseline::open(project, &built, reuse)?;
                measure::all(project, &copy, &mut built, &kept, &mut workers, progress)
            })?;
            let is_green = |all: &[Measurement]| !all.iter().any(Measurement::is_red);
            if is_green(&measurements) {
                let again = sandbox.measure_with_stand_ins(&copy.writable(), || {
                    let kept = KeptBaseline::open(project, &built, reuse)?;
                    let again = progress.timed_again(Phase::Baseline, || {
                        measure::all(project, &copy, &mut built, &kept, &mut workers, progress)
                    })?;
                    Ok(is_green(&again).then_some((kept, again)))
                })?;
                let (kept, measurements) = again.unwrap_or((kept, measurements));
                break (built, compiled, workers, kept, measurements);
            }
            if !built.weave.has_argument_marks() {
                break (built, compiled, workers, kept, measurements);
            }
            debug!("retry the build with no marks among arguments: a macro may quote them");
            marks_arguments = false;
        };
        let is_any_test_unattached = fs_err::metadata(&unattached)?.len() > 0
            || measure::is_any_silent(&built.binaries, &measurements);
        if is_any_test_unattached {
            progress.note(
                "woven code ran with neither redden's variable nor its descriptor, as under sudo, ssh or \
                 docker, so each mutant gets a plain build",
            );
        } else if !sandbox.has_missed_reads() {
            // Where reads were missed, only a new run can show that a test does what it did.
            kept.add(&built.binaries, &measurements, project.secrets());
        }
        let inputs = std::mem::take(&mut compiled.inputs);
        let mut merged =
            reach::merge(&built.binaries, measurements, sandbox.has_missed_reads(), health);
        let tests = rust::test_list(&merged.binaries);
        let pieces = cut_rust(
            project,
            &observed(&built.weave, &tests, &merged.binaries, &merged.traces, &merged.behaviours),
        );
        let verdicts = reuse.verdicts("woven-journal", pieces)?;
        let mut closest = std::mem::take(&mut merged.closest);
        for operands in closest.values_mut() {
            *operands = project.secrets().mask(operands);
        }
        let reach = Reach::new(&merged.traces, closest);
        let read_files =
            merged.read_files.unwrap_or_else(|| match hints::may_read_sources(project) {
                true => files.clone(),
                false => BTreeSet::new(),
            });
        let red_when_woven = [built.red_when_woven, merged.red_when_woven].concat();
        let woven = Self {
            placements: built.weave.placements().map(|(it, place)| (&it.id, place)).collect(),
            behaviour: merged.behaviours.into_values().collect(),
            binaries: merged.binaries,
            baseline: Baseline { tests, reach: Some(reach) },
            rules: HandOverRules {
                project,
                overturned,
                is_any_test_unattached,
                red_when_woven,
                read_files,
                included_files: build::included_as_text(project, |root| compiled.has_built(root)),
                compile_time_checks: built
                    .has_compile_fail_tests
                    .then(|| hints::compile_time_checks(project)),
            },
            policy: Policy { confirms_exclusively: uses_ports, ..policy },
            keeps_output: options.detail == Detail::Transcript,
            doctests: built.doctests,
            refusals: reuse.refusals(built.interfaces)?,
            build_time: built.build.own_time,
            build_cost: built.build.cost,
            earlier_rounds: built.earlier_rounds,
            weave: built.weave,
            verdicts,
            kept_baseline: Some(kept),
            compiled,
            inputs,
            project,
            copy,
        };
        Ok(Started { engine: woven, workers })
    }

    /// Call it once what the baseline has read is stored, since its measurements rest on that.
    pub(crate) fn store_baseline(&mut self) -> Result<()> {
        self.kept_baseline.take().map_or(Ok(()), KeptBaseline::store)
    }

    fn runner<'w>(&'w self, worker: &'w mut Worker<'a>) -> RustTestRunner<'w, 'a> {
        let lines = LineMap::Woven(&self.weave);
        RustTestRunner::new(
            self.project,
            &self.copy,
            &self.binaries,
            lines,
            self.keeps_output,
            worker,
        )
    }

    fn switch_of(&self, mutant: &Mutant) -> Option<Switch> {
        match self.placements.get(&mutant.id)? {
            Placement::Switch(switch) => Some(*switch),
            _ => None,
        }
    }

    pub(crate) fn red_when_woven(&self) -> &[TestName] {
        &self.rules.red_when_woven
    }

    /// What the plain engine need not measure again. After a red baseline, nothing.
    pub(crate) fn into_facts(self, only_compile_fail: HashSet<MutantId>) -> Option<WovenFacts> {
        let placed = self.weave.placements();
        let evaluated =
            placed.filter(|(it, placement)| self.rules.is_only_evaluated(it, placement));
        let only_evaluated = evaluated.map(|(mutant, _)| mutant.id.clone()).collect();
        self.red_when_woven().is_empty().then(|| WovenFacts {
            only_evaluated,
            changed_constants: self.weave.changed_constants().map(|it| it.id.clone()).collect(),
            long_loops: self.weave.long_loops().map(|it| it.id.clone()).collect(),
            target: self.copy.target(),
            build_cost: self.build_cost,
            earlier_rounds: self.earlier_rounds,
            binaries: self.binaries,
            doctests: self.doctests,
            refusals: self.refusals,
            only_compile_fail,
        })
    }
}

fn observed<'a>(
    weave: &'a Weave<'_>,
    tests: &'a TestList,
    binaries: &'a [TestBinary],
    traces: &'a [(Unit, Vec<(SiteId, u16)>)],
    behaviours: &'a BTreeMap<Unit, String>,
) -> Observed<'a> {
    let opaque = binaries
        .iter()
        .enumerate()
        .filter(|(_, binary)| binary.harness == Harness::Opaque || binary.is_side_by_side());
    Observed {
        woven_files: weave.texts().map(|(file, _): (&Utf8Path, _)| file).collect(),
        exporting: weave.exporting_bodies().collect(),
        entries: weave.entries().map(|(file, body, slot)| ((file, body), SiteId(slot))).collect(),
        targets: binaries.iter().map(|binary| binary.target.as_path()).collect(),
        opaque: opaque.map(|(index, _)| BinaryId(index)).collect(),
        traces,
        behaviours,
        tests,
    }
}

impl WovenEngine for Woven<'_> {
    const DECIDES_WHAT_IS_FLAKY: bool = true;

    /// A woven build is larger and seldom incremental, and most mutants are killed before the last test.
    fn time_of_a_reference_run(&self) -> Duration {
        let tests = self.binaries.iter().map(|it| it.facts.cost);
        let seconds: f64 =
            tests.chain(self.doctests.values().map(|it| it.cost)).map(Cost::seconds).sum();
        self.build_time / 3 + Duration::from_secs_f64(seconds / 6.0)
    }

    fn earlier_refusal(&self, mutant: &Mutant) -> Option<&Verdict> {
        self.refusals.recall(mutant)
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

    fn verdicts(&self) -> &Verdicts {
        &self.verdicts
    }

    fn route(&self, mutant: &Mutant) -> Route<'_> {
        if let Some(verdict) = self.compiled.left_out(self.project, mutant) {
            return Route::Decided(verdict);
        }
        let placement = self.placements.get(&mutant.id);
        match (self.rules.at_once(mutant, placement), placement) {
            (Some(reason), _) => Route::HandOver(reason),
            (None, Some(Placement::Switch(switch))) => Route::Test(Scope::Site {
                site: SiteId(switch.site),
                own_site: SiteId(self.weave.own_site(*switch)),
                infection: switch.infection,
                cause_rule: self.weave.cause_rule(*switch),
            }),
            (None, Some(Placement::Killed(verdict))) => Route::Decided(verdict.clone()),
            (None, Some(Placement::SameValue)) => Route::Decided(Verdict::equal_constant()),
            (None, Some(Placement::Plain(_)) | None) => {
                unreachable!("these are always handed over")
            }
        }
    }

    fn hand_over_after(&self, mutant: &Mutant, verdict: &Verdict) -> Option<HandOver> {
        self.rules.after(mutant, verdict)
    }

    fn activate<'w>(
        &'w self,
        worker: &'w mut Worker<'a>,
        mutant: Option<&'w Mutant>,
    ) -> Result<Activation<'w>> {
        worker.set_mode(mutant.and_then(|it| self.switch_of(it)).map_or(Mode::Off, Mode::On));
        Ok(Activation::Ready(Box::new(self.runner(worker).with_mutant(mutant))))
    }

    fn shares_last_runs(&self) -> bool {
        true
    }

    fn activate_several<'w>(
        &'w self,
        worker: &'w mut Worker<'a>,
        mutants: &[&Mutant],
    ) -> Result<Option<Box<dyn TestRunner + 'w>>> {
        let switches = Vec::from_iter(mutants.iter().filter_map(|it| self.switch_of(it)));
        // The site of a function may hold the edits of one that is nested in it.
        let sites = HashSet::<_>::from_iter(switches.iter().map(|it| it.site));
        let Some(map) = &mut worker.map else { return Ok(None) };
        if sites.len() < mutants.len() {
            return Ok(None);
        }
        map.turn_on_several(&switches);
        Ok(Some(Box::new(self.runner(worker))))
    }
}
