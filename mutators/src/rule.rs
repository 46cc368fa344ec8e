//! The user's own mutators: an expression with placeholders, and what to put in its place.

use std::collections::HashMap;
use std::mem::discriminant;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use redden_model::Span;
use redden_syntax::{Edition, parse_fragment, span};
use syn::Expr;
use syn::visit::{self, Visit};

use crate::edit::Edit;
use crate::site::Site;
use crate::{Rule, shape};

/// A rule, parsed on the thread that uses it.
pub(crate) struct Matcher<'a> {
    pub rule: &'a Rule,
    pattern: Expr,
    tokens: Vec<Span>,
    /// Its placeholders, and whether each stands between separators, where anything fits.
    holes: Vec<(Span, bool)>,
    is_atom: bool,
}

type Bindings<'a> = Vec<(&'a str, &'a Expr)>;

impl<'a> Matcher<'a> {
    pub(crate) fn new(rule: &'a Rule) -> Result<Self, String> {
        let parse = |part, text: &str| {
            parse_fragment::<Expr>(text, Edition::E2021)
                .map_err(|error| format!("its {part} is not an expression: {}", error.message))
        };
        let pattern = parse("pattern", &rule.pattern)?;
        let replacement = parse("replacement", &rule.replacement)?;
        let tokens = leaves(&pattern);
        let text = rule.replacement.as_str();
        if tokens.len() == 1 && rule.pattern.trim().starts_with('$') {
            return Err(
                "its pattern is only a placeholder, which would match every expression".into()
            );
        }
        let mut holes = Vec::new();
        for hole in
            leaves(&replacement).into_iter().filter(|token| text[token.range()].starts_with('$'))
        {
            let name = &text[hole.range()];
            if !tokens.iter().any(|token| &rule.pattern[token.range()] == name) {
                return Err(format!("its replacement has `{name}`, and its pattern does not"));
            }
            let before = text[..hole.start].trim_end().chars().last();
            let after = text[hole.end..].trim_start().chars().next();
            holes.push((
                hole,
                before.is_some_and(|it| "([{,".contains(it))
                    && after.is_some_and(|it| ")]},".contains(it)),
            ));
        }
        Ok(Self { rule, pattern, tokens, holes, is_atom: shape::is_atom(&replacement) })
    }

    pub(crate) fn propose(&self, site: &Site<'_>) -> Option<Edit> {
        let expr = site.expr().filter(|expr| self.may_match(expr))?;
        let mut parts = Parts::default();
        visit::visit_expr(&mut parts, expr);
        let bindings = self.bind(site, &self.tokens, &leaves(expr), &parts, Vec::new())?;
        let template = self.rule.replacement.as_str();
        let mut replacement = String::new();
        let mut copied = 0;
        for &(hole, is_apart) in &self.holes {
            let (_, bound) = bindings.iter().find(|(name, _)| *name == &template[hole.range()])?;
            if template.trim().len() == hole.range().len() && !shape::is_atom(bound) {
                return Some(site.replace_loosely(expr, site.text(bound).into()));
            }
            replacement += &template[copied..hole.start];
            replacement += &if is_apart { site.text(bound).into() } else { site.operand(bound) };
            copied = hole.end;
        }
        replacement += &template[copied..];
        Some(if self.is_atom {
            site.replace(expr, replacement)
        } else {
            site.replace_loosely(expr, replacement)
        })
    }

    /// A cheap test that spares most expressions the real one.
    fn may_match(&self, expr: &Expr) -> bool {
        match (&self.pattern, expr) {
            (Expr::Binary(pattern), Expr::Binary(expr)) => pattern.op == expr.op,
            (Expr::MethodCall(pattern), Expr::MethodCall(expr)) => pattern.method == expr.method,
            (pattern, expr) => discriminant(pattern) == discriminant(expr),
        }
    }

    /// Token by token, where a placeholder takes the tokens of one whole sub-expression.
    fn bind<'s>(
        &'s self,
        site: &Site<'_>,
        wanted: &[Span],
        found: &[Span],
        parts: &Parts<'s>,
        bound: Bindings<'s>,
    ) -> Option<Bindings<'s>> {
        let (Some((token, wanted)), Some(next)) = (wanted.split_first(), found.first()) else {
            return (wanted.is_empty() && found.is_empty()).then_some(bound);
        };
        let name = &self.rule.pattern[token.range()];
        if !name.starts_with('$') {
            return (name == &site.source.text[next.range()])
                .then(|| self.bind(site, wanted, &found[1..], parts, bound))?;
        }
        parts.0.get(&next.start)?.iter().find_map(|&(end, part)| {
            let agrees =
                bound.iter().all(|(known, earlier)| *known != name || site.is_same(earlier, part));
            let rest = &found[found.partition_point(|token| token.end <= end)..];
            agrees.then(|| {
                self.bind(site, wanted, rest, parts, [&bound[..], &[(name, part)]].concat())
            })?
        })
    }
}

/// By their start, the sub-expressions and where each ends.
#[derive(Default)]
struct Parts<'a>(HashMap<usize, Vec<(usize, &'a Expr)>>);

impl<'a> Visit<'a> for Parts<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        let Span { start, end } = span(expr);
        self.0.entry(start).or_default().push((end, expr));
        visit::visit_expr(self, expr);
    }
}

/// Every token and bracket, but for the comma that may end a list.
fn leaves(expr: &Expr) -> Vec<Span> {
    fn add(stream: TokenStream, leaves: &mut Vec<Span>) {
        let mut tokens = stream.into_iter().peekable();
        while let Some(token) = tokens.next() {
            match token {
                TokenTree::Group(group) => {
                    leaves.push(group.span_open().byte_range().into());
                    add(group.stream(), leaves);
                    leaves.push(group.span_close().byte_range().into());
                }
                TokenTree::Punct(sign) if sign.as_char() == ',' && tokens.peek().is_none() => {}
                leaf => leaves.push(leaf.span().byte_range().into()),
            }
        }
    }
    let mut leaves = Vec::new();
    add(expr.to_token_stream(), &mut leaves);
    leaves
}
