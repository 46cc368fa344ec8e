//! Reads a test command's results: JUnit, TAP, or what the common runners print.

use redden_model::{Kill, KillCause};

const MESSAGE_LINES: usize = 12;
/// What is printed when a suite dies before any test has judged.
const HARNESS_SIGNS: [&str; 11] = [
    "ERROR collecting",
    "during collection",
    "ImportError",
    "ModuleNotFoundError",
    "SyntaxError",
    "syntax error",
    "command not found",
    "Failed Suites",
    "Test suite failed to run",
    "ERR_MODULE_NOT_FOUND",
    "unittest.loader._FailedTest",
];

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Results {
    pub(super) green: Vec<String>,
    pub(super) red: Vec<Kill>,
}

pub(super) fn kill(test: &str, message: &str) -> Kill {
    // An exception's name opens the message, where it is not the test's own check.
    let opening = message.split([':', ' ', '(']).next().unwrap_or_default();
    let is_raised = (opening.ends_with("Error") || opening.ends_with("Exception"))
        && !opening.contains("Assertion")
        && opening != "Error";
    let cause = if is_raised { KillCause::Panic } else { KillCause::Assertion };
    Kill {
        test: test.into(),
        cause,
        message: message.trim().into(),
        location: String::new(),
        output: String::new(),
    }
}

pub(super) fn of_junit(xml: &str) -> Option<Results> {
    let (document, mut results) = (roxmltree::Document::parse(xml).ok()?, Results::default());
    for case in document.descendants().filter(|node| node.has_tag_name("testcase")) {
        let [class, name] = ["classname", "name"].map(|it| case.attribute(it).unwrap_or_default());
        let outcome = case
            .children()
            .find(|child| ["failure", "error", "skipped"].contains(&child.tag_name().name()));
        // A file that failed to load is listed as if it were a test.
        let is_file = class == name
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

pub(super) fn of_output(output: &str) -> Results {
    let (lines, mut results) = (Vec::from_iter(output.lines().map(str::trim)), Results::default());
    let tap_name = |rest: &str| {
        rest.trim_start_matches(|it: char| it.is_ascii_digit() || " -".contains(it)).to_owned()
    };
    for (at, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| !line.contains("# TODO") && !line.contains("# SKIP"))
    {
        if let Some(rest) = line.strip_prefix("ok ") {
            results.green.push(tap_name(rest));
        } else if let Some(rest) = line.strip_prefix("not ok ") {
            let notes =
                lines[at + 1..].iter().map_while(|line| line.strip_prefix('#')).take(MESSAGE_LINES);
            results.red.push(kill(
                &tap_name(rest),
                &Vec::from_iter([*line].into_iter().chain(notes)).join("\n"),
            ));
        } else if let Some(rest) = line.strip_prefix("FAILED ").filter(|rest| rest.contains("::")) {
            let (test, message) = rest.split_once(" - ").unwrap_or((rest, "it failed"));
            results.red.push(kill(test, message));
        }
    }
    results
}

/// The line that shows that the suite died early, unless a green run prints the like too.
pub(super) fn harness_fault<'a>(output: &'a str, when_green: &str) -> Option<&'a str> {
    let signs = Vec::from_iter(HARNESS_SIGNS.iter().filter(|sign| !when_green.contains(**sign)));
    output
        .lines()
        .find(|line| signs.iter().any(|sign| line.contains(**sign)))
        .map(|line| line.trim_matches([' ', '_', '!', '⎯']))
}

/// The end of the output, less the lines that tell a time.
pub(super) fn end_of_output(output: &str) -> String {
    let is_time = |word: &str| {
        word.strip_suffix("ms")
            .or(word.strip_suffix('s'))
            .is_some_and(|it| it.parse::<f64>().is_ok())
    };
    let is_kept = |line: &&str| {
        !line.trim().is_empty()
            && !line.contains("Start at")
            && !line.split([' ', '(', ')', ',']).any(is_time)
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
    fn tap_names_a_test_and_keeps_its_notes() {
        let results = of_output("ok 1 - fine\nnot ok 2 - bad\n# why\nnot ok 3 later # TODO\n");
        assert_eq!(
            results,
            Results { green: vec!["fine".into()], red: vec![kill("bad", "not ok 2 - bad\n why")] }
        );
    }
}
