//! Opens the map through the C library.

use core::ffi::{c_char, c_int, c_long, c_void};
use core::ptr::null_mut;

use crate::layout::{DESCRIPTOR, Header, MAGIC, Offsets, PATH_VARIABLE};

unsafe extern "C" {
    fn getenv(name: *const c_char) -> *const c_char;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn close(file: c_int) -> c_int;
    fn pread(file: c_int, into: *mut c_void, length: usize, offset: c_long) -> isize;
    fn write(file: c_int, from: *const c_void, length: usize) -> isize;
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

pub(crate) unsafe fn open_map() -> Option<*mut u8> {
    // SAFETY: no other thread runs yet, and both strings end in a zero.
    unsafe {
        let path = getenv(PATH_VARIABLE.as_ptr());
        let file = if path.is_null() { -1 } else { open(path, O_RDWR) };
        if file < 0 {
            return map(DESCRIPTOR);
        }
        let base = map(file);
        close(file);
        base
    }
}

unsafe fn map(file: c_int) -> Option<*mut u8> {
    // SAFETY: any bytes make a `Header`, and a file with the magic number has the size it states.
    unsafe {
        let mut header: Header = core::mem::zeroed();
        pread(file, (&raw mut header).cast(), size_of::<Header>(), 0);
        if header.magic != MAGIC {
            return None;
        }
        let length = Offsets::of(header.slots).end;
        let base = mmap(null_mut(), length, PROT_READ_WRITE, MAP_SHARED, file, 0);
        (base as isize != -1).then_some(base.cast())
    }
}

/// `path` ends in a zero.
pub(crate) unsafe fn mark_unattached(path: &str) {
    // SAFETY: the byte that is written is the path's first.
    unsafe {
        let file = open(path.as_ptr().cast(), O_RDWR);
        if file >= 0 {
            write(file, path.as_ptr().cast(), 1);
            close(file);
        }
    }
}
