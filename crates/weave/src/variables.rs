//! An owner's variables, and the one that a name means at each place.

use std::collections::BTreeMap;

use redden_model::Span;
use redden_syntax::span;
use syn::visit::{self, Visit};
use syn::{Expr, Pat, Type};

use crate::shape::{is_comparison, is_primitive, is_signed_literal};
use crate::words::tokens;

/// How the names of the standard library's usual statement macros start.
const DECLARE_NOTHING: [&str; 7] =
    ["assert", "debug_assert", "eprint", "panic", "print", "unreachable", "write"];

#[derive(Default)]
pub(crate) struct Variables {
    /// In the order in which their scopes start.
    all: Vec<Variable>,
    by_name: BTreeMap<String, Vec<usize>>,
}

pub(crate) struct Variable {
    pub(crate) scope: Span,
    /// It is known to be a primitive or a reference, so nobody can tell when it is dropped.
    pub(crate) has_no_destructor: bool,
}

/// What the text says of a variable's type.
#[derive(Clone)]
pub(crate) enum Origin<'ast> {
    Written(&'ast Type),
    /// It is this value.
    Value(&'ast Expr),
    /// It comes out of these values, through a pattern, a loop or a call of a closure.
    PartOf(Vec<&'ast Expr>),
    Receiver(&'ast syn::Receiver),
    Unknown,
}

impl Variables {
    /// The variables that `visit` meets, and the origin of each.
    pub(crate) fn collect<'ast>(
        visit: impl FnOnce(&mut Collector<'ast>),
    ) -> (Self, Vec<Origin<'ast>>) {
        let mut collector = Collector::default();
        visit(&mut collector);
        let sure = collector.declared.into_iter().map(|(name, scope, it)| (name, scope, Some(it)));
        let possible =
            collector.given_to_macros.into_iter().map(|(name, scope)| (name, scope, None));
        let mut declared = Vec::from_iter(sure.chain(possible));
        declared.sort_by_key(|(_, scope, _)| scope.start);
        let mut variables = Self::default();
        let mut origins = Vec::new();
        for (name, scope, origin) in declared {
            if origin.is_none() && variables.find(&name, scope.start).is_some() {
                continue;
            }
            let origin = origin.unwrap_or(Origin::Unknown);
            let has_no_destructor = match &origin {
                Origin::Written(written) => {
                    matches!(written, Type::Reference(_)) || is_primitive(written)
                }
                Origin::Value(value) => variables.is_primitive_or_reference(value),
                Origin::PartOf(values) => values.iter().all(|value| {
                    matches!(value, Expr::Range(_)) && variables.is_primitive_or_reference(value)
                }),
                Origin::Receiver(receiver) => receiver.reference.is_some(),
                Origin::Unknown => false,
            };
            variables.by_name.entry(name).or_default().push(variables.all.len());
            variables.all.push(Variable { scope, has_no_destructor });
            origins.push(origin);
        }
        (variables, origins)
    }

    pub(crate) fn get(&self, index: usize) -> &Variable {
        &self.all[index]
    }

    /// Those of the `let` that ends at `offset`.
    pub(crate) fn declared_at(&self, offset: usize) -> impl Iterator<Item = &Variable> {
        let first = self.all.partition_point(|it| it.scope.start < offset);
        self.all[first..].iter().take_while(move |it| it.scope.start == offset)
    }

    /// The variable that `name` means at `offset`. A local macro counts as one, named `name!`.
    pub(crate) fn find(&self, name: &str, offset: usize) -> Option<usize> {
        let mut named = self.by_name.get(name)?.iter().copied();
        named.rfind(|&index| self.all[index].scope.range().contains(&offset))
    }

    /// The variable that a path in the file's own tree means.
    pub(crate) fn of_path(&self, path: &syn::Path) -> Option<usize> {
        let name = path.get_ident()?;
        self.find(&name.to_string(), name.span().byte_range().start)
    }

    fn is_primitive_or_reference(&self, value: &Expr) -> bool {
        let is_simple = |part: &Expr| self.is_primitive_or_reference(part);
        match value {
            Expr::Lit(_) | Expr::Reference(_) => true,
            Expr::Binary(binary) => is_comparison(binary.op),
            Expr::Cast(cast) => is_primitive(&cast.ty),
            Expr::MethodCall(call) => call.method == "len",
            Expr::Paren(inner) => is_simple(&inner.expr),
            Expr::Path(path) => {
                self.of_path(&path.path).is_some_and(|it| self.all[it].has_no_destructor)
            }
            Expr::Range(range) => range.start.as_deref().is_some_and(is_simple),
            _ => is_signed_literal(value),
        }
    }
}

#[derive(Default)]
pub(crate) struct Collector<'ast> {
    declared: Vec<(String, Span, Origin<'ast>)>,
    /// A macro in the place of a statement may declare any name that it is given.
    given_to_macros: Vec<(String, Span)>,
    /// Where the names that a `let` binds here go out of scope.
    scope_end: usize,
    /// The receiver and the other arguments of the method whose argument is being visited.
    beside_closure: Vec<&'ast Expr>,
}

impl<'ast> Collector<'ast> {
    pub(crate) fn function(&mut self, signature: &'ast syn::Signature, block: &'ast syn::Block) {
        let body = block.brace_token.span.join().byte_range().into();
        for input in &signature.inputs {
            match input {
                syn::FnArg::Receiver(receiver) => {
                    self.declared.push(("self".into(), body, Origin::Receiver(receiver)));
                }
                syn::FnArg::Typed(typed) => {
                    self.declare(&typed.pat, body, Origin::Written(&typed.ty));
                }
            }
        }
        self.visit_block(block);
    }

    pub(crate) fn statements(&mut self, statements: &'ast [syn::Stmt], end: usize) {
        self.until(end, |this| {
            for statement in statements {
                this.visit_stmt(statement);
            }
        });
    }

    fn until(&mut self, end: usize, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scope_end, end);
        visit(self);
        self.scope_end = outer;
    }

    fn declare(&mut self, pattern: &'ast Pat, scope: Span, origin: Origin<'ast>) {
        let origin = match (pattern, origin) {
            (Pat::Type(typed), _) => Origin::Written(&typed.ty),
            (Pat::Ident(_), origin) => origin,
            (_, Origin::Value(value)) => Origin::PartOf(vec![value]),
            (_, origin) => origin,
        };
        let mut names = Names(Vec::new());
        names.visit_pat(pattern);
        self.declared.extend(names.0.into_iter().map(|name| (name, scope, origin.clone())));
    }

    fn rest_of_scope(&self, start: usize) -> Span {
        Span::new(start, self.scope_end.max(start))
    }
}

fn end_of(block: &syn::Block) -> usize {
    block.brace_token.span.close().byte_range().end
}

impl<'ast> Visit<'ast> for Collector<'ast> {
    fn visit_block(&mut self, block: &'ast syn::Block) {
        self.statements(&block.stmts, end_of(block));
    }

    fn visit_local(&mut self, local: &'ast syn::Local) {
        let scope = self.rest_of_scope(local.semi_token.span.byte_range().end);
        let origin = local.init.as_ref().map_or(Origin::Unknown, |init| Origin::Value(&init.expr));
        self.declare(&local.pat, scope, origin);
        visit::visit_local(self, local);
    }

    fn visit_stmt_macro(&mut self, statement: &'ast syn::StmtMacro) {
        let name = statement.mac.path.segments.last().map(|it| it.ident.to_string());
        if name.is_some_and(|name| DECLARE_NOTHING.iter().any(|it| name.starts_with(it))) {
            return;
        }
        let scope = self.rest_of_scope(statement.mac.delimiter.span().close().byte_range().end);
        let flat = tokens(statement.mac.tokens.clone());
        for (at, token) in flat.iter().enumerate() {
            let is_member = at > 0 && flat[at - 1].text == ".";
            let is_called =
                flat.get(at + 1).is_some_and(|next| next.text == "(" || next.text == "!");
            if token.text.starts_with(|first: char| first.is_lowercase() || first == '_')
                && !is_member
                && !is_called
                && syn::parse_str::<syn::Ident>(&token.text).is_ok()
            {
                self.given_to_macros.push((token.text.clone(), scope));
            }
        }
    }

    fn visit_expr_let(&mut self, binding: &'ast syn::ExprLet) {
        let scope = self.rest_of_scope(span(&binding.expr).end);
        self.declare(&binding.pat, scope, Origin::Value(&binding.expr));
        self.visit_expr(&binding.expr);
    }

    fn visit_expr_if(&mut self, branch: &'ast syn::ExprIf) {
        self.until(end_of(&branch.then_branch), |this| visit::visit_expr_if(this, branch));
    }

    fn visit_expr_while(&mut self, looping: &'ast syn::ExprWhile) {
        self.until(end_of(&looping.body), |this| visit::visit_expr_while(this, looping));
    }

    fn visit_expr_for_loop(&mut self, looping: &'ast syn::ExprForLoop) {
        let body = looping.body.brace_token.span.join().byte_range().into();
        self.declare(&looping.pat, body, Origin::PartOf(vec![&looping.expr]));
        visit::visit_expr_for_loop(self, looping);
    }

    fn visit_expr_match(&mut self, choice: &'ast syn::ExprMatch) {
        self.visit_expr(&choice.expr);
        for arm in &choice.arms {
            let scope = span(arm);
            self.declare(&arm.pat, scope, Origin::Value(&choice.expr));
            self.until(scope.end, |this| this.visit_arm(arm));
        }
    }

    fn visit_expr_method_call(&mut self, call: &'ast syn::ExprMethodCall) {
        self.visit_expr(&call.receiver);
        for argument in &call.args {
            if matches!(argument, Expr::Closure(_)) {
                let others = call.args.iter().filter(|it| !matches!(it, Expr::Closure(_)));
                self.beside_closure = others.chain([&*call.receiver]).collect();
            }
            self.visit_expr(argument);
        }
    }

    fn visit_expr_closure(&mut self, closure: &'ast syn::ExprClosure) {
        let beside = std::mem::take(&mut self.beside_closure);
        let origin = if beside.is_empty() { Origin::Unknown } else { Origin::PartOf(beside) };
        let scope = span(&closure.body);
        for input in &closure.inputs {
            self.declare(input, scope, origin.clone());
        }
        self.visit_expr(&closure.body);
    }

    /// Other items see none of these variables.
    fn visit_item(&mut self, item: &'ast syn::Item) {
        if let syn::Item::Macro(syn::ItemMacro { ident: Some(name), .. }) = item {
            let scope = self.rest_of_scope(name.span().byte_range().end);
            self.declared.push((format!("{name}!"), scope, Origin::Unknown));
        }
    }
}

struct Names(Vec<String>);

impl Visit<'_> for Names {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        // `None` and constants parse as bindings.
        let name = binding.ident.to_string();
        if !name.starts_with(char::is_uppercase) {
            self.0.push(name);
        }
        visit::visit_pat_ident(self, binding);
    }
}
