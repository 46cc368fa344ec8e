//! Finds the map before `main` runs, and says whether it has. Without one, every switch stays off.

use core::ptr::null_mut;

use crate::layout::{Header, NONE, Offsets};
use crate::streak::STREAKS_IN_MAP;
use crate::switch::{AWAKE, STATE, State};
use crate::system::{mark_unattached, open_map};

// The low number puts this ahead of the user's own constructors, which may run woven code.
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCT"))]
#[cfg_attr(not(any(target_vendor = "apple", windows)), unsafe(link_section = ".init_array.00101"))]
static ATTACH: extern "C" fn() = attach;

extern "C" fn attach() {
    // SAFETY: no other thread runs yet, and a map has the size that its header states.
    unsafe {
        let Some(base) = open_map() else {
            return mark_unattached(concat!(env!("REDDEN_UNATTACHED"), "\0"));
        };
        let header = base.cast::<Header>().read();
        let offsets = Offsets::of(header.slots);
        let has_several = header.several_sites != 0;
        AWAKE = match header.probing {
            0 if has_several => header.several_sites,
            0 => 1u64.wrapping_shl(header.site),
            _ => u64::MAX,
        };
        STATE = State {
            active: header.active,
            switches: if has_several { base.add(offsets.switches).cast() } else { null_mut() },
            slots: header.slots,
            probed_slots: if header.probing == 0 { 0 } else { header.slots },
            steps: &raw mut (*base.cast::<Header>()).steps,
            hits: base.add(offsets.hits),
            marks: base.add(offsets.marks).cast(),
            closest: base.add(offsets.closest).cast(),
        };
        if header.active != NONE && !cfg!(redden_driven) {
            STREAKS_IN_MAP = (&raw mut (*base.cast::<Header>()).streaks).cast();
        }
        (&raw mut (*base.cast::<Header>()).attached).write(1);
        #[cfg(all(unix, not(redden_driven)))]
        crate::overflow::report_to(&raw mut (*base.cast::<Header>()).overflowed);
    }
}
