//! The little that a file's own text says about its names.

use std::collections::{HashMap, HashSet};

use redden_model::Span;
use redden_syntax::span;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, Ident, Pat, Type};

use crate::shape;

#[derive(Default)]
pub(crate) struct Declarations {
    /// The last name of each constant's type; `None` where it has none, or two disagree.
    constants: HashMap<String, Option<String>>,
    /// The value of each constant; `None` where two have its name.
    values: HashMap<String, Option<Expr>>,
    aliases: HashMap<String, Type>,
    with_default: HashSet<String>,
    /// The structs that derive `Default`, and the `Enum::Variant`s that are marked `#[default]`.
    derived_defaults: HashSet<String>,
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

    pub(crate) fn value(&self, constant: &str) -> Option<&Expr> {
        self.values.get(constant)?.as_ref()
    }

    pub(crate) fn is_derived_default(&self, name: &str) -> bool {
        self.derived_defaults.contains(name)
    }

    fn valued(&mut self, name: &Ident, ty: &Type, value: &Expr) {
        self.constant(name, ty);
        let entry = self.values.entry(name.to_string());
        entry.and_modify(|known| *known = None).or_insert_with(|| Some(value.clone()));
    }

    fn constant(&mut self, name: &Ident, ty: &Type) {
        let ty = shape::type_name(ty);
        let known = self.constants.entry(name.to_string()).or_insert(ty.clone());
        if *known != ty {
            *known = None;
        }
    }

    /// `made` is how the derived default is written, less its fields.
    fn data_type(&mut self, name: &Ident, attributes: &[Attribute], made: Option<String>) {
        for derive in attributes.iter().filter(|a| a.path().is_ident("derive")) {
            // A list that is not of paths derives nothing that we know.
            let _ = derive.parse_nested_meta(|derived| {
                if shape::last_name(&derived.path) == "Default" {
                    self.with_default.insert(name.to_string());
                    self.derived_defaults.extend(made.clone());
                }
                Ok(())
            });
        }
    }
}

impl Visit<'_> for Declarations {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Const(item) => self.valued(&item.ident, &item.ty, &item.expr),
            syn::Item::Static(item) => self.constant(&item.ident, &item.ty),
            syn::Item::Struct(item) => {
                self.data_type(&item.ident, &item.attrs, Some(item.ident.to_string()))
            }
            syn::Item::Enum(item) => {
                let is_marked =
                    |it: &&syn::Variant| it.attrs.iter().any(|it| it.path().is_ident("default"));
                let made = item.variants.iter().find(is_marked);
                self.data_type(
                    &item.ident,
                    &item.attrs,
                    made.map(|it| format!("{}::{}", item.ident, it.ident)),
                );
            }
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
        self.valued(&item.ident, &item.ty, &item.expr);
    }

    fn visit_trait_item_const(&mut self, item: &syn::TraitItemConst) {
        self.values.insert(item.ident.to_string(), None);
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
