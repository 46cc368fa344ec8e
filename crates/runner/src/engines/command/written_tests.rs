//! Whether a red test is one that the project has written. A plugin of pytest adds items of its own,
//! which may only lint. This is a guess from text, so it only decides whether lints are looked for.

use std::collections::HashSet;

use redden_model::TestName;
use redden_project::{Project, is_test_file};

#[derive(Default)]
pub(super) struct WrittenTests {
    /// The names of the Python test functions in the files that get no mutants.
    functions: HashSet<String>,
    /// What each file of tests holds.
    texts: Vec<String>,
}

impl WrittenTests {
    pub(super) fn of(project: &Project) -> Self {
        let mut written = Self::default();
        for (file, text) in project.script_texts() {
            if !project.scripts.contains_key(file) {
                written.functions.extend(functions_in(&text).map(String::from));
            }
            if is_test_file(file) {
                written.texts.push(text.into_owned());
            }
        }
        written
    }

    pub(super) fn has_python_test(&self, test: &TestName) -> bool {
        let path = test.as_str().split('[').next().unwrap_or_default();
        let function = path.rsplit([':', '.']).next().unwrap_or_default();
        self.functions.contains(function) || is_doctest(path)
    }

    /// Whether the last part of a name, which is the test's own title, stands in a file of tests.
    pub(super) fn has_title_of(&self, test: &TestName) -> bool {
        let in_its_file = test.as_str().rsplit("::").next().unwrap_or_default();
        let title = in_its_file.rsplit(" > ").next().unwrap_or_default();
        self.texts.iter().any(|text| text.contains(title))
    }
}

/// pytest names a doctest after its module, as in `src/pkg/a.py::pkg.a.f`.
fn is_doctest(name: &str) -> bool {
    let Some((place, title)) = name.split_once("::") else { return false };
    let module = title.split('.').next().unwrap_or_default();
    place.split(['/', '.']).any(|part| part == module)
}

fn functions_in(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split("def ").skip(1).filter_map(|rest| rest.split('(').next());
    names.filter(|name| name.starts_with("test"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_of_a_plugin_is_no_written_test() {
        let text = "def format(): ...\nasync def test_a(b): ...";
        let functions = functions_in(text).map(String::from).collect();
        let written = WrittenTests { functions, texts: Vec::new() };
        for name in ["t.py::T::test_a[1.5]", "t.T.test_a", "src/pkg/a.py::pkg.a.f"] {
            assert!(written.has_python_test(&name.into()), "{name}");
        }
        for name in ["test_a.py::PYLINT", "a.py::ruff::format"] {
            assert!(!written.has_python_test(&name.into()), "{name}");
        }
    }
}
