//! The walk over a file that fills its outline.

use std::collections::HashSet;
use std::sync::Arc;

use proc_macro2::TokenStream;
use quote::ToTokens;
use redden_model::Span;
use syn::visit::{self, Visit};

use super::const_items::{ConstItem, house_in_body};
use super::items::{Item, ItemKind, Scope, is_pub};
use crate::attributes::{applies_only_in_tests, are_inert, macros_among, tracks_caller};
use crate::definitions::InScope;
use crate::digest::digest;
use crate::landings::{DeclaredModule, Landings};
use crate::macros::{macro_name, transcribers};
use crate::written::{lookalikes, mentions_test};
use crate::{
    Arguments, Attributed, Branch, Cfg, Function, Link, LinkTarget, MacroItem, Module, Obstacle,
    Outline, branches, condition, function_path, impl_name, is_test, is_test_only, item_bodies,
    module_name, name, rule_bodies, span, written_items,
};

/// These attributes rule out a stub, but are not taken to make their item an entry point.
const CALLING_NOTHING: [&str; 3] = ["cfg_attr", "cold", "track_caller"];

pub(super) struct Walk<'a> {
    pub(super) macros: InScope<'a>,
    /// Only then is each call among a module's items expanded, to find the files that it links.
    macros_declare_modules: bool,
    pub(super) outline: Outline,
    pub(super) items: Vec<MacroItem>,
    pub(super) scope: Arc<Scope>,
    /// The parts of a function's path so far.
    path: Vec<String>,
    modules: Vec<Module>,
    /// The outermost call whose arguments are being walked, and the macro's name.
    wrapper: Option<(String, Landings)>,
    /// The walk is in a function's body, or in a rule of a macro.
    is_nested: bool,
}

impl<'a> Walk<'a> {
    pub(super) fn new(macros: InScope<'a>) -> Self {
        let (outline, items, scope, path, modules) = Default::default();
        let macros_declare_modules = macros.may_declare_modules();
        Self {
            macros,
            macros_declare_modules,
            outline,
            items,
            scope,
            path,
            modules,
            wrapper: None,
            is_nested: false,
        }
    }

    pub(super) fn inside(&mut self, scope: Scope, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scope, Arc::new(scope));
        walk(self);
        self.scope = outer;
    }

    /// Lists an item that ends at `end`, unless its scope hides it.
    fn declare(
        &mut self,
        kind: ItemKind,
        ident: &syn::Ident,
        end: usize,
        attributes: &[syn::Attribute],
        is_pub: bool,
    ) -> Option<&mut Item> {
        if self.scope.hides_items {
            return None;
        }
        Some(self.outline.items.push_mut(Item {
            kind,
            name: name(ident),
            span: Span::new(span(ident).start, end),
            scope: self.scope.clone(),
            is_pub: is_pub || self.scope.implements.is_some(),
            is_test_code: self.scope.is_test_code || is_test_only(attributes),
            is_unsafe: false,
            is_called_from_outside: !are_inert(attributes, &CALLING_NOTHING),
        }))
    }

    /// Lists a constant, a static, a type or a macro.
    fn item(&mut self, item: &syn::Item) {
        let (kind, ident, is_pub) = match item {
            syn::Item::Const(it) => (ItemKind::Value, &it.ident, is_pub(&it.vis)),
            syn::Item::Static(it) => (ItemKind::Value, &it.ident, is_pub(&it.vis)),
            syn::Item::Struct(it) => (ItemKind::Type, &it.ident, is_pub(&it.vis)),
            syn::Item::Enum(it) => (ItemKind::Type, &it.ident, is_pub(&it.vis)),
            syn::Item::Union(it) => (ItemKind::Type, &it.ident, is_pub(&it.vis)),
            syn::Item::Trait(it) => (ItemKind::Type, &it.ident, is_pub(&it.vis)),
            syn::Item::Macro(syn::ItemMacro { ident: Some(ident), attrs, .. }) => {
                (ItemKind::Macro, ident, attrs.iter().any(|it| it.path().is_ident("macro_export")))
            }
            _ => return,
        };
        let place = if matches!(item, syn::Item::Trait(_)) { span(ident) } else { span(item) };
        self.declare(kind, ident, place.end, item.attributes(), is_pub);
        if let Some(value) = ConstItem::of_value(item, place) {
            self.const_item(value);
        }
    }

    /// Lists it with what its scope tells, unless a macro may make another kind of item of it.
    fn const_item(&mut self, mut item: ConstItem) {
        let scope = &self.scope;
        item.home.module = scope.module;
        item.is_home_known = !scope.is_deep && scope.owner.is_some() == item.of_type.is_some();
        item.may_get_a_stub &= !scope.forbids_stubs;
        if !scope.is_in_a_macro {
            self.outline.const_items.push(item);
        }
    }

    fn associated_constant(&mut self, constant: &syn::ImplItemConst) {
        if self.scope.of_type.is_some()
            && let Ok(as_free) = syn::parse2(constant.to_token_stream())
            && let Some(value) = ConstItem::of_value(&as_free, span(constant))
        {
            let of_type = self.scope.of_type.clone();
            self.const_item(ConstItem { of_type, may_get_a_stub: false, ..value });
        }
    }

    fn nested(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = (self.wrapper.take(), std::mem::replace(&mut self.is_nested, true));
        walk(self);
        (self.wrapper, self.is_nested) = outer;
    }

    pub(super) fn conditional(&mut self, place: Span, cfg: Cfg) {
        if cfg.needs_test() {
            self.outline.test_only.push(place);
        }
        self.outline.conditional.push((place, cfg));
    }

    /// Notes what becomes of a function or a constant, if it is an argument of a macro.
    fn wrapped(&mut self, path: String, span: Span, code: Span) {
        let Some((wrapper, landings)) = &self.wrapper else { return };
        let cfg = landings.condition(code);
        let obstacle = match (&cfg, &landings.dead_end) {
            _ if self.is_nested => Some(Obstacle::Nested(wrapper.clone())),
            (Some(_), _) => None,
            (None, Some(unknown)) => Some(Obstacle::NotExpanded(unknown.clone())),
            (None, None) => Some(Obstacle::NotPassedOn(wrapper.clone())),
        };
        self.items.push(MacroItem { path, span, code, obstacle });
        if let Some(cfg) = cfg {
            self.conditional(span, cfg);
        }
    }

    /// Lists a part of a call's arguments under the name of its function, or else of the macro.
    pub(super) fn hide_argument(&mut self, name: &str, code: Span, obstacle: Obstacle) {
        let function = self.outline.functions.iter().rfind(|it| it.span.contains(code));
        let path = function.map_or_else(|| format!("{name}!"), |it| it.path.clone());
        self.items.push(MacroItem { path, span: code, code, obstacle: Some(obstacle) });
    }

    fn constant(
        &mut self,
        whole: &impl ToTokens,
        ident: &syn::Ident,
        value: &syn::Expr,
        children: impl FnOnce(&mut Self),
    ) {
        if self.wrapper.is_some() {
            self.wrapped(name(ident), span(whole), span(value));
        }
        self.nested(children);
    }

    pub(super) fn note(&mut self, attributes: &[syn::Attribute], place: impl Fn() -> Span) {
        if is_test_only(attributes) {
            self.outline.test_only.push(place());
        }
        if let Some(cfg) = condition(attributes) {
            self.outline.conditional.push((place(), cfg));
        }
        for path in macros_among(attributes) {
            self.outline.given_to_macros.push((place(), path));
        }
    }

    fn within(&mut self, part: String, walk: impl FnOnce(&mut Self)) {
        self.path.push(part);
        walk(self);
        self.path.pop();
    }

    fn function(
        &mut self,
        whole: &impl ToTokens,
        attributes: &[syn::Attribute],
        visibility: &syn::Visibility,
        signature: &syn::Signature,
        body: &syn::Block,
    ) {
        let tokens = whole.to_token_stream();
        let function = Function {
            path: function_path(&self.path, &signature.ident),
            span: span(&tokens),
            body: body.brace_token.span.join().byte_range().into(),
            is_test: is_test(attributes),
            is_const: signature.constness.is_some(),
            tracks_caller: tracks_caller(attributes),
            digest: digest(&tokens),
        };
        self.wrapped(function.path.clone(), function.span, function.body);
        let end = function.body.end;
        let is_pub = self.scope.is_in_trait || is_pub(visibility);
        if let Some(item) =
            self.declare(ItemKind::Function, &signature.ident, end, attributes, is_pub)
        {
            item.is_unsafe = signature.unsafety.is_some();
            item.is_called_from_outside |= signature.abi.is_some();
        }
        let mut inner = self.scope.inside_function(attributes);
        if let Some(item) =
            ConstItem::of_function(function.span, attributes, visibility, signature, body)
        {
            inner.forbids_stubs |= item.may_get_a_stub;
            self.const_item(item);
        }
        let first_in_body = self.outline.const_items.len();
        self.outline.functions.push(function);
        self.within(name(&signature.ident), |walk| {
            walk.inside(inner, |walk| walk.nested(|walk| walk.visit_block(body)));
        });
        if !self.scope.is_deep && signature.constness.is_none() {
            house_in_body(&mut self.outline.const_items[first_in_body..], body);
        }
    }

    fn link(&mut self, span: Span, target: LinkTarget, is_private: bool) {
        let within = self.modules.clone();
        self.outline.links.push(Link { span, within, target, is_private });
    }

    fn macro_call(&mut self, call: &syn::Macro, bodies: Vec<Branch>) {
        if let Some(target) = LinkTarget::included_by(call) {
            self.link(span(call), target, false);
        }
        for branch in bodies {
            if let Some(cfg) = branch.cfg {
                self.conditional(branch.span, cfg);
            }
            for statement in &branch.statements {
                self.visit_stmt(statement);
            }
        }
    }

    /// A call that stands where an item does.
    fn item_call(&mut self, call: &syn::Macro) {
        let name = macro_name(call);
        let functions = self.outline.functions.len();
        let items = self.items.len();
        if let Some(landings) = self.follow(call) {
            self.wrapper = Some((name.clone(), landings));
            self.arguments(call);
            self.wrapper = None;
        } else {
            self.arguments(call);
        }
        if self.outline.functions.len() > functions && branches(call).is_empty() {
            self.outline.given_to_macros.push((span(call), "!".into()));
        }
        self.unread(&name, call.tokens.clone(), functions, items);
        let holds_no_item = (functions, items) == (self.outline.functions.len(), self.items.len());
        if holds_no_item && !self.is_nested && !mentions_test(call.tokens.clone()) {
            self.expressions_outside_functions(&name, call);
        }
    }

    /// The macro may make a function or a constant of them, which no mutator sees.
    fn expressions_outside_functions(&mut self, name: &str, call: &syn::Macro) {
        let arguments = Arguments::of(call);
        if written_items(call)
            .iter()
            .all(|it| !matches!(it, syn::Item::Enum(_) | syn::Item::Struct(_)))
            && arguments.has_logic()
        {
            self.hide_argument(name, span(call), Obstacle::OutsideFunction(name.to_owned()));
        }
    }

    /// Links the modules that a call declares, other than those that it spells out, which are the
    /// links from `first_link` on.
    fn declared_modules(&mut self, call: &syn::Macro, first_link: usize) {
        let is_own = !self.macros.meanings(&macro_name(call)).is_empty();
        if !is_own && branches(call).is_empty() && LinkTarget::included_by(call).is_none() {
            self.outline.unexpanded.push(span(call));
        }
        if !is_own || !self.macros_declare_modules {
            return;
        }
        let landings = Landings::of_whole_expansion(call, self.macros);
        self.outline.unexpanded.extend(landings.dead_end.map(|_| span(call)));
        let written = self.outline.links[first_link..].to_vec();
        for DeclaredModule { mut module, within, name, cfg, is_public } in landings.modules {
            let is_written = |link: &Link| name.is_some_and(|name| link.span.contains(name));
            let is_test = cfg.as_ref().is_some_and(Cfg::needs_test);
            // Only a name of the call's own can mark one of its modules as tests.
            if written.iter().any(is_written) || is_test && name.is_none() {
                continue;
            }
            self.outline.test_only.extend(name.filter(|_| is_test));
            for (_, own) in &mut module.paths {
                *own = Cfg::all(cfg.iter().cloned().chain(own.take()));
            }
            self.outline.links.push(Link {
                span: name.unwrap_or_else(|| span(call)),
                within: [self.modules.clone(), within].concat(),
                target: LinkTarget::Module(module),
                is_private: !is_public,
            });
        }
    }

    /// A call that stands in an impl, in a trait or among statements.
    fn inner_call(&mut self, call: &syn::Macro) {
        self.inside(Scope::hidden(), |walk| walk.item_call(call));
    }

    /// `None` if an outer call has been followed, or if the call's branches are all that is known.
    fn follow(&self, call: &syn::Macro) -> Option<Landings> {
        if self.wrapper.is_some() {
            return None;
        }
        let is_followed = !self.is_nested && !written_items(call).is_empty();
        let landings =
            if is_followed { Landings::of(call, self.macros) } else { Landings::default() };
        // The project's own `cfg_if!` may add a cfg to those of its branches.
        let is_own = is_followed && !self.macros.meanings(&macro_name(call)).is_empty();
        (branches(call).is_empty() || is_own && landings.dead_end.is_none()).then_some(landings)
    }

    fn arguments(&mut self, call: &syn::Macro) {
        let bodies = item_bodies(call);
        let are_all_items = !bodies.is_empty();
        self.macro_call(call, bodies);
        if !are_all_items {
            for item in written_items(call) {
                self.visit_item(&item);
            }
        }
    }

    /// Lists what looks like a function in `tokens` and was not found by the walk over them, before
    /// which there were so many `functions` and `items`.
    fn unread(&mut self, name: &str, tokens: TokenStream, functions: usize, items: usize) {
        let found = self.outline.functions[functions..].iter().map(|it| it.span.end);
        let found: HashSet<_> =
            found.chain(self.items[items..].iter().map(|it| it.span.end)).collect();
        let mut unread = lookalikes(tokens.clone());
        unread.retain(|(_, span)| !found.contains(&span.end));
        if unread.is_empty() || mentions_test(tokens) {
            return;
        }
        for (path, span) in unread {
            let obstacle = Some(Obstacle::NotRust(name.to_owned()));
            self.items.push(MacroItem { path, span, code: span, obstacle });
        }
    }
}

impl Visit<'_> for Walk<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        self.note(item.attributes(), || span(item));
        // A trait has no code of its own for an attribute to add to, so what that makes is a stand-in.
        let is_trait = matches!(item, syn::Item::Trait(_));
        let makers = item.attributes().iter().filter(|it| {
            applies_only_in_tests(it) || is_trait && !are_inert(std::slice::from_ref(it), &[])
        });
        self.outline.stand_in_attributes.extend(makers.map(span));
        self.item(item);
        let children = |walk: &mut Self| visit::visit_item(walk, item);
        self.inside(self.scope.inside(item), |walk| match item {
            syn::Item::Fn(it) => walk.function(it, &it.attrs, &it.vis, &it.sig, &it.block),
            syn::Item::Const(it) => walk.constant(it, &it.ident, &it.expr, children),
            syn::Item::Static(it) => walk.constant(it, &it.ident, &it.expr, children),
            syn::Item::Impl(it) => walk.within(impl_name(it), children),
            syn::Item::Trait(it) => walk.within(name(&it.ident), children),
            _ => children(walk),
        });
    }

    fn visit_impl_item(&mut self, item: &syn::ImplItem) {
        self.note(item.attributes(), || span(item));
        match item {
            syn::ImplItem::Fn(it) => self.function(it, &it.attrs, &it.vis, &it.sig, &it.block),
            syn::ImplItem::Const(it) => {
                let end = span(&it.semi_token).end;
                self.declare(ItemKind::Value, &it.ident, end, &it.attrs, is_pub(&it.vis));
                self.associated_constant(it);
                let inner = Scope { hides_items: true, is_deep: true, ..Scope::clone(&self.scope) };
                self.inside(inner, |walk| {
                    walk.constant(it, &it.ident, &it.expr, |walk| walk.visit_impl_item_const(it));
                });
            }
            syn::ImplItem::Macro(call) => self.inner_call(&call.mac),
            _ => visit::visit_impl_item(self, item),
        }
    }

    fn visit_trait_item(&mut self, item: &syn::TraitItem) {
        self.note(item.attributes(), || span(item));
        match item {
            syn::TraitItem::Fn(own @ syn::TraitItemFn { default: Some(body), .. }) => {
                self.function(own, &own.attrs, &syn::Visibility::Inherited, &own.sig, body);
            }
            syn::TraitItem::Macro(call) => self.inner_call(&call.mac),
            _ => visit::visit_trait_item(self, item),
        }
    }

    fn visit_stmt(&mut self, statement: &syn::Stmt) {
        if let syn::Stmt::Item(item) = statement {
            return self.visit_item(item);
        }
        self.note(statement.attributes(), || span(statement));
        match statement {
            syn::Stmt::Expr(expression, _) => visit::visit_expr(self, expression),
            // Another crate's macro, such as `quote!`, may hold code that is only data.
            syn::Stmt::Macro(call) if !self.macros.meanings(&macro_name(&call.mac)).is_empty() => {
                self.inner_call(&call.mac);
                if self.is_nested && written_items(&call.mac).is_empty() {
                    self.code_in_arguments(&call.mac);
                }
            }
            _ => visit::visit_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &syn::Expr) {
        self.note(expression.attributes(), || span(expression));
        visit::visit_expr(self, expression);
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.note(&arm.attrs, || span(arm));
        visit::visit_arm(self, arm);
    }

    fn visit_field(&mut self, field: &syn::Field) {
        self.note(&field.attrs, || span(field));
        visit::visit_field(self, field);
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        self.note(&field.attrs, || span(field));
        visit::visit_field_value(self, field);
    }

    fn visit_variant(&mut self, variant: &syn::Variant) {
        self.note(&variant.attrs, || span(variant));
        visit::visit_variant(self, variant);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.content.is_none() {
            return self.link(span(item), LinkTarget::Module(Module::of(item)), !is_pub(&item.vis));
        }
        self.modules.push(Module::of(item));
        self.within(module_name(item), |walk| visit::visit_item_mod(walk, item));
        self.modules.pop();
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        let Some(defined) = &item.ident else {
            let first_link = self.outline.links.len();
            self.item_call(&item.mac);
            if !self.is_nested && self.wrapper.is_none() {
                self.declared_modules(&item.mac, first_link);
            }
            return;
        };
        let functions = self.outline.functions.len();
        let items = self.items.len();
        // A definition that is given to a macro may never be made.
        let outer = std::mem::replace(&mut self.is_nested, true);
        for statement in rule_bodies(item).iter().flatten() {
            self.visit_stmt(statement);
        }
        self.is_nested = outer;
        // A caller may choose the attributes of the functions in a rule, which the walk does not see.
        if self.outline.functions.len() > functions && item.mac.tokens.to_string().contains("# [$")
        {
            self.outline.given_to_macros.push((span(item), "!".into()));
        }
        let right_sides = transcribers(item.mac.tokens.clone()).into_iter().collect();
        self.unread(&name(defined), right_sides, functions, items);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.inside(Scope::hidden(), |walk| walk.macro_call(call, branches(call)));
        if self.is_nested {
            self.code_in_arguments(call);
        }
    }
}
