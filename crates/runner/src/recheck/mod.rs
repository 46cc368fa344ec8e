//! Judges woven verdicts again with plain edits, to catch redden's own errors.
//!
//! Many edits share a build. Where the tests then say something else than the woven engine did,
//! the group is halved: only a mutant that is judged alone can overturn a verdict.

mod chance;
mod groups;
mod shared_builds;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use redden_model::{EngineKind, Finding, Judgement, Rechecked, Severity, Verdict, count};

use self::groups::{Claim, Kind, take_rounds};
use self::shared_builds::{Checked, SharedBuilds};
use crate::engines::{Engine, HandOver, ReferenceEngine, Started};
use crate::error::Result;
use crate::progress::Progress;
use crate::schedule::Scheduler;
use crate::store::Overturned;
use crate::{Job, parallel};

/// How many more rounds a disagreement buys for the verdicts of its kind.
const WIDENING_ROUNDS: usize = 8;

/// The default has nothing to recheck.
#[derive(Default)]
pub(crate) struct Rechecker<'a> {
    /// The woven verdicts that have not been rechecked yet.
    open: Vec<Claim<'a>>,
    rounds: usize,
    covers_all: bool,
    /// How many mutants a test has turned out to kill only by chance.
    kills_by_chance: usize,
    pub(crate) counts: Rechecked,
    pub(crate) findings: Vec<Finding>,
}

impl<'a> Rechecker<'a> {
    /// Picks the verdicts that may be sampled, and puts them in the order in which they are taken.
    pub(crate) fn new(job: Job<'a>, woven: &impl Engine, scheduler: &mut Scheduler<'_>) -> Self {
        let rounds = job.options.recheck.rounds();
        let covers_all = rounds.is_none();
        let mut open = Vec::new();
        for (index, judgement, is_reused) in scheduler.tally.judged() {
            let is_woven = judgement.engine == Some(EngineKind::Woven);
            if rounds != Some(0) && is_woven && (covers_all || !is_reused) {
                open.extend(Claim::new(index, &job.mutants[index], &judgement.verdict, woven));
            }
        }
        // A refused edit cannot share a build.
        open.retain(|claim| covers_all || claim.kind != Kind::Refused);
        open.sort_by_key(|claim| (claim.is_slow, &claim.mutant.id));
        Self { open, rounds: rounds.unwrap_or(usize::MAX), covers_all, ..Self::default() }
    }

    /// About how many runs of the reference engine it will take.
    pub(crate) fn runs(&self) -> usize {
        self.open.len().min(self.rounds.saturating_mul(2))
    }

    pub(crate) fn run<Reference: ReferenceEngine>(
        &mut self,
        reference: &mut Started<Reference>,
        scheduler: &mut Scheduler<'_>,
        overturned: &Overturned,
        progress: &Progress<'_>,
    ) -> Result<()> {
        let most = Reference::MOST_EDITS;
        let mut groups = take_rounds(&mut self.open, self.rounds, most, self.covers_all, |_| true);
        let mut widened = BTreeSet::new();
        let is_green_unmutated = OnceLock::new();
        while !groups.is_empty() {
            let builds = SharedBuilds {
                plain: &reference.engine,
                health: &scheduler.health,
                progress,
                runs_all_tests: self.covers_all,
                is_green_unmutated: &is_green_unmutated,
            };
            let checked = parallel::share(&mut reference.workers, &groups, |worker, group| {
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
            for claim in self.judge_alone(doubted, reference, scheduler)? {
                overturned.add(claim.mutant)?;
                kinds.extend(claim.likenesses());
            }
            kinds = &kinds - &widened;
            let is_alike =
                |claim: &Claim<'a>| claim.likenesses().iter().any(|it| kinds.contains(it));
            groups = take_rounds(&mut self.open, WIDENING_ROUNDS, most, false, is_alike);
            widened.extend(kinds);
        }
        let by = Reference::NAME;
        if is_green_unmutated.get() == Some(&false) {
            progress.note(&format!(
                "survivors could not be rechecked, since {by} was red with no mutant"
            ));
        }
        progress.note(&summary(self.counts, self.kills_by_chance, by, progress.is_over_budget()));
        Ok(())
    }

    /// Gives each doubted mutant the reference engine's full judgement. One of another kind takes the
    /// woven verdict's place, with a finding, unless chance explains it. Gives the claims that are overturned.
    fn judge_alone<Reference: ReferenceEngine>(
        &mut self,
        doubted: Vec<Claim<'a>>,
        reference: &mut Started<Reference>,
        scheduler: &mut Scheduler<'_>,
    ) -> Result<Vec<Claim<'a>>> {
        let indices = Vec::from_iter(doubted.iter().map(|claim| claim.index));
        let judgements =
            scheduler.second_opinions(&reference.engine, &mut reference.workers, &indices)?;
        let judged = doubted.into_iter().zip(judgements);
        let judged = Vec::from_iter(judged.filter_map(|(claim, it)| Some((claim, it?))));
        let lucky_killers =
            parallel::share(&mut reference.workers, &judged, |worker, (claim, it)| {
                chance::lucky_killer(&reference.engine, worker, claim, &it.verdict)
            })?;
        let mut overturned = Vec::new();
        for ((claim, judgement), lucky_killer) in judged.into_iter().zip(lucky_killers) {
            if let Some(killer) = lucky_killer.filter(|it| !scheduler.health.is_flaky(it)) {
                count_in(&mut self.counts, claim.kind);
                self.kills_by_chance += 1;
                self.findings.push(chance::finding(claim.mutant, &killer));
                if claim.kind == Kind::Survived {
                    scheduler.tally.overturn(claim.index, judgement);
                }
                continue;
            }
            // An inconclusive plain run says nothing against the woven one.
            let Some(kind) = Kind::of(&judgement.verdict) else { continue };
            count_in(&mut self.counts, claim.kind);
            if kind == claim.kind {
                continue;
            }
            self.counts.overturned += 1;
            self.findings.push(disagreement(&claim, Reference::NAME, &judgement.verdict));
            let handed_over = Some(HandOver::Overturned.to_string());
            scheduler.tally.overturn(claim.index, Judgement { handed_over, ..judgement });
            overturned.push(claim);
        }
        Ok(overturned)
    }
}

fn count_in(counts: &mut Rechecked, kind: Kind) {
    *match kind {
        Kind::Survived => &mut counts.survivors,
        Kind::Killed | Kind::Refused => &mut counts.kills,
    } += 1;
}

fn summary(counts: Rechecked, kills_by_chance: usize, by: &str, is_cut_short: bool) -> String {
    let Rechecked { survivors, kills, overturned, .. } = counts;
    let by_chance = format!("{} killed only by chance", count(kills_by_chance, "mutant"));
    let overturning = format!("{} overturned", count(overturned, "verdict"));
    let result = match (overturned, kills_by_chance) {
        (0, 0) => "all stand".into(),
        (0, _) => format!("{by_chance}, and the rest stand"),
        (_, 0) => overturning,
        _ => format!("{overturning}, and {by_chance}"),
    };
    let rest = if is_cut_short { "; then the budget was spent" } else { "" };
    let survivors = count(survivors, "survivor");
    let kills = count(kills, "kill");
    format!("rechecked {survivors} and {kills} with {by}: {result}{rest}")
}

fn disagreement(claim: &Claim<'_>, by: &str, plain: &Verdict) -> Finding {
    let mutant = claim.mutant;
    Finding {
        severity: Severity::Major,
        rule: "recheck-disagreed".into(),
        reference: mutant.id.to_string(),
        location: format!("{}:{}", mutant.file, mutant.line),
        message: format!(
            "The woven engine said {} of `{}`, and {by} says {}. The report has the plain verdict.",
            claim.kind.word(),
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
