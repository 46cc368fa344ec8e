//! A reused verdict is the one that a fresh run would give.

use crate::project::{ADULT, Project, REDDEN, Ran};

/// The plain engine kills one edit of `LIMIT` and lets the other survive, and refuses one of `MOST`.
const CODE: &str = "const LIMIT: u32 = 5 + 5;\n\
    pub const MOST: [u8; 1] = [200 - 100];\n\
    pub fn over(n: u32) -> bool {\n    scale(n) > LIMIT\n}\n\
    fn scale(n: u32) -> u32 {\n    n * 2\n}\n\
    pub fn rest(n: u32) -> u32 {\n    n % 4\n}\n\
    #[test]\nfn overs() {\n    let n = std::fs::read_to_string(\"n.txt\").unwrap().parse().unwrap();\n    assert!(over(n));\n}\n\
    #[test]\nfn rests() {\n    assert_eq!(rest(7), 3);\n}\n";

#[test]
fn after_any_edit_reused_verdicts_equal_fresh_ones() {
    let project = Project::with_lib(CODE);
    project.write("n.txt", "20");
    let in_a_body = "\"src/lib.rs\" changed, so mutants whose tests run the changed code";
    // Each edit, and what is said of it.
    let mut edits = [
        ("src/lib.rs", "    n * 2\n", "    let m = n;\n    m * 3\n", in_a_body),
        ("src/lib.rs", "assert_eq!(rest(7), 3);", "assert!(rest(7) < 9);", in_a_body),
        ("src/lib.rs", "= 5 + 5;", "= 5 + 6;", "since \"src/lib.rs\" changed where any test may"),
        ("src/lib.rs", "[200 - 100]", "[20 - 10]", "changed where any test may"),
        ("n.txt", "20", "6", "no verdict is reused, since \"n.txt\" changed"),
    ];
    fastrand::Rng::with_seed(5).shuffle(&mut edits);
    project.redden("").exits(2).says("a build of its own is needed for 4 of ");
    assert_eq!(project.verdict("2:32: replace - with +"), "killed-by-compiler/const");
    project.redden("").exits(2);
    assert_eq!(project.report().reused, Some(project.report().summary.candidates));
    for (file, old, new, note) in edits {
        project.edit(file, old, new).redden("").exits(2).says(note);
        let reusing = project.report();
        project.redden("--fresh").exits(2);
        assert_eq!(reusing.mutants, project.report().mutants, "{new}");
        assert_eq!(reusing.reused > Some(0), note == in_a_body, "{new}");
    }
}

#[test]
fn a_log_of_redden_s_own_spoils_no_reuse_until_it_holds_something_else() {
    let project = Project::with_lib(ADULT);
    let reuses_all = || project.report().reused == Some(project.report().summary.candidates);
    project.redden("").exits(2);
    let log = |name| {
        std::fs::File::options().create(true).append(true).open(project.root.join(name)).unwrap()
    };
    for (out, error) in [("first.log", "errors.log"), ("both.log", "both.log")] {
        let status = project.command(REDDEN).stdout(log(out)).stderr(log(error)).status().unwrap();
        assert!(status.code() == Some(2) && reuses_all(), "{out}");
    }
    project.write("notes.md", "A test may read this.\n");
    let appended = project.command(REDDEN).stdout(log("notes.md")).output().unwrap();
    Ran::from(appended).exits(2).says("since \"notes.md\" changed");
    project.write("first.log", "now a fixture").redden("doctor").exits(0);
    project
        .redden("")
        .exits(2)
        .says("no verdict is reused, since \"first.log\" and \"notes.md\" changed");
}

#[test]
fn what_the_compiler_refused_stands_until_a_signature_or_an_impl_changes() {
    let code = "pub struct Id(pub u8);\npub const MOST: [u8; 1] = [200 - 100];\n\
        pub fn id() -> Id {\n    Id(1)\n}\npub fn other() {\n    let _ = 1;\n}\n\
        #[test]\nfn ids() {\n    assert_eq!(id().0, 1);\n}\n";
    let (project, body) = (Project::with_lib(code), "replace id -> Id with Default::default()");
    let builds_again = |ran: Ran| {
        ["the compiler refused some mutants", "engine=plain}: ended end=Exit(101)"]
            .map(|sign| ran.said.contains(sign))
    };
    let run = || builds_again(project.logged("--mutators classic --recheck 0").exits(2));
    assert_eq!(run(), [true, true]);
    project.edit("src/lib.rs", "let _ = 1;", "let _ = 2;").edit("src/lib.rs", "ids", "an_id");
    assert_eq!(run(), [false, false]);
    assert_eq!(project.verdict(body), "killed-by-compiler/type");
    assert_eq!(project.verdict("replace - with +"), "killed-by-compiler/const");
    let inside_a_body = "impl Default for Id { fn default() -> Self { Id(0) } }";
    project.edit("src/lib.rs", "let _ = 2;", inside_a_body);
    run();
    assert_eq!(project.verdict(body), "killed-by-test/assertion");
}

#[test]
fn a_hang_stands_until_its_killer_or_what_that_ran_changes() {
    let code = "pub fn count(n: u32) -> u32 {\n    let mut i = 0;\n    while i < n {\n        \
        i += 1;\n    }\n    i\n}\n#[test]\nfn a() {\n    assert_eq!(count(3), 3);\n}\n\
        #[test]\nfn b() {\n    assert_eq!(count(4), 4);\n}\n";
    let project = Project::with_lib(code);
    project.write("tests/namesake.rs", "#[test]\nfn a() {\n    assert!(1 < 2);\n}\n");
    let waits = |verdict| {
        let ran = project.logged("--recheck 0 -F with..=");
        assert_eq!(project.verdict("with *="), verdict);
        ran.said.contains("Exceeded(Steps)")
    };
    assert!(waits("killed-by-test/hang"));
    project.edit("src/lib.rs", "count(4), 4", "count(5), 5").edit(
        "tests/namesake.rs",
        "1 <",
        "0 <",
    );
    assert!(!waits("killed-by-test/hang"));
    project.edit("src/lib.rs", "count(3), 3", "count(2), 2");
    assert!(waits("killed-by-test/hang"));
    project.edit("src/lib.rs", "count(2), 2", "count(0), 0");
    project.edit("src/lib.rs", "count(5), 5", "count(0), 0");
    assert!(!waits("survived/unreached"));
}

#[test]
fn a_kill_does_not_outlast_a_new_test_that_leaves_state_for_its_killer() {
    let code = "use std::sync::atomic::{AtomicU32, Ordering};\n\
        static LAST: AtomicU32 = AtomicU32::new(0);\n\
        pub fn next_id() -> u32 {\n    LAST.fetch_add(1, Ordering::SeqCst) + 1\n}\n\
        #[test]\nfn a() {\n    let _ = 0;\n}\n#[test]\nfn b() {\n    assert!(next_id() > 0);\n}\n";
    let project = Project::with_lib(code);
    let audit = "--recheck 0 --mutators classic -- -- --test-threads=1";
    project.redden(audit);
    assert_eq!(project.verdict("+ with *"), "killed-by-test/assertion");
    project.edit("src/lib.rs", "let _ = 0;", "next_id();").redden(audit);
    assert!(project.verdict("+ with *").starts_with("survived"));
}

/// A shell suite whose test has this text.
fn shell_suite(test: &str) -> Project {
    let project = Project::empty();
    project.write("adult.sh", "is_adult() {\n    [ \"$1\" -gt 17 ]\n}\n").write("test.sh", test);
    let suite =
        "[[suite]]\nlanguage = 'shell'\nfiles = ['adult.sh']\ncommand = ['bash', 'test.sh']\n";
    project.write("redden.toml", &format!("mutators = ['boundary']\n{suite}"));
    project
}

#[test]
fn a_suite_that_has_turned_red_with_no_change_of_its_own_is_refused() {
    let outside = tempfile::NamedTempFile::new().unwrap();
    let path = outside.path().display();
    let project = shell_suite(&format!(". ./adult.sh\n[ -e '{path}' ] && ! is_adult 17\n"));
    project.redden("").exits(0);
    drop(outside);
    project.redden("").exits(4);
}

#[test]
fn a_variable_of_a_ci_runner_counts_if_only_a_test_names_it() {
    let project =
        shell_suite(". ./adult.sh\nis_adult 30 && { [ -z \"$CI_FULL\" ] || ! is_adult 17; }\n");
    Ran::from(project.command(REDDEN).env("CI_FULL", "1").output().unwrap()).exits(0);
    project.redden("").exits(2).says("since the variable CI_FULL changed");
}
