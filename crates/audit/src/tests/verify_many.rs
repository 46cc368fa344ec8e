//! `verify` on changes in which everything happens more than once.

use expect_test::expect;
use redden_model::UntriedCause;

use super::fake_project::{FakeProject, findings, rules, table, tables};
use super::script::*;

const LIB: &str = "src/lib.rs";
const PAIR: &str = "\
/// @invariant a: one
/// @invariant b: two
/// @risk fire
/// @risk flood
fn f() {
    x > 1;
    x > 2;
}
/// @invariant c: three
fn g() {
    x > 3;
}
";

fn both_changed() -> FakeProject {
    let mut fake = FakeProject::new("boundary", PAIR);
    fake.commit().write(LIB, &PAIR.replace("x >", "y >"));
    fake
}

#[test]
fn each_function_has_its_invariants_tests_and_unknowns() {
    let mut fake = both_changed();
    fake.script = vec![("rs:11:", untried(UntriedCause::Budget)), ("old body", red("u v"))];
    let report = fake.verify();
    expect![[r#"
        blocker invariant-unjudged: g (src/lib.rs:10)
          There is no verdict on 1 mutant of `g` (c) (budget).
          Any of these mutants may be a survivor.
          Raise the budget or mend the flaky test, and run again.
        major invariant-behaviour-changed: f (src/lib.rs:5)
          `u` is red on the old code of `f` (a, b), and `a` is stated as before.
          A fix and a breach of the invariant look the same from here.
          Read the change against the invariant, and reword that if it no longer holds.
        major invariant-behaviour-changed: g (src/lib.rs:10)
          `u` is red on the old code of `g` (c), and `c` is stated as before.
          A fix and a breach of the invariant look the same from here.
          Read the change against the invariant, and reword that if it no longer holds.
    "#]]
    .assert_eq(&findings(&report));
    expect![[r#"
        Changed: file | item | change
          src/lib.rs | f | changed
          src/lib.rs | g | changed
        Invariants, by the code that was judged: id | status | statement | where
          a | tested | one | src/lib.rs:1
          b | tested | two | src/lib.rs:2
          c | weak | three | src/lib.rs:9
        Tests to run: test | reaches
          t | f, g
          u | f, g
          v | f, g
        Unknowns: where | what
          src/lib.rs | mutants of `g` without a verdict
          src/lib.rs:3 | risk: fire
          src/lib.rs:4 | risk: flood
        Old code, put back: function | where | old code | red test
          f | src/lib.rs:5 | red | u
          g | src/lib.rs:10 | red | u
        2 of 2 changed functions have a test that is red on the old code: `f` (`u`), `g` (`u`).
        PASS is no proof that the change is correct, and BLOCK means unverified, not wrong.
    "#]]
    .assert_eq(&tables(&report));
}

#[test]
fn an_old_body_or_a_probe_is_no_mutant_of_the_tables() {
    let mut fake = both_changed();
    fake.script = vec![("old body", green("t")), ("reach-probe", untried(UntriedCause::Budget))];
    let report = fake.verify();
    assert_eq!(table(&report, "Unknowns").len(), 2);
    fake.script.pop();
    assert!(table(&fake.verify(), "Invariants").iter().all(|row| row.contains("| tested |")));
}

#[test]
fn only_a_new_survivor_brings_up_the_invariant_of_unchanged_code() {
    let mut fake = FakeProject::new("boundary", PAIR);
    fake.commit().write("Cargo.toml", "[features]").script = vec![("rs:11:", green("t"))];
    assert_eq!(table(&fake.verify(), "Invariants"), ["c | weak | three | src/lib.rs:9"]);
}

#[test]
fn an_old_survivor_stays_in_whichever_function_changed() {
    let mut fake = FakeProject::new("boundary", PAIR);
    fake.commit().write(LIB, &PAIR.replace(';', " && z;")).script = vec![("with >=", green("t"))];
    fake.base_script = fake.script.clone();
    assert_eq!(table(&fake.verify(), "Old survivors").len(), 3);
}

#[test]
fn a_lost_kill_is_named_by_the_first_survivor_and_its_first_killer() {
    let mut fake = FakeProject::new("boundary", PAIR);
    fake.commit().write("Cargo.toml", "[features]").script = vec![("in f", green("t"))];
    fake.base_script = vec![("rs:6:", red("one other")), ("", red("third"))];
    assert!(findings(&fake.verify()).contains("Killed on the base by `one`, and"));
}

#[test]
fn any_accepted_survivor_excuses_a_function_that_no_test_enters() {
    let mut fake = both_changed();
    fake.script = vec![("rs:6:", uncompiled()), ("rs:5:", unreached()), ("rs:7:", unreached())];
    fake.accept("rs:7:", None);
    assert!(rules(&fake.verify()).iter().all(|it| !it.contains("unreached")));
}

#[test]
fn unchanged_marked_code_that_uses_a_changed_constant_must_be_reached() {
    let mut fake =
        FakeProject::new("boundary", "const N: u8 = 1;\n// @invariant a: b\nfn f() { N }");
    fake.commit().edit(LIB, "1", "2").script = vec![("reach-probe", unreached())];
    assert_eq!(rules(&fake.verify()), ["blocker invariant-unreached f"]);
}

#[test]
fn changed_marked_code_that_uses_a_changed_constant_is_told_apart_by_either() {
    let mut fake =
        FakeProject::new("boundary", "const N: u8 = 1;\n// @invariant a: b\nfn f() { N }");
    fake.commit().edit(LIB, "1", "2").edit(LIB, "{ N }", "{ -N }").script =
        vec![("rs:1:", green("t"))];
    assert_eq!(rules(&fake.verify()), ["major invariant-behaviour-changed f"]);
}

#[test]
fn every_edit_of_a_marker_is_named() {
    let mut fake = FakeProject::new("boundary", PAIR);
    let kept =
        "/// @invariant b: two\n/// @invariant c: three\n/// @risk\n/// @invariant d\nfn k() {}";
    fake.write("src/a.rs", kept).commit();
    fake.write(
        LIB,
        &PAIR.replace("@risk", "").replace("@invariant b", "").replace("@invariant c", ""),
    );
    expect![[r#"
        [
            "major invariant-edited @risk",
            "major invariant-edited @risk",
            "major invariant-edited b",
            "major invariant-edited c",
            "minor marker-malformed src/a.rs",
            "minor marker-malformed src/a.rs",
        ]
    "#]]
    .assert_debug_eq(&rules(&fake.verify()));
}

#[test]
fn only_a_test_in_a_suite_s_language_needs_no_judging() {
    let mut fake = FakeProject::new("boundary", "");
    for (language, file) in [("python", "a.py"), ("shell", "a.sh")] {
        fake.set(&format!(
            "[[suite]]\nlanguage = '{language}'\nfiles = ['{file}']\ncommand = ['x']"
        ));
    }
    fake.write("build.rs", "fn main() {}").commit().write("build.rs", "// Why.\nfn main() {}");
    fake.write("test_a.bash", "").write("other.sh", "");
    assert_eq!(rules(&fake.verify()), ["major not-audited other.sh"]);
}

#[test]
fn a_change_in_an_excluded_file_is_not_judged_and_is_named() {
    let mut fake = FakeProject::new("boundary", "fn f() { x > 1; }");
    fake.set("exclude-files = ['a.rs']").write("src/a.rs", PAIR);
    fake.write("tests/t.rs", "fn helper() { 1 }").commit();
    fake.edit("src/a.rs", "x >", "y >").edit("tests/t.rs", "1", "2");
    fake.script = vec![("", green("t"))];
    let report = fake.verify();
    assert_eq!(Vec::from_iter(report.mutants.iter().map(|it| it.mutant.file.as_str())), [LIB]);
    assert_eq!(rules(&report), ["major kill-lost f", "major not-audited src/a.rs"]);
}

#[test]
fn a_file_that_any_source_names_is_an_input_of_the_tests() {
    let mut fake = FakeProject::new("boundary", "fn f() { x > 1; }");
    fake.write("src/z.rs", "// Reads limits.csv.").write("limits.csv", "1").commit();
    assert_eq!(fake.write("limits.csv", "2").verify().mutants.len(), 1);
}

#[test]
fn a_file_that_a_suites_command_names_is_an_input_of_the_tests() {
    let mut fake = FakeProject::new("boundary", "fn f() { x > 1; }");
    fake.set("[[suite]]\nlanguage = 'python'\nfiles = ['a.py']\ncommand = ['python3']");
    fake.set("[[suite]]\nlanguage = 'python'\nfiles = ['b.py']\ncommand = ['make', '-fci.mk']");
    fake.write("a.py", "").write("b.py", "").write("ci.mk", "1").commit();
    assert_eq!(fake.write("ci.mk", "2").verify().mutants.len(), 1);
}
