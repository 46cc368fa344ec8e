use std::time::Duration;

use crate::judge::fake::POLICY;
use crate::judge::*;

const GIB: u64 = 1 << 30;
const USUAL: Cost = Cost { steps: 7, cpu: 3.0, asleep: 10.0, peak: GIB, written: GIB };

#[test]
fn limits_grow_with_the_usual_cost() {
    let limits = Limits {
        idle: None,
        watching: None,
        spin: Some((1_000_070, 13.25)),
        repeats: Some(1_000_070),
        cpu: Some(27.0),
        asleep: Some(58.0),
        wall: None,
        memory: Some(4 * GIB),
        written: Some(4 * GIB),
        early: None,
        floor: Floor { asleep: 20.0, ..Floor::NONE },
    };
    let early = |time_factor| LimitRules { time_factor, ..POLICY.limits }.with_early_end(USUAL);
    assert_eq!(early(1.0), Limits { early: Some((1_000_070, 6.1)), repeats: None, ..limits });
    assert_eq!(early(10.0).early, Some((1_000_070, 61.0)));
    assert_eq!(POLICY.limits.for_tests(USUAL), limits);
    assert_eq!(POLICY.limits.for_tests(Cost::default()).memory, Some(GIB));
    assert_eq!(POLICY.limits.for_tests(Cost::default()).written, Some(GIB));
    let of_build = Limits {
        spin: None,
        repeats: None,
        cpu: Some(35.0),
        asleep: Some(300.0),
        floor: Floor::NONE,
        ..limits
    };
    assert_eq!(Limits::for_build(USUAL), of_build);
    assert_eq!(Limits::for_build(Cost::default()).memory, Some(3 * GIB));
}

#[test]
fn the_user_s_limits_replace_the_derived_ones() {
    let rules = LimitRules {
        timeout: Some(Duration::from_secs(2)),
        min_timeout: Duration::ZERO,
        memory: Some(5),
        written: Some(6),
        time_factor: 1.0,
    };
    assert_eq!(
        rules.for_tests(USUAL),
        Limits {
            spin: Some((1_000_070, 2.0)),
            wall: Some(2.0),
            memory: Some(5),
            written: Some(6),
            ..Limits::default()
        }
    );
    assert_eq!(rules.with_early_end(USUAL), rules.for_tests(USUAL));
    // Only a run that has spun through its time needs no second one.
    for (wall, steps, limit) in
        [(1.0, u64::MAX, None), (3.0, 0, Some(Limit::Waiting)), (3.0, u64::MAX, Some(Limit::Steps))]
    {
        let usage = after(wall, Cost { steps, cpu: 9.0, ..Cost::default() });
        assert_eq!(exceeded(&usage, &rules.for_tests(USUAL)), limit);
    }
    let waits_for_a_core = after(3.0, Cost { steps: u64::MAX, cpu: 1.5, ..Cost::default() });
    assert_eq!(exceeded(&waits_for_a_core, &rules.for_tests(USUAL)), None);
}

#[test]
fn costs_add_up_but_for_the_peak() {
    let sum: Cost = [USUAL, USUAL].into_iter().sum();
    assert_eq!(sum, Cost { steps: 14, cpu: 6.0, asleep: 20.0, peak: GIB, written: 2 * GIB });
    assert_eq!(USUAL.seconds(), 13.0);
}

#[test]
fn a_limit_is_exceeded_only_when_it_is_passed() {
    let limits = Limits {
        idle: None,
        watching: None,
        written: None,
        spin: Some((100, 1.0)),
        repeats: None,
        cpu: Some(3.0),
        asleep: Some(5.0),
        wall: None,
        memory: Some(1000),
        early: None,
        floor: Floor::NONE,
    };
    let idle = Usage::default();
    let used =
        |steps, cpu, asleep| Usage { cost: Cost { steps, cpu, asleep, ..Cost::default() }, ..idle };
    let growing =
        |largest, user_cpu| Usage { is_growing: true, largest, user_cpu, ..used(0, 9.0, 0.0) };
    for (usage, limit) in [
        (Usage { wall: 9.0, largest: 1000, total: 4003, ..used(100, 3.0, 5.0) }, None),
        (used(101, 1.0, 0.0), None),
        (used(101, 1.1, 0.0), Some(Limit::Steps)),
        (Usage { largest: 1001, ..used(101, 0.0, 0.0) }, Some(Limit::Steps)),
        (Usage { largest: 1001, ..idle }, Some(Limit::Memory)),
        (Usage { total: 4004, ..idle }, Some(Limit::Memory)),
        (used(0, 3.1, 0.0), Some(Limit::Cpu)),
        (growing(1, 3.0), None),
        (growing(1, 3.1), Some(Limit::Cpu)),
        (growing(750, 4.5), None),
        (growing(749, 4.5), Some(Limit::Cpu)),
        (Usage { is_growing: false, ..growing(750, 4.5) }, Some(Limit::Cpu)),
        (Usage { is_deadlocked: true, ..idle }, Some(Limit::Deadlock)),
        (used(0, 0.0, 5.1), Some(Limit::Waiting)),
    ] {
        assert_eq!(exceeded(&usage, &limits), limit, "{usage:?}");
        assert_eq!(exceeded(&usage, &Limits::default()), None, "{usage:?}");
    }
    assert_eq!(exceeded(&growing(750, 1.0), &Limits { memory: None, ..limits }), Some(Limit::Cpu));
}

#[test]
fn a_time_factor_stretches_every_limit_on_time() {
    let rules = LimitRules { time_factor: 10.0, ..POLICY.limits };
    let limits = rules.for_tests(USUAL);
    assert_eq!(
        (limits.spin, limits.cpu, limits.asleep),
        (Some((1_000_070, 132.5)), Some(270.0), Some(553.0))
    );
    let rules = LimitRules { timeout: Some(Duration::from_secs(2)), ..rules };
    assert_eq!(rules.for_tests(USUAL).wall, Some(20.0));
    assert_eq!(rules.describe(Limit::Cpu).unwrap(), "20 s on the clock");
}

#[test]
fn a_limit_on_time_is_described_by_its_multiple_of_the_baseline() {
    let rules = LimitRules { time_factor: 10.0, ..POLICY.limits };
    let working = "40 times its processor time in the baseline plus 12.5 s \
                   (if it takes few steps, 80 times its time in the baseline plus 30 s)";
    for (limit, text) in [
        (Limit::Steps, Some(working)),
        (Limit::Cpu, Some(working)),
        (
            Limit::Waiting,
            Some(
                "50 times its wait in the baseline plus 50 s, plus its processor time there, and at least 20 s",
            ),
        ),
        (Limit::Memory, None),
        (Limit::Deadlock, None),
    ] {
        assert_eq!(rules.describe(limit).as_deref(), text);
    }
}

#[test]
fn either_steps_or_time_pass_the_early_limit_and_any_other_limit_comes_first() {
    let limits = Limits { early: Some((100, 1.0)), spin: Some((100, 2.0)), ..Limits::default() };
    let passed = [(100, 1.0), (101, 0.0), (0, 1.1), (101, 2.1)].map(|(steps, cpu)| {
        exceeded(
            &Usage { cost: Cost { steps, cpu, ..Cost::default() }, ..Usage::default() },
            &limits,
        )
    });
    assert_eq!(passed, [None, Some(Limit::Early), Some(Limit::Early), Some(Limit::Steps)]);
}

/// What a run with so many seconds on the clock, all of them silent, has used.
fn after(wall: f64, cost: Cost) -> Usage {
    Usage { cost, wall, silent: wall, ..Usage::default() }
}

#[test]
fn no_limit_is_below_the_user_s_floor() {
    let rules = LimitRules { min_timeout: Duration::from_secs(60), ..POLICY.limits };
    let idle = Cost::default();
    for limits in [rules.for_tests(idle), rules.for_a_second_wait(idle)] {
        for (usage, limit) in [
            (after(59.0, Cost { asleep: 59.0, ..idle }), None),
            (after(61.0, Cost { asleep: 61.0, ..idle }), Some(Limit::Waiting)),
            // Four threads use up the processor time long before the clock shows it.
            (after(59.0, Cost { cpu: 236.0, steps: u64::MAX, ..idle }), None),
            (after(99.0, Cost { cpu: 59.0, steps: u64::MAX, ..idle }), None),
            (after(61.0, Cost { cpu: 61.0, ..idle }), Some(Limit::Cpu)),
            (Usage { is_deadlocked: true, ..after(1.0, idle) }, Some(Limit::Deadlock)),
        ] {
            assert_eq!(exceeded(&usage, &limits), limit, "{usage:?}");
        }
    }
    assert!(rules.describe(Limit::Cpu).unwrap().ends_with(", and at least 60 s"));
    let rules = LimitRules { timeout: Some(Duration::from_secs(2)), ..rules };
    assert_eq!(rules.for_tests(idle).wall, Some(60.0));
}

#[test]
fn each_sleeping_test_of_a_run_gets_twenty_seconds() {
    let limits = POLICY.limits.for_tests(Cost::default()).shared_by(3);
    let passed = [(19.0, 19.0), (24.0, 8.0), (29.0, 21.0), (61.0, 0.0)].map(|(asleep, silent)| {
        exceeded(&Usage { silent, ..after(asleep, Cost { asleep, ..Cost::default() }) }, &limits)
    });
    assert_eq!(passed, [None, None, Some(Limit::Waiting), Some(Limit::Waiting)]);
}

#[test]
fn an_iterator_that_repeats_is_waited_for_where_the_user_has_asked_for_time() {
    let usage = Usage { repeats: 2_000_000, ..Usage::default() };
    let ends = |rules: LimitRules| exceeded(&usage, &rules.for_tests(USUAL));
    assert_eq!(ends(POLICY.limits), Some(Limit::Repeats));
    assert_eq!(ends(LimitRules { min_timeout: Duration::from_secs(1), ..POLICY.limits }), None);
    assert_eq!(ends(LimitRules { timeout: Some(Duration::from_secs(1)), ..POLICY.limits }), None);
    assert_eq!(ends(LimitRules { time_factor: 10.0, ..POLICY.limits }), None);
}

#[test]
fn no_proof_is_tried_in_a_run_that_would_be_set_aside() {
    let usage = Usage { cost: Cost { steps: 2_000_000, ..Cost::default() }, ..Usage::default() };
    assert!(is_worth_a_proof(&usage, &POLICY.limits.for_tests(USUAL)));
    assert!(!is_worth_a_proof(&usage, &POLICY.limits.with_early_end(USUAL)));
    assert!(!is_worth_a_proof(&Usage::default(), &POLICY.limits.for_tests(USUAL)));
}
