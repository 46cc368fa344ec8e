//! A suite's `check` on one edit. `tsc` is kept running, and any other is started each time.

use redden_model::{Mutant, Verdict};
use redden_project::Project;
use serde_json::json;

use super::plugins::{self, READY};
use crate::engines::command::{CommandEngine, CommandWorker, refused_by_check};
use crate::engines::suite_tool::args_of;
use crate::error::Result;
use crate::judge::RunOptions;
use crate::sandbox::{End, Launch, Reading};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum WarmCheck {
    #[default]
    NotStarted,
    Running,
    /// It has failed once, so the user's own command is used.
    GivenUp,
}

impl WarmCheck {
    /// The verdict on an edit that the check refuses.
    pub(super) fn refusal<'a>(
        &mut self,
        (project, command): (&Project, &CommandEngine<'a>),
        worker: &mut CommandWorker<'a>,
        mutant: &Mutant,
    ) -> Result<Option<Verdict>> {
        let Some(check) = &command.launches.suite.check else { return Ok(None) };
        let builds = |args: &[String]| args.iter().any(|it| it == "-b" || it == "--build");
        let args = args_of(check, "tsc").filter(|args| !builds(args) && *self != Self::GivenUp);
        let Some(args) = args else { return command.check(worker, mutant) };
        let folder = plugins::folder(&worker.copy);
        let words = [&["node".into(), folder.join("tsc.cjs").into()], args].concat();
        let launch = Launch { stays: true, ..command.launches.launch(&worker.copy, &words) };
        let text = &project.scripts[&mutant.file].text;
        // TypeScript counts in UTF-16, and drops a byte-order mark.
        let place = |at: usize| text[..at].trim_start_matches('\u{feff}').encode_utf16().count();
        let edit = json!({
            "file": worker.copy.mirror.root().join(&mutant.file),
            "text": mutant.apply(text).trim_start_matches('\u{feff}'),
            "start": place(mutant.span.start),
            "end": place(mutant.span.end),
        });
        if *self == Self::NotStarted {
            plugins::install(&folder)?;
            worker.copy.set_edits(project, &[])?;
        }
        let how = RunOptions { limits: command.check_limits, ..RunOptions::default() };
        let (inputs, mut said) = ([None, Some(edit.to_string())], String::new());
        for input in inputs.into_iter().skip(usize::from(*self == Self::Running)) {
            let launch = Launch { input, ..launch.clone() };
            let ended = worker.worker.launch(&launch, how, &Reading::Until(READY.into()))?;
            if ended.end != End::Stopped {
                *self = Self::GivenUp;
                return command.check(worker, mutant);
            }
            (*self, said) = (Self::Running, ended.output.replace(READY, ""));
        }
        Ok(said.contains("error TS").then(|| refused_by_check(&said)))
    }
}
