//! Writes a project's first `redden.toml`.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::Language;
use redden_project::{Project, ProjectError, is_test_file, settings};

use crate::Error;
use crate::store::results::write_atomically;

/// What is at the top of a project, and that its tests are not meant to pin.
const NOT_THE_PRODUCT: [&str; 8] =
    ["benchmarks", "build", "dist", "doc", "docs", "example", "examples", "setup.py"];
const TEMPLATE: &str = include_str!("init.toml");

/// Gives the file that was written. Settings for cargo-mutants are carried over, since the new
/// file takes the place of theirs.
pub fn init(start: &Utf8Path) -> Result<Utf8PathBuf, Error> {
    let project = match Project::open(start) {
        Err(ProjectError::NoManifest(folder)) => Project::without_cargo(folder)?,
        opened => opened?,
    };
    let root = &project.root;
    let path = root.join(settings::FILE);
    if path.symlink_metadata().is_ok() {
        return Err(Error::Usage(format!("{path} exists already; edit it, or delete it first")));
    }
    let text = match settings::carried_over(root)? {
        Some(carried) => format!("# Carried over from .cargo/mutants.toml.\n{carried}"),
        None => TEMPLATE.to_owned(),
    };
    write_atomically(&path, &(text + &suites(&project)))?;
    Ok(path)
}

/// A guess at a suite for each language that the project has. Beside Rust it is commented out.
fn suites(project: &Project) -> String {
    let files = project.own_files();
    let suite = |language: Language| {
        let extension = language.extensions()[0];
        let (tests, own): (Vec<_>, Vec<_>) = files
            .iter()
            .filter(|it| it.extension() == Some(extension))
            .filter(|it| !NOT_THE_PRODUCT.iter().any(|name| it.starts_with(name)))
            .partition(|it| is_test_file(it));
        let glob = |file: &&Utf8PathBuf| {
            file.as_str()
                .split_once('/')
                .map_or(file.to_string(), |(top, _)| format!("{top}/**/*.{extension}"))
        };
        let globs = toml::Value::from(Vec::from_iter(BTreeSet::from_iter(own.iter().map(glob))));
        let command = toml::Value::from(match language {
            Language::Shell => vec!["bash", tests.first().map_or("test.sh", |file| file.as_str())],
            Language::Python => vec!["python3", "-m", "pytest", "-x", "-q"],
            Language::TypeScript | Language::JavaScript => vec!["npm", "test"],
        });
        let text =
            format!("[[suite]]\nlanguage = \"{language}\"\nfiles = {globs}\ncommand = {command}\n");
        let sign = if project.packages.is_empty() { "" } else { "# " };
        (!own.is_empty())
            .then(|| text.lines().fold("\n".to_owned(), |all, line| format!("{all}{sign}{line}\n")))
    };
    Language::ALL.into_iter().filter_map(suite).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;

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
        assert_eq!(
            settings::LaterSettings::read(Some(&file)).unwrap().never_call,
            ["Store::wipe$"]
        );
        redden_mutators::Catalog::new(&all.mutators, all.catalog).unwrap();
    }
}
