//! Follows the lines of a file from the text that was judged to the text in the editor.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use serde::Serialize;
use similar::{Algorithm, DiffTag};

/// It is made anew at each key, and a rough answer for a huge change is better than a late one.
const TIME_FOR_THE_DIFF: Duration = Duration::from_millis(200);

/// As the protocol has it: both count from 0, and a character is a unit of UTF-16.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(super) struct Position {
    pub(super) line: usize,
    pub(super) character: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(super) struct Range {
    pub(super) start: Position,
    pub(super) end: Position,
}

impl Range {
    pub(super) fn at_start_of(line: usize) -> Self {
        let start = Position { line, character: 0 };
        Self { start, end: start }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept(usize),
    Edited(usize),
    Deleted,
}

/// The lines and columns that it is given count from 1, as a report's do.
pub(super) struct LineMap<'a> {
    /// Of each line that was judged.
    fates: Vec<Fate>,
    lines: Vec<&'a str>,
}

/// An editor has no byte-order mark in its text, and may have other line breaks than the file.
pub(super) fn lines_of(text: &str) -> Vec<&str> {
    text.trim_start_matches('\u{feff}').lines().collect()
}

impl<'a> LineMap<'a> {
    pub(super) fn new(judged: &str, now: &'a str) -> Self {
        let before = lines_of(judged);
        let lines = lines_of(now);
        let deadline = Some(Instant::now() + TIME_FOR_THE_DIFF);
        let mut fates = Vec::new();
        for step in
            similar::capture_diff_slices_deadline(Algorithm::Myers, &before, &lines, deadline)
        {
            let (tag, old, new) = step.as_tag_tuple();
            fates.extend((0..old.len()).map(|offset| match tag {
                DiffTag::Equal => Fate::Kept(new.start + offset),
                _ if offset < new.len() => Fate::Edited(new.start + offset),
                _ => Fate::Deleted,
            }));
        }
        Self { fates, lines }
    }

    fn fate(&self, line: usize) -> Fate {
        self.fates.get(line.wrapping_sub(1)).copied().unwrap_or(Fate::Deleted)
    }

    /// Where so many characters from a place are now, as far as the end of their line. In an edited
    /// line it is all of that line's code.
    pub(super) fn range(&self, line: usize, column: usize, length: usize) -> Option<Range> {
        let (line, first, length) = match self.fate(line) {
            Fate::Kept(now) => (now, column.saturating_sub(1), length),
            Fate::Edited(now) => (
                now,
                self.lines[now].chars().take_while(|it| it.is_whitespace()).count(),
                usize::MAX,
            ),
            Fate::Deleted => return None,
        };
        let at = |characters| {
            let character = self.lines[line].chars().take(characters).map(char::len_utf16).sum();
            Position { line, character }
        };
        Some(Range { start: at(first), end: at(first.saturating_add(length)) })
    }

    /// Whether any of these lines is edited or deleted, or a new one stands among them.
    pub(super) fn is_touched(&self, lines: RangeInclusive<usize>) -> bool {
        let Fate::Kept(first) = self.fate(*lines.start()) else { return true };
        lines.zip(first..).any(|(line, expected)| self.fate(line) != Fate::Kept(expected))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(range: Option<Range>) -> Option<(usize, usize, usize)> {
        range.map(|it| (it.start.line, it.start.character, it.end.character))
    }

    #[test]
    fn columns_count_units_of_utf_16_whatever_the_line_breaks() {
        let map = LineMap::new("\u{feff}f(\"🦀é\", a > b)\r\n", "f(\"🦀é\", a > b)\n");
        assert_eq!(place(map.range(1, 11, 1)), Some((0, 11, 12)));
        assert_eq!(place(map.range(1, 11, 99)), Some((0, 11, 15)));
        assert!(!map.is_touched(1..=1));
    }

    #[test]
    fn a_place_follows_its_line_until_that_is_deleted() {
        let map = LineMap::new("a\n  b > 1\nc\nd\ne\nf\n", "new\na\n  b > 12\nc\ne\nnew\nf\n");
        assert_eq!(place(map.range(1, 1, 1)), Some((1, 0, 1)));
        assert_eq!(place(map.range(2, 5, 1)), Some((2, 2, 8)));
        assert_eq!(place(map.range(4, 1, 1)), None);
        let touched = [1..=1, 1..=2, 3..=5, 5..=6, 6..=6].map(|lines| map.is_touched(lines));
        assert_eq!(touched, [false, true, true, true, false]);
    }
}
