//! Spans that lie inside one another, searched from the inside out.

use std::cmp::Reverse;

use redden_model::Span;

pub(crate) struct Nest<T> {
    /// By position, outer before inner. Of two equal spans, the one given first is the outer.
    entries: Vec<(Span, T)>,
    parents: Vec<Option<usize>>,
}

impl<T> Nest<T> {
    /// The index and content of every entry that contains `span`, innermost first.
    pub(crate) fn around(&self, span: Span) -> impl Iterator<Item = (usize, Span, &T)> {
        let before = self.entries.partition_point(|(s, _)| s.start <= span.start);
        std::iter::successors(before.checked_sub(1), |&index| self.parents[index])
            .map(|index| (index, self.entries[index].0, &self.entries[index].1))
            .filter(move |(_, outer, _)| outer.contains(span))
    }

    pub(crate) fn innermost(&self, span: Span) -> Option<&T> {
        self.around(span).next().map(|(_, _, value)| value)
    }
}

impl<T> FromIterator<(Span, T)> for Nest<T> {
    fn from_iter<I: IntoIterator<Item = (Span, T)>>(entries: I) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
        let mut open: Vec<usize> = Vec::new();
        let mut parents = Vec::with_capacity(entries.len());
        for (index, (span, _)) in entries.iter().enumerate() {
            while open.pop_if(|top| !entries[*top].0.contains(*span)).is_some() {}
            parents.push(open.last().copied());
            open.push(index);
        }
        Self { entries, parents }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_come_from_the_inside_out() {
        let spans = [(6, 8, 'd'), (0, 9, 'a'), (0, 4, 'b'), (0, 4, 'c')];
        let nest: Nest<char> = spans.iter().map(|&(s, e, v)| (Span::new(s, e), v)).collect();
        let around = |start, end| -> String {
            nest.around(Span::new(start, end)).map(|(_, _, v)| v).collect()
        };
        assert_eq!(around(0, 1), "cba");
        assert_eq!(around(3, 7), "a");
        assert_eq!(around(6, 8), "da");
        assert_eq!(around(8, 9), "a");
        assert_eq!(around(8, 10), "");
        assert_eq!(nest.innermost(Span::new(0, 1)), Some(&'c'));
    }
}
