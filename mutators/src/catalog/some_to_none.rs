//! Loses an optional value.

use syn::Expr;

use crate::edit::{Edit, Mutator, Set};
use crate::shape;
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "some-to-none",
    set: Set::Default,
    summary: "Replaces `Some(..)` with `None`.",
    example: ("return Some(seat)", &["return None"]),
    advice: "Check the value in a case where there is one.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    match site.expr() {
        Some(call @ Expr::Call(_)) if shape::callee(call).as_deref() == Some("Some") => {
            vec![site.replace(call, "None").doubtful_if(site.is_receiver())]
        }
        _ => Vec::new(),
    }
}
