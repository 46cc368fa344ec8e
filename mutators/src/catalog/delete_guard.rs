//! Deletes a guard.

use crate::edit::{Edit, Mutator, Set};
use crate::guard;
use crate::site::{Node, Site};
use crate::tokens::brief;

pub(super) const MUTATOR: Mutator = Mutator {
    name: crate::DELETE_GUARD,
    set: Set::Default,
    summary: "Deletes a statement that leaves early unless its check holds.",
    example: ("if full { return Err(Full); } add();", &["add();"]),
    advice: "Pass input that trips this guard and no other, and check exactly what comes back.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Node::Statement(statement, _) = site.node else { return Vec::new() };
    let delete = |condition: redden_model::Span| {
        site.delete(statement)
            .described(format!("delete guard {}", brief(&site.source.text[condition.range()])))
    };
    Vec::from_iter(guard::condition(statement).map(delete))
}
