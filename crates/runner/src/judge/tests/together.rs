use crate::judge::fake::{POLICY, Script, binary, kill};
use crate::judge::*;

/// `lib` has a, b and c, of which b is flaky; `whole` has x and y, which cannot be parted.
fn setup(exclusive: &str) -> (TestList, TestHealth) {
    let whole = Binary { is_divisible: false, ..binary("whole", "x y") };
    let mut health = TestHealth::default();
    health.mark_flaky(kill("b"));
    health.mark_exclusive(exclusive.into(), "");
    (TestList(vec![binary("lib", "a b c"), whole]), health)
}

#[test]
fn a_shared_build_is_green_if_no_steady_test_is_red_and_all_have_run() {
    let red = |tests: &str| Said::Red(tests.split(' ').map(From::from).collect());
    for (exclusive, script, said) in [
        ("", "lib -> green\n whole -> green", Said::Green),
        ("y", "lib, alone -> red b\n whole, alone -> green", Said::Green),
        ("", "lib -> red b c\n whole -> red x\n c -> red c\n whole -> red x y", red("c x")),
        ("", "lib -> red a c\n whole -> green\n a -> red a\n c -> green", Said::NotGreen),
        ("", "lib -> crash b\n whole -> green", Said::NotGreen),
        ("", "lib -> green\n whole -> unjudged", Said::NotGreen),
    ] {
        let (tests, health) = setup(exclusive);
        let mut runner = Script::new(&tests, script);
        assert_eq!(run_all(&tests, &health, POLICY, &mut runner).unwrap(), said, "{script}");
        runner.assert_done();
    }
}

#[test]
fn picked_tests_are_green_only_if_each_says_so() {
    let (tests, health) = setup("");
    let picked = ["a", "c"].map(From::from).into();
    for (reply, is_green) in
        [("green", true), ("red b", true), ("red b c", false), ("unjudged", false)]
    {
        let script = format!("a -> green\n c -> {reply}");
        let mut runner = Script::new(&tests, &script);
        assert_eq!(are_green(&tests, &picked, &health, POLICY, &mut runner).unwrap(), is_green);
    }
}

#[test]
fn each_killer_of_a_shared_build_runs_by_itself() {
    let (tests, health) = setup("c");
    let killers = ["a", "c", "x"].map(From::from).into();
    let mut runner = Script::new(
        &tests,
        "a -> crash a\n c, alone -> green\n whole -> red x\n lib, alone -> crash a",
    );
    let red = killers_that_hold(&tests, &killers, &health, POLICY, &mut runner).unwrap();
    runner.assert_done();
    assert_eq!(Vec::from_iter(red), ["a", "x"].map(From::from));
}

#[test]
fn a_killer_that_is_green_in_its_binary_does_not_hold() {
    let (tests, health) = setup("");
    let killers = ["a", "c"].map(From::from).into();
    for (reply, holding) in [("red c", "c"), ("green", ""), ("aside b", "a c")] {
        let script = format!("a -> red a\n c -> red c\n lib -> {reply}");
        let mut runner = Script::new(&tests, &script);
        let red = killers_that_hold(&tests, &killers, &health, POLICY, &mut runner).unwrap();
        runner.assert_done();
        assert_eq!(Vec::from_iter(red.iter().map(|it| it.as_str())).join(" "), holding);
    }
}

#[test]
fn a_killer_that_cannot_be_parted_from_an_exclusive_test_runs_alone() {
    let (tests, health) = setup("y");
    let mut runner = Script::new(&tests, "whole, alone -> green");
    assert!(
        killers_that_hold(&tests, &["x".into()].into(), &health, POLICY, &mut runner)
            .unwrap()
            .is_empty()
    );
    runner.assert_done();
}

#[test]
fn picked_doctests_share_one_run() {
    let tests = TestList(vec![Binary { is_doc: true, ..binary("doc", "a b c") }]);
    let mut runner = Script::new(&tests, "a c -> red c");
    let killers = ["a", "c"].map(From::from).into();
    let red =
        killers_that_hold(&tests, &killers, &TestHealth::default(), POLICY, &mut runner).unwrap();
    assert_eq!(Vec::from_iter(red), ["c".into()]);
}

#[test]
fn the_first_binary_that_is_not_green_ends_a_trial() {
    let (tests, _) = setup("");
    for (script, is_green) in [
        ("lib, alone, to first red -> green\n whole, alone, to first red -> green", true),
        ("lib, alone, to first red -> green\n whole, alone, to first red -> stop x", false),
        ("lib, alone, to first red -> aside a", false),
    ] {
        let mut runner = Script::new(&tests, script);
        assert_eq!(is_all_green(&tests, POLICY, &mut runner).unwrap(), is_green);
        runner.assert_done();
    }
}

#[test]
fn a_red_is_by_chance_only_if_the_same_run_is_also_green() {
    // In a script six runs take over 20 s.
    let six = |run: &str| format!("{run}\n").repeat(6);
    let green_alone = six("a, alone -> green");
    for (script, is_by_chance) in [
        ("a, alone -> green\n a, alone -> green\n a, alone -> red a".into(), true),
        (format!("{green_alone}lib, alone -> red a\n lib, alone -> green"), true),
        (format!("{green_alone}{}", six("lib, alone -> red a")), false),
        (format!("{green_alone}{}", six("lib, alone -> green")), false),
    ] {
        let (tests, _) = setup("");
        let mut runner = Script::new(&tests, &script);
        let said = red_by_chance(&tests, &"a".into(), POLICY, &mut runner).unwrap();
        assert_eq!(said.is_some(), is_by_chance, "{script}");
        runner.assert_done();
    }
}

#[test]
fn a_control_gets_every_chance_to_be_red() {
    let six = |run: &str| format!("{run}\n").repeat(6);
    let green_alone = six("a, alone -> green");
    for (script, is_red) in [
        ("a, alone -> red a".into(), true),
        (format!("{green_alone}lib, alone -> green\n lib, alone -> red a"), true),
        (format!("{green_alone}{}", six("lib, alone -> green")), false),
    ] {
        let (tests, _) = setup("");
        let mut runner = Script::new(&tests, &script);
        let said = crate::judge::is_ever_red(&tests, &"a".into(), POLICY, &mut runner).unwrap();
        assert_eq!(said, is_red, "{script}");
        runner.assert_done();
    }
}
