//! Stand-ins that need no mount. Each entry that a test changes is copied to a private *shadow*, and
//! the seccomp listener then makes each call that names the entry on its shadow instead.

use std::collections::{BTreeSet, HashMap};
use std::ffi::CString;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use camino::Utf8PathBuf;
use libc::*;

use super::call::{Call, RENAMEAT};
use super::denial_rules::{Request, resolved};
use super::read_watch::Query;
use crate::sandbox::os::Confinement;

/// The listener's own writes count towards no limit of the test's.
const MOST_COPIED_BYTES: u64 = 1 << 30;

/// What the listener tells the caller.
pub(super) enum Answer {
    /// The kernel makes the call as it was asked.
    GoOn,
    Result(io::Result<i64>),
    Opened {
        file: OwnedFd,
        closes_on_exec: bool,
    },
}

/// The call cannot be made on a shadow, so the test does not see what it would unconfined.
pub(super) struct Hindered;

impl From<io::Error> for Hindered {
    fn from(_: io::Error) -> Self {
        Self
    }
}

pub(super) struct Redirects {
    by: Confinement,
    /// Each shadow has its real path beneath this folder.
    root: PathBuf,
    /// Where tests can really write, which includes `root`.
    writable: Vec<Utf8PathBuf>,
    /// The real paths for which only the shadow counts. If that is missing, the entry was removed.
    changed: BTreeSet<PathBuf>,
    /// How many bytes have been copied to shadows.
    copied: u64,
    /// What is left of each listing that has begun, by its folder and descriptor. The next is last.
    listings: HashMap<(PathBuf, u64), Vec<Vec<u8>>>,
}

/// Which arguments of a call are not plain numbers.
struct Shape {
    paths: &'static [usize],
    gives: Gives,
}

enum Gives {
    Number,
    /// A descriptor, with the flags in this argument.
    File {
        flags: usize,
    },
    /// So many bytes, at the address in this argument.
    Bytes {
        address: usize,
        length: usize,
    },
}

#[allow(non_upper_case_globals)]
fn shape_of(call: c_long) -> Option<Shape> {
    let shape = |paths: &'static [usize], gives| Some(Shape { paths, gives });
    let status = |address| Gives::Bytes { address, length: size_of::<stat>() };
    match call {
        SYS_openat => shape(&[1], Gives::File { flags: 2 }),
        SYS_mkdirat | SYS_unlinkat | SYS_faccessat | SYS_faccessat2 | SYS_fchmodat
        | SYS_fchownat => shape(&[1], Gives::Number),
        RENAMEAT | SYS_renameat2 | SYS_linkat => shape(&[1, 3], Gives::Number),
        SYS_truncate => shape(&[0], Gives::Number),
        SYS_newfstatat => shape(&[1], status(2)),
        SYS_statx => shape(&[1], Gives::Bytes { address: 4, length: STATX_BYTES }),
        #[cfg(target_arch = "x86_64")]
        SYS_open => shape(&[0], Gives::File { flags: 1 }),
        #[cfg(target_arch = "x86_64")]
        SYS_mkdir | SYS_unlink | SYS_rmdir | SYS_access | SYS_chmod | SYS_chown => {
            shape(&[0], Gives::Number)
        }
        #[cfg(target_arch = "x86_64")]
        SYS_rename | SYS_link => shape(&[0, 1], Gives::Number),
        #[cfg(target_arch = "x86_64")]
        SYS_stat | SYS_lstat => shape(&[0], status(1)),
        _ => None,
    }
}

/// The kernel gives no longer status than a `statx`.
const STATX_BYTES: usize = 256;

fn reads_a_link(call: c_long) -> bool {
    #[cfg(target_arch = "x86_64")]
    if call == SYS_readlink {
        return true;
    }
    call == SYS_readlinkat
}

impl Redirects {
    pub(super) fn new(by: Confinement, root: &Path, writable: &[Utf8PathBuf]) -> io::Result<Self> {
        Ok(Self {
            by,
            root: root.canonicalize()?,
            writable: writable.to_vec(),
            changed: BTreeSet::new(),
            copied: 0,
            listings: HashMap::new(),
        })
    }

    /// `covered` holds the entries of the request that lie in stand-ins.
    pub(super) fn answer_request(
        &mut self,
        call: &Call,
        request: &Request,
        covered: &[PathBuf],
        needs_a_shadow: bool,
    ) -> Result<Answer, Hindered> {
        let entries = request.entries();
        if covered.is_empty() || !needs_a_shadow && !entries.iter().any(|it| self.is_changed(it)) {
            return Ok(Answer::GoOn);
        }
        let shape = shape_of(call.data.nr.into()).ok_or(Hindered)?;
        for entry in covered {
            if !self.is_changed(entry) && entry.parent().is_some_and(Path::is_dir) {
                self.copied += self.confined(|| self.copy_to_shadow(entry))?;
                self.changed.insert(entry.clone());
            }
        }
        self.repeat(call, &shape, &entries)
    }

    pub(super) fn answer_query(&mut self, call: &Call, query: &Query) -> Result<Answer, Hindered> {
        if self.changed.is_empty() {
            return Ok(Answer::GoOn);
        }
        let path = match query {
            Query::Listen => return Ok(Answer::GoOn),
            Query::List(folder) => return self.list(call, folder),
            Query::Measure(path) | Query::Open(path) | Query::Start(path) => resolved(path),
        };
        // A listing that was given up must not go on under a new descriptor of the same number.
        if matches!(query, Query::Open(_)) {
            self.listings.retain(|(folder, _), _| *folder != path);
        }
        if !self.is_changed(&path) {
            return Ok(Answer::GoOn);
        }
        let number = c_long::from(call.data.nr);
        if reads_a_link(number) {
            let error = match self.place_of(&path).read_link() {
                Ok(_) => return Err(Hindered),
                Err(error) => error,
            };
            return Ok(Answer::Result(Err(error)));
        }
        self.repeat(call, &shape_of(number).ok_or(Hindered)?, &[path])
    }

    fn is_changed(&self, path: &Path) -> bool {
        path.ancestors().any(|it| self.changed.contains(it))
    }

    fn shadow_of(&self, path: &Path) -> PathBuf {
        self.root.join(path.strip_prefix("/").unwrap_or(path))
    }

    fn place_of(&self, path: &Path) -> PathBuf {
        if self.is_changed(path) { self.shadow_of(path) } else { path.to_owned() }
    }

    /// Only a plain file, or nothing, is copied. It gives the number of bytes.
    fn copy_to_shadow(&self, entry: &Path) -> io::Result<u64> {
        let shadow = self.shadow_of(entry);
        std::fs::create_dir_all(shadow.parent().unwrap_or(&self.root))?;
        let Ok(real) = entry.symlink_metadata() else { return Ok(0) };
        if !real.is_file() {
            return Err(io::ErrorKind::Unsupported.into());
        }
        if self.copied + real.len() > MOST_COPIED_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let bytes = std::fs::copy(entry, &shadow)?;
        std::fs::File::open(&shadow)?.set_modified(real.modified()?)?;
        Ok(bytes)
    }

    /// The listener is not confined, and a test chooses the paths. So whatever is done for a test is
    /// done on a thread that can write only where the test can.
    fn confined<T: Send>(&self, work: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
        std::thread::scope(|scope| {
            let thread = scope.spawn(|| {
                self.by.confine_thread(&self.writable)?;
                work()
            });
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// Makes the call again, with these paths or their shadows in place of its own.
    #[allow(unsafe_code)]
    fn repeat(&self, call: &Call, shape: &Shape, paths: &[PathBuf]) -> Result<Answer, Hindered> {
        let leaves_its_folder = |it: &PathBuf| it.components().any(|it| it == Component::ParentDir);
        if paths.len() != shape.paths.len() || paths.iter().any(leaves_its_folder) {
            return Err(Hindered);
        }
        let mut places = Vec::from_iter(paths.iter().map(|it| self.place_of(it)));
        // The request for a file with no name has made one up, and the call takes its folder.
        if let Gives::File { flags } = shape.gives
            && call.data.args[flags] as c_int & O_TMPFILE == O_TMPFILE
        {
            places[0].pop();
        }
        let places = places.iter().map(|it| CString::new(it.as_os_str().as_bytes()));
        let places = places.collect::<Result<Vec<_>, _>>().map_err(|_| Hindered)?;
        let mut bytes = [0u8; STATX_BYTES];
        let result = self.confined(|| {
            let mut args = call.data.args;
            for (&at, place) in shape.paths.iter().zip(&places) {
                args[at] = place.as_ptr() as u64;
            }
            if let Gives::Bytes { address, .. } = shape.gives {
                args[address] = bytes.as_mut_ptr() as u64;
            }
            let [a, b, c, d, e, _] = args;
            // SAFETY: each pointer that a call of this shape takes has been replaced by one of ours,
            // which outlives it. The paths are absolute, so no descriptor of the caller's is used.
            let result = unsafe { syscall(call.data.nr.into(), a, b, c, d, e) };
            Ok(if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) })
        })?;
        match (result, &shape.gives) {
            // A move may lead to another disk than the shadow's, or to a folder with no stand-in.
            (Err(error), _) if matches!(error.raw_os_error(), Some(EXDEV | EACCES | EROFS)) => {
                Err(Hindered)
            }
            (Ok(descriptor), &Gives::File { flags }) => Ok(Answer::Opened {
                // SAFETY: the call has just opened it.
                file: unsafe { OwnedFd::from_raw_fd(descriptor as c_int) },
                closes_on_exec: call.data.args[flags] as c_int & O_CLOEXEC != 0,
            }),
            (Ok(number), &Gives::Bytes { address, length }) => {
                call.write(call.data.args[address], &bytes[..length])?;
                Ok(Answer::Result(Ok(number)))
            }
            (result, _) => Ok(Answer::Result(result)),
        }
    }

    /// Gives the next entries of a real folder, if any of them has a shadow.
    fn list(&mut self, call: &Call, folder: &Path) -> Result<Answer, Hindered> {
        let folder = PathBuf::from_iter(folder.components());
        if !self.changed.iter().any(|it| it.parent() == Some(&folder)) {
            return Ok(Answer::GoOn);
        }
        if c_long::from(call.data.nr) != SYS_getdents64 {
            return Err(Hindered);
        }
        let [descriptor, address, room, ..] = call.data.args;
        let key = (folder, descriptor);
        let mut left = match self.listings.remove(&key) {
            Some(left) => left,
            None => self.records_of(&key.0)?,
        };
        let mut bytes = Vec::new();
        while let Some(record) = left.pop_if(|it| bytes.len() + it.len() <= room as u32 as usize) {
            bytes.extend(record);
        }
        if bytes.is_empty() {
            return if left.is_empty() { Ok(Answer::Result(Ok(0))) } else { Err(Hindered) };
        }
        call.write(address, &bytes)?;
        self.listings.insert(key, left);
        Ok(Answer::Result(Ok(bytes.len() as i64)))
    }

    /// Each is a `linux_dirent64`.
    fn records_of(&self, folder: &Path) -> io::Result<Vec<Vec<u8>>> {
        const HEAD: usize = 19;
        let mut names = BTreeSet::from([".".into(), "..".into()]);
        for entry in folder.read_dir()? {
            names.insert(entry?.file_name());
        }
        let changed = self.changed.iter().filter(|it| it.parent() == Some(folder));
        names.extend(changed.filter_map(|it| it.file_name()).map(ToOwned::to_owned));
        let mut records = Vec::new();
        for name in names.iter().rev() {
            let Ok(entry) = self.place_of(&folder.join(name)).symlink_metadata() else { continue };
            let length = (HEAD + name.len() + 1).next_multiple_of(8);
            let mut record = Vec::from(entry.ino().to_ne_bytes());
            record.extend(0i64.to_ne_bytes());
            record.extend((length as u16).to_ne_bytes());
            record.push(((entry.mode() & S_IFMT) >> 12) as u8);
            record.extend(name.as_bytes());
            record.resize(length, 0);
            records.push(record);
        }
        Ok(records)
    }
}
