use super::*;
use crate::Settings;

/// As [`init`], with the first guess at each suite, and nothing run.
pub(crate) fn init_untried(start: &Utf8Path) -> Result<Utf8PathBuf, Error> {
    write(start, |_, guess| Ok(text_of(&suite(guess, 0), "")))
}

#[test]
fn the_template_changes_nothing_and_each_of_its_suggestions_is_valid() {
    let folder = tempfile::tempdir().unwrap();
    let file = Utf8Path::from_path(folder.path()).unwrap().join("redden.toml");
    let parse = |text: &str| {
        fs_err::write(&file, text).unwrap();
        Settings::read(&file).unwrap().settings
    };
    assert_eq!(parse(TEMPLATE), Settings::default());
    let all = parse(&TEMPLATE.replace("\n# ", "\n"));
    assert_eq!(all.exclude_files, ["src/generated"]);
    assert_eq!(all.never_call, ["Store::wipe$"]);
    redden_mutators::Catalog::new(&all.mutators, all.catalog).unwrap();
}

#[test]
fn of_the_code_beside_src_only_the_tested_folders_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let root = Utf8Path::from_path(folder.path()).unwrap();
    for file in ["src/a.py", "lib/a.py", "lib2/a.py", "main.py", "tests/test_a.py"] {
        fs_err::create_dir_all(root.join(file).parent().unwrap()).unwrap();
        fs_err::write(root.join(file), "").unwrap();
    }
    let mut guess = guesses(&Project::without_cargo(root).unwrap()).remove(0);
    assert_eq!(guess.files, ["src/**/*.py"]);
    guess.other_files.retain(|glob| is_tested(glob, &BTreeSet::from(["lib/a.py".into()])));
    assert_eq!(guess.other_files, ["lib/**/*.py", "main.py"]);
}

/// The `files` of the first suite of a project with these files, if the tests run only one of them.
fn tested_globs(files: &[&str], tested: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let root = Utf8Path::from_path(folder.path()).unwrap();
    let manifest = r#"{"name": "a", "scripts": {"test": "npm run -w packages/lib test"}}"#;
    for file in files {
        fs_err::create_dir_all(root.join(file).parent().unwrap()).unwrap();
        let text = if file.ends_with("package.json") { manifest } else { "" };
        fs_err::write(root.join(file), text).unwrap();
    }
    let mut globs = guesses(&Project::without_cargo(root).unwrap()).remove(0).files;
    globs.retain(|glob| is_tested(glob, &BTreeSet::from([tested.into()])));
    globs
}

#[test]
fn of_a_workspace_only_the_code_of_tested_packages_is_kept() {
    let files = [
        "package.json",
        "packages/lib/package.json",
        "packages/lib/index.js",
        "packages/lib/vite.config.js",
        "packages/lib/gulpfile.js",
        "packages/lib/src/add.js",
        "packages/site/package.json",
        "packages/site/index.js",
        "packages/site/src/page.js",
    ];
    assert_eq!(
        tested_globs(&files, "packages/lib/src/add.js"),
        ["packages/lib/index.js", "packages/lib/src/**/*.js"]
    );
}

#[test]
fn with_no_src_a_folder_that_no_test_runs_is_left_out() {
    let files = ["main.py", "pkg/a.py", "scripts/compat/tool.py", "tests/test_a.py"];
    assert_eq!(tested_globs(&files, "pkg/a.py"), ["main.py", "pkg/**/*.py"]);
}
