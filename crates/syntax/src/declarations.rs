//! The names that a file's modules declare, for those who work out what a path means.

use std::collections::{BTreeMap, BTreeSet};

use redden_model::Span;
use syn::Item;
use syn::visit::{self, Visit};

use crate::{Edition, module_name, name, parse, span};

#[derive(Debug, Clone, Default)]
pub struct Declarations {
    /// In the order of the text. Those inside a function are left out.
    pub items: Vec<Declaration>,
    /// The names that stand alone as a type somewhere, and so are no traits.
    pub type_names: BTreeSet<String>,
    /// The offsets at which an enum names a variant of its own.
    pub variants: BTreeSet<usize>,
    /// The crates that `extern crate` names, by the scope and the name that each gets. Under `cfg`, several may share one.
    pub crates: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Debug, Clone)]
pub struct Declaration {
    /// The inline modules round it, as in `outer::inner::`.
    pub scope: String,
    /// A macro's name ends with `!`. A call of a macro has none.
    pub name: String,
    pub span: Span,
    /// It can be named from outside its module.
    pub is_public: bool,
    pub kind: Declared,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Declared {
    Module {
        is_inline: bool,
        has_macro_use: bool,
    },
    Trait {
        members: Vec<String>,
    },
    Macro {
        is_exported: bool,
    },
    /// A call of a macro, which may declare anything.
    MacroCall,
    Other,
}

/// A file that does not parse has none.
pub fn declarations(text: &str, edition: Edition) -> Declarations {
    let mut found = Declarations::default();
    if let Ok(file) = parse(text, edition) {
        each_module_item(&file.items, "", &mut |item, scope| found.add_item(item, scope));
        found.visit_file(&file);
    }
    found
}

/// Calls `each` with these items and those of their inline modules, and with the scope of each.
pub(crate) fn each_module_item(items: &[Item], scope: &str, each: &mut impl FnMut(&Item, &str)) {
    for item in items {
        each(item, scope);
        if let Item::Mod(module @ syn::ItemMod { content: Some((_, inner)), .. }) = item {
            each_module_item(inner, &format!("{scope}{}::", module_name(module)), each);
        }
    }
}

fn has_attribute(attributes: &[syn::Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.path().is_ident(name))
}

impl Declarations {
    fn add_item(&mut self, item: &Item, scope: &str) {
        let mut add = |name: String, visibility: &syn::Visibility, kind: Declared| {
            let is_public = !matches!(visibility, syn::Visibility::Inherited);
            let scope = scope.to_owned();
            self.items.push(Declaration { scope, name, span: span(item), is_public, kind });
        };
        match item {
            Item::Const(it) => add(name(&it.ident), &it.vis, Declared::Other),
            Item::Enum(it) => add(name(&it.ident), &it.vis, Declared::Other),
            Item::Fn(it) => add(name(&it.sig.ident), &it.vis, Declared::Other),
            Item::Static(it) => add(name(&it.ident), &it.vis, Declared::Other),
            Item::Struct(it) => add(name(&it.ident), &it.vis, Declared::Other),
            Item::Type(it) => add(name(&it.ident), &it.vis, Declared::Other),
            Item::Union(it) => add(name(&it.ident), &it.vis, Declared::Other),
            Item::Trait(it) => {
                let members = it.items.iter().filter_map(member_name).collect();
                add(name(&it.ident), &it.vis, Declared::Trait { members });
            }
            Item::Macro(syn::ItemMacro { ident: Some(ident), attrs, .. }) => {
                let kind = Declared::Macro { is_exported: has_attribute(attrs, "macro_export") };
                add(format!("{}!", name(ident)), &syn::Visibility::Inherited, kind);
            }
            Item::Macro(_) | Item::ForeignMod(_) => {
                add(String::new(), &syn::Visibility::Inherited, Declared::MacroCall);
            }
            Item::ExternCrate(it) if it.ident != "self" => {
                let own_name = name(it.rename.as_ref().map_or(&it.ident, |rename| &rename.1));
                let crates = self.crates.entry(format!("{scope}{own_name}")).or_default();
                crates.insert(name(&it.ident));
            }
            Item::Mod(it) => {
                let is_inline = it.content.is_some();
                let has_macro_use = has_attribute(&it.attrs, "macro_use");
                add(module_name(it), &it.vis, Declared::Module { is_inline, has_macro_use });
            }
            _ => {}
        }
    }
}

fn member_name(member: &syn::TraitItem) -> Option<String> {
    match member {
        syn::TraitItem::Const(it) => Some(name(&it.ident)),
        syn::TraitItem::Fn(it) => Some(name(&it.sig.ident)),
        _ => None,
    }
}

impl Visit<'_> for Declarations {
    fn visit_type_path(&mut self, path: &syn::TypePath) {
        if path.qself.is_none() && path.path.segments.len() == 1 {
            self.type_names.insert(name(&path.path.segments[0].ident));
        }
        visit::visit_type_path(self, path);
    }

    fn visit_variant(&mut self, variant: &syn::Variant) {
        self.variants.insert(span(&variant.ident).start);
        visit::visit_variant(self, variant);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_items_of_modules_are_declared_and_those_of_functions_are_not() {
        let text =
            "pub mod a { const N: Size = 1; } fn f() { struct S; } macro_rules! m { () => {} }";
        let found = declarations(text, Edition::E2021);
        let names = found.items.iter().map(|it| format!("{}{}", it.scope, it.name));
        assert_eq!(Vec::from_iter(names), ["a", "a::N", "f", "m!"]);
        assert_eq!(Vec::from_iter(found.type_names), ["Size"]);
    }
}
