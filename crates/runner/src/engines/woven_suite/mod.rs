//! The woven engine for a suite: one switched copy for each worker, and a test tool that stays warm.

mod baseline;
mod check;
mod in_order;
mod log;
mod plugins;
mod process;
mod reach;
mod test_runner;
mod woven_files;

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use redden_model::{EngineKind, Mutant, MutantId, SurvivalCause, Test, TestKind, Verdict};
use redden_project::Project;
use redden_scripts::Switch;

use self::check::Checks;
use self::process::WarmProcess;
use self::reach::{Placed, place};
use self::test_runner::WarmTestRunner;
use self::woven_files::WovenFiles;
use super::command::{CommandEngine, CommandWorker};
use super::suite_tool::{Tool, ToolCommand};
use super::{Activation, Engine, HandOver, LikelyVerdict, Route, Started, WovenEngine};
use crate::Job;
use crate::error::Result;
use crate::judge::{Baseline, Controls, Cost, Limits, Policy, SiteId, Start};
use crate::parallel;
use crate::progress::Progress;
use crate::sandbox::{Sandbox, WorkCopy};
use crate::store::{ObservedScripts, Overturned, Reuse, Verdicts, cut_scripts};

/// Woven code that counts its steps may take so many times longer.
const MEASURING_COST: f64 = 4.0;

pub(crate) struct WovenSuite<'a> {
    project: &'a Project,
    /// It runs the suite's `check`, and takes over when this engine is done.
    command: CommandEngine<'a>,
    overturned: &'a Overturned,
    tool: Tool,
    /// The command has other steps, which may run any code and are seen only in the last word.
    is_first_step: bool,
    policy: Policy,
    baseline: Baseline,
    own_names: Vec<Vec<String>>,
    is_always_cold: Vec<bool>,
    early_sites: BTreeSet<SiteId>,
    import_sites: BTreeSet<SiteId>,
    cold_seconds: f64,
    red_file: Option<String>,
    are_files_joined: bool,
    placed: HashMap<&'a MutantId, Placed<'a>>,
    controls: Controls,
    verdicts: Verdicts,
}

pub(crate) struct SuiteWorker<'a> {
    /// The suite's `check` is run here, on unwoven code.
    plain: CommandWorker<'a>,
    woven: WarmProcess<'a>,
    checks: Checks<'a>,
}

pub(crate) struct SuiteSetup<'s, 'a> {
    pub(crate) job: Job<'a>,
    pub(crate) tool: ToolCommand<'s>,
    pub(crate) overturned: &'a Overturned,
    pub(crate) sandbox: &'a Sandbox,
    pub(crate) reuse: Reuse<'s>,
}

/// How an attempt to weave a suite has ended.
#[expect(clippy::large_enum_variant, reason = "there is one for each job")]
pub(crate) enum Weaving<'a> {
    Woven(Started<WovenSuite<'a>>),
    /// `why` is `None` if there was no attempt.
    Unwoven {
        command: Started<CommandEngine<'a>>,
        why: Option<String>,
    },
}

impl<'a> WovenSuite<'a> {
    /// The command's baseline is green, and each of its workers gets one of the `copies` to weave in.
    pub(crate) fn start(
        setup: SuiteSetup<'_, 'a>,
        command: Started<CommandEngine<'a>>,
        copies: Vec<WorkCopy>,
    ) -> Result<Weaving<'a>> {
        let SuiteSetup { job, tool, overturned, sandbox, reuse } = setup;
        let Job { project, mutants, .. } = job;
        let Started { engine: mut command, workers: plain_workers } = command;
        let launches = &command.launches;
        let policy = Policy {
            confirms_after_earlier_tests: !tool.tool.runs_files_in_one_process(),
            least_unmutated_runs: 1,
            ..command.policy()
        };
        let limits = start_limits(&command);
        let files = WovenFiles::new(project, launches.suite, mutants);
        let mut workers = Vec::new();
        for (plain, mut copy) in plain_workers.into_iter().zip(copies) {
            launches.environments.furnish(&mut copy)?;
            let woven = WarmProcess::open(project, tool, launches, copy, &files, sandbox, limits)?;
            workers.push(SuiteWorker { plain, woven, checks: Checks::default() });
        }
        let start = parallel::each(&mut workers, |worker| worker.woven.start())?.swap_remove(0);
        command.add_setup_files(&start.log.setup_files);
        for SuiteWorker { plain, woven, checks } in &mut workers {
            checks.add_ts_jest(sandbox, &woven.copy, &plain.copy)?;
        }
        let unwoven = &command.baseline().tests.0[0];
        let known = unwoven.tests.iter().map(|case| case.name.as_str()).collect();
        let measured = match baseline::measure(&mut workers, start, tool.tool, &known, limits)? {
            Ok(measured) => measured,
            Err(why) => {
                let workers = workers.into_iter().map(|worker| worker.plain).collect();
                let command = Started { engine: command, workers };
                return Ok(Weaving::Unwoven { command, why: Some(why) });
            }
        };

        let (placed, reach) = place(mutants, &files, &measured);
        let hosts = mutants.iter().filter_map(|it| Some((it, files.switches.get(&it.id)?.host)));
        let observed = ObservedScripts {
            functions: &files.functions,
            hosts: hosts.collect(),
            loaded: &measured.early_sites | &measured.import_sites,
            tests: &measured.tests,
        };
        let pieces = cut_scripts(project, command.launches.suite, &observed);
        let engine = Self {
            verdicts: reuse.verdicts("suite-journal", pieces)?,
            tool: tool.tool,
            is_first_step: !tool.shell.is_empty(),
            baseline: Baseline { tests: measured.tests, reach: Some(reach) },
            own_names: measured.own_names,
            is_always_cold: measured.is_always_cold,
            early_sites: measured.early_sites,
            import_sites: measured.import_sites,
            cold_seconds: measured.cold_seconds,
            red_file: measured.red_file,
            are_files_joined: measured.are_files_joined,
            controls: Controls::default(),
            project,
            command,
            overturned,
            policy,
            placed,
        };
        Ok(Weaving::Woven(Started { engine, workers }))
    }

    /// Starts the tool in an unwoven `copy`, only to tell the command engine of its setup files.
    pub(crate) fn find_setup_files(
        setup: &SuiteSetup<'_, 'a>,
        command: &mut CommandEngine<'a>,
        mut copy: WorkCopy,
    ) -> Result<()> {
        let SuiteSetup { job, tool, sandbox, .. } = *setup;
        let launches = &command.launches;
        launches.environments.furnish(&mut copy)?;
        let files = WovenFiles::default();
        let limits = start_limits(command);
        let mut tool =
            WarmProcess::open(job.project, tool, launches, copy, &files, sandbox, limits)?;
        command.add_setup_files(&tool.start()?.log.setup_files);
        Ok(())
    }

    /// Ends the test tools, and leaves the command engine with its workers.
    pub(crate) fn into_command(woven: Started<Self>) -> Started<CommandEngine<'a>> {
        let workers = woven.workers.into_iter().map(|worker| worker.plain).collect();
        let Self { mut command, tool, is_first_step, are_files_joined, baseline, .. } =
            woven.engine;
        // Within one file, each survivor has had all the tests to itself. No later step has run yet.
        let may_share_state = tool.runs_files_in_one_process() || are_files_joined;
        if is_first_step || baseline.tests.0.len() > 1 && may_share_state {
            command.assume_shared_state();
        }
        Started { engine: command, workers }
    }

    pub(crate) fn tests(&self) -> Vec<Test> {
        if self.is_first_step {
            return self.command.tests();
        }
        let of_each = self.baseline.tests.0.iter().flat_map(|file| {
            file.tests.iter().map(|case| Test {
                name: case.name.clone(),
                target: file.name.as_str().into(),
                kind: TestKind::Suite,
            })
        });
        of_each.collect()
    }

    /// Where a run must begin for this switch to have its whole effect.
    fn start_for(&self, switch: Switch) -> Start {
        if self.import_sites.contains(&SiteId(switch.site)) { Start::Cold } else { Start::Warm }
    }

    /// Why survivors cannot be left to this engine, if they cannot.
    pub(crate) fn red_file(&self) -> Option<&str> {
        self.red_file.as_deref()
    }
}

/// For the start of a test tool, and for the runs that measure its files.
fn start_limits(command: &CommandEngine<'_>) -> Limits {
    let unwoven = command.baseline().tests.0[0].cost;
    let usual = Cost { cpu: MEASURING_COST * unwoven.cpu, steps: u64::MAX >> 8, ..unwoven };
    command.policy().limits.for_tests(usual)
}

impl WovenEngine for WovenSuite<'_> {
    const DECIDES_WHAT_IS_FLAKY: bool = false;

    fn time_of_a_reference_run(&self) -> Duration {
        Duration::from_secs_f64(self.command.baseline().tests.0[0].cost.seconds())
    }

    fn doubted_reds(
        &self,
        workers: &mut [Self::Worker],
        verdicts: &[LikelyVerdict<'_>],
        progress: &Progress<'_>,
    ) -> Result<Vec<usize>> {
        in_order::doubted_reds(self, workers, verdicts, progress)
    }
}

impl<'a> Engine for WovenSuite<'a> {
    type Worker = SuiteWorker<'a>;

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
        if let Some(skipped) = self.command.skip_in_setup(mutant) {
            return Route::Decided(skipped);
        }
        match self.placed.get(&mutant.id) {
            None => Route::HandOver(HandOver::NoHost),
            Some(_) if self.overturned.holds(mutant) => Route::HandOver(HandOver::Overturned),
            Some(it) if self.early_sites.contains(&SiteId(it.switch.site)) => {
                Route::HandOver(HandOver::RunsBeforeTests)
            }
            Some(it) => Route::Test(it.scope()),
        }
    }

    fn hand_over_after(&self, _: &Mutant, verdict: &Verdict) -> Option<HandOver> {
        match verdict {
            // The tests fail to load time after time, so no other engine could say more.
            Verdict::Inconclusive { repeats: true, .. } => None,
            Verdict::Inconclusive { message, .. } => Some(HandOver::Unjudged(message.clone())),
            Verdict::Survived { cause: SurvivalCause::Unreached, .. } if self.is_first_step => {
                Some(HandOver::UnreachedByFirstStep)
            }
            Verdict::Survived { .. } => self.red_file.clone().map(HandOver::Unjudged),
            Verdict::KilledByTest { .. } if self.are_files_joined => {
                Some(HandOver::Unjudged("its files of tests share a worker".into()))
            }
            _ => None,
        }
    }

    fn activate<'w>(
        &'w self,
        worker: &'w mut SuiteWorker<'a>,
        mutant: Option<&'w Mutant>,
    ) -> Result<Activation<'w>> {
        let placed = mutant.map(|mutant| &self.placed[&mutant.id]);
        if let Some(placed) = placed {
            let SuiteWorker { checks, plain, .. } = worker;
            if let Some(verdict) =
                checks.refusal(self.project, &self.command, plain, placed.upcoming)?
            {
                return Ok(Activation::Decided(verdict));
            }
        }
        let switch = placed.map(|placed| placed.switch);
        let start = switch.map(|switch| self.start_for(switch));
        let runner = WarmTestRunner { engine: self, process: &mut worker.woven, switch };
        let runner = self.policy.control(runner, start, &self.baseline.tests, &self.controls);
        Ok(Activation::Ready(Box::new(runner)))
    }
}
