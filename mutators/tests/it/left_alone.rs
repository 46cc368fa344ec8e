//! Code that is not walked, that a filter covers, or that the user has marked.

use expect_test::expect;
use redden_mutators::{Catalog, Config};
use redden_syntax::Edition;

use crate::{describe, file, table};

/// A row is selectors and code. Its findings follow its mutants.
fn mutants(row: &str) -> Vec<String> {
    let (selectors, code) = row.split_once(": ").unwrap();
    let macros = vec!["first".into(), "a::own!".into()];
    let skip_calls = vec!["first".into(), "skipped".into()];
    let config = Config { macros, skip_calls, ..Config::default() };
    let catalog = Catalog::new(&[selectors.into()], config).unwrap();
    let made = catalog.propose("a.rs".into(), &file(code), Edition::E2024).unwrap();
    let findings = made.findings.iter().map(|it| format!("{} {}", it.location, it.message));
    let mutants = made.candidates.into_iter().map(|it| describe(it).replace(" in f", ""));
    mutants.chain(findings).collect()
}

#[test]
fn only_classic_mutators_edit_what_the_compiler_evaluates() {
    let expected = expect![[r#"
        unary,boolean: const A: bool = !true; fn f() {} ⇒ delete !
        unary,boolean: impl A { const B: bool = !true; } fn f() {} ⇒ delete !
        unary,boolean: trait A { const B: bool = !true; fn f() { true } }
            ⇒ delete !
            ¦ replace true with false in A::f
        unary,boolean: const A: () = { fn f() { true } }; ⇒ replace true with false
        unary,boolean: g(const { !true }, [false; !true]) ⇒ delete ! ¦ replace false with true ¦ delete !
        unary,boolean: let a: [u8; !true] = g::<{ !true }>(b as [u8; !true]);
            ⇒ delete !
            ¦ delete !
            ¦ delete !
        unary,boolean: fn f<const A: bool = { !true }>() {} ⇒ delete !
        unary,boolean: match a { true => {} } ⇒ nothing
        unary,boolean: #[cfg(test)] mod a { fn f() { !true } } ⇒ nothing
    "#]];
    table(expected, mutants);
}

#[test]
fn the_arguments_of_macros_are_walked() {
    let expected = expect![[r#"
        integer: vec![1; 2]; r#try!(3); own!(4,); other!(5); vec![6 7]
            ⇒ replace 1 with 2
            ¦ replace 2 with 3
            ¦ replace 3 with 4
            ¦ replace 4 with 5
            ¦ replace 5 with 6
        integer: matches!(g(1), 2 if a == 3,); matches!(4) ⇒ replace 1 with 2 ¦ replace 3 with 4
        text: format!("{}", a = "b"); own!("c", "{}") ⇒ replace "b" with "" ¦ replace "c" with ""
        boolean: cfg_if! { if #[cfg(a)] { fn f() { true } } } ⇒ replace true with false
        boolean: match true { _ if false => {} } ⇒ replace true with false ¦ replace false with true
        classic: fn new() { m!(!a); vec![!a]; Vec::with_capacity(!a); skipped(!a); g(-a) }
            ⇒ replace new with ()
            ¦ delete - in new
        classic: macro_rules! m { () => { !a } } cfg_if! { if #[cfg(a)] { fn g() { !a } } } ⇒ nothing
        classic: trait A { fn new() { !a } } impl A { unsafe fn g() { fn h() { !a } } } ⇒ nothing
        classic: impl Debug for A { fn f() { !a } }
            ⇒ replace <impl Debug for A>::f with ()
            ¦ delete ! in <impl Debug for A>::f
        unary: skipped(!a); (!a).skipped(-a); g(!a); skipped(a)?
            ⇒ delete ! (skip-calls)
            ¦ delete !
            ¦ delete - (skip-calls)
            ¦ delete !
        classic: fn new() { a.skipped(!a); skipped()? + -a }
            ⇒ replace new with ()
            ¦ replace + with - in new
            ¦ replace + with * in new
            ¦ delete - in new
        classic: fn new() { match a { 1 | 2 => g(), _ => h() } }
            ⇒ replace new with ()
            ¦ delete match arm 1 | 2 in new
        unary: macro_rules! m { () => { !a }; (a) => { -a } } fn f() {} ⇒ delete ! in m! ¦ delete - in m!
        integer: vec![1 2]; matches!(1 2); matches!(3, 4 if a,,) ⇒ nothing
    "#]];
    table(expected, mutants);
}

#[test]
fn a_filter_covers_no_more_than_its_noise() {
    let expected = expect![[r#"
        unary: if !a { info!("b"); debug!("c"); } ⇒ delete ! (logging)
        unary: if !a { info!("b"); g(); } if -a {} if !a { info!("b") } else {}
            ⇒ delete !
            ¦ delete -
            ¦ delete !
        unary: g(info!("{}", !a), format!("{}", -a)) ⇒ delete ! (logging) ¦ delete -
        delete-call: info!("a"); a.reserve(1); a.shrink_to_fit(); g();
            ⇒ delete info!("a"); (logging)
            ¦ delete a.reserve(1); (capacity)
            ¦ delete a.shrink_to_fit(); (capacity)
            ¦ delete g();
        unary: g(Vec::with_capacity(!a), (-a).reserve_exact(!a), g(-a))
            ⇒ delete ! (capacity)
            ¦ delete -
            ¦ delete ! (capacity)
            ¦ delete -
        unary: fn size_hint() { !a } fn f() { -a } ⇒ delete ! in size_hint (capacity) ¦ delete -
        unary: impl Display for A { fn f() { !a } } ⇒ delete ! in <impl Display for A>::f
        unary: fn f() { match a { _ if !a => {¶ unreachable!() } _ if -a => g() } }
            ⇒ delete ! (unreachable)
            ¦ delete -
        unary: if !a { unreachable!() } if -a { unreachable_unchecked() }
            ⇒ delete ! (unreachable)
            ¦ delete - (unreachable)
        unary: if !a { g(); unreachable!() } if -a { g() } if !a { unreachable!() } else {}
            ⇒ delete !
            ¦ delete -
            ¦ delete !
        unary: unreachable!("{}", !a); panic!("{}", -a) ⇒ delete ! (unreachable) ¦ delete -
        unary: if usize::BITS < 64 { !a } if cfg!(target_pointer_width = "16") { -a }
            ⇒ delete ! (pointer-width)
            ¦ delete - (pointer-width)
        unary: if usize::BITS < b { !a } if u8::BITS < 64 { -a } if cfg!(unix) { !a }
            ⇒ delete !
            ¦ delete -
            ¦ delete !
        unary: if usize::BITS < 64 { !a } else {} ⇒ delete !
        unary: ¶¶¶¶  /* DO NOT EDIT */ fn f() { !a } ⇒ delete ! (generated)
        unary: ¶¶¶¶¶// @generated¶fn f() { !a } ⇒ delete !
        unary: /*¶ * Automatically generated */ fn f() { !a } ⇒ delete ! (generated)
        unary: const A: &str = "@generated"; fn f() { !a } ⇒ delete !
        unary: match a { _ if !a => g(unreachable!()) } ⇒ delete !
        unary: if usize::BITS * 2 < 64 { !a } if size_of::<usize>() * 2 < 8 { -a } ⇒ delete ! ¦ delete -
        unary: if mem::size_of::<usize>() < 8 { !a } if std::usize::BITS < 8 { -a }
            ⇒ delete ! (pointer-width)
            ¦ delete - (pointer-width)
        unary: if !cfg!(target_pointer_width = "16") { -a } ⇒ delete ! ¦ delete -
    "#]];
    table(expected, mutants);
    assert_eq!(mutants("unary: \u{feff}// @generated¶fn f() { !a }"), ["delete ! (generated)"]);
}

#[test]
fn a_skip_covers_its_line_or_what_follows() {
    let expected = expect![[r#"
        unary: fn f() {¶-a;¶!a; // redden: skip unary -- why¶-a;¶} ⇒ delete - ¦ delete ! (why) ¦ delete -
        unary: fn f() { !a } // redden: skip -- why ⇒ delete ! (why)
        unary: fn f() {¶// redden: skip -- why¶// More.¶if a {¶!a;¶}¶-a; // Other.¶}
            ⇒ delete ! (why)
            ¦ delete -
        unary: fn f() {¶// redden: skip -- why¶// More.¶!a;¶-a;¶} ⇒ delete ! (why) ¦ delete -
        unary: fn f() {¶g(-a,¶// redden: skip -- why¶!a,¶-a)¶} ⇒ delete - ¦ delete ! (why) ¦ delete -
        unary: fn f() {¶g(¶// redden: skip -- why¶!a, !a)} ⇒ delete ! (why) ¦ delete ! (why)
        unary: fn f() {¶[-a,¶// redden: skip -- why¶g(¶!a),¶-a]¶} ⇒ delete - ¦ delete ! (why) ¦ delete -
        unary: fn f() {¶match a {¶// redden: skip -- why¶A => {¶!a¶}¶_ => -a }¶}
            ⇒ delete ! (why)
            ¦ delete -
        unary: /// Doc.¶// redden: skip -- why¶#[inline]¶fn f() {¶!a¶}¶fn g() { -a }
            ⇒ delete ! (why)
            ¦ delete - in g
        unary: impl A {¶/// Doc.¶// redden: skip -- why¶fn f() {¶!a¶}¶fn g() { -a } }
            ⇒ delete ! in A::f (why)
            ¦ delete - in A::g
        unary: trait A {¶/// Doc.¶// redden: skip -- why¶fn f() {¶!a¶}¶fn g() { -a } }
            ⇒ delete ! in A::f (why)
            ¦ delete - in A::g
        unary: /* redden: SKIP [Unary] — why */¶fn f() { !a } ⇒ delete ! (why)
        unary,boolean: fn f() { !true } // redden: skip boolean -- why
            ⇒ delete !
            ¦ replace true with false (why)
        unary: /// redden: skip -- why¶fn f() { !a } ⇒ delete !
        unary: //! redden: skip -- why¶fn f() { !a } ⇒ delete !
        unary: #[mutants::skip] fn f() { !a } #[::mutants::skip] fn g() { !a } fn h() { -a }
            ⇒ delete ! (#[mutants::skip])
            ¦ delete ! in g (#[mutants::skip])
            ¦ delete - in h
        unary: #[cfg_attr(test, mutants::skip)] fn f() { !a } #[a(b, mutants::skip)] fn g() { -a }
            ⇒ delete ! (#[mutants::skip])
            ¦ delete - in g
        unary: #[cfg_attr(test, inline)] fn f() { #![mutants::skip] !a } fn g() { -a }
            ⇒ delete ! (#[mutants::skip])
            ¦ delete - in g
        unary: #[mutants::skip] macro_rules! m { () => { !a } } fn f() {}
            ⇒ delete ! in m! (#[mutants::skip])
        unary: #[mutants::skip] if !a {} #[mutants::skip] match !a {} -a;
            ⇒ delete ! (#[mutants::skip])
            ¦ delete ! (#[mutants::skip])
            ¦ delete -
        unary: #[cfg_attr(test, inline)] fn f() { !a } ⇒ delete !
        unary: fn f() { !a } // redden: skip -- a -- b /// c //! d ⇒ delete ! (a -- b /// c //! d)
        unary: fn f() { !a } // redden: skip — a — b ⇒ delete ! (a — b)
        unary: fn f() {¶    // redden: skip -- why¶    !a;¶-a } ⇒ delete ! (why) ¦ delete -
        unary: fn f() {¶/* redden: skip -- why */¶!a;¶-a } ⇒ delete ! (why) ¦ delete -
        unary: fn f() {¶// redden: skip -- outer¶if a {¶!a; // redden: skip -- inner¶}¶} ⇒ delete ! (inner)
        unary: mod a {¶// redden: skip -- why¶fn f() { !a }¶fn g() { -a } }
            ⇒ delete ! in a::f (why)
            ¦ delete - in a::g
    "#]];
    table(expected, mutants);
    assert_eq!(mutants("unary: \u{feff}// redden: skip -- why¶fn f() { !a }"), ["delete ! (why)"]);
}

#[test]
fn a_skip_that_does_nothing_is_reported() {
    let expected = expect![[r#"
        unary: fn f() {}¶// redden: ignore -- why
            ⇒ a.rs:2 This comment skips nothing: it does not say `skip`.
        unary: fn f() {} // redden: skip
            ⇒ a.rs:1 This comment skips nothing: it gives no reason after `--`.
        unary: fn f() {} // redden: skip other -- why
            ⇒ a.rs:1 This comment skips nothing: there is no mutator `other`.
        unary: fn f() {} // redden: skip unary -- why ⇒ a.rs:1 This skip no longer matches any mutant.
        unary: fn f() {} // redden: skip boolean -- why ⇒ nothing
        classic: fn f() {} // redden: skip unary -- why ⇒ nothing
        unary: fn f() {} // redden: skip -- why ⇒ nothing
        classic: fn f() {} // redden: skip -- why ⇒ nothing
        default: fn f() {}¶// redden: skip -- why ⇒ a.rs:2 This skip no longer matches any mutant.
        default: #[mutants::skip] fn f() {} ⇒ nothing
        default: fn f() { g() } // redden: skip -- why ⇒ replace f with () (why)
        default: fn f() { g() } // redden: skip -- why¶fn g() { h() } // redden: skip -- why
            ⇒ replace f with () (why)
            ¦ replace g with () (why)
        body: fn f() {} // redden: skip -- why ⇒ nothing
    "#]];
    table(expected, mutants);
}

#[test]
fn a_skip_s_finding_names_its_rule_and_remedy() {
    let catalog = Catalog::new(&[], Config::default()).unwrap();
    let text = "// redden: skip\n// redden: skip -- why";
    let findings = catalog.propose("a.rs".into(), text, Edition::E2024).unwrap().findings;
    let line = |it: &redden_model::Finding| format!("{} {} {}\n", it.rule, it.impact, it.remedy);
    expect![[r#"
        skip-malformed The mutants that it was meant for are judged. Write `// redden: skip [MUTATOR] -- reason`.
        skip-stale It may hide the mutants of code that is put there later. Delete the comment, or move it to the code that it is meant for.
    "#]].assert_eq(&String::from_iter(findings.iter().map(line)));
}

#[test]
fn classic_can_be_told_to_edit_capacities() {
    let config = Config { skip_calls_defaults: false, ..Config::default() };
    assert_eq!(crate::propose("classic", config, "fn f() -> ! { with_capacity(!a) }").len(), 1);
}
