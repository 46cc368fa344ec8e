//! A file's functions, constants, macros and types.

use redden_model::Span;
use redden_syntax::{branches, is_test_only, name, span};
use syn::visit::{self, Visit};
use syn::{Attribute, Ident, Visibility};

use crate::nested::Nested;

/// Any other attribute may have the function called by code that is not written out.
const INERT_ATTRIBUTES: [&str; 11] = [
    "allow",
    "cfg",
    "cfg_attr",
    "cold",
    "deprecated",
    "doc",
    "expect",
    "inline",
    "must_use",
    "rustfmt",
    "track_caller",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ItemKind {
    Function,
    /// A constant or a static.
    Value,
    Macro,
    Type,
}

#[derive(Debug, Clone)]
pub(crate) struct Item {
    pub(crate) kind: ItemKind,
    pub(crate) name: String,
    /// From its name to its end.
    pub(crate) span: Span,
    /// The last name of the type of its impl, or its trait's name.
    pub(crate) owner: Option<String>,
    /// The last name of the trait that it helps to implement.
    pub(crate) implements: Option<String>,
    /// It is `pub`, in a trait, or an exported macro.
    pub(crate) is_pub: bool,
    /// The innermost of the inline modules round it that are not `pub`.
    pub(crate) private_module: Option<String>,
    pub(crate) is_in_function: bool,
    pub(crate) is_test_code: bool,
    pub(crate) is_unsafe: bool,
    /// An attribute or an ABI may make it an entry point.
    pub(crate) is_called_from_outside: bool,
}

impl Item {
    /// As a test would write it.
    pub(crate) fn label(&self) -> String {
        match (&self.owner, self.kind) {
            (Some(owner), _) => format!("{owner}::{}", self.name),
            (None, ItemKind::Macro) => format!("{}!", self.name),
            (None, _) => self.name.clone(),
        }
    }
}

pub(crate) fn items(file: &syn::File) -> Nested<Item> {
    let mut walk = Walk::default();
    walk.visit_file(file);
    Nested::new(walk.found, |it| it.span)
}

#[derive(Default)]
struct Walk {
    found: Vec<Item>,
    scope: Scope,
}

#[derive(Default, Clone)]
struct Scope {
    owner: Option<String>,
    implements: Option<String>,
    private_module: Option<String>,
    is_in_function: bool,
    is_test_code: bool,
}

impl Walk {
    fn within(&mut self, change: impl FnOnce(&mut Scope), visit: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        change(&mut self.scope);
        visit(self);
        self.scope = outer;
    }

    fn add(
        &mut self,
        kind: ItemKind,
        (ident, end): (&Ident, usize),
        attributes: &[Attribute],
        is_pub: bool,
    ) -> &mut Item {
        let Scope { owner, implements, private_module, is_in_function, is_test_code } =
            self.scope.clone();
        let mut firsts = attributes.iter().filter_map(|it| it.path().segments.first());
        self.found.push_mut(Item {
            kind,
            name: name(ident),
            span: Span::new(span(ident).start, end),
            is_pub: is_pub || implements.is_some(),
            is_test_code: is_test_code || is_test_only(attributes),
            is_unsafe: false,
            is_called_from_outside: !firsts.all(|it| INERT_ATTRIBUTES.contains(&&*name(&it.ident))),
            owner,
            implements,
            private_module,
            is_in_function,
        })
    }

    fn function(
        &mut self,
        attrs: &[Attribute],
        is_pub: bool,
        sig: &syn::Signature,
        body: &syn::Block,
    ) {
        let end = body.brace_token.span.close().byte_range().end;
        let item = self.add(ItemKind::Function, (&sig.ident, end), attrs, is_pub);
        item.is_unsafe = sig.unsafety.is_some();
        item.is_called_from_outside |= sig.abi.is_some();
        let is_test_code = item.is_test_code;
        self.within(
            |scope| *scope = Scope { is_in_function: true, is_test_code, ..Scope::default() },
            |this| this.visit_block(body),
        );
    }
}

fn is_pub(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

/// `Seat` for `&'a crate::Seat<T>`.
fn type_name(written: &syn::Type) -> String {
    match written {
        syn::Type::Reference(it) => type_name(&it.elem),
        syn::Type::Path(it) => last_name(&it.path),
        other => redden_syntax::compact(other),
    }
}

fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|it| name(&it.ident)).unwrap_or_default()
}

impl Visit<'_> for Walk {
    fn visit_item(&mut self, item: &syn::Item) {
        let (kind, ident, attributes, visibility) = match item {
            syn::Item::Const(it) => (ItemKind::Value, &it.ident, &it.attrs, &it.vis),
            syn::Item::Static(it) => (ItemKind::Value, &it.ident, &it.attrs, &it.vis),
            syn::Item::Struct(it) => (ItemKind::Type, &it.ident, &it.attrs, &it.vis),
            syn::Item::Enum(it) => (ItemKind::Type, &it.ident, &it.attrs, &it.vis),
            syn::Item::Union(it) => (ItemKind::Type, &it.ident, &it.attrs, &it.vis),
            _ => return visit::visit_item(self, item),
        };
        self.add(kind, (ident, span(item).end), attributes, is_pub(visibility));
        visit::visit_item(self, item);
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.attrs, is_pub(&item.vis), &item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(&item.attrs, is_pub(&item.vis), &item.sig, &item.block);
    }

    fn visit_impl_item_const(&mut self, item: &syn::ImplItemConst) {
        let end = span(&item.semi_token).end;
        self.add(ItemKind::Value, (&item.ident, end), &item.attrs, is_pub(&item.vis));
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        if let Some(body) = &item.default {
            self.function(&item.attrs, true, &item.sig, body);
        }
    }

    fn visit_item_trait(&mut self, item: &syn::ItemTrait) {
        let end = span(&item.ident).end;
        self.add(ItemKind::Type, (&item.ident, end), &item.attrs, is_pub(&item.vis));
        self.within(
            |scope| scope.owner = Some(name(&item.ident)),
            |this| visit::visit_item_trait(this, item),
        );
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        let enter = |scope: &mut Scope| {
            scope.owner = Some(type_name(&item.self_ty));
            scope.implements = item.trait_.as_ref().map(|(_, path, _)| last_name(path));
            scope.is_test_code |= is_test_only(&item.attrs);
        };
        self.within(enter, |this| visit::visit_item_impl(this, item));
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        let enter = |scope: &mut Scope| {
            scope.is_test_code |= is_test_only(&item.attrs);
            if !is_pub(&item.vis) {
                scope.private_module = Some(name(&item.ident));
            }
        };
        self.within(enter, |this| visit::visit_item_mod(this, item));
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        if let Some(ident) = &item.ident {
            let is_exported = item.attrs.iter().any(|it| it.path().is_ident("macro_export"));
            let end = item.mac.delimiter.span().close().byte_range().end;
            self.add(ItemKind::Macro, (ident, end), &item.attrs, is_exported);
        }
        for statement in branches(&item.mac).iter().flat_map(|it| &it.statements) {
            self.visit_stmt(statement);
        }
    }
}
