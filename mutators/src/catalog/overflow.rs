//! Changes what happens on overflow.

use crate::edit::{Edit, Mutator, Set};
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "overflow",
    set: Set::Default,
    summary: "Swaps saturating, wrapping and checked arithmetic.",
    example: ("free.saturating_sub(n)", &["free.wrapping_sub(n)"]),
    advice: "Pass operands that overflow.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Some(((name, call), expr)) = site.method_call().zip(site.expr()) else { return Vec::new() };
    let Some((mode, operation @ ("add" | "sub" | "mul" | "pow"))) = name.split_once('_') else {
        return Vec::new();
    };
    let Some(operand) = call.args.first() else { return Vec::new() };
    vec![match mode {
        "saturating" => site.replace(&call.method, format!("wrapping_{operation}")),
        "wrapping" => site.replace(&call.method, format!("saturating_{operation}")),
        "checked" => {
            let receiver = site.text(&call.receiver);
            let operand = site.text(operand);
            let edit =
                site.replace(expr, format!("Some({receiver}.wrapping_{operation}({operand}))"));
            edit.described(format!("replace {name} with wrapping_{operation}"))
        }
        _ => return Vec::new(),
    }]
}
