//! From how a launch ended to which tests were red, and why.

use camino::Utf8Path;
use redden_model::{Kill, KillCause, Lines, Span};
use redden_project::{Project, Role};

use crate::cargo::in_project;
use crate::libtest::{self, Panic};
use crate::process::{End, Ended};
use crate::suite::{Binary, Kind};

const MESSAGE_CHARS: usize = 2000;
/// How libraries that check on a test's behalf open their panics.
const CHECKERS: [&str; 3] = ["[quickcheck] TEST FAILED. ", "Test failed: ", "snapshot assertion"];

#[derive(Debug)]
pub(crate) enum Seen {
    Green,
    /// The harness came to its summary, and names these.
    Red(Vec<Red>),
    /// It ended, or was ended, at this test. The tests after it have not run.
    Cut(Red),
    /// It ended before any test judged, for this reason.
    Unjudged(String),
}

#[derive(Debug)]
pub(crate) struct Red {
    /// Its index in the binary.
    pub(crate) test: Option<usize>,
    pub(crate) kill: Kill,
    /// Limits on steps and processor time do not depend on what else is running.
    pub(crate) is_certain: bool,
}

impl Seen {
    pub(crate) fn into_reds(self) -> Vec<Red> {
        match self {
            Self::Red(reds) => reds,
            Self::Cut(red) => vec![red],
            Self::Green | Self::Unjudged(_) => Vec::new(),
        }
    }
}

/// Gives the original's line for a file, line and column of the text that was compiled.
pub(crate) type Locate<'a> = &'a (dyn Fn(&Utf8Path, usize, usize) -> usize + Sync);

pub(crate) struct Reader<'a> {
    pub(crate) project: &'a Project,
    /// The project's root in the copy, and the launcher's temp folder.
    pub(crate) root: &'a Utf8Path,
    pub(crate) temp: &'a str,
    pub(crate) locate: Locate<'a>,
    pub(crate) keeps_output: bool,
}

impl Reader<'_> {
    pub(crate) fn read(&self, binary: &Binary, Ended { end, output, .. }: &Ended) -> Seen {
        let has_harness = matches!(binary.kind, Kind::Libtest | Kind::Doctests);
        let should_panic = binary.kind == Kind::Doctest { should_panic: true };
        let red = |name: Option<&str>,
                   printed: &str,
                   (cause, message, location): (KillCause, String, String)| Red {
            test: name.and_then(|name| binary.index_of(name)),
            kill: Kill {
                test: binary.name_of(name),
                cause,
                message: self.tidy(&message),
                location,
                output: if self.keeps_output { printed.into() } else { String::new() },
            },
            is_certain: matches!(end, End::Spinning | End::Busy),
        };
        let running = libtest::last_begun(output)
            .filter(|_| binary.kind == Kind::Libtest && !binary.traits.needs_threads);
        let cut = |cause, message: &str| {
            Seen::Cut(red(running, "", (cause, message.into(), String::new())))
        };
        match end {
            End::Unstarted(why) => Seen::Unjudged(self.tidy(why)),
            End::Exit(0) if should_panic => {
                cut(KillCause::Assertion, "it did not panic, as it should")
            }
            End::Exit(0) if binary.kind == Kind::Libtest && !libtest::is_finished(output) => {
                Seen::Unjudged(format!(
                    "{} ended its process with status 0 before any result",
                    binary.name_of(running)
                ))
            }
            End::Exit(0) => Seen::Green,
            End::Exit(_) | End::Signal(_) if should_panic => Seen::Green,
            End::Stopped => cut(KillCause::Assertion, "it was red"),
            End::Spinning | End::Busy => {
                cut(KillCause::Hang, "it runs on far past the work that it takes unmutated")
            }
            End::Waiting => {
                cut(KillCause::Hang, "it waits far past the time that it takes unmutated")
            }
            End::Deadlock => cut(KillCause::Hang, "all its threads wait for each other"),
            End::Memory => cut(KillCause::Memory, "it passed the limit on memory"),
            End::Exit(_) | End::Signal(_) => {
                let failures = if has_harness { libtest::failures(output) } else { Vec::new() };
                if !failures.is_empty()
                    && (binary.kind == Kind::Doctests || libtest::is_finished(output))
                {
                    let explain = |(name, printed)| {
                        red(Some(name), printed, self.failure(binary, Some(name), printed))
                    };
                    return Seen::Red(failures.into_iter().map(explain).collect());
                }
                match (end, crash(output)) {
                    (_, Some((cause, message))) => cut(cause, message),
                    (End::Signal(signal), _) => {
                        cut(KillCause::Crash, &format!("its process was ended by signal {signal}"))
                    }
                    (End::Exit(code), _) if has_harness => {
                        cut(KillCause::Crash, &format!("its process exited with status {code}"))
                    }
                    _ => Seen::Red(vec![red(None, output, self.failure(binary, None, output))]),
                }
            }
        }
    }

    /// The cause, message and location of one red test, from what it printed.
    fn failure(
        &self,
        binary: &Binary,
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
        let is_check = is_test || CHECKERS.iter().any(|opening| panic.message.starts_with(opening));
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
        let line = (self.locate)(&name, line, column);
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
        let line = (self.locate)(&name, panic.line, panic.column);
        let text = source.text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let indent = text.len() - text.trim_start().len();
        let is_unlike = panic.message.starts_with("assertion") && !text.contains("assert");
        panic.column <= indent.max(1)
            || text.trim().is_empty()
            || text.trim_start().starts_with("//")
            || is_unlike
    }

    /// Without what differs from run to run, and not too long.
    fn tidy(&self, message: &str) -> String {
        let message =
            message.replace(&format!("{}/", self.root), "").replace(self.root.as_str(), ".");
        message.replace(self.temp, "$TMPDIR").trim().chars().take(MESSAGE_CHARS).collect()
    }
}

fn crash(output: &str) -> Option<(KillCause, &'static str)> {
    let is_refusal =
        |line: &str| line.contains("memory allocation of ") && line.ends_with(" failed");
    if output.lines().any(is_refusal) {
        Some((KillCause::Memory, "it asked for more memory than there is"))
    } else {
        output
            .contains("fatal runtime error: stack overflow")
            .then_some((KillCause::Crash, "it overflowed its stack"))
    }
}

/// `src/a.rs - f (line 3)` is at `src/a.rs:3`.
fn doctest_location(name: &str) -> String {
    let place = name.split_once(" - ").zip(name.rsplit_once("(line "));
    place
        .map(|((file, _), (_, line))| format!("{file}:{}", line.split(')').next().unwrap_or(line)))
        .unwrap_or_default()
}
