use redden_model::{SurvivalCause, Verdict};

use crate::error::Error;
use crate::judge::fake::{POLICY, Script, binary, kill, spell_verdict};
use crate::judge::*;

/// The binaries `lib`, with the tests a to d, and `other`, with z. The plan runs `a b c`, then `z`,
/// and then, as a last run, `lib` whole.
struct Setup {
    tests: TestList,
    health: TestHealth,
    policy: Policy,
}

impl Setup {
    fn new() -> Self {
        let tests = TestList(vec![binary("lib", "a b c d"), binary("other", "z")]);
        Self { tests, health: TestHealth::default(), policy: POLICY }
    }

    fn all_killers() -> Self {
        Self { policy: Policy { wants_all_killers: true, ..POLICY }, ..Self::new() }
    }

    fn flaky(mut self, tests: &str) -> Self {
        for test in tests.split(' ') {
            self.health.mark_flaky(kill(test));
        }
        self
    }

    fn plan(&self) -> Plan<'_> {
        let batches = vec![
            Batch::only(BinaryId(0), [0, 1, 2].map(TestId).into()),
            Batch::only(BinaryId(1), vec![TestId(0)]),
            Batch::whole(BinaryId(0)),
        ];
        let survival = Verdict::survived(SurvivalCause::Unnoticed);
        Plan { tests: &self.tests, batches, reaching: 2, survival }
    }

    #[track_caller]
    fn play(&self, script: &str) -> (Decision, Vec<RunOptions>) {
        let mut script = Script::new(&self.tests, script);
        let decision = judge(&self.plan(), &self.health, self.policy, &mut script).unwrap();
        script.assert_done();
        (decision, script.options)
    }

    #[track_caller]
    fn check(&self, script: &str, verdict: &str) -> Decision {
        let (decision, _) = self.play(script);
        assert_eq!(spell_verdict(&decision.verdict), verdict);
        decision
    }
}

const REST_IS_GREEN: &str = "\nz -> green\nlib, to first red -> green";

#[test]
fn a_mutant_survives_when_the_whole_plan_is_green() {
    let script = format!("a b c, to first red -> green{REST_IS_GREEN}");
    let decision = Setup::new().check(&script, "survived/unnoticed");
    let sites = Vec::from_iter(decision.runs.into_iter().map(|run| run.sites));
    assert_eq!(sites, [[SiteId(1)], [SiteId(2)], [SiteId(3)]]);
}

#[test]
fn red_twice_is_a_kill_and_ends_the_plan() {
    let decision = Setup::new().check(
        "a b c, to first red -> red b c
         b -> red b",
        "killed-by-test/assertion by b",
    );
    assert_eq!((decision.runs.len(), decision.suspects.len()), (2, 0));
}

#[test]
fn red_once_is_no_kill_and_no_survivor() {
    let retries = "b, alone -> green\n".repeat(4);
    let script = format!(
        "a b c, to first red -> stop b
         b -> green
         lib, alone -> green
         {retries}{REST_IS_GREEN}"
    );
    let verdict = "inconclusive/flaky: `b` was red once with the mutant, and then green";
    let decision = Setup::new().check(&script, verdict);
    assert_eq!(Vec::from_iter(decision.suspects), ["b".into()]);
}

#[test]
fn a_red_that_comes_again_late_is_a_kill_by_a_suspect() {
    let decision = Setup::new().check(
        "a b c, to first red -> stop b
         b -> green
         lib, alone -> red a
         lib, alone -> red c
         b, alone -> red b",
        "killed-by-test/assertion by b",
    );
    assert_eq!(Vec::from_iter(decision.suspects), ["b".into()]);
}

#[test]
fn red_only_after_another_test_is_a_kill_by_the_whole_binary() {
    Setup::new().check(
        "a b c, to first red -> stop b
         b -> green
         lib, alone -> red b d
         lib, alone -> red b d",
        "killed-by-test/assertion by b",
    );
}

#[test]
fn the_last_run_can_kill() {
    Setup::new().check(
        "a b c, to first red -> green
         z -> green
         lib, to first red -> stop d
         d -> red d",
        "killed-by-test/assertion by d",
    );
}

#[test]
fn a_hang_by_steps_needs_no_second_run() {
    Setup::new().check("a b c, to first red -> spin b", "killed-by-test/hang by b");
}

#[test]
fn a_hang_by_the_clock_must_come_again_with_nothing_else_running() {
    Setup::new().check(
        "a b c, to first red -> wait b
         b, alone -> wait b",
        "killed-by-test/hang by b",
    );
}

#[test]
fn a_wait_that_never_comes_again_casts_no_doubt() {
    let retries = "b, alone -> green\n".repeat(4);
    let script = format!(
        "a b c, to first red -> wait b
         b, alone -> green
         lib, alone -> green
         {retries}{REST_IS_GREEN}"
    );
    Setup::new().check(&script, "survived/unnoticed");
}

#[test]
fn after_one_hang_steps_alone_show_the_next() {
    let (decision, options) = Setup::all_killers().play(
        "a b c -> red a
         a -> spin a
         z -> spin z",
    );
    assert_eq!(spell_verdict(&decision.verdict), "killed-by-test/hang by a z");
    let spins = Vec::from_iter(options.iter().map(|how| how.limits.spin.unwrap()));
    assert_eq!(spins, [(1_000_000, 1.25), (1_000_000, 1.25), (1_000_000, 0.0)]);
    let (_, options) = Setup::all_killers()
        .play("a b c -> crash b\n b -> crash b\n a -> spin a\n c -> green\n z -> green");
    assert_eq!(options[3].limits.spin, Some((1_000_000, 0.0)));
}

#[test]
fn a_crash_in_a_batch_is_confirmed_by_its_test_alone() {
    Setup::new().check(
        "a b c, to first red -> crash b
         b -> crash b",
        "killed-by-test/crash by b",
    );
}

#[test]
fn for_all_killers_the_tests_on_both_sides_of_a_crash_run_again() {
    Setup::all_killers().check(
        "a b c -> crash b
         b -> crash b
         a -> red a
         a -> red a
         c -> green
         z -> green",
        "killed-by-test/crash by b a",
    );
    Setup::all_killers().check(
        "a b c -> crash a
         a -> crash a
         b c -> red b c
         b c -> red b c
         z -> red z
         z -> red z",
        "killed-by-test/crash by a b c z",
    );
}

#[test]
fn a_crash_outside_any_test_is_confirmed_by_the_same_batch() {
    Setup::all_killers().check(
        "a b c -> crash lib
         a b c -> crash lib
         z -> green",
        "killed-by-test/crash by lib",
    );
}

#[test]
fn a_killer_is_named_once() {
    Setup::all_killers().check(
        "a b c -> crash b
         b -> crash b
         a -> red a
         a -> green
         lib, alone -> crash b
         lib, alone -> crash b
         c -> green
         z -> green",
        "killed-by-test/crash by b",
    );
    Setup::all_killers().check(
        "a b c -> red a b
         a b -> red a b
         z -> red b
         z -> red b",
        "killed-by-test/assertion by a b",
    );
}

#[test]
fn an_interruption_at_any_run_gives_no_verdict() {
    let setup = Setup::all_killers();
    for script in [
        "a b c -> interrupted",
        "a b c -> crash b\n b -> interrupted",
        "a b c -> crash b\n b -> crash b\n a -> interrupted",
        "a b c -> files\n z -> green\n lib -> green\n lib, alone -> interrupted",
    ] {
        let mut runner = Script::new(&setup.tests, script);
        let result = judge(&setup.plan(), &setup.health, setup.policy, &mut runner);
        assert!(matches!(result, Err(Error::Interrupted)), "{script}");
    }
}

#[test]
fn a_verdict_that_took_no_test_rests_on_no_run() {
    let decision = Decision::without_tests(Verdict::survived(SurvivalCause::Unreached));
    assert_eq!((decision.runs.len(), decision.ran_all_binaries), (0, false));
}

#[test]
fn a_run_that_no_test_judged_is_inconclusive_unless_another_kills() {
    let script = format!("a b c, to first red -> unjudged{REST_IS_GREEN}");
    Setup::new().check(&script, "inconclusive/harness: it did not start");
    Setup::new().check(
        "a b c, to first red -> unjudged
         z -> spin z",
        "killed-by-test/hang by z",
    );
}

#[test]
fn a_flaky_test_is_left_out_and_spoils_only_a_survivor() {
    Setup::new().flaky("b c z").check(
        "a -> green
         a d, to first red -> green",
        "inconclusive/flaky: `b` is flaky, and no other test kills it",
    );
    Setup::new().flaky("b").check("a c, to first red -> spin c", "killed-by-test/hang by c");
}

#[test]
fn a_flaky_test_that_does_not_reach_the_mutant_casts_no_doubt() {
    Setup::new().flaky("d").check(
        "a b c, to first red -> green
         z -> green
         a b c, to first red -> green",
        "survived/unnoticed",
    );
}

#[test]
fn tests_that_cannot_be_parted_run_with_the_flaky_one_whose_red_is_ignored() {
    let mut setup = Setup::new().flaky("b");
    setup.tests.0[0].is_divisible = false;
    let play = |reply: &str, verdict| {
        setup.check(&format!("a b c -> {reply}\n z -> green\n lib -> green"), verdict);
    };
    play("green", "inconclusive/flaky: `b` is flaky, and no other test kills it");
    play("red b", "inconclusive/flaky: `b` is flaky, and no other test kills it");
    play("crash b", "inconclusive/flaky: `b` is flaky, and no other test kills it");
    setup.check("a b c -> red c\n a b c -> red c", "killed-by-test/assertion by c");
}

#[test]
fn a_command_s_flaky_test_casts_doubt_only_when_it_is_red() {
    let mut setup = Setup::new().flaky("b");
    setup.tests.0[0].is_divisible = false;
    setup.tests.0[0].has_unlisted_tests = true;
    setup.check("a b c -> green\n z -> green\n lib -> green", "survived/unnoticed");
    let flaky = "inconclusive/flaky: `b` is flaky, and no other test kills it";
    setup.check("a b c -> red b\n z -> green\n lib -> green", flaky);
    setup.check("a b c -> denied b\n z -> green\n lib -> green", flaky);
}

#[test]
fn an_indivisible_binary_is_not_parted_after_a_crash() {
    let mut setup = Setup::all_killers();
    setup.tests.0[0].is_divisible = false;
    setup.check("a b c -> crash b\n a b c -> crash b\n z -> green", "killed-by-test/crash by b");
}

#[test]
fn a_batch_with_an_exclusive_test_runs_alone() {
    let mut setup = Setup::new();
    setup.health.mark_exclusive("c".into(), "");
    setup.check(
        "a b c, alone, to first red -> stop a\n a -> red a",
        "killed-by-test/assertion by a",
    );
}

#[test]
fn a_red_is_confirmed_alone_if_the_policy_or_its_test_asks_for_that() {
    let setup = Setup { policy: Policy { confirms_exclusively: true, ..POLICY }, ..Setup::new() };
    setup.check(
        "a b c, to first red -> stop a\n a, alone -> red a",
        "killed-by-test/assertion by a",
    );
    let mut setup = Setup::new();
    setup.health.mark_exclusive("unlisted".into(), "");
    setup.check(
        "a b c, to first red -> red unlisted
         a b c, alone -> red unlisted",
        "killed-by-test/assertion by unlisted",
    );
    setup.policy.wants_all_killers = true;
    setup.check(
        "a b c -> red a unlisted\n a b c, alone -> red a\n z -> green",
        "killed-by-test/assertion by a",
    );
}

#[test]
fn a_hang_s_evidence_has_its_limit() {
    let (decision, _) = Setup::new().play("a b c, to first red -> wait b\n b, alone -> wait b");
    let expected = "; the limit is 5 times its wait in the baseline plus 5 s, plus its processor time there, and at least 20 s";
    assert_eq!(decision.verdict.kills()[0].message, expected);
}

#[test]
fn a_red_that_confinement_may_have_caused_is_no_kill() {
    Setup::new().check(
        &format!("a b c, to first red -> denied b{REST_IS_GREEN}"),
        "inconclusive/wrong-reason: `b` failed with an error that confinement may have caused; \
         name `/cache` under `writable`, or pass --no-confine: ",
    );
}

#[test]
fn files_that_a_mutant_leaves_are_shown_to_every_binary_in_order() {
    let in_order = |z| format!("\nlib, alone -> green\n other, alone -> {z}");
    let play = |replies: &[&str], verdict| {
        let last: String = replies.iter().map(|it| in_order(it.to_string())).collect();
        Setup::new().check(&format!("a b c, to first red -> files{REST_IS_GREEN}{last}"), verdict)
    };
    assert!(play(&["green"], "survived/unnoticed").ran_all_binaries);
    assert!(play(&["red z", "red y z"], "killed-by-test/assertion by z").suspects.is_empty());
    play(&["red y z", "red z"], "killed-by-test/assertion by z");
    let flaky = "inconclusive/flaky: `z` was red once with the mutant, and then green";
    assert_eq!(Vec::from_iter(play(&["red z x", "red y"], flaky).suspects), ["z".into()]);
    let killed = Setup::new()
        .check("a b c, to first red -> files\n z -> spin z", "killed-by-test/hang by z");
    assert!(!killed.ran_all_binaries);
}

#[test]
fn tests_that_fail_to_load_are_told_from_other_doubts() {
    let play = |again: &str| {
        let script = format!("a b c, to first red -> unloaded\na b c -> {again}{REST_IS_GREEN}");
        Setup::new().check(&script, "inconclusive/harness: no such module").verdict.is_in_doubt()
    };
    assert!(!play("unloaded"));
    assert!(play("green"));

    let script = "a b c, to first red -> unjudged\nz -> unloaded\nlib, to first red -> green";
    assert!(
        Setup::new().check(script, "inconclusive/harness: it did not start").verdict.is_in_doubt()
    );
}

/// Plays a plan in which only c of `lib` reaches the mutant, and each test takes so many seconds.
#[track_caller]
fn check_c(shared_state: SharedState, seconds: f64, script: &str, verdict: &str) {
    let has_threads = shared_state == SharedState::Seen;
    let mut lib = Binary { shared_state, has_threads, ..binary("lib", "a b c d") };
    for test in &mut lib.tests {
        test.cost.cpu = seconds;
    }
    let tests = TestList(vec![lib]);
    let batches = vec![Batch::only(BinaryId(0), vec![TestId(2)])];
    let survival = Verdict::survived(SurvivalCause::Unnoticed);
    let plan = Plan { tests: &tests, batches, reaching: 1, survival };
    let mut script = Script::new(&tests, script);
    let decision = judge(&plan, &TestHealth::default(), POLICY, &mut script).unwrap();
    script.assert_done();
    assert_eq!(spell_verdict(&decision.verdict), verdict);
}

#[test]
fn where_tests_share_state_a_red_is_confirmed_beside_the_others() {
    let killed = "killed-by-test/assertion by c";
    check_c(SharedState::Unseen, 0.0, "c -> red c\n c -> red c", killed);
    check_c(SharedState::Seen, 0.0, "c -> red c\n a b c d -> red a c", killed);
    check_c(SharedState::Seen, 0.125, "c -> red c\n a b c -> red c", killed);
    check_c(SharedState::Seen, 0.25, "c -> red c\n a c -> red c", killed);
    check_c(SharedState::Seen, 0.5, "c -> red c\n c -> red c", killed);
    check_c(SharedState::Assumed, 9.0, "c -> red c\n a b c -> red c", killed);
}

#[test]
fn a_hang_that_the_earlier_tests_prevent_kills_nothing() {
    let hangs = "c -> spin c\n a b c -> aside c";
    check_c(SharedState::Assumed, 0.0, hangs, "killed-by-test/hang by c");
    for hang in ["spin", "wait"] {
        let script = format!("c -> {hang} c\n a b c -> green\n lib, to first red -> green");
        check_c(SharedState::Assumed, 0.0, &script, "survived/unnoticed");
    }
}

#[test]
fn a_test_that_is_red_only_without_the_earlier_ones_kills_nothing() {
    let script = format!("c -> red c\n{}", "a b c -> green\n c -> red c\n".repeat(4));
    let then = |rest: &str| format!("{script}lib, to first red -> {rest}");
    check_c(SharedState::Assumed, 0.0, &then("green"), "survived/unnoticed");
    check_c(
        SharedState::Assumed,
        0.0,
        &then("red d\n d -> red d"),
        "killed-by-test/assertion by d",
    );
}

#[test]
fn a_red_that_the_order_does_not_explain_is_confirmed_as_any_other() {
    let killed = "killed-by-test/assertion by c";
    check_c(SharedState::Assumed, 0.0, "c -> red c\n a b c -> crash a\n c -> red c", killed);
    check_c(
        SharedState::Assumed,
        0.0,
        "c -> red c\n a b c -> green\n c -> green\n c -> red c",
        killed,
    );
}

#[test]
fn with_threads_a_later_test_can_make_a_red_one_green() {
    let again = "a b c d -> green\n c -> red c\n".repeat(4);
    check_c(
        SharedState::Seen,
        0.0,
        &format!("c -> red c\n{again}lib -> green"),
        "survived/unnoticed",
    );
}

#[test]
fn another_test_s_red_does_not_hide_that_the_first_was_green() {
    let again = "a b c -> red a\n c -> red c\n".repeat(4);
    let script = format!("c -> red c\n{again}lib, to first red -> red a\n a -> red a");
    check_c(SharedState::Assumed, 0.0, &script, "killed-by-test/assertion by a");
}

#[test]
fn a_binary_that_runs_whole_is_confirmed_with_its_threads() {
    let lib = Binary { is_divisible: false, has_threads: true, ..binary("lib", "a b") };
    let tests = TestList(vec![Binary { shared_state: SharedState::Assumed, ..lib }]);
    let survival = Verdict::survived(SurvivalCause::Reached);
    let plan =
        Plan { tests: &tests, batches: vec![Batch::whole(BinaryId(0))], reaching: 1, survival };
    let script = format!("lib -> red a\n{}lib -> green", "lib -> green\nlib -> red a\n".repeat(4));
    let mut script = Script::new(&tests, &script);
    let decision = judge(&plan, &TestHealth::default(), POLICY, &mut script).unwrap();
    script.assert_done();
    assert_eq!(spell_verdict(&decision.verdict), "survived/reached");
}

#[test]
fn a_red_that_is_refused_is_not_asked_for_again_and_the_other_tests_are_heard() {
    let start = "a b c, to first red -> stop a\na -> denied a\n";
    let (decision, _) =
        Setup::new().play(&format!("{start}a b c, alone -> denied a{REST_IS_GREEN}"));
    assert!(spell_verdict(&decision.verdict).contains("name `/cache` under `writable`"));
    assert!(decision.suspects.is_empty());
    Setup::new().check(
        &format!("{start}a b c, alone -> red c\na b c, alone -> red c"),
        "killed-by-test/assertion by c",
    );
}

#[test]
fn a_joined_run_has_the_machine_and_its_flaky_tests_say_nothing() {
    let mut setup = Setup::new().flaky("d");
    setup.tests.0.push(Binary {
        joined_tests: 5,
        has_threads: true,
        is_divisible: false,
        ..binary("all", "")
    });
    let Setup { tests, health, policy } = &setup;
    let joined = Batch::whole(BinaryId(2));
    let mut script = Script::new(tests, "all, alone -> red d\nall, alone -> red d");
    assert!(run_shared(tests, &joined, health, *policy, &mut script).unwrap().is_some());
    let plan = Plan { batches: vec![joined], reaching: 0, ..setup.plan() };
    let decision = judge(&plan, health, *policy, &mut script).unwrap();
    assert_eq!(spell_verdict(&decision.verdict), "survived/unnoticed");
    script.assert_done();

    let mut script = Script::new(tests, "all, alone, to first red -> green");
    assert!(is_all_green(tests, *policy, &mut script).unwrap());
}
