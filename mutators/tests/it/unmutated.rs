//! The list of code that got no mutant.

use expect_test::expect;
use redden_model::Language;
use redden_mutators::{Catalog, Config, Examined, Surroundings, Unmutated};
use redden_syntax::Edition;

fn listed(examined: Examined) -> String {
    let line = |it: &Unmutated| format!("{:?} {}: {}\n", it.lines, it.item, it.reason);
    examined.unmutated.iter().map(line).collect()
}

#[test]
fn each_function_without_a_mutant_is_listed_with_its_reason() {
    let text = "fn mutated() -> bool { a }
        fn empty() { }
        fn order() -> Ordering {
            a.cmp(b)
        }
        fn outer() -> ! { fn inner() { a } b }
        #[mutants::skip] fn skipped() { a }
        other! { fn hidden() { fn inside() {} } const HIDDEN: u8 = 1; }
        #[cfg(test)] mod tests { fn helper() {} other! { fn hidden() {} } }";
    let catalog = Catalog::new(&[], Config::default()).unwrap();
    let examined = catalog.examine("a.rs".into(), text, Edition::E2024, Surroundings::default());
    expect![[r#"
        2..=2 empty: its body is empty
        3..=5 order: its only edits are in a wider set; `--mutators all` tries them
        6..=6 outer: no selected mutator has an edit for it
        8..=8 hidden: it is given to other!, which redden cannot expand
        8..=8 HIDDEN: it is given to other!, which redden cannot expand
    "#]]
    .assert_eq(&listed(examined.unwrap()));
}

#[test]
fn logic_that_a_macro_hides_is_listed() {
    let text = "macro_rules! off { ($e:expr) => {} }
        fn query() -> u8 { sql!(SELECT a + 1 FROM b) }
        fn checked() { off!(a > 1); info!(%a, b = ?c.len() + 1 2); }
        other!(limit, a * 2);
        other!(Plain, \"names\");";
    let catalog = Catalog::new(&[], Config::default()).unwrap();
    let examined = catalog.examine("a.rs".into(), text, Edition::E2024, Surroundings::default());
    expect![[r#"
        2..=2 query: part of what it gives to sql! is quoted, or is not plain Rust
        3..=3 checked: off! is not seen to compile an expression that it is given
        4..=4 other!: its expressions are given to other! outside any function
    "#]]
    .assert_eq(&listed(examined.unwrap()));
}

#[test]
fn a_script_s_functions_are_listed_too() {
    let text = "def adds(a):\n    return a + 1\ndef calls():\n    g()\n";
    let catalog = Catalog::new(&["operator".into()], Config::default()).unwrap();
    let (examined, _) = catalog.examine_script("a.py".into(), text, Language::Python).unwrap();
    assert_eq!(listed(examined), "3..=4 calls: no selected mutator has an edit for it\n");
}
