//! Stands for `watch.rs` on a system where the reads of a case cannot be seen.

use crate::Outside;

pub(crate) fn randomise_addresses() {}

/// # Safety
/// No other thread may run.
pub(crate) unsafe fn start(_filter: &[u64], prepare: impl FnOnce()) -> bool {
    prepare();
    false
}

/// Only the marks in the library's own code are seen.
pub(crate) fn take() -> Option<Outside> {
    Outside::take()
}

pub(crate) fn statics() -> Vec<u8> {
    Vec::new()
}
