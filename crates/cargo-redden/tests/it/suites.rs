//! Other languages. These need only bash; `.ci/suites` runs the Python and TypeScript examples.

use crate::project::Project;

#[test]
fn a_shell_guard_is_audited_and_its_cases_are_told_apart() {
    let project = Project::example("shell-guard");
    // A manifest further up is another project's.
    project.write("../Cargo.toml", "[workspace]");
    project.redden("").exits(2).says("which test reaches a mutant is not available");
    assert_eq!(project.verdict("-gt with -ge"), "survived/reached");
    assert_eq!(
        project.entry("replace 1 with 0").judgement.verdict.kills()[0].test.as_str(),
        "a large file is refused"
    );
    project.redden("cases").exits(3);
    assert_eq!(
        project.findings(),
        ["case-rejected broken syntax", "case-wrong-reason existence guard"]
    );
    assert_eq!(project.verdict("size guard"), "killed-by-test/assertion");
}

#[test]
fn a_file_that_the_command_never_loads_is_not_judged() {
    let project = Project::example("shell-guard");
    project.write("spare.sh", "exit 0\n").edit("redden.toml", "\"check-size.sh\"", "\"*.sh\"");
    project.redden("-f spare.sh").exits(5).says("spare.sh is not under test");
    assert_eq!(project.verdict("0 with 1"), "untried/unsupported");
}

#[test]
fn a_missing_command_gets_one_clear_message() {
    let project = Project::example("shell-guard");
    project
        .edit("redden.toml", "\"bash\"", "\"no-such-shell\"")
        .redden("")
        .exits(1)
        .says("cannot start `no-such-shell`");
}

#[test]
fn init_proposes_a_suite_that_works() {
    let project = Project::example("shell-guard");
    fs_err::remove_file(project.root.join("redden.toml")).unwrap();
    project.write("examples/demo.sh", "exit 0\n").redden("init").exits(0);
    assert!(!project.read("redden.toml").contains("examples"));
    project.redden("").exits(2);
}
