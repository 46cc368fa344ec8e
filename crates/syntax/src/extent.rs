//! The bytes of an expression, found from its two ends.

use redden_model::Span;
use syn::Expr;

use crate::{Attributed, span};

/// What [`span`] gives, without spelling out every link of a chain of operators or calls.
pub fn expr_span(expr: &Expr) -> Span {
    Span::new(start(expr), end(expr))
}

fn start(mut expr: &Expr) -> usize {
    loop {
        expr = match expr {
            _ if !expr.attributes().is_empty() => return span(&expr.attributes()[0]).start,
            Expr::Await(it) => &it.base,
            Expr::Binary(it) => &it.left,
            Expr::Call(it) => &it.func,
            Expr::Cast(it) => &it.expr,
            Expr::Field(it) => &it.base,
            Expr::Index(it) => &it.expr,
            Expr::MethodCall(it) => &it.receiver,
            Expr::Try(it) => &it.expr,
            _ => return span(expr).start,
        };
    }
}

fn end(expr: &Expr) -> usize {
    match expr {
        Expr::Await(it) => span(&it.await_token).end,
        Expr::Binary(it) => end(&it.right),
        Expr::Call(it) => it.paren_token.span.close().byte_range().end,
        Expr::Cast(it) => span(&it.ty).end,
        Expr::Field(it) => span(&it.member).end,
        Expr::Index(it) => it.bracket_token.span.close().byte_range().end,
        Expr::MethodCall(it) => it.paren_token.span.close().byte_range().end,
        Expr::Try(it) => span(&it.question_token).end,
        _ => span(expr).end,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Edition, parse_fragment};

    #[test]
    fn both_ends_are_those_of_the_text() {
        for text in
            ["a.await", "-a + b * c", "a(b)", "a as u8", "a.0.1", "a[0]", "#[b] a.b()", "a?", "!a"]
        {
            let expr = parse_fragment(&format!(" {text} "), Edition::E2021).unwrap();
            assert_eq!(expr_span(&expr), Span::new(1, text.len() + 1), "{text}");
        }
    }
}
