//! The results that test tools print: TAP, and the summaries of pytest, unittest, vitest, jest, bun
//! and node.

use redden_model::{Kill, KillCause};

use super::results::{MESSAGE_LINES, Results, kill, raised_in, without_time};

pub(super) fn read(output: &str) -> Results {
    let lines = Vec::from_iter(output.lines().map(str::trim));
    let mut results = Results::default();
    let mut jest_file = "";
    let mut last_result = 0;
    for (at, &line) in lines.iter().enumerate() {
        let earlier = &lines[last_result..at];
        let later = &lines[at + 1..];
        let named = |test: &str, told: Option<&str>| kill(test, told.unwrap_or("it failed"));
        let red = if line.contains("# TODO") || line.contains("# SKIP") {
            None
        } else if let Some(rest) = line.strip_prefix("ok ").or(line.strip_prefix("(pass) ")) {
            results.green.push(
                if line.starts_with("ok") { tap_name(rest) } else { without_time(rest) }.into(),
            );
            last_result = at;
            None
        } else if let Some(rest) = line.strip_prefix("not ok ") {
            Some(of_tap(line, rest, later))
        } else if let Some(rest) = line.strip_prefix("FAILED ").or(line.strip_prefix("ERROR ")) {
            of_pytest(rest, &lines[..at])
        } else if let Some(rest) = line.strip_prefix("FAIL: ").or(line.strip_prefix("ERROR: ")) {
            of_unittest(rest, line.starts_with("ERROR"), later)
        } else if let Some(rest) = line.strip_prefix("FAIL ").map(str::trim) {
            jest_file = without_time(rest);
            let told = later.iter().copied().find(|it| !it.is_empty() && !it.starts_with("FAIL "));
            rest.split_once(" > ").map(|(file, path)| named(&format!("{file}::{path}"), told))
        } else if !jest_file.is_empty()
            && let Some(path) = line.strip_prefix("● ")
        {
            let is_test = !["Console", "Test suite failed to run"].contains(&path);
            let told = later.iter().copied().find(|it| !it.is_empty());
            is_test.then(|| named(&format!("{jest_file}::{}", path.replace(" › ", " > ")), told))
        } else if let Some(rest) = line.strip_prefix("(fail) ") {
            last_result = at;
            Some(named(without_time(rest), raised_in(earlier.iter().copied())))
        } else {
            let timed = line.strip_prefix("✖ ").filter(|it| without_time(it) != *it);
            timed.map(|rest| named(without_time(rest), raised_in(later.iter().copied())))
        };
        results.red.extend(red);
    }
    results
}

fn tap_name(rest: &str) -> &str {
    without_time(rest.trim_start_matches(|it: char| it.is_ascii_digit() || " -".contains(it)))
}

fn of_tap(line: &str, rest: &str, later: &[&str]) -> Kill {
    let notes = later.iter().map_while(|line| line.strip_prefix('#')).take(MESSAGE_LINES);
    let red = kill(
        tap_name(rest),
        &Vec::from_iter([without_time(line)].into_iter().chain(notes)).join("\n"),
    );
    // node names the exception in the YAML that follows.
    let block = later.strip_prefix(&["---"]).unwrap_or_default();
    let mut yaml = block.iter().take_while(|it| **it != "...");
    let name = yaml.find_map(|it| it.strip_prefix("name: ")).unwrap_or_default();
    Kill { cause: kill("", name.trim_matches('\'')).cause, ..red }
}

/// `rest` is like `a.py::T::test_a - KeyError: 3`. pytest cuts the message to the width of a
/// terminal, or leaves it out, and then the test's own section among the `earlier` lines has it.
fn of_pytest(rest: &str, earlier: &[&str]) -> Option<Kill> {
    let (test, summary) = rest.split_once(" - ").unwrap_or((rest, ""));
    let title = format!(" {} ", test.split_once("::")?.1.replace("::", "."));
    if !summary.is_empty() && !summary.ends_with("...") {
        return Some(kill(test, summary));
    }
    let is_heading =
        |line: &str| line.starts_with('_') && !line.trim_matches(['_', ' ']).is_empty();
    let is_own = |line: &str| is_heading(line) && line.trim_end_matches('_').ends_with(&title);
    let section = earlier.iter().skip_while(|line| !is_own(line)).skip(1);
    let section = Vec::from_iter(section.take_while(|line| !is_heading(line)));
    // Of a chain of exceptions, the last has ended the test.
    let mut errors = section.split(|line| **line != "E" && !line.starts_with("E  "));
    let last = errors.rfind(|lines| !lines.is_empty()).map(|lines| lines[0][1..].trim());
    Some(kill(test, last.unwrap_or(if summary.is_empty() { "it failed" } else { summary })))
}

/// `rest` is like `test_a (module.Class.test_a)`; before Python 3.11 the last part is missing.
fn of_unittest(rest: &str, is_error: bool, later: &[&str]) -> Option<Kill> {
    let (name, id) = rest.split_once(" (")?;
    let id = id.split_once(')')?.0;
    if id.starts_with("unittest.loader") || !later.iter().take(3).any(|it| it.starts_with("-----"))
    {
        return None;
    }
    let test = if id.ends_with(&format!(".{name}")) { id.into() } else { format!("{id}.{name}") };
    let section = later.split(|it| it.starts_with("=====")).next()?;
    // Of a chain of exceptions, the last has ended the test.
    let last_traceback = section.rsplit(|it| it.starts_with("Traceback (")).next()?;
    let told = raised_in(last_traceback.iter().copied());
    // unittest counts a check that fails in the set-up or tear-down of a class or module as an error.
    let is_check = !is_error || told.is_some_and(|it| it.starts_with("AssertionError"));
    let cause = if is_check { KillCause::Assertion } else { KillCause::Panic };
    Some(Kill { cause, ..kill(&test, told.unwrap_or("it failed")) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tap_names_a_test_without_its_time_and_keeps_its_notes() {
        let results =
            read("ok 1 - fine in 3ms\nnot ok 2 - bad in 13ms\n# why\nnot ok 3 later # TODO\n");
        let red = vec![kill("bad", "not ok 2 - bad\n why")];
        assert_eq!(results, Results { green: vec!["fine".into()], red });
    }

    #[test]
    fn each_tool_names_its_red_test_and_tells_an_exception_from_a_check() {
        use KillCause::{Assertion, Panic};
        for (output, test, cause) in [
            ("FAILED t.py::a - assert 1 == 2", "t.py::a", Assertion),
            (
                "__ T.a __\nE   KeyError: 3\n__ b __\nE   no\nFAILED t.py::T::a - Ke...",
                "t.py::T::a",
                Panic,
            ),
            ("ERROR: a (t.T)\n-------\nTraceback\nTypeError: no", "t.T.a", Panic),
            ("FAIL: a (t.T.a) (n=1)\n-------\nAssertionError: no", "t.T.a", Assertion),
            ("ERROR: tearDownModule (t)\n-------\nAssertionError", "t.tearDownModule", Assertion),
            ("ERROR: a (t.T)\n-------\nAssertionError\nTraceback (\nKeyError: 3", "t.T.a", Panic),
            (" FAIL  t.ts > s > a\nTypeError: no", "t.ts::s > a", Panic),
            ("FAIL t.js (5.1 s)\n  ● s › a\n\n  expect(x).toBe(y)", "t.js::s > a", Assertion),
            ("RangeError: no\n(fail) s > a [0.31ms]", "s > a", Panic),
            ("not ok 1 - a\n  ---\n  name: 'TypeError'\n  ...", "a", Panic),
            ("✖ a (1.5ms)\n  AssertionError [ERR_ASSERTION]: no", "a", Assertion),
        ] {
            let reds = Vec::from_iter(read(output).red.into_iter().map(|it| (it.test, it.cause)));
            assert_eq!(reds, [(test.into(), cause)], "{output}");
        }
        assert_eq!(
            read(" FAIL  t.ts [ t.ts ]\nERROR t.py - KeyError\nERROR: no (such) thing").red,
            []
        );
    }
}
