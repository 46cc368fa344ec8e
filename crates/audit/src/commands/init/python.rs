//! The commands that run all of a project's Python tests.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{ItemKind, Language, TestName};
use redden_mutators::script_test_anatomy;

use super::guesses::{text_of, words};

/// The files that can hold pytest's settings, and the text that starts those.
const PYTEST_SETTINGS: [(&str, &str); 6] = [
    ("pyproject.toml", "[tool.pytest"),
    ("pytest.ini", ""),
    (".pytest.ini", ""),
    ("pytest.toml", ""),
    ("setup.cfg", "[tool:pytest]"),
    ("tox.ini", "[pytest]"),
];

#[derive(Default)]
pub(super) struct PythonTests {
    /// Those that hold a test.
    files: Vec<TestFile>,
    has_conftest: bool,
}

struct TestFile {
    path: Utf8PathBuf,
    text: String,
    /// Each as `test_a` or `Class.test_a`.
    tests: Vec<String>,
}

impl PythonTests {
    /// `files` are all the Python files whose names say that they hold tests.
    pub(super) fn read(root: &Utf8Path, files: &[&Utf8PathBuf]) -> Self {
        let read = |path: &&Utf8PathBuf| {
            let text = text_of(root, path);
            let items = script_test_anatomy(path, &text, Language::Python).items;
            let is_nested = |path: &str| {
                let mut functions = items.iter().filter(|it| it.kind != ItemKind::Container);
                functions.any(|outer| path.starts_with(&format!("{}.", outer.path)))
            };
            let tests = items.iter().filter(|it| it.kind == ItemKind::Test && !is_nested(&it.path));
            let tests = Vec::from_iter(tests.map(|it| it.path.clone()));
            (!tests.is_empty()).then(|| TestFile { path: path.to_path_buf(), text, tests })
        };
        let collected = files.iter().filter(|it| is_for_pytest(it) || is_for_unittest(it));
        Self {
            files: collected.filter_map(read).collect(),
            has_conftest: files.iter().any(|it| it.ends_with("conftest.py")),
        }
    }

    /// The likeliest first.
    pub(super) fn commands(&self, root: &Utf8Path) -> Vec<Vec<String>> {
        let is_set = |(file, start): &(&str, &str)| {
            root.join(file).is_file() && text_of(root, Utf8Path::new(file)).contains(start)
        };
        let has_settings = PYTEST_SETTINGS.iter().any(is_set);
        // pytest's settings say what all the tests are, and only pytest can follow them.
        let mut tools = if has_settings { vec![Vec::new()] } else { self.pytest_arguments() };
        for arguments in &mut tools {
            arguments.splice(..0, words(["-m", "pytest", "-x", "-q"]));
        }
        if !has_settings && !self.needs_pytest() {
            for arguments in self.unittest_arguments(root) {
                tools.push([words(["-m", "unittest"]), arguments].concat());
            }
        }
        let mut commands = Vec::new();
        let settings = ["pyproject.toml", "hatch.toml"].map(|it| text_of(root, Utf8Path::new(it)));
        if settings.iter().any(|text| text.contains("envs.hatch-test")) {
            commands.push(words(["hatch", "test"]));
        }
        for python in pythons(root) {
            commands.extend(tools.iter().map(|tool| [&python[..], tool].concat()));
        }
        commands
    }

    /// A written test that is not among those that a command for unittest has run.
    pub(super) fn missed_by(&self, command: &[String], ran: &[TestName]) -> Option<String> {
        // A tool that is not woven names no green test.
        if !command.iter().any(|it| it == "unittest") || ran.is_empty() {
            return None;
        }
        let has_run = |test: &str| {
            let (class, method) = test.rsplit_once('.').unwrap_or_default();
            // A base class's tests run under the names of its heirs.
            let is_base = self.files.iter().any(|file| is_inherited(class, &file.text));
            let ending = format!(".{}", if is_base { method } else { test });
            // A decorator may make several tests of one, with longer names.
            ran.iter().any(|name| name.as_str().contains(&ending))
        };
        // A test that skips itself is not green, and no tool would have run it.
        let mut files = self.files.iter().filter(|it| !it.text.to_lowercase().contains("skip"));
        files.find_map(|file| {
            let missed = file.tests.iter().find(|test| !has_run(test))?;
            Some(format!("{missed} in {}", file.path))
        })
    }

    /// unittest collects no plain function and no plain class, and knows no fixture.
    fn needs_pytest(&self) -> bool {
        let is_plain = |file: &TestFile, test: &str| match test.rsplit_once('.') {
            None => true,
            Some((class, _)) => {
                file.text.contains(&format!("class {class}:"))
                    && !self.files.iter().any(|it| is_inherited(class, &it.text))
            }
        };
        self.has_conftest
            || self.files.iter().any(|file| {
                file.text.contains("import pytest")
                    || file.tests.iter().any(|it| is_plain(file, it))
            })
    }

    /// Left to itself, pytest also collects what is no test of the product, such as examples.
    fn pytest_arguments(&self) -> Vec<Vec<String>> {
        if !self.files.iter().all(|file| is_for_pytest(&file.path)) {
            return vec![self.paths()];
        }
        let tops = BTreeSet::from_iter(self.files.iter().filter_map(|it| it.path.iter().next()));
        let mut all = vec![Vec::new(), words(tops)];
        all.dedup();
        all
    }

    /// unittest finds a file only by its pattern, and only through folders that are packages.
    fn unittest_arguments(&self, root: &Utf8Path) -> Vec<Vec<String>> {
        let finds_all = |start: &Utf8Path| {
            self.files.iter().all(|TestFile { path, .. }| {
                let mut folders = path.ancestors().skip(1).take_while(|it| *it != start);
                is_for_unittest(path)
                    && path.starts_with(start)
                    && folders.all(|folder| root.join(folder).join("__init__.py").is_file())
            })
        };
        let first = self.files.first().map_or(Utf8Path::new(""), |it| &it.path);
        let starts = Vec::from_iter(first.ancestors().skip(1).filter(|it| finds_all(it)));
        let discover = |start: &Utf8Path| match start.as_str() {
            "" => Vec::new(),
            folder => words(["discover", "-s", folder]),
        };
        let mut all = Vec::from_iter(starts.into_iter().rev().map(discover));
        all.push(self.paths());
        all
    }

    fn paths(&self) -> Vec<String> {
        words(self.files.iter().map(|file| file.path.as_str()))
    }
}

fn is_for_pytest(file: &Utf8Path) -> bool {
    file.file_stem().is_some_and(|name| name.starts_with("test_") || name.ends_with("_test"))
}

fn is_for_unittest(file: &Utf8Path) -> bool {
    file.file_stem().is_some_and(|name| name.starts_with("test"))
}

fn is_inherited(class: &str, text: &str) -> bool {
    let headers = text.lines().filter(|line| line.trim_start().starts_with("class "));
    let mut bases = headers.filter_map(|line| Some(line.split_once('(')?.1));
    bases.any(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_').any(|it| it == class))
}

/// The ways to start the project's Python. Its manager comes first, since only that works in a
/// fresh checkout too.
fn pythons(root: &Utf8Path) -> Vec<Vec<String>> {
    let mut pythons = Vec::new();
    for manager in ["uv", "poetry", "pdm"] {
        if root.join(format!("{manager}.lock")).exists() {
            pythons.push(words([manager, "run", "python"]));
        }
    }
    let own = [".venv", "venv", "env"].map(|it| format!("{it}/bin/python"));
    let python = own.iter().find(|it| root.join(it).exists()).map_or("python3", String::as_str);
    pythons.push(words([python]));
    pythons
}

#[cfg(test)]
mod tests {
    use super::*;

    const CASE: &str = "class A(TestCase):\n  def test_a(self):\n    def test_inner(): pass\n";

    /// The tests, and the arguments of each command for them.
    fn read(files: &[(&str, &str)]) -> (PythonTests, Vec<String>) {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap();
        for (file, text) in files {
            fs_err::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs_err::write(root.join(file), text).unwrap();
        }
        let paths = Vec::from_iter(files.iter().map(|(file, _)| Utf8PathBuf::from(file)));
        let tests = PythonTests::read(root, &Vec::from_iter(&paths));
        let commands = Vec::from_iter(tests.commands(root).iter().map(|it| it[2..].join(" ")));
        (tests, commands)
    }

    #[test]
    fn unittest_is_tried_only_if_it_can_collect_every_test() {
        for other in ["def test_b(): pass\n", "class TestB:\n  def test_b(self): pass\n"] {
            let (_, commands) = read(&[("a/test_a.py", CASE), ("b/test_b.py", other)]);
            assert_eq!(commands, ["pytest -x -q", "pytest -x -q a b"]);
        }
        assert_eq!(read(&[("test_a.py", CASE), ("pytest.ini", "")]).1, ["pytest -x -q"]);
    }

    #[test]
    fn files_that_a_tool_would_not_find_are_named() {
        let (_, commands) = read(&[("t/test_a.py", CASE), ("t/deep/tests.py", CASE)]);
        let files = "t/test_a.py t/deep/tests.py";
        assert_eq!(commands, [format!("pytest -x -q {files}"), format!("unittest {files}")]);
        assert_eq!(read(&[("t/test_a.py", CASE)]).1[2], "unittest discover -s t");
    }

    #[test]
    fn a_test_that_unittest_has_not_run_is_named() {
        let other = "class TestB(Plain):\n  def test_a(self): pass\n";
        let (tests, _) = read(&[("test_a.py", CASE), ("test_b.py", other)]);
        let missed = tests.missed_by(&words(["unittest"]), &["test_a.A.test_a".into()]);
        assert_eq!(missed.unwrap(), "TestB.test_a in test_b.py");
    }
}
