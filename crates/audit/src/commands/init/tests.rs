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
