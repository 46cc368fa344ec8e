//! Sees the calls that confinement may refuse, through a seccomp filter that tells a listener.
//!
//! Each call goes on unchanged. The kernel's own log of denials would need privileges.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use libc::*;

use super::denial_rules::{Request, Rules};
use crate::parallel::locked;
use crate::sandbox::Denials;
use crate::sandbox::os::DenialWatch;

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
const WRITING: c_int = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC;
#[rustfmt::skip]
const WATCHED: &[c_long] = &[
    SYS_openat2, SYS_truncate, SYS_mkdirat, SYS_mknodat, SYS_symlinkat, SYS_bind, SYS_unlinkat,
    SYS_renameat2, SYS_linkat, SYS_fchmodat, SYS_fchownat, SYS_utimensat, SYS_kill, SYS_mount,
    SYS_umount2, SYS_pivot_root, SYS_io_uring_setup,
];
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OLDER: &[c_long] = &[
    SYS_creat, SYS_mkdir, SYS_mknod, SYS_symlink, SYS_unlink, SYS_rmdir, SYS_rename, SYS_renameat,
    SYS_link, SYS_chmod, SYS_chown,
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[c_long] = &[RENAMEAT];
/// `renameat` on aarch64, for which not every C library has a name.
#[cfg(not(target_arch = "x86_64"))]
const RENAMEAT: c_long = 38;
#[cfg(target_arch = "x86_64")]
const RENAMEAT: c_long = SYS_renameat;

pub(super) struct Listener {
    /// These go to the thread that listens.
    unstarted: Option<(OwnedFd, Rules)>,
    seen: Arc<Mutex<Denials>>,
}

impl Listener {
    /// `None` before Linux 5.19, or where another listener has this thread already.
    #[allow(unsafe_code)]
    pub(super) fn install(rules: Rules) -> Option<Self> {
        let mut filter = filter(PROCESSOR?);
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
        Some(Self { unstarted: Some((descriptor, rules)), seen: Arc::default() })
    }
}

impl DenialWatch for Listener {
    fn start(&mut self) {
        let Some((descriptor, rules)) = self.unstarted.take() else { return };
        let seen = Arc::clone(&self.seen);
        std::thread::spawn(move || listen(&descriptor, &rules, &seen));
    }

    fn take(&self) -> Denials {
        std::mem::take(&mut locked(&self.seen))
    }
}

fn filter(processor: u32) -> Vec<sock_filter> {
    let jump = |test: u32, k: u32, jt, jf| sock_filter { code: (BPF_JMP | test) as u16, jt, jf, k };
    let load = |k| sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k };
    let give = |k| sock_filter { code: BPF_RET as u16, jt: 0, jf: 0, k };
    let allow = give(SECCOMP_RET_ALLOW);
    let tell = give(SECCOMP_RET_USER_NOTIF);
    // The offsets are those of a `seccomp_data`, on a little-endian processor.
    let mut filter = vec![load(4), jump(BPF_JEQ, processor, 1, 0), allow, load(0)];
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
fn listen(descriptor: &OwnedFd, rules: &Rules, seen: &Mutex<Denials>) {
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
        match (Call { thread: notice.pid, data: notice.data }).request() {
            Ok(request) => {
                let denial = request.and_then(|request| rules.denial_of(&request));
                locked(seen).new.extend(denial);
            }
            Err(_) => locked(seen).has_others = true,
        }
        let flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
        let mut answer = seccomp_notif_resp { id: notice.id, val: 0, error: 0, flags };
        // SAFETY: the call only reads the answer. It fails if the caller has been killed.
        unsafe { ioctl(descriptor.as_raw_fd(), SECCOMP_IOCTL_NOTIF_SEND, &raw mut answer) };
    }
}

/// A system call whose thread waits for the answer.
struct Call {
    thread: u32,
    data: seccomp_data,
}

impl Call {
    /// `None` if it asks for nothing that is guarded, and an error if that cannot be told.
    #[allow(non_upper_case_globals)]
    fn request(&self) -> io::Result<Option<Request>> {
        let args = self.data.args;
        // Each gives the path in the argument with this index. For `at`, its folder comes before it.
        let path = |index: usize| self.path(AT_FDCWD, args[index]);
        let at = |index: usize| self.path(args[index - 1] as c_int, args[index]);
        Ok(Some(match c_long::from(self.data.nr) {
            SYS_openat => return Ok(opening(at(1)?, args[2] as c_int)),
            SYS_openat2 => {
                let flags = self.read(args[2], size_of::<c_int>())?.try_into().unwrap_or_default();
                return Ok(opening(at(1)?, c_int::from_ne_bytes(flags)));
            }
            SYS_truncate => Request::Write { path: path(0)?, may_create: false },
            SYS_mkdirat | SYS_mknodat => Request::Create(at(1)?),
            SYS_symlinkat => Request::Create(at(2)?),
            SYS_bind => return self.binding(args[1], args[2] as usize),
            SYS_unlinkat => Request::Remove(at(1)?),
            RENAMEAT | SYS_renameat2 => Request::Rename { from: at(1)?, to: at(3)? },
            SYS_linkat => Request::Link { from: at(1)?, to: at(3)? },
            // With no path, it is about a file that is open already.
            SYS_utimensat if args[1] == 0 => return Ok(None),
            SYS_fchmodat | SYS_fchownat | SYS_utimensat => Request::Describe(at(1)?),
            SYS_kill => Request::Signal { process: (args[0] as c_int).saturating_abs() },
            SYS_mount | SYS_umount2 | SYS_pivot_root => Request::Mount,
            #[cfg(target_arch = "x86_64")]
            SYS_open => return Ok(opening(path(0)?, args[1] as c_int)),
            #[cfg(target_arch = "x86_64")]
            SYS_creat => Request::Write { path: path(0)?, may_create: true },
            #[cfg(target_arch = "x86_64")]
            SYS_mkdir | SYS_mknod => Request::Create(path(0)?),
            #[cfg(target_arch = "x86_64")]
            SYS_symlink => Request::Create(path(1)?),
            #[cfg(target_arch = "x86_64")]
            SYS_unlink | SYS_rmdir => Request::Remove(path(0)?),
            #[cfg(target_arch = "x86_64")]
            SYS_rename => Request::Rename { from: path(0)?, to: path(1)? },
            #[cfg(target_arch = "x86_64")]
            SYS_link => Request::Link { from: path(0)?, to: path(1)? },
            #[cfg(target_arch = "x86_64")]
            SYS_chmod | SYS_chown => Request::Describe(path(0)?),
            // What goes through a ring of io_uring passes no filter.
            _ => return Err(io::ErrorKind::Unsupported.into()),
        }))
    }

    /// Binding a Unix socket to a path makes a file there.
    fn binding(&self, address: u64, length: usize) -> io::Result<Option<Request>> {
        let bytes = self.read(address, length.min(size_of::<sockaddr_un>()))?;
        match bytes.strip_prefix(&(AF_UNIX as sa_family_t).to_ne_bytes()) {
            Some(name @ [1..=u8::MAX, ..]) => {
                Ok(Some(Request::Create(self.place(AT_FDCWD, name)?)))
            }
            _ => Ok(None),
        }
    }

    /// It gives fewer bytes where the caller's memory ends.
    fn read(&self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        let memory = File::open(format!("/proc/{}/mem", self.thread))?;
        let length = memory.read_at(&mut bytes, address)?;
        bytes.truncate(length);
        Ok(bytes)
    }

    fn path(&self, folder: c_int, address: u64) -> io::Result<PathBuf> {
        self.place(folder, &self.read(address, PATH_MAX as usize)?)
    }

    /// The absolute path of a name that ends at its first zero, and may start at an open folder.
    fn place(&self, folder: c_int, name: &[u8]) -> io::Result<PathBuf> {
        let name = name.split(|&byte| byte == 0).next().unwrap_or_default();
        let name = Path::new(OsStr::from_bytes(name));
        if name.is_absolute() {
            return Ok(name.to_owned());
        }
        let link = if folder == AT_FDCWD { "cwd".into() } else { format!("fd/{folder}") };
        Ok(std::fs::read_link(format!("/proc/{}/{link}", self.thread))?.join(name))
    }
}

fn opening(path: PathBuf, flags: c_int) -> Option<Request> {
    let has = |wanted| flags & wanted == wanted;
    if has(O_TMPFILE) {
        Some(Request::Create(path.join("a file with no name")))
    } else if has(O_CREAT | O_EXCL) {
        Some(Request::Create(path))
    } else {
        (flags & WRITING != 0).then(|| Request::Write { path, may_create: has(O_CREAT) })
    }
}
