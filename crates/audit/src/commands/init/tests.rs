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
    let mut guess = guesses(&Project::without_cargo(root.to_owned()).unwrap()).remove(0);
    assert_eq!(guess.files, ["src/**/*.py"]);
    keep_folders(&mut guess.other_files, &BTreeSet::from(["lib", "main.py"]));
    assert_eq!(guess.other_files, ["lib/**/*.py", "main.py"]);
}
