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
    for (exclusive, script, is_green) in [
        ("", "lib -> green\n whole -> green", true),
        ("y", "lib, alone -> red b\n whole, alone -> green", true),
        ("", "lib -> red a b\n whole -> green", false),
        ("", "lib -> red b c\n whole -> green", false),
        ("", "lib -> crash b\n whole -> green", false),
        ("", "lib -> green\n whole -> unjudged", false),
    ] {
        let (tests, health) = setup(exclusive);
        let mut runner = Script::new(&tests, script);
        assert_eq!(
            is_all_green(&tests, &health, POLICY, &mut runner).unwrap(),
            is_green,
            "{script}"
        );
        runner.assert_done();
    }
}

#[test]
fn each_killer_of_a_shared_build_runs_by_itself() {
    let ((tests, health), killers) = (setup("c"), ["a", "c", "x"].map(From::from).into());
    let mut runner = Script::new(&tests, "a -> crash a\n c, alone -> green\n whole -> red x");
    let red = red_among(&tests, &killers, &health, POLICY, &mut runner).unwrap();
    runner.assert_done();
    assert_eq!(Vec::from_iter(red), ["a", "x"].map(From::from));
}

#[test]
fn a_killer_that_cannot_be_parted_from_an_exclusive_test_runs_alone() {
    let (tests, health) = setup("y");
    let mut runner = Script::new(&tests, "whole, alone -> green");
    assert!(
        red_among(&tests, &["x".into()].into(), &health, POLICY, &mut runner).unwrap().is_empty()
    );
    runner.assert_done();
}
