//! Turns the calls of a baseline or a build into the paths that it has read.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use procfs::process::Process;
use redden_project::Look;

use super::denial_rules::Request;
use crate::sandbox::ReadPlaces;
use crate::store::Reads;

/// What a call asks about a path, which is absolute.
pub(super) enum Query {
    Measure(PathBuf),
    Open(PathBuf),
    List(PathBuf),
    Start(PathBuf),
    /// It installs a seccomp listener of its own.
    Listen,
}

pub(super) struct ReadWatch {
    places: ReadPlaces,
    is_of_builds: bool,
    is_confined: bool,
    threads: HashMap<u32, Thread>,
    /// Each of these has been followed in this launch, and no link has been made since.
    known: HashSet<(PathBuf, Look, Option<String>)>,
    /// The real paths that confinement has refused to remove, or to make a file in.
    refused: Vec<PathBuf>,
    reads: Reads,
}

struct Thread {
    /// In a build, the package that it works for. Cargo itself has none.
    package: Option<String>,
    /// It is one of our shims in a build. What that looks at, such as the user's own build, is no input.
    is_a_shim: bool,
    last_path: PathBuf,
}

impl ReadWatch {
    pub(super) fn new(places: ReadPlaces, is_of_builds: bool, is_confined: bool) -> Self {
        Self {
            places,
            is_of_builds,
            is_confined,
            threads: HashMap::new(),
            known: HashSet::new(),
            refused: Vec::new(),
            reads: Reads::default(),
        }
    }

    pub(super) fn take(&mut self) -> Reads {
        // A link may lead elsewhere by the next launch, and the id of a thread is used again.
        self.known.clear();
        self.places.forget_folders();
        self.threads.clear();
        self.places.forget_idle_looks(&std::mem::take(&mut self.refused), &mut self.reads);
        std::mem::take(&mut self.reads)
    }

    pub(super) fn miss_a_call(&mut self) {
        self.reads.are_incomplete = true;
    }

    pub(super) fn on_query(&mut self, id: u32, query: Query) {
        if !self.threads.contains_key(&id) {
            self.meet(id);
        }
        let thread = self.threads.get_mut(&id).expect("it has been met");
        let package = thread.package.clone();
        let last_path = std::mem::take(&mut thread.last_path);
        match query {
            Query::Measure(_) | Query::Open(_) | Query::List(_) if thread.is_a_shim => {}
            // Whoever has just looked inside a file asks next whether it is a folder, and learns
            // nothing else. Test tools do that to every file, in search of tests.
            Query::Measure(path)
                if last_path != path && last_path.starts_with(&path) && path.is_file() => {}
            Query::Measure(path) => {
                thread.last_path.clone_from(&path);
                self.add(path, Look::Measured, package);
            }
            // Opening a folder shows none of its names.
            Query::Open(path) if path.is_dir() => self.add(path, Look::Measured, package),
            Query::Open(path) | Query::List(path) => self.add(path, Look::Opened, package),
            Query::Start(path) => {
                self.threads.remove(&id);
                self.reads.has_hindered |= !self.is_confined && grants_privileges(&path);
                self.add(path, Look::Opened, package);
            }
            Query::Listen => self.reads.has_hindered |= !self.is_confined,
        }
    }

    /// Call it for every request, whatever becomes of that.
    pub(super) fn before_a_change(&mut self, request: &Request) {
        let may_bring_a_link = match request {
            Request::Create(_) | Request::Mount => true,
            Request::Rename { from, .. } => !from.symlink_metadata().is_ok_and(|it| it.is_file()),
            _ => false,
        };
        if may_bring_a_link {
            self.known.clear();
        }
        if may_bring_a_link || matches!(request, Request::Remove(_)) {
            self.places.forget_folders();
        }
    }

    pub(super) fn on_denial(&mut self, request: &Request) {
        let changed = match request {
            Request::Write { path, may_create: true } if !path.exists() => path.parent(),
            Request::Remove(path) => Some(path.as_path()),
            _ => None,
        };
        self.refused.extend(changed.and_then(|path| path.canonicalize().ok()));
    }

    /// It leaves the real folder as it is. Whoever removes an entry there is taken to be tidying up.
    pub(super) fn on_change_of_a_stand_in(&mut self, request: &Request) {
        if let Request::Remove(path) = request {
            let with_its_folder = path.ancestors().take(2);
            self.refused.extend(with_its_folder.filter_map(|path| path.canonicalize().ok()));
        }
    }

    /// For a request that confinement lets through.
    pub(super) fn on_write(&mut self, request: &Request) {
        let mut add =
            |path, changes_folder| self.places.add_write(path, changes_folder, &mut self.reads);
        match request {
            Request::Write { path, .. } => add(path, false),
            Request::Create(path) | Request::Remove(path) | Request::Link { to: path, .. } => {
                add(path, true);
            }
            Request::Rename { from, to } => {
                add(from, true);
                add(to, true);
            }
            Request::Describe(_) | Request::Signal { .. } | Request::Mount => {}
        }
    }

    fn meet(&mut self, id: u32) {
        let package = if self.is_of_builds { package_of(id) } else { None };
        // The kernel opens the interpreter of a script itself, with no call.
        let program = std::fs::read_link(format!("/proc/{id}/exe")).ok();
        let is_a_shim =
            self.is_of_builds && program.is_some() && program == std::env::current_exe().ok();
        if let Some(program) = program {
            self.add(program, Look::Opened, package.clone());
        }
        self.threads.insert(id, Thread { package, is_a_shim, last_path: PathBuf::new() });
    }

    fn add(&mut self, path: PathBuf, look: Look, package: Option<String>) {
        // Cargo measures all of a package's files, only to see whether it must build again.
        if self.is_of_builds && package.is_none() {
            self.places.add_miss(&path, &mut self.reads);
            return;
        }
        if self.known.insert((path.clone(), look, package.clone())) {
            self.places.add_look(&path, look, package.as_deref(), &mut self.reads);
        }
    }
}

/// The package for which cargo has started this thread's process, or one above it.
fn package_of(thread: u32) -> Option<String> {
    const FOLDER: &str = "CARGO_MANIFEST_DIR";
    // The audit has these variables itself if cargo has started it.
    let inherited = std::env::var_os(FOLDER);
    let mut process = Process::new(thread.cast_signed()).ok()?;
    while process.pid != std::process::id().cast_signed() {
        let variables = process.environ().ok()?;
        let folder = variables.get(OsStr::new(FOLDER));
        if folder.is_some() && folder != inherited.as_ref() {
            return Some(variables.get(OsStr::new("CARGO_PKG_NAME"))?.to_string_lossy().into());
        }
        process = Process::new(process.stat().ok()?.ppid).ok()?;
    }
    None
}

/// Whether the program would run with more rights than its caller, as it cannot under a filter.
fn grants_privileges(program: &Path) -> bool {
    let Ok(file) = program.metadata() else { return false };
    let user = rustix::process::geteuid();
    let has_capabilities =
        || rustix::fs::getxattr(program, "security.capability", &mut [0u8; 64][..]).is_ok();
    file.mode() & libc::S_ISUID != 0 && file.uid() != user.as_raw()
        || file.mode() & libc::S_ISGID != 0 && file.gid() != rustix::process::getegid().as_raw()
        || !user.is_root() && has_capabilities()
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use camino::Utf8PathBuf;

    use super::*;
    use crate::store::Places;

    #[test]
    fn a_folder_that_is_replaced_by_a_link_is_followed_anew() {
        let scratch = tempfile::tempdir().unwrap();
        let top = Utf8PathBuf::try_from(scratch.path().canonicalize().unwrap()).unwrap();
        let places = Places { origin: top.join("app"), cache: top.join("cache"), checkout: None };
        let mut watch = ReadWatch::new(ReadPlaces::new(places, "/".as_ref()), false, true);
        let link = top.as_std_path().join("current");
        fs_err::create_dir(&link).unwrap();
        watch.on_query(std::process::id(), Query::Open(link.join("data")));
        watch.before_a_change(&Request::Remove(link.clone()));
        fs_err::remove_dir(&link).unwrap();
        fs_err::create_dir(top.join("new")).unwrap();
        watch.before_a_change(&Request::Create(link.clone()));
        symlink("new", &link).unwrap();
        watch.on_query(std::process::id(), Query::Open(link.join("data")));
        let reads = watch.take().outside;
        let names = Vec::from_iter(reads.iter().filter_map(|it| it.path.strip_prefix(&top).ok()));
        assert_eq!(names, ["current", "current/data", "new/data"]);
    }
}
