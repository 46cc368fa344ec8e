//! Compares a report's survivors with those of an earlier one.

use std::collections::{BTreeSet, HashMap, HashSet};

use redden_model::{
    JudgedMutant, LeftOut, Mutant, MutantId, Ratchet, Report, UntriedCause, Verdict, count,
};

use crate::Audit;
use crate::source::edited::{Version, pair_up_edited};
use crate::source::identity::{identities, pair_up};

/// A survivor that the audit's filters or mutators leave out is not gone.
pub(crate) fn ratchet_selected(audit: &Audit<'_>, report: &mut Report, earlier: &Report) {
    let mut listing = audit.catalog.listing();
    listing.retain(|mutator| !mutator.selected);
    ratchet(report, earlier, &audit.accepted.ids(), |mutant| {
        audit.selects(mutant) && !listing.iter().any(|it| it.name == mutant.mutator)
    });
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

pub(crate) fn is_left_out(report: &Report, mutant: &Mutant) -> bool {
    let left_out = report.left_out.as_ref();
    left_out.is_some_and(|it| it.files.contains(&mutant.file) || it.mutants.contains(&mutant.id))
}

fn version_of(report: &Report, unpaired: Vec<usize>) -> Version<'_> {
    Version {
        mutants: report.mutants.iter().map(|it| &it.mutant).collect(),
        unpaired,
        texts: report.sources.iter().map(|(file, text)| (&**file, &**text)).collect(),
    }
}

/// For each mutant of `report`, the place of the same one in `earlier`, where its function may have
/// had another name or place. Only a mutant that was `looked_for` can have moved.
fn counterparts(report: &Report, earlier: &Report, looked_for: &[bool]) -> Vec<Option<usize>> {
    let ids = earlier.mutants.iter().map(|it| &it.mutant.id);
    let places = HashMap::<_, usize>::from_iter(ids.zip(0..));
    let mut found =
        Vec::from_iter(report.mutants.iter().map(|it| places.get(&it.mutant.id).copied()));
    let mut pair_by = |rule: fn(&Version<'_>, &Version<'_>) -> Vec<(usize, usize)>| {
        let taken = HashSet::<&usize>::from_iter(found.iter().flatten());
        let gone = (0..looked_for.len()).filter(|at| looked_for[*at] && !taken.contains(at));
        let old = version_of(earlier, gone.collect());
        let new = version_of(report, (0..found.len()).filter(|&at| found[at].is_none()).collect());
        if !old.unpaired.is_empty() && !new.unpaired.is_empty() {
            for (before, at) in rule(&old, &new) {
                found[at] = Some(before);
            }
        }
    };
    pair_by(pair_up_moved);
    pair_by(pair_up_edited);
    found
}

fn pair_up_moved(old: &Version<'_>, new: &Version<'_>) -> Vec<(usize, usize)> {
    let with_identities = |version: &Version<'_>| {
        let mutants = Vec::from_iter(version.unpaired.iter().map(|&at| version.mutants[at]));
        let found = identities(&mutants, |file| version.texts.get(file).copied());
        version.unpaired.clone().into_iter().zip(found)
    };
    pair_up(with_identities(old), with_identities(new))
}

/// Marks the survivors that are not new, and lists those of `earlier` that are now killed or gone.
/// `is_selected` says whether a mutant would be in `report` if it still existed. The `accepted` ids
/// are needed since a report marks only a survivor as accepted, and no mutant without a verdict.
pub(crate) fn ratchet(
    report: &mut Report,
    earlier: &Report,
    accepted: &BTreeSet<MutantId>,
    is_selected: impl Fn(&Mutant) -> bool,
) {
    let mutants = earlier.mutants.iter().map(|it| &it.mutant);
    let looked_for = Vec::from_iter(mutants.map(|it| is_selected(it) && !is_left_out(report, it)));
    let counterparts = counterparts(report, earlier, &looked_for);
    let unchanged =
        report.sources.iter().filter(|(file, text)| earlier.sources.get(*file) == Some(text));
    let unchanged = HashSet::<_>::from_iter(unchanged.map(|(file, _)| file));
    let mut ratchet = Ratchet::default();
    let mut is_killed_today = vec![None; earlier.mutants.len()];
    let mut untried_before = 0;
    for (entry, before) in report.mutants.iter_mut().zip(counterparts) {
        let Mutant { id, name, file, .. } = &entry.mutant;
        let past = match before {
            Some(at) => past_of(&earlier.mutants[at], earlier),
            None if earlier.ratchet.as_ref().is_some_and(|it| it.watched.contains(id)) => {
                Past::Sound
            }
            // The earlier run had other mutators or filters.
            None if unchanged.contains(file) || is_left_out(earlier, &entry.mutant) => {
                Past::Untried
            }
            None => Past::Sound,
        };
        let verdict = &entry.judgement.verdict;
        if let Some(at) = before {
            is_killed_today[at] = Some(verdict.is_killed());
        }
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
        if past == Past::New && is_owed && !accepted.contains(id) {
            ratchet.still_new.insert(id.clone(), name.clone());
        } else if matches!(past, Past::New | Past::Sound) {
            ratchet.watched.insert(id.clone());
        }
    }
    let mut forgiven = BTreeSet::new();
    for (at, before) in earlier.mutants.iter().enumerate() {
        let Mutant { id, name, .. } = &before.mutant;
        let past = past_of(before, earlier);
        let has_survived = before.judgement.verdict.is_survivor() || past == Past::New;
        if has_survived && is_killed_today[at].unwrap_or(looked_for[at]) {
            ratchet.fixed.insert(id.clone(), name.clone());
        }
        // A night with narrower filters must not make the next one forget.
        let is_passed_over = is_killed_today[at].is_none() && !looked_for[at];
        if is_passed_over && matches!(past, Past::New | Past::Sound) {
            ratchet.watched.insert(id.clone());
        } else if is_passed_over {
            forgiven.insert(id.clone());
        }
    }
    let entries = report.mutants.iter().chain(&earlier.mutants);
    let listed = HashSet::<_>::from_iter(entries.map(|it| &it.mutant.id));
    let is_unlisted = |id: &&MutantId| !listed.contains(id);
    // Nor must a second such night, or one with narrower mutators.
    let watched_before = earlier.ratchet.iter().flat_map(|it| &it.watched);
    ratchet.watched.extend(watched_before.filter(is_unlisted).cloned());
    if let Some(left_out) = report.left_out.take() {
        // A narrow night forgives only what the yardstick did, or code that it passes over would never be new.
        let before = earlier.left_out.clone().unwrap_or_default();
        forgiven.extend(before.mutants.iter().filter(is_unlisted).cloned());
        ratchet.watched.extend(left_out.mutants.difference(&forgiven).cloned());
        report.left_out =
            Some(LeftOut { files: &left_out.files & &before.files, mutants: forgiven });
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
        ratchet(&mut now, &earlier, &BTreeSet::new(), |mutant| mutant.line == 5);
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
        ratchet(&mut now, &earlier, &BTreeSet::new(), |_| true);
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
            ratchet(&mut now, &earlier, &BTreeSet::new(), |_| true);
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
    fn a_kill_is_remembered_through_nights_whose_mutators_do_not_make_it() {
        let mut earlier = report([killed()]);
        for _ in 0..3 {
            let mut narrow = Report { mutants: Vec::new(), ..report([killed()]) };
            narrow.sources.insert(earlier_file(), String::new());
            ratchet(&mut narrow, &earlier, &BTreeSet::new(), |_| false);
            earlier = narrow;
        }
        let mut now = report([survived()]);
        now.sources.insert(earlier_file(), String::new());
        ratchet(&mut now, &earlier, &BTreeSet::new(), |_| true);
        assert_eq!(now.new_survivors(), 1);
    }

    fn earlier_file() -> camino::Utf8PathBuf {
        report([killed()]).mutants.remove(0).mutant.file
    }

    #[test]
    fn what_was_already_killed_is_not_fixed() {
        let mut now = report([killed()]);
        ratchet(&mut now, &report([killed()]), &BTreeSet::new(), |_| true);
        assert!(now.ratchet.unwrap().fixed.is_empty());
    }
}
