//! Constants are woven where each use can be switched, and handed over where one cannot.

use crate::project::Project;

/// For each mutant, its replacement, its verdict, and whether it was handed over.
fn outcomes(project: &Project) -> Vec<String> {
    project.redden("--mutators operator --recheck 0");
    let mut outcomes = Vec::new();
    for entry in project.report().mutants {
        let (verdict, cause) = entry.judgement.verdict.words();
        let engine = if entry.judgement.handed_over.is_some() { "plain" } else { "woven" };
        outcomes.push(format!("{} {verdict}/{cause} {engine}", entry.mutant.replacement));
    }
    outcomes
}

#[test]
fn a_table_and_its_const_fn_need_no_build_of_their_own() {
    let project = Project::with_lib(
        "mod reader;
        const fn twice(n: u8) -> u8 { n * 2 }
        pub(crate) const TABLE: &[u8] = &[twice(2), 100 + 50];
        static UNREAD: f32 = 1.0 - 2.0;
        #[test] fn first() { assert_eq!(reader::first(), 4); }",
    );
    project.write("src/reader.rs", "use crate::TABLE;\npub fn first() -> u8 { TABLE[0] }");
    assert_eq!(
        outcomes(&project),
        [
            "+ survived/uninfected woven",
            "/ killed-by-test/assertion woven",
            "- survived/unnoticed woven",
            "* killed-by-compiler/const woven",
            "+ survived/unreached woven",
            "/ survived/unreached woven",
        ]
    );
}

#[test]
fn a_file_that_is_two_modules_has_two_constants() {
    let project = Project::with_lib(
        r#"#[path = "."] mod two { const K: u8 = 2; pub mod shared; }
        #[path = "."] mod three { const K: u8 = 3; pub mod shared; }
        #[test] fn both() { assert_eq!([two::shared::get(), three::shared::get()], [4, 6]); }"#,
    );
    project.write("src/shared.rs", "const A: u8 = super::K * 2;\npub fn get() -> u8 { A }");
    assert_eq!(
        outcomes(&project),
        ["+ killed-by-test/assertion woven", "/ killed-by-test/assertion woven"]
    );
}

#[test]
fn a_reference_to_an_equal_value_elsewhere_is_another_value() {
    let project = Project::with_lib(
        r#"static CELLS: [u8; 4] = [0; 4];
        static CHOSEN: &u8 = &CELLS[2 + 1];
        #[test] fn last() { assert!(std::ptr::eq(CHOSEN, &CELLS[3]), "not the last"); }"#,
    );
    assert_eq!(
        outcomes(&project),
        ["- killed-by-test/assertion woven", "* killed-by-test/assertion woven"]
    );
}

#[test]
fn an_edited_value_may_start_with_a_block() {
    let project = Project::with_lib(
        "const A: i8 = -match 0 { _ => 2 } as i8;
        #[test] fn negative() { assert_eq!(A, -2); }",
    );
    project.redden("--mutators classic --recheck 0");
    let mutants = project.report().mutants;
    let verdicts = Vec::from_iter(mutants.iter().map(|it| it.judgement.verdict.words()));
    assert_eq!(verdicts, [("killed-by-test", "assertion")]);
}

/// The test notices only `*` for `+`, and only through the use that cannot be switched.
#[track_caller]
fn is_handed_over(project: &Project) {
    assert_eq!(
        outcomes(project),
        ["- killed-by-compiler/const woven", "* killed-by-test/assertion plain"]
    );
}

#[test]
fn a_constant_in_a_pattern_that_only_the_compiler_sees_is_handed_over() {
    let project = Project::with_lib(
        "mod child;
        const LIMIT: u8 = 2 + 3;
        #[test] fn limit() { assert_ne!(LIMIT, 0); assert!(child::is_limit(5)); }",
    );
    project.write("src/child.rs", "pub fn is_limit(n: u8) -> bool { matches!(n, super::LIMIT) }");
    is_handed_over(&project);
}

#[test]
fn so_is_one_that_a_doctest_names_though_it_denies_warnings() {
    is_handed_over(&Project::with_lib(
        "#![doc(test(attr(deny(warnings))))]
        /// ```
        /// assert_eq!(tiny::LIMIT, 5);
        /// ```
        pub const LIMIT: u8 = 2 + 3;",
    ));
}

#[test]
fn a_namesake_is_not_given_the_constant_s_value() {
    let project = Project::with_lib(
        "const MAX: u8 = 2 + 3;
        #[test] fn own() { assert_eq!(MAX, 5); }
        #[test] fn other() { use std::u8::*; assert_eq!(MAX, 255); }",
    );
    is_handed_over(&project);
    assert!(!project.logged("--mutators operator --fresh").said.contains("green only unwoven"));
}

#[test]
fn a_namesake_that_only_tests_compile_is_not_given_it_either() {
    let project = Project::with_lib(
        "mod real;
        use real::*;
        #[cfg(test)] const N: u32 = 6;
        pub fn n() -> u32 { N }
        #[test] fn six() { assert_eq!(n(), 6); }",
    );
    project.write("src/real.rs", "pub(crate) const N: u32 = 2 * 3;");
    assert_eq!(outcomes(&project), ["+ survived/unnoticed plain", "/ survived/unnoticed plain"]);
}

#[test]
fn an_error_that_comes_of_a_missed_use_does_not_kill() {
    let project = Project::with_lib(
        "mod other;
        const A: u8 = 2 + 3;
        const C: u8 = other::B - A;
        #[test] fn zero() { assert_eq!(C, 0); }",
    );
    project.write("src/other.rs", "pub(crate) const B: u8 = super::A;");
    project.redden(r"--mutators operator --recheck 0 -F \+.with.\*").exits(2);
    assert_eq!(project.verdict("+ with *"), "survived/unnoticed");
}

#[test]
fn a_refusal_ends_when_the_test_that_evaluated_it_is_switched_off() {
    let project = Project::with_lib(
        "const fn more(n: u8) -> u8 { n + 2 }
        #[test] fn t() { const X: u8 = more(1); assert!(X > 0, \"x\"); }",
    );
    let verdict = || {
        project.redden(r"--mutators operator --recheck 0 -F \+.with.-");
        project.verdict("+ with -")
    };
    assert_eq!(verdict(), "killed-by-compiler/const");
    project.edit("src/lib.rs", "#[test] fn t", "#[test] fn u() {} #[cfg(any())] #[test] fn t");
    assert_eq!(verdict(), "survived/unreached");
}

#[test]
fn namesakes_and_associated_constants_each_get_their_own_value() {
    let project = Project::with_lib(
        "mod block;
        use block::Block as Wide;
        pub(crate) const BITS: u32 = u8::BITS * 2;
        /// ```
        /// assert_eq!(tiny::bits(), [16, 6]);
        /// ```
        pub fn bits() -> [u32; 2] { [BITS, Wide::BITS] }
        #[cfg(any())] mod max { pub(super) const N: u8 = 1; }
        #[cfg(all())] mod max { pub(super) const N: u8 = 9 - 1; }
        #[test] fn most() { assert!(max::N > 7, \"low\"); }",
    );
    project.write(
        "src/block.rs",
        "pub struct Block(u16);\nimpl Block { pub const BITS: u32 = size_of::<Self>() as u32 * 3; }",
    );
    assert_eq!(
        outcomes(&project),
        [
            "+ killed-by-test/assertion woven",
            "/ killed-by-test/assertion woven",
            "+ killed-by-test/assertion woven",
            "/ killed-by-test/assertion woven",
            "+ survived/unnoticed woven",
            "/ survived/unnoticed woven",
        ]
    );
}

#[test]
fn an_associated_constant_that_a_doctest_can_name_is_handed_over() {
    let project = Project::with_lib(
        "mod hidden;
        /// ```
        /// assert_eq!(tiny::Shown::A, 6);
        /// ```
        pub type Shown = hidden::S;",
    );
    project.write("src/hidden.rs", "pub struct S;\nimpl S { pub const A: u8 = 2 * 3; }");
    // In this second crate the constant is out of reach.
    project.write("src/main.rs", "mod hidden;\nfn main() {}");
    assert_eq!(
        outcomes(&project),
        ["+ killed-by-test/assertion plain", "/ killed-by-test/assertion plain"]
    );
}

#[test]
fn an_associated_constant_that_nothing_uses_is_not_refused() {
    let project = Project::with_lib("pub struct S; impl S { pub const A: u8 = 2 + 3; }");
    assert_eq!(outcomes(&project), ["- survived/reached plain", "* survived/unreached woven"]);
}

#[test]
fn a_large_value_is_not_copied() {
    let project = Project::with_lib("pub static LARGE: [u8; 17_000_000] = [2 + 3; 17_000_000];");
    let said = project.logged("doctor --mutators operator").said;
    assert!(said.contains("it is in a constant or a type"), "{said}");
}

#[test]
fn each_use_of_a_constant_that_can_change_has_a_value_of_its_own() {
    let project = Project::with_lib(
        "use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
        const OWN: AtomicU8 = AtomicU8::new(4 / 2);
        static SHARED: AtomicU8 = AtomicU8::new(4 / 2);
        #[test] fn own() { OWN.store(0, SeqCst); assert_ne!(OWN.load(SeqCst), 0); }
        #[test] fn shared() { SHARED.store(1, SeqCst); assert_eq!(SHARED.load(SeqCst), 1); }",
    );
    assert_eq!(
        outcomes(&project),
        [
            "% killed-by-test/assertion plain",
            "* survived/reached plain",
            "% survived/reached woven",
            "* survived/reached woven",
        ]
    );
}

#[test]
fn a_const_fn_that_runs_and_also_computes_a_static_is_handed_over() {
    let project = Project::with_lib(
        "const fn more(n: u32) -> u32 { n + 2 }
        static THREE: u32 = more(1);
        #[test] fn three() { more(5); assert_eq!(THREE, 3); }",
    );
    assert_eq!(
        outcomes(&project),
        ["- killed-by-compiler/const plain", "* killed-by-test/assertion plain"]
    );
}
