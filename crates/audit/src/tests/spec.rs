//! Who cites an id, what is tied to it, and whether that is pinned.

use expect_test::expect;
use redden_model::{Report, UntriedCause};

use super::fake_project::{FakeProject, findings, names, rules, table, tables};
use super::script::*;

const LIB: &str = "\
fn push(n: u8) -> Result<(), Error> {
    if n > 9 { return Err(Error::Full); }
    if n < 1 { return Err(Error::Empty); }
    log(n > LIMIT);
}
/// @invariant INV-01: it doubles
fn delay(n: u8) -> bool { n > 2 }
fn pop(n: u8) -> bool { n > 3 }
";

fn fake(spec: &str, tests: &str) -> FakeProject {
    let mut fake = FakeProject::new("boundary,delete-guard", LIB);
    fake.write("SPEC.md", spec).write("tests/a.rs", tests);
    fake
}

fn gate(fake: &FakeProject) -> Report {
    fake.audit(|audit| audit.spec(&["SPEC.md".into()])).unwrap()
}

fn statuses(fake: &FakeProject) -> String {
    Vec::from_iter(gate(fake).tables[0].rows.iter().map(|row| row[4].clone())).join(", ")
}

#[test]
fn each_rule_has_its_finding_and_its_status() {
    let spec = "- INV-01: It doubles.\n- ERR-01: `Error::Full` when full.\n- ERR-02: `Empty`.\n\
                - ERR-03: Be kind.\n- ERR-04: `pop()` pops.\n- ERR-04: It pushes.\n- ERR-05: `Empty`";
    let tests = "// INV-01, ERR-01 and ERR-03\n#[test] fn t() {}\n// ERR-01\n#[test] fn u() {}\n\
                 // ERR-04, ERR-041\n#[test] fn v() {}\n// ERR-041\n#[test] fn w() {}";
    let mut fake = fake(spec, tests);
    fake.script = vec![("in delay", red("v")), ("in pop", red("v"))];
    let report = gate(&fake);
    expect![[r#"
        blocker id-unpinned: INV-01 (SPEC.md:1)
          INV-01 is cited by `t`, and no citing test objects to src/lib.rs:7:29: replace > with >= in delay [ID].
          The citation reads as proof, and the requirement can be broken all the same.
          Make a citing test fail on that edit; `cargo redden show ID` has the patch.
        major id-conflict: ERR-04 (SPEC.md:6)
          ERR-04 is defined as "pop() pops." (SPEC.md:5) and as "It pushes." (SPEC.md:6).
          A citation of it could mean either.
          Give one of them another id, or make them agree.
        major id-uncited: ERR-02 (SPEC.md:3)
          No test cites ERR-02.
          No test claims to check the requirement.
          Write a test for it, with ERR-02 in its comment or its name.
        major id-uncited: ERR-05 (SPEC.md:7)
          No test cites ERR-05.
          No test claims to check the requirement.
          Write a test for it, with ERR-05 in its comment or its name.
        major id-unknown: ERR-041 (tests/a.rs:6)
          ERR-041 is cited by `v`, `w`, and the spec does not define it; did you mean `ERR-04`?
          The test claims a requirement that does not exist.
          Correct the citation, or add the requirement.
        minor id-untied: ERR-03 (SPEC.md:4)
          ERR-03 is cited, but no code is tied to it.
          Nothing was measured: the citation is taken on trust.
          Put `@invariant ERR-03: ..` on its code, or name its error or function in a code span.
    "#]].assert_eq(&findings(&report));
    expect![[r#"
        Traceability: id | statement | tests | code | status
          ERR-01 | Error::Full when full. | t, u | push | pinned
          ERR-02 | Empty. |  | src/lib.rs:3 | uncited
          ERR-03 | Be kind. | t |  | untied
          ERR-04 | pop() pops. | v | pop | pinned
          ERR-05 | Empty |  | src/lib.rs:3 | uncited
          INV-01 | It doubles. | t | delay | unpinned
        Only stated values, and code that is tied to a cited id, were mutated. What the prose means is not checked.
    "#]]
    .assert_eq(&tables(&report));
    assert_eq!((&*report.command, report.gate), ("spec", Some(redden_model::Gate::Block)));
}

#[test]
fn only_code_that_is_tied_to_a_cited_id_is_mutated() {
    let mutated = |statement: &str| {
        let spec =
            format!("- ERR-01: {statement}\n- ERR-02: `pop`, as ERR-01\n- INV-01: As ERR-02.");
        let mut fake = fake(&spec, "#[test] fn err_01() {}");
        fake.write("src/a.rs", &LIB.replace(|it: char| it.is_uppercase() || it == 'p', "x"));
        let lines = gate(&fake).mutants.into_iter().map(|entry| entry.mutant.line);
        Vec::from_iter(lines)
    };
    assert_eq!(mutated("`Error::Full { .. }`"), [2, 2]);
    assert_eq!(mutated("`LIMIT`"), [4]);
    assert_eq!(mutated("`Err`, `Ok`, `n`, `::`, `log`"), [0; 0]);
    assert_eq!(mutated("See INV-01 and ERR-99."), [7, 8]);
}

#[test]
fn a_test_cites_in_its_name_or_in_the_comments_above_and_inside_it() {
    let tests = "#[test] fn inv_01_doubles() {}\n#[test] fn a_inv01() {}\n\
                 // inv\u{2011}01\n// More.\n#[test] fn above() {}\n\
                 // INV-01\n\n#[test] fn apart() {}\n#[test] fn inside() {\n/* TC-NOM-07 */ }\n\
                 // INV-01\nfn helper() {}\n#[test] fn after() {} // SHA-256\n\
                 mod tc_nom_07 { #[test] fn x() {} }\n#[test] fn inv_02_10() {}\n#[test] fn inv_x_03() {}";
    let report = gate(&fake("- INV-01: a\n- TC-NOM-07: b", tests));
    expect![[r#"
        [
            "INV-01 | a | inv_01_doubles, a_inv01, above | delay | unpinned",
            "TC-NOM-07 | b | inside, tc_nom_07::x |  | untied",
        ]
    "#]]
    .assert_debug_eq(&table(&report, "Traceability"));
    expect![[r#"
        [
            "blocker id-unpinned INV-01",
            "major id-unknown INV-02",
            "minor id-untied TC-NOM-07",
        ]
    "#]]
    .assert_debug_eq(&rules(&report));
}

#[test]
fn a_citing_test_must_run() {
    let fake = fake("- INV-01: a", "#[test] #[ignore] fn inv_01() {}");
    assert_eq!(gate(&fake).findings[0].message, "No test that runs cites INV-01.");
}

#[test]
fn of_a_guard_that_other_tests_pin_only_the_deletion_counts() {
    let mut fake = fake("- ERR-01: `Full`", "#[test] fn err_01() {}");
    fake.script = vec![("delete guard", red("err_01"))];
    assert_eq!(statuses(&fake), "pinned");
    fake.script = vec![("with >=", red("err_01"))];
    assert_eq!(statuses(&fake), "unpinned");
    fake.script = vec![("with >=", green("err_01"))];
    assert!(findings(&gate(&fake)).contains("objects to src/lib.rs:2:10: replace > with >="));
    fake.script = vec![("", green("err_01"))];
    assert!(findings(&gate(&fake)).contains("objects to src/lib.rs:2:5: delete guard"));
    assert_eq!(statuses(fake.accept(":2:10", None).accept(":2:5", None)), "pinned");
}

#[test]
fn what_has_no_verdict_is_not_called_pinned() {
    let mut fake = fake("- ERR-01: `Full`", "#[test] fn err_01() {}");
    fake.script = vec![("", red("err_01"))];
    assert_eq!(statuses(fake.set("sample = 1")), "partly judged");
    fake.script = vec![("", untried(UntriedCause::Budget))];
    let message = gate(&fake).findings.remove(0).message;
    assert_eq!(message, "ERR-01 is cited, but no mutant of its code was judged.");
}

#[test]
fn marked_code_makes_a_blocker_however_it_is_tied() {
    let fake = fake("- ERR-01: `delay`\n- INV-01: a", "#[test] fn err_01() {}");
    assert_eq!(rules(&gate(&fake)), ["blocker id-uncited INV-01", "blocker id-unpinned ERR-01"]);
    assert_eq!(names(&gate(&fake)).lines().count(), 1);
}

#[test]
fn case_spacing_and_a_bare_heading_are_no_conflict() {
    let fake = fake("- INV-01\n- INV-01: It doubles.\n- INV-01: it  doubles", "");
    assert_eq!(rules(&gate(&fake)), ["blocker id-uncited INV-01"]);
}

#[test]
fn the_pattern_is_a_setting_and_a_spec_without_ids_is_refused() {
    let mut fake = fake("- R1: `pop`", "#[test] fn r1() {}");
    let refusal = |fake: &FakeProject| fake.refusal(|audit| audit.spec(&["SPEC.md".into()]));
    expect![[r#"ROOT/SPEC.md defines no requirement: no item, row or heading starts with an id that matches `\b[A-Z]{2,}(?:-[A-Z0-9]+)*-[0-9]{2,}\b`; set `id-pattern` in redden.toml if yours look different"#]].assert_eq(&refusal(&fake));
    assert_eq!(statuses(fake.set("id-pattern = 'R[0-9]'")), "unpinned");
    let broken = refusal(fake.edit("redden.toml", "9]", "9"));
    assert!(broken.starts_with("the setting `id-pattern` is not valid: "), "{broken}");
}

/// The functions or places that `statement` ties, with `more` in a second file.
fn tied(statement: &str, more: &str) -> String {
    let mut fake = fake(&format!("- ERR-01: {statement}"), "#[test] fn err_01() {}");
    gate(fake.write("src/z.rs", more)).tables[0].rows.remove(0).remove(3)
}

#[test]
fn every_code_span_ties_every_use_in_every_file() {
    assert_eq!(tied("`delay`, `pop`", ""), "delay, pop");
    assert_eq!(tied("`Full`", "fn a() { x > Full; } fn b() { x > Full; }"), "a, b, push");
    assert_eq!(tied("`Ok`, `Some`, `None`", "fn a() { x > Ok(Some(None)); }"), "");
    assert_eq!(tied("`seats`", "const seats: bool = 1 > 2;"), "");
    let elsewhere = format!("fn a() {{{}x > Far; }}", " ".repeat(45));
    assert_eq!(tied("`Far`", &elsewhere), "a");
}

#[test]
fn a_test_may_cite_several_ids_and_a_name_one_of_up_to_five_words() {
    let spec = "- AA-B-C-D-01: a\n- AA-B-C-D-E-01: b\n- AA-01: c\n- AA-02: d\n- AA-03: e";
    let tests = "#[test] fn aa_b_c_d_01() {}\n#[test] fn aa_b_c_d_e_01() {}\n\
                 // AA-01\n// AA-02\n#[test] fn both() {}\n\
                 // AA-03\nconst A: u8 = 1; #[test] fn after_code() {}\n\
                 // AA-08, AA-09\n#[test] fn unknown() {}";
    let report = gate(&fake(spec, tests));
    let citing = Vec::from_iter(report.tables[0].rows.iter().map(|row| row[2].as_str()));
    assert_eq!(citing, ["both", "both", "", "aa_b_c_d_01", ""]);
    assert_eq!(rules(&report).iter().filter(|it| it.contains("id-unknown")).count(), 2);
}

#[test]
fn any_citing_test_pins_and_every_tie_counts() {
    let spec = "- ERR-01: `Full`, `pop`";
    let mut fake = fake(spec, "// ERR-01\n#[test] fn t() {}\n// ERR-01\n#[test] fn u() {}");
    fake.script = vec![("", red("other u"))];
    assert_eq!(statuses(&fake), "pinned");
    fake.script.insert(0, ("rs:2:10", red("other")));
    assert_eq!(statuses(&fake), "pinned");
    fake.script.insert(0, ("in pop", untried(UntriedCause::Budget)));
    assert_eq!(statuses(&fake), "partly judged");
    fake.script.insert(0, ("in pop", red("other")));
    assert!(findings(&gate(&fake)).contains("cited by `t`, `u`, and no citing test objects"));
    assert_eq!(
        table(&gate(&fake), "Traceability"),
        ["ERR-01 | Full, pop | t, u | pop, push | unpinned"]
    );
}

#[test]
fn a_marker_among_its_ties_or_on_any_of_its_code_makes_a_blocker() {
    let mut fake = fake("- ERR-01: `Full`, `delay`\n- ERR-02: `Full`, INV-01\n- INV-01: a", "");
    assert!(rules(&gate(&fake)).contains(&"blocker id-uncited ERR-02".into()));
    fake.write("tests/a.rs", "#[test] fn err_01() {}");
    assert!(rules(&gate(&fake)).contains(&"blocker id-unpinned ERR-01".into()));
}

#[test]
fn several_files_are_one_spec() {
    let mut fake = fake("- ERR-01: `pop`", "#[test] #[ignore] fn err_01() {}");
    fake.write("MORE.md", "- ERR-02: a");
    let files = ["SPEC.md".into(), fake.root().join("MORE.md")];
    let report = fake.audit(|audit| audit.spec(&files)).unwrap();
    assert_eq!(rules(&report), ["major id-uncited ERR-01", "major id-uncited ERR-02"]);
}

#[test]
fn the_text_is_checked_for_lost_ids_two_values_and_missing_bounds() {
    let spec = "- ERR-01: Retry as needed, as ISO-8601 and ERR-09 say.\n- ERR-02: Poll periodically, every 5 s.\n\
                - ERR-03: Wait a reasonable `MAX_WAIT`.\n\nMAX_WAIT = 30 s, MAX_SIZE = 1 kB.\n\n\
                | name | value |\n|-|-|\n| MAX_WAIT | 60 s |\n| MAX_SIZE | 1000 bytes |";
    let mut fake = fake(spec, "");
    let own = |report: Report| {
        Vec::from_iter(rules(&report).into_iter().filter(|it| !it.contains("uncited")))
    };
    assert_eq!(
        own(gate(&fake)),
        [
            "major id-undefined ERR-09",
            "major parameter-conflict MAX_WAIT",
            "minor requirement-unbounded ERR-01"
        ]
    );
    let report = fake.set("unbounded-words = ['bientôt']").audit(|it| it.spec(&["SPEC.md".into()]));
    assert_eq!(own(report.unwrap()).len(), 2);
}

#[test]
fn a_stated_value_must_be_pinned_where_the_code_holds_it() {
    let mut fake =
        FakeProject::new("integer", "const MAX_JOBS: u8 = 8;\nfn fee(n: u8) -> u8 { n * 25 + 7 }");
    fake.write("SPEC.md", "MAX_JOBS = 8\n\n- FEE-01: `fee()` is 25 for each.")
        .write("tests/a.rs", "// FEE-01\n#[test] fn t() {}");
    assert_eq!(rules(&gate(&fake)), [""; 0]);
    fake.script = vec![("8 with 9", green("t")), ("25 with", green("t"))];
    assert_eq!(
        rules(&gate(&fake)),
        [
            "major id-unpinned FEE-01",
            "major parameter-unpinned FEE-01",
            "major parameter-unpinned MAX_JOBS"
        ]
    );
}
