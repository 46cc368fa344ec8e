//! Deletes a unary operator.

use syn::{Expr, UnOp};

use crate::edit::{Edit, Mutator, Set};
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "unary",
    set: Set::Classic,
    summary: "Deletes a `!` or a minus sign.",
    example: ("!done", &["done"]),
    advice: "Check a result that depends on the sign or the negation.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    match site.expr() {
        Some(Expr::Unary(unary)) if matches!(unary.op, UnOp::Not(_) | UnOp::Neg(_)) => {
            vec![site.delete(&unary.op)]
        }
        _ => Vec::new(),
    }
}
