//! Spells a file as tokens, so that two files with the same tokens mean the same.
//!
//! `digest.rs` spells code more loosely. It stays so, because stored fingerprints rest on it.

use std::collections::HashSet;

use proc_macro2::{Group, Punct, Spacing, TokenStream, TokenTree};
use redden_model::{Span, Token};

use super::roles::{Role, Roles};
use crate::digest::{OPERATORS, doc_comment};
use crate::names::brackets;
use crate::tokens::{is_punct, listed};

/// More pairs of signs that a macro can tell from the same signs with a space between them.
const MACRO_OPERATORS: &str = "== != >= >> => <- .= += -= *= /= %= ^= &= |=";

pub(super) fn tokens(text: &str, stream: TokenStream, roles: &Roles) -> Vec<Token> {
    let mut speller = Speller { text, roles, tokens: Vec::new() };
    speller.spell(&listed(stream), roles.is_unknown);
    speller.tokens
}

struct Speller<'a> {
    text: &'a str,
    roles: &'a Roles,
    tokens: Vec<Token>,
}

fn place(span: proc_macro2::Span) -> Span {
    span.byte_range().into()
}

impl Speller<'_> {
    fn word(&mut self, span: Span, text: &str) {
        self.tokens.push(Token { span, text: text.into(), is_local: false });
    }

    fn local(&mut self, span: Span, name: &str) {
        let text = name.trim_start_matches("r#").into();
        self.tokens.push(Token { span, text, is_local: true });
    }

    /// `is_macro_input` says that the tokens go to a macro, to which any of them may matter.
    fn spell(&mut self, tokens: &[TokenTree], is_macro_input: bool) {
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            if let Some(length) = doc_comment(&tokens[at..]) {
                let end = place(tokens[at + length - 1].span()).end;
                self.doc_comment(Span::new(place(token.span()).start, end), is_macro_input);
                at += length;
                continue;
            }
            match token {
                TokenTree::Group(group) => self.group(group, is_macro_input),
                TokenTree::Punct(sign) => self.sign(sign, tokens.get(at + 1), is_macro_input),
                // rustc reads a line break in a string as `\n`, whichever the file has.
                leaf => self.leaf(place(leaf.span()), &leaf.to_string().replace("\r\n", "\n")),
            }
            at += 1;
        }
    }

    fn doc_comment(&mut self, span: Span, is_macro_input: bool) {
        if is_macro_input || self.roles.documented.iter().any(|item| item.contains(span)) {
            let text = self.text.get(span.range()).unwrap_or_default();
            let lines = Vec::from_iter(text.lines().map(str::trim));
            self.word(span, &lines.join("\n"));
        }
    }

    fn group(&mut self, group: &Group, is_macro_input: bool) {
        let (open, close) = brackets(group.delimiter());
        let opening = place(group.span_open());
        if let Some(&needs_comma) = self.roles.idle_blocks.get(&opening.start) {
            self.spell(&listed(group.stream()), is_macro_input);
            if needs_comma {
                self.word(place(group.span_close()), ",");
            }
            return;
        }
        self.word(opening, open);
        let is_input = is_macro_input || self.roles.macro_inputs.contains(&opening.start);
        self.spell(&listed(group.stream()), is_input);
        self.word(place(group.span_close()), close);
    }

    fn sign(&mut self, sign: &Punct, next: Option<&TokenTree>, is_macro_input: bool) {
        let span = place(sign.span());
        if sign.as_char() == ',' && !is_macro_input {
            let ends_list = next.is_none() || is_punct(next, '>');
            if ends_list && !self.roles.needed_commas.contains(&span.start)
                || self.roles.optional_commas.contains(&span.start)
            {
                return;
            }
        }
        let is_operator = |next: &Punct| {
            let pair = format!("{sign}{next}");
            OPERATORS.contains(&pair.as_str())
                || is_macro_input && MACRO_OPERATORS.split(' ').any(|it| it == pair)
        };
        let is_tied = sign.spacing() == Spacing::Joint
            && matches!(next, Some(TokenTree::Punct(next)) if is_operator(next));
        self.word(span, &format!("{sign}{}", if is_tied { "_" } else { "" }));
    }

    fn leaf(&mut self, span: Span, text: &str) {
        match self.roles.of_tokens.get(&span.start) {
            None => self.word(span, text),
            Some(Role::Local) => self.local(span, text),
            Some(Role::NamedLocal) => {
                self.word(span, text);
                self.local(span, text);
            }
            // Renaming the variable spells the field out.
            Some(&Role::Shorthand { is_local, is_named }) => {
                self.word(span, text);
                self.word(span, ":");
                if is_named || !is_local {
                    self.word(span, text);
                }
                if is_local {
                    self.local(span, text);
                }
            }
            // An escape can spell a brace or a name, and then only the value shows them.
            Some(Role::Format(locals)) if !text.contains("\\x") && !text.contains("\\u") => {
                self.format_string(span, text, locals);
            }
            Some(Role::Format(locals) | Role::MacroString(locals)) => {
                self.word(span, text);
                let value = syn::parse_str::<syn::LitStr>(text).map(|it| it.value());
                let value = value.unwrap_or_default();
                for name in format_names(&value) {
                    let name = &value[name.range()];
                    self.word(span, name);
                    if locals.contains(name) {
                        self.local(span, name);
                    }
                }
            }
        }
    }

    /// Each name is a token, and so is the text between them, which gets a quote to tell it apart.
    fn format_string(&mut self, span: Span, text: &str, locals: &HashSet<String>) {
        let mut start = 0;
        for name in format_names(text) {
            self.word(span, &format!("\"{}", &text[start..name.start]));
            if locals.contains(&text[name.range()]) {
                self.local(span, &text[name.range()]);
            } else {
                self.word(span, &text[name.range()]);
            }
            start = name.end;
        }
        self.word(span, &format!("\"{}", &text[start..]));
    }
}

/// Where a format string names a variable: in `{name}`, and in a width such as `{:name$}`.
fn format_names(text: &str) -> Vec<Span> {
    let is_in_name = |sign: char| sign.is_alphanumeric() || sign == '_';
    let mut names = Vec::new();
    let mut at = 0;
    while let Some(open) = text[at..].find('{').map(|found| at + found + 1) {
        if text[open..].starts_with('{') {
            at = open + 1;
            continue;
        }
        let Some(length) = text[open..].find('}') else { break };
        let inside = &text[open..open + length];
        let argument = inside.find(|sign| !is_in_name(sign)).unwrap_or(length);
        names.push(Span::new(open, open + argument));
        for (dollar, _) in inside.match_indices('$') {
            let start = inside[..dollar].trim_end_matches(is_in_name).len();
            // The 0 of `{:0width$}` asks for padding.
            let name = inside[start..dollar].trim_start_matches('0');
            if start > argument {
                names.push(Span::new(open + dollar - name.len(), open + dollar));
            }
        }
        at = open + length;
    }
    let is_name = |sign: char| sign.is_alphabetic() || sign == '_';
    names.retain(|name| text[name.range()].starts_with(is_name));
    names
}
