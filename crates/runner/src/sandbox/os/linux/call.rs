//! Reads the arguments of a system call out of the process that makes it.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::*;

use super::denial_rules::Request;
use super::read_watch::Query;

pub(super) const WRITING: c_int = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC;
/// Few paths are longer, and to read less of a process's memory is quicker.
const USUAL_PATH: usize = 512;
/// `renameat` on aarch64, for which not every C library has a name.
#[cfg(not(target_arch = "x86_64"))]
pub(super) const RENAMEAT: c_long = 38;
#[cfg(target_arch = "x86_64")]
pub(super) const RENAMEAT: c_long = SYS_renameat;

/// These tell or set the rarer facts of a path, which is their first argument.
#[rustfmt::skip]
pub(super) const DESCRIBING: &[c_long] = &[
    SYS_statfs, SYS_getxattr, SYS_lgetxattr, SYS_listxattr, SYS_llistxattr, SYS_setxattr,
    SYS_lsetxattr, SYS_removexattr, SYS_lremovexattr,
];

/// A system call whose thread waits for the answer.
pub(super) struct Call {
    pub(super) thread: u32,
    pub(super) data: seccomp_data,
}

impl Call {
    /// `None` if it asks for nothing that is guarded, and an error if that cannot be told.
    #[allow(non_upper_case_globals)]
    pub(super) fn request(&self) -> io::Result<Option<Request>> {
        let args = self.data.args;
        // Each gives the path in the argument with this index. For `at`, its folder comes before it.
        let path = |index: usize| self.path(AT_FDCWD, args[index]);
        let at = |index: usize| self.path(args[index - 1] as c_int, args[index]);
        Ok(Some(match c_long::from(self.data.nr) {
            SYS_openat if args[2] as c_int & WRITING == 0 => return Ok(None),
            SYS_openat => return Ok(opening(at(1)?, args[2] as c_int)),
            SYS_openat2 => return Ok(opening(at(1)?, self.flags_at(args[2])?)),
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
            SYS_open if args[1] as c_int & WRITING == 0 => return Ok(None),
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
            SYS_io_uring_setup => return Err(io::ErrorKind::Unsupported.into()),
            _ => return Ok(None),
        }))
    }

    /// `None` if it learns nothing about a path.
    #[allow(non_upper_case_globals)]
    pub(super) fn query(&self) -> io::Result<Option<Query>> {
        let args = self.data.args;
        let path = || self.path(AT_FDCWD, args[0]);
        let at = || self.path(args[0] as c_int, args[1]);
        Ok(Some(match c_long::from(self.data.nr) {
            SYS_openat => return Ok(reading(at()?, args[2] as c_int)),
            SYS_openat2 => return Ok(reading(at()?, self.flags_at(args[2])?)),
            SYS_newfstatat | SYS_statx | SYS_faccessat | SYS_faccessat2 | SYS_readlinkat => {
                Query::Measure(at()?)
            }
            SYS_chdir => Query::Measure(path()?),
            call if DESCRIBING.contains(&call) => Query::Measure(path()?),
            SYS_getdents64 => Query::List(self.place(args[0] as c_int, b"")?),
            SYS_execve => Query::Start(path()?),
            SYS_execveat => Query::Start(at()?),
            SYS_seccomp => Query::Listen,
            #[cfg(target_arch = "x86_64")]
            SYS_open => return Ok(reading(path()?, args[1] as c_int)),
            #[cfg(target_arch = "x86_64")]
            SYS_stat | SYS_lstat | SYS_access | SYS_readlink => Query::Measure(path()?),
            #[cfg(target_arch = "x86_64")]
            SYS_getdents => Query::List(self.place(args[0] as c_int, b"")?),
            _ => return Ok(None),
        }))
    }

    /// The flags are the first field of an `open_how`.
    fn flags_at(&self, address: u64) -> io::Result<c_int> {
        let flags = self.read(address, size_of::<c_int>())?.try_into().unwrap_or_default();
        Ok(c_int::from_ne_bytes(flags))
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

    pub(super) fn write(&self, address: u64, bytes: &[u8]) -> io::Result<()> {
        let memory = File::options().write(true).open(format!("/proc/{}/mem", self.thread))?;
        memory.write_all_at(bytes, address)
    }

    /// It gives fewer bytes where the caller's memory ends.
    #[allow(unsafe_code)]
    fn read(&self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        let here = iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
        let there = iovec { iov_base: address as *mut c_void, iov_len: length };
        // SAFETY: the call writes only to `bytes`, and no further than their length.
        let read = unsafe { process_vm_readv(self.thread.cast_signed(), &here, 1, &there, 1, 0) };
        let length = match usize::try_from(read) {
            Ok(length) => length,
            // A container may forbid that call. The file takes three.
            Err(_) => {
                File::open(format!("/proc/{}/mem", self.thread))?.read_at(&mut bytes, address)?
            }
        };
        bytes.truncate(length);
        Ok(bytes)
    }

    fn path(&self, folder: c_int, address: u64) -> io::Result<PathBuf> {
        let mut name = self.read(address, USUAL_PATH)?;
        if !name.contains(&0) {
            name = self.read(address, PATH_MAX as usize)?;
        }
        self.place(folder, &name)
    }

    /// The absolute path of a name that ends at its first zero, and may start at an open folder.
    fn place(&self, folder: c_int, name: &[u8]) -> io::Result<PathBuf> {
        let name = &name[..memchr::memchr(0, name).unwrap_or(name.len())];
        let name = Path::new(OsStr::from_bytes(name));
        if name.is_absolute() {
            return Ok(name.to_owned());
        }
        let link = if folder == AT_FDCWD { "cwd".into() } else { format!("fd/{folder}") };
        Ok(std::fs::read_link(format!("/proc/{}/{link}", self.thread))?.join(name))
    }
}

fn reading(path: PathBuf, flags: c_int) -> Option<Query> {
    if flags & O_PATH != 0 {
        Some(Query::Measure(path))
    } else {
        (flags & (O_WRONLY | O_TRUNC | O_EXCL) == 0).then_some(Query::Open(path))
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
