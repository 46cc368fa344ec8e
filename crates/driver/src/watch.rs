//! Sees a case read anything besides its arguments, by whatever route, on Linux.
//!
//! | what | how it is seen | what the case gets |
//! |---|---|---|
//! | a system call that tells something | a seccomp filter raises `SIGSYS` | an error |
//! | the environment, the arguments | they point to pages that cannot be read | nothing |
//! | the clock, which needs no system call | the kernel's code for it cannot be executed | the time |
//!
//! The case goes on in each event, so that a read costs no new process.

use std::ffi::{c_char, c_int, c_ulong, c_void};
use std::os::unix::process::CommandExt;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use redden_runtime::driven;

use crate::{Note, Outside};

const PROT_NONE: c_int = 0;
const PROT_READ: c_int = 1;
const PROT_READ_EXEC: c_int = 5;
const MAP_PRIVATE_ANONYMOUS: c_int = 0x22;
const SIGSEGV: c_int = 11;
const SIGSYS: c_int = 31;
const SA_SIGINFO: c_int = 4;
const EPERM: isize = 1;
const PR_SET_SECCOMP: c_int = 22;
const PR_SET_NO_NEW_PRIVS: c_int = 38;
const SECCOMP_MODE_FILTER: c_ulong = 2;
const ADDR_NO_RANDOMIZE: c_int = 0x40000;

/// Where a `ucontext_t` keeps the register that holds the result of a system call.
const RESULT_REGISTER: usize = if cfg!(target_arch = "x86_64") { 144 } else { 184 };

/// The start of a `siginfo_t`.
#[repr(C)]
struct SignalInfo {
    signal: c_int,
    /// For `SIGSYS`, the number that the filter has given.
    filter_data: c_int,
    code: c_int,
    address: usize,
}

#[repr(C)]
struct SignalAction {
    handler: extern "C" fn(c_int, &SignalInfo, *mut u8),
    mask: [u64; 16],
    flags: c_int,
    restorer: usize,
}

#[repr(C)]
struct Filter {
    length: u16,
    instructions: *const u64,
}

unsafe extern "C" {
    static mut environ: *mut *mut c_char;
    fn mmap(
        at: *mut c_void,
        length: usize,
        access: c_int,
        flags: c_int,
        file: c_int,
        offset: i64,
    ) -> *mut c_void;
    fn mprotect(at: *mut c_void, length: usize, access: c_int) -> c_int;
    fn personality(persona: c_ulong) -> c_int;
    fn prctl(option: c_int, ...) -> c_int;
    fn sigaction(signal: c_int, new: &SignalAction, old: *mut SignalAction) -> c_int;
    fn signal(signal: c_int, handler: usize) -> usize;
    #[cfg(target_env = "gnu")]
    fn mallopt(option: c_int, value: c_int) -> c_int;
}

/// Memory whose use raises `SIGSEGV`, until the handler opens it.
struct Tripwire {
    what: Outside,
    start: usize,
    length: usize,
    access_when_closed: c_int,
    access_when_open: c_int,
}

static TRIPWIRES: OnceLock<Vec<Tripwire>> = OnceLock::new();
static IS_ANY_OPEN: AtomicBool = AtomicBool::new(false);

impl Tripwire {
    /// A page of zeros, which reads as an empty list and as an empty string.
    fn empty_page(what: Outside) -> Self {
        // SAFETY: it asks for new memory, at no particular place.
        let page = unsafe { mmap(null_mut(), 1, PROT_NONE, MAP_PRIVATE_ANONYMOUS, -1, 0) };
        Self {
            what,
            start: page as usize,
            length: size_of::<[u64; 512]>(),
            access_when_closed: PROT_NONE,
            access_when_open: PROT_READ,
        }
    }

    /// The vDSO stays readable, since unwinding a panic looks at its headers. Without one, the clock
    /// takes a system call.
    fn clock() -> Option<Self> {
        let maps = std::fs::read_to_string("/proc/self/maps").ok()?;
        let line = maps.lines().find(|line| line.ends_with("[vdso]"))?;
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        let start = usize::from_str_radix(start, 16).ok()?;
        let end = usize::from_str_radix(end, 16).ok()?;
        Some(Self {
            what: Outside::Clock,
            start,
            length: end - start,
            access_when_closed: PROT_READ,
            access_when_open: PROT_READ_EXEC,
        })
    }

    fn set_access(&self, access: c_int) {
        // SAFETY: no reference points into this memory, and the handler opens it for any other use.
        unsafe { mprotect(self.start as *mut c_void, self.length, access) };
    }
}

/// A test gets other addresses in each run, and our launcher fixes them. So this starts the program
/// again without that, if it must.
pub(crate) fn randomise_addresses() {
    // SAFETY: it takes no pointer. The first call only asks.
    let has_changed = unsafe {
        let persona = personality(0xffff_ffff);
        persona >= 0
            && persona & ADDR_NO_RANDOMIZE != 0
            && personality((persona & !ADDR_NO_RANDOMIZE) as c_ulong) >= 0
    };
    if has_changed {
        let error =
            std::process::Command::new("/proc/self/exe").args(std::env::args_os().skip(1)).exec();
        panic!("the driver cannot start again: {error}");
    }
}

/// Starts to watch, and says whether a trial has shown that every kind of read is seen.
/// `prepare` runs when the arguments are hidden, and may still use the environment and the system.
///
/// # Safety
/// No other thread may run, and the process must have been given an argument.
pub(crate) unsafe fn start(filter: &[u64], prepare: impl FnOnce()) -> bool {
    let arguments = Tripwire::empty_page(Outside::Arguments);
    // SAFETY: the kernel puts the arguments just before the variables, with a null between them.
    // The standard library keeps a pointer to that list, and reads all of it for any question.
    unsafe {
        if environ.sub(1).read().is_null() {
            environ.sub(2).write(arguments.start as *mut c_char);
        }
    }
    // For its further arenas the allocator would count the cores, and read a file in /proc.
    #[cfg(target_env = "gnu")]
    {
        const M_ARENA_MAX: c_int = -8;
        // SAFETY: it takes no pointer.
        unsafe { mallopt(M_ARENA_MAX, 1) };
    }
    prepare();
    let mut tripwires = vec![arguments, Tripwire::empty_page(Outside::Environment)];
    tripwires.extend(Tripwire::clock());
    TRIPWIRES.get_or_init(|| tripwires);
    let action = SignalAction { handler: on_signal, mask: [0; 16], flags: SA_SIGINFO, restorer: 0 };
    let filter = Filter { length: filter.len() as u16, instructions: filter.as_ptr() };
    let none: c_ulong = 0;
    // SAFETY: both structures are laid out as the C library has them, and outlive the calls.
    unsafe {
        sigaction(SIGSEGV, &action, null_mut());
        sigaction(SIGSYS, &action, null_mut());
        prctl(PR_SET_NO_NEW_PRIVS, 1 as c_ulong, none, none, none);
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &raw const filter);
    }
    close_tripwires();
    let trials: [(Outside, fn()); 4] = [
        (Outside::Clock, || _ = std::time::SystemTime::now()),
        (Outside::Arguments, || drop(std::env::args_os())),
        (Outside::Environment, || drop(std::env::var_os("PATH"))),
        (Outside::File, || drop(std::fs::metadata("."))),
    ];
    trials.into_iter().all(|(what, read)| {
        read();
        take() == Some(what)
    })
}

/// The first thing that was read since the last call.
pub(crate) fn take() -> Option<Outside> {
    if IS_ANY_OPEN.swap(false, Relaxed) {
        close_tripwires();
    }
    Outside::take()
}

fn close_tripwires() {
    for tripwire in TRIPWIRES.get().into_iter().flatten() {
        tripwire.set_access(tripwire.access_when_closed);
        if tripwire.what == Outside::Environment {
            // SAFETY: the page is an empty list of variables. A case may have put another there.
            unsafe { environ = tripwire.start as *mut *mut c_char };
        }
    }
}

extern "C" fn on_signal(number: c_int, info: &SignalInfo, context: *mut u8) {
    let what = if number == SIGSYS {
        // SAFETY: the kernel has given a `ucontext_t`, from which it restores the registers.
        unsafe { context.add(RESULT_REGISTER).cast::<isize>().write(-EPERM) };
        Outside::from_number(info.filter_data as u8).unwrap_or(Outside::Machine)
    } else {
        let is_hit = |it: &&Tripwire| (it.start..it.start + it.length).contains(&info.address);
        let Some(tripwire) = TRIPWIRES.get().into_iter().flatten().find(is_hit) else {
            // SAFETY: 0 is the default action, so the same fault comes again and ends the process.
            unsafe { signal(SIGSEGV, 0) };
            return;
        };
        tripwire.set_access(tripwire.access_when_open);
        IS_ANY_OPEN.store(true, Relaxed);
        tripwire.what
    };
    what.record();
    // Every abort asks for the process's id, so that says nothing about why a case has crashed.
    if what != Outside::Machine {
        // SAFETY: this writes one byte of the note, which woven code does not touch.
        if let Some(records) = unsafe { driven::records() } {
            records.note[Note::READ] = what as u8;
        }
    }
}

/// The bytes of all statics of the program: the library's, and those of its dependencies.
pub(crate) fn statics() -> Vec<u8> {
    unsafe extern "C" {
        // Only glibc marks the start of the statics that are not zero at first.
        #[cfg_attr(target_env = "gnu", link_name = "__data_start")]
        static __bss_start: u8;
        static _end: u8;
    }
    let start = &raw const __bss_start;
    let length = &raw const _end as usize - start as usize;
    // SAFETY: the linker puts the writable sections between these symbols.
    (0..length).map(|at| unsafe { start.wrapping_add(at).read_volatile() }).collect()
}
