//! A survivor must be green under the suite's own command, with its plain edit in place.
//!
//! That shows what no woven run can: state that passes between files, the end of the session, a new
//! process, and the text of the source.

use std::collections::BTreeSet;

use redden_model::Stage;
use tracing::debug;

use super::{SuiteWorker, WovenSuite};
use crate::engines::{Engine, LikelyVerdict};
use crate::error::Result;
use crate::judge::{self, Edit, TestHealth};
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
    let mut survivors = Vec::new();
    for likely in verdicts.iter().filter(|it| it.verdict.is_survivor()) {
        let reached_by = suite.baseline.reached_by(suite.placed[&likely.mutant.id].scope());
        survivors.push((likely, BTreeSet::from_iter(reached_by)));
    }
    let groups = judge::groups_of(survivors.iter().map(|(likely, tests)| {
        let reached_by = (!suite.is_first_step).then_some(tests);
        (*likely, Edit { mutant: likely.mutant, reached_by })
    }));
    if groups.is_empty() {
        return Ok(Vec::new());
    }
    progress.begin(Stage::RunningSurvivors(groups.len()));
    parallel::each(workers, |worker| worker.woven.end())?;
    let tests = &suite.command.baseline().tests;
    let whole_command = BTreeSet::from_iter(tests.0.iter().map(|command| command.name.clone()));
    let doubted = parallel::share(workers, &groups, |worker, group| {
        let red = judge::narrow_down(group, &mut |group| {
            debug!(edits = group.len(), "the suite's command, with the edits of survivors");
            let edits = Vec::from_iter(group.iter().map(|it| it.mutant));
            let mut runner = suite.command.runner_with(&mut worker.plain, &edits)?;
            let policy = suite.command.policy();
            let is_green = judge::are_green(tests, &whole_command, health, policy, &mut *runner)?;
            Ok(if is_green { Vec::new() } else { group.to_vec() })
        });
        progress.advance();
        red
    })?;
    Ok(doubted.into_iter().flatten().map(|it| it.index).collect())
}
