//! `verify` and `run` as a pull request's job or a hook starts them.

use crate::project::{ADULT, Project, REDDEN, Ran};

fn committed(code: &str) -> Project {
    let project = Project::with_lib(code);
    project.git("init -qb main").git("add -A").git("commit -qm base");
    project
}

#[test]
fn an_untested_change_gets_a_witness_and_a_refactoring_no_warning() {
    let project = committed(
        "pub fn word(bytes: [u8; 2]) -> u16 { u16::from_le_bytes(bytes) }
         pub fn label(n: u8) -> String { format!(\"#{}\", n) }
         #[test] fn t() { assert_eq!((word([7, 7]), label(4)), (0x707, \"#4\".into())); }",
    );
    project.edit("src/lib.rs", "_le_", "_be_").edit("src/lib.rs", "{}\", n", "{n}\"");
    let said = project.redden("verify --base HEAD").exits(0).says("and with the old code").stdout;
    assert!(said.trim_start().starts_with("0 of "), "{said}");
    assert_eq!(project.findings(), ["change-untested word"]);
    assert!(!project.redden("report --format github").stdout.contains("back in label"));
    project.git("apply redden.out/witnesses.patch");
    project.redden("verify --base HEAD --no-search").exits(0).says("red on the old code: `word`");
}

#[test]
fn a_renamed_program_warns_and_a_change_with_nothing_to_judge_must_build() {
    let project = Project::with_lib("pub fn one() -> u8 { 1 }");
    project.write("src/bin/a.rs", "fn main() { tiny::one(); }");
    project.git("init -qb main").git("add -A").git("commit -qm base");
    project.git("mv src/bin/a.rs src/bin/b.rs");
    project.redden("verify --base HEAD").exits(0).says("the program `a` is renamed or gone");
    project.edit("src/lib.rs", "pub fn", "fn").redden("verify --base HEAD").exits(4);
}

#[test]
fn a_hook_judges_what_is_staged_from_any_folder_of_a_linked_worktree() {
    let outer = Project::empty();
    let manifest = Project::with_lib("").read("Cargo.toml");
    outer.write("rust/Cargo.toml", &manifest).write("rust/src/lib.rs", ADULT);
    outer.git("init -qb main").git("add -A").git("commit -qm base").git("worktree add -q side");
    outer.edit("side/rust/src/lib.rs", "> 17", "> 18").git("-C side add -A");
    outer.write("side/rust/src/lib.rs", "half typed");
    let mut hook = outer.command(REDDEN);
    hook.current_dir(outer.root.join("side"))
        .env("GIT_DIR", outer.root.join(".git/worktrees/side"));
    let arguments = "verify -d rust --staged --no-search --fail-on warn".split(' ');
    Ran::from(hook.args(arguments).output().unwrap()).exits(3).says("0 of 1 changed function");
    outer.redden("report -o side/rust/redden.out --format github").says("file=rust/src/lib.rs");
    assert_eq!(outer.read("side/rust/src/lib.rs"), "half typed");
}

#[test]
fn a_change_in_a_submodule_is_a_change() {
    let project = Project::with_lib("#[path = \"../inner/a.rs\"] pub mod a;");
    project
        .write("inner/a.rs", ADULT)
        .git("-C inner init -q")
        .git("-C inner add -A")
        .git("-C inner commit -qm a");
    project.git("init -qb main").git("add -A").git("commit -qm base");
    project
        .edit("inner/a.rs", "> 17", "> 18")
        .git("-C inner commit -qam b")
        .git("commit -qam bump");
    project.redden("verify --base HEAD~1 --no-search").exits(0).says("Without one: `is_adult`");
}

#[test]
fn a_run_can_be_held_to_a_score_some_lines_or_a_diff() {
    let project = committed(ADULT);
    project
        .redden("--mutators classic --recheck 0 --min-score 50")
        .exits(0)
        .says("The score meets");
    project.redden("--mutators classic --recheck 0 --min-score 99%").exits(2).says("is below");
    project.redden("--min-score 0.8").exits(1).says("not a share of 1");
    project.redden("list -f src/lib.rs:2-3").exits(0).says("replace > with >=");
    project.redden("list -f src/lib.rs:5-8").exits(1).says("hold no mutant");
    project.write("a.diff", "+++ b/README.md\n@@ -0,0 +1 @@\n+new\n");
    project.redden("--in-diff a.diff").exits(0).says("The diff touches no mutant.");
}

#[test]
fn a_diff_is_read_from_the_folder_in_which_it_was_made() {
    let project = Project::with_lib("pub fn one() -> u8 { 1 }\n");
    project.write("tools/Cargo.toml", &project.read("Cargo.toml")).write("tools/src/lib.rs", ADULT);
    let hunk = "+++ b/src/lib.rs\n@@ -0,0 +1 @@\n+pub fn one() -> u8 { 1 }\n";
    project.write("a.diff", hunk);
    assert_eq!(project.redden("list -d tools --in-diff a.diff").exits(0).stdout, "");
    project
        .write("a.diff", &format!("{hunk}+++ b/tools/src/lib.rs\n@@ -1,0 +2 @@\n+    age > 17\n"));
    project.redden("list -d tools --in-diff a.diff").exits(0).says("in is_adult");
}

#[test]
fn flags_add_to_the_settings_of_cargo_mutants() {
    let project = Project::with_lib("pub mod a; pub mod b; pub mod c;");
    project.write("src/a.rs", ADULT).write("src/b.rs", ADULT).write("src/c.rs", ADULT);
    let settings = "examine_globs = ['a.rs']\nadditional_cargo_test_args = ['--', '--skip', 'x']";
    project.write(".cargo/mutants.toml", settings);
    assert_eq!(project.redden("list --files -f b.rs").exits(0).stdout, "src/a.rs\nsrc/b.rs\n");
    let mut run = project.command(REDDEN);
    run.env("CARGO_MUTANTS_OUTPUT", "elsewhere").args(["--recheck=0", "--", "--lib"]);
    Ran::from(run.output().unwrap()).exits(2).says("elsewhere/index.html");
}

#[test]
fn shards_of_different_fixtures_are_not_merged_and_a_worktree_keeps_its_index() {
    let project =
        Project::with_lib(&format!("{ADULT}pub const N: &str = include_str!(\"../n.txt\");"));
    let script = "fn main() { std::fs::write(\"made\", \"\").unwrap(); \
                  std::process::Command::new(\"git\").args([\"add\", \"made\"]).status().unwrap(); }";
    project.write("n.txt", "1").write("build.rs", script);
    project.git("init -qb main").git("add -A").git("commit -qm base").git("worktree add -q side");
    project.redden("-d side --recheck 0 --shard 0/2 -o one");
    project.write("side/n.txt", "2").redden("-d side --recheck 0 --shard 1/2 -o two");
    project.redden("merge one two").exits(1).says("different sources");
    project.git("-C side diff --cached --exit-code");
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn functions_that_change_together_are_compared_together() {
    let project = committed(
        "fn sub(a: u8, b: u8) -> u8 { a.wrapping_sub(b) }
         pub fn less(x: u8, y: u8) -> u8 { sub(x, y) }
         #[test] fn t() { assert_eq!(less(4, 4), 0); }",
    );
    let is_untested = || {
        project.redden("verify --base HEAD").exits(0);
        project.findings().iter().any(|it| it.starts_with("change-untested"))
    };
    project.edit("src/lib.rs", "a: u8, b: u8", "b: u8, a: u8").edit(
        "src/lib.rs",
        "(x, y)",
        "(y, x)",
    );
    assert!(!is_untested());
    project.edit("src/lib.rs", "wrapping_sub", "saturating_sub");
    assert!(is_untested());
}

/// The level and the message of each `not-audited` that `verify` gives.
fn not_audited(project: &Project) -> Vec<String> {
    project.redden("verify --base HEAD --no-search --mutators boundary").exits(0);
    let findings = project.report().findings.into_iter().filter(|it| it.rule == "not-audited");
    findings.map(|it| format!("{:?} {}", it.severity, it.message)).collect()
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn a_build_script_or_a_manifest_is_judged_by_what_it_does_to_the_build() {
    let script = "fn main() {\n    println!(\"cargo:rustc-cfg=quick\");\n    \
        std::fs::write(std::env::var(\"OUT_DIR\").unwrap() + \"/n.rs\", \"1\").unwrap();\n}\n";
    let project = Project::with_lib(ADULT);
    project.write("build.rs", script).git("init -qb main").git("add -A").git("commit -qm base");
    let is_the_same = "has changed, and with this target, compiler and features the build has not.";
    let no_effect = "println!(\"cargo:rerun-if-changed=build.rs\"); println";
    let unused_feature = "[features]\nmore = []\n[workspace]";
    let edits = [
        ("build.rs", "println", no_effect, format!("Minor build.rs {is_the_same}")),
        (
            "build.rs",
            "=quick",
            "=slow",
            "the cfg `quick` of `tiny`; the cfg `slow` of `tiny`.".into(),
        ),
        (
            "build.rs",
            "std::fs::write(",
            "let _ = || std::fs::write(",
            "generated n.rs of `tiny`.".into(),
        ),
        ("Cargo.toml", "[workspace]", unused_feature, format!("Minor Cargo.toml {is_the_same}")),
        (
            "Cargo.toml",
            "2021",
            "2018",
            "Major Cargo.toml has changed, and so has the edition".into(),
        ),
    ];
    let release = "[profile.release]\npanic = 'abort'\n[workspace]";
    let of_release = ("Cargo.toml", "[workspace]", release, "so has a profile.".into());
    for (file, old, new, said) in edits.into_iter().chain([of_release]) {
        let findings = not_audited(project.git("checkout -q .").edit(file, old, new));
        assert!(findings.len() == 1 && findings[0].contains(&said), "{new}: {findings:?}");
    }
}

#[test]
fn a_retired_cfg_is_no_change_unless_the_code_that_was_off_is_the_one_that_stays() {
    let script = "fn main() {\n    println!(\"cargo:rustc-check-cfg=cfg(modern)\");\n    \
        println!(\"cargo:rustc-cfg=modern\");\n}\n";
    let project = Project::with_lib(
        "#[cfg(modern)] pub struct Count(pub u64);\n#[cfg(not(modern))] pub struct Count(pub u32);\n\
         pub fn none() -> Count { Count(0) }\n#[test] fn t() { assert_eq!(none().0, 0); }\n",
    );
    project.write("build.rs", script).git("init -qb main").git("add -A").git("commit -qm base");
    let rest = project.read("src/lib.rs").split_once("pub fn").unwrap().1.to_owned();
    let verify_with = |width: &str| {
        project.write("src/lib.rs", &format!("pub struct Count(pub {width});\npub fn{rest}"));
        project.redden("verify --base HEAD --no-search --fail-on warn")
    };
    project.write("build.rs", "fn main() {}");
    verify_with("u64").exits(0).says("retires the cfg `modern`");
    verify_with("u32").exits(3).says("the type `Count` is different");
    let marked = "/// @invariant a: b\n#[cfg(not(modern))] pub fn old() {}\n".to_owned();
    project.git("checkout -q .").write("src/lib.rs", &(marked + &project.read("src/lib.rs")));
    project.git("commit -qam marked").write("build.rs", "fn main() {}");
    verify_with("u64").exits(3).says("invariant-edited");
}

#[test]
fn code_for_another_target_is_a_note_and_code_of_another_feature_is_not() {
    let other = "#[cfg(target_os = \"none\")]";
    let project = Project::with_lib(&format!(
        "{ADULT}pub fn here() {{}}\n{other} mod bare;\n#[cfg(feature = \"more\")] pub fn more(n: u8) -> bool {{ n > 1 }}\n"
    ));
    project.write("src/bare.rs", "pub struct S(u8);\npub fn f(n: u8) -> bool { n > 1 }\n");
    project.git("init -qb main").git("add -A").git("commit -qm base");
    project.edit("src/bare.rs", "> 1", "> 2").edit("src/bare.rs", "S(u8)", "S(u16)");
    assert_eq!(not_audited(&project), ["Minor `f` is compiled only for another target."]);
    project.edit("src/lib.rs", "n > 1 }", "n > 2 }");
    assert!(not_audited(&project).iter().any(|it| it.starts_with("Major `more` is not compiled")));
    project.git("checkout -q .").edit("src/lib.rs", "pub fn here", &format!("{other} pub fn here"));
    assert!(not_audited(&project).iter().any(|it| it.starts_with("Major `here` is not compiled")));
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn a_manifest_that_leaves_the_build_alone_and_turns_a_test_red_does_not_pass() {
    let test =
        "#[test] fn named() { assert_eq!(std::env::var(\"CARGO_PKG_HOMEPAGE\").unwrap(), \"\"); }";
    let project = committed(&format!("{ADULT}{test}"));
    project.edit("Cargo.toml", "[package]", "[package]\nhomepage = 'https://example.org'");
    project.redden("verify --base HEAD").exits(4).says("named");
}

#[test]
fn a_change_that_only_makes_a_call_panic_is_untested() {
    let project = committed(
        "pub fn gap(a: u8, b: u8) -> u8 { if b > a { return 0; } a - b }
         #[test] fn t() { assert_eq!(gap(5, 2), 3); }",
    );
    project.edit("src/lib.rs", "if b > a { return 0; } ", "");
    project
        .redden("verify --base HEAD")
        .exits(0)
        .says("subtract with overflow")
        .says("Mend the new code");
    assert_eq!(project.findings(), ["change-untested gap"]);
}

#[test]
fn the_search_aims_at_the_part_of_a_long_body_that_differs() {
    let padding = "n = n.rotate_left(1).rotate_right(1);\n".repeat(8);
    let project = committed(&format!(
        "pub fn size(text: &str) -> usize {{
             let text = text.trim_start_matches(\"q7#~\"); let mut n = text.len(); {padding} n
         }}
         pub fn sum(a: u8) -> i32 {{ 100 - i32::from(a / 200) + 0 }}
         #[test] fn t() {{ assert_eq!((size(\"ab\"), sum(1)), (2, 100)); }}"
    ));
    project.edit("src/lib.rs", ".trim_start_matches(\"q7#~\")", "").edit("src/lib.rs", " + 0", "");
    project.redden("verify --base HEAD --mutators body").exits(0).says("q7#~");
    assert_eq!(project.findings(), ["change-untested size"]);
}
