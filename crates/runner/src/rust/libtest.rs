//! Reads what Rust's test harness and its panics print.

/// Ends the line of a red test.
pub(crate) const FAILED: &str = " ... FAILED\n";
/// Follows the name of a doctest that must not compile.
pub(crate) const COMPILE_FAIL: &str = " - compile fail";
/// rustdoc passes the word after this one to its test harness.
const FOR_TESTS: &str = "--test-args";

/// The arguments of a test binary or of rustdoc, less those that change how the harness prints.
/// Only its usual, uncoloured report names each test and says which of them printed what.
pub(crate) fn with_usual_output(args: Vec<String>) -> Vec<String> {
    let mut kept = args;
    take_option(&mut kept, "--format");
    // rustdoc has a `--color` of its own, for diagnostics, and needs it no more than the tests do.
    take_option(&mut kept, "--color");
    for flag in ["-q", "--quiet", "--nocapture", "--no-capture"] {
        while let Some(at) = kept.iter().position(|arg| arg == flag) {
            take_word(&mut kept, at);
        }
    }
    kept
}

/// Takes out each `name VALUE` and `name=VALUE`, and gives the last value.
pub(crate) fn take_option(args: &mut Vec<String>, name: &str) -> Option<String> {
    let mut value = None;
    while let Some(at) = args.iter().position(|arg| arg.split('=').next() == Some(name)) {
        let (word, next) = take_word(args, at);
        if let Some((_, joined)) = word.split_once('=') {
            value = Some(joined.to_owned());
            continue;
        }
        let value_at = next + usize::from(args.get(next).is_some_and(|it| it == FOR_TESTS));
        if value_at < args.len() {
            value = Some(take_word(args, value_at).0);
        }
    }
    value
}

/// Takes out a word with the flag by which rustdoc passes it on. Also says where the next one is.
fn take_word(args: &mut Vec<String>, at: usize) -> (String, usize) {
    let word = args.remove(at);
    if at == 0 || args[at - 1] != FOR_TESTS {
        return (word, at);
    }
    args.remove(at - 1);
    (word, at - 1)
}

/// One test's line: its name, and what follows the dots.
fn progress(line: &str) -> Option<(&str, &str)> {
    let (name, result) = line.strip_prefix("test ")?.split_once(" ... ")?;
    Some((name.strip_suffix(" - should panic").unwrap_or(name), result))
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
    fn no_other_form_of_output_is_asked_for() {
        for (given, left) in [
            ("-q terse", "terse"),
            ("--test-args --quiet --test-args a", "--test-args a"),
            ("--format terse a --format=json", "a"),
            ("--test-args --format --test-args terse b", "b"),
            ("--color always --exact --color=always --nocapture a", "--exact a"),
            ("--test-args --color --test-args always --test-args a", "--test-args a"),
        ] {
            let args = given.split(' ').map(String::from).collect();
            assert_eq!(with_usual_output(args).join(" "), left);
        }
    }

    #[test]
    fn output_that_breaks_off_names_the_test_that_was_running() {
        let cut = "test a ... test result: ok\ntest m::b ... ";
        assert_eq!((last_begun(cut), is_finished(cut)), (Some("m::b"), false));
        assert!(failures(cut).is_empty());
    }
}
