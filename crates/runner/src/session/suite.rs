//! The inputs and the engines of a job on the files of one `[[suite]]`.

use std::collections::BTreeSet;

use camino::Utf8Path;
use redden_model::{EngineKind, Mutant, Phase, Stage};
use redden_project::{PlannedCopy, Suite};

use super::job::{Baselines, Context, Language};
use crate::Detail;
use crate::engines::{
    CommandEngine, CommandSetup, CommandWorker, Engine, Environments, FirstStep, Started,
    SuiteSetup, ToolCommand, Weaving, WovenSuite,
};
use crate::error::Result;
use crate::judge::TestHealth;
use crate::sandbox::{WorkCopy, Worker};
use crate::schedule::Scheduler;
use crate::store::{Inputs, NamedInputs, ObservedInputs};

/// Whether the suite's command starts a test tool that can tell which test reaches what.
pub fn can_weave(suite: &Suite) -> bool {
    ToolCommand::of(suite).is_some_and(ToolCommand::can_be_woven)
}

pub(super) struct Scripts<'a> {
    context: Context<'a>,
    suite: &'a Suite,
    inputs: NamedInputs,
    observed: ObservedInputs<'a>,
    /// The copy is made only if some mutant has to be judged.
    first_copy: Option<PlannedCopy>,
    /// The command engine, unless the woven one holds it.
    command: Option<Started<CommandEngine<'a>>>,
}

impl<'a> Scripts<'a> {
    pub(super) fn open(context: Context<'a>, suite: &'a Suite) -> Result<Self> {
        let Context { job, cache_dir, progress, .. } = context;
        let copy = progress.timed(Phase::Copy, || {
            cache_dir.plan_copy(job.project, "command-0", &BTreeSet::new())
        })?;
        let observed = ObservedInputs::open(cache_dir, job.project)?;
        let kind = format!("{:?}", suite.files);
        let mut inputs = NamedInputs::as_read(&kind, job, cache_dir, &copy, &observed);
        inputs.add("the suite's settings", &format!("{suite:?}"));
        Ok(Self { context, suite, inputs, observed, first_copy: Some(copy), command: None })
    }

    fn mutated_files(&self) -> BTreeSet<&'a Utf8Path> {
        self.context.job.mutants.iter().map(|mutant| mutant.file.as_path()).collect()
    }

    fn open_copy(&self, name: &str) -> Result<WorkCopy> {
        WorkCopy::open(self.context.job.project, self.context.cache_dir, name, &BTreeSet::new())
    }

    fn start_workers(&mut self, environments: &Environments<'_>) -> Result<Vec<CommandWorker<'a>>> {
        let Context { job, cache_dir, sandbox, .. } = self.context;
        let mut workers = Vec::new();
        for number in 0..job.options.jobs.min(job.mutants.len()) {
            let mut copy = match self.first_copy.take() {
                Some(planned) => WorkCopy::make(job.project, cache_dir, planned)?,
                None => self.open_copy(&format!("command-{number}"))?,
            };
            environments.furnish(&mut copy)?;
            copy.snapshot()?;
            workers.push(CommandWorker { worker: Worker::start(sandbox, &copy, None)?, copy });
        }
        Ok(workers)
    }

    fn start_command(&mut self, health: &mut TestHealth) -> Result<Started<CommandEngine<'a>>> {
        let Context { job, cache_dir, sandbox, progress, .. } = self.context;
        let environments = progress.timed_again(Phase::Copy, || {
            Environments::prepare(job, self.suite, cache_dir, sandbox, progress)
        })?;
        let mut read = Inputs::default();
        read.paths.extend(self.first_copy.iter().flat_map(PlannedCopy::installed).map(Into::into));
        read.paths.extend(environments.packages(self.suite, sandbox)?);
        let mut workers =
            progress.timed_again(Phase::Copy, || self.start_workers(&environments))?;
        let reuse = self.context.reuse(&self.inputs);
        let setup = CommandSetup { job, suite: self.suite, environments, sandbox, reuse };
        progress.begin(Stage::Baseline(None));
        let engine = progress
            .timed(Phase::Baseline, || CommandEngine::start(setup, &mut workers, health))?;
        self.observed.add(&read)?;
        Ok(Started { engine, workers })
    }

    fn weave(&self, mut command: Started<CommandEngine<'a>>) -> Result<Weaving<'a>> {
        let Context { job, sandbox, progress, overturned, .. } = self.context;
        let first_step = FirstStep::of(self.suite);
        let whole = ToolCommand::of(self.suite);
        let tool = whole.or_else(|| first_step.as_ref()?.tool());
        let Some(tool) = tool.filter(|tool| tool.can_be_woven()) else {
            return Ok(Weaving::Unwoven { command, why: None });
        };
        let is_wanted = match job.options.detail {
            _ if job.options.engine != EngineKind::Woven => false,
            Detail::Baseline | Detail::Verdict => true,
            // One step cannot tell of all the tests that reach a site.
            Detail::Reach | Detail::Matrix | Detail::SteadyKills => whole.is_some(),
            // A case looks through all that the command prints.
            Detail::Transcript => false,
        };
        let reuse = self.context.reuse(&self.inputs);
        let setup = SuiteSetup { job, tool, overturned, sandbox, reuse };
        let open = |number| self.open_copy(&format!("woven-suite-{number}"));
        if !is_wanted {
            if tool.has_setup_files() {
                WovenSuite::find_setup_files(&setup, &mut command.engine, open(0)?)?;
            }
            return Ok(Weaving::Unwoven { command, why: None });
        }
        let copies = (0..command.workers.len()).map(open);
        let copies = progress.timed_again(Phase::Copy, || copies.collect::<Result<_>>())?;
        progress.timed_again(Phase::Baseline, || WovenSuite::start(setup, command, copies))
    }
}

impl<'a> Language for Scripts<'a> {
    type Woven = WovenSuite<'a>;
    type Reference = CommandEngine<'a>;

    fn inputs(&self) -> &NamedInputs {
        &self.inputs
    }

    fn extent(&self) -> String {
        format!("{:?}", self.mutated_files())
    }

    fn run_baselines(&mut self, health: &mut TestHealth) -> Result<Baselines<WovenSuite<'a>>> {
        let progress = self.context.progress;
        let command = self.start_command(health)?;
        // What runs from here on is woven, or broken on purpose.
        self.context.sandbox.grant_only_existing_paths();
        match self.weave(command)? {
            Weaving::Woven(woven) => {
                if let Some(why) = woven.engine.red_file() {
                    progress
                        .note(&format!("each survivor also gets the whole command, since {why}"));
                }
                Ok(Baselines {
                    tests: woven.engine.tests(),
                    findings: Vec::new(),
                    has_earlier_verdicts: !woven.engine.verdicts().is_empty(),
                    woven: Some(woven),
                })
            }
            Weaving::Unwoven { mut command, why } => {
                if let Some(why) = why {
                    progress.note(&format!(
                        "the suite is not woven, so each mutant gets the whole command: {why}"
                    ));
                }
                let files = self.mutated_files();
                let findings = command.engine.find_unloaded(&mut command.workers, files)?;
                let engine = &self.command.insert(command).engine;
                let has_earlier_verdicts = !engine.verdicts().is_empty();
                Ok(Baselines { woven: None, tests: engine.tests(), findings, has_earlier_verdicts })
            }
        }
    }

    fn start_reference(
        &mut self,
        woven: Option<Started<WovenSuite<'a>>>,
        _: usize,
        _: &[&Mutant],
        _: &mut Scheduler<'_>,
    ) -> Result<Started<CommandEngine<'a>>> {
        let command = woven.map(WovenSuite::into_command).or(self.command.take());
        Ok(command.expect("the baselines have started the command engine"))
    }
}
