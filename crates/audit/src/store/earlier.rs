//! The survivors of earlier runs that the last report does not cover, for `show` and `replay`.
//!
//! They are kept as one more report, which holds all the mutants of each file that has any.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{JudgedMutant, Report};

use super::ownership::{EARLIER, EARLIER_COMMAND};
use crate::{Audit, Error, Results, read_report};

/// `None` if that folder of results has none.
pub fn read_earlier(folder: &Utf8Path) -> Option<Report> {
    read_report(&folder.join(EARLIER)).ok()
}

/// To be called before `new` replaces the `last` report.
pub(crate) fn keep(
    audit: &Audit<'_>,
    results: &Results,
    last: Option<Report>,
    new: &Report,
) -> Result<(), Error> {
    let last = last.filter(|it| it.command == "run");
    let Some(mut kept) =
        [read_earlier(results.folder()), last].into_iter().flatten().reduce(lay_over)
    else {
        return Ok(());
    };
    let judged = renew(&mut kept, new);
    let is_unchanged = |file: &Utf8PathBuf| {
        audit.project.text_of(file).map(|now| kept.sources.get(file).is_some_and(|it| it == now))
    };
    let unchanged = BTreeMap::from_iter(kept.sources.keys().map(|it| (it, is_unchanged(it))));
    // A run that selects a mutant of a changed file, and does not have it, shows that it is gone.
    let may_be_there = |entry: &JudgedMutant| {
        let is_unchanged = unchanged.get(&entry.mutant.file).copied().flatten();
        is_unchanged.is_some_and(|it| it || new.command != "run" || !audit.selects(&entry.mutant))
    };
    let mut is_there = Vec::from_iter(kept.mutants.iter().map(may_be_there)).into_iter();
    let is_needed = |(at, entry): &(usize, &JudgedMutant)| {
        // `replay` takes no survivors from a gate's report.
        let is_covered = judged.contains(at) && new.gate.is_none();
        entry.judgement.verdict.is_survivor() && !is_covered && may_be_there(entry)
    };
    let needed = kept.mutants.iter().enumerate().filter(is_needed);
    let files = BTreeSet::from_iter(needed.map(|(_, it)| it.mutant.file.clone()));
    kept.mutants.retain(|it| is_there.next() == Some(true) && files.contains(&it.mutant.file));
    kept.sources.retain(|file, _| files.contains(file));
    let ids = BTreeSet::from_iter(kept.mutants.iter().map(|it| &it.mutant.id));
    kept.other_builds.retain(|id, _| ids.contains(id));
    kept.count_verdicts();
    kept.findings = Vec::new();
    kept.notes = Vec::new();
    kept.ratchet = None;
    kept.shard = None;
    kept.command = EARLIER_COMMAND.into();
    match files.is_empty() {
        true => results.remove(EARLIER),
        false => results.write_earlier(&kept),
    }
}

/// Takes over the verdicts that `newer` has, and gives the places of those mutants.
fn renew(older: &mut Report, newer: &Report) -> BTreeSet<usize> {
    let tried = newer.mutants.iter().filter(|it| !it.is_untried());
    let tried = HashMap::<_, _>::from_iter(tried.map(|it| (&it.mutant.id, it)));
    let mut renewed = BTreeSet::new();
    for (at, entry) in older.mutants.iter_mut().enumerate() {
        if let Some(new) = tried.get(&entry.mutant.id) {
            entry.judgement = new.judgement.clone();
            entry.accepted = new.accepted.clone();
            renewed.insert(at);
        }
    }
    for &at in &renewed {
        let id = older.mutants[at].mutant.id.clone();
        older.set_build_of(&id, newer.build_of(&id));
    }
    renewed
}

/// A report has one text for each file, so each file's mutants come from whichever has more of them.
fn lay_over(mut older: Report, mut newer: Report) -> Report {
    renew(&mut older, &newer);
    let mut lead = BTreeMap::<Utf8PathBuf, isize>::new();
    for (report, step) in [(&older, 1), (&newer, -1)] {
        let tried = report.mutants.iter().filter(|it| !it.is_untried());
        for entry in tried {
            *lead.entry(entry.mutant.file.clone()).or_default() += step;
        }
    }
    let is_older = |file: &Utf8Path| lead.get(file).is_some_and(|&it| it > 0);
    let is_same = |file: &Utf8Path| older.sources.get(file) == newer.sources.get(file);
    let known = BTreeSet::from_iter(older.mutants.iter().map(|it| it.mutant.id.clone()));
    let takes_older = |file: &Utf8Path| is_older(file) || is_same(file);
    older.mutants.retain(|it| takes_older(&it.mutant.file));
    newer.mutants.retain(|it| match is_same(&it.mutant.file) {
        true => !known.contains(&it.mutant.id),
        false => !is_older(&it.mutant.file),
    });
    for id in older.mutants.iter().map(|it| &it.mutant.id) {
        newer.set_build_of(id, older.build_of(id));
    }
    newer.mutants.extend(older.mutants);
    newer
        .mutants
        .sort_by(|a, b| (&a.mutant.file, a.mutant.span).cmp(&(&b.mutant.file, b.mutant.span)));
    newer.sources.extend(older.sources.into_iter().filter(|(file, _)| is_older(file)));
    newer.advice.extend(older.advice);
    newer.tests.extend(older.tests);
    newer.tests.sort();
    newer.tests.dedup();
    join(&mut newer.unmutated, older.unmutated, |it| (it.file.clone(), it.line));
    join(&mut newer.ways_in, older.ways_in, |it| (it.place.file.clone(), it.place.offset));
    join(&mut newer.packages, older.packages, |it| it.name.clone());
    join(&mut newer.settled, older.settled, |(id, _)| id.clone());
    join(&mut newer.possible_bugs, older.possible_bugs, |it| it.code.clone());
    join(&mut newer.uncalled, older.uncalled, |it| it.path.clone());
    newer.setters = older.setters.into_iter().chain(newer.setters).collect();
    newer
}

/// Adds those of the older items whose key no newer one has.
fn join<T, Key: Ord>(newer: &mut Vec<T>, older: Vec<T>, key: impl Fn(&T) -> Key) {
    let known = BTreeSet::from_iter(newer.iter().map(&key));
    newer.extend(older.into_iter().filter(|it| !known.contains(&key(it))));
}
