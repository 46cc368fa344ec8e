//! The JavaScript and TypeScript files that hold no test and are no product: setup files and stories.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::Language;

use crate::Suite;
use crate::paths::relative;

/// The settings of vitest and jest that name files to load round the tests.
const SETUP_KEYS: [&str; 5] =
    ["setupFiles", "setupFilesAfterEnv", "globalSetup", "globalTeardown", "snapshotSerializers"];
/// Names that a tool finds with no setting, as Create React App does `setupTests.js`.
const SETUP_NAMES: [&str; 5] =
    ["setupTests", "jest.setup", "jest-setup", "vitest.setup", "vitest-setup"];
/// Packages, and scopes of packages, that work only under a test tool or in Storybook.
const TOOLS: [&str; 6] =
    ["vitest", "@vitest", "@jest", "@testing-library", "storybook", "@storybook"];

pub struct TestSupport {
    /// As the settings name them, so some lack their ending.
    setup_files: BTreeSet<Utf8PathBuf>,
    /// The tools that a `package.json` needs for its users. Code that imports one is then product.
    shipped_tools: BTreeSet<&'static str>,
}

impl TestSupport {
    /// Reads the tools' settings among the project's `files`, and in the commands of `suites`.
    pub fn read(root: &Utf8Path, files: &[Utf8PathBuf], suites: &[Suite]) -> Self {
        let mut support = Self { setup_files: BTreeSet::new(), shipped_tools: BTreeSet::new() };
        for file in files.iter().filter(|it| holds_settings(it)) {
            let text = std::fs::read_to_string(root.join(file)).unwrap_or_default();
            let folder = root.join(file.parent().unwrap_or(file));
            for path in SETUP_KEYS.iter().flat_map(|key| strings_under(key, &text)) {
                let path = path.trim_start_matches("<rootDir>").trim_start_matches('/');
                support.setup_files.insert(relative(root, &folder.join(path)));
            }
            if file.ends_with("package.json") {
                support.shipped_tools.extend(shipped_tools(&text));
            }
        }
        for pair in suites.iter().flat_map(|it| it.command.windows(2)) {
            let (flag, path) = pair[1].split_once('=').unwrap_or((&pair[0], &pair[1]));
            let flag = flag.strip_prefix("--").unwrap_or_default();
            if SETUP_KEYS.contains(&flag) || ["import", "require"].contains(&flag) {
                support.setup_files.insert(relative(root, &root.join(path)));
            }
        }
        support
    }

    pub fn holds(&self, file: &Utf8Path, text: &str) -> bool {
        let is_script = |language: &Language| {
            file.extension().is_some_and(|it| language.extensions().contains(&it))
        };
        if ![Language::TypeScript, Language::JavaScript].iter().any(is_script) {
            return false;
        }
        let stem = file.file_stem().unwrap_or_default();
        let is_story = [".stories", ".story"].iter().any(|it| stem.ends_with(it))
            || file.iter().any(|folder| folder == ".storybook");
        let is_setup = SETUP_NAMES.contains(&stem)
            || self.setup_files.contains(file)
            || self.setup_files.contains(&file.with_extension(""));
        // A file with tests of its own may import their helpers.
        let needs_tool = !text.contains("import.meta.")
            && imported_tools(text).any(|tool| !self.shipped_tools.contains(tool));
        is_story || is_setup || needs_tool
    }
}

fn holds_settings(file: &Utf8Path) -> bool {
    let name = file.file_name().unwrap_or_default();
    name == "package.json"
        || ["vite", "jest"].iter().any(|tool| name.starts_with(tool))
            && [".config.", ".workspace."].iter().any(|part| name.contains(part))
}

/// The strings in the value of each `key: ..` of some JSON or JavaScript.
fn strings_under<'a>(key: &str, text: &'a str) -> Vec<&'a str> {
    let mut strings = Vec::new();
    for (at, _) in text.match_indices(key) {
        let after = text[at + key.len()..].trim_start_matches(['"', '\'', ' ']);
        let Some(mut rest) = after.strip_prefix(':') else { continue };
        let mut depth = 0;
        while let Some(sign) = rest.chars().next() {
            rest = &rest[sign.len_utf8()..];
            match sign {
                '"' | '\'' | '`' => {
                    let (string, after) = rest.split_once(sign).unwrap_or_default();
                    strings.push(string);
                    rest = after;
                }
                '[' | '(' | '{' => depth += 1,
                ']' | ')' | '}' | ',' if depth == 0 => break,
                ']' | ')' | '}' => depth -= 1,
                _ => {}
            }
        }
    }
    strings
}

fn tool_of(package: &str) -> Option<&'static str> {
    TOOLS.into_iter().find(|tool| package.split('/').next() == Some(tool))
}

fn shipped_tools(manifest: &str) -> Vec<&'static str> {
    let manifest: serde_json::Value = serde_json::from_str(manifest).unwrap_or_default();
    let tables = ["dependencies", "peerDependencies", "optionalDependencies"];
    let packages = tables.iter().filter_map(|it| manifest[it].as_object()).flat_map(|it| it.keys());
    packages.map(String::as_str).chain(manifest["name"].as_str()).filter_map(tool_of).collect()
}

/// Only an import at the start of a line counts, which is run whenever the file is.
fn imported_tools(text: &str) -> impl Iterator<Item = &'static str> {
    let is_import = |line: &&str| {
        line.starts_with("import ") && !line.starts_with("import type ")
            || line.starts_with("} from ")
    };
    text.lines().filter(is_import).filter_map(|line| tool_of(line.split(['"', '\'']).nth(1)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn support(settings: &[(&str, &str)]) -> TestSupport {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap();
        for (file, text) in settings {
            fs_err::write(root.join(file), text).unwrap();
        }
        TestSupport::read(root, &Vec::from_iter(settings.iter().map(|it| it.0.into())), &[])
    }

    #[test]
    fn a_setup_file_is_one_that_the_settings_name() {
        let support = support(&[
            (
                "vite.config.ts",
                "{ setupFiles: [resolve(here, './src/a.ts'), 'src/b'], root: 'src/c.ts' }",
            ),
            (
                "package.json",
                r#"{"jest": {"globalSetup": "<rootDir>/src/d.js"}, "main": "src/e.js"}"#,
            ),
        ]);
        let files = ["src/a.ts", "src/b.ts", "src/c.ts", "src/d.js", "src/e.js", "src/setup.ts"];
        let held = files.map(|file| support.holds(file.into(), ""));
        assert_eq!(held, [true, true, false, true, false, false]);
        assert!(support.holds("src/Button.stories.tsx".into(), ""));
        assert!(!support.holds("src/stories.ts".into(), ""));
    }

    #[test]
    fn code_that_imports_a_test_tool_is_product_only_if_the_package_ships_with_it() {
        let text = "import { vi } from \"vitest\";";
        assert!(support(&[]).holds("src/a.ts".into(), text));
        let plugin = support(&[("package.json", r#"{"peerDependencies": {"vitest": "*"}}"#)]);
        assert!(!plugin.holds("src/a.ts".into(), text));
    }
}
