use redden_model::{SurvivalCause, Verdict};

use crate::judge::fake::{POLICY, Script, binary, spell_verdict};
use crate::judge::*;

const KILLED_BY_C: &str = "killed-by-test/assertion by c";
const NO_CONTROL: &str =
    "inconclusive/harness: its tests are not green in a warm process with no mutant";

/// The file `lib`, with the tests a to d, in a warm process.
struct Setup {
    tests: TestList,
    policy: Policy,
    controls: Controls,
    start: Start,
}

impl Setup {
    fn new() -> Self {
        let tests = TestList(vec![binary("lib", "a b c d")]);
        Self { tests, policy: POLICY, controls: Controls::default(), start: Start::Warm }
    }

    fn cold() -> Self {
        Self { start: Start::Cold, ..Self::new() }
    }

    fn after_earlier_tests() -> Self {
        Self { policy: Policy { confirms_after_earlier_tests: true, ..POLICY }, ..Self::new() }
    }

    /// Judges a mutant whose plan has these batches.
    #[track_caller]
    fn check(&self, batches: &[Batch], script: &str, verdict: &str) -> Vec<RunOptions> {
        let plan = Plan {
            tests: &self.tests,
            batches: batches.to_vec(),
            reaching: batches.len(),
            survival: Verdict::survived(SurvivalCause::Reached),
        };
        let mut script = Script::new(&self.tests, script);
        let mut runner =
            self.policy.control(&mut script, Some(self.start), &self.tests, &self.controls);
        let decision = judge(&plan, &TestHealth::default(), self.policy, &mut runner).unwrap();
        script.assert_done();
        assert_eq!(spell_verdict(&decision.verdict), verdict);
        script.options
    }

    /// How many tests are believed to be red in one run with no mutant.
    #[track_caller]
    fn reds_unmutated(&self, batch: &Batch, script: &str) -> usize {
        let mut script = Script::new(&self.tests, script);
        let mut runner = self.policy.control(&mut script, None, &self.tests, &self.controls);
        let ran = runner.run(batch, RunOptions::default()).unwrap();
        script.assert_done();
        ran.outcome.reds().len()
    }
}

fn only_c() -> Batch {
    Batch::only(BinaryId(0), vec![TestId(2)])
}

fn whole() -> Batch {
    Batch::whole(BinaryId(0))
}

#[test]
fn a_green_run_needs_no_control() {
    Setup::new().check(&[only_c()], "c -> green", "survived/reached");
    Setup::new().check(&[only_c()], "c -> green, keeps state", "survived/reached");
}

#[test]
fn a_green_control_serves_every_later_red() {
    let setup = Setup::new();
    setup.check(&[only_c()], "c -> red c \n control c -> green \n c -> red c", KILLED_BY_C);
    setup.check(&[only_c()], "c -> red c \n c -> red c", KILLED_BY_C);
}

#[test]
fn a_control_has_the_same_tests_as_far_as_the_red_one() {
    let script = "lib, to first red -> red c
        control a b c, to first red -> green
        c -> red c
        control c -> green";
    Setup::new().check(&[whole()], script, KILLED_BY_C);
}

#[test]
fn the_whole_file_is_the_control_where_its_listed_tests_are_not_enough() {
    let script = "lib, to first red -> spin b
        control a b, to first red -> red b
        control lib, to first red -> green";
    Setup::new().check(&[whole()], script, "killed-by-test/hang by b");
}

#[test]
fn a_red_that_names_no_test_has_the_whole_run_as_its_control() {
    let script = "lib, to first red -> spin other \n control lib, to first red -> green";
    Setup::new().check(&[whole()], script, "killed-by-test/hang by other");
}

#[test]
fn a_red_whose_controls_are_red_kills_nothing_and_ends_its_process() {
    let setup = Setup::new();
    let script = "c -> red c
        control c -> red c
        lib -> red c
        control a b c -> red c
        control lib -> red c
        new process";
    // A red control is not kept, so the next mutant asks for it again.
    for _ in 0..2 {
        setup.check(&[only_c()], script, NO_CONTROL);
    }
}

#[test]
fn a_test_that_is_missing_from_a_run_gets_its_whole_file() {
    Setup::new().check(&[only_c()], "c -> missing \n lib -> green", "survived/reached");
    Setup::new().check(&[only_c()], "c -> missing \n lib -> missing \n new process", NO_CONTROL);
}

#[test]
fn a_cold_run_has_a_cold_control_of_all_its_tests() {
    let script = "cold lib, to first red -> spin b \n control cold lib, to first red -> green";
    Setup::cold().check(&[whole()], script, "killed-by-test/hang by b");
    let script = "cold lib, to first red -> red b
        control cold lib, to first red -> red b
        new process";
    Setup::cold().check(&[whole()], script, NO_CONTROL);
}

#[test]
fn only_a_cold_failure_to_load_that_has_come_again_answers_for_later_runs() {
    let verdict = "inconclusive/harness: no such module";
    let script = "cold c -> unloaded \n control cold c -> green \n cold c -> unloaded";
    Setup::cold().check(&[only_c(), whole()], script, verdict);
    let script = "c -> unloaded
        control c -> green
        c -> unloaded
        lib, to first red -> green";
    Setup::new().check(&[only_c(), whole()], script, verdict);
}

#[test]
fn a_red_can_be_confirmed_after_the_earlier_tests_of_its_file() {
    let script = "c -> red c \n control c -> green \n a b c -> red c \n control a b c -> green";
    Setup::after_earlier_tests().check(&[only_c()], script, KILLED_BY_C);
}

#[test]
fn a_proved_hang_has_only_to_show_itself_after_the_earlier_tests() {
    let script = "c -> spin c \n control c -> green \n a b c -> spin c \n control a b c -> green";
    let asked = Setup::after_earlier_tests().check(&[only_c()], script, "killed-by-test/hang by c");
    assert_eq!(asked[2].limits, asked[3].limits.after_a_hang());
    let script = "c -> spin c \n control c -> green \n a b c -> green";
    Setup::after_earlier_tests().check(&[only_c()], script, "survived/reached");
}

#[test]
fn once_state_is_kept_a_red_must_come_where_no_test_has_run() {
    let script = "c -> red c, keeps state \n cold lib -> red c \n control cold lib -> green";
    Setup::new().check(&[only_c()], script, KILLED_BY_C);
    let script = "c -> red c, keeps state \n cold lib -> green";
    Setup::new().check(&[only_c()], script, "survived/reached");
    let script = "c -> crash c, keeps state \n cold lib -> green";
    Setup::new().check(&[only_c()], script, "survived/reached");
}

#[test]
fn another_red_with_no_history_must_come_again_with_none() {
    let script = "c -> red c, keeps state
        cold lib -> red a
        control cold lib -> green
        cold lib -> red a";
    Setup::new().check(&[only_c()], script, "killed-by-test/assertion by a");
}

#[test]
fn where_state_is_kept_only_the_run_with_no_history_proves_a_hang() {
    let script = "c -> green, keeps state
        c -> spin c
        cold lib -> spin c
        control cold lib -> green";
    let asked = Setup::new().check(&[only_c(), only_c()], script, "killed-by-test/hang by c");
    assert_eq!(asked[1].limits, asked[1].limits.after_a_hang());
    assert_ne!(asked[2].limits, asked[2].limits.after_a_hang());
}

#[test]
fn a_long_wait_is_repeated_only_when_the_judge_asks() {
    let script = "c -> wait c, keeps state
        cold lib, alone -> wait c
        control cold lib, alone -> green";
    Setup::new().check(&[only_c()], script, "killed-by-test/hang by c");
}

#[test]
fn with_no_mutant_only_a_whole_run_is_believed_to_be_red() {
    let setup = Setup::new();
    assert_eq!(setup.reds_unmutated(&only_c(), "c -> red c \n lib -> green"), 0);
    assert_eq!(setup.reds_unmutated(&only_c(), "c -> red c, keeps state \n cold lib -> green"), 0);
    assert_eq!(setup.reds_unmutated(&whole(), "lib -> red c, keeps state \n new process"), 1);
}
