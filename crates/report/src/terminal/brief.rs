//! What `verify` prints when it ends. It is read after each change, so it has to fit on a screen.

use redden_model::{Report, count};

use super::{BOLD, DIM, Screen, ending, finding, table};
use crate::diagnosis::Evidence;
use crate::headline::Headline;
use crate::text::one_line;

/// With the two lines that the command prints before it, that is 30.
const MOST_LINES: usize = 28;
/// The line that says what is left out, and the empty one after it.
const LINES_FOR_THE_REST: usize = 2;

/// The worst findings come first, since they say what to do. Tables get the room that is left.
pub fn brief_screen(report: &Report) -> Screen {
    let headline = Headline::of(&Evidence::of(report));
    let ending = ending(&headline);
    let mut blocks = Vec::from_iter(headline.lead.iter().map(|it| format!("{BOLD}{it}{BOLD:#}\n")));
    let height = |block: &String| block.lines().count() + 1;
    let taken = blocks.iter().map(height).sum::<usize>() + ending.lines().count();
    let mut room = MOST_LINES.saturating_sub(taken + LINES_FOR_THE_REST);
    let mut left_out = Vec::new();
    for (at, finding) in report.findings.iter().enumerate() {
        let block = finding::render(finding);
        if at > 0 && height(&block) > room {
            left_out.push(count(report.findings.len() - at, "more finding"));
            room = 0;
            break;
        }
        room = room.saturating_sub(height(&block));
        blocks.push(block);
    }
    for table in &report.tables {
        let block = table::render(table);
        if let Some(rest) = room.checked_sub(height(&block)) {
            room = rest;
            blocks.push(block);
        } else {
            left_out.push(format!("\"{}\"", one_line(&table.title)));
        }
    }
    if !left_out.is_empty() {
        let rest = left_out.join(", ");
        blocks.push(format!("{DIM}The page and `cargo redden report` also have {rest}.{DIM:#}\n"));
    }
    Screen { blocks, ending }
}

#[cfg(test)]
mod tests {
    use redden_model::{Finding, Gate, Severity, Table};

    use super::*;

    fn printed(findings: usize, rows: usize) -> String {
        let finding = |number| Finding {
            severity: Severity::Major,
            rule: "rule".into(),
            reference: format!("function{number}"),
            location: "a.rs:1".into(),
            message: "Wrong.".into(),
            impact: "Bad.".into(),
            remedy: "Mend it.".into(),
        };
        let rows = vec![vec!["row".into()]; rows];
        let report = Report {
            gate: Some(Gate::Warn),
            lead: Some("It is not tested.".into()),
            findings: (0..findings).map(finding).collect(),
            tables: vec![Table { title: "Callers".into(), columns: vec!["name".into()], rows }],
            ..Report::default()
        };
        brief_screen(&report).to_string()
    }

    #[test]
    fn it_fits_however_much_there_is_and_names_what_it_leaves_out() {
        for (findings, rows) in [(0, 1), (0, 20), (1, 12), (3, 1), (4, 1), (50, 200)] {
            assert!(printed(findings, rows).lines().count() <= MOST_LINES, "{findings} {rows}");
        }
        assert!(printed(50, 200).contains("also have 47 more findings, \"Callers\"."));
        let short = printed(1, 1);
        assert!(short.find("function0").unwrap() < short.find("| row").unwrap());
        assert!(!short.contains("also have"));
    }
}
