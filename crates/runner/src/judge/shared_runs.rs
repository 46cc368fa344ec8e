//! Survivors share runs of the user's own command, and a group that is red is halved.

use std::collections::BTreeSet;

use redden_model::{Mutant, TestName};

use crate::error::Result;

pub(crate) struct Survivor<'a> {
    /// In the job.
    pub(crate) index: usize,
    pub(crate) mutant: &'a Mutant,
    pub(crate) reached_by: BTreeSet<TestName>,
}

impl Survivor<'_> {
    /// Two edits of one function may undo each other, where a line holds both or a test runs both.
    fn can_share_with(&self, other: &Self) -> bool {
        let a = self.mutant;
        let b = other.mutant;
        if a.file != b.file {
            return true;
        }
        let overlap = a.span.start <= b.span.end && b.span.start <= a.span.end;
        let may_meet = || a.line == b.line || !self.reached_by.is_disjoint(&other.reached_by);
        !overlap && (a.function != b.function || !may_meet())
    }
}

/// Puts each survivor into the first group that can take it.
pub(crate) fn groups_of_survivors(survivors: Vec<Survivor<'_>>) -> Vec<Vec<Survivor<'_>>> {
    let mut groups = Vec::<Vec<Survivor<'_>>>::new();
    for survivor in survivors {
        match groups.iter_mut().find(|group| group.iter().all(|it| it.can_share_with(&survivor))) {
            Some(group) => group.push(survivor),
            None => groups.push(vec![survivor]),
        }
    }
    groups
}

/// The indices of the survivors that are red with no other edit in place. Each of the others has
/// been in a run that `is_green`.
pub(crate) fn red_by_themselves(
    group: &[Survivor<'_>],
    is_green: &mut impl FnMut(&[&Mutant]) -> Result<bool>,
) -> Result<Vec<usize>> {
    if is_green(&Vec::from_iter(group.iter().map(|it| it.mutant)))? {
        return Ok(Vec::new());
    }
    if let [survivor] = group {
        return Ok(vec![survivor.index]);
    }
    let (one_half, other_half) = group.split_at(group.len() / 2);
    Ok([red_by_themselves(one_half, is_green)?, red_by_themselves(other_half, is_green)?].concat())
}

#[cfg(test)]
mod tests {
    use redden_model::Span;

    use super::*;
    use crate::judge::fake::mutant;

    /// Each row is a function, a line, and the tests that reach the site. An edit is named by its row.
    fn with_survivors<T>(rows: &[(&str, u8, &str)], work: impl Fn(Vec<Survivor<'_>>) -> T) -> T {
        let mutants = Vec::from_iter(rows.iter().enumerate().map(|(at, row)| Mutant {
            function: row.0.into(),
            line: row.1.into(),
            span: Span::new(at * 2, at * 2 + 1),
            ..mutant(&at.to_string())
        }));
        work(Vec::from_iter(rows.iter().enumerate().map(|(index, row)| Survivor {
            index,
            mutant: &mutants[index],
            reached_by: row.2.split_whitespace().map(TestName::from).collect(),
        })))
    }

    #[test]
    fn edits_of_one_function_share_a_run_only_if_no_line_and_no_test_has_both() {
        let rows = [("f", 1, "a"), ("f", 2, "a b"), ("g", 5, "a"), ("f", 3, "c"), ("f", 3, "")];
        let groups = with_survivors(&rows, |survivors| {
            let groups = groups_of_survivors(survivors);
            Vec::from_iter(groups.iter().map(|it| Vec::from_iter(it.iter().map(|it| it.index))))
        });
        assert_eq!(groups, [vec![0, 2, 3], vec![1, 4]]);
    }

    #[test]
    fn only_an_edit_that_is_red_by_itself_is_blamed() {
        let rows = [("f", 1, ""), ("g", 2, ""), ("h", 3, ""), ("i", 4, ""), ("j", 5, "")];
        let red = with_survivors(&rows, |group| {
            let mut is_green = |edits: &[&Mutant]| {
                let has = |name: &str| edits.iter().any(|it| it.name == name);
                Ok(!(has("3") || has("0") && has("1")))
            };
            red_by_themselves(&group, &mut is_green).unwrap()
        });
        assert_eq!(red, [3]);
    }
}
