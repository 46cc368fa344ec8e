//! Tells a report of the code that got no mutant, which its score says nothing about.

use redden_model::{Report, Table, count};
use redden_mutators::Unmutated;

use crate::Audit;

/// Whether the user's name filters and diff cover it. Its name ends as its mutants' would.
pub(crate) fn is_selected(audit: &Audit<'_>, code: &Unmutated) -> bool {
    let Unmutated { file, lines, item, .. } = code;
    audit.selection.names.keeps(&format!("{file}:{}: in {item}", lines.start()))
        && (audit.changed_lines.as_ref()).is_none_or(|it| it.touch_lines(file, lines.clone()))
}

/// A note that counts it and a table that lists it, if there is any.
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
    let row = |it: &Unmutated| {
        vec![format!("{}:{}", it.file, it.lines.start()), it.item.clone(), it.reason.clone()]
    };
    report.tables.push(Table {
        title: Table::UNMUTATED.to_owned(),
        columns: ["place", "item", "reason"].map(str::to_owned).into(),
        rows: unmutated.iter().map(row).collect(),
    });
}
