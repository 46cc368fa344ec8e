//! Makes a pattern match less.

use redden_model::Span;
use redden_syntax::span;
use syn::Pat;

use crate::edit::{Edit, Mutator, Set};
use crate::site::{Node, Site};
use crate::tokens::brief;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "drop-alternative",
    set: Set::Default,
    summary: "Drops one alternative of an or-pattern.",
    example: ("matches!(day, Sat | Sun)", &["matches!(day, Sun)", "matches!(day, Sat)"]),
    advice: "Pass a value that only this alternative matches.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Node::Refutable(Pat::Or(choice)) = site.node else { return Vec::new() };
    let cases: Vec<Span> = choice.cases.iter().map(span).collect();
    let drop = |(index, case): (usize, &Span)| {
        let with_bar = match cases.get(index + 1) {
            Some(next) => Span::new(case.start, next.start),
            None => Span::new(cases[index.checked_sub(1)?].end, case.end),
        };
        Some(
            site.edit(with_bar, "")
                .described(format!("drop alternative {}", brief(&site.source.text[case.range()]))),
        )
    };
    cases.iter().enumerate().filter_map(drop).collect()
}
