//! Records, in the baseline, whether another operator would have given another value.
//!
//! The probes have no trait bounds, so they fit any operands. They know primitives by name.

use core::any::type_name;
use core::sync::atomic::{AtomicU16, Ordering::Relaxed};

use crate::layout::{
    CHARACTER, Closest, GREATER, INTEGER, JUST_ABOVE, JUST_BELOW, OPERATORS, SEEN, UNKNOWN,
};
use crate::number::Number;
use crate::switch::STATE;

/// A reference to a value of the named type.
pub(crate) type Operand = (&'static str, *const u8);

#[inline(always)]
pub(crate) fn operand<T: ?Sized>(value: &T) -> Operand {
    (type_name::<T>(), (value as *const T).cast())
}

/// Probes `left < right` and its kin.
#[inline(always)]
pub fn compare<A: ?Sized, B: ?Sized>(slot: u32, left: &A, right: &B) {
    // SAFETY: `STATE` no longer changes, and the operands come from live references.
    unsafe {
        if slot < STATE.probed_slots {
            record_comparison(slot as usize, operand(left), operand(right));
        }
    }
}

/// Probes the operator that has this index in [`OPERATORS`].
#[inline(always)]
pub fn arithmetic<A, B>(slot: u32, operator: usize, left: &A, right: &B) {
    // SAFETY: as in `compare`.
    unsafe {
        if slot < STATE.probed_slots {
            record_arithmetic(slot as usize, operator, operand(left), operand(right));
        }
    }
}

#[inline(never)]
unsafe fn record_comparison(slot: usize, left: Operand, right: Operand) {
    // SAFETY: the caller has checked the slot, and the operands are what they say.
    unsafe {
        let seen = read(left, right).and_then(|(left, right)| left.compare(right));
        let earlier = mark(slot, seen.map_or(UNKNOWN, |(order, it)| order | nearness(order, it)));
        if let Some((_, closest)) = seen {
            let kept = STATE.closest.add(slot);
            if earlier == 0 || closest < *kept {
                *kept = closest;
            }
        }
    }
}

/// A driver steers by the distance itself.
fn nearness(order: u16, Closest { distance, kind, .. }: Closest) -> u16 {
    match order {
        _ if cfg!(redden_driven) || distance != 1.0 || kind != INTEGER && kind != CHARACTER => 0,
        GREATER => JUST_ABOVE,
        _ => JUST_BELOW,
    }
}

#[inline(never)]
unsafe fn record_arithmetic(slot: usize, operator: usize, left: Operand, right: Operand) {
    // SAFETY: as in `record_comparison`.
    unsafe {
        let marked = AtomicU16::from_ptr(STATE.marks.add(slot)).load(Relaxed);
        // Most sites get there in a few passes, and a hot one would pay for millions more.
        let all_differ = (marked | 1 << operator).trailing_ones() as usize >= OPERATORS.len();
        if all_differ {
            return;
        }
        let seen =
            read(left, right).and_then(|(left, right)| left.differing(operator, right, marked));
        mark(slot, seen.map_or(UNKNOWN, |differing| differing | SEEN));
    }
}

pub(crate) unsafe fn read(left: Operand, right: Operand) -> Option<(Number, Number)> {
    // SAFETY: each pointer is to a live value of the type named beside it.
    unsafe { Some((Number::read(left.0, left.1)?, Number::read(right.0, right.1)?)) }
}

/// Adds marks to a slot, and returns those that it had.
pub(crate) unsafe fn mark(slot: usize, marks: u16) -> u16 {
    // SAFETY: the slot is inside the map, whose marks are aligned.
    let kept = unsafe { AtomicU16::from_ptr(STATE.marks.add(slot)) };
    let earlier = kept.load(Relaxed);
    if earlier & marks != marks {
        kept.fetch_or(marks, Relaxed);
        // SAFETY: as above. A probe need not share its slot with a switch, which would set this.
        unsafe { *STATE.hits.add(slot) = (*STATE.hits.add(slot)).max(1) };
    }
    earlier
}
