//! The constants, statics and `const fn`s of a file that mean the same in a copy.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::ToTokens;
use redden_model::Span;
use redden_syntax::{expr_span, span};
use syn::Stmt;
use syn::visit::{self, Visit};

use crate::temporaries::is_standard_macro;
use crate::words::tokens;

/// A copy does without these attributes.
const IDLE_ATTRIBUTES: [&str; 6] = ["allow", "doc", "expect", "inline", "must_use", "rustfmt"];
/// A copy of such an item would be another function, type or place.
const ITEM_WORDS: [&str; 10] =
    ["async", "enum", "fn", "impl", "mod", "static", "struct", "trait", "union", "use"];
/// The macros that neither read their place nor name an item, and the keywords that `!` can follow.
const BEFORE_A_BANG: [&str; 15] = [
    "assert",
    "break",
    "cfg",
    "concat",
    "debug_assert",
    "if",
    "include_bytes",
    "include_str",
    "match",
    "matches",
    "panic",
    "return",
    "todo",
    "unreachable",
    "while",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ItemKind {
    Constant,
    Static,
    Function,
}

#[derive(Debug, Clone)]
pub(crate) struct Item {
    pub(crate) kind: ItemKind,
    pub(crate) name: String,
    pub(crate) name_span: Span,
    /// With its attributes.
    pub(crate) whole: Span,
    /// From its keyword on.
    pub(crate) definition: Span,
    /// Its value or its body.
    pub(crate) code: Span,
    /// The parts of that which may give an array its length.
    sizes: Vec<Span>,
    /// These two are on one line, and a function has no type.
    pub(crate) visibility: String,
    pub(crate) written_type: String,
    pub(crate) scope: Scope,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Scope {
    /// Where the inline module's name starts, or 0.
    pub(crate) module: usize,
    /// For the outermost block of a function, where it starts and the names that it declares.
    pub(crate) block: Option<(usize, BTreeSet<String>)>,
}

impl Scope {
    pub(super) fn sees(&self, other: &Self) -> bool {
        self.module == other.module && (other.block.is_none() || self.block == other.block)
    }
}

pub(super) fn items(file: &syn::File, text: &str) -> Vec<Item> {
    let mut found = Vec::new();
    add_module(&file.items, 0, text, &mut found);
    found
}

fn add_module(items: &[syn::Item], module: usize, text: &str, found: &mut Vec<Item>) {
    for item in items {
        found.extend(Item::of(item, &Scope { module, block: None }, text));
        match item {
            syn::Item::Mod(syn::ItemMod { ident, content: Some((_, inner)), .. }) => {
                add_module(inner, span(ident).start, text, found);
            }
            syn::Item::Fn(function) => {
                add_body(&function.sig, &function.block, module, text, found)
            }
            syn::Item::Impl(block) => {
                for part in &block.items {
                    if let syn::ImplItem::Fn(method) = part {
                        add_body(&method.sig, &method.block, module, text, found);
                    }
                }
            }
            _ => {}
        }
    }
}

/// A function of the module may be copied into the body, so all that this declares must be known.
fn add_body(
    signature: &syn::Signature,
    body: &syn::Block,
    module: usize,
    text: &str,
    found: &mut Vec<Item>,
) {
    if signature.constness.is_some() {
        return;
    }
    let mut names = BTreeSet::new();
    for statement in &body.stmts {
        let name = match statement {
            Stmt::Item(syn::Item::Const(it)) => &it.ident,
            Stmt::Item(syn::Item::Static(it)) => &it.ident,
            Stmt::Item(syn::Item::Fn(it)) => &it.sig.ident,
            Stmt::Item(_) => return,
            Stmt::Macro(call) if !is_standard_macro(&call.mac) => return,
            _ => continue,
        };
        names.insert(name.to_string());
    }
    let start = body.brace_token.span.open().byte_range().start;
    let scope = Scope { module, block: Some((start, names)) };
    for statement in &body.stmts {
        if let Stmt::Item(item) = statement {
            found.extend(Item::of(item, &scope, text));
        }
    }
}

impl Item {
    /// Whether a variant may differ at this place. Another length could take all the memory of the
    /// woven build, which has no limits.
    pub(super) fn may_vary_at(&self, place: Span) -> bool {
        self.code.contains(place) && !self.sizes.iter().any(|size| size.contains(place))
    }

    fn of(item: &syn::Item, scope: &Scope, text: &str) -> Option<Self> {
        let (kind, attributes, visibility, name) = match item {
            syn::Item::Const(it) => (ItemKind::Constant, &it.attrs, &it.vis, &it.ident),
            syn::Item::Static(it) if matches!(it.mutability, syn::StaticMutability::None) => {
                (ItemKind::Static, &it.attrs, &it.vis, &it.ident)
            }
            syn::Item::Fn(it) if it.sig.constness.is_some() => {
                (ItemKind::Function, &it.attrs, &it.vis, &it.sig.ident)
            }
            _ => return None,
        };
        let (keyword, written_type, code) = match item {
            syn::Item::Const(it) => (span(&it.const_token), Some(&it.ty), expr_span(&it.expr)),
            syn::Item::Static(it) => (span(&it.static_token), Some(&it.ty), expr_span(&it.expr)),
            syn::Item::Fn(it) => (span(&it.sig.constness?), None, span(&it.block)),
            _ => return None,
        };
        let is_idle = |attribute: &syn::Attribute| {
            let first = attribute.path().segments.first();
            first.is_some_and(|first| IDLE_ATTRIBUTES.iter().any(|name| first.ident == name))
        };
        let mut contents = Contents::default();
        match item {
            syn::Item::Const(it) => contents.visit_expr(&it.expr),
            other => contents.visit_item(other),
        }
        if !attributes.iter().all(is_idle) || contents.has_closure || !can_copy(&text[code.range()])
        {
            return None;
        }
        let whole = span(item);
        Some(Self {
            kind,
            name: name.to_string(),
            name_span: span(name),
            definition: Span::new(keyword.start, whole.end),
            visibility: visibility.to_token_stream().to_string(),
            written_type: written_type.to_token_stream().to_string(),
            scope: scope.clone(),
            sizes: contents.sizes,
            whole,
            code,
        })
    }
}

/// Whether a value or a body means the same on another line, and in a second place.
pub(super) fn can_copy(code: &str) -> bool {
    let Ok(stream) = code.parse::<TokenStream>() else { return false };
    let tokens = tokens(stream);
    let text = |at: usize| tokens.get(at).map_or("", |token| token.text.as_str());
    (0..tokens.len()).all(|at| {
        let is_item = ITEM_WORDS.contains(&text(at)) && text(at.wrapping_sub(1)) != "'";
        let is_macro = text(at).starts_with(|it: char| it.is_alphabetic() || it == '_')
            && text(at + 1) == "!"
            && text(at + 2) != "=";
        !is_item && (!is_macro || BEFORE_A_BANG.contains(&text(at)))
    })
}

#[derive(Default)]
struct Contents {
    /// A closure runs later, and has switches of its own.
    has_closure: bool,
    sizes: Vec<Span>,
}

impl Visit<'_> for Contents {
    fn visit_expr_closure(&mut self, _: &syn::ExprClosure) {
        self.has_closure = true;
    }

    fn visit_expr_repeat(&mut self, array: &syn::ExprRepeat) {
        self.sizes.push(expr_span(&array.len));
        visit::visit_expr_repeat(self, array);
    }

    fn visit_type_array(&mut self, array: &syn::TypeArray) {
        self.sizes.push(expr_span(&array.len));
        visit::visit_type_array(self, array);
    }

    fn visit_generic_argument(&mut self, argument: &syn::GenericArgument) {
        self.sizes.push(span(argument));
        visit::visit_generic_argument(self, argument);
    }

    fn visit_item_const(&mut self, nested: &syn::ItemConst) {
        self.sizes.push(expr_span(&nested.expr));
        visit::visit_item_const(self, nested);
    }
}
