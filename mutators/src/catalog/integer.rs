//! Changes an integer literal by one. Only a bound is tried in both directions by default.

use syn::Expr;

use crate::edit::{Edit, Mutator, Set};
use crate::shape;
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "integer",
    set: Set::Default,
    summary: "Changes an integer literal by one.",
    example: ("age < 18", &["age < 19", "age < 17"]),
    advice: "Check an exact result that depends on this number; for a bound, on both sides of it.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Some((value, literal)) = site.expr().and_then(shape::integer) else { return Vec::new() };
    let text = site.text(literal);
    let suffix = literal.suffix();
    let spell = |value: u128| match text.get(..2) {
        Some("0x") => format!("{value:#x}{suffix}"),
        Some("0b") => format!("{value:#b}{suffix}"),
        Some("0o") => format!("{value:#o}{suffix}"),
        _ => format!("{value}{suffix}"),
    };
    // One more than the greatest value of a type would wrap, and not be off by one.
    let is_greatest = [7, 8, 15, 16, 31, 32, 63, 64, 127, 128]
        .iter()
        .any(|bits| value == u128::MAX >> (128 - bits));
    let is_bound = match site.parent() {
        Some(Expr::Binary(binary)) => shape::is_ordering(&binary.op),
        parent => matches!(parent, Some(Expr::Range(_))),
    };
    let up = (!is_greatest).then(|| site.replace(literal, spell(value + 1)));
    let down = value
        .checked_sub(1)
        .map(|less| site.replace(literal, spell(less)).doubtful_if(!is_bound && !is_greatest));
    up.into_iter().chain(down).collect()
}
