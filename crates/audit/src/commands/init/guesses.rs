//! The suites that a project's files suggest.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::Language;
use redden_project::{Project, is_test_file};

use super::package_json;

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
    /// At least one, the likeliest first.
    pub(super) commands: Vec<Vec<String>>,
    pub(super) check: Option<Vec<String>>,
}

/// One for each language that has both code and a way to test it.
pub(super) fn guesses(project: &Project) -> Vec<Guess> {
    let mut files = project.own_files();
    files.retain(|file| {
        let is_setting = file.as_str().contains(".config.") || file.as_str().contains(".d.");
        !is_setting
            && !file.iter().any(|part| part.starts_with('.'))
            && !NOT_THE_PRODUCT.iter().any(|name| file.starts_with(name))
    });
    let has_typescript_tests = files.iter().any(|it| {
        is_in(it, Language::TypeScript) && is_test_file(it) && !it.as_str().contains("-d.")
    });
    let guess = |language: Language| {
        let (tests, mut own): (Vec<_>, Vec<_>) =
            files.iter().filter(|it| is_in(it, language)).partition(|it| is_test_file(it));
        if own.iter().any(|it| it.starts_with("src")) {
            own.retain(|it| it.starts_with("src"));
        } else if language == Language::JavaScript && has_typescript_tests {
            return None;
        }
        let commands = match language {
            Language::Shell => Vec::from_iter(tests.first().map(|it| {
                words([if it.extension() == Some("bats") { "bats" } else { "bash" }, it.as_str()])
            })),
            Language::Python if tests.is_empty() => Vec::new(),
            Language::Python => python_commands(&project.root, &tests),
            Language::TypeScript | Language::JavaScript => {
                package_json::test_commands(&project.root)
            }
        };
        let has_types =
            language == Language::TypeScript && project.root.join("tsconfig.json").is_file();
        let check = has_types.then(|| {
            [package_json::program(&project.root, "tsc"), words(["--noEmit", "--skipLibCheck"])]
                .concat()
        });
        let files = Vec::from_iter(BTreeSet::from_iter(own.into_iter().map(glob)));
        (!files.is_empty() && !commands.is_empty()).then_some(Guess {
            language,
            files,
            commands,
            check,
        })
    };
    Language::ALL.into_iter().filter_map(guess).collect()
}

fn is_in(file: &Utf8Path, language: Language) -> bool {
    file.extension().is_some_and(|it| language.extensions().contains(&it))
}

fn glob(file: &Utf8PathBuf) -> String {
    match file.as_str().split_once('/') {
        Some((top, _)) => {
            format!("{}/**/*.{}", globset::escape(top), file.extension().unwrap_or_default())
        }
        None => globset::escape(file.as_str()),
    }
}

fn python_commands(root: &Utf8Path, tests: &[&Utf8PathBuf]) -> Vec<Vec<String>> {
    let first = tests
        .iter()
        .find(|it| !it.ends_with("conftest.py"))
        .and_then(|it| it.iter().next())
        .unwrap_or(".");
    let folder =
        if root.join(first).is_dir() { words(["discover", "-s", first]) } else { words([first]) };
    let mut commands = Vec::new();
    for python in pythons(root) {
        let pytest = [python.clone(), words(["-m", "pytest", "-x", "-q"])].concat();
        let unittest = [python, words(["-m", "unittest"])].concat();
        commands.push(pytest.clone());
        commands.push([pytest, words([first])].concat());
        commands.push(unittest.clone());
        commands.push([unittest, folder.clone()].concat());
    }
    let settings =
        ["pyproject.toml", "hatch.toml"].map(|it| std::fs::read_to_string(root.join(it)));
    if settings.iter().flatten().any(|text| text.contains("envs.hatch-test")) {
        commands.insert(0, words(["hatch", "test"]));
    }
    commands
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

pub(super) fn words<'a>(all: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    all.into_iter().map(String::from).collect()
}
