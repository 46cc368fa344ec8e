//! After an edit, doctests keep their programs, and the report is that of a fresh run.

#![cfg(unix)]

use walkdir::WalkDir;

use crate::project::{Project, REDDEN, Ran};

const AUDIT: &str = "--mutators boundary --recheck 0";
const KEPT: &str = "doctests are kept";
const BUILT: &str = "doctests are built";
const BUILT_LATE: &str = "build the kept doctests anew";

/// Only a mutant of `is_big` leads its doctest into `penalty`.
const CODE: &str = "pub fn penalty() -> bool {\n    false\n}\n\
    /// ```\n/// assert!(!tiny::is_big(1));\n/// ```\n\
    pub fn is_big(n: u8) -> bool {\n    if n > 1 { penalty() } else { false }\n}\n\
    pub fn idle() -> u8 {\n    1\n}\n";

fn count(ran: &Ran, text: &str) -> usize {
    ran.said.matches(text).count()
}

#[track_caller]
fn assert_is_as_a_fresh_run(project: &Project) {
    let reusing = project.report();
    project.redden(&format!("{AUDIT} --fresh"));
    let fresh = project.report();
    assert_eq!((reusing.mutants, reusing.tests), (fresh.mutants, fresh.tests));
}

#[test]
fn a_doctest_is_built_again_only_once_a_mutant_may_lead_it_into_edited_code() {
    let project = Project::with_lib(CODE);
    project.redden(AUDIT).exits(2);
    let ran = project.edit("src/lib.rs", "    1\n", "    2\n").logged(AUDIT).exits(2);
    assert_eq!((count(&ran, KEPT), count(&ran, BUILT)), (1, 0));

    project.edit("src/lib.rs", "{\n    false\n", "{\n    let is_due = true;\n    is_due\n");
    project.logged(AUDIT).exits(0).says(KEPT).says(BUILT_LATE);
    let entry = project.entry("in is_big");
    assert_eq!(entry.judgement.handed_over, None);
    assert_eq!(entry.judgement.verdict.kills()[0].test.as_str(), "src/lib.rs - is_big (line 5)");

    let ran = project.edit("src/lib.rs", "    2\n", "    3\n").logged(AUDIT).exits(0);
    assert_eq!((count(&ran, KEPT), count(&ran, BUILT)), (1, 0));
    assert_is_as_a_fresh_run(&project);
}

#[test]
fn an_edit_that_turns_a_doctest_red_is_seen() {
    let nested =
        "pub fn outer() {\n    /// ```\n    /// let _ = 1_u8;\n    /// ```\n    fn inner() {}\n}\n";
    let project = Project::with_lib(&format!("{CODE}{nested}"));
    project.redden(AUDIT).exits(2);
    project.edit("src/lib.rs", "let _ = 1_u8;", "None::<u8>.unwrap();");
    project.redden(AUDIT).exits(4).says("outer::inner (line 14)");
    project.edit("src/lib.rs", "None::<u8>.unwrap();", "let _ = 1_u8;").redden(AUDIT).exits(2);
    project.edit("src/lib.rs", "else { false }", "else { true }");
    project.redden(AUDIT).exits(4).says("is_big (line 4)");
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn a_doctest_that_an_edit_fails_from_afar_is_seen() {
    let generic = "/// ```\n/// if std::env::args().count() > 9 { tiny::sized::<0>(); }\n/// ```\n\
                   pub fn sized<const N: usize>() {}\n";
    let placed =
        "/// ```\n/// assert_eq!(tiny::at(), 16);\n/// ```\npub fn at() -> u32 { line!() }\n";
    let checked = ("usize>() {}", "usize>() { const { assert!(N > 0) } }");
    for (more, (old, new), red) in
        [(generic, checked, "sized (line 13)"), (placed, ("    1\n", "\n    1\n"), "at (line 14)")]
    {
        let project = Project::with_lib(&format!("{CODE}{more}"));
        project.redden(AUDIT).exits(2);
        project.edit("src/lib.rs", old, new).redden(AUDIT).exits(4).says(red);
    }
}

#[test]
fn no_program_is_kept_that_holds_a_secret_or_an_ignored_file() {
    const MARKER: &str = "5d21c0de-83f1aa07";
    let ignored_text = "a local note";
    for (read, wanted) in
        [("env!(\"API_KEY\")", MARKER), ("include_str!(\"../note\")", ignored_text)]
    {
        let shown = format!("/// println!(\"{{}}\", {read});\n/// assert!(!tiny");
        let project = Project::with_lib(&CODE.replace("/// assert!(!tiny", &shown));
        project.write("note", ignored_text).write(".gitignore", "note").git("init").git("add .");
        let mut command = project.command(REDDEN);
        Ran::from(command.args(AUDIT.split(' ')).env("API_KEY", MARKER).output().unwrap()).exits(2);
        for entry in WalkDir::new(project.scratch.path().join("the cache")) {
            let path = entry.unwrap().into_path();
            let bytes = std::fs::read(&path).unwrap_or_default();
            assert!(!String::from_utf8_lossy(&bytes).contains(wanted), "{}", path.display());
        }
    }
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn among_many_only_those_that_enter_the_edit_or_must_not_compile_are_built() {
    let documented = |n| {
        format!(
            "/// ```\n/// assert!(!tiny::f{n}(1));\n/// ```\npub fn f{n}(n: u8) -> bool {{ n > 1 }}\n"
        )
    };
    let refused = "/// ```compile_fail\n/// tiny::g(1);\n/// ```\npub fn g() {}\n";
    let project = Project::with_lib(&(String::from_iter((0..12).map(documented)) + refused));
    project.redden(AUDIT).exits(0);
    project.edit("src/lib.rs", "f3(n: u8) -> bool { n > 1 }", "f3(n: u8) -> bool {\n    n > 2\n}");
    let ran = project.logged(AUDIT).exits(2).says("kept=11");
    assert_eq!(project.report().reused, Some(11));
    assert_eq!((count(&ran, BUILT), count(&ran, BUILT_LATE)), (1, 0));
    assert_is_as_a_fresh_run(&project);
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn a_program_that_rustdoc_has_merged_is_kept_until_a_line_moves() {
    let project = Project::with_lib(CODE);
    project.edit("Cargo.toml", "2021", "2024").redden(AUDIT).exits(2);
    project.edit("src/lib.rs", "{\n    false\n", "{\n    true\n");
    project.logged(AUDIT).exits(0).says(KEPT).says(BUILT_LATE);
    assert_is_as_a_fresh_run(&project);
    let ran = project.edit("src/lib.rs", "{\n    true\n", "{\n\n    true\n").logged(AUDIT).exits(0);
    assert_eq!(count(&ran, KEPT), 0);
    assert_is_as_a_fresh_run(&project);
}
