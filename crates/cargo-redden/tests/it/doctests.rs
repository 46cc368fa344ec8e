//! Merged doctests, and those that must be built apart.

#![cfg(unix)]

use crate::project::{Project, REDDEN, Ran};

const AUDIT: &str = "--mutators boundary --recheck 0";

/// A function with one `boundary` mutant, and a doctest with these `tags` and this `code`.
fn documented(name: &str, tags: &str, code: &str) -> String {
    let code = code.replace('\n', "\n/// ");
    format!("/// ```{tags}\n/// {code}\n/// ```\npub fn {name}(n: u8) -> bool {{ n > 1 }}\n")
}

/// As [`documented`], and after `code` the doctest kills the mutant.
fn killed(name: &str, code: &str) -> String {
    documented(name, "", &format!("{code}\nassert!(!tiny::{name}(1));"))
}

/// Three doctests that can be merged, and then `more`.
fn with_doctests(more: &[String]) -> Project {
    let usual = ["a", "b", "c"].map(|name| killed(name, ""));
    Project::with_lib(&(usual.concat() + &more.concat()))
}

/// How many were merged, each time that they were built.
fn merged(ran: &Ran) -> Vec<usize> {
    let lines = ran.said.lines().filter(|line| line.contains("doctests are built"));
    lines.map(|line| line.rsplit("merged=").next().unwrap().parse().unwrap()).collect()
}

fn killer(project: &Project, function: &str) -> String {
    let entry = project.entry(&format!("in {function}"));
    assert_eq!(entry.judgement.handed_over, None);
    let kill = &entry.judgement.verdict.kills()[0];
    format!("{}: {:?} at {}", kill.test, kill.cause, kill.location)
}

#[test]
fn a_merged_doctest_keeps_its_name_its_place_and_its_kind() {
    let project = with_doctests(&[
        documented("panics", "should_panic", "assert!(tiny::panics(1));"),
        documented("panics_too", "should_panic", "fn main() { assert!(tiny::panics_too(1)); }"),
        documented("unrun", "no_run", "assert!(!tiny::unrun(1));"),
        killed("placed", "assert_eq!((file!(), line!(), column!()), (\"src/lib.rs\", 5, 31));"),
        killed("stable", "assert_eq!(option_env!(\"RUSTC_BOOTSTRAP\"), None);"),
        killed("unset", "assert_eq!(std::env::var_os(\"RUSTC_BOOTSTRAP\"), None);"),
        documented("refused", "compile_fail", "#![feature(never_type)]\ntiny::refused(1);"),
    ]);
    let ran = project.logged("--mutators boundary").exits(2).says("all stand");
    assert_eq!(merged(&ran), [8]);
    assert_eq!(killer(&project, "b"), "src/lib.rs - b (line 6): Assertion at src/lib.rs:6");
    assert!(killer(&project, "panics_too").starts_with("src/lib.rs - panics_too (line 20)"));
    assert_eq!(project.verdict("in unrun"), "survived/unreached");
    assert_eq!(project.handed_over(), [""; 0]);
}

#[test]
fn a_doctest_that_would_differ_in_a_module_is_built_apart() {
    let project = with_doctests(&[
        "pub fn name<T>() -> &'static str { std::any::type_name::<T>() }\n".into(),
        // It is green in a module too, where it would not kill.
        documented(
            "typed",
            "",
            "struct A;\nfn main() { assert!(!tiny::typed(tiny::name::<A>().matches(\"::\").count() as u8 % 2)); }",
        ),
        documented(
            "rooted",
            "",
            "fn one() -> u8 { 1 }\nfn main() { assert!(!tiny::rooted(crate::one())); }",
        ),
        killed("limited", "#![recursion_limit = \"300\"]"),
    ]);
    assert_eq!(merged(&project.logged(AUDIT).exits(0)), [3]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_constructor_runs_only_in_its_own_doctest() {
    let project = with_doctests(&[
        "#[macro_export] macro_rules! at_start { ($f:expr) => {\n\
         #[used] #[link_section = \".init_array\"] static START: extern \"C\" fn() = $f; } }\n"
            .into(),
        documented(
            "started",
            "",
            "extern \"C\" fn check() { if tiny::started(1) { std::process::exit(1) } }\n\
             tiny::at_start!(check);",
        ),
    ]);
    assert_eq!(merged(&project.logged(AUDIT).exits(0)), [3]);
    assert!(killer(&project, "started").starts_with("src/lib.rs - started "));
}

#[test]
fn a_doctest_is_not_linked_with_a_crate_that_only_another_names() {
    let project = with_doctests(&[killed("linked", "helper::start();")]);
    project
        .edit(
            "Cargo.toml",
            "[workspace]",
            "[dev-dependencies]\nhelper.path = 'helper'\n[workspace]",
        )
        .write("helper/Cargo.toml", "[package]\nname = 'helper'\nedition = '2021'")
        .write("helper/src/lib.rs", "pub fn start() {}");
    assert_eq!(merged(&project.logged(AUDIT).exits(0))[0], 3);
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn a_doctest_that_is_red_when_merged_is_built_apart() {
    let project = with_doctests(&[
        "pub fn program() -> Vec<u8> { std::fs::read(std::env::current_exe().unwrap()).unwrap() }\n"
            .into(),
        killed(
            "alone",
            "let name = [\"redden\", \"entry\"].join(\"_\");\n\
             assert!(!String::from_utf8_lossy(&tiny::program()).contains(&name));",
        ),
        "pub fn untested(n: u8) -> bool { n > 1 }\n".into(),
    ]);
    let ran = project.logged("--mutators boundary").exits(2).says("all stand");
    assert_eq!(merged(&ran), [4, 3]);
    assert_eq!(project.handed_over(), [""; 0]);
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn doctests_of_the_2015_edition_are_merged_and_a_red_one_stays_red() {
    let project = with_doctests(&[killed("used", "use tiny::used;\nlet async = used(2);")]);
    project.edit("Cargo.toml", "2021", "2015");
    assert_eq!(merged(&project.logged(AUDIT).exits(0)), [4]);
    project.edit("src/lib.rs", "use tiny::used;", "use super::*; use tiny::used;");
    project.redden(AUDIT).exits(4).says("`src/lib.rs - used (line 16)`");
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn an_error_s_code_is_checked_no_more_than_by_the_user_s_rustdoc() {
    let project = with_doctests(&[
        "/// ```compile_fail,E0001\n/// tiny::absent();\n/// ```\npub struct A;".into(),
    ]);
    let ran = project.logged(AUDIT).exits(0);
    assert_eq!(merged(&ran), [0]);
    assert!(!ran.said.contains("is green only unwoven"), "{}", ran.said);
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn no_proc_macro_of_the_project_sees_unstable_features_turned_on() {
    let project = with_doctests(&["probe::look!();".into()]);
    project
        .edit("Cargo.toml", "[workspace]", "[dependencies]\nprobe.path = 'probe'\n[workspace]")
        .write(
            "probe/Cargo.toml",
            "[package]\nname = 'probe'\nedition = '2021'\n[lib]\nproc-macro = true",
        )
        .write(
            "probe/src/lib.rs",
            "#[proc_macro] pub fn look(it: proc_macro::TokenStream) -> proc_macro::TokenStream {\n\
             assert!(std::env::var_os(\"RUSTC_BOOTSTRAP\").is_none()); it }",
        );
    let ran = project.logged(AUDIT).exits(0);
    assert!(!ran.said.contains("redden-doctests"), "{}", ran.said);
}

#[test]
fn a_rustdoc_that_lacks_the_flag_builds_each_doctest_apart() {
    use std::os::unix::fs::PermissionsExt;

    let project = with_doctests(&[]);
    project.write(
        "rustdoc",
        "#!/bin/sh\ncase \"$*\" in *--test-builder-wrapper*) exit 1;; esac\nexec rustdoc \"$@\"\n",
    );
    let rustdoc = project.root.join("rustdoc");
    fs_err::set_permissions(&rustdoc, std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = project.command(REDDEN);
    command.env("RUSTDOC", rustdoc).env("REDDEN_LOG", "debug").args(AUDIT.split(' '));
    assert_eq!(merged(&Ran::from(command.output().unwrap()).exits(0)), [0]);
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn a_plain_build_merges_them_too_unless_all_is_rechecked() {
    let project = with_doctests(&["pub fn untested(n: u8) -> bool { n > 1 }".into()]);
    let merges = |args| {
        let said = project.logged(args).exits(2).says("all stand").said;
        said.lines().filter(|line| line.contains("redden-doctests")).count()
    };
    assert_eq!(merges("--mutators boundary -F untested"), 2);
    // The woven build's doctests are kept from the first run, so only `--fresh` has them merged again.
    assert_eq!(merges("--mutators boundary -F untested --recheck all --fresh"), 1);
}
