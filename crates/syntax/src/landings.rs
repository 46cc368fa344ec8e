//! Where the code that is given to a macro ends up: under which cfgs, how often, or nowhere.

use std::collections::{BTreeMap, HashMap};

use proc_macro2::{TokenStream, TokenTree};
use redden_model::Span;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use crate::definitions::InScope;
use crate::expansion::expand;
use crate::limits::check_depth;
use crate::macros::macro_name;
use crate::{Attributed, Cfg, Module, branches, condition, is_test};

/// rustc's own default limit.
const MAX_DEPTH: usize = 128;
/// Tokens that the expansions of one call may add up to, since each step can double them.
const MAX_TOKENS: usize = 2_000_000;

#[derive(Default)]
pub(crate) struct Landings {
    /// By a block or a constant's value as it is written in the call, when each copy is compiled.
    copies: HashMap<Span, Vec<Cfg>>,
    /// By the offset of a name or a literal of the call, when each copy of it is compiled. A macro
    /// that cannot be expanded is taken to compile all that it is given.
    tokens: BTreeMap<usize, Vec<Cfg>>,
    pub(crate) modules: Vec<DeclaredModule>,
    /// The first macro that got some of the code and could not be expanded.
    pub(crate) dead_end: Option<String>,
}

/// A `mod name;` in an expansion.
pub(crate) struct DeclaredModule {
    pub(crate) module: Module,
    /// The inline modules of the expansion that enclose it, outermost first.
    pub(crate) within: Vec<Module>,
    /// Its name, if that is written in the call.
    pub(crate) name: Option<Span>,
    pub(crate) cfg: Option<Cfg>,
    pub(crate) is_public: bool,
}

impl Landings {
    pub(crate) fn of(call: &syn::Macro, macros: InScope<'_>) -> Self {
        Self::search(call, macros, false)
    }

    /// As [`Self::of`], and also expands the calls that hold nothing of this one.
    pub(crate) fn of_whole_expansion(call: &syn::Macro, macros: InScope<'_>) -> Self {
        Self::search(call, macros, true)
    }

    fn search(call: &syn::Macro, macros: InScope<'_>, expands_all: bool) -> Self {
        let mut search = Search {
            macros,
            expands_all,
            modules: Vec::new(),
            call: call.delimiter.span().join(),
            cfgs: Vec::new(),
            depth: 0,
            is_in_landed_code: false,
            tokens_left: MAX_TOKENS,
            found: Self::default(),
        };
        search.visit_macro(call);
        search.found
    }

    /// When some copy of the code is compiled; `None` if none is known.
    pub(crate) fn condition(&self, code: Span) -> Option<Cfg> {
        self.copies.get(&code).map(|copies| Cfg::Any(copies.clone()))
    }

    /// As [`Self::condition`], for any stretch of the call.
    pub(crate) fn condition_of_tokens(&self, code: Span) -> Option<Cfg> {
        self.tokens.range(code.range()).next().map(|(_, copies)| Cfg::Any(copies.clone()))
    }
}

struct Search<'a> {
    macros: InScope<'a>,
    expands_all: bool,
    /// The inline modules that the search is in.
    modules: Vec<Module>,
    /// The brackets of the outermost call.
    call: proc_macro2::Span,
    cfgs: Vec<Cfg>,
    depth: usize,
    /// The search is in a block or a value that has landed.
    is_in_landed_code: bool,
    tokens_left: usize,
    found: Landings,
}

impl Search<'_> {
    /// The bytes of `place`, if it is in the call and not in a definition.
    fn in_call(&self, place: proc_macro2::Span) -> Option<Span> {
        // Spans of two texts do not join.
        let both = self.call.join(place)?;
        (both.byte_range() == self.call.byte_range()).then(|| place.byte_range().into())
    }

    fn holds_written_code(&self, tokens: TokenStream) -> bool {
        tokens.into_iter().any(|token| {
            self.in_call(token.span()).is_some()
                || matches!(token, TokenTree::Group(it) if self.holds_written_code(it.stream()))
        })
    }

    /// Notes a block or a constant's value, and searches on inside it.
    fn land(&mut self, place: Option<proc_macro2::Span>, search: impl FnOnce(&mut Self)) {
        let outer = self.is_in_landed_code;
        if let Some(code) = place.and_then(|place| self.in_call(place)) {
            self.found.copies.entry(code).or_default().push(Cfg::All(self.cfgs.clone()));
            self.found.tokens.entry(code.start).or_default().push(Cfg::All(self.cfgs.clone()));
            self.is_in_landed_code = true;
        }
        search(self);
        self.is_in_landed_code = outer;
    }

    fn under(&mut self, cfgs: impl IntoIterator<Item = Cfg>, search: impl FnOnce(&mut Self)) {
        let outer = self.cfgs.len();
        self.cfgs.extend(cfgs);
        search(self);
        self.cfgs.truncate(outer);
    }

    fn attributed(&mut self, attributes: &[syn::Attribute], search: impl FnOnce(&mut Self)) {
        let test = is_test(attributes).then(|| Cfg::Option("test".into(), None));
        self.under(condition(attributes).into_iter().chain(test), search);
    }

    fn statements(&mut self, cfg: Option<Cfg>, statements: &[syn::Stmt]) {
        self.under(cfg, |search| {
            for statement in statements {
                search.visit_stmt(statement);
            }
        });
    }

    fn expansion(&mut self, rules: &str, call: &syn::Macro) -> Option<Vec<syn::Stmt>> {
        if self.depth == MAX_DEPTH || self.tokens_left == 0 {
            return None;
        }
        let tokens = expand(rules.parse().ok()?, &call.tokens)?;
        self.tokens_left = self.tokens_left.saturating_sub(count(tokens.clone()));
        check_depth(&tokens).ok()?;
        syn::Block::parse_within.parse2(tokens).ok()
    }

    fn give_up(&mut self, name: &str, call: &syn::Macro) {
        if !["stringify", "compile_error"].contains(&name) {
            self.found.dead_end.get_or_insert_with(|| name.to_owned());
            self.land_tokens(call.tokens.clone());
        }
    }

    fn land_tokens(&mut self, tokens: TokenStream) {
        for token in tokens {
            self.land_token(token.span());
            if let TokenTree::Group(group) = token {
                self.land_tokens(group.stream());
            }
        }
    }

    fn land_token(&mut self, place: proc_macro2::Span) {
        if let Some(token) = self.in_call(place) {
            self.found.tokens.entry(token.start).or_default().push(Cfg::All(self.cfgs.clone()));
        }
    }
}

fn count(tokens: TokenStream) -> usize {
    let size = |token| match token {
        TokenTree::Group(group) => 1 + count(group.stream()),
        _ => 1,
    };
    tokens.into_iter().map(size).sum()
}

impl Visit<'_> for Search<'_> {
    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        if self.is_in_landed_code
            || !self.expands_all && !self.holds_written_code(call.tokens.clone())
        {
            return;
        }
        let name = macro_name(call);
        let macros = self.macros;
        let meanings = macros.meanings(&name);
        if meanings.is_empty() {
            let known = branches(call);
            if known.is_empty() {
                self.give_up(&name, call);
            }
            for branch in known {
                self.statements(branch.cfg, &branch.statements);
            }
        }
        for (rules, cfg) in meanings {
            let Some(statements) = self.expansion(rules, call) else {
                self.give_up(&name, call);
                continue;
            };
            self.depth += 1;
            self.statements(cfg, &statements);
            self.depth -= 1;
        }
    }

    fn visit_ident(&mut self, name: &syn::Ident) {
        self.land_token(name.span());
    }

    fn visit_lit(&mut self, literal: &syn::Lit) {
        self.land_token(literal.span());
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        let module = Module::of(item);
        if item.content.is_some() {
            self.modules.push(module);
            visit::visit_item_mod(self, item);
            self.modules.pop();
            return;
        }
        self.found.modules.push(DeclaredModule {
            module,
            within: self.modules.clone(),
            name: self.in_call(item.ident.span()),
            cfg: Cfg::all(self.cfgs.iter().cloned()),
            is_public: matches!(item.vis, syn::Visibility::Public(_)),
        });
    }

    fn visit_block(&mut self, block: &syn::Block) {
        self.land(Some(block.brace_token.span.join()), |search| visit::visit_block(search, block));
    }

    fn visit_item(&mut self, item: &syn::Item) {
        let value = match item {
            syn::Item::Const(constant) => Some(ungrouped(&constant.expr).span()),
            syn::Item::Static(constant) => Some(ungrouped(&constant.expr).span()),
            _ => None,
        };
        self.attributed(item.attributes(), |search| {
            search.land(value, |search| visit::visit_item(search, item));
        });
    }

    fn visit_impl_item(&mut self, item: &syn::ImplItem) {
        let value = match item {
            syn::ImplItem::Const(constant) => Some(ungrouped(&constant.expr).span()),
            _ => None,
        };
        self.attributed(item.attributes(), |search| {
            search.land(value, |search| visit::visit_impl_item(search, item));
        });
    }

    fn visit_trait_item(&mut self, item: &syn::TraitItem) {
        self.attributed(item.attributes(), |search| visit::visit_trait_item(search, item));
    }

    fn visit_stmt(&mut self, statement: &syn::Stmt) {
        match statement {
            syn::Stmt::Item(_) | syn::Stmt::Expr(..) => visit::visit_stmt(self, statement),
            _ => self.attributed(statement.attributes(), |it| visit::visit_stmt(it, statement)),
        }
    }

    fn visit_expr(&mut self, expr: &syn::Expr) {
        self.attributed(expr.attributes(), |search| visit::visit_expr(search, expr));
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.attributed(&arm.attrs, |search| visit::visit_arm(search, arm));
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        self.attributed(&field.attrs, |search| visit::visit_field_value(search, field));
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}

/// A fragment without the invisible brackets that the matcher put round it.
fn ungrouped(mut expr: &syn::Expr) -> &syn::Expr {
    while let syn::Expr::Group(group) = expr {
        expr = &group.expr;
    }
    expr
}
