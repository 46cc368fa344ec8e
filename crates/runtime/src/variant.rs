//! Gives a constant the value that the compiler has computed for the mutant that is on.

use core::ops::Deref;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::layout::{NO, UNKNOWN, YES};
use crate::probe::mark;
use crate::switch::{STATE, enter};

/// The slots of the mutants of one constant's family. Each constant has this in a static.
pub struct Slots {
    /// The family's own slot. That of its mutant `n` is `n` further on, counted from 1.
    first: u32,
    count: u32,
    /// The mutants from which this constant is computed, in order.
    affecting: &'static [u32],
    /// The baseline has compared this constant's variants. The map cannot say that: a file that is
    /// compiled twice has two constants, which share their slots but may differ in value.
    is_compared: AtomicBool,
}

/// The constant's value, in an array so that an index after the call makes a place of it.
///
/// `edited(0)` is an unedited copy. It is compiled together with the variants, so equal data that
/// they borrow mostly has one address, which the original's need not have.
#[inline(always)]
pub fn variant<T>(
    slots: &Slots,
    original: &'static T,
    edited: fn(u32) -> &'static T,
    differs: fn(&T, &T) -> Option<bool>,
) -> &'static [T; 1] {
    let mutant = slots.active(&|mutant| differs(edited(0), edited(mutant)));
    core::array::from_ref(if mutant == 0 { original } else { edited(mutant) })
}

/// All uses of a constant can share one value only if it has no destructor and cannot change.
#[inline(always)]
pub fn shareable<T: Copy + Sync>(constant: &'static T) -> &'static T {
    constant
}

/// Runs only while compiling, where it stops a variant before a large value is computed.
pub const fn fits<T>(most_bytes: usize) {
    assert!(size_of::<T>() <= most_bytes);
}

impl Slots {
    pub const fn new(first: u32, count: u32, affecting: &'static [u32]) -> Self {
        Self { first, count, affecting, is_compared: AtomicBool::new(false) }
    }

    /// The affecting mutant that is on, or 0. The baseline records which of them give another value.
    #[inline(never)]
    fn active(&self, differs: &dyn Fn(u32) -> Option<bool>) -> u32 {
        // SAFETY: `STATE` no longer changes, and the runner has made room for each of these slots.
        unsafe {
            if self.first + self.count < STATE.probed_slots && !self.is_compared.load(Relaxed) {
                for &mutant in self.affecting {
                    let answer = differs(mutant).map_or(UNKNOWN, |it| if it { YES } else { NO });
                    mark((self.first + mutant) as usize, answer);
                }
                self.is_compared.store(true, Relaxed);
            }
        }
        let mutant = enter(self.first, self.count + 1).saturating_sub(1);
        if mutant == 0 || self.affecting.binary_search(&mutant).is_err() {
            return 0;
        }
        // SAFETY: a switch that is on has its slot in the map.
        unsafe { *STATE.hits.add((self.first + mutant) as usize) = 1 };
        mutant
    }
}

/// Two values of a constant. Where their type is not [`Bits`], `differs` is that of [`Opaque`].
pub struct Pair<'a, T>(pub &'a T, pub &'a T);

pub struct Opaque;

impl<T: Bits> Pair<'_, T> {
    pub fn differs(&self) -> Option<bool> {
        match self.0.difference(self.1) {
            Difference::None => Some(false),
            Difference::InAddress => None,
            Difference::InValue => Some(true),
        }
    }
}

impl<T> Deref for Pair<'_, T> {
    type Target = Opaque;

    fn deref(&self) -> &Opaque {
        &Opaque
    }
}

impl Opaque {
    pub fn differs(&self) -> Option<bool> {
        None
    }
}

/// How two values differ. That of a whole is the greatest among its parts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difference {
    None,
    /// They refer to equal values in two places, which `ptr::eq` can tell apart.
    InAddress,
    InValue,
}

/// The types whose values can be compared whole, with no call of the user's code.
pub trait Bits {
    fn difference(&self, other: &Self) -> Difference;
}

macro_rules! compare_by {
    ($($kind:ty),+: $value:ident => $bits:expr) => {$(
        impl Bits for $kind {
            fn difference(&self, other: &Self) -> Difference {
                let [left, right] = [self, other].map(|$value| $bits);
                if left == right { Difference::None } else { Difference::InValue }
            }
        }
    )+};
}

compare_by!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize: value => value);
compare_by!(bool, char, str, core::time::Duration: value => value);
// `==` would call the two zeros equal.
compare_by!(f32, f64: value => value.to_bits());

impl<T: Bits + ?Sized> Bits for &T {
    fn difference(&self, other: &Self) -> Difference {
        if core::ptr::eq(*self, *other) {
            return Difference::None;
        }
        T::difference(self, other).max(Difference::InAddress)
    }
}

impl<T: Bits> Bits for [T] {
    fn difference(&self, other: &Self) -> Difference {
        if self.len() != other.len() {
            return Difference::InValue;
        }
        let differences = self.iter().zip(other).map(|(own, other)| own.difference(other));
        differences.max().unwrap_or(Difference::None)
    }
}

impl<T: Bits, const N: usize> Bits for [T; N] {
    fn difference(&self, other: &Self) -> Difference {
        self.as_slice().difference(other)
    }
}

impl<T: Bits> Bits for Option<T> {
    fn difference(&self, other: &Self) -> Difference {
        self.as_slice().difference(other.as_slice())
    }
}

impl<A: Bits, B: Bits> Bits for (A, B) {
    fn difference(&self, other: &Self) -> Difference {
        self.0.difference(&other.0).max(self.1.difference(&other.1))
    }
}

impl<A: Bits, B: Bits, C: Bits> Bits for (A, B, C) {
    fn difference(&self, other: &Self) -> Difference {
        let of_first_two = self.0.difference(&other.0).max(self.1.difference(&other.1));
        of_first_two.max(self.2.difference(&other.2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_the_same_only_if_nothing_can_tell_them_apart() {
        let text = "a";
        let cells = [0_u8; 2];
        assert_eq!(Pair(&[(text, Some(1_u8))], &[(text, Some(1))]).differs(), Some(false));
        assert_eq!(Pair(&[(text, Some(1_u8))], &[(text, None)]).differs(), Some(true));
        assert_eq!(Pair(&&cells[0], &&cells[1]).differs(), None);
        assert_eq!(Pair(&(&cells[0], 1), &(&cells[1], 2)).differs(), Some(true));
        assert_eq!(Pair::<&[u8]>(&&[1][..], &&[1, 2][..]).differs(), Some(true));
        assert_eq!(Pair(&0.0_f32, &-0.0).differs(), Some(true));
        assert_eq!(Pair(&Opaque, &Opaque).differs(), None);
    }
}
