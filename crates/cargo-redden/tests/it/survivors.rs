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

const TWO_FILES: &str = "pub mod a;\npub mod b;\n#[test]\nfn nothing() {}\n";

fn two_files() -> Project {
    let project = Project::with_lib(TWO_FILES);
    project
        .write("src/a.rs", "pub fn fee(n: u32) -> u32 { n * 3 + crate::b::base() }\n")
        .write("src/b.rs", "pub fn base() -> u32 { 7 }\npub fn is_open() -> bool { true }\n")
        .redden("")
        .exits(2);
    project
}

fn id_of(project: &Project, name: &str) -> String {
    project.entry(name).mutant.id.to_string()
}

#[test]
fn a_replay_judges_the_entry_and_what_the_new_test_reaches_and_exits_by_what_was_named() {
    let project = two_files();
    let id = id_of(&project, "replace fee -> u32 with 0");
    project
        .write("src/lib.rs", &format!("{TWO_FILES}#[test] fn t() {{ assert_eq!(a::fee(0), 7); }}"))
        .redden(&format!("replay {id}"))
        .exits(0)
        .says("related survivors: ")
        .says("replace 3 with 4 in fee");
    assert_eq!(project.verdict("replace 7 with 8"), "killed-by-test/assertion");
    assert_eq!(project.verdict("replace 3 with 4"), "survived/reached");
    let said = project.redden("report").said;
    assert_eq!(said.matches("no test reaches").count(), 1, "{said}");
    assert!(said.contains("no test reaches `is_open`"), "{said}");
    let other = id_of(&project, "replace 3 with 4");
    project
        .redden(&format!("replay {id} {other}"))
        .exits(2)
        .says("Replayed 2 mutants: 1 killed-by-test, 1 survived");
}

#[test]
fn all_survivors_are_replayed_and_those_that_are_gone_are_no_longer_called_unreached() {
    let project = two_files();
    project.write("src/b.rs", "pub fn base() -> u32 { 7 }\n").write(
        "src/lib.rs",
        &format!("{TWO_FILES}#[test] fn t() {{ assert_eq!(a::fee(5), 22); }}"),
    );
    project.redden("replay --survivors -f a.rs").exits(0);
    assert_eq!(project.report().summary.survived, 0);
    assert_eq!(project.verdict("replace is_open"), "untried/skipped");
    project.redden("replay --survivors").exits(0).says("No run has left a survivor");
    project.redden("replay").exits(1).says("<ID>");
}

#[test]
fn a_filtered_run_leaves_the_other_survivors_known() {
    let project = two_files();
    let id = id_of(&project, "replace is_open");
    for narrower in ["-f src/a.rs", "-F fee.->"] {
        project.redden(narrower).exits(2);
        assert!(project.report().mutants.iter().all(|it| it.mutant.file == "src/a.rs"));
        project
            .redden(&format!("show {id}"))
            .exits(0)
            .says("from an earlier one")
            .says("`is_open`");
    }
    project
        .write("src/lib.rs", &format!("{TWO_FILES}#[test] fn t() {{ assert!(b::is_open()); }}"))
        .redden("replay --survivors -F is_open")
        .exits(0);
    project.redden(&format!("show {id}")).exits(0).says("Killed by `t`");
}

#[test]
fn a_replay_loses_no_survivor_and_no_cause() {
    let project = two_files();
    let id = id_of(&project, "replace fee -> u32 with 0");
    let code = project.read("src/b.rs");
    project.redden(&format!("replay {id} --engine plain")).exits(2);
    assert_eq!(project.verdict("replace is_open"), "survived/unreached");
    project
        .write("src/b.rs", "pub fn base() -> u32 { 7 }\n")
        .redden(&format!("replay {id}"))
        .exits(2);
    project.write("src/b.rs", &code).redden("replay --survivors -F is_open").exits(2);
    project.redden("replay --survivors -f src/nope.rs").exits(1).says("src/nope.rs");
    project.redden("tests").exits(0);
    project.redden("replay --survivors -F is_open").exits(2);
    let id = id_of(&project, "replace is_open");
    project.redden(&format!("accept {id} --reason later")).exits(0);
    project.redden("replay --survivors -F is_open.->").exits(0);
}

#[test]
fn a_constant_is_judged_again_once_a_test_reaches_its_reader() {
    let code = "const K: u32 = 5 * 6;\npub fn one(x: u32) -> u32 { x + K }\npub fn two(x: u32) -> u32 { x * K }\n";
    let project = Project::with_lib(&format!("{code}#[test] fn t() {{}}"));
    project.redden("--mutators body,operator --recheck 0").exits(2);
    assert_eq!(project.verdict("1:18: replace * with +"), "survived/unreached");
    let id = id_of(&project, "two -> u32 with 0");
    project.write("src/lib.rs", &format!("{code}#[test] fn t() {{ assert_eq!(two(2), 60); }}"));
    project.redden(&format!("replay {id}")).exits(0);
    assert_eq!(project.verdict("1:18: replace * with +"), "killed-by-test/assertion");
}

#[test]
fn advice_asks_for_the_input_that_is_missing_and_for_no_deletion_of_what_is_used() {
    let project = Project::with_lib(
        "mod imp { pub fn double(x: u32) -> u32 { x * 2 } }
         pub fn double(x: u32) -> u32 { imp::double(x) }
         pub fn validate(n: u32) -> Result<(), u8> { if n > 5 { return Err(1); } Ok(()) }
         #[test] fn t() { assert_eq!(validate(1), Ok(())); }",
    );
    let said = project.redden("--recheck 0").exits(2).says("no test in which `n > 5` is true").said;
    assert!(!said.contains("deleted?") && !said.contains("whole body"), "{said}");
}
