//! Text to syn trees whose spans are byte offsets into that text.

use std::borrow::Cow;

use proc_macro2::{LexError, TokenStream};
use redden_model::{Edition, Span};
use syn::parse::Parse;
use syn::spanned::Spanned;

use crate::limits::{MAX_BYTES, check_depth};
use crate::{editions, macros};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct SyntaxError {
    pub line: usize,
    pub message: String,
}

impl SyntaxError {
    pub fn too_large() -> Self {
        let message = format!("the file is larger than the limit of {} MiB", MAX_BYTES >> 20);
        Self { line: 1, message }
    }
}

impl From<syn::Error> for SyntaxError {
    fn from(error: syn::Error) -> Self {
        Self { line: error.span().start().line.max(1), message: error.to_string() }
    }
}

/// Parses a whole file as it is on disk. Deep code needs the stack of [`crate::in_parallel`].
pub fn parse(text: &str, edition: Edition) -> Result<syn::File, SyntaxError> {
    parse_tokens(lex(text)?, edition)
}

/// Parses a part of a file, such as an item or an expression. A macro's `$name` reads as a name.
pub fn parse_fragment<T: Parse>(text: &str, edition: Edition) -> Result<T, SyntaxError> {
    let mut tokens = lex(text)?;
    if text.contains('$') {
        tokens = macros::join_variables(tokens);
    }
    parse_tokens(tokens, edition)
}

/// The bytes of a node, its attributes included. Costs as much as the node is long.
pub fn span(node: &impl Spanned) -> Span {
    node.span().byte_range().into()
}

pub(crate) fn lex(text: &str) -> Result<TokenStream, SyntaxError> {
    if text.len() > MAX_BYTES {
        return Err(SyntaxError::too_large());
    }
    let tokens = blank_preamble(text).parse().map_err(|error: LexError| {
        let message = "a bracket, string or comment is not closed, or a character is not Rust";
        syn::Error::new(error.span(), message)
    })?;
    check_depth(&tokens)?;
    Ok(tokens)
}

pub(crate) fn parse_tokens<T: Parse>(
    mut tokens: TokenStream,
    edition: Edition,
) -> Result<T, SyntaxError> {
    if edition == Edition::E2015 {
        tokens = editions::from_2015(tokens);
    }
    if edition > Edition::E2018 {
        return Ok(syn::parse2(tokens)?);
    }
    // `Fn(..)` can also be an enum's variant, so it is read as a type only if it has to be.
    let parsed = syn::parse2(tokens.clone());
    Ok(parsed.or_else(|_| syn::parse2(editions::with_dyn_closures(tokens)))?)
}

/// Puts a space for each byte of a byte-order mark and a `#!` line.
fn blank_preamble(text: &str) -> Cow<'_, str> {
    let mut code = text.strip_prefix('\u{feff}').unwrap_or(text);
    if let Some(rest) = code.strip_prefix("#!")
        && !rest.trim_start().starts_with('[')
    {
        code = &code[code.find('\n').unwrap_or(code.len())..];
    }
    match text.len() - code.len() {
        0 => Cow::Borrowed(text),
        blank => Cow::Owned(" ".repeat(blank) + code),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_are_bytes_on_disk() {
        let item = "/// Déjà.\r\nfn é() -> &'static str { \"a\r\nb\" }";
        for preamble in ["", "\u{feff}", "#!/bin/é\r\n", "\u{feff}#!/x\n", "#![a]"] {
            let text = format!("{preamble}{item}\r\n");
            let file = parse(&text, Edition::E2021).unwrap();
            assert_eq!(&text[span(&file.items[0]).range()], item);
        }
    }

    #[test]
    fn a_macro_variable_is_one_name() {
        let text = "$left + $crate::RIGHT";
        let sum: syn::ExprBinary = parse_fragment(text, Edition::E2021).unwrap();
        assert_eq!(&text[span(&sum.left).range()], "$left");
        assert_eq!(crate::compact(&sum.right), "$crate::RIGHT");
    }

    #[test]
    fn an_error_names_its_line() {
        let error = |text| parse(text, Edition::E2021).unwrap_err().to_string();
        assert_eq!(error("\nfn 1() {}"), "line 2: expected identifier");
        assert!(error("\n\nfn f() {").starts_with("line 3: a bracket, string or comment is not"));
    }
}
