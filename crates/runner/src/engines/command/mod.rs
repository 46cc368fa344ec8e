//! The command engine: one edit in a copy, and the project's own test command.

mod faults;
mod launches;
mod printed;
mod results;
mod test_runner;

use std::collections::HashMap;
use std::sync::Mutex;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{
    CompilerCause, EngineKind, InconclusiveCause, Language, Mutant, RejectedCause, SurvivalCause,
    TestName, Verdict,
};
use redden_project::{Project, Suite};
use tracing::debug;

pub(crate) use self::faults::not_under_test;
use self::faults::refusal;
pub(super) use self::launches::SuiteLaunches;
pub(super) use self::results::{MESSAGE_LINES, end_of_output, kill, limit_kill};
pub(crate) use self::test_runner::CommandWorker;
pub(super) use self::test_runner::tidy;
use self::test_runner::{CommandTestRunner, Ran};
use super::{Activation, Engine, Environments, Route};
use crate::error::Result;
use crate::judge::{
    Baseline, Batch, Binary, BinaryId, Case, Cost, Limits, Policy, RunOptions, RunOutcome, Scope,
    TestHealth, TestList,
};
use crate::parallel::locked;
use crate::sandbox::{End, Ended};
use crate::store::{LastKillers, UnchangedCache, VerdictCache};
use crate::{Detail, Options};

/// No language runs this, and a shell that sources it ends at once.
const BROKEN: &str = "exit 97\n)(\n";
/// How often a red baseline is run again before it is refused.
const BASELINE_RETRIES: usize = 2;

pub(crate) struct CommandEngine<'a> {
    project: &'a Project,
    pub(super) launches: SuiteLaunches<'a>,
    policy: Policy,
    baseline: Baseline,
    /// What the command prints with no mutant.
    green_output: String,
    keeps_output: bool,
    test_limits: Limits,
    pub(super) check_limits: Limits,
    cache: UnchangedCache,
    last_killers: LastKillers,
    is_green_alone: Mutex<HashMap<TestName, bool>>,
    /// Whether the language's parser takes a file as it is. It may be older than the tests' own.
    parses_unedited: Mutex<HashMap<Utf8PathBuf, bool>>,
}

impl<'a> CommandEngine<'a> {
    /// Sees that the suite's check and its tests are green with no mutant.
    pub(crate) fn start(
        (project, suite, environments): (&'a Project, &'a Suite, &'a Environments<'a>),
        options: &Options,
        policy: Policy,
        worker: &mut CommandWorker<'a>,
        (cache, last_killers): (UnchangedCache, LastKillers),
        health: &mut TestHealth,
    ) -> Result<Self> {
        let (launches, mut check_cost) =
            (SuiteLaunches::new(project, suite, environments, worker)?, Cost::default());
        if let Some(check) = &suite.check {
            let ended = worker.run(&launches, check, RunOptions::default())?.ended;
            if ended.end != End::Exit(0) {
                return Err(refusal(check, &ended));
            }
            check_cost = ended.cost;
        }
        let Ran { ended, results } = green_run(&launches, worker, health)?;
        let case = |name: &String| Case { name: name.as_str().into(), cost: Cost::default() };
        let command = Binary {
            name: suite.command.join(" ").as_str().into(),
            package: String::new(),
            tests: results.green.iter().map(case).collect(),
            cost: ended.cost,
            overhead: Cost::default(),
            is_divisible: false,
            is_doc: false,
            has_unlisted_tests: true,
        };
        Ok(Self {
            baseline: Baseline { tests: TestList(vec![command]), reach: None },
            test_limits: policy.limits.for_tests(ended.cost),
            check_limits: policy.limits.for_tests(check_cost),
            green_output: ended.output,
            keeps_output: options.detail == Detail::Transcript,
            is_green_alone: Mutex::default(),
            parses_unedited: Mutex::default(),
            project,
            launches,
            policy,
            cache,
            last_killers,
        })
    }

    /// Whether the suite notices when a file is broken outright.
    pub(crate) fn is_under_test(
        &self,
        worker: &mut CommandWorker<'a>,
        file: &Utf8Path,
    ) -> Result<bool> {
        worker.copy.set_edits(self.project, &[(file, BROKEN.into())])?;
        Ok(self.failure(worker, &self.launches.suite.command, self.test_limits)?.is_some())
    }

    /// What one run of the whole command says of a mutant. A red is not confirmed.
    pub(crate) fn glance(
        &self,
        worker: &mut CommandWorker<'a>,
        mutant: &Mutant,
    ) -> Result<Verdict> {
        let mut runner = match self.apply(worker, mutant, None)? {
            Activation::Ready(runner) => runner,
            Activation::Decided(verdict) => return Ok(verdict),
        };
        let how = RunOptions { limits: self.test_limits, ..RunOptions::default() };
        Ok(match runner.run(&Batch::whole(BinaryId(0)), how)?.outcome {
            RunOutcome::Unjudged(why) => {
                self.reread(Verdict::inconclusive(InconclusiveCause::Harness, why))
            }
            outcome => Verdict::killed(outcome.into_kills())
                .unwrap_or(Verdict::survived(SurvivalCause::Reached)),
        })
    }

    /// Puts the edit in place, and gives the verdict if the suite's check refuses it.
    pub(super) fn check(
        &self,
        worker: &mut CommandWorker<'a>,
        mutant: &Mutant,
    ) -> Result<Option<Verdict>> {
        self.edit(worker, mutant)?;
        let Some(check) = &self.launches.suite.check else { return Ok(None) };
        let run = |worker: &mut CommandWorker<'a>| self.failure(worker, check, self.check_limits);
        let Some(first) = run(worker)? else { return Ok(None) };
        let name = mutant.file.file_name().unwrap_or_default();
        if is_a_refusal(&first) && first.output.contains(name) {
            return Ok(Some(refused_by_check(&first.output)));
        }
        debug!("retry the check, with and without the mutant: it has not named the edited file");
        worker.copy.set_edits(self.project, &[])?;
        let passes_unmutated = run(worker)?.is_none();
        self.edit(worker, mutant)?;
        let Some(again) = run(worker)? else { return Ok(None) };
        if passes_unmutated && is_a_refusal(&again) {
            return Ok(Some(refused_by_check(&again.output)));
        }
        let why = format!("`{}` failed, but not with an error about the code", check.join(" "));
        Ok(Some(Verdict::inconclusive(InconclusiveCause::WrongReason, why)))
    }

    fn edit(&self, worker: &mut CommandWorker<'a>, mutant: &Mutant) -> Result<()> {
        let text = mutant.apply(&self.project.scripts[&mutant.file].text);
        worker.copy.set_edits(self.project, &[(&mutant.file, text)])
    }

    fn apply<'w>(
        &'w self,
        worker: &'w mut CommandWorker<'a>,
        mutant: &'w Mutant,
        suspect: Option<TestName>,
    ) -> Result<Activation<'w>> {
        let refused = match self.syntax_fault(worker, mutant)? {
            None => self.check(worker, mutant)?,
            fault => fault,
        };
        Ok(match refused {
            Some(verdict) => Activation::Decided(verdict),
            None => Activation::Ready(Box::new(CommandTestRunner {
                engine: self,
                worker,
                mutant: Some(mutant),
                suspect,
            })),
        })
    }

    /// How a command has ended, if it fails.
    fn failure(
        &self,
        worker: &mut CommandWorker<'a>,
        words: &[String],
        limits: Limits,
    ) -> Result<Option<Ended>> {
        let ended = worker
            .run(&self.launches, words, RunOptions { limits, ..RunOptions::default() })?
            .ended;
        Ok((ended.end != End::Exit(0)).then_some(ended))
    }

    /// The verdict on an edit that the language's own parser refuses.
    fn syntax_fault(
        &self,
        worker: &mut CommandWorker<'a>,
        mutant: &Mutant,
    ) -> Result<Option<Verdict>> {
        let Some(parser) = parser(&self.launches, &mutant.file) else { return Ok(None) };
        self.edit(worker, mutant)?;
        let failed = self.failure(worker, &parser, Limits::default())?;
        let Some(refusal) = failed.filter(is_a_refusal) else { return Ok(None) };
        let said = end_of_output(&refusal.output);
        if !locked(&self.parses_unedited).contains_key(&mutant.file) {
            worker.copy.set_edits(self.project, &[])?;
            let parses = self.failure(worker, &parser, Limits::default())?.is_none();
            locked(&self.parses_unedited).insert(mutant.file.clone(), parses);
        }
        let line = said.lines().rfind(|line| line.to_lowercase().contains("error"));
        let verdict = Verdict::Rejected {
            cause: RejectedCause::Syntax,
            message: line.unwrap_or(&said).trim().into(),
        };
        Ok(locked(&self.parses_unedited)[&mutant.file].then_some(verdict))
    }

    /// The mutant's last killer, if that is green by itself with no mutant.
    fn last_killer(
        &self,
        worker: &mut CommandWorker<'a>,
        mutant: &Mutant,
    ) -> Result<Option<TestName>> {
        let Some(test) = self.last_killers.get(mutant).filter(|_| !self.policy.wants_all_killers)
        else {
            return Ok(None);
        };
        if !locked(&self.is_green_alone).contains_key(test) {
            worker.copy.set_edits(self.project, &[])?;
            let how = RunOptions { limits: self.test_limits, ..RunOptions::default() };
            let ran = CommandTestRunner { engine: self, worker, mutant: None, suspect: None }
                .run_alone(test, how)?;
            let is_green = ran.is_some_and(|it| matches!(it.outcome, RunOutcome::Green));
            locked(&self.is_green_alone).insert(test.clone(), is_green);
        }
        Ok(locked(&self.is_green_alone)[test].then(|| test.clone()))
    }
}

/// Whether a program has failed of its own accord, and said why. A shell gives the codes from 126 on
/// for a program that could not start or was killed.
fn is_a_refusal(ended: &Ended) -> bool {
    matches!(ended.end, End::Exit(1..=125)) && !ended.output.trim().is_empty()
}

pub(super) fn refused_by_check(said: &str) -> Verdict {
    let message = end_of_output(said).trim().into();
    let code = results::typescript_code(said).unwrap_or_default().into();
    Verdict::KilledByCompiler { cause: CompilerCause::Type, code, message }
}

/// A green run with no mutant. The tests that were red before it are flaky.
fn green_run(
    launches: &SuiteLaunches<'_>,
    worker: &mut CommandWorker<'_>,
    health: &mut TestHealth,
) -> Result<Ran> {
    let (command, mut reds, mut retries) =
        (&launches.suite.command, Vec::new(), 0..BASELINE_RETRIES);
    let green = loop {
        let Ran { ended, results } = worker.run(launches, command, RunOptions::default())?;
        if ended.end == End::Exit(0) {
            break Ran { ended, results };
        }
        if retries.next().is_none() {
            return Err(refusal(command, &ended));
        }
        debug!("retry: the suite is red with no mutant");
        let whole = || kill(&command.join(" "), &end_of_output(&ended.output));
        reds.extend(results.red.is_empty().then(whole).into_iter().chain(results.red));
    };
    for red in reds {
        health.mark_flaky(red);
    }
    Ok(green)
}

/// The language's own parser, as a command.
fn parser(launches: &SuiteLaunches<'_>, file: &Utf8Path) -> Option<Vec<String>> {
    const PARSE: &str = "import ast, sys; ast.parse(open(sys.argv[1], 'rb').read(), sys.argv[1])";
    let (program, args) = match launches.suite.language {
        Language::Shell => (vec!["bash".into()], &["-O", "extglob", "-n", "--"][..]),
        Language::Python => (launches.python(), &["-IS", "-c", PARSE][..]),
        // These were checked when they were proposed.
        Language::TypeScript | Language::JavaScript => return None,
    };
    Some(
        program
            .into_iter()
            .chain(args.iter().chain(&[file.as_str()]).map(|&it| it.into()))
            .collect(),
    )
}

impl<'a> Engine for CommandEngine<'a> {
    type Worker = CommandWorker<'a>;

    const KIND: EngineKind = EngineKind::Command;
    const CHECKS_KILLERS_ON_EVERY_WORKER: bool = true;

    fn baseline(&self) -> &Baseline {
        &self.baseline
    }

    fn policy(&self) -> Policy {
        Policy { least_unmutated_runs: 2, ..self.policy }
    }

    fn cache(&self) -> &dyn VerdictCache {
        &self.cache
    }

    fn route(&self, _: &Mutant) -> Route<'_> {
        Route::Test(Scope::All)
    }

    /// A test command may compile first, as `tsc && node test.js` and ts-jest do.
    fn reread(&self, verdict: Verdict) -> Verdict {
        match verdict {
            Verdict::Inconclusive { cause: InconclusiveCause::Harness, message }
                if results::typescript_code(&message).is_some() =>
            {
                refused_by_check(&message)
            }
            other => other,
        }
    }

    fn activate<'w>(
        &'w self,
        worker: &'w mut CommandWorker<'a>,
        mutant: Option<&'w Mutant>,
    ) -> Result<Activation<'w>> {
        let Some(mutant) = mutant else {
            worker.copy.set_edits(self.project, &[])?;
            return Ok(Activation::Ready(Box::new(CommandTestRunner {
                engine: self,
                worker,
                mutant,
                suspect: None,
            })));
        };
        let suspect = self.last_killer(worker, mutant)?;
        self.apply(worker, mutant, suspect)
    }
}
