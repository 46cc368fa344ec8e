//! Sees the calls that confinement may refuse, and those that read, through a seccomp filter that
//! tells a listener.
//!
//! Each call goes on unchanged, unless it is redirected to a stand-in. The kernel's own log of denials
//! would need privileges.

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use camino::Utf8PathBuf;
use libc::*;

use super::call::{Call, DESCRIBING, RENAMEAT, WRITING};
use super::denial_rules::{Request, Rules};
use super::read_watch::ReadWatch;
use super::redirects::{Answer, Hindered, Redirects};
use crate::parallel::locked;
use crate::sandbox::Denials;
use crate::sandbox::os::{CallWatch, StandIns, WatchedCalls};
use crate::store::Reads;

/// The kernel's `AUDIT_ARCH_` number of this processor, if its calls are known here.
const PROCESSOR: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xc000_003e)
} else if cfg!(target_arch = "aarch64") {
    Some(0xc000_00b7)
} else {
    None
};
/// The calls that are watched only if they may write, with the argument that holds their flags.
const OPENING: &[(c_long, u32)] = &[
    (SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (SYS_open, 1),
];
#[rustfmt::skip]
const WATCHED: &[c_long] = &[
    SYS_openat2, SYS_truncate, SYS_mkdirat, SYS_mknodat, SYS_symlinkat, SYS_bind, SYS_unlinkat,
    RENAMEAT, SYS_renameat2, SYS_linkat, SYS_fchmodat, SYS_fchownat, SYS_utimensat, SYS_kill,
    SYS_mount, SYS_umount2, SYS_pivot_root, SYS_io_uring_setup,
];
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OLDER: &[c_long] = &[
    SYS_creat, SYS_mkdir, SYS_mknod, SYS_symlink, SYS_unlink, SYS_rmdir, SYS_rename, SYS_link,
    SYS_chmod, SYS_chown,
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[c_long] = &[];
#[rustfmt::skip]
const READING: &[c_long] = &[
    SYS_openat, SYS_faccessat, SYS_faccessat2, SYS_readlinkat, SYS_chdir, SYS_getdents64, SYS_execve,
    SYS_execveat,
];
#[cfg(target_arch = "x86_64")]
const OLDER_READING: &[c_long] =
    &[SYS_open, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_READING: &[c_long] = &[];
/// These are watched unless they ask about a file that is open. Each has its flags in this argument.
const MEASURING: [(c_long, u32); 2] = [(SYS_newfstatat, 3), (SYS_statx, 2)];
/// From Linux 6.6, this has the listener and the caller take turns on one core, which is quicker.
const NOTIF_SET_FLAGS: Ioctl = 0x4008_2104;
const SYNC_WAKE_UP: c_ulong = 1;

pub(super) struct Listener {
    /// It goes to the thread that listens.
    unstarted: Option<OwnedFd>,
    seen: Arc<Mutex<Seen>>,
}

struct Seen {
    /// `None` if nothing is confined.
    rules: Option<Rules>,
    stand_ins: Vec<Utf8PathBuf>,
    /// The rules as they would be with no stand-in.
    real_rules: Option<Rules>,
    /// Only if the stand-ins are not mounted.
    redirects: Option<Redirects>,
    denials: Denials,
    reads: Option<ReadWatch>,
}

impl Listener {
    /// `None` before Linux 5.19, or where another listener has this thread already.
    #[allow(unsafe_code)]
    pub(super) fn install(watched: WatchedCalls) -> Option<Self> {
        let StandIns { folders: stand_ins, are_mounted } = watched.stand_ins;
        let mounted = if are_mounted { &stand_ins[..] } else { &[] };
        let mut rules = None;
        let mut real_rules = None;
        let mut redirects = None;
        if let Some((by, really_writable)) = &watched.denials {
            let writable = [really_writable, mounted].concat();
            rules = Some(Rules::new(*by, &writable).with_stand_ins(mounted, &writable));
            real_rules = Some(Rules::new(*by, really_writable));
            if let Some(root) = &watched.shadows {
                redirects = Some(Redirects::new(*by, root.as_ref(), really_writable).ok()?);
            }
        }
        let watch = |places| ReadWatch::new(places, watched.are_of_builds, rules.is_some());
        let reads = watched.reads.map(watch);
        // The kernel takes a filter only from a thread that can gain no privileges.
        rustix::thread::set_no_new_privs(true).ok()?;
        let mut filter = filter(PROCESSOR?, reads.is_some(), redirects.is_some());
        let program = sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
        // A call that is being looked at is then not interrupted by a signal. Nor does the kernel
        // slow the tests down to guard them against speculation, as some do under any filter.
        let flags = SECCOMP_FILTER_FLAG_NEW_LISTENER
            | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
            | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        // SAFETY: the program outlives the call, whose result is a new descriptor or negative.
        let descriptor = unsafe {
            let result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &raw const program);
            (result >= 0).then(|| OwnedFd::from_raw_fd(result as c_int))?
        };
        // SAFETY: the call takes no pointer. An older kernel refuses it, and nothing is lost.
        unsafe { ioctl(descriptor.as_raw_fd(), NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
        let denials = Denials::default();
        let seen = Seen { rules, stand_ins, real_rules, redirects, denials, reads };
        Some(Self { unstarted: Some(descriptor), seen: Arc::new(Mutex::new(seen)) })
    }
}

impl CallWatch for Listener {
    fn start(&mut self) {
        let Some(descriptor) = self.unstarted.take() else { return };
        let seen = Arc::clone(&self.seen);
        std::thread::spawn(move || listen(&descriptor, &seen));
    }

    fn take_denials(&self) -> Denials {
        std::mem::take(&mut locked(&self.seen).denials)
    }

    fn take_reads(&self) -> Reads {
        locked(&self.seen).reads.as_mut().map(ReadWatch::take).unwrap_or_default()
    }
}

impl Seen {
    fn answer(&mut self, call: &Call) -> Answer {
        let answer = match call.request() {
            Ok(Some(request)) => self.answer_request(call, &request),
            Ok(None) => Answer::GoOn,
            Err(_) => {
                self.denials.has_others |= self.rules.is_some();
                Answer::GoOn
            }
        };
        self.answer_query(call, answer).unwrap_or_else(|Hindered| {
            self.denials.new.insert(Denials::HINDERED.into());
            Answer::GoOn
        })
    }

    fn answer_request(&mut self, call: &Call, request: &Request) -> Answer {
        let denial = self.rules.as_ref().and_then(|rules| rules.denial_of(request));
        let covered = self.entries_in_stand_ins(request);
        if let Some(reads) = &mut self.reads {
            reads.before_a_change(request);
        }
        match &mut self.reads {
            Some(reads) if !covered.is_empty() => reads.on_change_of_a_stand_in(request),
            Some(reads) if denial.is_some() => reads.on_denial(request),
            Some(reads) => reads.on_write(request),
            None => {}
        }
        let is_in_vain = matches!(request, Request::Create(path) if path.exists());
        self.denials.has_changed_a_stand_in |= !covered.is_empty() && !is_in_vain;
        let refused_folders = match &self.rules {
            Some(rules) if denial.is_some() => rules.refused_folders(request),
            _ => Vec::new(),
        };
        let is_covered = refused_folders.iter().all(|it| self.is_in_a_stand_in(it.as_ref()));
        if is_covered && let Some(redirects) = &mut self.redirects {
            // Landlock would let a change of a real file's mode or dates through.
            let needs_a_shadow = denial.is_some() || matches!(request, Request::Describe(_));
            match redirects.answer_request(call, request, &covered, needs_a_shadow) {
                Ok(Answer::GoOn) => {}
                Ok(answer) => return answer,
                Err(Hindered) => {
                    self.denials.new.insert(Denials::HINDERED.into());
                    return Answer::Result(Err(io::Error::from_raw_os_error(EACCES)));
                }
            }
        }
        self.denials.new.extend(denial);
        self.denials.folders.extend(refused_folders);
        Answer::GoOn
    }

    /// A call that changes a file may read it too, and then it has its `earlier` answer already.
    fn answer_query(&mut self, call: &Call, earlier: Answer) -> Result<Answer, Hindered> {
        if self.reads.is_none() && self.redirects.is_none() {
            return Ok(earlier);
        }
        let query = match (call.query(), &mut self.reads) {
            (Ok(Some(query)), _) => query,
            // The process keeps its memory from others.
            (Err(error), Some(reads)) if error.kind() == io::ErrorKind::PermissionDenied => {
                reads.miss_a_call();
                return Ok(earlier);
            }
            // After any other error the call fails too, or its thread is gone.
            _ => return Ok(earlier),
        };
        let answer = match (earlier, &mut self.redirects) {
            (Answer::GoOn, Some(redirects)) => redirects.answer_query(call, &query),
            (earlier, _) => Ok(earlier),
        };
        if let Some(reads) = &mut self.reads {
            reads.on_query(call.thread, query);
        }
        answer
    }

    fn is_in_a_stand_in(&self, path: &std::path::Path) -> bool {
        self.stand_ins.iter().any(|folder| path.starts_with(folder))
    }

    fn entries_in_stand_ins(&self, request: &Request) -> Vec<PathBuf> {
        let Some(rules) = &self.real_rules else { return Vec::new() };
        if self.stand_ins.is_empty() {
            return Vec::new();
        }
        let mut entries = request.entries();
        entries.retain(|it| self.is_in_a_stand_in(it) && !rules.is_writable(it));
        entries
    }
}

fn filter(processor: u32, watches_reads: bool, redirects: bool) -> Vec<sock_filter> {
    let jump = |test: u32, k: u32, jt, jf| sock_filter { code: (BPF_JMP | test) as u16, jt, jf, k };
    let load = |k| sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k };
    let give = |k| sock_filter { code: BPF_RET as u16, jt: 0, jf: 0, k };
    let allow = give(SECCOMP_RET_ALLOW);
    let tell = give(SECCOMP_RET_USER_NOTIF);
    // The offsets are those of a `seccomp_data`, on a little-endian processor.
    let mut filter = vec![load(4), jump(BPF_JEQ, processor, 1, 0), allow, load(0)];
    if redirects {
        for &call in DESCRIBING {
            filter.extend([jump(BPF_JEQ, call as u32, 0, 1), tell]);
        }
    }
    if watches_reads || redirects {
        for &call in READING.iter().chain(OLDER_READING) {
            filter.extend([jump(BPF_JEQ, call as u32, 0, 1), tell]);
        }
        for (call, argument) in MEASURING {
            filter.extend([jump(BPF_JEQ, call as u32, 0, 4), load(16 + 8 * argument)]);
            filter.extend([jump(BPF_JSET, AT_EMPTY_PATH as u32, 0, 1), allow, tell]);
        }
        filter.extend([jump(BPF_JEQ, SYS_seccomp as u32, 0, 4), load(16 + 8)]);
        filter.extend([jump(BPF_JSET, SECCOMP_FILTER_FLAG_NEW_LISTENER as u32, 0, 1), tell, allow]);
    }
    for &(call, argument) in OPENING {
        filter.extend([jump(BPF_JEQ, call as u32, 0, 4), load(16 + 8 * argument)]);
        filter.extend([jump(BPF_JSET, WRITING as u32, 0, 1), tell, allow]);
    }
    for &call in WATCHED.iter().chain(OLDER) {
        filter.extend([jump(BPF_JEQ, call as u32, 0, 1), tell]);
    }
    filter.push(allow);
    filter
}

#[allow(unsafe_code)]
fn listen(descriptor: &OwnedFd, seen: &Mutex<Seen>) {
    loop {
        // SAFETY: zeroes make a valid notice, which the call only fills in.
        let notice = unsafe {
            let mut notice: seccomp_notif = std::mem::zeroed();
            let result = ioctl(descriptor.as_raw_fd(), SECCOMP_IOCTL_NOTIF_RECV, &raw mut notice);
            if result == 0 { Ok(notice) } else { Err(io::Error::last_os_error()) }
        };
        let notice = match notice {
            Ok(notice) => notice,
            // The caller has been killed meanwhile, or this thread has had a signal.
            Err(error) if matches!(error.raw_os_error(), Some(ENOENT | EINTR)) => continue,
            Err(_) => return,
        };
        let answer = locked(seen).answer(&Call { thread: notice.pid, data: notice.data });
        send(descriptor, notice.id, answer);
    }
}

#[allow(unsafe_code)]
fn send(descriptor: &OwnedFd, id: u64, answer: Answer) {
    let mut response = seccomp_notif_resp { id, val: 0, error: 0, flags: 0 };
    let result = match answer {
        Answer::GoOn => {
            response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
            Ok(0)
        }
        Answer::Result(result) => result,
        Answer::Opened { file, closes_on_exec } => {
            let gift = seccomp_notif_addfd {
                id,
                flags: 0,
                srcfd: file.as_raw_fd().cast_unsigned(),
                newfd: 0,
                newfd_flags: if closes_on_exec { O_CLOEXEC.cast_unsigned() } else { 0 },
            };
            // SAFETY: the call only reads the gift. It gives the number that the file has in the caller.
            let number = unsafe {
                ioctl(descriptor.as_raw_fd(), SECCOMP_IOCTL_NOTIF_ADDFD, &raw const gift)
            };
            if number < 0 { Err(io::Error::last_os_error()) } else { Ok(number.into()) }
        }
    };
    match result {
        Ok(number) => response.val = number,
        Err(error) => response.error = -error.raw_os_error().unwrap_or(EIO),
    }
    // SAFETY: the call only reads the response. It fails if the caller has been killed.
    unsafe { ioctl(descriptor.as_raw_fd(), SECCOMP_IOCTL_NOTIF_SEND, &raw mut response) };
}
