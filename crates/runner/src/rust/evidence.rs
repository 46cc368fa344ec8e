//! From how a launch ended to which tests were red, and why.

use camino::Utf8Path;
use redden_model::{Kill, KillCause, Lines, Span};
use redden_project::{Project, Role};

use super::cargo::in_project;
use super::libtest::{self, Panic};
use super::line_map::LineMap;
use super::test_binary::{Harness, TestBinary};
use crate::judge::{Limit, Red, RunOutcome};
use crate::sandbox::{End, Ended, KILLED_FROM_OUTSIDE, Launcher, SIGKILL};

const MESSAGE_CHARS: usize = 2000;
/// How libraries that check on a test's behalf open their panics.
const CHECKERS: [&str; 3] = ["[quickcheck] TEST FAILED. ", "Test failed: ", "snapshot assertion"];

pub(super) struct Reader<'a> {
    pub(super) project: &'a Project,
    /// The project's root in the copy.
    pub(super) root: &'a Utf8Path,
    pub(super) launcher: &'a Launcher,
    pub(super) lines: &'a LineMap<'a>,
    pub(super) keeps_output: bool,
}

impl Reader<'_> {
    pub(super) fn read(
        &self,
        binary: &TestBinary,
        Ended { end, output, .. }: &Ended,
    ) -> RunOutcome {
        let has_harness = matches!(binary.harness, Harness::Libtest | Harness::Doctests);
        let should_panic = binary.harness == Harness::Doctest { should_panic: true };
        let red = |name: Option<&str>,
                   printed: &str,
                   (cause, message, location): (KillCause, String, String)| Red {
            test: name.and_then(|name| binary.index_of(name)),
            kill: Kill {
                test: binary.name_of(name),
                cause,
                message: self.tidy(&message),
                location,
                output: if self.keeps_output {
                    self.project.secrets().mask(printed)
                } else {
                    String::new()
                },
            },
            limit: end.limit(),
            is_certain: matches!(end, End::Exceeded(Limit::Steps | Limit::Cpu)),
            is_denied: self.launcher.may_have_denied(printed)
                || self.launcher.may_have_denied(&message),
        };
        let running = libtest::last_begun(output)
            .filter(|_| binary.harness == Harness::Libtest && !binary.facts.needs_threads);
        let aborted = |cause, message: &str| {
            RunOutcome::Aborted(Red {
                is_denied: *end != End::Stopped
                    && self.launcher.may_have_denied(libtest::since_last_begun(output)),
                ..red(running, "", (cause, message.into(), String::new()))
            })
        };
        match end {
            End::Unstarted(why) => RunOutcome::Unjudged(self.tidy(why)),
            End::Signal(SIGKILL) => RunOutcome::Unjudged(KILLED_FROM_OUTSIDE.into()),
            End::Exit(0) if should_panic => {
                aborted(KillCause::Assertion, "it did not panic, as it should")
            }
            End::Exit(0) if binary.harness == Harness::Libtest && !libtest::is_finished(output) => {
                RunOutcome::Unjudged(format!(
                    "{} ended its process with status 0 before any result",
                    binary.name_of(running)
                ))
            }
            End::Exit(0) => RunOutcome::Green,
            End::Exit(_) | End::Signal(_) if should_panic => RunOutcome::Green,
            End::Stopped => aborted(KillCause::Assertion, "it was red"),
            End::Exceeded(Limit::Steps | Limit::Cpu) => {
                aborted(KillCause::Hang, "it runs on far past the work that it takes unmutated")
            }
            End::Exceeded(Limit::Early) => {
                RunOutcome::SetAside(running.and_then(|name| binary.index_of(name)))
            }
            End::Exceeded(Limit::Waiting) => {
                aborted(KillCause::Hang, "it waits far past the time that it takes unmutated")
            }
            End::Exceeded(Limit::Deadlock) => {
                aborted(KillCause::Hang, "all its threads wait for each other")
            }
            End::Exceeded(Limit::Memory) => {
                aborted(KillCause::Memory, "it passed the limit on memory")
            }
            End::Exceeded(Limit::Writes | Limit::Room) => {
                aborted(KillCause::Memory, "it writes far more to the disk than it does unmutated")
            }
            End::Exit(_) | End::Signal(_) => {
                let failures = if has_harness { libtest::failures(output) } else { Vec::new() };
                if !failures.is_empty()
                    && (binary.harness == Harness::Doctests || libtest::is_finished(output))
                {
                    let explain = |(name, printed)| {
                        red(Some(name), printed, self.failure(binary, Some(name), printed))
                    };
                    return RunOutcome::Red(failures.into_iter().map(explain).collect());
                }
                match (end, crash(output)) {
                    (_, Some((cause, message))) => aborted(cause, message),
                    (End::Signal(signal), _) => aborted(
                        KillCause::Crash,
                        &format!("its process was ended by signal {signal}"),
                    ),
                    (End::Exit(code), _) if has_harness => {
                        aborted(KillCause::Crash, &format!("its process exited with status {code}"))
                    }
                    _ => {
                        RunOutcome::Red(vec![red(None, output, self.failure(binary, None, output))])
                    }
                }
            }
        }
    }

    /// The cause, message and location of one red test, from what it printed.
    fn failure(
        &self,
        binary: &TestBinary,
        name: Option<&str>,
        printed: &str,
    ) -> (KillCause, String, String) {
        let own_check =
            |message: &str, location| (KillCause::Assertion, message.to_owned(), location);
        if let Some((_, rest)) = printed.split_once("note: test did not panic as expected") {
            let place =
                rest.strip_prefix(" at ").and_then(|rest| libtest::place(rest.lines().next()?));
            let location = place.map(|(file, line, column)| self.location(file, line, column).0);
            return own_check("it did not panic, as it should", location.unwrap_or_default());
        }
        if let Some((cause, message)) = crash(printed) {
            return (cause, message.into(), String::new());
        }
        let panics = libtest::panics(printed);
        let is_ours = |panic: &&Panic<'_>| {
            self.project.sources.contains_key(&in_project(self.root, panic.file))
        };
        let Some(panic) = panics.iter().rfind(is_ours).or(panics.last()) else {
            let said = printed.rfind("Error: ").map_or(printed, |at| &printed[at..]).trim();
            return own_check(
                if said.is_empty() { "it failed, and printed nothing" } else { said },
                String::new(),
            );
        };
        let (location, is_test) = self.location(panic.file, panic.line, panic.column);
        if let Some((_, rest)) = printed.split_once("note: panic did not contain expected string") {
            return own_check(&format!("it panicked with another message{rest}"), location);
        }
        if binary.is_doc() && (panic.file.contains("doctest_") || self.is_outside_code(panic)) {
            // rustdoc counts the lines of its own wrapping, so the doctest's start is the truer place.
            return own_check(panic.message, doctest_location(binary.name_of(name).as_str()));
        }
        let is_check = is_test
            || is_called_as_a_value(panic.file)
            || CHECKERS.iter().any(|opening| panic.message.starts_with(opening));
        (
            if is_check { KillCause::Assertion } else { KillCause::Panic },
            panic.message.into(),
            location,
        )
    }

    /// `file:line`, and whether that is test code.
    fn location(&self, file: &str, line: usize, column: usize) -> (String, bool) {
        let name = in_project(self.root, file);
        let Some(source) = self.project.sources.get(&name) else {
            let within = |marker, parts| {
                file.split_once(marker)
                    .and_then(|(_, rest): (_, &str)| rest.splitn(parts, '/').last())
            };
            let short = within("/registry/src/", 2)
                .or(within("/rustc/", 2))
                .or(within("/git/checkouts/", 1));
            let short = short.or(within("/rustlib/src/rust/", 1)).or(within("/out/", 1));
            return (format!("{}:{line}", short.unwrap_or(name.as_str())), false);
        };
        let line = self.lines.original_line(&name, line, column);
        let start = Lines::new(&source.text).offset(line, 1).unwrap_or(0);
        let code = source.text.len() - source.text[start..].trim_start().len();
        let is_test =
            source.role == Role::Test || source.outline.is_test_only(Span::new(code, code));
        (format!("{name}:{line}"), is_test)
    }

    /// A doctest's panic bears the name of the documented file, with a line and column of its own.
    fn is_outside_code(&self, panic: &Panic<'_>) -> bool {
        let name = in_project(self.root, panic.file);
        let Some(source) = self.project.sources.get(&name) else {
            return !panic.file.ends_with(".rs");
        };
        let line = self.lines.original_line(&name, panic.line, panic.column);
        let text = source.text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let indent = text.len() - text.trim_start().len();
        let is_unlike = panic.message.starts_with("assertion") && !text.contains("assert");
        panic.column <= indent.max(1)
            || text.trim().is_empty()
            || text.trim_start().starts_with("//")
            || is_unlike
    }

    /// Without secrets and what differs from run to run, and not too long.
    fn tidy(&self, message: &str) -> String {
        let message =
            message.replace(&format!("{}/", self.root), "").replace(self.root.as_str(), ".");
        let message = message.replace(&self.launcher.temp, "$TMPDIR");
        self.project.secrets().mask(&message).trim().chars().take(MESSAGE_CHARS).collect()
    }
}

/// A `#[track_caller]` function that is passed as a value, as in `unwrap_or_else(Failed::panic)`,
/// reports this file. Only helpers of tests are written so.
fn is_called_as_a_value(file: &str) -> bool {
    file.replace('\\', "/").ends_with("library/core/src/ops/function.rs")
}

pub(crate) fn has_overflowed(output: &str) -> bool {
    output.contains("fatal runtime error: stack overflow")
        || output.contains("has overflowed its stack")
}

fn crash(output: &str) -> Option<(KillCause, &'static str)> {
    let is_refusal =
        |line: &str| line.contains("memory allocation of ") && line.ends_with(" failed");
    if output.lines().any(is_refusal) {
        Some((KillCause::Memory, "it asked for more memory than there is"))
    } else {
        has_overflowed(output).then_some((KillCause::Crash, "it overflowed its stack"))
    }
}

/// `src/a.rs - f (line 3)` is at `src/a.rs:3`.
fn doctest_location(name: &str) -> String {
    libtest::doctest_place(name).map(|(file, line)| format!("{file}:{line}")).unwrap_or_default()
}
