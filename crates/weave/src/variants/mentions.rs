//! Where a file has certain names, and whether a switch can stand there.

use std::collections::{BTreeMap, BTreeSet};

use quote::ToTokens;
use redden_model::Span;
use redden_syntax::{Context, Form, Mentions, expr_span, is_standard_macro, span};
use syn::Expr;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};

use crate::constant::WHOLE_TYPES;
use crate::shape::looks_constant;

#[derive(Debug, Clone)]
pub(super) struct Mention {
    pub(super) name: String,
    pub(super) span: Span,
    pub(super) role: Role,
    /// The last name of the type whose item it seems to be, as in `Type::NAME`.
    pub(super) of_type: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It ends this path, whose value is read at run time.
    Read(Span),
    Import,
    /// It is the name that a constant or a static is given.
    Definition,
    DefinitionInAType,
    /// No path leads to it, so a copy of the item that stands nearer would take its place.
    Bare {
        is_call: bool,
    },
    /// What a derive makes of it gets no warning.
    InAttribute,
    Other,
}

pub(super) fn mentions(file: &syn::File, names: &BTreeSet<&str>) -> Vec<Mention> {
    let mut roles = Roles::default();
    roles.visit_file(file);
    let mut found = Vec::new();
    let all = Mentions::in_tokens(file.to_token_stream()).all;
    for it in all.into_iter().filter(|it| names.contains(&*it.name)) {
        let role = match it.form {
            Form::Method { .. } => continue,
            _ if it.is_in_attribute => Role::InAttribute,
            _ if it.context == Context::Text => Role::Other,
            Form::OfParent(_) => Role::Other,
            Form::Call => Role::Bare { is_call: true },
            Form::Free | Form::Bare => Role::Bare { is_call: false },
        };
        let role = roles.by_start.get(&it.span.start).copied().unwrap_or(role);
        let of_type = match &it.form {
            Form::OfParent(parent) if looks_like_a_type(parent) => {
                Some(roles.type_named(parent, it.span).to_owned())
            }
            _ => None,
        };
        found.push(Mention { name: it.name, span: it.span, role, of_type });
    }
    found
}

/// The places of a file's functions, `const fn`s among them, that are in no type or constant.
#[derive(Default)]
pub(super) struct InFunctions {
    /// The casts at which a switch can stand, each with the end of its operand. They go by the place
    /// that rustc gives a cast, which includes any parentheses round it.
    pub(super) casts: BTreeMap<Span, (Span, usize)>,
    /// The value of each `match`.
    pub(super) matched: BTreeSet<Span>,
}

pub(super) fn in_functions(file: &syn::File) -> InFunctions {
    let mut roles = Roles { switches_in_const_fns: true, ..Roles::default() };
    roles.visit_file(file);
    roles.in_functions
}

/// A wrong guess leaves a use unswitched or fails to compile, and the build shows either.
fn looks_like_a_type(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
        || WHOLE_TYPES.contains(&name)
        || ["char", "f32", "f64"].contains(&name)
}

/// Finds the roles that only the syntax tree can tell.
#[derive(Default)]
struct Roles {
    by_start: BTreeMap<usize, Role>,
    /// Each `impl`, outer ones first, and the last name of its type.
    impls: Vec<(Span, String)>,
    /// By the name that `use .. as` gives, the one that it stands for.
    renamed: BTreeMap<String, String>,
    /// The code at hand runs only at run time, and nothing rests on its being constant.
    is_switchable: bool,
    /// The switch is itself a `const fn`, and fails to compile only if it is evaluated.
    switches_in_const_fns: bool,
    in_functions: InFunctions,
}

impl Roles {
    /// The last name of the type that `name` stands for at this place.
    fn type_named<'n>(&'n self, name: &'n str, place: Span) -> &'n str {
        let own = self.impls.iter().rfind(|(span, _)| name == "Self" && span.contains(place));
        let name = own.map_or(name, |(_, name)| name);
        self.renamed.get(name).map_or(name, String::as_str)
    }

    fn within(&mut self, is_switchable: bool, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_switchable, is_switchable);
        visit(self);
        self.is_switchable = outer;
    }

    fn function(&mut self, signature: &syn::Signature, body: &syn::Block) {
        let is_switchable = signature.constness.is_none() || self.switches_in_const_fns;
        self.within(is_switchable, |this| this.visit_block(body));
    }
}

impl Visit<'_> for Roles {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Const(syn::ItemConst { ident, .. })
            | syn::Item::Static(syn::ItemStatic { ident, .. }) => {
                self.by_start.insert(span(ident).start, Role::Definition);
            }
            syn::Item::Impl(block) => {
                if let syn::Type::Path(written) = &*block.self_ty
                    && let Some(last) = written.path.segments.last()
                {
                    self.impls.push((span(block), last.ident.to_string()));
                }
            }
            _ => {}
        }
        self.within(false, |this| visit::visit_item(this, item));
    }

    fn visit_impl_item_const(&mut self, item: &syn::ImplItemConst) {
        self.by_start.insert(span(&item.ident).start, Role::DefinitionInAType);
        visit::visit_impl_item_const(self, item);
    }

    fn visit_use_rename(&mut self, import: &syn::UseRename) {
        self.renamed.insert(import.rename.to_string(), import.ident.to_string());
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(&item.sig, &item.block);
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        if let Some(body) = &item.default {
            self.function(&item.sig, body);
        }
    }

    fn visit_use_name(&mut self, import: &syn::UseName) {
        self.by_start.insert(span(&import.ident).start, Role::Import);
    }

    fn visit_expr(&mut self, expression: &Expr) {
        let mut inner = expression;
        while let Expr::Paren(parentheses) = inner {
            inner = &parentheses.expr;
        }
        if let Expr::Cast(cast) = inner
            && self.is_switchable
            && cast.attrs.is_empty()
        {
            let place = (expr_span(inner), expr_span(&cast.expr).end);
            self.in_functions.casts.insert(expr_span(expression), place);
        }
        if let Expr::Match(it) = expression
            && self.is_switchable
        {
            self.in_functions.matched.insert(expr_span(&it.expr));
        }
        let mut visit_parts = |is_switchable| {
            self.within(is_switchable, |this| visit::visit_expr(this, expression));
        };
        match expression {
            Expr::Closure(_) => visit_parts(true),
            Expr::Const(_) => visit_parts(false),
            Expr::Reference(it) if may_be_promoted(&it.expr) => visit_parts(false),
            _ => visit::visit_expr(self, expression),
        }
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        let is_switchable = self.is_switchable && !may_be_promoted(&call.receiver);
        self.within(is_switchable, |this| this.visit_expr(&call.receiver));
        for argument in &call.args {
            self.visit_expr(argument);
        }
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if let Expr::Path(function) = &*call.func
            && let (1, Some(only)) = (function.path.segments.len(), function.path.segments.first())
            && function.path.leading_colon.is_none()
        {
            self.by_start.insert(span(&only.ident).start, Role::Bare { is_call: true });
        }
        visit::visit_expr_call(self, call);
    }

    fn visit_expr_repeat(&mut self, array: &syn::ExprRepeat) {
        self.visit_expr(&array.expr);
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        if field.colon_token.is_some() {
            self.visit_expr(&field.expr);
        }
    }

    fn visit_expr_path(&mut self, it: &syn::ExprPath) {
        let Some(last) = it.path.segments.last() else { return };
        let has_arguments = it.path.segments.iter().any(|segment| !segment.arguments.is_none());
        if self.is_switchable && it.qself.is_none() && !has_arguments {
            self.by_start.insert(span(&last.ident).start, Role::Read(span(&it.path)));
        }
    }

    /// Any other macro may make text or a pattern of what it is given.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let is = |name| call.path.is_ident(name);
        if !is_standard_macro(call) || is("cfg") || is("matches") {
            return;
        }
        let parsed = call.parse_body_with(Punctuated::<Expr, syn::Token![,]>::parse_terminated);
        let arguments = parsed.unwrap_or_default();
        let quotes_its_condition = (is("assert") || is("debug_assert")) && arguments.len() < 2;
        if quotes_its_condition {
            return;
        }
        for argument in &arguments {
            self.visit_expr(argument);
        }
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
    fn visit_pat(&mut self, _: &syn::Pat) {}
    fn visit_type(&mut self, _: &syn::Type) {}
}

/// Whether a borrow of this may last for ever only because a value is made of constants. With a
/// switch in it, a raw pointer to that would dangle. A constant by itself still lasts.
fn may_be_promoted(place: &Expr) -> bool {
    match place {
        Expr::Path(_) => false,
        Expr::Field(it) => may_be_promoted(&it.base),
        Expr::Index(it) => may_be_promoted(&it.expr),
        Expr::Paren(it) => may_be_promoted(&it.expr),
        value => is_made_of_constants(value),
    }
}

fn is_made_of_constants(value: &Expr) -> bool {
    match value {
        Expr::Array(it) => it.elems.iter().all(is_made_of_constants),
        Expr::Binary(it) => is_made_of_constants(&it.right) && is_made_of_constants(&it.left),
        Expr::Call(it) => looks_constant(&it.func) && it.args.iter().all(is_made_of_constants),
        Expr::Struct(it) => it.fields.iter().all(|field| is_made_of_constants(&field.expr)),
        Expr::Tuple(it) => it.elems.iter().all(is_made_of_constants),
        Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Index(syn::ExprIndex { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Repeat(syn::ExprRepeat { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. }) => is_made_of_constants(expr),
        Expr::Path(_) => looks_constant(value),
        Expr::Block(_) | Expr::Const(_) | Expr::Lit(_) | Expr::Macro(_) | Expr::Range(_) => true,
        _ => false,
    }
}
