//! The functions and macros of a whole project, each with the names that it mentions.

use std::collections::BTreeSet;

use redden_model::Span;
use redden_syntax::{Edition, parse_fragment};

use crate::words::{Token, tokens};

/// A file as tokens, which also shows the code inside macros.
pub(crate) struct Lexed<'a> {
    pub(crate) tokens: Vec<Token>,
    /// `None` if all of it is test code.
    test_only: Option<&'a [Span]>,
}

pub(crate) struct Definition {
    /// A macro's name ends in `!`.
    pub(crate) name: String,
    pub(crate) tracks_caller: bool,
    pub(crate) mentions: BTreeSet<String>,
    /// The first word of each attribute inside it.
    pub(crate) attributes: BTreeSet<String>,
}

impl Definition {
    pub(crate) fn is_macro(&self) -> bool {
        self.name.ends_with('!')
    }
}

impl<'a> Lexed<'a> {
    pub(crate) fn new(text: &str, test_only: Option<&'a [Span]>) -> Self {
        let stream = parse_fragment(text, Edition::E2024).unwrap_or_default();
        Self { tokens: tokens(stream), test_only }
    }

    pub(crate) fn is_test(&self, offset: usize) -> bool {
        self.test_only.is_none_or(|spans| spans.iter().any(|it| it.range().contains(&offset)))
    }

    fn text(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &token.text)
    }

    /// A token, with the `!` of a macro's call, or the `::` that tells `Location::caller`.
    pub(crate) fn mention(&self, at: usize) -> String {
        match (self.text(at), self.text(at + 1), self.text(at + 2)) {
            ("caller", ..) if self.text(at.wrapping_sub(1)) == ":" => "::caller".into(),
            (name, "!", "(" | "[" | "{") => format!("{name}!"),
            (other, ..) => other.into(),
        }
    }

    pub(crate) fn definitions(&self) -> Vec<Definition> {
        let mut definitions = Vec::new();
        let mut tracks_caller = false;
        for at in 0..self.tokens.len() {
            let (name, body) = match (self.text(at), self.text(at + 1)) {
                ("track_caller", _) => {
                    tracks_caller = true;
                    continue;
                }
                ("macro_rules", "!") => (format!("{}!", self.text(at + 2)), Some(at + 3)),
                ("fn", name) if name != "(" => (name.into(), self.function_body(at)),
                _ => continue,
            };
            let inside = body.into_iter().flat_map(|body| self.inside(body));
            let mentions = inside.clone().map(|at| self.mention(at)).collect();
            let attributes = inside.filter(|&at| (self.text(at), self.text(at + 1)) == ("#", "["));
            let attributes = attributes.map(|at| self.text(at + 2).into()).collect();
            definitions.push(Definition { name, tracks_caller, mentions, attributes });
            tracks_caller = false;
        }
        definitions
    }

    /// The tokens in the group that opens at `group`.
    fn inside(&self, group: usize) -> std::ops::Range<usize> {
        let end = self.tokens.get(group).map_or(0, |token| token.end);
        group + 1..self.tokens.partition_point(|token| token.start < end)
    }

    fn function_body(&self, mut at: usize) -> Option<usize> {
        loop {
            match self.text(at) {
                "{" => return Some(at),
                ";" | "" => return None,
                _ => at = self.inside(at).end.max(at + 1),
            }
        }
    }
}
