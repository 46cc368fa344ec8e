//! `inspect`.

use expect_test::expect;

use super::fake_project::{FakeProject, names, rules, table, tables};
use super::script::*;

fn fake_project() -> FakeProject {
    let lib = "impl Show {\n/// @invariant fits: always\n/// @risk fire\n\
               fn confirm() { a > 1; a > 2;\n fn confirm() { a > 3; } }\n\
               /// @invariant\nfn other() { a > 4; }\n}";
    let mut fake = FakeProject::new("boundary", lib);
    fake.write("src/far.rs", "/// @risk\nfn far() { a > 5; }");
    fake
}

#[test]
fn it_shows_the_markers_tests_and_verdicts_of_each_function_of_that_name() {
    let mut fake = fake_project();
    fake.script = vec![(":4:18", green("a")), ("reach-probe", red("enters"))];
    let report = fake.audit(|audit| audit.inspect("confirm")).unwrap();
    expect![[r#"
        Functions: function | where
          Show::confirm | src/lib.rs:4
          Show::confirm::confirm | src/lib.rs:5
        Invariants: id | status | statement | where
          fits | weak | always | src/lib.rs:2
        Risks: risk | where
          fire | src/lib.rs:3
        Reached by: test
          a
          enters
          t
        Verdicts: id | verdict | mutant
          ID | survived/reached | src/lib.rs:4:18: replace > with >= in Show::confirm
          ID | killed-by-test/assertion | src/lib.rs:4:25: replace > with >= in Show::confirm
          ID | killed-by-test/assertion | src/lib.rs:5:19: replace > with >= in Show::confirm::confirm
    "#]].assert_eq(&tables(&report));
    assert_eq!(rules(&report), ["major marker-malformed src/lib.rs"]);
    assert_eq!((&*report.command, report.gate), ("inspect", None));
}

#[test]
fn an_accepted_survivor_leaves_its_invariant_tested() {
    let mut fake = fake_project();
    fake.script = vec![(":4:18", green("a"))];
    let report = fake.accept(":4:18", None).audit(|audit| audit.inspect("confirm")).unwrap();
    assert_eq!(table(&report, "Invariants"), ["fits | tested | always | src/lib.rs:2"]);
}

#[test]
fn a_module_may_lead_the_name_and_filters_hold() {
    let mut fake = fake_project();
    let report = fake.audit(|audit| audit.inspect("far::far")).unwrap();
    assert_eq!(names(&report), "src/far.rs:2:14: replace > with >= in far\n");
    fake.set("exclude-names = [':5:']\nsample = 1");
    let summary = fake.audit(|audit| audit.inspect("confirm")).unwrap().summary;
    assert_eq!((summary.candidates, summary.untried), (2, 1));
}

#[test]
fn an_unknown_name_is_refused_with_the_nearest() {
    assert_eq!(
        fake_project().refusal(|audit| audit.inspect("confirn")),
        "no audited function is called `confirn`; did you mean `confirm`?"
    );
}

#[test]
fn functions_of_one_name_in_two_files_are_both_judged_and_probed() {
    let mut fake = FakeProject::new("boundary", "/// @risk\nfn f() { a > 1; }");
    fake.write("src/a.rs", "fn f() { a > 2; }").script =
        vec![("a.rs:1:8", red("one")), ("lib.rs:2:8", red("other"))];
    let report = fake.audit(|audit| audit.inspect("f")).unwrap();
    assert_eq!(table(&report, "Reached by"), ["one", "other", "t"]);
    assert_eq!((report.mutants.len(), report.findings.len()), (2, 1));
}
