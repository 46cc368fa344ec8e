//! One side of a rule of `macro_rules!`.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};

use crate::tokens::{is_punct, listed};

pub(super) enum Pattern {
    Token(TokenTree),
    Group(Group, Vec<Pattern>),
    /// `$name`, with its kind if this is a matcher.
    Variable(Ident, Option<String>),
    Repetition(Repetition),
}

pub(super) struct Repetition {
    pub(super) body: Vec<Pattern>,
    pub(super) separator: Vec<TokenTree>,
    /// `*`, `+` or `?`.
    pub(super) count: char,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Matcher,
    Transcriber,
}

/// `None` if a repetition has no count.
pub(super) fn read(stream: TokenStream, side: Side) -> Option<Vec<Pattern>> {
    let tokens = listed(stream);
    let mut patterns = Vec::new();
    let mut rest = tokens.as_slice();
    while let [first, after @ ..] = rest {
        let is_dollar = is_punct(Some(first), '$');
        let (pattern, after) = match (first, after) {
            (_, [TokenTree::Ident(name), colon, TokenTree::Ident(kind), after @ ..])
                if is_dollar && side == Side::Matcher && is_punct(Some(colon), ':') =>
            {
                (Pattern::Variable(name.clone(), Some(kind.to_string())), after)
            }
            (_, [TokenTree::Ident(name), after @ ..]) if is_dollar => {
                (Pattern::Variable(name.clone(), None), after)
            }
            (_, [TokenTree::Group(body), after @ ..]) if is_dollar => {
                let (at, count) = after.iter().enumerate().find_map(|(at, token)| match token {
                    TokenTree::Punct(sign) if "*+?".contains(sign.as_char()) => {
                        Some((at, sign.as_char()))
                    }
                    _ => None,
                })?;
                let body = read(body.stream(), side)?;
                let separator = after[..at].to_vec();
                (Pattern::Repetition(Repetition { body, separator, count }), &after[at + 1..])
            }
            (TokenTree::Group(group), _) => {
                (Pattern::Group(group.clone(), read(group.stream(), side)?), after)
            }
            _ => (Pattern::Token(first.clone()), after),
        };
        patterns.push(pattern);
        rest = after;
    }
    Some(patterns)
}

/// The names of the variables in `patterns`, at any depth.
pub(super) fn variables(patterns: &[Pattern]) -> Vec<String> {
    let inside = |pattern: &Pattern| match pattern {
        Pattern::Token(_) => Vec::new(),
        Pattern::Variable(name, _) => vec![name.to_string()],
        Pattern::Group(_, body) | Pattern::Repetition(Repetition { body, .. }) => variables(body),
    };
    patterns.iter().flat_map(inside).collect()
}
