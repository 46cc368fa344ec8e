//! Finds, for a mutant of one revision, the same edit of the same code in the other.

use std::collections::HashMap;

use redden_model::{Mutant, MutantId};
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
    for (before, after) in pairs.iter().filter_map(|pair| pair.old.zip(pair.new)) {
        let earlier: HashMap<_, _> = keyed(before, after, old).into_iter().collect();
        for (key, candidate) in keyed(after, before, new) {
            if let Some(&on_base) = earlier.get(&key) {
                found.insert(candidate.mutant.id.clone(), on_base);
            }
        }
    }
    found
}

/// The item's mutants, each by its mutator, the expression that it edits, its place in that, and
/// its number among equals. A local that the other side does not have may have been renamed.
fn keyed<'c>(
    side: Side<'_>,
    other: Side<'_>,
    candidates: &'c [Candidate],
) -> Vec<((String, usize), &'c Candidate)> {
    let anatomy = &side.file.anatomy;
    let known = other.locals();
    let key = |mutant: &Mutant| {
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
        let tokens = side.tokens(part);
        let words = tokens.iter().map(|token| {
            if token.is_local && !known.contains(&*token.text) { "$" } else { &token.text }
        });
        let offset = tokens.partition_point(|token| token.span.end <= mutant.span.start);
        format!("{} {offset} {}", mutant.mutator, Vec::from_iter(words).join(" "))
    };
    let place = |it: &Candidate| (it.mutant.file.clone(), it.mutant.span.start);
    let from =
        candidates.partition_point(|it| place(it) < (side.file.path.into(), side.item.span.start));
    let inside = candidates[from..].iter().take_while(|it| {
        it.mutant.file == side.file.path && it.mutant.span.start < side.item.span.end
    });
    let mut counts = HashMap::<String, usize>::new();
    let number = |candidate: &'c Candidate| {
        let key = key(&candidate.mutant);
        ((key.clone(), *counts.entry(key).and_modify(|count| *count += 1).or_default()), candidate)
    };
    inside.map(number).collect()
}
