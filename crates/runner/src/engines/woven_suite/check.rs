//! The types of one edit, by a suite's `check` and by ts-jest. `tsc` is kept running, and any other
//! `check` is started each time.

use redden_model::{InconclusiveCause, Mutant, Verdict};
use redden_project::Project;
use serde_json::{Value, json};

use super::plugins::{self, READY};
use crate::engines::command::{CommandEngine, CommandWorker, lints, refused_by_check};
use crate::engines::suite_tool::args_of;
use crate::error::Result;
use crate::judge::RunOptions;
use crate::sandbox::{End, Launch, Reading, Sandbox, WorkCopy, Worker};

/// More would be parsed for nothing, since other workers take some.
const SHARING_A_CHECKER: usize = 48;

/// Where jest's plugin writes what ts-jest checks, if `check` does not cover that.
const TS_JEST_PROJECT: &str = "ts_jest_project.json";

/// All that may refuse an edit for its types, before any woven test runs.
#[derive(Default)]
pub(super) struct Checks<'a> {
    tsc: WarmCheck,
    ts_jest: Option<TsJestCheck<'a>>,
}

struct TsJestCheck<'a> {
    check: WarmCheck,
    /// One launcher holds one process, and the suite's `check` has the other.
    worker: Worker<'a>,
    /// As jest's plugin has written it.
    project: String,
}

impl<'a> Checks<'a> {
    /// Takes over the check that ts-jest does not make in the `woven` copy, where jest has started.
    pub(super) fn add_ts_jest(
        &mut self,
        sandbox: &'a Sandbox,
        woven: &WorkCopy,
        plain: &WorkCopy,
    ) -> Result<()> {
        let written = plugins::folder(woven).join(TS_JEST_PROJECT);
        if written.exists() {
            self.ts_jest = Some(TsJestCheck {
                check: WarmCheck::default(),
                worker: Worker::start(sandbox, plain, None)?,
                project: fs_err::read_to_string(written)?,
            });
        }
        Ok(())
    }

    /// The verdict on the first of the `upcoming` mutants, unless its types are in order.
    pub(super) fn refusal(
        &mut self,
        project: &Project,
        command: &CommandEngine<'a>,
        worker: &mut CommandWorker<'a>,
        upcoming: &[Mutant],
    ) -> Result<Option<Verdict>> {
        let Some(check) = &command.launches.suite.check else { return Ok(None) };
        let question = Question { project, command, upcoming };
        let mut said = None;
        if let Some(args) = tsc_args(check) {
            said =
                self.tsc.ask(question, &mut worker.copy, &mut worker.worker, Script::Tsc(args))?;
        }
        let refusal = match said {
            Some(said) => said.contains("error TS").then(|| refused_by_check(&said)),
            None => command.check(worker, &upcoming[0])?,
        };
        let (None, Some(ts_jest)) = (&refusal, &mut self.ts_jest) else { return Ok(refusal) };
        let script = Script::TsJest(&ts_jest.project);
        // Only a run shows which files ts-jest gets to, so this verdict hands the mutant over.
        let why =
            match ts_jest.check.ask(question, &mut worker.copy, &mut ts_jest.worker, script)? {
                Some(said) if !said.contains("error TS") => return Ok(None),
                Some(_) => "ts-jest may refuse it for a type error that `check` does not see",
                None => "its types cannot be checked as ts-jest checks them",
            };
        Ok(Some(Verdict::inconclusive(InconclusiveCause::Harness, why)))
    }
}

/// The arguments of a `check` for which a warm process can stand in.
pub(super) fn tsc_args(check: &[String]) -> Option<&[String]> {
    args_of(check, "tsc").filter(|args| !args.iter().any(|it| it == "-b" || it == "--build"))
}

#[derive(Clone, Copy)]
struct Question<'q, 'a> {
    project: &'q Project,
    command: &'q CommandEngine<'a>,
    /// The first is asked about.
    upcoming: &'q [Mutant],
}

/// What a warm check stands in for.
#[derive(Clone, Copy)]
enum Script<'s> {
    /// With its arguments.
    Tsc(&'s [String]),
    /// With its project.
    TsJest(&'s str),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum WarmCheck {
    #[default]
    NotStarted,
    Running,
    /// It has failed once, so the user's own command is used.
    GivenUp,
}

impl WarmCheck {
    /// The errors that an edit causes, unless the check has been given up.
    fn ask(
        &mut self,
        Question { project, command, upcoming }: Question<'_, '_>,
        copy: &mut WorkCopy,
        worker: &mut Worker<'_>,
        script: Script<'_>,
    ) -> Result<Option<String>> {
        if *self == Self::GivenUp {
            return Ok(None);
        }
        let folder = plugins::folder(copy);
        let (name, args) = match script {
            Script::Tsc(args) => ("tsc.cjs", args),
            Script::TsJest(_) => ("ts_jest_check.cjs", &[][..]),
        };
        let lints = lints::OF_TYPESCRIPT.join(",");
        let words = [&["node".into(), folder.join(name).into(), lints], args].concat();
        let launch = Launch { stays: true, ..command.launches.launch(copy, &words) };
        let edit = |it: &Mutant| {
            // TypeScript counts in UTF-16, and drops a byte-order mark.
            let text = &project.scripts[&it.file].text;
            let place =
                |at: usize| text[..at].trim_start_matches('\u{feff}').encode_utf16().count();
            json!({
                "id": it.id,
                "file": copy.mirror.root().join(&it.file),
                "start": place(it.span.start),
                "end": place(it.span.end),
                "replacement": it.replacement,
            })
        };
        let edits = Value::from_iter(upcoming.iter().take(SHARING_A_CHECKER).map(edit));
        if *self == Self::NotStarted {
            plugins::install(&folder)?;
            if let Script::TsJest(project) = script {
                fs_err::write(folder.join(TS_JEST_PROJECT), project)?;
            }
            copy.set_edits(project, &[])?;
        }
        // ts-jest's check is a part of the tests, and may be far larger than `check`.
        let limits = match script {
            Script::Tsc(_) => command.check_limits,
            Script::TsJest(_) => command.test_limits,
        };
        let how = RunOptions { limits, ..RunOptions::default() };
        let mut said = String::new();
        let inputs = [None, Some(edits.to_string())];
        for input in inputs.into_iter().skip(usize::from(*self == Self::Running)) {
            let launch = Launch { input, ..launch.clone() };
            let ended = worker.launch(&launch, how, &Reading::Until(READY.into()))?;
            if ended.end != End::Stopped {
                *self = Self::GivenUp;
                return Ok(None);
            }
            *self = Self::Running;
            said = ended.output.replace(READY, "");
        }
        Ok(Some(copy.secrets.mask(&said).to_string()))
    }
}
