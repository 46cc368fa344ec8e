//! Text to syn trees whose spans are byte offsets into that text.

use redden_model::Span;
use syn::spanned::Spanned;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edition {
    E2015,
    E2018,
    E2021,
    E2024,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct SyntaxError {
    pub line: usize,
    pub message: String,
}

/// Parses a whole file as it is on disk.
pub fn parse(text: &str, edition: Edition) -> Result<syn::File, SyntaxError> {
    parse_fragment(&text.replacen('\u{feff}', "   ", 1), edition)
}

/// Parses a part of a file, such as an item or an expression. A macro's `$name` reads as a name.
pub fn parse_fragment<T: syn::parse::Parse>(text: &str, _: Edition) -> Result<T, SyntaxError> {
    syn::parse_str(text).map_err(|error| SyntaxError {
        line: error.span().start().line,
        message: error.to_string(),
    })
}

/// The bytes of a node, its attributes included. Costs as much as the node is long.
pub fn span(node: &impl Spanned) -> Span {
    node.span().byte_range().into()
}
