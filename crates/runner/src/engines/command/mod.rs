//! The command engine: one edit in a copy, and the project's own test command.

mod faults;
mod results;
mod test_runner;

use camino::Utf8Path;
use redden_model::{CompilerCause, EngineKind, Language, Mutant, RejectedCause, Verdict};
use redden_project::{Project, Suite};
use tracing::debug;

pub(crate) use self::faults::not_under_test;
use self::faults::refusal;
pub(crate) use self::test_runner::CommandWorker;
use self::test_runner::{CommandTestRunner, Ran};
use super::{Activation, Engine, Route};
use crate::error::Result;
use crate::judge::{
    Baseline, Binary, Case, Cost, Limits, Policy, RunOptions, Scope, TestHealth, TestList,
};
use crate::sandbox::End;
use crate::store::{UnchangedCache, VerdictCache};
use crate::{Detail, Options};

/// No language runs this, and a shell that sources it ends at once.
const BROKEN: &str = "exit 97\n)(\n";
/// How often a red baseline is run again before it is refused.
const BASELINE_RETRIES: usize = 2;

pub(crate) struct CommandEngine<'a> {
    project: &'a Project,
    options: &'a Options,
    policy: Policy,
    suite: &'a Suite,
    baseline: Baseline,
    green_output: String,
    test_limits: Limits,
    check_limits: Limits,
    cache: UnchangedCache,
}

impl<'a> CommandEngine<'a> {
    /// Sees that the suite's check and its tests are green with no mutant.
    pub(crate) fn start(
        project: &'a Project,
        options: &'a Options,
        policy: Policy,
        suite: &'a Suite,
        worker: &mut CommandWorker<'a>,
        cache: UnchangedCache,
        health: &mut TestHealth,
    ) -> Result<Self> {
        let mut check_cost = Cost::default();
        if let Some(check) = &suite.check {
            let ended = worker.run(suite, check, RunOptions::default())?.ended;
            if ended.end != End::Exit(0) {
                return Err(refusal(check, &ended));
            }
            check_cost = ended.cost;
        }
        let Ran { ended, results } = green_run(suite, worker, health)?;
        let case = |name: &String| Case { name: name.as_str().into(), cost: Cost::default() };
        let command = Binary {
            name: suite.command.join(" ").as_str().into(),
            package: String::new(),
            tests: results.green.iter().map(case).collect(),
            cost: ended.cost,
            is_divisible: false,
            is_doc: false,
            has_unlisted_tests: true,
        };
        let limits = policy.limits;
        Ok(Self {
            baseline: Baseline { tests: TestList(vec![command]), reach: None },
            test_limits: limits.for_tests(ended.cost),
            check_limits: limits.for_tests(check_cost),
            green_output: ended.output,
            project,
            options,
            policy,
            suite,
            cache,
        })
    }

    /// Whether the suite notices when a file is broken outright.
    pub(crate) fn is_under_test(
        &self,
        worker: &mut CommandWorker<'a>,
        file: &Utf8Path,
    ) -> Result<bool> {
        worker.copy.set_edits(self.project, &[(file, BROKEN.into())])?;
        Ok(self.failure_output(worker, &self.suite.command, self.test_limits)?.is_some())
    }

    /// The end of what a command prints, if it fails.
    fn failure_output(
        &self,
        worker: &mut CommandWorker<'a>,
        words: &[String],
        limits: Limits,
    ) -> Result<Option<String>> {
        let ended =
            worker.run(self.suite, words, RunOptions { limits, ..RunOptions::default() })?.ended;
        Ok((ended.end != End::Exit(0)).then(|| results::end_of_output(&ended.output)))
    }

    /// The verdict on an edited file that the parser or the suite's check refuses.
    fn refusal_of(
        &self,
        worker: &mut CommandWorker<'a>,
        file: &Utf8Path,
    ) -> Result<Option<Verdict>> {
        if let Some(parser) = parser(self.suite, file)
            && let Some(said) = self.failure_output(worker, &parser, Limits::default())?
        {
            let line = said.lines().rfind(|line| line.to_lowercase().contains("error"));
            let message = line.unwrap_or(&said).trim().into();
            return Ok(Some(Verdict::Rejected { cause: RejectedCause::Syntax, message }));
        }
        let Some(check) = &self.suite.check else { return Ok(None) };
        Ok(self.failure_output(worker, check, self.check_limits)?.map(|said| {
            Verdict::KilledByCompiler {
                cause: CompilerCause::Type,
                code: String::new(),
                message: said.trim().into(),
            }
        }))
    }
}

/// A green run with no mutant. The tests that were red before it are flaky.
fn green_run(
    suite: &Suite,
    worker: &mut CommandWorker<'_>,
    health: &mut TestHealth,
) -> Result<Ran> {
    let runner = CommandTestRunner { suite, green_output: "", keeps_output: false, worker };
    let mut reds = Vec::new();
    let mut retries = 0..BASELINE_RETRIES;
    let green = loop {
        let ran = runner.worker.run(suite, &suite.command, RunOptions::default())?;
        if ran.ended.end == End::Exit(0) {
            break ran;
        }
        if retries.next().is_none() {
            return Err(refusal(&suite.command, &ran.ended));
        }
        debug!("retry: the suite is red with no mutant");
        reds.extend(runner.read(ran).into_kills());
    };
    for red in reds {
        health.mark_flaky(red);
    }
    Ok(green)
}

/// The language's own parser, as a command.
fn parser(suite: &Suite, file: &Utf8Path) -> Option<Vec<String>> {
    let own = suite.command[0].as_str();
    let words = match suite.language {
        Language::Shell => vec!["bash", "-O", "extglob", "-n", "--"],
        Language::Python => {
            let python = if own.rsplit('/').next().is_some_and(|name| name.starts_with("python")) {
                own
            } else {
                "python3"
            };
            vec![
                python,
                "-IS",
                "-c",
                "import ast, sys; ast.parse(open(sys.argv[1], 'rb').read(), sys.argv[1])",
            ]
        }
        // These were checked when they were proposed.
        Language::TypeScript | Language::JavaScript => return None,
    };
    Some(words.into_iter().chain([file.as_str()]).map(String::from).collect())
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

    fn activate<'w>(
        &'w self,
        worker: &'w mut CommandWorker<'a>,
        mutant: Option<&'w Mutant>,
    ) -> Result<Activation<'w>> {
        let edit =
            mutant.map(|it| (it.file.as_path(), it.apply(&self.project.scripts[&it.file].text)));
        worker.copy.set_edits(self.project, edit.as_slice())?;
        if let Some(mutant) = mutant
            && let Some(verdict) = self.refusal_of(worker, &mutant.file)?
        {
            return Ok(Activation::Decided(verdict));
        }
        Ok(Activation::Ready(Box::new(CommandTestRunner {
            suite: self.suite,
            green_output: &self.green_output,
            keeps_output: self.options.detail == Detail::Transcript,
            worker,
        })))
    }
}
