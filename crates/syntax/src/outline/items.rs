//! A file's functions, constants, macros and types, and what encloses each.

use std::sync::Arc;

use redden_model::Span;

use crate::names::last_name;
use crate::{OfType, branches, compact, is_test_only, name, span};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    /// A constant or a static.
    Value,
    Macro,
    Type,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    pub kind: ItemKind,
    pub name: String,
    /// From its name to its end. A trait's span is only its name.
    pub span: Span,
    /// The items of one module, impl or block share their scope.
    pub scope: Arc<Scope>,
    /// It is `pub`, in a trait, or an exported macro.
    pub is_pub: bool,
    pub is_test_code: bool,
    pub is_unsafe: bool,
    /// An attribute or an ABI may make it an entry point.
    pub is_called_from_outside: bool,
}

impl Item {
    /// The item's name as a test would write it.
    pub fn label(&self) -> String {
        match (&self.scope.owner, self.kind) {
            (Some(owner), _) => format!("{owner}::{}", self.name),
            (None, ItemKind::Macro) => format!("{}!", self.name),
            (None, _) => self.name.clone(),
        }
    }
}

/// What encloses an item.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Scope {
    /// The last name of the impl's type, or the trait's name.
    pub owner: Option<String>,
    /// The last name of the trait that the impl implements.
    pub implements: Option<String>,
    /// The innermost of the inline modules that are not `pub`.
    pub private_module: Option<String>,
    pub is_in_function: bool,
    pub(super) is_in_trait: bool,
    pub(super) is_test_code: bool,
    /// A macro may make another kind of item of it.
    pub(super) is_in_a_macro: bool,
    /// What is declared here is left out of the outline's items.
    pub(super) hides_items: bool,
    pub(super) forbids_stubs: bool,
    /// Where the innermost inline module's name starts, or 0.
    pub(super) module: usize,
    /// Something other than modules and an `impl` encloses it.
    pub(super) is_deep: bool,
    /// The `impl`, if it is one whose constants are listed.
    pub(super) of_type: Option<OfType>,
}

impl Scope {
    /// The scope of code that a macro may change, repeat or drop, so that nothing in it is listed.
    pub(super) fn hidden() -> Self {
        Self { is_in_a_macro: true, hides_items: true, forbids_stubs: true, ..Self::default() }
    }

    /// The scope of the body of a function with these attributes.
    pub(super) fn inside_function(&self, attributes: &[syn::Attribute]) -> Self {
        Self {
            is_in_function: true,
            is_test_code: self.is_test_code || is_test_only(attributes),
            is_in_a_macro: self.is_in_a_macro,
            hides_items: self.hides_items,
            forbids_stubs: self.forbids_stubs,
            module: self.module,
            is_deep: true,
            ..Self::default()
        }
    }

    /// The scope of what `item` holds.
    pub(super) fn inside(&self, item: &syn::Item) -> Self {
        let mut inner = self.clone();
        inner.is_in_a_macro |= matches!(item, syn::Item::Macro(_));
        inner.is_in_trait = matches!(item, syn::Item::Trait(_));
        inner.is_deep |= self.owner.is_some()
            || !matches!(item, syn::Item::Fn(_) | syn::Item::Impl(_) | syn::Item::Mod(_));
        match item {
            syn::Item::Const(_) | syn::Item::Static(_) => inner.forbids_stubs = true,
            syn::Item::Trait(it) => inner.owner = Some(name(&it.ident)),
            syn::Item::Impl(it) => {
                inner.of_type = if inner.is_deep { None } else { OfType::of(it) };
                inner.owner = Some(type_name(&it.self_ty));
                inner.implements = it.trait_.as_ref().map(|(_, path, _)| last_name(path));
                inner.is_test_code |= is_test_only(&it.attrs);
            }
            syn::Item::Mod(it) => {
                inner.module = span(&it.ident).start;
                inner.is_test_code |= is_test_only(&it.attrs);
                if !is_pub(&it.vis) {
                    inner.private_module = Some(name(&it.ident));
                }
            }
            syn::Item::Macro(it) => {
                inner.hides_items |= branches(&it.mac).is_empty();
                inner.forbids_stubs = true;
            }
            _ => {}
        }
        inner
    }
}

/// Whether `pub` is written out. The parser also reads a macro's `$vis` as `pub`.
pub(super) fn is_pub(visibility: &syn::Visibility) -> bool {
    let syn::Visibility::Public(keyword) = visibility else { return false };
    keyword.span.source_text().is_some_and(|text| text == "pub")
}

/// `Seat` for `&'a crate::Seat<T>`.
fn type_name(written: &syn::Type) -> String {
    match written {
        syn::Type::Reference(it) => type_name(&it.elem),
        syn::Type::Path(it) => last_name(&it.path),
        other => compact(other),
    }
}
