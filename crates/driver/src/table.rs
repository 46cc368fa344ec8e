//! The operations that a driver has, and which of them make and take each type.

use crate::wire::{wire_enum, wire_struct};
use crate::{Datum, Term};

/// An operation that costs this much or more makes a poor test, such as one of `Debug` text.
pub const PENALTY: u32 = 400;
/// The height of a type that nothing can make, and the distance of one that nothing can show.
const NEVER: u32 = u32::MAX;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A function of the library.
    Function,
    /// Makes a value of its parts, or takes a part from one, in the language itself.
    Builtin,
    /// `&x` or `&mut x`.
    Borrow,
    /// Takes any number of its one parameter.
    List,
    /// Takes a value and then any number of steps, and gives the value as they leave it.
    Change,
    /// In a step, a borrow of the value that is being changed. Its one parameter is that value's
    /// type, and it takes no argument.
    Subject,
    /// Gives the text of a value that a test can spell.
    Show,
    /// A literal from the first number to the second. So too `true` and `false`.
    Integer(i128, i128),
    Character,
    Float,
    Text,
    Bytes,
}
wire_enum!(Kind {
    Function {}, Builtin {}, Borrow {}, List {}, Change {}, Subject {}, Show {},
    Integer { 0: least, 1: most }, Character {}, Float {}, Text {}, Bytes {}
});

impl Kind {
    pub fn is_literal(self) -> bool {
        matches!(self, Self::Integer(..) | Self::Character | Self::Float | Self::Text | Self::Bytes)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Operation {
    pub kind: Kind,
    pub parameters: Vec<usize>,
    pub result: usize,
    /// How much it adds to the reading of a test.
    pub cost: u32,
    /// How often it is tried, beside the others. With 0, never.
    pub weight: u32,
    /// Its result may be an argument of any operation. A number should rather be a literal.
    pub is_source: bool,
    /// Its documentation says that it can panic, so a test may expect that.
    pub may_panic: bool,
    /// With a large number it has run out of memory or time, so no such case is run again.
    pub needs_small_numbers: bool,
    /// It gives a `Result`, which a step should rather unwrap than drop.
    pub can_fail: bool,
}
wire_struct!(Operation {
    kind,
    parameters,
    result,
    cost,
    weight,
    is_source,
    may_panic,
    needs_small_numbers,
    can_fail
});

/// The operations that can be used, since all of their arguments can be made.
#[derive(Default)]
pub struct Table {
    pub operations: Vec<Operation>,
    pub(crate) types: Vec<TypeFacts>,
    pub(crate) functions: Vec<usize>,
}

#[derive(Clone, Default)]
pub(crate) struct TypeFacts {
    /// That of its lowest term.
    pub(crate) height: u32,
    /// How many operations it takes to come to a value that can be shown.
    pub(crate) distance: u32,
    pub(crate) makers: Vec<usize>,
    /// Each operation that takes it, and as which parameter.
    pub(crate) takers: Vec<(usize, usize)>,
    pub(crate) show: Option<usize>,
    pub(crate) change: Option<usize>,
    pub(crate) subjects: Vec<usize>,
}

impl Table {
    pub fn new(operations: Vec<Operation>) -> Self {
        let named = operations.iter().flat_map(|it| it.parameters.iter().chain([&it.result]));
        let blank = TypeFacts { height: NEVER, distance: NEVER, ..TypeFacts::default() };
        let types = vec![blank; named.max().map_or(0, |last| last + 1)];
        let mut table = Self { operations, types, functions: Vec::new() };
        table.find_heights();
        for index in 0..table.operations.len() {
            table.file(index);
        }
        // Where a literal will do, nobody would pass on the result of another call.
        for literal in table.operations.iter().filter(|it| it.kind.is_literal()) {
            let takers = &mut table.types[literal.result].takers;
            takers.retain(|&(it, _)| table.operations[it].kind == Kind::Borrow);
        }
        table.find_distances();
        table
    }

    pub fn can_make(&self, ty: usize) -> bool {
        self.types[ty].height != NEVER
    }

    pub fn can_use(&self, operation: usize) -> bool {
        self.operations[operation].weight > 0 && self.height_of(operation) != NEVER
    }

    pub(crate) fn height_of(&self, operation: usize) -> u32 {
        let Operation { kind, parameters, .. } = &self.operations[operation];
        let tallest = parameters.iter().map(|&ty| self.types[ty].height).max().unwrap_or(0);
        // A list of what cannot be made is still of use empty.
        if *kind == Kind::List { 1 } else { tallest.saturating_add(1) }
    }

    fn is_maker(&self, operation: usize) -> bool {
        let Operation { kind, is_source, .. } = self.operations[operation];
        is_source && !matches!(kind, Kind::Change | Kind::Subject | Kind::Show)
    }

    fn find_heights(&mut self) {
        let mut has_fallen = true;
        while std::mem::take(&mut has_fallen) {
            for index in 0..self.operations.len() {
                let height = self.height_of(index);
                let result = self.operations[index].result;
                if self.is_maker(index) && self.can_use(index) && height < self.types[result].height
                {
                    self.types[result].height = height;
                    has_fallen = true;
                }
            }
        }
    }

    fn file(&mut self, index: usize) {
        let Operation { kind, parameters, result, weight, .. } = self.operations[index].clone();
        if self.is_maker(index) && self.can_use(index) {
            self.types[result].makers.push(index);
        }
        match kind {
            _ if weight == 0 => {}
            Kind::Show => self.types[parameters[0]].show = Some(index),
            Kind::Change => self.types[result].change = Some(index),
            Kind::Subject => self.types[parameters[0]].subjects.push(index),
            Kind::Function | Kind::Builtin | Kind::Borrow => {
                // The value at hand need not be one that can be made from nothing.
                for (place, &ty) in parameters.iter().enumerate() {
                    let mut others = parameters.iter().enumerate().filter(|&(at, _)| at != place);
                    if others.all(|(_, &other)| self.can_make(other)) {
                        self.types[ty].takers.push((index, place));
                    }
                }
                if kind == Kind::Function && self.can_use(index) {
                    self.functions.push(index);
                }
            }
            _ => {}
        }
    }

    fn find_distances(&mut self) {
        let mut has_fallen = true;
        while std::mem::take(&mut has_fallen) {
            for ty in 0..self.types.len() {
                let takers = self.types[ty].takers.iter();
                let onward = takers.map(|&(it, _)| self.types[self.operations[it].result].distance);
                let distance = match self.types[ty].show {
                    Some(_) => 0,
                    None => onward.min().unwrap_or(NEVER).saturating_add(1),
                };
                if distance < self.types[ty].distance {
                    self.types[ty].distance = distance;
                    has_fallen = true;
                }
            }
        }
    }

    pub fn of(&self, term: &Term) -> &Operation {
        &self.operations[term.operation]
    }

    pub(crate) fn facts(&self, term: &Term) -> &TypeFacts {
        &self.types[self.of(term).result]
    }

    /// Whether it holds the subject of a step that it is in.
    pub fn is_open(&self, term: &Term) -> bool {
        match self.of(term).kind {
            Kind::Subject => true,
            Kind::Change => self.is_open(&term.args[0]),
            _ => term.args.iter().any(|it| self.is_open(it)),
        }
    }

    /// Lower is easier to read.
    pub fn cost(&self, term: &Term) -> u32 {
        // Among counts and indices, which are unsigned, a payload of 1 is easier to tell than 0.
        let is_payload = matches!(self.of(term).kind, Kind::Integer(..0, _));
        let is_zero = is_payload && term.datum == Datum::Number(0);
        let own = self.of(term).cost + term.datum.cost() + 2 * u32::from(is_zero);
        let dropped = if self.of(term).kind == Kind::Change {
            let steps = term.args.iter().skip(1);
            10 * steps.filter(|it| self.of(it).can_fail).count() as u32
        } else {
            0
        };
        term.args.iter().fold(own + dropped, |sum, it| sum + self.cost(it))
    }

    /// The part of [`Self::cost`] that comes of its worst operation, if that is poor.
    pub fn penalty(&self, term: &Term) -> u32 {
        let own = Some(self.of(term).cost).filter(|&cost| cost >= PENALTY).unwrap_or(0);
        term.args.iter().map(|it| self.penalty(it)).fold(own, u32::max)
    }

    /// Whether it uses no operation that has been taken away since it was made.
    pub fn allows(&self, term: &Term) -> bool {
        self.of(term).weight > 0 && term.args.iter().all(|it| self.allows(it))
    }

    pub(crate) fn is_too_large(&self, case: &Term) -> bool {
        let mut needs_small_numbers = false;
        case.visit(&mut |part| needs_small_numbers |= self.of(part).needs_small_numbers);
        needs_small_numbers && case.has_large_number()
    }

    /// The lowest term of a type that can be made.
    pub(crate) fn simplest(&self, ty: usize) -> Term {
        let makers = self.types[ty].makers.iter().copied();
        let lowest = makers.min_by_key(|&it| (self.height_of(it), self.operations[it].cost));
        let operation = lowest.expect("the type can be made");
        let Operation { kind, parameters, .. } = &self.operations[operation];
        let args = if *kind == Kind::List {
            Vec::new()
        } else {
            parameters.iter().map(|&ty| self.simplest(ty)).collect()
        };
        Term { operation, datum: Datum::simplest(*kind), args }
    }
}
