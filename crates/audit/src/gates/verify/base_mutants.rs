//! Finds, for a mutant of one revision, the same edit of the same code in the other.

use std::collections::{HashMap, HashSet};

use redden_model::{ItemKind, Mutant, MutantId, Token};
use redden_mutators::{Candidate, SWAP_GUARDS};

use super::compare::{Pair, Side};

/// By the id of a mutant of the working tree, the same mutant on the base.
pub(super) fn base_mutants<'c>(
    pairs: &[Pair<'_>],
    old: &'c [Candidate],
    new: &[Candidate],
) -> HashMap<MutantId, &'c Candidate> {
    let by_id: HashMap<_, _> = old.iter().map(|it| (&it.mutant.id, it)).collect();
    let mut found: HashMap<_, _> = new
        .iter()
        .filter_map(|it| Some((it.mutant.id.clone(), *by_id.get(&it.mutant.id)?)))
        .collect();
    let moves = moves(pairs);
    let (old_keys, new_keys) = Keys::of_both_revisions(pairs, &moves);
    for (before, after) in pairs.iter().filter_map(|pair| pair.old.zip(pair.new)) {
        let earlier = HashMap::<_, _>::from_iter(old_keys.of(before, after, inside(before, old)));
        for (key, candidate) in new_keys.of(after, before, inside(after, new)) {
            if let Some(&on_base) = earlier.get(&key) {
                found.insert(candidate.mutant.id.clone(), on_base);
            }
        }
    }
    // Only a mutant that has left its function can have arrived in another, and only in one.
    let mut taken = HashSet::<_>::from_iter(found.values().map(|it| &it.mutant.id));
    for Move { from, to, is_whole } in moves {
        let can_move = |it: &&Candidate| is_whole || !it.mutant.replaces_body();
        let left = inside(from, old).filter(can_move).filter(|it| !taken.contains(&it.mutant.id));
        let earlier = HashMap::<_, _>::from_iter(old_keys.of(from, to, left));
        let arrived = inside(to, new).filter(|it| !found.contains_key(&it.mutant.id));
        for (key, candidate) in new_keys.of(to, from, arrived) {
            if let Some(&on_base) = earlier.get(&key) {
                found.insert(candidate.mutant.id.clone(), on_base);
                taken.insert(&on_base.mutant.id);
            }
        }
    }
    found
}

/// Code may have gone from a function of the base to another one of the working tree.
struct Move<'a> {
    from: Side<'a>,
    to: Side<'a>,
    /// It is the same function, which has left an impl or joined one.
    is_whole: bool,
}

/// From a method that is gone to a new free function of its name, and the other way round. From
/// any function that is gone to those that called it, and from a changed one to new ones that it calls.
fn moves<'a>(pairs: &[Pair<'a>]) -> Vec<Move<'a>> {
    let by_name = |sides: &mut dyn Iterator<Item = Side<'a>>| {
        let mut all = HashMap::<&str, Vec<Side<'a>>>::new();
        for side in sides.filter(|it| it.item.kind == ItemKind::Function && it.item.is_code()) {
            all.entry(side.item.name()).or_default().push(side);
        }
        all
    };
    let gone = by_name(&mut pairs.iter().filter(|it| it.new.is_none()).filter_map(|it| it.old));
    let added = by_name(&mut pairs.iter().filter(|it| it.old.is_none()).filter_map(|it| it.new));
    let mut moves = Vec::new();
    for (name, sides) in &gone {
        if let ([from], Some([to])) = (&sides[..], added.get(name).map(Vec::as_slice))
            && (from.item.path == *name) != (to.item.path == *name)
        {
            moves.push(Move { from: *from, to: *to, is_whole: true });
        }
    }
    let changed = pairs.iter().filter(|it| it.is_changed).filter_map(|it| it.old.zip(it.new));
    for (before, after) in changed {
        let named_in = |user: Side<'a>, all: &HashMap<&str, Vec<Side<'a>>>| {
            let mut seen = HashSet::new();
            let words = user.words().filter(|word| seen.insert(*word));
            Vec::from_iter(words.filter_map(|word| all.get(word)).flatten().copied())
        };
        let extracted = named_in(after, &added).into_iter().map(|to| (before, to));
        let inlined = named_in(before, &gone).into_iter().map(|from| (from, after));
        moves.extend(extracted.chain(inlined).map(|(from, to)| Move { from, to, is_whole: false }));
    }
    moves
}

fn inside<'c>(side: Side<'_>, all: &'c [Candidate]) -> impl Iterator<Item = &'c Candidate> {
    let Side { file, item } = side;
    let first_from = |offset| {
        all.partition_point(|it| (&*it.mutant.file, it.mutant.span.start) < (file.path, offset))
    };
    all[first_from(item.span.start)..first_from(item.span.end)].iter()
}

/// How the mutants of one revision are named.
#[derive(Default)]
struct Keys<'a> {
    /// By name, the functions whose calls had to change. For each parameter that one has in this
    /// revision, whether the other revision lacks it.
    reshaped: HashMap<&'a str, Vec<bool>>,
}

impl<'a> Keys<'a> {
    /// Those of the base, and those of the working tree.
    fn of_both_revisions(pairs: &[Pair<'a>], moves: &[Move<'a>]) -> (Self, Self) {
        let named = |side: Side<'a>| {
            Vec::from_iter(side.parameters().into_iter().filter(|it| *it != "self"))
        };
        let count = |side: Side<'a>| named(side).len();
        let paired = pairs.iter().filter(|it| it.is_changed).filter_map(|it| it.old.zip(it.new));
        let paired = paired
            .filter(|&(old, new)| old.item.name() == new.item.name() && count(old) != count(new));
        let moved = moves.iter().filter(|it| it.is_whole).map(|it| (it.from, it.to));
        let mut before = Self::default();
        let mut now = Self::default();
        for (old, new) in paired.chain(moved) {
            let (was, is) = (named(old), named(new));
            let lacking = |own: &[&str], other: &[&str]| {
                Vec::from_iter(own.iter().map(|it| !other.contains(it)))
            };
            // Where one went and another came, nothing tells a new argument from a changed one.
            if was.iter().all(|it| is.contains(it)) || is.iter().all(|it| was.contains(it)) {
                before.reshaped.insert(old.item.name(), lacking(&was, &is));
                now.reshaped.insert(new.item.name(), lacking(&is, &was));
            }
        }
        (before, now)
    }

    /// Some mutants of an item, each with its key and its number among those of that key.
    fn of<'c>(
        &self,
        side: Side<'_>,
        other: Side<'_>,
        candidates: impl Iterator<Item = &'c Candidate>,
    ) -> Vec<((String, usize), &'c Candidate)> {
        let mut known = other.locals();
        known.extend(other.words().find(|word| *word == "self"));
        let mut counts = HashMap::<String, usize>::new();
        let number = |candidate: &'c Candidate| {
            let key = self.key(side, &known, &candidate.mutant);
            let count = *counts.entry(key.clone()).and_modify(|count| *count += 1).or_default();
            ((key, count), candidate)
        };
        candidates.map(number).collect()
    }

    /// The mutator, the expression that it edits, and its place in that. A local that is not `known`
    /// to the other side may have been renamed.
    fn key(&self, side: Side<'_>, known: &HashSet<&str>, mutant: &Mutant) -> String {
        let anatomy = &side.file.anatomy;
        if mutant.replaces_body() {
            return mutant.replacement.clone();
        }
        // Which of two guards comes first is the same question, however their conditions change.
        if mutant.mutator == SWAP_GUARDS {
            let actions = anatomy
                .statements_in(mutant.span)
                .iter()
                .filter(|it| it.start > mutant.span.start && it.end < mutant.span.end);
            let words = Vec::from_iter(
                actions
                    .flat_map(|&it| side.tokens(it))
                    .filter(|it| !it.is_local)
                    .map(|it| &*it.text),
            );
            return format!("{SWAP_GUARDS} {}", words.join(" "));
        }
        let part = anatomy
            .part_at(mutant.span)
            .filter(|part| side.item.span.contains(*part))
            .unwrap_or(side.item.body);
        let tokens = self.without_forced_arguments(side.tokens(part), mutant);
        let words = tokens.iter().map(|token| {
            // A method's `self` becomes a parameter where it leaves its impl.
            let is_a_variable = token.is_local || token.text == "self";
            if is_a_variable && !known.contains(&*token.text) { "$" } else { &token.text }
        });
        let offset = tokens.partition_point(|token| token.span.end <= mutant.span.start);
        format!("{} {offset} {}", mutant.mutator, Vec::from_iter(words).join(" "))
    }

    /// Takes `self`, the commas and the arguments that the other revision lacks out of each call of a
    /// reshaped function. An argument stays if the edit is in it.
    fn without_forced_arguments<'t>(&self, tokens: &'t [Token], mutant: &Mutant) -> Vec<&'t Token> {
        let mut dropped = HashSet::new();
        for (at, token) in tokens.iter().enumerate().filter(|(_, token)| !token.is_local) {
            let Some(are_forced) = self.reshaped.get(&*token.text) else { continue };
            let bounds = bounds_of_arguments(tokens, at + 1);
            if bounds.len() != are_forced.len() + 1 {
                continue;
            }
            let is_edited = |at: usize| mutant.span.start == tokens[at].span.start;
            for (ends, &is_forced) in bounds.windows(2).zip(are_forced) {
                let argument = ends[0] + 1..ends[1];
                if is_forced && !argument.clone().any(is_edited) {
                    dropped.extend(argument);
                }
            }
            dropped.extend(bounds.into_iter().filter(|&at| tokens[at].text == ","));
            if matches!(&tokens[..at], [.., receiver, dot] if receiver.text == "self" && dot.text == ".")
            {
                dropped.extend([at - 2, at - 1]);
            }
        }
        (0..tokens.len()).filter(|at| !dropped.contains(at)).map(|at| &tokens[at]).collect()
    }
}

/// The places of the parenthesis at `open`, and of the sign that ends each argument after it.
fn bounds_of_arguments(tokens: &[Token], open: usize) -> Vec<usize> {
    if tokens.get(open).is_none_or(|token| token.text != "(") {
        return Vec::new();
    }
    let mut bounds = vec![open];
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(open + 1) {
        match (&*token.text, depth) {
            (")", 0) => {
                bounds.extend((at > open + 1).then_some(at));
                return bounds;
            }
            (",", 0) => bounds.push(at),
            ("(" | "[" | "{", _) => depth += 1,
            (")" | "]" | "}", _) => depth -= 1,
            _ => {}
        }
    }
    Vec::new()
}
