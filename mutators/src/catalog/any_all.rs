//! Swaps the two quantifiers.

use crate::edit::{Edit, Mutator, Set};
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "any-all",
    set: Set::Default,
    summary: "Swaps `any` and `all`.",
    example: ("seats.iter().any(is_free)", &["seats.iter().all(is_free)"]),
    advice: "Use a collection in which some elements pass and some do not.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let takes_a_test = site.method_call().is_some_and(|(_, call)| call.args.len() == 1);
    if takes_a_test { site.swap(&[("any", "all")]) } else { Vec::new() }
}
