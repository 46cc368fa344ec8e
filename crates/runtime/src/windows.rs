//! Opens the map through kernel32.

use core::ffi::c_void;
use core::ptr::{null, null_mut};

use crate::layout::{Header, MAGIC, PATH_VARIABLE};

type Handle = *mut c_void;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn GetEnvironmentVariableW(name: *const u16, into: *mut u16, length: u32) -> u32;
    fn CreateFileW(
        path: *const u16,
        access: u32,
        sharing: u32,
        security: *const c_void,
        creation: u32,
        flags: u32,
        template: Handle,
    ) -> Handle;
    fn CreateFileMappingW(
        file: Handle,
        security: *const c_void,
        protection: u32,
        size_high: u32,
        size_low: u32,
        name: *const u16,
    ) -> Handle;
    fn MapViewOfFile(mapping: Handle, access: u32, high: u32, low: u32, length: usize) -> *mut u8;
    fn WriteFile(
        file: Handle,
        from: *const u8,
        length: u32,
        done: *mut u32,
        wait: *mut c_void,
    ) -> i32;
    fn CloseHandle(handle: Handle) -> i32;
}

const GENERIC_READ_WRITE: u32 = 0xC000_0000;
const SHARE_ALL: u32 = 7;
const OPEN_EXISTING: u32 = 3;
const PAGE_READWRITE: u32 = 4;
const FILE_MAP_WRITE: u32 = 2;
const LONGEST_PATH: usize = 4096;

/// Ends in a zero, and is cut if it is too long.
fn wide(text: &str) -> [u16; LONGEST_PATH] {
    let mut wide = [0; LONGEST_PATH];
    for (place, unit) in wide.iter_mut().zip(text.encode_utf16()).take(LONGEST_PATH - 1) {
        *place = unit;
    }
    wide
}

fn open(path: &[u16; LONGEST_PATH]) -> Option<Handle> {
    // SAFETY: the path ends in a zero.
    let file = unsafe {
        CreateFileW(
            path.as_ptr(),
            GENERIC_READ_WRITE,
            SHARE_ALL,
            null(),
            OPEN_EXISTING,
            0,
            null_mut(),
        )
    };
    (file as isize != -1).then_some(file)
}

pub(crate) unsafe fn open_map() -> Option<*mut u8> {
    let name = wide(PATH_VARIABLE.to_str().ok()?);
    let mut path = [0; LONGEST_PATH];
    // SAFETY: the buffer has the stated length, and a view, which is at least a page, outlives its handles.
    unsafe {
        let length = GetEnvironmentVariableW(name.as_ptr(), path.as_mut_ptr(), LONGEST_PATH as u32);
        if !(1..LONGEST_PATH).contains(&(length as usize)) {
            return None;
        }
        let file = open(&path)?;
        let mapping = CreateFileMappingW(file, null(), PAGE_READWRITE, 0, 0, null());
        CloseHandle(file);
        if mapping.is_null() {
            return None;
        }
        let base = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0);
        CloseHandle(mapping);
        (!base.is_null() && (*base.cast::<Header>()).magic == MAGIC).then_some(base)
    }
}

pub(crate) unsafe fn mark_unattached(path: &str) {
    if let Some(file) = open(&wide(path)) {
        // SAFETY: the byte that is written is the path's first.
        unsafe {
            WriteFile(file, path.as_ptr(), 1, &mut 0, null_mut());
            CloseHandle(file);
        }
    }
}
