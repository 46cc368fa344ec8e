//! Swaps the two ways to leave a turn of a loop.

use syn::Expr;

use crate::edit::{Edit, Mutator, Set};
use crate::loops::Loop;
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "break-continue",
    set: Set::Default,
    summary: "Swaps `break` and `continue`.",
    example: (
        "for job in jobs { if job.done { continue; } run(job); }",
        &["for job in jobs { if job.done { break; } run(job); }"],
    ),
    advice: "Put more elements after the one that is skipped or that ends the loop.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Some(looping) = site.expr().and_then(Loop::of).filter(Loop::can_end) else {
        return Vec::new();
    };
    // Any other loop that loses its `break` most likely just never ends.
    let advances_itself = matches!(site.expr(), Some(Expr::ForLoop(_)));
    let swap = |jump: &Expr| match jump {
        Expr::Break(jump) => {
            Some(site.replace(&jump.break_token, "continue").doubtful_if(!advances_itself))
        }
        Expr::Continue(jump) => Some(site.replace(&jump.continue_token, "break")),
        _ => None,
    };
    looping.jumps().into_iter().filter_map(swap).collect()
}
