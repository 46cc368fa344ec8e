//! Finds the changes that are in no function or constant, and so have no mutants: a type, the head
//! of an impl or a class, an import that is there for its effect, the order of a script.

mod moved;
mod removed;
mod rust;
mod scripts;

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use redden_model::{Item, ItemKind, Span, Token};

use super::change::Sources;
use super::compare::Pair;
use crate::source::code::File;

/// How a file has changed outside its functions and constants. The later kind weighs more.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Remainder {
    /// All that was there still is, or went with the code that used it.
    Extended,
    /// Something that was there is different or gone. The sentence says what.
    Altered(String),
}

#[derive(Default)]
pub(super) struct Remainders<'a>(pub(super) BTreeMap<&'a Utf8Path, Remainder>);

impl<'a> Remainders<'a> {
    pub(super) fn of(sources: &'a Sources<'a>, pairs: &[Pair<'a>]) -> Self {
        let mut found = Self::default();
        rust::compare(sources, pairs, &mut found);
        scripts::compare(sources, pairs, &mut found);
        removed::compare(sources, pairs, &mut found);
        moved::compare(sources, pairs, &mut found);
        found
    }

    /// Of two alterations of a file, the first is kept.
    pub(super) fn add(&mut self, file: &'a Utf8Path, remainder: Remainder) {
        let known = self.0.entry(file).or_insert(Remainder::Extended);
        if *known == Remainder::Extended {
            *known = remainder;
        }
    }

    pub(super) fn alter(&mut self, file: &'a Utf8Path, what: &str) {
        self.add(file, Remainder::Altered(what.into()));
    }
}

/// A part of a file, in the order of its text.
enum Part<'f> {
    /// A function, a constant, a type or test code, with all that is in it.
    Item(&'f Item),
    Import(Span),
    /// Any other token, and the innermost impl, trait, class or module that it belongs to.
    Token(&'f Token, Option<&'f Item>),
}

fn parts<'f>(file: &'f File<'_>, imports: &BTreeSet<Span>) -> Vec<Part<'f>> {
    let mut parts = Vec::new();
    let mut items = file.anatomy.items.iter().peekable();
    let mut imports = imports.iter().peekable();
    let mut holders = Vec::<&Item>::new();
    let mut covered_up_to = 0;
    for token in &file.anatomy.tokens {
        let start = token.span.start;
        while let Some(item) = items.next_if(|item| item.span.start <= start) {
            if matches!(item.kind, ItemKind::Container | ItemKind::Link) && !item.is_test_code {
                holders.push(item);
            } else if item.span.start >= covered_up_to {
                parts.push(Part::Item(item));
                covered_up_to = item.span.end;
            }
        }
        while let Some(&import) = imports.next_if(|import| import.start <= start) {
            if import.start >= covered_up_to {
                parts.push(Part::Import(import));
                covered_up_to = import.end;
            }
        }
        holders.retain(|holder| start < holder.span.end);
        if start >= covered_up_to {
            parts.push(Part::Token(token, holders.last().copied()));
        }
    }
    parts
}

/// Whether `now` is `before`, with nothing but insertions. Each element must be a whole member or
/// statement, since an inserted token alters the one that it is in.
fn is_within<T: PartialEq>(before: &[T], now: &[T]) -> bool {
    let mut rest = now.iter();
    before.iter().all(|wanted| rest.any(|it| it == wanted))
}

/// How a word changes the depth of brackets.
fn nesting(word: &str) -> i32 {
    i32::from(["(", "[", "{"].contains(&word)) - i32::from([")", "]", "}"].contains(&word))
}
