//! In a process that stays warm, a red counts only if the same run is green with no mutant.

use super::test_list::{Batch, TestId, TestList};
use super::test_runner::RunOutcome;
use crate::error::Result;

/// Where a run begins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Start {
    /// The project's code is loaded already.
    Warm,
    /// The code is loaded anew, as it must be for a mutant that runs on import.
    Cold,
}

/// Whether an outcome can be believed. `mutant` says how the mutant's run began, and is `None` for a
/// run with no mutant. `is_green` runs a control: the same tests with no mutant.
pub(crate) fn is_borne_out(
    tests: &TestList,
    batch: &Batch,
    outcome: &RunOutcome,
    mutant: Option<Start>,
    mut is_green: impl FnMut(&Batch, Start) -> Result<bool>,
) -> Result<bool> {
    let reds = match outcome {
        RunOutcome::Red(reds) => &reds[..],
        RunOutcome::Aborted(red) => std::slice::from_ref(red),
        RunOutcome::FailsToLoad(_) => &[],
        RunOutcome::Green | RunOutcome::Unjudged(_) | RunOutcome::SetAside(_) => return Ok(true),
    };
    // With no mutant, a few tests may be red only for want of the others.
    let Some(start) = mutant else { return Ok(batch.tests.is_none()) };
    let red_tests: Option<Vec<_>> = reds.iter().map(|red| red.test).collect();
    let last_red = red_tests.and_then(|tests| tests.into_iter().max());
    // The control differs by the mutant alone, and need not go on after the last red.
    let control = match last_red {
        Some(last) if tests[batch.binary].is_divisible && start == Start::Warm => {
            let mut ran = tests.test_ids(batch);
            ran.retain(|&test| test <= last);
            Batch::only(batch.binary, ran)
        }
        _ => batch.clone(),
    };
    if is_green(&control, start)? {
        return Ok(true);
    }
    // A whole file also has tests that are in no list, such as those that are expected to fail.
    Ok(batch.tests.is_none() && control != *batch && is_green(batch, start)?)
}

/// The batch with every test that its file runs before one of its own.
pub(crate) fn with_earlier_tests(batch: &Batch) -> Batch {
    match batch.tests.as_ref().and_then(|tests| tests.last()) {
        Some(last) => Batch::only(batch.binary, (0..=last.0).map(TestId).collect()),
        None => batch.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::BinaryId;
    use crate::judge::fake::{binary, outcome, spell};

    /// `run` is `lib` for the whole file, or `a`. Each line of `controls` is a control that must be
    /// asked for, in this order, and whether it is green.
    #[track_caller]
    fn is_believed(run: &str, reply: &str, mutant: Option<Start>, controls: &str) -> bool {
        let tests = TestList(vec![binary("lib", "a b")]);
        let batch = Batch { binary: BinaryId(0), tests: (run == "a").then(|| vec![TestId(0)]) };
        let mut controls = controls.lines();
        let is_green = |batch: &Batch, start| {
            let (expected, reply) = controls.next().unwrap().split_once(" -> ").unwrap();
            assert_eq!(format!("{start:?} {}", spell(&tests, batch)), expected);
            Ok(reply == "green")
        };
        let outcome = outcome(&tests, &batch, reply);
        let is_believed = is_borne_out(&tests, &batch, &outcome, mutant, is_green).unwrap();
        assert_eq!(controls.next(), None);
        is_believed
    }

    #[test]
    fn green_needs_no_control() {
        assert!(is_believed("a", "green", Some(Start::Warm), ""));
    }

    #[test]
    fn a_control_has_the_same_tests_as_far_as_the_red_one() {
        let warm = Some(Start::Warm);
        assert!(is_believed("lib", "red a", warm, "Warm a -> green"));
        assert!(is_believed("lib", "red b", warm, "Warm a b -> green"));
        assert!(is_believed("lib", "spin b", warm, "Warm a b -> red\nWarm lib -> green"));
        assert!(!is_believed("lib", "red b", warm, "Warm a b -> red\nWarm lib -> red"));
        assert!(!is_believed("a", "red a", warm, "Warm a -> red"));
    }

    #[test]
    fn a_red_that_names_no_test_has_the_whole_run_as_its_control() {
        assert!(is_believed("lib", "red other", Some(Start::Warm), "Warm lib -> green"));
    }

    #[test]
    fn a_cold_run_has_a_cold_control() {
        let cold = Some(Start::Cold);
        assert!(!is_believed("lib", "red a", cold, "Cold lib -> red"));
        assert!(is_believed("lib", "red a", cold, "Cold lib -> green"));
    }

    #[test]
    fn a_killer_can_be_run_after_the_tests_before_it() {
        let tests = TestList(vec![binary("lib", "a b c d")]);
        let killer = Batch::only(BinaryId(0), vec![TestId(2)]);
        assert_eq!(spell(&tests, &with_earlier_tests(&killer)), "a b c");
    }

    #[test]
    fn with_no_mutant_only_a_whole_run_is_believed_to_be_red() {
        assert!(is_believed("lib", "red a", None, ""));
        assert!(!is_believed("a", "red a", None, ""));
    }
}
