//! Finds the test tool in a `package.json`, whose script `test` often lints and builds as well.

use camino::Utf8Path;
use serde_json::Value;

use super::guesses::words;

const TOOLS: [&str; 8] = ["vitest", "jest", "mocha", "ava", "tap", "tape", "uvu", "jasmine"];
/// They slow each run, or fail it for what no test has noticed.
const LEFT_OUT: [&str; 5] =
    ["--coverage", "--watch", "--typecheck", "--experimental-test-coverage", "--ui"];

/// Programs, and names of scripts, that check or build the code and run no test.
const NO_TESTS: [&str; 24] = [
    "attw",
    "biome",
    "build",
    "check-types",
    "clean",
    "echo",
    "eslint",
    "format",
    "jshint",
    "knip",
    "lint",
    "oxlint",
    "prettier",
    "publint",
    "rimraf",
    "rollup",
    "standard",
    "stylelint",
    "tsc",
    "tsd",
    "tsup",
    "typecheck",
    "vue-tsc",
    "xo",
];

/// One command of a script.
enum Step {
    /// It starts a test tool, with these words.
    Tool(Vec<String>),
    /// It may run tests, and is kept as it is written.
    Unknown(String),
}

/// Each runs all the tests that the script `test` does. The likeliest is first.
pub(super) fn test_commands(root: &Utf8Path) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(root.join("package.json")).unwrap_or_default();
    let manifest: Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let scripts = &manifest["scripts"];
    // `npm init` writes a script that only fails.
    if scripts["test"].as_str().is_none_or(|it| it.contains("no test specified")) {
        let installed = TOOLS.iter().filter(|it| manifest["devDependencies"][it].is_string());
        let steps = installed.filter_map(|it| tool_command(root, &words([*it]))).map(Step::Tool);
        return Vec::from_iter(joined(steps.collect()));
    }
    let lines = lines_of(scripts, "test", 0);
    let steps = lines.iter().filter_map(|line| step(root, line)).collect();
    joined(steps).into_iter().chain([words(["npm", "test"])]).collect()
}

/// One command for all the steps; `None` if no test tool is among them.
fn joined(steps: Vec<Step>) -> Option<Vec<String>> {
    if let [Step::Tool(only)] = &steps[..] {
        return Some(only.clone());
    }
    let has_tool = steps.iter().any(|it| matches!(it, Step::Tool(_)));
    let line = |step: Step| match step {
        Step::Tool(words) => shlex::try_join(words.iter().map(String::as_str)).ok(),
        Step::Unknown(line) => Some(line),
    };
    let lines: Vec<String> = steps.into_iter().map(line).collect::<Option<_>>()?;
    let script = format!("PATH=\"$PWD/node_modules/.bin:$PATH\"; {}", lines.join(" && "));
    has_tool.then(|| words(["sh", "-c", &script]))
}

/// `None` for a line that is known to run no test.
fn step(root: &Utf8Path, line: &str) -> Option<Step> {
    let unknown = Step::Unknown(line.to_owned());
    let Some(words) = simple_command(line) else { return Some(unknown) };
    let is_launcher = |word: &&String| {
        ["npm", "npx", "pnpm", "yarn", "run", "exec"].contains(&word.as_str())
            || word.starts_with('-')
    };
    let program = words.iter().find(|it| !is_launcher(it))?;
    if NO_TESTS.contains(&program.split(':').next().unwrap_or_default()) {
        return None;
    }
    Some(tool_command(root, &words).map_or(unknown, Step::Tool))
}

/// The words of a line, unless a shell would make more than one command of them.
fn simple_command(line: &str) -> Option<Vec<String>> {
    let unquoted = line.split(['"', '\'']).step_by(2);
    let is_simple =
        !unquoted.into_iter().any(|it| it.contains([';', '|', '&', '>', '<', '`', '$']));
    if is_simple { shlex::split(line) } else { None }
}

/// The words that start a package's program.
pub(super) fn program(root: &Utf8Path, name: &str) -> Vec<String> {
    let own = format!("node_modules/.bin/{name}");
    if root.join(&own).exists() { vec![own] } else { words(["npx", "--no-install", name]) }
}

/// The program that a command leaves to npx, if the project has no package that brings it. What npx
/// says then is about its own cache, and sends the user the wrong way.
pub(super) fn missing_program(root: &Utf8Path, command: &[String]) -> Option<String> {
    let line = command.join(" ");
    let mut names = line.split("npx --no-install ").skip(1).filter_map(|it| it.split(' ').next());
    let is_installed = |name: &str| {
        let own = root.ancestors().map(|it| it.join("node_modules/.bin").into_std_path_buf());
        let path = std::env::var_os("PATH").unwrap_or_default();
        own.chain(std::env::split_paths(&path)).any(|folder| folder.join(name).exists())
    };
    names.find(|name| !is_installed(name)).map(String::from)
}

/// The commands of a script and of those that npm runs before and after it, with those of the scripts that
/// they run in their place.
fn lines_of(scripts: &Value, name: &str, depth: usize) -> Vec<String> {
    let texts =
        [&format!("pre{name}"), name, &format!("post{name}")].map(|it| scripts[it].as_str());
    let lines = texts.into_iter().flatten().flat_map(|it| it.split("&&")).map(str::trim);
    let expand = |line: &str| {
        let words = simple_command(line).unwrap_or_default();
        match script_run_by(&words) {
            Some(other) if other != name && depth < 4 && scripts[other].is_string() => {
                let is_no_test = NO_TESTS.contains(&other.split(':').next().unwrap_or_default());
                // Any other word may name other packages, as `--workspaces` does, or go to the script.
                let is_idle = |word: &String| word == other || IDLE_WORDS.contains(&word.as_str());
                if is_no_test {
                    Vec::new()
                } else if words[1..].iter().all(is_idle) {
                    lines_of(scripts, other, depth + 1)
                } else {
                    vec![line.into()]
                }
            }
            _ => vec![line.to_owned()],
        }
    };
    lines.flat_map(expand).collect()
}

/// What a package manager may be told, and still only run the script.
const IDLE_WORDS: [&str; 4] = ["run", "-s", "--silent", "--if-present"];

/// The name that a command gives, if a package manager runs it as a script of this package. A tool
/// such as `turbo run` or `vitest run` means something else by the name.
fn script_run_by(command: &[String]) -> Option<&str> {
    let mut words = command.iter().map(String::as_str).filter(|it| !it.starts_with('-'));
    match (words.next()?, words.next()?) {
        ("npm" | "pnpm" | "yarn" | "bun", "run") => words.next(),
        ("npm" | "pnpm" | "yarn", name) => Some(name),
        _ => None,
    }
}

fn tool_command(root: &Utf8Path, step: &[String]) -> Option<Vec<String>> {
    let is_tool = |at: usize| match (step[at].as_str(), &step[at + 1..]) {
        ("node", args) => args
            .iter()
            .any(|it| it == "--test" || it.ends_with("/jest.js") || it.ends_with("/jest")),
        ("bun" | "react-scripts", args) => args.first().is_some_and(|it| it == "test"),
        (name, _) => TOOLS.contains(&name),
    };
    let at = (0..step.len()).find(|&at| is_tool(at))?;
    let is_kept =
        |word: &&String| !LEFT_OUT.iter().any(|flag| word.split(['=', '.']).next() == Some(flag));
    let mut args = Vec::from_iter(step[at + 1..].iter().filter(is_kept).cloned());
    let start = match step[at].as_str() {
        name @ ("node" | "bun") => {
            // npm would have had a shell expand them, and node before 21 cannot.
            args = args.into_iter().flat_map(|it| expanded(root, it)).collect();
            words([name])
        }
        "vitest" => {
            args.retain(|it| !["run", "watch", "dev"].contains(&it.as_str()));
            [program(root, "vitest"), words(["run"])].concat()
        }
        "jest" => {
            args.push("--coverage=false".into());
            program(root, "jest")
        }
        name @ "react-scripts" => {
            args.retain(|it| !it.starts_with("--watchAll"));
            args.push("--watchAll=false".into());
            program(root, name)
        }
        name => program(root, name),
    };
    let variables = Vec::from_iter(
        step[..at].iter().filter(|it| it.contains('=') && !it.starts_with('-')).cloned(),
    );
    let env = if variables.is_empty() { Vec::new() } else { words(["env"]) };
    Some([env, variables, start, args].concat())
}

/// A pattern for the files of one folder gives those files.
fn expanded(root: &Utf8Path, word: String) -> Vec<String> {
    let (folder, pattern) = word.rsplit_once('/').unwrap_or((".", &word));
    if !pattern.contains('*') {
        return vec![word];
    }
    let Ok(glob) = globset::Glob::new(pattern) else {
        return vec![word];
    };
    let matcher = glob.compile_matcher();
    let entries = root.join(folder).read_dir_utf8().into_iter().flatten().flatten();
    let mut files = Vec::from_iter(
        entries
            .filter(|it| matcher.is_match(it.file_name()))
            .map(|it| format!("{folder}/{}", it.file_name())),
    );
    files.sort();
    if files.is_empty() { vec![word] } else { files }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_missing_unless_the_project_or_a_folder_above_it_has_it() {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Utf8Path::from_path(folder.path()).unwrap();
        let root = workspace.join("member");
        let command = program(&root, "own-test-tool");
        assert_eq!(missing_program(&root, &command).unwrap(), "own-test-tool");
        fs_err::create_dir_all(workspace.join("node_modules/.bin")).unwrap();
        fs_err::write(workspace.join("node_modules/.bin/own-test-tool"), "").unwrap();
        assert_eq!(missing_program(&root, &command), None);
    }

    #[test]
    fn the_tool_is_taken_out_of_a_script_that_also_lints() {
        let first = |scripts: &str| {
            let folder = tempfile::tempdir().unwrap();
            fs_err::write(
                folder.path().join("package.json"),
                format!(r#"{{"scripts": {scripts}}}"#),
            )
            .unwrap();
            test_commands(Utf8Path::from_path(folder.path()).unwrap())[0].join(" ")
        };
        assert_eq!(
            first(r#"{"test": "pnpm lint && vitest --coverage --dir 'a b'"}"#),
            "npx --no-install vitest run --dir a b"
        );
        assert_eq!(
            first(r#"{"test": "npm run unit", "unit": "c8 --100 node --test"}"#),
            "node --test"
        );
        assert_eq!(
            first(r#"{"test": "TZ=UTC jest"}"#),
            "env TZ=UTC npx --no-install jest --coverage=false"
        );
        assert_eq!(first(r#"{"pretest": "tsc", "test": "mocha"}"#), "npx --no-install mocha");
        assert!(
            first(r#"{"pretest": "ava", "test": "mocha"}"#)
                .ends_with("ava && npx --no-install mocha")
        );
        assert_eq!(
            first(r#"{"test": "bun run build && pnpm run a", "build": "tsc", "a": "node --test"}"#),
            "node --test"
        );
        assert_eq!(
            first(r#"{"test": "vitest run a", "a": "mocha"}"#),
            "npx --no-install vitest run a"
        );
        assert_eq!(first(r#"{"test": "turbo run a", "a": "mocha"}"#), "npm test");
        assert_eq!(first(r#"{"test": "npm run a --workspaces", "a": "mocha"}"#), "npm test");
        assert_eq!(first(r#"{"test": "make check"}"#), "npm test");
        assert_eq!(first(r#"{"test": "jest a; jest b"}"#), "npm test");
        assert_eq!(
            first(r#"{"test": "xo && npm run a && node b.js", "a": "mocha", "posttest": "ava"}"#),
            "sh -c PATH=\"$PWD/node_modules/.bin:$PATH\"; \
             npx --no-install mocha && node b.js && npx --no-install ava"
        );
    }
}
