//! What holds for every mutator.

use redden_mutators::Config;

use crate::{names, propose};

#[test]
fn classic_leaves_alone_what_cargo_mutants_does() {
    let text =
        "unsafe fn a() { !x } impl A { fn new() { !x } } impl Default for A { fn default() { !x } }
                const C: bool = m!(!x); #[cfg(test)] fn t() { !x } fn f() -> Option<u8> { None }";
    assert_eq!(
        names("classic", text),
        ["replace f -> Option<u8> with Some(0)", "replace f -> Option<u8> with Some(1)"]
    );
    assert_eq!(
        names("unary", text),
        ["delete ! in a", "delete ! in A::new", "delete ! in <impl Default for A>::default"]
    );
}

#[test]
fn an_edit_that_does_not_parse_or_changes_nothing_is_rejected() {
    assert_eq!(names("operator", "fn f() { a as u8 >= b; }"), ["replace >= with < in f (syntax)"]);
    let guarded = names("match-guard", "fn f() { match x { _ if true => {} } }");
    assert_eq!(guarded[0], "replace match guard true with true in f (no-op)");
}

#[test]
fn an_id_outlives_formatting_and_edits_elsewhere_and_never_changes() {
    let ids = |text| {
        Vec::from_iter(
            propose("unary", Config::default(), text)
                .into_iter()
                .map(|it| it.mutant.id.to_string()),
        )
    };
    let first = ids("fn f() { g(!a, !a); }");
    assert_eq!(
        first,
        ids("\u{feff}fn e() {}\r\nfn f() {\r\n    h(); // Why.\r\n    g(\r\n!a,\r\n!a,\r\n);\r\n}")
    );
    // Users store ids.
    assert_eq!(first, ["72bd5dc437f9501e", "49c1f7c3a925b9fc"]);
}

#[test]
fn two_mutators_that_make_one_edit_give_one_mutant() {
    assert_eq!(names("default", "fn f() -> bool { true }"), ["replace f -> bool with false"]);
    assert_eq!(
        names("boundary,operator,-operator", "fn f() { a < b; }"),
        ["replace < with <= in f"]
    );
}

#[test]
fn each_filter_gives_its_name_and_can_be_switched_off() {
    for (text, filter) in [
        ("fn f() { log::info!(\"{}\", !a); }", "logging"),
        ("fn f() { v.reserve(!a); }", "capacity"),
        ("impl fmt::Debug for A { fn f() { !a } }", "debug-impl"),
        ("fn f() { match x { _ if !a => unreachable!() } }", "unreachable"),
        ("fn f() { if !a { handle_alloc_error(layout); } }", "unreachable"),
        ("fn f() { if size_of::<usize>() < 8 { g(!a) } }", "pointer-width"),
        ("fn f() { debug_assert!(!a); }", "debug-assert"),
        ("// @generated\nfn f() { !a }", "generated"),
    ] {
        assert!(names("unary", text)[0].ends_with(&format!("({filter})")), "{text}");
        let config = Config { filters_off: vec![filter.into()], ..Config::default() };
        assert_eq!(propose("unary", config, text)[0].verdict, None);
    }
}

#[test]
fn a_boundary_is_left_to_all_where_a_tie_cannot_matter() {
    let moves = |selectors, body| {
        let mut names = names(selectors, &format!("fn f() {{ {body} }}"));
        names.retain(|name| name == "replace > with >= in f");
        names.len()
    };
    for body in [
        "if b.x != a { return a > b.x; }",
        "if a > b { a } else { b }",
        "if a != b { return a > b; }",
        "if a > b { a - b } else { 0 }",
        "if a > b { a - b } else { b - a }",
        "if a > most { most = a; }",
        "if a.len() > b.len() { (a, b) } else { (b, a) }",
    ] {
        assert_eq!((moves("default", body), moves("all", body)), (0, 1), "{body}");
    }
    for body in [
        "if a != c { return a > b; }",
        "if a != b { a += 1; return a > b; }",
        "if a != b { g() } else { return a > b; }",
        "if a > b { a - b } else { 1 }",
        "if a > most { most = a; best = i; }",
        "if a > b { (a, 0) } else { (b, 1) }",
        "if a > b { (a, c, b) } else { (b, c, a) }",
        "if a > b { (a, b) } else { (c, a) }",
        "if a == b { return a > b; }",
        "if a > b { a + b } else { 0 }",
        "if a > b { a - c } else { 0 }",
        "if a > b { 1 } else { b - a }",
        "if a > most { most = b; }",
        "if a > most { most = a; } else { g(); h() }",
        "if a > b { g(); a } else { b }",
    ] {
        assert_eq!(moves("default", body), 1, "{body}");
    }
}
