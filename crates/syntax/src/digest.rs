//! Hashes of code that comments and formatting do not change.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::ToTokens;

use crate::names::brackets;
use crate::tokens::{before, is_group, is_ident, is_punct, is_word, listed};

/// The pairs of signs that mean something else when a space parts them.
pub(crate) const OPERATORS: [&str; 7] = ["&&", "||", "<<", "..", "::", "<=", "->"];

pub(crate) fn digest(node: &impl ToTokens) -> String {
    let mut hasher = blake3::Hasher::new();
    let mut words = Vec::new();
    spell(&listed(node.to_token_stream()), &mut words);
    for word in words {
        hasher.update(word.as_bytes()).update(b" ");
    }
    hasher.finalize().to_hex()[..32].to_owned()
}

/// Adds each token and bracket that has a meaning.
fn spell(tokens: &[TokenTree], words: &mut Vec<String>) {
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        if let Some(length) = doc_comment(&tokens[at..]) {
            at += length;
            continue;
        }

        match token {
            TokenTree::Group(group) => {
                let (open, close) = brackets(group.delimiter());
                let mut inner = listed(group.stream());
                if !is_tuple_of_one(tokens, at, &inner) {
                    inner.pop_if(|last| is_punct(Some(last), ','));
                }
                words.push(open.into());
                spell(&inner, words);
                words.push(close.into());
            }
            TokenTree::Punct(_) if is_optional_comma(tokens, at) => {}
            TokenTree::Punct(sign) => {
                let joins = matches!(tokens.get(at + 1), Some(TokenTree::Punct(next))
                    if OPERATORS.contains(&format!("{sign}{next}").as_str()));
                let tie = if joins && sign.spacing() == Spacing::Joint { "_" } else { "" };
                words.push(format!("{sign}{tie}"));
            }
            // rustc reads a line break in a string as `\n`, whichever the file has.
            leaf => words.push(leaf.to_string().replace("\r\n", "\n")),
        }
        at += 1;
    }
}

/// How many tokens the doc comment at the start of `tokens` has.
pub(crate) fn doc_comment(tokens: &[TokenTree]) -> Option<usize> {
    let body = 1 + usize::from(is_punct(tokens.get(1), '!'));
    let is_doc = |stream: TokenStream| is_word(stream.into_iter().next().as_ref(), &["doc"]);
    let found = is_punct(tokens.first(), '#')
        && matches!(tokens.get(body), Some(TokenTree::Group(group)) if is_doc(group.stream()));
    found.then_some(body + 1)
}

/// A comma that ends a list of generics or a `where` clause, or follows an arm's block.
fn is_optional_comma(tokens: &[TokenTree], at: usize) -> bool {
    let next = tokens.get(at + 1);
    is_punct(tokens.get(at), ',')
        && (is_punct(next, '>')
            || is_group(next, Delimiter::Brace) && at + 2 == tokens.len()
            || is_group(before(tokens, at, 1), Delimiter::Brace)
                && is_punct(before(tokens, at, 2), '>'))
}

/// In `(x,)` the comma matters, and in `f(x,)` it does not.
fn is_tuple_of_one(tokens: &[TokenTree], at: usize, inner: &[TokenTree]) -> bool {
    let previous = before(tokens, at, 1);
    let keywords = ["return", "break", "in", "let", "match", "if", "mut", "for", "as"];
    let ends_generics = is_punct(previous, '>')
        && !is_punct(before(tokens, at, 2), '-')
        && !is_punct(before(tokens, at, 2), '=');
    let is_call = is_ident(previous) && !is_word(previous, &keywords)
        || is_punct(previous, '!')
        || ends_generics;
    is_group(tokens.get(at), Delimiter::Parenthesis)
        && !is_call
        && inner.iter().filter(|token| is_punct(Some(token), ',')).count() == 1
}

#[cfg(test)]
mod tests {
    fn digest(body: &str) -> String {
        super::digest(&syn::parse_str::<syn::Block>(&format!("{{ {body} }}")).unwrap())
    }

    #[test]
    fn comments_and_formatting_change_nothing() {
        for (one, other) in [
            ("x=-1; m!(x=-1)", "x = -1; /* why */ m!(x = -1)"),
            ("/// Doc.\nfn f() { //! Doc.\n}", "fn f() {}"),
            ("f(a,); [a, b,]; (a, b,)", "f(a); [a, b]; (a, b)"),
            ("fn f<T,>(t: T,) where T: A, {}", "fn f<T>(t: T) where T: A {}"),
            ("match x { 1 => {}, _ => y, }", "match x { 1 => {} _ => y }"),
            ("\"a\r\nb\"", "\"a\nb\""),
        ] {
            assert_eq!(digest(one), digest(other), "{one}");
        }
    }

    #[test]
    fn every_change_of_meaning_does() {
        for (one, other) in [
            ("a > b", "a >= b"),
            ("m!(a && b)", "m!(a & &b)"),
            ("(a,)", "(a)"),
            ("return (a,)", "return (a)"),
            ("\"a b\"", "\"a  b\""),
            ("#[inline] fn f() {}", "fn f() {}"),
        ] {
            assert_ne!(digest(one), digest(other), "{one}");
        }
    }
}
