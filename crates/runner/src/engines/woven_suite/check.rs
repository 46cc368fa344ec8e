//! A suite's `check` on one edit. `tsc` is kept running, and any other is started each time.

use redden_model::{Mutant, Verdict};
use redden_project::Project;
use serde_json::{Value, json};

use super::plugins::{self, READY};
use crate::engines::command::{CommandEngine, CommandWorker, lints, refused_by_check};
use crate::engines::suite_tool::args_of;
use crate::error::Result;
use crate::judge::RunOptions;
use crate::sandbox::{End, Launch, Reading};

/// More would be parsed for nothing, since other workers take some.
const SHARING_A_CHECKER: usize = 48;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum WarmCheck {
    #[default]
    NotStarted,
    Running,
    /// It has failed once, so the user's own command is used.
    GivenUp,
}

impl WarmCheck {
    /// The verdict on the first of the `upcoming` mutants, if the check refuses it.
    pub(super) fn refusal<'a>(
        &mut self,
        project: &Project,
        command: &CommandEngine<'a>,
        worker: &mut CommandWorker<'a>,
        upcoming: &[Mutant],
    ) -> Result<Option<Verdict>> {
        let mutant = &upcoming[0];
        let Some(check) = &command.launches.suite.check else { return Ok(None) };
        let builds = |args: &[String]| args.iter().any(|it| it == "-b" || it == "--build");
        let args = args_of(check, "tsc").filter(|args| !builds(args) && *self != Self::GivenUp);
        let Some(args) = args else { return command.check(worker, mutant) };
        let folder = plugins::folder(&worker.copy);
        let lints = lints::OF_TYPESCRIPT.join(",");
        let words = [&["node".into(), folder.join("tsc.cjs").into(), lints], args].concat();
        let launch = Launch { stays: true, ..command.launches.launch(&worker.copy, &words) };
        let edit = |it: &Mutant| {
            // TypeScript counts in UTF-16, and drops a byte-order mark.
            let text = &project.scripts[&it.file].text;
            let place =
                |at: usize| text[..at].trim_start_matches('\u{feff}').encode_utf16().count();
            json!({
                "id": it.id,
                "file": worker.copy.mirror.root().join(&it.file),
                "start": place(it.span.start),
                "end": place(it.span.end),
                "replacement": it.replacement,
            })
        };
        let edits = Value::from_iter(upcoming.iter().take(SHARING_A_CHECKER).map(edit));
        if *self == Self::NotStarted {
            plugins::install(&folder)?;
            worker.copy.set_edits(project, &[])?;
        }
        let how = RunOptions { limits: command.check_limits, ..RunOptions::default() };
        let (inputs, mut said) = ([None, Some(edits.to_string())], String::new());
        for input in inputs.into_iter().skip(usize::from(*self == Self::Running)) {
            let launch = Launch { input, ..launch.clone() };
            let ended = worker.worker.launch(&launch, how, &Reading::Until(READY.into()))?;
            if ended.end != End::Stopped {
                *self = Self::GivenUp;
                return command.check(worker, mutant);
            }
            (*self, said) = (Self::Running, ended.output.replace(READY, ""));
        }
        Ok(said.contains("error TS").then(|| refused_by_check(&worker.copy.secrets.mask(&said))))
    }
}
