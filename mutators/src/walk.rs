//! Visits every site of a file once, and notes the pieces that can be parsed alone.

use redden_model::Span;
use redden_syntax::{Argument, Arguments, span};
use syn::visit::{self, Visit};
use syn::{Block, Expr, Pat, Signature, Stmt};

use crate::declarations::{Locals, implements};
use crate::macros::MacroCall;
use crate::precheck::Grammar;
use crate::shape;
use crate::site::{Function, Node, Parent, Passed, Scope, Site, Source};

#[derive(Default)]
pub(crate) struct Layout {
    pub pieces: Vec<(Span, Grammar)>,
    /// Each `macro_rules!` definition, by its name and a `!`.
    pub macros: Vec<(Span, String)>,
}

pub(crate) fn walk(file: &syn::File, source: &Source<'_>, on_site: OnSite<'_>) -> Layout {
    let mut layout = Layout::default();
    let mut walker = Walker { source, scope: Scope::default(), layout: &mut layout, on_site };
    walker.site(Node::File);
    walker.visit_file(file);
    layout
}

type OnSite<'a> = &'a mut dyn FnMut(&Site<'_>);

struct Walker<'a> {
    source: &'a Source<'a>,
    scope: Scope<'a>,
    layout: &'a mut Layout,
    on_site: OnSite<'a>,
}

impl<'a> Walker<'a> {
    fn within<'b>(&'b mut self, scope: Scope<'b>) -> Walker<'b> {
        Walker { source: self.source, scope, layout: self.layout, on_site: self.on_site }
    }

    fn beyond_classic_if(&self, beyond: bool) -> Scope<'a> {
        Scope { beyond_classic: self.scope.beyond_classic || beyond, ..self.scope }
    }

    fn constant(&mut self) -> Walker<'_> {
        self.within(Scope { constant: true, ..self.scope })
    }

    fn site(&mut self, node: Node<'_>) {
        let source = self.source;
        let scope = self.scope;
        (self.on_site)(&Site { node, source, scope });
    }

    fn piece(&mut self, node: &impl syn::spanned::Spanned, grammar: Grammar) {
        self.layout.pieces.push((span(node), grammar));
    }

    fn function(
        &mut self,
        attributes: &[syn::Attribute],
        signature: &Signature,
        block: &Block,
        is_method: bool,
    ) {
        attributes.iter().for_each(|attribute| self.visit_attribute(attribute));
        let function = Function { signature, block, locals: Locals::of(block) };
        let left_out = signature.unsafety.is_some() || (is_method && signature.ident == "new");
        let mut inside = self.within(Scope {
            function: Some(&function),
            parent: None,
            constant: false,
            ..self.beyond_classic_if(left_out)
        });
        let braces = span(&block.brace_token.span.join());
        let contents = Span::new(braces.start + 1, braces.end - 1);
        inside.layout.pieces.push((contents, Grammar::Body));
        inside.site(Node::Function(&function));
        inside.visit_signature(signature);
        inside.visit_block(block);
    }

    fn statements(&mut self, statements: &[Stmt]) {
        let mut inside = self.within(Scope { parent: None, ..self.scope });
        for (index, statement) in statements.iter().enumerate() {
            // A statement may change what the condition was about.
            inside.scope.condition.take_if(|_| index > 0);
            let next = statements.get(index + 1);
            inside.piece(statement, Grammar::Statements { more: next.is_some() });
            inside.site(Node::Statement(statement, next));
            inside.visit_stmt(statement);
        }
    }

    fn refutable(&mut self, pattern: &Pat) {
        self.within(self.beyond_classic_if(true)).site(Node::Refutable(pattern));
        let parts: Vec<&Pat> = match pattern {
            Pat::Ident(name) => name.subpat.iter().map(|(_, part)| &**part).collect(),
            Pat::Or(choice) => choice.cases.iter().collect(),
            Pat::Paren(inner) => vec![&inner.pat],
            Pat::Reference(inner) => vec![&inner.pat],
            Pat::Slice(slice) => slice.elems.iter().collect(),
            Pat::Struct(record) => record.fields.iter().map(|field| &*field.pat).collect(),
            Pat::Tuple(tuple) => tuple.elems.iter().collect(),
            Pat::TupleStruct(tuple) => tuple.elems.iter().collect(),
            _ => Vec::new(),
        };
        parts.into_iter().for_each(|part| self.refutable(part));
    }

    fn arms(&mut self, arms: &[syn::Arm]) {
        let has_fallback = arms
            .last()
            .is_some_and(|last| last.guard.is_none() && shape::matches_anything(&last.pat));
        for (index, arm) in arms.iter().enumerate() {
            self.piece(arm, Grammar::Arms { more: index + 1 < arms.len() });
            if has_fallback || arm.guard.is_some() {
                self.piece(&arm.pat, Grammar::Pattern);
                self.refutable(&arm.pat);
            }
            self.visit_arm(arm);
        }
    }

    fn children(&mut self, expr: &Expr) {
        match expr {
            Expr::If(branch) => {
                branch.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
                self.piece(&branch.cond, Grammar::Condition);
                self.visit_expr(&branch.cond);
                self.within(Scope { condition: Some(&branch.cond), ..self.scope })
                    .visit_block(&branch.then_branch);
                return branch.else_branch.iter().for_each(|(_, it)| self.visit_expr(it));
            }
            Expr::While(looping) => self.piece(&looping.cond, Grammar::Condition),
            Expr::Array(array) => array.elems.iter().for_each(|e| self.piece(e, Grammar::Element)),
            Expr::Let(binding) => self.refutable(&binding.pat),
            Expr::Const(block) => return self.constant().visit_expr_const(block),
            Expr::Repeat(repeat) => {
                self.visit_expr(&repeat.expr);
                return self.constant().visit_expr(&repeat.len);
            }
            Expr::Match(choice) => {
                choice.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
                self.visit_expr(&choice.expr);
                return self.arms(&choice.arms);
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn is_skipped_call(&self, expr: &Expr) -> bool {
        let config = self.source.config;
        matches!(expr, Expr::Call(_) | Expr::MethodCall(_))
            && shape::callee(expr).is_some_and(|name| {
                config.skip_calls.contains(&name)
                    || (config.skip_calls_defaults && name == "with_capacity")
            })
    }

    fn macro_rules(&mut self, definition: &syn::ItemMacro, name: &syn::Ident) {
        self.layout.macros.push((span(definition), format!("{name}!")));
        let mut inside = self.within(Scope {
            beyond_classic: true,
            passed: self.scope.passed,
            ..Scope::default()
        });
        for body in redden_syntax::rule_bodies(definition) {
            inside.statements(&body);
        }
    }

    fn passed(&mut self, passed: Passed) -> Walker<'_> {
        let passed = passed.max(self.scope.passed);
        self.within(Scope { passed, ..self.beyond_classic_if(true) })
    }

    /// A call that stands where an item does. `by_branch` is how a `cfg_if!` passes code on there.
    fn item_call(&mut self, attributes: &[syn::Attribute], call: &syn::Macro, by_branch: Passed) {
        for attribute in attributes {
            self.visit_attribute(attribute);
        }
        let branches = redden_syntax::branches(call);
        if self.source.opens_calls || by_branch == Passed::Directly {
            for branch in &branches {
                self.passed(by_branch).statements(&branch.statements);
            }
        }
        if self.source.opens_calls && branches.is_empty() {
            for item in redden_syntax::written_items(call) {
                self.passed(Passed::ByWrapper).visit_item(&item);
            }
        }
    }

    /// Whatever reads as Rust in the call of a macro such as `select!`.
    fn unknown_arguments(&mut self, call: &syn::Macro) {
        let passed = match self.scope.passed {
            Passed::ByWrapper => Passed::AsArgumentInWrapper,
            _ => Passed::AsArgument,
        };
        let mut walker = self.passed(passed);
        // The macro may put the code anywhere, so what surrounds the call says nothing of it.
        let mut inside = walker.within(Scope { parent: None, condition: None, ..walker.scope });
        for argument in &Arguments::of(call).code {
            match argument {
                Argument::Statements(statements) => inside.statements(statements),
                Argument::Expression(value) => {
                    // It stands for a statement in ids, so that they outlive edits of other arms.
                    inside.piece(value, Grammar::Statements { more: false });
                    inside.visit_expr(value);
                }
            }
        }
    }

    /// The branches of a `cfg_if!` or a `cfg_select!` in a function.
    fn inner_branches(&mut self, call: &syn::Macro) {
        let branches = redden_syntax::branches(call);
        // A switch round the call would end the scope of what it declares.
        let declares = |it: &Stmt| matches!(it, Stmt::Local(_) | Stmt::Item(_));
        if self.source.opens_calls && !branches.iter().flat_map(|it| &it.statements).any(declares) {
            for branch in &branches {
                self.passed(Passed::ByInnerBranch).statements(&branch.statements);
            }
        }
    }
}

impl Visit<'_> for Walker<'_> {
    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        self.site(Node::Attribute(attribute));
    }

    fn visit_item(&mut self, item: &syn::Item) {
        self.piece(item, Grammar::Items);
        match item {
            syn::Item::Fn(item) => self.function(&item.attrs, &item.sig, &item.block, false),
            syn::Item::Impl(item) => {
                let owner = shape::type_name(&item.self_ty);
                let scope = self.beyond_classic_if(implements(item, "Default"));
                let mut inside = self.within(Scope { owner: owner.as_deref(), ..scope });
                inside.site(Node::Impl(item));
                inside.visit_item_impl(item);
            }
            syn::Item::Macro(definition @ syn::ItemMacro { ident: Some(name), .. }) => {
                definition.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
                self.macro_rules(definition, name);
            }
            syn::Item::Macro(call) => self.item_call(&call.attrs, &call.mac, Passed::Directly),
            _ => visit::visit_item(&mut self.constant(), item),
        }
    }

    fn visit_impl_item(&mut self, item: &syn::ImplItem) {
        self.piece(item, Grammar::ImplItems);
        match item {
            syn::ImplItem::Fn(item) => self.function(&item.attrs, &item.sig, &item.block, true),
            syn::ImplItem::Macro(call) => {
                self.item_call(&call.attrs, &call.mac, Passed::ByInnerBranch)
            }
            _ => visit::visit_impl_item(&mut self.constant(), item),
        }
    }

    fn visit_trait_item(&mut self, item: &syn::TraitItem) {
        self.piece(item, Grammar::TraitItems);
        match item {
            syn::TraitItem::Fn(syn::TraitItemFn { attrs, sig, default: Some(block), .. }) => {
                self.function(attrs, sig, block, true);
            }
            syn::TraitItem::Macro(call) => {
                self.item_call(&call.attrs, &call.mac, Passed::ByInnerBranch)
            }
            _ => visit::visit_trait_item(&mut self.constant(), item),
        }
    }

    fn visit_type(&mut self, ty: &syn::Type) {
        visit::visit_type(&mut self.constant(), ty);
    }

    fn visit_generic_argument(&mut self, argument: &syn::GenericArgument) {
        visit::visit_generic_argument(&mut self.constant(), argument);
    }

    fn visit_generics(&mut self, generics: &syn::Generics) {
        visit::visit_generics(&mut self.constant(), generics);
    }

    /// The literals and paths of a pattern are not expressions that can be edited as such.
    fn visit_pat(&mut self, pattern: &Pat) {
        if let Pat::Type(typed) = pattern {
            self.visit_type(&typed.ty);
        }
    }

    fn visit_block(&mut self, block: &Block) {
        self.statements(&block.stmts);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        if local.init.as_ref().is_some_and(|init| init.diverge.is_some()) {
            self.refutable(&local.pat);
        }
        visit::visit_local(self, local);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        self.site(Node::Expr(expr));
        let parent = Parent { expr, parent: self.scope.parent };
        let scope = self.beyond_classic_if(self.is_skipped_call(expr));
        self.within(Scope { parent: Some(&parent), ..scope }).children(expr);
    }

    fn visit_macro(&mut self, written: &syn::Macro) {
        self.inner_branches(written);
        let call = MacroCall::read(written, &self.source.config.macros);
        // Each edit of a constant needs a build, and a type holds nothing to test.
        if self.source.opens_calls && call.arguments.is_empty() && !self.scope.constant {
            self.unknown_arguments(written);
        }
        let mut inside = self.within(self.beyond_classic_if(true));
        inside.site(Node::Macro(&call));
        if let Some(pattern) = &call.pattern {
            inside.piece(pattern, Grammar::Pattern);
            inside.refutable(pattern);
        }
        for value in call.values() {
            inside.piece(value, Grammar::Element);
            inside.visit_expr(value);
        }
    }
}
