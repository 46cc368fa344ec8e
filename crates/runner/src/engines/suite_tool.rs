//! The test tool that a suite's command starts, where it is one that we know.

use redden_project::Suite;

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

/// A command, cut at the word that names its tool.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ToolCommand<'a> {
    pub(crate) tool: Tool,
    pub(super) before: &'a [String],
    pub(super) name: &'a str,
    pub(super) args: &'a [String],
}

/// What only finds a package's program, and changes nothing for it.
const FINDERS: [&str; 5] = ["npx", "pnpm", "yarn", "exec", "node"];

/// A program's name, without its folder or its ending.
pub(super) fn program_name(word: &str) -> &str {
    let name = word.rsplit('/').next().unwrap_or(word);
    [".js", ".mjs", ".cjs"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

/// The arguments of a command that does nothing but start this program of a package.
pub(super) fn args_of<'w>(words: &'w [String], program: &str) -> Option<&'w [String]> {
    let at = words.iter().position(|word| !FINDERS.contains(&word.as_str()))?;
    (program_name(&words[at]) == program).then(|| &words[at + 1..])
}

impl<'a> ToolCommand<'a> {
    pub(crate) fn of(suite: &'a Suite) -> Option<Self> {
        let words = &suite.command;
        words.iter().enumerate().find_map(|(at, name)| {
            let (before, args) = (&words[..at], &words[at + 1..]);
            let tool = match program_name(name) {
                "pytest" | "py.test" => Tool::Pytest,
                "unittest" if before.last().is_some_and(|it| it == "-m") => Tool::Unittest,
                "vitest" if args_of(words, "vitest").is_some() => Tool::Vitest,
                "jest" => Tool::Jest,
                "node" if at == 0 && args.iter().any(|it| it == "--test") => Tool::Node,
                "bun" if args.first().is_some_and(|it| it == "test") => Tool::Bun,
                "bats" => Tool::Bats,
                _ => return None,
            };
            Some(Self { tool, before, name, args })
        })
    }

    pub(crate) fn can_be_woven(self) -> bool {
        cfg!(unix) && !matches!(self.tool, Tool::Bun | Tool::Bats)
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
        if self.args.iter().any(is_filter) || filter.starts_with('-') {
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
    fn a_test_is_picked_only_where_the_tool_is_known_and_has_no_filter() {
        let only = |command: &str, test| {
            let command = command.split(' ').map(String::from).collect();
            let language = redden_model::Language::Python;
            let suite = Suite { language, files: Vec::new(), command, check: None, junit: None };
            Some(ToolCommand::of(&suite)?.only(test)?.join(" "))
        };
        assert_eq!(
            only("uv run pytest -x", "a.py::T::test_b[1]").unwrap(),
            "uv run pytest -k test_b -x"
        );
        assert_eq!(only("npx vitest run", "a.ts::T > f(1)").unwrap(), r"npx vitest run -t f\(1\)");
        assert_eq!(only("pytest -k fast", "test_b"), None);
        assert_eq!(only("npm test", "b"), None);
    }
}
