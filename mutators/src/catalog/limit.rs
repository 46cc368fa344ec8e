//! Takes a limit away, or turns it round.

use syn::Expr;

use crate::edit::{Edit, Mutator, Set};
use crate::shape;
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "limit",
    set: Set::Default,
    summary: "Removes `clamp`, `min` or `max`, and swaps the last two.",
    example: ("delay.min(30)", &["delay", "delay.max(30)"]),
    advice: "Pass a value beyond the limit.",
    propose,
};

const OPPOSITES: [(&str, &str); 3] =
    [("min", "max"), ("min_by", "max_by"), ("min_by_key", "max_by_key")];

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let mut edits = site.swap(&OPPOSITES);
    match site.expr() {
        Some(Expr::MethodCall(call)) => match (&*call.method.to_string(), call.args.len()) {
            ("min" | "max", 1) => edits.push(site.remove_call(call)),
            ("clamp", 2) => {
                let half = |name, bound: &Expr| {
                    let edit = site.edit(
                        crate::site::between(&call.method, call),
                        format!("{name}({})", site.text(bound)),
                    );
                    edit.doubtful_if(matches!(*call.receiver, Expr::Lit(_)))
                };
                edits.extend([
                    site.remove_call(call),
                    half("max", &call.args[0]),
                    half("min", &call.args[1]),
                ]);
            }
            _ => {}
        },
        Some(whole @ Expr::Call(call)) if call.args.len() == 2 => {
            if let (Expr::Path(function), Some(name @ ("min" | "max"))) =
                (&*call.func, shape::callee(whole).as_deref())
            {
                // A `use` may have brought in only the one.
                let other = if name == "min" { "max" } else { "min" };
                let swapped = format!("Ord::{other}");
                edits.push(match function.path.segments.last() {
                    Some(last) if function.path.segments.len() > 1 => {
                        site.replace(&last.ident, other)
                    }
                    _ => site.replace(function, swapped),
                });
                edits.extend(
                    call.args
                        .iter()
                        .map(|kept| site.replace_loosely(whole, site.text(kept).into())),
                );
            }
        }
        _ => {}
    }
    edits
}
