//! Gives a cast of an enum the value that it has under the mutant that is on.

use core::sync::atomic::AtomicBool;

use crate::layout::{NO, YES};
use crate::switch::{STATE, enter};

/// rustc keeps the tag of an `Option`, or of any other enum round this one, in the values that this
/// one leaves spare. Where it leaves so many, their exact number seldom decides a size.
const PLENTY_OF_SPARE_VALUES: u128 = 64;

/// The discriminants of an enum with `N` variants, under each of its mutants.
pub struct Discriminants<const N: usize> {
    /// The enum's own slot. That of its mutant `n` is `n` further on, counted from 1.
    first: u32,
    original: [i128; N],
    edited: &'static [EditedEnum<N>],
    /// For each variant, whether the baseline has recorded a cast of it.
    is_recorded: [AtomicBool; N],
}

/// The discriminants under one mutant.
pub struct EditedEnum<const N: usize> {
    values: [i128; N],
    is_same: bool,
}

impl<const N: usize> EditedEnum<N> {
    /// Runs only while compiling, where it fails if the edit may change the size of any type.
    pub const fn new<Original, Edited>(original: [i128; N], values: [i128; N]) -> Self {
        let mut is_same = true;
        let mut variant = 0;
        while variant < N {
            is_same &= values[variant] == original[variant];
            variant += 1;
        }
        let size = size_of::<Original>();
        let has_room = leaves_plenty(&original, size) && leaves_plenty(&values, size);
        assert!(is_same || has_room && size == size_of::<Edited>());
        Self { values, is_same }
    }
}

/// Whether a tag of `size` bytes has plenty of values outside the range of these.
const fn leaves_plenty(values: &[i128], size: usize) -> bool {
    let mut least = i128::MAX;
    let mut most = i128::MIN;
    let mut rest = values;
    while let [value, later @ ..] = rest {
        least = if *value < least { *value } else { least };
        most = if *value > most { *value } else { most };
        rest = later;
    }
    // The numbers here cannot tell the order of the values of a `u128`.
    size < size_of::<i128>() && most.abs_diff(least) + PLENTY_OF_SPARE_VALUES < 1 << (8 * size)
}

impl<const N: usize> Discriminants<N> {
    pub const fn new(first: u32, original: [i128; N], edited: &'static [EditedEnum<N>]) -> Self {
        Self { first, original, edited, is_recorded: [const { AtomicBool::new(false) }; N] }
    }

    /// The value of the variant with this index. Evaluating it while compiling is error E0080.
    #[inline(never)]
    pub const fn cast(&self, variant: usize) -> i128 {
        let count = self.edited.len() as u32;
        let is_recorded = self.is_recorded[variant].as_ptr();
        // SAFETY: `STATE` no longer changes, and the runner has made room for each of these slots.
        // Threads race only to store the same value.
        unsafe {
            if self.first + count < STATE.probed_slots && !*is_recorded {
                self.record(variant);
                *is_recorded = true;
            }
            let mutant = enter(self.first, count + 1).saturating_sub(1);
            if mutant == 0 {
                return self.original[variant];
            }
            *STATE.hits.add((self.first + mutant) as usize) = 1;
            self.edited[mutant as usize - 1].values[variant]
        }
    }

    /// Marks the mutants that give this variant another value, and those that change none.
    ///
    /// A `const fn` has no atomics. But within a process a slot only ever gets one of the two marks.
    const unsafe fn record(&self, variant: usize) {
        let mut mutant = 0;
        while mutant < self.edited.len() {
            let edited = &self.edited[mutant];
            mutant += 1;
            let slot = self.first as usize + mutant;
            if edited.is_same || edited.values[variant] != self.original[variant] {
                // SAFETY: the caller has checked the slots.
                unsafe {
                    *STATE.marks.add(slot) |= if edited.is_same { NO } else { YES };
                    *STATE.hits.add(slot) = 1;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_has_room_while_64_values_are_spare() {
        assert!(leaves_plenty(&[191, 0, 7], 1));
        assert!(!leaves_plenty(&[192, 0, 7], 1));
        assert!(!leaves_plenty(&[-100, 100], 1));
        assert!(leaves_plenty(&[-100, 100], 2));
        assert!(!leaves_plenty(&[5], 0));
        assert!(!leaves_plenty(&[0, 1], 16));
    }
}
