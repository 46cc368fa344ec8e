//! Moves the end of a range by one.

use syn::{Expr, Pat, RangeLimits};

use crate::edit::{Edit, Mutator, Set};
use crate::site::{Node, Site};

pub(super) const MUTATOR: Mutator = Mutator {
    name: "range",
    set: Set::Default,
    summary: "Makes a range inclusive or exclusive.",
    example: ("for i in 0..n { visit(i); }", &["for i in 0..=n { visit(i); }"]),
    advice: "Check what happens at the range's last element.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let (range, is_free) = match site.node {
        // The two kinds are different types, so only code that takes either will compile.
        Node::Expr(Expr::Range(range)) => (
            range,
            matches!(
                site.parent(),
                Some(Expr::ForLoop(_) | Expr::Index(_) | Expr::MethodCall(_) | Expr::Paren(_))
            ),
        ),
        Node::Refutable(Pat::Range(range)) => (range, true),
        _ => return Vec::new(),
    };
    let other = match range.limits {
        _ if range.end.is_none() => return Vec::new(),
        RangeLimits::HalfOpen(_) => "..=",
        RangeLimits::Closed(_) => "..",
    };
    vec![site.replace(&range.limits, other).doubtful_if(!is_free)]
}
