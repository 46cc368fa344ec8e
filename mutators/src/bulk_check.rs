//! Parses many edits of one long piece together.
//!
//! A piece is parsed again for each of its edits, so a chain of thousands of operators would cost
//! the square of its length. Edits that parse together are taken to parse alone. If one does not,
//! the compiler refuses it later.

use std::collections::{HashMap, HashSet};

use redden_model::Span;

use crate::edit::Edit;
use crate::precheck::{Grammar, Pieces};

/// Up to so many bytes of parsing, each edit of a piece is checked by itself.
const CHEAP_BYTES: usize = 1 << 16;

/// An edit, and its index among all.
type Numbered<'a> = (usize, &'a Edit);

/// The indices of the edits that need no check of their own.
pub(crate) fn sound_edits<'a>(
    pieces: &Pieces<'_>,
    edits: impl Iterator<Item = &'a Edit>,
) -> HashSet<usize> {
    let mut by_piece = HashMap::<(Span, Grammar), Vec<Numbered<'a>>>::new();
    // A line comment would hide the edits after it.
    for (index, edit) in edits.enumerate().filter(|(_, it)| !it.replacement.contains("//")) {
        if let Some(piece) = pieces.around(edit.span).next() {
            by_piece.entry(piece).or_default().push((index, edit));
        }
    }
    let mut sound = HashSet::new();
    for ((piece, grammar), edits) in by_piece {
        if piece.range().len() * edits.len() > CHEAP_BYTES {
            for layer in layers(edits) {
                bisect(pieces, piece, grammar, &layer, &mut sound);
            }
        }
    }
    sound
}

/// Lists of edits, by position, in each of which no two touch.
fn layers(mut edits: Vec<Numbered<'_>>) -> Vec<Vec<Numbered<'_>>> {
    edits.sort_by_key(|(_, edit)| edit.span.start);
    let mut layers: Vec<Vec<Numbered<'_>>> = Vec::new();
    for (index, edit) in edits {
        let has_room = |layer: &&mut Vec<Numbered<'_>>| {
            layer.last().is_some_and(|(_, last)| last.span.end < edit.span.start)
        };
        match layers.iter_mut().find(has_room) {
            Some(layer) => layer.push((index, edit)),
            None => layers.push(vec![(index, edit)]),
        }
    }
    layers
}

fn bisect(
    pieces: &Pieces<'_>,
    piece: Span,
    grammar: Grammar,
    edits: &[Numbered<'_>],
    sound: &mut HashSet<usize>,
) {
    if edits.len() < 2 {
        return;
    }
    let mut text = String::new();
    let mut copied = piece.start;
    for (_, edit) in edits {
        text += &pieces.text[copied..edit.span.start];
        text += &edit.replacement;
        copied = edit.span.end;
    }
    text += &pieces.text[copied..piece.end];
    if pieces.edition.is_none_or(|edition| grammar.check(&text, edition).is_ok()) {
        sound.extend(edits.iter().map(|(index, _)| index));
    } else {
        let (first, second) = edits.split_at(edits.len() / 2);
        bisect(pieces, piece, grammar, first, sound);
        bisect(pieces, piece, grammar, second, sound);
    }
}

#[cfg(test)]
mod tests {
    use redden_syntax::{Edition, on_big_stack};

    use super::*;

    /// The indices that are left to check, of edits that replace each `+` of a chain.
    fn unchecked(links: usize, replacement: fn(usize) -> &'static str) -> Vec<usize> {
        let text = format!("n{}", " + 1".repeat(links));
        let nest = [(Span::new(0, text.len()), Grammar::Element)].into_iter().collect();
        let pieces = Pieces { text: &text, edition: Some(Edition::E2021), nest };
        let edit = |link: usize| {
            Edit::replace(&text, Span::new(4 * link + 2, 4 * link + 3), replacement(link))
        };
        let edits = Vec::from_iter((0..links).map(edit));
        let sound = on_big_stack(|| sound_edits(&pieces, edits.iter()));
        (0..links).filter(|index| !sound.contains(index)).collect()
    }

    #[test]
    fn a_long_piece_is_checked_at_once_and_a_short_one_is_not() {
        assert_eq!(unchecked(256, |_| "-"), [0; 0]);
        assert_eq!(unchecked(3, |_| "-"), [0, 1, 2]);
    }

    #[test]
    fn an_edit_that_does_not_parse_is_left_to_check() {
        assert_eq!(unchecked(256, |link| if link == 100 { "+ +" } else { "*" }), [100, 101]);
        assert_eq!(unchecked(256, |link| if link == 100 { "+ 1 //" } else { "*" }), [100]);
    }

    #[test]
    fn edits_that_touch_are_in_separate_layers() {
        let edits = [(2, 3), (0, 1), (0, 2), (3, 4), (4, 5)]
            .map(|(start, end)| Edit::replace("abcde", Span::new(start, end), ""));
        let layers = layers(edits.iter().enumerate().collect());
        let indices = |layer: &Vec<Numbered<'_>>| Vec::from_iter(layer.iter().map(|it| it.0));
        assert_eq!(Vec::from_iter(layers.iter().map(indices)), [vec![1, 0, 4], vec![2, 3]]);
    }
}
