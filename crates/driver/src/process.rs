//! A driver's process: its request, its answers, and its limits for each case.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::executor::Executor;
use crate::{Call, Message, Request, Table, Task, Wire, explore, search};

/// What one case may allocate in all. Past that the process aborts, on any machine alike.
const MOST_BYTES: usize = 64 << 20;

static BYTES_LEFT: AtomicUsize = AtomicUsize::new(usize::MAX);

pub struct CappedAllocator;

// SAFETY: it gives what the system gives, or null.
unsafe impl GlobalAlloc for CappedAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(left) = BYTES_LEFT.load(Relaxed).checked_sub(layout.size()) else {
            return std::ptr::null_mut();
        };
        BYTES_LEFT.store(left, Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, place: *mut u8, layout: Layout) {
        // SAFETY: as in `alloc`.
        unsafe { System.dealloc(place, layout) }
    }
}

/// Holds one case to a limit on memory, and on processor time for loops that count no steps.
pub(crate) fn limited<T>(case: impl FnOnce() -> T) -> T {
    system::restart_timer();
    BYTES_LEFT.store(MOST_BYTES, Relaxed);
    let result = case();
    BYTES_LEFT.store(usize::MAX, Relaxed);
    result
}

pub(crate) struct Answers(Box<dyn Write>);

impl Answers {
    pub(crate) fn send(&mut self, message: &Message) {
        let line = format!("\n{}{}\n", Message::PREFIX, message.encode());
        let sent = self.0.write_all(line.as_bytes()).and_then(|()| self.0.flush());
        sent.expect("redden reads the answers");
    }
}

/// Woven frames are many times larger than plain ones. On the usual stack, recursion that the library
/// itself limits would pass for a crash of the original.
const STACK_BYTES: usize = 128 << 20;

/// Answers the request in the file that the first argument names.
pub fn serve(calls: &'static [Call]) {
    let file = std::env::args_os().nth(1).expect("a request is named");
    let text = std::fs::read_to_string(file).expect("the request can be read");
    let request = Request::decode(&text).expect("the request is whole");
    // What depends on them then fails its proof, and no secret gets into a test.
    for (name, _) in std::env::vars_os().filter(|(name, _)| !name.is_empty()) {
        // SAFETY: no other thread runs yet.
        unsafe { std::env::remove_var(name) };
    }
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    let answering = thread.spawn(move || answer(calls, &request)).expect("a thread can be started");
    answering.join().expect("the search does not panic");
}

fn answer(calls: &'static [Call], request: &Request) {
    let mut answers = Answers(system::take_output());
    let table = Table::new(request.operations.clone());
    let mut executor = Executor::new(&table, calls, request);
    match &request.task {
        Task::Explore(sites) => explore::run(request, sites, &mut executor, &mut answers),
        Task::Search(target) => search::run(request, *target, &mut executor, &mut answers),
        Task::Replay(switch) => {
            for (index, case) in request.cases.iter().enumerate() {
                let outcome = executor.run(case, *switch, Executor::STEP_LIMIT).outcome;
                answers.send(&Message::Replayed { index, outcome });
            }
        }
    }
    answers.send(&Message::Done);
}

#[cfg(unix)]
mod system {
    use std::ffi::{c_int, c_long};
    use std::fs::File;
    use std::io::Write;
    use std::os::fd::{AsFd, AsRawFd};

    const ITIMER_PROF: c_int = 2;

    unsafe extern "C" {
        fn dup2(from: c_int, to: c_int) -> c_int;
        fn setitimer(which: c_int, new: *const [c_long; 4], old: *mut [c_long; 4]) -> c_int;
    }

    /// What the library prints is lost from now on.
    pub(super) fn take_output() -> Box<dyn Write> {
        let output = std::io::stdout().as_fd().try_clone_to_owned().expect("there is an output");
        // Rust ignores the error of printing to a file that is open only for reading.
        if let Ok(nothing) = File::open("/dev/null") {
            // SAFETY: both descriptors stay open.
            let _ = [1, 2].map(|stream| unsafe { dup2(nothing.as_raw_fd(), stream) });
        }
        Box::new(File::from(output))
    }

    /// Its signal ends the process after one second.
    pub(super) fn restart_timer() {
        // SAFETY: an `itimerval` is the seconds and microseconds of an interval and of a value.
        unsafe { setitimer(ITIMER_PROF, &[0, 0, 1, 0], std::ptr::null_mut()) };
    }
}

#[cfg(not(unix))]
mod system {
    pub(super) fn take_output() -> Box<dyn std::io::Write> {
        Box::new(std::io::stdout())
    }

    pub(super) fn restart_timer() {}
}
