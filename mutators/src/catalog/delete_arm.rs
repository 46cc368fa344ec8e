//! Deletes a match arm.

use redden_syntax::compact;
use syn::{Expr, Pat};

use crate::edit::{Edit, Mutator, Set};
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "delete-arm",
    set: Set::Classic,
    summary: "Deletes a match arm, so that the `_` arm takes its values.",
    example: ("match day { 0 => rest(), _ => work() }", &["match day { _ => work() }"]),
    advice: "Pass a value that this arm matches, and check what only this arm does.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Some(Expr::Match(choice)) = site.expr() else { return Vec::new() };
    let is_wild = |arm: &&syn::Arm| matches!(arm.pat, Pat::Wild(_));
    let Some(fallback) = choice.arms.iter().rfind(is_wild) else { return Vec::new() };
    let delete = |arm: &syn::Arm| {
        let edit = site.delete(arm).described(format!("delete match arm {}", compact(&arm.pat)));
        edit.doubtful_if(fallback.guard.is_some() || site.is_same(&arm.body, &fallback.body))
    };
    choice.arms.iter().filter(|arm| !is_wild(arm) && arm.guard.is_none()).map(delete).collect()
}
