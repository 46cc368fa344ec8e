//! A driver's process: its request, its answers, and its limits for each case.

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::BTreeSet;
use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::executor::Executor;
use crate::{Call, Message, Outside, Request, Table, Task, Wire, explore, search, watch};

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

pub(crate) struct Answers {
    output: Box<dyn Write + Send>,
    /// The sites of which a [`Message::Read`] was sent.
    read_sites: BTreeSet<u32>,
}

impl Answers {
    pub(crate) fn send(&mut self, message: &Message) {
        let line = format!("\n{}{}\n", Message::PREFIX, message.encode());
        let sent = self.output.write_all(line.as_bytes()).and_then(|()| self.output.flush());
        sent.expect("redden reads the answers");
    }

    /// Says it once for each site.
    pub(crate) fn send_read(&mut self, site: u32, what: Outside) {
        if self.read_sites.insert(site) {
            self.send(&Message::Read { site, what });
        }
    }
}

/// Woven frames are many times larger than plain ones. On the usual stack, recursion that the library
/// itself limits would pass for a crash of the original.
const STACK_BYTES: usize = 128 << 20;

/// What [`prepare`] leaves for [`serve`].
static PREPARED: Mutex<Option<(Request, Answers)>> = Mutex::new(None);

/// Reads the request in the file that the first argument names, and starts to watch what is read.
/// It is called once, before any code of the library if the system allows.
pub extern "C" fn prepare() {
    let file = std::env::args_os().nth(1).expect("a request is named");
    let text = std::fs::read_to_string(file).expect("the request can be read");
    let request = Request::decode(&text).expect("the request is whole");
    let mut has_backtraces = false;
    if let Task::Trial(trial) = &request.task {
        watch::randomise_addresses();
        has_backtraces = trial.has_backtraces();
    }
    let mut answers = Answers { output: system::take_output(), read_sites: BTreeSet::new() };
    // SAFETY: no other thread runs yet, and the request was an argument.
    let is_watching = unsafe { watch::start(&request.filter, || fix_settings(has_backtraces)) };
    if !is_watching {
        answers.send(&Message::Unwatched);
        if !request.may_run_unwatched {
            answers.send(&Message::Done);
            std::process::exit(0);
        }
    }
    *PREPARED.lock().expect("nothing has panicked") = Some((request, answers));
}

/// Empties the environment. The standard library reads its own variables once, and does so here:
/// else a case would count as reading the environment for starting a thread or making an error.
fn fix_settings(has_backtraces: bool) {
    for (name, _) in std::env::vars_os().filter(|(name, _)| !name.is_empty()) {
        // SAFETY: no other thread runs yet.
        unsafe { std::env::remove_var(name) };
    }
    if has_backtraces {
        // SAFETY: as above.
        unsafe { std::env::set_var("RUST_LIB_BACKTRACE", "1") };
    }
    drop(std::backtrace::Backtrace::capture());
    let _ = std::thread::spawn(|| panic!("this reads RUST_MIN_STACK and RUST_BACKTRACE")).join();
}

/// Answers the request that [`prepare`] has read.
pub fn serve(calls: &'static [Call]) {
    let prepared = PREPARED.lock().expect("nothing has panicked").take();
    let (request, answers) = prepared.expect("the driver is prepared");
    let thread = match &request.task {
        Task::Trial(trial) => trial.thread(),
        _ => std::thread::Builder::new(),
    };
    let answering = thread.stack_size(STACK_BYTES).spawn(move || answer(calls, &request, answers));
    answering.expect("a thread can be started").join().expect("the search does not panic");
}

fn answer(calls: &'static [Call], request: &Request, mut answers: Answers) {
    let table = Table::new(request.operations.clone());
    let mut executor = Executor::new(&table, calls, request);
    // Each thread draws the seed of its hash maps once, which a new C library does in the code that
    // also reads the clock. Drawn here, it is no read of a case.
    drop(std::collections::HashSet::<u8>::new());
    watch::take();
    match &request.task {
        Task::Explore(sites) => explore::run(request, sites, &mut executor, &mut answers),
        Task::Search(target) => search::run(request, *target, &mut executor, &mut answers),
        Task::Replay(switch) => {
            for (index, case) in request.cases.iter().enumerate() {
                let outcome = executor.run(case, *switch, Executor::STEP_LIMIT).outcome;
                answers.send(&Message::Replayed { index, outcome });
            }
        }
        Task::Trial(trial) => trial.run(&request.cases, &mut executor, &mut answers),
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
    pub(super) fn take_output() -> Box<dyn Write + Send> {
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
    pub(super) fn take_output() -> Box<dyn std::io::Write + Send> {
        Box::new(std::io::stdout())
    }

    pub(super) fn restart_timer() {}
}
