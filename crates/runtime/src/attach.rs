//! Finds the map before `main` runs. Without one, every switch stays off.

use core::ffi::{c_char, c_int, c_long, c_void};
use core::mem::size_of;
use core::ptr::null_mut;

use crate::layout::{DESCRIPTOR, Header, MAGIC, Offsets, PATH_VARIABLE};
use crate::switch::{AWAKE, STATE, State};

unsafe extern "C" {
    fn getenv(name: *const c_char) -> *const c_char;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn close(file: c_int) -> c_int;
    fn pread(file: c_int, into: *mut c_void, length: usize, offset: c_long) -> isize;
    fn mmap(
        at: *mut c_void,
        length: usize,
        access: c_int,
        flags: c_int,
        file: c_int,
        offset: c_long,
    ) -> *mut c_void;
}

const O_RDWR: c_int = 2;
const PROT_READ_WRITE: c_int = 3;
const MAP_SHARED: c_int = 1;

// The low number puts this ahead of the user's own constructors, which may run woven code.
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array.00101"))]
static ATTACH: extern "C" fn() = attach;

extern "C" fn attach() {
    // SAFETY: no other thread runs yet, and both strings end in a zero.
    unsafe {
        let path = getenv(PATH_VARIABLE.as_ptr());
        let file = if path.is_null() { -1 } else { open(path, O_RDWR) };
        if file < 0 {
            map(DESCRIPTOR);
        } else {
            map(file);
            close(file);
        }
    }
}

unsafe fn map(file: c_int) {
    let mut header = Header { magic: 0, steps: 0, active: 0, site: 0, probing: 0, slots: 0 };
    // SAFETY: any bytes make a `Header`, and a file with the magic number has the size it states.
    unsafe {
        pread(file, (&raw mut header).cast(), size_of::<Header>(), 0);
        if header.magic != MAGIC {
            return;
        }
        let offsets = Offsets::of(header.slots);
        let base = mmap(null_mut(), offsets.end, PROT_READ_WRITE, MAP_SHARED, file, 0);
        if base as isize == -1 {
            return;
        }
        AWAKE = if header.probing == 0 { 1u64.wrapping_shl(header.site) } else { u64::MAX };
        STATE = State {
            active: header.active,
            slots: header.slots,
            probed_slots: if header.probing == 0 { 0 } else { header.slots },
            steps: &raw mut (*base.cast::<Header>()).steps,
            hits: base.byte_add(offsets.hits).cast(),
            marks: base.byte_add(offsets.marks).cast(),
            closest: base.byte_add(offsets.closest).cast(),
        };
    }
}
