//! Judges several mutants again, with the survivors whose verdicts a new test for them may change.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use redden_model::{
    EngineKind, JudgedMutant, KillCause, Mutant, MutantId, Report, Summary, Verdict,
};
use redden_mutators::Candidate;
use redden_project::settings::Engine;

use super::replay::{gone, is_gone, locate_all};
use crate::follow_up::FollowUp;
use crate::judge::entry;
use crate::select::discover::of_today;
use crate::source::code;
use crate::{Audit, Error, Judged, Status};

/// A replay waits so many times longer than a run, to tell a slow mutant from one that hangs.
const TIME_FACTOR: f64 = 10.0;

#[derive(Debug, Clone, Default)]
pub struct ReplayRequest {
    /// Starts of ids.
    pub ids: Vec<String>,
    /// Also every survivor that nobody has accepted, and that the audit's filters select.
    pub takes_survivors: bool,
}

#[derive(Debug, Clone)]
pub struct Replayed {
    /// It holds all that were judged.
    pub report: Rc<Report>,
    /// Those that were asked for.
    pub named: BTreeSet<MutantId>,
    /// The rest of their entries, and other unreached survivors that a test now reaches.
    pub related: BTreeSet<MutantId>,
}

impl Replayed {
    /// It goes by the mutants that were asked for alone.
    pub fn status(&self) -> Status {
        let named = self.report.mutants.iter().filter(|it| self.named.contains(&it.mutant.id));
        Status::of_replayed(&Summary::of(named.map(|it| &it.judgement.verdict)))
    }
}

/// Judges these mutants now, with the rest of their entries and the survivors that no test had
/// reached. `reports` has the last one first.
pub(crate) fn replay_all(
    audit: &Audit<'_>,
    request: &ReplayRequest,
    reports: &[&Report],
) -> Result<Replayed, Error> {
    let mut candidates = locate_all(audit, &request.ids, reports)?;
    let by_id = BTreeSet::from_iter(candidates.keys().cloned());
    let survivors = open_survivors(reports);
    let mut named = by_id.clone();
    let selected =
        survivors.iter().filter(|it| request.takes_survivors && audit.passes_filters(&it.mutant));
    named.extend(selected.map(|it| it.mutant.id.clone()));
    if request.takes_survivors && named == by_id {
        check_emptiness(audit, reports)?;
    }
    // The plain engine builds for each mutant, and knows no causes.
    let is_woven = audit.settings.engine == Engine::Woven;
    let mut related = if is_woven { rest_of_entries(reports, &by_id) } else { BTreeSet::new() };
    let follow_up = &FollowUp::new(audit, reports);
    let named_survivors = survivors.iter().map(|it| &it.mutant).filter(|it| named.contains(&it.id));
    let mut builds = Vec::new();
    for mutant in candidates.values().map(|it| &it.mutant).chain(named_survivors) {
        let build = follow_up.build_for(mutant)?;
        if !builds.contains(&build) {
            builds.push(build);
        }
    }
    let is_built =
        |it: &JudgedMutant| follow_up.build_for(&it.mutant).is_ok_and(|it| builds.contains(&it));
    // Any new test may reach these, and they cost nothing to judge while none does.
    let is_cheap = |it: &JudgedMutant| {
        it.is_unreached() && it.judgement.engine == Some(EngineKind::Woven) && is_built(it)
    };
    let is_wanted = |it: &&JudgedMutant| {
        let id = &it.mutant.id;
        is_woven && is_cheap(it) || named.contains(id) || related.contains(id)
    };
    let (others, mut constants): (Vec<_>, Vec<_>) =
        survivors.into_iter().filter(|it| !by_id.contains(&it.mutant.id)).partition(is_wanted);
    constants.retain(|it| is_woven && it.is_unreached() && is_built(it));
    candidates.extend(find_again(audit, &others)?);
    let missing = others.iter().filter(|it| !candidates.contains_key(&it.mutant.id));
    let missing = Vec::from_iter(missing.map(|it| entry(it.mutant.clone(), gone().into())));

    let waits_long = candidates.len() == by_id.len();
    let mut judged = judge(follow_up, candidates.into_values().collect(), waits_long)?;
    if !waits_long {
        wait_longer_for_hangs(follow_up, &by_id, &mut judged)?;
    }
    judge_constants_now_read(audit, follow_up, &constants, &mut judged)?;
    let mut report = audit.report("replay", judged);
    report.mutants.extend(missing);
    let was_gone =
        BTreeSet::from_iter(others.iter().filter(|it| is_gone(it)).map(|it| &it.mutant.id));
    report.mutants.retain(|it| match it.judgement.verdict {
        _ if by_id.contains(&it.mutant.id) => true,
        _ if is_gone(it) => !was_gone.contains(&it.mutant.id),
        Verdict::Untried { .. } => named.contains(&it.mutant.id),
        _ => true,
    });
    report.count_verdicts();
    follow_up.record_builds(&mut report)?;
    let counts = |it: &&JudgedMutant| it.accepted.is_none() && named.contains(&it.mutant.id);
    let named = report.mutants.iter().filter(counts).map(|it| it.mutant.id.clone());
    let named = BTreeSet::from_iter(named.chain(by_id));
    let changed = report.mutants.iter().filter(|it| !it.is_unreached());
    related.extend(changed.map(|it| it.mutant.id.clone()));
    Ok(Replayed { related: &related - &named, named, report: Rc::new(report) })
}

/// To have no survivor to replay is good news, unless it comes from a mistake.
fn check_emptiness(audit: &Audit<'_>, reports: &[&Report]) -> Result<(), Error> {
    let entries = amendable(reports).flat_map(|it| &it.mutants);
    let of_runs = HashSet::<_>::from_iter(entries.map(|it| &it.mutant.id));
    let is_the_gate_s_own = |it: &JudgedMutant| it.is_open() && !of_runs.contains(&it.mutant.id);
    if reports
        .first()
        .is_some_and(|last| last.gate.is_some() && last.mutants.iter().any(is_the_gate_s_own))
    {
        return Err(Error::Usage(
            "--survivors takes those of a run, and the last report is a gate's; \
             give their ids, or run the gate again"
                .into(),
        ));
    }
    audit.discover().map(drop)
}

/// An unread constant takes a build to judge, so it waits until code that names it is reached.
fn judge_constants_now_read(
    audit: &Audit<'_>,
    follow_up: &FollowUp<'_>,
    constants: &[&JudgedMutant],
    judged: &mut Judged,
) -> Result<(), Error> {
    let mut waiting = Vec::from_iter(find_again(audit, constants)?.into_values());
    let files = code::read(audit.project, |_, _| !waiting.is_empty());
    let holder = |mutant: &Mutant| {
        let anatomy = &files.get(&*mutant.file)?.anatomy;
        Some((anatomy, anatomy.item_at(mutant.span)?))
    };
    while !judged.interrupted {
        let run = judged.entries.iter().filter(|it| it.is_tested() && !it.is_unreached());
        let tokens =
            run.filter_map(|it| holder(&it.mutant)).flat_map(|(it, item)| it.tokens_in(item.body));
        let words = HashSet::<&str>::from_iter(tokens.map(|it| &*it.text));
        let is_named =
            |it: &mut Candidate| holder(&it.mutant).is_some_and(|it| words.contains(it.1.name()));
        let read = Vec::from_iter(waiting.extract_if(.., is_named));
        if read.is_empty() {
            break;
        }
        let more = judge(follow_up, read, false)?;
        judged.entries.extend(more.entries);
        judged.interrupted |= more.interrupted;
    }
    Ok(())
}

/// A gate's report is never amended, so only what is named is judged for it.
fn amendable<'r>(reports: &[&'r Report]) -> impl Iterator<Item = &'r Report> {
    reports.iter().copied().filter(|it| it.gate.is_none())
}

pub(super) fn open_survivors<'r>(reports: &[&'r Report]) -> Vec<&'r JudgedMutant> {
    let mut seen = HashSet::new();
    let mut all = Vec::new();
    // Code that was gone at the last replay may be back.
    let tried = |it: &&JudgedMutant| !it.is_untried() || is_gone(it);
    for entry in amendable(reports).flat_map(|it| &it.mutants).filter(tried) {
        if seen.insert(&entry.mutant.id) && (entry.is_open() || is_gone(entry)) {
            all.push(entry);
        }
    }
    all
}

pub(super) fn rest_of_entries(reports: &[&Report], ids: &BTreeSet<MutantId>) -> BTreeSet<MutantId> {
    let is_named = |it: &JudgedMutant| it.is_open() && ids.contains(&it.mutant.id);
    let reports = amendable(reports).filter(|it| it.mutants.iter().any(is_named));
    let gaps =
        reports.flat_map(redden_gaps::gaps).filter(|it| it.entries.iter().any(|it| is_named(it)));
    gaps.flat_map(|it| it.entries).map(|it| it.mutant.id.clone()).collect()
}

/// Each as it is in today's sources, unless it is gone.
fn find_again(
    audit: &Audit<'_>,
    survivors: &[&JudgedMutant],
) -> Result<BTreeMap<MutantId, Candidate>, Error> {
    of_today(audit, survivors.iter().map(|it| (&it.mutant.id, &it.mutant.file)))
}

fn judge(
    follow_up: &FollowUp<'_>,
    mut candidates: Vec<Candidate>,
    waits_long: bool,
) -> Result<Judged, Error> {
    candidates
        .sort_by(|a, b| (&a.mutant.file, a.mutant.span).cmp(&(&b.mutant.file, b.mutant.span)));
    follow_up.judge(candidates, if waits_long { TIME_FACTOR } else { 1.0 })
}

/// Only a mutant that is named by its id is worth that wait.
fn wait_longer_for_hangs(
    follow_up: &FollowUp<'_>,
    ids: &BTreeSet<MutantId>,
    judged: &mut Judged,
) -> Result<(), Error> {
    let hangs = |it: &mut JudgedMutant| {
        let is_hang =
            matches!(it.judgement.verdict, Verdict::KilledByTest { cause: KillCause::Hang, .. });
        is_hang && ids.contains(&it.mutant.id)
    };
    let again = judged
        .entries
        .extract_if(.., hangs)
        .map(|it| Candidate { mutant: it.mutant, verdict: None });
    let again = Vec::from_iter(again);
    if !again.is_empty() {
        let second = judge(follow_up, again, true)?;
        judged.entries.extend(second.entries);
        judged.interrupted |= second.interrupted;
    }
    Ok(())
}
