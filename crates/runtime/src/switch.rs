//! Which mutant is on, and what ran.

use core::ptr::null_mut;

use crate::layout::{Closest, NONE};

/// This process's view of the map. Written once, before `main`.
pub(crate) struct State {
    pub(crate) active: u32,
    /// Zero without a map, so that no pointer below is followed.
    pub(crate) slots: u32,
    /// Zero unless probes record.
    pub(crate) probed_slots: u32,
    pub(crate) steps: *mut u64,
    pub(crate) hits: *mut u8,
    pub(crate) marks: *mut u16,
    pub(crate) closest: *mut Closest,
}

pub(crate) static mut STATE: State = State {
    active: NONE,
    slots: 0,
    probed_slots: 0,
    steps: null_mut(),
    hits: null_mut(),
    marks: null_mut(),
    closest: null_mut(),
};

/// Records that a site ran, and says which of its `count` mutants is on, from 1; 0 for none.
///
/// It is `const` so that a `const fn` can be woven; evaluating it while compiling is error E0080.
#[inline(never)]
pub const fn at(first: u32, count: u32) -> u32 {
    // SAFETY: `STATE` no longer changes, and the slot is checked against the map's size.
    // Threads race only to store the same byte, or to lose a few steps.
    unsafe {
        if first >= STATE.slots {
            return 0;
        }
        let hit = STATE.hits.add(first as usize);
        // Reading first keeps threads from fighting over the cache line.
        if *hit == 0 {
            *hit = 1;
        }
        let offset = STATE.active.wrapping_sub(first);
        if offset >= count {
            // The baseline counts every site, which gives each test a cost that repeats.
            if STATE.probed_slots > 0 {
                step();
            }
            return 0;
        }
        step();
        offset + 1
    }
}

/// Counts one turn of a loop. Not atomic: that costs four times as much, and a lost step is harmless.
#[inline(never)]
pub const fn step() {
    // SAFETY: with any slots, `steps` points into the map's header.
    unsafe {
        if STATE.slots > 0 {
            *STATE.steps = (*STATE.steps).wrapping_add(1);
        }
    }
}
