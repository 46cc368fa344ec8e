//! The constants, statics and `const fn`s of a file: the items that the compiler may evaluate.

use std::collections::BTreeSet;

use quote::ToTokens;
use redden_model::Span;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Expr, Stmt};

use crate::attributes::{are_idle, are_inert};
use crate::macros::macro_name;
use crate::{expr_span, is_standard_macro, name, span};

/// Macros that make no type of their arguments.
const PLAIN_MACROS: [&str; 8] =
    ["assert", "cfg", "concat", "debug_assert", "matches", "panic", "stringify", "unreachable"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ConstKind {
    #[default]
    Constant,
    Static,
    MutableStatic,
    Function,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ConstItem {
    pub kind: ConstKind,
    pub name: String,
    pub name_span: Span,
    /// The item with its attributes.
    pub whole: Span,
    /// The item from its `const` or `static` on.
    pub definition: Span,
    /// Its value or its body.
    pub code: Span,
    pub contents: Contents,
    /// The visibility and the type are each on one line. A function has no type.
    pub visibility: String,
    pub written_type: String,
    /// Only an associated constant has one.
    pub of_type: Option<OfType>,
    pub home: Home,
    /// If not, it stands deeper than [`Self::home`] can tell.
    pub is_home_known: bool,
    /// A copy of it can do without each of its attributes.
    pub has_idle_attributes: bool,
    /// Only its name leads to it, and it is in no other item that may get a stub.
    pub(crate) may_get_a_stub: bool,
}

/// The inherent `impl` that holds a constant. It has no generic parameter.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OfType {
    /// The type's path, on one line.
    pub path: String,
    pub last_name: String,
    pub end_of_impl: usize,
}

/// The module or the function's body that declares an item.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Home {
    /// Where the inline module's name starts, or 0.
    pub module: usize,
    /// For the outermost block of a function, where it is and the names that it declares.
    pub block: Option<(Span, BTreeSet<String>)>,
}

impl ConstItem {
    /// `None` for any item but a constant or a static.
    pub(super) fn of_value(item: &syn::Item, whole: Span) -> Option<Self> {
        let (kind, keyword, head, written_type, value) = match item {
            syn::Item::Const(it) => {
                let head = Self::head(&it.attrs, &it.vis, &it.ident);
                (ConstKind::Constant, span(&it.const_token), head, &it.ty, &it.expr)
            }
            syn::Item::Static(it) => {
                let is_fixed = matches!(it.mutability, syn::StaticMutability::None);
                let kind = if is_fixed { ConstKind::Static } else { ConstKind::MutableStatic };
                let head = Self::head(&it.attrs, &it.vis, &it.ident);
                (kind, span(&it.static_token), head, &it.ty, &it.expr)
            }
            _ => return None,
        };
        let mut scan = Scan::default();
        scan.visit_expr(value);
        Some(Self {
            kind,
            whole,
            definition: Span::new(keyword.start, whole.end),
            code: expr_span(value),
            contents: scan.found,
            written_type: written_type.to_token_stream().to_string(),
            ..head
        })
    }

    /// `None` unless the function is `const`.
    pub(super) fn of_function(
        whole: Span,
        attributes: &[syn::Attribute],
        visibility: &syn::Visibility,
        signature: &syn::Signature,
        body: &syn::Block,
    ) -> Option<Self> {
        let keyword = span(&signature.constness?);
        let parameters = Vec::from_iter(signature.generics.const_params().map(|it| &it.ident));
        let mut scan = Scan { parameters: &parameters, found: Contents::default() };
        scan.visit_block(body);
        Some(Self {
            kind: ConstKind::Function,
            whole,
            definition: Span::new(keyword.start, whole.end),
            code: body.brace_token.span.join().byte_range().into(),
            contents: scan.found,
            ..Self::head(attributes, visibility, &signature.ident)
        })
    }

    fn head(
        attributes: &[syn::Attribute],
        visibility: &syn::Visibility,
        ident: &syn::Ident,
    ) -> Self {
        Self {
            name: name(ident),
            name_span: span(ident),
            visibility: visibility.to_token_stream().to_string(),
            has_idle_attributes: are_idle(attributes),
            may_get_a_stub: are_inert(attributes, &[]),
            ..Self::default()
        }
    }

    /// Whether it is a constant or a static of a module or a block, and not of a type.
    pub fn is_free_value(&self) -> bool {
        self.kind != ConstKind::Function && self.of_type.is_none()
    }
}

impl OfType {
    pub(super) fn of(block: &syn::ItemImpl) -> Option<Self> {
        let syn::Type::Path(syn::TypePath { qself: None, path }) = &*block.self_ty else {
            return None;
        };
        let is_plain = block.trait_.is_none()
            && block.generics.params.is_empty()
            && are_idle(&block.attrs)
            && path.segments.iter().all(|segment| segment.arguments.is_none());
        is_plain.then(|| Self {
            path: path.to_token_stream().to_string(),
            last_name: crate::names::last_name(path),
            end_of_impl: block.brace_token.span.close().byte_range().end,
        })
    }
}

/// Makes a function's body the home of those `items` that it declares itself. A function of the module
/// may be copied into the body, so that is done only if all that the body declares is known.
pub(super) fn house_in_body(items: &mut [ConstItem], body: &syn::Block) {
    let mut declared = Vec::new();
    for statement in &body.stmts {
        match statement {
            Stmt::Item(syn::Item::Const(it)) => declared.push(&it.ident),
            Stmt::Item(syn::Item::Static(it)) => declared.push(&it.ident),
            Stmt::Item(syn::Item::Fn(it)) => declared.push(&it.sig.ident),
            Stmt::Item(_) => return,
            Stmt::Macro(call) if !is_standard_macro(&call.mac) => return,
            _ => {}
        }
    }
    let place = body.brace_token.span.join().byte_range().into();
    for item in items.iter_mut().filter(|item| declared.iter().any(|it| span(it) == item.name_span))
    {
        item.home.block = Some((place, declared.iter().copied().map(name).collect()));
        item.is_home_known = true;
    }
}

/// What a value or a body holds.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Contents {
    pub has_closure: bool,
    /// The parts that may give an array its length.
    pub sizes: Vec<Span>,
    /// A value in it can become part of a type. That can make an error in code that is generated for
    /// the type, which a mere check does not see.
    pub(crate) computes_types: bool,
}

#[derive(Default)]
struct Scan<'a> {
    /// The function's own constant parameters, which only its callers choose.
    parameters: &'a [&'a syn::Ident],
    found: Contents,
}

impl Scan<'_> {
    fn length(&mut self, length: &Expr) {
        self.found.sizes.push(expr_span(length));
        self.found.computes_types |= match length {
            Expr::Path(it) => !self.parameters.iter().any(|&name| it.path.is_ident(name)),
            other => !matches!(other, Expr::Lit(_)),
        };
    }
}

impl Visit<'_> for Scan<'_> {
    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        self.found.has_closure = true;
        visit::visit_expr_closure(self, closure);
    }

    fn visit_expr_repeat(&mut self, array: &syn::ExprRepeat) {
        self.length(&array.len);
        visit::visit_expr_repeat(self, array);
    }

    fn visit_type_array(&mut self, array: &syn::TypeArray) {
        self.length(&array.len);
        visit::visit_type_array(self, array);
    }

    fn visit_generic_argument(&mut self, argument: &syn::GenericArgument) {
        self.found.sizes.push(span(argument));
        self.found.computes_types = true;
    }

    fn visit_item_const(&mut self, nested: &syn::ItemConst) {
        self.found.sizes.push(expr_span(&nested.expr));
        visit::visit_item_const(self, nested);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        match call.parse_body_with(Punctuated::<Expr, syn::Token![,]>::parse_terminated) {
            Ok(arguments) if PLAIN_MACROS.contains(&&*macro_name(call)) => {
                let mut inner = Scan { parameters: self.parameters, found: Contents::default() };
                for argument in &arguments {
                    inner.visit_expr(argument);
                }
                self.found.computes_types |= inner.found.computes_types;
            }
            _ => self.found.computes_types = true,
        }
    }
}
