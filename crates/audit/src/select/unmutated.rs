//! Tells a report of the code that got no mutant, which its score says nothing about.

use redden_model::{Report, UnmutatedCode, count};
use redden_mutators::Unmutated;

use crate::Audit;

/// Whether the user's name filters and diff cover it. Its name ends as its mutants' would.
pub(crate) fn is_selected(audit: &Audit<'_>, code: &Unmutated) -> bool {
    let Unmutated { file, lines, item, .. } = code;
    audit.selection.names.keeps(&format!("{file}:{}: in {item}", lines.start()))
        && (audit.changed_lines.as_ref()).is_none_or(|it| it.touch_lines(file, lines.clone()))
}

/// Lists it, with a note that counts it.
pub(crate) fn add_to(report: &mut Report, unmutated: &[Unmutated]) {
    let hidden = unmutated.iter().filter(|it| it.is_hidden_by_macro).count();
    let functions = unmutated.len() - hidden;
    let counted = match (functions, hidden) {
        (0, 0) => return,
        (_, 0) => count(functions, "function"),
        (0, _) => format!("{} inside macros", count(hidden, "item")),
        _ => {
            format!("{} and {} inside macros", count(functions, "function"), count(hidden, "item"))
        }
    };
    report
        .notes
        .push(format!("{counted} got no mutant; `cargo redden report` says which, and why."));
    let listed = |it: &Unmutated| UnmutatedCode {
        file: it.file.clone(),
        line: *it.lines.start(),
        item: it.item.clone(),
        reason: it.reason.clone(),
    };
    report.unmutated = unmutated.iter().map(listed).collect();
}
