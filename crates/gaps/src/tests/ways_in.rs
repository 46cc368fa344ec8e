//! The way in to each item, and what sets a condition.

use expect_test::expect;
use redden_model::Report;

use super::{outline, public_module, report};
use crate::{SourceFile, add_ways_in, gaps};

/// Each item that is to be listed holds a `0`. The first file is the root, and `private.rs` is private.
fn ways(texts: &[(&str, &str)]) -> String {
    let outlines = Vec::from_iter(texts.iter().map(|(_, text)| outline(text)));
    let files =
        Vec::from_iter(texts.iter().zip(&outlines).map(|(&(path, text), outline)| SourceFile {
            is_public_module: !path.contains("private"),
            is_in_library: path != "main.rs",
            is_test_code: path.starts_with("tests"),
            ..public_module(path, text, outline)
        }));
    let mut all = Report::default();
    for &(path, text) in texts {
        for mut judged in report(text, &"killed 0 → 1\n".repeat(text.matches('0').count())).mutants
        {
            judged.mutant.file = path.into();
            all.mutants.push(judged);
        }
    }
    add_ways_in(&mut all, &files);
    let rows = all.stored_tables().remove(0).rows;
    rows.iter().map(|it| format!("{}: {}\n", it[1], it[2..4].join(" ").trim())).collect()
}

#[test]
fn a_test_is_sent_only_to_what_it_can_name() {
    let root = "mod private; pub use private::shown;
        pub struct Seat(private::Key);
        impl Seat { pub fn book(&self) { self.hold(); 0 } fn hold(&self) { fn inner() { 0 } inner(); private::hidden() } }
        impl fmt::Display for Seat { fn fmt(&self) { pad(0) } }
        impl FromStr for Seat { fn from_str() { 0 } }
        fn pad() { 0 }";
    let private = "pub fn shown() { 0 } pub fn hidden() { 0 } pub struct Key;
        impl Drop for Key { fn drop(&mut self) { 0 } }";
    expect![[r#"
        Seat::book: direct Seat::book
        inner: through Seat::book
        Seat::fmt: trait Display for Seat
        Seat::from_str: direct Seat::from_str
        pad: trait Display for Seat
        shown: direct shown
        hidden: through Seat::book
        Key::drop: trait Drop for Seat
    "#]]
    .assert_eq(&ways(&[("lib.rs", root), ("private.rs", private)]));
}

#[test]
fn only_what_nothing_can_use_is_called_unused() {
    let root = r#"fn dead() { dead(); 0 } fn tested() { 0 } fn in_macro() { 0 } fn in_text() { 0 }
        #[ctor] fn hooked() { 0 } extern "C" fn callback() { 0 } const SHOWN: u8 = 0; fn renamed() { 0 }
        /// See [`dead`].
        #[serde(default = "in_text")] struct S;
        use renamed as other;
        pub fn f() { m!(in_macro); format!("{SHOWN:?}") }"#;
    expect![[r#"
        dead: unused
        tested: unknown
        in_macro: through f
        in_text: unknown
        hooked: unknown
        callback: unknown
        SHOWN: unknown
        renamed: unknown
    "#]]
    .assert_eq(&ways(&[("lib.rs", root), ("tests/a.rs", "fn t() { tested() }")]));
}

#[test]
fn a_program_is_entered_by_running_it() {
    let text = "fn main() { run(0) } pub fn run() { 0 } pub fn spare() { 0 }";
    expect![[r#"
        main: program
        run: program
        spare: unused
    "#]]
    .assert_eq(&ways(&[("main.rs", text)]));
}

#[test]
fn a_condition_is_traced_to_its_flag_through_variables() {
    let text = r#"#[derive(Parser)] struct Opt { #[arg(short, long)] no_color: bool, #[arg(short = 'e')] little: bool,
            #[arg(long("style"))] look: Look, file: Option<String> }
        #[derive(ValueEnum)] enum Look { VeryBold, #[value(name = "x")] Other }
        pub fn f(opt: Opt) {
            let is_plain = opt.no_color; 10;
            if is_plain { 11 }
            if opt.little { 12 }
            match opt.look { Look::VeryBold => 13, Look::Other => 14 }
            if let Some(name) = opt.file { 15; if name.is_empty() { 16 } }
        }"#;
    let unreached =
        String::from_iter([11, 12, 13, 14, 16].map(|it| format!("unreached {it} → 0\n")));
    let report = report(text, &format!("killed 10 → 0\nkilled 15 → 0\n{unreached}"));
    let lines = gaps(&report).into_iter().map(|it| format!("{:?} {:?}\n", it.set_by, it.variables));
    expect![[r#"
        ["--no-color"] [("is_plain", "opt.no_color")]
        ["-e"] []
        ["--style very-bold", "--style x"] []
        ["<FILE>"] []
    "#]]
    .assert_eq(&String::from_iter(lines));
}
