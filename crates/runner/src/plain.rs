//! The plain engine: one edit in a copy, one build, and the tests. Slow, and the reference.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{
    CompilerCause, EngineKind, Judgement, Mutant, MutantId, SurvivalCause, TestName, Verdict,
};

use crate::baseline;
use crate::cargo::{Attempt, Failure, Recipe};
use crate::compiled::Compiled;
use crate::context::Context;
use crate::engine::{Answer, Engine};
use crate::error::{Error, Result};
use crate::hearing::Hearing;
use crate::journal::Journal;
use crate::order::Order;
use crate::process::{Cost, End, Launcher, Limits, Setup};
use crate::seat::{Seat, Worker};
use crate::stage::Stage;
use crate::suite::{self, Batch, Binary, Kind};
use crate::vetting;

pub(crate) struct Plain<'a> {
    pub(crate) context: &'a Context<'a>,
    pub(crate) recipe: Recipe<'a>,
    pub(crate) journal: Journal<Judgement>,
    /// Why each mutant was handed over.
    pub(crate) reasons: HashMap<&'a MutantId, String>,
    /// By library, the cost of its doctests, where the woven engine has found them green.
    pub(crate) known_doctests: BTreeMap<Utf8PathBuf, Cost>,
    /// Binaries as the woven baseline measured them, if it was green.
    pub(crate) known_binaries: Vec<Binary>,
    /// The baseline of the first copy, which the others share.
    pub(crate) first: OnceLock<Baseline>,
}

pub(crate) struct Baseline {
    pub(crate) binaries: Vec<Binary>,
    compiled: Compiled,
    build: Cost,
}

/// A worker's copy is made when it is first needed.
pub(crate) struct Bench {
    number: usize,
    copy: Option<Copy>,
}

struct Copy {
    stage: Stage,
    builder: Launcher,
    /// For a mutant that runs while building. `None` once the project's own build needs more room.
    confined_builder: Option<Launcher>,
    worker: Worker,
    binaries: Vec<Binary>,
    /// The file that differs from the user's.
    edited: Option<Utf8PathBuf>,
}

impl Bench {
    pub(crate) fn all(count: usize) -> Vec<Self> {
        (0..count.max(1)).map(|number| Self { number, copy: None }).collect()
    }
}

impl Plain<'_> {
    /// Builds the copy unmutated, and sees that its tests are green.
    pub(crate) fn prepare(&self, bench: &mut Bench) -> Result<()> {
        if bench.copy.is_some() {
            return Ok(());
        }
        let (context, project) = (self.context, self.context.job.project);
        let folder = |number| context.stage_folder(&format!("plain-{number}"));
        let mut stage = Stage::open(project, folder(bench.number), &BTreeSet::new())?;
        let donor = if self.recipe.is_lean { context.stage_folder("woven") } else { folder(0) };
        stage.seed(&donor.join("target"), project)?;
        let mut builder = Launcher::start(&Setup::default())?;
        let build = self
            .recipe
            .build(context, &stage, &mut builder, Limits::default())?
            .map_err(Failure::into_red)?;
        stage.settle()?;
        let mut worker = Worker::start(context, &stage, None)?;
        let mut binaries =
            Binary::listed(context, &self.recipe, &stage, &build, &mut worker.launcher)?;
        suite::tell_names_apart(&mut binaries);
        let writable = [&[stage.folder.clone()], &context.job.options.writable[..]].concat();
        let confined_builder = (project.sources.values().any(|it| it.runs_at_build_time))
            .then(|| Launcher::start(&Setup { writable: Some(writable), map: None }))
            .transpose()?;
        let mut copy = Copy { stage, builder, confined_builder, worker, binaries, edited: None };
        for index in 0..copy.binaries.len() {
            copy.binaries[index] = self.measure(&mut copy, index)?;
        }
        if self.first.get().is_none() {
            let compiled = Compiled::of(
                &build,
                &self.recipe.toolchain.cfgs()?,
                copy.stage.mirror.root(),
                project,
            );
            self.first.get_or_init(|| Baseline {
                binaries: copy.binaries.clone(),
                compiled,
                build: build.cost,
            });
        }
        bench.copy = Some(copy);
        Ok(())
    }

    fn measure(&self, copy: &mut Copy, index: usize) -> Result<Binary> {
        let mut binary = copy.binaries[index].clone();
        // A kill is vetted on this very build, so a second baseline would only cost time.
        if let Some(known) = self
            .known_binaries
            .get(index)
            .filter(|it| it.target == binary.target && !it.is_doc() && !binary.is_doc())
        {
            return Ok(Binary { launch: binary.launch, ..known.clone() });
        }
        if binary.kind == Kind::Doctests {
            // Compiling them again is most of a baseline's cost, and a kill is vetted anyway.
            let of_first = self.first.get().map(|first| first.binaries[index].traits.cost);
            if let Some(cost) = of_first.or(self.known_doctests.get(&binary.target).copied()) {
                binary.traits.cost = cost;
                return Ok(binary);
            }
        }
        let measured =
            baseline::run_whole(&mut copy.seat(self.context, &|_, line, _| line), index)?;
        match measured.reds.is_empty() {
            true => Ok(measured.binary),
            false => Err(baseline::refusal(self.context, &copy.stage, &measured)?),
        }
    }

    fn copy<'b>(&self, bench: &'b mut Bench) -> Result<&'b mut Copy> {
        self.prepare(bench)?;
        Ok(bench.copy.as_mut().expect("it was prepared"))
    }

    fn baseline(&self) -> &Baseline {
        self.first.get().expect("a copy was prepared")
    }

    /// Builds the copy with this edit alone.
    fn build_mutant(&self, copy: &mut Copy, mutant: &Mutant) -> Result<Attempt> {
        let is_confined = self.context.job.project.sources[&mutant.file].runs_at_build_time;
        let built = self.build(copy, Some(mutant), is_confined)?;
        let is_denied = built.as_ref().is_err_and(|it| it.shown.contains("ermission"));
        if is_confined && is_denied && self.build(copy, None, true)?.is_err() {
            self.context
                .note("the build writes outside its copy, so builds of mutants are not confined");
            copy.confined_builder = None;
            return self.build(copy, Some(mutant), false);
        }
        Ok(built)
    }

    fn build(
        &self,
        copy: &mut Copy,
        mutant: Option<&Mutant>,
        is_confined: bool,
    ) -> Result<Attempt> {
        let sources = &self.context.job.project.sources;
        if let Some(file) = copy.edited.take() {
            copy.stage.mirror.write(&file, &sources[&file].text)?;
        }
        if let Some(mutant) = mutant {
            copy.edited = Some(mutant.file.clone());
            copy.stage.mirror.write(&mutant.file, mutant.apply(&sources[&mutant.file].text))?;
        }
        let usual = self.baseline().build;
        let limits = Limits {
            cpu: Some(
                20.0 + 5.0 * usual.cpu.max(self.known_doctests.values().map(|it| it.cpu).sum()),
            ),
            asleep: Some(300.0),
            memory: Some((3 << 30).max(4 * usual.peak)),
            ..Limits::default()
        };
        let limits = if mutant.is_some() { limits } else { Limits::default() };
        let builder =
            copy.confined_builder.as_mut().filter(|_| is_confined).unwrap_or(&mut copy.builder);
        let built = self.recipe.build(self.context, &copy.stage, builder, limits)?;
        copy.stage.settle()?;
        Ok(built)
    }

    fn verdict(&self, copy: &mut Copy, mutant: &Mutant) -> Result<Verdict> {
        let project = self.context.job.project;
        if let Some(verdict) = self.baseline().compiled.left_out(project, mutant) {
            return Ok(verdict);
        }
        match self.build_mutant(copy, mutant)? {
            Err(failure) => return Ok(refusal(failure)),
            // A build script can set the tests' environment.
            Ok(build) => copy.relaunch(Binary::all_of(&build, &copy.stage, project)),
        }
        let last_line = mutant.line + mutant.replacement.matches('\n').count();
        let removed_lines = mutant.original.matches('\n').count();
        let locate = |file: &Utf8Path, line: usize, _| match file == mutant.file && line > last_line
        {
            true => line - last_line + mutant.line + removed_lines,
            false => line,
        };
        let testers = &project.sources[&mutant.file].tested_by;
        let (mut order, mut last_runs, mut doctests) = (Order::default(), Vec::new(), Vec::new());
        for (index, binary) in
            copy.binaries.iter().enumerate().filter(|(_, it)| testers.contains(&it.package))
        {
            // They have yet to be compiled, which makes them the dearest of all.
            if binary.is_doc() {
                doctests.push(Batch::whole(index));
            } else if order.add(index, binary, &Vec::from_iter(0..binary.tests.len())) > Some(1) {
                last_runs.push(Batch::whole(index));
            }
        }
        let mut seat = copy.seat(self.context, &locate);
        let mut hearing = Hearing::new(&mut seat, true);
        for batch in [order.batches(), last_runs, doctests].concat() {
            if !hearing.is_over() {
                hearing.hear(&batch, true)?;
            }
        }
        Ok(hearing.verdict().unwrap_or(Verdict::survived(SurvivalCause::Reached)))
    }

    fn unmutated<'b>(&self, bench: &'b mut Bench) -> Result<&'b mut Copy> {
        let copy = self.copy(bench)?;
        if copy.edited.is_some() {
            let lost = |it: Failure| {
                Error::Bug(format!("the copy no longer builds unmutated:\n{}", it.shown))
            };
            let build = self.build(copy, None, false)?.map_err(lost)?;
            copy.relaunch(Binary::all_of(&build, &copy.stage, self.context.job.project));
        }
        Ok(copy)
    }
}

impl Copy {
    fn seat<'s>(
        &'s mut self,
        context: &'s Context<'s>,
        locate: crate::evidence::Locate<'s>,
    ) -> Seat<'s> {
        Seat {
            context,
            stage: &self.stage,
            binaries: &self.binaries,
            locate,
            worker: &mut self.worker,
        }
    }

    fn relaunch(&mut self, built: Vec<Binary>) {
        for binary in &mut self.binaries {
            if let Some(new) = built
                .iter()
                .find(|new| new.target == binary.target && new.is_doc() == binary.is_doc())
            {
                binary.launch.env.extend(new.launch.env.clone());
            }
        }
    }
}

/// The verdict on a mutant that does not build.
fn refusal(mut failure: Failure) -> Verdict {
    let killed = |cause, message: &str| Verdict::KilledByCompiler {
        cause,
        code: String::new(),
        message: message.into(),
    };
    failure.errors.sort();
    match (&failure.end, failure.errors.first()) {
        (End::Busy | End::Waiting | End::Deadlock, _) => {
            killed(CompilerCause::Const, "code that runs while compiling does not end")
        }
        (End::Memory, _) => {
            killed(CompilerCause::Const, "code that runs while compiling takes all memory")
        }
        (_, Some(error)) => error.verdict(),
        (_, None) => {
            let panics = crate::libtest::panics(&failure.shown);
            let said =
                panics.last().map_or("", |panic| panic.message.lines().next().unwrap_or_default());
            killed(
                CompilerCause::Other,
                format!("code that runs while building failed. {said}").trim(),
            )
        }
    }
}

impl Engine for Plain<'_> {
    type Worker = Bench;

    fn judge(&self, bench: &mut Bench, mutant: &Mutant, may_reuse: bool) -> Result<Answer> {
        self.journal.answer(mutant, may_reuse, || {
            let mut judgement = Judgement::from(self.verdict(self.copy(bench)?, mutant)?);
            if !matches!(judgement.verdict, Verdict::Untried { .. }) {
                judgement.engine = Some(EngineKind::Plain);
                judgement.handed_over = self.reasons.get(&mutant.id).cloned();
            }
            Ok(judgement)
        })
    }

    fn stress(&self, bench: &mut Bench, tests: &BTreeSet<TestName>) -> Result<BTreeSet<TestName>> {
        // Reds were confirmed with nothing else running, so one copy is enough.
        if bench.number > 0 {
            return Ok(BTreeSet::new());
        }
        let copy = self.unmutated(bench)?;
        let batches = vetting::batches_of(&copy.binaries, tests);
        vetting::stress(&mut copy.seat(self.context, &|_, line, _| line), &batches)
    }

    fn examine(&self, bench: &mut Bench, tests: &BTreeSet<TestName>) -> Result<()> {
        vetting::examine(&mut self.unmutated(bench)?.seat(self.context, &|_, line, _| line), tests)
    }
}
