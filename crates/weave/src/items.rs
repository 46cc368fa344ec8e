//! Items inside a function that act outside it.
//!
//! An `impl`, an exported symbol or a constructor is there whichever arm of a switch is on, and a
//! copy makes two of it. So code that holds one is never copied.

use std::collections::BTreeSet;

use quote::ToTokens;
use redden_model::Span;
use redden_syntax::span;
use syn::visit::{self, Visit};
use syn::{Attribute, Item};

use crate::definitions::Definition;
use crate::words::{tokens, words};

/// Attributes that do nothing beyond their item. Any other may export or register it.
const LOCAL_ATTRIBUTES: [&str; 14] = [
    "allow",
    "cfg",
    "cfg_attr",
    "clippy",
    "cold",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "inline",
    "must_use",
    "rustfmt",
    "target_feature",
    "track_caller",
];
/// Words that, in a macro or an attribute, are a sign of such an item.
const SIGNS: [&str; 7] = [
    "ctor",
    "export_name",
    "global_allocator",
    "impl",
    "link_section",
    "macro_export",
    "no_mangle",
];
/// Parts of the names of other crates' macros that make such items.
const SIGNS_IN_NAMES: [&str; 3] = ["impl", "register", "submit"];

/// Knows which macros may expand to such an item. Each name ends in `!`.
#[derive(Default)]
pub(crate) struct ExportingMacros {
    /// The project's own macros, which are known by their rules.
    defined: BTreeSet<String>,
    exporting: BTreeSet<String>,
}

impl ExportingMacros {
    pub(crate) fn of(definitions: &[Definition]) -> Self {
        let mut pending = Vec::from_iter(definitions.iter().filter(|it| it.is_macro()));
        let defined = BTreeSet::from_iter(pending.iter().map(|it| it.name.clone()));
        let has_own_sign = |Definition { name: own, mentions, attributes, .. }: &Definition| {
            // A macro that names itself may wrap another crate's of that name.
            let is_sign = |word: &String| {
                SIGNS.contains(&word.as_str())
                    || has_sign_in_name(word, defined.contains(word) && word != own)
            };
            let is_local = |name: &String| LOCAL_ATTRIBUTES.contains(&name.as_str());
            mentions.iter().any(is_sign)
                || ["fn", "static"].iter().any(|&it| mentions.contains(it))
                    && !attributes.iter().all(is_local)
        };
        let mut exporting = BTreeSet::new();
        while let Some(at) =
            pending.iter().position(|it| has_own_sign(it) || !it.mentions.is_disjoint(&exporting))
        {
            exporting.insert(pending.swap_remove(at).name.clone());
        }
        Self { defined, exporting }
    }

    fn may_export(&self, name: &str, has_path: bool) -> bool {
        self.exporting.contains(name)
            || has_sign_in_name(name, !has_path && self.defined.contains(name))
    }
}

/// Many a project's own `get_impl!` only implements a function, and its rules tell.
fn has_sign_in_name(name: &str, is_own: bool) -> bool {
    let mut parts = name.strip_suffix('!').into_iter().flat_map(|it| it.split('_'));
    parts.any(|part| SIGNS_IN_NAMES.contains(&part) && !(is_own && part == "impl"))
}

#[derive(Default)]
pub(crate) struct Exports {
    items: Vec<Export>,
}

struct Export {
    item: Span,
    /// The local types and traits that an `impl` is about. A copy that holds one has its own.
    subjects: Vec<Span>,
}

impl Exports {
    pub(crate) fn of(macros: &ExportingMacros, statements: &[syn::Stmt]) -> Self {
        let mut scan = ItemScan { macros, found: Vec::new(), declared: Vec::new() };
        for statement in statements {
            scan.visit_stmt(statement);
        }
        let export = |(item, header): (Span, String)| {
            let named =
                scan.declared.iter().filter(|(name, _)| words(&header).any(|it| it == name));
            Export { item, subjects: named.map(|&(_, span)| span).collect() }
        };
        Self { items: scan.found.into_iter().map(export).collect() }
    }

    pub(crate) fn any_in(&self, copied: Span) -> bool {
        self.items.iter().any(|export| {
            copied.contains(export.item) && !export.subjects.iter().any(|&it| copied.contains(it))
        })
    }
}

struct ItemScan<'a> {
    macros: &'a ExportingMacros,
    /// Each item, and for an `impl` its trait and type.
    found: Vec<(Span, String)>,
    declared: Vec<(String, Span)>,
}

fn may_export(attribute: &Attribute) -> bool {
    let first = attribute.path().segments.first();
    !first.is_some_and(|first| LOCAL_ATTRIBUTES.iter().any(|name| first.ident == name))
        || has_sign(attribute.to_token_stream())
}

fn has_sign(stream: proc_macro2::TokenStream) -> bool {
    tokens(stream).iter().any(|token| SIGNS.contains(&token.text.as_str()))
}

impl Visit<'_> for ItemScan<'_> {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Enum(syn::ItemEnum { ident, .. })
            | Item::Struct(syn::ItemStruct { ident, .. })
            | Item::Trait(syn::ItemTrait { ident, .. })
            | Item::Union(syn::ItemUnion { ident, .. }) => {
                self.declared.push((ident.to_string(), span(item)));
            }
            Item::Impl(block) => {
                let implemented = block.trait_.as_ref().map(|(_, path, _)| path.to_token_stream());
                let header = format!(
                    "{} {}",
                    implemented.unwrap_or_default(),
                    block.self_ty.to_token_stream()
                );
                self.found.push((span(item), header));
            }
            Item::Fn(syn::ItemFn { attrs, .. })
            | Item::ForeignMod(syn::ItemForeignMod { attrs, .. })
            | Item::Macro(syn::ItemMacro { attrs, .. })
            | Item::Static(syn::ItemStatic { attrs, .. })
                if attrs.iter().any(may_export) =>
            {
                self.found.push((span(item), String::new()));
            }
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let Some(name) = call.path.segments.last().map(|last| last.ident.to_string()) else {
            return;
        };
        let is_exporting =
            self.macros.may_export(&format!("{name}!"), call.path.get_ident().is_none())
                || name != "macro_rules" && has_sign(call.tokens.clone());
        if is_exporting {
            self.found.push((span(call), String::new()));
        }
    }
}
