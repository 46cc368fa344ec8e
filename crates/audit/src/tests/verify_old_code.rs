//! What counts as a change, and what is put back for it.

use super::fake_project::{FakeProject, rules, table};
use super::script::*;

const SUITE: &str = "[[suite]]\nlanguage = 'python'\nfiles = ['a.py']\ncommand = ['true']";

fn changed(file: &str, before: &str, after: &str) -> FakeProject {
    let mut fake = FakeProject::new("boundary", "");
    if file == "a.py" {
        fake.set(SUITE);
    }
    fake.write(file, before).commit().write(file, after);
    fake
}

fn put_back(file: &str, before: &str, after: &str) -> Vec<String> {
    let mutants = changed(file, before, after).verify().mutants.into_iter().map(|it| it.mutant);
    let old = mutants.filter(|it| it.mutator == "old-body");
    old.map(|it| Vec::from_iter(it.replacement.split_whitespace()).join(" ")).collect()
}

#[test]
fn old_rust_comes_with_its_parameters_imports_helpers_and_head() {
    for (before, after, expected) in [
        (
            "fn f(a: u8, b: u8) { a - b }",
            "fn f(b: u8, a: u8) { a - b }",
            "{ let (mut a,mut b,) = (b,a,); a - b }",
        ),
        (
            "use x::{min as m, y}; fn f() { m() }",
            "use x::{max as m, y}; fn f() { m() }",
            "use x::y as y; use x::min as m;",
        ),
        (
            "use x::y; fn g() { y() } fn f() { g() }",
            "fn f() { 1 }",
            "{ fn g() { y() } use x::y as y; g() }",
        ),
        ("#[checked] fn f() { 1 }", "fn f() { 1 }", "#[checked] fn f() { 1 }"),
        ("const N: u8 = 1;", "const N: u16 = 1;", "const N: u8 = 1;"),
    ] {
        assert_eq!(put_back("src/lib.rs", before, after), [expected], "{after}");
    }
}

#[test]
fn old_python_comes_with_its_decorators_parameter_names_and_imports() {
    let code = "def f(a):\n    return g(a)\n";
    for (before, after, expected) in [
        (format!("@check\n{code}"), code.to_owned(), "@check def f(a): return g(a)"),
        (code.into(), code.replace("(a)", "(b)"), "def f(a): return g(a)"),
        (format!("from x import g\n{code}"), format!("from y import g\n{code}"), "from x import g"),
    ] {
        assert_eq!(put_back("a.py", &before, &after), [expected], "{after}");
    }
}

#[test]
fn a_change_outside_any_body_is_never_a_silent_pass() {
    for (before, after) in [
        ("impl A for S { type T = u8; }", "impl A for S { type T = u16; }"),
        ("impl A for S {}", "impl B for S {}"),
        ("impl A for S { fn f() {} }", "impl A for S {}"),
        ("#![no_std]", ""),
        ("mod a {}", "#[cfg(unix)] mod a {}"),
        ("use a::*; fn m() {} fn f() { m() }", "use a::*; fn f() { m() }"),
        ("use a::*;", "use b::*;"),
        ("use a::Ext;", "use b::Ext;"),
    ] {
        let mut fake = changed("src/lib.rs", before, after);
        fake.script = vec![("old file", green("t"))];
        let found = rules(&fake.verify());
        assert_eq!(found, ["major not-audited src/lib.rs"], "{after}");
    }
}

#[test]
fn lints_and_the_order_of_imports_are_no_change() {
    for (before, after) in [
        ("#[allow(a)] struct S; fn f() {}", "#![deny(b)] struct S; #[must_use] fn f() {}"),
        ("#![no_std] #![allow(a::b)] fn f() {}", "#![no_std] #![allow(a::b, a::c)] fn f() {}"),
        ("#[allow(a::b)] impl T for S { type A = u8; }", "impl T for S { type A = u8; }"),
        ("use a::{B, C}; fn f() { B(C) }", "use a::C; use a::B; fn f() { B(C) }"),
        ("use std::mem; fn f() { mem::a() }", "use core::mem; fn f() { mem::a() }"),
        ("use a::B; fn f() {}", "fn f() {}"),
    ] {
        let report = changed("src/lib.rs", before, after).verify();
        assert_eq!((rules(&report), report.mutants), (vec![], vec![]), "{after}");
    }
}

#[test]
fn a_constant_is_as_marked_as_the_code_that_uses_it() {
    let code = "const N: u8 = A + 2;\n/// @invariant a: b\nfn f() -> u8 { N }";
    let mut fake = FakeProject::new("operator", code);
    fake.commit().edit("src/lib.rs", "2", "3").script = vec![("with *", green("t"))];
    assert_eq!(rules(&fake.verify())[0], "blocker invariant-unpinned N");
}

#[test]
fn green_old_code_is_one_line_and_no_survivor() {
    let mut fake = changed("src/lib.rs", "fn f() { 1 } fn g() { 2 }", "fn f() { 3 } fn g() { 4 }");
    fake.script = vec![("back in g", green("t"))];
    let report = fake.verify();
    assert_eq!(
        [report.lead.as_ref().unwrap(), &report.notes[0]],
        [
            "1 of 2 changed functions has a test that is red on the old code: `f` (`t`). Without one: `g`.",
            "A refactoring, or a change that nothing has told from the old code: `g`."
        ]
    );
    assert_eq!((report.summary.survived, rules(&report)), (0, vec![]));
}

#[test]
fn the_impact_is_the_callers_and_the_tests_of_the_changed_lines() {
    let code = "fn f(a: u8) { if a == 0 { g(a > 1); } } fn h() { f(1) } fn i() { h() } fn j() {}";
    let mut fake = changed("src/lib.rs", code, &code.replace("> 1", "> 2"));
    fake.script = vec![("with >=", red("near")), ("", green("near far"))];
    let report = fake.verify();
    assert_eq!(table(&report, "Callers"), ["f | h | i"]);
    assert_eq!(table(&report, "Tests to run"), ["near | f"]);
}

#[test]
fn a_red_counts_only_if_it_is_of_the_function_and_of_the_change() {
    let lead = |before: &str, after: &str, script| {
        let mut fake = changed("src/lib.rs", before, after);
        fake.script = script;
        fake.verify().lead.unwrap()
    };
    let moved = ["fn f() { g() + 1 } fn g() { 1 }", "fn f() { g() } fn g() { 2 }"];
    assert!(lead(moved[0], moved[1], vec![("old file", green("t"))]).starts_with("0 of 2"));
    assert!(lead(moved[0], moved[1], vec![]).starts_with("2 of 2"));
    let both = ["const K: u8 = 1; fn g() { K + 1 }", "const K: u8 = 2; fn g() { K + 2 }"];
    assert!(lead(both[0], both[1], vec![("back in g", green("t"))]).starts_with("0 of 1"));
}

#[test]
fn an_included_file_and_a_type_beside_a_judged_function_are_named() {
    let code = "enum E { A, B } fn f() { 1; include_str!(\"a.txt\") }";
    let mut fake = FakeProject::new("boundary", code);
    fake.write("src/a.txt", "a").commit().write("src/a.txt", "b");
    fake.edit("src/lib.rs", "A, B", "A, B, C").edit("src/lib.rs", "1", "2");
    assert_eq!(
        rules(&fake.verify()),
        ["major not-audited src/a.txt", "minor not-audited src/lib.rs"]
    );
}
