//! Which edits may be in place together, and how a group of them that is not green is narrowed down.
//! The last runs of every language do both, and the recheck forms its groups so.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::Utf8Path;
use redden_model::{Mutant, TestName};

use crate::error::Result;

#[derive(Clone, Copy)]
pub(crate) struct Edit<'a> {
    pub(crate) mutant: &'a Mutant,
    /// The tests that run its code. `None` stands for any test.
    pub(crate) reached_by: Option<&'a BTreeSet<TestName>>,
}

impl<'a> Edit<'a> {
    pub(crate) fn of(mutant: &'a Mutant) -> Self {
        Self { mutant, reached_by: None }
    }

    /// Two edits of one function may undo each other, where a line holds both or a test runs both.
    fn may_undo(&self, other: &Self) -> bool {
        match (self.reached_by, other.reached_by) {
            (Some(own), Some(others)) => {
                self.mutant.line == other.mutant.line || !own.is_disjoint(others)
            }
            _ => true,
        }
    }
}

/// Edits that can be in place together.
#[derive(Default)]
pub(crate) struct SharedEdits<'a> {
    /// By file, the end of the span that has each start. No two touch.
    spans: HashMap<&'a Utf8Path, BTreeMap<usize, usize>>,
    /// By file and function.
    edits: HashMap<(&'a Utf8Path, &'a str), Vec<Edit<'a>>>,
}

impl<'a> SharedEdits<'a> {
    /// Takes the edit in if it fits, and says whether it did.
    pub(crate) fn try_add(&mut self, edit: Edit<'a>) -> bool {
        let Mutant { file, function, span, .. } = edit.mutant;
        let spans = self.spans.entry(file).or_default();
        let nearest = spans.range(..=span.end).next_back();
        if nearest.is_some_and(|(_, &end)| end >= span.start) {
            return false;
        }
        let of_its_function = self.edits.entry((file, function)).or_default();
        if of_its_function.iter().any(|other| other.may_undo(&edit)) {
            return false;
        }
        spans.insert(span.start, span.end);
        of_its_function.push(edit);
        true
    }
}

/// Puts each item into the first group that can take its edit.
pub(crate) fn groups_of<'a, T>(items: impl IntoIterator<Item = (T, Edit<'a>)>) -> Vec<Vec<T>> {
    let mut edits = Vec::<SharedEdits<'a>>::new();
    let mut groups = Vec::<Vec<T>>::new();
    for (item, edit) in items {
        let mut at = 0;
        loop {
            if at == groups.len() {
                edits.push(SharedEdits::default());
                groups.push(Vec::new());
            }
            if edits[at].try_add(edit) {
                break;
            }
            at += 1;
        }
        groups[at].push(item);
    }
    groups
}

/// Smaller groups in which each member is tried without each other one. It is in two of them, and no
/// two members are in the same two. So 100 members need 15 groups.
pub(crate) fn parted<T: Copy>(group: &[T]) -> Vec<Vec<T>> {
    let pairs = (1..).flat_map(|later| (0..later).map(move |earlier| [earlier, later]));
    let mut parts = BTreeMap::<usize, Vec<T>>::new();
    for (&member, pair) in group.iter().zip(pairs) {
        for part in pair {
            parts.entry(part).or_default().push(member);
        }
    }
    if parts.len() >= group.len() {
        return group.iter().map(|&member| vec![member]).collect();
    }
    parts.into_values().collect()
}

/// Gives the members that are not cleared even with no other edit in place. `run` tries some of them
/// together, and gives those that it has not cleared.
pub(crate) fn narrow_down<T>(
    group: &[T],
    run: &mut impl FnMut(&[T]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    if group.is_empty() {
        return Ok(Vec::new());
    }
    let open = run(group)?;
    if group.len() == 1 {
        return Ok(open);
    }
    // Where a run has cleared some, the others get another together.
    let middle = if open.len() == group.len() { open.len() / 2 } else { 0 };
    let (one_half, other_half) = open.split_at(middle);
    let mut left = narrow_down(one_half, run)?;
    left.append(&mut narrow_down(other_half, run)?);
    Ok(left)
}

#[cfg(test)]
mod tests {
    use redden_model::Span;

    use super::*;
    use crate::judge::fake::mutant;

    /// Each row is a function, a line, a span, and the tests that reach the site, or `?`.
    fn grouped(rows: &[(&str, usize, [usize; 2], &str)]) -> Vec<Vec<usize>> {
        let mut edits = Vec::new();
        for &(function, line, [start, end], tests) in rows {
            let span = Span::new(start, end);
            let names = BTreeSet::from_iter(tests.split_whitespace().map(TestName::from));
            let mutant = Mutant { function: function.into(), line, span, ..mutant("") };
            edits.push((mutant, (tests != "?").then_some(names)));
        }
        let edits = edits.iter().map(|(mutant, names)| Edit { mutant, reached_by: names.as_ref() });
        groups_of(edits.enumerate())
    }

    #[test]
    fn edits_of_one_function_share_a_run_only_if_no_line_and_no_test_has_both() {
        let rows = [
            ("f", 1, [0, 1], "a"),
            ("f", 2, [2, 3], "a b"),
            ("g", 5, [4, 5], "a"),
            ("f", 3, [6, 7], "c"),
            ("f", 3, [8, 9], ""),
            ("f", 4, [10, 11], "?"),
        ];
        assert_eq!(grouped(&rows), [vec![0, 2, 3], vec![1, 4], vec![5]]);
    }

    #[test]
    fn each_member_of_a_parted_group_has_a_run_without_any_one_other() {
        for (members, runs) in [(1, 1), (2, 2), (4, 4), (6, 4), (7, 5), (100, 15)] {
            let parts = parted(&Vec::from_iter(0..members));
            assert_eq!(parts.len(), runs);
            for one in 0..members {
                let own = Vec::from_iter(parts.iter().filter(|part| part.contains(&one)));
                let is_parted_from = |other| own.iter().any(|part| !part.contains(&other));
                assert!(!own.is_empty());
                assert!((0..members).filter(|&other| other != one).all(is_parted_from));
            }
        }
    }

    #[test]
    fn edits_that_touch_never_share_a_run() {
        let spans =
            [("f", [10, 20]), ("g", [12, 13]), ("h", [20, 21]), ("i", [0, 30]), ("j", [0, 9])];
        let rows = spans.map(|(function, span)| (function, 1, span, "?"));
        assert_eq!(grouped(&rows), [vec![0, 4], vec![1, 2], vec![3]]);
    }

    #[test]
    fn only_an_edit_that_is_red_by_itself_is_blamed() {
        let mut run = |edits: &[u8]| {
            let is_red = edits.contains(&3) || edits.contains(&0) && edits.contains(&1);
            Ok(if is_red { edits.to_vec() } else { Vec::new() })
        };
        assert_eq!(narrow_down(&[0, 1, 2, 3, 4], &mut run).unwrap(), [3]);
    }

    #[test]
    fn the_edits_that_a_green_run_has_not_tried_run_again_together() {
        let mut runs = Vec::new();
        let mut run = |edits: &[u8]| {
            runs.push(edits.to_vec());
            Ok(if edits.contains(&0) { edits[1..].to_vec() } else { Vec::new() })
        };
        assert!(narrow_down(&[0, 1, 2], &mut run).unwrap().is_empty());
        assert_eq!(runs, [vec![0, 1, 2], vec![1, 2]]);
    }
}
