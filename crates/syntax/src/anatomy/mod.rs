//! The anatomy of a Rust file.

mod roles;
mod spelling;

use std::cmp::Reverse;

use redden_model::{Anatomy, Item, ItemKind, Span};
use syn::visit::{self, Visit};

use self::roles::Roles;
use crate::parse::lex;
use crate::{Edition, Outline, comments, impl_name, module_name, name, parse, span};

/// Of a file that does not parse, only the tokens and the comments are known.
pub fn anatomy(text: &str, edition: Edition, outline: &Outline) -> Anatomy {
    let mut walk = Walk { anatomy: Anatomy { comments: comments(text), ..Anatomy::default() } };
    let roles = match parse(text, edition) {
        Ok(file) => {
            walk.visit_file(&file);
            Roles::of(&file)
        }
        Err(_) => Roles::unknown(),
    };
    for function in &outline.functions {
        let kind = if function.is_test { ItemKind::Test } else { ItemKind::Function };
        walk.item(kind, function.path.clone(), function.span, function.body);
    }
    let mut anatomy = walk.anatomy;
    if let Ok(stream) = lex(text) {
        anatomy.tokens = spelling::tokens(text, stream, &roles);
    }
    anatomy.items.iter_mut().for_each(|item| item.is_test_code = outline.is_test_only(item.span));
    anatomy.items.sort_by_key(|item| (item.span.start, Reverse(item.span.end)));
    anatomy
}

struct Walk {
    anatomy: Anatomy,
}

impl Walk {
    fn item(&mut self, kind: ItemKind, path: String, whole: Span, body: Span) {
        self.anatomy.items.push(Item { kind, path, span: whole, body, is_test_code: false });
    }
}

impl Visit<'_> for Walk {
    fn visit_item(&mut self, item: &syn::Item) {
        let whole = span(item);
        let (kind, path, body) = match item {
            syn::Item::Const(it) => (ItemKind::Value, name(&it.ident), span(&it.expr)),
            syn::Item::Static(it) => (ItemKind::Value, name(&it.ident), span(&it.expr)),
            syn::Item::Macro(syn::ItemMacro { ident: Some(ident), mac, .. }) => {
                (ItemKind::Value, format!("{}!", name(ident)), span(&mac.delimiter.span().join()))
            }
            syn::Item::Impl(it) => (ItemKind::Container, impl_name(it), whole),
            syn::Item::Trait(it) => (ItemKind::Container, name(&it.ident), whole),
            syn::Item::Mod(it) if it.content.is_some() => {
                (ItemKind::Container, module_name(it), whole)
            }
            syn::Item::Mod(it) => (ItemKind::Link, module_name(it), whole),
            syn::Item::Fn(_) | syn::Item::Use(_) | syn::Item::ExternCrate(_) => {
                return visit::visit_item(self, item);
            }
            _ => (ItemKind::Other, String::new(), whole),
        };
        self.item(kind, path, whole, body);
        visit::visit_item(self, item);
    }

    fn visit_impl_item(&mut self, item: &syn::ImplItem) {
        if let syn::ImplItem::Const(it) = item {
            self.item(ItemKind::Value, name(&it.ident), span(it), span(&it.expr));
        }
        visit::visit_impl_item(self, item);
    }

    fn visit_stmt(&mut self, statement: &syn::Stmt) {
        self.anatomy.statements.push(span(statement));
        visit::visit_stmt(self, statement);
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.anatomy.statements.push(span(arm));
        visit::visit_arm(self, arm);
    }

    fn visit_expr(&mut self, expr: &syn::Expr) {
        if !matches!(expr, syn::Expr::Path(_) | syn::Expr::Lit(_)) {
            self.anatomy.expressions.push(span(expr));
        }
        visit::visit_expr(self, expr);
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}
