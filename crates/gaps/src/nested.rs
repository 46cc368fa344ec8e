//! Pieces of a text that lie inside each other or apart.

use std::cmp::Reverse;

use redden_model::Span;

pub(crate) struct Nested<T> {
    /// Outer ones first.
    pub(crate) all: Vec<T>,
    spans: Vec<Span>,
    parents: Vec<Option<usize>>,
}

impl<T> Default for Nested<T> {
    fn default() -> Self {
        Self { all: Vec::new(), spans: Vec::new(), parents: Vec::new() }
    }
}

impl<T> Nested<T> {
    pub(crate) fn new(mut all: Vec<T>, span: impl Fn(&T) -> Span) -> Self {
        all.sort_by_key(|it| (span(it).start, Reverse(span(it).end)));
        let spans = Vec::from_iter(all.iter().map(span));
        let mut parents = Vec::new();
        let mut open = Vec::<usize>::new();
        for (at, &span) in spans.iter().enumerate() {
            while open.pop_if(|outer| !spans[*outer].contains(span)).is_some() {}
            parents.push(open.last().copied());
            open.push(at);
        }
        Self { all, spans, parents }
    }

    pub(crate) fn parent(&self, at: usize) -> Option<usize> {
        self.parents[at]
    }

    /// This one, and then those round it.
    pub(crate) fn outwards(&self, at: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(at, |&at| self.parents[at])
    }

    pub(crate) fn innermost(&self, inner: Span) -> Option<usize> {
        let last = self.spans.partition_point(|it| it.start <= inner.start).checked_sub(1);
        self.outwards(last).find(|&at| self.spans[at].contains(inner))
    }
}
