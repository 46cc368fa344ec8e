//! Each mistake gets one clear message, and its exit code.

use crate::project::{ADULT, Project, REDDEN, Ran};

#[test]
fn bad_usage_exits_1() {
    Project::empty().redden("").exits(1).says("there is no Cargo.toml in");
    let project = Project::with_lib(ADULT);
    for (args, message) in [
        ("--sampel 3", "a similar argument exists: '--sample'"),
        ("-f nothing.rs", "--file `nothing.rs` matches no audited file"),
        ("-F nothing", "--re `nothing` matches no mutant"),
        ("-p other", "no member of the workspace is called `other`"),
        ("--mutators clasic", "no mutator or set `clasic`; did you mean `classic`?"),
        ("--engine plane", "did you mean `plain`?"),
        ("--features nothing", "feature: nothing"),
        ("show 12", "there is no report.json"),
    ] {
        project.redden(args).exits(1).says(message);
    }
    project.write("redden.toml", "\u{feff}# Ours.\r\nsampel = 3\r\n");
    project.redden("").exits(1).says("redden.toml:2: unknown key `sampel`; did you mean `sample`?");
}

#[test]
fn a_project_that_does_not_build_exits_4_with_its_own_error() {
    let ran = Project::with_lib(&ADULT.replace("17", "\"17\"")).redden("").exits(4);
    let ran = ran.says("the project does not build").says("age > \"17\"");
    assert!(!ran.said.contains("__rd"), "{}", ran.said);
}

#[test]
fn a_red_baseline_exits_4_and_shows_the_test() {
    let project = Project::with_lib(&format!(
        "{ADULT}#[test]\nfn wrong() {{ assert!(is_adult(1), \"too young\"); }}"
    ));
    project
        .redden("")
        .exits(4)
        .says("`wrong` (src/lib.rs) failed before any mutant was applied")
        .says("too young");
    project.redden("--mutators classic -- --skip wrong").exits(2).says("1 survived");
}

#[test]
fn a_red_baseline_whose_test_prints_nothing_shows_the_harness_s_output() {
    let silent = "#[test]\nfn silent() { std::panic::resume_unwind(Box::new(())) }";
    Project::with_lib(&format!("{ADULT}{silent}"))
        .redden("")
        .exits(4)
        .says("test silent ... FAILED");
}

#[test]
fn the_log_gives_its_reasons_only_when_it_is_asked_for() {
    let project = Project::with_lib(&format!("pub enum E {{ N = 2 * 3 }}\n{ADULT}"));
    let logged = |level| {
        let mut command = project.command(REDDEN);
        Ran::from(command.env("REDDEN_LOG", level).arg("--mutators=operator").output().unwrap())
    };
    let ran = logged("debug").exits(2).says("launch program=").says("retry: a red must come again");
    ran.says("hand-over to the plain engine reason=").says("cache miss reason=");
    assert!(!logged("").exits(2).said.contains("DEBUG"));
    logged("loud").exits(1).says("REDDEN_LOG is \"loud\", which is no level of logging");
}
