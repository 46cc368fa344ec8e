//! `show`, `replay`, `accept` and `--ratchet`.

use crate::project::{ADULT, Project};

fn audited() -> (Project, String) {
    let project = Project::with_lib(ADULT);
    project
        .write("redden.toml", "mutators = ['classic']")
        .redden("")
        .exits(2)
        .says("closest at 30 > 17");
    let id = project.entry("> with >=").mutant.id.to_string();
    (project, id)
}

#[test]
fn the_patch_applies_and_a_new_test_kills_on_replay() {
    let (project, id) = audited();
    project
        .write("it.patch", &project.redden(&format!("show {}", &id[..6])).exits(0).stdout)
        .git("apply it.patch");
    project.edit("src/lib.rs", "age >= 17", "age > 17").redden(&format!("replay {id}")).exits(2);
    project
        .edit("src/lib.rs", "is_adult(3))", "is_adult(17))")
        .redden(&format!("replay {id}"))
        .exits(0);
    assert_eq!(project.report().summary.survived, 0);
}

#[test]
fn an_acceptance_holds_until_its_guard_changes() {
    let (project, id) = audited();
    let accept = |more| {
        project.redden(&format!("accept {id} --reason nobody-is-17 --kind equivalent {more}"))
    };
    accept("").exits(1).says("`equivalent` needs a guard");
    accept("--guard agse").exits(1).says("did you mean `ages`?");
    accept("--guard ages").exits(0);
    project
        .edit("src/lib.rs", "pub fn", "// Moved down.\npub fn")
        .redden("")
        .exits(0)
        .says("1 survived");
    project.edit("src/lib.rs", "30", "31").redden("").exits(2).says("its guard `ages` has changed");
}

#[test]
fn a_ratchet_fails_only_for_new_survivors() {
    let (project, _) = audited();
    let ratchet = || project.redden("--ratchet redden.out/report.json");
    ratchet().exits(0).says("0 new, 0 fixed, 1 old");
    project.edit("src/lib.rs", "#[test]", "pub fn is_new() -> bool { true }\n#[test]");
    ratchet().exits(2).says("1 new, 0 fixed, 1 old");
}

#[test]
fn a_diagnosis_names_the_way_in_and_asks_only_for_what_is_missing() {
    let project = Project::with_lib(
        "fn fee(n: u8) -> u8 { n }\npub fn total(n: u8) -> u8 { fee(n) }\n\
         /// ```\n/// tiny::is_big(3);\n/// ```\npub fn is_big(n: u8) -> bool { n > 3 }\n\
         #[test]\nfn weighs() { assert!(is_big(9) && !is_big(0)); }\n",
    );
    project
        .redden("")
        .exits(2)
        .says("No test reaches any mutant of `fee`. It is called in `total`.");
    let shown = |name| project.redden(&format!("show {}", project.entry(name).mutant.id)).said;
    let tie = shown("> with >=");
    assert!(tie.contains("Reached by `weighs` and `src/lib.rs - is_big (line 3)`"), "{tie}");
    assert!(tie.contains("Add an assertion") && !tie.contains("both sides are equal"), "{tie}");
    assert_eq!(project.verdict("3 with 4"), "survived/reached");
}
