//! What every engine is, and the loop that drives one until its kills can be trusted.

use std::collections::BTreeSet;
use std::time::Instant;

use redden_model::{Judgement, Mutant, TestName};

use crate::context::Context;
use crate::error::Result;
use crate::parallel;
use crate::tally::Tally;

pub(crate) trait Engine: Sync {
    type Worker: Send;

    /// `may_reuse` allows an earlier verdict, if nothing that it depended on has changed.
    fn judge(&self, worker: &mut Self::Worker, mutant: &Mutant, may_reuse: bool) -> Result<Answer>;

    /// Those of the tests that are red in any of several runs with no mutant.
    fn stress(
        &self,
        worker: &mut Self::Worker,
        tests: &BTreeSet<TestName>,
    ) -> Result<BTreeSet<TestName>>;

    /// Finds out which of the tests are flaky, and tells the job's trust.
    fn examine(&self, worker: &mut Self::Worker, tests: &BTreeSet<TestName>) -> Result<()>;
}

pub(crate) enum Answer {
    Judged(Judgement),
    Reused(Judgement),
    /// For the plain engine, for this reason.
    HandedOver(String),
}

/// Judges the job's mutants of these indices, and gives those that were handed over.
pub(crate) fn drive<E: Engine>(
    context: &Context<'_>,
    tally: &Tally<'_>,
    (engine, workers): (&E, &mut [E::Worker]),
    indices: &[usize],
) -> Result<Vec<(usize, String)>> {
    let (mut open, mut handed_over) = (indices.to_vec(), Vec::new());
    let (mut vetted, mut may_reuse) = (BTreeSet::new(), !context.job.options.fresh);
    while !open.is_empty() {
        let judge = |worker: &mut E::Worker, &index: &usize| {
            if context.is_over_budget() {
                return Ok(None);
            }
            let started = Instant::now();
            match engine.judge(worker, &context.job.mutants[index], may_reuse)? {
                Answer::Judged(judgement) => {
                    tally.record(index, judgement, Some(started.elapsed()))
                }
                Answer::Reused(judgement) => tally.reuse(index, judgement),
                Answer::HandedOver(reason) => return Ok(Some((index, reason))),
            }
            Ok(None)
        };
        handed_over.extend(parallel::share(workers, &open, judge)?.into_iter().flatten());
        let killers = &tally.killers(indices) - &vetted;
        let mut distrusted = BTreeSet::new();
        if !killers.is_empty() {
            distrusted.extend(
                parallel::each(workers, |worker| engine.stress(worker, &killers))?
                    .into_iter()
                    .flatten(),
            );
        }
        let suspects = &context.trust.take_suspects() | &distrusted;
        if !suspects.is_empty() {
            engine.examine(&mut workers[0], &suspects)?;
        }
        distrusted.retain(|test| context.trust.call_solitary(test.clone()));
        vetted.extend(killers);
        open = tally
            .withdraw(indices, |test| distrusted.contains(test) || context.trust.is_flaky(test));
        may_reuse = false;
    }
    Ok(handed_over)
}
