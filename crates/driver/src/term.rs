//! A case is a term: an operation on the values of other terms.
//!
//! Each value has one user, so a term can always be written as code that the borrow checker accepts.

use crate::Kind;
use crate::wire::{wire_enum, wire_struct};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub operation: usize,
    pub datum: Datum,
    pub args: Vec<Term>,
}
wire_struct!(Term { operation, datum, args });

/// The value of a literal.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Datum {
    None,
    Number(i128),
    Character(u32),
    /// The bits of an `f64`.
    Float(u64),
    Text(String),
    Bytes(Vec<u8>),
}
wire_enum!(Datum {
    None {}, Number { 0: value }, Character { 0: code }, Float { 0: bits }, Text { 0: text },
    Bytes { 0: bytes }
});

/// The way from a term to one of its parts: the place of each argument.
pub(crate) type Path = Vec<usize>;

impl Term {
    pub(crate) fn call(operation: usize, args: Vec<Self>) -> Self {
        Self { operation, datum: Datum::None, args }
    }

    /// Itself and all its parts, outer ones first.
    pub fn parts(&self) -> Vec<(Path, &Self)> {
        let mut parts = vec![(Path::new(), self)];
        let mut next = 0;
        while let Some((path, term)) = parts.get(next).cloned() {
            let args = term.args.iter().enumerate();
            parts.extend(args.map(|(place, arg)| ([&path[..], &[place]].concat(), arg)));
            next += 1;
        }
        parts
    }

    pub(crate) fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        for arg in &self.args {
            arg.visit(visit);
        }
    }

    pub(crate) fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        for arg in &mut self.args {
            arg.visit_mut(visit);
        }
    }

    pub fn has_large_number(&self) -> bool {
        self.largest_number() > 5000
    }

    pub(crate) fn largest_number(&self) -> u128 {
        let own = if let Datum::Number(number) = self.datum { number.unsigned_abs() } else { 0 };
        self.args.iter().map(Self::largest_number).fold(own, u128::max)
    }

    /// A copy with another part at `path`.
    pub(crate) fn with(&self, path: &[usize], part: Self) -> Self {
        let mut whole = self.clone();
        *path.iter().fold(&mut whole, |term, &place| &mut term.args[place]) = part;
        whole
    }

    /// At least the bytes of its encoding, over eight.
    pub(crate) fn size(&self) -> usize {
        let own = match &self.datum {
            Datum::Text(text) => 3 + text.len().div_ceil(4),
            Datum::Bytes(bytes) => 3 + bytes.len().div_ceil(2),
            Datum::None => 3,
            _ => 8,
        };
        self.args.iter().fold(own, |sum, it| sum + it.size())
    }
}

impl Datum {
    pub(crate) fn simplest(kind: Kind) -> Self {
        match kind {
            Kind::Integer(least, most) => Self::Number(0.clamp(least, most)),
            Kind::Character => Self::Character('a'.into()),
            Kind::Float => Self::Float(0),
            Kind::Text => Self::Text(String::new()),
            Kind::Bytes => Self::Bytes(Vec::new()),
            _ => Self::None,
        }
    }

    pub(crate) fn cost(&self) -> u32 {
        match self {
            Self::None => 0,
            Self::Number(number) => {
                let size = number.unsigned_abs();
                let digits = size.to_string();
                let is_round = digits.trim_end_matches('0').len() < 2
                    || size.is_power_of_two()
                    || (size + 1).is_power_of_two();
                let by_size = if size < 16 { size as u32 } else { 12 + size.ilog2() };
                by_size + u32::from(*number < 0) + if is_round { 0 } else { 2 }
            }
            Self::Character(code) => character_cost(*code),
            Self::Float(bits) => 2 * f64::from_bits(*bits).to_string().len().min(40) as u32,
            // An empty text then shows that being empty matters.
            Self::Text(text) if text.is_empty() => 7,
            Self::Text(text) => text.chars().map(|it| character_cost(it.into())).sum(),
            Self::Bytes(bytes) => bytes.iter().map(|&it| character_cost(it.into())).sum(),
        }
    }
}

fn character_cost(code: u32) -> u32 {
    match char::from_u32(code).unwrap_or_default() {
        '0' | 'a' => 6,
        '1' | 'b' => 7,
        '2' | 'c' => 8,
        '3'..='9' | 'd'..='z' => 9,
        ' '..='~' => 10,
        '\0' | '\n' | 'é' | 'ÿ' => 11,
        _ => 13,
    }
}
