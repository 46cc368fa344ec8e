//! A loop of any kind, and the jumps that belong to it.

use syn::visit::{self, Visit};
use syn::{Block, Expr, Label};

pub(crate) struct Loop<'a> {
    pub body: &'a Block,
    label: Option<&'a Label>,
    has_condition: bool,
}

impl<'a> Loop<'a> {
    pub(crate) fn of(expr: &'a Expr) -> Option<Self> {
        let (body, label, has_condition) = match expr {
            Expr::ForLoop(it) => (&it.body, &it.label, true),
            Expr::While(it) => (&it.body, &it.label, true),
            Expr::Loop(it) => (&it.body, &it.label, false),
            _ => return None,
        };
        Some(Self { body, label: label.as_ref(), has_condition })
    }

    /// Whether a `break` with no value fits its type.
    pub(crate) fn can_end(&self) -> bool {
        self.has_condition
            || self.jumps().iter().any(|jump| matches!(jump, Expr::Break(it) if it.expr.is_none()))
    }

    pub(crate) fn jumps(&self) -> Vec<&'a Expr> {
        let mut search = Search { label: self.label, depth: 0, found: Vec::new() };
        search.visit_block(self.body);
        search.found
    }
}

struct Search<'a> {
    label: Option<&'a Label>,
    /// How many inner loops the search is in.
    depth: usize,
    found: Vec<&'a Expr>,
}

impl<'a> Visit<'a> for Search<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        if let Expr::Break(syn::ExprBreak { label, .. })
        | Expr::Continue(syn::ExprContinue { label, .. }) = expr
        {
            let is_own = label
                .as_ref()
                .map_or(self.depth == 0, |named| self.label.is_some_and(|own| own.name == *named));
            self.found.extend(is_own.then_some(expr));
        }
        let inner = usize::from(Loop::of(expr).is_some());
        self.depth += inner;
        visit::visit_expr(self, expr);
        self.depth -= inner;
    }
}
