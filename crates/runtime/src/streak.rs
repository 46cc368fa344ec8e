//! Notices an iterator that gives the same item from the same state, time after time.
//!
//! Such a hang fills memory as it is collected, so the whole process never has the same state twice.
//! A woven `next` begins with `if is_sampled(slot) { return sample_next(slot, self) }`. That calls it
//! once more, and this second call is no sample and runs its body.

use core::mem::{size_of, size_of_val};
use core::ptr::null_mut;

use crate::layout::{CALLS_PER_SAMPLE, STREAKS, Streak};
use crate::switch::HAS_SWITCHED;

/// Null unless one mutant is on. Written once, before `main`.
pub(crate) static mut STREAKS_IN_MAP: *mut Streak = null_mut();

/// A larger iterator or item is not looked at.
const MOST_BYTES: usize = 4096;
/// An iterator may count elsewhere, as in a `Cell` that it borrows or an iterator that it has boxed.
const SAMPLES_PER_DEEP_LOOK: u64 = 256;
const POINTER_DEPTH: u32 = 2;
const BYTES_BEHIND_A_POINTER: usize = 64;

#[inline(never)]
pub fn is_sampled(slot: u32) -> bool {
    // SAFETY: the pointer no longer changes. Threads race only to lose a count.
    unsafe {
        if STREAKS_IN_MAP.is_null() {
            return false;
        }
        let streak = STREAKS_IN_MAP.add(slot as usize % STREAKS);
        (*streak).calls = (*streak).calls.wrapping_add(1) % CALLS_PER_SAMPLE;
        (*streak).calls == 0
    }
}

pub fn sample_next<I: Iterator + ?Sized>(slot: u32, iterator: &mut I) -> Option<I::Item> {
    sample(slot, iterator, I::next)
}

pub fn sample_next_back<I: DoubleEndedIterator + ?Sized>(
    slot: u32,
    iterator: &mut I,
) -> Option<I::Item> {
    sample(slot, iterator, I::next_back)
}

/// A call counts only if the mutant has run in it. An iterator that repeats itself with no mutant, as
/// under `take`, is ended by its caller.
fn sample<I: ?Sized, T>(slot: u32, iterator: &mut I, next: fn(&mut I) -> Option<T>) -> Option<T> {
    let had_run_before = swap_has_switched(false);
    let item = next(iterator);
    let has_run = swap_has_switched(had_run_before);
    // This call may be within a sample of another iterator.
    if has_run {
        swap_has_switched(true);
    }
    record(slot, bytes_of(iterator), if has_run { item.as_ref().map(bytes_of) } else { None });
    item
}

#[inline(never)]
fn swap_has_switched(value: bool) -> bool {
    // SAFETY: threads race only to spoil a sample.
    unsafe { (&raw mut HAS_SWITCHED).replace(value) }
}

#[derive(Clone, Copy)]
struct Bytes {
    start: *const u8,
    length: usize,
}

fn bytes_of<T: ?Sized>(value: &T) -> Bytes {
    Bytes { start: (value as *const T).cast(), length: size_of_val(value) }
}

#[inline(never)]
fn record(slot: u32, state: Bytes, item: Option<Bytes>) {
    // A value with no bytes cannot show that something elsewhere has changed.
    let can_be_read = |bytes: &Bytes| (1..=MOST_BYTES).contains(&bytes.length);
    let item = item.filter(|item| can_be_read(item) && can_be_read(&state));
    // SAFETY: a call is sampled only if there is a map, and both values outlive this one.
    unsafe {
        let streak = STREAKS_IN_MAP.add(slot as usize % STREAKS);
        let digest = item.map(|item| digest_of(item, digest_of(state, slot.into())));
        let is_equal = digest == Some((*streak).digest);
        (*streak).equal_samples = if is_equal { (*streak).equal_samples + 1 } else { 0 };
        (*streak).digest = digest.unwrap_or_default();
        let samples = (*streak).equal_samples;
        let samples_since_deep_look = samples % SAMPLES_PER_DEEP_LOOK;
        if samples == 0 || samples_since_deep_look > 0 {
            return;
        }
        let deep = digest_behind_pointers(state.start as usize, state.length, POINTER_DEPTH, 0);
        let is_the_first = samples == SAMPLES_PER_DEEP_LOOK;
        match deep {
            Some(deep) if is_the_first || deep == (*streak).deep_digest => {
                (*streak).deep_digest = deep;
            }
            _ => (*streak).equal_samples = 0,
        }
    }
}

/// Takes each word for a pointer, and adds what lies there. `None` if `address` itself cannot be read.
fn digest_behind_pointers(address: usize, length: usize, depth: u32, seed: u64) -> Option<u64> {
    let mut digest = seed;
    for offset in (0..length).step_by(BYTES_BEHIND_A_POINTER) {
        let mut words = [0_usize; BYTES_BEHIND_A_POINTER / size_of::<usize>()];
        read_own_memory(
            address + offset,
            &mut words,
            (length - offset).min(BYTES_BEHIND_A_POINTER),
        )?;
        // SAFETY: the words are alive.
        digest = unsafe { digest_of(bytes_of(&words), digest) };
        if depth == 0 {
            continue;
        }
        for word in words {
            let behind = digest_behind_pointers(word, BYTES_BEHIND_A_POINTER, depth - 1, digest);
            digest = behind.unwrap_or(digest);
        }
    }
    Some(digest)
}

/// The kernel copies the bytes, and so tells a number from a pointer with no crash.
#[cfg(target_os = "linux")]
fn read_own_memory(address: usize, words: &mut [usize], length: usize) -> Option<()> {
    /// An address and a length, as in an `iovec`.
    type Range = *const [usize; 2];
    unsafe extern "C" {
        fn getpid() -> i32;
        fn process_vm_readv(
            process: i32,
            to: Range,
            to_count: usize,
            from: Range,
            from_count: usize,
            flags: usize,
        ) -> isize;
        fn __errno_location() -> *mut i32;
    }
    let to = [words.as_mut_ptr() as usize, length.min(size_of_val(words))];
    // SAFETY: the call writes only within `words`. The program's last error is put back.
    unsafe {
        let last_error = *__errno_location();
        let read = process_vm_readv(getpid(), &to, 1, &[address, length], 1, 0);
        *__errno_location() = last_error;
        (read > 0).then_some(())
    }
}

/// With no look behind its pointers, no iterator is taken to be endless.
#[cfg(not(target_os = "linux"))]
fn read_own_memory(_: usize, _: &mut [usize], _: usize) -> Option<()> {
    None
}

/// FNV-1a. Padding is read as it lies, which can only make equal values differ.
unsafe fn digest_of(bytes: Bytes, seed: u64) -> u64 {
    let mut digest = seed ^ 0xcbf2_9ce4_8422_2325;
    for at in 0..bytes.length {
        // SAFETY: the caller gives the bytes of a value that is alive.
        let byte = unsafe { bytes.start.add(at).read_volatile() };
        digest = (digest ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    }
    digest
}
