//! Small questions about token trees.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};

pub fn is_punct(token: Option<&TokenTree>, sign: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == sign)
}

/// The sign, with another directly after it.
pub(crate) fn is_joint(token: Option<&TokenTree>, sign: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct))
        if punct.as_char() == sign && punct.spacing() == Spacing::Joint)
}

pub fn is_word(token: Option<&TokenTree>, words: &[&str]) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if words.iter().any(|word| ident == word))
}

pub(crate) fn is_ident(token: Option<&TokenTree>) -> bool {
    matches!(token, Some(TokenTree::Ident(_)))
}

pub(crate) fn is_group(token: Option<&TokenTree>, delimiter: Delimiter) -> bool {
    matches!(token, Some(TokenTree::Group(group)) if group.delimiter() == delimiter)
}

/// The token that stands `distance` places before `tokens[at]`.
pub(crate) fn before(tokens: &[TokenTree], at: usize, distance: usize) -> Option<&TokenTree> {
    tokens.get(at.checked_sub(distance)?)
}

/// How `tokens[at]` changes the number of open angle brackets. The `>` of `->` closes none.
pub(crate) fn angle_step(tokens: &[TokenTree], at: usize) -> isize {
    let closes = is_punct(tokens.get(at), '>') && !is_joint(before(tokens, at, 1), '-');
    isize::from(is_punct(tokens.get(at), '<')) - isize::from(closes)
}

pub(crate) fn word(text: &str, span: Span) -> TokenTree {
    Ident::new(text, span).into()
}

pub(crate) fn listed(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}

/// All the tokens, with each group replaced by its inside.
pub fn flattened(tokens: impl IntoIterator<Item = TokenTree>) -> Vec<TokenTree> {
    let leaves = |token| match token {
        TokenTree::Group(group) => flattened(group.stream()),
        leaf => vec![leaf],
    };
    tokens.into_iter().flat_map(leaves).collect()
}

/// What follows the `use` at `tokens[at]`, up to its `;`. The bound `use<..>` is no import.
pub(crate) fn import_at(tokens: &[TokenTree], at: usize) -> Option<&[TokenTree]> {
    if !is_word(tokens.get(at), &["use"]) || is_punct(tokens.get(at + 1), '<') {
        return None;
    }
    tokens[at + 1..].split(|it| is_punct(Some(it), ';')).next()
}

/// The same brackets at the same place, round other tokens.
pub(crate) fn refilled(group: &Group, tokens: impl IntoIterator<Item = TokenTree>) -> TokenTree {
    let mut refilled = Group::new(group.delimiter(), tokens.into_iter().collect());
    refilled.set_span(group.span());
    refilled.into()
}

/// Applies `change` to the tokens inside every pair of brackets, innermost first, then to the rest.
pub(crate) fn rewrite(
    stream: TokenStream,
    change: &impl Fn(Vec<TokenTree>) -> Vec<TokenTree>,
) -> TokenStream {
    let level = stream.into_iter().map(|token| match token {
        TokenTree::Group(group) => refilled(&group, rewrite(group.stream(), change)),
        leaf => leaf,
    });
    change(level.collect()).into_iter().collect()
}
