//! Spots expressions that leave a temporary behind.
//!
//! An arm of a `match` drops its temporaries, and so does a switch. Such an expression can hold a
//! switch only where its temporaries would end with it anyway. Any call may return a guard.

use proc_macro2::TokenTree;
use redden_syntax::{Edition, is_standard_macro};
use syn::{BinOp, Expr, Pat, Stmt, UnOp};

use crate::shape::{binds_names, is_comparison, is_signed_literal};

/// Whether a value that `expression` makes may be dropped only after `expression` has ended.
pub(crate) fn leaves_temporary(expression: &Expr, edition: Edition) -> bool {
    let moved = |part: &Expr| leaves_temporary(part, edition);
    let borrowed = |part: &Expr| is_new_value(part) || moved(part);
    match expression {
        Expr::Array(array) => array.elems.iter().any(moved),
        Expr::Assign(assign) => match &*assign.left {
            Expr::Infer(_) | Expr::Tuple(_) => borrowed(&assign.right),
            left => moved(left) || moved(&assign.right),
        },
        Expr::Await(inner) => moved(&inner.base),
        Expr::Binary(binary) => match binary.op {
            BinOp::And(_) | BinOp::Or(_) => false,
            _ if is_comparison(binary.op) => borrowed(&binary.left) || borrowed(&binary.right),
            _ => moved(&binary.left) || moved(&binary.right),
        },
        Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
            edition < Edition::E2024
                && match block.stmts.last() {
                    Some(Stmt::Expr(tail, None)) => moved(tail),
                    Some(Stmt::Macro(tail)) if tail.semi_token.is_none() => in_macro(&tail.mac),
                    _ => false,
                }
        }
        Expr::Break(syn::ExprBreak { expr, .. }) | Expr::Return(syn::ExprReturn { expr, .. }) => {
            expr.as_deref().is_some_and(moved)
        }
        Expr::Call(call) => borrowed(&call.func) || call.args.iter().any(moved),
        Expr::Cast(cast) => moved(&cast.expr),
        Expr::Field(field) => borrowed(&field.base),
        Expr::If(branch) => {
            edition < Edition::E2024 && binds_names(&branch.cond) && moved(&branch.cond)
        }
        Expr::Index(index) => borrowed(&index.expr) || moved(&index.index),
        Expr::Let(binding) => borrowed(&binding.expr),
        Expr::Macro(call) => in_macro(&call.mac),
        Expr::Match(choice) => borrowed(&choice.expr),
        Expr::MethodCall(call) => borrowed(&call.receiver) || call.args.iter().any(moved),
        Expr::Paren(inner) => moved(&inner.expr),
        Expr::Range(range) => range.start.iter().chain(&range.end).any(|it| moved(it)),
        Expr::RawAddr(inner) => borrowed(&inner.expr),
        Expr::Reference(inner) => borrowed(&inner.expr),
        Expr::Repeat(repeat) => moved(&repeat.expr),
        Expr::Struct(literal) => {
            literal.fields.iter().any(|field| moved(&field.expr))
                || literal.rest.as_deref().is_some_and(borrowed)
        }
        Expr::Try(inner) => moved(&inner.expr),
        Expr::Tuple(tuple) => tuple.elems.iter().any(moved),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => borrowed(&unary.expr),
        Expr::Unary(unary) => moved(&unary.expr),
        _ => false,
    }
}

/// It is no place, and its type may have a destructor.
fn is_new_value(expression: &Expr) -> bool {
    match expression {
        Expr::Cast(_) | Expr::Field(_) | Expr::Index(_) | Expr::Lit(_) | Expr::Path(_) => false,
        Expr::Reference(_) => false,
        Expr::Binary(binary) => {
            !is_comparison(binary.op) && !matches!(binary.op, BinOp::And(_) | BinOp::Or(_))
        }
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            !elems.iter().all(is_signed_literal)
        }
        // The length of anything is a number.
        Expr::MethodCall(call) => call.method != "len",
        Expr::Paren(inner) => is_new_value(&inner.expr),
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && !is_signed_literal(expression),
        _ => true,
    }
}

fn in_macro(call: &syn::Macro) -> bool {
    let may_call = |token| matches!(token, TokenTree::Group(_));
    !is_standard_macro(call) || call.tokens.clone().into_iter().any(may_call)
}

/// Whether a `let` with this pattern leaves no part of its value to be dropped as a temporary.
pub(crate) fn takes_whole_value(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(_) | Pat::Reference(_) => true,
        Pat::Paren(inner) => takes_whole_value(&inner.pat),
        Pat::Tuple(tuple) => tuple.elems.iter().all(takes_whole_value),
        Pat::Type(typed) => takes_whole_value(&typed.pat),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn leaves(code: &str, edition: Edition) -> bool {
        leaves_temporary(&syn::parse_str(code).unwrap(), edition)
    }

    #[test]
    fn a_value_that_is_only_borrowed_stays_behind() {
        for code in [
            "*g()",
            "g().a",
            "g()[0]",
            "g().h()",
            "g()()",
            "&g()",
            "&raw const g().a",
            "&(a + b)",
            "&-a",
            "&[1, a]",
            "g() == a",
            "a < g()",
            "_ = g()",
            "match g() { _ => 1 }",
            "S { ..g() }",
            "m!()",
            "vec![g().a]",
        ] {
            assert!(leaves(code, Edition::E2024), "{code}");
        }
    }

    #[test]
    fn a_temporary_outlives_every_expression_that_is_no_scope() {
        let outer = "[X]; a = X; X = a; X.await; X + 1; 1 + X; return X; break X; h(X); X as u8; \
                     a[X]; a.h(X); (X); X..; ..X; S { a: X }; X?; (1, X); -X";
        for code in outer.split("; ").chain(["[X; 2]"]) {
            assert!(leaves(&code.replace('X', "g().a"), Edition::E2024), "{code}");
            assert!(!leaves(&code.replace('X', "a.b"), Edition::E2024), "{code}");
        }
    }

    #[test]
    fn a_scope_or_a_move_leaves_nothing() {
        for code in [
            "g() + h(i())",
            "a.g(h())",
            "g().a && h().b",
            "if g().a { h().b } else { i().c }",
            "for a in g().h() {}",
            "|| g().a",
            "{ g().a; }",
            "&(a < b)",
            "&(a || b)",
            "a == -1",
            "&*a",
            "&[1, -2]",
            "a.len() < 1",
            "format!(\"{}\", a)",
        ] {
            assert!(!leaves(code, Edition::E2021), "{code}");
        }
    }

    #[test]
    fn tails_and_if_let_leave_theirs_only_before_2024() {
        for code in ["{ g().a }", "unsafe { g().a }", "{ m! {} }", "if let A = g() {}"] {
            assert!(leaves(code, Edition::E2021), "{code}");
            assert!(!leaves(code, Edition::E2024), "{code}");
        }
    }
}
