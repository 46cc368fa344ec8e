//! Swaps binary operators, as cargo-mutants does.

use syn::Expr;

use crate::edit::{Edit, Mutator, Set};
use crate::shape;
use crate::site::Site;
use crate::tie;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "operator",
    set: Set::Classic,
    summary: "Swaps a binary operator for another.",
    example: ("a + b", &["a - b", "a * b"]),
    advice: "Use operands for which the two operators differ, and check the result.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Some(Expr::Binary(binary)) = site.expr() else { return Vec::new() };
    let sign = site.text(&binary.op);
    let others: &[&str] = match sign {
        "==" => &["!="],
        "!=" => &["=="],
        "&&" => &["||"],
        "||" => &["&&"],
        "<" => &["==", ">", "<="],
        ">" => &["==", "<", ">="],
        "<=" => &[">"],
        ">=" => &["<"],
        "+" => &["-", "*"],
        "-" => &["+", "/"],
        "*" => &["+", "/"],
        "/" => &["%", "*"],
        "%" => &["/", "+"],
        "<<" => &[">>"],
        ">>" => &["<<"],
        "&" => &["|", "^"],
        "|" => &["&", "^"],
        "^" => &["|", "&"],
        "+=" => &["-=", "*="],
        "-=" => &["+=", "/="],
        "*=" => &["+=", "/="],
        "/=" => &["%=", "*="],
        "%=" => &["/=", "+="],
        "<<=" => &[">>="],
        ">>=" => &["<<="],
        "&=" => &["|="],
        "|=" => &["&="],
        "^=" => &["|=", "&="],
        _ => &[],
    };
    let right = shape::integer(&binary.right).map(|(value, _)| value);
    let is_let_chain = || {
        let is_and =
            |it: &&Expr| matches!(it, Expr::Binary(it) if matches!(it.op, syn::BinOp::And(_)));
        site.ancestors().take_while(is_and).last().or(site.expr()).is_some_and(shape::has_let)
    };
    let is_doubtful =
        |other: &str| match (sign.trim_end_matches('='), other.trim_end_matches('='), right) {
            ("&&", ..) => is_let_chain(),
            ("<", "<", _) | (">", ">", _) => tie::is_immaterial(site),
            ("*", "/", Some(1))
            | ("/", "*", Some(1))
            | ("+", "-", Some(0))
            | ("-", "+", Some(0)) => true,
            // Bits that are put together seldom overlap, and then the two agree.
            ("|", "^", _) => true,
            _ => false,
        };
    others
        .iter()
        .map(|other| site.replace(&binary.op, *other).doubtful_if(is_doubtful(other)))
        .collect()
}
