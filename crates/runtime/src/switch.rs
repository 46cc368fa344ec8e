//! Which mutant is on, and what ran.

use core::ptr::null_mut;

use crate::layout::{Closest, NONE};

/// This process's view of the map. Written once, before `main`.
pub(crate) struct State {
    pub(crate) active: u32,
    /// Null unless several switches are on.
    pub(crate) switches: *mut u32,
    /// Zero without a map, so that no array below is touched.
    pub(crate) slots: u32,
    /// Zero unless probes record.
    pub(crate) probed_slots: u32,
    pub(crate) steps: *mut u64,
    pub(crate) hits: *mut u8,
    pub(crate) marks: *mut u16,
    pub(crate) closest: *mut Closest,
}

static mut UNSHARED_STEPS: u64 = 0;

pub(crate) static mut STATE: State = State {
    active: NONE,
    switches: null_mut(),
    slots: 0,
    probed_slots: 0,
    steps: &raw mut UNSHARED_STEPS,
    hits: null_mut(),
    marks: null_mut(),
    closest: null_mut(),
};

/// A bit for each site, modulo 64, that has anything to do: all of them in the baseline, and
/// otherwise those of the mutants. The others cost one test and no call. With no map all are set,
/// so that a switch which runs while compiling comes to [`enter`].
pub(crate) static mut AWAKE: u64 = u64::MAX;

/// Set whenever a mutant runs, for [`crate::streak`].
pub(crate) static mut HAS_SWITCHED: bool = false;

/// Says which of a site's `count` mutants is on, from 1; 0 for none. The baseline records the hit.
///
/// It is `const` so that a `const fn` can be woven; evaluating it while compiling is error E0080.
#[inline(always)]
pub const fn at(first: u32, count: u32) -> u32 {
    // SAFETY: it no longer changes.
    if unsafe { AWAKE }.wrapping_shr(first) & 1 == 0 { 0 } else { enter(first, count) }
}

/// As [`at`], for a function's entry, which is always recorded: a verdict rests on what it ran.
#[inline(never)]
pub const fn enter(first: u32, count: u32) -> u32 {
    // SAFETY: `STATE` no longer changes, and the slot is checked against the map's size.
    // Threads race only to store the same byte, or to lose a few steps.
    unsafe {
        if first >= STATE.slots {
            // A static's initializer may read `STATE` while compiling. Only a write is an error there.
            step();
            return 0;
        }
        let hit = STATE.hits.add(first as usize);
        // Reading first keeps threads from fighting over the cache line.
        if *hit == 0 || cfg!(redden_driven) && *hit < u8::MAX {
            *hit = (*hit).saturating_add(1);
        }
        let active =
            if STATE.switches.is_null() { STATE.active } else { one_of_several(first, count) };
        let offset = active.wrapping_sub(first);
        // The baseline counts every site, which gives each test a cost that repeats.
        if offset < count || STATE.probed_slots > 0 {
            step();
        }
        if offset >= count {
            return 0;
        }
        HAS_SWITCHED = true;
        offset + 1
    }
}

/// The slot that is on among these, if any. Its site is marked, so the runner knows that it has run.
const unsafe fn one_of_several(first: u32, count: u32) -> u32 {
    let mut slot = first;
    while slot - first < count {
        // SAFETY: the caller has checked the slots, and the runner writes only sites of this map.
        unsafe {
            if let Some(site) = (*STATE.switches.add(slot as usize)).checked_sub(1) {
                *STATE.hits.add(site as usize) = 1;
                return slot;
            }
        }
        slot += 1;
    }
    NONE
}

/// Counts one turn of a loop. Not atomic: that costs four times as much, and a lost step is harmless.
#[inline(always)]
pub const fn step() {
    // SAFETY: `steps` always points to a counter.
    unsafe { *STATE.steps = (*STATE.steps).wrapping_add(1) };
    #[cfg(redden_driven)]
    crate::driven::check_steps();
}
