//! Finds the test tool in a `package.json`, whose script `test` often lints and builds as well.

use camino::Utf8Path;
use serde_json::Value;

use super::guesses::words;

const TOOLS: [&str; 8] = ["vitest", "jest", "mocha", "ava", "tap", "tape", "uvu", "jasmine"];
/// They slow each run, or fail it for what no test has noticed.
const LEFT_OUT: [&str; 5] =
    ["--coverage", "--watch", "--typecheck", "--experimental-test-coverage", "--ui"];

/// The likeliest first.
pub(super) fn test_commands(root: &Utf8Path) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(root.join("package.json")).unwrap_or_default();
    let manifest: Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let steps = steps_of(&manifest["scripts"], "test", 0);
    let installed = TOOLS
        .iter()
        .filter(|it| manifest["devDependencies"][it].is_string())
        .map(|it| words([*it]));
    let mut commands =
        Vec::from_iter(steps.into_iter().chain(installed).filter_map(|it| tool_command(root, &it)));
    commands.extend(manifest["scripts"]["test"].is_string().then(|| words(["npm", "test"])));
    commands.dedup();
    commands
}

/// The words that start a package's program.
pub(super) fn program(root: &Utf8Path, name: &str) -> Vec<String> {
    let own = format!("node_modules/.bin/{name}");
    if root.join(&own).exists() { vec![own] } else { words(["npx", "--no-install", name]) }
}

/// The commands of a script, with those of the scripts that it runs in their place.
fn steps_of(scripts: &Value, name: &str, depth: usize) -> Vec<Vec<String>> {
    let steps = scripts[name].as_str().unwrap_or_default().split("&&").filter_map(shlex::split);
    let expand = |step: Vec<String>| {
        let runs_script =
            step.first().is_some_and(|it| ["npm", "pnpm", "yarn"].contains(&it.as_str()));
        match step.iter().skip(1).find(|it| *it != "run" && !it.starts_with('-')) {
            Some(other) if runs_script && depth < 4 && scripts[other].is_string() => {
                steps_of(scripts, other, depth + 1)
            }
            _ => vec![step],
        }
    };
    steps.flat_map(expand).collect()
}

fn tool_command(root: &Utf8Path, step: &[String]) -> Option<Vec<String>> {
    let is_tool = |at: usize| match (step[at].as_str(), &step[at + 1..]) {
        ("node", args) => args
            .iter()
            .any(|it| it == "--test" || it.ends_with("/jest.js") || it.ends_with("/jest")),
        ("bun", args) => args.first().is_some_and(|it| it == "test"),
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
    let Some(glob) = globset::Glob::new(pattern).ok().filter(|_| pattern.contains('*')) else {
        return vec![word];
    };
    let (matcher, entries) =
        (glob.compile_matcher(), root.join(folder).read_dir_utf8().into_iter().flatten().flatten());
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
        assert_eq!(first(r#"{"test": "make check"}"#), "npm test");
    }
}
