//! A job on Rust code: the woven engine first, and the plain engine for what that hands over.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use redden_model::{EngineKind, Phase, Test};

use crate::cargo::Recipe;
use crate::context::{Context, digest};
use crate::engine::{Answer, drive};
use crate::error::Result;
use crate::journal::Journal;
use crate::plain::{Bench, Plain};
use crate::settled::{self, Settled};
use crate::stage::Stage;
use crate::tally::Tally;
use crate::toolchain::Toolchain;
use crate::woven::{Woven, woven_files};
use crate::{Survey, os, shim, suite};

/// Each copy starts with a cold build, which takes about so many mutants to earn back.
const MUTANTS_PER_COPY: usize = 6;

pub(crate) struct RustJob<'a> {
    context: &'a Context<'a>,
    toolchain: &'a Toolchain,
    /// Of all that a verdict can depend on: first less the Rust sources, and then with them.
    surroundings: String,
    everything: String,
    woven_stage: Option<Stage>,
}

impl<'a> RustJob<'a> {
    pub(crate) fn open(context: &'a Context<'a>, toolchain: &'a Toolchain) -> Result<Self> {
        let (project, options) = (context.job.project, context.job.options);
        let is_woven = options.engine == EngineKind::Woven && os::CAN_WEAVE;
        let (name, keep) =
            if is_woven { ("woven", woven_files(project)) } else { ("plain-0", BTreeSet::new()) };
        let stage = context
            .timed(Phase::Copy, || Stage::open(project, context.stage_folder(name), &keep))?;
        stage.seed(&context.slot.folder.join(name).join("target"), project)?;
        let packages = format!("{:?}", context.tested_packages());
        let surroundings = digest([
            &settled::conditions(context),
            stage.mirror.data_digest(),
            &toolchain.identity(),
            &packages,
        ]);
        let sources =
            project.sources.iter().flat_map(|(file, source)| [file.as_str(), &source.text]);
        let everything = digest(sources.chain([&*surroundings]));
        Ok(Self {
            context,
            toolchain,
            surroundings,
            everything,
            woven_stage: is_woven.then_some(stage),
        })
    }

    pub(crate) fn settled(&self) -> Result<Settled> {
        Settled::open(self.context, &self.everything)
    }

    /// Adds the green tests to `tests` as soon as they are known.
    pub(crate) fn judge(mut self, tally: &Tally<'_>, tests: &mut Vec<Test>) -> Result<()> {
        let context = self.context;
        let (mut plain, mut benches) = (self.plain()?, Bench::all(context.job.options.jobs));
        let indices = if let Some((woven, mut workers)) = self.weave()? {
            *tests = suite::tests_of(&woven.binaries);
            self.inherit(&mut plain, &woven, &mut benches[0])?;
            let handed_over = context.timed(Phase::Judge, || {
                drive(context, tally, (&woven, &mut workers), &tally.open())
            })?;
            let indices = handed_over.iter().map(|&(index, _)| index).collect();
            let by_id = |(index, reason): (usize, String)| (&context.job.mutants[index].id, reason);
            plain.reasons = handed_over.into_iter().map(by_id).collect();
            indices
        } else {
            context.timed(Phase::Baseline, || plain.prepare(&mut benches[0]))?;
            tally.open()
        };
        if let Some(baseline) = plain.first.get() {
            tests.extend(suite::tests_of(&baseline.binaries));
            tests.sort();
            tests.dedup();
        }
        if !indices.is_empty() {
            benches.truncate(indices.len().div_ceil(MUTANTS_PER_COPY));
            context
                .timed(Phase::Plain, || drive(context, tally, (&plain, &mut benches), &indices))?;
        }
        Ok(())
    }

    pub(crate) fn survey(mut self) -> Result<Survey> {
        let (mut plain, mut benches) = (self.plain()?, Bench::all(1));
        let mut survey = Survey {
            toolchain: self.toolchain.version.lines().next().unwrap_or_default().into(),
            ..Survey::default()
        };
        if let Some((woven, _workers)) = self.weave()? {
            self.inherit(&mut plain, &woven, &mut benches[0])?;
            survey.tests = suite::tests_of(&woven.binaries).len() + woven.misfits.len();
            for mutant in self.context.job.mutants {
                let reason = match woven.switch(mutant) {
                    Ok(_) => woven
                        .blind_spot(mutant)
                        .map(|reason| format!("if it survives, since {reason}")),
                    Err(Answer::HandedOver(reason)) => Some(reason),
                    Err(_) => None,
                };
                reason
                    .into_iter()
                    .for_each(|reason| *survey.handed_over.entry(reason).or_default() += 1);
            }
        } else {
            plain.prepare(&mut benches[0])?;
            survey.tests =
                plain.first.get().map_or(0, |baseline| suite::tests_of(&baseline.binaries).len());
        }
        survey.findings = self.context.trust.findings();
        Ok(survey)
    }

    fn plain(&self) -> Result<Plain<'a>> {
        let context = self.context;
        shim::install(&context.slot.folder.join("shims"))?;
        Ok(Plain {
            context,
            recipe: Recipe { toolchain: self.toolchain, link_flags: Vec::new(), is_lean: false },
            journal: Journal::open(
                &context.slot.folder.join("plain-journal"),
                &self.everything,
                context.job.options.fresh,
            )?,
            reasons: Default::default(),
            known_doctests: BTreeMap::new(),
            known_binaries: Vec::new(),
            first: OnceLock::new(),
        })
    }

    fn weave(&mut self) -> Result<Option<(Woven<'a>, Vec<crate::seat::Worker>)>> {
        let Some(stage) = self.woven_stage.take() else { return Ok(None) };
        let link_flags = self.toolchain.runtime(&self.context.slot.folder.join("runtime"))?;
        let recipe = Recipe { toolchain: self.toolchain, link_flags, is_lean: true };
        Woven::prepare(self.context, &recipe, stage, &self.surroundings).map(Some)
    }

    /// After a green woven baseline the plain engine takes the same short cuts. After a red one
    /// it takes none, and its own baseline says whose fault the red is.
    fn inherit(&self, plain: &mut Plain<'a>, woven: &Woven<'a>, bench: &mut Bench) -> Result<()> {
        let Some(misfit) = woven.misfits.first() else {
            (plain.recipe.is_lean, plain.known_doctests) = (true, woven.doctest_costs.clone());
            plain.known_binaries.clone_from(&woven.binaries);
            return Ok(());
        };
        self.context.timed(Phase::Baseline, || plain.prepare(bench))?;
        self.context.note(&format!(
            "`{misfit}` is green only unwoven, so each survivor also gets a plain build"
        ));
        Ok(())
    }
}
