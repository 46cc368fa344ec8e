//! Looks for text in another place.

use syn::{Expr, Lit};

use crate::edit::{Edit, Mutator, Set};
use crate::shape;
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "affix",
    set: Set::Default,
    summary: "Swaps `starts_with`, `ends_with` and `contains`.",
    example: ("path.starts_with('/')", &["path.ends_with('/')", "path.contains('/')"]),
    advice: "Put the text at the start, in the middle and at the end, in turn.",
    propose,
};

const OF_TEXT: [(&str, &str); 3] =
    [("starts_with", "contains"), ("ends_with", "contains"), ("contains", "starts_with")];

fn propose(site: &Site<'_>) -> Vec<Edit> {
    // For a slice, `contains` takes an element and the others take a slice.
    let is_text = site.method_call().and_then(|(_, call)| call.args.first()).is_some_and(
        |needle| match needle {
            Expr::Reference(borrowed) => matches!(*borrowed.expr, Expr::Macro(_)),
            needle => matches!(shape::literal(needle), Some(Lit::Str(_) | Lit::Char(_))),
        },
    );
    [site.swap(&[("starts_with", "ends_with")]), site.rename(if is_text { &OF_TEXT } else { &[] })]
        .concat()
}
