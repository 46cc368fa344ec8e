//! Forces a match guard.

use syn::Expr;

use crate::edit::{Edit, Mutator, Set};
use crate::shape;
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "match-guard",
    set: Set::Classic,
    summary: "Forces the guard of a match arm true or false.",
    example: (
        "match n { x if x > 9 => big(), _ => small() }",
        &[
            "match n { x if true => big(), _ => small() }",
            "match n { x if false => big(), _ => small() }",
        ],
    ),
    advice: "Match the arm's pattern once with the guard true and once with it false.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Some(Expr::Match(choice)) = site.expr() else { return Vec::new() };
    let force = |(_, guard): &(_, Box<Expr>)| {
        ["true", "false"].map(|value| {
            let written = Vec::from_iter(site.text(guard).lines().map(str::trim)).join(" ");
            let description = format!("replace match guard {written} with {value}");
            site.replace(guard, value).described(description).doubtful_if(shape::has_let(guard))
        })
    };
    choice.arms.iter().filter_map(|arm| arm.guard.as_ref()).flat_map(force).collect()
}
