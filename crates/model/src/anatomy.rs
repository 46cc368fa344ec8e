//! A file of any language, as the gates compare it: tokens, statements, items and comments.

use crate::Span;

/// Every list is sorted by start, and an outer span comes before those inside it.
#[derive(Debug, Clone, Default)]
pub struct Anatomy {
    /// Without comments, and without what a formatter adds or removes.
    pub tokens: Vec<Token>,
    /// Statements, and the arms of a `match`.
    pub statements: Vec<Span>,
    /// Expressions that have parts.
    pub expressions: Vec<Span>,
    pub items: Vec<Item>,
    pub comments: Vec<Span>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Token {
    pub span: Span,
    pub text: String,
    /// It names a parameter or a local variable.
    pub is_local: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    pub kind: ItemKind,
    /// As in a mutant's name, such as `Show::confirm`.
    pub path: String,
    pub span: Span,
    /// What can be put back from another revision: a function's block, or a constant's value.
    pub body: Span,
    /// It is a test, or is compiled only for tests.
    pub is_test_code: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    Test,
    /// A constant, a static or a macro: code that is used by its name.
    Value,
    /// An impl, a trait, a class or an inline module.
    Container,
    /// A module that is in another file.
    Link,
    /// A type, or anything else that has a meaning and no behaviour to mutate.
    Other,
}

impl Item {
    pub fn name(&self) -> &str {
        self.path.rsplit([':', '.']).next().unwrap_or_default()
    }

    /// It can have mutants.
    pub fn is_code(&self) -> bool {
        matches!(self.kind, ItemKind::Function | ItemKind::Value) && !self.is_test_code
    }
}

impl Anatomy {
    pub fn tokens_in(&self, span: Span) -> &[Token] {
        let from = self.tokens.partition_point(|token| token.span.end <= span.start);
        let to = self.tokens.partition_point(|token| token.span.start < span.end);
        &self.tokens[from..to.max(from)]
    }

    pub fn statements_in(&self, span: Span) -> &[Span] {
        let from = self.statements.partition_point(|it| it.start < span.start);
        &self.statements[from..self.statements.partition_point(|it| it.start < span.end)]
    }

    /// The innermost function, test or value that holds `span`.
    pub fn item_at(&self, span: Span) -> Option<&Item> {
        let begun = &self.items[..self.items.partition_point(|item| item.span.start <= span.start)];
        let is_holder = |item: &&Item| {
            matches!(item.kind, ItemKind::Function | ItemKind::Test | ItemKind::Value)
        };
        begun.iter().rev().filter(is_holder).find(|item| item.span.contains(span))
    }

    /// The innermost statement that holds `span`.
    pub fn statement_at(&self, span: Span) -> Option<Span> {
        innermost(&self.statements, span)
    }

    /// The innermost expression or statement that holds `span`.
    pub fn part_at(&self, span: Span) -> Option<Span> {
        let both = [innermost(&self.expressions, span), self.statement_at(span)];
        both.into_iter().flatten().min_by_key(|part| part.range().len())
    }
}

fn innermost(spans: &[Span], inner: Span) -> Option<Span> {
    let begun = spans.partition_point(|span| span.start <= inner.start);
    spans[..begun].iter().rfind(|span| span.contains(inner)).copied()
}
