//! Marks the map when a process dies of a stack overflow, which its test may never show.
//!
//! The standard library catches the fault, and only if nothing else does. Its handler then aborts.
//! So this catches the abort, and looks whether it comes from inside the handler of a fault.

use core::ffi::c_int;
use core::ptr::{null, null_mut};

/// Room for a `sigset_t` of any system.
type SignalSet = [u64; 16];

unsafe extern "C" {
    fn signal(number: c_int, handler: usize) -> usize;
    fn raise(number: c_int) -> c_int;
    fn sigprocmask(how: c_int, new: *const SignalSet, old: *mut SignalSet) -> c_int;
    fn sigismember(set: *const SignalSet, number: c_int) -> c_int;
}

const SIGABRT: c_int = 6;
const SIGBUS: c_int = if cfg!(any(target_os = "linux", target_os = "android")) { 7 } else { 10 };
const SIGSEGV: c_int = 11;
const SIG_DFL: usize = 0;

static mut MARK: *mut u8 = null_mut();

/// No other thread may run yet, and `mark` must stay valid.
pub(crate) unsafe fn report_to(mark: *mut u8) {
    // SAFETY: the handler has the signature that `signal` asks for.
    unsafe {
        MARK = mark;
        let before = signal(SIGABRT, on_abort as extern "C" fn(c_int) as usize);
        if before != SIG_DFL {
            signal(SIGABRT, before);
        }
    }
}

/// The process then ends by the same signal as it would have without this handler.
extern "C" fn on_abort(_: c_int) {
    let mut blocked: SignalSet = [0; 16];
    // SAFETY: a handler may make each of these calls, and `MARK` was set before it was installed.
    unsafe {
        sigprocmask(0, null(), &raw mut blocked);
        // A signal is blocked while its handler runs.
        if sigismember(&blocked, SIGSEGV) == 1 || sigismember(&blocked, SIGBUS) == 1 {
            MARK.write_volatile(1);
        }
        // A program's own handler may pass the signal on to this one, and then expects to go on.
        let current = signal(SIGABRT, SIG_DFL);
        if current == on_abort as extern "C" fn(c_int) as usize {
            raise(SIGABRT);
        } else {
            signal(SIGABRT, current);
        }
    }
}
