//! `/proc`, subreapers, Landlock and inotify.

use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;

use camino::Utf8PathBuf;
use landlock::{
    ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
    path_beneath_rules,
};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use rustix::process::{Pid, Signal, WaitOptions};

use super::{Access, Usage};

/// Makes this process the parent of every descendant whose own parent ends.
pub(crate) fn adopt_orphans() {
    // Without it, a process group is still ended whole.
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
}

/// Ends and reaps every descendant, however far it has run from its process group.
pub(crate) fn end_descendants() {
    while rustix::process::wait(WaitOptions::NOHANG).is_ok() {
        for pid in descendants().into_iter().filter_map(Pid::from_raw) {
            let _ = rustix::process::kill_process(pid, Signal::KILL);
        }
        std::thread::sleep(std::time::Duration::from_micros(200));
    }
}

fn threads(pid: i32) -> impl Iterator<Item = std::path::PathBuf> {
    let tasks = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    tasks.map(|task| task.path())
}

fn descendants() -> Vec<i32> {
    let mut found = vec![rustix::process::getpid().as_raw_pid()];
    let mut next = 0;
    while let Some(&pid) = found.get(next) {
        for thread in threads(pid) {
            let children = std::fs::read_to_string(thread.join("children")).unwrap_or_default();
            found.extend(children.split_whitespace().filter_map(|pid| pid.parse::<i32>().ok()));
        }
        next += 1;
    }
    found.split_off(1)
}

/// The fields of a `stat` file from the state on; the name before it may hold anything.
fn stat(path: impl AsRef<std::path::Path>) -> Vec<String> {
    let text = String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned();
    let fields = text.rsplit_once(") ").map_or("", |(_, fields)| fields);
    fields.split(' ').map(str::to_owned).collect()
}

pub(crate) fn usage() -> Usage {
    const TIMES: std::ops::Range<usize> = 11..15;
    const RESIDENT_PAGES: usize = 21;
    let mut usage = Usage { is_asleep: true, ..Usage::default() };
    let descendants = descendants();
    for &pid in &descendants {
        let fields = stat(format!("/proc/{pid}/stat"));
        let number = |at: usize| fields.get(at).and_then(|it| it.parse::<u64>().ok()).unwrap_or(0);
        let ticks: u64 = TIMES.map(number).sum();
        usage.cpu_seconds += ticks as f64 / rustix::param::clock_ticks_per_second() as f64;
        let resident = number(RESIDENT_PAGES) * rustix::param::page_size() as u64;
        usage.largest = usage.largest.max(resident);
        usage.total += resident;
        let is_busy =
            |thread: std::path::PathBuf| matches!(&*stat(thread.join("stat"))[0], "R" | "D");
        usage.is_asleep = usage.is_asleep && !threads(pid).any(is_busy);
    }
    if let ([only], true) = (&descendants[..], usage.is_asleep) {
        usage.stalled_at = threads(*only).map(|thread| stops_if_stalled(&thread)).sum();
    }
    usage
}

/// How often a thread has stopped, if it waits on a futex with no time limit, and no handler of a
/// signal could end that wait.
fn stops_if_stalled(thread: &std::path::Path) -> Option<u64> {
    // Rust catches SIGBUS and SIGSEGV, and glibc two signals of its own.
    const ALWAYS_CAUGHT: u64 = 1 << 6 | 1 << 10 | 1 << 31 | 1 << 32;
    let call = std::fs::read_to_string(thread.join("syscall")).ok()?;
    let [number, _word, _operation, _value, "0x0", ..] = Vec::from_iter(call.split(' '))[..] else {
        return None;
    };
    let status = std::fs::read_to_string(thread.join("status")).ok()?;
    let field = |name| status.lines().find_map(|line| Some(line.strip_prefix(name)?.trim()));
    let caught = u64::from_str_radix(field("SigCgt:")?, 16).ok()?;
    let is_stalled = number.parse() == Ok(libc::SYS_futex) && caught & !ALWAYS_CAUGHT == 0;
    field("voluntary_ctxt_switches:").filter(|_| is_stalled)?.parse().ok()
}

/// From now on this thread, and all that it starts, can write only beneath `writable`, and can
/// signal no process outside. False if the kernel cannot do that.
pub(crate) fn confine_thread(writable: &[Utf8PathBuf]) -> bool {
    let writes = AccessFs::from_write(ABI::V3);
    let always = ["/dev", "/proc"].map(Utf8PathBuf::from);
    let restrict = || {
        let rules = path_beneath_rules(writable.iter().chain(&always), writes);
        let ruleset = Ruleset::default().handle_access(writes)?.scope(Scope::Signal)?;
        ruleset.create()?.add_rules(rules)?.restrict_self()
    };
    restrict().is_ok_and(|status| status.ruleset != RulesetStatus::NotEnforced)
}

/// What this thread starts gets the same addresses every time, as under a debugger, so that a
/// mutant that exposes one fails with the same message. A container may refuse; nothing is lost.
#[allow(unsafe_code)]
pub(crate) fn fix_addresses() {
    const QUERY: libc::c_ulong = 0xffff_ffff;
    // SAFETY: it takes no pointer, and affects only programs that this thread starts.
    unsafe {
        libc::personality((libc::personality(QUERY) | libc::ADDR_NO_RANDOMIZE) as libc::c_ulong)
    };
}

/// Notices access to the files directly inside some folders.
pub(crate) struct Watch {
    events: OwnedFd,
    flags: WatchFlags,
    folders: HashMap<i32, Utf8PathBuf>,
}

impl Watch {
    /// `None` if the system's limit on watches is reached.
    pub(crate) fn new(folders: Vec<Utf8PathBuf>, access: Access) -> Option<Self> {
        let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        let flags = match access {
            Access::Read => WatchFlags::OPEN,
            Access::Write => {
                let entries = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE;
                entries | WatchFlags::MODIFY | WatchFlags::ATTRIB
            }
        };
        let mut watch = Self { events, flags, folders: HashMap::new() };
        watch.renew(&folders).then_some(watch)
    }

    /// Forgets what was seen, and watches again folders that were made anew. Closing a watch to
    /// open another would take milliseconds.
    pub(crate) fn renew(&mut self, folders: &[Utf8PathBuf]) -> bool {
        while self.touched().is_none() {}
        folders.iter().all(|folder| {
            let added = inotify::add_watch(&self.events, folder.as_std_path(), self.flags);
            added.map(|number| self.folders.insert(number, folder.clone())).is_ok()
        })
    }

    /// The files touched since the last call; `None` if there were too many to tell.
    pub(crate) fn touched(&self) -> Option<Vec<Utf8PathBuf>> {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut reader = inotify::Reader::new(&self.events, &mut buffer);
        let mut touched = Vec::new();
        while let Ok(event) = reader.next() {
            let name = event.file_name().map(|name| name.to_string_lossy()).unwrap_or_default();
            touched.push(self.folders.get(&event.wd())?.join(&*name));
        }
        Some(touched)
    }
}
