//! Judges woven verdicts again with plain edits, to catch redden's own errors.
//!
//! Many edits share a build. Where the tests then say something else than the woven engine did,
//! the group is halved: only a mutant that is judged alone can overturn a verdict.

mod groups;
mod shared_builds;
mod suite;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use redden_model::{
    EngineKind, Finding, Judgement, Mutant, Recheck, Rechecked, Severity, Verdict, count,
};

use self::groups::{Claim, Kind};
use self::shared_builds::{Checked, SharedBuilds};
pub(crate) use self::suite::recheck_suite;
use crate::engines::{HandOver, Plain, PlainWorker, Woven};
use crate::error::Result;
use crate::parallel;
use crate::progress::Progress;
use crate::schedule::Scheduler;
use crate::store::Overturned;

/// How many more rounds a disagreement buys for the verdicts of its kind.
const WIDENING_ROUNDS: usize = 8;
const BY: &str = "plain cargo";

pub(crate) struct Rechecker<'a> {
    /// The woven verdicts that have not been rechecked yet.
    open: Vec<Claim<'a>>,
    rounds: usize,
    covers_all: bool,
    pub(crate) counts: Rechecked,
    pub(crate) findings: Vec<Finding>,
}

impl<'a> Rechecker<'a> {
    pub(crate) fn new(
        recheck: Recheck,
        mutants: &'a [Mutant],
        woven: &Woven<'_>,
        scheduler: &mut Scheduler<'_>,
    ) -> Self {
        let (rounds, covers_all) =
            (recheck.rounds().unwrap_or(usize::MAX), recheck.rounds().is_none());
        let mut open = Vec::new();
        for (index, judgement, is_reused) in scheduler.tally.judged() {
            if rounds > 0
                && judgement.engine == Some(EngineKind::Woven)
                && (covers_all || !is_reused)
            {
                open.extend(Claim::new(index, &mutants[index], &judgement.verdict, woven));
            }
        }
        // A refused edit cannot share a build.
        open.retain(|claim| covers_all || claim.kind != Kind::Refused);
        open.sort_by_key(|claim| (claim.is_slow, &claim.mutant.id));
        Self { open, rounds, covers_all, counts: Rechecked::default(), findings: Vec::new() }
    }

    /// About how many builds it will take.
    pub(crate) fn builds(&self) -> usize {
        self.open.len().min(self.rounds.saturating_mul(2))
    }

    pub(crate) fn run<'p>(
        &mut self,
        plain: &Plain<'p>,
        workers: &mut [PlainWorker<'p>],
        scheduler: &mut Scheduler<'_>,
        overturned: &Overturned,
        progress: &Progress<'_>,
    ) -> Result<()> {
        let mut groups =
            groups::take_rounds(&mut self.open, self.rounds, self.covers_all, |_| true);
        let (mut widened, is_green_unmutated) = (BTreeSet::new(), OnceLock::new());
        while !groups.is_empty() {
            let builds = SharedBuilds {
                plain,
                health: &scheduler.health,
                progress,
                runs_all_tests: self.covers_all,
                is_green_unmutated: &is_green_unmutated,
            };
            let checked = parallel::share(workers, &groups, |worker, group| {
                let mut checked = Checked::default();
                builds.bisect(worker, group, None, &mut checked).map(|()| checked)
            })?;
            let mut doubted = Vec::new();
            for checked in checked {
                for claim in &checked.standing {
                    count_in(&mut self.counts, claim.kind);
                }
                doubted.extend(checked.doubted);
            }
            let mut kinds = BTreeSet::new();
            for claim in self.judge_alone(doubted, plain, workers, scheduler)? {
                overturned.add(claim.mutant)?;
                kinds.extend(claim.likenesses());
            }
            kinds = &kinds - &widened;
            let is_alike =
                |claim: &Claim<'a>| claim.likenesses().iter().any(|it| kinds.contains(it));
            groups = groups::take_rounds(&mut self.open, WIDENING_ROUNDS, false, is_alike);
            widened.extend(kinds);
        }
        if is_green_unmutated.get() == Some(&false) {
            progress.note(
                "survivors could not be rechecked, since plain `cargo test` was red with no mutant",
            );
        }
        progress.note(&summary(self.counts, BY, progress.is_over_budget()));
        Ok(())
    }

    /// Gives each doubted mutant the plain engine's full judgement, and returns those that it overturns.
    fn judge_alone<'p>(
        &mut self,
        doubted: Vec<Claim<'a>>,
        plain: &Plain<'p>,
        workers: &mut [PlainWorker<'p>],
        scheduler: &mut Scheduler<'_>,
    ) -> Result<Vec<Claim<'a>>> {
        let indices = Vec::from_iter(doubted.iter().map(|claim| claim.index));
        let plain_judgements = scheduler.second_opinions(plain, workers, &indices)?;
        let mut overturned = Vec::new();
        for (claim, judgement) in doubted.into_iter().zip(plain_judgements) {
            let claimed = (claim.index, claim.mutant, claim.kind);
            if let Some(finding) = overturn(claimed, (BY, judgement), &mut self.counts, scheduler) {
                self.findings.push(finding);
                overturned.push(claim);
            }
        }
        Ok(overturned)
    }
}

/// Counts a second opinion on a woven verdict. One of another kind takes its place, with a finding.
fn overturn(
    (index, mutant, claimed): (usize, &Mutant, Kind),
    (by, second): (&str, Option<Judgement>),
    counts: &mut Rechecked,
    scheduler: &Scheduler<'_>,
) -> Option<Finding> {
    let judgement = second?;
    // An inconclusive plain run says nothing against the woven one.
    let kind = Kind::of(&judgement.verdict)?;
    count_in(counts, claimed);
    if kind == claimed {
        return None;
    }
    counts.overturned += 1;
    let finding = disagreement(mutant, claimed, (by, &judgement.verdict));
    let handed_over = Some(HandOver::Overturned.to_string());
    scheduler.tally.replace(index, Judgement { handed_over, ..judgement });
    Some(finding)
}

fn count_in(counts: &mut Rechecked, kind: Kind) {
    *match kind {
        Kind::Survived => &mut counts.survivors,
        Kind::Killed | Kind::Refused => &mut counts.kills,
    } += 1;
}

fn summary(counts: Rechecked, by: &str, is_cut_short: bool) -> String {
    let Rechecked { survivors, kills, overturned, .. } = counts;
    let result = match overturned {
        0 => "all stand".into(),
        _ => format!("{} overturned", count(overturned, "verdict")),
    };
    let rest = if is_cut_short { "; then the budget was spent" } else { "" };
    let (survivors, kills) = (count(survivors, "survivor"), count(kills, "kill"));
    format!("rechecked {survivors} and {kills} with {by}: {result}{rest}")
}

fn disagreement(mutant: &Mutant, woven: Kind, (by, plain): (&str, &Verdict)) -> Finding {
    Finding {
        severity: Severity::Major,
        rule: "recheck-disagreed".into(),
        reference: mutant.id.to_string(),
        location: format!("{}:{}", mutant.file, mutant.line),
        message: format!(
            "The woven engine said {} of `{}`, and {by} says {}. The report has the plain verdict.",
            woven.word(),
            mutant.name,
            plain.words().0
        ),
        impact:
            "Other woven verdicts of this run may be wrong too. More of this kind were rechecked."
                .into(),
        remedy: format!(
            "Run with `--recheck all` to cover the rest. This is a fault in redden: report it to its \
             maintainers, with the output of `cargo redden doctor` and `cargo redden show {} --patch`.",
            mutant.id
        ),
    }
}
