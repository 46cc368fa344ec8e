//! Comparisons whose boundary the syntax shows not to matter.

use syn::{BinOp, Block, Expr, ExprBinary, ExprIf, Stmt};

use crate::shape;
use crate::site::Site;

/// Whether the site orders two values that cannot be equal, or where a tie can go either way.
pub(crate) fn is_immaterial(site: &Site<'_>) -> bool {
    let Some(Expr::Binary(comparison)) = site.expr() else { return false };
    let sides = Sides { site, comparison };
    let is_excluded = site.scope.condition.is_some_and(|known| {
        matches!(known, Expr::Binary(it) if matches!(it.op, BinOp::Ne(_)) && sides.are(&it.left, &it.right))
    });
    shape::is_ordering(&comparison.op)
        && (is_excluded || matches!(site.parent(), Some(Expr::If(it)) if sides.agree_in(it)))
}

struct Sides<'a> {
    site: &'a Site<'a>,
    comparison: &'a ExprBinary,
}

impl Sides<'_> {
    /// In either order.
    fn are(&self, one: &Expr, other: &Expr) -> bool {
        let ExprBinary { left, right, .. } = self.comparison;
        let is = |a, b| self.site.is_same(a, left) && self.site.is_same(b, right);
        is(one, other) || is(other, one)
    }

    fn agree_in(&self, branch: &ExprIf) -> bool {
        let otherwise = branch.else_branch.as_ref().and_then(|(_, it)| match &**it {
            Expr::Block(it) => only_expression(&it.block),
            _ => None,
        });
        match (only_expression(&branch.then_branch), otherwise) {
            // `if x > most { most = x }`
            (Some(Expr::Assign(it)), None) => {
                branch.else_branch.is_none() && self.are(&it.left, &it.right)
            }
            // It puts two things in order.
            (Some(Expr::Tuple(one)), Some(Expr::Tuple(other))) => {
                let mut pairs = one.elems.iter().zip(other.elems.iter().rev());
                one.elems.len() == 2 && pairs.all(|(one, other)| self.site.is_same(one, other))
            }
            (Some(one), Some(other)) => {
                self.are(one, other) || self.is_zero_on_a_tie(one) && self.is_zero_on_a_tie(other)
            }
            _ => false,
        }
    }

    fn is_zero_on_a_tie(&self, value: &Expr) -> bool {
        match value {
            Expr::Binary(it) => matches!(it.op, BinOp::Sub(_)) && self.are(&it.left, &it.right),
            _ => shape::integer(value).is_some_and(|(value, _)| value == 0),
        }
    }
}

fn only_expression(block: &Block) -> Option<&Expr> {
    match &block.stmts[..] {
        [Stmt::Expr(only, _)] => Some(only),
        _ => None,
    }
}
