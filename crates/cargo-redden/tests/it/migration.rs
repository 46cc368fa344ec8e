//! What a user of cargo-mutants brings along: settings, flags, scripts and nextest.

use crate::project::{ADULT, Project};

#[test]
fn its_settings_are_read_and_what_has_no_meaning_gets_a_note() {
    let project = Project::with_lib(&format!(
        "{ADULT}pub fn parse() -> Result<(), u8> {{ keep(1 + 2) }}\nfn keep(_: u8) -> Result<(), u8> {{ Ok(()) }}"
    ));
    project.write(".cargo/mutants.toml", "exclude_re = ['is_adult', 'keep']\nerror_values = ['7']\nskip_calls = ['keep']\ncap_lints = true");
    let ran = project.redden("--mutators classic --list -vV --in-place --sharding slice").exits(0);
    assert_eq!(
        Vec::from_iter(ran.stdout.lines().map(|line| line.split_once(": ").unwrap().1)),
        [
            "replace parse -> Result<(), u8> with Ok(())",
            "replace parse -> Result<(), u8> with Err(7)"
        ]
    );
    ran.says("`cap_lints` is not used: lints are always capped")
        .says("--unviable is not used")
        .says("--in-place is not used: redden never changes your sources")
        .says("--sharding is not used");
    project.redden("--no-config --list").says("is_adult");
    project.redden("--version").exits(0).says(env!("CARGO_PKG_VERSION"));
}

#[test]
fn its_scripts_find_their_lists() {
    let project = Project::with_lib(ADULT);
    project.redden("--mutators classic --mutants-out").exits(2);
    assert_eq!(
        project.read("mutants.out/missed.txt"),
        "src/lib.rs:2:9: replace > with >= in is_adult\n"
    );
    assert_eq!(project.read("mutants.out/caught.txt").lines().count(), 4);
    let outcomes: serde_json::Value =
        serde_json::from_str(&project.read("mutants.out/outcomes.json")).unwrap();
    assert_eq!(
        ["missed", "caught", "timeout", "unviable"].map(|it| outcomes[it].as_u64().unwrap()),
        [1, 4, 0, 0]
    );
}

#[test]
fn a_diff_picks_the_lines_that_it_touches() {
    let project = Project::with_lib(
        "pub fn a(n: u8) -> u8 {\n    n + 1\n}\npub fn b(n: u8) -> u8 {\n    n - 1\n}\n",
    );
    project.write(
        "change.diff",
        "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -5 +5 @@\n-    n\n+    n - 1\n",
    );
    let listed = project.redden("--mutators operator --list --in-diff change.diff").exits(0).stdout;
    assert_eq!(
        listed,
        "src/lib.rs:5:7: replace - with + in b\nsrc/lib.rs:5:7: replace - with / in b\n"
    );
}
