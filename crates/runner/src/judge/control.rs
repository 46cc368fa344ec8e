//! In a process that stays warm, a red counts only if the same run is green with no mutant.

use super::test_list::{Batch, TestList};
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
    let is_whole = batch.tests.is_none();
    // With no mutant, a few tests may be red only for want of the others.
    let Some(start) = mutant else { return Ok(is_whole) };
    let whole = Batch::whole(batch.binary);
    if start == Start::Cold && !is_green(&whole, Start::Cold)? {
        return Ok(false);
    }
    let red_tests: Option<Vec<_>> = reds.iter().map(|red| red.test).collect();
    if let Some(red_tests) = red_tests
        && tests[batch.binary].is_divisible
        && is_green(&Batch::only(batch.binary, red_tests), Start::Warm)?
    {
        return Ok(true);
    }
    Ok(is_whole && is_green(&whole, Start::Warm)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::fake::{binary, outcome, spell};
    use crate::judge::{BinaryId, TestId};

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
    fn a_red_test_must_be_green_alone_or_else_its_whole_run_must() {
        let warm = Some(Start::Warm);
        assert!(is_believed("lib", "red b", warm, "Warm b -> green"));
        assert!(is_believed("lib", "spin b", warm, "Warm b -> red\nWarm lib -> green"));
        assert!(!is_believed("lib", "red b", warm, "Warm b -> red\nWarm lib -> red"));
        assert!(!is_believed("a", "red a", warm, "Warm a -> red"));
    }

    #[test]
    fn a_red_that_names_no_test_has_the_whole_run_as_its_control() {
        assert!(is_believed("lib", "red other", Some(Start::Warm), "Warm lib -> green"));
    }

    #[test]
    fn a_cold_run_has_a_cold_control_first() {
        let cold = Some(Start::Cold);
        assert!(!is_believed("lib", "red a", cold, "Cold lib -> red"));
        assert!(is_believed("lib", "red a", cold, "Cold lib -> green\nWarm a -> green"));
    }

    #[test]
    fn with_no_mutant_only_a_whole_run_is_believed_to_be_red() {
        assert!(is_believed("lib", "red a", None, ""));
        assert!(!is_believed("a", "red a", None, ""));
    }
}
