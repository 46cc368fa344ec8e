//! The names that a file's code uses, inside macros too.
//!
//! They are too many to keep for every file, so they are found on demand. The item that uses a name
//! is the innermost one round it.

use std::collections::HashSet;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use redden_model::Span;

use crate::tokens::{before, flattened, import_at, is_group, is_joint, is_punct, is_word, listed};
use crate::{Edition, name, parse_fragment, span};

const DEFINING: [&str; 5] = ["fn", "struct", "enum", "union", "trait"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Form {
    /// `value.name()`, where the value may be `self`.
    Method { is_of_self: bool },
    /// `parent::name`. The parent is empty in `<T>::name`.
    OfParent(String),
    /// `name()`.
    Call,
    /// `name!`, `name::` or `NAME`.
    Free,
    /// A word that is a variable more often than a function.
    Bare,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Use,
    /// It is the name that a function, a type or a trait is given.
    Definition,
    Import,
    /// It is a word of a string that may be a format, or that is in an attribute.
    Text,
}

#[derive(Debug)]
pub struct Mention {
    pub name: String,
    /// The name's token, which for a word of a string is that string.
    pub span: Span,
    pub form: Form,
    pub context: Context,
    pub is_in_attribute: bool,
}

#[derive(Default)]
pub struct Mentions {
    /// Fields and documentation are left out.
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
        Self::in_tokens(parse_fragment(text, edition).unwrap_or_default())
    }

    pub fn in_tokens(tokens: TokenStream) -> Self {
        let mut found = Self::default();
        found.scan(tokens, Context::Use, false);
        found
    }

    fn scan(&mut self, stream: TokenStream, outer: Context, is_in_attribute: bool) {
        let tokens = listed(stream);
        let mut end_of_import = 0;
        for (at, token) in tokens.iter().enumerate() {
            let back = |distance| before(&tokens, at, distance);
            let context = if at < end_of_import { Context::Import } else { outer };
            let mut add = |name, form, context| {
                self.all.push(Mention { name, span: span(token), form, context, is_in_attribute });
            };
            match token {
                _ if let Some(import) = import_at(&tokens, at) => {
                    end_of_import = at + 1 + import.len();
                    self.import(&flattened(import.to_vec()), is_word(back(1), &["pub"]));
                }
                TokenTree::Ident(it) => {
                    let name = name(it);
                    let is_defined = is_word(back(1), &DEFINING);
                    if let Some(form) = form(&name, &tokens, at) {
                        add(name, form, if is_defined { Context::Definition } else { context });
                    }
                }
                TokenTree::Group(it) => {
                    let is_attribute =
                        is_punct(back(1), '#') || is_punct(back(1), '!') && is_punct(back(2), '#');
                    if !is_attribute || !is_word(it.stream().into_iter().next().as_ref(), &["doc"])
                    {
                        self.scan(it.stream(), context, is_in_attribute || is_attribute);
                    }
                }
                TokenTree::Literal(it) => {
                    let literal = it.to_string();
                    if is_in_attribute || literal.contains('{') {
                        for word in literal.split(|it| !is_in_word(it)).filter(|it| !it.is_empty())
                        {
                            add(word.to_owned(), Form::Bare, Context::Text);
                        }
                    }
                    self.string(&literal);
                }
                TokenTree::Punct(_) => {}
            }
        }
    }

    /// A format string or an attribute such as `#[serde(default = "path")]` can name an item.
    fn string(&mut self, literal: &str) {
        let in_braces = literal.split('{').skip(1).filter_map(|it| it.split(['}', ':']).next());
        let whole = if literal.starts_with('"') {
            literal.trim_matches('"').rsplit("::").next()
        } else {
            None
        };
        let names = in_braces.chain(whole).filter(|it| it.chars().all(is_in_word));
        self.unplaced.extend(names.map(String::from));
    }

    fn import(&mut self, tokens: &[TokenTree], is_pub: bool) {
        for (at, token) in tokens.iter().enumerate() {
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

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// How the name at `tokens[at]` is written; `None` for a field.
fn form(word: &str, tokens: &[TokenTree], at: usize) -> Option<Form> {
    let back = |distance| before(tokens, at, distance);
    let next = tokens.get(at + 1);
    let has_arguments = is_group(next, Delimiter::Parenthesis);
    let is_called = has_arguments || is_punct(next, '!') || is_joint(next, ':');
    if is_punct(back(1), '.') && !is_punct(back(2), '.') {
        let is_of_self = is_word(back(2), &["self"]) && !is_punct(back(3), '.');
        return is_called.then_some(Form::Method { is_of_self });
    }
    Some(if is_punct(back(1), ':') && is_punct(back(2), ':') {
        Form::OfParent(match back(3) {
            Some(TokenTree::Ident(parent)) => name(parent),
            _ => String::new(),
        })
    } else if has_arguments {
        Form::Call
    } else if is_called || word.starts_with(char::is_uppercase) {
        Form::Free
    } else {
        Form::Bare
    })
}
