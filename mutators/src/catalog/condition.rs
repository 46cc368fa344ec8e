//! Forces a condition.

use syn::Expr;

use crate::edit::{Edit, Mutator, Set};
use crate::guard;
use crate::shape;
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "condition",
    set: Set::Default,
    summary: "Forces the condition of an `if` true or false, and of a `while` false.",
    example: (
        "if late { refund() } else { thank() }",
        &["if true { refund() } else { thank() }", "if false { refund() } else { thank() }"],
    ),
    advice: "Add a case in which the condition goes the other way, and check what differs.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let (condition, values): (_, &[&str]) = match site.expr() {
        // Forcing a guard false is deleting it, which has a mutator of its own.
        Some(Expr::If(branch)) if site.parent().is_none() && guard::leaves_early(branch) => {
            (&branch.cond, &["true"])
        }
        Some(Expr::If(branch)) => (&branch.cond, &["true", "false"]),
        Some(Expr::While(looping)) => (&looping.cond, &["false"]),
        _ => return Vec::new(),
    };
    let is_fixed = matches!(**condition, Expr::Lit(_)) || site.text(condition).starts_with("cfg!");
    if is_fixed || shape::has_let(condition) {
        return Vec::new();
    }
    values.iter().map(|value| site.replace(condition, *value)).collect()
}
