//! A test that seems to hang waits for the other quick tests.

use redden_model::{SurvivalCause, Verdict};

use crate::error::Error;
use crate::judge::fake::{POLICY, Script, binary, kill, spell_verdict};
use crate::judge::*;

/// The binaries of a plan, which runs each in one batch. `slow` is a costly test, `flaky` is flaky,
/// and a binary named `whole` or `command` cannot be parted.
fn play(binaries: &[&str], script: &str) -> Result<(Decision, Vec<bool>), Error> {
    let of = |tests: &&str| {
        let is_divisible = !["whole", "command"].contains(tests);
        let mut binary = Binary {
            is_divisible,
            has_unlisted_tests: *tests == "command",
            ..binary(tests, tests)
        };
        for case in binary.tests.iter_mut().filter(|case| case.name.as_str() == "slow") {
            case.cost.steps = 2_000_000;
        }
        binary
    };
    let tests = TestList(binaries.iter().map(of).collect());
    let batches = Vec::from_iter(tests.binaries().map(|(id, binary)| Batch {
        binary: id,
        tests: binary.is_divisible.then(|| binary.test_ids()),
    }));
    let survival = Verdict::survived(SurvivalCause::Reached);
    let plan = Plan { tests: &tests, reaching: batches.len(), batches, survival };
    let (mut runner, mut health) = (Script::new(&tests, script), TestHealth::default());
    health.mark_flaky(kill("flaky"));
    let decision = judge(&plan, &health, POLICY, &mut runner)?;
    runner.assert_done();
    Ok((decision, runner.options.iter().map(|how| how.limits.early.is_some()).collect()))
}

/// The verdict, and how many of the plan's batches it rests on.
#[track_caller]
fn verdict(binaries: &[&str], script: &str) -> (String, usize) {
    let (decision, _) = play(binaries, script).unwrap();
    (spell_verdict(&decision.verdict), decision.batches_run)
}

#[test]
fn one_quick_red_spares_the_wait() {
    let script = "a b c, to first red -> aside b\n c -> red c\n c -> red c";
    assert_eq!(verdict(&["a b c", "z"], script), ("killed-by-test/assertion by c".into(), 1));
    let script = "a -> aside a\n whole -> aside whole\n y -> green\n z -> red z\n z -> red z";
    let binaries = ["a", "whole", "flaky y", "z"];
    assert_eq!(verdict(&binaries, script), ("killed-by-test/assertion by z".into(), 4));
}

#[test]
fn without_a_quick_red_the_plan_goes_on_from_the_same_batch_with_its_full_limits() {
    let first = "a b, to first red -> aside a\n b -> green\n y -> green\n a b, to first red -> ";
    let binaries = ["a b", "y", "x slow", "z"];
    assert_eq!(
        verdict(&binaries, &format!("{first}spin a")),
        ("killed-by-test/hang by a".into(), 1)
    );
    let script = format!("{first}green\n y -> green\n x slow, to first red -> green\n z -> green");
    let (decision, ends_early) = play(&binaries, &script).unwrap();
    assert_eq!(spell_verdict(&decision.verdict), "survived/reached");
    assert_eq!(ends_early, [true, true, true, false, false, false, false]);
}

#[test]
fn a_batch_is_left_whole_if_the_test_that_hangs_is_unknown() {
    let script = "a b, to first red -> aside\n a b, to first red -> spin b";
    assert_eq!(verdict(&["a b"], script).0, "killed-by-test/hang by b");
}

#[test]
fn eight_tests_are_set_aside_at_most() {
    let binaries = ["a", "b", "c", "d", "e", "f", "g", "h", "i"];
    let script: String = binaries[..8].iter().map(|it| format!("{it} -> aside {it}\n")).collect();
    assert_eq!(verdict(&binaries, &format!("{script}a -> spin a")).0, "killed-by-test/hang by a");
}

#[test]
fn a_run_ends_early_only_if_it_is_quick_and_another_quick_test_is_at_hand() {
    for (binaries, asked, is_early) in [
        (&["a"][..], "a", false),
        (&["a b"], "a b, to first red", true),
        (&["a slow"], "a slow, to first red", false),
        (&["a", "slow", "b"], "a", false),
        (&["a", "whole"], "a", true),
        (&["a", "command"], "a", false),
    ] {
        let (_, ends_early) = play(binaries, &format!("{asked} -> spin a")).unwrap();
        assert_eq!(ends_early, [is_early], "{binaries:?}");
    }
}

#[test]
fn an_interruption_is_passed_on() {
    for script in [
        "a -> interrupted",
        "a -> aside a\n b -> interrupted",
        "a -> aside a\n b -> green\n a -> interrupted",
    ] {
        assert!(matches!(play(&["a", "b"], script), Err(Error::Interrupted)), "{script}");
    }
}
