//! Flips a boolean literal.

use syn::Lit;

use crate::edit::{Edit, Mutator, Set};
use crate::shape;
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "boolean",
    set: Set::Default,
    summary: "Flips `true` and `false`.",
    example: ("open(true)", &["open(false)"]),
    advice: "Check an outcome that this flag decides.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    match site.expr().and_then(shape::literal) {
        Some(Lit::Bool(flag)) => vec![site.replace(flag, (!flag.value).to_string())],
        _ => Vec::new(),
    }
}
