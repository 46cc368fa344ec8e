//! Takes `cfg` options whose values are known out of a file, as its author would who retires them.

use std::collections::BTreeMap;
use std::ops::Range;

use proc_macro2::TokenTree;
use syn::visit::{self, Visit};
use syn::{Attribute, Meta};

use crate::tokens::{is_punct, listed};
use crate::{Attributed, Edition, condition, parse, span};

/// Whether each option is on, by its name.
pub type FixedOptions = BTreeMap<String, bool>;

/// The text that compiles to the same while the options have these values. All that goes becomes
/// spaces, so nothing moves. An option stays where that cannot remove it, as in a macro's call.
pub fn with_options_fixed(text: &str, edition: Edition, options: &FixedOptions) -> String {
    let Ok(file) = parse(text, edition) else { return text.into() };
    let mut eraser = Eraser { text, options, erased: Vec::new() };
    eraser.visit_file(&file);
    let mut bytes = text.as_bytes().to_vec();
    for range in eraser.erased {
        for byte in bytes[range].iter_mut().filter(|byte| !byte.is_ascii_whitespace()) {
            *byte = b' ';
        }
    }
    String::from_utf8(bytes).ok().filter(|it| parse(it, edition).is_ok()).unwrap_or(text.into())
}

struct Eraser<'a> {
    text: &'a str,
    options: &'a FixedOptions,
    erased: Vec<Range<usize>>,
}

impl Eraser<'_> {
    /// Erases a node that the options turn off, with the comma after it, and says whether it did.
    fn erases(&mut self, attributes: &[Attribute], node: &impl syn::spanned::Spanned) -> bool {
        let known = |name: &str, value: &Option<String>| {
            self.options.get(name).copied().filter(|_| value.is_none())
        };
        let is_off = condition(attributes).is_some_and(|cfg| {
            cfg.given(&known) == Some(false) && cfg.given(&|_, _| None).is_none()
        });
        if is_off {
            let mut range = span(node).range();
            if let Some(rest) = self.text[range.end..].trim_start().strip_prefix(',') {
                range.end = self.text.len() - rest.len();
            }
            self.erased.push(range);
        }
        is_off
    }

    /// The value of a predicate, if the options decide it. Otherwise `idle` gets its parts that no longer matter.
    fn value_of(&self, predicate: &[TokenTree], idle: &mut Vec<Range<usize>>) -> Option<bool> {
        let (name, list) = match predicate {
            [TokenTree::Ident(name)] => return self.options.get(&name.to_string()).copied(),
            [TokenTree::Ident(name), TokenTree::Group(list)] => (name, list),
            _ => return None,
        };
        let inside = listed(list.stream());
        let parts = Vec::from_iter(inside.split_inclusive(is_comma));
        if name == "not" {
            return self.value_of(without_comma(parts.first()?), idle).map(|value| !value);
        }
        let decisive = name == "any";
        let mut open = Vec::new();
        for &part in &parts {
            match self.value_of(without_comma(part), idle) {
                Some(value) if value == decisive => return Some(decisive),
                Some(_) => idle.extend(part.iter().map(bytes_of)),
                None => open.push(part),
            }
        }
        if open.len() == parts.len() {
            return None;
        }
        if let [only] = open[..] {
            idle.push(name.span().byte_range());
            idle.extend([list.span_open().byte_range(), list.span_close().byte_range()]);
            idle.extend(only.iter().filter(|token| is_comma(token)).map(bytes_of));
        }
        open.is_empty().then_some(!decisive)
    }
}

fn is_comma(token: &TokenTree) -> bool {
    is_punct(Some(token), ',')
}

fn without_comma(part: &[TokenTree]) -> &[TokenTree] {
    part.split(is_comma).next().unwrap_or(part)
}

fn bytes_of(token: &TokenTree) -> Range<usize> {
    token.span().byte_range()
}

macro_rules! unless_erased {
    ($($visit:ident($node:ident: $kind:ident) has $attributes:expr;)*) => {$(
        fn $visit(&mut self, $node: &syn::$kind) {
            if !self.erases($attributes, $node) {
                visit::$visit(self, $node);
            }
        }
    )*};
}

impl Visit<'_> for Eraser<'_> {
    unless_erased! {
        visit_item(node: Item) has node.attributes();
        visit_impl_item(node: ImplItem) has node.attributes();
        visit_trait_item(node: TraitItem) has node.attributes();
        visit_stmt(node: Stmt) has node.attributes();
        visit_arm(node: Arm) has &node.attrs;
        visit_field(node: Field) has &node.attrs;
        visit_field_value(node: FieldValue) has &node.attrs;
        visit_variant(node: Variant) has &node.attrs;
    }

    fn visit_attribute(&mut self, attribute: &Attribute) {
        let Meta::List(list) = &attribute.meta else { return };
        let is_cfg = list.path.is_ident("cfg");
        if !is_cfg && !list.path.is_ident("cfg_attr") {
            return;
        }
        let inside = listed(list.tokens.clone());
        let parts = Vec::from_iter(inside.split_inclusive(is_comma));
        let Some((predicate, applied)) = parts.split_first() else { return };
        let mut idle = Vec::new();
        match (self.value_of(without_comma(predicate), &mut idle), is_cfg, applied) {
            (None, ..) => self.erased.extend(idle),
            (Some(true), true, []) | (Some(false), false, _) => {
                self.erased.push(span(attribute).range());
            }
            (Some(true), false, [only]) => {
                let kept = without_comma(only);
                let (Some(first), Some(last)) = (kept.first(), kept.last()) else { return };
                let whole = span(list);
                self.erased.push(whole.start..bytes_of(first).start);
                self.erased.push(bytes_of(last).end..whole.end);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &str) {
        let options = FixedOptions::from([("on".into(), true), ("off".into(), false)]);
        let fixed = with_options_fixed(text, Edition::E2021, &options);
        assert_eq!((fixed.len(), fixed.lines().count()), (text.len(), text.lines().count()));
        let signs = |text: &str| String::from_iter(text.split_whitespace());
        assert_eq!(signs(&fixed), signs(expected));
    }

    #[test]
    fn what_is_off_goes_and_what_is_on_loses_its_attribute() {
        check("/// Déjà.\r\n#[cfg(off)] fn f() {}\n#[cfg(not(off))] fn f() { 1 }", "fn f() { 1 }");
        check("enum E { A, #[cfg(not(on))] B, #[cfg(on)] C }", "enum E { A, C }");
        check("struct S(#[cfg(all(off, unix))] u8, u16);", "struct S(u16);");
        check("fn f() { #[cfg(off)] let a = 1; S { #[cfg(off)] a, b } }", "fn f() { S { b } }");
        check("fn f() { match a { #[cfg(off)] A => 1, _ => 2 } }", "fn f() { match a { _ => 2 } }");
        check("impl S { #[cfg(any(on, unix))] const N: u8 = 1; }", "impl S { const N: u8 = 1; }");
    }

    #[test]
    fn a_predicate_keeps_the_parts_that_are_not_known() {
        check("#![cfg_attr(all(not(a), not(off)), no_std)]", "#![cfg_attr(not(a), no_std)]");
        check("#[cfg(any(a, off, b = \"c\"))] mod m;", "#[cfg(any(a, b = \"c\"))] mod m;");
        check("#[cfg_attr(on, derive(A, B),)] struct S;", "#[derive(A, B)] struct S;");
        check("#[cfg_attr(off, derive(A))] struct S;", "struct S;");
    }

    #[test]
    fn all_else_stays() {
        for text in [
            "#[cfg(off = \"a\")] #[cfg(all(a))] mod m; #[cfg(any())] mod n;",
            "#[cfg_attr(on, a, b)] struct S;",
            "fn f() { g([#[cfg(off)] 1], cfg!(off)); m! { #[cfg(off)] a } }",
            "#[cfg(off)] fn",
        ] {
            check(text, text);
        }
    }
}
