//! Skips a step that only adjusts a value.

use syn::Expr;

use crate::edit::{Edit, Mutator, Set};
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "remove-call",
    set: Set::Default,
    summary: "Removes a call that gives back the kind of value that it takes.",
    example: ("name.trim().len()", &["name.len()"]),
    advice: "Pass input that this call changes.",
    propose,
};

/// By name and number of arguments. `sort` and its kin are statements, which `delete-call` takes.
const SAME_TYPE: [(&str, usize); 15] = [
    ("trim", 0),
    ("trim_start", 0),
    ("trim_end", 0),
    ("trim_matches", 1),
    ("trim_start_matches", 1),
    ("trim_end_matches", 1),
    ("abs", 0),
    ("round", 0),
    ("floor", 0),
    ("ceil", 0),
    ("swap_bytes", 0),
    ("reverse_bits", 0),
    ("next_power_of_two", 0),
    ("rotate_left", 1),
    ("rotate_right", 1),
];
/// These change the type, and compile without only where any iterator, or any text, will do.
const SAME_KIND: [(&str, usize); 9] = [
    ("rev", 0),
    ("filter", 1),
    ("skip", 1),
    ("take", 1),
    ("skip_while", 1),
    ("take_while", 1),
    ("step_by", 1),
    ("to_lowercase", 0),
    ("to_uppercase", 0),
];

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Some((name, call)) = site.method_call() else { return Vec::new() };
    let called = (&*name, call.args.len());
    let takes_any =
        site.is_receiver() || matches!(site.parent(), Some(Expr::ForLoop(_))) || name == "filter";
    match () {
        () if SAME_TYPE.contains(&called) => vec![site.remove_call(call)],
        () if SAME_KIND.contains(&called) => vec![site.remove_call(call).doubtful_if(!takes_any)],
        () => Vec::new(),
    }
}
