//! Names of functions and types, spelled as cargo-mutants spells them so that filters carry over.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;

use crate::macros::DOLLAR;

/// A function's path. `scopes` names what encloses it in its file, outermost first: an inline
/// module by [`module_name`], an impl by [`impl_name`], a trait or a function by [`name`].
pub fn function_path(scopes: &[String], function: &Ident) -> String {
    let scopes = scopes.iter().flat_map(|scope| [scope, "::"]);
    scopes.collect::<String>() + &name(function)
}

/// `Show<T>`, or `<impl Display for Show<T>>`.
pub fn impl_name(item: &syn::ItemImpl) -> String {
    let own_type = compact(&item.self_ty);
    match &item.trait_ {
        Some((_, path, _)) => format!("<impl {} for {own_type}>", compact(path)),
        None => own_type,
    }
}

pub fn module_name(item: &syn::ItemMod) -> String {
    name(&item.ident.unraw())
}

pub(crate) fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|last| name(&last.ident)).unwrap_or_default()
}

/// An identifier as it is written, whatever the parser had to make of it.
pub fn name(ident: &Ident) -> String {
    let text = ident.to_string();
    if let Some(variable) = text.strip_prefix(DOLLAR) {
        return format!("${variable}");
    }
    match text.strip_prefix("r#") {
        Some(bare) if ident.span().byte_range().len() == bare.len() => bare.to_owned(),
        _ => text,
    }
}

/// A type or a path on one line, with few spaces: `Result<&'a str, fmt::Error>`.
pub fn compact(node: &impl ToTokens) -> String {
    let mut text = String::new();
    write_compact(node.to_token_stream(), &mut text);
    text
}

fn write_compact(stream: TokenStream, text: &mut String) {
    let mut after_word = false;
    for token in stream {
        let is_word = matches!(token, TokenTree::Ident(_) | TokenTree::Literal(_));
        let spaced = match &token {
            TokenTree::Group(_) => false,
            _ if text.ends_with('|') => true,
            TokenTree::Punct(sign) if sign.as_char() == '|' => !text.is_empty(),
            TokenTree::Punct(sign) => after_word && !",;<>:.!".contains(sign.as_char()),
            _ => after_word || text.ends_with('='),
        };
        if spaced || text.ends_with([',', ';']) || text.ends_with("->") {
            text.push(' ');
        }
        match token {
            TokenTree::Ident(ident) => text.push_str(&name(&ident)),
            TokenTree::Group(group) => {
                let (open, close) = brackets(group.delimiter());
                text.push_str(open);
                write_compact(group.stream(), text);
                text.push_str(close);
            }
            leaf => text.push_str(&leaf.to_string()),
        }
        after_word = is_word;
    }
}

/// The opening and the closing sign.
pub fn brackets(delimiter: Delimiter) -> (&'static str, &'static str) {
    match delimiter {
        Delimiter::Parenthesis => ("(", ")"),
        Delimiter::Bracket => ("[", "]"),
        Delimiter::Brace => ("{", "}"),
        Delimiter::None => ("", ""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_are_spelled_compactly() {
        for text in [
            "Result<(), fmt::Error>",
            "&'a StringWrapper<'b>",
            "impl Iterator<Item = Map<u8, [u8; 4]>>",
            "*const r#type",
        ] {
            assert_eq!(compact(&syn::parse_str::<syn::Type>(text).unwrap()), text);
        }
    }
}
