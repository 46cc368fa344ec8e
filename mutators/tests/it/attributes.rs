//! The attributes of cargo-mutants.

use redden_mutators::{Catalog, Config, Surroundings, skipped_links};
use redden_syntax::Edition;

use crate::{describe, propose};

/// The replacements of the operators' mutants that are still to be judged.
#[track_caller]
fn check(text: &str, expected: &str) {
    let open =
        propose("operator", Config::default(), text).into_iter().filter(|it| it.verdict.is_none());
    assert_eq!(Vec::from_iter(open.map(|it| it.mutant.replacement)).join(" "), expected);
}

#[test]
fn a_pattern_skips_the_names_that_match_it() {
    check(r#"#[mutants::exclude_re("with -")] fn f() { a + b } fn g() { a + b }"#, "* - *");
    check(r#"#[::mutants::exclude_re(r"with \* in f$",)] fn f() { a + b }"#, "-");
    check(r#"#[mutants::exclude_re("^a.rs:1:")] fn f() { a + b }"#, "");
    check(
        r#"#[cfg_attr(any(), inline, cfg_attr(a, mutants::exclude_re("-")))] fn f() { a + b }"#,
        "*",
    );
    check(r#"#[other::exclude_re("-")] fn f() { a + b }"#, "- *");
}

#[test]
fn patterns_add_up_from_the_file_to_the_expression() {
    let less = r#"[mutants::exclude_re("with <")]"#;
    let equal = r#"[mutants::exclude_re("with ==")]"#;
    check(&format!("#{less} #{equal} fn f() {{ a > b }}"), ">=");
    check(
        &format!("#!{less} #{equal} mod m {{ fn f() {{ a > b }} }} fn g() {{ a > b }}"),
        ">= == >=",
    );
    check(&format!("#{less} impl A {{ #{equal} fn f() {{ a > b }} }}"), ">=");
    check(&format!("#{less} trait A {{ fn f() {{ #{equal} match a > b {{}} }} }}"), ">=");
    check(&format!("#{less} const A: bool = a > b;"), "== >=");
    check(&format!("#{less} cfg_if! {{ if #[cfg(a)] {{ fn f() {{ a > b }} }} }}"), "== >=");
}

#[test]
fn an_attribute_inside_a_statement_covers_only_its_expression() {
    check("fn f() { g(#[mutants::skip] h(a + b), a == b) }", "!=");
    check("fn f() { let x = [#[mutants::exclude_re(\"-\")] h(a + b), a + b]; }", "* - *");
}

#[test]
fn a_pattern_that_cannot_be_read_is_a_finding() {
    let catalog = Catalog::new(&[], Config::default()).unwrap();
    for (arguments, why) in [
        ("(\"(\")", "`(` is not a regular expression"),
        ("(\"a\", \"b\")", "it does not hold one string"),
        ("", "it does not hold one string"),
    ] {
        let text = format!("\n#[mutants::exclude_re{arguments}] fn f() {{}}");
        let found = catalog.propose("a.rs".into(), &text, Edition::E2024).unwrap().findings;
        let said = found.iter().map(|it| format!("{} {} {}", it.location, it.rule, it.message));
        let expected = format!("a.rs:2 skip-malformed This attribute skips nothing: {why}.");
        assert_eq!(Vec::from_iter(said), [expected]);
    }
}

#[test]
fn a_skip_reaches_the_files_of_its_modules() {
    let skipped = |text: &'static str| {
        Vec::from_iter(skipped_links(text, Edition::E2024).iter().map(|it| it.within.len()))
    };
    assert_eq!(skipped("mod a; #[mutants::skip] mod b { mod c; }"), [1]);
    assert_eq!(skipped("#![cfg_attr(test, mutants::skip)] mod a;"), [0]);
    assert_eq!(skipped("#[mutants::exclude_re(\"a\")] mod a;"), [0; 0]);

    let surroundings = Surroundings { is_skipped: true, ..Surroundings::default() };
    let catalog = Catalog::new(&["unary".into()], Config::default()).unwrap();
    let examined = catalog.examine("a.rs".into(), "fn f() { !a }", Edition::E2024, surroundings);
    let names = examined.unwrap().proposals.candidates.into_iter().map(describe);
    assert_eq!(Vec::from_iter(names), ["delete ! in f (#[mutants::skip])"]);
}
