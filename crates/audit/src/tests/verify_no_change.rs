//! "No change" is a proof: the same tokens, in the same order, bound to the same names.

use redden_model::Report;

use super::fake_project::{FakeProject, rules};
use super::script::*;

/// Each file by its name, with its text.
type Tree<'a> = &'a [(&'a str, &'a str)];

/// Verifies a change that no test notices.
pub(super) fn verify(before: Tree<'_>, after: Tree<'_>) -> Report {
    let mut fake = FakeProject::new("boundary", "");
    let language = match before[0].0.rsplit('.').next() {
        Some("py") => Some(("python", "py")),
        Some("ts") => Some(("typescript", "ts")),
        Some("js") => Some(("javascript", "js")),
        Some("sh") => Some(("shell", "sh")),
        _ => None,
    };
    if let Some((language, extension)) = language {
        let files = format!("files = ['**/*.{extension}']");
        fake.set(&format!("[[suite]]\nlanguage = '{language}'\n{files}\ncommand = ['true']"));
    }
    for (file, text) in before {
        fake.write(file, text);
    }
    fake.commit();
    for (file, _) in before {
        fake.delete(file);
    }
    for (file, text) in after {
        fake.write(file, text);
    }
    fake.script = vec![("", green("t"))];
    fake.verify()
}

/// Nothing was judged, put back or found.
pub(super) fn is_no_change(report: &Report) -> bool {
    report.mutants.is_empty()
        && report.findings.is_empty()
        && report.tables.iter().all(|table| table.title == "Changed")
}

/// Each row is a file's text before and after. Gives the rows that are taken for no change, and the others.
fn sorted<'r>(file: &str, rows: &[(&'r str, &'r str)]) -> [Vec<(&'r str, &'r str)>; 2] {
    let is_same =
        |(before, after): &(&str, &str)| is_no_change(&verify(&[(file, before)], &[(file, after)]));
    let (same, changed) = rows.iter().partition(|row| is_same(row));
    [same, changed]
}

#[track_caller]
fn assert_changes(file: &str, rows: &[(&str, &str)]) {
    assert_eq!(sorted(file, rows)[0], [], "these were taken for no change");
}

#[track_caller]
fn assert_no_changes(file: &str, rows: &[(&str, &str)]) {
    assert_eq!(sorted(file, rows)[1], [], "these were taken for a change");
}

#[track_caller]
fn assert_says(report: &Report, expected: &str) {
    let messages =
        Vec::from_iter(report.findings.iter().map(|it| format!("{} {}", it.severity, it.message)));
    let is_it = |it: &String| it.starts_with("major") && it.contains(expected);
    assert!(messages.iter().any(is_it), "{expected} is not among {messages:#?}");
}

#[test]
fn what_means_something_else_in_python_is_a_change() {
    assert_changes(
        "a.py",
        &[
            (r#"def f(): return "''""#, r#"def f(): return """#),
            (r#"def f(): return r"\n""#, r#"def f(): return "\n""#),
            (r#"def f(): return f"{a} {b}""#, r#"def f(): return f"{a}  {b}""#),
            (r#"def f(): return f"{a=}""#, r#"def f(): return f"{a = }""#),
            (r#"def f(): return f"{a: >3}""#, r#"def f(): return f"{a:>3}""#),
            (r#"def f(): f"{g()}"; h()"#, r#"def f(): f"{i()}"; h()"#),
            (r#"def f(): a = 1; return f"{a}""#, r#"def f(): b = 1; return f"{a}""#),
            ("def f(): return t[a,]", "def f(): return t[a]"),
            ("def f(): (a,) = t", "def f(): (a) = t"),
            ("def f():\n  a\n  (b)", "def f():\n  a(b)"),
            ("def f():\n  if a:\n    b()\n    c()", "def f():\n  if a:\n    b()\n  c()"),
            (
                "def f():\n  for a in b:\n    if a: c()\n    else: d()",
                "def f():\n  for a in b:\n    if a: c()\n  else: d()",
            ),
            ("def f():\n  global a\n  a = 1", "def f():\n  global b\n  b = 1"),
            ("def f(): a = 1; return locals()", "def f(): b = 1; return locals()"),
            ("def f(): return [a for a in a]", "def f(): return [b for b in b]"),
            ("def f():\n  a = 1\n  class C: a = a", "def f():\n  b = 1\n  class C: b = b"),
            ("def f(): return pub(a)", "def f(): return pub(b)"),
            ("# coding: utf-8\na = 'é'", "# coding: latin-1\na = 'é'"),
            ("'Usage: a'\nparse(__doc__)", "'Usage: b'\nparse(__doc__)"),
            ("# Why.\ra = 1\r", "# Why.\ra = 2\r"),
            ("import a\nimport b", "import b\nimport a"),
            ("from a import b, c\nb()", "from a import b\nb()"),
            ("def f(): return (a + b) * c", "def f(): return a + b * c"),
            ("def f(): g((a, b))", "def f(): g(a, b)"),
            ("a = 1\na = 2", "a = 2\na = 1"),
            ("@a\n@b\ndef f(): pass", "@b\n@a\ndef f(): pass"),
            ("class C:\n  a: int\n  b: int", "class C:\n  b: int\n  a: int"),
            ("class C:\n  a = 1\nclass D:\n  a = 2", "class C:\n  a = 2\nclass D:\n  a = 1"),
            ("@route\ndef f(): pass", ""),
            ("def f(): return len(a)", "def len(a): pass\ndef f(): return len(a)"),
        ],
    );
}

#[test]
fn what_means_something_else_in_javascript_is_a_change() {
    assert_changes(
        "a.js",
        &[
            ("function f(b) { if (b) g() }", "function f(b) { if (b); g() }"),
            ("function f() { return a }", "function f() { return\na }"),
            ("function f() { return (a) }", "function f() { return\n(a) }"),
            ("function f() { a++\nb }", "function f() { a\n++b }"),
            ("function f() { a; (b) }", "function f() { a\n(b) }"),
            ("function f() { for (a;;) g() }", "function f() { for (;a;) g() }"),
            ("const a = [1,,]", "const a = [1,]"),
            ("const a = [,]", "const a = []"),
            ("const a = \"'b'\"", "const a = \"b\""),
            ("const a = `b ${c}`", "const a = `b  ${c}`"),
            ("const a = /b c/", "const a = /b  c/"),
            ("const a = <p><b/> <i/></p>", "const a = <p><b/><i/></p>"),
            ("const a = <p>b {c}</p>", "const a = <p>b\n{c}</p>"),
            ("function f(a) { return { a } }", "function f(b) { return { b } }"),
            ("function f(a) { return `${a}` }", "function f(b) { return `${a}` }"),
            ("function f() { { let a } return a }", "function f() { { let b } return b }"),
            ("function f() { for (a of c) g(a) }", "function f() { for (b of c) g(b) }"),
            ("/** @jsx h */\nf(<a/>)", "/** @jsx i */\nf(<a/>)"),
            ("#!/bin/node\nf()", "#!/bin/deno\nf()"),
            ("'use strict'\nf()", "f()"),
            ("function f() { let a = () => 1; g(a) }", "function f() { let b = () => 1; g(b) }"),
            ("function f(a) { a = (class {}) }", "function f(b) { b = (class {}) }"),
            ("export { a } from './b'", "import { a } from './b'"),
            ("export { a } from './b'", "export { a } from './c'"),
            ("export * from './b'", "export * as b from './b'"),
            ("class C { a = f(); b = g() }", "class C { b = g(); a = f() }"),
            ("class C { static\na() {} }", "class C { static;\na() {} }"),
        ],
    );
    assert_changes(
        "a.ts",
        &[
            ("enum E { A, B }", "enum E { B, A }"),
            ("type T = `a ${B}`", "type T = `a  ${B}`"),
            ("class C { constructor(private a) {} }", "class C { constructor(private b) {} }"),
            ("import { A } from 'a'\nlet b: A", "import type { A } from 'a'\nlet b: A"),
        ],
    );
}

#[test]
fn what_means_something_else_in_shell_is_a_change() {
    assert_changes(
        "a.sh",
        &[
            ("f() { echo \"$a\"b; }", "f() { echo \"$a\" b; }"),
            ("f() { echo a; b; }", "f() { echo a b; }"),
            ("f() { echo a\nb; }", "f() { echo a \\\nb; }"),
            ("f() { a=b; }", "f() { a= b; }"),
            ("f() { a=1 b; }", "f() { a=1; b; }"),
            ("f() { echo 2>a; }", "f() { echo 2 >a; }"),
            ("f() { echo '$a'; }", "f() { echo \"$a\"; }"),
            ("f() { echo \"$a $b\"; }", "f() { echo \"$a  $b\"; }"),
            ("f() { echo ${a:- b}; }", "f() { echo ${a:-b}; }"),
            ("f() { echo a \\  b; }", "f() { echo a b; }"),
            ("cat <<E\n a\nE\n", "cat <<E\n  a\nE\n"),
            ("cat <<E\n$a # b\nE\n", "cat <<E\n$a # c\nE\n"),
            ("cat <<E\na\nE\n", "cat <<E\na\n\nE\n"),
            ("#!/bin/sh -e\nf", "#!/bin/sh\nf"),
            ("f\ng\n", "f\r\ng\r\n"),
            ("IFS=,\nf", "f"),
            ("## Usage.\ngrep '^##' \"$0\"", "grep '^##' \"$0\""),
            ("f() { a; }\nf\nf() { b; }", "f() { a; }\nf() { b; }\nf"),
        ],
    );
}

#[test]
fn what_means_something_else_in_rust_is_a_change() {
    assert_changes(
        "src/lib.rs",
        &[
            ("fn f() { (g::<A, B>(),) }", "fn f() { (g::<A, B>()) }"),
            ("fn f() { a > (b,) }", "fn f() { a > (b) }"),
            ("fn f() { m!(a,) }", "fn f() { m!(a) }"),
            ("fn f() { m!(a += b) }", "fn f() { m!(a + = b) }"),
            ("fn f(a: u8) { stringify!(a) }", "fn f(b: u8) { stringify!(b) }"),
            (r#"fn f(a: u8) { g(format!("{{a}}")) }"#, r#"fn f(b: u8) { g(format!("{{b}}")) }"#),
            (r#"fn f(a: u8) { assert_eq!(s, "{a}") }"#, r#"fn f(b: u8) { assert_eq!(s, "{b}") }"#),
            (
                r#"fn f(a: u8, b: u8) { print!("{:a$}", 1) }"#,
                r#"fn f(b: u8, a: u8) { print!("{:a$}", 1) }"#,
            ),
            (r#"fn f(a: u8) { print!("{a}", b = 1) }"#, r#"fn f(b: u8) { print!("{b}", b = 1) }"#),
            ("fn f() { let a = a(); }", "fn f() { let b = b(); }"),
            ("fn f() { { let a = 1; } a() }", "fn f() { { let b = 1; } b() }"),
            ("fn f(a: u8) { S { a } }", "fn f(b: u8) { S { b } }"),
            ("#[get(\"/<a>\")] fn f(a: u8) {}", "#[get(\"/<a>\")] fn f(b: u8) {}"),
            (
                "#[derive(Parser)] struct S { /** A. */ a: u8 }",
                "#[derive(Parser)] struct S { /** B. */ a: u8 }",
            ),
            ("struct S { a: A, b: B }", "struct S { b: B, a: A }"),
            (
                "impl A { const N: u8 = 1; } impl B { const N: u8 = 2; }",
                "impl A { const N: u8 = 2; } impl B { const N: u8 = 1; }",
            ),
            ("impl A { fn f() {} } impl B {}", "impl A {} impl B { fn f() {} }"),
            ("#[cfg(a)] mod a; #[cfg(b)] mod b;", "#[cfg(b)] mod a; #[cfg(a)] mod b;"),
            ("#[macro_use] extern crate a;", "extern crate a;"),
            (
                "trait T { const N: [u8; 1]; const M: [u8; 2]; }",
                "trait T { const N: [u8; 2]; const M: [u8; 1]; }",
            ),
            ("impl S { fn go(&self) {} } fn f() { S.go() }", "fn f() { S.go() }"),
            (
                "mod a { pub trait T { fn go(&self) {} } } use a::T; fn f() { S.go() }",
                "mod a { pub trait T { fn go(&self) {} } } fn f() { S.go() }",
            ),
            ("#[ctor] fn f() {}", ""),
            ("impl S { fn go(&self) {} }", "impl S { pub fn go(&self) {} }"),
            ("impl S { pub const N: u8 = 1; }", "impl S { const N: u8 = 1; }"),
            ("use a::*; pub(crate) fn f() {}", "use a::*; pub fn f() {}"),
            ("use a::*; struct S;", "use a::*; pub struct S;"),
            ("fn f() { g(|| { a; }) }", "fn f() { g(|| a) }"),
            (
                "fn f() { match a { A => { b } (C) | D => 1 } }",
                "fn f() { match a { A => b(C), | D => 1 } }",
            ),
            ("a!(); b!();", "b!(); a!();"),
            (
                "macro_rules! m { () => { 1 } } fn f() { m!() } macro_rules! m { () => { 2 } }",
                "macro_rules! m { () => { 1 } } macro_rules! m { () => { 2 } } fn f() { m!() }",
            ),
        ],
    );
}

#[test]
fn what_a_formatter_or_a_renamed_local_does_is_no_change() {
    assert_no_changes(
        "a.py",
        &[
            (
                "def f(): return 'a', g(b,), (c, d,)",
                "def f():\n    'Why.'\n    return \"a\", g(b), (c, d)",
            ),
            ("def f(): a = 1; return f'{a} b'", "def f():\r\n  b = 1\r\n  return f\"{b} b\"\r\n"),
            ("def f(): a = 1; return g(a=a).a", "def f(): b = 1; return g(a=b).a"),
            ("def f(): return a + 1", "def f():\n  return (\n    a\n    + 1\n  )"),
            ("from a import (b, c,)", "from a import b, \\\n c"),
        ],
    );
    assert_no_changes(
        "a.js",
        &[
            (
                "function f(a) { return { a, b: 'c', } };",
                "function f(d) {\n return { a: d, b: \"c\" };\n}",
            ),
            ("const f = a => a + 1", "const f = (a) => a + 1;"),
            ("import { a, b } from 'c'", "import { b, a } from \"c\";"),
            ("const a = <p>b c</p>", "const a = <p>\n  b\n  c\n</p>"),
        ],
    );
    assert_no_changes(
        "a.sh",
        &[
            ("cd $(dirname \"$0\")", "# Why.\ncd $(dirname \"$0\")"),
            ("if a; then b $((1+2)) >c; fi", "if a\nthen\n  b \\\n $((1 + 2)) > c # Why.\nfi\n"),
        ],
    );
    assert_no_changes(
        "src/lib.rs",
        &[
            (
                r#"fn f(a: u8) { print!("{a:a$}", ); vec![a; 2] }"#,
                r#"fn f(b: u8) { print!("{b:b$}"); vec![b; 2] }"#,
            ),
            (
                "fn f() { match a { A => { g(|b| { b }) }, B => { 0 } } }",
                "fn f() { match a { A => g(|b| b), B => 0, } }",
            ),
            (
                "struct S; fn f() {} mod a { use super::*; }",
                "pub struct S; pub fn f() {} mod a { use super::*; }",
            ),
            ("fn f() {} struct S; impl T for S {}", "impl T for S {} struct S; fn f() {}"),
            ("#[derive(Debug)] struct S;", "/// Why.\n#[derive(Debug)] struct S;"),
        ],
    );
}

#[test]
fn a_removed_import_for_effect_another_order_and_an_associated_type_are_named() {
    let moved = "an import, a statement or a member has moved, is different or is gone";
    let types = |one, other| {
        format!("impl A for S {{ type T = {one}; }} impl A for R {{ type T = {other}; }}")
    };
    for (file, before, after, expected) in [
        ("a.js", "import './x'\nf()", "f()", moved),
        ("a.py", "import x\nf()", "f()", moved),
        ("a.js", "f()\ng()", "g()\nf()", moved),
        (
            "src/lib.rs",
            &types("u8", "u16"),
            &types("u16", "u16"),
            "an impl, a trait or an attribute is different",
        ),
    ] {
        assert_says(&verify(&[(file, before)], &[(file, after)]), expected);
    }
}

#[test]
fn an_altered_remainder_warns_beside_judged_code_and_an_extended_one_is_a_note() {
    let after = |types: &str| {
        let mut fake = FakeProject::new("boundary", "enum E { A, B } fn f() { 1 }");
        rules(&fake.commit().write("src/lib.rs", &format!("{types} fn f() {{ 2 }}")).verify())
    };
    assert_eq!(after("enum E { B, A }"), ["major not-audited src/lib.rs"]);
    assert_eq!(after("enum E { A, B, C }"), ["minor not-audited src/lib.rs"]);
}

#[test]
fn a_field_of_a_private_struct_changes_with_its_functions_only_if_all_of_them_do() {
    let before = "struct S { n: u8 } fn new() -> S { S { n: 0 } } fn add(s: &mut S) { s.n += 1 }";
    let after = |edit: fn(String) -> String| {
        let mut fake = FakeProject::new("boundary", before);
        let text = edit(before.replace("u8", "u16").replace("n: 0", "n: 0_u16"));
        rules(&fake.commit().write("src/lib.rs", &text).verify())
    };
    assert_eq!(after(|text| text), ["major not-audited src/lib.rs"]);
    assert_eq!(after(|text| text.replace("1 }", "1_u16 }")), ["minor not-audited src/lib.rs"]);
}

#[test]
fn a_guard_that_a_struct_no_longer_holds_warns() {
    let before = "struct S { lock: Guard, n: u8 } fn new() -> S { S { lock: M.lock(), n: 0 } }";
    let after = "struct S { n: u8 } fn new() -> S { S { n: 0 } }";
    let report = verify(&[("src/lib.rs", before)], &[("src/lib.rs", after)]);
    assert_says(&report, "the type `S` is different");
}

#[test]
fn a_path_through_an_extern_crate_stands_for_that_crate_s_item() {
    let with_import = |path: &str| {
        let lib = (
            "src/lib.rs",
            "extern crate alloc; mod a;
            #[cfg(a)] extern crate other as kin; #[cfg(b)] extern crate alloc as kin;",
        );
        let module = |path| format!("use {path}::vec::Vec; fn f() {{ Vec::new() }}");
        verify(&[lib, ("src/a.rs", &module("alloc"))], &[lib, ("src/a.rs", &module(path))])
    };
    assert!(is_no_change(&with_import("crate::alloc")));
    assert!(!is_no_change(&with_import("crate::kin")));
}

#[test]
fn hidden_yaml_is_a_note_and_any_other_code_that_nothing_holds_warns() {
    for (file, level) in
        [(".github/workflows/ci.yml", "minor"), (".github/a.py", "major"), ("deploy.yml", "major")]
    {
        let mut fake = FakeProject::new("boundary", "");
        let report = fake.commit().write(file, "a: 1").verify();
        assert_eq!(rules(&report), [format!("{level} not-audited {file}")]);
    }
    let mut fake = FakeProject::new("boundary", "const A: &str = include_str!(\"../.a.yml\");");
    let report = fake.commit().write(".a.yml", "a: 1").verify();
    assert_eq!(rules(&report), ["major not-audited .a.yml"]);
}

/// Moves a function from one module to another, each of which has some code of its own.
fn moved(function: &str, own_of_a: &str, own_of_b: &str) -> Report {
    let lib = ("src/lib.rs", "mod a; mod b; mod c; mod d;");
    let shared = "pub const N: u8 = 1; pub trait T { fn go(&self) {} }";
    let others = [("src/c.rs", shared), ("src/d.rs", shared)];
    let with_function = |own: &str| format!("{own}\n{function}");
    verify(
        &[
            lib,
            others[0],
            others[1],
            ("src/a.rs", &with_function(own_of_a)),
            ("src/b.rs", own_of_b),
        ],
        &[
            lib,
            others[0],
            others[1],
            ("src/a.rs", own_of_a),
            ("src/b.rs", &with_function(own_of_b)),
        ],
    )
}

#[test]
fn a_moved_function_whose_names_stand_for_something_else_is_a_change() {
    let depends = "`f` has moved, and may depend on the module that it was in";
    for (body, own_of_a, own_of_b, expected) in [
        (
            "N",
            "const N: u8 = 1;",
            "const N: u8 = 2;",
            "in `f`, `N` no longer stands for what it did",
        ),
        ("print!(\"{N}\")", "const N: u8 = 1;", "const N: u8 = 2;", "`N` no longer"),
        ("self::g()", "fn g() { 1 }", "fn g() { 2 }", "`self::g` no longer"),
        ("N", "use crate::c::*;", "use crate::d::*;", "`N` no longer"),
        ("pick()", "use std::cmp::min as pick;", "use std::cmp::max as pick;", "`pick` no longer"),
        ("drop(1)", "", "fn drop(_: u8) {}", "`drop` no longer"),
        (
            "m!()",
            "macro_rules! m { () => { 1 } }",
            "macro_rules! m { () => { 2 } }",
            "`m!` no longer",
        ),
        ("module_path!()", "", "", "`module_path!` no longer"),
        ("x.go()", "use crate::c::T;", "use crate::d::T as _;", "other traits are now in scope"),
        ("x.flush()", "use one::Write;", "use other::Write;", depends),
        ("N", "use one::*;", "use other::*;", depends),
        ("N", "declare!(N, 1);", "declare!(N, 2);", depends),
        ("1", "", "#![cfg(unix)]", "`f` stands under another impl, class or cfg"),
    ] {
        assert_says(&moved(&format!("fn f() {{ {body} }}"), own_of_a, own_of_b), expected);
    }
}

#[test]
fn a_moved_function_is_put_back_with_the_constant_that_it_had() {
    let lib = ("src/lib.rs", "mod a; mod b;");
    let mut fake = FakeProject::new("boundary", lib.1);
    fake.write("src/a.rs", "const N: u8 = 1; fn f() { N }")
        .write("src/b.rs", "const N: u8 = 2;")
        .commit();
    fake.write("src/a.rs", "const N: u8 = 1;").write("src/b.rs", "const N: u8 = 2; fn f() { N }");
    let old_code =
        Vec::from_iter(fake.verify().mutants.into_iter().map(|it| it.mutant.replacement));
    assert!(old_code.contains(&"{\nconst N: u8 = 1;\n N }".into()), "{old_code:?}");
}

#[test]
fn a_moved_function_whose_names_stand_for_the_same_is_no_change() {
    for (body, own_of_a, own_of_b) in [
        ("N + crate::d::N", "use crate::c::N;", "use super::c::*;"),
        ("x.go()", "use crate::c::T;", "use crate::c::T;"),
        ("x.len()", "use std::collections::HashMap; fn g(_: HashMap) {}", ""),
    ] {
        assert!(
            is_no_change(&moved(&format!("fn f() {{ {body} }}"), own_of_a, own_of_b)),
            "{body}"
        );
    }
}

#[test]
fn a_name_can_change_its_meaning_in_a_file_that_is_as_it_was() {
    let user = ("src/a.rs", "use super::*; fn f() { drop(1) }");
    let before = [("src/lib.rs", "mod a;"), user];
    let report = verify(&before, &[("src/lib.rs", "mod a; fn drop(_: u8) {}"), user]);
    assert_says(&report, "src/a.rs has changed where it has no mutants: in `f`, `drop` no longer");
}

#[test]
fn a_dropped_module_is_named_if_it_gave_a_trait_to_a_type_that_stays() {
    let dropped = |module| {
        let module = ("src/a.rs", module);
        verify(
            &[("src/lib.rs", "struct S; mod a;"), module],
            &[("src/lib.rs", "struct S;"), module],
        )
    };
    assert_says(
        &dropped("impl Drop for crate::S { fn drop(&mut self) {} }"),
        "src/a.rs has changed",
    );
    assert_eq!(rules(&dropped("struct R; impl Drop for R { fn drop(&mut self) {} }")), [""; 0]);
}

#[test]
fn a_changed_doctest_in_python_may_have_weakened_any_test() {
    let documented = |text| format!("def f(a):\n    \'\'\'{text}\'\'\'\n    return a > 1\n");
    let judged = |before, after| {
        verify(&[("a.py", &documented(before))], &[("a.py", &documented(after))]).mutants.len()
    };
    assert_eq!([judged(">>> f(1)", "Prose."), judged("Words.", "Prose.")], [1, 0]);
}

#[test]
fn a_renamed_module_is_no_change() {
    let module = "#![allow(a)] use std::cmp::min; pub struct S; impl Default for S { fn default() -> S { S } }
        /// @invariant a: b
        pub fn f(n: u8) -> bool { min(n, super::N) > 3 }
        #[cfg(test)] mod tests { use super::*; #[test] fn t() { f(1); } }";
    let lib = "#[cfg(unix)] mod a; pub use a::*; use a::S as R; const N: u8 = 1; struct W(a::S);
        /// @invariant c: d
        fn g(_: R) -> bool { a::f(1) > f(2) }";
    let renamed = lib.replace("a::", "b::").replace("mod a", "mod b");
    let before = [("src/lib.rs", lib), ("src/a.rs", module)];
    for after in [
        [("src/lib.rs", lib), ("src/a/mod.rs", module)],
        [("src/lib.rs", &renamed), ("src/b.rs", module)],
    ] {
        let report = verify(&before, &after);
        assert!(
            is_no_change(&report),
            "{:?}: {:#?} {:#?}",
            after[1].0,
            report.findings,
            report.tables
        );
    }
}

#[test]
fn a_function_of_a_script_moves_with_no_change_only_if_its_names_do() {
    let function = "def f(a):\n    return a < LIMIT\n";
    let after_move = |own_of_b: &str| {
        let before = [("a.py", &*format!("LIMIT = 1\n{function}")), ("b.py", "")];
        verify(&before, &[("a.py", "LIMIT = 1\n"), ("b.py", &format!("{own_of_b}\n{function}"))])
    };
    assert!(is_no_change(&after_move("from a import LIMIT")));
    assert_says(&after_move("LIMIT = 2"), "in `f`, `LIMIT` no longer stands for what it did");
    assert_says(&after_move("from a import LIMIT\nif big: LIMIT = 2"), "`f` has moved");
    let module = "import os\nclass C:\n    def f(self): return os.sep\n";
    let renamed = verify(
        &[("a.py", module), ("c.py", "from a import C\nC()")],
        &[("b.py", module), ("c.py", "from b import C\nC()")],
    );
    assert!(is_no_change(&renamed), "{:#?}", renamed.findings);
}

#[test]
fn only_whole_members_count_as_added() {
    let alters = |file, before, after| {
        let report = verify(&[(file, before)], &[(file, after)]);
        report.findings.iter().any(|it| it.message.contains("where it has no mutants"))
    };
    let lib = "src/lib.rs";
    for (file, before, after) in [
        (lib, "enum E { A = 1 }", "enum E { A = -1 }"),
        (lib, "enum E { A }", "enum E { B, A }"),
        (lib, "struct S { a: u8 }", "struct S { #[serde(skip)] a: u8 }"),
        (lib, "struct S { a: M<A> }", "struct S { a: M<A, B> }"),
        (lib, "impl T for S { type N = u8; }", "impl T for S { type N = Option<u8>; }"),
        (lib, "struct S;", "#![no_std] struct S;"),
        ("a.py", "class C:\n  a = 1", "class C(B):\n  a = 1"),
        ("a.py", "class C:\n  a = 1", "@d\nclass C:\n  a = 1"),
        ("a.py", "class C:\n  a = 1", "class C:\n  a = -1"),
        ("a.py", "class C:\n  a: int", "class C:\n  b: int\n  a: int"),
        ("a.js", "class C { a = 1 }", "class C extends B { a = 1 }"),
        ("a.ts", "class C { f() {} }", "class C { @d f() {} }"),
        ("a.ts", "interface I { a: A }\nlet b: I", "interface I { a?: A }\nlet b: I"),
    ] {
        assert!(alters(file, before, after), "{after}");
    }
    for (file, before, after) in [
        (lib, "struct S { a: u8 }", "struct S { a: u8, #[serde(skip)] b: u8 }"),
        (lib, "trait T { type N; }", "trait T { type M; type N; }"),
        ("a.py", "class C:\n  a = 1", "class B:\n  a = 2\nclass C:\n  a = 1\n  b = 2"),
        ("a.js", "class C { a = 1 }", "class C { a = 1; b = 2 }"),
        ("a.ts", "interface I { a: A }\nlet b: I", "interface I { a: A; c: C }\nlet b: I"),
    ] {
        assert!(!alters(file, before, after), "{after}");
    }
}

#[test]
fn a_script_that_is_still_named_has_not_only_moved() {
    let python = ("a.py", "b.py", "def g(): return 1\n");
    let javascript = ("a.js", "b.js", "export function g() { return 1 }\n");
    for ((from, to, function), user) in [
        (python, ("m.py", "import a\ndef f(): return a.g()")),
        (python, ("m.py", "def f():\n  from a import g\n  return g()")),
        (python, ("tests/test_m.py", "from a import g")),
        (python, ("Makefile", "all:\n\tpython -m a")),
        (javascript, ("m.js", "const { g } = require('./a.js')")),
        (javascript, ("m.js", "async function f() { await import('./a') }")),
        (javascript, ("m.js", "export * from './a.js'")),
    ] {
        let expected = format!("code has left it, and {} still names it", user.0);
        assert_says(&verify(&[(from, function), user], &[(to, function), user]), &expected);
        let before = [(from, function), (to, ""), user];
        assert_says(&verify(&before, &[(from, ""), (to, function), user]), &expected);
    }
    let user = ("m.py", "from a import g");
    let deeper = verify(&[("a.py", python.2), user], &[("deep/a.py", python.2), user]);
    assert_says(&deeper, "m.py still names it");
    let shell = "g() { echo 1; }";
    assert_says(&verify(&[("a.sh", shell)], &[("b.sh", shell)]), "may know it by its place");
    let renamed = verify(
        &[("a.js", javascript.2), ("index.js", "export { g } from './a.js'")],
        &[("b.js", javascript.2), ("index.js", "export { g } from './b.js'")],
    );
    assert!(is_no_change(&renamed), "{:#?}", renamed.findings);
}

#[test]
fn the_tests_are_run_for_a_changed_code_file_that_has_nothing_to_judge() {
    let probed = |file: &str, text: &str| {
        let mut fake = FakeProject::new("boundary", "pub fn f() {}");
        fake.set("[[suite]]\nlanguage = 'python'\nfiles = ['*.py']\ncommand = ['true']");
        let report = fake.write("a.py", "a = 1\n").commit().write(file, text).verify();
        assert!(is_no_change(&report), "{file}");
        let jobs = fake.jobs.borrow();
        String::from_iter(jobs.iter().flat_map(|it| &it.mutants).map(|it| it.file.as_str()))
    };
    assert_eq!(probed("src/lib.rs", "fn f() {}"), "src/lib.rs");
    assert_eq!(probed("a.py", "a = 1 # Why.\n"), "a.py");
    assert_eq!(probed("test_a.py", "assert False"), "a.py");
    assert_eq!(probed("README.md", "Words."), "");
}

#[test]
fn a_lifetime_that_an_impl_names_once_may_be_elided() {
    assert_no_changes(
        "src/lib.rs",
        &[
            ("impl<'a> P<'a> { fn f() { 1 } }", "impl P<'_> { fn f() { 1 } }"),
            ("impl<'a, T> R for P<'a, T> { fn f() {} }", "impl<T> R for P<'_, T> { fn f() {} }"),
            ("impl<'a> R for &'a u8 { fn f() {} }", "impl R for &u8 { fn f() {} }"),
            ("impl<'a, 'b> R<'a> for P<'a, 'b> {}", "impl<'a> R<'a> for P<'a, '_> {}"),
        ],
    );
    assert_changes(
        "src/lib.rs",
        &[
            ("impl<'a> R for P<'a, 'a> {}", "impl R for P<'_, '_> {}"),
            ("impl R for P<'static> {}", "impl R for P<'_> {}"),
            ("impl R for P<'static, '_> {}", "impl R for P<'_, 'static> {}"),
            ("impl<'a: 'static> R for P<'a> {}", "impl R for P<'_> {}"),
            ("impl<'a> R for fn(&'a u8) {}", "impl R for fn(&u8) {}"),
        ],
    );
}
