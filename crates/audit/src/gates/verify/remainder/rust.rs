//! Compares what Rust files hold besides their items: the heads of impls, traits and modules,
//! associated types, attributes of a whole file, and the order of macros.

use std::collections::{BTreeMap, HashMap};

use camino::Utf8Path;
use redden_model::{Item, ItemKind, Span, Token};

use super::{Part, Remainder, Remainders, is_within, nesting, parts};
use crate::gates::verify::binding::{Bound, Context};
use crate::gates::verify::change::Sources;
use crate::gates::verify::compare::{Pair, Side};
use crate::gates::verify::lifetimes::with_elided_lifetimes;
use crate::gates::verify::names::Names;
use crate::source::code::File;

/// The tokens that an impl, a trait, a module or a file has of its own. It may move to another file.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Frame {
    own: Bound,
    context: Context,
}

pub(super) fn compare<'a>(
    sources: &'a Sources<'a>,
    pairs: &[Pair<'a>],
    found: &mut Remainders<'a>,
) {
    let mut lost = frames(&sources.old_names);
    let mut gained = Vec::new();
    for (frame, mut files) in frames(&sources.new_names) {
        let mut earlier = lost.remove(&frame).unwrap_or_default();
        files.retain(|file| {
            let stayed = earlier.iter().position(|it| it == file);
            stayed.map(|at| earlier.remove(at)).is_none()
        });
        let moved = files.len().min(earlier.len());
        gained.extend(files.drain(moved..).map(|file| (file, frame.own.words.clone())));
        lost.insert(frame, earlier.split_off(moved));
    }
    for (frame, files) in &lost {
        for &file in files {
            let words = &frame.own.words;
            let has_grown = |(place, now): &(&Utf8Path, Vec<String>)| {
                *place == file
                    && now.len() > words.len()
                    && is_within(&members(words), &members(now))
            };
            // With a whole file go its own types, and their impls no longer matter.
            let is_of_what_stays = || {
                let mut named = frame.own.targets.iter().flatten();
                words.iter().any(|word| word == "for") && named.all(|it| sources.new_names.has(it))
            };
            let matters = sources.project.sources.contains_key(file) || is_of_what_stays();
            if matters && !gained.iter().any(has_grown) {
                found.alter(file, "an impl, a trait or an attribute is different or gone");
            }
        }
    }
    for (file, words) in gained {
        let attributes = |words: &[String]| words.windows(2).filter(|it| *it == ["#", "!"]).count();
        let earlier = lost.iter().filter(|(_, files)| files.contains(&file));
        let earlier = earlier.map(|(frame, _)| attributes(&frame.own.words)).sum();
        if attributes(&words) > earlier && sources.earlier.sources.contains_key(file) {
            found.alter(file, "a module has a new attribute");
        }
        found.add(file, Remainder::Extended);
    }
    compare_order_of_macros(pairs, found);
}

/// Splits the words of a frame into its head, each of its members, and its closing brace.
fn members(words: &[String]) -> Vec<&[String]> {
    let mut depth = 0;
    let ends_member = |word: &String| {
        let is_brace = word == "{" || word == "}";
        if !is_brace {
            depth += nesting(word);
        }
        depth == 0 && (is_brace || word == ";")
    };
    words.split_inclusive(ends_member).collect()
}

/// Each frame, with the files that have it under the names that they have now.
fn frames<'a>(names: &'a Names<'a>) -> BTreeMap<Frame, Vec<&'a Utf8Path>> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    for file in names.files.values() {
        let Some(source) = names.project.sources.get(file.path) else { continue };
        let mut by_holder = BTreeMap::<Option<Span>, (Option<&Item>, Vec<&Token>)>::new();
        for part in parts(file, &names.import_statements(file.path)) {
            if let Part::Token(token, holder) = part
                && !source.outline.is_test_only(token.span)
            {
                let entry = by_holder.entry(holder.map(|it| it.span));
                entry.or_insert((holder, Vec::new())).1.push(token);
            }
        }
        for (holder, tokens) in by_holder.into_values() {
            if let Some(frame) = frame(names, file, holder, &tokens) {
                all.entry(frame).or_default().push(names.file_now(file.path));
            }
        }
    }
    all
}

/// `None` for one that only holds items, which are compared themselves.
fn frame(
    names: &Names<'_>,
    file: &File<'_>,
    holder: Option<&Item>,
    tokens: &[&Token],
) -> Option<Frame> {
    let mut own = Bound::of(names, file, &with_elided_lifetimes(tokens));
    let span = holder.map_or(Span::new(0, file.text.len()), |it| it.span);
    let words = Vec::from_iter(own.words.iter().map(String::as_str));
    match (holder, &words[..]) {
        (_, [] | ["mod", _, ";"] | ["mod", _, "{", "}"]) => return None,
        (Some(holder), ["impl", .., "{", "}"]) if !holder.path.starts_with("<impl ") => {
            return None;
        }
        (None, _) => own.targets.push(names.module_now(file.path, span)),
        (Some(_), _) => {}
    }
    // A module is known by what its name stands for, so that it can be renamed.
    if let Some(keyword) = own.words.iter().position(|word| word == "mod")
        && holder.is_some()
        && let Some(name) = own.words.get_mut(keyword + 1)
    {
        name.clear();
    }
    Some(Frame { own, context: Context::of(names, file, span) })
}

/// A macro is known only below its declaration, and a call of one can declare another.
fn compare_order_of_macros<'a>(pairs: &[Pair<'a>], found: &mut Remainders<'a>) {
    let is_macro = |side: Side<'_>| {
        let is_call = |it: &[Token]| it[0].text != "#" && it[1].text == "!";
        side.item.path.ends_with('!')
            || side.item.kind == ItemKind::Other
                && side.tokens(side.item.span).windows(2).any(is_call)
    };
    let mut last_start = HashMap::new();
    for (old, new) in pairs.iter().filter_map(|pair| pair.old.zip(pair.new)) {
        if new.file.path.extension() == Some("rs") && is_macro(new) && !new.item.is_test_code {
            let earlier = last_start.insert((old.file.path, new.file.path), old.item.span.start);
            if earlier.is_some_and(|earlier| earlier > old.item.span.start) {
                found.alter(new.file.path, "its macros are in another order");
            }
        }
    }
}
