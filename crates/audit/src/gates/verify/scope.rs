//! What a change puts at risk: the code to mutate, and the tests that may have got weaker.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use redden_model::{ItemKind, Mutant, Span, Token};

use super::compare::{Pair, Side};
use super::imports::ChangedImport;
use super::names::Names;
use crate::source::code::{Files, start_of};
use crate::source::markers::Markers;

/// The extensions and names of files that run, or that decide what does.
const CODE: &str = "bash bat c cc cjs cmake cpp cs cts cxx dart ex exs go gradle groovy h hpp hs \
    java js jsx kt lua m mjs mk mts nix php pl proto ps1 py r rb rs s scala sh sql svelte swift \
    tf ts tsx vue wat yaml yml zig zsh \
    cargo.toml dockerfile justfile makefile package.json pyproject.toml";
const PROSE: &str = "adoc asciidoc markdown md org rst";

/// A function or a constant of the working tree that the change touches.
pub(super) struct Touched<'a> {
    pub(super) side: Side<'a>,
    /// `None` for all of it.
    statements: Option<BTreeSet<Span>>,
    /// Its earlier self, if that differs.
    pub(super) old: Option<Side<'a>>,
    pub(super) is_new: bool,
    /// The names that its earlier self has too, and that now stand for something else.
    pub(super) rebound: BTreeSet<String>,
    /// It has changed, and names another item of its file that has, or is named by one.
    pub(super) is_entangled: bool,
    pub(super) through: Vec<Used<'a>>,
}

/// A changed constant, macro or import that some code uses.
pub(super) struct Used<'a> {
    pub(super) name: &'a str,
    pub(super) file: &'a Utf8Path,
    pub(super) span: Span,
    /// For an import, the edit that undoes its change.
    pub(super) undo: Option<(Span, String)>,
}

impl Used<'_> {
    pub(super) fn holds(&self, mutant: &Mutant) -> bool {
        let is_its = self.undo.as_ref().is_none_or(|it| it.1 == mutant.replacement);
        mutant.file == self.file && self.span.contains(mutant.span) && is_its
    }
}

impl Touched<'_> {
    pub(super) fn holds(&self, mutant: &Mutant) -> bool {
        mutant.file == self.side.file.path
            && !super::old_code::is_of_a_file(mutant)
            && self.side.file.anatomy.item_at(mutant.span) == Some(self.side.item)
    }

    pub(super) fn puts_at_risk(&self, mutant: &Mutant) -> bool {
        let ends =
            [start_of(mutant.span), Span::new(mutant.span.end.saturating_sub(1), mutant.span.end)];
        let is_changed = |statements: &BTreeSet<Span>| {
            let anatomy = &self.side.file.anatomy;
            ends.iter().any(|&end| {
                anatomy.statement_at(end).is_some_and(|statement| statements.contains(&statement))
            })
        };
        self.holds(mutant)
            && (mutant.replaces_body() || self.statements.as_ref().is_none_or(is_changed))
    }

    pub(super) fn uses(&self, value: &Touched<'_>) -> bool {
        let Side { file, item } = value.side;
        self.through.iter().any(|it| it.file == file.path && it.span == item.span)
    }

    /// Whether these mutants, between them, stand in each changed statement.
    pub(super) fn is_covered_by(&self, mutants: &[&Mutant]) -> bool {
        let anatomy = &self.side.file.anatomy;
        let covered = BTreeSet::from_iter(
            mutants.iter().filter_map(|it| anatomy.statement_at(start_of(it.span))),
        );
        self.statements.as_ref().is_some_and(|it| !it.is_empty() && it.is_subset(&covered))
    }
}

pub(super) fn changed_values<'a>(pairs: &[Pair<'a>]) -> Vec<Side<'a>> {
    let changed = pairs
        .iter()
        .filter(|pair| pair.is_changed && pair.old.is_some())
        .filter_map(|pair| pair.new);
    changed.filter(|side| side.item.kind == ItemKind::Value && side.item.is_code()).collect()
}

fn is_entangled(pair: &Pair<'_>, all: &[Pair<'_>]) -> bool {
    let names = |user: &Side<'_>, used: &Side<'_>| {
        let is_name = |it: &Token| !it.is_local && it.text == used.item.name();
        user.file.path == used.file.path && user.tokens(user.item.body).iter().any(is_name)
    };
    let has_moved_on = |it: &&Pair<'_>| {
        let is_renamed =
            it.old.zip(it.new).is_some_and(|(old, new)| old.item.name() != new.item.name());
        (it.is_changed || is_renamed) && !std::ptr::eq(*it, pair)
    };
    let others = all.iter().filter(has_moved_on).filter_map(|it| it.old);
    let mut others = others.filter(|it| it.item.kind == ItemKind::Function && it.item.is_code());
    pair.old.is_some_and(|own| others.any(|other| names(&own, &other) || names(&other, &own)))
}

/// `files` holds the changed files, and those that use a changed value or have a new invariant.
pub(super) fn touched<'a>(
    pairs: &[Pair<'a>],
    imports: &[ChangedImport<'a>],
    files: &'a Files<'a>,
    before: &Markers,
    now: &Markers,
) -> Vec<Touched<'a>> {
    let values = changed_values(pairs);
    let all_pairs = pairs;
    let pairs: BTreeMap<_, _> = pairs
        .iter()
        .filter_map(|pair| pair.new.map(|new| ((new.file.path, new.item.span), pair)))
        .collect();
    let touch = |side: Side<'a>| {
        let path = side.file.path;
        let span = side.item.span;
        let pair = pairs.get(&(path, span));
        let was = pair
            .map_or(Some(side), |pair| pair.old)
            .map(|old| before.invariants_on(old.file.path, old.item.span));
        let is_newly_marked = !now.invariants_on(path, span).is_subset(&was.unwrap_or_default());
        let changed = pair.filter(|pair| pair.is_changed);
        let mut statements = if is_newly_marked {
            None
        } else {
            changed.map_or(Some(BTreeSet::new()), |pair| pair.changed_statements())
        };
        let mut through = Vec::new();
        let mut note_uses = |used: Used<'a>, tokens: Vec<&Token>| {
            through.extend(tokens.first().map(|_| used));
            if let Some(statements) = &mut statements {
                statements
                    .extend(tokens.iter().filter_map(|it| side.file.anatomy.statement_at(it.span)));
            }
        };
        let is_outside = |it: &&Side<'_>| !span.contains(it.item.span) || it.file.path != path;
        for &Side { file, item } in values.iter().filter(is_outside) {
            let name = item.name().trim_end_matches('!');
            let used = Used { name: &item.path, file: file.path, span: item.span, undo: None };
            note_uses(used, side.tokens(span).iter().filter(|it| it.text == name).collect());
        }
        // An import that comes or goes with a change of the item is part of that change.
        let relevant = imports.iter().filter(|it| it.is_replaced || changed.is_none());
        // The names of an item from another file have been compared with those that it had there.
        let has_stayed = pair.and_then(|it| it.old).is_none_or(|old| old.file.path == path);
        for import in relevant.filter(|it| has_stayed && it.reaches(path, side.file.text)) {
            let undo = import.undo.clone();
            let file = import.file;
            let span = undo.as_ref().map_or(Span::new(0, 0), |it| it.0);
            note_uses(Used { name: import.name, file, span, undo }, import.uses(side));
        }
        let is_touched = changed.is_some() || is_newly_marked || !through.is_empty();
        is_touched.then(|| Touched {
            side,
            statements,
            old: changed.and_then(|pair| pair.old),
            is_entangled: changed.is_some_and(|pair| is_entangled(pair, all_pairs)),
            is_new: changed.is_some_and(|pair| pair.old.is_none()),
            rebound: changed.map(|pair| pair.rebound.clone()).unwrap_or_default(),
            through,
        })
    };
    files
        .values()
        .flat_map(|file| file.code().map(move |item| Side { file, item }))
        .filter_map(touch)
        .collect()
}

/// The tests that may now kill less than they did.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Weakened {
    None,
    /// Parts of their names.
    Named(BTreeSet<String>),
    /// A helper, a fixture or a manifest has changed.
    Any,
}

/// `edited` gives the files that were there before, and have changed or gone.
pub(super) fn weakened<'f>(
    pairs: &[Pair<'_>],
    old: &Files<'_>,
    new: &Files<'_>,
    mut edited: impl Iterator<Item = &'f Utf8Path>,
    old_names: &Names<'_>,
) -> Weakened {
    let base = old_names.project;
    let mut names = BTreeSet::new();
    for Side { item, file } in
        pairs.iter().filter(|pair| pair.is_changed).filter_map(|pair| pair.old)
    {
        match item.kind {
            _ if !item.is_test_code
                || ["examples", "benches"]
                    .iter()
                    .any(|it| file.path.iter().any(|part| part == *it)) => {}
            ItemKind::Test if !item.name().starts_with('$') => {
                _ = names.insert(item.name().to_owned())
            }
            _ => return Weakened::Any,
        }
    }
    let kept: BTreeSet<_> = new.values().flat_map(doc_examples).collect();
    for file in old.values().filter(|file| doc_examples(file).iter().any(|it| !kept.contains(it))) {
        // Only cargo can be asked for the examples of one file.
        if file.path.extension() != Some("rs") {
            return Weakened::Any;
        }
        names.insert(file.path.to_string());
    }
    // A module of tests can be switched off, or dropped, by a line that is no item of its own.
    let heads = |files: &Files<'_>| {
        let modules =
            files.values().flat_map(|file| file.anatomy.items.iter().map(move |item| (file, item)));
        let modules = modules.filter(|(_, item)| {
            item.is_test_code && matches!(item.kind, ItemKind::Container | ItemKind::Link)
        });
        BTreeSet::from_iter(modules.map(|(file, item)| {
            let tokens =
                file.anatomy.tokens_in(item.span).iter().take_while(|token| token.text != "{");
            (
                old_names.file_now(file.path).to_string(),
                Vec::from_iter(tokens.map(|token| token.text.clone())),
            )
        }))
    };
    let is_input = |file: &Utf8Path| {
        let is_named = || {
            base.suites
                .iter()
                .any(|suite| suite.command.iter().any(|word| word.ends_with(file.as_str())))
                || {
                    base.sources
                        .values()
                        .any(|source| source.text.contains(file.file_name().unwrap_or_default()))
                }
        };
        let is_data =
            ["test", "fixture", "snapshot", "data"].iter().any(|word| file.as_str().contains(word))
                || redden_project::is_test_file(file);
        base.text_of(file).is_none()
            && (file.ends_with("Cargo.toml") || is_data && !has_kind(file, PROSE) || is_named())
    };
    if edited.any(is_input) || !heads(old).is_subset(&heads(new)) {
        Weakened::Any
    } else if names.is_empty() {
        Weakened::None
    } else {
        Weakened::Named(names)
    }
}

/// The examples in a file's comments that a test tool may run.
fn doc_examples(file: &crate::source::code::File<'_>) -> Vec<String> {
    let comments = file.anatomy.comments.iter().map(|comment| &file.text[comment.range()]);
    if file.path.extension() != Some("rs") {
        let doctests = comments.filter(|it| !it.starts_with('#') && it.contains(">>> "));
        return doctests.map(|it| Vec::from_iter(it.lines().map(str::trim)).join("\n")).collect();
    }
    let mut markdown = String::new();
    for line in comments.filter(|it| !it.starts_with("// ")).flat_map(str::lines) {
        let text = line.trim_start().trim_start_matches(['/', '!', '*']);
        markdown += text.strip_prefix(' ').unwrap_or(text);
        markdown += "\n";
    }
    let mut examples = Vec::new();
    let mut open = None;
    for event in Parser::new(&markdown) {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => open = Some(format!("{kind:?}")),
            Event::Text(code) if let Some(example) = &mut open => {
                example.extend(code.lines().flat_map(|line| [line.trim(), "\n"]));
            }
            Event::End(TagEnd::CodeBlock) => examples.extend(open.take()),
            _ => {}
        }
    }
    examples
}

fn has_kind(file: &Utf8Path, kinds: &str) -> bool {
    let own = [file.extension(), file.file_name()].map(|it| it.unwrap_or_default().to_lowercase());
    kinds.split_whitespace().any(|kind| own.iter().any(|it| it == kind))
}

pub(super) fn is_code(file: &Utf8Path, bytes: &[u8]) -> bool {
    has_kind(file, CODE) || bytes.starts_with(b"#!")
}
