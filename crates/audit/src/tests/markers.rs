//! What a marker says, what it stands on, and the status of its invariant.

use expect_test::expect;
use redden_model::UntriedCause;

use super::fake_project::{FakeProject, table};
use super::rows;
use super::script::*;
use crate::source::code;
use crate::source::markers::Markers;

/// A row is a file's name and text, with `¶` for a line break. It gives each marker, with the
/// functions that it covers there and in `src/a/b.rs`.
fn read(row: &str) -> String {
    let (file, text) = row.split_once(": ").unwrap();
    let mut fake = FakeProject::new("boundary", "");
    fake.set("[[suite]]\nlanguage = 'python'\nfiles = ['*.py']\ncommand = ['python3']");
    fake.write("src/a/b.rs", "fn far() {}").write(file, &text.replace('¶', "\n"));
    let mut said = Vec::new();
    fake.with(|audit| {
        let markers = Markers::of(audit.project);
        let files = code::read(audit.project, |_, _| true);
        for marker in &markers.all {
            let items = files.values().flat_map(|file| file.code().map(move |item| (file, item)));
            let covered = items.filter(|(file, item)| marker.covers(file.path, item.span));
            let covered = Vec::from_iter(covered.map(|(_, item)| item.name())).join(" ");
            let line = marker.location.rsplit(':').next().unwrap();
            let id = marker.id.as_deref().unwrap_or("risk");
            said.push(format!("{line} {id}=`{}` on {covered}", marker.statement));
        }
        said.extend(markers.malformed.into_iter().map(|it| it.message));
    });
    if said.is_empty() { "nothing".into() } else { said.join("; ") }
}

#[test]
fn a_statement_goes_on_over_adjacent_lines_in_lower_case() {
    let expected = expect![[r#"
        src/c.rs: // @risk a¶// b¶// c¶fn f() {} ⇒ 1 risk=`a b c` on f
        src/c.rs: // @risk a¶¶// b¶fn f() {} ⇒ 1 risk=`a` on f
        src/c.rs: // @risk a.¶// b¶fn f() {} ⇒ 1 risk=`a` on f
        src/c.rs: // @risk a.b¶// c¶fn f() {} ⇒ 1 risk=`a.b c` on f
        src/c.rs: // @risk a¶// B¶// c¶fn f() {} ⇒ 1 risk=`a` on f
        src/c.rs: // @risk a¶// b @risk c¶fn f() {} ⇒ 1 risk=`a` on f; 2 risk=`c` on f
        src/c.rs: /**¶ * Prose.¶ * @risk a¶ * b */¶fn f() {} ⇒ 3 risk=`a b` on f
        src/c.rs: //! @risk a¶//! b¶fn f() {} ⇒ 1 risk=`a b` on f
        a.py: # @risk a¶# b¶def f(): pass ⇒ 1 risk=`a b` on f
        a.py: def f():¶  """@risk a"""¶def g(): pass ⇒ 2 risk=`a` on f
    "#]];
    rows(expected, read);
}

#[test]
fn only_a_word_that_is_nearly_a_marker_s_is_taken_for_one() {
    let expected = expect![[r#"
        src/c.rs: // @Invariant a: b: c@d¶fn f() {} ⇒ 1 a=`b: c@d` on f
        src/c.rs: // @Risk: a¶fn f() {} ⇒ 1 risk=`a` on f
        src/c.rs: // @see¶// @risk a¶fn f() {} ⇒ 2 risk=`a` on f
        src/c.rs: // `a` `b` and `c @risk d¶fn f() {} ⇒ nothing
        src/c.rs: // `a` @risk b¶fn f() {} ⇒ 1 risk=`b` on f
        src/c.rs: // a @risk b¶// (me@risk c¶fn f() {} ⇒ 1 risk=`b` on f
        src/c.rs: // @invrnt a: b¶// @invrint a: b¶fn f() {} ⇒ `@invrint a: b` is not a marker: `@invrint` is misspelt.
        src/c.rs: // @risks a¶// @review b¶fn f() {} ⇒ `@risks a` is not a marker: `@risks` is misspelt.
        src/c.rs: // @invariant a b: c¶// @invariant  : c¶fn f() {} ⇒ `@invariant a b: c` is not a marker: it needs an id of one word before the `:`.; `@invariant  : c` is not a marker: it needs an id of one word before the `:`.
    "#]];
    rows(expected, read);
}

#[test]
fn a_marker_covers_the_item_below_it_or_round_it_or_its_module() {
    let expected = expect![[r#"
        src/c.rs: fn e() {}¶  // @risk a¶fn f() {} ⇒ 2 risk=`a` on f
        src/c.rs: fn e() {} // @risk a¶fn f() {} ⇒ `@risk a` is not a marker: it is not on a function, an impl or a module.
        src/c.rs: fn e() { /* @risk a */ }¶fn f() {} ⇒ 1 risk=`a` on e
        src/c.rs: fn f() {}¶// @risk a ⇒ `@risk a` is not a marker: it is not on a function, an impl or a module.
        src/c.rs: // @risk a¶use b;¶fn f() {} ⇒ 1 risk=`a` on f
        src/c.rs: use b;¶// @risk a¶use c;¶fn f() {} ⇒ `@risk a` is not a marker: it is not on a function, an impl or a module.
        src/c.rs: // @risk a ⇒ 1 risk=`a` on 
        src/c.rs: /*! @risk a */¶fn e() {}¶fn f() {} ⇒ 1 risk=`a` on e f
        src/c.rs: #![a]¶//! @risk a¶fn e() {}¶fn f() {} ⇒ 2 risk=`a` on e f
        src/c.rs: // @risk a //! b /*! c """¶fn e() {}¶fn f() {} ⇒ 1 risk=`a //! b /*! c` on e
        src/a.rs: //! @risk a¶fn f() {} ⇒ 1 risk=`a` on far f
        src/a/mod.rs: //! @risk a¶fn f() {} ⇒ 1 risk=`a` on far f
        src/main.rs: // @risk a¶mod a;¶fn f() {} ⇒ 1 risk=`a` on far
        src/main.rs: // @risk a¶fn a() {} ⇒ 1 risk=`a` on a
        a.py: """@risk a"""¶def e(): pass¶def f(): pass ⇒ 1 risk=`a` on e f
        a.py: # @risk a¶g()¶def f(): pass ⇒ 1 risk=`a` on (top level) f
        a.py: h()¶# @risk a¶g()¶def f(): pass ⇒ 2 risk=`a` on (top level)
    "#]];
    rows(expected, read);
    assert_eq!(read("src/c.rs: \u{feff}// @risk a¶fn e() {}¶fn f() {}"), "1 risk=`a` on e");
}

#[test]
fn an_invariant_s_status_comes_from_its_own_mutants() {
    let lib = "// @invariant a: x\nfn f() { 1 > 2;\n 3 > 4; }\n\
               mod m {\n// @risk r\n// @invariant b: y\nfn f() { 5 > 6; } }";
    let statuses = |script: Script| {
        let mut fake = FakeProject::new("boundary", lib);
        fake.script = [script, vec![("", unreached())]].concat();
        let report = fake.audit(|audit| audit.inspect("f")).unwrap();
        let rows = table(&report, "Invariants").into_iter();
        Vec::from_iter(rows.map(|row| row.split(" | ").nth(1).unwrap().to_owned()))
    };
    assert_eq!(statuses(vec![("rs:3:", green("")), ("in m::f", red("t"))]), ["weak", "tested"]);
    assert_eq!(statuses(vec![("rs:3:", red("t"))]), ["weak", "inferred"]);
    for cause in [UntriedCause::Skipped, UntriedCause::NotBuilt] {
        assert_eq!(statuses(vec![("rs:3:", untried(cause)), ("", red("t"))]), ["tested"; 2]);
    }
}

#[test]
fn a_risk_does_not_hide_an_invariant_nor_a_kill_a_survivor() {
    let lib = "/// @risk fire\n/// @invariant a: one\nfn f() { x > 1;\nx > 2; }";
    let mut fake = FakeProject::new("boundary", lib);
    fake.script = vec![("rs:4:", green("t"))];
    let report = fake.audit(|audit| audit.inspect("f")).unwrap();
    assert_eq!(table(&report, "Invariants"), ["a | weak | one | src/lib.rs:2"]);
    fake.with(|audit| assert!(Markers::of(audit.project).is_marked(&report.mutants[0].mutant)));
}
