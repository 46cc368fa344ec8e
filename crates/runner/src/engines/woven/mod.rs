//! The woven engine: one build holds every mutant, and each launch turns one of them on.

mod baseline;
mod build;
mod casts;
mod doctest_lines;
mod doctests;
mod kept_baseline;
mod kept_doctests;
mod late_doctests;
mod measure;
mod reach;
mod reduced;
mod variants;
mod varying;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use camino::Utf8PathBuf;
use redden_model::{EngineKind, Mutant, MutantId, TestName, Verdict};
use redden_project::Project;
use redden_weave::{Placement, Switch, Weave};

use self::baseline::MeasuredBuild;
use self::build::Built;
pub(crate) use self::build::{build_until_it_compiles, weave, woven_files};
pub(super) use self::doctests::DoctestFacts;
use self::kept_baseline::KeptBaseline;
use self::kept_doctests::KeptDoctests;
use self::late_doctests::LateDoctests;
use super::hand_over::{HandOver, HandOverRules};
use super::plain::{FirstBuilds, WovenBuild};
use super::{Activation, Engine, Route, Started, WovenEngine, WovenFacts};
use crate::Detail;
use crate::error::Result;
use crate::hints;
use crate::judge::{
    Baseline, BinaryId, Cost, Policy, Reach, Scope, SiteId, TestHealth, TestRunner,
};
use crate::progress::Progress;
use crate::rust::{self, Cargo, Compiled, Harness, LineMap, Runtime, RustTestRunner, TestBinary};
use crate::sandbox::{Mode, Sandbox, WorkCopy, Worker};
use crate::store::{CacheDir, Inputs, Overturned, Refusals, Reuse, RustTests, Verdicts};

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
    /// Until they are stored.
    kept: Option<(KeptBaseline, KeptDoctests<'a>)>,
    late_doctests: LateDoctests<'a>,
    policy: Policy,
    keeps_output: bool,
    /// By library.
    doctests: BTreeMap<Utf8PathBuf, DoctestFacts>,
    refusals: Refusals,
    /// Of the last round, less its dependencies.
    build_time: Duration,
    first_builds: FirstBuilds<'a>,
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
    pub(crate) cache_dir: &'a CacheDir,
    pub(crate) reuse: Reuse<'s>,
}

impl<'a> Woven<'a> {
    /// Builds, and runs the baseline.
    pub(crate) fn start(
        mut setup: WovenSetup<'_, 'a>,
        mutants: &'a [Mutant],
        progress: &Progress<'_>,
        health: &mut TestHealth,
    ) -> Result<Started<Self>> {
        let uses_ports = hints::uses_ports(setup.cargo.project);
        let MeasuredBuild { mut built, mut compiled, workers, mut kept, measurements } =
            baseline::build_and_measure(&mut setup, mutants, uses_ports, progress)?;
        let WovenSetup { cargo, runtime, files, copy, policy, overturned, sandbox, reuse, .. } =
            setup;
        let Cargo { project, options, .. } = cargo;
        let is_any_test_unattached = fs_err::metadata(&runtime.unattached)?.len() > 0
            || measure::is_any_silent(&built.binaries, &measurements);
        if is_any_test_unattached {
            progress.note(
                "woven code ran with neither redden's variable nor its descriptor, as under sudo, ssh or \
                 docker, so each mutant gets a plain build",
            );
        } else if !sandbox.has_missed_reads() {
            // Where reads were missed, only a new run can show that a test does what it did.
            kept.add(&built.binaries, &measurements, project.secrets());
            if built.red_when_woven.is_empty() {
                let Built { kept_doctests, rustdocs, doctests, binaries, .. } = &mut built;
                kept_doctests.add(rustdocs, doctests, binaries, &measurements);
            }
        }

        let late_doctests = LateDoctests::new(&built, sandbox);
        let inputs = std::mem::take(&mut compiled.inputs);
        let mut merged =
            reach::merge(&built.binaries, measurements, sandbox.has_missed_reads(), health);
        let tests = tests_for_the_cut(&merged.binaries);
        let pieces = built.cut.with_traces(&tests, &merged.traces, &merged.behaviours);
        let tests = tests.list;
        let verdicts = reuse.verdicts_with_leads("woven-journal", pieces)?;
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
        let woven_build = WovenBuild {
            target: copy.target(),
            cost: built.cost_of_all_rounds,
            vouches_for_plain_code: red_when_woven.is_empty() && !built.build.has_slow_constant,
            long_loops: built.weave.long_loops().map(|it| it.id.clone()).collect(),
        };
        let first_builds = FirstBuilds::new(cargo, setup.cache_dir, sandbox, woven_build);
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
                discriminants: built.weave.discriminants().map(|it| &it.id).collect(),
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
            first_builds,
            weave: built.weave,
            verdicts,
            kept: Some((kept, built.kept_doctests)),
            late_doctests,
            compiled,
            inputs,
            project,
            copy,
        };
        Ok(Started { engine: woven, workers })
    }

    /// Call it once what the baseline has read is stored, since its measurements rest on that.
    pub(crate) fn store_baseline(&mut self) -> Result<()> {
        let Some((baseline, doctests)) = self.kept.take() else { return Ok(()) };
        baseline.store()?;
        doctests.store()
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
    pub(crate) fn into_facts(self, only_compile_fail: HashSet<MutantId>) -> Option<WovenFacts<'a>> {
        self.first_builds.close_early_copies();
        let placed = self.weave.placements();
        let evaluated =
            placed.filter(|(it, placement)| self.rules.is_only_evaluated(it, placement));
        let only_evaluated = evaluated.map(|(mutant, _)| mutant.id.clone()).collect();
        self.red_when_woven().is_empty().then(|| WovenFacts {
            only_evaluated,
            changed_constants: self.weave.changed_constants().map(|it| it.id.clone()).collect(),
            first_builds: self.first_builds,
            binaries: self.binaries,
            doctests: self.doctests,
            refusals: self.refusals,
            only_compile_fail,
        })
    }
}

fn tests_for_the_cut(binaries: &[TestBinary]) -> RustTests<'_> {
    let opaque = binaries
        .iter()
        .enumerate()
        .filter(|(_, binary)| binary.harness == Harness::Opaque || binary.is_side_by_side());
    RustTests {
        list: rust::test_list(binaries),
        targets: binaries.iter().map(|binary| binary.target.as_path()).collect(),
        opaque: opaque.map(|(index, _)| BinaryId(index)).collect(),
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

    /// Its plain build keeps one processor busy for seconds, and the longest tasks are best begun first.
    fn comes_first(&self, mutant: &Mutant) -> bool {
        self.first_builds.is_built_early(mutant) && self.refusals.recall(mutant).is_none()
    }

    fn prepare_hand_over(&self, mutant: &Mutant) -> Result<()> {
        if self.comes_first(mutant) { self.first_builds.build_early(mutant) } else { Ok(()) }
    }

    fn measures_reach(&self, mutant: &Mutant) -> bool {
        self.switch_of(mutant).is_none_or(|switch| self.weave.measures_reach(switch))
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
        let runner = self.runner(worker).with_mutant(mutant);
        Ok(Activation::Ready(match mutant {
            Some(_) => self.late_doctests.before(runner, &self.copy),
            None => Box::new(runner),
        }))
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
        Ok(Some(self.late_doctests.before(self.runner(worker), &self.copy)))
    }
}
