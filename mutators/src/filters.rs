//! Named filters: code whose mutants are nearly always noise. Each can be switched off.

use redden_model::Span;
use redden_syntax::span;
use syn::{Expr, Stmt};

use crate::declarations::implements;
use crate::macros::LOGGING;
use crate::shape;
use crate::site::{Node, Site};

/// `manual.md` says what each one leaves alone.
pub(crate) struct Filter {
    /// The reason that an `untried/skipped` verdict gives.
    pub name: &'static str,
    /// The code at a site that it leaves alone.
    pub covers: fn(&Site<'_>) -> Vec<Span>,
}

pub(crate) const FILTERS: &[Filter] = &[
    Filter { name: "logging", covers: |site| macro_call(site, |name| LOGGING.contains(&name)) },
    Filter { name: "capacity", covers: capacity },
    Filter { name: "debug-impl", covers: debug_impl },
    Filter { name: "unreachable", covers: unreachable },
    Filter { name: "pointer-width", covers: pointer_width },
    Filter {
        name: "debug-assert",
        covers: |site| macro_call(site, |name| name.starts_with("debug_assert")),
    },
    Filter { name: "generated", covers: generated },
    of_scripts("types"),
    of_scripts("main-block"),
    of_scripts("module-names"),
    of_scripts("mocks"),
];

/// It covers nothing in Rust.
const fn of_scripts(name: &'static str) -> Filter {
    Filter { name, covers: |_| Vec::new() }
}

fn macro_call(site: &Site<'_>, is_meant: impl Fn(&str) -> bool) -> Vec<Span> {
    let is_call = |statement: &Stmt| {
        shape::statement_macro(statement)
            .is_some_and(|call| is_meant(&shape::last_name(&call.path)))
    };
    match site.node {
        Node::Macro(call) if is_meant(&call.name) => vec![call.span],
        Node::Statement(statement, _) if is_call(statement) => vec![span(statement)],
        // A branch that holds nothing else is there only for the macro.
        Node::Expr(whole @ Expr::If(branch)) if branch.else_branch.is_none() => {
            let statements = &branch.then_branch.stmts;
            Vec::from_iter(
                (!statements.is_empty() && statements.iter().all(is_call)).then(|| span(whole)),
            )
        }
        _ => Vec::new(),
    }
}

fn capacity(site: &Site<'_>) -> Vec<Span> {
    const HINTS: [&str; 5] =
        ["with_capacity", "reserve", "reserve_exact", "shrink_to", "shrink_to_fit"];
    let is_hint = |expr| shape::callee(expr).is_some_and(|name| HINTS.contains(&&*name));
    match site.node {
        Node::Statement(statement @ Stmt::Expr(expr, Some(_)), _) if is_hint(expr) => {
            vec![span(statement)]
        }
        Node::Expr(
            expr @ (Expr::Call(syn::ExprCall { args, .. })
            | Expr::MethodCall(syn::ExprMethodCall { args, .. })),
        ) if is_hint(expr) => args.iter().map(span).collect(),
        Node::Function(function) if function.signature.ident == "size_hint" => {
            vec![span(function.block)]
        }
        _ => Vec::new(),
    }
}

fn debug_impl(site: &Site<'_>) -> Vec<Span> {
    match site.node {
        Node::Impl(item) if implements(item, "Debug") => vec![span(item)],
        _ => Vec::new(),
    }
}

fn unreachable(site: &Site<'_>) -> Vec<Span> {
    const DEAD_ENDS: [&str; 3] = ["unreachable", "unreachable_unchecked", "handle_alloc_error"];
    let is_unreachable = |arm: &&syn::Arm| {
        site.text(&arm.body)
            .trim_start_matches(['{', ' ', '\r', '\n', '\t'])
            .starts_with("unreachable!")
    };
    match site.expr() {
        Some(Expr::Match(choice)) => choice.arms.iter().filter(is_unreachable).map(span).collect(),
        Some(whole @ Expr::If(branch)) if branch.else_branch.is_none() => {
            let is_dead = |only: &Stmt| {
                let callee = if let Stmt::Expr(it, _) = only { shape::callee(it) } else { None };
                let name = shape::statement_macro(only).map(|it| shape::last_name(&it.path));
                name.or(callee).is_some_and(|name| DEAD_ENDS.contains(&&*name))
            };
            Vec::from_iter(
                matches!(&branch.then_branch.stmts[..], [only] if is_dead(only))
                    .then(|| span(whole)),
            )
        }
        _ => macro_call(site, |name| name == "unreachable"),
    }
}

/// No test on one machine can take the other branch.
fn pointer_width(site: &Site<'_>) -> Vec<Span> {
    let Some(whole @ Expr::If(branch)) = site.expr() else { return Vec::new() };
    let asks = match &*branch.cond {
        Expr::Binary(comparison) => {
            let left = site.text(&comparison.left);
            (left.ends_with("size_of::<usize>()") || left.ends_with("usize::BITS"))
                && shape::integer(&comparison.right).is_some()
        }
        other => site.text(other).starts_with("cfg!(target_pointer_width"),
    };
    Vec::from_iter((asks && branch.else_branch.is_none()).then(|| span(whole)))
}

fn generated(site: &Site<'_>) -> Vec<Span> {
    let text = site.source.text;
    let is_meant = matches!(site.node, Node::File) && is_generated(text, &['/', '*']);
    Vec::from_iter(is_meant.then(|| Span::new(0, text.len())))
}

/// A line of a comment starts with one of `openers`.
pub(crate) fn is_generated(text: &str, openers: &[char]) -> bool {
    const SIGNS: [&str; 3] = ["@generated", "do not edit", "automatically generated"];
    text.lines().take(5).any(|line| {
        let line = line.trim_start_matches('\u{feff}').trim_start().to_lowercase();
        line.starts_with(openers) && SIGNS.iter().any(|sign| line.contains(sign))
    })
}
