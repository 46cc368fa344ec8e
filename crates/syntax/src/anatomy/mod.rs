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
    let mut anatomy = walk.anatomy;
    if let Ok(stream) = lex(text) {
        anatomy.tokens = spelling::tokens(text, stream, &roles);
    }
    anatomy.items.extend(outline.functions.iter().map(|function| {
        let kind = if function.is_test { ItemKind::Test } else { ItemKind::Function };
        Item {
            kind,
            path: function.path.clone(),
            span: function.span,
            body: function.body,
            is_test_code: false,
        }
    }));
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
        match item {
            syn::Item::Const(it) => {
                self.item(ItemKind::Value, name(&it.ident), whole, span(&it.expr))
            }
            syn::Item::Static(it) => {
                self.item(ItemKind::Value, name(&it.ident), whole, span(&it.expr))
            }
            syn::Item::Macro(syn::ItemMacro { ident: Some(ident), mac, .. }) => {
                self.item(
                    ItemKind::Value,
                    format!("{}!", name(ident)),
                    whole,
                    span(&mac.delimiter.span().join()),
                );
            }
            syn::Item::Impl(it) => self.item(ItemKind::Container, impl_name(it), whole, whole),
            syn::Item::Trait(it) => self.item(ItemKind::Container, name(&it.ident), whole, whole),
            syn::Item::Mod(it) if it.content.is_some() => {
                self.item(ItemKind::Container, module_name(it), whole, whole)
            }
            syn::Item::Mod(it) => self.item(ItemKind::Link, module_name(it), whole, whole),
            syn::Item::Fn(_) | syn::Item::Use(_) | syn::Item::ExternCrate(_) => {}
            _ => self.item(ItemKind::Other, String::new(), whole, whole),
        }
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
