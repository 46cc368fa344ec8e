//! Whether a project's tests may install JavaScript packages, and so need real copies of them.
//!
//! A package manager writes inside packages and runs their scripts, through any link of ours.

use std::collections::BTreeSet;

use crate::Project;

const MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
const VERBS: [&str; 14] = [
    "add",
    "ci",
    "cit",
    "dedupe",
    "i",
    "install",
    "install-ci-test",
    "install-test",
    "it",
    "link",
    "prune",
    "rebuild",
    "up",
    "update",
];
/// Where the commands are that `npm test`, `make` and `just` run.
const RECIPES: [&str; 4] = ["package.json", "Makefile", "makefile", "justfile"];

/// Reads the suites' commands and the files that they lead to. A wrong yes only costs time.
pub(super) fn may_install_packages(project: &Project) -> bool {
    let mut waiting = Vec::new();
    for suite in &project.suites {
        for command in [&suite.command].into_iter().chain(&suite.check) {
            waiting.push(command.join(" "));
            if !runs_no_recipe(command) {
                waiting.push(RECIPES.join(" "));
            }
        }
    }
    let mut read_files = BTreeSet::new();
    while let Some(text) = waiting.pop() {
        if text.split(['\n', ';', '&', '|', '"']).any(is_install) {
            return true;
        }
        for word in words(&text) {
            let file = project.root.join(word.trim_start_matches("./"));
            let is_script = RECIPES.contains(&word)
                || file.extension().is_none_or(|ending| ["sh", "bash"].contains(&ending));
            if is_script
                && file.starts_with(&project.root)
                && file.is_file()
                && read_files.insert(file.clone())
            {
                waiting.extend(std::fs::read_to_string(file).ok());
            }
        }
    }
    false
}

/// Whether the command starts a test tool or a checker itself, and so none of the project's scripts.
fn runs_no_recipe(command: &[String]) -> bool {
    let Some((program, args)) = command.split_first() else { return false };
    match program.rsplit('/').next().unwrap_or(program) {
        "node" => args.iter().any(|arg| arg == "--test"),
        name => ["jest", "pytest", "tsc", "vitest"].contains(&name),
    }
}

fn is_install(command: &str) -> bool {
    let names = words(command).map(|word| word.rsplit('/').next().unwrap_or(word));
    let mut from_manager = names.skip_while(|name| !MANAGERS.contains(name));
    let Some(manager) = from_manager.next() else { return false };
    let args = Vec::from_iter(from_manager.filter(|word| !word.starts_with('-')));
    args.iter().any(|word| VERBS.contains(word)) || manager == "yarn" && args.is_empty()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_separator = |it: char| it.is_whitespace() || "\"'`;&|(),@".contains(it);
    text.split(is_separator).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_tool_that_is_started_directly_runs_no_recipe() {
        let runs_none =
            |line: &str| runs_no_recipe(&Vec::from_iter(line.split(' ').map(Into::into)));
        assert!(runs_none("node_modules/.bin/vitest run") && runs_none("node --test"));
        assert!(!runs_none("node --run test") && !runs_none("npm test") && !runs_none("./check"));
    }

    #[test]
    fn a_command_installs_if_a_verb_follows_a_package_manager() {
        assert!(is_install("npm --silent install"));
        assert!(is_install("/usr/bin/pnpm i"));
        assert!(is_install("yarn --immutable"));
        assert!(!is_install("npm test"));
        assert!(!is_install("pip install ."));
    }
}
