use std::collections::BTreeSet;

use redden_model::{Kill, TestName};

use crate::judge::fake::{POLICY, Script, binary, kill, spell};
use crate::judge::*;

fn names(names: &str) -> BTreeSet<TestName> {
    names.split_whitespace().map(TestName::from).collect()
}

fn tests_of(kills: &[Kill]) -> String {
    Vec::from_iter(kills.iter().map(|kill| kill.test.as_str())).join(" ")
}

/// `lib` is divisible, `whole` is not, and `command` does not list its tests. Every test, and every
/// whole run, takes so many seconds.
fn list(seconds: f64) -> TestList {
    let mut binaries = vec![
        binary("lib", "a b c"),
        Binary { is_divisible: false, ..binary("whole", "x y") },
        Binary { is_divisible: false, has_unlisted_tests: true, ..binary("command", "") },
    ];
    for binary in &mut binaries {
        binary.cost.cpu = seconds;
        for case in &mut binary.tests {
            case.cost.asleep = seconds;
        }
    }
    TestList(binaries)
}

#[track_caller]
fn check_killers(seconds: f64, killers: &str, script: &str) -> BTreeSet<TestName> {
    check_killers_of(list(seconds), POLICY, 1, killers, script)
}

#[track_caller]
fn check_killers_of(
    tests: TestList,
    policy: Policy,
    workers: usize,
    killers: &str,
    script: &str,
) -> BTreeSet<TestName> {
    let mut health = TestHealth::default();
    health.mark_exclusive("y".into(), "");
    let mut script = Script::new(&tests, script);
    let red =
        red_unmutated(&tests, &names(killers), &health, policy, workers, &mut script).unwrap();
    script.assert_done();
    red
}

#[test]
fn each_killer_is_checked_in_the_smallest_batch_that_holds_it() {
    assert_eq!(check_killers(9.0, "a c", "a -> green\n c -> red c"), names("c"));
    assert_eq!(check_killers(9.0, "b x", "b -> green\n whole, alone -> red y"), names("y"));
    assert_eq!(check_killers(9.0, "unlisted", "command -> green"), names(""));
    assert_eq!(check_killers(9.0, "lib", "lib -> crash lib\n command -> green"), names("lib"));
}

#[test]
fn a_binary_is_run_only_if_it_may_hold_one_of_the_tests() {
    let (tests, batches) = (list(0.0), |tests, it| flaky::batches_of(tests, &names(it)));
    let spelt = |it| Vec::from_iter(batches(&tests, it).iter().map(|batch| spell(&tests, batch)));
    assert_eq!(spelt("x"), ["whole"]);
    assert_eq!(spelt("a unlisted"), ["a", "command"]);
    assert_eq!(spelt("a lib"), ["lib", "command"]);
}

#[test]
fn a_quick_binary_that_cannot_be_parted_is_checked_whole() {
    check_killers(0.0, "x", &"whole, alone -> green\n".repeat(8));
}

#[test]
fn the_workers_share_eight_runs_and_each_does_all_of_very_quick_killers() {
    for (seconds, workers, runs) in [(0.1, 1, 8), (0.1, 3, 3), (0.02, 4, 5), (0.0, 4, 8)] {
        check_killers_of(list(seconds), POLICY, workers, "a b", &"a b -> green\n".repeat(runs));
    }
}

#[test]
fn slow_killers_share_five_more_seconds_and_the_quickest_come_first() {
    let mut tests = list(0.0);
    tests.0[0].tests[0].cost.asleep = 2.0;
    tests.0[0].tests[1].cost.asleep = 1.0;
    let script = ["c -> green\n".repeat(4), "b -> green\n".repeat(4), "a -> green\n".repeat(2)];
    check_killers_of(tests, POLICY, 2, "a b c", &script.concat());
}

#[test]
fn the_policy_s_least_runs_are_made_whatever_they_cost() {
    let policy = Policy { least_unmutated_runs: 3, ..POLICY };
    check_killers_of(list(9.0), policy, 8, "a", &"a -> green\n".repeat(3));
}

#[test]
fn suspects_run_alone_for_about_a_second_and_whole_binaries_for_four() {
    let tests = list(0.25);
    let script = [
        "a, alone -> green\n".repeat(4),
        "b, alone -> green\n b, alone -> red b\n".repeat(2),
        "whole, alone -> green\n".repeat(16),
    ]
    .concat();
    let mut script = Script::new(&tests, &script);
    let reds = find_flaky(&tests, &names("a b x"), POLICY, &mut script).unwrap();
    script.assert_done();
    assert_eq!(tests_of(&reds), "b b");
}

#[test]
fn a_suspect_runs_three_to_sixty_times() {
    for (seconds, runs) in [(9.0, 3), (0.0, 60)] {
        let tests = list(seconds);
        let script = "a, alone -> green\n".repeat(runs);
        let mut script = Script::new(&tests, &script);
        find_flaky(&tests, &names("a"), POLICY, &mut script).unwrap();
        script.assert_done();
    }
}

#[track_caller]
fn rerun(seconds: f64, script: &str) -> Reruns {
    let tests = list(0.0);
    let mut script = Script::new(&tests, script);
    let cost = Cost { cpu: seconds, ..Cost::default() };
    let whole = Batch::whole(BinaryId(0));
    let reds = [kill("a"), kill("b")];
    let reruns = rerun_red_baseline(&whole, &reds, cost, Limits::default(), &mut script).unwrap();
    script.assert_done();
    reruns
}

#[test]
fn a_red_baseline_is_parted_into_always_and_sometimes() {
    let reruns = rerun(1.0, "lib, alone -> red a b\n lib, alone -> red a c");
    assert_eq!([tests_of(&reruns.always_red), tests_of(&reruns.flaky)], ["a", "b c"]);
    assert_eq!((reruns.cost.cpu, reruns.cost.steps), (2.0, 2));
}

#[test]
fn tests_that_are_red_every_time_are_not_flaky() {
    let reruns = rerun(9.0, "lib, alone -> red a b");
    assert_eq!([tests_of(&reruns.always_red), tests_of(&reruns.flaky)], ["a b", ""]);
}

#[test]
fn a_baseline_that_is_green_alone_has_no_flaky_test() {
    let reruns = rerun(9.0, "lib, alone -> green");
    assert_eq!((reruns.always_red, reruns.flaky, reruns.cost.cpu), (vec![], vec![], 9.0));
    rerun(0.0, &"lib, alone -> green\n".repeat(16));
}

#[test]
fn a_flaky_test_is_a_finding_with_its_first_red() {
    let mut health = TestHealth::default();
    for message in ["first", "second"] {
        health.mark_flaky(Kill { message: message.into(), location: "a.rs:3".into(), ..kill("a") });
    }
    let [finding] = &health.findings()[..] else { panic!("one test is flaky") };
    assert_eq!(
        [&finding.rule, &finding.reference, &finding.location],
        ["test-flaky", "a", "a.rs:3"]
    );
    assert_eq!(finding.message, "`a` is now red and now green with no mutant applied: first");
    assert!(finding.impact.contains("inconclusive") && finding.remedy.contains("fix its seed"));
}

#[test]
fn suspects_are_taken_once() {
    let mut health = TestHealth::default();
    health.add_suspects(names("a b"));
    assert_eq!([health.take_suspects(), health.take_suspects()], [names("a b"), names("")]);
}
