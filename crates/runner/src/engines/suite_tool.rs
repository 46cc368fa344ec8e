//! The test tool that a suite's command starts, where it is one that we know.

use redden_model::Language;
use redden_project::Suite;
use redden_scripts::Script;

use super::environments::Manager;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tool {
    Pytest,
    Unittest,
    Vitest,
    Jest,
    Node,
    Bun,
    Bats,
}

impl Tool {
    /// Whether a test finds in memory what the tests of earlier files have left there.
    pub(super) fn runs_files_in_one_process(self) -> bool {
        matches!(self, Self::Pytest | Self::Unittest)
    }
}

/// A command, cut at the word that names its tool.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ToolCommand<'a> {
    pub(crate) tool: Tool,
    /// If it is the first step of a shell's text, the words that start it as that text does.
    pub(super) shell: &'a [String],
    pub(super) before: &'a [String],
    pub(super) name: &'a str,
    pub(super) args: &'a [String],
}

/// The first step of a command like `sh -c 'jest && mocha'`. A red of that step is one of the command.
pub(crate) struct FirstStep {
    shell: Vec<String>,
    words: Vec<String>,
}

impl FirstStep {
    pub(crate) fn of(suite: &Suite) -> Option<Self> {
        let (text, start) = suite.command.split_last()?;
        shell_text(&suite.command).filter(|&at| at == start.len())?;
        let step = Script::parse(Language::Shell, "", text).ok()?.first_step()?;
        let runs_its_arguments = format!("{}\"$@\"", &text[..step.start]);
        let shell = [start, &[runs_its_arguments, "sh".into()]].concat();
        Some(Self { shell, words: shlex::split(&text[step.range()])? })
    }

    pub(crate) fn tool(&self) -> Option<ToolCommand<'_>> {
        Some(ToolCommand { shell: &self.shell, ..ToolCommand::in_words(&self.words)? })
    }
}

pub(super) fn is_shell(word: &str) -> bool {
    ["sh", "bash", "dash", "zsh"].contains(&program_name(word))
}

/// The place of the word that a command gives to a shell as its text, as `sh -c` has one.
pub(super) fn shell_text(words: &[String]) -> Option<usize> {
    let shell = words.iter().position(|word| is_shell(word))?;
    let is_flag =
        |word: &String| word.starts_with('-') && !word.starts_with("--") && word.ends_with('c');
    let flag = shell + words[shell..].iter().position(is_flag)?;
    Some(flag + 1).filter(|&at| at < words.len())
}

/// What only finds a package's program, and changes nothing for it.
const FINDERS: [&str; 5] = ["npx", "pnpm", "yarn", "exec", "node"];

/// The options of uv, PDM and Hatch whose value may be the name of a test tool, or of a Python.
const OPTIONS_WITH_A_NAME: [&str; 14] = [
    "--env",
    "--extra",
    "--from",
    "--group",
    "--no-extra",
    "--no-group",
    "--only-group",
    "--package",
    "--project",
    "--python",
    "--venv",
    "--with",
    "-p",
    "-w",
];

/// The words of a command that may name a program, each with its place.
fn programs(words: &[String]) -> impl Iterator<Item = (usize, &String)> {
    let is_value = |at: usize| {
        let option = words[..at].last();
        option.is_some_and(|it| OPTIONS_WITH_A_NAME.contains(&it.as_str()))
            && Manager::named_in(&words[..at]).is_some()
    };
    let text = shell_text(words);
    words.iter().enumerate().filter(move |&(at, _)| !is_value(at) && Some(at) != text)
}

/// The words that start the Python of a suite's command, if the command shows them.
pub(super) fn named_python(suite: &Suite) -> Option<Vec<String>> {
    let words = &suite.command;
    let pytest = ToolCommand::of(suite).filter(|it| it.tool == Tool::Pytest);
    let before_pytest = pytest.map_or(&words[..], |it| it.before);
    let mut programs = programs(before_pytest);
    if let Some((at, _)) = programs.find(|(_, word)| program_name(word).starts_with("python")) {
        return Some(words[..=at].into());
    }
    let tool =
        ToolCommand::of(suite).filter(|it| matches!(it.tool, Tool::Pytest | Tool::Unittest))?;
    let python = match tool.name.strip_suffix(program_name(tool.name)) {
        Some(place) if place.ends_with("bin/") || place.ends_with(':') => format!("{place}python"),
        _ => "python3".into(),
    };
    if !tool.takes_options() {
        return None;
    }
    // `uv run -m pytest` names a module, and no Python.
    let mut words = tool.before.to_vec();
    words.pop_if(|last| last == "-m" || last == "--module");
    words.push(python);
    Some(words)
}

/// As [`named_python`], or else the Python on the PATH.
pub(super) fn python_of(suite: &Suite) -> Vec<String> {
    named_python(suite).unwrap_or_else(|| vec!["python3".into()])
}

/// A program's name, without its folder, its ending, or the environment in `hatch run test:pytest`.
pub(super) fn program_name(word: &str) -> &str {
    let name = word.rsplit(['/', ':']).next().unwrap_or(word);
    [".js", ".mjs", ".cjs"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

/// The arguments of a command that does nothing but start this program of a package.
pub(super) fn args_of<'w>(words: &'w [String], program: &str) -> Option<&'w [String]> {
    let at = words.iter().position(|word| !FINDERS.contains(&word.as_str()))?;
    (program_name(&words[at]) == program).then(|| &words[at + 1..])
}

/// A `check` that prints the code of each error. A project's settings may tell mypy to hide them.
pub(super) fn with_error_codes(check: &[String]) -> Vec<String> {
    let mut words = check.to_vec();
    if let Some((at, _)) = programs(check).find(|(_, word)| program_name(word) == "mypy") {
        words.insert(at + 1, "--show-error-codes".into());
    }
    words
}

/// Whether these words are `hatch test`, with no option that makes it start pytest more than once.
fn is_hatch_test(before: &[String], name: &str, args: &[String]) -> bool {
    const OF_A_MATRIX: [&str; 6] = ["-a", "--all", "-i", "--include", "-x", "--exclude"];
    let mut options =
        args.iter().take_while(|it| *it != "--").filter_map(|it| it.split('=').next());
    before.last().is_some_and(|it| program_name(it) == "hatch")
        && name == "test"
        && !options.any(|option| OF_A_MATRIX.contains(&option))
}

impl<'a> ToolCommand<'a> {
    pub(crate) fn of(suite: &'a Suite) -> Option<Self> {
        Self::in_words(&suite.command)
    }

    fn in_words(words: &'a [String]) -> Option<Self> {
        programs(words).find_map(|(at, name)| {
            let before = &words[..at];
            let args = &words[at + 1..];
            // `npm run test:jest` names a script, which may do anything.
            if name.rsplit('/').next()?.contains(':')
                && Manager::named_in(before) != Some(Manager::Hatch)
            {
                return None;
            }
            let tool = match program_name(name) {
                "pytest" | "py.test" => Tool::Pytest,
                "test" if is_hatch_test(before, name, args) => Tool::Pytest,
                "unittest" if before.last().is_some_and(|it| it == "-m") => Tool::Unittest,
                "vitest" if args_of(words, "vitest").is_some() => Tool::Vitest,
                "jest" => Tool::Jest,
                "node" if at == 0 && args.iter().any(|it| it == "--test") => Tool::Node,
                "bun" if args.first().is_some_and(|it| it == "test") => Tool::Bun,
                "bats" => Tool::Bats,
                _ => return None,
            };
            Some(Self { tool, shell: &[], before, name, args })
        })
    }

    pub(crate) fn can_be_woven(self) -> bool {
        cfg!(unix) && !matches!(self.tool, Tool::Bun | Tool::Bats)
    }

    /// Whether its settings may name files that it loads round the tests.
    pub(crate) fn has_setup_files(self) -> bool {
        matches!(self.tool, Tool::Vitest | Tool::Jest)
    }

    /// `hatch test` reads options such as `-p` itself, and any that it passes on to pytest replace
    /// the project's default arguments.
    pub(super) fn takes_options(self) -> bool {
        !is_hatch_test(self.before, self.name, self.args)
    }

    /// The command for one test, and any others of the same title.
    pub(super) fn only(self, test: &str) -> Option<Vec<String>> {
        let title = test.rsplit("::").next()?.rsplit(" > ").next()?;
        let escaped = title
            .chars()
            .flat_map(|it| r"\^$.|?*+()[]{}".contains(it).then_some('\\').into_iter().chain([it]));
        let (flag, filter) = match self.tool {
            Tool::Pytest => ("-k", title.split('[').next()?.into()),
            Tool::Unittest => ("-k", title.rsplit('.').next()?.into()),
            Tool::Vitest | Tool::Jest | Tool::Bun => ("-t", escaped.collect()),
            Tool::Node => ("--test-name-pattern", escaped.collect()),
            Tool::Bats => ("-f", escaped.collect::<String>()),
        };
        // Ours would replace the user's own filter.
        let is_filter =
            |word: &String| word.starts_with(flag) || word.starts_with("--testNamePattern");
        if self.args.iter().any(is_filter) || filter.starts_with('-') || !self.takes_options() {
            return None;
        }
        let is_verb =
            self.args.first().is_some_and(|it| ["run", "test", "discover"].contains(&it.as_str()));
        let (verb, rest) = self.args.split_at(usize::from(is_verb));
        Some([self.before, &[self.name.into()], verb, &[flag.into(), filter], rest].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_python_of_a_command_is_started_in_the_same_way_as_its_tests() {
        let python = |command: &str| {
            let command = command.split(' ').map(String::from).collect();
            let language = Language::Python;
            let suite = Suite { language, files: Vec::new(), command, check: None, junit: None };
            python_of(&suite).join(" ")
        };
        assert_eq!(python("uv run --with pytest pytest -q"), "uv run --with pytest python3");
        assert_eq!(python("uv run -p python3.12 -m pytest"), "uv run -p python3.12 python3");
        assert_eq!(python("poetry run python -m unittest"), "poetry run python");
        assert_eq!(python("hatch run test:pytest"), "hatch run test:python");
        assert_eq!(python(".venv/bin/pytest python_tests"), ".venv/bin/python");
        assert_eq!(python("npm run test:pytest"), "python3");
    }

    #[test]
    fn the_first_step_of_a_shell_is_started_with_the_variables_that_it_sets() {
        let text = "A=1; B=2 npx jest --env 'a b' && node_modules/.bin/jest";
        let command = ["sh", "-c", text].map(String::from).into();
        let language = Language::JavaScript;
        let suite = Suite { language, files: Vec::new(), command, check: None, junit: None };
        assert!(ToolCommand::of(&suite).is_none());
        let step = FirstStep::of(&suite).unwrap();
        let tool = step.tool().unwrap();
        assert_eq!(tool.shell, ["sh", "-c", "A=1; B=2 \"$@\"", "sh"]);
        assert_eq!((tool.tool, tool.args.join("|")), (Tool::Jest, "--env|a b".into()));
    }

    #[test]
    fn a_test_is_picked_only_where_the_tool_is_known_and_has_no_filter() {
        let only = |command: &str, test| {
            let command = command.split(' ').map(String::from).collect();
            let language = Language::Python;
            let suite = Suite { language, files: Vec::new(), command, check: None, junit: None };
            Some(ToolCommand::of(&suite)?.only(test)?.join(" "))
        };
        assert_eq!(
            only("uv run pytest -x", "a.py::T::test_b[1]").unwrap(),
            "uv run pytest -k test_b -x"
        );
        assert_eq!(only("npx vitest run", "a.ts::T > f(1)").unwrap(), r"npx vitest run -t f\(1\)");
        assert_eq!(only("pytest -k fast", "test_b"), None);
        assert_eq!(only("hatch test", "test_b"), None);
        assert_eq!(only("npm test", "b"), None);
    }
}
