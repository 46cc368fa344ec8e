//! Deletes an assignment.

use syn::{Expr, Stmt};

use crate::edit::{Edit, Mutator, Set};
use crate::shape;
use crate::site::{Node, Site};

pub(super) const MUTATOR: Mutator = Mutator {
    name: "delete-assignment",
    set: Set::Default,
    summary: "Deletes an assignment.",
    example: ("self.sold += n; done();", &["done();"]),
    advice: "Add a case that depends on the new value, or check the state after the call.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Node::Statement(statement @ Stmt::Expr(expr, _), _) = site.node else { return Vec::new() };
    let target = match expr {
        Expr::Assign(assign) => site.text(&assign.left),
        Expr::Binary(binary) if shape::is_compound_assignment(&binary.op) => {
            return vec![site.delete(statement)];
        }
        _ => return Vec::new(),
    };
    let is_first_value =
        site.scope.function.is_some_and(|function| function.locals.is_deferred(target));
    vec![site.delete(statement).doubtful_if(is_first_value || target == "_")]
}
