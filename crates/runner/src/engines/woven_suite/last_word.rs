//! A survivor must be green under the suite's own command, with its plain edit in place.
//!
//! That shows what no woven run can: state that passes between files, the end of the session, a new
//! process, and the text of the source.

use std::collections::BTreeSet;

use redden_model::{Mutant, Stage};
use tracing::debug;

use super::{SuiteWorker, WovenSuite};
use crate::engines::{Engine, LikelyVerdict};
use crate::error::Result;
use crate::judge::{self, Survivor, TestHealth};
use crate::parallel;
use crate::progress::Progress;

/// The indices of the survivors with whose edit the command is not green. Ends the test tools.
pub(super) fn doubted_survivors<'a>(
    suite: &WovenSuite<'a>,
    workers: &mut [SuiteWorker<'a>],
    verdicts: &[LikelyVerdict<'_>],
    health: &TestHealth,
    progress: &Progress<'_>,
) -> Result<Vec<usize>> {
    let survivors = verdicts.iter().filter(|it| it.verdict.is_survivor()).map(|it| {
        let reached_by = suite.baseline.reached_by(suite.placed[&it.mutant.id].scope());
        Survivor { index: it.index, mutant: it.mutant, reached_by: BTreeSet::from_iter(reached_by) }
    });
    let groups = judge::groups_of_survivors(survivors.collect());
    if groups.is_empty() {
        return Ok(Vec::new());
    }
    progress.begin(Stage::RunningSurvivors(groups.len()));
    parallel::each(workers, |worker| worker.woven.end())?;
    let tests = &suite.command.baseline().tests;
    let whole_command = BTreeSet::from_iter(tests.0.iter().map(|command| command.name.clone()));
    let doubted = parallel::share(workers, &groups, |worker, group| {
        let mut is_green = |edits: &[&Mutant]| {
            debug!(edits = edits.len(), "the suite's command, with the edits of survivors");
            let mut runner = suite.command.runner_with(&mut worker.plain, edits)?;
            judge::are_green(tests, &whole_command, health, suite.command.policy(), &mut *runner)
        };
        let red = judge::red_by_themselves(group, &mut is_green);
        progress.advance();
        red
    })?;
    Ok(doubted.concat())
}
