//! Which enums get variants, and what the compiler's list of casts does to those.

use std::collections::BTreeSet;

use expect_test::expect;
use redden_model::Span;

use super::{Marked, states, table};
use crate::{CodeText, Diagnostic, Listed, Place, Weave};

const CASES: &str = "{ A = 1 «+→-» 2, B = 9 }";

fn with_enums<'a>(marked: &'a Marked, other_crate: &str) -> Weave<'a> {
    let own_roots = BTreeSet::from(["a.rs".into()]);
    let mut weave = marked.weave();
    weave.add_enums(&[
        CodeText { path: "a.rs".into(), text: &marked.text, roots: &own_roots },
        CodeText { path: "b.rs".into(), text: other_crate, roots: &BTreeSet::new() },
    ]);
    weave
}

/// The error that rustc gives for this cast in the listing.
fn cast(weave: &Weave<'_>, code: &str) -> Diagnostic {
    let start = weave.listing_texts().next().unwrap().1.find(code).unwrap();
    Diagnostic {
        places: vec![Place { file: "a.rs".into(), span: Span::new(start, start + code.len()) }],
        code: "E0605".into(),
        message: "non-primitive cast: `m::E` as `u8`".into(),
        related: Vec::new(),
    }
}

#[test]
fn an_enum_gets_variants_only_if_nothing_but_a_cast_can_read_its_values() {
    let expected = expect![[r#"
        enum E @ ⇒ true
        #[derive(Clone, Copy, Debug, Eq, PartialEq)] #[repr(u8)] enum E @ ⇒ true
        #[derive(Hash)] enum E @ ⇒ false
        #[derive(PartialEq, PartialOrd)] enum E @ ⇒ false
        #[derive(other::Debug)] enum E @ ⇒ false
        #[cfg_attr(a, derive(Serialize_repr))] enum E @ ⇒ false
        #[bitflags] enum E @ ⇒ false
        #[bridge] mod m { enum E @ } ⇒ false
        wrap! { enum E @ } ⇒ false
        enum E { A = 1 «+→-» 2, #[cfg(a)] B } ⇒ false
        #[repr(u8)] enum E { A = 1 «+→-» 2, B(u8) } ⇒ false
        enum E { A = f(1 «+→-» 2) } ⇒ false
        enum E @ fn f() { unsafe {} } ⇒ false
        enum E @ use std::mem::discriminant as kind; ⇒ false
        enum E @ #[no_mangle] extern "C" fn f() {} ⇒ false
        enum E @ ¶/// No discriminant is unsafe.¶fn f() {} ⇒ true
        enum E @ ¶/// ```¶/// unsafe {}¶/// ```¶fn f() {} ⇒ false
        enum E @ ¶///     unsafe {}¶fn f() {} ⇒ false
    "#]];
    table(expected, |code| {
        let marked = Marked::new(&code.replace('@', CASES).replace('¶', "\n"));
        with_enums(&marked, "").woven[0].text.contains("fn __rd(").to_string()
    });
}

#[test]
fn a_pub_enum_is_sealed_at_a_case_that_no_other_crate_names() {
    let expected = expect![[r#"
        fn f() {} ⇒ B
        fn f() { E::B; } ⇒ A
        fn f() { E::B; E::A; } ⇒ none
    "#]];
    table(expected, |other_crate| {
        let marked = Marked::new(&format!("pub enum E {CASES}"));
        let weave = with_enums(&marked, other_crate);
        let sealed = weave.woven[0].text.split_once("#[non_exhaustive]");
        sealed.map_or("none", |(_, rest)| &rest[..1]).into()
    });
}

#[test]
fn a_cast_is_switched_only_where_it_runs_at_run_time() {
    let expected = expect![[r#"
        fn f(e: E) -> u8 { e as u8 } ⇒ switch
        const fn f(e: E) -> u8 { e as u8 } ⇒ switch
        fn f(e: E) { assert_eq!(e as u8, 3) } ⇒ switch
        fn f(e: E) { assert!(e as u8 == 3) } ⇒ OutsideFunction
        fn f(e: E) { other!(e as u8) } ⇒ OutsideFunction
        macro_rules! m { () => { e as u8 } } ⇒ OutsideFunction
        const N: u8 = e as u8; ⇒ OutsideFunction
        fn f() { const { e as u8 }; } ⇒ OutsideFunction
    "#]];
    table(expected, |rest| {
        let marked = Marked::new(&format!("enum E {CASES} {rest}"));
        let mut weave = with_enums(&marked, "");
        weave.switch_casts(&[cast(&weave, "__rd_cast as u8"), cast(&weave, "e as u8")]);
        weave.prove_variants(&[], false);
        assert_eq!(weave.woven[0].text.contains("(e).__rd() as u8"), states(&weave) == "switch");
        states(&weave)
    });
}

#[test]
fn a_listing_counts_only_with_its_own_cast_and_no_other_error() {
    let marked = Marked::new(&format!("enum E {CASES}"));
    let mut weave = with_enums(&marked, "");
    let own = cast(&weave, "__rd_cast as u8");
    let with_code = |code: &str| Diagnostic { code: code.into(), ..own.clone() };
    assert_eq!(weave.switch_casts(&[with_code("E0004")]), Listed::Unclear);
    assert_eq!(weave.switch_casts(&[own.clone(), with_code("E0512")]), Listed::Unclear);
    weave.prove_variants(&[], false);
    assert_eq!(states(&weave), "OutsideFunction");
    assert_eq!(weave.switch_casts(&[own.clone(), with_code("E0081")]), Listed::All);
    weave.prove_variants(&[], false);
    assert_eq!(states(&weave), "switch");
}

#[test]
fn a_pattern_that_fails_while_compiling_may_hide_casts() {
    let expected = expect![[r#"
        fn f(e: &E) { match *e { E::A | E::B => {} } } ⇒ All
        const fn f(e: &E) { match *e { E::A | E::B => {} } } ⇒ Unclear
        const N: () = match *e { E::A | E::B => {} }; ⇒ Unclear
        fn f() { const N: () = match *e { E::A | E::B => {} }; } ⇒ Unclear
        fn f() { const { match *e { E::A | E::B => {} } } } ⇒ Unclear
        fn f() { [0; match *e { E::A | E::B => 1 }]; } ⇒ Unclear
    "#]];
    table(expected, |rest| {
        let marked = Marked::new(&format!("enum E {CASES} {rest}"));
        let mut weave = with_enums(&marked, "");
        let pattern = Diagnostic { code: "E0004".into(), ..cast(&weave, "*e") };
        format!("{:?}", weave.switch_casts(&[cast(&weave, "__rd_cast as u8"), pattern]))
    });
}
