//! The edits that put old code back, with all that it needs to compile.

use std::collections::BTreeSet;

use camino::Utf8Path;
use redden_model::{ItemKind, Mutant, Span};
use redden_mutators::CustomEdit;

use super::change::Change;
use super::compare::{Pair, Side};
use super::scope::Touched;
use crate::source::code::File;

/// What an edit puts back.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OldCode {
    Body,
    Item,
    Import,
    File,
}

impl OldCode {
    /// A whole file has a mutator of its own, by which its entry is known once it is judged.
    fn mutator(self) -> &'static str {
        if self == Self::File { "old-file" } else { "old-body" }
    }
}

fn edit(span: Span, replacement: String, what: OldCode) -> CustomEdit {
    let noun = match what {
        OldCode::Body => "body",
        OldCode::Item => "item",
        OldCode::Import => "import",
        OldCode::File => "file",
    };
    let description = Some(format!("put the old {noun} back"));
    CustomEdit { mutator: what.mutator().into(), span, replacement, description }
}

pub(super) fn of_imports(change: &Change<'_>, file: &Utf8Path) -> Vec<CustomEdit> {
    let used = change.touched.iter().flat_map(|it| &it.through).filter(|it| it.file == file);
    let undoings = BTreeSet::from_iter(used.filter_map(|it| it.undo.clone()));
    undoings.into_iter().map(|(span, text)| edit(span, text, OldCode::Import)).collect()
}

/// All of a file's old code with its new tests, where an item put back alone would not show the
/// change: its items depend on each other, or something has changed that is no function.
pub(super) fn of_file(change: &Change<'_>, path: &Utf8Path) -> Option<CustomEdit> {
    let old = change.sources.old_files.get(path)?;
    let new = change.sources.new_files.get(path)?;
    let is_needed = change.beyond_functions.contains_key(path)
        || change.touched.iter().any(|it| it.side.file.path == path && it.is_entangled);
    let tests = |file: &File<'_>| {
        let mut outermost = Vec::new();
        let mut end = 0;
        for item in &file.anatomy.items {
            outermost.extend((item.span.start >= end && item.is_test_code).then_some(item.span));
            end = end.max(item.span.end);
        }
        outermost
    };
    let mut text = old.text.to_owned();
    for span in tests(old).into_iter().rev() {
        text.replace_range(span.range(), "");
    }
    // A script's tests may have to stand before its last statement.
    let is_rust = path.extension() == Some("rs");
    let kept = tests(new);
    text.extend(kept.iter().flat_map(|it| ["\n", &new.text[it.range()], "\n"]));
    (is_needed && (is_rust || kept.is_empty()))
        .then(|| edit(Span::new(0, new.text.len()), text, OldCode::File))
}

pub(super) fn is_of_a_file(mutant: &Mutant) -> bool {
    mutant.mutator == OldCode::File.mutator()
}

pub(super) fn is_old_code(mutant: &Mutant) -> bool {
    is_of_a_file(mutant) || mutant.mutator == OldCode::Body.mutator()
}

/// The body, which a switch can hold, and the whole item if its head differs too.
pub(super) fn of_item(change: &Change<'_>, touched: &Touched<'_>) -> Vec<CustomEdit> {
    let (Some(old), new) = (touched.old, touched.side) else { return Vec::new() };
    let text = |side: Side<'_>, span: Span| side.file.text[span.range()].to_owned();
    let is_rust = new.file.path.extension() == Some("rs");
    let has_same_names = old.parameters() == new.parameters();
    // Only Rust gets a statement that renames the parameters.
    let has_same_head = old.signature() == new.signature() && (is_rust || has_same_names);
    let body = |renames: bool| {
        let mut body = text(old, old.item.body);
        if is_rust && old.item.kind == ItemKind::Function && body.starts_with('{') {
            let names = if renames { old_parameters(old, new) } else { String::new() };
            body.insert_str(1, &(names + &what_is_gone(change, old, touched)));
        }
        body
    };
    let mut edits = Vec::new();
    // The whole item may not fit its callers, and then the body alone tells something.
    let may_fit =
        is_rust && has_same_names && old.meaning(old.item.body) != new.meaning(new.item.body);
    if has_same_head || may_fit {
        let body = Some(body(has_same_head)).filter(|it| *it != text(new, new.item.body));
        edits.extend(body.map(|it| edit(new.item.body, it, OldCode::Body)));
    }
    if !has_same_head || edits.is_empty() {
        let head = text(old, Span::new(old.item.span.start, old.item.body.start));
        let tail = text(old, Span::new(old.item.body.end, old.item.span.end));
        let item = Some(head + &body(false) + &tail).filter(|it| *it != text(new, new.item.span));
        edits.extend(item.map(|it| edit(new.item.span, it, OldCode::Item)));
    }
    edits
}

/// A statement that gives each parameter the name that the one in its place used to have.
fn old_parameters(old: Side<'_>, new: Side<'_>) -> String {
    let renamed =
        old.parameters().into_iter().zip(new.parameters()).filter(|(old, new)| old != new);
    let (before, now): (String, String) =
        renamed.map(|(old, new)| (format!("mut {old},"), format!("{new},"))).unzip();
    if before.is_empty() { before } else { format!(" let ({before}) = ({now});") }
}

/// The imports, free functions and constants that the old body names, and that the change has
/// removed or put something else in the place of.
fn what_is_gone(change: &Change<'_>, old: Side<'_>, touched: &Touched<'_>) -> String {
    let new = touched.side;

    let is_hidden =
        |pair: &Pair<'_>| pair.old.is_some_and(|it| touched.rebound.contains(&it.item.path));
    let removed = change.pairs.iter().filter(|it| it.new.is_none() || is_hidden(it));
    let removed = removed.filter_map(|it| it.old);
    let mut removed = Vec::from_iter(removed.filter(|it| {
        let is_free = !it.item.path.contains("::") && !old.item.span.contains(it.item.span);
        it.item.is_code() && it.file.path == old.file.path && is_free
    }));
    let mut named = BTreeSet::from_iter(old.words());
    let mut code = String::new();
    while let Some(at) =
        removed.iter().position(|it| named.contains(it.item.name().trim_end_matches('!')))
    {
        let helper = removed.swap_remove(at);
        named.extend(helper.words());
        code += &format!("\n{}\n", &helper.file.text[helper.item.span.range()]);
    }
    let sources = change.sources;
    let now = sources.new_imports.get(new.file.path).map_or(&[][..], Vec::as_slice);
    for import in sources.old_imports.get(old.file.path).into_iter().flatten() {
        let is_gone = now.iter().all(|it| it.name != import.name);
        let is_defined = new.file.anatomy.items.iter().any(|it| it.path == import.name);
        let is_needed = is_gone && !is_defined || touched.rebound.contains(&import.name);
        if is_needed
            && let Some(statement) = &import.code
            && named.contains(&*import.name)
        {
            code += &format!(" {}", statement.trim_start_matches("pub "));
        }
    }
    code
}
