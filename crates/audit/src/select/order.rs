//! The order in which a budget is spent.

use std::collections::{BTreeMap, HashMap};

use redden_model::Mutant;
use redden_mutators::BODY;

/// One mutant of every function, then a second of each, and so on. Within a function its whole
/// body comes first, since that verdict speaks for the most code; then a mutant for each line and
/// mutator that has not been seen yet.
pub(crate) fn most_informative_first<T>(mutants: Vec<(T, Mutant)>) -> Vec<(T, Mutant)> {
    let mut functions = BTreeMap::<_, Vec<usize>>::new();
    for (at, (_, mutant)) in mutants.iter().enumerate() {
        let function = (&mutant.file, &mutant.function);
        functions.entry(function).or_default().push(at);
    }
    let mut rounds = vec![0; mutants.len()];
    for mut members in functions.into_values() {
        let mut lines = HashMap::new();
        let mut mutators = HashMap::new();
        let mut ranks = HashMap::new();
        for &at in &members {
            let Mutant { line, mutator, .. } = &mutants[at].1;
            let seen = |count: &mut usize| std::mem::replace(count, *count + 1);
            let is_body = mutator == BODY;
            let on_line = seen(lines.entry((line, is_body)).or_default());
            ranks.insert(at, (on_line, !is_body, seen(mutators.entry(mutator).or_default())));
        }
        members.sort_by_key(|at| ranks[at]);
        for (round, at) in members.into_iter().enumerate() {
            rounds[at] = round;
        }
    }
    let mut ranked: Vec<_> = rounds.into_iter().zip(mutants).collect();
    ranked.sort_by_key(|(round, _)| *round);
    ranked.into_iter().map(|(_, mutant)| mutant).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::fixtures::mutant;

    #[test]
    fn functions_take_turns_and_each_leads_with_its_body() {
        let mutants = [
            ("f1", "f", 1, "swap"),
            ("f1-again", "f", 1, "swap"),
            ("f-body", "f", 1, BODY),
            ("f2", "f", 2, "swap"),
            ("f3", "f", 3, "literal"),
            ("g", "g", 9, "swap"),
        ];
        let mutants = mutants.map(|(label, function, line, mutator)| {
            let mut mutant = mutant("a.rs", line);
            mutant.function = function.into();
            mutant.mutator = mutator.into();
            (label, mutant)
        });
        let ordered = most_informative_first(mutants.into());
        let labels: Vec<_> = ordered.iter().map(|(label, _)| *label).collect();
        assert_eq!(labels, ["f-body", "g", "f1", "f3", "f2", "f1-again"]);
    }
}
