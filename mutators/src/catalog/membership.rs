//! Turns membership into equality with the first element.

use syn::Expr;

use crate::edit::{Edit, Mutator, Set};
use crate::shape;
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "membership",
    set: Set::Default,
    summary: "Looks only at the first element.",
    example: ("users.contains(&name)", &["users.iter().next() == Some(&name)"]),
    advice: "Ask for a member that is not the first.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Some(((name, call), expr)) = site.method_call().zip(site.expr()) else { return Vec::new() };
    match (&*name, call.args.first()) {
        ("contains", Some(member @ Expr::Reference(borrowed)))
            if !matches!(*borrowed.expr, Expr::Macro(_)) =>
        {
            let all = site.text(&call.receiver);
            let member = site.text(member);
            let is_range = matches!(shape::unparenthesized(&call.receiver), Expr::Range(_))
                || all.contains("range");
            vec![
                site.replace_loosely(expr, format!("{all}.iter().next() == Some({member})"))
                    .doubtful_if(is_range),
            ]
        }
        ("any" | "all", Some(_)) => vec![site.replace(&call.method, format!("take(1).{name}"))],
        _ => Vec::new(),
    }
}
