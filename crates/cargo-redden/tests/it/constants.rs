//! The short cuts for code that runs while compiling give the verdicts of the plain engine.

use crate::project::Project;

/// The `cfg` keeps the table from being woven.
const TABLE: &str = "const fn scale(n: u8) -> u8 {\n    n / 2 + n % 3 + 100 - n / 4\n}\n\
    #[cfg(all())]\npub const TABLE: &[u8] = &[scale(8), scale(90)];\n\
    pub fn pick(is_wanted: bool) -> u8 {\n    if is_wanted { TABLE[1] } else { 0 }\n}\n\
    #[test]\nfn unwanted() {\n    assert_eq!(pick(false), 0);\n}\n";
const BUILT_EARLY: &str = "build the plain edit early";
const ONLY_SCALE: &str = "--mutators classic -F scale";

fn verdicts(project: &Project) -> Vec<(&'static str, &'static str)> {
    project.report().mutants.iter().map(|entry| entry.judgement.verdict.words()).collect()
}

/// Audits `TABLE` and more code with both engines.
#[track_caller]
fn check(more: &str, is_unread: bool) {
    let project = Project::with_lib(&format!("{TABLE}{more}"));
    project.logged(ONLY_SCALE).says(&format!("is_unread={is_unread}"));
    let short_cut = verdicts(&project);
    project.redden(&format!("{ONLY_SCALE} --engine plain"));
    let cause = if is_unread { "unreached" } else { "reached" };
    let plain = verdicts(&project).into_iter();
    let expected = plain.map(|it| if it.0 == "survived" { (it.0, cause) } else { it });
    assert_eq!(short_cut, Vec::from_iter(expected));
    assert!(short_cut.contains(&("killed-by-compiler", "const")));
}

#[test]
fn a_constant_that_no_test_reads_is_only_checked() {
    check("", true);
}

#[test]
fn a_survivor_s_cause_is_the_same_with_few_mutants() {
    let project = Project::with_lib(TABLE);
    project.redden("-F scale.*with.1$").exits(2);
    assert_eq!(project.verdict("with 1"), "survived/unreached");
    project
        .edit("src/lib.rs", "pick(false), 0", "pick(true) > 0, true")
        .redden("-F scale.*with.1$");
    assert_eq!(project.verdict("with 1"), "survived/reached");
}

#[test]
fn a_constant_that_is_read_gets_its_builds() {
    check("#[test]\nfn wanted() {\n    assert_eq!(pick(true), 123);\n}\n", false);
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn so_does_one_that_a_doctest_reads_under_another_name() {
    let doctest =
        "/// ```\n/// use tiny::TABLE as T;\n/// assert!(matches!(&[104, 123][..], T));\n/// ```";
    check(&format!("{doctest}\npub struct Documented;\n"), false);
}

#[test]
fn so_does_one_that_a_type_needs() {
    check("pub type Sized = [u8; TABLE[0] as usize];\n", false);
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn so_does_one_that_is_read_in_a_process_that_is_expected_to_fail() {
    let tests = r#"#[test] #[ignore] fn child() { assert_ne!(pick(true), 123); }
        #[test] fn parent() {
            let mut own = std::process::Command::new(std::env::current_exe().unwrap());
            assert!(!own.args(["--ignored", "child"]).output().unwrap().status.success());
        }"#;
    check(tests, false);
}

#[test]
fn a_constant_that_never_ends_is_built_early_and_not_again_after_an_edit_of_a_test() {
    let code = "const fn up_to(n: u32) -> u32 {\n    let mut i = 0;\n    while i < n {\n        \
        i += 1;\n    }\n    i\n}\npub const N: u32 = up_to(3);\n#[test]\nfn t() {}\n";
    let project = Project::with_lib(code);
    for (test, is_built) in [("fn t() { }", true), ("fn t() { assert!(N > 0) }", false)] {
        project.write("src/lib.rs", &code.replace("fn t() {}", test));
        let said = project.logged("-F with.\\*= -j 2").said;
        assert_eq!(said.contains(BUILT_EARLY), is_built);
        assert!(!said.contains("engine=plain}: launch"), "{said}");
        assert_eq!(project.verdict("with *="), "killed-by-compiler/const");
    }
}

/// A constant that counts up to the value of `turns`, and a test that it is `expected`.
fn counting_to(turns: &str, expected: u32) -> String {
    format!(
        "pub const N: u32 = {{ let mut i = 0; while i < {turns} {{ i += 1; }} i }};\n\
         #[test] fn t() {{ assert_eq!(N, {expected}); }}\n"
    )
}

#[test]
fn a_long_loop_that_ends_is_left_to_the_tests_at_any_number_of_jobs() {
    let project = Project::with_lib(&counting_to("3001 - 3000", 1));
    let audit = "--mutators operator -F replace.-.with.\\+ --fresh";
    project.logged(&format!("{audit} -j 2")).says(BUILT_EARLY);
    assert_eq!(verdicts(&project), [("killed-by-test", "assertion")]);
    let with_two_jobs = project.report().mutants;
    assert!(!project.logged(&format!("{audit} -j 1")).said.contains(BUILT_EARLY));
    assert_eq!(project.report().mutants, with_two_jobs);
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn a_project_that_ends_at_its_own_slow_constant_is_red_even_if_the_first_edit_mends_it() {
    // The `cfg` keeps the constant from being woven.
    let code = counting_to("1_050_000 + 1_050_000", 2_100_000);
    let project = Project::with_lib(&format!("#[cfg(all())]\n{code}"));
    project
        .redden("--mutators operator -F replace.\\+.with.-")
        .exits(4)
        .says("the project does not build, before any mutant is applied");
}

#[test]
fn a_plain_copy_s_first_build_holds_an_edit_and_a_refused_one_is_not_built_again() {
    let project = Project::with_lib(
        "const LENGTH: usize = 3 - 1;
        pub fn row() -> [u8; LENGTH] { [0; LENGTH] }
        pub fn short() { let _: [u8; (LENGTH < 4) as usize] = [0]; }",
    );
    let log = project.scratch.path().join("builds");
    // The script runs again whenever the code has changed, and notes the length in a plain copy.
    project.write(
        "build.rs",
        &format!(
            r#"fn main() {{
                if !std::env::var("OUT_DIR").unwrap().contains("plain-0") {{ return; }}
                let code = std::fs::read_to_string("src/lib.rs").unwrap();
                let length = code.split(['=', ';']).nth(1).unwrap().trim();
                let earlier = std::fs::read_to_string({log:?}).unwrap_or_default();
                std::fs::write({log:?}, earlier + length + "; ").unwrap();
            }}"#
        ),
    );
    let builds_of = |filter: &str| {
        project.redden(&format!("--mutators operator -f src/* --recheck 0 -F replace.{filter}"));
        let builds = fs_err::read_to_string(&log).unwrap();
        fs_err::remove_file(&log).unwrap();
        builds
    };
    let builds = builds_of("-.with./");
    assert!(builds.starts_with("3 / 1; "), "{builds}");
    assert_eq!(verdicts(&project), [("survived", "reached")]);
    assert_eq!(builds_of("-.with.\\+"), "3 + 1; 3 - 1; ");
    assert_eq!(verdicts(&project), [("killed-by-compiler", "type")]);
}

/// The verdict on the one mutant that `filter` picks, and whether a plain copy was built for it.
fn verdict_and_whether_built(project: &Project, filter: &str) -> (String, bool) {
    let said = project.logged(&format!("--mutators operator --recheck 0 -F {filter}")).said;
    let [(verdict, cause)] = verdicts(project)[..] else { panic!("{said}") };
    (format!("{verdict}/{cause}"), said.contains("plain-0"))
}

#[test]
fn a_refusal_lasts_until_the_body_that_holds_its_error_is_edited() {
    let project = Project::with_lib(
        "const LENGTH: usize = 2 + 1;
        pub fn three() -> usize { let row: [u8; LENGTH] = [0; 3]; row.len() }
        pub fn other() { let _ = 1; }",
    );
    let audit = || verdict_and_whether_built(&project, "with.-");
    assert_eq!(audit(), ("killed-by-compiler/type".into(), true));
    let first = project.report().mutants;
    project.edit("src/lib.rs", "let _ = 1;", "let _ = 2;");
    assert_eq!(audit(), ("killed-by-compiler/type".into(), false));
    assert_eq!(project.report().mutants, first);
    project.edit("src/lib.rs", "[0; 3]", "[0; LENGTH]");
    assert_eq!(audit(), ("survived/reached".into(), true));
    // No test runs this body, and yet it decides the verdict.
    project.edit("src/lib.rs", "let _ = 2;", "let _: [u8; LENGTH] = [0; 3];");
    assert_eq!(audit(), ("killed-by-compiler/type".into(), true));
}

#[test]
fn the_refusal_of_a_function_s_own_constant_lasts_until_that_function_is_edited() {
    let project = Project::with_lib(
        "const fn more(n: usize) -> usize { n + 2 }
        pub fn row() -> usize { const LENGTH: usize = more(1); [0; LENGTH].len() }
        pub fn other() { let _ = 1; }",
    );
    let audit = || verdict_and_whether_built(&project, "with.-");
    assert_eq!(audit(), ("killed-by-compiler/const".into(), true));
    project.edit("src/lib.rs", "let _ = 1;", "let _ = 2;");
    assert_eq!(audit(), ("killed-by-compiler/const".into(), false));
    project.edit("src/lib.rs", "more(1)", "more(3)");
    assert_eq!(audit(), ("survived/reached".into(), true));
}

#[test]
fn a_refusal_that_comes_of_a_distant_caller_does_not_last() {
    let project = Project::with_lib(
        "const MOST: usize = 2 + 1;
        fn fits<const N: usize>() { const { assert!(N <= MOST) } }
        fn through<const N: usize>() { fits::<N>() }
        #[test] fn caller() { through::<3>() }",
    );
    let audit = || verdict_and_whether_built(&project, "with.-");
    assert_eq!(audit(), ("killed-by-compiler/const".into(), true));
    project.edit("src/lib.rs", "through::<3>", "through::<1>");
    assert_eq!(audit(), ("survived/reached".into(), true));
}

#[test]
fn a_survivor_that_a_doctest_may_evaluate_runs_only_those_that_must_not_compile() {
    let code = "pub const fn fits(n: u8) -> bool {\n    let most = 9;\n    n < most\n}\n\
        /// ```\n/// assert!(tiny::fits(1));\n/// ```\n///\n\
        /// ```compile_fail\n/// const _: () = assert!(tiny::fits(20));\n/// ```\npub struct Documented;\n";
    let project = Project::with_lib(code);
    // The edit takes a line out, so the doctest of line 9 is on line 8.
    project.logged("--mutators classic -F with.true").says(r#""--test-args", "8)"]"#);
    let killer = &project.entry("with true").judgement.verdict.kills().to_vec()[0].test;
    assert_eq!(killer.as_str(), "src/lib.rs - Documented (line 9)");
}
