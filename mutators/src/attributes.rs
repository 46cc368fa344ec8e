//! The attributes of cargo-mutants: `#[mutants::skip]` and `#[mutants::exclude_re("..")]`.

use redden_model::Span;
use redden_syntax::{Attributed, applied, compact, span};
use regex::Regex;
use syn::{LitStr, Meta};

use crate::site::{Node, Site};

pub(crate) struct Marking {
    pub attribute: Span,
    /// The expression that it is on, if it is on one.
    pub expression: Option<Span>,
    pub order: Order,
}

pub(crate) enum Order {
    Skip,
    /// The mutants whose names match.
    Exclude(Regex),
    Malformed(String),
}

/// As in cargo-mutants, the predicate of a `cfg_attr` does not matter.
pub(crate) fn markings(site: &Site<'_>) -> Vec<Marking> {
    let Node::Attribute(attribute) = site.node else { return Vec::new() };
    let is_its_own =
        |expr: &&syn::Expr| expr.attributes().iter().any(|it| std::ptr::eq(it, attribute));
    let marking = |order| Marking {
        attribute: span(attribute),
        expression: site.parent().filter(is_its_own).map(span),
        order,
    };
    applied(attribute).iter().filter_map(order).map(marking).collect()
}

fn order(meta: &Meta) -> Option<Order> {
    match compact(meta.path()).trim_start_matches("::") {
        "mutants::skip" => Some(Order::Skip),
        "mutants::exclude_re" => Some(pattern(meta).map_or_else(Order::Malformed, Order::Exclude)),
        _ => None,
    }
}

fn pattern(meta: &Meta) -> Result<Regex, String> {
    let only_string = |input: syn::parse::ParseStream<'_>| {
        let text: LitStr = input.parse()?;
        input.parse::<Option<syn::Token![,]>>()?;
        Ok(text.value())
    };
    let text = meta.require_list().and_then(|list| list.parse_args_with(only_string));
    let text = text.map_err(|_| "it does not hold one string")?;
    Regex::new(&text).map_err(|_| format!("`{text}` is not a regular expression"))
}
