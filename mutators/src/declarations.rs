//! The little that a file's own text says about its names.

use std::collections::{HashMap, HashSet};

use redden_model::Span;
use redden_syntax::span;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Ident, Pat, Type};

use crate::shape;

#[derive(Default)]
pub(crate) struct Declarations {
    /// The last name of each constant's type; `None` where it has none, or two disagree.
    constants: HashMap<String, Option<String>>,
    aliases: HashMap<String, Type>,
    with_default: HashSet<String>,
}

impl Declarations {
    pub(crate) fn of(file: &syn::File) -> Self {
        let mut declarations = Self::default();
        declarations.visit_file(file);
        declarations
    }

    /// `None` if the constant is declared elsewhere.
    pub(crate) fn is_integer_constant(&self, name: &str) -> Option<bool> {
        let Some(ty) = self.constants.get(name)? else {
            return Some(false);
        };
        let aliased = self.alias(ty).and_then(shape::type_name);
        Some(shape::is_integer(aliased.as_ref().unwrap_or(ty)))
    }

    pub(crate) fn alias(&self, name: &str) -> Option<&Type> {
        self.aliases.get(name)
    }

    pub(crate) fn has_default(&self, name: &str) -> bool {
        self.with_default.contains(name)
    }

    fn constant(&mut self, name: &Ident, ty: &Type) {
        let ty = shape::type_name(ty);
        let known = self.constants.entry(name.to_string()).or_insert(ty.clone());
        if *known != ty {
            *known = None;
        }
    }

    fn data_type(&mut self, name: &Ident, attributes: &[Attribute]) {
        for derive in attributes.iter().filter(|a| a.path().is_ident("derive")) {
            // A list that is not of paths derives nothing that we know.
            let _ = derive.parse_nested_meta(|derived| {
                if shape::last_name(&derived.path) == "Default" {
                    self.with_default.insert(name.to_string());
                }
                Ok(())
            });
        }
    }
}

impl Visit<'_> for Declarations {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Const(item) => self.constant(&item.ident, &item.ty),
            syn::Item::Static(item) => self.constant(&item.ident, &item.ty),
            syn::Item::Struct(item) => self.data_type(&item.ident, &item.attrs),
            syn::Item::Enum(item) => self.data_type(&item.ident, &item.attrs),
            syn::Item::Type(item) => {
                self.aliases.insert(item.ident.to_string(), (*item.ty).clone());
            }
            syn::Item::Impl(item) if implements(item, "Default") => {
                self.with_default.extend(shape::type_name(&item.self_ty));
            }
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_impl_item_const(&mut self, item: &syn::ImplItemConst) {
        self.constant(&item.ident, &item.ty);
    }

    fn visit_trait_item_const(&mut self, item: &syn::TraitItemConst) {
        self.constant(&item.ident, &item.ty);
    }
}

pub(crate) fn implements(item: &syn::ItemImpl, name: &str) -> bool {
    let implemented = item.trait_.as_ref();
    implemented.is_some_and(|(_, path, _)| shape::last_name(path) == name)
}

/// The `let` statements of one function.
#[derive(Default)]
pub(crate) struct Locals {
    /// Declared with no value, so that an assignment gives them their first.
    deferred: HashSet<String>,
    /// The first value of each `let mut`, by position.
    starts: HashMap<String, Vec<Span>>,
}

impl Locals {
    pub(crate) fn of(block: &Block) -> Self {
        let mut locals = Self::default();
        locals.visit_block(block);
        locals
    }

    pub(crate) fn is_deferred(&self, name: &str) -> bool {
        self.deferred.contains(name)
    }

    /// The value that `name` was last declared with before `offset`.
    pub(crate) fn start_of(&self, name: &str, offset: usize) -> Option<Span> {
        let starts = self.starts.get(name)?;
        let before = starts.partition_point(|start| start.end <= offset);
        starts[..before].last().copied()
    }
}

impl Visit<'_> for Locals {
    fn visit_local(&mut self, local: &syn::Local) {
        let mut patterns = vec![&local.pat];
        while let Some(pattern) = patterns.pop() {
            match (pattern, &local.init) {
                (Pat::Type(typed), _) => patterns.push(&typed.pat),
                (Pat::Tuple(tuple), None) => patterns.extend(&tuple.elems),
                (Pat::Ident(name), None) => drop(self.deferred.insert(name.ident.to_string())),
                (Pat::Ident(name), Some(init)) if name.mutability.is_some() => {
                    let starts = self.starts.entry(name.ident.to_string()).or_default();
                    starts.push(span(&init.expr));
                }
                _ => {}
            }
        }
        visit::visit_local(self, local);
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
