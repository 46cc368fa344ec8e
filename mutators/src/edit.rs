//! What a mutator is, and what it proposes.

use redden_model::Span;

use crate::site::Site;
use crate::tokens::brief;

pub(crate) struct Mutator {
    pub name: &'static str,
    pub set: Set,
    pub summary: &'static str,
    /// Code, and every mutant of it.
    pub example: (&'static str, &'static [&'static str]),
    /// The test that would kill its mutants.
    pub advice: &'static str,
    pub propose: fn(&Site<'_>) -> Vec<Edit>,
}

/// The smallest set that holds a mutator. Each set holds the mutators of those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Set {
    Classic,
    Default,
    All,
}

impl Set {
    pub(crate) const NAMES: [(&str, Set); 3] =
        [("classic", Set::Classic), ("default", Set::Default), ("all", Set::All)];
}

#[derive(Debug, Clone)]
pub(crate) struct Edit {
    pub span: Span,
    pub replacement: String,
    /// The middle of the mutant's name.
    pub description: String,
    /// The syntax suggests that it is equivalent or ill-typed, so only `classic` and `all` want it.
    pub doubtful: bool,
}

impl Edit {
    /// In a description, the name of the enclosing function.
    pub(crate) const FUNCTION: &str = "\0";

    pub(crate) fn replace(text: &str, span: Span, replacement: impl Into<String>) -> Self {
        let replacement = replacement.into();
        let original = brief(&text[span.range()]);
        let description = match replacement.trim() {
            "" => format!("delete {original}"),
            new => format!("replace {original} with {}", brief(new)),
        };
        Self { span, replacement, description, doubtful: false }
    }

    pub(crate) fn described(self, description: impl Into<String>) -> Self {
        let description = description.into();
        Self { description, ..self }
    }

    pub(crate) fn doubtful_if(self, doubtful: bool) -> Self {
        Self { doubtful, ..self }
    }
}
