//! A seccomp filter that lets a process compute, read files and start threads, and ends it at any
//! other system call. An error would not do: a test could then expect the failure of a call that
//! succeeds on the user's machine.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::LazyLock;

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

#[rustfmt::skip]
const HARMLESS: &[c_long] = &[
    SYS_brk, SYS_madvise, SYS_membarrier, SYS_mmap, SYS_mprotect, SYS_mremap, SYS_munmap,
    SYS_close, SYS_dup, SYS_dup3, SYS_fcntl, SYS_lseek, SYS_pipe2, SYS_ppoll, SYS_pread64, SYS_read,
    SYS_readv, SYS_write, SYS_writev, SYS_eventfd2, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
    SYS_faccessat, SYS_faccessat2, SYS_fstat, SYS_fstatfs, SYS_getcwd, SYS_getdents64, SYS_newfstatat,
    SYS_readlinkat, SYS_statfs, SYS_statx,
    SYS_clock_getres, SYS_clock_gettime, SYS_clock_nanosleep, SYS_gettimeofday, SYS_nanosleep,
    SYS_setitimer,
    SYS_getegid, SYS_geteuid, SYS_getgid, SYS_getpid, SYS_getppid, SYS_getrandom, SYS_getrusage,
    SYS_gettid, SYS_getuid, SYS_prctl, SYS_prlimit64, SYS_sysinfo, SYS_uname,
    SYS_futex, SYS_rseq, SYS_sched_getaffinity, SYS_sched_yield, SYS_set_robust_list,
    SYS_set_tid_address, SYS_restart_syscall,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_tgkill, SYS_tkill,
    // A driver starts itself again with random addresses, and adds a filter of its own with `prctl`.
    SYS_personality,
    // The filter is set before the program is. `clone3` is answered by the other filter.
    SYS_execve, SYS_exit, SYS_exit_group, SYS_clone3,
];
#[cfg(target_arch = "x86_64")]
const OLDER: &[c_long] = &[
    SYS_access,
    SYS_arch_prctl,
    SYS_dup2,
    SYS_epoll_wait,
    SYS_lstat,
    SYS_poll,
    SYS_readlink,
    SYS_stat,
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[c_long] = &[];

/// `None` where the kernel or the processor has no such filters.
static FILTERS: LazyLock<Option<[BpfProgram; 2]>> = LazyLock::new(|| {
    let filters = filters().ok()?;
    let trial = filters[0].clone();
    std::thread::spawn(move || seccompiler::apply_filter(&trial)).join().ok()?.ok()?;
    Some(filters)
});

fn filters() -> Result<[BpfProgram; 2], BackendError> {
    let masked = |argument, mask: c_int, value: c_int| {
        let operator = SeccompCmpOp::MaskedEq(mask.cast_unsigned().into());
        let value = value.cast_unsigned().into();
        SeccompRule::new(vec![SeccompCondition::new(
            argument,
            SeccompCmpArgLen::Dword,
            operator,
            value,
        )?])
    };
    let writing = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC;
    let mut allowed = BTreeMap::from_iter(HARMLESS.iter().chain(OLDER).map(|&it| (it, Vec::new())));
    allowed.insert(SYS_openat, vec![masked(2, writing, 0)?]);
    #[cfg(target_arch = "x86_64")]
    allowed.insert(SYS_open, vec![masked(1, writing, 0)?]);
    allowed.insert(SYS_clone, vec![masked(0, CLONE_THREAD, CLONE_THREAD)?]);
    let asks_of_terminal = [TCGETS, TCGETS2, TIOCGWINSZ].map(|it| masked(1, !0, it as c_int));
    allowed.insert(SYS_ioctl, asks_of_terminal.into_iter().collect::<Result<_, _>>()?);
    let processor = std::env::consts::ARCH.try_into()?;
    // A filter cannot read the flags of `clone3`, so the C library is made to use `clone`.
    let unknown = SeccompAction::Errno(ENOSYS.cast_unsigned());
    let newer = BTreeMap::from([(SYS_clone3, Vec::new())]);
    Ok([
        SeccompFilter::new(newer, SeccompAction::Allow, unknown, processor)?.try_into()?,
        SeccompFilter::new(allowed, SeccompAction::KillProcess, SeccompAction::Allow, processor)?
            .try_into()?,
    ])
}

#[allow(unsafe_code)]
pub(super) fn apply_to(command: &mut Command) -> bool {
    let Some(filters) = &*FILTERS else { return false };
    let apply = || {
        let applied = filters.iter().try_for_each(|filter| seccompiler::apply_filter(filter));
        applied.map_err(|_| io::Error::last_os_error())
    };
    // SAFETY: it makes two system calls for each filter, and allocates nothing.
    unsafe { command.pre_exec(apply) };
    true
}
