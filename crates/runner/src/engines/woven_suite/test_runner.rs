//! Runs tests in a warm process, and reads how they went.

use std::collections::HashSet;

use redden_model::{Kill, KillCause};
use redden_scripts::Switch;
use tracing::debug;

use super::WovenSuite;
use super::baseline::trouble;
use super::log::Failure;
use super::process::{Answer, Mode, Request, WarmProcess};
use crate::engines::command::{MESSAGE_LINES, kill, limit_kill};
use crate::error::Result;
use crate::judge::{
    self, Batch, BinaryId, Cost, Limit, Red, RunOptions, RunOutcome, RunResult, SiteId, Start,
    TestId, TestRunner, Trace,
};
use crate::parallel::locked;

/// The runs that are known to be green with no mutant.
pub(super) type Controls = HashSet<(BinaryId, Option<Vec<TestId>>, Start)>;

pub(super) struct WarmTestRunner<'w, 'a> {
    pub(super) engine: &'w WovenSuite<'a>,
    pub(super) process: &'w mut WarmProcess<'a>,
    pub(super) switch: Option<Switch>,
    /// Why cold runs have failed to load. pytest and unittest then run no test of any file.
    pub(super) load_failures: Vec<String>,
    /// From then on, a run is to confirm that red.
    pub(super) has_been_red: bool,
}

impl TestRunner for WarmTestRunner<'_, '_> {
    fn run(&mut self, batch: &Batch, how: RunOptions) -> Result<RunResult> {
        let result = |outcome, sites| RunResult {
            outcome,
            cost: Cost::default(),
            trace: Some(Trace { sites }),
            leaves_files: false,
        };
        // The judge has seen it come again.
        if let [_, why] = &self.load_failures[..] {
            return Ok(result(RunOutcome::FailsToLoad(why.clone()), Vec::new()));
        }
        let (outcome, sites) = if self.has_been_red && self.process.keeps_state() {
            self.run_with_no_history(batch.binary, how)?
        } else {
            self.run_warm(batch, how)?
        };
        match &outcome {
            RunOutcome::Red(_) if self.switch.is_none() => self.process.distrust(),
            RunOutcome::Red(_) | RunOutcome::Aborted(_) => {
                self.has_been_red = self.switch.is_some()
            }
            RunOutcome::Unjudged(_) => self.process.distrust(),
            RunOutcome::FailsToLoad(why) if self.start() == Start::Cold => {
                self.load_failures.push(why.clone());
            }
            _ => {}
        }
        Ok(result(outcome, sites))
    }
}

/// How a run went, and the sites that it reached.
type Observed = (RunOutcome, Vec<SiteId>);

const NO_CONTROL: &str = "its tests are not green in a warm process with no mutant";

impl WarmTestRunner<'_, '_> {
    fn run_warm(&mut self, batch: &Batch, how: RunOptions) -> Result<Observed> {
        // Where each file starts anew, those of its own are all the tests that a killer comes after.
        let in_order = judge::with_earlier_tests(batch);
        let leaves_out_earlier =
            !self.engine.tool.runs_files_in_one_process() && in_order != *batch;
        if self.has_been_red && leaves_out_earlier {
            return self.run_warm(&in_order, self.with_limits_of(&in_order, how));
        }
        // With no mutant, a whole file that is red only now and then must be seen to be so.
        let is_tentative = self.switch.is_some() || batch.tests.is_some();
        // Only the run with no history can prove a hang, so this one ends at the first sign.
        let limits = if is_tentative && self.process.keeps_state() {
            how.limits.after_a_hang()
        } else {
            how.limits
        };
        let answer = self.ask(batch, self.mode(), self.start(), RunOptions { limits, ..how })?;
        let sites = Vec::from_iter(answer.log.sites());
        if is_tentative && self.process.keeps_state() {
            match self.read(batch, &answer) {
                // The judge asks for each long wait again, and that run has no history.
                Some(RunOutcome::Aborted(red))
                    if red.limit == Some(Limit::Waiting) && self.switch.is_some() =>
                {
                    return Ok((RunOutcome::Aborted(red), sites));
                }
                Some(RunOutcome::Red(reds)) => return self.repeat(batch.binary, &reds, how),
                Some(RunOutcome::Aborted(_) | RunOutcome::FailsToLoad(_)) => {
                    return self.repeat(batch.binary, &[], how);
                }
                _ => {}
            }
        }
        match self.believed(batch, &answer, self.start(), how)? {
            // The judge does not ask for a proved hang again, which has only to show itself once more.
            Some(RunOutcome::Aborted(red)) if red.is_certain && leaves_out_earlier => {
                let how = self.with_limits_of(&in_order, how);
                self.run_warm(&in_order, RunOptions { limits: how.limits.after_a_hang(), ..how })
            }
            Some(outcome) => Ok((outcome, sites)),
            // These tests need others of their file.
            None if batch.tests.is_some() => {
                let whole = Batch::whole(batch.binary);
                self.run_warm(&whole, self.with_limits_of(&whole, how))
            }
            None => Ok((RunOutcome::Unjudged(NO_CONTROL.into()), sites)),
        }
    }

    /// Takes the place of a run that was not green in a process that keeps state. No control in that
    /// process would do: with a call of `clear()` deleted, only the mutant finds what was left.
    fn repeat(&mut self, file: BinaryId, earlier: &[Red], how: RunOptions) -> Result<Observed> {
        debug!("retry with no history: an earlier run may have left the cause of this red");
        let (mut outcome, sites) = self.run_with_no_history(file, how)?;
        if let RunOutcome::Red(reds) = &mut outcome {
            let has_come_again = |red: &Red| earlier.iter().any(|it| it.kill.test == red.kill.test);
            let is_certain = reds.iter().all(has_come_again);
            for red in reds {
                red.is_certain = is_certain;
            }
        }
        Ok((outcome, sites))
    }

    /// Runs a whole file as the user's command does: where no test has run before. Its control is
    /// run so too, and thus serves every mutant.
    fn run_with_no_history(&mut self, file: BinaryId, how: RunOptions) -> Result<Observed> {
        let whole = Batch::whole(file);
        let how = self.with_limits_of(&whole, how);
        let answer = self.ask(&whole, self.mode(), Start::Cold, how)?;
        let outcome = self.believed(&whole, &answer, Start::Cold, how)?;
        let outcome = outcome.unwrap_or_else(|| RunOutcome::Unjudged(NO_CONTROL.into()));
        Ok((outcome, Vec::from_iter(answer.log.sites())))
    }

    fn mode(&self) -> Mode {
        self.switch.map_or(Mode::Off, Mode::On)
    }

    fn start(&self) -> Start {
        self.switch.map_or(Start::Warm, |switch| self.engine.start_for(switch))
    }

    /// The outcome of a run, unless a test is missing from it or its controls are not green.
    fn believed(
        &mut self,
        batch: &Batch,
        answer: &Answer,
        start: Start,
        how: RunOptions,
    ) -> Result<Option<RunOutcome>> {
        let Some(outcome) = self.read(batch, answer) else { return Ok(None) };
        let tests = &self.engine.baseline.tests;
        let mutant = self.switch.is_some().then_some(start);
        let is_green = |control: &Batch, start| self.is_green_unmutated(control, start, how);
        Ok(judge::is_borne_out(tests, batch, &outcome, mutant, is_green)?.then_some(outcome))
    }

    /// For a batch other than the one that the judge has asked for.
    fn with_limits_of(&self, batch: &Batch, how: RunOptions) -> RunOptions {
        let usual = self.engine.baseline.tests.cost(batch);
        RunOptions { limits: self.engine.policy.limits.for_tests(usual), ..how }
    }

    fn ask(&mut self, batch: &Batch, mode: Mode, start: Start, how: RunOptions) -> Result<Answer> {
        let is_cold = start == Start::Cold;
        let engine = self.engine;
        let names = &engine.own_names[batch.binary.0];
        let file = engine.baseline.tests[batch.binary].name.as_str();
        let request = Request {
            file: Some(file),
            tests: batch
                .tests
                .as_ref()
                .map(|all| all.iter().map(|it| names[it.0].as_str()).collect()),
            stops_at_red: self.switch.is_some() && !engine.policy.wants_all_killers,
            is_cold: is_cold || engine.is_always_cold[batch.binary.0],
            ..Request::default()
        };
        let is_warm = !is_cold && self.process.has_run(file);
        let mut limits =
            how.limits.longer_by(if is_warm { 0.0 } else { 2.0 * engine.cold_seconds });
        // To end a run early would cost a new process.
        limits.early = None;
        self.process.run(&request, mode, RunOptions { limits, ..how })
    }

    /// `None` if a test that was asked for did not run.
    fn read(&self, batch: &Batch, answer: &Answer) -> Option<RunOutcome> {
        let Answer { log, ended, .. } = answer;
        // To list every killer, the tests after the one that passed a limit must run too.
        let limit_comes_first = ended.end.limit().is_some() && self.engine.policy.wants_all_killers;
        if !log.reds.is_empty() && !limit_comes_first {
            let reds = log.reds.iter().map(|failure| self.red(batch.binary, failure));
            return Some(RunOutcome::Red(reds.collect()));
        }
        if let Some(limit) = ended.end.limit() {
            let running = log.running.last().map_or("", |&at| &log.tests[at].name);
            let (test, name) = self.identify(batch.binary, running);
            return Some(RunOutcome::Aborted(Red {
                test,
                kill: limit_kill(name, limit),
                limit: Some(limit),
                is_denied: false,
                refused_folders: Vec::new(),
                is_certain: limit.is_certain(),
            }));
        }
        let has_tests = !self.engine.own_names[batch.binary.0].is_empty();
        if has_tests && let Some(why) = &log.fault {
            let first_line = self.tidy(why).lines().next().unwrap_or_default().to_owned();
            return Some(RunOutcome::FailsToLoad(format!("the tests fail to load: {first_line}")));
        }
        if !log.is_green() {
            return Some(RunOutcome::Unjudged(self.tidy(&trouble(answer))));
        }
        if let Some(tests) = &batch.tests {
            return (tests.len() <= log.tests.len()).then_some(RunOutcome::Green);
        }
        let is_missed = self.switch.is_some_and(|it| !log.sites().contains(&SiteId(it.site)));
        if is_missed && self.start() == Start::Warm {
            let why = "its tests reach it in one run and not in the next";
            return Some(RunOutcome::Unjudged(why.into()));
        }
        Some(RunOutcome::Green)
    }

    fn is_green_unmutated(&mut self, batch: &Batch, start: Start, how: RunOptions) -> Result<bool> {
        let key = (batch.binary, batch.tests.clone(), start);
        if locked(&self.engine.controls).contains(&key) {
            return Ok(true);
        }
        let how = self.with_limits_of(batch, how);
        let is_green = self.ask(batch, Mode::Off, start, how)?.log.is_green();
        if is_green {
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
        // A test may stand in a file of the product, and its own check is then raised there too.
        let holds_test = |file: &str| name.split("::").next() == Some(file);
        let is_raised =
            frames.clone().next().is_some_and(|(file, _)| is_woven(file) && !holds_test(file));
        // Lines move in a woven file.
        let place = frames.into_iter().find(|(file, _)| !is_woven(file));
        let kill = Kill {
            cause: if is_raised { KillCause::Panic } else { by_name.cause },
            location: place.map(|(file, line)| format!("{file}:{line}")).unwrap_or_default(),
            ..by_name
        };
        let WarmProcess { copy, worker, .. } = &*self.process;
        let denials = &worker.launcher.denials;
        let is_denied = denials.may_have_caused_red(&message);
        let refused_folders = crate::engines::command::refused_folders(denials, copy, worker);
        Red { test, kill, limit: None, is_denied, refused_folders, is_certain: false }
    }

    fn tidy(&self, text: &str) -> String {
        crate::engines::command::tidy(text, &self.process.copy, &self.process.worker)
    }
}
