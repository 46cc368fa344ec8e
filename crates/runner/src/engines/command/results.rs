//! Reads a test command's results file, and the signs that it has judged nothing.

use redden_model::{Kill, KillCause};

use super::lints;
use crate::judge::Limit;

pub(crate) const MESSAGE_LINES: usize = 12;
/// What is printed when a suite fails, and no test has judged.
const HARNESS_SIGNS: [&str; 23] = [
    "ERROR collecting",
    "during collection",
    "ImportError",
    "ModuleNotFoundError",
    "unittest.loader._FailedTest",
    "no tests ran",
    "NO TESTS RAN",
    "Required test coverage",
    "syntax error",
    "command not found",
    "unbound variable",
    "parameter not set",
    "bad substitution",
    "Failed Suites",
    "Test suite failed to run",
    "No test files found",
    "coverage threshold",
    "does not meet global threshold",
    "ERR_MODULE_NOT_FOUND",
    // Where node compiles a module. A `SyntaxError` from anywhere else was thrown by running code.
    "at wrapSafe",
    "at internalCompileFunction",
    "at compileSourceTextModule",
    "does not provide an export named",
];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Results {
    pub(super) green: Vec<String>,
    pub(super) red: Vec<Kill>,
}

pub(crate) fn kill(test: &str, message: &str) -> Kill {
    // An exception's name opens the message, where it is not the test's own check.
    let is_raised = exception(message).is_some_and(|it| !it.contains("Assertion") && it != "Error");
    let cause = if is_raised { KillCause::Panic } else { KillCause::Assertion };
    Kill {
        test: test.into(),
        cause,
        message: message.trim().into(),
        location: String::new(),
        output: String::new(),
    }
}

pub(crate) fn limit_kill(test: &str, limit: Limit) -> Kill {
    let (cause, message) = match limit {
        Limit::Memory => (KillCause::Memory, "it passed the limit on memory"),
        Limit::Writes | Limit::Room => {
            (KillCause::Memory, "it writes far more to the disk than it does unmutated")
        }
        _ => (KillCause::Hang, "it runs far past the time that it takes unmutated"),
    };
    Kill { cause, ..kill(test, message) }
}

fn exception(line: &str) -> Option<&str> {
    let opening = line.split([':', ' ', '(']).next()?;
    (opening.ends_with("Error") || opening.ends_with("Exception")).then_some(opening)
}

/// The first of the lines that opens with an exception's name.
pub(super) fn raised_in<'a>(lines: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    lines.map(str::trim).find(|line| exception(line).is_some())
}

pub(super) fn of_junit(xml: &str) -> Option<Results> {
    let document = roxmltree::Document::parse(xml).ok()?;
    let mut results = Results::default();
    for case in document.descendants().filter(|node| node.has_tag_name("testcase")) {
        let [class, name] = ["classname", "name"].map(|it| case.attribute(it).unwrap_or_default());
        let outcome = case
            .children()
            .find(|child| ["failure", "error", "skipped"].contains(&child.tag_name().name()));
        // A file that failed to load is listed as if it were a test.
        let is_file = class == name && name.contains('.') && !name.contains(' ')
            || outcome.and_then(|it| it.attribute("message")) == Some("collection failure");
        let test = if class.is_empty() { name.to_owned() } else { format!("{class}::{name}") };
        match outcome {
            None => results.green.push(test),
            Some(outcome) if is_file || outcome.has_tag_name("skipped") => {}
            Some(outcome) => results.red.push(kill(
                &test,
                outcome.attribute("message").or(outcome.text()).unwrap_or_default(),
            )),
        }
    }
    Some(results)
}

/// Such as `TS2322`, if the text holds an error of TypeScript's compiler.
pub(super) fn typescript_code(text: &str) -> Option<&str> {
    let rest = &text[text.find("error TS")? + "error ".len()..];
    rest.split_once(':').map(|(code, _)| code).filter(|code| code[2..].parse::<u32>().is_ok())
}

/// The line in which TypeScript's compiler refuses the file of this name, for more than a lint.
pub(super) fn type_error_in<'a>(name: &str, output: &'a str, when_green: &str) -> Option<&'a str> {
    let is_about_the_file = |line: &str| {
        let place = line.split([':', '(']).next().unwrap_or_default();
        place.rsplit(['/', '\\']).next() == Some(name)
    };
    output.lines().map(str::trim).find(|line| {
        typescript_code(line).is_some()
            && is_about_the_file(line)
            && !lints::are_all_errors_in(line)
            && !when_green.contains(line)
    })
}

/// The line in which ts-jest refuses any file that a file of tests needs, for more than a lint.
pub(super) fn type_error_on_load(output: &str) -> Option<&str> {
    let failures = output.split("● Test suite failed to run").skip(1);
    let mut lines = failures.flat_map(|reason| {
        reason.lines().take_while(|line| line.trim().is_empty() || line.starts_with("    "))
    });
    lines
        .find(|line| typescript_code(line).is_some() && !lints::are_all_errors_in(line))
        .map(str::trim)
}

/// Whether TypeScript's compiler has refused anything that it takes in a green run, for more than a lint.
pub(super) fn has_type_error(output: &str, when_green: &str) -> bool {
    let errors = lints::without(output);
    errors.lines().any(|line| typescript_code(line).is_some() && !when_green.contains(line))
}

/// The line that shows that the suite died early, unless a green run prints the like too.
pub(super) fn harness_fault<'a>(output: &'a str, when_green: &str) -> Option<&'a str> {
    // Python names a file in angle brackets where running code has compiled some text.
    let is_python_source = output.contains("File \"") && !output.contains("File \"<");
    let signs = HARNESS_SIGNS.iter().chain(is_python_source.then_some(&"SyntaxError"));
    let signs = Vec::from_iter(signs.filter(|sign| !when_green.contains(**sign)));
    let errors = output.lines().filter(|it| typescript_code(it).is_some());
    let compiler =
        errors.filter(|it| !when_green.contains(it)).min_by_key(|it| lints::are_all_errors_in(it));
    let line = compiler.or_else(|| {
        let mut lines = output.lines().filter(|line| !line.trim().is_empty());
        let sign = lines.find(|line| signs.iter().any(|sign| line.contains(**sign)))?;
        // jest's sign is a heading, under which it gives the reason.
        let is_a_heading = sign.trim_start().starts_with('●');
        Some(if is_a_heading { lines.next().unwrap_or(sign) } else { sign })
    });
    line.map(|line| without_time(line.trim_matches([' ', '_', '!', '=', '⎯'])))
}

fn is_time(word: &str) -> bool {
    let number = ["ms", "sec", "s"].iter().find_map(|unit| word.strip_suffix(unit));
    number.is_some_and(|it| it.parse::<f64>().is_ok())
}

/// A line less the time at its end, as in `a in 13ms`, `a [0.31ms]` or `a (5.1 s)`.
pub(super) fn without_time(line: &str) -> &str {
    let cut = [" in ", " [", " (", " # time="].iter().filter_map(|opener| line.rsplit_once(opener));
    let mut timed = cut.filter(|(_, rest)| is_time(&rest.replace([' ', ']', ')'], "")));
    timed.next().map_or(line, |(rest, _)| rest.trim_end_matches(" #"))
}

/// The end of the output, less the lines that tell a time.
pub(crate) fn end_of_output(output: &str) -> String {
    let is_kept = |line: &&str| {
        !line.trim().is_empty()
            && !["Start at", "duration_ms", "Time: "].iter().any(|it| line.contains(it))
            && !line.split([' ', '(', ')', '[', ']', ',', '=']).any(is_time)
    };
    let lines = Vec::from_iter(output.lines().filter(is_kept));
    lines[lines.len().saturating_sub(MESSAGE_LINES)..]
        .iter()
        .map(|line| line.chars().take(300).chain(['\n']).collect::<String>())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn junit_names_tests_and_not_files_that_failed_to_load() {
        let results = of_junit(
            r#"<testsuite><testcase classname="a" name="fine"/><testcase classname="a" name="off"><skipped/></testcase>
            <testcase classname="a" name="bad"><failure message="KeyError: 3"/></testcase>
            <testcase classname="" name="b"><error message="collection failure"/></testcase></testsuite>"#,
        );
        assert_eq!(
            results,
            Some(Results {
                green: vec!["a::fine".into()],
                red: vec![kill("a::bad", "KeyError: 3")]
            })
        );
        assert_eq!(kill("", "KeyError: 3").cause, KillCause::Panic);
    }

    #[test]
    fn a_test_whose_class_is_its_name_is_no_file() {
        let xml = "<testcase classname='a b' name='a b'><failure>no</failure></testcase>";
        assert_eq!(of_junit(xml).unwrap().red, [kill("a b::a b", "no")]);
    }

    #[test]
    fn only_what_happens_before_a_test_judges_is_a_fault_of_the_harness() {
        for (output, is_fault) in [
            ("a.sh: line 4: size: unbound variable", true),
            ("a.js(2,3): error TS2322: no", true),
            ("  File \"a.py\", line 1\nSyntaxError: invalid syntax", true),
            ("  File \"<string>\", line 1\nSyntaxError: invalid syntax", false),
            ("SyntaxError: Unexpected end of JSON input\n  at JSON.parse", false),
        ] {
            assert_eq!(harness_fault(output, "").is_some(), is_fault, "{output}");
        }
    }

    #[test]
    fn the_fault_of_a_file_that_jest_cannot_run_is_the_reason_under_its_heading() {
        let output = "FAIL a.test.js\n  ● Test suite failed to run\n\n    TypeError: no\n";
        assert_eq!(harness_fault(output, ""), Some("TypeError: no"));
    }

    #[test]
    fn a_type_error_is_found_in_the_message_of_a_red_test() {
        let error = "src/a.ts:2:3 - error TS2322: no";
        let output = format!("● loads\n    src/a.ts:1:7 - error TS6133: unused\n    {error}\n");
        assert_eq!(type_error_in("a.ts", &output, ""), Some(error));
        assert_eq!(type_error_in("a.ts", &output, error), None);
        assert_eq!(type_error_in("b.ts", &output, ""), None);
    }

    #[test]
    fn a_type_error_in_a_file_of_tests_counts_only_where_it_keeps_that_from_running() {
        let error = "a.test.ts:2:3 - error TS2339: no";
        let heading = "  ● Test suite failed to run";
        assert_eq!(type_error_on_load(&format!("{heading}\n\n    {error}\n")), Some(error));
        let of_a_test = format!("{heading}\n\n    no\n\n  ● compiles\n\n    {error}\n");
        assert_eq!(type_error_on_load(&of_a_test), None);
    }

    #[test]
    fn no_time_gets_into_a_message() {
        assert_eq!(end_of_output("a\nb [0.31ms]\nc (2s)\nTime:  1.2 s\n"), "a\n");
    }
}
