//! Makes a new case from an old one, by one to four edits.

use crate::compose::Composer;
use crate::{Datum, Kind, Table, Term, rewrite};

/// A larger case is slow, and would make no test that anyone reads.
const MOST_SIZE: usize = 1200;

impl Composer<'_> {
    /// `misses` are operands that came near each other when the case ran.
    pub(crate) fn vary(&mut self, case: &Term, misses: &[(i128, i128)]) -> Term {
        let mut varied = case.clone();
        for _ in 0..[1, 1, 1, 2, 2, 3, 4][self.random.below(7)] {
            match self.random.below(24) {
                0..=9 if self.vary_literal(&mut varied) => {}
                10..=11 if !misses.is_empty() => {
                    let (left, right) = misses[self.random.below(misses.len())];
                    let (from, to) =
                        if self.random.one_in(2) { (left, right) } else { (right, left) };
                    let beside = [0, 0, 0, 1, -1][self.random.below(5)];
                    self.steer(&mut varied, from, to.saturating_add(beside));
                }
                12..=13 => self.copy_part(&mut varied),
                14 => self.swap_operation(&mut varied),
                _ => self.reshape(&mut varied),
            }
        }
        if varied.size() > MOST_SIZE { case.clone() } else { varied }
    }

    /// Calls `edit` on one of the parts that are wanted. False if there is none.
    fn edit_one(
        &mut self,
        term: &mut Term,
        is_wanted: impl Fn(&Table, &Term) -> bool,
        edit: impl FnOnce(&mut Self, &mut Term),
    ) -> bool {
        let table = self.table;
        let mut wanted = 0;
        term.visit(&mut |part| wanted += usize::from(is_wanted(table, part)));
        let chosen = self.random.below(wanted);
        let mut seen = 0;
        let mut edit = Some(edit);
        term.visit_mut(&mut |part| {
            if edit.is_some() && is_wanted(table, part) {
                if let Some(edit) = edit.take_if(|_| seen == chosen) {
                    edit(self, part);
                }
                seen += 1;
            }
        });
        wanted > 0
    }

    pub(crate) fn vary_literal(&mut self, term: &mut Term) -> bool {
        self.edit_one(term, is_literal, |composer, part| {
            let kind = composer.table.of(part).kind;
            composer.literals().vary(&mut part.datum, kind);
        })
    }

    fn steer(&mut self, term: &mut Term, from: i128, to: i128) {
        let steer = |composer: &mut Self, part: &mut Term| {
            let kind = composer.table.of(part).kind;
            composer.literals().steer(&mut part.datum, kind, from, to);
        };
        let is_equal = |_: &Table, part: &Term| part.datum == Datum::Number(from);
        let gap = to.saturating_sub(from);
        if self.random.one_in(3) && (1..=40).contains(&gap) {
            let has_items = |table: &Table, part: &Term| first_item(table, part) < part.args.len();
            if self.edit_one(term, has_items, |composer, part| composer.repeat(part, gap as usize))
            {
                return;
            }
        }
        if self.random.one_in(3) || !self.edit_one(term, is_equal, steer) {
            self.edit_one(term, is_literal, steer);
        }
    }

    /// Makes one part the same as another of its type, or nearly.
    fn copy_part(&mut self, term: &mut Term) {
        let table = self.table;
        let mut sources = Vec::new();
        term.visit(&mut |part| {
            sources.extend(Some(part).filter(|it| table.of(it).is_source && !table.is_open(it)));
        });
        let Some(source) = self.random.pick(&sources).map(|&it| it.clone()) else { return };
        let ty = table.of(&source).result;
        let is_alike = |table: &Table, part: &Term| {
            table.of(part).result == ty && *part != source && !table.is_open(part)
        };
        self.edit_one(term, is_alike, |composer, part| {
            *part = source.clone();
            if composer.random.one_in(2) {
                composer.vary_literal(part);
            }
        });
    }

    /// Puts another operation of the same signature in the place of one, or swaps two arguments.
    fn swap_operation(&mut self, term: &mut Term) {
        let is_call = |table: &Table, part: &Term| {
            matches!(table.of(part).kind, Kind::Function | Kind::Builtin) && !part.args.is_empty()
        };
        self.edit_one(term, is_call, |composer, part| {
            let parameters = &composer.table.of(part).parameters;
            let last = parameters.len() - 1;
            if last > 0 && parameters[last] == parameters[last - 1] && composer.random.one_in(2) {
                part.args.swap(last, last - 1);
            } else if let Some(&other) =
                composer.random.pick(&rewrite::siblings(composer.table, part))
            {
                part.operation = other;
            }
        });
    }

    fn reshape(&mut self, term: &mut Term) {
        let can_change = |table: &Table, part: &Term| table.facts(part).change.is_some();
        let is_list = |table: &Table, part: &Term| first_item(table, part) <= part.args.len();
        let can_be_made = |table: &Table, part: &Term| {
            table.can_make(table.of(part).result)
                && table.of(part).is_source
                && !table.is_open(part)
        };
        let is_done = match self.random.below(10) {
            0..=2 => self.edit_one(term, can_change, |it, part| *part = it.add_step(part.clone())),
            3..=4 => self.edit_one(term, is_list, Self::edit_list),
            5..=6 => self.edit_one(term, can_be_made, |composer, part| {
                *part = composer.make(composer.table.of(part).result);
            }),
            _ => false,
        };
        if !is_done {
            let mut bases = rewrite::bases(self.table, term);
            let mut base = bases.swap_remove(self.random.below(bases.len()));
            for _ in 0..[0, 1, 1, 2][self.random.below(4)] {
                base = self.pass_on(base);
            }
            *term = base;
        }
        *term = self.close(term.clone());
    }

    fn edit_list(&mut self, list: &mut Term) {
        let first = first_item(self.table, list);
        let operation = self.table.of(list);
        let items = list.args.len() - first;
        let one = first + self.random.below(items);
        let other = first + self.random.below(items);
        match self.random.below(5) {
            0 if items > 0 => _ = list.args.remove(one),
            1 if items > 1 => list.args.swap(one, other),
            2..=3 if items > 0 => {
                let times = self.literals().length().clamp(1, 20);
                self.repeat(list, times);
            }
            _ if operation.kind == Kind::Change => *list = self.add_step(list.clone()),
            _ if self.table.can_make(operation.parameters[0]) => {
                list.args.insert(one, self.make(operation.parameters[0]));
            }
            _ => {}
        }
    }

    /// Adds copies of an item or a step. Half of the time their numbers count up, as keys would.
    fn repeat(&mut self, list: &mut Term, times: usize) {
        let table = self.table;
        let first = first_item(self.table, list);
        let at = first + self.random.below(list.args.len() - first);
        let counts = self.random.one_in(2);
        let mut copy = list.args[at].clone();
        for done in 1..=times {
            copy.visit_mut(&mut |part| {
                if let (Kind::Integer(_, most), Datum::Number(number)) =
                    (table.of(part).kind, &mut part.datum)
                {
                    *number += i128::from(counts && *number < most);
                }
            });
            list.args.insert(at + done, copy.clone());
        }
    }
}

fn is_literal(table: &Table, part: &Term) -> bool {
    table.of(part).kind.is_literal()
}

/// Where a list's items or a change's steps start among its arguments; past any for other terms.
pub(crate) fn first_item(table: &Table, part: &Term) -> usize {
    match table.of(part).kind {
        // A list that holds a step's subject must keep it, once.
        Kind::List if !table.is_open(part) => 0,
        Kind::Change => 1,
        _ => usize::MAX,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dictionary, Operation, shrink};

    /// A stack of numbers, with a list to make it from and an iterator that borrows it.
    fn table() -> Table {
        let [number, text, list, stack, shared, lent, iterator, lent_iterator] =
            [0, 1, 2, 3, 4, 5, 6, 7];
        let operation = |(kind, parameters, result): (Kind, &[usize], usize)| Operation {
            parameters: parameters.into(),
            is_source: kind.is_literal() || result > text,
            cost: 5,
            weight: 1,
            may_panic: false,
            needs_small_numbers: false,
            can_fail: false,
            kind,
            result,
        };
        let operations: [(_, &[_], _); 18] = [
            (Kind::Integer(-9, 9), &[], number),
            (Kind::Text, &[], text),
            (Kind::Show, &[number], text),
            (Kind::List, &[number], list),
            (Kind::Function, &[list, text], stack),
            (Kind::Borrow, &[stack], shared),
            (Kind::Borrow, &[stack], lent),
            (Kind::Borrow, &[iterator], lent_iterator),
            (Kind::Function, &[lent, number], number),
            (Kind::Function, &[lent, lent], number),
            (Kind::Function, &[shared, shared], number),
            (Kind::Function, &[lent], iterator),
            (Kind::Function, &[lent_iterator], number),
            (Kind::Change, &[stack], stack),
            (Kind::Subject, &[stack], shared),
            (Kind::Subject, &[stack], lent),
            (Kind::Change, &[iterator], iterator),
            (Kind::Subject, &[iterator], lent_iterator),
        ];
        Table::new(operations.map(operation).into())
    }

    /// The types of the subjects that a term leaves open. The driver's `unsafe` rests on these rules.
    fn open_subjects(table: &Table, term: &Term) -> Vec<usize> {
        let Operation { kind, parameters, .. } = table.of(term);
        let types = Vec::from_iter(term.args.iter().map(|it| table.of(it).result));
        match kind {
            Kind::Subject => return parameters.clone(),
            Kind::Change => {
                assert_eq!(types[..1], *parameters);
                for step in &term.args[1..] {
                    assert_eq!(open_subjects(table, step), *parameters, "{term:?}");
                }
                return open_subjects(table, &term.args[0]);
            }
            Kind::List => assert!(types.iter().all(|it| *it == parameters[0])),
            _ => assert_eq!(types, *parameters),
        }
        term.args.iter().flat_map(|it| open_subjects(table, it)).collect()
    }

    #[test]
    fn types_fit_and_each_step_borrows_its_subject_once_however_a_case_is_rewritten() {
        let table = table();
        let dictionary = Dictionary::default();
        let mut composer = Composer::new(&table, &dictionary, 1);
        let mut with_steps = 0;
        for _ in 0..60 {
            let mut case = composer.any_case().unwrap();
            for _ in 0..8 {
                composer.learn(&case);
                case = composer.vary(&case, &[(1, 3)]);
                assert_eq!(open_subjects(&table, &case), []);
            }
            with_steps +=
                usize::from(case.parts().iter().any(|it| table.of(it.1).kind == Kind::Subject));
            let passes = if case.size() < 200 { &shrink::PASSES[..2] } else { &[] };
            for other in passes
                .iter()
                .flat_map(|pass| pass(&composer, &case))
                .chain(rewrite::bases(&table, &case))
            {
                assert_eq!(open_subjects(&table, &other), [], "{case:?}");
            }
        }
        assert!(with_steps > 10, "{with_steps}");
    }
}
