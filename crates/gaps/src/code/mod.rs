//! What one Rust file holds, as plain data: its items, its branches and its statements.

mod branches;

use redden_model::Span;
use redden_syntax::{Edition, Item, Outline, parse};

pub(crate) use self::branches::{Branch, Local, Write};
use crate::nested::Nested;

#[derive(Default)]
pub(crate) struct Code {
    pub(crate) items: Nested<Item>,
    /// By their bodies.
    pub(crate) branches: Nested<Branch>,
    /// Statements, conditions, and the heads and bodies of arms.
    pub(crate) parts: Nested<Span>,
    pub(crate) writes: Nested<Write>,
    /// By position.
    pub(crate) locals: Vec<Local>,
}

impl Code {
    /// Empty if the text does not parse.
    pub(crate) fn of(text: &str, edition: Edition) -> Self {
        let Ok(file) = parse(text, edition) else {
            return Self::default();
        };
        let mut found = branches::Found::of(text, &file);
        found.locals.sort_by_key(|it| it.scope.start);
        Self {
            items: Nested::new(Outline::items_of(&file), |it| it.span),
            branches: Nested::new(found.branches, |it| it.body),
            parts: Nested::new(found.parts, |&it| it),
            writes: Nested::new(found.writes, |it| it.statement),
            locals: found.locals,
        }
    }
}
