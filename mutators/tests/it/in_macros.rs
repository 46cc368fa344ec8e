//! Items that are given to a macro.

use redden_mutators::Config;

use crate::{names, propose};

const MACROS: &str = "
    macro_rules! gate { ($($i:item)*) => { $(#[cfg(a)] $i)* } }
    macro_rules! on { ($c:meta => { $i:item }) => { #[cfg($c)] $i } }
    macro_rules! quoted { ($i:item) => { const TEXT: &str = stringify!($i); } }
";

#[track_caller]
fn check(code: &str, expected: &[&str]) {
    assert_eq!(names("unary", &format!("{MACROS}{code}")), expected);
}

#[test]
fn code_that_is_passed_on_is_mutated() {
    check("gate! { fn f() { !a } const C: i8 = -1; }", &["delete ! in f", "delete -"]);
    check("impl S { gate! { fn f(&self) { !a } } }", &["delete ! in S::f"]);
    check("trait T { gate! { fn f(&self) { !a } } }", &["delete ! in T::f"]);
    check("on!(unix => { gate! { fn f() { !a } } });", &["delete ! in f"]);
    check("gate! { #[mutants::skip] fn f() { !a } }", &["delete ! in f (#[mutants::skip])"]);
}

#[test]
fn the_branches_of_cfg_if_are_mutated_wherever_it_stands() {
    check("impl S { cfg_if! { if #[cfg(a)] { fn f() { !a } } } }", &["delete ! in S::f"]);
    check(
        "fn f() { cfg_if! { if #[cfg(a)] { !a } else { -a } } }",
        &["delete ! in f", "delete - in f"],
    );
    check("fn f() { cfg_if! { if #[cfg(a)] { let b = !a; } } }", &[]);
}

#[test]
fn expressions_are_mutated_in_any_macro_that_may_compile_them() {
    check("fn f() { select! { a = b(!c), if !d => { !e } } }", &["delete ! in f"; 3]);
    check(r#"fn f() { json!({"a": [{"b": vec![-c]}]}) }"#, &["delete - in f"]);
    check("fn f() { select! { _ = a => { #[cfg(test)] g(!a); } } }", &[]);
    check("fn f() { stringify!(!a); quote!(!a); cfg!(not(a)) }", &[]);
    let own = "macro_rules! m { ($a:expr, $b:expr, $c:expr) => { g($a); #[cfg(test)] g($b); } }";
    check(&format!("{own} fn f() {{ m!(-a, !b, !c); }}"), &["delete - in f"]);
    let for_tests = "#[cfg(test)] macro_rules! vec { ($a:expr) => { g($a) } }";
    check(&format!("{for_tests} fn f() {{ vec![!a] }}"), &["delete ! in f"]);
    assert_eq!(names("classic", "fn f() { other!(!a) }"), ["replace f with ()"]);
}

#[test]
fn an_argument_does_not_change_an_id() {
    let ids = |call: &str| {
        let text = format!("fn f() {{ {call} g(!a); }}");
        Vec::from_iter(
            propose("unary", Config::default(), &text).into_iter().map(|it| it.mutant.id),
        )
    };
    assert_eq!(ids("other! { g(!a); }")[1..], ids(""));
}

#[test]
fn code_that_may_not_be_compiled_is_not_mutated() {
    check("quoted! { fn f() { !a } } other! { fn g() { !a } }", &[]);
    check("other! { if #[unix] { fn f() { !a } } }", &[]);
    check("on!(test => { fn f() { !a } });", &[]);
    check("gate! { macro_rules! m { () => { !a } } }", &[]);
    assert_eq!(names("classic", &format!("{MACROS} gate! {{ fn f() {{ !a }} }}")), [""; 0]);
}

#[test]
fn a_twin_inside_a_macro_does_not_change_an_id() {
    let ids = |twin: &str| {
        let text = format!("{MACROS} {twin} fn f() {{ !a }}");
        Vec::from_iter(
            propose("body,unary", Config::default(), &text).into_iter().map(|it| it.mutant.id),
        )
    };
    let alone = ids("");
    let with_twin = ids("gate! { fn f() { !a } }");
    assert_eq!(with_twin[2..], alone);
    assert!(with_twin[..2].iter().all(|id| !alone.contains(id)));
}
