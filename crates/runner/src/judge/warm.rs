//! Which runs confirm a red in a process that stays warm, and where they are made.
//!
//! There a red counts only if the same run is green with no mutant. Once the process keeps state
//! from one run to the next, it must also come where no test has run before.

use std::collections::HashSet;
use std::sync::Mutex;

use tracing::debug;

use super::limits::{Limit, Limits};
use super::test_list::{Batch, BinaryId, Cost, SiteId, TestId, TestList};
use super::test_runner::{Red, RunOptions, RunOutcome, RunResult, TestRunner, Trace};
use super::verdict::Policy;
use crate::error::Result;
use crate::parallel::locked;

const NO_CONTROL: &str = "its tests are not green in a warm process with no mutant";

/// Where a run begins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Start {
    /// The project's code is loaded already.
    Warm,
    /// The code is loaded anew, as it must be for a mutant that runs on import.
    Cold,
}

/// A test tool that stays running, with one mutant or none. It makes each run just as it is asked.
pub(crate) trait WarmRunner {
    fn run(&mut self, batch: &Batch, start: Start, how: RunOptions) -> Result<Seen>;

    /// Makes the run with no mutant.
    fn is_green_unmutated(&mut self, batch: &Batch, start: Start, how: RunOptions) -> Result<bool>;

    /// Whether a run that is not cold may find what an earlier one has left.
    fn keeps_state(&self) -> bool;

    /// Gives the next run a new process.
    fn replace_process(&mut self);
}

/// What a [`WarmRunner`] has seen of one run.
pub(crate) struct Seen {
    /// It is `None` if a test that was asked for did not run.
    pub(crate) outcome: Option<RunOutcome>,
    pub(crate) sites: Vec<SiteId>,
}

/// The runs that are known to be green with no mutant. All workers share them.
#[derive(Default)]
pub(crate) struct Controls(Mutex<HashSet<(BinaryId, Option<Vec<TestId>>, Start)>>);

/// Answers each run that the judge asks for with the runs that the policy needs to believe it.
pub(crate) struct Controlled<'a, Runner> {
    runner: Runner,
    policy: Policy,
    tests: &'a TestList,
    controls: &'a Controls,
    /// Where a run must begin for the mutant to have its effect. It is `None` with no mutant.
    mutant_start: Option<Start>,
    /// Why cold runs have failed to load. pytest and unittest then run no test of any file.
    load_failures: Vec<String>,
    /// Once the mutant has been red, each run is to confirm that.
    has_been_red: bool,
}

/// An outcome that is believed, and the sites that its run has reached.
struct Believed {
    outcome: RunOutcome,
    sites: Vec<SiteId>,
}

impl Policy {
    /// Holds the runs of a warm process to this policy. `mutant_start` is `None` with no mutant.
    pub(crate) fn control<'a, Runner: WarmRunner>(
        self,
        runner: Runner,
        mutant_start: Option<Start>,
        tests: &'a TestList,
        controls: &'a Controls,
    ) -> Controlled<'a, Runner> {
        Controlled {
            runner,
            policy: self,
            tests,
            controls,
            mutant_start,
            load_failures: Vec::new(),
            has_been_red: false,
        }
    }
}

impl<Runner: WarmRunner> TestRunner for Controlled<'_, Runner> {
    fn run(&mut self, batch: &Batch, how: RunOptions) -> Result<RunResult> {
        let Believed { outcome, sites } = self.answer(batch, how)?;
        let trace = Some(Trace { sites });
        Ok(RunResult { outcome, cost: Cost::default(), trace, leaves_files: false })
    }
}

impl<Runner: WarmRunner> Controlled<'_, Runner> {
    fn has_mutant(&self) -> bool {
        self.mutant_start.is_some()
    }

    fn start(&self) -> Start {
        self.mutant_start.unwrap_or(Start::Warm)
    }

    fn answer(&mut self, batch: &Batch, how: RunOptions) -> Result<Believed> {
        // The judge has seen it come again.
        if let [_, why] = &self.load_failures[..] {
            let outcome = RunOutcome::FailsToLoad(why.clone());
            return Ok(Believed { outcome, sites: Vec::new() });
        }
        let believed = if self.has_been_red && self.runner.keeps_state() {
            self.run_with_no_history(batch.binary, how)?
        } else {
            self.run_warm(batch, how)?
        };
        match &believed.outcome {
            RunOutcome::Red(_) if !self.has_mutant() => self.runner.replace_process(),
            RunOutcome::Red(_) | RunOutcome::Aborted(_) => self.has_been_red = self.has_mutant(),
            RunOutcome::Unjudged(_) => self.runner.replace_process(),
            RunOutcome::FailsToLoad(why) if self.start() == Start::Cold => {
                self.load_failures.push(why.clone());
            }
            _ => {}
        }
        Ok(believed)
    }

    fn run_warm(&mut self, batch: &Batch, how: RunOptions) -> Result<Believed> {
        let in_order = with_earlier_tests(batch);
        let lacks_earlier_tests = self.policy.confirms_after_earlier_tests && in_order != *batch;
        if self.has_been_red && lacks_earlier_tests {
            return self.run_warm(&in_order, self.with_limits_of(&in_order, how));
        }
        // With no mutant, a whole file that is red only now and then must be seen to be so.
        let is_tentative = self.has_mutant() || batch.tests.is_some();
        // Only the run with no history can prove a hang, so this one ends at the first sign.
        let limits = if is_tentative && self.runner.keeps_state() {
            how.limits.after_a_hang()
        } else {
            how.limits
        };
        let Seen { outcome, sites } =
            self.runner.run(batch, self.start(), RunOptions { limits, ..how })?;
        // This very run may be the first to have left state.
        if is_tentative && self.runner.keeps_state() {
            match &outcome {
                // The judge asks for each long wait again, and that run has no history.
                Some(RunOutcome::Aborted(red))
                    if red.limit == Some(Limit::Waiting) && self.has_mutant() =>
                {
                    return Ok(Believed { outcome: RunOutcome::Aborted(red.clone()), sites });
                }
                Some(RunOutcome::Red(reds)) => return self.repeat(batch.binary, reds, how),
                Some(RunOutcome::Aborted(_) | RunOutcome::FailsToLoad(_)) => {
                    return self.repeat(batch.binary, &[], how);
                }
                _ => {}
            }
        }
        match self.if_borne_out(batch, outcome, self.start(), how)? {
            // The judge does not ask for a proved hang again, which has only to show itself once more.
            Some(RunOutcome::Aborted(red)) if red.is_certain && lacks_earlier_tests => {
                let limits = self.limits_of(&in_order).after_a_hang();
                self.run_warm(&in_order, RunOptions { limits, ..how })
            }
            Some(outcome) => Ok(Believed { outcome, sites }),
            // These tests need others of their file.
            None if batch.tests.is_some() => {
                let whole = Batch::whole(batch.binary);
                self.run_warm(&whole, self.with_limits_of(&whole, how))
            }
            None => Ok(Believed { outcome: RunOutcome::Unjudged(NO_CONTROL.into()), sites }),
        }
    }

    /// Takes the place of a run that was not green in a process that keeps state. No control in that
    /// process would do: with a call of `clear()` deleted, only the mutant finds what was left.
    fn repeat(&mut self, file: BinaryId, earlier: &[Red], how: RunOptions) -> Result<Believed> {
        debug!("retry with no history: an earlier run may have left the cause of this red");
        let mut believed = self.run_with_no_history(file, how)?;
        if let RunOutcome::Red(reds) = &mut believed.outcome {
            let has_come_again = |red: &Red| earlier.iter().any(|it| it.kill.test == red.kill.test);
            let is_certain = reds.iter().all(has_come_again);
            for red in reds {
                red.is_certain = is_certain;
            }
        }
        Ok(believed)
    }

    /// Runs a whole file as the user's command does: where no test has run before. Its control is
    /// run so too, and thus serves every mutant.
    fn run_with_no_history(&mut self, file: BinaryId, how: RunOptions) -> Result<Believed> {
        let whole = Batch::whole(file);
        let how = self.with_limits_of(&whole, how);
        let Seen { outcome, sites } = self.runner.run(&whole, Start::Cold, how)?;
        let outcome = self.if_borne_out(&whole, outcome, Start::Cold, how)?;
        let outcome = outcome.unwrap_or_else(|| RunOutcome::Unjudged(NO_CONTROL.into()));
        Ok(Believed { outcome, sites })
    }

    /// The outcome of a run, unless a test is missing from it or its controls are not green.
    fn if_borne_out(
        &mut self,
        batch: &Batch,
        outcome: Option<RunOutcome>,
        start: Start,
        how: RunOptions,
    ) -> Result<Option<RunOutcome>> {
        let Some(outcome) = outcome else { return Ok(None) };
        let is_borne_out = match &outcome {
            RunOutcome::Green | RunOutcome::Unjudged(_) | RunOutcome::SetAside(_) => true,
            // With no mutant, a few tests may be red only for want of the others.
            _ if !self.has_mutant() => batch.tests.is_none(),
            _ => self.has_a_green_control(batch, outcome.reds(), start, how)?,
        };
        Ok(is_borne_out.then_some(outcome))
    }

    fn has_a_green_control(
        &mut self,
        batch: &Batch,
        reds: &[Red],
        start: Start,
        how: RunOptions,
    ) -> Result<bool> {
        let red_tests: Option<Vec<_>> = reds.iter().map(|red| red.test).collect();
        let last_red = red_tests.and_then(|tests| tests.into_iter().max());
        // The control differs by the mutant alone, and need not go on after the last red.
        let control = match last_red {
            Some(last) if self.tests[batch.binary].is_divisible && start == Start::Warm => {
                let mut ran = self.tests.test_ids(batch);
                ran.retain(|&test| test <= last);
                Batch::only(batch.binary, ran)
            }
            _ => batch.clone(),
        };
        if self.is_green_unmutated(&control, start, how)? {
            return Ok(true);
        }
        // A whole file also has tests that are in no list, such as those that are expected to fail.
        let may_need_unlisted_tests = batch.tests.is_none() && control != *batch;
        Ok(may_need_unlisted_tests && self.is_green_unmutated(batch, start, how)?)
    }

    fn is_green_unmutated(&mut self, batch: &Batch, start: Start, how: RunOptions) -> Result<bool> {
        let key = (batch.binary, batch.tests.clone(), start);
        if locked(&self.controls.0).contains(&key) {
            return Ok(true);
        }
        let how = self.with_limits_of(batch, how);
        let is_green = self.runner.is_green_unmutated(batch, start, how)?;
        if is_green {
            locked(&self.controls.0).insert(key);
        }
        Ok(is_green)
    }

    fn limits_of(&self, batch: &Batch) -> Limits {
        self.policy.limits.for_tests(self.tests.cost(batch))
    }

    /// The options for a batch other than the one that the judge has asked for.
    fn with_limits_of(&self, batch: &Batch, how: RunOptions) -> RunOptions {
        RunOptions { limits: self.limits_of(batch), ..how }
    }
}

/// The batch with every test that its file runs before one of its own.
pub(crate) fn with_earlier_tests(batch: &Batch) -> Batch {
    match batch.tests.as_ref().and_then(|tests| tests.last()) {
        Some(last) => Batch::only(batch.binary, (0..=last.0).map(TestId).collect()),
        None => batch.clone(),
    }
}
