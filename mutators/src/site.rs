//! A place in the code, as mutators and filters see it.

use redden_model::Span;
use redden_syntax::{Edition, expr_span, span};
use syn::spanned::Spanned;
use syn::{Attribute, Block, Expr, ExprMethodCall, ItemImpl, Pat, Signature, Stmt};

use crate::Config;
use crate::declarations::{Declarations, Locals};
use crate::edit::Edit;
use crate::macros::MacroCall;
use crate::shape;

#[derive(Clone, Copy)]
pub(crate) enum Node<'a> {
    File,
    Attribute(&'a Attribute),
    Impl(&'a ItemImpl),
    Function(&'a Function<'a>),
    /// A statement, and the one after it.
    Statement(&'a Stmt, Option<&'a Stmt>),
    Expr(&'a Expr),
    /// A pattern that can be made to match less, because something else takes what it misses.
    Refutable(&'a Pat),
    Macro(&'a MacroCall),
}

pub(crate) struct Function<'a> {
    pub signature: &'a Signature,
    pub block: &'a Block,
    pub locals: Locals,
}

/// What is known of the whole file.
pub(crate) struct Source<'a> {
    pub text: &'a str,
    pub edition: Edition,
    pub config: &'a Config,
    pub declarations: Declarations,
    /// Whether the walk goes into calls of macros for items and statements. The ids of edits from
    /// outside the catalog take such a call for one statement.
    pub opens_calls: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub node: Node<'a>,
    pub source: &'a Source<'a>,
    pub scope: Scope<'a>,
}

/// What surrounds a site.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scope<'a> {
    pub function: Option<&'a Function<'a>>,
    /// The type that `Self` stands for, by its last name.
    pub owner: Option<&'a str>,
    /// The nearest expression round the site, within its statement.
    pub parent: Option<&'a Parent<'a>>,
    /// What holds here: the condition of the `if` that starts with the site's statement.
    pub condition: Option<&'a Expr>,
    /// The compiler evaluates it: the value of a const or static, or an array's length.
    pub constant: bool,
    /// cargo-mutants does not look here.
    pub beyond_classic: bool,
    pub passed: Passed,
}

/// How code gets to the compiler.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Passed {
    /// As it stands, by a rule of a macro, or by a `cfg_if!` among a module's items.
    #[default]
    Directly,
    /// By a `cfg_if!` in an impl, a trait or a function.
    ByInnerBranch,
    /// By another macro, if at all.
    ByWrapper,
    /// Among the arguments of a macro whose grammar is unknown.
    AsArgument,
    /// As both of the last two.
    AsArgumentInWrapper,
}

pub(crate) struct Parent<'a> {
    pub expr: &'a Expr,
    pub parent: Option<&'a Parent<'a>>,
}

impl<'a> Site<'a> {
    pub(crate) fn expr(&self) -> Option<&'a Expr> {
        match self.node {
            Node::Expr(expr) => Some(expr),
            _ => None,
        }
    }

    pub(crate) fn method_call(&self) -> Option<(String, &'a ExprMethodCall)> {
        match self.expr()? {
            Expr::MethodCall(call) => Some((call.method.to_string(), call)),
            _ => None,
        }
    }

    pub(crate) fn parent(&self) -> Option<&'a Expr> {
        self.scope.parent.map(|parent| parent.expr)
    }

    /// The expressions round the site, innermost first.
    pub(crate) fn ancestors(&self) -> impl Iterator<Item = &'a Expr> {
        std::iter::successors(self.scope.parent, |parent| parent.parent).map(|parent| parent.expr)
    }

    pub(crate) fn text(&self, node: &impl Spanned) -> &'a str {
        &self.source.text[span(node).range()]
    }

    /// As [`Self::text`], at no more cost for the left side of a long chain.
    pub(crate) fn expr_text(&self, expr: &Expr) -> &'a str {
        &self.source.text[expr_span(expr).range()]
    }

    /// An expression's text, in parentheses unless it can take a method call as it is.
    pub(crate) fn operand(&self, expr: &Expr) -> String {
        match shape::is_atom(expr) {
            true => self.text(expr).to_owned(),
            false => format!("({})", self.text(expr)),
        }
    }

    pub(crate) fn edit(&self, span: Span, replacement: impl Into<String>) -> Edit {
        Edit::replace(self.source.text, span, replacement)
    }

    pub(crate) fn replace(&self, node: &impl Spanned, replacement: impl Into<String>) -> Edit {
        self.edit(span(node), replacement)
    }

    pub(crate) fn delete(&self, node: &impl Spanned) -> Edit {
        self.replace(node, "")
    }

    /// For a method call, an edit for each pair whose first name is the method's.
    pub(crate) fn rename(&self, pairs: &[(&str, &str)]) -> Vec<Edit> {
        let Some((name, call)) = self.method_call() else { return Vec::new() };
        let pairs = pairs.iter().filter(|(from, _)| *from == name);
        pairs.map(|(_, to)| self.replace(&call.method, *to)).collect()
    }

    /// As [`Self::rename`], in both directions.
    pub(crate) fn swap(&self, pairs: &[(&str, &str)]) -> Vec<Edit> {
        self.rename(&Vec::from_iter(
            pairs.iter().flat_map(|&(one, other)| [(one, other), (other, one)]),
        ))
    }

    /// Leaves only the receiver of a method call.
    pub(crate) fn remove_call(&self, call: &ExprMethodCall) -> Edit {
        self.edit(between(&call.dot_token, &call.paren_token.span.close()), "")
    }

    /// Whether the site's expression has a method called on it.
    pub(crate) fn is_receiver(&self) -> bool {
        let is_site =
            |receiver: &Expr| self.expr().is_some_and(|expr| std::ptr::eq(expr, receiver));
        matches!(self.parent(), Some(Expr::MethodCall(call)) if is_site(&call.receiver))
    }

    pub(crate) fn is_same(&self, one: &impl Spanned, other: &impl Spanned) -> bool {
        let normal = |text| crate::tokens::normal(text, self.source.edition);
        normal(self.text(one)) == normal(self.text(other))
    }

    /// Replaces the site's expression with one that binds less tightly than a method call.
    pub(crate) fn replace_loosely(&self, expr: &Expr, replacement: String) -> Edit {
        match self.parent().is_some_and(|parent| shape::binds(parent, expr)) {
            true => self.replace(expr, format!("({replacement})")),
            false => self.replace(expr, replacement),
        }
    }
}

/// From the start of one node to the end of another.
pub(crate) fn between(first: &impl Spanned, last: &impl Spanned) -> Span {
    Span::new(span(first).start, span(last).end)
}
