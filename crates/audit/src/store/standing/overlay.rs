//! Lays a command's verdicts over the standing results, which are of the same code.

use std::collections::{BTreeSet, HashMap, HashSet};

use redden_model::{JudgedMutant, Report, UntriedCause, Verdict};

use super::{Origin, When};
use crate::audit::OWN_CHOICE;
use crate::select::sample::is_untried;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Taken {
    /// Even with no verdict, since it is a mutant of the project.
    Always,
    /// As `Always`, but other arguments for the tests may have left out its killer.
    UnlessItUndoesAKill,
    IfJudged,
    /// A replay with other flags says nothing against a verdict.
    IfJudgedInItsBuild,
    Never,
}

pub(super) fn lay_over(
    standing: &mut Report,
    newer: &Report,
    origin: Origin,
    taken: &dyn Fn(&JudgedMutant) -> Taken,
    when: &When,
) {
    if standing.build.is_none() || origin == Origin::Run {
        change_the_usual_build(standing, newer);
    }
    let mut memory = standing.standing.take().unwrap_or_default();
    if standing.mutants.is_empty() {
        memory.listed_by = BTreeSet::from_iter(newer.mutators.clone());
    }
    let ids = standing.mutants.iter().map(|it| it.mutant.id.clone());
    let mut places = HashMap::<_, _>::from_iter(ids.zip(0..));
    for entry in &newer.mutants {
        let id = &entry.mutant.id;
        let place = places.get(id).copied();
        let mut choices = place.map(|_| memory.choices_of(id).clone()).unwrap_or_default();
        if place.is_some() && choices.is_empty() && newer.mutators.is_some() {
            // The project's own mutators may have made it too. Their next whole run will tell.
            choices.insert(OWN_CHOICE.into());
        }
        choices.extend(newer.mutators.clone());
        memory.set_choices_of(id, choices);
        let builds = standing.build_of(id).zip(newer.build_of(id));
        let is_of_its_build = builds.is_none_or(|(old, new)| old.has_same_tests(new));
        let is_known_to_be_killed = || {
            place.is_some_and(|at| !standing.mutants[at].judgement.verdict.kills().is_empty())
                && memory.history.get(id).is_some_and(|it| !it.stale)
        };
        let is_taken = match taken(entry) {
            Taken::Never => false,
            Taken::UnlessItUndoesAKill
                if builds.is_some_and(|(old, new)| old.test_args != new.test_args)
                    && is_known_to_be_killed() =>
            {
                !entry.judgement.verdict.kills().is_empty()
            }
            Taken::Always | Taken::UnlessItUndoesAKill => {
                let is_due = builds.is_some_and(|(old, new)| old == new)
                    && memory.history.get(id).is_some_and(|it| it.stale);
                !entry.is_untried()
                    || place.is_none_or(|at| replaces(entry, &standing.mutants[at], is_due))
            }
            Taken::IfJudged => !entry.is_untried(),
            Taken::IfJudgedInItsBuild => !entry.is_untried() && is_of_its_build,
        };
        if !is_taken {
            continue;
        }
        let file = &entry.mutant.file;
        if !standing.sources.contains_key(file) {
            standing.sources.extend(newer.sources.get(file).map(|it| (file.clone(), it.clone())));
        }
        let own = JudgedMutant { old: false, ..entry.clone() };
        match place {
            Some(at) => standing.mutants[at] = own,
            None => {
                places.insert(id.clone(), standing.mutants.len());
                standing.mutants.push(own);
            }
        }
        if entry.is_untried() {
            memory.history.remove(id);
            continue;
        }
        standing.set_build_of(id, newer.build_of(id));
        let history = memory.history.entry(id.clone()).or_default();
        history.judged.clone_from(&when.time);
        history.stale = false;
        match entry.judgement.verdict {
            Verdict::Survived { .. } => {
                _ = history.first_seen.get_or_insert_with(|| when.moment.clone())
            }
            Verdict::Inconclusive { .. } => {}
            _ => history.first_seen = None,
        }
    }
    standing.standing = Some(memory);
    if origin == Origin::Run {
        standing.repository_folder.clone_from(&newer.repository_folder);
        if newer.complete {
            keep_named_tests(standing);
        }
    }
    add_the_rest(standing, newer);
    tidy(standing);
}

/// Whether a mutant that a run has not tried loses what was known of it. A stale verdict `is_due`
/// in a run with the build that gave it. If that no longer compiles its code, nothing will renew it.
fn replaces(untried: &JudgedMutant, known: &JudgedMutant, is_due: bool) -> bool {
    is_untried(untried, UntriedCause::Skipped)
        || is_untried(untried, UntriedCause::NotBuilt) && is_due
        || known.is_untried()
}

/// Only a verdict of another build than the usual one has to name its own.
fn change_the_usual_build(standing: &mut Report, newer: &Report) {
    if standing.build == newer.build {
        return;
    }
    let before = std::mem::replace(&mut standing.build, newer.build.clone());
    let tried = standing.mutants.iter().filter(|it| !it.is_untried());
    for id in Vec::from_iter(tried.map(|it| it.mutant.id.clone())) {
        let own = standing.other_builds.remove(&id);
        standing.set_build_of(&id, own.as_ref().or(before.as_ref()));
    }
}

/// A run brings its own list of tests. Any other test is needed only while a verdict names it.
fn keep_named_tests(standing: &mut Report) {
    let mut named = HashSet::new();
    for JudgedMutant { judgement, .. } in &standing.mutants {
        named.extend(&judgement.reached_by);
        named.extend(judgement.verdict.kills().iter().map(|kill| &kill.test));
    }
    standing.tests.retain(|test| named.contains(&test.name));
}

/// What advice needs besides the verdicts.
fn add_the_rest(standing: &mut Report, newer: &Report) {
    standing.advice.extend(newer.advice.clone());
    standing.setters.extend(newer.setters.clone());
    join(&mut standing.tests, &newer.tests, |it| it.name.clone());
    join(&mut standing.unmutated, &newer.unmutated, |it| (it.file.clone(), it.line));
    join(&mut standing.ways_in, &newer.ways_in, |it| (it.place.file.clone(), it.place.offset));
    join(&mut standing.packages, &newer.packages, |it| it.name.clone());
    join(&mut standing.settled, &newer.settled, |(id, _)| id.clone());
    join(&mut standing.possible_bugs, &newer.possible_bugs, |it| it.code.clone());
    join(&mut standing.uncalled, &newer.uncalled, |it| it.path.clone());
    standing.tests.sort();
}

/// The newer items replace those of the same keys.
fn join<T: Clone, Key: Ord>(items: &mut Vec<T>, newer: &[T], key: impl Fn(&T) -> Key) {
    let replaced = BTreeSet::from_iter(newer.iter().map(&key));
    items.retain(|it| !replaced.contains(&key(it)));
    items.extend_from_slice(newer);
}

/// Puts the mutants in order, counts them, and forgets what belongs to none.
pub(super) fn tidy(standing: &mut Report) {
    standing.mutants.sort_by(|one, other| {
        let (one, other) = (&one.mutant, &other.mutant);
        (one.file.as_str(), one.span.start).cmp(&(other.file.as_str(), other.span.start))
    });
    standing.count_verdicts();
    let places =
        HashMap::<_, usize>::from_iter(standing.mutants.iter().map(|it| &it.mutant.id).zip(0..));
    let files = HashSet::<_>::from_iter(standing.mutants.iter().map(|it| &it.mutant.file));
    standing.sources.retain(|file, _| files.contains(file));
    standing.other_builds.retain(|id, _| places.contains_key(id));
    standing.settled.retain(|(id, _)| places.contains_key(id));
    standing.settled.sort_by_key(|(id, _)| places[id]);
    if let Some(memory) = &mut standing.standing {
        memory.history.retain(|id, _| places.contains_key(id));
        memory.others_listed_by.retain(|id, _| places.contains_key(id));
    }
}
