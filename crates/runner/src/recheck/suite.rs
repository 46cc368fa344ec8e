//! Judges verdicts of a woven suite again, each with its plain edit and the suite's own command.

use redden_model::{EngineKind, Finding, KillCause, Mutant, Recheck, Rechecked};

use super::groups::Kind;
use super::{WIDENING_ROUNDS, count_in, overturn, summary};
use crate::activity::Stage;
use crate::engines::{CommandEngine, CommandWorker};
use crate::error::Result;
use crate::parallel;
use crate::progress::Progress;
use crate::schedule::Scheduler;
use crate::store::Overturned;

const BY: &str = "the suite's own command";

/// A round is one survivor and one kill.
pub(crate) fn recheck_suite<'a>(
    (recheck, mutants): (Recheck, &[Mutant]),
    (command, workers): (&CommandEngine<'a>, &mut [CommandWorker<'a>]),
    scheduler: &mut Scheduler<'_>,
    (overturned, progress): (&Overturned, &Progress<'_>),
    findings: &mut Vec<Finding>,
) -> Result<Rechecked> {
    let (covers_all, mut open) = (recheck.rounds().is_none(), Vec::new());
    for (index, judgement, is_reused) in scheduler.tally.judged() {
        let kind = Kind::of(&judgement.verdict)
            .filter(|&it| covers_all || it != Kind::Refused && !is_reused);
        let is_slow = judgement
            .verdict
            .kills()
            .iter()
            .any(|it| matches!(it.cause, KillCause::Hang | KillCause::Memory));
        let is_woven = judgement.engine == Some(EngineKind::Woven);
        open.extend(
            kind.filter(|_| is_woven).map(|kind| (is_slow, &mutants[index].id, index, kind)),
        );
    }
    open.sort();
    let mut take = |wanted: Kind, most: usize| {
        Vec::from_iter(open.extract_if(.., |it| it.3 == wanted).take(most).map(|it| (it.2, it.3)))
    };
    let rounds = recheck.rounds().unwrap_or(usize::MAX);
    let mut claims =
        [Kind::Survived, Kind::Killed, Kind::Refused].map(|kind| take(kind, rounds)).concat();
    if claims.is_empty() {
        return Ok(Rechecked::default());
    }
    let (mut counts, mut widened) = (Rechecked::default(), Vec::new());
    while !claims.is_empty() {
        progress.activity.begin(Stage::Other("Rechecking", "verdict", claims.len()));
        let glances = parallel::share(workers, &claims, |worker, &(index, _)| {
            let glance =
                (!progress.is_over_budget()).then(|| command.glance(worker, &mutants[index]));
            progress.activity.advance();
            Ok(glance.transpose()?.as_ref().and_then(Kind::of))
        })?;
        let mut doubted = Vec::new();
        // An inconclusive plain run says nothing against the woven one.
        for (claim, glance) in std::mem::take(&mut claims).into_iter().zip(glances) {
            match glance {
                Some(kind) if kind == claim.1 => count_in(&mut counts, kind),
                Some(_) => doubted.push(claim),
                None => {}
            }
        }
        let indices = Vec::from_iter(doubted.iter().map(|it| it.0));
        for ((index, claimed), judgement) in
            doubted.into_iter().zip(scheduler.second_opinions(command, workers, &indices)?)
        {
            let (mutant, second) = (&mutants[index], (BY, judgement));
            if let Some(finding) =
                overturn((index, mutant, claimed), second, &mut counts, scheduler)
            {
                findings.push(finding);
                overturned.add(mutant)?;
                if !widened.contains(&claimed) {
                    widened.push(claimed);
                    claims.extend(take(claimed, WIDENING_ROUNDS));
                }
            }
        }
    }
    progress.note(&summary(counts, BY, progress.is_over_budget()));
    Ok(counts)
}
