//! Finding a project and its settings, and writing the first ones.

use expect_test::expect;
use redden_project::ParsedFiles;

use super::fake_project::FakeProject;
use crate::SettingsFile;
use crate::commands::init::tests::init_untried;
use crate::open::open;

const MANIFEST: &str = "[package]\nname = 'tiny'\nedition = '2021'\n[workspace]";
const SHELL: &str = "[[suite]]\nlanguage = 'shell'\nfiles = ['*.sh']\ncommand = ['sh']\n";

fn fake_project() -> FakeProject {
    let mut fake = FakeProject::new("boundary", "");
    fake.write("Cargo.toml", MANIFEST);
    fake
}

#[test]
fn settings_are_found_named_or_left_unread() {
    let mut fake = fake_project();
    fake.write("named.toml", "seed = 7");
    let read = |file| {
        let (project, loaded) =
            open(&fake.root().join("src"), &file, &mut ParsedFiles::default()).unwrap();
        (project.packages.len(), loaded.settings.mutators.len(), loaded.settings.seed)
    };
    assert_eq!(read(SettingsFile::Found), (1, 1, 0));
    assert_eq!(read(SettingsFile::Named(fake.root().join("named.toml"))), (1, 0, 7));
    assert_eq!(read(SettingsFile::None), (1, 0, 0));
}

#[test]
fn settings_nearer_than_any_manifest_make_a_project_of_their_own() {
    let mut fake = fake_project();
    fake.write("tools/redden.toml", SHELL).write("tools/a.sh", "").write("tools/deep/b", "");
    let (project, _) =
        open(&fake.root().join("tools/deep"), &SettingsFile::Found, &mut ParsedFiles::default())
            .unwrap();
    assert!(project.root.ends_with("tools") && project.packages.is_empty());
    assert_eq!(Vec::from_iter(project.scripts.keys()), ["a.sh"]);
}

#[test]
fn a_mistake_in_the_settings_names_its_place() {
    let refusal = |settings: &str| {
        let mut fake = fake_project();
        fake.delete("Cargo.toml").write("a.sh", "").set(settings);
        let error =
            open(fake.root(), &SettingsFile::Found, &mut ParsedFiles::default()).err().unwrap();
        error.to_string().replace(fake.root().as_str(), "ROOT")
    };
    expect!["[[suite]] number 2 in the settings: its `files` match no file of its own; they start at the project's root, and pass over test files"].assert_eq(&refusal(&SHELL.repeat(2)));
    expect!["ROOT/redden.toml: `filters-off` names no filter `loging`; did you mean `logging`?"]
        .assert_eq(&refusal("[catalog]\nfilters-off = ['loging']"));
    expect!["ROOT/redden.toml: [levels] has no rule `kill-lots`; did you mean `kill-lost`?"]
        .assert_eq(&refusal("[levels]\nkill-lots = 'off'"));
    assert!(refusal("[levels]\nx = 'off'").contains("; it has acceptance-lapsed, marker-mal"));
}

/// What `init` adds to its template.
fn suites(fake: &mut FakeProject) -> String {
    let path = init_untried(fake.delete("redden.toml").root()).unwrap();
    fs_err::read_to_string(path)
        .unwrap()
        .replace(include_str!("../commands/init/template.toml"), "")
}

#[test]
fn init_proposes_a_suite_for_each_language_and_beside_rust_only_as_a_comment() {
    let mut other = fake_project();
    for file in ["a.sh", "ci/test_a.sh", "pkg/a.py", "pkg/b/c.py", "setup.py", "docs/x.js", "a.ts"]
    {
        other.write(file, "");
    }
    other.write("test_a.py", "").write("package.json", r#"{"scripts": {"test": "make"}}"#);
    expect![[r#"

        [[suite]]
        language = "shell"
        files = ["a.sh"]
        command = ["bash", "ci/test_a.sh"]

        [[suite]]
        language = "python"
        files = ["pkg/**/*.py"]
        command = ["python3", "-m", "pytest", "-x", "-q"]

        [[suite]]
        language = "typescript"
        files = ["a.ts"]
        command = ["npm", "test"]
    "#]]
    .assert_eq(&suites(other.delete("Cargo.toml")));
    expect![[r#"

        # [[suite]]
        # language = "shell"
        # files = ["a.sh"]
        # command = ["bash", "test.sh"]
    "#]]
    .assert_eq(&suites(fake_project().write("a.sh", "").write("test.sh", "")));
    assert_eq!(suites(fake_project().write("a.sh", "")), "");
}

#[test]
fn init_carries_over_the_settings_of_cargo_mutants_and_overwrites_nothing() {
    let mut fake = fake_project();
    expect![[r##"
        # Carried over from .cargo/mutants.toml.
        exclude-files = ["a.rs"]
    "##]]
    .assert_eq(&suites(fake.write(".cargo/mutants.toml", "exclude_globs = ['a.rs']")));
    let refusal = init_untried(fake.root()).unwrap_err().to_string();
    assert!(refusal.ends_with("redden.toml exists already; edit it, or delete it first"));
}

#[test]
fn each_suite_needs_a_file_and_a_command() {
    let opened = |settings: &str| {
        let mut fake = fake_project();
        fake.delete("Cargo.toml").write("a.sh", "").write("b.py", "").set(settings);
        open(fake.root(), &SettingsFile::Found, &mut ParsedFiles::default())
            .map(drop)
            .map_err(|it| it.to_string())
    };
    let python = SHELL.replace("shell", "python").replace("*.sh", "*.py");
    assert_eq!(opened(&format!("{SHELL}{python}[levels]\nid-untied = 'off'")), Ok(()));
    assert!(opened(&SHELL.replace("*.sh", "*.bash")).unwrap_err().contains("number 1"));
    assert!(opened(&SHELL.replace("['sh']", "[]")).unwrap_err().contains("a command is empty"));
}
