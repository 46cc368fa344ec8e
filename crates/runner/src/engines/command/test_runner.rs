//! Runs a suite's commands in a copy, and reads how its tests went.

use std::collections::{BTreeSet, HashSet};

use redden_model::{Kill, KillCause, Language, Mutant, TestName};

use super::lint_steps::{Call, Culprit, Excusable, StepRunner};
use super::results::{self, Results};
use super::{CommandEngine, SuiteLaunches, Texts, lints, printed, ts_jest};
use crate::engines::suite_tool::ToolCommand;
use crate::error::{Error, Result};
use crate::judge::{Batch, Red, RunOptions, RunOutcome, RunResult, TestRunner};
use crate::sandbox::{End, Ended, KILLED_FROM_OUTSIDE, Launch, Reading, SIGKILL, WorkCopy, Worker};

pub(crate) struct CommandWorker<'a> {
    pub(crate) copy: WorkCopy,
    pub(crate) worker: Worker<'a>,
}

#[derive(Clone)]
pub(super) struct Ran {
    pub(super) ended: Ended,
    pub(super) results: Results,
}

/// What a test has printed, less secrets and what differs from one run to the next.
pub(crate) fn tidy(text: &str, copy: &WorkCopy, worker: &Worker<'_>) -> String {
    let text = anstream::adapter::strip_str(text).to_string();
    let text = text
        .replace(&format!("{}/", copy.mirror.root()), "")
        .replace(&worker.launcher.temp, "$TMPDIR");
    let text = copy.secrets.mask(&text);
    let mut parts = text.split(" at 0x");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |all, part| all + part.trim_start_matches(|it: char| it.is_ascii_hexdigit()))
}

impl CommandWorker<'_> {
    pub(super) fn run(
        &mut self,
        launches: &SuiteLaunches<'_>,
        words: &[String],
        how: RunOptions,
    ) -> Result<Ran> {
        self.launch(launches, &launches.launch(&self.copy, words), how)
    }

    fn launch(
        &mut self,
        launches: &SuiteLaunches<'_>,
        launch: &Launch,
        how: RunOptions,
    ) -> Result<Ran> {
        let root = self.copy.mirror.root();
        let junit =
            launches.suite.junit.as_ref().map(|it| root.join(it)).filter(|it| it.starts_with(root));
        if let Some(stale) = &junit {
            redden_project::remove(stale.as_ref())?;
        }
        let mut ended = self.worker.launch(launch, how, &Reading::Bounded)?;
        if let End::Unstarted(_) = ended.end {
            return Err(Error::Setup(format!(
                "cannot start `{}`\nInstall it, or correct the [[suite]] in redden.toml.",
                launch.program
            )));
        }
        let tidy = |text: &str| tidy(text, &self.copy, &self.worker);
        ended.output = tidy(&ended.output);
        let written =
            junit.and_then(|file| results::of_junit(&tidy(&std::fs::read_to_string(file).ok()?)));
        self.copy.restore()?;
        Ok(Ran { results: written.unwrap_or_else(|| printed::read(&ended.output)), ended })
    }
}

pub(super) struct CommandTestRunner<'w, 'a> {
    engine: &'w CommandEngine<'a>,
    worker: &'w mut CommandWorker<'a>,
    /// The edits that are in place. With none, a test that is red is no suspect: the whole command is
    /// what is being tried.
    mutants: Vec<Mutant>,
    /// What the edited files hold.
    texts: Texts<'a>,
    /// The test to try by itself first: it has just been red under the whole command.
    suspect: Option<TestName>,
    /// What has made the command red, once it has been so without naming a test.
    culprit: Option<Culprit>,
    /// A red that has come again while its culprit was sought, and so answers for the next run.
    spare_red: Option<Ran>,
}

const UNREACHED: &str = "the command fails before it runs the edited code, as it does for a lint";

impl<'w, 'a> CommandTestRunner<'w, 'a> {
    /// Makes the edits, no two of which may overlap.
    pub(super) fn new(
        engine: &'w CommandEngine<'a>,
        worker: &'w mut CommandWorker<'a>,
        mutants: &[&Mutant],
    ) -> Result<Self> {
        let texts = engine.edited_texts(mutants);
        worker.copy.set_edits(engine.project, &texts)?;
        let mutants = mutants.iter().copied().cloned().collect();
        Ok(Self { engine, worker, mutants, texts, suspect: None, culprit: None, spare_red: None })
    }
}

impl CommandTestRunner<'_, '_> {
    fn read(
        &self,
        Ran { ended: Ended { end, output, denials, .. }, mut results }: Ran,
    ) -> RunOutcome {
        let CommandEngine { launches, green_output, keeps_output, baseline, .. } = self.engine;
        let name = launches.suite.command.join(" ");
        // What a green run prints too is no sign of why this one is red.
        let usual = HashSet::<_>::from_iter(green_output.lines().filter(|_| *keeps_output));
        let news = String::from_iter(
            output.lines().filter(|it| !usual.contains(it)).flat_map(|it| [it, "\n"]),
        );
        let red = |kill: Kill| Red {
            refused_folders: Vec::new(),
            is_denied: denials.are_new()
                || denials.may_explain(&kill.message) && !denials.may_explain(green_output),
            test: None,
            kill: Kill { output: if *keeps_output { news.clone() } else { String::new() }, ..kill },
            limit: end.limit(),
            // A whole command's processor time varies too much to go by one run.
            is_certain: false,
        };
        // A file that failed to load is listed as if it were a test.
        let is_unloaded = |kill: &Kill| {
            let ending = kill.test.as_str().rsplit_once('.').map_or("", |it| it.1);
            Language::ALL.iter().any(|it| it.extensions().contains(&ending))
                && !kill.test.as_str().contains([' ', '['])
                && baseline.tests.0[0].tests.iter().all(|green| green.name != kill.test)
        };
        let unloaded = Vec::from_iter(results.red.extract_if(.., |it| is_unloaded(it)));
        results.red.sort_by(|a, b| a.test.cmp(&b.test));
        // A test that imports the edited file as it runs is red with the compiler's refusal.
        let mut edited = self.mutants.iter().filter_map(|mutant| mutant.file.file_name());
        let refusal = edited.find_map(|name| results::type_error_in(name, &output, green_output));
        if let (End::Exit(1..), Some(line)) = (&end, refusal) {
            return RunOutcome::FailsToLoad(line.into());
        }
        match end {
            End::Exit(0) => RunOutcome::Green,
            End::Exceeded(limit) => RunOutcome::Aborted(red(results::limit_kill(&name, limit))),
            _ if !results.red.is_empty() => {
                RunOutcome::Red(results.red.into_iter().map(red).collect())
            }
            // A shell adds 128 to the signal that has ended its command.
            _ if [End::Signal(SIGKILL), End::Exit(128 + SIGKILL)].contains(&end) => {
                RunOutcome::Unjudged(KILLED_FROM_OUTSIDE.into())
            }
            End::Signal(signal) => {
                let kill = results::kill(&name, &format!("it was ended by signal {signal}"));
                RunOutcome::Aborted(red(Kill { cause: KillCause::Crash, ..kill }))
            }
            _ => match (results::harness_fault(&output, green_output), unloaded.first()) {
                (Some(line), _) => RunOutcome::FailsToLoad(line.into()),
                (None, Some(file)) => {
                    RunOutcome::FailsToLoad(format!("{} fails to load", file.test))
                }
                // Only with 1 does pytest say that a test is red.
                _ if matches!(end, End::Exit(2..=5)) && name.contains("pytest") => {
                    RunOutcome::FailsToLoad("pytest ended before any test was red".into())
                }
                _ if self.culprit == Some(Culprit::Unreached) => {
                    RunOutcome::FailsToLoad(UNREACHED.into())
                }
                _ => {
                    let kill = results::kill(&name, &results::end_of_output(&news));
                    let raised = results::raised_in(news.lines().rev())
                        .map(|it| results::kill("", it).cause);
                    RunOutcome::Red(vec![red(Kill { cause: raised.unwrap_or(kill.cause), ..kill })])
                }
            },
        }
    }

    /// A run whose output holds any error of TypeScript's compiler that has made a test red.
    fn run_with_refusals(&mut self, words: &[String], how: RunOptions) -> Result<Ran> {
        let launches = &self.engine.launches;
        let ran = self.worker.run(launches, words, how)?;
        if self.mutants.is_empty()
            || ran.ended.end == End::Exit(0)
            || !ts_jest::has_silent_red(&ran.ended.output)
        {
            return Ok(ran);
        }
        tracing::debug!("retry with ts-jest's errors printed: a test is red with no message");
        let mut launch = launches.launch(&self.worker.copy, words);
        ts_jest::print_errors(&mut launch, &self.worker.copy)?;
        let again = self.worker.launch(launches, &launch, how)?;
        Ok(if results::typescript_code(&again.ended.output).is_some() { again } else { ran })
    }

    /// The suite's command, in which these calls may be excused.
    fn run_excusing(&mut self, calls: &BTreeSet<Call>, how: RunOptions) -> Result<Ran> {
        let mut runner = StepRunner { engine: self.engine, worker: self.worker, how };
        let (mut ran, _) = runner.run_excusing(&self.texts, Excusable::Only(calls))?;
        // A compiler runs no code either, and its refusal is not to be excused.
        if self.has_type_error(&ran) && ran.ended.end == End::Exit(0) {
            ran.ended.end = End::Exit(1);
        }
        Ok(ran)
    }

    fn has_type_error(&self, ran: &Ran) -> bool {
        let errors = lints::without(&ran.ended.output);
        let mut news = errors.lines().filter(|line| !self.engine.green_output.contains(line));
        news.any(|line| results::typescript_code(line).is_some())
    }

    /// Whether a failure may be that of a linter, which a test tool that is started directly never is.
    fn may_be_a_lint(&self, ran: &Ran) -> bool {
        matches!(ran.ended.end, End::Exit(1..=125))
            && ran.results.red.is_empty()
            && !self.mutants.is_empty()
            && !self.has_type_error(ran)
            && ToolCommand::of(self.engine.launches.suite).is_none()
    }

    /// Runs the words with the edits in place, and lets the tests judge where a lint comes between.
    fn run_past_lints(&mut self, words: &[String], how: RunOptions) -> Result<Ran> {
        if let Some(red) = self.spare_red.take().filter(|_| !how.exclusive) {
            return Ok(red);
        }
        if let Some(Culprit::LintSteps(calls)) = self.culprit.clone() {
            return self.run_excusing(&calls, how);
        }
        let mut ran = self.run_with_refusals(words, how)?;
        // A command that compiles first, as ts-jest does, has stopped at a lint and run no test.
        if !self.mutants.is_empty()
            && ran.ended.end != End::Exit(0)
            && results::typescript_code(&ran.ended.output).is_some()
            && lints::are_all_errors_in(&ran.ended.output)
        {
            tracing::debug!("retry with the edited files unchecked: only lints have refused them");
            for (_, text) in &mut self.texts {
                *text = lints::unchecked(text);
            }
            self.worker.copy.set_edits(self.engine.project, &self.texts)?;
            ran = self.run_with_refusals(words, how)?;
        }
        if self.culprit.is_some() || !self.may_be_a_lint(&ran) {
            return Ok(ran);
        }
        let mut runner = StepRunner { engine: self.engine, worker: self.worker, how };
        let culprit = runner.find_culprit(&self.texts, &ran.ended.output)?;
        match self.culprit.insert(culprit).clone() {
            Culprit::Test { has_come_again } => {
                self.spare_red = has_come_again.then(|| ran.clone());
                Ok(ran)
            }
            Culprit::Unreached => Ok(ran),
            Culprit::LintSteps(calls) => self.run_excusing(&calls, how),
        }
    }

    fn run_words(&mut self, words: &[String], how: RunOptions) -> Result<RunResult> {
        let ran = self.run_past_lints(words, how)?;
        Ok(RunResult {
            cost: ran.ended.cost,
            outcome: self.read(ran),
            trace: None,
            leaves_files: false,
        })
    }

    /// `None` if the tool cannot be asked for one test.
    fn run_alone(&mut self, test: &TestName, how: RunOptions) -> Result<Option<RunResult>> {
        let words =
            ToolCommand::of(self.engine.launches.suite).and_then(|it| it.only(test.as_str()));
        words.map(|words| self.run_words(&words, how)).transpose()
    }
}

impl TestRunner for CommandTestRunner<'_, '_> {
    /// The judge cannot pick a command's tests, so every batch is all of them.
    fn run(&mut self, _: &Batch, how: RunOptions) -> Result<RunResult> {
        if let Some(test) = self.suspect.clone()
            && let Some(mut ran) = self.run_alone(&test, how)?
            && let RunOutcome::Red(reds) = &mut ran.outcome
            && reds.iter().any(|red| red.kill.test == test)
        {
            reds.retain(|red| red.kill.test == test);
            return Ok(ran);
        }
        let ran = self.run_words(&self.engine.launches.suite.command, how)?;
        self.suspect = None;
        if let RunOutcome::Red(reds) = &ran.outcome
            && !self.mutants.is_empty()
            && !self.engine.policy.wants_all_killers
            && reds[0].kill.test != self.engine.baseline.tests.0[0].name
        {
            self.suspect = Some(reds[0].kill.test.clone());
        }
        Ok(ran)
    }
}
