//! After an edit, a mutant that was killed goes to its last killer first.

use std::collections::BTreeSet;

use redden_model::{Kill, KillCause, TestName};
use serde::{Deserialize, Serialize};
use tracing::debug;

use super::{Ending, Judge, Run};
use crate::error::Result;
use crate::judge::limits::Limit;
use crate::judge::order::is_quick;
use crate::judge::test_list::{Batch, Cost, TestList};
use crate::judge::test_runner::{RunOptions, RunOutcome, Threads};

/// A kill of an earlier job, which an edit has touched.
#[derive(Debug)]
pub(crate) struct LastKill {
    /// With the line that its location has today.
    pub(crate) kill: Kill,
    /// The tests that seemed to hang with the mutant.
    pub(crate) set_aside: BTreeSet<TestName>,
    /// Given only if the edit has changed neither the killer nor a function that this run entered.
    pub(crate) slow_red: Option<SlowRed>,
}

/// The run in which a killer, with no test that can be left out, hung or took too much memory.
#[derive(Debug, Clone)]
pub(crate) struct SlowRed {
    pub(crate) run: Run,
    pub(crate) how: SlowEnd,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct SlowEnd {
    /// It was asleep until its limit.
    has_waited: bool,
    /// What the run took with no mutant, from which its limits came.
    usual: Cost,
}

/// Such a kill is proved with its killer alone, and so rests on no other test, unless they share state.
pub(crate) fn is_slow_to_repeat(kill: &Kill) -> bool {
    matches!(kill.cause, KillCause::Hang | KillCause::Memory)
}

/// The part of the first of these batches that runs in one process with the killer, up to and with
/// it. A test that was set aside has ended a process. `None` if no batch holds the killer.
pub(crate) fn lead_up(
    tests: &TestList,
    batches: &[Batch],
    kill: &Kill,
    set_aside: &BTreeSet<TestName>,
) -> Option<Batch> {
    let batch = batches.iter().find(|batch| tests.names(batch).any(|it| *it == kill.test))?;
    let Some(picked) = &batch.tests else { return Some(batch.clone()) };
    let binary = &tests[batch.binary];
    let killer = picked.iter().position(|&test| binary[test].name == kill.test)?;
    let first = if is_slow_to_repeat(kill) {
        killer
    } else {
        let hanging = picked[..killer].iter().rposition(|&it| set_aside.contains(&binary[it].name));
        hanging.map_or(0, |at| at + 1)
    };
    Some(Batch::only(batch.binary, picked[first..=killer].to_vec()))
}

impl Judge<'_> {
    /// Gives a batch that the plan need not run again.
    pub(super) fn try_last_killer(&mut self) -> Result<Option<Batch>> {
        let Some(last) = self.last_kill else { return Ok(None) };
        let Some(batch) = lead_up(self.tests, self.reaching, &last.kill, &last.set_aside) else {
            return Ok(None);
        };
        if self.tests.names(&batch).any(|test| self.health.is_flaky(test)) {
            return Ok(None);
        }
        if is_slow_to_repeat(&last.kill) {
            if let Some(slow_red) = last.slow_red.as_ref().filter(|it| self.still_proves(it)) {
                self.take_over(&last.kill, slow_red)?;
            }
            // If it must be waited for again, the plan may well find a quicker killer.
            return Ok(None);
        }
        let ending = if is_quick(self.tests, &batch) { Ending::Early } else { Ending::Late };
        // A run that is stopped at a red does not say where that was, and the killer comes last anyway.
        let has_ended = self.try_batch_until(&batch, ending, false)?.is_none();
        if !self.found.kills.is_empty() {
            self.found.set_aside.extend(last.set_aside.iter().cloned());
        }
        Ok(has_ended.then_some(batch))
    }

    /// An edit that has made the killer slower or larger has raised its limits, which it may now keep.
    fn still_proves(&self, slow_red: &SlowRed) -> bool {
        let limits = self.policy.limits.for_tests(self.tests.cost(&slow_red.run.batch));
        !limits.exceed(self.policy.limits.for_tests(slow_red.how.usual))
    }

    /// Keeps the kill, unless the tests that may share state with its killer now make that green.
    fn take_over(&mut self, kill: &Kill, slow_red: &SlowRed) -> Result<()> {
        debug!(test = ?kill.test.as_str(), "its slow red stands: the run has entered no edited code");
        let batch = &slow_red.run.batch;
        self.found.runs.push(slow_red.run.clone());
        let neighbours = self.neighbours_of(batch, batch);
        if let Some(neighbours) = neighbours.and_then(|it| self.without_flaky_tests(&it, false)) {
            let outcome = self.run_as_the_user_does(&neighbours, false, slow_red.how.has_waited)?;
            if matches!(outcome, RunOutcome::Green) {
                return Ok(());
            }
        }
        self.found.slow_red = Some((kill.test.clone(), slow_red.clone()));
        self.keep(vec![kill.clone()]);
        Ok(())
    }

    /// The same test has failed at the same place before, so this red is its second.
    pub(super) fn repeats_last_kill(&self, kill: &Kill) -> bool {
        self.last_kill.is_some_and(|LastKill { kill: last, .. }| {
            !is_slow_to_repeat(last)
                && (&last.test, last.cause, &last.location)
                    == (&kill.test, kill.cause, &kill.location)
        })
    }

    /// Only the latest of the runs that cannot be made smaller counts, since it may take a red back.
    pub(super) fn note_slow_red(&mut self, run: &Run, how: RunOptions, outcome: &RunOutcome) {
        let is_smallest = match &run.batch.tests {
            Some(tests) => tests.len() == 1,
            None => !self.tests[run.batch.binary].is_divisible,
        };
        if !is_smallest || how.threads != Threads::One {
            return;
        }
        let red = match outcome {
            RunOutcome::Aborted(red) => Some(red),
            RunOutcome::Red(reds) => reds.first(),
            _ => None,
        };
        self.found.slow_red = red.filter(|red| is_slow_to_repeat(&red.kill)).map(|red| {
            let how = SlowEnd {
                has_waited: red.limit == Some(Limit::Waiting),
                usual: self.tests.cost(&run.batch),
            };
            (red.kill.test.clone(), SlowRed { run: run.clone(), how })
        });
    }
}
