//! Deletes a call that is made for its effect.

use syn::Stmt;

use crate::edit::{Edit, Mutator, Set};
use crate::guard;
use crate::macros::LOGGING;
use crate::shape;
use crate::site::{Node, Site};

pub(super) const MUTATOR: Mutator = Mutator {
    name: "delete-call",
    set: Set::Default,
    summary: "Deletes a statement that is only a call.",
    example: ("seats.sort(); show(seats);", &["show(seats);", "seats.sort();"]),
    advice: "Check the effect of this call.",
    propose,
};

/// Any other macro may declare something that later code needs.
const WRITING: [&str; 6] = ["write", "writeln", "print", "println", "eprint", "eprintln"];

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Node::Statement(statement, _) = site.node else { return Vec::new() };
    let name = match (statement, shape::statement_macro(statement)) {
        (Stmt::Expr(_, None) | Stmt::Macro(syn::StmtMacro { semi_token: None, .. }), _) => None,
        (_, Some(call)) => Some(shape::last_name(&call.path))
            .filter(|name| WRITING.contains(&&**name) || LOGGING.contains(&&**name)),
        (Stmt::Expr(call, _), None) => shape::callee(call),
        _ => None,
    };
    let Some(name) = name else { return Vec::new() };
    if shape::leaves(statement) || guard::condition(statement).is_some() {
        return Vec::new();
    }
    // A value that is not dropped here is dropped soon after.
    vec![site.delete(statement).doubtful_if(name == "drop")]
}
