//! Runs a suite's commands in a copy, and reads how its tests went.

use std::collections::HashSet;

use redden_model::{Kill, KillCause, Language, Mutant, TestName};
use redden_scripts::{Pair, Script};

use super::lint_readers::ReaderRunner;
use super::results::{self, Results};
use super::serving::{Served, Serving, serve_during};
use super::written_tests::WrittenTests;
use super::{CommandEngine, SuiteLaunches, Texts, is_an_objection, lints, printed, ts_jest};
use crate::engines::suite_tool::{Tool, ToolCommand};
use crate::error::{Error, Result};
use crate::judge::{Batch, Red, RunOptions, RunOutcome, RunResult, TestRunner};
use crate::sandbox::{
    Denials, End, Ended, KILLED_FROM_OUTSIDE, Launch, Reading, SIGKILL, WorkCopy, Worker,
};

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

pub(crate) fn refused_folders(
    denials: &Denials,
    copy: &WorkCopy,
    worker: &Worker<'_>,
) -> Vec<String> {
    denials.folders().map(|folder| tidy(folder.as_str(), copy, worker)).collect()
}

impl CommandWorker<'_> {
    pub(super) fn run(
        &mut self,
        launches: &SuiteLaunches<'_>,
        words: &[String],
        how: RunOptions,
    ) -> Result<Ran> {
        Ok(self.launch(launches, &launches.launch(&self.copy, words), Vec::new(), how)?.0)
    }

    /// Runs the suite's command. Also gives the readers of each file, if all could be served.
    pub(super) fn run_serving(
        &mut self,
        launches: &SuiteLaunches<'_>,
        servings: Vec<Serving<'_>>,
        how: RunOptions,
    ) -> Result<(Ran, Option<Vec<Vec<Served>>>)> {
        self.launch(launches, &launches.launch(&self.copy, &launches.suite.command), servings, how)
    }

    fn launch(
        &mut self,
        launches: &SuiteLaunches<'_>,
        launch: &Launch,
        servings: Vec<Serving<'_>>,
        how: RunOptions,
    ) -> Result<(Ran, Option<Vec<Vec<Served>>>)> {
        let root = self.copy.mirror.root();
        let junit =
            launches.suite.junit.as_ref().map(|it| root.join(it)).filter(|it| it.starts_with(root));
        if let Some(stale) = &junit {
            redden_project::remove(stale.as_ref())?;
        }
        let (ended, served) =
            serve_during(servings, || self.worker.launch(launch, how, &Reading::Bounded));
        let mut ended = ended?;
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
        let results = written.unwrap_or_else(|| printed::read(&ended.output));
        Ok((Ran { ended, results }, served))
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
    lints: Lints,
    /// A run that was made while the culprit of a red was sought, and that answers for the next one.
    spare_run: Option<Ran>,
}

/// What is done about lints in the runs of the whole command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Lints {
    NotSought,
    /// None has a say in the red.
    Blameless,
    /// They get the unedited text.
    KeptOut,
    /// One may be what makes the command red.
    Inseparable,
}

const MAY_BE_A_LINT: &str = "the command may fail only for a lint, which cannot be told from what \
                             runs the edited code; give the suite a command that only tests, and names \
                             each red test";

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
        let lints = Lints::NotSought;
        Ok(Self { engine, worker, mutants, texts, suspect: None, lints, spare_run: None })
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
        let usual = if *keeps_output { green_output.lines().collect() } else { HashSet::new() };
        let news = String::from_iter(
            output.lines().filter(|it| !usual.contains(it)).flat_map(|it| [it, "\n"]),
        );
        let red = |kill: Kill| Red {
            refused_folders: refused_folders(&denials, &self.worker.copy, &self.worker.worker),
            is_denied: denials.are_any_seen()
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
        let refusal = refusal.or_else(|| results::type_error_on_load(&output));
        if let (End::Exit(1..), Some(line)) = (&end, refusal) {
            return RunOutcome::FailsToLoad(line.into());
        }
        if self.lints == Lints::Inseparable && is_an_objection(&end) {
            return RunOutcome::FailsToLoad(MAY_BE_A_LINT.into());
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
        let again = self.worker.launch(launches, &launch, Vec::new(), how)?.0;
        Ok(if results::typescript_code(&again.ended.output).is_some() { again } else { ran })
    }

    fn is_written(&self, red: &Kill) -> bool {
        let CommandEngine { project, launches, baseline, written_tests, .. } = self.engine;
        let written = written_tests.get_or_init(|| WrittenTests::of(project));
        if launches.suite.language == Language::Python {
            return written.has_python_test(&red.test);
        }
        // A lint that reports as tests do names its results after the files that it reads, or after its rules.
        let names_the_file = |mutant: &Mutant| red.test.as_str().contains(mutant.file.as_str());
        let was_green = baseline.tests.0[0].tests.iter().any(|green| green.name == red.test);
        !self.mutants.iter().any(names_the_file) && (was_green || written.has_title_of(&red.test))
    }

    /// Of the test tools that are started directly, only pytest lints, and it does so in tests.
    fn may_be_a_lint(&self, Ran { ended, results }: &Ran) -> bool {
        let CommandEngine { launches, green_output, .. } = self.engine;
        let has_the_status = match ToolCommand::of(launches.suite) {
            Some(command) => command.tool == Tool::Pytest && ended.end == End::Exit(1),
            None => is_an_objection(&ended.end),
        };
        if !has_the_status || self.mutants.is_empty() {
            return false;
        }
        if results.red.is_empty() {
            return results::harness_fault(&ended.output, green_output).is_none();
        }
        !results.red.iter().all(|red| self.is_written(red))
    }

    /// Runs the words with the edits in place, and lets the tests judge where a lint comes between.
    fn run_past_lints(&mut self, words: &[String], how: RunOptions) -> Result<Ran> {
        if let Some(ran) = self.spare_run.take()
            && !how.exclusive
        {
            return Ok(ran);
        }
        let ran = self.run_past_linters(words, how)?;
        // A command that compiles first, as ts-jest does, has stopped at a lint and run no test.
        if self.mutants.is_empty()
            || ran.ended.end == End::Exit(0)
            || results::typescript_code(&ran.ended.output).is_none()
            || !lints::are_all_errors_in(&ran.ended.output)
        {
            return Ok(ran);
        }
        tracing::debug!("retry with the edited files unchecked: only lints have refused them");
        for (_, text) in &mut self.texts {
            *text = lints::unchecked(text);
        }
        self.worker.copy.set_edits(self.engine.project, &self.texts)?;
        self.spare_run = None;
        self.run_past_linters(words, how)
    }

    /// As [`Self::run_past_lints`], but for those of TypeScript's compiler.
    fn run_past_linters(&mut self, words: &[String], how: RunOptions) -> Result<Ran> {
        if words != self.engine.launches.suite.command {
            return self.run_with_refusals(words, how);
        }
        let Some(mut ran) = self.run_for_a_verdict(how)? else {
            self.lints = Lints::Inseparable;
            return self.run_with_refusals(words, how);
        };
        if self.lints != Lints::NotSought || !self.may_be_a_lint(&ran) {
            return Ok(ran);
        }
        // A written test may read the source as a lint does, and its red counts all the same.
        let written = ran.results.red.iter().filter(|red| self.is_written(red));
        let written = Vec::from_iter(written.cloned());
        if let Some(judged) = self.find_culprit(&ran, how)?
            && (written.is_empty() || judged.ended.end != End::Exit(0))
        {
            return Ok(judged);
        }
        if !written.is_empty() {
            self.lints = Lints::NotSought;
            ran.results.red = written;
            return Ok(ran);
        }
        tracing::debug!("retry: a red that does not come again is no lint's");
        let again = self.run_with_refusals(words, how)?;
        let is_flaky = again.ended.end == End::Exit(0);
        self.lints = if is_flaky { Lints::Blameless } else { Lints::Inseparable };
        self.spare_run = Some(again);
        Ok(ran)
    }

    /// `red` is a run of the plain edit. Gives a run in which no lint has had a say, if one can be had.
    fn find_culprit(&mut self, red: &Ran, how: RunOptions) -> Result<Option<Ran>> {
        // The pair comes first even where lints are known, so that no verdict turns on which mutant
        // was judged before. Most commands have no lint, and it shows that without a search.
        self.lints = Lints::Blameless;
        if let Some(red) = self.red_of_a_test(red, how)? {
            return Ok(Some(red));
        }
        let mut runner = ReaderRunner { engine: self.engine, worker: self.worker, how };
        if !runner.finds_lints(&self.texts)? {
            return Ok(None);
        }
        self.lints = Lints::KeptOut;
        match self.run_for_a_verdict(how)? {
            Some(ran) if self.may_be_a_lint(&ran) => self.red_of_a_test(&ran, how),
            other => Ok(other),
        }
    }

    /// No lint can tell the texts of an edit's pair apart. So if the command is red with one and green with the
    /// other, it is the running of the edit that makes it red.
    fn red_of_a_test(&mut self, red: &Ran, how: RunOptions) -> Result<Option<Ran>> {
        let Some(Pair { on, off }) = self.pair() else { return Ok(None) };
        tracing::debug!("retry with the edit's pair: the command is red, and may be so for a lint");
        let plain = self.put(on.clone())?;
        let mut paired_red = self.run_whole(how)?.filter(|it| is_an_objection(&it.ended.end));
        if paired_red.is_some() {
            self.put(off)?;
            if self.run_whole(how)?.is_none_or(|it| it.ended.end != End::Exit(0)) {
                paired_red = None;
            }
        }
        match paired_red {
            Some(paired_red) if says_the_same(&paired_red.ended.output, &red.ended.output) => {
                self.put(plain)?;
                self.spare_run = Some(red.clone());
                Ok(Some(red.clone()))
            }
            // The plain edit's red may still be a lint's, so the pair's text takes its place.
            Some(paired_red) => {
                self.put(on)?;
                Ok(Some(paired_red))
            }
            None => self.put(plain).map(|_| None),
        }
    }

    /// Several edits need none, since their red only parts them.
    fn pair(&self) -> Option<Pair> {
        let [mutant] = &self.mutants[..] else { return None };
        let script = &self.engine.project.scripts[&mutant.file];
        redden_syntax::on_big_stack(|| {
            let parsed = Script::parse(script.language, mutant.file.as_str(), &script.text).ok()?;
            parsed.pair(mutant.span, &mutant.replacement)
        })
    }

    /// Gives the one edited file another text, and returns the one that it had.
    fn put(&mut self, text: String) -> Result<String> {
        let former = std::mem::replace(&mut self.texts[0].1, text);
        self.worker.copy.set_edits(self.engine.project, &self.texts)?;
        Ok(former)
    }

    /// `None` if the lints are to be kept out, and cannot be.
    fn run_whole(&mut self, how: RunOptions) -> Result<Option<Ran>> {
        if self.lints != Lints::KeptOut {
            return self.run_with_refusals(&self.engine.launches.suite.command, how).map(Some);
        }
        let mut runner = ReaderRunner { engine: self.engine, worker: self.worker, how };
        runner.run_without_lints(&self.texts)
    }

    /// As [`Self::run_whole`], and also `None` for a green run from which a test may have been kept.
    fn run_for_a_verdict(&mut self, how: RunOptions) -> Result<Option<Ran>> {
        let ran = self.run_whole(how)?;
        let is_green = ran.as_ref().is_some_and(|it| it.ended.end == End::Exit(0));
        let mut runner = ReaderRunner { engine: self.engine, worker: self.worker, how };
        if self.lints == Lints::KeptOut && is_green && !runner.is_green_borne_out(&self.texts)? {
            return Ok(None);
        }
        Ok(ran)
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

/// Times differ from run to run, a pair moves the lines, and a traceback may quote its switch.
fn says_the_same(paired: &str, plain: &str) -> bool {
    let lines_of = |text: &str| {
        let letters = text.lines().map(|line| line.replace(|it: char| !it.is_alphabetic(), ""));
        Vec::from_iter(letters.filter(|line| !line.is_empty()))
    };
    let paired = lines_of(paired);
    let plain = lines_of(plain);
    let is_the_same =
        |(paired, plain): (&String, &String)| paired == plain || paired.contains("redden");
    paired.len() == plain.len() && paired.iter().zip(&plain).all(is_the_same)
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
