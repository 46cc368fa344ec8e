//! Tells a type checker's lints from its errors, by the codes that it gives them. A lint never kills.

use super::results::typescript_code;

/// What is an error only under `noUnusedLocals`, `noUnusedParameters`, `allowUnreachableCode`,
/// `allowUnusedLabels`, `noFallthroughCasesInSwitch` and `noImplicitReturns`.
pub(crate) const OF_TYPESCRIPT: [&str; 11] = [
    "TS6133", "TS6138", "TS6192", "TS6196", "TS6198", "TS6199", "TS6205", "TS7027", "TS7028",
    "TS7029", "TS7030",
];

/// How mypy and pyright open the codes of what is unused, unreachable or needless.
const OF_PYTHON: [&str; 7] = [
    "[redundant-",
    "[truthy-",
    "[unreachable]",
    "[unused-ignore]",
    "(reportUnnecessary",
    "(reportUnreachable)",
    "(reportUnused",
];

fn is_error(line: &str) -> bool {
    typescript_code(line).is_some() || line.contains(": error: ") || line.contains(" - error: ")
}

pub(super) fn is_lint(line: &str) -> bool {
    let last_word = line.split_whitespace().next_back().unwrap_or_default();
    match typescript_code(line) {
        Some(code) => OF_TYPESCRIPT.contains(&code),
        None => is_error(line) && OF_PYTHON.iter().any(|code| last_word.starts_with(code)),
    }
}

/// Whether a checker has printed errors, and each is a lint.
pub(super) fn are_all_errors_in(output: &str) -> bool {
    let mut errors = output.lines().filter(|line| is_error(line)).peekable();
    errors.peek().is_some() && errors.all(is_lint)
}

/// What a checker has printed, less the lints, which are no evidence of a kill.
pub(super) fn without(output: &str) -> String {
    output.split_inclusive('\n').filter(|line| !is_lint(line)).collect()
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

    #[test]
    fn an_unchecked_file_keeps_its_first_line_for_the_system() {
        assert_eq!(unchecked("#!/bin/node\na"), "#!/bin/node\n// @ts-nocheck\na");
    }
}
