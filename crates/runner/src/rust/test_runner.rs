//! Runs one batch of a Rust test binary in a copy.

use redden_project::Project;

use super::evidence::Reader;
use super::libtest;
use super::line_map::LineMap;
use super::test_binary::TestBinary;
use crate::error::Result;
use crate::judge::{Batch, RunOptions, RunOutcome, RunResult, TestId, TestRunner, Trace};
use crate::sandbox::{Ended, Mode, Reading, WorkCopy, Worker};

pub(crate) struct RustTestRunner<'a, 's> {
    pub(crate) project: &'a Project,
    pub(crate) copy: &'a WorkCopy,
    pub(crate) binaries: &'a [TestBinary],
    pub(crate) lines: LineMap<'a>,
    /// Each kill keeps all that its test printed.
    pub(crate) keeps_output: bool,
    pub(crate) worker: &'a mut Worker<'s>,
}

pub(crate) struct Ran {
    pub(crate) outcome: RunOutcome,
    pub(crate) ended: Ended,
    pub(crate) has_written: bool,
}

impl RustTestRunner<'_, '_> {
    /// As [`TestRunner::run`], with all that the baseline needs to know.
    pub(crate) fn launch(
        &mut self,
        binary: &TestBinary,
        tests: Option<&[TestId]>,
        how: RunOptions,
    ) -> Result<Ran> {
        let reading = match how.stops_at_red && !binary.facts.prints_failed_when_green {
            true => Reading::Until(libtest::FAILED.into()),
            false => Reading::Bounded,
        };
        let (ended, has_written) =
            self.worker.launch_and_restore(self.copy, &binary.launch_of(tests), how, &reading)?;
        let reader = Reader {
            project: self.project,
            root: self.copy.mirror.root(),
            temp: &self.worker.launcher.temp,
            lines: self.lines,
            keeps_output: self.keeps_output,
        };
        Ok(Ran { outcome: reader.read(binary, &ended), ended, has_written })
    }
}

impl TestRunner for RustTestRunner<'_, '_> {
    fn run(&mut self, batch: &Batch, how: RunOptions) -> Result<RunResult> {
        let ran = self.launch(&self.binaries[batch.binary.0], batch.tests.as_deref(), how)?;
        // The baseline reads the map itself, with the probes' marks.
        let map = self.worker.map.as_mut().filter(|map| map.mode != Mode::Probing);
        let trace = map.map(|map| Trace { sites: map.take_sites() });
        Ok(RunResult { outcome: ran.outcome, cost: ran.ended.cost, trace })
    }
}
