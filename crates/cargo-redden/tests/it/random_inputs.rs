//! Tests that notice a mutant only in some runs. Files that count the runs stand in for chance.

use crate::project::Project;

const COUNTER: &str = r#"
#[cfg(test)]
fn turn(name: &str) -> usize {
    let file = std::path::Path::new(COUNTERS).join(name);
    let turns = std::fs::read_to_string(&file).unwrap_or_default() + "+";
    std::fs::write(file, &turns).unwrap();
    turns.len()
}"#;

fn with_counters(code: &str) -> Project {
    let project = Project::with_lib(&format!("{code}{COUNTER}"));
    let counters = project.scratch.path().join("counters");
    fs_err::create_dir(&counters).unwrap();
    project.edit("src/lib.rs", "COUNTERS", &format!("{counters:?}"));
    project.write("redden.toml", &format!("writable = [{counters:?}]"));
    project
}

#[test]
fn only_a_test_that_varies_gets_more_chances_at_a_survivor() {
    let project = with_counters(
        r#"pub fn is_big(n: usize) -> bool { n > 1 }
        pub fn is_huge(n: usize) -> bool { n > 100 }
        #[test] fn varies() {
            for _ in 0..turn("steps") { is_big(5); }
            assert!(!is_big(1) || turn("big") < 5);
        }
        #[test] fn repeats() {
            assert!(!is_huge(100) || turn("huge") < 8);
        }"#,
    );
    project.redden("--mutators boundary --recheck 0 -j 1").exits(2);
    let killed = project.entry("in is_big").judgement.verdict;
    let message = &killed.kills()[0].message;
    assert!(message.ends_with("this test varies, and has also been green with the mutant"));
    assert_eq!(project.verdict("in is_huge"), "survived/unnoticed");
}

#[test]
fn a_test_that_varies_kills_with_an_input_that_it_never_drew_in_the_baseline() {
    let project = with_counters(
        r#"pub fn is_big(n: usize) -> bool { n > 1 }
        #[test] fn varies() {
            let turn = turn("input");
            for _ in 0..turn { is_big(5); }
            assert!(!is_big(if turn > 9 { 1 } else { 0 }));
        }"#,
    );
    project.redden("--mutators boundary --recheck 0 -j 1").exits(0);
    assert_eq!(project.verdict("in is_big"), "killed-by-test/assertion");
}

#[test]
fn a_red_that_saves_its_input_is_not_lost_to_one_green_run() {
    let project = with_counters(
        r#"pub fn is_big(n: usize) -> bool { n > 1 }
        #[test] fn saves_what_it_fails_on() {
            if is_big(1) && turn("big") % 2 == 1 {
                std::fs::write("regressions.txt", "1").unwrap();
                panic!("1 is not big");
            }
        }"#,
    );
    project.redden("--mutators boundary --recheck 0 -j 1").exits(0);
    assert_eq!(project.verdict("in is_big"), "killed-by-test/assertion");
}

#[test]
fn verify_calls_a_kill_lost_only_if_the_base_makes_it_in_half_of_its_runs() {
    let project = with_counters(
        r#"pub fn is_big(n: usize) -> bool { n > 1 }
        pub fn is_huge(n: usize) -> bool { n > 100 }
        #[test] fn varies() {
            for _ in 0..turn("steps") { is_big(5); is_huge(5); }
            assert!(!is_big(1) || turn("big") % 3 != 0);
            assert!(!is_huge(100));
        }"#,
    );
    project.git("init -qb main").git("add -A").git("commit -qm base");
    project.edit("src/lib.rs", "assert!(!is_big(1) || turn(\"big\") % 3 != 0);", "is_big(1);");
    project.edit("src/lib.rs", "assert!(!is_huge(100));", "is_huge(100);");
    project.redden("verify --base HEAD --mutators boundary -j 1").exits(0);
    assert_eq!(project.findings(), ["kill-lost is_huge"]);
}
