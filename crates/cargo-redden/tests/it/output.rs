//! A run replaces its own results, and never a file of the user's.

use crate::project::{ADULT, Project};

#[test]
fn a_file_of_the_user_s_is_refused_before_anything_is_built() {
    // It does not compile, so a command that got as far as a build would exit 4.
    let project = Project::with_lib(&ADULT.replace("17", "\"17\""));
    for (command, file) in [
        ("-o a", "a/report.json"),
        ("tests -o b", "b/timings.json"),
        ("replay 1 -o c", "c/index.html"),
        ("--mutants-out", "mutants.out/missed.txt"),
        ("--mutants-out -o d", "d/mutants.out/diff/1.diff"),
    ] {
        project.write(file, "mine");
        let ran = project.redden(command).exits(1);
        ran.says(&format!("{file} is not a result that redden wrote"))
            .says("move it away, or name another folder with -o");
        assert_eq!(project.read(file), "mine");
    }
}

#[test]
fn earlier_results_are_replaced_and_merge_keeps_to_the_same_rule() {
    let project = Project::with_lib(ADULT);
    let run = "--mutators classic --shard 0/1 --mutants-out -o out";
    project.write("out/mutants.out/diff/mine.diff", "mine");
    project.redden(run).exits(2);
    project.edit("out/report.json", "\"format\": 1", "\"format\": 2");
    project.redden(run).exits(2);
    assert_eq!(project.read("out/mutants.out/diff/mine.diff"), "mine");

    project.write("merged/report.json", "mine");
    project.redden("merge out -o merged").exits(1).says("merged/report.json is not a result");
    assert_eq!(project.read("merged/report.json"), "mine");
}
