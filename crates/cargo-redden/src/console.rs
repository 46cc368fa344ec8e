//! All that is printed. Results go to standard output, and progress to standard error.

use std::io::Write;

use anstyle::AnsiColor;
use redden_report::visible;

/// Prints text with colours, which are dropped where they are not wanted.
pub(crate) fn say(text: &str) {
    // A closed pipe means that the reader has seen enough.
    let _ = anstream::stdout().write_all(text.as_bytes());
}

/// Prints text byte for byte, for another program to read.
pub(crate) fn emit(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}

fn tell(label: &str, colour: AnsiColor, message: &str) {
    let style = colour.on_default().bold();
    // Indented, so that no line of a test's output can pass for a command to a CI runner.
    let message = visible(message).replace("\n::", "\n| ::").replace("##[", "## [");
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#} {message}");
}

pub(crate) fn error(message: &str) {
    tell("error:", AnsiColor::Red, message);
}

pub(crate) fn note(message: &str) {
    tell("note:", AnsiColor::Cyan, message);
}

/// A line of progress, set as cargo sets its own.
pub(crate) fn status(verb: &str, rest: &str) {
    tell(&format!("{verb:>12}"), AnsiColor::Green, rest);
}
