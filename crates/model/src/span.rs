//! Places in a text.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Byte offsets into a file as it is on disk.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    pub fn overlaps(self, other: Span) -> bool {
        self.start < other.end && other.start < self.end
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}

/// Converts between byte offsets and lines and columns, both counted from 1.
///
/// A column counts characters, and a byte-order mark is not one of them.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let first = text.len() - text.trim_start_matches('\u{feff}').len();
        let later = text.match_indices('\n').map(|(at, _)| at + 1);
        let starts = std::iter::once(first).chain(later).collect();
        Self { text, starts }
    }

    pub fn line(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset).max(1)
    }

    pub fn column(&self, offset: usize) -> usize {
        let start = self.starts[self.line(offset) - 1].min(offset);
        self.text[start..offset].chars().count() + 1
    }

    /// The offset of a line and column, if the text has them.
    pub fn offset(&self, line: usize, column: usize) -> Option<usize> {
        let start = *self.starts.get(line.checked_sub(1)?)?;
        let (within, _) = self.text[start..].char_indices().nth(column.checked_sub(1)?)?;
        Some(start + within)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_after_the_byte_order_mark() {
        let text = "\u{feff}é+\r\nb-";
        let lines = Lines::new(text);
        for (sign, line, column) in [('é', 1, 1), ('+', 1, 2), ('b', 2, 1), ('-', 2, 2)] {
            let offset = text.find(sign).unwrap();
            assert_eq!((lines.line(offset), lines.column(offset)), (line, column));
            assert_eq!(lines.offset(line, column), Some(offset));
        }
        assert_eq!((lines.line(0), lines.column(0)), (1, 1));
        assert_eq!(lines.offset(3, 1), None);
    }

    #[test]
    fn spans_that_only_touch_do_not_overlap() {
        let span = Span::new(2, 4);
        assert!(span.overlaps(Span::new(3, 9)));
        assert!(!span.overlaps(Span::new(4, 9)) && !span.overlaps(Span::new(0, 2)));
        assert!(span.contains(span));
        assert!(!span.contains(Span::new(1, 4)) && !span.contains(Span::new(2, 5)));
    }
}
