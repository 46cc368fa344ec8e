//! Which tests cite an id, and which code is tied to it.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use redden_model::{Item, ItemKind, Mutant, Span};
use redden_mutators::Guard;
use regex::Regex;

use super::definitions::{Definitions, mentioned};
use super::markdown::{Requirement, plain_hyphens};
use crate::source::code::{File, Files};
use crate::source::markers::{Marker, Markers};
use crate::source::symbol::is_named;

pub(super) type Citation<'a> = (&'a File<'a>, &'a Item);
/// By id, the test functions that cite it.
pub(super) type Citations<'a> = BTreeMap<String, Vec<Citation<'a>>>;
/// By id, the code that is tied to it.
pub(super) type Ties<'a> = BTreeMap<&'a str, Vec<Tie<'a>>>;

pub(super) fn family(id: &str) -> &str {
    id.split(|it: char| !it.is_alphabetic()).next().unwrap_or(id)
}

/// An id counts only if the spec has others of its family, so that `SHA-256` in a comment is no
/// citation.
pub(super) fn citations<'a>(
    files: &'a Files<'a>,
    known: &BTreeSet<&str>,
    pattern: &Regex,
) -> Citations<'a> {
    let families: BTreeSet<_> = known.iter().map(|id| family(id)).collect();
    let squeezed = |text: &str| text.replace(|it: char| !it.is_alphanumeric(), "").to_uppercase();
    let by_letters: BTreeMap<_, _> = known.iter().map(|&id| (squeezed(id), id)).collect();
    let mut citations = BTreeMap::<_, Vec<_>>::new();
    for file in files.values() {
        for item in file.anatomy.items.iter().filter(|item| item.kind == ItemKind::Test) {
            // A script's test has a title, which is prose like its comments.
            let title = item.path.contains([' ', '-']).then_some(item.path.as_str());
            let comments =
                plain_hyphens(&Vec::from_iter(file.comments_of(item).chain(title)).join("\n"));
            let mut ids = BTreeSet::new();
            for text in [comments.to_uppercase(), comments] {
                ids.extend(pattern.find_iter(&text).map(|id| id.as_str().to_owned()));
            }
            // In a name, `inv_07` or `inv07` is some run of its words.
            let words: Vec<_> = item.path.split(['_', ':', '.']).collect();
            for start in 0..words.len() {
                let runs = (start + 1..=words.len().min(start + 5))
                    .rev()
                    .map(|end| words[start..end].join("-").to_uppercase());
                let whole =
                    |run: &String| pattern.find(run).is_some_and(|id| id.len() == run.len());
                let of_spec = runs
                    .clone()
                    .find_map(|run| by_letters.get(&squeezed(&run)).map(|&id| id.to_owned()));
                ids.extend(of_spec.or_else(|| {
                    runs.rev().find(whole).filter(|run| run.matches('-').count() == 1)
                }));
            }
            ids.retain(|id| families.contains(family(id)));
            for id in ids {
                citations.entry(id).or_default().push((file, item));
            }
        }
    }
    citations
}

#[derive(Clone)]
pub(super) enum Tie<'a> {
    Marker(&'a Marker),
    /// A guard that produces what the requirement names.
    Guard(&'a Guard),
    /// A function that it names, or a statement that uses what it names.
    Code(&'a File<'a>, Span),
}

impl Tie<'_> {
    pub(super) fn place(&self) -> String {
        match self {
            Self::Marker(marker) => marker.location.clone(),
            Self::Guard(guard) => crate::wording::place(&guard.deletion),
            Self::Code(file, span) => file.place(span.start),
        }
    }

    pub(super) fn holds(&self, mutant: &Mutant) -> bool {
        self.covers(&mutant.file, mutant.span)
    }

    pub(super) fn covers(&self, path: &Utf8Path, code: Span) -> bool {
        let within = |file: &Utf8Path, span: Span| path == file && span.contains(code);
        match self {
            Self::Marker(marker) => marker.covers(path, code),
            Self::Guard(guard) => within(&guard.deletion.file, guard.deletion.span),
            Self::Code(file, span) => within(file.path, *span),
        }
    }
}

/// An id has its own ties, and those of every id that it mentions.
pub(super) fn ties<'a>(
    definitions: &'a Definitions,
    files: &'a Files<'a>,
    markers: &'a Markers,
    guards: &'a [Guard],
) -> Ties<'a> {
    let mut own = Ties::new();
    for (id, all) in definitions {
        let ties = all.iter().flat_map(|(it, _)| own_ties(it, files, markers, guards));
        own.insert(id, ties.collect());
    }
    let ties_of = |id| mentioned(definitions, id).into_iter().flat_map(|id| own[id].clone());
    own.keys().map(|&id| (id, ties_of(id).collect())).collect()
}

/// What a requirement itself ties, without the ids that it mentions.
fn own_ties<'a>(
    requirement: &Requirement,
    files: &'a Files<'a>,
    markers: &'a Markers,
    guards: &'a [Guard],
) -> Vec<Tie<'a>> {
    let mut ties = Vec::from_iter(
        markers.all.iter().filter(|it| it.id.as_ref() == Some(&requirement.id)).map(Tie::Marker),
    );
    for code in &requirement.code_spans {
        let symbol = code.split(['(', '{']).next().unwrap_or(code).trim();
        let name = symbol.rsplit("::").next().unwrap_or(symbol);
        let is_name =
            name.starts_with(char::is_uppercase) && !["Ok", "Err", "Some", "None"].contains(&name);
        for file in files.values().filter(|file| !name.is_empty() && file.text.contains(name)) {
            for item in file.code() {
                if item.kind == ItemKind::Function && is_named(&item.path, symbol) {
                    ties.push(Tie::Code(file, item.span));
                }
                for token in file
                    .anatomy
                    .tokens_in(item.body)
                    .iter()
                    .filter(|token| is_name && token.text == name)
                {
                    let produces = |guard: &&Guard| {
                        guard.deletion.file == file.path && guard.deletion.span.contains(token.span)
                    };
                    let statement =
                        || file.anatomy.statement_at(token.span).map(|span| Tie::Code(file, span));
                    ties.extend(guards.iter().rfind(produces).map(Tie::Guard).or_else(statement));
                }
            }
        }
    }
    ties
}
