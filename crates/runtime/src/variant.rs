//! Gives a constant the value that the compiler has computed for the mutant that is on.

use core::ops::Deref;

use crate::layout::{NO, UNKNOWN, YES};
use crate::probe::mark;
use crate::switch::{STATE, enter};

/// The slots of one constant, and of the mutants of its family.
pub struct Slots {
    /// It has a mark once the baseline has compared this constant's variants.
    pub own: u32,
    /// The family's own slot. That of its mutant `n` is `n` further on, counted from 1.
    pub first: u32,
    pub count: u32,
    /// The mutants from which this constant is computed, in order.
    pub affecting: &'static [u32],
}

/// The constant's value, in an array so that an index after the call makes a place of it.
#[inline(always)]
pub fn variant<T>(
    slots: &Slots,
    original: &'static T,
    edited: fn(u32) -> &'static T,
    differs: fn(&T, &T) -> Option<bool>,
) -> &'static [T; 1] {
    let mutant = slots.active(&|mutant| differs(original, edited(mutant)));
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
    /// The affecting mutant that is on, or 0. The baseline records which of them give another value.
    #[inline(never)]
    fn active(&self, differs: &dyn Fn(u32) -> Option<bool>) -> u32 {
        // SAFETY: `STATE` no longer changes, and the runner has made room for each of these slots.
        unsafe {
            if self.own < STATE.probed_slots && mark(self.own as usize, 0) == 0 {
                for &mutant in self.affecting {
                    let answer = differs(mutant).map_or(UNKNOWN, |it| if it { YES } else { NO });
                    mark((self.first + mutant) as usize, answer);
                }
                mark(self.own as usize, YES);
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
        Some(!self.0.is_same(self.1))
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

/// The types whose values can be compared whole, with no call of the user's code.
pub trait Bits {
    fn is_same(&self, other: &Self) -> bool;
}

macro_rules! compare_by {
    ($($kind:ty),+: $value:ident => $bits:expr) => {$(
        impl Bits for $kind {
            fn is_same(&self, other: &Self) -> bool {
                let [left, right] = [self, other].map(|$value| $bits);
                left == right
            }
        }
    )+};
}

compare_by!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize: value => value);
compare_by!(bool, char, str, core::time::Duration: value => value);
// `==` would call the two zeros equal.
compare_by!(f32, f64: value => value.to_bits());

impl<T: Bits + ?Sized> Bits for &T {
    fn is_same(&self, other: &Self) -> bool {
        T::is_same(self, other)
    }
}

impl<T: Bits> Bits for [T] {
    fn is_same(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(own, other)| own.is_same(other))
    }
}

impl<T: Bits, const N: usize> Bits for [T; N] {
    fn is_same(&self, other: &Self) -> bool {
        self.as_slice().is_same(other)
    }
}

impl<T: Bits> Bits for Option<T> {
    fn is_same(&self, other: &Self) -> bool {
        self.as_slice().is_same(other.as_slice())
    }
}

impl<A: Bits, B: Bits> Bits for (A, B) {
    fn is_same(&self, other: &Self) -> bool {
        self.0.is_same(&other.0) && self.1.is_same(&other.1)
    }
}

impl<A: Bits, B: Bits, C: Bits> Bits for (A, B, C) {
    fn is_same(&self, other: &Self) -> bool {
        self.0.is_same(&other.0) && self.1.is_same(&other.1) && self.2.is_same(&other.2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_the_same_only_if_nothing_can_tell_them_apart() {
        assert_eq!(Pair(&[("a", Some(1_u8))], &[("a", Some(1))]).differs(), Some(false));
        assert_eq!(Pair(&[("a", Some(1_u8))], &[("a", None)]).differs(), Some(true));
        assert_eq!(Pair::<&[u8]>(&&[1][..], &&[1, 2][..]).differs(), Some(true));
        assert_eq!(Pair(&0.0_f32, &-0.0).differs(), Some(true));
        assert_eq!(Pair(&Opaque, &Opaque).differs(), None);
    }
}
