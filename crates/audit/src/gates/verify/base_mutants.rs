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
    let keys = Keys { reshaped: reshaped_functions(pairs, &moves) };
    for (before, after) in pairs.iter().filter_map(|pair| pair.old.zip(pair.new)) {
        let earlier = HashMap::<_, _>::from_iter(keys.of(before, after, inside(before, old)));
        for (key, candidate) in keys.of(after, before, inside(after, new)) {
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
        let earlier = HashMap::<_, _>::from_iter(keys.of(from, to, left));
        let arrived = inside(to, new).filter(|it| !found.contains_key(&it.mutant.id));
        for (key, candidate) in keys.of(to, from, arrived) {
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

/// From a function that is gone, to a new one of its name and to those that called it. From a
/// changed function, to the new ones that it now calls.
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
        if let ([from], Some([to])) = (&sides[..], added.get(name).map(Vec::as_slice)) {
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

/// The names of the functions that take other parameters, so that every call of them had to change.
fn reshaped_functions<'a>(pairs: &[Pair<'a>], moves: &[Move<'a>]) -> HashSet<&'a str> {
    let paired = pairs.iter().filter(|it| it.is_changed).filter_map(|it| it.old.zip(it.new));
    let moved = moves.iter().filter(|it| it.is_whole).map(|it| (it.from, it.to));
    let is_reshaped = |(old, new): &(Side<'_>, Side<'_>)| {
        new.item.kind == ItemKind::Function
            && old.item.name() == new.item.name()
            && old.signature() != new.signature()
    };
    paired.chain(moved).filter(is_reshaped).map(|(_, new)| new.item.name()).collect()
}

fn inside<'c>(side: Side<'_>, all: &'c [Candidate]) -> impl Iterator<Item = &'c Candidate> {
    let Side { file, item } = side;
    let first_from = |offset| {
        all.partition_point(|it| (&*it.mutant.file, it.mutant.span.start) < (file.path, offset))
    };
    all[first_from(item.span.start)..first_from(item.span.end)].iter()
}

struct Keys<'a> {
    reshaped: HashSet<&'a str>,
}

impl Keys<'_> {
    /// Some mutants of an item, each with its key and its number among those of that key.
    fn of<'c>(
        &self,
        side: Side<'_>,
        other: Side<'_>,
        candidates: impl Iterator<Item = &'c Candidate>,
    ) -> Vec<((String, usize), &'c Candidate)> {
        let known = other.locals();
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
            if token.is_local && !known.contains(&*token.text) { "$" } else { &token.text }
        });
        let offset = tokens.partition_point(|token| token.span.end <= mutant.span.start);
        format!("{} {offset} {}", mutant.mutator, Vec::from_iter(words).join(" "))
    }

    /// Leaves only the name of each call of a reshaped function, unless the edit is in its arguments.
    fn without_forced_arguments<'t>(&self, tokens: &'t [Token], mutant: &Mutant) -> Vec<&'t Token> {
        let mut kept = Vec::<&Token>::new();
        let mut rest = tokens;
        while let [token, after @ ..] = rest {
            rest = after;
            let is_reshaped = !token.is_local && self.reshaped.contains(&*token.text);
            let arguments = if is_reshaped { brackets_at_start(after) } else { &[] };
            if let [open, .., close] = arguments
                && !(open.span.start < mutant.span.start && mutant.span.end < close.span.end)
            {
                rest = &after[arguments.len()..];
                if matches!(kept[..], [.., receiver, dot] if receiver.text == "self" && dot.text == ".")
                {
                    kept.truncate(kept.len() - 2);
                }
            }
            kept.push(token);
        }
        kept
    }
}

/// The parentheses with which the tokens begin, and all that they hold.
fn brackets_at_start(tokens: &[Token]) -> &[Token] {
    let mut depth = 0;
    let last = tokens.iter().position(|token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        depth <= 0
    });
    &tokens[..last.filter(|&at| at > 0).map_or(0, |at| at + 1)]
}
