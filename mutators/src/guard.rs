//! Guards: statements that leave early unless their check holds.

use redden_model::Span;
use redden_syntax::span;
use syn::{Expr, ExprIf, Stmt};

use crate::macros::MacroCall;
use crate::shape;

/// A call with `?` is taken for a guard if its name has one of these words.
const CHECKING: [&str; 7] = ["check", "validate", "ensure", "verify", "require", "assert", "guard"];

pub(crate) fn leaves_early(branch: &ExprIf) -> bool {
    branch.else_branch.is_none() && branch.then_branch.stmts.last().is_some_and(shape::leaves)
}

/// What the statement checks, if it is a guard.
pub(crate) fn condition(statement: &Stmt) -> Option<Span> {
    if let Some(call) = shape::statement_macro(statement) {
        let call = MacroCall::read(call, &[]);
        return match &*call.name {
            "assert" | "ensure" => call.arguments.first().map(span),
            "assert_eq" | "assert_ne" => Some(call.span),
            _ => None,
        };
    }
    match statement {
        Stmt::Expr(Expr::If(branch), _) if leaves_early(branch) => Some(span(&branch.cond)),
        Stmt::Expr(Expr::Try(tried), Some(_)) => {
            let name = shape::callee(&tried.expr)?;
            name.split('_').any(|word| CHECKING.contains(&word)).then(|| span(&tried.expr))
        }
        _ => None,
    }
}
