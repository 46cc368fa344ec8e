//! Edits that callers bring, guards, and the other languages.

use expect_test::expect;
use redden_model::{Language, Span, Verdict};
use redden_mutators::*;
use redden_syntax::Edition;

use crate::{describe, file, table};

/// Code in which `«old→new»` marks one edit.
fn marked(code: &str) -> (String, Vec<CustomEdit>) {
    let [before, old, new, after] = Vec::from_iter(code.split(['«', '→', '»']))[..] else {
        panic!("no edit in {code}")
    };
    let span = Span::new(before.len(), before.len() + old.len());
    let edit =
        CustomEdit { mutator: "case".into(), span, replacement: new.into(), description: None };
    ([before, old, after].concat(), vec![edit])
}

fn candidate(code: &str) -> Candidate {
    let (text, edits) = marked(&file(code));
    candidates_from("a.rs".into(), &text, Edition::E2024, edits).unwrap().remove(0)
}

#[test]
fn an_edit_is_parsed_with_what_is_round_it() {
    let expected = expect![[r#"
        «a;→a» b; ⇒ syntax
        b; «a;→a» ⇒ fine
        b; «a;→a +» ⇒ syntax
        «a;→b;» c; ⇒ fine
        «a; b;→b; a» c; ⇒ syntax
        c; «a; b;→b; a» ⇒ fine
        «a; { b; }→a» c; ⇒ syntax
        match a { «A => 1,→A => 1» B => 2 } ⇒ syntax
        match a { A => 1, «B => 2,→B => 2» } ⇒ no-op
        match a { «A => 1,→A => 3,» B => 2 } ⇒ fine
        match a { A => 1, «B => 2→B» } ⇒ syntax
        match a { «A→B | C» => 1, _ => 2 } ⇒ fine
        match a { «A→B +» => 1, _ => 2 } ⇒ syntax
        if «a→let A = b» {} ⇒ fine
        if «a→A { b }» {} ⇒ syntax
        while «a→A { b }» {} ⇒ syntax
        [«a→b, c»] ⇒ fine
        [«a→b c»] ⇒ syntax
        vec![«a→b c»] ⇒ syntax
        matches!(a, «A→B +») ⇒ syntax
        «fn f() {}→fn g() {} fn h() {}» ⇒ fine
        «fn f() {}→fn g() {} fn» ⇒ syntax
        impl A { «fn f() {}→fn g(self) {}» } ⇒ fine
        impl A { «fn f() {}→struct B;» } ⇒ syntax
        trait A { «fn f();→fn g();» } ⇒ fine
        trait A { «fn f();→struct B;» } ⇒ syntax
        fn f() {}« →)»fn g() {} ⇒ syntax
        fn f() { «a;→b; // c» } ⇒ syntax
        fn f() { «a;→b; // c»¶} ⇒ fine
        fn f() { «a;→b; // c¶d;» } ⇒ fine
        fn f() { «g(a)→g( a, ) /* b */» } ⇒ no-op
        fn f() { «g(a)→g(b)» } ⇒ fine
        fn f() { g("«one two→one  two»") } ⇒ fine
        fn f() { g("«(a  b→(a b»") } ⇒ fine
        macro_rules! m { ($a:expr) => { «g($a)→g($a +)» } } fn f() {} ⇒ syntax
        fn f() { «a; b;→b; a» } ⇒ fine
        fn f() { «a;→b;» } // c ⇒ fine
        fn f() { «a;→b; // c»  ¶} ⇒ fine
        fn f() { g(«a→b // c¶»); } ⇒ fine
        fn f() { «a;→b; // c¶d; // e» } ⇒ syntax
        fn f() { g(«a→b», // c¶) } ⇒ fine
    "#]];
    table(expected, |code| {
        vec![candidate(code).verdict.map_or("fine", |it| it.words().1).to_owned()]
    });
}

#[test]
fn an_id_depends_on_the_edit_its_statement_and_its_item() {
    let id = |code| candidate(code).mutant.id;
    assert_eq!(id("x; g(«a→b»);"), id("g( «a→ b» ); y;"));
    assert_ne!(id("g([«a→b»]);"), id("h([«a→b»]);"));
    assert_ne!(id("match g() { «A→B» => 1, _ => 2 }"), id("match g() { «A→B» => 3, _ => 2 }"));
    assert_eq!(id("«a; b;→b; a;» c;"), id("«a; b;→b; a;» d;"));
    assert_ne!(id("fn f() { «a→b» }"), id("fn g() { «a→b» }"));
    assert_eq!(id("while «a→b» { x }"), id("while «a→b» { y }"));
    assert_eq!(id("if «a→b» { x }"), id("if «a→b» { y }"));
    let body = |text| crate::propose("body", Config::default(), text).remove(0).mutant.id;
    assert_eq!(body("fn f() { g() }"), body("fn f() { h(); }"));
    assert_ne!(body("fn f() { g() }"), body("fn e() { g() }"));
}

#[test]
fn a_guard_comes_with_what_it_checks() {
    let text = "fn f() { if a { return; } g(); ensure!(b, c); } #[test] fn t() { assert!(d); }";
    let found = guards("a.rs".into(), text, Edition::E2024).unwrap();
    let pairs = found.iter().map(|it| (&text[it.condition.range()], &*it.deletion.original));
    assert_eq!(Vec::from_iter(pairs), [("a", "if a { return; }"), ("b", "ensure!(b, c);")]);
}

fn language(row: &str) -> (Language, String, String) {
    let (extension, code) = row.split_once(": ").unwrap();
    let language = Language::ALL.into_iter().find(|it| it.extensions()[0] == extension);
    (language.unwrap(), format!("a.{extension}"), code.replace('¶', "\n"))
}

#[test]
fn a_script_has_the_same_names_skips_and_rules() {
    let example = Example { before: "sign(a)".into(), after: "a".into() };
    let rule = Rule {
        name: "unsign".into(),
        language: Some(Language::Python),
        pattern: "sign($m)".into(),
        replacement: "$m".into(),
        example,
        advice: String::new(),
    };
    let config = Config { rules: vec![rule], ..Config::default() };
    let catalog = Catalog::new(&["boundary,unsign,body".into()], config.clone()).unwrap();
    let expected = expect![[r#"
        py: class A:¶  def f(self):¶    return sign(a) < b¶x = a > b
            ⇒ empty the body in A.f
            ¦ replace sign(a) with a in A.f
            ¦ replace < with <= in A.f
            ¦ replace > with >=
        py: def self_test():¶  assert a < b ⇒ nothing
        py: x = a < b # redden: skip -- why ⇒ replace < with <= (why)
        py: x = a < b¶y = )( ⇒ replace < with <= ¦ line 2 is unread
        js: g(() => sign(a) < b) ⇒ replace < with <=
        sh: [ "$a" -gt 1 ] ⇒ replace -gt with -ge
    "#]];
    table(expected, |row| {
        let (language, path, text) = language(row);
        let (made, unread) = catalog.propose_script((*path).into(), &text, language).unwrap();
        let unread = unread.map(|line| format!("line {line} is unread"));
        made.candidates.into_iter().map(describe).chain(unread).collect()
    });
    assert!(crate::propose("unsign", config, "fn f() { sign(a) }").is_empty());
}

#[test]
fn only_ecmascript_is_pre_checked_here() {
    let expected = expect![[r#"
        ts: let x = «a→b»; ⇒ replace a with b
        ts: let x = «a→(»; ⇒ replace a with ( (syntax)
        js: let x = «a→(»; ⇒ replace a with ( (syntax)
        js: let x = «a→a»; ⇒ replace a with a (no-op)
        py: x = «a→(» ⇒ replace a with (
        py: x = «g(a)→g( a )» ⇒ replace g(a) with g(a)
    "#]];
    table(expected, |row| {
        let (language, path, code) = language(row);
        let (text, edits) = marked(&code);
        let made = script_candidates_from((*path).into(), &text, language, edits).unwrap();
        made.into_iter().map(describe).collect()
    });
    let anatomy = script_anatomy("a.py".into(), "def f(): pass", Language::Python);
    assert_eq!(anatomy.items[0].path, "f");
}

#[test]
fn a_name_starts_with_the_place_and_may_be_the_caller_s() {
    let (text, mut edits) = marked("const A: u8 =\n  «1→1»;");
    edits[0].description = Some("own words".into());
    let made = candidates_from("a.rs".into(), &text, Edition::E2024, edits).unwrap().remove(0);
    assert_eq!(made.mutant.name, "a.rs:2:3: own words");
    assert_eq!(made.mutant.id.as_str(), "0e9a1a529cb68422");
    let Some(Verdict::Rejected { message, .. }) = made.verdict else { panic!("{made:?}") };
    assert_eq!(message, "the edit changes no token");
}

#[test]
fn every_edit_of_a_script_is_pre_checked() {
    let edits = ["x = «a→(»;", "x = «a→)»;"].map(|code| marked(code).1).concat();
    let made = script_candidates_from("a.js".into(), "x = a;", Language::JavaScript, edits);
    assert!(made.unwrap().into_iter().map(describe).all(|it| it.ends_with("(syntax)")));
}

#[test]
fn classic_edits_scripts_too() {
    let catalog = Catalog::new(&["classic".into()], Config::default()).unwrap();
    let (made, _) = catalog.propose_script("a.py".into(), "x = not a", Language::Python).unwrap();
    assert_eq!(made.candidates.len(), 1);
}

#[test]
fn a_rule_s_edit_of_a_script_is_pre_checked() {
    let rule = Rule {
        name: "zero".into(),
        language: Some(Language::JavaScript),
        pattern: "cart.total".into(),
        replacement: "0".into(),
        example: Example { before: "cart.total".into(), after: "0".into() },
        advice: String::new(),
    };
    let config = Config { rules: vec![rule], ..Config::default() };
    let catalog = Catalog::new(&["zero".into()], config).unwrap();
    let text = "g(cart.total); cart.total = 1;";
    let (made, _) = catalog.propose_script("a.js".into(), text, Language::JavaScript).unwrap();
    let names = Vec::from_iter(made.candidates.into_iter().map(describe));
    assert_eq!(names, ["replace cart.total with 0", "replace cart.total with 0 (syntax)"]);
}
