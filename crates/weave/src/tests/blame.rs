//! What each error of a build takes back.
//!
//! A row is code, and then builds, each after a `⊢`. A build's errors are parted by `∧`. An error
//! is a code and its places, each after an `@`, or after a `~` if it is only related. A place is
//! the first occurrence of a text in the woven file.

use expect_test::expect;
use redden_model::Span;

use super::{Marked, states, table};
use crate::{Diagnostic, Place, Weave};

fn error(weave: &Weave<'_>, written: &str) -> Diagnostic {
    let (file, text) = weave.texts().last().unwrap();
    let place = |part: &str| {
        let part = part.trim();
        let start = text.find(part).unwrap_or_else(|| panic!("no `{part}` in {text}"));
        Place { file: file.into(), span: Span::new(start, start + part.len()) }
    };
    let mut related = written.split('~');
    let mut places = related.next().unwrap().split('@');
    let head = places.next().unwrap().trim();
    let (code, message) = head.split_once(' ').unwrap_or((head, ""));
    let places = places.map(place).collect();
    let related = related.map(place).collect();
    Diagnostic { places, code: code.into(), message: message.into(), related }
}

fn builds(row: &str) -> String {
    let mut parts = row.split('⊢');
    let marked = Marked::new(parts.next().unwrap());
    let other = Marked::new("");
    let mut weave = Weave::new(vec![other.file("a.rs"), marked.file("b.rs")], &[]);
    let after = parts.map(|build| {
        let errors = Vec::from_iter(build.split('∧').map(|it| error(&weave, it)));
        if weave.blame(&errors) { states(&weave) } else { "not ours".into() }
    });
    Vec::from_iter(after).join(", then ")
}

#[test]
fn an_error_in_a_copy_kills_only_if_no_switch_can_have_caused_it() {
    let expected = expect![[r#"
        fn f() { g(«X→one», «Y→two») } ⊢ E0369 @one ⇒ killed/type switch
        fn f() { g(«X→one», «Y→two») } ⊢ E0308 @one ⊢ E0308 @one ⇒ twin switch, then killed/type switch
        fn f() { g(«X→one», «Y→two») } ⊢ E0425 @one ∧ E0599 @one ∧ E0308 @two ⇒ killed/other twin
        fn f() { g(«X→one», «Y→two») } ⊢ E0428 @one ⇒ Refused switch
        fn f() { g(«X→one», «Y→two») } ⊢ none it is already defined @one ⇒ Refused switch
        fn f() { g(«X→one», «Y→two») } ⊢ E0369 @one @two ⇒ Refused Refused
        fn f() { g(«X→one», «Y→two») } ⊢ E0369 @(one )} ⇒ twin switch
        fn f() { g(«X→one», «Y→two») } ⊢ E0369 @(one ) ⇒ killed/type switch
        fn f() { g(«X→one», «Y→two») } ⊢ E0369 @g( @one ⇒ killed/type switch
        fn f() { g(«X→one», «Y→two») } ⊢ E0369 @g( @one ∧ E0369 @g( ⇒ twin twin
        fn f() { g(«Some(1)→None») } ⊢ E0282 @None ⇒ killed/type
        fn f() -> impl Iterator { «g()→one→two» } ⊢ E0308 @one ∧ E0425 @two ⇒ OpaqueType killed/other
        fn f() -> impl Iterator { «g()→one→two» } ⊢ E0277 `Either<A, B>` is none @one ⇒ OpaqueType twin
        fn f() -> impl Iterator { g(«X→one») } ⊢ E0308 @one ⇒ twin
        fn f() -> impl Display { g(«X→one») } ⊢ E0308 @one ⇒ OpaqueType
        fn f() -> u8 { «g()→one» } ⊢ E0277 `Either<A, B>` is none @one ⇒ killed/type
        macro_rules! m { () => { g(«X→one») } } ⊢ E0308 @one ⇒ Refused
    "#]];
    table(expected, builds);
}

#[test]
fn any_other_error_takes_back_the_least_that_could_have_caused_it() {
    let expected = expect![[r#"
        fn f() { g(a «<→>» b, c «<→>» d) } ⊢ E0277 @compare ⊢ E0308 @match ::__rd::at ⇒ switch probed, then twin probed
        fn f() { g(a «<→>» b, «X→one») } ⊢ E0277 @compare ∧ E0369 @one ⇒ switch killed/type
        fn f() { g(«X→one», «Y→two») } ⊢ E0308 @match ::__rd::at ∧ E0369 @two ⇒ switch killed/type
        fn f() { g(«X→one», «Y→two») } ⊢ E0382 @g( ~two ⇒ switch twin
        fn f() { g(«X→one», «Y→two») } ⊢ E0382 @g( ~two ∧ E0369 @two ⇒ switch killed/type
        fn f() { g(«X→one», «Y→two») } ⊢ E0382 @g( ~match ::__rd::at ⇒ twin switch
        fn f() { g(«X→one», «a→two») } ⊢ E0382 @match ::__rd::at ~two ⇒ switch twin
        fn f() { «h();→» g(«X→one», a «<→>» b) } ⊢ E1 @f() ⊢ E1 @f() ⊢ E1 @f() ⊢ E1 @f() ⊢ E1 @f() ⇒ twin switch probed, then twin twin probed, then twin twin twin, then Refused Refused Refused, then not ours
        fn f() { «h();→» g(«X→one») } ⊢ E0381 @g( ∧ E0382 @g( ⇒ twin switch
        fn f() { «h();→» g(«X→one») } ⊢ E0381 @g( ∧ E0369 @one ⇒ switch killed/type
        fn f() { g(«X→one», «Y→two») } ⊢ E0369 @one ⊢ E1 @f() ⊢ E1 @f() ⇒ killed/type switch, then killed/type twin, then killed/type Refused
        fn e() { g(«X→one») } fn f() { h(«Y→two») } ⊢ E1 @h( ⇒ switch twin
        fn e() { g(«X→one») } fn f() { h(«Y→two») } ⊢ E1 @h( ∧ E0369 @one ⇒ killed/type twin
        fn e() { g(«X→one») } fn f() { h(«Y→two») } ⊢ E1 @h( ~match ::__rd::at ⇒ twin switch
        fn e() { g(«X→one»); fn f() { h(«Y→two») } } ⊢ E1 @h( ⇒ switch twin
        fn e() { «{ fn f() { h(2) } }→g()»; } ⊢ E1 @h( ⇒ switch
        fn f() -> impl Iterator { let «a→b» = g(«X→one»); } ⊢ E1 @f() ⊢ E1 @f() ⇒ OpaqueType switch, then OpaqueType twin
        fn f() { match a { «1→2» => one(), _ => h(«3→4») } } ⊢ E0308 @==0 ⇒ twin switch
        fn f() { g(«X→one», «Y→two») } ⊢ E0382 @f() ~two ~one ⇒ switch twin
        fn f() { g(«Some(1)→None», «Y→two») } ⊢ E0382 @f() ~None ⇒ twin twin
        fn e() { g(«X→one») } fn f() { h(«Y→two») } ⊢ E1 @f() ~e() ∧ E1 @e() ~f() ⇒ twin twin
        fn e() { g(«X→one») } fn f() { h(«Y→two», «3→4») } ⊢ E1 @f() ∧ E0369 @one ∧ E0369 @two ⇒ killed/type killed/type switch
        fn f() { g(a «<→>» b, c «+→-» d, «1→2») } ⊢ E0277 @compare ∧ E0277 @arithmetic ⇒ switch switch switch
        fn f() -> impl Iterator { «g()→one→two» } ⊢ E1 @f() ⇒ OpaqueType OpaqueType
        fn f() { match a { «1→two» => g(), _ => h() } } ⊢ E0308 @two ⇒ twin
    "#]];
    table(expected, builds);
}

#[test]
fn an_error_that_points_at_nothing_woven_blames_what_reaches_far_first() {
    let expected = expect![[r#"
        const fn e() { g(«1→2») } fn f() { g(«1→2») } const A: u8 = «1→2»; ⊢ E1 ⊢ E1 ⊢ E1 ⇒ Refused switch compared, then Refused Refused OutsideFunction, then not ours
        fn e() -> impl A { g(«1→2») } fn f() { g(«1→2») } struct S; ⊢ E1 @struct ⇒ Refused switch
        const A: u8 = «1→2»; ⊢ E1 ⊢ E1 ⇒ OutsideFunction, then not ours
        const fn e() { g(«X→one») } const fn f() { h(«1→2») } ⊢ E0080 mutable global memory @one ⇒ Evaluated switch
        const fn e() { g(«X→one») } fn f() { h(«1→2») } ⊢ E0080 mutable global memory @h( ~g( ⇒ Evaluated switch
        const fn e() { g(«X→one») } fn f() { h(«1→2») } ⊢ E0015 mutable global memory @one ⇒ twin switch
        const fn e() { «g()→one» } ⊢ E0080 overflow @one ⇒ killed/const
        fn e() { g(«X→one») } fn f() { h(«1→2») } ⊢ E0080 mutable global memory @::__rd::at ⇒ twin switch
        const A: u8 = «1→2→3»; ⊢ E1 ⇒ OutsideFunction OutsideFunction
        const fn e() { g(«X→one») } ⊢ E0080 it reads mutable global memory @one ⇒ Evaluated
    "#]];
    table(expected, builds);
}

#[test]
fn a_constant_s_edit_is_settled_by_where_its_error_is() {
    let expected = expect![[r#"
        const A: u8 = «1→one→two→three»; ⊢ E0080 @two ⇒ compared killed/const compared
        const A: u8 = «1→one→two→three»; ⊢ E0080 @(__V1!=A) ⇒ compared OutsideFunction compared
        const A: u8 = «1→one→two»; ⊢ E0080 @two ∧ E0080 @(__V1!=A) ⇒ compared killed/const
        const A: u8 = «1→one→two»; ⊢ E0080 @=two ⇒ compared OutsideFunction
        const A: u8 = «1→one→two»; ⊢ E0080 @two; ⇒ compared OutsideFunction
        const A: u8 = «1→one»; const fn f() { g(«1→2») } ⊢ E0080 mutable global memory @one ~g( ⇒ compared Evaluated
        const A: u8 = «1→one»; fn f() { g(«1→2») } ⊢ E0080 @one ⇒ killed/const switch
        const A: u8 = «1→one»; struct S; ⊢ E0080 @one @struct ⇒ killed/const
    "#]];
    table(expected, builds);
}
