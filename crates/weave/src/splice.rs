//! Insertions into a text that nest like brackets, and where each ends up.

use std::cmp::Reverse;

use redden_model::Span;

/// Collects insertions in any order. A labelled one can be found again in the result.
pub(crate) struct Splicer<Label> {
    pieces: Vec<Piece<Label>>,
}

struct Piece<Label> {
    order: (usize, Side),
    /// How many bytes of the original it replaces.
    replaced: usize,
    text: String,
    label: Option<Label>,
}

/// At one offset, what ends comes before what starts; inner ends first, and outer starts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    End(Reverse<usize>),
    Start(usize),
}

/// A position in the original, and how deep in the syntax tree the insertion belongs.
#[derive(Clone, Copy)]
pub(crate) struct At((usize, Side));

impl At {
    pub(crate) fn start(offset: usize, depth: usize) -> Self {
        Self((offset, Side::Start(depth)))
    }

    pub(crate) fn end(offset: usize, depth: usize) -> Self {
        Self((offset, Side::End(Reverse(depth))))
    }
}

impl<Label> Splicer<Label> {
    pub(crate) fn new() -> Self {
        Self { pieces: Vec::new() }
    }

    /// Insertions at one position keep the order in which they were made.
    pub(crate) fn insert(&mut self, at: At, text: impl Into<String>) {
        self.pieces.push(Piece { order: at.0, replaced: 0, text: text.into(), label: None });
    }

    pub(crate) fn insert_labelled(&mut self, at: At, text: impl Into<String>, label: Label) {
        self.pieces.push(Piece { order: at.0, replaced: 0, text: text.into(), label: Some(label) });
    }

    /// Nothing may be inserted inside `span`.
    pub(crate) fn replace(&mut self, span: Span, text: impl Into<String>) {
        let order = At::start(span.start, usize::MAX).0;
        let replaced = span.end - span.start;
        self.pieces.push(Piece { order, replaced, text: text.into(), label: None });
    }

    /// The new text, and the labelled insertions in it, in order.
    pub(crate) fn apply(mut self, original: &str) -> (String, Vec<(Span, Label)>) {
        self.pieces.sort_by_key(|piece| piece.order);
        let mut text = String::new();
        let mut labels = Vec::new();
        let mut copied = 0;
        for piece in self.pieces {
            text.push_str(&original[copied..piece.order.0]);
            copied = piece.order.0 + piece.replaced;
            let span = Span::new(text.len(), text.len() + piece.text.len());
            labels.extend(piece.label.map(|label| (span, label)));
            text.push_str(&piece.text);
        }
        text.push_str(&original[copied..]);
        (text, labels)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn insertions_at_one_offset_nest() {
        let mut splicer = Splicer::new();
        for (open, close, span, depth) in
            [("[", "]", 0..1, 2), ("<", ">", 1..3, 1), ("(", ")", 0..1, 1)]
        {
            splicer.insert_labelled(At::start(span.start, depth), open, depth);
            splicer.insert(At::end(span.end, depth), close);
        }
        splicer.replace(Span::new(1, 2), "--");
        let (text, labels) = splicer.apply("a+b;");
        assert_eq!(text, "([a])<--b>;");
        assert_eq!(labels, [(Span::new(0, 1), 1), (Span::new(1, 2), 2), (Span::new(5, 6), 1)]);
    }
}
