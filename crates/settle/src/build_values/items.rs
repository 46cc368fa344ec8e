//! Splits tokens into items. Unlike a parser, this also finds those in a macro's rules and arguments.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use redden_syntax::{flattened, is_punct, is_word};

const QUALIFIERS: [&str; 6] = ["async", "default", "extern", "pub", "safe", "unsafe"];
/// A static of these types alone cannot change, unless it is `mut`.
const PLAIN_TYPES: [&str; 18] = [
    "bool", "char", "f32", "f64", "i128", "i16", "i32", "i64", "i8", "isize", "static", "str",
    "u128", "u16", "u32", "u64", "u8", "usize",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Function,
    ConstFunction,
    Constant,
    Static,
    /// A struct, an enum or a union.
    Type,
    Alias,
    Import,
    Impl,
    Trait,
    Module,
    MacroRules,
    /// A statement, a call of a macro, or whatever else a macro takes.
    Other,
}

#[derive(Default)]
pub(super) struct Item {
    /// The insides of its attributes, less its documentation.
    pub(super) attributes: Vec<TokenTree>,
    /// From its keyword on.
    pub(super) tokens: Vec<TokenTree>,
}

pub(super) fn as_group(token: &TokenTree) -> Option<&Group> {
    if let TokenTree::Group(group) = token { Some(group) } else { None }
}

pub(super) fn as_name(token: &TokenTree) -> Option<String> {
    if let TokenTree::Ident(ident) = token { Some(redden_syntax::name(ident)) } else { None }
}

pub(super) fn split(stream: TokenStream) -> Vec<Item> {
    let mut items = Vec::new();
    let mut item = Item::default();
    let mut is_in_attribute = false;
    for token in stream {
        if item.tokens.is_empty() {
            let is_opening = is_punct(Some(&token), '#') || is_punct(Some(&token), '!');
            let follows_opening = std::mem::replace(&mut is_in_attribute, is_opening);
            match &token {
                _ if is_opening || is_word(Some(&token), &QUALIFIERS) => continue,
                TokenTree::Group(group) if follows_opening => {
                    if !is_word(group.stream().into_iter().next().as_ref(), &["doc"]) {
                        item.attributes.extend(group.stream());
                    }
                    continue;
                }
                // As in `pub(crate)` and `extern "C"`.
                TokenTree::Group(group) if is_visibility(group) => continue,
                TokenTree::Literal(_) => continue,
                _ => {}
            }
        }
        let is_block = as_group(&token).is_some_and(|it| it.delimiter() == Delimiter::Brace);
        let is_semicolon = is_punct(Some(&token), ';');
        item.tokens.push(token);
        let needs_semicolon =
            matches!(item.kind(), Kind::Constant | Kind::Static | Kind::Alias | Kind::Import);
        // In a macro's rule, an item may follow a repetition such as `$(#[$attribute])*`.
        let ends_repetition = is_punct(item.tokens.first(), '$')
            && item.tokens.len() <= 4
            && "*+?".chars().any(|sign| is_punct(item.tokens.last(), sign));
        if is_semicolon || ends_repetition || is_block && !needs_semicolon {
            items.push(std::mem::take(&mut item));
        }
    }
    items.push(item);
    items
}

fn is_visibility(group: &Group) -> bool {
    let first = group.stream().into_iter().next();
    group.delimiter() == Delimiter::Parenthesis
        && is_word(first.as_ref(), &["crate", "in", "self", "super"])
}

impl Item {
    pub(super) fn kind(&self) -> Kind {
        let keyword = self.tokens.first().and_then(as_name).unwrap_or_default();
        let second = self.tokens.get(1);
        match keyword.as_str() {
            "fn" => Kind::Function,
            "const" if is_word(second, &["fn"]) || is_word(second, &QUALIFIERS) => {
                Kind::ConstFunction
            }
            "const" if second.and_then(as_group).is_none() => Kind::Constant,
            "static" => Kind::Static,
            "struct" | "enum" | "union" => Kind::Type,
            "type" => Kind::Alias,
            "use" => Kind::Import,
            "impl" => Kind::Impl,
            "trait" => Kind::Trait,
            "mod" => Kind::Module,
            "macro_rules" => Kind::MacroRules,
            _ => Kind::Other,
        }
    }

    /// The name that it declares.
    pub(super) fn name(&self) -> Option<String> {
        let mut names = self.tokens.iter().skip(1).filter_map(as_name);
        names.find(|it| !["fn", "mut", "ref"].contains(&&**it) && !QUALIFIERS.contains(&&**it))
    }

    /// The variants of an enum, which an import lets code name without it.
    pub(super) fn variants(&self) -> Vec<String> {
        if !is_word(self.tokens.first(), &["enum"]) {
            return Vec::new();
        }
        let tokens = Vec::from_iter(self.body().into_iter().flat_map(Group::stream));
        let variants = tokens.split(|it| is_punct(Some(it), ','));
        variants.filter_map(|variant| variant.iter().find_map(as_name)).collect()
    }

    pub(super) fn has_attribute(&self, name: &str) -> bool {
        self.attributes.iter().any(|it| is_word(Some(it), &[name]))
    }

    pub(super) fn body(&self) -> Option<&Group> {
        as_group(self.tokens.last()?).filter(|it| it.delimiter() == Delimiter::Brace)
    }

    /// All before its body.
    pub(super) fn head(&self) -> &[TokenTree] {
        &self.tokens[..self.tokens.len() - usize::from(self.body().is_some())]
    }

    pub(super) fn groups(&self) -> impl Iterator<Item = &Group> {
        self.tokens.iter().filter_map(as_group)
    }
}

/// The offset at which a first statement may go in a function's body: after its inner attributes.
pub(super) fn start_of(body: &Group) -> usize {
    let tokens = Vec::from_iter(body.stream());
    let is_attribute = |it: &&[TokenTree]| is_punct(it.first(), '#') && is_punct(it.get(1), '!');
    let attributes = tokens.chunks(3).take_while(is_attribute).count();
    let first = tokens.get(3 * attributes).map_or(body.span_close(), TokenTree::span);
    first.byte_range().start
}

/// Whether any static among these tokens is more than a table of plain values.
pub(super) fn declares_state(stream: TokenStream) -> bool {
    split(stream).iter().any(|item| {
        let declaration = item.tokens.iter().take_while(|it| !is_punct(Some(it), '='));
        let ty = flattened(declaration.skip(2).cloned());
        let is_plain = !is_word(item.tokens.get(1), &["mut"])
            && ty.iter().filter_map(as_name).all(|it| PLAIN_TYPES.contains(&&*it));
        item.kind() == Kind::Static && !is_plain
            || item.groups().any(|it| declares_state(it.stream()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_static_that_can_change_is_state() {
        for (text, expected) in [
            ("static NAMES: [&'static str; 2] = [\"a\", \"b\"]; fn f(a: &'static Cell) {}", false),
            ("pub(crate) static mut COUNT: u8 = 0;", true),
            ("fn f() { static LEVEL: AtomicU8 = AtomicU8::new(0); }", true),
            ("thread_local! { static DEPTH: Cell<u8> = Cell::new(0) }", true),
        ] {
            assert_eq!(declares_state(text.parse().unwrap()), expected, "{text}");
        }
    }
}
