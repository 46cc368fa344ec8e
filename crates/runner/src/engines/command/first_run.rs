//! Runs a suite's commands before anything is known of them. They may be slow, or never end.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use redden_model::Event;

use super::results::end_of_output;
use super::test_runner::Ran;
use super::{CommandWorker, SuiteLaunches};
use crate::Job;
use crate::engines::policy_of;
use crate::error::{Error, Result};
use crate::judge::{Limit, Limits, RunOptions};

/// A command that works or prints for ever cannot be told from a slow one, so the user hears of it.
const NOTE_AFTER: Duration = Duration::from_secs(60);

/// A command that does not end by itself is an error.
pub(super) fn first_run(
    job: Job<'_>,
    launches: &SuiteLaunches<'_>,
    worker: &mut CommandWorker<'_>,
    words: &[String],
) -> Result<Ran> {
    let command = words.join(" ");
    let limits = policy_of(job.options).limits.for_a_first_run();
    let note = format!(
        "`{command}` has run for {} s with no mutant. redden waits; if it never ends by itself, \
         stop the audit and give the [[suite]] a command that does",
        NOTE_AFTER.as_secs()
    );
    let events = job.events;
    let ran = std::thread::scope(|scope| {
        let (_is_running, has_ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            if has_ended.recv_timeout(NOTE_AFTER) == Err(RecvTimeoutError::Timeout) {
                events(Event::Note(&note));
            }
        });
        worker.run(launches, words, RunOptions { limits, ..RunOptions::default() })
    })?;
    match ran.ended.end.limit() {
        Some(limit) => Err(Error::Setup(never_ends(&command, limit, limits, &ran.ended.output))),
        None => Ok(ran),
    }
}

fn never_ends(command: &str, limit: Limit, limits: Limits, output: &str) -> String {
    let (cause, seconds) = match limit {
        Limit::Watching => ("it watches files for changes, and has been idle", limits.watching),
        Limit::Idle => ("it has printed nothing and done no work", limits.idle),
        _ => ("it has run", limits.wall),
    };
    let said = end_of_output(output);
    let said = if said.is_empty() { said } else { format!("It last printed:\n\n{said}\n") };
    format!(
        "`{command}` does not end: {cause} for {} s\n{said}\
         Give the [[suite]] in redden.toml a command that runs once and ends: with a flag such as \
         `--run`, `--watchAll=false` or `--forceExit`, or after `env CI=true`. \
         If it is only slow, set `min-timeout` to the time that it needs.",
        seconds.unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_names_the_command_the_cause_and_the_remedy() {
        let limits = Limits { watching: Some(20.0), ..Limits::default() };
        let error = never_ends("npm test", Limit::Watching, limits, "1 passed\n");
        let opening = "`npm test` does not end: it watches files for changes, and has been idle";
        assert!(error.starts_with(opening), "{error}");
        assert!(["20 s", "1 passed", "`env CI=true`"].iter().all(|it| error.contains(it)));
    }
}
