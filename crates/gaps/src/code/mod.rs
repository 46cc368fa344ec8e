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
    /// Empty if the text does not parse. A report does not say which edition it is of, and what
    /// reads the 2018 edition reads the later ones too.
    pub(crate) fn of(text: &str) -> Self {
        let Ok(file) = parse(text, Edition::E2018).or_else(|_| parse(text, Edition::E2015)) else {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_of_any_edition_is_read() {
        let of_2015 = "fn f() { let async = 1; }";
        let of_2018 = "async fn f(g: &Fn(u8)) { let a = 1; }";
        let of_2024 = "fn f() { let a = async || 1; }";
        for text in [of_2015, of_2018, of_2024] {
            assert!(!Code::of(text).locals.is_empty(), "{text}");
        }
    }
}
