//! The tests of the suites as they are written, and which of the tests that ran each one is.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Item, ItemKind, Language, Test};
use redden_project::{Project, is_test_file};
use regex::Regex;

use super::code::{File, Files};

pub(crate) struct SuiteTests(BTreeMap<Utf8PathBuf, (String, Language)>);

impl SuiteTests {
    /// The files whose names say that they hold tests, and those that a suite's command names.
    pub(crate) fn read(project: &Project) -> Self {
        let files = if project.suites.is_empty() { Vec::new() } else { project.own_files() };
        let words = Vec::from_iter(project.suites.iter().flat_map(|it| &it.command));
        let read = |file: Utf8PathBuf| {
            let extension = file.extension()?;
            let language =
                Language::ALL.into_iter().find(|it| it.extensions().contains(&extension))?;
            let is_named = words.iter().any(|word| word.trim_start_matches("./") == file);
            let is_wanted =
                (is_named || is_test_file(&file)) && !project.scripts.contains_key(&file);
            let bytes = is_wanted.then(|| std::fs::read(project.root.join(&file)).ok())??;
            Some((file, (String::from_utf8_lossy(&bytes).into_owned(), language)))
        };
        Self(files.into_iter().filter_map(read).collect())
    }

    pub(crate) fn files(&self) -> Files<'_> {
        let files =
            redden_syntax::in_parallel(&Vec::from_iter(&self.0), |&(path, (text, language))| {
                File::new(path, text, redden_mutators::script_test_anatomy(path, text, *language))
            });
        files.into_iter().map(|file| (file.path, file)).collect()
    }

    /// The tokens of a test. Where it cannot be told from the rest, as in shell, those of the files
    /// that hold its title; failing that, of all.
    pub(crate) fn tokens_of(&self, test: &Test) -> Vec<String> {
        let files = self.files();
        let title = test.name.as_str().rsplit("::").next().unwrap_or_default();
        let mut tokens = Vec::new();
        for file in files.values() {
            let own = file.anatomy.items.iter().filter(|it| is_instance(file.path, it, test));
            tokens.extend(own.flat_map(|it| file.anatomy.tokens_in(it.span)));
        }
        if tokens.is_empty() {
            let is_anywhere = files.values().any(|file| file.text.contains(title));
            let holders = files.values().filter(|file| !is_anywhere || file.text.contains(title));
            tokens.extend(holders.flat_map(|file| &file.anatomy.tokens));
        }
        tokens.into_iter().map(|token| token.text.clone()).collect()
    }
}

/// Whether a test that ran is this written one, or one of its cases.
pub(crate) fn is_instance(file: &Utf8Path, item: &Item, test: &Test) -> bool {
    if item.kind != ItemKind::Test || test.target != file {
        return false;
    }
    let name = test.name.as_str();
    if file.extension() == Some("py") {
        let bare = name.split('[').next().unwrap_or(name).replace("::", ".");
        return format!(".{bare}").ends_with(&format!(".{}", item.path));
    }
    // A tool joins titles in its own way, or gives the last alone.
    let name = name.split_once("::").map_or(name, |(_, titles)| titles).replace(" > ", " ");
    let name =
        name.rsplit_once(" #").filter(|it| it.1.parse::<u32>().is_ok()).map_or(&*name, |it| it.0);
    let title = item.path.rsplit(" > ").next().unwrap_or_default();
    [&item.path.replace(" > ", " "), title].iter().any(|written| fits(written, name))
}

/// Whether a name is what is written, with anything for each `%s`, `$name` or `${..}`.
fn fits(written: &str, name: &str) -> bool {
    static HOLES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"%[a-z#]|\$\{[^}]*\}|\$[\w.]+").expect("it is valid"));
    let parts = Vec::from_iter(HOLES.split(written));
    let [first, middle @ .., last] = &parts[..] else { return written == name };
    let inner = name.strip_prefix(first).and_then(|it| it.strip_suffix(last));
    inner
        .and_then(|it| middle.iter().try_fold(it, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

#[cfg(test)]
mod tests {
    use redden_model::{Span, TestKind};

    use super::*;

    #[test]
    fn a_written_test_is_found_under_each_name_that_a_tool_gives_it() {
        let is = |file: &str, path: &str, name: &str| {
            let span = Span::new(0, 0);
            let test = Test { name: name.into(), target: file.into(), kind: TestKind::Suite };
            let item = Item {
                kind: ItemKind::Test,
                path: path.into(),
                span,
                body: span,
                is_test_code: true,
            };
            is_instance(file.into(), &item, &test)
        };
        assert!(
            is("t.py", "A.test_b", "t.py::A::test_b[x.y]") && is("t.py", "A.test_b", "t.A.test_b")
        );
        assert!(!is("t.py", "test_b", "t.py::my_test_b"));
        assert!(
            is("t.ts", "a > adds %i (twice)", "t.ts::a > adds 3 (twice) #2")
                && is("t.js", "a > b", "b")
        );
        assert!(!is("t.ts", "a > adds", "t.ts::a > adds more"));
    }
}
