//! Sees that a suite's check and its tests are green with no mutant.

use tracing::debug;

use super::faults::refusal;
use super::first_run::first_run;
use super::test_runner::Ran;
use super::{CommandWorker, SuiteLaunches, end_of_output, kill};
use crate::error::Result;
use crate::judge::{Cost, TestHealth};
use crate::sandbox::{End, Sandbox};
use crate::{Job, parallel};

/// How often a red baseline is run again before it is refused.
const BASELINE_RETRIES: usize = 2;

pub(crate) struct GreenBaseline {
    pub(super) check_cost: Cost,
    pub(super) command: Ran,
}

impl GreenBaseline {
    /// The tests that are red before a green run are flaky. With no `health`, there is only one run.
    pub(crate) fn measure(
        job: Job<'_>,
        launches: &SuiteLaunches<'_>,
        workers: &mut [CommandWorker<'_>],
        health: Option<&mut TestHealth>,
    ) -> Result<Self> {
        let check = |worker: &mut CommandWorker<'_>| match &launches.suite.check {
            Some(check) => green_at_once(job, launches, worker, check).map(|ran| ran.ended.cost),
            None => Ok(Cost::default()),
        };
        let command = |worker: &mut CommandWorker<'_>| match health {
            Some(health) => green_run(job, launches, worker, health),
            None => green_at_once(job, launches, worker, &launches.suite.command),
        };
        if let [first, second, ..] = workers {
            let (check_cost, command) = parallel::both(|| check(second), || command(first));
            return Ok(Self { check_cost: check_cost?, command: command? });
        }
        Ok(Self { check_cost: check(&mut workers[0])?, command: command(&mut workers[0])? })
    }

    /// Runs it again if it has been refused a change, and is green with stand-ins.
    pub(super) fn with_stand_ins(
        self,
        job: Job<'_>,
        launches: &SuiteLaunches<'_>,
        worker: &mut CommandWorker<'_>,
        sandbox: &Sandbox,
    ) -> Result<Self> {
        let again = sandbox.measure_with_stand_ins(&worker.copy.writable(), || {
            // One flaky run must not cost a job its stand-ins.
            let mut run = |words| ever_green(job, launches, worker, words, &mut Vec::new());
            if let Some(check) = &launches.suite.check
                && run(check)?.is_none()
            {
                return Ok(None);
            }
            run(&launches.suite.command)
        })?;
        Ok(Self { command: again.unwrap_or(self.command), ..self })
    }
}

fn green_at_once(
    job: Job<'_>,
    launches: &SuiteLaunches<'_>,
    worker: &mut CommandWorker<'_>,
    words: &[String],
) -> Result<Ran> {
    let ran = first_run(job, launches, worker, words)?;
    if ran.ended.end == End::Exit(0) { Ok(ran) } else { Err(refusal(words, &ran.ended)) }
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
