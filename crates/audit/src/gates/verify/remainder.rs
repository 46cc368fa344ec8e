//! Finds the changes that are in no function, constant or type: the head of an impl, a class or a
//! module, an associated type, an attribute of a whole file.

use std::collections::BTreeSet;

use camino::Utf8Path;
use redden_model::{ItemKind, Span};

use super::compare::without_lints;
use super::imports::Bindings;
use crate::source::code::{File, Files};

/// The files that have gained such a clause, or lost an attribute of their own. One that has only
/// moved between files does not count.
pub(super) fn changed_files<'a>(
    (old, old_imports): (&Files<'_>, &Bindings<'_>),
    (new, new_imports): (&Files<'a>, &Bindings<'_>),
) -> BTreeSet<&'a Utf8Path> {
    let before = BTreeSet::from_iter(old.values().flat_map(|it| clauses(it, old_imports)));
    let differs = |file: &&File<'a>| {
        let now = clauses(file, new_imports);
        let mut own = old.get(file.path).into_iter().flat_map(|it| clauses(it, old_imports));
        own.any(|it| it.starts_with("# !") && !now.contains(&it)) || !now.is_subset(&before)
    };
    new.values().filter(differs).map(|it| it.path).collect()
}

fn clauses(file: &File<'_>, imports: &Bindings<'_>) -> BTreeSet<String> {
    let items = file.anatomy.items.iter();
    let compared = items
        .filter(|it| it.is_test_code || !matches!(it.kind, ItemKind::Container | ItemKind::Link));
    let statements = imports.get(file.path).into_iter().flatten().map(|it| it.statement);
    let mut covered = Vec::from_iter(compared.map(|it| it.span).chain(statements));
    covered.sort();
    let (mut covered, mut reach) = (covered.into_iter().peekable(), 0);
    let (mut clauses, mut words) = (BTreeSet::new(), Vec::new());
    for token in without_lints(&file.anatomy.tokens) {
        while let Some(Span { end, .. }) = covered.next_if(|it| it.start <= token.span.start) {
            reach = reach.max(end);
        }
        let (word, is_inside) = (token.text.as_str(), token.span.start < reach);
        let is_break = is_inside || [";", "{", "}", "end of block"].contains(&word);
        words.extend((!is_break).then_some(word));
        if is_break || word == "]" && words.starts_with(&["#", "!"]) {
            clauses.extend(has_effect(&words).then(|| words.join(" ")));
            words.clear();
        }
    }
    clauses
}

/// A plain module or inherent impl only holds items, and those are compared themselves.
fn has_effect(words: &[&str]) -> bool {
    let is_plain = |first: &str| ["mod", "impl"].contains(&first) && !words.contains(&"for");
    let first = words.iter().find(|it| !["pub", "(", "crate", "super", ")"].contains(it));
    first.is_some_and(|it| !is_plain(it)) && !words.contains(&"use")
}
