//! The command that runs all of a project's shell tests.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use super::guesses::{text_of, words};

/// `files` are all the shell files whose names say that they hold tests.
pub(super) fn test_command(root: &Utf8Path, files: &[&Utf8PathBuf]) -> Option<Vec<String>> {
    // A submodule, as bats and its libraries often are, has tests of its own.
    let is_own = |file: &Utf8Path| {
        let mut folders = file.ancestors().filter(|it| !it.as_str().is_empty());
        !folders.any(|folder| root.join(folder).join(".git").exists())
    };
    let mut tests = Vec::from_iter(files.iter().map(|it| it.as_path()).filter(|it| is_own(it)));
    let texts = Vec::from_iter(tests.iter().map(|file| text_of(root, file)));
    tests.retain(|file| !texts.iter().any(|text| loads(text, file)));
    let program = |file: &Utf8Path| if file.extension() == Some("bats") { "bats" } else { "bash" };
    if let [only] = tests[..] {
        return Some(words([program(only), only.as_str()]));
    }
    let mut loops = Vec::new();
    for name in ["bash", "bats"] {
        let own = tests.iter().filter(|file| program(file) == name);
        let patterns = BTreeSet::from_iter(own.map(|file| pattern(root, file, &tests)));
        if !patterns.is_empty() {
            let patterns = Vec::from_iter(patterns).join(" ");
            loops.push(format!("for file in {patterns}; do {name} \"$file\" || exit; done"));
        }
    }
    (!loops.is_empty()).then(|| words(["bash", "-c", &loops.join("; ")]))
}

/// Whether a script reads the file into itself, which is then a helper or is run that way.
fn loads(text: &str, file: &Utf8Path) -> bool {
    let loaded = text.lines().filter_map(|line| {
        let (command, path) = line.trim().split_once(' ')?;
        let name = path.trim_matches(['"', '\'', ' ']).rsplit('/').next()?;
        [".", "source", "load"].contains(&command).then_some(name)
    });
    let stem = if file.extension() == Some("bash") { file.file_stem() } else { None };
    let names = [file.file_name(), stem];
    loaded.into_iter().any(|name| names.contains(&Some(name)))
}

/// The widest pattern for the file that matches nothing but tests, so that later ones are run too.
fn pattern(root: &Utf8Path, file: &Utf8Path, tests: &[&Utf8Path]) -> String {
    let quoted = |text: &str| shlex::try_quote(text).map(String::from).unwrap_or_default();
    let folder = file.parent().unwrap_or(file);
    let name = file.file_name().unwrap_or_default();
    let ending = format!(".{}", file.extension().unwrap_or_default());
    let entries = root.join(folder).read_dir_utf8().into_iter().flatten().flatten();
    let beside = Vec::from_iter(entries.map(|it| it.file_name().to_owned()));
    for (start, end) in [("", ""), ("test", ""), ("", "test")] {
        let end = format!("{end}{ending}");
        let matches = |name: &str| name.starts_with(start) && name.ends_with(&end);
        let is_test = |name: &String| tests.contains(&folder.join(name).as_path());
        if matches(name) && beside.iter().filter(|it| matches(it)).all(is_test) {
            let place = if folder == "" { ".".to_owned() } else { quoted(folder.as_str()) };
            return format!("{place}/{start}*{end}");
        }
    }
    quoted(file.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_of_tests_is_run_and_no_helper() {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap();
        fs_err::create_dir(root.join("tests")).unwrap();
        let files = ["tests/a_test.sh", "tests/b_test.sh", "tests/helper.sh", "tests/c.bats"];
        for file in files {
            fs_err::write(root.join(file), ". \"$here/helper.sh\"\n").unwrap();
        }
        let files = files.map(Utf8PathBuf::from);
        assert_eq!(
            test_command(root, &Vec::from_iter(&files)).unwrap()[2],
            "for file in tests/*test.sh; do bash \"$file\" || exit; done; \
             for file in tests/*.bats; do bats \"$file\" || exit; done"
        );
    }
}
