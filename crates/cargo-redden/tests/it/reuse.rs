//! A reused verdict is the one that a fresh run would give.

use crate::project::Project;

const CODE: &str = "const LIMIT: u32 = 10;\n\
    pub fn over(n: u32) -> bool {\n    scale(n) > LIMIT\n}\n\
    fn scale(n: u32) -> u32 {\n    n * 2\n}\n\
    pub fn rest(n: u32) -> u32 {\n    n % 4\n}\n\
    #[test]\nfn overs() {\n    let n = std::fs::read_to_string(\"n.txt\").unwrap().parse().unwrap();\n    assert!(over(n));\n}\n\
    #[test]\nfn rests() {\n    assert_eq!(rest(7), 3);\n}\n";

#[test]
fn after_any_edit_reused_verdicts_equal_fresh_ones() {
    let project = Project::with_lib(CODE);
    project.write("n.txt", "20");
    // Each edit, and whether it leaves some verdict standing.
    let mut edits = [
        ("src/lib.rs", "    n * 2\n", "    let m = n;\n    m * 3\n", true),
        ("src/lib.rs", "assert_eq!(rest(7), 3);", "assert!(rest(7) < 9);", true),
        ("src/lib.rs", "= 10;", "= 11;", false),
        ("n.txt", "20", "6", false),
    ];
    fastrand::Rng::with_seed(5).shuffle(&mut edits);
    project.redden("").exits(2);
    project.redden("").exits(2);
    assert_eq!(project.report().reused, Some(project.report().summary.candidates));
    for (file, old, new, leaves_some) in edits {
        project.edit(file, old, new).redden("").exits(2);
        let reusing = project.report();
        project.redden("--fresh").exits(2);
        assert_eq!(reusing.mutants, project.report().mutants, "{new}");
        assert_eq!(reusing.reused > Some(0), leaves_some, "{new}");
    }
}
