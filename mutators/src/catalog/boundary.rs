//! Moves a comparison's boundary: the off-by-one that tests miss most.

use syn::{BinOp, Expr};

use crate::edit::{Edit, Mutator, Set};
use crate::site::Site;
use crate::tie;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "boundary",
    set: Set::Default,
    summary: "Moves a comparison's boundary by one.",
    example: ("seats >= left", &["seats > left"]),
    advice: "Add a case in which both sides are equal.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Some(Expr::Binary(binary)) = site.expr() else { return Vec::new() };
    let other = match binary.op {
        BinOp::Lt(_) => "<=",
        BinOp::Le(_) => "<",
        BinOp::Gt(_) => ">=",
        BinOp::Ge(_) => ">",
        _ => return Vec::new(),
    };
    vec![site.replace(&binary.op, other).doubtful_if(tie::is_immaterial(site))]
}
