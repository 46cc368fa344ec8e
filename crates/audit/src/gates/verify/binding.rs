//! Finds the code whose tokens are as they were, and whose names now stand for something else.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use redden_model::{Item, ItemKind, Span, Token};
use redden_project::Source;

use super::change::Sources;
use super::compare::{Pair, Side, compared_sides, plain_words, without_lints};
use super::imports::ChangedImport;
use super::lifetimes::with_elided_lifetimes;
use super::names::{Names, Reference, Targets};
use crate::source::code::File;
use crate::wording::some_of;

/// Some code, without the way by which its paths lead to what they name.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Bound {
    pub(super) words: Vec<String>,
    /// For each name in turn, what it stands for.
    pub(super) targets: Vec<Targets>,
}

impl Bound {
    pub(super) fn of(names: &Names<'_>, file: &File<'_>, tokens: &[&Token]) -> Self {
        // The name of a lint stands for no item.
        let tokens = &Vec::from_iter(without_lints(file, tokens))[..];
        let references = names.references(file, tokens);
        // Code that has imports or modules of its own may mean anything by a path.
        let has_own_names = tokens.iter().skip(1).any(|it| ["use", "mod"].contains(&&*it.text));
        let prefixes = if has_own_names {
            Vec::new()
        } else {
            Vec::from_iter(references.iter().filter_map(|it| it.prefix))
        };
        let mut kept = Vec::new();
        for &token in tokens {
            match prefixes.iter().find(|prefix| prefix.contains(token.span)) {
                // The last colon stays, to show that the name has a path.
                Some(prefix) if prefix.end != token.span.end => {}
                _ => kept.push(token.clone()),
            }
        }
        let targets = references.into_iter().map(|it| it.targets).collect();
        Self { words: plain_words(file, &kept), targets }
    }

    fn of_item(names: &Names<'_>, side: Side<'_>) -> Self {
        let mut tokens = Vec::from_iter(side.tokens(side.item.span));
        // The visibility is compared apart, and its keyword would be taken for a name.
        let has_visibility = !side.visibility().is_empty();
        let mut bound = Self::of(names, side.file, &tokens);
        if let Some(at) = tokens.iter().position(|it| has_visibility && it.text == "pub") {
            tokens.remove(at);
            bound.targets = Self::of(names, side.file, &tokens).targets;
        }
        bound
    }
}

/// What an item stands under: the heads of the impls, traits and classes round it, and its `cfg`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Context {
    heads: Vec<Bound>,
    condition: String,
}

impl Context {
    pub(super) fn of(names: &Names<'_>, file: &File<'_>, span: Span) -> Self {
        let is_around = |it: &&Item| {
            it.kind == ItemKind::Container && it.span.contains(span) && it.span != span
        };
        let is_rust = names.project.sources.contains_key(file.path);
        let mut heads = Vec::new();
        for container in file.anatomy.items.iter().filter(is_around) {
            let tokens = file.anatomy.tokens_in(container.span).iter();
            let is_in_head = |it: &&Token| {
                if is_rust { it.text != "{" } else { it.span.start < container.body.start }
            };
            let head = Vec::from_iter(tokens.take_while(is_in_head));
            // A module acts through its `cfg` and its names, which are compared apart.
            if !is_rust || head.iter().all(|it| it.text != "mod") {
                heads.push(Bound::of(names, file, &with_elided_lifetimes(&head)));
            }
        }
        let source = names.project.sources.get(file.path);
        let condition = source.and_then(|it| it.outline.condition_at(span));
        Self { heads, condition: format!("{condition:?}") }
    }
}

/// Corrects what the tokens alone have said of each pair. Gives the files in which some code means
/// something else though it reads the same, each with a sentence that says which.
pub(super) fn compare<'a>(
    sources: &'a Sources<'a>,
    pairs: &mut Vec<Pair<'a>>,
    imports: &[ChangedImport<'_>],
) -> BTreeMap<&'a Utf8Path, String> {
    join_types_with_other_paths(sources, pairs);
    let mut rebound = BTreeMap::new();
    for pair in pairs.iter_mut() {
        if let Some(why) = compare_pair(sources, pair, imports)
            && let Some(new) = pair.new.filter(|it| !it.item.is_test_code)
        {
            rebound.entry(new.file.path).or_insert(why);
        }
    }
    // A name can come to mean something else in a file that nobody has touched.
    for (path, new_file) in &sources.new_names.files {
        if sources.new_files.contains_key(path) {
            continue;
        }
        let Some(old_file) = sources.old_names.files.get(path) else { continue };
        for (old, new) in compared_sides(old_file).zip(compared_sides(new_file)) {
            let mut pair = Pair::of(old, new, false);
            if !new.item.is_test_code
                && let Some(why) = compare_pair(sources, &mut pair, imports)
            {
                rebound.entry(*path).or_insert(why);
            }
        }
    }
    rebound
}

/// A type is paired by its tokens, so one that names a renamed module has not found its old self.
fn join_types_with_other_paths<'a>(sources: &Sources<'a>, pairs: &mut Vec<Pair<'a>>) {
    let is_type = |side: &Side<'_>| side.item.kind == ItemKind::Other;
    let mut gone = BTreeMap::new();
    for (at, pair) in pairs.iter().enumerate().filter(|(_, pair)| pair.new.is_none()) {
        gone.extend(
            pair.old.filter(is_type).map(|old| (Bound::of_item(&sources.old_names, old), at)),
        );
    }
    for at in 0..pairs.len() {
        if let (None, Some(new)) = (pairs[at].old, pairs[at].new.filter(is_type))
            && let Some(earlier) = gone.remove(&Bound::of_item(&sources.new_names, new))
        {
            pairs[at].old = pairs[earlier].old.take();
        }
    }
    pairs.retain(|pair| pair.old.is_some() || pair.new.is_some());
}

/// Says how the item has changed, if its tokens do not show that.
fn compare_pair(
    sources: &Sources<'_>,
    pair: &mut Pair<'_>,
    imports: &[ChangedImport<'_>],
) -> Option<String> {
    let (old, new) = pair.old.zip(pair.new)?;
    let before = &sources.old_names;
    let now = &sources.new_names;
    // The names in a macro are looked up where it is called.
    if new.item.path.ends_with('!') {
        return None;
    }
    let subject = match new.item.path.as_str() {
        "" => "a type".to_owned(),
        path => format!("`{path}`"),
    };
    if pair.is_changed && Bound::of_item(before, old) == Bound::of_item(now, new) {
        pair.is_changed = may_visibility_matter(sources, old, new);
        if pair.is_changed && new.item.kind == ItemKind::Other {
            return Some(format!("{subject} has another visibility, and a glob may import it"));
        }
    }
    let has_moved = before.module_at(old.file.path, old.item.span)
        != now.module_at(new.file.path, new.item.span);
    pair.rebound = rebound_names(&references(before, old), &references(now, new));
    // A changed import is put back by itself, which tells more.
    pair.rebound.retain(|path| {
        let first = path.split([':', '!']).next().unwrap_or_default();
        let is_its =
            |it: &ChangedImport<'_>| it.name == first && it.reaches(new.file.path, new.file.text);
        old.file.path != new.file.path || !imports.iter().any(is_its)
    });
    if !pair.rebound.is_empty() {
        pair.is_changed = true;
        let names = some_of(pair.rebound.iter().map(|name| format!("`{name}`")), ", ");
        return Some(format!("in {subject}, {names} no longer stands for what it did"));
    }
    if pair.is_changed {
        return None;
    }
    if Context::of(before, old.file, old.item.span) != Context::of(now, new.file, new.item.span) {
        pair.is_changed = has_moved || old.item.path != new.item.path;
        return Some(format!("{subject} stands under another impl, class or cfg"));
    }
    if before.traits(old) != now.traits(new) {
        pair.is_changed = true;
        return Some(format!("{subject} calls a method for which other traits are now in scope"));
    }
    if has_moved && before.surroundings(old) != now.surroundings(new) {
        pair.is_changed = true;
        return Some(format!("{subject} has moved, and may depend on the module that it was in"));
    }
    None
}

/// Whether a name may stand for something else because the item's visibility differs.
fn may_visibility_matter(sources: &Sources<'_>, old: Side<'_>, new: Side<'_>) -> bool {
    let both = [old.visibility(), new.visibility()];
    if both[0] == both[1] {
        return false;
    }
    // A member that cannot be seen gives way to one of a trait, or to one behind `Deref`.
    if !Context::of(&sources.new_names, new.file, new.item.span).heads.is_empty() {
        return true;
    }
    // Globs are followed only within a crate, and only as far as an item is private or not.
    let is_followed = both.iter().any(String::is_empty) && both.iter().all(|it| it != "pub");
    let may_bring_it = |import: &redden_syntax::Import| {
        let is_of_std = ["std::", "core::"].iter().any(|it| import.path.starts_with(it));
        import.name == "*" && !is_of_std && import.path != "super::*"
    };
    let has_glob = |source: &Source| {
        redden_syntax::on_big_stack(|| redden_syntax::imports(&source.text, source.edition))
            .iter()
            .any(may_bring_it)
    };
    !is_followed && sources.project.sources.values().any(has_glob)
}

fn references(names: &Names<'_>, side: Side<'_>) -> Vec<Reference> {
    let mut tokens = Vec::from_iter(side.tokens(side.item.span));
    // A method's own name is none of its module's.
    if side.item.path.contains('.') {
        tokens.retain(|it| it.text != side.item.name() || it.span.start >= side.item.body.start);
    }
    names.references(side.file, &tokens)
}

/// The paths that both sides have, and that stand for different things in them.
fn rebound_names(before: &[Reference], now: &[Reference]) -> BTreeSet<String> {
    let before = BTreeMap::from_iter(before.iter().map(|it| (&it.path, &it.targets)));
    let differs = |it: &&Reference| before.get(&it.path).is_some_and(|was| **was != it.targets);
    now.iter().filter(differs).map(|it| it.path.clone()).collect()
}
