//! The standing results, and what rests on knowing a survivor from one day to the next.

use redden_model::Report;

use crate::project::{ADULT, Project};

const FILE: &str = "redden.out/redden-standing.json";
const LIB: &str = "pub mod a;\npub mod b;\n#[test]\nfn nothing() {}\n";
const FEE: &str = "pub fn fee(n: u32) -> bool { n > 3 && n < 9 }\n";

/// `fee` has two survivors, and `open` one.
fn audited() -> Project {
    let project = Project::with_lib(LIB);
    project
        .write("src/a.rs", FEE)
        .write("src/b.rs", "pub fn open(hour: u32) -> bool { hour > 8 }\n")
        .write("redden.toml", "mutators = ['boundary']\nrecheck = 0")
        .redden("")
        .exits(2);
    project
}

fn stored(project: &Project) -> Report {
    Report::from_json(&project.read(FILE)).unwrap()
}

/// As though each verdict were of the day that `day_of` gives for its function.
fn backdate(project: &Project, day_of: impl Fn(&str) -> &'static str) {
    let mut standing = stored(project);
    let history = &mut standing.standing.as_mut().unwrap().history;
    for mutant in standing.mutants.iter().map(|it| &it.mutant) {
        let known = history.get_mut(&mutant.id).unwrap();
        known.judged = format!("{}T00:00:00Z", day_of(&mutant.function));
        known.first_seen.as_mut().unwrap().date = day_of(&mutant.function).into();
    }
    for night in &mut standing.standing.as_mut().unwrap().nights {
        night.when.date = day_of("").into();
    }
    project.write(FILE, &standing.to_json());
}

#[test]
fn no_narrow_command_empties_them_and_an_edit_makes_a_verdict_stale() {
    let project = audited();
    project.redden("-f src/b.rs").exits(2);
    project.redden("report").says("only a part, of the last `run`").says("2 more verdicts");
    project.redden("inspect open");
    project.write("narrow.toml", "mutators = ['boundary']\nrecheck = 0\nfiles = ['src/b.rs']");
    project.redden("--config narrow.toml").exits(2);
    project.redden("report --all").says("3 survived").says("first seen: 20");
    project.edit("src/a.rs", "n < 9", "n < 10");
    project.redden("report --all").says("3 survived").says("Stale: 2 verdicts").says("(stale)");
    project.write("src/a.rs", "pub fn fee(");
    project.redden("report --all").says("3 survived");
    project.write("src/a.rs", "");
    project.redden("report --all").says("1 survived");
}

#[test]
fn a_module_that_becomes_test_code_loses_its_verdicts() {
    let project = audited();
    project.redden("--mutators classic").exits(2);
    project.edit("src/lib.rs", "pub mod a;", "#[cfg(test)]\npub mod a;").redden("").exits(2);
    assert!(stored(&project).mutants.iter().all(|it| it.mutant.file == "src/b.rs"));
}

#[test]
fn a_function_that_is_moved_and_renamed_keeps_its_age_its_acceptance_and_its_place_in_the_ratchet()
{
    let project = audited();
    let id = project.entry("> with >= in fee").mutant.id.to_string();
    project.redden(&format!("accept {id} --reason later")).exits(0).says("`--entry` accepts those");
    backdate(&project, |_| "2020-02-02");
    project
        .write("old.json", &project.read("redden.out/report.json"))
        .write("src/a.rs", "pub mod c;\n")
        .write("src/a/c.rs", &FEE.replace("fee", "charge"));
    let ran = project.redden("--ratchet old.json").exits(0).says("0 new, 0 fixed, 2 old");
    assert!(!ran.says("Accepted: 1 mutant").said.contains("lapsed"));
    let history = stored(&project).standing.unwrap().history;
    assert!(history.values().all(|it| it.first_seen.as_ref().unwrap().date == "2020-02-02"));
    project.redden("report --all --format markdown").says("Trend over 2 nights");
    project.redden("report --format markdown").says("Trend over 2 nights");
    assert!(project.read("redden.out/index.html").contains("<details id=\"trend\">"));

    // A copy is new code, since the original is still there.
    project.write("src/a.rs", &format!("pub mod c;\n{}", FEE.replace("fee", "copy")));
    project.write("old.json", &project.read("redden.out/report.json"));
    project.redden("--ratchet old.json").exits(2).says("2 new");
    project.redden("--ratchet redden.out/report.json").exits(2).says("2 new");
}

#[test]
fn survivors_are_accepted_by_file_and_function_and_their_acceptances_renewed_and_pruned() {
    let project = audited();
    project
        .redden("accept --function nope --reason later")
        .exits(1)
        .says("no survivor that nobody");
    project.redden("accept --function fee --reason later").exits(0);
    project.redden("report").says("1 survivor that nobody has accepted");
    project.redden("accept -f src/b.rs --reason never").exits(0);
    project.edit("src/a.rs", "{ n", "{ let _unused = 1; n").write("src/b.rs", "");
    project.redden("").exits(2).says("its function has changed").says("accept --prune");
    project.redden("accept --renew").exits(0).says("Accepted");
    project.redden("accept --prune").exits(0).says("in open) out of");
    project.redden("accept --prune").exits(0).says("No acceptance has to change");
    assert!(!project.redden("").exits(0).said.contains("lapsed"));
    let file = project.read("redden-accepted.toml");
    assert_eq!((file.matches("later").count(), file.matches("never").count()), (2, 0));
}

#[test]
fn an_acceptance_neither_passes_to_a_twin_nor_is_pruned_while_its_module_cannot_be_read() {
    let project = audited();
    project.write("src/b.rs", &FEE.replace("fee", "twin")).redden("").exits(2);
    project.redden("accept --function fee --reason later").exits(0);
    project.write("src/lib.rs", &format!("{LIB}fn (")).redden("accept --prune");
    assert_eq!(project.read("redden-accepted.toml").matches("later").count(), 2);
    project.write("src/lib.rs", LIB).write("src/a.rs", "");
    project.redden("").exits(2).says("2 survivors that nobody has accepted");
}

#[test]
fn neither_a_comment_nor_a_run_of_fewer_tests_changes_a_verdict() {
    let project = Project::with_lib(ADULT);
    project.redden("--mutators classic --recheck 0").exits(2);
    project.edit("src/lib.rs", "pub fn", "// A comment.\npub fn");
    assert!(!project.redden("report --all").says("1 survived").said.contains("tale"));
    project.edit("src/lib.rs", "#[test]", "#[test] fn other() {}\n#[test]");
    project.redden("--mutators classic --recheck 0 -- other").exits(2).says("0 killed-by-test");
    project.redden("report --all").says("1 survived");
}

#[test]
fn a_budget_goes_first_to_the_mutants_that_were_judged_longest_ago() {
    let project = audited();
    backdate(&project, |function| if function == "open" { "2020-01-01" } else { "2020-02-02" });
    let said = project.redden("--budget 1h -j 1 --fresh").exits(2).stdout;
    assert!(said.lines().next().unwrap().contains("in open"), "{said}");
}

#[test]
fn the_survivors_that_an_earlier_release_has_kept_are_taken_over() {
    let project = audited();
    let earlier = Report { command: "earlier".into(), ..project.report() };
    project.redden("-f src/b.rs").exits(2);
    fs_err::remove_file(project.root.join(FILE)).unwrap();
    project.write("redden.out/redden-earlier.json", &earlier.to_json());
    project.redden("report --all").says("3 survived");
    project.redden("-f src/b.rs").exits(2);
    assert_eq!(stored(&project).summary.survived, 3);
    assert!(!project.root.join("redden.out/redden-earlier.json").exists());
}

#[test]
fn two_commands_at_once_lose_no_verdict() {
    let project = audited();
    fs_err::remove_dir_all(project.root.join("redden.out")).unwrap();
    std::thread::scope(|scope| {
        for file in ["a", "b"] {
            let project = &project;
            scope.spawn(move || project.redden(&format!("-f src/{file}.rs")).exits(2));
        }
    });
    assert_eq!(stored(&project).summary.survived, 3);
}

#[test]
fn a_file_of_that_name_that_is_the_user_s_or_damaged_is_never_replaced() {
    let project = audited();
    let damaged = project.read(FILE).replace("\"survived\": 3", "\"survived\": 4");
    project.write(FILE, &damaged).redden("").exits(1).says("move that file away");
    assert_eq!(project.read(FILE), damaged);
    let copy = project.read("redden.out/report.json");
    project.write(FILE, &copy).redden("").exits(1).says("is not a result that redden wrote");
    assert_eq!(project.read(FILE), copy);
}
