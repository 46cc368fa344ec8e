//! The names that a file's code uses, inside macros too.
//!
//! They are too many to keep for every file, so they are found on demand. The item that uses a name
//! is the innermost one round it.

use std::collections::HashSet;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::tokens::{before, is_group, is_joint, is_punct, is_word, listed};
use crate::{Edition, name, parse_fragment};

const DEFINING: [&str; 5] = ["fn", "struct", "enum", "union", "trait"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Form {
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
pub struct Mention {
    pub name: String,
    pub at: usize,
    pub form: Form,
}

#[derive(Default)]
pub struct Mentions {
    pub all: Vec<Mention>,
    /// What is named where no use can be told: in a string, or in a `use` that renames it.
    pub unplaced: HashSet<String>,
    /// Every name in a `pub use`.
    pub exported: HashSet<String>,
    /// The modules of each `pub use module::*`.
    pub exported_whole: HashSet<String>,
}

impl Mentions {
    pub fn of(text: &str, edition: Edition) -> Self {
        let mut found = Self::default();
        found.scan(parse_fragment(text, edition).unwrap_or_default());
        found
    }

    fn scan(&mut self, stream: TokenStream) {
        let tokens = listed(stream);
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            match token {
                TokenTree::Ident(it) if it == "use" && !is_punct(tokens.get(at + 1), '<') => {
                    let rest = &tokens[at..];
                    let length = rest.iter().take_while(|it| !is_punct(Some(it), ';')).count();
                    self.import(&rest[..length], is_word(before(&tokens, at, 1), &["pub"]));
                    at += length;
                }
                TokenTree::Ident(it) => {
                    let name = name(it);
                    if let Some(form) = form(&name, &tokens, at) {
                        self.all.push(Mention { name, at: it.span().byte_range().start, form });
                    }
                }
                TokenTree::Group(it) => {
                    let first = it.stream().into_iter().next();
                    if it.delimiter() != Delimiter::Bracket || !is_word(first.as_ref(), &["doc"]) {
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
                self.import(&listed(group.stream()), is_pub);
            }
            let TokenTree::Ident(word) = token else { continue };
            let name = name(word);
            if is_word(tokens.get(at + 1), &["as"]) {
                self.unplaced.insert(name.clone());
            }
            match (is_pub, is_punct(tokens.get(at + 3), '*')) {
                (true, true) => self.exported_whole.insert(name),
                (true, false) => self.exported.insert(name),
                (false, _) => false,
            };
        }
    }
}

/// How the name at `tokens[at]` is used; `None` for a definition or a field.
fn form(word: &str, tokens: &[TokenTree], at: usize) -> Option<Form> {
    let back = |distance| before(tokens, at, distance);
    let next = tokens.get(at + 1);
    let is_called =
        is_punct(next, '!') || is_joint(next, ':') || is_group(next, Delimiter::Parenthesis);
    if is_punct(back(1), '.') && !is_punct(back(2), '.') {
        let is_own = is_word(back(2), &["self"]) && !is_punct(back(3), '.');
        return is_called.then_some(if is_own { Form::OfSelf } else { Form::Method });
    }
    if is_punct(back(1), ':') && is_punct(back(2), ':') {
        let Some(TokenTree::Ident(parent)) = back(3) else { return Some(Form::Method) };
        return Some(match name(parent) {
            it if it == "Self" => Form::OfSelf,
            it if it.starts_with(char::is_uppercase) => Form::OfType(it),
            _ => Form::OfModule,
        });
    }
    if is_word(back(1), &DEFINING) {
        return None;
    }
    Some(if is_called || word.starts_with(char::is_uppercase) { Form::Free } else { Form::Bare })
}
