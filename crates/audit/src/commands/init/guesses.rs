//! The suites that a project's files suggest.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::Language;
use redden_project::{Project, TestSupport, is_test_file};

use super::python::PythonTests;
use super::{package_json, shell, tsconfig};

/// What is at the top of a project, and that its tests are not meant to pin.
const NOT_THE_PRODUCT: [&str; 19] = [
    "bench",
    "benchmark",
    "benchmarks",
    "build",
    "coverage",
    "demo",
    "dist",
    "doc",
    "docs",
    "example",
    "examples",
    "playground",
    "vendor",
    "setup.py",
    "noxfile.py",
    "tasks.py",
    "fabfile.py",
    "gulpfile.js",
    "Gruntfile.js",
];

pub(super) struct Guess {
    pub(super) language: Language,
    pub(super) files: Vec<String>,
    /// The code beside `src`, if that folder is there. It is the product if no test runs `src`,
    /// which may hold only a site or a demo.
    pub(super) other_files: Vec<String>,
    /// At least one, the likeliest first. Each is meant to run all the tests, since the next is
    /// tried when one is red, and code that only a test that is left out checks would survive.
    pub(super) commands: Vec<Vec<String>>,
    pub(super) check: Option<Vec<String>>,
    /// The check of the `other_files`.
    pub(super) other_check: Option<Vec<String>>,
    /// There are none in any other language.
    pub(super) python_tests: PythonTests,
}

/// One for each language that has both code and a way to test it.
pub(super) fn guesses(project: &Project) -> Vec<Guess> {
    let mut files = project.own_files();
    let support = TestSupport::read(&project.root, &files, &[]);
    let is_support = |file: &Utf8Path| support.holds(file, &text_of(&project.root, file));
    files.retain(|file| {
        let is_setting = file.as_str().contains(".config.") || file.as_str().contains(".d.");
        let package = package_of(&project.root, file);
        !is_setting
            && !file.iter().any(|part| part.starts_with('.'))
            && !NOT_THE_PRODUCT
                .iter()
                .any(|name| file.starts_with(name) || file.starts_with(package.join(name)))
    });
    let has_typescript_tests = files.iter().any(|it| {
        is_in(it, Language::TypeScript) && is_test_file(it) && !it.as_str().contains("-d.")
    });
    let guess = |language: Language| {
        let (tests, mut own): (Vec<_>, Vec<_>) =
            files.iter().filter(|it| is_in(it, language)).partition(|it| is_test(it));
        own.retain(|it| !is_support(it));
        let mut others = Vec::new();
        if own.iter().any(|it| it.starts_with("src")) {
            (own, others) = own.into_iter().partition(|it| it.starts_with("src"));
        } else if language == Language::JavaScript && has_typescript_tests {
            return None;
        }
        let in_python = if language == Language::Python { &tests[..] } else { &[] };
        let python_tests = PythonTests::read(&project.root, in_python);
        let commands = match language {
            Language::Shell => Vec::from_iter(shell::test_command(&project.root, &tests)),
            Language::Python if tests.is_empty() => Vec::new(),
            Language::Python => python_tests.commands(&project.root),
            Language::TypeScript | Language::JavaScript => {
                package_json::test_commands(&project.root)
            }
        };
        let check_of = |files: &[&Utf8PathBuf]| match language {
            Language::TypeScript => tsconfig::check(&project.root, files),
            _ => None,
        };
        let check = check_of(&own);
        let other_check = check_of(&others);
        let files = globs(&project.root, own);
        (!files.is_empty() && !commands.is_empty()).then_some(Guess {
            language,
            files,
            other_files: globs(&project.root, others),
            commands,
            check,
            other_check,
            python_tests,
        })
    };
    Language::ALL.into_iter().filter_map(guess).collect()
}

fn is_test(file: &Utf8Path) -> bool {
    is_test_file(file) || file.extension() == Some("bats")
}

/// It is empty if the file cannot be read.
pub(super) fn text_of(root: &Utf8Path, file: &Utf8Path) -> String {
    String::from_utf8_lossy(&std::fs::read(root.join(file)).unwrap_or_default()).into_owned()
}

fn is_in(file: &Utf8Path, language: Language) -> bool {
    file.extension().is_some_and(|it| language.extensions().contains(&it))
}

/// The settings for these files: each takes in its whole folder at the top of its package.
fn globs(root: &Utf8Path, files: Vec<&Utf8PathBuf>) -> Vec<String> {
    Vec::from_iter(BTreeSet::from_iter(files.into_iter().map(|file| glob(root, file))))
}

fn glob(root: &Utf8Path, file: &Utf8Path) -> String {
    let package = package_of(root, file);
    match file.ancestors().skip(1).find(|it| it.parent() == Some(package)) {
        Some(top) => {
            format!(
                "{}/**/*.{}",
                globset::escape(top.as_str()),
                file.extension().unwrap_or_default()
            )
        }
        None => globset::escape(file.as_str()),
    }
}

/// The folder of the workspace's package that holds the file. It is empty for the project's own files.
fn package_of<'a>(root: &Utf8Path, file: &'a Utf8Path) -> &'a Utf8Path {
    let is_for_node = is_in(file, Language::JavaScript) || is_in(file, Language::TypeScript);
    if !is_for_node || file.starts_with("src") {
        return Utf8Path::new("");
    }
    // A `package.json` with no name only says what kind of modules a folder holds.
    let is_package = |it: &&Utf8Path| text_of(root, &it.join("package.json")).contains("\"name\"");
    file.ancestors().skip(1).find(is_package).unwrap_or(Utf8Path::new(""))
}

pub(super) fn words<'a>(all: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    all.into_iter().map(String::from).collect()
}
