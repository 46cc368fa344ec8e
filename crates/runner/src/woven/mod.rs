//! The woven engine: one build holds every mutant, and each launch turns one of them on.

mod basis;
mod build;
mod doctests;
mod plan;
mod reach;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{
    EngineKind, Judgement, Mutant, MutantId, Phase, SurvivalCause, TestName, Verdict,
};
use redden_weave::{Placement, Switch, Weave};

use self::basis::Basis;
pub(crate) use self::build::woven_files;
use self::plan::Planner;
use crate::cargo::Recipe;
use crate::compiled::Compiled;
use crate::context::Context;
use crate::engine::{Answer, Engine};
use crate::error::Result;
use crate::evidence::Locate;
use crate::hearing::Hearing;
use crate::map::{Map, Mode};
use crate::process::Cost;
use crate::seat::{Seat, Worker};
use crate::stage::Stage;
use crate::suite::Binary;
use crate::{Detail, vetting};

pub(crate) struct Woven<'a> {
    context: &'a Context<'a>,
    stage: Stage,
    weave: Weave<'a>,
    placements: HashMap<&'a MutantId, Placement>,
    compiled: Compiled,
    pub(crate) binaries: Vec<Binary>,
    planner: Planner,
    basis: Basis,
    /// Tests that are red woven. If they are green unwoven, they may kill any survivor.
    pub(crate) misfits: Vec<TestName>,
    /// Files whose text a test reads, so that it may notice an edit that it never runs.
    read_files: BTreeSet<Utf8PathBuf>,
    uses_ports: bool,
    /// By library, what it costs to compile and run its doctests.
    pub(crate) doctest_costs: BTreeMap<Utf8PathBuf, Cost>,
}

impl<'a> Woven<'a> {
    /// Builds, and runs the baseline. `surroundings` digests all but the Rust sources.
    pub(crate) fn prepare(
        context: &'a Context<'a>,
        recipe: &Recipe<'_>,
        mut stage: Stage,
        surroundings: &str,
    ) -> Result<(Self, Vec<Worker>)> {
        let (job, project) = (context.job, context.job.project);
        let mut built = context.timed(Phase::Build, || build::build(context, recipe, &stage))?;
        stage.settle()?;
        let compiled =
            Compiled::of(&built.build, &recipe.toolchain.cfgs()?, stage.mirror.root(), project);
        let start = |number| {
            let map = Map::create(stage.folder.join(format!("map-{number}")), built.weave.slots())?;
            Worker::start(context, &stage, Some(map))
        };
        let mut workers = (0..job.options.jobs).map(start).collect::<Result<Vec<_>>>()?;
        let mut baseline = context
            .timed(Phase::Baseline, || reach::baseline(context, &stage, &built, &mut workers))?;
        let read_files = baseline.read_files.take().unwrap_or_else(|| woven_files(project));
        let woven = Self {
            placements: built
                .weave
                .placements()
                .map(|(mutant, place)| (&mutant.id, place))
                .collect(),
            basis: Basis::new(context, &built.weave, &baseline, surroundings)?,
            planner: Planner::new(context, &baseline),
            uses_ports: context.sources_mention(&["bind(", "connect("]),
            misfits: [std::mem::take(&mut built.misfits), baseline.misfits].concat(),
            binaries: baseline.binaries,
            doctest_costs: built.doctest_costs,
            weave: built.weave,
            read_files,
            compiled,
            context,
            stage,
        };
        Ok((woven, workers))
    }

    /// The switch of a mutant that needs tests run, or else all that there is to say of it.
    pub(crate) fn switch(&self, mutant: &Mutant) -> std::result::Result<Switch, Answer> {
        let project = self.context.job.project;
        if let Some(verdict) = self.compiled.left_out(project, mutant) {
            return Err(Answer::Judged(verdict.into()));
        }
        match self.placements.get(&mutant.id) {
            Some(Placement::Switch(switch)) => Ok(*switch),
            Some(Placement::Killed(verdict)) => {
                Err(Answer::Judged(judgement(verdict.clone(), Vec::new())))
            }
            Some(Placement::SameValue) => Err(self.blind_spot(mutant).map_or_else(
                || {
                    Answer::Judged(judgement(
                        Verdict::survived(SurvivalCause::Uninfected),
                        Vec::new(),
                    ))
                },
                Answer::HandedOver,
            )),
            Some(Placement::Plain(obstacle)) => Err(Answer::HandedOver(obstacle.to_string())),
            None if project.sources[&mutant.file].runs_at_build_time => {
                Err(Answer::HandedOver("its code runs while building".into()))
            }
            None => Err(Answer::HandedOver("its file is included as text".into())),
        }
    }

    /// Why the tests that can run woven are not enough to call this mutant a survivor.
    pub(crate) fn blind_spot(&self, mutant: &Mutant) -> Option<String> {
        let misfit = self.misfits.first().map(|test| format!("`{test}` is green only unwoven"));
        misfit.or_else(|| {
            self.read_files.contains(&mutant.file).then(|| "a test reads its file".into())
        })
    }

    fn seated<T>(
        &self,
        worker: &mut Worker,
        mode: Mode,
        work: impl FnOnce(&mut Seat<'_>) -> T,
    ) -> T {
        worker.map.iter_mut().for_each(|map| map.mode = mode);
        let locate: Locate<'_> =
            &|file: &Utf8Path, line, column| self.weave.original_line(file, line, column);
        work(&mut Seat {
            context: self.context,
            stage: &self.stage,
            binaries: &self.binaries,
            locate,
            worker,
        })
    }
}

fn judgement(verdict: Verdict, reached_by: Vec<TestName>) -> Judgement {
    Judgement { verdict, engine: Some(EngineKind::Woven), handed_over: None, reached_by }
}

impl Engine for Woven<'_> {
    type Worker = Worker;

    fn judge(&self, worker: &mut Worker, mutant: &Mutant, may_reuse: bool) -> Result<Answer> {
        let switch = match self.switch(mutant) {
            Ok(switch) => switch,
            Err(answer) => return Ok(answer),
        };
        let plan = self.planner.plan(&self.binaries, switch);
        let earlier =
            self.basis.recall(mutant, &plan).filter(|_| may_reuse && !plan.batches.is_empty());
        let is_reused = earlier.is_some();
        let objection = match earlier {
            Some(objection) => objection,
            None if plan.batches.is_empty() => None,
            None => {
                worker.map.iter_mut().for_each(|map| _ = map.take_slots());
                let (objection, heard) = self.seated(worker, Mode::On(switch), |seat| {
                    let (mut hearing, mut heard) = (Hearing::new(seat, self.uses_ports), 0);
                    for (at, batch) in plan.batches.iter().enumerate() {
                        let is_reaching = at < plan.reaching;
                        if hearing.is_over() || hearing.is_killed() && !is_reaching {
                            break;
                        }
                        hearing.hear(batch, is_reaching)?;
                        heard += 1;
                    }
                    Result::Ok((hearing.verdict(), heard))
                })?;
                let entered = worker.map.as_mut().map(Map::take_slots).unwrap_or_default();
                self.basis.remember(
                    mutant,
                    &plan.batches[..heard],
                    &entered,
                    objection.as_ref(),
                )?;
                objection
            }
        };
        let is_killed = objection.as_ref().is_some_and(|verdict| !verdict.kills().is_empty());
        if let Some(reason) = self.blind_spot(mutant).filter(|_| !is_killed) {
            return Ok(Answer::HandedOver(reason));
        }
        let keeps_reach = !is_killed || self.context.job.options.detail >= Detail::Reach;
        let reached_by =
            if keeps_reach { self.planner.reached_by(&self.binaries, switch) } else { Vec::new() };
        let own = Switch { site: self.weave.own_site(switch), ..switch };
        let judgement = match objection {
            None if own != switch && self.planner.reached_by(&self.binaries, own).is_empty() => {
                judgement(Verdict::survived(SurvivalCause::Unreached), Vec::new())
            }
            _ => judgement(objection.unwrap_or(plan.survival), reached_by),
        };
        Ok(if is_reused { Answer::Reused(judgement) } else { Answer::Judged(judgement) })
    }

    fn stress(
        &self,
        worker: &mut Worker,
        tests: &BTreeSet<TestName>,
    ) -> Result<BTreeSet<TestName>> {
        self.seated(worker, Mode::Off, |seat| {
            vetting::stress(seat, &vetting::batches_of(&self.binaries, tests))
        })
    }

    fn examine(&self, worker: &mut Worker, tests: &BTreeSet<TestName>) -> Result<()> {
        self.seated(worker, Mode::Off, |seat| vetting::examine(seat, tests))
    }
}
