//! What the user is told of a suite that can judge nothing.

use camino::Utf8Path;
use redden_model::{Finding, Severity};

use super::results::end_of_output;
use crate::error::Error;
use crate::sandbox::{End, Ended};

/// For a command that fails with no mutant.
pub(super) fn refusal(words: &[String], ended: &Ended) -> Error {
    let command = words.join(" ");
    let said = end_of_output(&ended.output);
    let lacks_module = said.lines().count() == 1 && said.contains("No module named");
    if ended.end == End::Exit(127) || lacks_module {
        return Error::Setup(format!(
            "cannot run `{command}`: {said}Install it, or correct the [[suite]] in redden.toml."
        ));
    }
    let denials = ["Permission denied", "EACCES", "Read-only file system", "EROFS"];
    let remedy = if denials.iter().any(|denial| said.contains(denial)) {
        "Tests may write only to their copy of the project and to $TMPDIR; \
         name other folders under `writable` in redden.toml."
    } else {
        "Make it pass, then run redden again."
    };
    Error::Red(format!("`{command}` failed before any mutant was applied:\n\n{said}\n{remedy}"))
}

pub(crate) fn not_under_test(file: &Utf8Path) -> Finding {
    Finding {
        severity: Severity::Major,
        rule: "file-not-under-test".into(),
        reference: file.to_string(),
        location: file.to_string(),
        message: format!(
            "{file} is not under test: the suite stays green when the file is broken outright."
        ),
        impact: "None of its mutants is judged.".into(),
        remedy: "Test it, or make the command load it from the working folder, \
                 and not from an editable install or a build folder."
            .into(),
    }
}
