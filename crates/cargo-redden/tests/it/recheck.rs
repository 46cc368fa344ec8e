//! The recheck, on projects whose tests lie to the woven engine.

use crate::project::{ADULT, Project};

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
fn the_default_round_overturns_a_wrong_verdict_of_each_direction() {
    let (killed, survived) = ("killed-by-test", "survived");
    let project = Project::with_lib(PLANTED);
    project.redden("--mutators boundary --recheck 0").exits(2);
    assert_eq!(verdicts(&project), [survived, killed, killed, survived], "the plant has failed");
    assert_eq!(rechecked(&project), [0; 3]);
    let replay = format!("replay {}", project.entry("in framed").mutant.id);
    project.redden(&replay).exits(0);

    project
        .redden("--mutators boundary --fresh")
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
    project.redden("--mutators boundary").exits(2).says("4 verdicts overturned");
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
    project.redden("--mutators classic").exits(2).says("rechecked 1 survivor and 1 kill");
    let report = project.read("redden.out/report.json");
    assert!(!project.redden("--mutators classic").exits(2).said.contains("rechecked"));
    project.write("redden.toml", "recheck = 'all'");
    project.redden("--mutators classic").exits(2).says("all stand");
    let summary = project.report().summary;
    assert_eq!(rechecked(&project), [1, summary.killed_by_test as u64, 0]);
    assert_eq!(project.read("redden.out/report.json"), report);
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
