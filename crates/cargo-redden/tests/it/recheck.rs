//! The recheck, on projects whose tests lie to the woven engine.

use crate::project::{ADULT, Project, REDDEN, Ran};

/// Each function has one `boundary` mutant. Only woven tests get the map's variable, so the woven
/// engine takes `missed` for a survivor and `framed` for killed, and both are wrong.
const PLANTED: &str = r#"
pub fn missed(n: u8) -> bool { n > 1 }
pub fn framed(n: u8) -> bool { n > 2 }
pub fn killed(n: u8) -> bool { n > 3 }
pub fn survivor(n: u8) -> bool { n > 4 }

#[cfg(test)]
fn is_woven() -> bool { std::env::var_os("REDDEN_MAP").is_some() }
#[test] fn checks_only_unwoven() { assert!(!missed(1) || is_woven()); }
#[test] fn checks_only_woven() { assert!(!framed(2) || !is_woven()); }
#[test] fn checks() { assert!(!killed(3)); }
#[test] fn calls() { survivor(4); }
"#;

fn verdicts(project: &Project) -> [String; 4] {
    ["in missed", "in framed", "in killed", "in survivor"]
        .map(|name| project.entry(name).judgement.verdict.words().0.into())
}

fn rechecked(project: &Project) -> [u64; 3] {
    let timings: serde_json::Value =
        serde_json::from_str(&project.read("redden.out/timings.json")).unwrap();
    ["survivors", "kills", "overturned"].map(|key| timings["rechecked"][key].as_u64().unwrap_or(0))
}

#[test]
fn a_round_overturns_a_wrong_verdict_of_each_direction() {
    let killed = "killed-by-test";
    let survived = "survived";
    let project = Project::with_lib(PLANTED);
    project.redden("--mutators boundary --recheck 0").exits(2);
    assert_eq!(verdicts(&project), [survived, killed, killed, survived], "the plant has failed");
    assert_eq!(rechecked(&project), [0; 3]);
    let replay = format!("replay {}", project.entry("in framed").mutant.id);
    project.redden(&replay).exits(0);

    project
        .redden("--mutators boundary --fresh --recheck 1")
        .exits(2)
        .says("rechecked 2 survivors and 2 kills with plain cargo: 2 verdicts overturned")
        .says("report it to its maintainers");
    assert_eq!(verdicts(&project), [killed, survived, killed, survived]);
    assert_eq!(rechecked(&project), [2, 2, 2]);
    let mut expected = ["in missed", "in framed"]
        .map(|name| format!("recheck-disagreed {}", project.entry(name).mutant.id));
    expected.sort();
    assert_eq!(project.findings(), expected);

    // The wrong verdicts are in the cache, and must not come back from there.
    project.redden(&replay).exits(2);
    project.write("src/lib.rs", &format!("{PLANTED}pub fn added() {{}}"));
    project.redden("--mutators boundary --recheck 0").exits(2);
    assert_eq!(verdicts(&project), [killed, survived, killed, survived]);
}

#[test]
fn a_disagreement_widens_the_recheck_to_its_function() {
    let project = Project::with_lib(&PLANTED.replace("{ n > 1 }", "{ n > 1 || 1 < n || n > 1 }"));
    project.redden("--mutators boundary").exits(2).says("3 verdicts overturned");
    // After that, even an edit with few new mutants is rechecked.
    project.edit("src/lib.rs", "n > 4", "n > 5");
    project.redden("--mutators boundary").exits(2).says("rechecked 1 survivor and 0 kills");
}

#[test]
fn two_harmless_edits_that_fail_together_overturn_nothing() {
    let project = Project::with_lib(
        "pub fn a(n: u8) -> bool { n > 1 }\npub fn b(n: u8) -> bool { n > 1 }\n\
         #[test] fn not_both() { let (a, b) = (a(1), b(1)); assert!(!(a && b)); }\n\
         /// ```\n/// tiny::documented();\n/// ```\npub fn documented() {}",
    );
    let summary = "rechecked 2 survivors and 0 kills with plain cargo: all stand";
    let ran = project.logged("--mutators boundary").exits(2).says(summary);
    let doctest_runs = ran.said.lines().filter(|line| line.contains("\"--test-run-directory\""));
    assert_eq!(doctest_runs.count(), 2, "for the weave and for both edits, and not for each half");
    assert_eq!(project.findings(), [""; 0]);
}

#[test]
fn reused_verdicts_are_rechecked_only_with_all() {
    let project = Project::with_lib(ADULT);
    project.redden("--mutators classic").exits(2).says("rechecked 1 survivor and 0 kills");
    let report = project.read("redden.out/report.json");
    assert!(!project.redden("--mutators classic").exits(2).said.contains("rechecked"));
    project.write("redden.toml", "recheck = 'all'");
    project.redden("--mutators classic").exits(2).says("all stand");
    let summary = project.report().summary;
    assert_eq!(rechecked(&project), [1, summary.killed_by_test as u64, 0]);
    assert_eq!(project.read("redden.out/report.json"), report);
}

#[test]
fn the_usual_recheck_compiles_once_and_passes_over_a_small_edit() {
    let project = Project::with_lib(ADULT);
    project.write(
        "build.rs",
        r#"fn main() {
            use std::io::Write;
            let log = std::fs::File::options().create(true).append(true).open(env!("BUILD_LOG"));
            write!(log.unwrap(), "+").unwrap();
            println!("cargo:rerun-if-changed=src/lib.rs");
        }"#,
    );
    let log = project.scratch.path().join("builds");
    let audit = || {
        let mut command = project.command(REDDEN);
        command.env("BUILD_LOG", &log).args(["--mutators=boundary", "--file=src/*"]);
        Ran::from(command.output().unwrap()).exits(2)
    };
    audit().says("rechecked 1 survivor and 0 kills with plain cargo: all stand");
    assert_eq!(fs_err::read_to_string(&log).unwrap(), "++", "the weave and the survivor");
    project.write("src/lib.rs", &format!("{ADULT}pub fn is_old(age: u32) -> bool {{ age > 90 }}"));
    assert!(!audit().said.contains("rechecked"));
}

#[test]
fn a_filtered_run_does_not_use_up_the_recheck_of_the_rest() {
    let project = Project::with_lib(
        "pub fn first(n: u8) -> bool { n > 1 }\npub fn second(n: u8) -> bool { n > 1 }\n\
         #[test] fn calls() { first(1); second(1); }",
    );
    project.redden("--mutators boundary -F first").exits(2).says("rechecked 1 survivor");
    project.redden("--mutators boundary").exits(2).says("rechecked 1 survivor");
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn survivors_that_do_not_compile_together_are_rechecked_apart() {
    // The build script stands for whatever refuses two edits in one build.
    let project = Project::with_lib(
        "pub fn a(n: u8) -> bool { n > 1 }\npub fn b(n: u8) -> bool { n > 1 }\n\
         #[test] fn calls() { a(1); b(1); }",
    );
    project.write(
        "build.rs",
        r#"fn main() {
            let code = std::fs::read_to_string("src/lib.rs").unwrap();
            assert_ne!(code.matches("bool { n >= 1 }").count(), 2);
        }"#,
    );
    project
        .logged("--mutators boundary -f src/*")
        .exits(2)
        .says("retry the first build with no mutant")
        .says("rechecked 2 survivors and 0 kills with plain cargo: all stand");
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn a_kill_by_chance_outlasts_an_edit_for_as_long_as_its_test_can_be_red() {
    // A file counts the unwoven runs, and the test looks at the boundary in four of five.
    let project = Project::with_lib(
        r#"pub fn is_big(n: u8) -> bool { n > 1 }
        pub fn other() -> u8 { 1 }
        #[test] fn now_and_then() {
            let is_accepted = is_big(1);
            if std::env::var_os("REDDEN_MAP").is_none() && is_accepted {
                let turns = std::fs::read_to_string("TURNS").unwrap() + "+";
                std::fs::write("TURNS", &turns).unwrap();
                assert_eq!(turns.len() % 5, 0);
            }
        }"#,
    );
    let turns = project.scratch.path().join("turns");
    let audit = |turns_so_far: &str| {
        fs_err::write(&turns, turns_so_far).unwrap();
        project.redden("--mutators boundary")
    };
    let literal = format!("{turns:?}");
    project.edit("src/lib.rs", "\"TURNS\"", &literal).edit("src/lib.rs", "\"TURNS\"", &literal);
    project.write("redden.toml", &format!("writable = [{literal}]"));
    audit("").exits(0).says("1 mutant killed only by chance");

    // Now the plain engine's first look is green too.
    project.edit("src/lib.rs", "{ 1 }", "{ 2 }");
    audit("++++").exits(0).says("1 mutant killed only by chance");
    assert_eq!(project.findings(), ["test-kills-by-chance now_and_then"]);

    // A run with no recheck does not know of the kill, and its survivor is not taken over.
    project.edit("src/lib.rs", "{ 2 }", "{ 3 }");
    project.redden("--mutators boundary --recheck 0").exits(2);
    audit("++++").exits(0).says("1 mutant killed only by chance");

    // Now the test is red as often with no mutant.
    project.edit("src/lib.rs", " && is_accepted", "").edit("src/lib.rs", "% 5, 0", "% 9 / 8, 0");
    audit("").exits(2).says("all stand");
}

#[test]
fn a_recheck_that_is_no_number_is_refused() {
    let remedy = "write a number of rounds, 0 for none, or `all`";
    let project = Project::with_lib(ADULT);
    project.redden("--recheck some").exits(1).says(remedy);
    project
        .write("redden.toml", "recheck = 'some'")
        .redden("")
        .exits(1)
        .says("redden.toml")
        .says(remedy);
}
