//! Records, in the baseline, a yes or a no about a value. That tells why a mutant survives, and
//! never decides which tests run.

use core::any::type_name;
use core::hash::{Hash, Hasher};
use core::mem::discriminant;

use crate::layout::{ANYWHERE, AT_END, AT_START, NO, UNKNOWN, YES};
use crate::number::Number;
use crate::probe::{Operand, mark, operand, read};
use crate::switch::STATE;

/// Searching a longer text at each call could make the baseline quadratic.
const LONGEST_TEXT: usize = 4096;

#[inline(always)]
fn is_recorded(slot: u32) -> bool {
    // SAFETY: `STATE` no longer changes.
    !cfg!(redden_driven) && slot < unsafe { STATE.probed_slots }
}

/// `None` is an answer that the probe could not find.
#[inline(never)]
fn record(slot: u32, answer: Option<bool>) {
    if is_recorded(slot) {
        // SAFETY: the slot is inside the map.
        unsafe { mark(slot as usize, answer.map_or(UNKNOWN, |it| if it { YES } else { NO })) };
    }
}

/// Is it true?
#[inline(always)]
pub fn truth(slot: u32, value: bool) -> bool {
    if is_recorded(slot) {
        record(slot, Some(value));
    }
    value
}

/// A guard that records that its pattern has matched, and lets the next arm have the value.
#[inline(always)]
pub fn matched(slot: u32) -> bool {
    !truth(slot, true)
}

/// Is it an `Err` or a `None`?
#[inline(always)]
pub fn failure<T>(slot: u32, value: T) -> T {
    if is_recorded(slot) {
        record_failure(slot, type_name::<T>(), variant(&value));
    }
    value
}

#[inline(never)]
fn record_failure(slot: u32, name: &str, variant: u64) {
    let failures = [("core::result::Result<", 1), ("core::option::Option<", 0)];
    let failure = failures.iter().find(|(start, _)| name.starts_with(start));
    record(slot, failure.map(|&(_, failure)| variant == failure));
}

/// Is it another number than `other`? A `bool` counts as 0 or 1.
#[inline(always)]
pub fn differs<T>(slot: u32, value: T, other: i128) -> T {
    if is_recorded(slot) {
        // SAFETY: the operand comes from a live reference.
        unsafe { record_difference(slot, operand(&value), other) };
    }
    value
}

#[inline(never)]
unsafe fn record_difference(slot: u32, (name, at): Operand, other: i128) {
    // SAFETY: the operand is what it says.
    let answer = match unsafe { Number::read(name, at) } {
        Some(Number::Integer(value, _)) => Some(value != other),
        Some(Number::Float(value)) => Some(value != other as f64),
        Some(Number::Single(value)) => Some(value != other as f32),
        _ => None,
    };
    record(slot, answer);
}

/// Would assigning the constant `new` change `place`? With `is_variant`, `new` has no fields.
#[inline(always)]
pub fn changes_to_constant<T>(slot: u32, place: &T, new: &T, is_variant: bool) {
    if is_recorded(slot) {
        let variants = [variant(place), variant(new)];
        // SAFETY: the operands come from live references.
        unsafe { record_change(slot, [operand(place), operand(new)], variants, is_variant) };
    }
}

/// As [`changes_to_constant`], for a value that the assignment may coerce.
#[inline(always)]
pub fn changes<A, B>(slot: u32, place: &A, new: &B) {
    if is_recorded(slot) {
        let variants = [variant(place), variant(new)];
        // SAFETY: the operands come from live references.
        unsafe { record_change(slot, [operand(place), operand(new)], variants, false) };
    }
}

#[inline(never)]
unsafe fn record_change(slot: u32, [old, new]: [Operand; 2], variants: [u64; 2], is_variant: bool) {
    // SAFETY: the operands are what they say.
    let answer = match unsafe { read(old, new) } {
        Some((old, new)) => Some(old != new),
        None if old.0 != new.0 => None,
        None if variants[0] != variants[1] => Some(true),
        None => is_variant.then_some(false),
    };
    record(slot, answer);
}

/// Is `needle` in one of the places of `one` and in none of `other`, or the other way round?
/// An empty needle stands for white space.
#[inline(always)]
pub fn finds_text<T: ?Sized>(slot: u32, text: &T, needle: &str, one: u8, other: u8) {
    if is_recorded(slot) {
        // SAFETY: the operand comes from a live reference.
        unsafe { record_text(slot, operand(text), needle, [one, other]) };
    }
}

#[inline(never)]
unsafe fn record_text(slot: u32, (name, at): Operand, needle: &str, [one, other]: [u8; 2]) {
    // SAFETY: the operand is what it says.
    let text = unsafe {
        match name {
            "&str" => *at.cast::<&str>(),
            "&&str" => **at.cast::<&&str>(),
            _ => return record(slot, None),
        }
    };
    let searches = (one | other) & ANYWHERE != 0;
    if searches && text.len() > LONGEST_TEXT {
        return record(slot, None);
    }
    let (starts, ends) = match needle {
        "" => (text.starts_with(char::is_whitespace), text.ends_with(char::is_whitespace)),
        _ => (text.starts_with(needle), text.ends_with(needle)),
    };
    let holds = searches && text.contains(needle);
    let found =
        (u8::from(starts) * AT_START) | (u8::from(ends) * AT_END) | (u8::from(holds) * ANYWHERE);
    record(slot, Some((found & one != 0) != (found & other != 0)));
}

/// Lets a probe run just before an expression.
#[inline(always)]
pub fn after<T>(_probe: (), value: T) -> T {
    value
}

/// Was the statement left early, by a `return` or a panic? It was, unless this is finished.
pub struct Statement(pub u32);

impl Statement {
    #[inline(always)]
    pub fn finish(self) {
        truth(self.0, false);
        core::mem::forget(self);
    }
}

impl Drop for Statement {
    fn drop(&mut self) {
        truth(self.0, true);
    }
}

/// The number of an enum's variant, and 0 for any other type.
fn variant<T>(value: &T) -> u64 {
    let mut hasher = Sum(0);
    discriminant(value).hash(&mut hasher);
    hasher.0
}

/// Gives back the one integer that it is fed.
struct Sum(u64);

impl Hasher for Sum {
    fn write(&mut self, bytes: &[u8]) {
        let add = |sum: u64, &byte: &u8| sum.rotate_left(8) ^ u64::from(byte);
        self.0 = match cfg!(target_endian = "little") {
            true => bytes.iter().rev().fold(0, add),
            false => bytes.iter().fold(0, add),
        };
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variants_are_numbered_as_they_are_declared() {
        assert_eq!([None, Some(&1)].map(|it| variant(&it)), [0, 1]);
        assert_eq!([Ok(7), Err("")].map(|it| variant(&it)), [0, 1]);
        assert_eq!(variant(&(1, 2)), 0);
    }
}
