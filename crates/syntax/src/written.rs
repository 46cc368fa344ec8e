//! What is written among a macro's tokens, whatever the macro makes of it.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use redden_model::Span;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};

use crate::tokens::{before, is_punct, is_word, listed};

/// The items among a call's arguments, past any other tokens: `on!(unix => { fn f() {} })`.
pub fn written_items(call: &syn::Macro) -> Vec<syn::Item> {
    items_in(call.tokens.clone())
}

fn items_in(tokens: TokenStream) -> Vec<syn::Item> {
    let search = |input: ParseStream<'_>| {
        let mut items = Vec::new();
        while !input.is_empty() {
            let ahead = input.fork();
            if let Ok(item) = ahead.parse() {
                items.push(item);
                input.advance_to(&ahead);
            } else if let TokenTree::Group(group) = input.parse()? {
                items.extend(items_in(group.stream()));
            }
        }
        Ok(items)
    };
    search.parse2(tokens).unwrap_or_default()
}

/// What looks like a function with a body, whether or not it parses: its name, and its span from
/// `fn` to the end of the body.
pub(crate) fn lookalikes(stream: TokenStream) -> Vec<(String, Span)> {
    let tokens = listed(stream);
    let mut found = Vec::new();
    let mut open: Option<(String, usize)> = None;
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Ident(name) => {
                let dollar = if is_punct(before(&tokens, at, 1), '$') { "$" } else { "" };
                if let keyword @ Some(first) = before(&tokens, at, 1 + dollar.len())
                    && is_word(keyword, &["fn"])
                {
                    open = Some((format!("{dollar}{name}"), first.span().byte_range().start));
                }
            }
            TokenTree::Group(group) => {
                match open.take_if(|_| group.delimiter() == Delimiter::Brace) {
                    Some((name, start)) => {
                        found.push((name, Span::new(start, group.span().byte_range().end)));
                    }
                    None => found.extend(lookalikes(group.stream())),
                }
            }
            _ if is_punct(Some(token), ';') => open = None,
            _ => {}
        }
    }
    found
}

/// Whether a function among these tokens is marked as a test.
pub(crate) fn mentions_test(stream: TokenStream) -> bool {
    let tokens = listed(stream);
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(group) if is_punct(before(&tokens, at, 1), '#') => {
            is_word(listed(group.stream()).last(), &["test"])
        }
        TokenTree::Group(group) => mentions_test(group.stream()),
        _ => false,
    })
}
