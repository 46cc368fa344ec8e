//! Compares a report's survivors with those of an earlier one.

use std::collections::{HashMap, HashSet};

use redden_model::{JudgedMutant, Mutant, MutantId, Ratchet, Report, UntriedCause, Verdict, count};

use crate::Audit;
use crate::source::identity::{identities, pair_up};

/// A survivor that the audit's filters or mutators leave out is not gone.
pub(crate) fn ratchet_selected(audit: &Audit<'_>, report: &mut Report, earlier: &Report) {
    let mut listing = audit.catalog.listing();
    listing.retain(|mutator| !mutator.selected);
    ratchet(report, earlier, |mutant| {
        audit.selects(mutant) && !listing.iter().any(|it| it.name == mutant.mutator)
    });
    // Only a survivor is marked as accepted, and these have no verdict.
    if let Some(Ratchet { still_new, watched, .. }) = &mut report.ratchet {
        let accepted = still_new.extract_if(.., |id, _| audit.accepted.records.contains_key(id));
        watched.extend(accepted.map(|(id, _)| id));
    }
}

/// What an earlier report makes of a mutant, should it survive now.
#[derive(Clone, Copy, PartialEq)]
enum Past {
    Old,
    /// It had no verdict then, so nothing shows that a test was lost or that its code is new.
    Untried,
    /// It was a new survivor then.
    New,
    /// It was killed or accepted, or did not exist.
    Sound,
}

fn past_of(before: &JudgedMutant, earlier: &Report) -> Past {
    let id = &before.mutant.id;
    match (&before.judgement.verdict, &earlier.ratchet) {
        (Verdict::Survived { .. }, ratchet) if before.is_open() => {
            if ratchet.is_none() || before.old { Past::Old } else { Past::New }
        }
        (Verdict::Untried { .. } | Verdict::Inconclusive { .. }, ratchet) => match ratchet {
            Some(ratchet) if ratchet.still_new.contains_key(id) => Past::New,
            Some(ratchet) if ratchet.watched.contains(id) => Past::Sound,
            _ => Past::Untried,
        },
        // A lapsed acceptance must be looked at again, so what was accepted does not become old.
        _ => Past::Sound,
    }
}

/// The survivors that fail every run until they are killed or accepted.
pub(crate) fn new_in(earlier: &Report) -> impl Iterator<Item = &MutantId> {
    earlier.mutants.iter().filter(|it| past_of(it, earlier) == Past::New).map(|it| &it.mutant.id)
}

/// For each mutant of `report`, the same one in `earlier`, where its function may have had another
/// name or place.
fn counterparts<'e>(
    report: &Report,
    earlier: &'e Report,
    looked_for: impl Fn(&Mutant) -> bool,
) -> Vec<Option<&'e JudgedMutant>> {
    let by_id = HashMap::<_, _>::from_iter(earlier.mutants.iter().map(|it| (&it.mutant.id, it)));
    let mut found =
        Vec::from_iter(report.mutants.iter().map(|it| by_id.get(&it.mutant.id).copied()));
    let today = HashSet::<_>::from_iter(report.mutants.iter().map(|it| &it.mutant.id));
    let mut gone = Vec::from_iter(&earlier.mutants);
    gone.retain(|it| !today.contains(&it.mutant.id) && looked_for(&it.mutant));
    let arrived = Vec::from_iter((0..found.len()).filter(|&at| found[at].is_none()));
    if gone.is_empty() || arrived.is_empty() {
        return found;
    }
    let identities_in = |report: &Report, mutants: Vec<&Mutant>| {
        identities(&mutants, |file| report.sources.get(file).map(String::as_str))
    };
    let old = identities_in(earlier, gone.iter().map(|it| &it.mutant).collect());
    let new = identities_in(report, arrived.iter().map(|&at| &report.mutants[at].mutant).collect());
    for (before, at) in pair_up(gone.into_iter().zip(old), arrived.into_iter().zip(new)) {
        found[at] = Some(before);
    }
    found
}

/// Marks the survivors that are not new, and lists those of `earlier` that are now killed or gone.
/// `looked_for` says whether a mutant would be in `report` if it still existed.
pub(crate) fn ratchet(report: &mut Report, earlier: &Report, looked_for: impl Fn(&Mutant) -> bool) {
    let counterparts = counterparts(report, earlier, &looked_for);
    let unchanged =
        report.sources.iter().filter(|(file, text)| earlier.sources.get(*file) == Some(text));
    let unchanged = HashSet::<_>::from_iter(unchanged.map(|(file, _)| file));
    let mut ratchet = Ratchet::default();
    let mut is_killed_today = HashMap::new();
    let mut untried_before = 0;
    for (entry, before) in report.mutants.iter_mut().zip(counterparts) {
        let Mutant { id, name, file, .. } = &entry.mutant;
        let past = match before {
            Some(before) => past_of(before, earlier),
            None if earlier.ratchet.as_ref().is_some_and(|it| it.watched.contains(id)) => {
                Past::Sound
            }
            // The earlier run had other mutators or filters.
            None if unchanged.contains(file) => Past::Untried,
            None => Past::Sound,
        };
        let verdict = &entry.judgement.verdict;
        let is_killed =
            matches!(verdict, Verdict::KilledByTest { .. } | Verdict::KilledByCompiler { .. });
        is_killed_today.extend(before.map(|it| (&it.mutant.id, is_killed)));
        entry.old = verdict.is_survivor() && matches!(past, Past::Old | Past::Untried);
        untried_before += usize::from(entry.is_open() && past == Past::Untried);
        let is_owed = match verdict {
            Verdict::Inconclusive { .. } => true,
            Verdict::Untried { cause, .. } => {
                use UntriedCause::{NotBuilt, OtherShard, Skipped};
                !matches!(cause, NotBuilt | OtherShard | Skipped)
            }
            _ => continue,
        };
        if past == Past::New && is_owed {
            ratchet.still_new.insert(id.clone(), name.clone());
        } else if matches!(past, Past::New | Past::Sound) {
            ratchet.watched.insert(id.clone());
        }
    }
    for before in &earlier.mutants {
        let Mutant { id, name, .. } = &before.mutant;
        let has_survived =
            before.judgement.verdict.is_survivor() || past_of(before, earlier) == Past::New;
        if has_survived
            && is_killed_today.get(id).copied().unwrap_or_else(|| looked_for(&before.mutant))
        {
            ratchet.fixed.insert(id.clone(), name.clone());
        }
    }
    // A night with narrower filters must not make the next one forget.
    for before in earlier.mutants.iter().filter(|it| past_of(it, earlier) == Past::New) {
        if !is_killed_today.contains_key(&before.mutant.id) && !looked_for(&before.mutant) {
            ratchet.watched.insert(before.mutant.id.clone());
        }
    }
    if untried_before > 0 {
        let survivors = count(untried_before, "survivor");
        report
            .notes
            .push(format!("Counted as old, since the earlier report has no verdict: {survivors}."));
    }
    report.ratchet = Some(ratchet);
}

#[cfg(test)]
mod tests {
    use redden_model::{Acceptance, AcceptanceKind, UntriedCause};

    use super::*;
    use crate::tests::fixtures::{killed, report, survived};

    #[test]
    fn survivors_are_new_old_or_fixed_and_an_untried_one_is_none_of_these() {
        let untried = Verdict::untried(UntriedCause::Budget, "");
        let mut now = report([survived(), survived(), killed(), untried]);
        let earlier = report([vec![killed()], vec![survived(); 5]].concat());
        ratchet(&mut now, &earlier, |mutant| mutant.line == 5);
        let old: Vec<_> = now.mutants.iter().map(|entry| entry.old).collect();
        assert_eq!(old, [false, true, false, false]);
        let mut fixed: Vec<_> = now.ratchet.unwrap().fixed.into_values().collect();
        fixed.sort();
        assert_eq!(fixed, [2, 4].map(|at| earlier.mutants[at].mutant.name.clone()));
    }

    #[test]
    fn a_survivor_that_lost_its_acceptance_is_new() {
        let mut now = report([survived()]);
        let mut earlier = report([survived()]);
        earlier.mutants[0].accepted = Some(Acceptance {
            kind: AcceptanceKind::KnownGap,
            reason: "later".into(),
            guard: None,
        });
        ratchet(&mut now, &earlier, |_| true);
        assert!(!now.mutants[0].old);
    }

    /// One mutant's verdicts, night after night: `k` is killed, `s` survived and `u` untried. Gives
    /// the nights that fail with `X`.
    fn nights(verdicts: &str) -> String {
        let night = |letter| match letter {
            'k' => report([killed()]),
            's' => report([survived()]),
            _ => report([Verdict::untried(UntriedCause::Budget, "")]),
        };
        let mut letters = verdicts.chars();
        let mut earlier = night(letters.next().unwrap());
        let mut outcome = String::from(".");
        for letter in letters {
            let mut now = night(letter);
            ratchet(&mut now, &earlier, |_| true);
            outcome.push(if now.new_survivors() > 0 { 'X' } else { '.' });
            earlier = Report::from_json(&now.to_json()).unwrap();
        }
        outcome
    }

    #[test]
    fn a_new_survivor_fails_every_night_until_it_is_killed() {
        assert_eq!(nights("kssusk"), ".XXXX.");
        assert_eq!(nights("kuus"), "...X");
    }

    #[test]
    fn what_was_never_tried_or_was_old_is_not_new() {
        assert_eq!(nights("uuss"), "....");
        assert_eq!(nights("ssus"), "....");
    }

    #[test]
    fn what_was_already_killed_is_not_fixed() {
        let mut now = report([killed()]);
        ratchet(&mut now, &report([killed()]), |_| true);
        assert!(now.ratchet.unwrap().fixed.is_empty());
    }
}
