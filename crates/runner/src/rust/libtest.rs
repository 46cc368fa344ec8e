//! Reads what Rust's test harness and its panics print.

/// Ends the line of a red test.
pub(crate) const FAILED: &str = " ... FAILED\n";

/// The arguments of a test binary or of rustdoc, less those that would leave the tests' names out.
pub(crate) fn without_terse_output(args: Vec<String>) -> Vec<String> {
    let mut kept = Vec::<String>::new();
    for arg in args {
        if ["-q", "--quiet", "--format=terse"].contains(&&*arg) {
            kept.pop_if(|last| last == "--test-args");
        } else if arg == "terse" && kept.iter().rev().take(2).any(|it| it == "--format") {
            kept.push("pretty".into());
        } else {
            kept.push(arg);
        }
    }
    kept
}

/// One test's line: its name, and what follows the dots.
fn progress(line: &str) -> Option<(&str, &str)> {
    let (name, result) = line.strip_prefix("test ")?.split_once(" ... ")?;
    Some((name.strip_suffix(" - should panic").unwrap_or(name), result))
}

/// The file and the line in a doctest's name, such as `src/a.rs - f (line 3)`.
pub(crate) fn doctest_place(name: &str) -> Option<(&str, usize)> {
    let ((file, _), (_, line)) = name.split_once(" - ").zip(name.rsplit_once("(line "))?;
    Some((file, line.split_once(')')?.0.parse().ok()?))
}

/// The tests whose result starts with this word.
pub(crate) fn with_result<'a>(output: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    output
        .lines()
        .filter_map(progress)
        .filter(move |(_, result)| result.starts_with(word))
        .map(|(name, _)| name)
}

/// With one thread, the test that was running when the output ended.
pub(crate) fn last_begun(output: &str) -> Option<&str> {
    output.lines().rev().find_map(progress).map(|(name, _)| name)
}

/// What was printed since the last test began.
pub(crate) fn since_last_begun(output: &str) -> &str {
    output.rfind("\ntest ").map_or(output, |at| &output[at..])
}

/// Whether the harness came to its summary.
pub(crate) fn is_finished(output: &str) -> bool {
    output.rfind("test result: ").is_some_and(|at| last_begun(&output[at..]).is_none())
}

/// Whether a green summary counts exactly one test, which passed or is ignored.
pub(crate) fn names_one_test(output: &str) -> bool {
    let counts = output.rsplit("test result: ok. ").next().unwrap_or_default();
    counts.starts_with("1 passed") || counts.starts_with("0 passed; 0 failed; 1 ignored")
}

/// Each red test of the summary, with what it printed.
pub(crate) fn failures(output: &str) -> Vec<(&str, &str)> {
    let mut failures = Vec::new();
    // rustdoc prints a summary for each group of doctests.
    for part in output.split_inclusive("\ntest result: FAILED").filter(|it| it.ends_with("FAILED"))
    {
        let Some((details, names)) = part.rsplit_once("\nfailures:\n") else { continue };
        let sections: std::collections::HashMap<_, _> = details
            .split("\n---- ")
            .filter_map(|section| section.split_once(" stdout ----\n"))
            .collect();
        let names = names.lines().map_while(|line| line.strip_prefix("    "));
        failures.extend(names.map(|name| (name, sections.get(name).copied().unwrap_or_default())));
    }
    failures.sort_unstable();
    failures
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Panic<'a> {
    pub(crate) file: &'a str,
    pub(crate) line: usize,
    pub(crate) column: usize,
    pub(crate) message: &'a str,
}

pub(crate) fn panics(printed: &str) -> Vec<Panic<'_>> {
    let read = |text| {
        let (head, rest) = str::split_once(text, '\n')?;
        let (file, line, column) = place(head.split_once(" panicked at ")?.1.strip_suffix(':')?)?;
        let ends = ["\nnote: ", "\nstack backtrace:"].iter().filter_map(|end| rest.find(end));
        Some(Panic { file, line, column, message: rest[..ends.min().unwrap_or(rest.len())].trim() })
    };
    printed.split("thread '").skip(1).filter_map(read).collect()
}

/// Reads `file:line:column`.
pub(crate) fn place(text: &str) -> Option<(&str, usize, usize)> {
    let (rest, column) = text.trim().rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':')?;
    Some((file, line.parse().ok()?, column.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    const RED: &str = "\nrunning 3 tests\ntest a ... ok\ntest b - should panic ... FAILED\ntest c ... FAILED\n\n\
        failures:\n\n---- c stdout ----\n\nthread 'c' (71) panicked at src/a b.rs:5:9:\nleft\nright\n\
        note: run with `RUST_BACKTRACE=1`\n\n---- b stdout ----\nnote: test did not panic\n\n\
        failures:\n    c\n    b\n\ntest result: FAILED. 1 passed\n";

    #[test]
    fn a_summary_gives_each_red_test_its_own_output() {
        let failures = failures(RED);
        assert_eq!(failures[0], ("b", "note: test did not panic\n"));
        let panic = Panic { file: "src/a b.rs", line: 5, column: 9, message: "left\nright" };
        assert_eq!((failures[1].0, panics(failures[1].1)), ("c", vec![panic]));
        assert_eq!(Vec::from_iter(with_result(RED, "FAILED")), ["b", "c"]);
        assert!(is_finished(RED));
    }

    #[test]
    fn terse_output_is_never_asked_for() {
        for (given, left) in [
            ("-q terse", "terse"),
            ("--test-args --quiet --test-args a", "--test-args a"),
            ("--format terse --format=terse", "--format pretty"),
            ("--test-args --format --test-args terse", "--test-args --format --test-args pretty"),
        ] {
            let args = given.split(' ').map(String::from).collect();
            assert_eq!(without_terse_output(args).join(" "), left);
        }
    }

    #[test]
    fn output_that_breaks_off_names_the_test_that_was_running() {
        let cut = "test a ... test result: ok\ntest m::b ... ";
        assert_eq!((last_begun(cut), is_finished(cut)), (Some("m::b"), false));
        assert!(failures(cut).is_empty());
    }
}
