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
    /// Only an associated constant has one.
    pub(crate) of_type: Option<OfType>,
}

/// The inherent `impl` that holds a constant. It has no generic parameter.
#[derive(Debug, Clone)]
pub(crate) struct OfType {
    /// On one line.
    pub(crate) path: String,
    pub(crate) last_name: String,
    pub(crate) end_of_impl: usize,
}

impl OfType {
    fn of(block: &syn::ItemImpl) -> Option<Self> {
        let syn::Type::Path(syn::TypePath { qself: None, path }) = &*block.self_ty else {
            return None;
        };
        let is_plain = block.trait_.is_none()
            && block.generics.params.is_empty()
            && block.attrs.iter().all(is_idle)
            && path.segments.iter().all(|segment| segment.arguments.is_none());
        let last_name = path.segments.last().filter(|_| is_plain)?.ident.to_string();
        let path = path.to_token_stream().to_string();
        Some(Self { path, last_name, end_of_impl: span(block).end })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Scope {
    /// Where the inline module's name starts, or 0.
    pub(crate) module: usize,
    /// For the outermost block of a function, where it is and the names that it declares.
    pub(crate) block: Option<(Span, BTreeSet<String>)>,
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
                    match part {
                        syn::ImplItem::Fn(it) => add_body(&it.sig, &it.block, module, text, found),
                        syn::ImplItem::Const(it) => {
                            found.extend(Item::of_associated(it, block, module, text));
                        }
                        _ => {}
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
    let place = body.brace_token.span.join().byte_range().into();
    let scope = Scope { module, block: Some((place, names)) };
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

    /// A piece of its code, as it must be written outside its `impl`.
    pub(crate) fn without_self(&self, code: &str) -> String {
        let mut code = code.to_owned();
        let Some(OfType { path, .. }) = &self.of_type else { return code };
        let tokens = code.parse().map(tokens).unwrap_or_default();
        for token in tokens.iter().rev().filter(|token| token.text == "Self") {
            // In brackets, the type keeps the defaults of its parameters, as `Self` does.
            let starts_a_path = code[token.end..].trim_start().starts_with("::");
            let written = if starts_a_path { format!(" <{path}>") } else { path.clone() };
            code.replace_range(token.start..token.end, &written);
        }
        code
    }

    fn of_associated(
        constant: &syn::ImplItemConst,
        block: &syn::ItemImpl,
        module: usize,
        text: &str,
    ) -> Option<Self> {
        let of_type = Some(OfType::of(block)?);
        let as_free = syn::parse2(constant.to_token_stream()).ok()?;
        Some(Self { of_type, ..Self::of(&as_free, &Scope { module, block: None }, text)? })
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
            of_type: None,
            sizes: contents.sizes,
            whole,
            code,
        })
    }
}

fn is_idle(attribute: &syn::Attribute) -> bool {
    let first = attribute.path().segments.first();
    first.is_some_and(|first| IDLE_ATTRIBUTES.iter().any(|name| first.ident == name))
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
