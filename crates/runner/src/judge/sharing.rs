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
    fn fits(&self, edit: Edit<'a>) -> bool {
        let Mutant { file, function, span, .. } = edit.mutant;
        let spans = self.spans.get(file.as_path());
        let nearest = spans.and_then(|spans| spans.range(..=span.end).next_back());
        let mut of_its_function =
            self.edits.get(&(file.as_path(), function.as_str())).into_iter().flatten();
        nearest.is_none_or(|(_, &end)| end < span.start)
            && !of_its_function.any(|other| other.may_undo(&edit))
    }

    /// Takes the edit in if it fits, and says whether it did.
    pub(crate) fn try_add(&mut self, edit: Edit<'a>) -> bool {
        if !self.fits(edit) {
            return false;
        }
        let Mutant { file, function, span, .. } = edit.mutant;
        self.spans.entry(file).or_default().insert(span.start, span.end);
        self.edits.entry((file, function)).or_default().push(edit);
        true
    }
}

/// An edit that is to get a run.
pub(crate) struct Member<'a> {
    /// What the caller knows it by.
    pub(crate) number: usize,
    pub(crate) edit: Edit<'a>,
    /// It must be tried without each other edit of its kind, in case that one hides it.
    pub(crate) needs_two_runs: bool,
}

#[derive(Default)]
struct Group<'a> {
    edits: SharedEdits<'a>,
    members: Vec<usize>,
    /// The earlier groups with which it has a member in common.
    partners: BTreeSet<usize>,
}

/// The numbers of the members that share each run. Each member is in the first group that can take
/// it, or in the first two that have no member in common yet. So two runs part it from each other
/// member, and a hundred members need 15 runs.
pub(crate) fn groups_of<'a>(members: impl IntoIterator<Item = Member<'a>>) -> Vec<Vec<usize>> {
    let mut groups = Vec::<Group<'a>>::new();
    for member in members {
        let places = places_for(&member, &mut groups);
        for &place in &places {
            groups[place].edits.try_add(member.edit);
            groups[place].members.push(member.number);
        }
        if let [earlier, later] = places[..] {
            groups[later].partners.insert(earlier);
        }
    }
    without_needless_runs(groups.into_iter().map(|group| group.members).collect())
}

/// Adds groups until there is room.
fn places_for<'a>(member: &Member<'a>, groups: &mut Vec<Group<'a>>) -> Vec<usize> {
    let mut fitting = Vec::new();
    for place in 0.. {
        if place == groups.len() {
            groups.push(Group::default());
        }
        let group = &groups[place];
        if !group.edits.fits(member.edit) {
            continue;
        }
        if !member.needs_two_runs {
            return vec![place];
        }
        let has_all_partners = group.partners.len() == place;
        if !has_all_partners
            && let Some(&earlier) = fitting.iter().find(|it| !group.partners.contains(it))
        {
            return vec![earlier, place];
        }
        fitting.push(place);
    }
    unreachable!("a new group takes any edit")
}

/// A member that has a run to itself needs no other.
fn without_needless_runs(mut groups: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    let mut alone = BTreeSet::new();
    for group in &groups {
        if let [only] = group[..] {
            alone.insert(only);
        }
    }
    for group in &mut groups {
        group.retain(|member| !alone.contains(member));
    }
    groups.retain(|group| !group.is_empty());
    groups.extend(alone.into_iter().map(|only| vec![only]));
    groups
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
        let member = |(number, edit)| Member { number, edit, needs_two_runs: false };
        groups_of(edits.enumerate().map(member))
    }

    #[test]
    fn two_runs_part_each_edit_from_every_other() {
        for (edits, functions, most_runs) in
            [(1, 1, 1), (2, 2, 2), (9, 1, 9), (9, 3, 7), (100, 100, 15)]
        {
            let mutants = Vec::from_iter((0..edits).map(|at| Mutant {
                function: (at % functions).to_string(),
                span: Span::new(2 * at, 2 * at + 1),
                ..mutant("")
            }));
            let member = |(number, it)| Member { number, edit: Edit::of(it), needs_two_runs: true };
            let groups = groups_of(mutants.iter().enumerate().map(member));
            assert!(groups.len() <= most_runs, "{groups:?}");
            for one in 0..edits {
                let own = Vec::from_iter(groups.iter().filter(|group| group.contains(&one)));
                assert!(!own.is_empty());
                for other in (0..edits).filter(|&other| other != one) {
                    let shared = own.iter().filter(|group| group.contains(&other)).count();
                    let is_of_its_function = one % functions == other % functions;
                    assert!(
                        shared < own.len() && !(is_of_its_function && shared > 0),
                        "{groups:?}"
                    );
                }
            }
        }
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
