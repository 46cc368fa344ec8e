//! The seccomp filter with which a driver sees its cases ask the system for anything.
//!
//! It lets through the calls that tell nothing, and raises `SIGSYS` for every other, with the number
//! of an `Outside`. The driver cannot make it itself, since it has no crate that knows the calls.

/// The instructions, each as the eight bytes of a `sock_filter`.
#[cfg(target_os = "linux")]
pub fn read_filter() -> Vec<u64> {
    linux::instructions()
}

/// Only Linux has such filters.
#[cfg(not(target_os = "linux"))]
pub fn read_filter() -> Vec<u64> {
    Vec::new()
}

#[cfg(target_os = "linux")]
mod linux {
    use libc::*;
    use redden_runtime::outside::Outside;

    #[rustfmt::skip]
    const TELLING_NOTHING: &[c_long] = &[
        SYS_brk, SYS_madvise, SYS_membarrier, SYS_mmap, SYS_mprotect, SYS_mremap, SYS_munmap,
        SYS_close, SYS_write, SYS_writev, SYS_clock_nanosleep, SYS_nanosleep, SYS_setitimer,
        SYS_clone, SYS_clone3, SYS_futex, SYS_rseq, SYS_sched_yield, SYS_set_robust_list,
        SYS_restart_syscall, SYS_exit, SYS_exit_group,
        SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack,
        // Every new thread asks for its id. A result that rests on it differs between trials.
        SYS_gettid,
    ];
    /// These lists only choose the words for a read.
    const OF_CLOCK: &[c_long] = &[SYS_clock_gettime, SYS_gettimeofday];
    const OF_FILES: &[c_long] = &[
        SYS_faccessat,
        SYS_faccessat2,
        SYS_newfstatat,
        SYS_openat,
        SYS_read,
        SYS_statx,
        #[cfg(target_arch = "x86_64")]
        SYS_open,
        #[cfg(target_arch = "x86_64")]
        SYS_stat,
    ];
    const ALLOW: u32 = SECCOMP_RET_ALLOW;

    pub(super) fn instructions() -> Vec<u64> {
        let mut filter = vec![load(0)];
        let lists = [
            (TELLING_NOTHING, ALLOW),
            (OF_CLOCK, trap(Outside::Clock)),
            (OF_FILES, trap(Outside::File)),
        ];
        for (calls, action) in lists {
            for &call in calls {
                filter.extend([skip_unless(call as u32, 1), give(action)]);
            }
        }
        // A thread may name itself. The standard library seeds its hash maps with this flag, and
        // trials show whether a result rests on their order.
        let allowed_with_argument = [
            (SYS_prctl, 0, PR_SET_NAME as u32, Outside::Machine),
            (SYS_getrandom, 2, GRND_INSECURE, Outside::Randomness),
        ];
        for (call, argument, value, otherwise) in allowed_with_argument {
            filter.extend([
                skip_unless(call as u32, 4),
                load(16 + 8 * argument),
                skip_unless(value, 1),
                give(ALLOW),
                give(trap(otherwise)),
            ]);
        }
        filter.push(give(trap(Outside::Machine)));
        filter
    }

    fn trap(what: Outside) -> u32 {
        SECCOMP_RET_TRAP | what as u32
    }

    /// Loads the word at this offset of a `seccomp_data`.
    fn load(offset: u32) -> u64 {
        instruction(BPF_LD | BPF_W | BPF_ABS, 0, offset)
    }

    /// Skips so many instructions unless the loaded word has this value.
    fn skip_unless(value: u32, skipped: u8) -> u64 {
        instruction(BPF_JMP | BPF_JEQ | BPF_K, skipped, value)
    }

    fn give(action: u32) -> u64 {
        instruction(BPF_RET | BPF_K, 0, action)
    }

    /// Both processors on which a driver watches are little-endian.
    fn instruction(code: u32, skipped_if_false: u8, operand: u32) -> u64 {
        u64::from(code) | u64::from(skipped_if_false) << 24 | u64::from(operand) << 32
    }
}
