//! Runs batches of Rust test binaries in a copy.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeSet;

use redden_model::Mutant;
use redden_project::Project;
use tracing::debug;

use super::evidence::{Reader, tells_of_overflow};
use super::libtest;
use super::line_map::LineMap;
use super::test_binary::{Harness, TestBinary};
use crate::error::Result;
use crate::judge::{
    Batch, BinaryId, Limits, Red, RunOptions, RunOutcome, RunResult, TestId, TestRunner, Threads,
    Trace,
};
use crate::sandbox::{Ended, Map, Mode, Reading, WorkCopy, Worker, Writes};

/// No woven frame is so many times a plain one, so what overflows this would overflow a plain build.
const HUGE_STACK: u64 = 128 << 20;
const MAY_FIT: &str = "its woven frames overflow a stack that plain ones may fit";

pub(crate) struct RustTestRunner<'a, 's> {
    project: &'a Project,
    copy: &'a WorkCopy,
    pub(crate) binaries: &'a [TestBinary],
    lines: LineMap<'a>,
    /// Each kill keeps all that its test printed.
    keeps_output: bool,
    worker: &'a mut Worker<'s>,
    mutated_package: Option<&'a str>,
    /// Known once the mutant has overflowed the stack.
    is_recursion_endless: Option<bool>,
}

pub(crate) struct Ran {
    pub(crate) outcome: RunOutcome,
    pub(crate) ended: Ended,
    pub(crate) writes: Writes,
    /// Some woven process of it has died of a stack overflow.
    pub(crate) has_overflowed: bool,
    /// Only a backtrace can tell whether some red is a test's own check.
    wants_backtrace: bool,
}

impl<'a, 's> RustTestRunner<'a, 's> {
    pub(crate) fn new(
        project: &'a Project,
        copy: &'a WorkCopy,
        binaries: &'a [TestBinary],
        lines: LineMap<'a>,
        keeps_output: bool,
        worker: &'a mut Worker<'s>,
    ) -> Self {
        Self {
            project,
            copy,
            binaries,
            lines,
            keeps_output,
            worker,
            mutated_package: None,
            is_recursion_endless: None,
        }
    }

    /// Says which mutant is in place, since a panic in its package is never a test's own check.
    pub(crate) fn with_mutant(self, mutant: Option<&Mutant>) -> Self {
        let source = mutant.map(|mutant| &self.project.sources[&mutant.file]);
        Self { mutated_package: source.map(|source| source.package.as_str()), ..self }
    }

    /// As [`TestRunner::run`], with all that the baseline needs to know.
    pub(crate) fn launch(
        &mut self,
        binary: &TestBinary,
        tests: Option<&[TestId]>,
        how: RunOptions,
    ) -> Result<Ran> {
        let threaded = binary.with_threads(how.threads);
        let binary = &*threaded.with_moved_doctests(&self.lines);
        let can_stop = binary.harness == Harness::Libtest && !binary.facts.prints_failed_when_green;
        let reading = match how.stops_at_red && can_stop {
            true => Reading::Until(libtest::FAILED.into()),
            false => Reading::Bounded,
        };
        let (ended, writes) =
            self.worker.launch_and_restore(self.copy, &binary.launch_of(tests), how, &reading)?;
        let (mut outcome, wants_backtrace) = self.read(binary, &ended);
        // A doctest is picked by its line, and an edit may hold the doctest itself.
        let has_run = |&test: &TestId| ended.output.contains(&binary.tests[test.0].own_name);
        if binary.harness == Harness::Doctests
            && matches!(outcome, RunOutcome::Green)
            && !tests.unwrap_or_default().iter().all(has_run)
        {
            outcome = RunOutcome::Unjudged("a doctest is no longer on its line".into());
        }
        // The runtime cannot see an overflow on Windows.
        let has_overflowed =
            self.take_overflowed() || cfg!(windows) && tells_of_overflow(&ended.output);
        Ok(Ran { outcome, ended, writes, has_overflowed, wants_backtrace })
    }

    fn take_overflowed(&mut self) -> bool {
        self.worker.map.as_mut().is_some_and(Map::take_overflowed)
    }

    /// Also says whether a cause wants a backtrace.
    fn read(&self, binary: &TestBinary, ended: &Ended) -> (RunOutcome, bool) {
        let reader = Reader {
            project: self.project,
            root: self.copy.mirror.root(),
            launcher: &self.worker.launcher,
            lines: &self.lines,
            keeps_output: self.keeps_output,
            mutated_package: self.mutated_package,
            wants_backtrace: Cell::new(false),
        };
        let outcome = reader.read(binary, ended);
        (outcome, reader.wants_backtrace.get())
    }

    fn is_mutated(&self) -> bool {
        self.is_switched_on() || self.lines.is_edited()
    }

    /// A test can see the variable, so that run gives only the causes of reds that it repeats.
    fn take_causes_from_backtraces(
        &mut self,
        batch: &Batch,
        how: RunOptions,
        reds: &mut [Red],
    ) -> Result<()> {
        debug!("retry with backtraces: a test's line calls a function that may track its caller");
        let mut binary = self.binaries[batch.binary.0].clone();
        binary.launch.set("RUST_BACKTRACE", 1);
        let again = self.launch(&binary, batch.tests.as_deref(), how)?.outcome;
        for red in reds {
            if let Some(same) = again.reds().iter().find(|it| it.is_like(red)) {
                red.kill.cause = same.kill.cause;
            }
        }
        Ok(())
    }

    fn launch_in_order(
        &mut self,
        binaries: &[(BinaryId, Limits)],
        exclusive: bool,
        threads: Threads,
    ) -> Result<Vec<Ran>> {
        let each = Vec::from_iter(
            binaries.iter().map(|(id, _)| self.binaries[id.0].with_threads(threads)),
        );
        let launches =
            each.iter().zip(binaries).map(|(it, &(_, limits))| (it.launch_of(None), limits));
        let ends = self.worker.launch_in_order(self.copy, launches.collect(), exclusive)?;
        if let Some(map) = &mut self.worker.map {
            map.take_sites();
        }
        let has_overflowed = self.take_overflowed();
        let read = |(binary, ended): (&Cow<'_, TestBinary>, Ended)| {
            let (mut outcome, wants_backtrace) =
                self.read(&binary.with_moved_doctests(&self.lines), &ended);
            if has_overflowed && !outcome.reds().is_empty() {
                outcome = RunOutcome::Unjudged(MAY_FIT.into());
            }
            Ran { outcome, ended, writes: Writes::default(), has_overflowed, wants_backtrace }
        };
        Ok(each.iter().zip(ends).map(read).collect())
    }

    fn is_switched_on(&self) -> bool {
        self.worker.map.as_ref().is_some_and(|map| matches!(map.mode, Mode::On(_) | Mode::Several))
    }

    /// Woven frames are larger than plain ones, so an overflow counts only if no stack is enough.
    fn overflows_any_stack(
        &mut self,
        batch: &Batch,
        how: RunOptions,
        first: &Ended,
    ) -> Result<bool> {
        if let Some(known) = self.is_recursion_endless {
            return Ok(known);
        }
        debug!("retry with a huge stack: woven code has overflowed the usual one");
        let mut binary = self.binaries[batch.binary.0].clone();
        binary.launch.set("RUST_MIN_STACK", HUGE_STACK);
        let again = self.launch(&binary, batch.tests.as_deref(), how)?;
        let cost = again.ended.cost;
        // The main thread, and one with a size of its own, get no more room from the variable.
        let went_deeper = cost.steps > 2 * first.cost.steps
            || cost.peak > (HUGE_STACK / 4).max(2 * first.cost.peak);
        Ok(*self.is_recursion_endless.insert(again.has_overflowed && went_deeper))
    }

    /// A denial is known of a whole launch. A test that is red by itself with none is not red for it.
    fn clear_of_denials(&mut self, batch: &Batch, how: RunOptions, reds: &mut [Red]) -> Result<()> {
        let binary = &self.binaries[batch.binary.0];
        if !binary.facts.is_divisible || batch.tests.as_ref().is_some_and(|it| it.len() == 1) {
            return Ok(());
        }
        for red in reds.iter_mut().filter(|red| red.is_denied) {
            let Some(test) = red.test else { continue };
            debug!("retry the red test by itself: confinement may have refused another");
            let how = RunOptions { stops_at_red: false, ..how };
            if let RunOutcome::Red(alone) = self.launch(binary, Some(&[test]), how)?.outcome {
                red.is_denied = alone.iter().any(|it| it.is_denied);
            }
        }
        Ok(())
    }

    /// Whether a green run has left files that no unmutated run leaves, under names that repeat.
    fn leaves_new_files(
        &mut self,
        batch: &Batch,
        how: RunOptions,
        writes: &Writes,
    ) -> Result<bool> {
        let binary = &self.binaries[batch.binary.0];
        let new: BTreeSet<_> = &writes.left - &binary.facts.usually_left;
        // The last run of any other binary has all its tests, which would find the files.
        let has_other_tests = self.binaries.len() > 1 || binary.facts.only_starts_programs;
        if new.is_empty() || !self.is_mutated() || !has_other_tests {
            return Ok(false);
        }
        debug!(?new, "retry: the mutant has left files behind");
        Ok(!self.launch(binary, batch.tests.as_deref(), how)?.writes.left.is_disjoint(&new))
    }
}

impl TestRunner for RustTestRunner<'_, '_> {
    fn run(&mut self, batch: &Batch, how: RunOptions) -> Result<RunResult> {
        let Ran { mut outcome, ended, writes, has_overflowed, wants_backtrace } =
            self.launch(&self.binaries[batch.binary.0], batch.tests.as_deref(), how)?;
        // The retries below must come to their end.
        let how = RunOptions { limits: Limits { early: None, ..how.limits }, ..how };
        let is_green = matches!(outcome, RunOutcome::Green);
        if !is_green
            && self.is_switched_on()
            // A handler of the program's own can hide an overflow from the runtime.
            && (has_overflowed || tells_of_overflow(&ended.output))
            && !self.overflows_any_stack(batch, how, &ended)?
        {
            outcome = RunOutcome::Unjudged(MAY_FIT.into());
        }
        if let RunOutcome::Red(reds) = &mut outcome {
            self.clear_of_denials(batch, how, reds)?;
            if wants_backtrace {
                self.take_causes_from_backtraces(batch, how, reds)?;
            }
        }
        let leaves_files = is_green && self.leaves_new_files(batch, how, &writes)?;
        // The baseline reads the map itself, with the probes' marks.
        let map = self.worker.map.as_mut().filter(|map| map.mode != Mode::Probing);
        let trace = map.map(|map| Trace { sites: map.take_sites() });
        Ok(RunResult { outcome, cost: ended.cost, trace, leaves_files })
    }

    fn run_in_order(
        &mut self,
        binaries: &[(BinaryId, Limits)],
        exclusive: bool,
        threads: Threads,
    ) -> Result<Vec<RunOutcome>> {
        let all = self.launch_in_order(binaries, exclusive, threads)?;
        Ok(all.into_iter().map(|ran| ran.outcome).collect())
    }
}
