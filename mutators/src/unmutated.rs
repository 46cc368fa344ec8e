//! Code that got no mutant, so that a report can say what its score does not cover.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Lines, Span};
use redden_syntax::MacroItem;

use crate::nest::Nest;
use crate::{Candidate, Proposals};

/// All that the catalog has to say of some files.
#[derive(Debug, Clone, Default)]
pub struct Examined {
    pub proposals: Proposals,
    /// By position.
    pub unmutated: Vec<Unmutated>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unmutated {
    pub file: Utf8PathBuf,
    pub lines: RangeInclusive<usize>,
    /// As in a mutant's name.
    pub item: String,
    pub reason: String,
    /// A macro kept it from the mutators. Otherwise they saw it, and had nothing for it.
    pub is_hidden_by_macro: bool,
}

/// A function outside test code.
pub(crate) struct Function<'a> {
    pub path: &'a str,
    pub body: Span,
}

/// What is known of one file once its candidates are made.
pub(crate) struct Census<'a> {
    pub path: &'a Utf8Path,
    pub text: &'a str,
    pub functions: Vec<Function<'a>>,
    /// The items outside test code that have an obstacle.
    pub hidden: Vec<&'a MacroItem>,
    /// The edits that only a wider set of mutators takes.
    pub unwanted: &'a [Span],
}

impl Census<'_> {
    pub(crate) fn unmutated(&self, candidates: &[Candidate]) -> Vec<Unmutated> {
        let lines = Lines::new(self.text);
        let entry = |item: &str, code: Span, reason: String, is_hidden_by_macro| Unmutated {
            file: self.path.to_owned(),
            lines: lines.line(code.start)..=lines.line(code.end.saturating_sub(1)),
            item: item.to_owned(),
            reason,
            is_hidden_by_macro,
        };
        let mut found = Vec::new();
        for item in &self.hidden {
            found.extend(
                item.obstacle.iter().map(|it| entry(&item.path, item.code, it.to_string(), true)),
            );
        }

        let hidden: Nest<()> = self.hidden.iter().map(|item| (item.code, ())).collect();
        let mutated = self.bodies_that_hold(candidates.iter().map(|it| it.mutant.span));
        let doubted = self.bodies_that_hold(self.unwanted.iter().copied());
        for &Function { path, body } in &self.functions {
            if mutated.contains(&body) || hidden.innermost(body).is_some() {
                continue;
            }
            let reason = if self.text[body.range()].trim_matches(['{', '}']).trim().is_empty() {
                "its body is empty"
            } else if doubted.contains(&body) {
                "its only edits are in a wider set; `--mutators all` tries them"
            } else {
                "no selected mutator has an edit for it"
            };
            found.push(entry(path, body, reason.to_owned(), false));
        }
        found.sort_by_key(|it| *it.lines.start());
        found
    }

    /// An edit of a nested function counts for that one alone.
    fn bodies_that_hold(&self, edits: impl Iterator<Item = Span>) -> HashSet<Span> {
        let bodies: Nest<Span> = self.functions.iter().map(|it| (it.body, it.body)).collect();
        edits.filter_map(|edit| bodies.innermost(edit).copied()).collect()
    }
}
