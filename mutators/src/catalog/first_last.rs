//! Takes from the other end.

use syn::Expr;

use crate::edit::{Edit, Mutator, Set};
use crate::shape;
use crate::site::Site;

pub(super) const MUTATOR: Mutator = Mutator {
    name: "first-last",
    set: Set::Default,
    summary: "Takes the last element for the first, and the other way round.",
    example: ("queue.remove(0)", &["queue.remove(queue.len() - 1)"]),
    advice: "Use at least two different elements, and check which one comes.",
    propose,
};

const ENDS: [(&str, &str); 10] = [
    ("first", "last"),
    ("first_mut", "last_mut"),
    ("front", "back"),
    ("front_mut", "back_mut"),
    ("pop_front", "pop_back"),
    ("push_front", "push_back"),
    ("pop_first", "pop_last"),
    ("first_key_value", "last_key_value"),
    ("split_first", "split_last"),
    ("split_once", "rsplit_once"),
];

fn propose(site: &Site<'_>) -> Vec<Edit> {
    let last_for = |index: &Expr, of: &Expr| {
        let is_first =
            shape::integer(index).is_some_and(|(value, _)| value == 0) && shape::is_plain(of);
        Vec::from_iter(
            is_first.then(|| site.replace(index, format!("{}.len() - 1", site.text(of)))),
        )
    };
    match site.expr() {
        Some(Expr::MethodCall(call)) => {
            // `last` takes the iterator, which only a chain can spare; and a chain has no `first`.
            let is_chain = matches!(*call.receiver, Expr::MethodCall(_));
            match (&*call.method.to_string(), call.args.first()) {
                ("remove", Some(index)) => last_for(index, &call.receiver),
                ("next", None) if is_chain => site.rename(&[("next", "last")]),
                ("next", None) => vec![site.replace(&call.method, "next_back").doubtful_if(true)],
                ("next_back", None) => site.rename(&[("next_back", "next")]),
                ("last", None) if is_chain => vec![site.replace(&call.method, "into_iter().next")],
                ("find" | "rfind", Some(needle)) if shape::literal(needle).is_some() => {
                    site.swap(&[("find", "rfind")])
                }
                _ => site.swap(&ENDS),
            }
        }
        // Where it is written to, asking for the length would borrow it twice.
        Some(Expr::Index(index))
            if !matches!(site.parent(), Some(Expr::Assign(_) | Expr::Reference(_))) =>
        {
            last_for(&index.index, &index.expr)
        }
        _ => Vec::new(),
    }
}
