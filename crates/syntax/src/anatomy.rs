//! The anatomy of a Rust file.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use proc_macro2::{TokenStream, TokenTree};
use redden_model::{Anatomy, Item, ItemKind, Span, Token};
use syn::visit::{self, Visit};

use crate::digest::spelled;
use crate::parse::lex;
use crate::tokens::{before, is_punct, listed};
use crate::{Edition, Outline, comments, impl_name, module_name, name, parse, span};

/// Of a file that does not parse, only the comments are known.
pub fn anatomy(text: &str, edition: Edition, outline: &Outline) -> Anatomy {
    let mut walk = Walk {
        anatomy: Anatomy { comments: comments(text), ..Anatomy::default() },
        ..Walk::default()
    };
    if let Ok(file) = parse(text, edition) {
        walk.visit_file(&file);
    }
    let Walk { mut anatomy, roles, .. } = walk;
    for (span, text) in lex(text).map(spelled).unwrap_or_default() {
        let token = |text: &str, is_local| Token { span, text: text.into(), is_local };
        match roles.get(&span.start) {
            None => anatomy.tokens.push(token(&text, false)),
            Some(Role::Local) => anatomy.tokens.push(token(&text, true)),
            // Renaming the variable spells the field out.
            Some(Role::Shorthand) => {
                anatomy.tokens.extend([token(&text, false), token(":", false), token(&text, true)])
            }
            Some(Role::Format(locals)) => {
                let parts = text.split_inclusive('{').flat_map(|part| {
                    let (name, rest) = part.split_at(part.find(['}', ':']).unwrap_or(0));
                    [token(name, locals.contains(name)), token(rest, false)]
                });
                anatomy.tokens.extend(parts);
            }
        }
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

enum Role {
    Local,
    Shorthand,
    /// A string in a macro, which may name these locals.
    Format(HashSet<String>),
}

#[derive(Default)]
struct Walk {
    anatomy: Anatomy,
    /// By the start of a token.
    roles: HashMap<usize, Role>,
    /// The names that the enclosing item has bound so far.
    locals: HashSet<String>,
}

impl Walk {
    fn item(&mut self, kind: ItemKind, path: String, whole: Span, body: Span) {
        self.anatomy.items.push(Item { kind, path, span: whole, body, is_test_code: false });
    }

    fn mention(&mut self, ident: &syn::Ident) {
        if self.locals.contains(&ident.to_string()) {
            self.roles.entry(span(ident).start).or_insert(Role::Local);
        }
    }

    fn macro_tokens(&mut self, stream: TokenStream) {
        let tokens = listed(stream);
        for (at, token) in tokens.iter().enumerate() {
            let is_member =
                is_punct(before(&tokens, at, 1), '.') && !is_punct(before(&tokens, at, 2), '.');
            match token {
                TokenTree::Group(group) => self.macro_tokens(group.stream()),
                TokenTree::Ident(ident) if !is_member && !is_punct(tokens.get(at + 1), ':') => {
                    self.mention(ident)
                }
                TokenTree::Literal(text) if text.to_string().contains('{') => {
                    self.roles.insert(span(text).start, Role::Format(self.locals.clone()));
                }
                _ => {}
            }
        }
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
        let outer = std::mem::take(&mut self.locals);
        visit::visit_item(self, item);
        self.locals = outer;
    }

    fn visit_impl_item(&mut self, item: &syn::ImplItem) {
        if let syn::ImplItem::Const(it) = item {
            self.item(ItemKind::Value, name(&it.ident), span(it), span(&it.expr));
        }
        self.locals.clear();
        visit::visit_impl_item(self, item);
    }

    fn visit_trait_item(&mut self, item: &syn::TraitItem) {
        self.locals.clear();
        visit::visit_trait_item(self, item);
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
        match expr {
            syn::Expr::Path(path) => {
                path.path.get_ident().into_iter().for_each(|ident| self.mention(ident))
            }
            syn::Expr::Lit(_) => {}
            _ => self.anatomy.expressions.push(span(expr)),
        }
        visit::visit_expr(self, expr);
    }

    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        // With a capital it is a constant or a variant.
        if !binding.ident.to_string().starts_with(char::is_uppercase) {
            self.locals.insert(binding.ident.to_string());
            self.mention(&binding.ident);
        }
        visit::visit_pat_ident(self, binding);
    }

    fn visit_field_pat(&mut self, field: &syn::FieldPat) {
        self.roles.extend(
            field.colon_token.is_none().then(|| (span(&field.member).start, Role::Shorthand)),
        );
        visit::visit_field_pat(self, field);
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        self.roles.extend(
            field.colon_token.is_none().then(|| (span(&field.member).start, Role::Shorthand)),
        );
        visit::visit_field_value(self, field);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.macro_tokens(call.tokens.clone());
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}
