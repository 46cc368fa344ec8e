//! Makes random terms whose types fit.

use std::collections::BTreeSet;

use crate::literals::Literals;
use crate::random::Random;
use crate::{Datum, Dictionary, Kind, Operation, PENALTY, Table, Term};

/// How much higher than it must be a new term may grow.
const SLACK: u32 = 3;
const MOST_BANKED: usize = 200;
const MOST_BANKED_SIZE: usize = 120;
const MOST_LISTED: usize = 40;

pub(crate) struct Composer<'a> {
    pub(crate) table: &'a Table,
    pub(crate) dictionary: &'a Dictionary,
    pub(crate) random: Random,
    /// By type, terms that have given a value: a text that parses is hard to come by again.
    bank: Vec<Vec<Term>>,
    banked: BTreeSet<Term>,
}

impl<'a> Composer<'a> {
    pub(crate) fn new(table: &'a Table, dictionary: &'a Dictionary, seed: u64) -> Self {
        let bank = vec![Vec::new(); table.types.len()];
        let banked = BTreeSet::new();
        Self { table, dictionary, random: Random(seed), bank, banked }
    }

    pub(crate) fn literals(&mut self) -> Literals<'_> {
        Literals { dictionary: self.dictionary, random: &mut self.random }
    }

    /// Takes in the parts of a case that has given a value.
    pub(crate) fn learn(&mut self, case: &Term) {
        let table = self.table;
        case.visit(&mut |part| {
            let Operation { kind, result, is_source, .. } = *table.of(part);
            if is_source
                && kind != Kind::Borrow
                && part.size() <= MOST_BANKED_SIZE
                && !table.is_open(part)
                && table.penalty(part) == 0
                && self.banked.insert(part.clone())
            {
                match &mut self.bank[result] {
                    full if full.len() == MOST_BANKED => {
                        full[self.random.below(MOST_BANKED)] = part.clone();
                    }
                    terms => terms.push(part.clone()),
                }
            }
        });
    }

    pub(crate) fn banked(&self, ty: usize) -> &[Term] {
        &self.bank[ty]
    }

    /// A term of a type that can be made.
    pub(crate) fn make(&mut self, ty: usize) -> Term {
        let slack = self.random.below(SLACK as usize + 1) as u32;
        self.make_within(ty, self.table.types[ty].height + slack)
    }

    fn make_within(&mut self, ty: usize, height: u32) -> Term {
        let table = self.table;
        let facts = &self.table.types[ty];
        let odds = if table.operations[facts.makers[0]].kind.is_literal() { 4 } else { 2 };
        if self.random.one_in(odds) && !self.bank[ty].is_empty() {
            return self.bank[ty][self.random.below(self.bank[ty].len())].clone();
        }
        let fits = |it| u32::from(table.height_of(it) <= height.max(facts.height));
        let maker = self.random.weighted(&facts.makers, fits).expect("its lowest maker fits");
        let term = self.call_within(maker, height.saturating_sub(1), None);
        if facts.change.is_some() && height > facts.height && self.random.one_in(3) {
            let steps = 1 + self.random.below(4);
            return (0..steps).fold(term, |term, _| self.add_step(term));
        }
        term
    }

    /// `given` is one of the arguments, with its place.
    fn call_within(
        &mut self,
        operation: usize,
        height: u32,
        mut given: Option<(usize, Term)>,
    ) -> Term {
        let Operation { kind, parameters, .. } = &self.table.operations[operation];
        let mut args: Vec<Term> = Vec::new();
        if *kind == Kind::List {
            let item = &self.table.types[parameters[0]];
            let length = if item.height <= height.max(1) { self.literals().length() } else { 0 };
            args.extend(
                (0..length.min(MOST_LISTED)).map(|_| self.make_within(parameters[0], height)),
            );
            return Term::call(operation, args);
        }
        for (place, &ty) in parameters.iter().enumerate() {
            let earlier = args.iter().chain(given.iter().map(|(_, term)| term));
            let mut alike =
                earlier.filter(|it| self.table.of(it).result == ty && !self.table.is_open(it));
            let like = match alike.next_back() {
                Some(last) if self.random.one_in(2) => Some(last.clone()),
                _ => None,
            };
            args.push(match (given.take_if(|(at, _)| *at == place), like) {
                (Some((_, term)), _) => term,
                (None, Some(mut copy)) => {
                    if !self.random.one_in(4) {
                        self.vary_literal(&mut copy);
                    }
                    copy
                }
                (None, None) => self.make_within(ty, height),
            });
        }
        let datum = if kind.is_literal() { self.literals().make(*kind) } else { Datum::None };
        Term { operation, datum, args }
    }

    /// A call of any function of the library, ready to be observed.
    pub(crate) fn any_case(&mut self) -> Option<Term> {
        let table = self.table;
        let function = self.random.weighted(&table.functions, |it| table.operations[it].weight)?;
        Some(self.case_of(function))
    }

    pub(crate) fn case_of(&mut self, function: usize) -> Term {
        let call = self.call_within(function, self.table.height_of(function) + 1, None);
        self.close(call)
    }

    /// Gives the term to any operation that takes it.
    pub(crate) fn pass_on(&mut self, term: Term) -> Term {
        let table = self.table;
        let is_borrowed = table.of(&term).kind == Kind::Borrow;
        let weight = |(it, _): (usize, usize)| match &table.operations[it] {
            Operation { kind: Kind::Borrow, .. } if is_borrowed => 0,
            Operation { kind: Kind::Borrow, result, .. } => {
                table.types[*result].takers.len().min(40) as u32 * 2
            }
            other => other.weight,
        };
        let Some((taker, place)) = self.random.weighted(&table.facts(&term).takers, weight) else {
            return term;
        };
        let call = self.call_within(taker, table.height_of(taker).min(8), Some((place, term)));
        if table.of(&call).kind == Kind::Borrow { self.pass_on(call) } else { call }
    }

    /// Passes a term on until its value can be shown, if it ever can.
    pub(crate) fn close(&mut self, mut term: Term) -> Term {
        let table = self.table;
        loop {
            let facts = table.facts(&term);
            let weight = |(it, _): (usize, usize)| {
                let taker = &table.operations[it];
                let is_nearer = table.types[taker.result].distance < facts.distance;
                // `Debug` text makes a poor test, but shows the most.
                let favour = if taker.cost >= PENALTY { 6 } else { 1 };
                u32::from(is_nearer) * favour * if taker.parameters.len() == 1 { 3 } else { 1 }
            };
            let Some((taker, place)) = self.random.weighted(&facts.takers, weight) else {
                return term;
            };
            term = self.call_within(taker, table.height_of(taker).min(8), Some((place, term)));
        }
    }

    /// Changes the term's value by one more step, if its type has any.
    pub(crate) fn add_step(&mut self, term: Term) -> Term {
        let table = self.table;
        let facts = self.table.facts(&term);
        let takers = |it: usize| table.types[table.operations[it].result].takers.len() as u32;
        // The last subject is the one that can change the value.
        let weight =
            |it| takers(it).min(1) * if Some(&it) == facts.subjects.last() { 4 } else { 1 };
        let (Some(change), Some(subject)) =
            (facts.change, self.random.weighted(&facts.subjects, weight))
        else {
            return term;
        };
        let mut step = Term::call(subject, Vec::new());
        for _ in 0..[1, 1, 1, 2, 2, 3][self.random.below(6)] {
            step = self.pass_on(step);
            if table.facts(&step).show.is_some() {
                break;
            }
            if self.random.one_in(6) {
                step = self.add_step(step);
            }
        }
        if self.random.one_in(2) {
            step = self.close(step);
        }
        let mut changed =
            if term.operation == change { term } else { Term::call(change, vec![term]) };
        let steps = changed.args.len();
        let place = if self.random.one_in(2) { steps } else { 1 + self.random.below(steps) };
        changed.args.insert(place, step);
        changed
    }
}
