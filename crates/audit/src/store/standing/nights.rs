//! Keeps the counts of each day, for the trend.

use std::collections::BTreeMap;

use camino::Utf8Path;
use redden_model::{Moment, Night, Report, Summary};

const MOST_NIGHTS: usize = 366;

/// Counts the files that `is_counted` picks. A later audit of one day replaces the earlier.
pub(super) fn add(standing: &mut Report, is_counted: impl Fn(&Utf8Path) -> bool, when: Moment) {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for entry in standing.mutants.iter().filter(|it| is_counted(&it.mutant.file)) {
        by_file.entry(&entry.mutant.file).or_default().push(&entry.judgement.verdict);
    }
    let nights = &mut standing.standing.get_or_insert_default().nights;
    nights.pop_if(|last| last.when.date == when.date);
    let before = BTreeMap::from_iter(nights.iter().flat_map(|night| &night.files));
    let summary = Summary::of(by_file.values().flatten().copied());
    // A file that is gone has no counts from now on.
    let mut files = BTreeMap::from_iter(before.keys().map(|&it| (it.clone(), Summary::default())));
    files.extend(by_file.into_iter().map(|(file, verdicts)| (file.clone(), Summary::of(verdicts))));
    files.retain(|file, counts| before.get(file) != Some(&&*counts));
    nights.push(Night { when, summary, files });
    if nights.len() > MOST_NIGHTS {
        let oldest = nights.remove(0);
        for (file, counts) in oldest.files {
            nights[0].files.entry(file).or_insert(counts);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::fixtures::{killed, report, survived};

    fn day(number: usize) -> Moment {
        Moment { date: number.to_string(), commit: None }
    }

    #[test]
    fn a_day_has_one_night_which_names_a_file_only_if_its_counts_have_changed() {
        let mut standing = report([survived()]);
        for (number, verdict) in [(1, killed()), (1, survived()), (2, survived()), (3, killed())] {
            standing.mutants[0].judgement.verdict = verdict;
            add(&mut standing, |_| true, day(number));
        }
        let nights = standing.standing.unwrap().nights;
        let counts = Vec::from_iter(nights.iter().map(|it| (it.summary.survived, it.files.len())));
        assert_eq!(counts, [(1, 1), (1, 0), (0, 1)]);
    }

    #[test]
    fn the_oldest_night_hands_its_files_on_when_it_is_dropped() {
        let mut standing = report([survived()]);
        for number in 0..=MOST_NIGHTS {
            add(&mut standing, |_| true, day(number));
        }
        let nights = standing.standing.unwrap().nights;
        assert_eq!(
            (nights.len(), &nights[0].when, nights[0].files.len()),
            (MOST_NIGHTS, &day(1), 1)
        );
    }
}
