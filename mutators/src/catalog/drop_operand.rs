//! Drops one part of a compound condition.

use redden_model::Span;
use redden_syntax::expr_span;
use syn::{BinOp, Expr};

use crate::edit::{Edit, Mutator, Set};
use crate::shape;
use crate::site::Site;
use crate::tokens::brief;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "drop-operand",
    set: Set::Default,
    summary: "Drops one operand of `&&` or `||`.",
    example: ("paid && seated", &["seated", "paid"]),
    advice: "Add a case that only the dropped operand decides.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Some(Expr::Binary(both @ syn::ExprBinary { op: BinOp::And(_) | BinOp::Or(_), .. })) =
        site.expr()
    else {
        return Vec::new();
    };
    let left = expr_span(&both.left);
    let right = expr_span(&both.right);
    // In `a && b && c`, the inner node drops `a` and `b` one at a time.
    let is_chain = matches!(&*both.left, Expr::Binary(inner) if inner.op == both.op);
    let sides = [
        (&both.left, Span::new(left.start, right.start)),
        (&both.right, Span::new(left.end, right.end)),
    ];
    let kept = sides
        .into_iter()
        .skip(usize::from(is_chain))
        .filter(|(operand, _)| !shape::has_let(operand));
    kept.map(|(operand, span)| {
        site.edit(span, "").described(format!("drop operand {}", brief(site.expr_text(operand))))
    })
    .collect()
}
