//! A reused verdict is the one that a fresh run would give.

use crate::project::{ADULT, Project, REDDEN, Ran};

const CODE: &str = "const LIMIT: u32 = 5 + 5;\n\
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
        ("n.txt", "20", "6", "no verdict is reused, since \"n.txt\" changed"),
    ];
    fastrand::Rng::with_seed(5).shuffle(&mut edits);
    project.redden("").exits(2).says("a build of its own is needed for 2 of ");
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
