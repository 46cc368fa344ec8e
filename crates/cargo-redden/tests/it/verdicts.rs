//! Verdicts and their evidence, where the weave has to take care.

use crate::project::{ADULT, Project};

#[test]
fn a_kill_says_which_test_was_red_where_and_why() {
    let project = Project::with_lib(
        "pub fn half(n: u8) -> u8 {\n    n\n        - n / 2\n}\n\
         /// ```should_panic\n/// tiny::check(0);\n/// ```\n/// ```\n/// assert_eq!(tiny::check(4), 5);\n/// ```\n\
         pub fn check(n: u8) -> u8 {\n    assert!(n > 0);\n    n + 1\n}\n\
         #[test]\nfn halves() {\n    assert_eq!(half(8), 4);\n}\n",
    );
    project.redden("").exits(2);
    let kill = |name| {
        let kill = project.entry(name).judgement.verdict.kills()[0].clone();
        format!("{} {} {}", kill.test, kill.cause, kill.location)
    };
    assert_eq!(kill("- with + in half"), "halves assertion src/lib.rs:17");
    assert_eq!(kill("/ with * in half"), "halves panic src/lib.rs:2");
    assert_eq!(kill("+ with - in check"), "src/lib.rs - check (line 8) assertion src/lib.rs:8");
    assert_eq!(kill("delete guard"), "src/lib.rs - check (line 5) assertion ");
}

#[test]
fn code_that_runs_while_compiling_goes_to_the_plain_engine() {
    let project = Project::with_lib(
        "pub const fn double(n: usize) -> usize { n * 2 }\npub const SIX: usize = double(3);\n\
         pub const fn late(n: u8) -> u8 { n | 1 }\n#[cfg(any())]\npub fn off(n: u8) -> u8 { n % 2 }\n\
         #[test]\nfn six() { assert_eq!((SIX, late(2)), (6, 3)); }\n",
    );
    project.redden("-F [*|%].with.[+&]").exits(0).says("Sent to the plain engine: 1 of 2");
    assert_eq!(
        project.entry("* with +").judgement.handed_over.unwrap(),
        "its code runs while compiling"
    );
    assert_eq!(project.verdict("* with +"), "killed-by-test/assertion");
    assert_eq!(project.verdict("% with +"), "untried/not-built");
}

#[test]
fn a_test_that_is_red_only_woven_still_judges() {
    let project = Project::with_lib(
        "pub fn place(n: u32) -> u32 { column!() + n }\n#[test]\nfn placed() { assert_eq!(place(2), 33); }\n",
    );
    project.redden("-F with.-").exits(0).says("`placed` is green only unwoven");
}

#[test]
fn filters_and_skips_are_untried_and_say_why() {
    let project = Project::with_lib(
        &ADULT
            .replace("17", "17 // redden: skip integer -- the law")
            .replace("#[test]", "// redden: skip -- old\n#[test]"),
    );
    project.redden("").exits(2);
    assert_eq!(project.verdict("17 with 18"), "untried/skipped");
    assert_eq!(project.findings(), ["skip-stale src/lib.rs"]);
}

#[test]
fn a_sample_says_that_it_is_one_and_a_spent_budget_is_not_clean() {
    let project = Project::with_lib(ADULT);
    project
        .redden("--mutators classic --sample 2")
        .says("This is a sample, drawn with seed 0: 3 of 5 were not tried.");
    project.redden("--fresh --budget 1ms").exits(5).says("Untried: 7 budget");
}
