//! Swaps two guards: a survivor means that no test says which comes first.

use redden_syntax::span;
use syn::{BinOp, Expr, Stmt};

use crate::edit::{Edit, Mutator, Set};
use crate::guard;
use crate::site::{Node, Site, between};
use crate::tokens::brief;

pub(super) const MUTATOR: Mutator = Mutator {
    name: crate::SWAP_GUARDS,
    set: Set::Default,
    summary: "Swaps two adjacent guards.",
    example: (
        "if full { return Err(Full); } if known { return Err(Twice); }",
        &["if known { return Err(Twice); } if full { return Err(Full); }"],
    ),
    advice: "Pass input that trips both guards, and check which error wins.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Node::Statement(first, Some(second)) = site.node else { return Vec::new() };
    let Some(conditions) = guard::condition(first).zip(guard::condition(second)) else {
        return Vec::new();
    };
    let is_doubtful = match (first, second) {
        (Stmt::Expr(Expr::If(one), _), Stmt::Expr(Expr::If(other), _)) => {
            site.is_same(&one.then_branch, &other.then_branch)
                || exclude_each_other(site, &one.cond, &other.cond)
        }
        // Two assertions panic in either order.
        _ => [first, second].iter().all(|guard| site.text(guard).starts_with("assert")),
    };
    let text = site.source.text;
    let swapped =
        [site.text(second), &text[span(first).end..span(second).start], site.text(first)].concat();
    let [one, other] =
        [conditions.0, conditions.1].map(|condition| brief(&text[condition.range()]));
    vec![
        site.edit(between(first, second), swapped)
            .described(format!("swap guards {one} and {other}"))
            .doubtful_if(is_doubtful),
    ]
}

/// They compare one thing for equality with two others, or the same two things both ways.
fn exclude_each_other(site: &Site<'_>, one: &Expr, other: &Expr) -> bool {
    let (Expr::Binary(one), Expr::Binary(other)) = (one, other) else { return false };
    site.is_same(&one.left, &other.left)
        && matches!(
            (one.op, other.op),
            (BinOp::Eq(_), BinOp::Eq(_))
                | (BinOp::Lt(_), BinOp::Gt(_))
                | (BinOp::Gt(_), BinOp::Lt(_))
        )
}
