//! The findings and tables of `verify`.

use expect_test::expect;
use redden_model::{Gate, InconclusiveCause, UntriedCause};
use redden_runner::Detail;

use super::fake_project::{FakeProject, findings, rules, table, tables};
use super::script::*;

const LIB: &str = "src/lib.rs";
const SHOW: &str = "\
/// @invariant fits: never too many
/// @risk two offices
fn confirm(n: u8, free: u8) -> bool {
    let is_big = n > 9;
    n > free
}
fn price(n: u8) -> bool {
    n > 5
}
#[test]
fn t() { assert!(confirm(1, 0)); }
";

fn show() -> FakeProject {
    let mut fake = FakeProject::new("boundary", SHOW);
    fake.commit();
    fake
}

/// `confirm` has changed, and no test tells old from new.
fn overbooking() -> FakeProject {
    let mut fake = show();
    fake.edit(LIB, "> free", "> free + 1").script = vec![("old body", green("t"))];
    fake
}

#[test]
fn no_change_passes_and_says_so() {
    let report = show().verify();
    assert_eq!((report.gate, &*report.command), (Some(Gate::Pass), "verify"));
    expect![[r#"
        Nothing differs from the base.
        PASS is no proof that the change is correct, and BLOCK means unverified, not wrong.
    "#]]
    .assert_eq(&tables(&report));
}

#[test]
fn a_new_survivor_in_marked_code_blocks() {
    let mut fake = overbooking();
    fake.script.push(("with >=", green("t u")));
    let report = fake.verify();
    expect![[r#"
        blocker invariant-unpinned: confirm (src/lib.rs:5)
          New survivors in `confirm` (fits): src/lib.rs:5:7: replace > with >= in confirm [ID].
          The changed code can be wrong with every test green.
          Add a case in which both sides are equal. `cargo redden show ID` has the evidence.
        major change-unobserved: confirm (src/lib.rs:3)
          `confirm` (fits) has changed, and every test is also green on its old code.
          It is a refactoring, or a change that nothing tests.
          If it is meant to behave differently, add a test that is red on the old code.
    "#]]
    .assert_eq(&findings(&report));
    expect![[r#"
        Changed: file | item | change
          src/lib.rs | confirm | changed
        Invariants, by the code that was judged: id | status | statement | where
          fits | weak | never too many | src/lib.rs:1
        Tests to run: test | reaches
          t | confirm
          u | confirm
        Unknowns: where | what
          src/lib.rs:2 | risk: two offices
        Old code, put back: function | where | old code | red test
          confirm | src/lib.rs:3 | green |
        0 of 1 changed function has a test that is red on the old code. Without one: `confirm`.
        A refactoring, or a change that nothing has told from the old code: `confirm`.
        PASS is no proof that the change is correct, and BLOCK means unverified, not wrong.
    "#]]
    .assert_eq(&tables(&report));
    assert!(report.mutants.iter().all(|entry| entry.mutant.mutator != "reach-probe"));
    let jobs = fake.jobs.borrow();
    assert_eq!((jobs[0].is_base, jobs[0].options.detail), (false, Detail::Reach));
}

#[test]
fn a_new_survivor_in_unmarked_code_warns() {
    let mut fake = show();
    fake.edit(LIB, "> 5", "> 6").script = vec![("with >=", green("t"))];
    expect![[r#"
        major change-unpinned: price (src/lib.rs:8)
          New survivors in `price`: src/lib.rs:8:7: replace > with >= in price [ID].
          The changed code can be wrong with every test green.
          Add a case in which both sides are equal. `cargo redden show ID` has the evidence.
    "#]]
    .assert_eq(&findings(&fake.verify()));
}

#[test]
fn the_reached_survivor_leads_and_unreached_lines_have_a_rule_of_their_own() {
    let mut fake = overbooking();
    fake.edit(LIB, "> 9", "> 8").script.extend([(":4:", unreached()), (":5:", green("t"))]);
    let lead = fake.verify().findings.remove(0);
    assert_eq!((&*lead.rule, &*lead.location), ("invariant-unpinned", "src/lib.rs:5"));
    fake.script.insert(0, (":5:", unreached()));
    expect![[r#"
        blocker invariant-unreached: confirm (src/lib.rs:4)
          No test reaches the changed lines of `confirm` (fits): src/lib.rs:4:20: replace > with >= in confirm [ID]; src/lib.rs:5:7: replace > with >= in confirm [ID].
          Nothing shows that the invariant holds here.
          Add a test that gets to line 4, and check the result. `cargo redden show ID` has the evidence.
        major change-unobserved: confirm (src/lib.rs:3)
          `confirm` (fits) has changed, and every test is also green on its old code.
          It is a refactoring, or a change that nothing tests.
          If it is meant to behave differently, add a test that is red on the old code.
    "#]].assert_eq(&findings(&fake.verify()));
}

#[test]
fn a_function_that_no_test_enters_is_named_once() {
    let mut fake = overbooking();
    fake.script = vec![("", unreached())];
    let report = fake.edit(LIB, "> 5", "> 6").verify();
    expect![[r#"
        blocker invariant-unreached: confirm (src/lib.rs:3)
          No test reaches `confirm` (fits).
          Nothing shows that the invariant holds here.
          Add a test that calls `confirm` and checks the result.
        major change-unpinned: price (src/lib.rs:7)
          No test reaches `price`.
          The changed code can be wrong with every test green.
          Add a test that calls `price` and checks the result.
    "#]]
    .assert_eq(&findings(&report));
    assert_eq!(table(&report, "Invariants"), ["fits | inferred | never too many | src/lib.rs:1"]);
}

#[test]
fn an_unreached_function_without_new_survivors_matters_only_if_it_is_new_or_marked() {
    let after = |old: &str, new: &str| {
        let mut fake = FakeProject::new("boundary", "const N: u8 = 1;\nfn f() -> u8 { N + 7 }\n");
        fake.commit().edit(LIB, old, new).script = vec![("[reach-probe]", unreached())];
        rules(&fake.verify())
    };
    assert_eq!(after("7", "8"), [""; 0]);
    assert_eq!(after("= 1", "= 2"), [""; 0]);
    assert_eq!(after("fn f", "fn g() {}\nfn f"), ["major change-unpinned g"]);
    assert_eq!(after("fn f", "/// @invariant a: b\nfn f"), ["blocker invariant-unreached f"]);
}

#[test]
fn an_accepted_survivor_excuses_an_unreached_function_until_there_is_a_new_one() {
    let mut fake = overbooking();
    fake.script = vec![("", unreached())];
    fake.accept(":5:", None);
    assert_eq!(rules(&fake.verify()), ["major change-unobserved confirm"]);
    fake.edit(LIB, "> 9", "> 8").accept(":5:", None);
    assert_eq!(rules(&fake.verify()), ["blocker invariant-unreached confirm"]);
}

#[test]
fn code_that_is_not_compiled_is_not_passed() {
    let mut fake = overbooking();
    fake.edit(LIB, "> 5", "> 6").script = vec![("", untried(UntriedCause::NotBuilt))];
    expect![[r#"
        blocker invariant-unreached: confirm (src/lib.rs:3)
          `confirm` (fits) is not compiled with these features and cfgs, so no test reaches it.
          Nothing shows that the invariant holds here.
          Run `verify` with the features that build it.
        major not-audited: price (src/lib.rs:7)
          `price` is not compiled with these features and cfgs, so no test reaches it.
          The verdict says nothing about this change.
          Run `verify` with the features that build it.
        major not-audited: src/lib.rs (src/lib.rs)
          src/lib.rs has changed, and the tests judged no mutant of what changed in it.
          The verdict says nothing about this change.
          Review it by hand.
    "#]]
    .assert_eq(&findings(&fake.verify()));
}

#[test]
fn marked_code_without_a_verdict_blocks() {
    let mut fake = overbooking();
    fake.edit(LIB, "> 9", "> 8").edit(LIB, "> 5", "> 6").script = vec![
        (":4:", inconclusive(InconclusiveCause::Flaky)),
        (":8:", untried(UntriedCause::Budget)),
        ("[reach-probe]", untried(UntriedCause::Budget)),
        ("old body back in confirm", untried(UntriedCause::Budget)),
    ];
    let report = fake.verify();
    expect![[r#"
        blocker invariant-unjudged: confirm (src/lib.rs:3)
          There is no verdict on 2 mutants of `confirm` (fits) (budget, flaky).
          Any of these mutants may be a survivor.
          Raise the budget or mend the flaky test, and run again.
    "#]]
    .assert_eq(&findings(&report));
    expect![[r#"
        [
            "src/lib.rs | mutants of `confirm` without a verdict",
            "src/lib.rs | mutants of `price` without a verdict",
            "src/lib.rs:2 | risk: two offices",
        ]
    "#]]
    .assert_debug_eq(&table(&report, "Unknowns"));
    assert_eq!(table(&report, "Invariants"), ["fits | weak | never too many | src/lib.rs:1"]);
}

#[test]
fn a_test_that_is_red_on_the_old_body_warns_unless_the_invariant_is_reworded() {
    let mut fake = overbooking();
    fake.script.clear();
    let report = fake.verify();
    expect![[r#"
        major invariant-behaviour-changed: confirm (src/lib.rs:3)
          `t` is red on the old code of `confirm` (fits), and `fits` is stated as before.
          A fix and a breach of the invariant look the same from here.
          Read the change against the invariant, and reword that if it no longer holds.
    "#]]
    .assert_eq(&findings(&report));
    assert_eq!(table(&report, "Invariants"), ["fits | tested | never too many | src/lib.rs:1"]);
    expect![[r#"
        major invariant-edited: fits (src/lib.rs:1)
          `fits` is reworded from "never too many" (src/lib.rs:1) to "never two too many" (src/lib.rs:1).
          What the code promises has changed.
          Have someone who relies on the invariant agree to this.
    "#]].assert_eq(&findings(&fake.edit(LIB, "too many", "two too many").verify()));
}

#[test]
fn an_old_body_that_does_not_build_is_said_so() {
    let mut fake = overbooking();
    fake.script = vec![("old body", uncompiled())];
    expect![[r#"
        major change-unobserved: confirm (src/lib.rs:3)
          `confirm` (fits) has changed, and its old body no longer builds, so no test can tell old from new.
          It is a refactoring, or a change that nothing tests.
          If it is meant to behave differently, add a test that is red on the old code.
    "#]].assert_eq(&findings(&fake.verify()));
}

#[test]
fn the_old_body_of_another_function_or_file_says_nothing_of_this_one() {
    let mut fake = show();
    fake.write("src/copy.rs", &SHOW.replace("@", "")).commit();
    fake.edit(LIB, "> free", "> frei").edit("src/copy.rs", "> free", "> frei");
    fake.edit(LIB, "> 5", "> 6");
    fake.edit("src/copy.rs", "invariant", "-invariant").edit("src/copy.rs", "risk", "-risk");
    fake.script = vec![("lib.rs:3:37: put", green("t"))];
    assert_eq!(rules(&fake.verify()), ["major change-unobserved confirm"]);
}

#[test]
fn a_survivor_that_the_base_has_too_decides_nothing() {
    let mut fake = show();
    fake.edit(LIB, "n > 5", "n > 5 && true").script = vec![("with >=", green("t"))];
    fake.base_script = fake.script.clone();
    let report = fake.verify();
    assert_eq!(rules(&report), [""; 0]);
    expect![[r#"
        Changed: file | item | change
          src/lib.rs | price | changed
        Tests to run: test | reaches
          t | price
        Old survivors, which decide nothing: id | mutant
          ID | src/lib.rs:8:7: replace > with >= in price
        Old code, put back: function | where | old code | red test
          price | src/lib.rs:7 | red | t
        1 of 1 changed function has a test that is red on the old code: `price` (`t`).
        PASS is no proof that the change is correct, and BLOCK means unverified, not wrong.
    "#]]
    .assert_eq(&tables(&report));
}

#[test]
fn on_a_red_base_every_survivor_is_new() {
    let mut fake = show();
    fake.edit(LIB, "n > 5", "n > 5 && true").script = vec![("with >=", green("t"))];
    fake.base_script = fake.script.clone();
    fake.base_is_red_from = Some(0);
    let report = fake.verify();
    assert_eq!(rules(&report), ["major change-unpinned price"]);
    assert_eq!(
        report.notes[0],
        "The base is red or does not build, so every survivor counts as new."
    );
}

#[test]
fn a_lost_kill_names_the_test_that_made_it() {
    let mut fake = show();
    fake.edit(LIB, "assert!(confirm(1, 0))", "confirm(1, 0)").script = vec![("", green("t"))];
    let report = fake.verify();
    expect![[r#"
        blocker kill-lost: confirm (src/lib.rs:4)
          Killed on the base by `t`, and surviving now: src/lib.rs:4:20: replace > with >= in confirm [ID]; src/lib.rs:5:7: replace > with >= in confirm [ID].
          A fault that the tests used to catch now passes.
          Restore the check that `t` made. `cargo redden show ID` has the evidence.
        major kill-lost: price (src/lib.rs:8)
          Killed on the base by `t`, and surviving now: src/lib.rs:8:7: replace > with >= in price [ID].
          A fault that the tests used to catch now passes.
          Restore the check that `t` made. `cargo redden show ID` has the evidence.
    "#]].assert_eq(&findings(&report));
    assert_eq!(table(&report, "Invariants"), ["fits | weak | never too many | src/lib.rs:1"]);
    assert_eq!(table(&report, "Tests to run"), [""; 0]);
}

#[test]
fn a_lost_kill_in_changed_code_is_not_also_a_new_survivor() {
    let mut fake = show();
    fake.edit(LIB, "n > 5", "n > 5 && true").script = vec![("with >=", green("t"))];
    assert_eq!(rules(&fake.verify()), ["major kill-lost price"]);
}

#[test]
fn an_interruption_on_either_revision_leaves_the_report_incomplete() {
    let mut fake = overbooking();
    for (job, complete) in [(Some(0), false), (Some(1), false), (None, true)] {
        fake.interrupts = job;
        assert_eq!(fake.verify().complete, complete, "{job:?}");
    }
}

#[test]
fn each_edit_of_a_marker_is_named() {
    let after = |old: &str, new: &str| findings(&show().edit(LIB, old, new).verify());
    expect![[r#"
        major invariant-edited: fits (src/lib.rs:1)
          `fits` is removed. It said "never too many" (src/lib.rs:1).
          What the code promises has changed.
          Have someone who relies on the invariant agree to this.
    "#]]
    .assert_eq(&after("@invariant fits:", ""));
    expect![[r#"
        major invariant-edited: fits (src/lib.rs:1)
          `fits` is now contradicted: "never too many" (src/lib.rs:1) and "sometimes" (src/lib.rs:7).
          What the code promises has changed.
          Have someone who relies on the invariant agree to this.
    "#]].assert_eq(&after("fn price", "/// @invariant fits: sometimes\nfn price"));
    expect![[r#"
        major invariant-edited: @risk (src/lib.rs:2)
          The risk "two offices" is removed or reworded.
          What the code promises has changed.
          Have someone confirm that the risk is gone.
    "#]]
    .assert_eq(&after("two offices", "three offices"));
    expect![[r#"
        major marker-malformed: src/lib.rs (src/lib.rs:7)
          `@invariant cheap` is not a marker: it has no `:` after its id.
          The code that it was meant for counts as unmarked.
          Write `@invariant ID: statement` or `@risk text`, in a comment on a function, an impl or a module.
    "#]].assert_eq(&after("fn price", "/// @invariant cheap\nfn price"));
    assert_eq!(after("fn price", "/// @invariant cheap: always\nfn price"), "");
}

#[test]
fn a_marker_that_stands_elsewhere_is_still_missed_where_it_was() {
    let mut fake = show();
    fake.edit(LIB, "fn price", "/// @invariant fits: never too many\nfn price").commit();
    expect![[r#"
        major invariant-edited: fits (src/lib.rs:7)
          `fits` is removed from `confirm`.
          What the code promises has changed.
          Have someone who relies on the invariant agree to this.
    "#]]
    .assert_eq(&findings(&fake.edit(LIB, "@invariant", "").verify()));
}

#[test]
fn an_old_contradiction_or_malformed_marker_does_not_colour_a_change() {
    let mut fake = show();
    fake.edit(LIB, "fn price", "/// @invariant fits: no\n/// @invariant x\nfn price").commit();
    let report = fake.edit(LIB, "> 5", "> 6").script_old_bodies().verify();
    assert_eq!(
        rules(&report),
        ["major change-unobserved price", "minor marker-malformed src/lib.rs"]
    );
    expect![[r#"
        [
            "fits | contradicted | never too many | src/lib.rs:1",
            "fits | contradicted | no | src/lib.rs:7",
        ]
    "#]]
    .assert_debug_eq(&table(&report, "Invariants"));
}

#[test]
fn changed_files_that_nothing_judged_are_named_with_the_reason() {
    let mut fake = show();
    fake.set("[[suite]]\nlanguage = 'python'\nfiles = ['*.py']\ncommand = ['python3']");
    fake.write("a.py", "x = y").write("gone.SH", "true").write("build.rs", "fn main() {}");
    fake.write("src/gone.rs", "fn g() {}").write("src/same.rs", "fn s() {}").commit();
    fake.delete("gone.SH").delete("src/gone.rs").write("src/same.rs", "// Why.\nfn s() {}");
    fake.write("a.py", "def f():\n  g()").write("test_a.py", "").write("test_a.sh", "");
    fake.write("build.rs", "fn main() { g() }").write("src/types.rs", "struct S;");
    fake.write("src/broken.rs", "fn (").write("src/marked.rs", "// @invariant a: b\nfn (");
    fake.write("tool", "#!/bin/sh").write("Makefile", "").write("NOTES.md", "Prose.");
    let report = fake.write("tests/new.rs", "#[test] fn n() {}").verify();
    let said = report.findings.iter().map(|it| format!("{} {}\n", it.severity, it.message));
    expect![[r#"
        blocker src/marked.rs declares an invariant, and it cannot be parsed.
        major Makefile has changed, and no target or suite holds it.
        major a.py has changed where it has no mutants: `x` is gone.
        major build.rs has changed, and build scripts are not mutated.
        major gone.SH has changed, and no target or suite holds it.
        major src/broken.rs has changed, and it cannot be parsed.
        major src/types.rs has changed, and the tests judged no mutant of what changed in it.
        major test_a.sh has changed, and no target or suite holds it.
        major tool has changed, and no target or suite holds it.
    "#]]
    .assert_eq(&said.collect::<String>());
    expect![[r#"
        Changed: file | item | change
          Makefile |  | new
          NOTES.md |  | new
          a.py | f | new
          a.py | x | removed
          build.rs | main | changed
          gone.SH |  | differs
          src/broken.rs |  | new
          src/gone.rs | g | removed
          src/marked.rs |  | new
          src/same.rs |  | differs
          src/types.rs | (a type or other item) | new
          test_a.py |  | new
          test_a.sh |  | new
          tests/new.rs | n | new
          tool |  | new
        Unknowns: where | what
          Makefile | not audited
          a.py | not audited
          build.rs | not audited
          gone.SH | not audited
          src/broken.rs | not audited
          src/types.rs | not audited
          test_a.sh | not audited
          tool | not audited
        Old code, put back: function | where | old code | red test
          f | a.py:2 | none: it is new |
          main | build.rs:1 | not put back |
        0 of 1 changed function has a test that is red on the old code. Without one: `main`. New: `f`.
        A refactoring, or a change that nothing has told from the old code: `main`.
        For a [[suite]] that is not woven, which test reaches a mutant is not available, nor is any rule that needs it.
        PASS is no proof that the change is correct, and BLOCK means unverified, not wrong.
    "#]]
    .assert_eq(&tables(&report));
    let [unparsed, unaudited, ..] = &report.findings[..] else { unreachable!() };
    expect!["Make it valid, or split it if it is past a limit."].assert_eq(&unparsed.remedy);
    expect!["Review it by hand. For shell, Python, TypeScript or JavaScript, add a [[suite]] to redden.toml."].assert_eq(&unaudited.remedy);
}

impl FakeProject {
    fn script_old_bodies(&mut self) -> &mut Self {
        self.script.push(("old body", green("t")));
        self
    }
}
