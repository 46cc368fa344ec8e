//! Code in other languages, and the commands that test it.

use std::borrow::Cow;

use camino::{Utf8Path, Utf8PathBuf};
use globset::{GlobBuilder, GlobSetBuilder};
use redden_model::{Finding, Language, Severity};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::mirror::{is_installed, is_output};
use crate::paths::relative;
use crate::{Project, ProjectError, TestSupport};

/// A `[[suite]]` of the settings. Its paths and commands start at the project's root.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    pub language: Language,
    pub files: Vec<String>,
    pub command: Vec<String>,
    /// A type checker, whose refusal is `killed-by-compiler`.
    pub check: Option<Vec<String>>,
    /// The results file that the command writes, which names the killer.
    pub junit: Option<Utf8PathBuf>,
}

#[derive(Debug, Clone)]
pub struct ScriptFile {
    pub text: String,
    pub language: Language,
    /// Its index in [`Project::suites`].
    pub suite: usize,
}

/// Whether a file's name says that it holds tests.
pub fn is_test_file(file: &Utf8Path) -> bool {
    const WORDS: [&str; 4] = ["test", "tests", "conftest", "selftest"];
    let path = file.with_extension("").as_str().to_lowercase();
    // No tool collects `train_test_split.py`, or `spec.py`.
    let says_so = |part: &str| {
        let mut words = part.split(['_', '-']).filter(|it| !it.is_empty());
        [words.next(), words.next_back()].iter().flatten().any(|word| WORDS.contains(word))
    };
    let is_spec = ["_spec", ".spec", "-spec"].iter().any(|it| path.ends_with(it))
        && file.extension() != Some("py");
    is_spec || format!("/{path}").contains("/spec/") || path.split(['/', '.']).any(says_so)
}

/// Every file but those of git, of builds and of installed dependencies, sorted.
pub(crate) fn own_files_under(root: &Utf8Path) -> Vec<Utf8PathBuf> {
    let is_own = |entry: &walkdir::DirEntry| {
        let path = entry.path();
        entry.depth() == 0
            || !(path.ends_with(".git")
                || entry.file_type().is_dir() && (is_output(path) || is_installed(path)))
    };
    let entries = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_own).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.filter_map(|entry| Some(relative(root, Utf8Path::from_path(entry.path())?))).collect()
}

impl Project {
    /// Every file but those of git, of builds and of installed dependencies, sorted.
    pub fn own_files(&self) -> Vec<Utf8PathBuf> {
        own_files_under(&self.root)
    }

    /// Reads the files of these suites. A glob passes over tests and their support; a plain name
    /// does not.
    pub fn add_suites(&mut self, suites: &[Suite]) -> Result<(), ProjectError> {
        let files = if suites.is_empty() { Vec::new() } else { self.own_files() };
        let support = TestSupport::read(&self.root, &files, suites);
        for (index, suite) in suites.iter().enumerate() {
            let refuse = |cause: String| ProjectError::Suite { number: index + 1, cause };
            if suite.command.is_empty() || suite.check.as_ref().is_some_and(Vec::is_empty) {
                return Err(refuse("a command is empty; write it as a list of words".into()));
            }
            let names = Vec::from_iter(suite.files.iter().map(|it| it.trim_start_matches("./")));
            let mut globs = GlobSetBuilder::new();
            for name in &names {
                let glob = GlobBuilder::new(name).literal_separator(true).build();
                globs.add(glob.map_err(|error| refuse(error.to_string()))?);
            }
            let globs = globs.build().map_err(|error| refuse(error.to_string()))?;
            for file in files.iter().filter(|file| {
                globs.is_match(file) && (!is_test_file(file) || names.contains(&file.as_str()))
            }) {
                match crate::settings::read_text(&self.root.join(file)) {
                    Ok(text) if !names.contains(&file.as_str()) && support.holds(file, &text) => {}
                    Ok(text) => {
                        let script = ScriptFile { text, language: suite.language, suite: index };
                        self.scripts.entry(file.clone()).or_insert(script);
                    }
                    Err(error) => self.findings.push(unread(file, &error.message)),
                }
            }
        }
        self.suites = suites.to_vec();
        let is_other_script = |file: &Utf8PathBuf| {
            let ending = file.extension().unwrap_or_default();
            Language::ALL.iter().any(|language| language.extensions().contains(&ending))
                && !self.scripts.contains_key(file)
        };
        self.other_scripts = files.into_iter().filter(is_other_script).collect();
        Ok(())
    }

    /// Each file in a language of suites, mutated or not, with its text.
    pub fn script_texts(&self) -> impl Iterator<Item = (&Utf8Path, Cow<'_, str>)> {
        let mutated = self.scripts.iter().map(|(file, it)| (file.as_path(), Cow::from(&it.text)));
        let others = self.other_scripts.iter().filter_map(|file| {
            Some((file.as_path(), std::fs::read_to_string(self.root.join(file)).ok()?.into()))
        });
        mutated.chain(others)
    }
}

fn unread(file: &Utf8Path, why: &str) -> Finding {
    Finding {
        severity: Severity::Major,
        rule: "file-unparsed".into(),
        reference: file.to_string(),
        location: file.to_string(),
        message: format!("{file} is left out: {why}."),
        impact: "Nothing in it is mutated.".into(),
        remedy: "Save it as UTF-8; if it is past a limit, split it up.".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_file_is_one_that_a_tool_would_collect() {
        for name in [
            "test_a.py",
            "a/b_test.py",
            "a.test.ts",
            "a.Spec.js",
            "__tests__/a.js",
            "spec/a.sh",
            "a.test-d.ts",
        ] {
            assert!(is_test_file(name.into()), "{name}");
        }
        for name in ["train_test_split.py", "spec.py", "api_spec.py", "latest.js", "testing/a.py"] {
            assert!(!is_test_file(name.into()), "{name}");
        }
    }
}
