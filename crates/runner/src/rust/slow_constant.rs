//! Ends rustc at a constant that takes too long, where the project's own build would end there.
//!
//! rustc stops only if its lint is an error, and no lint is one under a cap. But a lint that is
//! capped to a warning still says where its level was set.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use cargo_metadata::diagnostic::{Diagnostic as Said, DiagnosticLevel, DiagnosticSpan};
use redden_weave::{LONG_EVALUATION, VARIANTS_MARK};

/// Makes the shim for rustc run the rest of its arguments through [`run_watched`].
pub(super) const WATCH: &str = "--redden-watch";

/// Runs this line of rustc, passes on what it says, and gives its exit code.
pub(super) fn run_watched(line: &[OsString]) -> io::Result<u8> {
    let (program, args) = line.split_first().ok_or_else(|| io::Error::other("no program"))?;
    let mut rustc =
        Command::new(program).args(args).stderr(Stdio::piped()).spawn().map_err(|error| {
            io::Error::other(format!("cannot start {}: {error}", program.display()))
        })?;
    let messages = BufReader::new(rustc.stderr.take().expect("it is piped"));
    for message in messages.split(b'\n') {
        let mut message = message?;
        if let Some(error) = as_error(&message) {
            rustc.kill()?;
            rustc.wait()?;
            io::stderr().write_all(format!("{error}\n").as_bytes())?;
            return Ok(1);
        }
        message.push(b'\n');
        io::stderr().write_all(&message)?;
    }
    let status = rustc.wait()?;
    // The status names the signal, which tells a compiler that was killed from one that refused.
    let code = status.code().ok_or_else(|| io::Error::other(format!("rustc ended by {status}")))?;
    Ok(u8::try_from(code).unwrap_or(1))
}

/// The lint's warning as an error, if the build is to end with it.
fn as_error(message: &[u8]) -> Option<String> {
    let text = str::from_utf8(message).ok().filter(|it| it.contains(LONG_EVALUATION))?;
    let mut said: Said = serde_json::from_str(text).ok()?;
    let ends_the_build = |note: &Said| is_denial(note) || names_a_variant(note);
    if said.code.as_ref()?.code != LONG_EVALUATION || !said.children.iter().any(ends_the_build) {
        return None;
    }
    said.level = DiagnosticLevel::Error;
    said.rendered = said.rendered.map(|it| it.replacen("warning", "error", 1));
    serde_json::to_string(&said).ok()
}

/// Whether this note says that the lint is denied, by default, by a flag or by an attribute.
fn is_denial(note: &Said) -> bool {
    // The note on the default shows the level after the cap. Before it, that is `deny`.
    let denials = ["on by default", "line with `-D ", "line with `-F "];
    match note.message.as_str() {
        "the lint level is defined here" => note.spans.iter().any(is_in_a_denial),
        message => denials.iter().any(|it| message.contains(it)),
    }
}

/// The woven build has no limit on time, so it must never wait for a mutant's constant.
fn names_a_variant(note: &Said) -> bool {
    note.spans.iter().flat_map(|span| &span.text).any(|line| line.text.contains(VARIANTS_MARK))
}

/// `name` is the lint's name in an attribute, which may have begun on an earlier line.
fn is_in_a_denial(name: &DiagnosticSpan) -> bool {
    let text = std::fs::read(&name.file_name).unwrap_or_default();
    let before = String::from_utf8_lossy(text.get(..name.byte_start as usize).unwrap_or_default());
    let level = before.rsplit_once('(').map_or("", |(level, _)| level.trim_end());
    level.ends_with("deny") || level.ends_with("forbid")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn is_ended(code: &str, note: &str, spans: &[Value]) -> bool {
        let note = json!({"message": note, "level": "note", "spans": spans, "children": []});
        let code = json!({ "code": code });
        let warning = json!({
            "message": "slow", "code": code, "level": "warning", "spans": [], "children": [note],
        });
        as_error(warning.to_string().as_bytes()).is_some_and(|it| it.contains(r#""level":"error""#))
    }

    fn is_ended_under(attribute: &str) -> bool {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, attribute).unwrap();
        let start = attribute.find(LONG_EVALUATION).unwrap();
        let span = json!({
            "file_name": file.path(), "byte_start": start, "byte_end": start, "line_start": 1,
            "line_end": 1, "column_start": 1, "column_end": 1, "is_primary": true, "text": [],
        });
        is_ended(LONG_EVALUATION, "the lint level is defined here", &[span])
    }

    #[test]
    fn only_a_denied_lint_ends_the_build() {
        let by_default = "`#[warn(long_running_const_eval)]` on by default";
        assert!(is_ended(LONG_EVALUATION, by_default, &[]));
        assert!(!is_ended("unconditional_panic", by_default, &[]));
        let flag =
            |it| format!("requested on the command line with `{it} long-running-const-eval`");
        assert!(is_ended(LONG_EVALUATION, &flag("-D"), &[]));
        assert!(!is_ended(LONG_EVALUATION, &flag("-W"), &[]));
        assert!(!is_ended(LONG_EVALUATION, &flag("--force-warn"), &[]));
        assert!(is_ended_under("#![forbid(unused, long_running_const_eval)]"));
        assert!(is_ended_under("#![deny(\n    unused,\n    long_running_const_eval,\n)]"));
        assert!(!is_ended_under("#[deny(unused)] #[warn(long_running_const_eval)]"));
    }
}
