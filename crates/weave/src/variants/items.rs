//! Which constants, statics and `const fn`s of an outline mean the same in a copy.

use proc_macro2::TokenStream;
use redden_model::Span;
use redden_syntax::{ConstItem, ConstKind, Home, OfType};

use crate::words::tokens;

/// A copy of such an item would be another function, type or place.
const ITEM_WORDS: [&str; 10] =
    ["async", "enum", "fn", "impl", "mod", "static", "struct", "trait", "union", "use"];
/// The macros that neither read their place nor name an item, and the keywords that `!` can follow.
const BEFORE_A_BANG: [&str; 15] = [
    "assert",
    "break",
    "cfg",
    "concat",
    "debug_assert",
    "if",
    "include_bytes",
    "include_str",
    "match",
    "matches",
    "panic",
    "return",
    "todo",
    "unreachable",
    "while",
];

/// A closure runs later, and has switches of its own.
pub(super) fn can_copy_item(item: &ConstItem, text: &str) -> bool {
    item.kind != ConstKind::MutableStatic
        && item.is_home_known
        && item.has_idle_attributes
        && !item.contents.has_closure
        && can_copy(&text[item.code.range()])
}

/// Whether the items of `home` can name those of `other` with no path.
pub(super) fn sees(home: &Home, other: &Home) -> bool {
    home.module == other.module && (other.block.is_none() || home.block == other.block)
}

/// Whether a variant may differ at this place. Another length could take all the memory of the
/// woven build, which has no limits.
pub(super) fn may_vary_at(item: &ConstItem, place: Span) -> bool {
    item.code.contains(place) && !item.contents.sizes.iter().any(|size| size.contains(place))
}

/// A piece of an item's code, as it must be written outside its `impl`.
pub(crate) fn without_self(item: &ConstItem, code: &str) -> String {
    let mut code = code.to_owned();
    let Some(OfType { path, .. }) = &item.of_type else { return code };
    let tokens = code.parse().map(tokens).unwrap_or_default();
    for token in tokens.iter().rev().filter(|token| token.text == "Self") {
        // In brackets, the type keeps the defaults of its parameters, as `Self` does.
        let starts_a_path = code[token.end..].trim_start().starts_with("::");
        let written = if starts_a_path { format!(" <{path}>") } else { path.clone() };
        code.replace_range(token.start..token.end, &written);
    }
    code
}

/// Whether a value or a body means the same on another line, and in a second place.
pub(super) fn can_copy(code: &str) -> bool {
    let Ok(stream) = code.parse::<TokenStream>() else { return false };
    let tokens = tokens(stream);
    let text = |at: usize| tokens.get(at).map_or("", |token| token.text.as_str());
    (0..tokens.len()).all(|at| {
        let is_item = ITEM_WORDS.contains(&text(at)) && text(at.wrapping_sub(1)) != "'";
        let is_macro = text(at).starts_with(|it: char| it.is_alphabetic() || it == '_')
            && text(at + 1) == "!"
            && text(at + 2) != "=";
        !is_item && (!is_macro || BEFORE_A_BANG.contains(&text(at)))
    })
}
