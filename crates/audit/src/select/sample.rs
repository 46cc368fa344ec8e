//! Draws the part of the candidates that a sample tries.

use std::collections::HashMap;
use std::num::NonZeroUsize;

use redden_model::{JudgedMutant, UntriedCause, Verdict};
use redden_mutators::Candidate;

use crate::store::digest::digest;

/// Marks what is not drawn. A mutant's lot depends on the seed and its id alone, so a larger
/// sample holds a smaller one, and an edit elsewhere hardly changes who is drawn.
pub(crate) fn draw(
    candidates: &mut [Candidate],
    total: Option<NonZeroUsize>,
    per_file: Option<NonZeroUsize>,
    seed: u64,
) {
    if total.is_none() && per_file.is_none() {
        return;
    }
    let [total, per_file] = [total, per_file].map(|limit| limit.map_or(usize::MAX, usize::from));
    let seed = seed.to_string();
    let mut open: Vec<_> = (candidates.iter_mut().filter(|it| it.verdict.is_none())).collect();
    open.sort_by_cached_key(|it| digest([seed.as_str(), it.mutant.id.as_str()]));

    let mut drawn = 0;
    let mut drawn_in_file = HashMap::new();
    for Candidate { mutant, verdict } in open {
        let in_file: &mut usize = drawn_in_file.entry(&mutant.file).or_default();
        let left_out = |flag, limit| format!("--{flag} {limit} --seed {seed}");
        let reason = if *in_file == per_file {
            left_out("per-file", per_file)
        } else if drawn == total {
            left_out("sample", total)
        } else {
            drawn += 1;
            *in_file += 1;
            continue;
        };
        *verdict = Some(Verdict::untried(UntriedCause::SampledOut, reason));
    }
}

/// The line that says that a report is of a sample, if it is.
pub(crate) fn note(entries: &[JudgedMutant], seed: u64) -> Option<String> {
    let is_left_out = |it: &&JudgedMutant| is_untried(it, UntriedCause::SampledOut);
    let left_out = entries.iter().filter(is_left_out).count();
    let all = entries.len();
    (left_out > 0).then(|| {
        format!("This is a sample, drawn with seed {seed}: {left_out} of {all} were not tried.")
    })
}

pub(crate) fn is_untried(entry: &JudgedMutant, wanted: UntriedCause) -> bool {
    matches!(entry.judgement.verdict, Verdict::Untried { cause, .. } if cause == wanted)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::fixtures::{candidates, killed, report};

    fn drawn(total: usize, per_file: usize, seed: u64) -> Vec<String> {
        let mut all = [candidates("a.rs", 30), candidates("b.rs", 2)].concat();
        all[0].verdict = Some(killed());
        draw(&mut all, NonZeroUsize::new(total), NonZeroUsize::new(per_file), seed);
        assert_eq!(all[0].verdict, Some(killed()));
        all.retain(|it| it.verdict.is_none());
        all.into_iter().map(|it| it.mutant.name).collect()
    }

    #[test]
    fn both_limits_hold_and_are_filled() {
        assert_eq!(drawn(0, 0, 0).len(), 31);
        assert_eq!(drawn(7, 0, 0).len(), 7);
        assert_eq!(drawn(99, 0, 0).len(), 31);
        assert_eq!(drawn(0, 3, 0).len(), 3 + 2);
        assert_eq!(drawn(4, 3, 0).len(), 4);
    }

    #[test]
    fn a_seed_repeats_and_a_larger_sample_holds_a_smaller() {
        assert_ne!(drawn(5, 0, 1), drawn(5, 0, 2));
        let larger = drawn(9, 0, 1);
        assert!(drawn(5, 0, 1).iter().all(|name| larger.contains(name)));
    }

    #[test]
    fn only_a_sample_is_called_one() {
        let untried = |cause| Verdict::untried(cause, "");
        let entries =
            report([untried(UntriedCause::Budget), untried(UntriedCause::SampledOut)]).mutants;
        assert_eq!(note(&entries[..1], 4), None);
        assert_eq!(
            note(&entries, 4).unwrap(),
            "This is a sample, drawn with seed 4: 1 of 2 were not tried."
        );
    }

    #[test]
    fn what_is_left_out_names_the_flags_that_did_it() {
        for (total, per_file, flag) in [(1, 0, "--sample"), (0, 1, "--per-file")] {
            let mut all = candidates("a.rs", 2);
            draw(&mut all, NonZeroUsize::new(total), NonZeroUsize::new(per_file), 7);
            let expected = Verdict::untried(UntriedCause::SampledOut, format!("{flag} 1 --seed 7"));
            assert_eq!(all.into_iter().find_map(|it| it.verdict), Some(expected));
        }
    }
}
