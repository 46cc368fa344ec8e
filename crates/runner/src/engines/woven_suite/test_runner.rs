//! Runs tests in a warm process, and reads how they went.

use redden_model::{Kill, KillCause};
use redden_scripts::Switch;

use super::WovenSuite;
use super::baseline::trouble;
use super::log::Failure;
use super::process::{Answer, Mode, Request, WarmProcess};
use crate::engines::command::{MESSAGE_LINES, kill, limit_kill};
use crate::error::Result;
use crate::judge::{
    Batch, BinaryId, Red, RunOptions, RunOutcome, Seen, SiteId, Start, TestId, WarmRunner,
};

pub(super) struct WarmTestRunner<'w, 'a> {
    pub(super) engine: &'w WovenSuite<'a>,
    pub(super) process: &'w mut WarmProcess<'a>,
    pub(super) switch: Option<Switch>,
}

impl WarmRunner for WarmTestRunner<'_, '_> {
    fn run(&mut self, batch: &Batch, start: Start, how: RunOptions) -> Result<Seen> {
        let answer = self.ask(batch, self.switch.map_or(Mode::Off, Mode::On), start, how)?;
        Ok(Seen { outcome: self.read(batch, &answer), sites: Vec::from_iter(answer.log.sites()) })
    }

    fn is_green_unmutated(&mut self, batch: &Batch, start: Start, how: RunOptions) -> Result<bool> {
        Ok(self.ask(batch, Mode::Off, start, how)?.log.is_green())
    }

    fn keeps_state(&self) -> bool {
        self.process.keeps_state()
    }

    fn replace_process(&mut self) {
        self.process.distrust();
    }
}

impl WarmTestRunner<'_, '_> {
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
        if let Some(switch) = self.switch
            && self.engine.start_for(switch) == Start::Warm
            && !log.sites().contains(&SiteId(switch.site))
        {
            let why = "its tests reach it in one run and not in the next";
            return Some(RunOutcome::Unjudged(why.into()));
        }
        Some(RunOutcome::Green)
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
