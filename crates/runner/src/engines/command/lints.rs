//! Tells a type checker's lints from its errors, by the codes that it gives them. A lint never kills.

use super::results::typescript_code;

/// What is an error only under `noUnusedLocals`, `noUnusedParameters`, `allowUnreachableCode`,
/// `allowUnusedLabels`, `noFallthroughCasesInSwitch` and `noImplicitReturns`; and an unused
/// `@ts-expect-error`.
pub(crate) const OF_TYPESCRIPT: [&str; 13] = [
    "TS2578", "TS2695", "TS6133", "TS6138", "TS6192", "TS6196", "TS6198", "TS6199", "TS6205",
    "TS7027", "TS7028", "TS7029", "TS7030",
];

/// How the codes begin that mypy and pyright give to code whose types agree: what is unused,
/// unreachable, needless or deprecated, has an unknown type, or is only frowned on.
const OF_PYTHON: [&str; 22] = [
    "[comparison-overlap]",
    "[deprecated]",
    "[exhaustive-match]",
    "[no-any-return]",
    "[no-untyped-call]",
    "[redundant-",
    "[truthy-",
    "[unreachable]",
    "[unused-",
    "(reportAssertAlwaysTrue)",
    "(reportCallInDefaultInitializer)",
    "(reportConstantRedefinition)",
    "(reportDeprecated)",
    "(reportImplicitStringConcatenation)",
    "(reportInvalidStringEscapeSequence)",
    "(reportMatchNotExhaustive)",
    "(reportMissingSuperCall)",
    "(reportPrivateUsage)",
    "(reportUnknown",
    "(reportUnnecessary",
    "(reportUnreachable)",
    "(reportUnused",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Error,
    Lint,
    /// A heading, a summary, or anything else that is no diagnostic.
    Other,
}

/// Whether a line opens a diagnostic of mypy or pyright with this severity.
fn opens(line: &str, severity: &str) -> bool {
    [':', '-'].iter().any(|sign| line.contains(&format!("{sign} {severity}:")))
}

/// The code with which a line of mypy or pyright ends, such as `[arg-type]`.
fn python_code(line: &str) -> Option<&str> {
    let word = line.split_whitespace().next_back()?;
    let of_mypy = word.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
    let is_code = of_mypy
        .is_some_and(|it| it.chars().all(|it| it.is_ascii_lowercase() || it == '-'))
        || word.starts_with("(report") && word.ends_with(')');
    is_code.then_some(word)
}

/// Each line of a checker's output, with the kind of the diagnostic that it is part of.
fn kinds_of_lines(output: &str) -> Vec<(&str, Kind)> {
    let lines = Vec::from_iter(output.split_inclusive('\n'));
    let opens_any = |line: &str| ["error", "warning", "note"].iter().any(|it| opens(line, it));
    let mut kinds = Vec::new();
    while let [line, later @ ..] = &lines[kinds.len()..] {
        if let Some(code) = typescript_code(line) {
            kinds.push(if OF_TYPESCRIPT.contains(&code) { Kind::Lint } else { Kind::Error });
        } else if opens(line, "error") {
            // pyright explains on further lines, and `mypy --pretty` wraps. The code comes last.
            let own = std::iter::once(line).chain(later.iter().take_while(|it| !opens_any(it)));
            let code = own.enumerate().find_map(|(at, line)| Some((at, python_code(line)?)));
            let (last, code) = code.unwrap_or_default();
            let is_lint = OF_PYTHON.iter().any(|opening| code.starts_with(opening));
            kinds.extend(vec![if is_lint { Kind::Lint } else { Kind::Error }; last + 1]);
        } else {
            // `pyright --warnings` fails for these.
            kinds.push(if line.contains(" - warning: ") { Kind::Lint } else { Kind::Other });
        }
    }
    lines.into_iter().zip(kinds).collect()
}

/// Whether a checker has printed errors, and each is a lint.
pub(super) fn are_all_errors_in(output: &str) -> bool {
    let kinds = kinds_of_lines(output);
    let has = |wanted| kinds.iter().any(|(_, kind)| *kind == wanted);
    has(Kind::Lint) && !has(Kind::Error)
}

/// What a checker has printed, less the lints, which are no evidence of a kill.
pub(super) fn without(output: &str) -> String {
    let kept = kinds_of_lines(output).into_iter().filter(|(_, kind)| *kind != Kind::Lint);
    kept.map(|(line, _)| line).collect()
}

/// A TypeScript file that the compiler translates and does not check.
pub(super) fn unchecked(text: &str) -> String {
    let code = text.trim_start_matches('\u{feff}');
    let start = if code.starts_with("#!") { code.find('\n').map_or(0, |at| at + 1) } else { 0 };
    format!("{}// @ts-nocheck\n{}", &code[..start], &code[start..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_that_fails_only_for_lints_refuses_nothing() {
        let unused = "a.ts(1,10): error TS6133: 'f' is declared but its value is never read.\n";
        let wrong = "a.ts(2,3): error TS2322: no\n";
        assert!(are_all_errors_in(unused));
        assert!(are_all_errors_in(
            "a.py:3: error: Statement is unreachable  [unreachable]\nFound 1 error"
        ));
        assert!(!are_all_errors_in(&[unused, wrong].concat()) && !are_all_errors_in("Killed"));
        assert!(!are_all_errors_in("a.py:3: error: Missing return statement  [return]"));
        assert_eq!(without(&[unused, wrong].concat()), wrong);
    }

    /// The texts are those of mypy 2.5 and pyright 1.1.
    #[test]
    fn the_code_of_a_python_checker_may_be_on_a_later_line() {
        let lints = [
            "a.py:6: error: Value of type \"Coroutine[Any, Any, int]\" must be used \n\
             [unused-coroutine]\n",
            "a.py:8: error: Non-overlapping equality check (left operand type: \"int\", right\n\
             operand type: \"str\")  [comparison-overlap]\n",
            "  a.py:24:11 - error: Argument type is partially unknown\n    \
             Argument type is \"list[Unknown]\" (reportUnknownArgumentType)\n",
            "  a.py:7:5 - warning: Expression value is unused (reportUnusedExpression)\n",
        ];
        let errors = [
            "  a.py:27:12 - error: Type \"None\" is not assignable to return type \"int\"\n    \
             \"None\" is not assignable to \"int\" (reportReturnType)\n",
            "  a.py:3:1 - error: Expected expression\n",
        ];
        for lint in lints {
            assert!(are_all_errors_in(lint), "{lint}");
            for error in errors {
                assert!(!are_all_errors_in(&[error, lint].concat()), "{error}{lint}");
                assert_eq!(without(&[error, lint].concat()), error);
            }
        }
    }

    #[test]
    fn an_unchecked_file_keeps_its_first_line_for_the_system() {
        assert_eq!(unchecked("#!/bin/node\na"), "#!/bin/node\n// @ts-nocheck\na");
    }
}
