//! Runs a suite's commands in a copy, and reads how its tests went.

use redden_model::{Kill, KillCause};
use redden_project::Suite;
use std::collections::HashSet;

use super::results::{self, Results};
use crate::error::{Error, Result};
use crate::judge::{Batch, Limit, Red, RunOptions, RunOutcome, RunResult, TestRunner};
use crate::sandbox::{End, Ended, Launch, Reading, WorkCopy, Worker};

/// Bytecode is dated to the second, so it would hide an edit of the same length. With another
/// hash seed, tests made from a set come in another order, and another is the first to be red.
const ENV: [(&str, &str); 4] =
    [("PYTHONDONTWRITEBYTECODE", "1"), ("PYTHONHASHSEED", "0"), ("NO_COLOR", "1"), ("CI", "true")];

pub(crate) struct CommandWorker<'a> {
    pub(crate) copy: WorkCopy,
    pub(crate) worker: Worker<'a>,
}

pub(super) struct Ran {
    pub(super) ended: Ended,
    pub(super) results: Results,
}

impl CommandWorker<'_> {
    pub(super) fn run(&mut self, suite: &Suite, words: &[String], how: RunOptions) -> Result<Ran> {
        let root = self.copy.mirror.root();
        let program =
            if words[0].contains('/') { root.join(&words[0]).into() } else { words[0].clone() };
        let mut launch = Launch {
            program,
            args: words[1..].to_vec(),
            folder: root.to_owned(),
            ..Launch::default()
        };
        for (name, value) in ENV {
            launch.set(name, value);
        }
        let junit = suite.junit.as_ref().map(|it| root.join(it)).filter(|it| it.starts_with(root));
        if let Some(stale) = &junit {
            redden_project::remove(stale.as_ref())?;
        }
        let mut ended = self.worker.launch(&launch, how, &Reading::Bounded)?;
        if let End::Unstarted(_) = ended.end {
            return Err(Error::Setup(format!(
                "cannot start `{}`\nInstall it, or correct the [[suite]] in redden.toml.",
                words[0]
            )));
        }
        let tidy = |text: &str| {
            text.replace(&format!("{root}/"), "").replace(&self.worker.launcher.temp, "$TMPDIR")
        };
        ended.output = tidy(&ended.output);
        let written =
            junit.and_then(|file| results::of_junit(&tidy(&std::fs::read_to_string(file).ok()?)));
        self.copy.restore()?;
        Ok(Ran { results: written.unwrap_or_else(|| results::of_output(&ended.output)), ended })
    }
}

pub(super) struct CommandTestRunner<'w, 'a> {
    pub(super) suite: &'w Suite,
    /// What the command prints with no mutant.
    pub(super) green_output: &'w str,
    pub(super) keeps_output: bool,
    pub(super) worker: &'w mut CommandWorker<'a>,
}

impl CommandTestRunner<'_, '_> {
    pub(super) fn read(
        &self,
        Ran { ended: Ended { end, output, .. }, mut results }: Ran,
    ) -> RunOutcome {
        let name = self.suite.command.join(" ");
        let may_be_denied = |text: &str| self.worker.worker.launcher.may_have_denied(text);
        // What a green run prints too is no sign of why this one is red.
        let usual =
            HashSet::<_>::from_iter(self.green_output.lines().filter(|_| self.keeps_output));
        let news = String::from_iter(
            output.lines().filter(|it| !usual.contains(it)).flat_map(|it| [it, "\n"]),
        );
        let red = |kill: Kill| Red {
            is_denied: may_be_denied(&kill.message) && !may_be_denied(self.green_output),
            test: None,
            kill: Kill {
                output: if self.keeps_output { news.clone() } else { String::new() },
                ..kill
            },
            limit: end.limit(),
            // A whole command's processor time varies too much to go by one run.
            is_certain: false,
        };
        let aborted = |cause, message: &str| {
            RunOutcome::Aborted(red(Kill { cause, ..results::kill(&name, message) }))
        };
        results.red.sort_by(|a, b| a.test.cmp(&b.test));
        match end {
            End::Exit(0) => RunOutcome::Green,
            End::Exceeded(Limit::Memory) => {
                aborted(KillCause::Memory, "it passed the limit on memory")
            }
            End::Exceeded(_) => {
                aborted(KillCause::Hang, "it runs far past the time that it takes unmutated")
            }
            _ if !results.red.is_empty() => {
                RunOutcome::Red(results.red.into_iter().map(red).collect())
            }
            End::Signal(signal) => {
                aborted(KillCause::Crash, &format!("it was ended by signal {signal}"))
            }
            _ => match results::harness_fault(&output, self.green_output) {
                Some(line) => RunOutcome::Unjudged(line.into()),
                None => {
                    RunOutcome::Red(vec![red(results::kill(&name, &results::end_of_output(&news)))])
                }
            },
        }
    }
}

impl TestRunner for CommandTestRunner<'_, '_> {
    /// A command's tests cannot be picked, so every batch is all of them.
    fn run(&mut self, _: &Batch, how: RunOptions) -> Result<RunResult> {
        let ran = self.worker.run(self.suite, &self.suite.command, how)?;
        Ok(RunResult {
            cost: ran.ended.cost,
            outcome: self.read(ran),
            trace: None,
            leaves_files: false,
        })
    }
}
