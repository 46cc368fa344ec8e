//! For a driver: one process that calls woven code many times, with one mutant after another.
//!
//! Only with `--cfg redden_driven` are hits counted, and does a call panic at its limit on steps.

use crate::layout::{Closest, NOTE_BYTES};
use crate::switch::STATE;

static mut STEP_LIMIT: u64 = u64::MAX;
static mut HAS_PASSED_LIMIT: bool = false;

/// The parts of this process's map.
pub struct Records<'a> {
    pub hits: &'a mut [u8],
    pub marks: &'a mut [u16],
    pub closest: &'a [Closest],
    pub note: &'a mut [u8],
}

/// `None` without a map.
///
/// # Safety
/// No woven code may run while the result lives, and there may be only one.
pub unsafe fn records<'a>() -> Option<Records<'a>> {
    use core::slice::{from_raw_parts, from_raw_parts_mut};
    // SAFETY: the arrays are as long as the map has slots, and the note follows the hits.
    unsafe {
        let slots = STATE.slots as usize;
        (!STATE.hits.is_null()).then(|| Records {
            hits: from_raw_parts_mut(STATE.hits, slots),
            marks: from_raw_parts_mut(STATE.marks, slots),
            closest: from_raw_parts(STATE.closest, slots),
            note: from_raw_parts_mut(STATE.hits.add(slots), NOTE_BYTES),
        })
    }
}

/// Turns on the switch `active`, or none, for one call. Every site must be awake, as in a baseline.
///
/// # Safety
/// No woven code may be running.
pub unsafe fn begin(active: u32, step_limit: u64) {
    // SAFETY: nothing else reads these now.
    unsafe {
        (STATE.active, *STATE.steps, STEP_LIMIT, HAS_PASSED_LIMIT) = (active, 0, step_limit, false)
    }
}

/// The steps since [`begin`]; `None` if they passed its limit.
pub fn steps() -> Option<u64> {
    // SAFETY: a race can only lose a step.
    unsafe { (!HAS_PASSED_LIMIT).then(|| *STATE.steps) }
}

#[cfg(redden_driven)]
#[inline(always)]
pub(crate) const fn check_steps() {
    // SAFETY: as in `steps`.
    unsafe {
        if *STATE.steps > STEP_LIMIT {
            // Destructors get as many steps again, since a second panic ends the process.
            *STATE.steps = 0;
            HAS_PASSED_LIMIT = true;
            panic!("too many steps");
        }
    }
}
