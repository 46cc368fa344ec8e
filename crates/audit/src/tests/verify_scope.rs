//! What `verify` judges, in the working tree and on the base.

use expect_test::expect;
use redden_model::UntriedCause;

use super::fake_project::{FakeProject, names, rules, table};
use super::script::*;

const LIB: &str = "src/lib.rs";

fn changed(mutators: &str, before: &str, old: &str, new: &str) -> FakeProject {
    let mut fake = FakeProject::new(mutators, before);
    fake.commit().edit(LIB, old, new);
    fake
}

#[test]
fn only_the_changed_statements_and_the_body_are_mutated() {
    let before = "fn f(a: u8) {\n g(a > 1);\n if a > 2 {\n g(a > 3);\n }\n}\nfn h() { 1 > 2; }";
    let judged = |old, new| names(&changed("boundary,body", before, old, new).verify());
    expect![[r#"
        src/lib.rs:1:13: put the old body back in f
        src/lib.rs:2:2: replace f with ()
        src/lib.rs:3:7: replace > with >= in f
    "#]]
    .assert_eq(&judged("a > 2", "a > 4"));
    expect![[r#"
        src/lib.rs:1:13: put the old body back in f
        src/lib.rs:2:2: replace f with ()
        src/lib.rs:4:6: replace > with >= in f
    "#]]
    .assert_eq(&judged("a > 3", "a > 4"));
    expect![[r#"
        src/lib.rs:1:1: put the old item back in f
        src/lib.rs:2:2: replace f with ()
        src/lib.rs:2:6: replace > with >= in f
        src/lib.rs:3:7: replace > with >= in f
        src/lib.rs:4:6: replace > with >= in f
    "#]]
    .assert_eq(&judged("a: u8", "a: u16"));
}

#[test]
fn an_edit_that_spans_statements_is_at_risk_from_either_end() {
    let before = "fn f() {\n if a { return 1; }\n if b { return 2; }\n if c { return 3; }\n}";
    let judged = |old, new| changed("swap-guards", before, old, new).verify().mutants.len() - 1;
    assert_eq!([judged("if a", "if x"), judged("if b", "if x"), judged("if c", "if x")], [1, 2, 1]);
}

#[test]
fn a_changed_constant_or_macro_puts_its_users_at_risk() {
    let mut fake = FakeProject::new("boundary", "const N: u8 = 1;\nmacro_rules! m { () => { 1 } }");
    let users = "/// @invariant a: b\nfn f() {\n x > N;\n x > 2;\n}\nfn g() { x > m!(); }";
    fake.write("src/a.rs", users).commit().edit(LIB, "= 1", "= 2");
    let report = fake.verify();
    expect![[r#"
        src/a.rs:3:4: replace > with >= in f
        src/lib.rs:1:15: put the old body back
    "#]]
    .assert_eq(&names(&report));
    assert_eq!(rules(&report), ["major invariant-behaviour-changed f"]);
    expect![[r#"
        [
            "src/a.rs | f | uses N",
            "src/lib.rs | N | changed",
        ]
    "#]]
    .assert_debug_eq(&table(&report, "Changed"));
    expect![[r#"
        src/a.rs:6:12: replace > with >= in g
        src/lib.rs:2:16: put the old body back in m!
    "#]]
    .assert_eq(&names(&fake.commit().edit(LIB, "{ 1 }", "{ 2 }").verify()));
    assert_eq!(names(&fake.commit().edit(LIB, "const", "const X: u8 = 0; const").verify()), "");
}

#[test]
fn a_new_marker_on_a_module_puts_all_its_files_at_risk() {
    let mut fake = FakeProject::new("boundary", "mod a;\nmod b;");
    fake.write("src/a.rs", "fn f() { x > 1; }").write("src/b.rs", "fn g() { x > 1; }").commit();
    let report = fake.edit(LIB, "mod a", "/// @invariant a: b\nmod a").verify();
    assert_eq!(names(&report), "src/a.rs:1:12: replace > with >= in f\n");
}

#[test]
fn the_users_filters_hold() {
    let mut fake = changed("boundary", "fn f() {}", "{}", "{ a > b; a < b; }");
    fake.write("src/a.rs", "fn g() { a > b; }").write("other/src/lib.rs", "fn h() { a > b; }");
    fake.set("exclude-files = ['a.rs']\nexclude-names = ['<=']").script =
        vec![("[reach-probe]", panics("t")), ("", green("t"))];
    let report = fake.verify();
    expect![[r#"
        src/lib.rs:1:12: replace > with >= in f
    "#]]
    .assert_eq(&names(&report));
    expect![[r#"
        [
            "major change-unpinned f",
            "major not-audited other/src/lib.rs",
            "major not-audited src/a.rs",
        ]
    "#]]
    .assert_debug_eq(&rules(&report));
}

#[test]
fn a_sample_leaves_marked_code_unjudged() {
    let mut fake = changed("boundary", "// @invariant a: b\nfn f() {}", "{}", "{ a > b; a < b; }");
    assert_eq!(rules(&fake.set("sample = 1").verify())[0], "blocker invariant-unjudged f");
}

#[test]
fn each_item_has_its_story() {
    let before = "fn a() { 1 }\nfn b(x: u8) { x }\nfn c() { 3 }\nfn d() { 4 }\nfn e() { 5 }\n\
                  fn f() { 6 }\nfn same() { 7 }\nstruct S(u8);\nfn moved() { 8 }";
    let after = "fn a() { 0 }\npub(crate) fn b(y: u8) { y }\nfn c() {\n 3 }\nfn renamed() { 4 }\n\
                 fn same() { 7 }\nstruct S(u16);\nfn n() { 9 }";
    let mut fake = changed("boundary", before, before, after);
    let report = fake.write("src/a.rs", "fn f() { 60 }\nfn moved() { 8 }").verify();
    expect![[r#"
        [
            "src/a.rs | f | changed",
            "src/a.rs | moved | only moved, from src/lib.rs",
            "src/lib.rs | (a type or other item) | new",
            "src/lib.rs | (a type or other item) | removed",
            "src/lib.rs | a | changed",
            "src/lib.rs | b | only names, visibility or lints",
            "src/lib.rs | c | only comments or formatting",
            "src/lib.rs | e | removed",
            "src/lib.rs | n | new",
            "src/lib.rs | renamed | changed",
        ]
    "#]]
    .assert_debug_eq(&table(&report, "Changed"));
}

#[test]
fn items_of_one_name_are_paired_by_their_meaning_and_tests_never_with_code() {
    let namesakes = "#[cfg(a)] fn f() { 1 }\n#[cfg(b)] fn f() { 2 }";
    let fake =
        changed("boundary", namesakes, namesakes, "#[cfg(b)] fn f() { 2 }\n#[cfg(a)] fn f() { 1 }");
    assert_eq!(table(&fake.verify(), "Changed"), ["src/lib.rs |  | differs"]);
    let fake = changed("boundary", "fn f() {}", "fn", "#[test] fn");
    assert_eq!(
        table(&fake.verify(), "Changed"),
        ["src/lib.rs | f | new", "src/lib.rs | f | removed"]
    );
}

/// The survivors of the change that are known to have survived on the base.
fn old(mutators: &str, before: &str, after: &str) -> Vec<String> {
    let mut fake = changed(mutators, before, before, after);
    fake.script = vec![("old body", red("t")), ("reach-probe", red("t")), ("", green("t"))];
    fake.base_script = vec![("", green("t"))];
    let entries = fake.verify().mutants.into_iter().filter(|entry| entry.old);
    entries.map(|it| format!("{}: {}", it.mutant.column, it.mutant.replacement)).collect()
}

#[test]
fn a_mutant_is_the_same_on_the_base_if_its_expression_is() {
    let before = "fn f(a: u8, b: u8) { g(a > 1, a > 1, b > 2); }";
    assert_eq!(old("boundary", before, "fn f(a: u8, b: u8) { h(a > 1, b > 3); }"), ["26: >="]);
    assert_eq!(old("boundary", before, "fn f(x: u8, b: u8) { h(x > 1, b > 1); }"), ["26: >="]);
    assert_eq!(
        old("boundary", before, "fn f(a: u8, b: u8) { h(a > 1, a > 1, a > 1); }"),
        ["26: >=", "33: >="]
    );
    assert_eq!(old("body", "fn f() -> u8 { 7 }", "fn g() -> u8 { 7 }"), ["16: 0", "16: 1"]);
}

#[test]
fn two_guards_swap_as_on_the_base_while_they_do_the_same() {
    let guards = |one, error| {
        format!("fn f(n: u8) {{ if {one} {{ return {error}; }} if b {{ return B; }} }}")
    };
    let count = |after: String| old("swap-guards", &guards("a", "A(n)"), &after).len();
    assert_eq!([count(guards("x", "A(n)")), count(guards("x", "X(n)"))], [1, 0]);
}

const TESTED: &str = "\
/// ```
/// f(1);
/// ```
fn f(a: u8) {
    a > 1;
    a > 2;
    a > 3;
    a > 4;
}
#[cfg(test)]
mod tests {
    fn helper() { include_str!(\"words.md\"); }
    #[test]
    fn one() { f(1) }
    #[test]
    fn two() { f(2) }
}";

/// The filters with which the base was asked what used to be killed, and the lines judged again.
fn rejudged(
    change: impl FnOnce(&mut FakeProject) -> &mut FakeProject,
) -> (Vec<String>, Vec<usize>) {
    let mut fake = FakeProject::new("boundary", TESTED);
    fake.set("[[suite]]\nlanguage = 'shell'\nfiles = ['a.sh']\ncommand = ['sh', './check.sh']");
    for file in ["a.sh", "check.sh", "words.md", "tests/README.md", "fixtures/a.json", "logo.svg"] {
        fake.write(file, "");
    }
    fake.write("examples/demo.rs", "fn main() {}").write("a.spec.js", "").commit();
    fake.base_script =
        vec![(":6:", green("t")), ("rs:7:", uncompiled()), (":8:", untried(UntriedCause::Budget))];
    let report = change(&mut fake).verify();
    let jobs = fake.jobs.borrow();
    let asked = jobs.iter().take_while(|job| job.is_base);
    (
        asked.map(|job| job.options.test_args.join(" ")).collect(),
        report.mutants.iter().map(|entry| entry.mutant.line).collect(),
    )
}

#[test]
fn what_a_changed_test_killed_is_judged_again() {
    let only = |filters: &str| (vec![filters.to_owned()], vec![5, 8]);
    assert_eq!(rejudged(|it| it.edit(LIB, "f(2) }", "}")), only("-- two"));
    assert_eq!(rejudged(|it| it.edit(LIB, "/// f(1);", "///")), only("-- src/lib.rs"));
}

#[test]
fn tests_that_are_red_alone_on_the_base_are_run_with_the_others() {
    let asked = rejudged(|fake| {
        fake.base_is_red_from = Some(1);
        fake.edit(LIB, "f(2) }", "}")
    });
    assert_eq!(asked, (vec!["-- two".into(), String::new()], vec![5, 8]));
}

#[test]
fn everything_is_judged_again_when_no_filter_can_name_the_tests() {
    let everything = (Vec::new(), vec![5, 6, 7, 8]);
    assert_eq!(rejudged(|it| it.edit(LIB, "include_str", "stringify")), everything);
    assert_eq!(rejudged(|it| it.edit(LIB, "cfg(test)", "cfg(all(test, x))")), everything);
    assert_eq!(
        rejudged(|it| it.edit(LIB, "(test)", "(all(test, x))").edit(LIB, "f(2) }", "}")),
        everything
    );
    for file in ["Cargo.toml", "check.sh", "words.md", "fixtures/a.json", "a.spec.js"] {
        assert_eq!(rejudged(|it| it.write(file, "[features]")), everything, "{file}");
    }
    assert_eq!(rejudged(|it| it.set("").edit(LIB, "f(2) }", "}").without_harness()), everything);
    let filtered = "test-args = ['--lib']\nmutators";
    assert_eq!(
        rejudged(|it| it.edit("redden.toml", "mutators", filtered).edit(LIB, "f(2) }", "}")),
        everything
    );
}

#[test]
fn nothing_is_judged_again_for_prose_new_files_examples_or_new_tests() {
    let nothing = (Vec::new(), Vec::new());
    for file in ["tests/README.md", "logo.svg", "fixtures/new.json", "a.sh"] {
        assert_eq!(rejudged(|it| it.write(file, "#")), nothing, "{file}");
    }
    assert_eq!(rejudged(|it| it.edit("examples/demo.rs", "{}", "{ f(1) }")), nothing);
    assert_eq!(rejudged(|it| it.edit(LIB, "#[test]", "#[test] fn new() {} #[test]")), nothing);
    assert_eq!(rejudged(|it| it.edit(LIB, "/// ```", "/// Prose.\n///   ```")), nothing);
}

#[test]
fn an_old_survivor_that_only_a_changed_test_brought_up_is_left_out() {
    let (_, lines) = rejudged(|fake| {
        fake.script = vec![(":6:", green("t"))];
        fake.write("Cargo.toml", "[features]")
    });
    assert_eq!(lines, [5, 7, 8]);
}

impl FakeProject {
    fn without_harness(&mut self) -> &mut Self {
        self.has_harness = false;
        self
    }
}

#[test]
fn a_mutant_is_found_on_the_base_by_its_place_in_its_expression_and_through_a_move() {
    let before = "fn f(a: u8) { g(a, 1, 2); }";
    assert_eq!(old("integer", before, "fn f(x: u8) { h(g(x, 1, 2)); }"), ["22: 2", "25: 3"]);
    assert_eq!(old("boundary", "fn f() { g(a > b); }", "fn f() { h(c, a > b); }"), ["17: >="]);
    let mut fake = FakeProject::new("boundary", "fn f() { g(a > 1); }");
    fake.commit().write(LIB, "").write("src/a.rs", "fn f() { h(a > 1); }");
    fake.script = vec![("with >=", green("t"))];
    fake.base_script = fake.script.clone();
    assert!(fake.verify().mutants.iter().any(|entry| entry.old));
}

#[test]
fn a_replaced_body_is_the_same_mutant_whatever_the_body_and_the_locals() {
    let after = "fn g(b: u8) -> bool { h(); b }";
    let mut fake =
        changed("body", "fn f(a: u8) -> bool { h(); a }", "fn f(a: u8) -> bool { h(); a }", after);
    fake.script = vec![("[body]", green("t"))];
    fake.base_script = vec![("with false", green("t"))];
    let entries = fake.verify().mutants.into_iter().filter(|entry| entry.old);
    assert_eq!(Vec::from_iter(entries.map(|it| it.mutant.replacement)), ["false"]);
    let guards = |name| {
        format!("fn f({name}: u8) {{ if x {{ return A({name}); }} if {name} {{ return B; }} }}")
    };
    assert_eq!(old("swap-guards", &guards("n"), &guards("m").replace("if x", "if y")).len(), 1);
}

#[test]
fn visibility_is_no_change_and_the_rest_of_a_signature_is() {
    let story = |after| {
        table(&changed("boundary", "fn f(a: u8) {}", "fn f(a: u8)", after).verify(), "Changed")
    };
    assert_eq!(story("pub fn f(a: u8)"), ["src/lib.rs | f | only names, visibility or lints"]);
    assert_eq!(story("pub fn f(a: u16)"), ["src/lib.rs | f | changed"]);
    let mut fake = changed("boundary", "mod a;\nstruct S;", "mod a;\nstruct S;", "mod b;");
    expect![[r#"
        [
            "src/b.rs | (a type or other item) | only moved, from src/lib.rs",
            "src/lib.rs |  | differs",
        ]
    "#]]
    .assert_debug_eq(&table(&fake.write("src/b.rs", "struct S;").verify(), "Changed"));
}

#[test]
fn each_changed_value_puts_each_of_its_uses_at_risk() {
    let values = "const A: u8 = 1;\nconst B: u8 = 2;\nconst C: u8 = 3;\nfn d() { 4 }";
    let mut fake = FakeProject::new("boundary", values);
    let users = "fn f() {\n x > B;\n x > C;\n x > d();\n x > NEW;\n}";
    fake.write("src/a.rs", users).commit();
    fake.write(
        LIB,
        "const A: u8 = 5;\nconst B: u8 = 6;\nconst C: u8 = 7;\nfn d() { 8 }\nconst NEW: u8 = 9;",
    );
    let mut lines = names(&fake.verify());
    lines = lines.lines().filter(|it| it.contains(">=")).map(|it| format!("{it}\n")).collect();
    expect![[r#"
        src/a.rs:2:4: replace > with >= in f
        src/a.rs:3:4: replace > with >= in f
    "#]]
    .assert_eq(&lines);
}

#[test]
fn every_changed_test_and_example_is_asked_about() {
    let asked = |change: fn(&mut FakeProject) -> &mut FakeProject| rejudged(change).0;
    assert_eq!(asked(|it| it.edit(LIB, "f(1) }", "}").edit(LIB, "f(2) }", "}")), ["-- one two"]);
    let twice = |fake: &mut FakeProject| {
        let examples = "//! ```\n//! a;\n//! ```\n//! Prose.\n//! ```\n//! b;\n//! ```";
        fake.write("src/a.rs", examples).commit();
    };
    let after = |old, new| {
        rejudged(|it| {
            twice(it);
            it.edit("src/a.rs", old, new)
        })
        .0
    };
    assert_eq!(after("b;", "c;"), ["-- src/a.rs"]);
    assert_eq!(after("Prose", "Words"), [""; 0]);
    assert_eq!(after("//! a;", "///     a;"), [""; 0]);
}

#[test]
fn a_generated_test_a_test_file_s_helper_or_a_dropped_module_of_tests_weakens_any() {
    let is_everything = |file, before, after: &str| {
        let (asked, lines) = rejudged(|it| it.write(file, before).commit().write(file, after));
        asked.is_empty() && lines.ends_with(&[5, 6, 7, 8])
    };
    let generated = "macro_rules! m { ($n:ident) => { #[test] fn $n() { f(1) } } }";
    assert!(is_everything("src/a.rs", generated, &generated.replace("f(1)", "")));
    assert!(is_everything("tests/a.rs", "fn helper() { f(1) }", "fn helper() {}"));
    assert!(is_everything("src/a.rs", "#[cfg(test)] mod checks;", ""));
    assert!(is_everything("other/Cargo.toml", "", "[features]"));
    assert!(!is_everything("src/a.rs", "mod b; mod c {}", ""));
    assert!(!is_everything("other/benches/a.rs", "fn helper() { f(1) }", "fn helper() {}"));
    assert!(!is_everything("tests/a.rs", "fn helper() {}", "// Why.\nfn helper() {}"));
    let (_, lines) = rejudged(|it| it.write("A.md", "").write("fixtures/a.json", "#"));
    assert_eq!(lines.len(), 4);
}

#[test]
fn a_weakened_test_brings_up_only_old_mutants_in_selected_files() {
    let mut fake = FakeProject::new("boundary", "fn f() { a > 1; }\n#[test] fn t() { f() }");
    fake.write("src/a.rs", "fn g() { a > 2; }").set("exclude-files = ['a.rs']").commit();
    fake.edit(LIB, "f() }", "}").edit("src/a.rs", "> 2", "> 3");
    assert_eq!(names(&fake.verify()), "src/lib.rs:1:12: replace > with >= in f\n");
}

#[test]
fn a_diff_that_was_made_in_another_folder_finds_its_file_or_is_refused() {
    let mut fake = FakeProject::new("boundary", "fn a() {}\n");
    fake.write("other/src/lib.rs", "fn b() {}\n").write("third/src/lib.rs", "fn c() {}\n");
    fake.write("fourth/src/lib.rs", "fn c() {}\n");
    fake.with(|audit| {
        let read = |name: &str, function: &str| {
            let path = audit.project.root.join("it.diff");
            let diff = format!("+++ {name}\n@@ -0,0 +1 @@\n+fn {function}() {{}}\n");
            fs_err::write(&path, diff).unwrap();
            match crate::select::in_diff::ChangedLines::read(&path, audit.project) {
                Ok(changed) => {
                    let files =
                        audit.project.sources.keys().filter(|it| changed.touch_lines(it, 1..=1));
                    String::from_iter(files.map(|it| it.as_str()))
                }
                Err(error) => error.to_string(),
            }
        };
        assert_eq!(read("b/src/lib.rs", "b"), "other/src/lib.rs");
        assert_eq!(read("b/../after/third/src/lib.rs", "c"), "third/src/lib.rs");
        assert!(read("b/src/lib.rs", "c").contains("may be fourth/src/lib.rs or third/src"));
        assert!(read("../after/src/lib.rs", "d").contains("does not match"));
    });
}

/// The functions in which `verify` finds new survivors, where every mutant survives on both sides.
fn with_new_survivors(mutators: &str, before: &str, after: &str) -> Vec<String> {
    let mut fake = changed(mutators, before, before, after);
    fake.script = vec![("[reach-probe]", panics("t")), ("", green("t"))];
    fake.base_script = vec![("", green("t"))];
    let findings = fake.verify().findings.into_iter();
    findings.filter(|it| it.rule == "change-unpinned").map(|it| it.reference).collect()
}

#[test]
fn a_survivor_stays_old_when_its_code_is_extracted_inlined_or_leaves_its_impl() {
    let inline = "fn f(n: u8) { a(); if n > 9 { b(); } }";
    let apart = "fn f(n: u8) { a(); g(n); }\nfn g(n: u8) { if n > 9 { b(); } }";
    let method = "impl S { fn g(&self, n: u8) { if n > 9 { self.b(); } } }";
    let free = "fn g(n: u8, s: &S) { if n > 9 { s.b(); } }";
    let of_self = "impl S { fn g(&self) { if self.n > 9 { b(); } } }";
    let of_other = "fn g(s: &S) { if s.n > 9 { b(); } }";
    let pairs = [(inline, apart), (method, free), (of_self, of_other)];
    for (before, after) in pairs.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]) {
        assert_eq!(with_new_survivors("boundary", before, after), [""; 0], "{after}");
    }
}

#[test]
fn a_survivor_is_new_in_a_copy_in_changed_code_and_in_an_unrelated_function() {
    let before = "fn f(n: u8) { a(); if n > 9 { b(); } }";
    for after in [
        "fn f(n: u8) { g(n); if n > 9 { b(); } }\nfn g(n: u8) { if n > 9 { b(); } }",
        "fn f(n: u8) { a(); g(n); }\nfn g(n: u8) { if n > 8 { b(); } }",
        "fn f(n: u8) { a(); }\nfn g(n: u8) { if n > 9 { b(); } }",
    ] {
        assert_eq!(with_new_survivors("boundary", before, after), ["g"], "{after}");
    }
}

#[test]
fn a_method_of_another_type_is_no_move() {
    let before = "impl Old { fn size(n: u8) { a(); n > 9; } }";
    let after = "impl New { fn size(n: u8) { b(); n > 9; } }";
    assert_eq!(with_new_survivors("boundary", before, after), ["New::size"]);
}

#[test]
fn a_survivor_round_a_call_stays_old_only_if_the_callee_has_forced_its_new_arguments() {
    let before = "fn f(n: u8) { size(n) > 9; }\nfn size(n: u8) {}";
    let forced = "fn f(n: u8) { size(n, 1) > 9; }\nfn size(n: u8, m: u8) {}";
    let chosen = "fn f(n: u8) { size(n / 2) > 9; }\nfn size(n: u8) {}";
    assert_eq!(with_new_survivors("boundary", before, forced), [""; 0]);
    assert_eq!(with_new_survivors("boundary", before, chosen), ["f"]);
    let first = "fn f(n: u8) { size(1, n) > 9; }\nfn size(m: u8, n: u8) {}";
    assert_eq!(with_new_survivors("boundary", before, first), [""; 0]);
    let both = forced.replace("size(n, 1)", "size(n / 2, 1)");
    assert_eq!(with_new_survivors("boundary", before, &both), ["f"]);
}

#[test]
fn data_and_scripts_beside_the_tests_are_a_note() {
    let mut fake = FakeProject::new("boundary", "");
    fake.commit().write("tests/files/a.yaml", "").write("benches/make.py", "");
    let expected = [
        "major not-audited rules/a.yaml",
        "minor not-audited benches/make.py",
        "minor not-audited tests/files/a.yaml",
    ];
    assert_eq!(rules(&fake.write("rules/a.yaml", "").verify()), expected);
    let has_run_the_tests = fake.jobs.borrow().iter().any(|job| !job.mutants.is_empty());
    assert!(has_run_the_tests);
}
