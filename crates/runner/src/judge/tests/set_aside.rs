//! A test that seems to hang waits for the other quick tests.

use redden_model::{SurvivalCause, Verdict};

use crate::error::Error;
use crate::judge::fake::{POLICY, Script, binary, kill, spell_verdict};
use crate::judge::*;

/// A plan runs each of these in one batch. `slow` is a costly test, `busy` one that is nearly so,
/// and `flaky` is flaky. A binary with a test named `whole` or `command` cannot be parted.
fn binary_of(tests: &&str) -> Binary {
    let mut binary = binary(tests, tests);
    binary.has_unlisted_tests = tests.contains("command");
    binary.is_divisible = !binary.has_unlisted_tests && !tests.contains("whole");
    for case in &mut binary.tests {
        case.cost.steps = match case.name.as_str() {
            "slow" => 2_000_000,
            "busy" => 1_000_000,
            _ => 0,
        };
    }
    binary.cost = binary.tests.iter().map(|case| case.cost).sum();
    binary
}

/// Also gives, for each run, whether it could end early.
fn play(binaries: &[&str], script: &str) -> Result<(Decision, Vec<bool>), Error> {
    play_by(POLICY, binaries, script)
}

fn play_by(
    policy: Policy,
    binaries: &[&str],
    script: &str,
) -> Result<(Decision, Vec<bool>), Error> {
    let tests = TestList(binaries.iter().map(binary_of).collect());
    let batches = Vec::from_iter(tests.binaries().map(|(id, binary)| Batch {
        binary: id,
        tests: binary.is_divisible.then(|| binary.test_ids()),
    }));
    let survival = Verdict::survived(SurvivalCause::Reached);
    let plan = Plan { tests: &tests, reaching: batches.len(), batches, survival };
    let mut runner = Script::new(&tests, script);
    let mut health = TestHealth::default();
    health.mark_flaky(kill("flaky"));
    let decision = judge(&plan, &health, policy, &mut runner)?;
    runner.assert_done();
    Ok((decision, runner.options.iter().map(|how| how.limits.early.is_some()).collect()))
}

/// The verdict, and how many runs it took.
#[track_caller]
fn verdict(binaries: &[&str], script: &str) -> (String, usize) {
    let (decision, _) = play(binaries, script).unwrap();
    (spell_verdict(&decision.verdict), decision.runs.len())
}

#[test]
fn one_quick_red_spares_the_wait() {
    let script = "a b c, to first red -> aside b\n c -> red c\n c -> red c";
    assert_eq!(verdict(&["a b c", "z"], script), ("killed-by-test/assertion by c".into(), 3));
    let script = "a -> aside a\n whole -> aside whole\n y -> green\n z -> red z\n z -> red z";
    let binaries = ["a", "whole", "flaky y", "z"];
    assert_eq!(verdict(&binaries, script), ("killed-by-test/assertion by z".into(), 5));
}

#[test]
fn without_a_quick_red_the_suspect_gets_its_full_limits_and_then_its_batch_does() {
    let first = "a b, to first red -> aside a\n b -> green\n y -> green\n a -> ";
    let binaries = ["a b", "y", "x slow", "z"];
    let (decision, _) = play(&binaries, &format!("{first}spin a")).unwrap();
    assert_eq!(spell_verdict(&decision.verdict), "killed-by-test/hang by a");
    let alone = Batch::only(BinaryId(0), vec![TestId(0)]);
    let last_run = decision.runs.last().unwrap();
    assert_eq!((&last_run.batch, &last_run.sites[..]), (&alone, &[SiteId(4)][..]));
    let first = format!("{first}green\n a b, to first red -> ");
    assert_eq!(verdict(&binaries, &format!("{first}spin b")).0, "killed-by-test/hang by b");
    let script = format!("{first}green\n y -> green\n x slow, to first red -> green\n z -> green");
    let (decision, ends_early) = play(&binaries, &script).unwrap();
    assert_eq!(spell_verdict(&decision.verdict), "survived/reached");
    assert_eq!(ends_early, [true, true, true, false, false, false, false, false]);
}

#[test]
fn a_batch_is_left_whole_if_the_test_that_hangs_is_unknown() {
    let script = "a b, to first red -> aside\n a b, to first red -> spin b";
    assert_eq!(verdict(&["a b"], script).0, "killed-by-test/hang by b");
}

#[test]
fn a_batch_goes_on_after_each_test_that_is_set_aside_unless_it_cannot_be_parted() {
    let script =
        "a b c, to first red -> aside a\n b c, to first red -> aside b\n c -> red c\n c -> red c";
    assert_eq!(verdict(&["a b c"], script).0, "killed-by-test/assertion by c");
    let script = "whole x -> aside whole\n z -> red z\n z -> red z";
    assert_eq!(verdict(&["whole x", "z"], script).0, "killed-by-test/assertion by z");
}

#[test]
fn the_other_tests_come_first_only_once_and_not_where_every_killer_is_wanted() {
    let rest = "y z, to first red -> green";
    let script = format!("a -> aside a\n {rest}\n a -> green\n {rest}");
    assert_eq!(play(&["a", "y z"], &script).unwrap().1, [true, true, false, false]);
    let policy = Policy { wants_all_killers: true, ..POLICY };
    assert_eq!(play_by(policy, &["a b"], "a b -> green").unwrap().1, [false]);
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
        (&["a", "whole slow"], "a", false),
        (&["a", "busy"], "a", true),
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
