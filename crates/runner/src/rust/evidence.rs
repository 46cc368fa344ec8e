//! From how a launch ended to which tests were red, and why.

use std::cell::Cell;

use camino::Utf8Path;
use redden_model::{Kill, KillCause, Lines, Span};
use redden_project::{Project, Role};

use super::cargo::in_project;
use super::libtest::{self, Panic};
use super::line_map::LineMap;
use super::side_by_side;
use super::test_binary::{Harness, TestBinary};
use super::tracked_callers::{callee, is_in_backtrace};
use crate::doctest_name;
use crate::judge::{Limit, Red, RunOutcome};
use crate::sandbox::{End, Ended, KILLED_FROM_OUTSIDE, Launcher, SIGKILL};

const MESSAGE_CHARS: usize = 2000;

/// The cause, message and location of one red test.
type Reason = (KillCause, String, String);

pub(super) struct Reader<'a> {
    pub(super) project: &'a Project,
    /// The project's root in the copy.
    pub(super) root: &'a Utf8Path,
    pub(super) launcher: &'a Launcher,
    pub(super) lines: &'a LineMap<'a>,
    pub(super) keeps_output: bool,
    /// The package of the mutant, if one is in place.
    pub(super) mutated_package: Option<&'a str>,
    /// It sets this when it has had to guess a cause that a backtrace would show.
    pub(super) wants_backtrace: Cell<bool>,
}

impl Reader<'_> {
    pub(super) fn read(&self, binary: &TestBinary, ended: &Ended) -> RunOutcome {
        use KillCause::{Assertion, Hang, Memory};
        let should_panic = binary.harness == Harness::Doctest { should_panic: true };
        let is_libtest = binary.harness == Harness::Libtest;
        let (cause, message) = match &ended.end {
            End::Unstarted(why) => return RunOutcome::Unjudged(self.tidy(why)),
            End::Signal(SIGKILL) => return RunOutcome::Unjudged(KILLED_FROM_OUTSIDE.into()),
            End::Exit(0) if should_panic => (Assertion, "it did not panic, as it should"),
            End::Exit(0) if is_libtest && !libtest::is_finished(&ended.output) => {
                let test = binary.name_of(running(binary, ended));
                let why = format!("{test} ended its process with status 0 before any result");
                return RunOutcome::Unjudged(why);
            }
            End::Exit(0) => return RunOutcome::Green,
            End::Exit(_) | End::Signal(_) if should_panic => return RunOutcome::Green,
            End::Exit(_) | End::Signal(_) => return self.failed(binary, ended),
            End::Stopped => (Assertion, "it was red"),
            End::Exceeded(limit) => match limit {
                Limit::Early => {
                    let test = running(binary, ended).and_then(|name| binary.index_of(name));
                    return RunOutcome::SetAside(test);
                }
                Limit::Steps | Limit::Endless | Limit::Cpu => {
                    (Hang, "it runs on far past the work that it takes unmutated")
                }
                Limit::Waiting | Limit::Idle | Limit::Watching => {
                    (Hang, "it waits far past the time that it takes unmutated")
                }
                Limit::Repeats => {
                    (Hang, "an iterator goes on giving the same item, and does not change")
                }
                Limit::Deadlock => (Hang, "all its threads wait for each other"),
                Limit::Memory => (Memory, "it passed the limit on memory"),
                Limit::Writes | Limit::Room => {
                    (Memory, "it writes far more to the disk than it does unmutated")
                }
            },
        };
        // A test that was red before the limit was passed is better evidence, and has a name.
        if binary.is_side_by_side()
            && ended.end.limit() != Some(Limit::Room)
            && let Some(red) = self.failed_side_by_side(binary, ended).reds().first()
        {
            return RunOutcome::Aborted(Red { limit: None, is_certain: false, ..red.clone() });
        }
        self.aborted(binary, ended, cause, message)
    }

    /// The outcome of a launch that has ended by itself, and not with status 0.
    fn failed(&self, binary: &TestBinary, ended: &Ended) -> RunOutcome {
        let output = &ended.output;
        let explain = |name, printed| {
            self.red(binary, ended, name, printed, self.failure(binary, name, printed))
        };
        if matches!(binary.harness, Harness::SideBySide { .. }) {
            return self.failed_side_by_side(binary, ended);
        }
        let has_results = binary.harness == Harness::Doctests
            || binary.harness == Harness::Libtest && libtest::is_finished(output);
        let failures = if has_results { libtest::failures(output) } else { Vec::new() };
        if !failures.is_empty() {
            let reds = failures.into_iter().map(|(name, printed)| explain(Some(name), printed));
            return RunOutcome::Red(reds.collect());
        }
        if let Some((cause, message)) = crash(output) {
            return self.aborted(binary, ended, cause, message);
        }
        let message = match (&ended.end, binary.harness) {
            (End::Signal(signal), _) => format!("its process was ended by signal {signal}"),
            (End::Exit(code), Harness::Libtest | Harness::Doctests) => {
                format!("its process exited with status {code}")
            }
            _ => return RunOutcome::Red(vec![explain(None, output)]),
        };
        self.aborted(binary, ended, KillCause::Crash, &message)
    }

    fn failed_side_by_side(&self, binary: &TestBinary, ended: &Ended) -> RunOutcome {
        let mut reds = Vec::new();
        for failure in side_by_side::failures(&ended.output) {
            let name = Some(failure.name.as_str());
            let printed = &failure.output;
            let reason = match failure.signal {
                Some(SIGKILL) => return RunOutcome::Unjudged(KILLED_FROM_OUTSIDE.into()),
                Some(signal) if crash(printed).is_none() => {
                    let message = format!("its process was ended by signal {signal}");
                    (KillCause::Crash, message, String::new())
                }
                _ => self.failure(binary, name, printed),
            };
            reds.push(self.red(binary, ended, name, printed, reason));
        }
        if reds.is_empty() {
            let why = format!("the tests could not be run side by side: {}", ended.output);
            return RunOutcome::Unjudged(self.tidy(&why));
        }
        RunOutcome::Red(reds)
    }

    /// The outcome of a launch that was cut short, which blames the test that was running.
    fn aborted(
        &self,
        binary: &TestBinary,
        ended: &Ended,
        cause: KillCause,
        message: &str,
    ) -> RunOutcome {
        let reason = (cause, message.into(), String::new());
        let mut red = self.red(binary, ended, running(binary, ended), "", reason);
        red.is_denied = ended.end != End::Stopped
            && ended.denials.may_have_caused_red(libtest::since_last_begun(&ended.output));
        RunOutcome::Aborted(red)
    }

    fn red(
        &self,
        binary: &TestBinary,
        ended: &Ended,
        name: Option<&str>,
        printed: &str,
        reason: Reason,
    ) -> Red {
        let (cause, message, location) = reason;
        let output =
            if self.keeps_output { self.project.secrets().mask(printed) } else { String::new() };
        let test = binary.name_of(name);
        Red {
            test: name.and_then(|name| binary.index_of(name)),
            kill: Kill { test, cause, message: self.tidy(&message), location, output },
            limit: ended.end.limit(),
            is_certain: ended.end.limit().is_some_and(Limit::is_certain),
            is_denied: ended.denials.may_have_caused_red(printed)
                || ended.denials.may_have_caused_red(&message),
            refused_folders: ended.denials.folders().map(|it| self.tidy(it.as_str())).collect(),
        }
    }

    /// Why a test is red, from what it printed.
    fn failure(&self, binary: &TestBinary, name: Option<&str>, printed: &str) -> Reason {
        let own_check =
            |message: &str, location| (KillCause::Assertion, message.to_owned(), location);
        // A hook may colour a panic, and a checker its message.
        let plain = anstream::adapter::strip_str(printed).to_string();
        let printed = plain.as_str();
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
        let is_raised_in_a_test = is_test && !self.is_raised_in_a_callee(binary, panic, printed);
        let is_check = is_raised_in_a_test
            || is_called_as_a_value(panic.file)
            || self.is_in_a_package_for_tests(binary, panic.file);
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
        let end = source.text[code..].find('\n').map_or(source.text.len(), |length| code + length);
        let is_on_line = |attribute: &Span| attribute.start < end && code < attribute.end;
        let is_test = source.role == Role::Test
            || source.outline.is_test_only(Span::new(code, code))
            || source.outline.stand_in_attributes.iter().any(is_on_line);
        (format!("{name}:{line}"), is_test)
    }

    /// A function with `#[track_caller]` gives its panics the place of the call. So a place in a test
    /// may be that of a call of the code under test.
    fn is_raised_in_a_callee(&self, binary: &TestBinary, panic: &Panic<'_>, printed: &str) -> bool {
        if binary.tracked_callers.is_empty() {
            return false;
        }
        // The column is one of the text that was compiled, which is in the copy.
        let path = self.root.join(in_project(self.root, panic.file));
        let text = fs_err::read_to_string(path).unwrap_or_default();
        let place = Lines::new(&text).offset(panic.line, panic.column);
        let Some(name) = place.and_then(|at| callee(&text[at..])) else { return false };
        let files = binary.tracked_callers.files_of(name);
        if files.iter().all(|file| self.is_in_a_package_for_tests(binary, file.as_str())) {
            return false;
        }
        if !["expect", "expect_err", "unwrap", "unwrap_err"].contains(&name) {
            return true;
        }
        // A test far more likely means that of `Option` or `Result`, unless a backtrace shows otherwise.
        let is_seen = is_in_backtrace(name, printed);
        if is_seen.is_none() {
            self.wants_backtrace.set(true);
        }
        is_seen.unwrap_or(false)
    }

    /// The code under test cannot call such a package, so it has checked something for a test.
    fn is_in_a_package_for_tests(&self, binary: &TestBinary, file: &str) -> bool {
        let file = in_project(self.root, file);
        let member = self.project.sources.get(&file).map(|source| source.package.as_str());
        let tested = Vec::from_iter(self.mutated_package.into_iter().chain([&*binary.package]));
        let package = member.or_else(|| binary.dependencies.package_of(&file));
        package.is_some_and(|package| binary.dependencies.is_only_for_tests(package, &tested))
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

/// The test that was running when the launch ended, where the output can tell.
fn running<'a>(binary: &TestBinary, ended: &'a Ended) -> Option<&'a str> {
    let is_one_by_one = binary.harness == Harness::Libtest && !binary.facts.needs_threads;
    if is_one_by_one { libtest::last_begun(&ended.output) } else { None }
}

/// A `#[track_caller]` function that is passed as a value, as in `unwrap_or_else(Failed::panic)`,
/// reports this file. Only helpers of tests are written so.
fn is_called_as_a_value(file: &str) -> bool {
    file.replace('\\', "/").ends_with("library/core/src/ops/function.rs")
}

/// Whether Rust's own message about an overflow is among what was printed.
pub(super) fn tells_of_overflow(output: &str) -> bool {
    output.contains("fatal runtime error: stack overflow")
        || output.contains("has overflowed its stack")
}

fn crash(output: &str) -> Option<(KillCause, &'static str)> {
    let is_refusal =
        |line: &str| line.contains("memory allocation of ") && line.ends_with(" failed");
    if output.lines().any(is_refusal) {
        Some((KillCause::Memory, "it asked for more memory than there is"))
    } else {
        tells_of_overflow(output).then_some((KillCause::Crash, "it overflowed its stack"))
    }
}

/// `src/a.rs - f (line 3)` is at `src/a.rs:3`.
fn doctest_location(name: &str) -> String {
    doctest_name::place(name).map(|(file, line)| format!("{file}:{line}")).unwrap_or_default()
}
