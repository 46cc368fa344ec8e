//! Puts the parts of a message in the wrong order.

use redden_model::Span;
use redden_syntax::span;

use crate::edit::{Edit, Mutator, Set};
use crate::site::{Node, Site};

pub(super) const MUTATOR: Mutator = Mutator {
    name: "format-arguments",
    set: Set::Default,
    summary: "Swaps two adjacent arguments of a format string.",
    example: (r#"format!("from {from} to {to}")"#, &[r#"format!("from {to} to {from}")"#]),
    advice: "Check the whole message, with arguments that differ.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Node::Macro(call) = site.node else { return Vec::new() };
    let Some((format, at)) = call.format_string().zip(call.format) else { return Vec::new() };
    let text = site.source.text;
    let mut positional = call.arguments[at + 1..].iter().map(span);
    // Each placeholder, and for one that names nothing, the argument that it takes.
    let holes = placeholders(text, span(format)).into_iter();
    let holes: Vec<_> = holes
        .map(|hole| {
            (
                hole,
                text[hole.start + 1..].starts_with(['}', ':']).then(|| positional.next()).flatten(),
            )
        })
        .collect();
    let swap = |pair: &[(Span, Option<Span>)]| {
        let [(one, one_value), (other, other_value)] = *pair else { return None };
        let is_unlike = text[one.range()] != text[other.range()];
        let (one, other, is_doubtful) = one_value
            .zip(other_value)
            .map_or((one, other, false), |(one, other)| (one, other, is_unlike));
        let first = &text[one.range()];
        let second = &text[other.range()];
        let edit = site.edit(
            Span::new(one.start, other.end),
            [second, &text[one.end..other.start], first].concat(),
        );
        let description =
            format!("swap {} and {}", crate::tokens::brief(first), crate::tokens::brief(second));
        (first != second).then(|| edit.described(description).doubtful_if(is_doubtful))
    };
    holes.windows(2).filter_map(swap).collect()
}

/// Each `{..}` of a string literal, as it is written.
fn placeholders(text: &str, literal: Span) -> Vec<Span> {
    let mut found = Vec::new();
    let mut at = literal.start;
    while let Some(open) = text[at..literal.end].find('{').map(|offset| at + offset) {
        if text[open..].starts_with("{{") {
            at = open + 2;
            continue;
        }
        at = text[open..literal.end].find('}').map_or(literal.end, |close| open + close + 1);
        found.extend((!text[..open].ends_with("\\u")).then_some(Span::new(open, at)));
    }
    found
}
