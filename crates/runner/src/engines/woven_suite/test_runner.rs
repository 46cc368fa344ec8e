//! Runs tests in a warm process. A red counts only if the same run is green with no mutant.

use std::collections::{BTreeSet, HashSet};

use redden_model::{Kill, KillCause};
use redden_scripts::Switch;

use super::WovenSuite;
use super::baseline::trouble;
use super::log::Failure;
use super::process::{Answer, Mode, Request, WarmProcess};
use crate::engines::command::{MESSAGE_LINES, kill, limit_kill};
use crate::engines::suite_tool::Tool;
use crate::error::Result;
use crate::judge::{
    Batch, BinaryId, Choice, Cost, Limit, Red, RunOptions, RunOutcome, RunResult, SiteId, TestId,
    TestRunner, Trace,
};
use crate::parallel::locked;

/// Opens the reason of a verdict that the suite's own command would come to as well.
pub(super) const FAILS_TO_LOAD: &str = "the tests fail to load: ";

/// The runs that are known to be green with no mutant, and whether each is cold.
pub(super) type Controls = HashSet<(BinaryId, Option<Vec<TestId>>, bool)>;

pub(super) struct WarmTestRunner<'w, 'a> {
    pub(super) engine: &'w WovenSuite<'a>,
    pub(super) process: &'w mut WarmProcess<'a>,
    pub(super) switch: Option<Switch>,
    /// Those of this mutant, for a tool whose runs may leave something in the process.
    pub(super) controls: Controls,
    /// pytest and unittest run no test once a file has failed to load.
    pub(super) fault: Option<String>,
    /// The mutant's plan, while it may survive only by what earlier runs have left in the process.
    pub(super) last_of_survivor: Option<&'w Choice>,
}

impl TestRunner for WarmTestRunner<'_, '_> {
    fn run(&mut self, batch: &Batch, how: RunOptions) -> Result<RunResult> {
        let result = |outcome, sites| RunResult {
            outcome,
            cost: Cost::default(),
            trace: Some(Trace { sites }),
            leaves_files: false,
        };
        if let Some(fault) = &self.fault {
            return Ok(result(RunOutcome::Unjudged(fault.clone()), Vec::new()));
        }
        let answer =
            self.ask(batch, (self.switch.map_or(Mode::Off, Mode::On), self.is_cold()), how)?;
        let outcome = match self.read(batch, &answer) {
            Some(outcome) if self.stands(batch, &outcome, how)? => outcome,
            // These tests need others of their file.
            _ if batch.tests.is_some() => {
                let whole = Batch::whole(batch.binary);
                return self.run(&whole, self.with_limits_of(&whole, how));
            }
            _ => {
                self.process.distrust();
                RunOutcome::Unjudged(
                    "its tests are not green in a warm process with no mutant".into(),
                )
            }
        };
        let is_last = self.last_of_survivor.is_some_and(|it| it.batches.last() == Some(batch));
        let outcome = match outcome {
            RunOutcome::Green if is_last => self.in_a_new_worker(how)?,
            RunOutcome::Green => outcome,
            _ => {
                self.last_of_survivor = None;
                outcome
            }
        };
        match &outcome {
            RunOutcome::Red(_) if self.switch.is_none() => self.process.distrust(),
            RunOutcome::Unjudged(why) if !why.starts_with(FAILS_TO_LOAD) => self.process.distrust(),
            RunOutcome::Unjudged(why) if self.is_cold() => self.fault = Some(why.clone()),
            _ => {}
        }
        Ok(result(outcome, Vec::from_iter(answer.log.sites())))
    }
}

impl WarmTestRunner<'_, '_> {
    fn is_cold(&self) -> bool {
        self.switch.is_some_and(|it| self.engine.import_sites.contains(&SiteId(it.site)))
    }

    /// For a batch other than the one that the judge has asked for.
    fn with_limits_of(&self, batch: &Batch, how: RunOptions) -> RunOptions {
        let usual = self.engine.baseline.tests.cost(batch);
        RunOptions { limits: self.engine.policy.limits.for_tests(usual), ..how }
    }

    fn ask(
        &mut self,
        batch: &Batch,
        (mode, is_cold): (Mode, bool),
        how: RunOptions,
    ) -> Result<Answer> {
        let engine = self.engine;
        let names = &engine.own_names[batch.binary.0];
        let request = Request {
            file: engine.baseline.tests[batch.binary].name.as_str(),
            tests: batch
                .tests
                .as_ref()
                .map(|all| all.iter().map(|it| names[it.0].as_str()).collect()),
            stops_at_red: self.switch.is_some() && !engine.policy.wants_all_killers,
            is_cold: is_cold || engine.is_always_cold[batch.binary.0],
        };
        let is_warm = !is_cold && self.process.has_run(request.file);
        let mut limits =
            how.limits.longer_by(if is_warm { 0.0 } else { 2.0 * engine.cold_seconds });
        // To end a run early would cost a new process.
        limits.early = None;
        self.process.run(&request, mode, RunOptions { limits, ..how })
    }

    /// A package keeps what the unedited code has done to it, as after `dayjs.extend(..)`.
    fn in_a_new_worker(&mut self, how: RunOptions) -> Result<RunOutcome> {
        let batches = self.last_of_survivor.take().into_iter().flat_map(|it| &it.batches);
        self.process.distrust();
        for batch in BTreeSet::from_iter(batches.map(|it| it.binary)).into_iter().map(Batch::whole)
        {
            let how = self.with_limits_of(&batch, how);
            let mode = (self.switch.map_or(Mode::Off, Mode::On), false);
            if !self.ask(&batch, mode, how)?.log.is_green() {
                return Ok(RunOutcome::Unjudged(
                    "it survives only in a worker that has run before".into(),
                ));
            }
        }
        Ok(RunOutcome::Green)
    }

    /// `None` if a test that was asked for did not run.
    fn read(&self, batch: &Batch, answer: &Answer) -> Option<RunOutcome> {
        let Answer { log, ended, .. } = answer;
        let reds = Vec::from_iter(log.reds.iter().map(|it| self.red(batch.binary, it)));
        let own_site = self.switch.filter(|_| !self.is_cold()).map(|it| SiteId(it.site));
        Some(
            if !reds.is_empty()
                && (ended.end.limit().is_none() || !self.engine.policy.wants_all_killers)
            {
                RunOutcome::Red(reds)
            } else if let Some(limit) = ended.end.limit() {
                let running = log.running.last().map_or("", |&at| &log.tests[at].name);
                let (test, name) = self.identify(batch.binary, running);
                let is_certain = matches!(limit, Limit::Steps | Limit::Cpu);
                RunOutcome::Aborted(Red {
                    test,
                    kill: limit_kill(name, limit),
                    limit: Some(limit),
                    is_denied: false,
                    is_certain,
                })
            } else if let Some(why) =
                log.fault.as_ref().filter(|_| !self.engine.own_names[batch.binary.0].is_empty())
            {
                RunOutcome::Unjudged(format!(
                    "{FAILS_TO_LOAD}{}",
                    self.tidy(why).lines().next().unwrap_or_default()
                ))
            } else if !log.is_green() {
                RunOutcome::Unjudged(self.tidy(&trouble(answer)))
            } else if batch.tests.as_ref().is_some_and(|all| all.len() > log.tests.len()) {
                return None;
            } else if batch.tests.is_none() && own_site.is_some_and(|it| !log.sites().contains(&it))
            {
                RunOutcome::Unjudged("its tests reach it in one run and not in the next".into())
            } else {
                RunOutcome::Green
            },
        )
    }

    /// Whether what went wrong is the mutant's doing, or with no mutant the tests' own.
    fn stands(&mut self, batch: &Batch, outcome: &RunOutcome, how: RunOptions) -> Result<bool> {
        let reds = match outcome {
            RunOutcome::Red(reds) => &reds[..],
            RunOutcome::Aborted(red) => std::slice::from_ref(red),
            RunOutcome::Unjudged(why) if why.starts_with(FAILS_TO_LOAD) => &[],
            _ => return Ok(true),
        };
        if self.switch.is_none() {
            return Ok(batch.tests.is_none());
        }
        let whole = Batch::whole(batch.binary);
        if self.is_cold() && !self.is_green_unmutated(&whole, true, how)? {
            return Ok(false);
        }
        let red_tests: Option<Vec<_>> = reds.iter().map(|it| it.test).collect();
        let is_divisible = self.engine.baseline.tests[batch.binary].is_divisible;
        let alone =
            red_tests.filter(|_| is_divisible).map(|tests| Batch::only(batch.binary, tests));
        for control in alone.into_iter().chain(batch.tests.is_none().then_some(whole)) {
            if self.is_green_unmutated(&control, false, how)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_green_unmutated(
        &mut self,
        batch: &Batch,
        is_cold: bool,
        how: RunOptions,
    ) -> Result<bool> {
        let key = (batch.binary, batch.tests.clone(), is_cold);
        if self.controls.contains(&key) || locked(&self.engine.controls).contains(&key) {
            return Ok(true);
        }
        let how = self.with_limits_of(batch, how);
        let is_green = self.ask(batch, (Mode::Off, is_cold), how)?.log.is_green();
        if is_green && self.engine.tool == Tool::Vitest {
            self.controls.insert(key);
        } else if is_green {
            locked(&self.engine.controls).insert(key);
        }
        Ok(is_green)
    }

    /// A test that the baseline did not have goes by the name of its file.
    fn identify(&self, binary: BinaryId, own_name: &str) -> (Option<TestId>, &str) {
        let test = self.engine.own_names[binary.0].iter().position(|it| it == own_name).map(TestId);
        let binary = &self.engine.baseline.tests[binary];
        (test, test.map_or(&binary.name, |it| &binary[it].name).as_str())
    }

    fn red(&self, binary: BinaryId, failure: &Failure) -> Red {
        let (test, name) = self.identify(binary, &failure.test);
        let message = self.tidy(&failure.message);
        let lines = message.lines().filter(|it| !it.trim().is_empty()).take(MESSAGE_LINES);
        let message =
            Vec::from_iter(lines.map(|it| String::from_iter(it.chars().take(300)))).join("\n");
        let root = format!("{}/", self.process.copy.mirror.root());
        let frames = failure.stack.lines().filter_map(|line| {
            let (file, rest) = line.split_once(&root)?.1.split_once(':')?;
            let number = rest.split(|it: char| !it.is_ascii_digit()).next()?;
            (!file.contains("node_modules/") && !file.contains("site-packages/"))
                .then_some((file, number))
        });
        let is_woven =
            |file: &str| self.engine.project.scripts.contains_key(camino::Utf8Path::new(file));
        let by_name = kill(name, &message);
        let is_raised = frames.clone().next().is_some_and(|(file, _)| is_woven(file));
        // Lines move in a woven file.
        let place = frames.into_iter().find(|(file, _)| !is_woven(file));
        let kill = Kill {
            cause: if is_raised { KillCause::Panic } else { by_name.cause },
            location: place.map(|(file, line)| format!("{file}:{line}")).unwrap_or_default(),
            ..by_name
        };
        let is_denied = self.process.worker.launcher.may_have_denied(&message);
        Red { test, kill, limit: None, is_denied, is_certain: false }
    }

    fn tidy(&self, text: &str) -> String {
        crate::engines::command::tidy(text, &self.process.copy, &self.process.worker)
    }
}
