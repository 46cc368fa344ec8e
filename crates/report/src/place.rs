//! Where mutants and findings are, as other tools want to be told.

use redden_model::{Finding, Mutant};
use serde::Serialize;

/// Both count from 1, and a column counts characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) struct Position {
    pub(crate) line: usize,
    pub(crate) column: usize,
}

/// The end is just past the last character.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Region {
    pub(crate) start: Position,
    pub(crate) end: Position,
}

impl Region {
    pub(crate) fn of(mutant: &Mutant) -> Self {
        let line = mutant.line;
        let column = mutant.column;
        let end = match mutant.original.rsplit_once('\n') {
            Some((earlier, last)) => Position {
                line: line + earlier.split('\n').count(),
                column: last.chars().count() + 1,
            },
            None => Position { line, column: column + mutant.original.chars().count() },
        };
        Self { start: Position { line, column }, end }
    }
}

/// A finding's file, if it has one, and its line, if it has one. A column is dropped.
pub(crate) fn file_and_line(finding: &Finding) -> Option<(&str, Option<usize>)> {
    fn numbered(text: &str) -> Option<(&str, usize)> {
        let (rest, number) = text.rsplit_once(':')?;
        Some((rest, number.parse().ok()?))
    }
    match numbered(&finding.location) {
        Some(last) => {
            let (file, line) = numbered(last.0).unwrap_or(last);
            Some((file, (line > 0).then_some(line)))
        }
        None if finding.location.is_empty() => None,
        None => Some((&finding.location, None)),
    }
}

/// A file of the report by its path from the repository's root, which is where GitHub starts.
pub(crate) fn in_repository(report: &redden_model::Report, file: &str) -> String {
    let mut parts = Vec::from_iter(report.repository_folder.iter().flat_map(|it| it.split('/')));
    for part in file.split('/') {
        if part != ".." || parts.pop_if(|it| *it != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}
