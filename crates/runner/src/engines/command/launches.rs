//! How a suite's commands are started in a copy.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::Language;
use redden_project::{Project, Suite};

use super::CommandWorker;
use crate::engines::Environments;
use crate::engines::suite_tool::{args_of, python_of};
use crate::error::Result;
use crate::judge::RunOptions;
use crate::sandbox::{Launch, Reading, WorkCopy};

/// Prints the folder from which Python would import each of the named modules.
const FIND_MODULES: &str = "import importlib.util, os, sys
sys.path[:] = [it for it in sys.path if it]
for spec in filter(None, map(importlib.util.find_spec, sys.argv[1:])):
    for place in spec.submodule_search_locations or [spec.origin or '']:
        print(os.path.realpath(os.path.dirname(place)))";

pub(crate) struct SuiteLaunches<'a> {
    pub(crate) suite: &'a Suite,
    pub(crate) environments: Environments<'a>,
    /// The folders of the project that Python still imports from, as under an editable install
    /// outside any virtual environment. The copy's must come first.
    import_folders: BTreeSet<Utf8PathBuf>,
}

impl<'a> SuiteLaunches<'a> {
    pub(super) fn new(
        project: &Project,
        suite: &'a Suite,
        environments: Environments<'a>,
        worker: &mut CommandWorker<'_>,
    ) -> Result<Self> {
        let mut launches = Self { suite, environments, import_folders: BTreeSet::new() };
        if suite.language != Language::Python {
            return Ok(launches);
        }
        let files = project.scripts.iter().filter(|(_, it)| it.language == Language::Python);
        let parts =
            files.flat_map(|(file, _)| file.iter().take(4)).map(|it| it.trim_end_matches(".py"));
        let names =
            BTreeSet::from_iter(parts.filter(|it| !it.contains('.') && !it.starts_with("__")));
        let mut words = launches.python();
        words.extend(["-c", FIND_MODULES].into_iter().chain(names).map(String::from));
        let launch = launches.launch(&worker.copy, &words);
        let said = worker.worker.launch(&launch, RunOptions::default(), &Reading::Bounded)?.output;
        let own =
            said.lines().filter_map(|it| Utf8Path::new(it).strip_prefix(&project.origin).ok());
        let holds_code =
            |folder: &&Utf8Path| project.scripts.keys().any(|file| file.starts_with(folder));
        launches.import_folders = own.filter(holds_code).map(Utf8Path::to_owned).collect();
        Ok(launches)
    }

    /// The words that start the Python of the suite's command.
    pub(super) fn python(&self) -> Vec<String> {
        python_of(self.suite)
    }

    pub(crate) fn launch(&self, copy: &WorkCopy, words: &[String]) -> Launch {
        let root = copy.mirror.root();
        let mut launch = self.environments.launch(copy, &for_one_run(words));
        // Unset, Python draws a seed, so any run of the user's may have this one. With another each
        // time, tests made from a set come in another order, and another is the first to be red.
        if launch.variable("PYTHONHASHSEED").is_none_or(|seed| seed.is_empty()) {
            launch.set("PYTHONHASHSEED", 0);
        }
        if !self.import_folders.is_empty() {
            let own = self.import_folders.iter().map(|it| root.join(it).into_string());
            let all = Vec::from_iter(
                own.chain(launch.variable("PYTHONPATH").filter(|it| !it.is_empty())),
            );
            launch.set("PYTHONPATH", all.join(if cfg!(windows) { ";" } else { ":" }));
        }
        launch
    }
}

/// A command that starts a tool which would watch for changes, told to run its tests once. Tests
/// cannot see these flags, as they would see the variable `CI`.
fn for_one_run(words: &[String]) -> Vec<String> {
    let mut words = words.to_vec();
    let is_run = |word: &String| word == "run" || word == "--run";
    let is_test = |args: &[String]| args.first().is_some_and(|it| it == "test");
    let is_react = args_of(&words, "react-scripts").is_some_and(is_test);
    // Older releases of vitest wait for changes even where there is no terminal.
    if args_of(&words, "vitest").is_some_and(|args| !args.iter().any(is_run)) {
        words.push("--run".into());
    } else if is_react || args_of(&words, "jest").is_some() {
        let watches =
            |word: &String| ["--watch", "--watchAll"].contains(&word.trim_end_matches("=true"));
        words.retain(|word| !watches(word));
        let once = String::from("--watchAll=false");
        if is_react && !words.contains(&once) {
            words.push(once);
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_that_would_watch_is_told_to_run_once() {
        for (command, launched) in [
            ("npx vitest", "npx vitest --run"),
            ("npx vitest run", "npx vitest run"),
            ("node_modules/.bin/jest --watch src", "node_modules/.bin/jest src"),
            ("npx react-scripts test --watchAll", "npx react-scripts test --watchAll=false"),
            ("npm test -- --watch", "npm test -- --watch"),
        ] {
            let words = Vec::from_iter(command.split(' ').map(String::from));
            assert_eq!(for_one_run(&words).join(" "), launched);
        }
    }
}
