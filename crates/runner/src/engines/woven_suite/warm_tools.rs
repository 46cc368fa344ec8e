//! Starts the test tools in their woven copies, if it is safe beside the baseline of the user's command.

use tracing::debug;

use super::process::{Answer, WarmProcess};
use super::start_limits;
use super::woven_files::WovenFiles;
use crate::engines::{SuiteLaunches, ToolCommand, policy_of};
use crate::error::{Error, Result};
use crate::judge::{Cost, Limits};
use crate::sandbox::{End, Sandbox, WorkCopy};
use crate::{Job, parallel};

/// Until the command has been measured, it is taken to need so many seconds of processor time.
const GUESSED_SECONDS: f64 = 1.0;

pub(crate) struct WarmTools<'a> {
    pub(super) files: WovenFiles<'a>,
    pub(super) processes: Vec<WarmProcess<'a>>,
    /// How the first has started beside the baseline, if all such starts are as good as later ones.
    early_start: Option<Answer>,
}

impl<'a> WarmTools<'a> {
    /// Weaves each of the `copies`, and runs nothing.
    pub(crate) fn open(
        job: Job<'a>,
        tool: ToolCommand<'_>,
        launches: &SuiteLaunches<'_>,
        copies: Vec<WorkCopy>,
        sandbox: &'a Sandbox,
    ) -> Result<Self> {
        let Job { project, mutants, options, .. } = job;
        let files = WovenFiles::new(project, launches.suite, mutants);
        let guess = Cost { cpu: GUESSED_SECONDS, ..Cost::default() };
        let limits = start_limits(policy_of(options), guess);
        let mut processes = Vec::new();
        for mut copy in copies {
            launches.environments.furnish(&mut copy)?;
            processes
                .push(WarmProcess::open(project, tool, launches, copy, &files, sandbox, limits)?);
        }
        Ok(Self { files, processes, early_start: None })
    }

    /// Has the tools load the tests while `baseline` runs, and gives its result. With `None` no tool
    /// is running, and the baseline has yet to be made: a tool may be why it has failed.
    pub(crate) fn start_beside<T>(
        &mut self,
        job: Job<'_>,
        baseline: impl FnOnce() -> Result<T>,
    ) -> Result<Option<T>> {
        // In a folder that they share, the baseline might find what it would otherwise have to make.
        let shares_files =
            !job.options.writable.is_empty() || self.processes[0].copy.tool_caches.is_some();
        if self.processes.len() == 1 || shares_files {
            return Ok(None);
        }
        let (starts, result) =
            parallel::both(|| parallel::each(&mut self.processes, WarmProcess::start), baseline);
        let starts = starts?;
        let green = match result {
            Ok(green) => Some(green),
            Err(Error::Red(_) | Error::Setup(_)) => None,
            Err(other) => return Err(other),
        };
        // A green baseline may have skipped a test for want of the port, or used the tool's server.
        let has_bound_a_port = starts.iter().any(|it| it.ended.denials.has_bound_a_port);
        if green.is_none() || has_bound_a_port {
            debug!(has_bound_a_port, "retry the baseline with no test tool beside it");
            for process in &mut self.processes {
                process.worker.restart_launcher()?;
            }
            return Ok(None);
        }
        let is_clean =
            |it: &Answer| it.ended.end == End::Stopped && !it.ended.denials.are_any_seen();
        if starts.iter().all(is_clean) {
            self.early_start = starts.into_iter().next();
        }
        Ok(green)
    }

    /// Sees that all have been started as the baseline asks, and tells how the first was.
    pub(super) fn start(&mut self, sandbox: &Sandbox, limits: Limits) -> Result<Answer> {
        for process in &mut self.processes {
            process.start_limits = limits;
        }
        match self.early_start.take() {
            Some(start) if !sandbox.has_stand_ins() => Ok(start),
            _ => Ok(parallel::each(&mut self.processes, WarmProcess::start)?.swap_remove(0)),
        }
    }
}
