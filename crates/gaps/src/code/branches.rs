//! The code that runs only on some condition, and what that condition is.

use redden_model::Span;
use redden_syntax::{branches, expr_span, name, rule_bodies, span};
use syn::visit::{self, Visit};
use syn::{Expr, Stmt};

use crate::Way;
use crate::conditions::one_line;

/// Methods that call their closure only for an `Err` or a `None`.
const ON_FAILURE: [&str; 6] =
    ["map_err", "ok_or_else", "or_else", "unwrap_or_else", "with_context", "inspect_err"];
const LEAVING_MACROS: [&str; 3] = ["bail", "panic", "unreachable"];

#[derive(Debug, Clone)]
pub(crate) struct Branch {
    /// Empty for the `else` that an `if` lacks.
    pub(crate) body: Span,
    /// The condition, or the pattern and guard. The two sides of an `if` share it.
    pub(crate) head: Span,
    /// What `taken` is said of.
    pub(crate) subject: Span,
    pub(crate) taken: Way,
    /// The statement or arm without which the body would be gone.
    pub(crate) whole: Option<Span>,
    pub(crate) is_arm: bool,
    /// It is all that follows a guard.
    pub(crate) is_rest: bool,
}

/// A variable, and the value that it is bound to or taken from.
#[derive(Debug, Clone)]
pub(crate) struct Local {
    pub(crate) name: String,
    pub(crate) scope: Span,
    pub(crate) value: Span,
    /// It is that value, and not a part of it.
    pub(crate) is_whole: bool,
}

/// A `let` or an assignment.
#[derive(Debug, Clone)]
pub(crate) struct Write {
    pub(crate) statement: Span,
    /// The variable or the field.
    pub(crate) target: Span,
}

#[derive(Default)]
pub(super) struct Found<'a> {
    text: &'a str,
    pub(super) branches: Vec<Branch>,
    pub(super) parts: Vec<Span>,
    pub(super) locals: Vec<Local>,
    pub(super) writes: Vec<Write>,
    /// What follows the statement that is about to be visited, if that is a guard.
    rest: Option<Span>,
}

fn braces(block: &syn::Block) -> Span {
    block.brace_token.span.join().byte_range().into()
}

fn variable(pattern: &syn::Pat) -> Span {
    match pattern {
        syn::Pat::Ident(it) => span(&it.ident),
        syn::Pat::Type(it) => variable(&it.pat),
        other => span(other),
    }
}

fn leaves(block: &syn::Block) -> bool {
    let is_leaving = |call: &syn::Macro| LEAVING_MACROS.iter().any(|it| call.path.is_ident(it));
    match block.stmts.last() {
        Some(Stmt::Expr(Expr::Return(_) | Expr::Break(_) | Expr::Continue(_), _)) => true,
        Some(Stmt::Expr(Expr::Macro(call), _)) => is_leaving(&call.mac),
        Some(Stmt::Macro(call)) => is_leaving(&call.mac),
        _ => false,
    }
}

impl<'a> Found<'a> {
    pub(super) fn of(text: &'a str, file: &syn::File) -> Self {
        let mut found = Self { text, ..Self::default() };
        found.visit_file(file);
        found
    }

    fn one_line(&self, code: Span) -> String {
        one_line(self.text.get(code.range()).unwrap_or_default())
    }

    fn add(&mut self, body: Span, head: Span, subject: Span, taken: Way) -> &mut Branch {
        let whole = None;
        let is_arm = false;
        let is_rest = false;
        self.branches.push_mut(Branch { body, head, subject, taken, whole, is_arm, is_rest })
    }

    /// Its head, its subject, and when each of its two sides is taken.
    fn condition(&mut self, condition: &Expr, body: Span) -> (Span, Span, [Way; 2]) {
        let head = expr_span(condition);
        self.parts.push(head);
        let Expr::Let(binding) = condition else {
            return (head, head, [Way::True, Way::False]);
        };
        let pattern = span(&binding.pat);
        let subject = expr_span(&binding.expr);
        self.bind(&binding.pat, subject, body);
        (
            head,
            subject,
            [Way::Matches(self.one_line(pattern)), Way::DoesNotMatch(self.one_line(pattern))],
        )
    }

    fn bind(&mut self, pattern: &syn::Pat, value: Span, scope: Span) {
        struct Names(Vec<String>);
        impl Visit<'_> for Names {
            fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
                self.0.push(name(&binding.ident));
            }
        }
        let mut names = Names(Vec::new());
        names.visit_pat(pattern);
        let is_whole = matches!(pattern, syn::Pat::Ident(it) if it.mutability.is_none());
        let variables = names.0.into_iter().filter(|it| !it.starts_with(char::is_uppercase));
        self.locals.extend(variables.map(|name| Local { name, scope, value, is_whole }));
    }

    /// As [`Self::bind`], where no variable is the value itself.
    fn bind_parts(&mut self, pattern: &syn::Pat, value: Span, scope: Span) {
        let first = self.locals.len();
        self.bind(pattern, value, scope);
        for local in &mut self.locals[first..] {
            local.is_whole = false;
        }
    }

    fn statement(&mut self, statement: &Stmt, block_end: usize) {
        let whole = span(statement);
        let rest = Span::new(whole.end, block_end.max(whole.end));
        self.parts.push(whole);
        match statement {
            Stmt::Expr(Expr::If(it), _) if it.else_branch.is_none() && leaves(&it.then_branch) => {
                self.rest = Some(rest);
            }
            Stmt::Local(syn::Local { pat, init: Some(init), .. }) => {
                let pattern = span(pat);
                let value = expr_span(&init.expr);
                self.bind(pat, value, rest);
                // What a loop does on its way is more than to make that value.
                if !matches!(*init.expr, Expr::Loop(_)) {
                    self.writes.push(Write { statement: whole, target: variable(pat) });
                }
                if let Some((_, block)) = &init.diverge {
                    let head = Span::new(pattern.start, value.end);
                    self.add(
                        expr_span(block),
                        head,
                        value,
                        Way::DoesNotMatch(self.one_line(pattern)),
                    );
                    self.add(rest, head, value, Way::Matches(self.one_line(pattern))).is_rest =
                        true;
                }
            }
            Stmt::Expr(Expr::Assign(it), _) => {
                self.writes.push(Write { statement: whole, target: expr_span(&it.left) });
            }
            // Thrown away, any other operator would do nothing.
            Stmt::Expr(Expr::Binary(it), Some(_)) => {
                self.writes.push(Write { statement: whole, target: expr_span(&it.left) });
            }
            _ => {}
        }
        self.visit_stmt(statement);
    }
}

impl Visit<'_> for Found<'_> {
    fn visit_block(&mut self, block: &syn::Block) {
        for statement in &block.stmts {
            self.statement(statement, braces(block).end);
        }
    }

    fn visit_expr_if(&mut self, choice: &syn::ExprIf) {
        let rest = self.rest.take();
        let then = braces(&choice.then_branch);
        let (head, subject, [yes, no]) = self.condition(&choice.cond, then);
        let whole = Span::new(span(&choice.if_token).start, then.end);
        self.add(then, head, subject, yes).whole = choice.else_branch.is_none().then_some(whole);
        let otherwise = choice.else_branch.as_ref().map(|(_, it)| expr_span(it));
        let body = otherwise.or(rest).unwrap_or(Span::new(head.start, head.start));
        self.add(body, head, subject, no).is_rest = rest.is_some();
        visit::visit_expr_if(self, choice);
    }

    fn visit_expr_while(&mut self, looping: &syn::ExprWhile) {
        let (head, subject, [yes, _]) = self.condition(&looping.cond, braces(&looping.body));
        self.add(braces(&looping.body), head, subject, yes);
        visit::visit_expr_while(self, looping);
    }

    fn visit_expr_for_loop(&mut self, looping: &syn::ExprForLoop) {
        let items = expr_span(&looping.expr);
        self.parts.push(items);
        self.bind_parts(&looping.pat, items, braces(&looping.body));
        self.add(braces(&looping.body), items, items, Way::NotEmpty);
        visit::visit_expr_for_loop(self, looping);
    }

    fn visit_expr_match(&mut self, choice: &syn::ExprMatch) {
        let subject = expr_span(&choice.expr);
        self.parts.push(subject);
        for arm in &choice.arms {
            let pattern = span(&arm.pat);
            let body = expr_span(&arm.body);
            let end = arm.guard.as_ref().map_or(pattern.end, |(_, guard)| expr_span(guard).end);
            let head = Span::new(pattern.start, end);
            let whole = Span::new(head.start, arm.comma.map_or(body.end, |it| span(&it).end));
            self.parts.extend([head, body]);
            self.bind(&arm.pat, subject, Span::new(pattern.end, whole.end));
            let branch = self.add(body, head, subject, Way::Matches(self.one_line(head)));
            branch.whole = Some(whole);
            branch.is_arm = true;
        }
        visit::visit_expr_match(self, choice);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        if let Some(Expr::Closure(closure)) = call.args.last() {
            let body = expr_span(&closure.body);
            let method = span(&call.method);
            match ON_FAILURE.iter().any(|it| call.method == it) {
                true => self.add(body, method, expr_span(&call.receiver), Way::Fails),
                false => self.add(body, method, method, Way::Calls),
            };
        }
        visit::visit_expr_method_call(self, call);
    }

    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        for parameter in &closure.inputs {
            self.bind_parts(parameter, Span::default(), expr_span(&closure.body));
        }
        visit::visit_expr_closure(self, closure);
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        let passed_on = branches(&item.mac).into_iter().map(|it| it.statements);
        for statements in passed_on.chain(rule_bodies(item)) {
            let end = statements.last().map_or(0, |it| span(it).end);
            for statement in &statements {
                self.statement(statement, end);
            }
        }
    }
}
