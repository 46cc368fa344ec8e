//! What a mutant's last verdict spares it, and where it spares nothing.

use std::collections::BTreeSet;

use redden_model::{Kill, SurvivalCause, TestName, Verdict};

use crate::judge::fake::{POLICY, Script, binary, kill, spell, spell_verdict};
use crate::judge::*;

/// The binary `lib` has the tests a to e, on threads. The plan runs `a`, then `b c d`, and then a
/// last run of those four.
struct Setup {
    tests: TestList,
    health: TestHealth,
    policy: Policy,
}

impl Setup {
    fn new(shared_state: SharedState) -> Self {
        let lib = Binary { shared_state, has_threads: true, ..binary("lib", "a b c d e") };
        Self { tests: TestList(vec![lib]), health: TestHealth::default(), policy: POLICY }
    }

    fn plan(&self) -> Plan<'_> {
        let batch =
            |tests: &[usize]| Batch::only(BinaryId(0), tests.iter().copied().map(TestId).collect());
        let batches = vec![batch(&[0]), batch(&[1, 2, 3]), batch(&[0, 1, 2, 3])];
        let survival = Verdict::survived(SurvivalCause::Reached);
        Plan { tests: &self.tests, batches, reaching: 2, survival }
    }

    #[track_caller]
    fn play(&self, last: Option<&LastKill>, script: &str) -> Decision {
        let mut script = Script::new(&self.tests, script);
        let decision = judge_again(&self.plan(), last, &self.health, self.policy, &mut script);
        script.assert_done();
        decision.unwrap()
    }

    #[track_caller]
    fn verdict(&self, last: &LastKill, script: &str) -> String {
        spell_verdict(&self.play(Some(last), script).verdict)
    }

    /// The batches that are left of the plan.
    #[track_caller]
    fn left_of_a_survivor(&self, script: &str) -> String {
        let mut plan = self.plan();
        let mut script = Script::new(&self.tests, script);
        begin_with_last_runs(&mut plan, &self.health, self.policy, &mut script).unwrap();
        script.assert_done();
        assert_eq!(plan.reaching, plan.batches.len().saturating_sub(1));
        Vec::from_iter(plan.batches.iter().map(|batch| spell(&self.tests, batch))).join(", ")
    }
}

fn killed_by(test: &str) -> LastKill {
    LastKill { kill: kill(test), set_aside: BTreeSet::new(), slow_red: None }
}

fn last_kill_of(decision: Decision) -> LastKill {
    let Decision { verdict, set_aside, slow_red, .. } = decision;
    LastKill { kill: verdict.kills()[0].clone(), set_aside, slow_red }
}

/// As a first job finds it.
fn hang_of_d() -> LastKill {
    last_kill_of(Setup::new(SharedState::Unseen).play(None, D_HANGS))
}

const BY_C: &str = "killed-by-test/assertion by c";
const HANG: &str = "killed-by-test/hang by d";
const D_HANGS: &str = "a -> green\n b c d, to first red -> aside d\n d -> spin d";
const ALL_GREEN: &str = "a -> green\n b c d, to first red -> green\n a b c d -> green";

#[test]
fn the_last_killer_comes_first_after_the_tests_before_it_and_its_red_is_the_second() {
    assert_eq!(Setup::new(SharedState::Unseen).verdict(&killed_by("c"), "b c -> red c"), BY_C);
}

#[test]
fn a_red_at_another_place_or_of_another_test_must_come_again() {
    let setup = Setup::new(SharedState::Unseen);
    let elsewhere = Kill { location: "src/lib.rs:3".into(), ..kill("c") };
    let last = LastKill { kill: elsewhere, ..killed_by("c") };
    assert_eq!(setup.verdict(&last, "b c -> red c\n c -> red c"), BY_C);
    assert_eq!(setup.verdict(&killed_by("d"), "b c d -> red c d\n c -> red c"), BY_C);
}

#[test]
fn a_red_must_come_again_where_tests_share_a_port_or_state() {
    let policy = Policy { confirms_exclusively: true, ..POLICY };
    let with_ports = Setup { policy, ..Setup::new(SharedState::Unseen) };
    assert_eq!(with_ports.verdict(&killed_by("c"), "b c -> red c\n c, alone -> red c"), BY_C);
    let with_state = Setup::new(SharedState::Seen);
    assert_eq!(with_state.verdict(&killed_by("c"), "b c -> red c\n a b c d e -> red c"), BY_C);
}

#[test]
fn the_plan_follows_a_last_killer_that_is_green_or_no_longer_reaches_the_mutant() {
    let setup = Setup::new(SharedState::Unseen);
    let script = format!("b c -> green\n{ALL_GREEN}");
    assert_eq!(setup.verdict(&killed_by("c"), &script), "survived/reached");
    assert_eq!(setup.verdict(&killed_by("a"), ALL_GREEN), "survived/reached");
    assert_eq!(setup.verdict(&killed_by("e"), ALL_GREEN), "survived/reached");
}

#[test]
fn a_test_that_was_set_aside_is_passed_over_after_each_edit() {
    let setup = Setup::new(SharedState::Unseen);
    let script =
        "a -> green\n b c d, to first red -> aside b\n c d, to first red -> stop c\n c -> red c";
    let mut last = last_kill_of(setup.play(None, script));
    for _ in 0..2 {
        last = last_kill_of(setup.play(Some(&last), "c -> red c"));
        assert_eq!(last.set_aside, BTreeSet::from([TestName::from("b")]));
    }
}

#[test]
fn a_hang_whose_run_is_untouched_is_never_waited_for_again() {
    let setup = Setup::new(SharedState::Unseen);
    let again = last_kill_of(setup.play(Some(&hang_of_d()), ""));
    assert_eq!(setup.verdict(&again, ""), HANG);
    let touched = LastKill { slow_red: None, ..hang_of_d() };
    assert_eq!(setup.verdict(&touched, D_HANGS), HANG);
}

#[test]
fn a_hang_is_waited_for_again_once_its_limits_have_grown() {
    let changes: [fn(&mut Cost); 4] = [
        |cost| cost.steps = 1_000_000,
        |cost| cost.cpu += 0.2,
        |cost| cost.asleep += 15.0,
        |cost| cost.peak = 500 << 20,
    ];
    for change in changes {
        let mut setup = Setup::new(SharedState::Unseen);
        change(&mut setup.tests.0[0].tests[3].cost);
        let script = "a -> red a\n a -> red a";
        assert_eq!(setup.verdict(&hang_of_d(), script), "killed-by-test/assertion by a");
    }
}

#[test]
fn a_red_must_come_again_where_its_run_has_left_out_earlier_tests_of_a_fixed_order() {
    let mut setup = Setup::new(SharedState::Unseen);
    setup.tests.0[0].has_threads = false;
    assert_eq!(setup.verdict(&killed_by("c"), "b c -> red c\n c -> red c"), BY_C);
}

#[test]
fn a_hang_is_not_kept_if_the_tests_that_share_its_state_now_end_it() {
    let setup = Setup::new(SharedState::Seen);
    assert_eq!(setup.verdict(&hang_of_d(), "a b c d e -> aside d"), HANG);
    let script = format!("a b c d e -> green\n{ALL_GREEN}");
    assert_eq!(setup.verdict(&hang_of_d(), &script), "survived/reached");
}

#[test]
fn a_survivor_s_last_run_stands_for_its_other_runs_only_where_tests_cannot_affect_each_other() {
    let whole_plan = "a, b c d, a b c d";
    let apart = Setup::new(SharedState::RuledOut);
    assert_eq!(apart.left_of_a_survivor("a b c d, to first red -> green"), "");
    assert_eq!(apart.left_of_a_survivor("a b c d, to first red -> red b"), whole_plan);
    assert_eq!(apart.left_of_a_survivor("a b c d, to first red -> files"), whole_plan);
    assert_eq!(Setup::new(SharedState::Unseen).left_of_a_survivor(""), whole_plan);
}

#[test]
fn the_last_killer_still_meets_the_later_tests_of_its_batch_however_slow() {
    let mut setup = Setup::new(SharedState::Seen);
    for test in &mut setup.tests.0[0].tests {
        test.cost.cpu = 0.3;
    }
    let verdict = setup.verdict(&killed_by("c"), "b c -> red c\n c d -> red c");
    assert_eq!(verdict, "killed-by-test/assertion by c");
}
