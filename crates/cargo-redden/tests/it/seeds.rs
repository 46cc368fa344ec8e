//! Dependencies that are taken from the user's own target folder, and those that must not be.

#![cfg(target_os = "linux")]

use std::path::PathBuf;
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::project::{Project, REDDEN, Ran};

/// The mutant is killed while `limit::get()` is 1, and survives while it is 2.
const LIBRARY: &str = "pub fn is_big(n: u8) -> bool { n > 1 }\n\
    #[test] fn at_the_limit() { assert_eq!(is_big(limit::get()), limit::get() == 2); }";

/// A project whose dependency `limit` has these files, and comes from git. The user has built it.
fn built_with(files: &[(&str, &str)]) -> Project {
    let project = Project::with_lib(LIBRARY);
    let dependency = Project::empty();
    dependency.write("Cargo.toml", "[package]\nname = 'limit'\nedition = '2021'");
    let outside = format!("{:?}", project.scratch.path().join("outside"));
    for (file, text) in files {
        dependency.write(file, &text.replace("OUTSIDE", &outside));
    }
    dependency.git("init -q").git("add .").git("commit -qm first");
    let repository = project.scratch.path().join("limit");
    fs_err::rename(&dependency.root, &repository).unwrap();
    let line =
        format!("[dependencies]\nlimit.git = 'file://{}'\n[workspace]", repository.display());
    project.edit("Cargo.toml", "[workspace]", &line).write("../outside", "1");
    run(&project, "cargo", "test --no-run", "1").exits(0);
    project
}

fn run(project: &Project, program: &str, args: &str, variable: &str) -> Ran {
    let mut command = project.command(program);
    command.env("CARGO_HOME", project.scratch.path().join("cargo")).env_remove("CARGO_TARGET_DIR");
    command.env("REDDEN_LOG", "debug").env("THE_LIMIT", variable);
    command.args(args.split(' ')).output().unwrap().into()
}

fn audit(project: &Project, variable: &str) -> Ran {
    run(project, REDDEN, "--mutators boundary --recheck 0", variable)
}

fn took(crates: usize) -> String {
    format!("took dependencies from the user's target folder crates={crates}")
}

fn dates_in_target(project: &Project) -> Vec<(PathBuf, SystemTime)> {
    let entries =
        WalkDir::new(project.root.join("target")).sort_by_file_name().into_iter().flatten();
    entries.map(|it| (it.path().to_owned(), it.metadata().unwrap().modified().unwrap())).collect()
}

const SCRIPT: [(&str, &str); 2] = [
    ("src/lib.rs", r#"pub fn get() -> u8 { env!("N").parse().unwrap() }"#),
    (
        "build.rs",
        r#"fn main() { println!("cargo:rustc-env=N={}", std::fs::read_to_string(OUTSIDE).unwrap()); }"#,
    ),
];

#[test]
fn a_crate_that_would_lead_into_the_user_s_target_folder_is_not_taken() {
    let project = built_with(&[
        (
            "src/lib.rs",
            r#"pub fn get() -> u8 { std::fs::read(concat!(env!("OUT_DIR"), "/n")).unwrap()[0] }"#,
        ),
        (
            "build.rs",
            r#"fn main() { std::fs::write(std::env::var("OUT_DIR").unwrap() + "/n", [1]).unwrap(); }"#,
        ),
    ]);
    audit(&project, "1").exits(0).says(&took(1)).says("a variable has another value");
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn nothing_is_taken_where_rustc_has_a_wrapper() {
    let project = built_with(&[("src/lib.rs", "pub fn get() -> u8 { 1 }")]);
    project.write(".cargo/config.toml", "build.rustc-wrapper = 'env'");
    let ran = audit(&project, "1").exits(0).says("rustc has a wrapper");
    assert!(!ran.said.contains("took dependencies"), "{}", ran.said);
}

#[test]
fn what_a_taken_crate_s_script_reads_is_an_input_and_the_user_s_build_is_none() {
    let project = built_with(&SCRIPT);
    let before = dates_in_target(&project);
    audit(&project, "1").exits(0).says(&took(2));
    assert_eq!(dates_in_target(&project), before);

    let target = project.root.join("target");
    let elsewhere = project.scratch.path().join("moved");
    fs_err::rename(target.join("debug"), &elsewhere).unwrap();
    audit(&project, "1").exits(0).says("Reused from an earlier run: 1 verdict");

    // Cargo does not know that the script reads this file, so the user's build still seems fresh.
    fs_err::rename(&elsewhere, target.join("debug")).unwrap();
    project.write("../outside", "2");
    audit(&project, "1").exits(2).says(&took(1));
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn a_crate_that_was_built_with_another_value_of_a_variable_is_not_taken() {
    let project = built_with(&[(
        "src/lib.rs",
        r#"pub fn get() -> u8 { env!("THE_LIMIT").parse().unwrap() }"#,
    )]);
    assert!(!audit(&project, "2").exits(2).said.contains("took dependencies"));
}

#[test]
fn a_crate_that_calls_a_proc_macro_is_not_taken() {
    let project = built_with(&[
        (
            "Cargo.toml",
            "[package]\nname = 'limit'\nedition = '2021'\n[dependencies]\nread.path = 'read'",
        ),
        ("src/lib.rs", "pub fn get() -> u8 { read::file!() }"),
        ("read/Cargo.toml", "[package]\nname = 'read'\nedition = '2021'\n[lib]\nproc-macro = true"),
        (
            "read/src/lib.rs",
            "#[proc_macro] pub fn file(_: proc_macro::TokenStream) -> proc_macro::TokenStream {\n\
             std::fs::read_to_string(OUTSIDE).unwrap().parse().unwrap() }",
        ),
    ]);
    project.write("../outside", "2");
    audit(&project, "1").exits(2).says(&took(1));
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn all_is_built_again_if_cargo_gives_a_taken_crate_another_fingerprint() {
    let project = built_with(&[("src/lib.rs", "pub fn get() -> u8 { 1 }")]);
    let files = WalkDir::new(project.root.join("target")).into_iter().flatten();
    for file in files.filter(|it| it.file_name() == "lib-limit.json") {
        let text = fs_err::read_to_string(file.path()).unwrap();
        fs_err::write(file.path(), text.replace("\"rustflags\":[]", "\"rustflags\":[\"-O\"]"))
            .unwrap();
    }
    audit(&project, "1")
        .exits(0)
        .says("retry the build with nothing from the user's target folder");
}
