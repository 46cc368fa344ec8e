//! The names that a file's code uses, inside macros too.

use std::collections::HashSet;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use redden_syntax::{Edition, name, parse_fragment};

const DEFINING: [&str; 5] = ["fn", "struct", "enum", "union", "trait"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Form {
    /// `Self::name` or `self.name()`.
    OfSelf,
    /// `Type::name`.
    OfType(String),
    /// `value.name()`.
    Method,
    /// `module::name`.
    OfModule,
    /// `name()`, `name!` or `NAME`.
    Free,
    /// A word that is a variable more often than a function.
    Bare,
}

#[derive(Debug)]
pub(super) struct Mention {
    pub(super) name: String,
    pub(super) at: usize,
    pub(super) form: Form,
}

#[derive(Default)]
pub(super) struct Mentions {
    pub(super) all: Vec<Mention>,
    /// What is named where no use can be told: in a string, or in a `use` that renames it.
    pub(super) unplaced: HashSet<String>,
    /// Every name in a `pub use`.
    pub(super) exported: HashSet<String>,
    /// The modules of each `pub use module::*`.
    pub(super) exported_whole: HashSet<String>,
}

fn is_sign(token: Option<&TokenTree>, sign: char) -> bool {
    matches!(token, Some(TokenTree::Punct(it)) if it.as_char() == sign)
}

fn word(token: Option<&TokenTree>) -> Option<String> {
    match token? {
        TokenTree::Ident(it) => Some(name(it)),
        _ => None,
    }
}

impl Mentions {
    pub(super) fn of(text: &str, edition: Edition) -> Self {
        let mut found = Self::default();
        found.scan(parse_fragment(text, edition).unwrap_or_default());
        found
    }

    fn scan(&mut self, stream: TokenStream) {
        let tokens = Vec::from_iter(stream);
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let before = |by| at.checked_sub(by).map(|at| &tokens[at]);
            match token {
                TokenTree::Ident(it) if it == "use" && !is_sign(tokens.get(at + 1), '<') => {
                    let length =
                        tokens[at..].iter().take_while(|it| !is_sign(Some(it), ';')).count();
                    self.import(
                        &tokens[at..at + length],
                        word(before(1)).is_some_and(|it| it == "pub"),
                    );
                    at += length;
                }
                TokenTree::Ident(it) => {
                    let (name, at_byte) = (name(it), it.span().byte_range().start);
                    let form = form(&name, [before(1), before(2), before(3)], tokens.get(at + 1));
                    self.all.extend(form.map(|form| Mention { name, at: at_byte, form }));
                }
                TokenTree::Group(it) => {
                    let first = it.stream().into_iter().next();
                    let is_doc = it.delimiter() == Delimiter::Bracket
                        && word(first.as_ref()).is_some_and(|it| it == "doc");
                    if !is_doc {
                        self.scan(it.stream());
                    }
                }
                TokenTree::Literal(it) => self.string(&it.to_string()),
                TokenTree::Punct(_) => {}
            }
            at += 1;
        }
    }

    /// A format string or an attribute such as `#[serde(default = "path")]` can name an item.
    fn string(&mut self, literal: &str) {
        let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
        let in_braces = literal.split('{').skip(1).filter_map(|it| it.split(['}', ':']).next());
        let whole =
            literal.trim_matches('"').rsplit("::").next().filter(|_| literal.starts_with('"'));
        let names = in_braces.chain(whole).filter(|it| it.chars().all(is_in_word));
        self.unplaced.extend(names.map(String::from));
    }

    fn import(&mut self, tokens: &[TokenTree], is_pub: bool) {
        for (at, token) in tokens.iter().enumerate() {
            if let TokenTree::Group(group) = token {
                self.import(&Vec::from_iter(group.stream()), is_pub);
            }
            let Some(name) = word(Some(token)) else { continue };
            if word(tokens.get(at + 1)).is_some_and(|it| it == "as") {
                self.unplaced.insert(name.clone());
            }
            match (is_pub, is_sign(tokens.get(at + 3), '*')) {
                (true, true) => self.exported_whole.insert(name),
                (true, false) => self.exported.insert(name),
                (false, _) => false,
            };
        }
    }
}

/// `None` for a definition or a field.
fn form(name: &str, before: [Option<&TokenTree>; 3], next: Option<&TokenTree>) -> Option<Form> {
    let is_called = is_sign(next, '!')
        || matches!(next, Some(TokenTree::Punct(it)) if it.as_char() == ':' && it.spacing() == proc_macro2::Spacing::Joint)
        || matches!(next, Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Parenthesis);
    if is_sign(before[0], '.') && !is_sign(before[1], '.') {
        let is_own = word(before[1]).is_some_and(|it| it == "self") && !is_sign(before[2], '.');
        return is_called.then_some(if is_own { Form::OfSelf } else { Form::Method });
    }
    if is_sign(before[0], ':') && is_sign(before[1], ':') {
        return Some(match word(before[2]) {
            Some(it) if it == "Self" => Form::OfSelf,
            Some(it) if it.starts_with(char::is_uppercase) => Form::OfType(it),
            Some(_) => Form::OfModule,
            None => Form::Method,
        });
    }
    match word(before[0]) {
        Some(it) if DEFINING.contains(&&*it) => None,
        _ if is_called || name.starts_with(char::is_uppercase) => Some(Form::Free),
        _ => Some(Form::Bare),
    }
}
