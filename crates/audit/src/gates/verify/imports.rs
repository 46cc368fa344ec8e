//! Finds the imported names that have come to mean something else.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use redden_model::{Span, Token};

use super::change::Sources;
use super::compare::Side;
use super::names::Names;
use crate::source::code::{File, Files};

const DEFINING: [&str; 10] =
    ["class", "const", "def", "enum", "fn", "function", "static", "struct", "type", "union"];

/// One imported name.
pub(super) struct Binding {
    scope: String,
    pub(super) name: String,
    /// It is a glob, or a trait that is imported as `_`.
    is_unnamed: bool,
    /// Equal for two that import the same thing.
    source: String,
    /// A statement for it alone. A script's has none.
    pub(super) code: Option<String>,
    pub(super) statement: Span,
    is_public: bool,
}

/// By file, less those of test code.
pub(super) type Bindings<'a> = BTreeMap<&'a Utf8Path, Vec<Binding>>;

pub(super) struct ChangedImport<'a> {
    pub(super) file: &'a Utf8Path,
    pub(super) name: &'a str,
    /// The statement that imports it now, and one that imports as before.
    pub(super) undo: Option<(Span, String)>,
    /// It was imported before, and still is.
    pub(super) is_replaced: bool,
    pub(super) is_added: bool,
    is_public: bool,
}

impl ChangedImport<'_> {
    /// Whether code in that file may get the name from this import.
    pub(super) fn reaches(&self, file: &Utf8Path, text: &str) -> bool {
        let inherits = self.is_replaced && (self.is_public || text.contains("super::*"));
        self.file == file || inherits && text.contains(self.name)
    }

    /// The tokens of an item that stand for it.
    pub(super) fn uses<'t>(&self, side: Side<'t>) -> Vec<&'t Token> {
        let tokens = side.tokens(side.item.span);
        let is_use = |&(at, token): &(usize, &Token)| {
            let before = at.checked_sub(1).map_or("", |it| &tokens[it].text);
            let is_member =
                before == "." || at > 1 && tokens[at - 2].text == ":_" && !self.is_public;
            token.text == self.name && !token.is_local && !is_member && !DEFINING.contains(&before)
        };
        tokens.iter().enumerate().filter(is_use).map(|it| it.1).collect()
    }
}

pub(super) fn bindings<'a>(names: &Names<'a>, files: &Files<'a>) -> Bindings<'a> {
    let of_file = |file: &File<'a>| match names.project.sources.get(file.path) {
        Some(source) if source.role == redden_project::Role::Test => Vec::new(),
        Some(source) => {
            let all =
                redden_syntax::on_big_stack(|| redden_syntax::imports(file.text, source.edition));
            let own = all.into_iter().filter(|it| !source.outline.is_test_only(it.statement));
            own.map(of_rust).collect()
        }
        None => names.scripts.imports(file.path).iter().flat_map(of_script).collect(),
    };
    files.values().map(|file| (file.path, of_file(file))).collect()
}

/// The standard library has each item of `core` and `alloc` under the same path.
pub(super) fn by_std(path: &str) -> String {
    let inside = path.strip_prefix("core::").or(path.strip_prefix("alloc::"));
    inside.map_or(path.into(), |rest| format!("std::{rest}"))
}

fn of_rust(import: redden_syntax::Import) -> Binding {
    let path = by_std(import.path.trim_start_matches("::"));
    let is_unnamed = ["*", "_"].contains(&&*import.name);
    Binding {
        // A glob or a trait with no name is told from others by its path.
        name: if is_unnamed { path.clone() } else { import.name },
        is_unnamed,
        source: format!("{}{path}", import.conditions),
        scope: import.scope,
        code: Some(import.code),
        statement: import.statement,
        is_public: import.is_public,
    }
}

fn of_script(import: &redden_scripts::Import) -> Vec<Binding> {
    let binding = |taken: &redden_scripts::ImportedName| {
        let is_unnamed = taken.name == "*";
        Binding {
            scope: String::new(),
            name: if is_unnamed { format!("{}*", import.module) } else { taken.name.clone() },
            is_unnamed,
            source: format!("{} {} {:?}", import.module, import.manner, taken.member),
            code: None,
            statement: import.statement,
            is_public: true,
        }
    };
    import.names.iter().map(binding).collect()
}

/// An import that only follows an item to another file or module is no change.
pub(super) fn changed<'a>(revisions: &'a Sources<'a>) -> Vec<ChangedImport<'a>> {
    let mut all = Vec::new();
    for (&old_file, before) in &revisions.old_imports {
        let file = revisions.old_names.file_now(old_file);
        let Some(now) = revisions.new_imports.get(file) else { continue };
        let sources = |all: &'a [Binding]| {
            let mut by_name = BTreeMap::<_, BTreeSet<&str>>::new();
            for it in all {
                by_name.entry((&*it.scope, &*it.name)).or_default().insert(&it.source);
            }
            by_name
        };
        let was = sources(before);
        let is = sources(now);
        for key @ &(scope, name) in BTreeSet::from_iter(was.keys().chain(is.keys())) {
            let is_its = |it: &&Binding| it.scope == scope && it.name == name;
            let is_unnamed = before.iter().chain(now).filter(is_its).any(|it| it.is_unnamed);
            let asked = (!is_unnamed).then_some(name);
            let meant = revisions.old_names.lookup(old_file, scope, asked);
            if was.get(key) == is.get(key)
                || meant == revisions.new_names.lookup(file, scope, asked)
            {
                continue;
            }
            let own = now.iter().find(is_its);
            let earlier = Vec::from_iter(before.iter().filter(is_its));
            let undo = own.and_then(|own| {
                let text = undone(own, now, &earlier, revisions.old_files[old_file].text, before)?;
                Some((own.statement, text))
            });
            all.push(ChangedImport {
                is_replaced: own.is_some() && !earlier.is_empty(),
                is_added: earlier.is_empty(),
                is_public: own.is_some_and(|it| it.is_public),
                file,
                name,
                undo,
            });
        }
    }
    all
}

/// The statement of `own`, with that one name imported as it was.
fn undone(
    own: &Binding,
    now: &[Binding],
    earlier: &[&Binding],
    old_text: &str,
    before: &[Binding],
) -> Option<String> {
    let beside = |all: &'_ [Binding], statement: Span| {
        BTreeSet::from_iter(
            all.iter().filter(|it| it.statement == statement).map(|it| it.name.clone()),
        )
    };
    if own.code.is_none() {
        let old = earlier.first()?.statement;
        return (beside(before, old) == beside(now, own.statement))
            .then(|| old_text[old.range()].into());
    }
    let others = now.iter().filter(|it| it.statement == own.statement && it.name != own.name);
    let codes = others.chain(earlier.iter().copied()).filter_map(|it| it.code.as_deref());
    Some(Vec::from_iter(codes).join(" "))
}
