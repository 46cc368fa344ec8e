//! A [`Gate`] made of leases. The kernel holds whoever opens a leased file, and names that process in
//! `/proc/locks`. By then it has found the file, so the next one can be put at the path.

use std::collections::HashMap;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

use crate::sandbox::os::{Gate, Opener, Opening};

const PAUSE: Duration = Duration::from_millis(1);
/// How often the kernel is asked for what it can give only a moment later.
const MOST_TRIES: usize = 1000;

pub(super) struct Leases {
    /// It is kept open, so that no link which a test makes can lead a file out of the copy.
    folder: File,
    name: String,
    staging: Utf8PathBuf,
    permissions: Permissions,
    versions: usize,
    lease: Option<Lease>,
    inotify: OwnedFd,
    /// The versions that have no lease, by their watches.
    watched: HashMap<i32, usize>,
    /// Those that were seen only as their file was replaced.
    late: Vec<Opening>,
}

struct Lease {
    file: File,
    version: usize,
    /// The processes that are known to wait for it.
    told: Vec<u32>,
}

impl Leases {
    pub(super) fn new(path: &Utf8Path, staging: &Utf8Path) -> io::Result<Self> {
        let path = path.canonicalize_utf8()?;
        let gate = Self {
            folder: File::open(path.parent().unwrap_or(&path))?,
            name: path.file_name().unwrap_or_default().into(),
            staging: staging.into(),
            permissions: path.metadata()?.permissions(),
            versions: 0,
            lease: None,
            inotify: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?,
            watched: HashMap::new(),
            late: Vec::new(),
        };
        // Not every file system has leases, and not every `/proc` lists them.
        gate.stage("")?;
        Lease::take(staging, 0)?.newly_held()?;
        Ok(gate)
    }

    fn stage(&self, text: &str) -> io::Result<()> {
        redden_project::remove(self.staging.as_ref())?;
        let mut file = File::create_new(&self.staging)?;
        file.write_all(text.as_bytes())?;
        file.set_permissions(self.permissions.clone())?;
        // Python would take the bytecode of another version of the same second, and open nothing.
        file.set_modified(SystemTime::now() + Duration::from_secs(self.versions as u64))
    }

    fn passed(&self) -> Vec<Opening> {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(&self.inotify, &mut buffer);
        let mut openings = Vec::new();
        while let Ok(event) = events.next() {
            if let Some(&version) = self.watched.get(&event.wd())
                && event.events().contains(ReadFlags::OPEN)
            {
                openings.push(Opening { version, opener: Opener::Passed });
            }
        }
        openings
    }
}

impl Gate for Leases {
    fn put(&mut self, text: &str, holds: bool) -> io::Result<()> {
        self.stage(text)?;
        let lease = Lease::take(&self.staging, self.versions)?;
        let lease = holds.then_some(lease);
        if !holds {
            // With no other event between them, two openings would be merged into one.
            let flags = WatchFlags::OPEN | WatchFlags::CLOSE_NOWRITE;
            let watch = inotify::add_watch(&self.inotify, self.staging.as_std_path(), flags)?;
            self.watched.insert(watch, self.versions);
        }
        rustix::fs::renameat(rustix::fs::CWD, self.staging.as_str(), &self.folder, &self.name)?;
        self.versions += 1;
        if let Some(mut replaced) = std::mem::replace(&mut self.lease, lease)
            && replaced.is_wanted()
        {
            self.late.extend(replaced.newly_held()?);
        }
        Ok(())
    }

    fn openings(&mut self) -> io::Result<Vec<Opening>> {
        let pause = Timespec { tv_sec: 0, tv_nsec: PAUSE.subsec_nanos().into() };
        // A signal only ends the pause early.
        let _ = rustix::event::poll(&mut [PollFd::new(&self.inotify, PollFlags::IN)], Some(&pause));
        let mut openings = std::mem::take(&mut self.late);
        openings.extend(self.passed());
        if let Some(lease) = self.lease.as_mut().filter(|it| it.is_wanted()) {
            openings.extend(lease.newly_held()?);
            if lease.told.is_empty() {
                openings.push(Opening { version: lease.version, opener: Opener::Refused });
            }
        }
        Ok(openings)
    }
}

impl Lease {
    fn take(path: &Utf8Path, version: usize) -> io::Result<Self> {
        const F_SETSIG: libc::c_int = 10;
        let lease = Self { file: File::open(path)?, version, told: Vec::new() };
        // The kernel signals each opening. This signal is ignored, and the usual one would end us.
        lease.control(F_SETSIG, libc::SIGURG)?;
        for _ in 0..MOST_TRIES {
            match lease.control(libc::F_SETLEASE, libc::F_WRLCK) {
                // A process that another thread is starting still has the file open for writing.
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    std::thread::sleep(PAUSE)
                }
                result => return result.map(|_| lease),
            }
        }
        Err(io::ErrorKind::WouldBlock.into())
    }

    #[allow(unsafe_code)]
    fn control(&self, command: libc::c_int, value: libc::c_int) -> io::Result<libc::c_int> {
        // SAFETY: the descriptor is open, and none of the commands that are given takes a pointer.
        let result = unsafe { libc::fcntl(self.file.as_raw_fd(), command, value) };
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
    }

    fn is_wanted(&self) -> bool {
        !matches!(self.control(libc::F_GETLEASE, 0), Ok(libc::F_WRLCK))
    }

    fn newly_held(&mut self) -> io::Result<Vec<Opening>> {
        let inode = self.file.metadata()?.ino();
        // The list is read a page at a time, and a line can be missed while other locks go.
        for _ in 0..MOST_TRIES {
            let locks = std::fs::read_to_string("/proc/locks")?;
            if let Some(mut processes) = waiting_for(&locks, std::process::id(), inode) {
                processes.retain(|it| !self.told.contains(it));
                self.told.extend(&processes);
                let opening = |process| Opening { version: self.version, opener: held(process) };
                return Ok(processes.into_iter().map(opening).collect());
            }
        }
        Err(io::Error::other("/proc/locks does not list the lease"))
    }
}

impl Drop for Lease {
    /// Closing would not end it while a process that is being started shares the descriptor.
    fn drop(&mut self) {
        let _ = self.control(libc::F_SETLEASE, libc::F_UNLCK);
    }
}

/// The processes that wait for a lease of `owner`, if `locks` lists it.
fn waiting_for(locks: &str, owner: u32, inode: u64) -> Option<Vec<u32>> {
    let lines = Vec::from_iter(locks.lines().map(|it| Vec::from_iter(it.split_whitespace())));
    let own = lines.iter().position(|line| {
        matches!(line[..], [_, "LEASE", _, _, process, file, ..]
            if process == owner.to_string() && file.ends_with(&format!(":{inode}")))
    })?;
    let waiting = lines[own + 1..].iter().map_while(|line| match line[..] {
        [_, "->", _, _, _, process, ..] => process.parse().ok(),
        _ => None,
    });
    Some(waiting.collect())
}

fn held(process: u32) -> Opener {
    let read = |name| {
        let bytes = std::fs::read(format!("/proc/{process}/{name}")).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    };
    // A process is listed just before it falls asleep, and only then is its call shown.
    let is_on_its_way =
        || read("syscall").starts_with("running") && read("status").contains("Threads:\t1\n");
    for _ in (0..MOST_TRIES).take_while(|_| is_on_its_way()) {
        std::thread::sleep(PAUSE);
    }
    let call = read("syscall").split(' ').next().and_then(|it| it.parse().ok());
    if call == Some(libc::SYS_execve) {
        return Opener::Starting;
    }
    Opener::Held { words: read("cmdline").split('\0').map(String::from).collect() }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::OpenOptionsExt;

    use super::*;

    #[test]
    fn those_that_wait_for_a_lease_are_listed_under_it() {
        let locks = "1: LEASE  BREAKING  READ 7 fe:00:123 0 EOF\n\
                     1: -> LEASE  BREAKER   READ 8 <none>:0 0 EOF\n\
                     2: LEASE  BREAKING  READ 7 fe:00:23 0 EOF\n\
                     2: -> LEASE  BREAKER   READ 9 <none>:0 0 EOF\n\
                     3: FLOCK  ADVISORY  WRITE 7 fe:00:4 0 EOF\n";
        assert_eq!(waiting_for(locks, 7, 23), Some(vec![9]));
        assert_eq!(waiting_for(locks, 7, 4), None);
    }

    #[test]
    fn a_reader_that_does_not_wait_is_refused_unless_it_is_let_pass() {
        let folder = tempfile::tempdir().unwrap();
        let folder = Utf8Path::from_path(folder.path()).unwrap();
        let path = folder.join("file");
        std::fs::write(&path, "").unwrap();
        let open = || File::options().read(true).custom_flags(libc::O_NONBLOCK).open(&path);
        let mut gate = Leases::new(&path, &folder.join("staging")).unwrap();

        gate.put("first", true).unwrap();
        assert_eq!(open().unwrap_err().kind(), io::ErrorKind::WouldBlock);
        assert_eq!(gate.openings().unwrap(), [Opening { version: 0, opener: Opener::Refused }]);
        gate.put("second", false).unwrap();
        assert_eq!(io::read_to_string(open().unwrap()).unwrap(), "second");
        assert_eq!(gate.openings().unwrap(), [Opening { version: 1, opener: Opener::Passed }]);
    }
}
