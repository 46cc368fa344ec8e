//! The command engine: one edit in a copy, and the project's own test command.

mod faults;
mod first_run;
mod launches;
mod lint_readers;
pub(super) mod lints;
mod printed;
mod results;
mod serving;
mod steps;
mod test_runner;
mod ts_jest;
mod written_tests;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{
    CompilerCause, EngineKind, Finding, InconclusiveCause, Language, Mutant, Phase, RejectedCause,
    Stage, Test, TestKind, UntriedCause, Verdict,
};
use redden_project::{Project, Suite};
use tracing::debug;

use self::faults::{not_under_test, refusal};
use self::first_run::first_run;
pub(super) use self::launches::SuiteLaunches;
use self::lint_readers::Readers;
pub(super) use self::results::{MESSAGE_LINES, end_of_output, kill, limit_kill};
pub(crate) use self::test_runner::CommandWorker;
use self::test_runner::{CommandTestRunner, Ran};
pub(super) use self::test_runner::{refused_folders, tidy};
use self::written_tests::WrittenTests;
use super::suite_tool::with_error_codes;
use super::{Activation, Engine, Environments, ReferenceEngine, Route, policy_of};
use crate::error::Result;
use crate::judge::{
    Baseline, Binary, Case, Cost, Limits, Policy, RunOptions, Scope, SharedState, TestHealth,
    TestList, TestRunner,
};
use crate::parallel::{self, locked};
use crate::sandbox::{End, Ended, Sandbox};
use crate::store::{Pieces, Reuse, Verdicts};
use crate::{Detail, Job};

/// No language runs this, and a shell that sources it ends at once.
const BROKEN: &str = "exit 97\n)(\n";
/// How often a red baseline is run again before it is refused.
const BASELINE_RETRIES: usize = 2;

/// Files, each with the text that it is to have.
type Texts<'a> = Vec<(&'a Utf8Path, String)>;

pub(crate) struct CommandEngine<'a> {
    project: &'a Project,
    pub(super) launches: SuiteLaunches<'a>,
    policy: Policy,
    baseline: Baseline,
    /// What the command prints with no mutant.
    green_output: String,
    keeps_output: bool,
    pub(super) test_limits: Limits,
    pub(super) check_limits: Limits,
    verdicts: Verdicts,
    /// The files with which the suite stays green when they are broken outright.
    unloaded: BTreeSet<&'a Utf8Path>,
    /// Whether the language's parser takes a file as it is. It may be older than the tests' own.
    parses_unedited: Mutex<HashMap<Utf8PathBuf, bool>>,
    /// How the command reads each file for which a lint has been looked for.
    readers: Mutex<HashMap<Utf8PathBuf, Arc<Readers>>>,
    written_tests: OnceLock<WrittenTests>,
    /// The files that the test tool has said it loads round the tests.
    setup_files: BTreeSet<Utf8PathBuf>,
}

/// What the command engine works with.
pub(crate) struct CommandSetup<'s, 'a> {
    pub(crate) job: Job<'a>,
    pub(crate) suite: &'a Suite,
    pub(crate) environments: Environments<'a>,
    pub(crate) sandbox: &'s Sandbox,
    pub(crate) reuse: Reuse<'s>,
}

impl<'a> CommandEngine<'a> {
    /// Sees that the suite's check and its tests are green with no mutant.
    pub(crate) fn start(
        setup: CommandSetup<'_, 'a>,
        workers: &mut [CommandWorker<'a>],
        health: &mut TestHealth,
    ) -> Result<Self> {
        let CommandSetup { job, suite, environments, sandbox, reuse } = setup;
        let Job { project, options, .. } = job;
        let policy = policy_of(options);
        let launches = SuiteLaunches::new(project, suite, environments, &mut workers[0])?;
        let (check_cost, green) = match workers {
            [first, second, ..] => std::thread::scope(|scope| {
                let check = scope.spawn(|| green_check(job, &launches, second));
                let green = green_run(job, &launches, first, health);
                (check.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), green)
            }),
            _ => {
                let cost = green_check(job, &launches, &mut workers[0])?;
                (Ok(cost), green_run(job, &launches, &mut workers[0], health))
            }
        };
        let check_cost = check_cost?;
        let green = green?;
        let again = sandbox.measure_with_stand_ins(&workers[0].copy.writable(), || {
            // One flaky run must not cost a job its stand-ins.
            let mut run = |words| ever_green(job, &launches, &mut workers[0], words, &mut vec![]);
            if let Some(check) = &suite.check
                && run(check)?.is_none()
            {
                return Ok(None);
            }
            run(&suite.command)
        })?;
        let Ran { ended, results } = again.unwrap_or(green);
        // They rest on the stand-ins, which only the baseline shows.
        let verdicts = reuse.verdicts("command-journal", Pieces::default())?;
        let case = |name: &String| Case::new(name.as_str().into(), Cost::default());
        let command = Binary {
            name: suite.command.join(" ").as_str().into(),
            package: String::new(),
            tests: results.green.iter().map(case).collect(),
            cost: ended.cost,
            overhead: Cost::default(),
            is_divisible: false,
            is_doc: false,
            has_threads: false,
            has_unlisted_tests: true,
            shared_state: SharedState::Unseen,
            joined_tests: 0,
        };
        Ok(Self {
            baseline: Baseline { tests: TestList(vec![command]), reach: None },
            test_limits: policy.limits.for_tests(ended.cost),
            check_limits: policy.limits.for_tests(check_cost),
            green_output: ended.output,
            keeps_output: options.detail == Detail::Transcript,
            parses_unedited: Mutex::default(),
            readers: Mutex::default(),
            written_tests: OnceLock::new(),
            setup_files: BTreeSet::new(),
            project,
            launches,
            policy,
            verdicts,
            unloaded: BTreeSet::new(),
        })
    }

    /// For a command in which one survivor may hide another, as where several files share a process.
    pub(super) fn assume_shared_state(&mut self) {
        self.baseline.tests.0[0].shared_state = SharedState::Assumed;
    }

    pub(crate) fn tests(&self) -> Vec<Test> {
        let cases = self.baseline.tests.0.iter().flat_map(|command| &command.tests);
        cases
            .map(|case| Test {
                name: case.name.clone(),
                target: "redden.toml".into(),
                kind: TestKind::Suite,
            })
            .collect()
    }

    /// Takes note of the tool's setup files, but for those that the suite names outright.
    pub(super) fn add_setup_files(&mut self, files: &BTreeSet<String>) {
        let named = &self.launches.suite.files;
        let is_named = |file: &Utf8Path| named.iter().any(|it| it.trim_start_matches("./") == file);
        // A tool may leave it to its loader to find the ending.
        let is_setup = |file: &Utf8Path| {
            files.contains(file.as_str()) || files.contains(file.with_extension("").as_str())
        };
        let own = self.project.scripts.keys().filter(|file| is_setup(file) && !is_named(file));
        self.setup_files.extend(own.cloned());
    }

    /// The verdict on a mutant in a setup file, which is test code.
    pub(super) fn skip_in_setup(&self, mutant: &Mutant) -> Option<Verdict> {
        let is_setup = self.setup_files.contains(&mutant.file);
        is_setup.then(|| Verdict::untried(UntriedCause::Skipped, "test-setup"))
    }

    /// With no reach, only breaking a file outright shows that the command loads it. The mutants of
    /// the other files are not judged, and each such file gets a finding.
    pub(crate) fn find_unloaded(
        &mut self,
        workers: &mut [CommandWorker<'a>],
        files: BTreeSet<&'a Utf8Path>,
    ) -> Result<Vec<Finding>> {
        let is_green_without =
            |worker: &mut CommandWorker<'a>, files: &[&Utf8Path]| -> Result<bool> {
                let edits = Vec::from_iter(files.iter().map(|&file| (file, BROKEN.into())));
                worker.copy.set_edits(self.project, &edits)?;
                Ok(self.failure(worker, &self.launches.suite.command, self.test_limits)?.is_none())
            };
        let files = Vec::from_iter(files.into_iter().filter(|it| !self.setup_files.contains(*it)));
        // If the suite names the wrong folder, one run shows that for all of its files.
        let unloaded = if files.len() > 4 && is_green_without(&mut workers[0], &files)? {
            files
        } else {
            let found = parallel::share(workers, &files, |worker, &file| {
                Ok(is_green_without(worker, &[file])?.then_some(file))
            })?;
            found.into_iter().flatten().collect()
        };
        self.unloaded = unloaded.into_iter().collect();
        Ok(self.unloaded.iter().map(|file| not_under_test(file)).collect())
    }

    /// Puts the edit in place, and gives the verdict if the suite's check refuses it.
    pub(super) fn check(
        &self,
        worker: &mut CommandWorker<'a>,
        mutant: &Mutant,
    ) -> Result<Option<Verdict>> {
        self.edit(worker, mutant)?;
        let Some(check) = &self.launches.suite.check else { return Ok(None) };
        let run = |worker: &mut CommandWorker<'a>| -> Result<Option<Ended>> {
            let failure = self.failure(worker, &with_error_codes(check), self.check_limits)?;
            Ok(failure.filter(|ended| !lints::are_all_errors_in(&ended.output)))
        };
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
        worker.copy.set_edits(self.project, &self.edited_texts(&[mutant]))
    }

    /// No two of the edits may overlap.
    fn edited_texts(&self, mutants: &[&Mutant]) -> Texts<'a> {
        // From the end of each file, so that no edit moves one that is still to be made.
        let mut mutants = mutants.to_vec();
        mutants.sort_by_key(|mutant| std::cmp::Reverse(mutant.span.start));
        let mut texts = BTreeMap::<&Utf8Path, String>::new();
        for mutant in mutants {
            let script = self.project.scripts.get_key_value(&mutant.file);
            let (file, script) = script.expect("a suite's mutant is in one of its files");
            let text = texts.entry(file).or_insert_with(|| script.text.clone());
            *text = mutant.apply(text);
        }
        Vec::from_iter(texts)
    }

    /// Makes these edits, which neither the parser nor the suite's check is asked about.
    fn runner_with<'w>(
        &'w self,
        worker: &'w mut CommandWorker<'a>,
        mutants: &[&Mutant],
    ) -> Result<Box<dyn TestRunner + 'w>> {
        Ok(Box::new(CommandTestRunner::new(self, worker, mutants)?))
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
}

/// Whether a program has failed of its own accord, and said why. A shell gives the codes from 126 on
/// for a program that could not start or was killed.
fn is_a_refusal(ended: &Ended) -> bool {
    is_an_objection(&ended.end) && !ended.output.trim().is_empty()
}

/// Whether a command has chosen to fail. A shell keeps the other statuses for a program that it
/// cannot start, or that a signal has ended.
fn is_an_objection(end: &End) -> bool {
    matches!(end, End::Exit(1..=125 | 193..=255))
}

pub(super) fn refused_by_check(said: &str) -> Verdict {
    let said = &lints::without(said);
    let message = end_of_output(said).trim().into();
    let code = results::typescript_code(said).unwrap_or_default().into();
    Verdict::KilledByCompiler { cause: CompilerCause::Type, code, message }
}

/// What the suite's check costs, which must pass with no mutant.
fn green_check(
    job: Job<'_>,
    launches: &SuiteLaunches<'_>,
    worker: &mut CommandWorker<'_>,
) -> Result<Cost> {
    let Some(check) = &launches.suite.check else { return Ok(Cost::default()) };
    let ended = first_run(job, launches, worker, check)?.ended;
    if ended.end == End::Exit(0) { Ok(ended.cost) } else { Err(refusal(check, &ended)) }
}

/// A green run with no mutant. The tests that were red before it are flaky.
fn green_run(
    job: Job<'_>,
    launches: &SuiteLaunches<'_>,
    worker: &mut CommandWorker<'_>,
    health: &mut TestHealth,
) -> Result<Ran> {
    let command = &launches.suite.command;
    let mut reds = Vec::new();
    let Some(green) = ever_green(job, launches, worker, command, &mut reds)? else {
        return Err(refusal(command, &reds[BASELINE_RETRIES].ended));
    };
    for Ran { ended, results } in reds {
        if results.red.is_empty() {
            health.mark_flaky(kill(&command.join(" "), &end_of_output(&ended.output)));
        }
        for red in results.red {
            health.mark_flaky(red);
        }
    }
    Ok(green)
}

/// A green run with no mutant, if one can be had. The runs before it are added to `reds`.
fn ever_green(
    job: Job<'_>,
    launches: &SuiteLaunches<'_>,
    worker: &mut CommandWorker<'_>,
    words: &[String],
    reds: &mut Vec<Ran>,
) -> Result<Option<Ran>> {
    for _ in 0..=BASELINE_RETRIES {
        let ran = first_run(job, launches, worker, words)?;
        if ran.ended.end == End::Exit(0) {
            return Ok(Some(ran));
        }
        debug!("the suite is red with no mutant");
        reds.push(ran);
    }
    Ok(None)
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

impl<'a> ReferenceEngine for CommandEngine<'a> {
    const NAME: &'static str = "the suite's own command";
    const ONE_RUN: &'static str = "the whole command";
    const PHASE: Phase = Phase::Judge;
    // A command may stop at its first red, which would hide the killers of other edits.
    const MOST_EDITS: usize = 1;

    fn stage(mutants: usize) -> Stage {
        Stage::Judging(mutants)
    }

    fn activate_together<'w>(
        &'w self,
        worker: &'w mut CommandWorker<'a>,
        mutants: &[&'w Mutant],
    ) -> Result<Option<Box<dyn TestRunner + 'w>>> {
        let activation = match mutants {
            [] => self.activate(worker, None)?,
            [mutant] => self.activate(worker, Some(mutant))?,
            _ => unreachable!("a group holds one edit"),
        };
        Ok(match activation {
            Activation::Ready(runner) => Some(runner),
            Activation::Decided(_) => None,
        })
    }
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

    fn verdicts(&self) -> &Verdicts {
        &self.verdicts
    }

    fn route(&self, mutant: &Mutant) -> Route<'_> {
        if let Some(skipped) = self.skip_in_setup(mutant) {
            return Route::Decided(skipped);
        }
        if self.unloaded.contains(mutant.file.as_path()) {
            let why = "the suite stays green with its file broken outright";
            return Route::Decided(Verdict::untried(UntriedCause::Unsupported, why));
        }
        Route::Test(Scope::All)
    }

    /// A test command may compile first, as `tsc && node test.js` and ts-jest do.
    fn reread(&self, verdict: Verdict) -> Verdict {
        match verdict {
            Verdict::Inconclusive { cause: InconclusiveCause::Harness, message, .. }
                if results::typescript_code(&lints::without(&message)).is_some() =>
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
        if let Some(mutant) = mutant {
            let refused = match self.syntax_fault(worker, mutant)? {
                None => self.check(worker, mutant)?,
                fault => fault,
            };
            if let Some(verdict) = refused {
                return Ok(Activation::Decided(verdict));
            }
        }
        Ok(Activation::Ready(self.runner_with(worker, mutant.as_slice())?))
    }

    fn activate_several<'w>(
        &'w self,
        worker: &'w mut CommandWorker<'a>,
        mutants: &[&Mutant],
    ) -> Result<Option<Box<dyn TestRunner + 'w>>> {
        self.runner_with(worker, mutants).map(Some)
    }
}
