//! Changes a constant at each use, where a switch fits, and so finds the use that no test pins.

use syn::Expr;

use crate::edit::{Edit, Mutator, Set};
use crate::shape;
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "constant",
    set: Set::Default,
    summary: "Changes a named integer constant by one, where it is used.",
    example: ("name.len() > LIMIT", &["name.len() > (LIMIT + 1)", "name.len() > (LIMIT - 1)"]),
    advice: "Add cases on both sides of the constant's value.",
    propose,
};

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let Some(expr @ Expr::Path(path)) = site.expr() else { return Vec::new() };
    let name = shape::last_name(&path.path);
    if name.len() < 2 || name.contains(char::is_lowercase) || !name.starts_with(char::is_uppercase)
    {
        return Vec::new();
    }
    let is_count = |side: &Expr| {
        shape::integer(side).is_some()
            || shape::callee(side).is_some_and(|it| it == "len" || it == "count")
    };
    let (is_bound, is_beside_count) = match site.parent() {
        Some(Expr::Binary(binary)) => {
            (shape::is_ordering(&binary.op), is_count(&binary.left) || is_count(&binary.right))
        }
        _ => (false, false),
    };
    let of_primitive =
        path.path.segments.iter().any(|part| shape::is_integer(&part.ident.to_string()));
    let is_integer = match site.source.declarations.is_integer_constant(&name) {
        _ if of_primitive => true,
        Some(false) => return Vec::new(),
        Some(true) => true,
        None => is_beside_count,
    };
    let signs =
        [("+", "MAX"), ("-", "MIN")].into_iter().filter(|(_, end)| !of_primitive || name != *end);
    let edit = |(nth, (sign, _))| {
        let edit = site.replace_loosely(expr, format!("{} {sign} 1", site.text(expr)));
        edit.doubtful_if(!is_integer || nth > 0 && !is_bound)
    };
    signs.enumerate().map(edit).collect()
}
