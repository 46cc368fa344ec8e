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
        "pub const fn double(n: usize) -> usize { n * 2 }\npub const SIX: usize = double(3);\npub type Six = [u8; SIX];\n\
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

#[test]
fn an_edited_constant_is_weighed_in_the_woven_build() {
    let project = Project::with_lib(
        "#[cfg(test)]\nconst LOW: u8 = 1;\n#[cfg(not(test))]\nconst LOW: u8 = 2;\n\
         pub const APART: u8 = 4 | LOW;\npub const ALIKE: u8 = 1 | LOW;\npub const SUM: u8 = 1 + 2;\n\
         #[test]\nfn values() { assert_eq!((APART, ALIKE, SUM), (5, 1, 3)); }\n",
    );
    project
        .redden("--mutators classic -F with.[-^]")
        .exits(2)
        .says("The constant has the same value with the edit");
    assert_eq!(project.verdict("5:25: replace | with ^"), "survived/uninfected");
    // The same in the library, and not in its unit tests.
    assert_eq!(project.verdict("6:25: replace | with ^"), "killed-by-test/assertion");
    assert_eq!(project.verdict("+ with -"), "killed-by-compiler/const");
    assert!(project.handed_over().is_empty());
}

#[test]
fn a_function_that_returns_an_iterator_is_woven_where_one_type_can_hold_its_bodies() {
    let project = Project::with_lib(
        "pub struct Name(u8);\n\
         pub fn evens(all: &[u8]) -> impl Iterator<Item = u8> + Clone + '_ { all.iter().copied().step_by(2) }\n\
         pub fn names(n: &str) -> Option<impl Iterator<Item = Name>> { Some((0..n.parse().ok()?).map(Name)) }\n\
         pub fn early(n: u8) -> impl Iterator<Item = u8> { if n > 9 { return 0..9; } 0..n }\n\
         #[test]\nfn counts() {\n    assert_eq!(evens(&[1, 2]).clone().sum::<u8>(), 1);\n    \
         assert_eq!(names(\"2\").unwrap().count(), 2);\n    assert_eq!(early(3).count(), 3);\n}\n",
    );
    let verdicts = |engine| {
        project.redden(&format!("--mutators classic -F iter:: --engine {engine}")).exits(2);
        let entries = project.report().mutants.into_iter();
        Vec::from_iter(entries.map(|it| (it.mutant.name, it.judgement.verdict.words().0)))
    };
    assert_eq!(verdicts("plain"), verdicts("woven"));
    assert_eq!(project.verdict("'_ with ::std::iter::once(1)"), "survived/reached");
    assert_eq!(project.verdict("once(Default::default())"), "killed-by-compiler/type");
    let handed_over = project.handed_over();
    assert!(
        handed_over.len() == 3 && handed_over.iter().all(|it| it.contains("early")),
        "{handed_over:?}"
    );
}

#[test]
fn a_quick_red_is_the_killer_in_place_of_an_earlier_test_that_hangs() {
    let project = Project::with_lib(
        "#[cfg(all())] const STEP: u64 = 2 - 1;\npub fn next(n: u64) -> u64 { n + STEP }\n\
         #[test] fn a_counts() { let mut n = 0; while n != 4 { n = next(n); } }\n\
         #[test] fn b_steps() { assert_eq!(next(7), 8); }",
    );
    project.redden("--mutators operator").exits(0);
    assert_eq!(project.handed_over().len(), 2);
    for edit in ["+ with * in next", "- with +"] {
        assert_eq!(project.verdict(edit), "killed-by-test/assertion");
        assert_eq!(project.entry(edit).judgement.verdict.kills()[0].test.as_str(), "b_steps");
    }
}

#[test]
fn a_doctest_that_kills_in_a_plain_build_is_confirmed_without_the_others() {
    let project = Project::with_lib(
        "/// ```\n/// tiny::other();\n/// ```\npub fn other() {}\n\
         /// ```\n/// assert_eq!(tiny::SIZE, 6);\n/// ```\npub const SIZE: u8 = 2 * 3;",
    );
    let ran = project.logged("--mutators operator --recheck 0").exits(0);
    let entry = project.entry("* with +");
    assert_eq!(entry.judgement.verdict.kills()[0].test.as_str(), "src/lib.rs - SIZE (line 5)");
    let id = entry.mutant.id.as_str();
    let runs = ran.said.lines().filter(|it| it.contains(id) && it.contains("--test-run-directory"));
    assert_eq!(Vec::from_iter(runs.map(|line| line.contains("\"5)\""))), [false, true]);
}
