//! What a file does that can decide which macro a name stands for, in it or elsewhere in its crate.
//!
//! It is read from tokens, so that what stands inside a macro's call or rule counts too.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::tokens::{flattened, import_at, is_group, is_punct, is_word, listed};

pub const STANDARD_CRATES: [&str; 3] = ["alloc", "core", "std"];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MacroNames {
    /// By name, the rules of each `macro_rules!`, followed by its attributes if it has a cfg.
    pub rules: BTreeMap<String, BTreeSet<String>>,
    /// The macros that are called where none of those definitions is in scope.
    pub called_out_of_scope: BTreeSet<String>,
    /// The names that a `use` takes from anywhere but the standard library.
    pub imported: BTreeSet<String>,
    /// A `use` ends in `*`, and its path is neither the standard library's nor just a parent module.
    pub has_glob: bool,
    /// The names in a `#[macro_use(..)]` on a crate other than the standard library's.
    pub named_by_macro_use: BTreeSet<String>,
    /// Such a crate has a `#[macro_use]` that names none, and so brings all its macros.
    pub has_whole_macro_use: bool,
    pub has_no_std: bool,
    pub has_no_prelude: bool,
}

impl MacroNames {
    pub(super) fn of(tokens: TokenStream) -> Self {
        let mut names = Self::default();
        names.gather(tokens, &mut Vec::new());
        names
    }

    /// Adds what another file of the crate does.
    pub fn extend(&mut self, other: &Self) {
        for (name, rules) in &other.rules {
            self.rules.entry(name.clone()).or_default().extend(rules.iter().cloned());
        }
        self.imported.extend(other.imported.iter().cloned());
        self.named_by_macro_use.extend(other.named_by_macro_use.iter().cloned());
        self.has_glob |= other.has_glob;
        self.has_whole_macro_use |= other.has_whole_macro_use;
        self.has_no_std |= other.has_no_std;
        self.has_no_prelude |= other.has_no_prelude;
    }

    /// A definition is in scope from where it stands to the end of the brackets round it.
    fn gather(&mut self, stream: TokenStream, in_scope: &mut Vec<String>) {
        let tokens = listed(stream);
        let outer_names = in_scope.len();
        for (at, token) in tokens.iter().enumerate() {
            let word = match token {
                TokenTree::Ident(word) => word,
                TokenTree::Group(group) => {
                    self.gather(group.stream(), in_scope);
                    continue;
                }
                _ => continue,
            };
            match &tokens[at + 1..] {
                [_, TokenTree::Ident(name), rules, ..] if word == "macro_rules" => {
                    let mut definition = rules.to_string();
                    // Under a cfg it may be only the fallback for another crate's macro.
                    let attributes = attributes_before(&tokens[..at]);
                    if attributes.iter().any(|it| it.to_string().starts_with("[cfg")) {
                        definition.extend(attributes.iter().map(TokenTree::to_string));
                    }
                    self.rules.entry(name.to_string()).or_default().insert(definition);
                    in_scope.push(name.to_string());
                }
                [bang, TokenTree::Group(_), ..] if is_punct(Some(bang), '!') => {
                    if !in_scope.iter().any(|name| word == name) {
                        self.called_out_of_scope.insert(word.to_string());
                    }
                }
                _ if let Some(import) = import_at(&tokens, at) => self.import(import),
                [keyword, name, ..] if word == "extern" && is_word(Some(keyword), &["crate"]) => {
                    if !is_word(Some(name), &STANDARD_CRATES) {
                        self.macro_use(attributes_before(&tokens[..at]).iter().cloned().collect());
                    }
                }
                _ => {
                    self.has_no_std |= word == "no_std";
                    self.has_no_prelude |= word == "no_implicit_prelude";
                }
            }
        }
        in_scope.truncate(outer_names);
    }

    fn import(&mut self, tokens: &[TokenTree]) {
        let path = flattened(tokens.to_vec());
        let mut words = path.iter().filter(|it| matches!(it, TokenTree::Ident(_)));
        let has_one_root = !is_group(tokens.first(), Delimiter::Brace);
        if has_one_root && is_word(words.clone().next(), &STANDARD_CRATES) {
            return;
        }
        // What a parent module has imported is seen where it does so.
        let is_of_a_parent = words.all(|it| is_word(Some(it), &["crate", "self", "super"]));
        for (at, token) in path.iter().enumerate() {
            self.has_glob |= is_punct(Some(token), '*') && !is_of_a_parent;
            if matches!(token, TokenTree::Ident(_)) && !is_punct(path.get(at + 1), ':') {
                self.imported.insert(token.to_string());
            }
        }
    }

    /// Looks among the attributes of an `extern crate`, and inside each `cfg_attr` there.
    fn macro_use(&mut self, attributes: TokenStream) {
        let tokens = listed(attributes);
        for (at, token) in tokens.iter().enumerate() {
            match (token, tokens.get(at + 1)) {
                (TokenTree::Group(group), _) => self.macro_use(group.stream()),
                (TokenTree::Ident(word), Some(TokenTree::Group(names))) if word == "macro_use" => {
                    let names = names.stream().into_iter().map(|name| name.to_string());
                    self.named_by_macro_use.extend(names);
                }
                _ => self.has_whole_macro_use |= is_word(Some(token), &["macro_use"]),
            }
        }
    }
}

/// The attributes and the visibility with which these tokens end.
fn attributes_before(tokens: &[TokenTree]) -> &[TokenTree] {
    let is_part = |token| {
        is_punct(token, '#')
            || is_word(token, &["pub"])
            || is_group(token, Delimiter::Bracket)
            || is_group(token, Delimiter::Parenthesis)
    };
    let last_other = tokens.iter().rposition(|it| !is_part(Some(it)));
    &tokens[last_other.map_or(0, |at| at + 1)..]
}
