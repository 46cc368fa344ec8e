//! Judges woven verdicts again with plain edits, to catch redden's own errors.
//!
//! Many edits share a build. Where the tests then say something else than the woven engine did,
//! the group is halved: only a mutant that is judged alone can overturn a verdict.

mod chance;
mod claim;
mod sample;
mod shared_builds;

use std::sync::OnceLock;

use redden_model::{Finding, Judgement, Rechecked, Severity, Verdict, count};

use self::claim::{Claim, Kind};
pub(crate) use self::sample::Sample;
use self::shared_builds::{Checked, SharedBuilds};
use crate::engines::{HandOver, ReferenceEngine, Started};
use crate::error::Result;
use crate::parallel;
use crate::progress::Progress;
use crate::schedule::Scheduler;
use crate::store::Overturned;

pub(crate) struct Rechecker<'a> {
    sample: Sample<'a>,
    /// How many mutants a test has turned out to kill only by chance.
    kills_by_chance: usize,
    pub(crate) counts: Rechecked,
    pub(crate) findings: Vec<Finding>,
}

impl<'a> Rechecker<'a> {
    pub(crate) fn new(sample: Sample<'a>) -> Self {
        let counts = Rechecked { survivors: sample.standing_survivors, ..Rechecked::default() };
        Self { sample, kills_by_chance: 0, counts, findings: Vec::new() }
    }

    pub(crate) fn run<Reference: ReferenceEngine>(
        &mut self,
        reference: &mut Started<Reference>,
        scheduler: &mut Scheduler<'_>,
        overturned: &Overturned,
        progress: &Progress<'_>,
    ) -> Result<()> {
        let mut groups = std::mem::take(&mut self.sample.first_groups);
        let mut doubted = std::mem::take(&mut self.sample.once_killed);
        let once_killed = doubted.len();
        let is_green_unmutated = OnceLock::new();
        while !groups.is_empty() || !doubted.is_empty() {
            let builds = SharedBuilds {
                plain: &reference.engine,
                health: &scheduler.health,
                progress,
                runs_all_tests: self.sample.covers_all,
                is_green_unmutated: &is_green_unmutated,
            };
            let checked = parallel::share(&mut reference.workers, &groups, |worker, group| {
                let mut checked = Checked::default();
                builds.bisect(worker, group, None, &mut checked).map(|()| checked)
            })?;
            for checked in checked {
                for claim in &checked.standing {
                    count_in(&mut self.counts, claim.kind);
                }
                doubted.extend(checked.doubted);
            }
            let wrong =
                self.judge_alone(std::mem::take(&mut doubted), reference, scheduler, overturned)?;
            for claim in &wrong {
                overturned.add(claim.mutant)?;
            }
            groups = self.sample.widen(&wrong, Reference::MOST_EDITS);
        }
        let by = Reference::NAME;
        if is_green_unmutated.get() == Some(&false) {
            progress.note(&format!(
                "survivors could not be rechecked, since {by} was red with no mutant"
            ));
        }
        let is_cut_short = progress.is_over_budget();
        progress.note(&summary(self.counts, self.kills_by_chance, by, is_cut_short));
        let has_sampled_survivors = self.counts.survivors > once_killed;
        if has_sampled_survivors && !is_cut_short { self.sample.note_its_end() } else { Ok(()) }
    }

    /// Gives each doubted mutant the reference engine's full judgement. One of another kind takes the
    /// woven verdict's place, with a finding, unless chance explains it. Gives the claims that are overturned.
    fn judge_alone<Reference: ReferenceEngine>(
        &mut self,
        doubted: Vec<Claim<'a>>,
        reference: &mut Started<Reference>,
        scheduler: &mut Scheduler<'_>,
        record: &Overturned,
    ) -> Result<Vec<Claim<'a>>> {
        let indices = Vec::from_iter(doubted.iter().map(|claim| claim.index));
        let judgements =
            scheduler.second_opinions(&reference.engine, &mut reference.workers, &indices)?;
        let judged = doubted.into_iter().zip(judgements);
        let judged = Vec::from_iter(judged.filter_map(|(claim, it)| Some((claim, it?))));
        let lucky_kills =
            parallel::share(&mut reference.workers, &judged, |worker, (claim, it)| {
                chance::lucky_kill(&reference.engine, worker, claim, &it.verdict)
            })?;
        let mut overturned = Vec::new();
        for ((claim, judgement), lucky_kill) in judged.into_iter().zip(lucky_kills) {
            scheduler.tally.set_awaiting_last_runs(claim.index, false);
            let lucky_kill = lucky_kill.filter(|kill| !scheduler.health.is_flaky(&kill.test));
            if claim.kind == Kind::Survived {
                record.set_lucky_killer(claim.mutant, lucky_kill.clone().map(|kill| kill.test))?;
            }
            if let Some(kill) = lucky_kill {
                count_in(&mut self.counts, claim.kind);
                self.kills_by_chance += 1;
                self.findings.push(chance::finding(claim.mutant, &kill.test));
                if claim.kind == Kind::Survived {
                    scheduler.tally.overturn(claim.index, chance::as_killed(judgement, kill));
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
