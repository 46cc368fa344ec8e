//! The plain engine: one edit in a copy, one build, and the tests. Slow, and the reference.

mod built_copy;
mod failure;
mod first_builds;
mod unread;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use camino::Utf8PathBuf;
use redden_model::{
    EngineKind, InconclusiveCause, Mutant, MutantId, Phase, Recheck, Stage, SurvivalCause,
    TestName, Verdict,
};
use tracing::debug;

pub(crate) use self::built_copy::PlainBuilder;
use self::built_copy::{BuildLimits, BuiltCopy, Checked, Unbuilt};
pub(crate) use self::first_builds::{FirstBuilds, WovenBuild};
use self::unread::{Reading, Reads, Trial};
use super::woven::DoctestFacts;
use super::{Activation, Engine, ReferenceEngine, Route, Started};
use crate::error::{Error, Result};
use crate::judge::{
    self, Baseline, BinaryId, Cost, Limits, Policy, Scope, SharedState, TestHealth, TestRunner,
};
use crate::rust::{self, Build, Cargo, Compiled, Failure, Harness, LineMap, TestBinary};
use crate::store::{Inputs, Refusals, Verdicts};

pub(crate) struct Plain<'a> {
    builder: PlainBuilder<'a>,
    /// The test binaries, as they were built and measured in the first worker's copy.
    pub(crate) binaries: Vec<TestBinary>,
    baseline: Baseline,
    compile_fail_doctests: BTreeSet<TestName>,
    compiled: Compiled,
    /// What the build and the baseline have read.
    pub(crate) inputs: Inputs,
    policy: Policy,
    build_limits: BuildLimits,
    verdicts: Verdicts,
    reads: Reads,
}

/// What a green woven baseline has measured.
pub(crate) struct WovenFacts<'a> {
    pub(super) binaries: Vec<TestBinary>,
    /// By library.
    pub(super) doctests: BTreeMap<Utf8PathBuf, DoctestFacts>,
    pub(super) refusals: Refusals,
    /// The mutants of code that runs while compiling, which a test can notice only by its values.
    pub(super) only_evaluated: HashSet<MutantId>,
    /// The mutants that give a constant another value.
    pub(super) changed_constants: HashSet<MutantId>,
    /// The mutants that only a test of what must not compile can still kill.
    pub(super) only_compile_fail: HashSet<MutantId>,
    pub(crate) first_builds: FirstBuilds<'a>,
}

impl WovenFacts<'_> {
    /// The woven binary that a plain one with this number stands for, unless it holds doctests.
    fn measured(&self, id: BinaryId, plain: &TestBinary) -> Option<&TestBinary> {
        let woven = self.binaries.get(id.0)?;
        (woven.target == plain.target && !woven.is_doc() && !plain.is_doc()).then_some(woven)
    }
}

/// A worker's copy is made when it is first needed.
pub(crate) struct PlainWorker<'a> {
    number: usize,
    copy: Option<BuiltCopy<'a>>,
}

impl<'a> Plain<'a> {
    /// Builds the first copy, and sees that its tests are green with no mutant. If the woven
    /// baseline has shown that, the build holds the `first_edits` at once.
    pub(crate) fn start(
        builder: PlainBuilder<'a>,
        first_edits: &[&Mutant],
        open_verdicts: impl FnOnce() -> Result<Verdicts>,
        policy: Policy,
        health: &mut TestHealth,
    ) -> Result<Started<Self>> {
        builder.progress.begin(Stage::PlainCopy);
        let (mut copy, build) = open_first_copy(&builder, first_edits)?;
        let first_cost = match builder.first_builds() {
            // An edit may have made this build costly, and must not raise the limits of the others.
            Some(first) if copy.files.is_edited() => lesser(build.cost, first.woven.cost),
            _ => build.cost,
        };
        let cargo = &builder.cargo;
        let mut compiled = Compiled::of(&build, &copy.files, cargo.project)?;
        copy.files.snapshot()?;
        builder.progress.begin(Stage::Baseline(Some(copy.binaries.len())));
        let unmeasured = copy.binaries.clone();
        for index in 0..copy.binaries.len() {
            copy.binaries[index] = measure(&builder, &mut copy, BinaryId(index), health)?;
            builder.progress.advance();
        }
        measure_with_stand_ins(&builder, &mut copy, &unmeasured, health)?;
        // They rest on the stand-ins, which only the baseline shows.
        let verdicts = open_verdicts()?;
        let doctests = || builder.woven.iter().flat_map(|woven| woven.doctests.values());
        let cpu = first_cost.cpu.max(doctests().map(|it| it.cost_apart.cpu).sum());
        let compile_fail_doctests =
            doctests().flat_map(|it| &it.compile_fail).map(|name| name.as_str().into()).collect();
        let binaries = copy.binaries.clone();
        let inputs = std::mem::take(&mut compiled.inputs);
        let mut workers = vec![PlainWorker { number: 0, copy: Some(copy) }];
        workers.extend((1..cargo.options.jobs).map(|number| PlainWorker { number, copy: None }));
        let mut tests = rust::test_list(&binaries);
        for binary in tests.0.iter_mut().filter(|binary| !binary.is_doc) {
            binary.shared_state = SharedState::Assumed;
        }
        let plain = Self {
            baseline: Baseline { tests, reach: None },
            build_limits: BuildLimits::new(Cost { cpu, ..first_cost }),
            compile_fail_doctests,
            binaries,
            compiled,
            inputs,
            policy,
            builder,
            verdicts,
            reads: Reads::default(),
        };
        Ok(Started { engine: plain, workers })
    }

    /// Finds those of the mutants that no test reads, which then need only be checked.
    pub(crate) fn find_unread(
        &mut self,
        worker: &mut PlainWorker<'a>,
        mutants: impl Iterator<Item = &'a Mutant>,
    ) -> Result<()> {
        let Some(woven) = &self.builder.woven else { return Ok(()) };
        let is_open =
            |it: &&'a Mutant| woven.only_evaluated.contains(&it.id) && !self.verdicts.holds(it);
        let mutants = Vec::from_iter(mutants.filter(is_open));
        let (together, alone) = unread::trials(self.builder.cargo.project, &mutants);
        self.reads = Reads::new(alone);
        for trial in together {
            let reading = self.try_stubs(worker, &trial)?;
            self.reads.note_trial(&trial, reading);
        }
        Ok(())
    }

    fn try_stubs(&self, worker: &mut PlainWorker<'a>, trial: &Trial) -> Result<Reading> {
        let marker = self.copy_of(worker, &[])?.files.target().join("redden-stub-was-read");
        redden_project::remove(marker.as_ref())?;
        let is_green = !self.builder.progress.is_over_budget()
            && self.is_green_with(worker, &trial.stubs(&marker))?;
        let reading = match (marker.exists(), is_green) {
            (true, _) => Reading::Read,
            (false, true) => Reading::Unread,
            (false, false) => Reading::Unknown,
        };
        let is_unread = reading == Reading::Unread;
        debug!(mutants = trial.mutants.len(), is_unread, "tried stubs in place of constants");
        Ok(reading)
    }

    fn is_green_with(&self, worker: &mut PlainWorker<'a>, edits: &[Mutant]) -> Result<bool> {
        match self.activate_together(worker, &Vec::from_iter(edits))? {
            Some(mut runner) => {
                judge::is_all_green(&self.baseline.tests, self.policy, &mut *runner)
            }
            None => Ok(false),
        }
    }

    fn is_unread(&self, mutant: &Mutant) -> bool {
        self.reads.is_known_to_be_unread(mutant)
    }

    fn refuse(&self, mutant: &Mutant, failure: Failure) -> Result<Activation<'_>> {
        let project = self.builder.cargo.project;
        let verdict = failure::verdict(&failure, project.sources[&mutant.file].runs_at_build_time);
        if let Some(woven) = &self.builder.woven
            && let Some(places) = failure::places_of_a_lasting_error(&failure, project, mutant)
        {
            woven.refusals.remember(mutant, &verdict, &places)?;
        }
        Ok(Activation::Decided(verdict))
    }

    /// If the copy is still to be made, its first build may hold the `edits`.
    fn copy_of<'w>(
        &self,
        worker: &'w mut PlainWorker<'a>,
        edits: &[&Mutant],
    ) -> Result<&'w mut BuiltCopy<'a>> {
        if let Some(copy) = worker.copy.take() {
            return Ok(worker.copy.insert(copy));
        }
        let (mut copy, _) = self.builder.open_copy(worker.number, edits)?;
        if !copy.binaries.iter().map(|it| &it.target).eq(self.binaries.iter().map(|it| &it.target))
        {
            return Err(Error::Bug("two copies of the project have different tests".into()));
        }
        for (own, measured) in copy.binaries.iter_mut().zip(&self.binaries) {
            *own = TestBinary { launch: own.launch.clone(), ..measured.clone() };
        }
        Ok(worker.copy.insert(copy))
    }
}

/// A build with edits lists no tests, so it serves only if the woven baseline has measured them all.
fn open_first_copy<'a>(
    builder: &PlainBuilder<'a>,
    edits: &[&Mutant],
) -> Result<(BuiltCopy<'a>, Build)> {
    let (copy, build) = builder.open_copy(0, edits)?;
    let is_known = |(index, binary): (usize, &TestBinary)| {
        binary.is_doc()
            || builder
                .woven
                .as_ref()
                .is_some_and(|it| it.measured(BinaryId(index), binary).is_some())
    };
    if !copy.files.is_edited() || copy.binaries.iter().enumerate().all(is_known) {
        return Ok((copy, build));
    }
    drop(copy);
    builder.open_copy(0, &[])
}

fn lesser(one: Cost, other: Cost) -> Cost {
    Cost {
        cpu: one.cpu.min(other.cpu),
        peak: one.peak.min(other.peak),
        written: one.written.min(other.written),
        ..one
    }
}

/// What the woven baseline has measured is not run again: each killer is checked on this very build.
fn measure<'a>(
    builder: &PlainBuilder<'a>,
    copy: &mut BuiltCopy<'a>,
    id: BinaryId,
    health: &mut TestHealth,
) -> Result<TestBinary> {
    let mut binary = copy.binaries[id.0].clone();
    if let Some(woven) = &builder.woven {
        if let Some(measured) = woven.measured(id, &binary) {
            return Ok(TestBinary { launch: binary.launch, ..measured.clone() });
        }
        if let (Harness::Doctests, Some(doctests)) =
            (binary.harness, woven.doctests.get(&binary.target))
        {
            binary.facts.cost = doctests.cost_apart;
            // A full recheck is to find the faults of merging too.
            if let Some(merging) = &doctests.merging
                && builder.cargo.options.recheck != Recheck::All
            {
                binary.runner = merging.command();
            }
            // The user's own filters would join ours.
            if builder.cargo.options.test_args.is_empty() {
                binary.list_doctests_of(&woven.binaries, &doctests.compile_fail);
            }
            return Ok(binary);
        }
    }
    builder.build_unmutated(copy)?;
    let measured = rust::measure_whole(
        &mut copy.runner(&builder.cargo, LineMap::UNEDITED),
        id,
        Limits::default(),
    )?;
    if !measured.reds.is_empty() {
        return Err(rust::refusal(
            &builder.cargo,
            &copy.files,
            &mut copy.builder,
            &copy.binaries[..id.0],
            &measured,
        )?);
    }
    measured.update(health);
    Ok(measured.binary)
}

/// Measures the binaries again if the baseline that has just run was refused a change.
fn measure_with_stand_ins<'a>(
    builder: &PlainBuilder<'a>,
    copy: &mut BuiltCopy<'a>,
    unmeasured: &[TestBinary],
    health: &mut TestHealth,
) -> Result<()> {
    let first = std::mem::replace(&mut copy.binaries, unmeasured.to_vec());
    let again = builder.sandbox.measure_with_stand_ins(&copy.files.writable(), || {
        let runner = &mut copy.runner(&builder.cargo, LineMap::UNEDITED);
        let measure = |index| rust::measure_whole(runner, BinaryId(index), Limits::default());
        let all = (0..unmeasured.len()).map(measure).collect::<Result<Vec<_>>>()?;
        Ok(all.iter().all(|it| it.reds.is_empty()).then_some(all))
    })?;
    copy.binaries = first;
    for (binary, measured) in copy.binaries.iter_mut().zip(again.unwrap_or_default()) {
        measured.update(health);
        *binary = measured.binary;
    }
    Ok(())
}

impl<'a> ReferenceEngine for Plain<'a> {
    const NAME: &'static str = "plain cargo";
    const ONE_RUN: &'static str = "a build of its own";
    const PHASE: Phase = Phase::Plain;
    // This bounds the cost of forming a group and of halving it.
    const MOST_EDITS: usize = 512;

    fn stage(mutants: usize) -> Stage {
        Stage::Rebuilding(mutants)
    }

    fn activate_together<'w>(
        &'w self,
        worker: &'w mut PlainWorker<'a>,
        mutants: &[&'w Mutant],
    ) -> Result<Option<Box<dyn TestRunner + 'w>>> {
        let copy = self.copy_of(worker, mutants)?;
        Ok(match self.builder.build_mutants(copy, mutants, &self.build_limits)? {
            Ok(()) => {
                Some(Box::new(copy.runner(&self.builder.cargo, LineMap::Plain(mutants.into()))))
            }
            Err(_) => None,
        })
    }
}

impl<'a> Engine for Plain<'a> {
    type Worker = PlainWorker<'a>;

    const KIND: EngineKind = EngineKind::Plain;
    // It costs each copy a build, and reds were confirmed with nothing else running.
    const CHECKS_KILLERS_ON_EVERY_WORKER: bool = false;

    fn baseline(&self) -> &Baseline {
        &self.baseline
    }

    fn policy(&self) -> Policy {
        Policy { confirms_exclusively: true, ..self.policy }
    }

    fn verdicts(&self) -> &Verdicts {
        &self.verdicts
    }

    fn route(&self, mutant: &Mutant) -> Route<'_> {
        let Cargo { project, packages, .. } = &self.builder.cargo;
        let source = &project.sources[&mutant.file];
        let woven = self.builder.woven.as_ref();
        // The woven engine hands over only what is built. Here the first build may have held an edit
        // that took a module out.
        if woven.is_none()
            && let Some(verdict) = self.compiled.left_out(project, mutant)
        {
            Route::Decided(verdict)
        } else if woven.is_some_and(|it| it.only_compile_fail.contains(&mutant.id)) {
            Route::Test(Scope::FewerDoctests(&self.compile_fail_doctests))
        } else if packages.is_in_a_program(project, source) {
            Route::Test(Scope::All)
        } else {
            Route::Test(Scope::Packages(&source.tested_by))
        }
    }

    /// The unread ones are only checked, and a build between two checks costs another.
    fn comes_first(&self, mutant: &Mutant) -> bool {
        self.is_unread(mutant)
    }

    fn cause_of_survival(
        &self,
        worker: &mut PlainWorker<'a>,
        mutant: &Mutant,
    ) -> Result<Option<SurvivalCause>> {
        let differs = |woven: &WovenFacts<'_>| woven.changed_constants.contains(&mutant.id);
        Ok(match self.reads.reading(mutant, |trial| self.try_stubs(worker, trial))? {
            Reading::Unread => Some(SurvivalCause::Unreached),
            Reading::Read if self.builder.woven.as_ref().is_some_and(differs) => {
                Some(SurvivalCause::Unnoticed)
            }
            _ => None,
        })
    }

    fn note_kill(&self, mutant: &Mutant) {
        self.reads.note_read(mutant);
    }

    fn activate<'w>(
        &'w self,
        worker: &'w mut PlainWorker<'a>,
        mutant: Option<&'w Mutant>,
    ) -> Result<Activation<'w>> {
        let take_refusal = |mutant| self.builder.first_builds()?.take_refusal(mutant);
        if let Some(mutant) = mutant
            && let Some(failure) = take_refusal(mutant)
        {
            return self.refuse(mutant, failure);
        }
        // The check of an unread mutant starts from a build with no edit.
        let first_edit = mutant.filter(|it| !self.is_unread(it));
        let copy = self.copy_of(worker, first_edit.as_slice())?;
        // The first build of that copy may have been refused just now.
        if let Some(mutant) = mutant
            && let Some(failure) = take_refusal(mutant)
        {
            return self.refuse(mutant, failure);
        }
        if let Some(mutant) = mutant
            && self.is_unread(mutant)
        {
            match self.builder.check_mutant(copy, mutant, &self.build_limits)? {
                Checked::Compiles => {
                    return Ok(Activation::Decided(Verdict::survived(SurvivalCause::Unreached)));
                }
                Checked::Fails(failure) => return self.refuse(mutant, failure),
                Checked::Unknown => {}
            }
        }
        let lines = match mutant {
            Some(mutant) => {
                match self.builder.build_mutants(copy, &[mutant], &self.build_limits)? {
                    Ok(()) => LineMap::Plain(vec![mutant]),
                    Err(Unbuilt::Confined) => {
                        let why = "it runs while building, so its build is confined, and that may \
                                   be why it failed; name the paths that the build writes to under \
                                   `writable`, or pass --no-confine";
                        return Ok(Activation::Decided(Verdict::inconclusive(
                            InconclusiveCause::WrongReason,
                            why,
                        )));
                    }
                    Err(Unbuilt::Failed(failure)) => return self.refuse(mutant, failure),
                }
            }
            None => self.builder.build_unmutated(copy).map(|_| LineMap::UNEDITED)?,
        };
        Ok(Activation::Ready(Box::new(copy.runner(&self.builder.cargo, lines).with_mutant(mutant))))
    }
}
