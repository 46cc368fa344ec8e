//! Moves the standing results to today's code.

use std::collections::{BTreeMap, HashMap, HashSet};

use camino::Utf8Path;
use redden_model::{JudgedMutant, Mutant, Report};

use super::today::{Today, choices_of};
use crate::source::edited::{Version, pair_up_edited};
use crate::source::identity::{identities, pair_up};

/// A mutant that is gone takes its verdict with it.
pub(super) fn follow(standing: &mut Report, today: &Today<'_>) {
    let is_changed = |file: &Utf8Path| today.changed.contains(file);
    let touched = Vec::from_iter(standing.mutants.extract_if(.., |it| is_changed(&it.mutant.file)));
    let places = find_again(&touched, standing, today);
    let mut memory = standing.standing.take().unwrap_or_default();
    standing.sources.retain(|file, _| !is_changed(file));
    standing.ways_in.retain(|it| !is_changed(&it.place.file));
    standing.unmutated.retain(|it| !is_changed(&it.file));

    // All are taken out first, since an id of today may have been another mutant's.
    let mut settled = HashMap::<_, _>::from_iter(std::mem::take(&mut standing.settled));
    let known = Vec::from_iter(touched.iter().map(|JudgedMutant { mutant, .. }| {
        let id = &mutant.id;
        let choices = memory.others_listed_by.remove(id);
        (memory.history.remove(id), choices, standing.other_builds.remove(id), settled.remove(id))
    }));
    for ((mut entry, place), (history, choices, build, settlement)) in
        touched.into_iter().zip(places).zip(known)
    {
        let Some(Place { at, is_stale }) = place else { continue };
        entry.mutant = Mutant { mutator: entry.mutant.mutator, ..today.mutants[at].clone() };
        let Mutant { id, file, .. } = &entry.mutant;
        if let Some(mut history) = history {
            history.stale |= is_stale;
            memory.history.insert(id.clone(), history);
        }
        memory.others_listed_by.extend(choices.map(|it| (id.clone(), it)));
        standing.other_builds.extend(build.map(|it| (id.clone(), it)));
        if is_stale {
            entry.accepted = None;
        } else {
            settled.extend(settlement.map(|it| (id.clone(), it)));
        }
        standing.sources.entry(file.clone()).or_insert_with(|| today.texts[file].into());
        standing.mutants.push(entry);
    }
    standing.settled = Vec::from_iter(settled);
    standing.standing = Some(memory);
    super::overlay::tidy(standing);
}

#[derive(Clone, Copy)]
struct Place {
    /// Among today's mutants.
    at: usize,
    is_stale: bool,
}

/// By its id, or as the same edit of a function that has moved, or as a like edit of one that has
/// changed, in its place or elsewhere.
fn find_again(
    touched: &[JudgedMutant],
    standing: &Report,
    today: &Today<'_>,
) -> Vec<Option<Place>> {
    if touched.is_empty() {
        return Vec::new();
    }
    let before = Vec::from_iter(touched.iter().map(|it| &it.mutant));
    let now = Vec::from_iter(&today.mutants);
    let old_identities = identities(&before, |file| standing.sources.get(file).map(String::as_str));
    let new_identities = identities(&now, |file| today.texts.get(file).copied());
    let mut by_choice = BTreeMap::<_, Vec<usize>>::new();
    for (at, mutant) in before.iter().enumerate() {
        for choice in choices_of(standing, mutant) {
            by_choice.entry(choice).or_default().push(at);
        }
    }
    // The narrowest goes first, or a wider one might take the only heir that it has.
    let mut by_choice = Vec::from_iter(by_choice);
    by_choice
        .sort_by_cached_key(|&(choice, _)| (choice.is_none(), today.heirs(choice, false).len()));
    let mut old = Version {
        unpaired: Vec::new(),
        mutants: before,
        texts: standing.sources.iter().map(|(file, text)| (&**file, &**text)).collect(),
    };
    let mut new = Version {
        unpaired: Vec::new(),
        mutants: now,
        texts: today.texts.iter().map(|(file, &text)| (&**file, text)).collect(),
    };
    let mut places = vec![None; touched.len()];
    let mut taken = HashSet::new();
    for rule in [Rule::Id, Rule::Identity, Rule::LikeEdit, Rule::EditedFunction] {
        let is_a_guess = matches!(rule, Rule::LikeEdit | Rule::EditedFunction);
        for (choice, verdicts) in &by_choice {
            old.unpaired = verdicts.iter().copied().filter(|&at| places[at].is_none()).collect();
            new.unpaired = today.heirs(*choice, is_a_guess);
            new.unpaired.retain(|at| !taken.contains(at));
            let pair_by = |key: fn(&Mutant, &Option<String>) -> Option<String>| {
                let keys = |version: &Version<'_>, identities: &[Option<String>]| {
                    let unpaired = version.unpaired.iter();
                    Vec::from_iter(
                        unpaired.map(|&at| (at, key(version.mutants[at], &identities[at]))),
                    )
                };
                pair_up(keys(&old, &old_identities), keys(&new, &new_identities))
            };
            let pairs = match rule {
                Rule::Id => pair_by(|mutant, _| Some(mutant.id.to_string())),
                Rule::Identity => pair_by(|_, identity| identity.clone()),
                Rule::LikeEdit => pair_by(|mutant, _| {
                    let Mutant { file, function, original, replacement, .. } = mutant;
                    Some(format!("{:?}", (file, function, original, replacement)))
                }),
                Rule::EditedFunction => pair_up_edited(&old, &new),
            };
            for (from, at) in pairs {
                let is_stale = is_a_guess || old_identities[from] != new_identities[at];
                places[from] = Some(Place { at, is_stale });
                taken.insert(at);
            }
        }
    }
    places
}

#[derive(Clone, Copy)]
enum Rule {
    Id,
    Identity,
    LikeEdit,
    EditedFunction,
}
