//! Finds the types that have changed, and the removed items that no caller has to know of.

use std::collections::BTreeSet;

use redden_model::{ItemKind, Span, Token};
use redden_syntax::{changed_fields, on_big_stack};

use super::{Remainder, Remainders, nesting};
use crate::gates::verify::change::Sources;
use crate::gates::verify::compare::{Pair, Side, plain_words};
use crate::source::code::File;

const TYPE_WORDS: [&str; 5] = ["enum", "interface", "struct", "type", "union"];

pub(super) fn compare<'a>(
    sources: &'a Sources<'a>,
    pairs: &[Pair<'a>],
    found: &mut Remainders<'a>,
) {
    for pair in pairs.iter().filter(|pair| pair.is_changed) {
        let Some(old) = pair.old.filter(|it| !it.item.is_test_code) else { continue };
        if let Some(new) = pair.new {
            if trait_impl(old) != trait_impl(new) {
                found.alter(new.file.path, &format!("`{}` belongs to another impl", new.item.path));
            }
        } else if let Some(now) = sources.new_files.get(sources.old_names.file_now(old.file.path))
            && let Some(remainder) = of_removed(sources, old, now, pairs)
        {
            found.add(now.path, remainder);
        }
    }
}

/// Such as `<impl Display for Show>`.
fn trait_impl(side: Side<'_>) -> Option<&str> {
    side.item.path.rsplit_once("::").map(|it| it.0).filter(|it| it.contains("<impl "))
}

/// `None` where the item acted only if it was named, and `now` no longer names it.
fn of_removed(
    sources: &Sources<'_>,
    old: Side<'_>,
    now: &File<'_>,
    pairs: &[Pair<'_>],
) -> Option<Remainder> {
    if old.item.kind == ItemKind::Other {
        return of_removed_type(sources, old, now, pairs);
    }
    let name = old.item.name();
    let is_script = old.file.path.extension() != Some("rs");
    let tokens = old.tokens(old.item.span);
    let gone = Some(Remainder::Altered(format!("`{}` is gone", old.item.path)));
    if is_registered(old) || old.item.path.starts_with('(') || trait_impl(old).is_some() {
        return gone;
    }
    // A call that still builds now goes to a trait's method, or through `Deref`.
    let is_call = |it: &[Token]| it[0].text == "." && it[1].text == name && it[2].text == "(";
    let mut files = sources.new_names.files.values();
    if old.item.path.contains("::") && files.any(|file| file.anatomy.tokens.windows(3).any(is_call))
    {
        return gone;
    }
    let is_named = |it: &&Token| it.text == name && !it.is_local;
    let uses = old.file.anatomy.tokens.iter().filter(is_named);
    let was_used = uses.count() > tokens.iter().filter(is_named).count();
    // A method may override another, and be called from anywhere.
    if old.item.path.contains('.') {
        let went_with_its_callers = was_used && !now.anatomy.tokens.iter().any(|it| is_named(&it));
        return if went_with_its_callers { Some(Remainder::Extended) } else { gone };
    }
    // What a script assigns and never uses is there for others to read, or for its effect.
    let is_for_others = is_script && old.item.kind == ItemKind::Value && !was_used;
    if is_for_others || names(now, &old.item.path) { gone } else { None }
}

/// Whether a decorator or an attribute may have handed the item to some other code.
fn is_registered(side: Side<'_>) -> bool {
    let head = side.tokens(Span::new(side.item.span.start, side.item.body.start));
    let words = plain_words(side.file, head);
    let is_attribute =
        |it: &[String]| it[0] == "#" && !["cfg", "cold", "inline"].contains(&&*it[2]);
    words.iter().any(|word| word == "@") || words.windows(3).any(is_attribute)
}

/// A type has no path, so one that has changed is taken for one that is gone, and a new one.
fn of_removed_type(
    sources: &Sources<'_>,
    old: Side<'_>,
    now: &File<'_>,
    pairs: &[Pair<'_>],
) -> Option<Remainder> {
    let before = words_outside_functions(old);
    let added = pairs.iter().filter(|pair| pair.old.is_none()).filter_map(|pair| pair.new);
    let mut added = added.filter(|it| it.file.path == now.path && it.item.kind == ItemKind::Other);
    if added.any(|new| {
        only_appends_members(&before, &words_outside_functions(new))
            || is_part_of_changed_functions(sources, old, new, pairs)
    }) {
        return Some(Remainder::Extended);
    }
    // The call of a macro may declare a type among other things.
    let mut rest = before.iter().take_while(|word| *word != "!");
    let name = rest.find(|word| TYPE_WORDS.contains(&word.as_str())).and(rest.next());
    match name {
        Some(name) if !names(now, name) => None,
        Some(name) => Some(Remainder::Altered(format!("the type `{name}` is different"))),
        None => Some(Remainder::Altered("a declaration is different or gone".into())),
    }
}

/// Whether only fields of a struct differ, and all the code that names one has changed with it.
/// That code is judged, and put back together with the old struct.
fn is_part_of_changed_functions(
    sources: &Sources<'_>,
    old: Side<'_>,
    new: Side<'_>,
    pairs: &[Pair<'_>],
) -> bool {
    let Some(source) = sources.project.sources.get(new.file.path) else { return false };
    let before = &old.file.text[old.item.span.range()];
    let now = &new.file.text[new.item.span.range()];
    let Some(fields) = on_big_stack(|| changed_fields(before, now, source.edition)) else {
        return false;
    };
    let is_a_function =
        |side: &Side<'_>| side.item.kind == ItemKind::Function && side.item.is_code();
    let changed_pairs = pairs.iter().filter(|pair| pair.is_changed);
    let changed =
        Vec::from_iter(changed_pairs.clone().filter_map(|it| it.new).filter(is_a_function));
    let both_sides = changed_pairs.flat_map(|pair| [pair.old, pair.new]).flatten();
    let triples =
        both_sides.filter(is_a_function).flat_map(|side| side.tokens(side.item.span).windows(3));
    let accesses = triples.filter(|it| it[0].text == "." && !["(", ":_"].contains(&&*it[2].text));
    let accessed = BTreeSet::from_iter(accesses.map(|it| &it[1].text));
    // A field that no function reads or writes acts by its type alone, as a guard does when it is dropped.
    if !fields.iter().all(|field| accessed.contains(field)) {
        return false;
    }
    let is_covered = |file: &File<'_>, token: &Token| {
        let holds =
            |side: &Side<'_>| side.file.path == file.path && side.item.span.contains(token.span);
        let is_test_code = file.anatomy.item_at(token.span).is_some_and(|it| it.is_test_code);
        holds(&new) || is_test_code || changed.iter().any(holds)
    };
    let mut users = sources.new_names.files.values();
    users.all(|file| {
        let mut uses = file.anatomy.tokens.iter().filter(|token| fields.contains(&token.text));
        uses.all(|token| is_covered(file, token))
    })
}

/// Whether `now` is `before` with whole members after its last. One that is put before others
/// changes their numbers or their order.
fn only_appends_members(before: &[String], now: &[String]) -> bool {
    let same = before.iter().zip(now).take_while(|(old, new)| old == new).count();
    let closing = &before[same..];
    let Some(added) = now[same..].strip_suffix(closing) else { return false };
    let Some(first) = added.first() else { return true };
    let starts_member = [",", "next statement"].contains(&first.as_str())
        || before[..same].last().is_some_and(|last| ["{", ",", ";"].contains(&last.as_str()));
    let mut depth = 0;
    let stays_inside = added.iter().all(|word| {
        depth += nesting(word);
        depth >= 0
    });
    let is_at_end = closing.first().is_some_and(|word| word == "}")
        && closing.iter().all(|word| nesting(word) < 0 || word == ";");
    starts_member && stays_inside && is_at_end
}

/// The call of a macro can hold functions, which are compared themselves.
fn words_outside_functions(side: Side<'_>) -> Vec<String> {
    let is_own = |token: &&Token| {
        side.file.anatomy.item_at(token.span).is_none_or(|it| it.span.contains(side.item.span))
    };
    plain_words(
        side.file,
        &Vec::from_iter(side.tokens(side.item.span).iter().filter(is_own).cloned()),
    )
}

fn names(file: &File<'_>, name: &str) -> bool {
    let is_use = |it: &[Token]| it[0].text != "." && it[1].text == name && !it[1].is_local;
    file.anatomy.tokens.windows(2).any(is_use)
}
