//! Whether confinement refuses a call that would otherwise succeed.
//!
//! This only mirrors what the kernel enforces. A mistake here can cost a verdict, and opens nothing.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use camino::Utf8PathBuf;
use procfs::process::Process;
use rustix::fs::Access;

use super::landlock;
use crate::sandbox::os::Confinement;
use crate::sandbox::{Denial, Denials};

/// What a path under these names depends on who asks, and both confinements let it be written.
const SPECIAL_FOLDERS: [&str; 2] = ["/dev", "/proc"];
/// The kernel follows no longer chain of links.
const MOST_LINKS: usize = 40;

/// What a process asks for. The paths are absolute.
#[derive(Debug)]
pub(super) enum Request {
    /// Writes to a file, which it may have to create.
    Write {
        path: PathBuf,
        may_create: bool,
    },
    /// Makes an entry that must not exist yet.
    Create(PathBuf),
    Remove(PathBuf),
    Rename {
        from: PathBuf,
        to: PathBuf,
    },
    Link {
        from: PathBuf,
        to: PathBuf,
    },
    /// Changes a file's mode, owner or dates.
    Describe(PathBuf),
    Signal {
        process: i32,
    },
    Mount,
}

impl Request {
    /// The entries that it names, as [`resolved`] gives them. A link is followed where the call does so.
    pub(super) fn entries(&self) -> Vec<PathBuf> {
        let itself = |path: &PathBuf| match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => resolved(folder).join(name),
            _ => resolved(path),
        };
        match self {
            Self::Write { path, .. } | Self::Describe(path) => {
                vec![followed(path).unwrap_or_else(|| resolved(path))]
            }
            Self::Create(path) | Self::Remove(path) => vec![itself(path)],
            Self::Rename { from, to } | Self::Link { from, to } => vec![itself(from), itself(to)],
            Self::Signal { .. } | Self::Mount => Vec::new(),
        }
    }
}

pub(super) struct Rules {
    by: Confinement,
    /// Real paths, none of which is inside another.
    writable: Vec<PathBuf>,
    /// Each stand-in, and each writable place inside one, is a mount of its own.
    mounts: Vec<PathBuf>,
}

impl Rules {
    pub(super) fn new(by: Confinement, writable: &[Utf8PathBuf]) -> Self {
        let mut writable = Vec::from_iter(writable.iter().filter_map(|it| it.canonicalize().ok()));
        writable.sort();
        writable.dedup_by(|inner, outer| inner.starts_with(outer));
        Self { by, writable, mounts: Vec::new() }
    }

    /// `writable` holds the stand-ins too.
    pub(super) fn with_stand_ins(
        self,
        stand_ins: &[Utf8PathBuf],
        writable: &[Utf8PathBuf],
    ) -> Self {
        let mut mounts = Vec::from_iter(writable.iter().filter_map(|it| it.canonicalize().ok()));
        mounts.retain(|path| stand_ins.iter().any(|folder| path.starts_with(folder)));
        Self { mounts, ..self }
    }

    /// The folders that a refused request would have changed.
    pub(super) fn refused_folders(&self, request: &Request) -> Vec<Utf8PathBuf> {
        let entries = match request {
            Request::Write { path, .. } | Request::Describe(path) => vec![followed(path)],
            Request::Create(path) | Request::Remove(path) | Request::Link { to: path, .. } => {
                vec![entry(path)]
            }
            Request::Rename { from, to } => vec![entry(from), entry(to)],
            Request::Signal { .. } | Request::Mount => Vec::new(),
        };
        let folders = entries.iter().flatten().filter_map(|entry| entry.parent());
        let refused = folders.filter(|folder| self.root_of(folder).is_none());
        refused.filter_map(|folder| folder.to_owned().try_into().ok()).collect()
    }

    pub(super) fn denial_of(&self, request: &Request) -> Option<Denial> {
        let uses_mounts = self.by == Confinement::MountNamespace;
        match request {
            Request::Rename { from, to } | Request::Link { from, to }
                if self.is_hindered_by_a_stand_in(from, to) =>
            {
                Some(Denials::HINDERED.into())
            }
            Request::Write { path, may_create } => {
                let path = followed(path)?;
                let is_possible = match path.metadata() {
                    Ok(file) => !file.is_dir() && is_open_to_user(&path),
                    Err(_) => *may_create && path.parent().is_some_and(is_open_to_user),
                };
                (is_possible && self.root_of(&path).is_none()).then(|| lasting_name(&path))
            }
            // Such a name is often random, so only its folder is kept.
            Request::Create(path) if !exists(path) => self.change_in_folder(path),
            Request::Remove(path) if exists(path) => self.change_in_folder(path),
            Request::Rename { from, to } if exists(from) => (self.change_in_folder(from))
                .or_else(|| self.change_in_folder(to))
                .or_else(|| if uses_mounts { self.crossing(from, to) } else { None }),
            Request::Link { from, to } if exists(from) && !exists(to) => {
                let comes_from_outside = self.root_of(&entry(from)?).is_none();
                self.change_in_folder(to).or_else(|| {
                    if uses_mounts || comes_from_outside { self.crossing(from, to) } else { None }
                })
            }
            Request::Describe(path) if uses_mounts => {
                let path = followed(path)?;
                (exists(&path) && self.root_of(&path).is_none()).then(|| lasting_name(&path))
            }
            Request::Signal { process } if !uses_mounts && landlock::confines_signals() => {
                is_stranger(*process)?.then(|| "a signal to another process".into())
            }
            Request::Mount => Some("a mount".into()),
            _ => None,
        }
    }

    /// Nothing can be moved from one mount to another, nor a real folder within its stand-in.
    fn is_hindered_by_a_stand_in(&self, from: &Path, to: &Path) -> bool {
        if self.mounts.is_empty() {
            return false;
        }
        // A folder that was made in a stand-in cannot be seen from here.
        let mount_of = |path: &Path| {
            let real = path.ancestors().skip(1).find_map(|above| above.canonicalize().ok())?;
            self.mounts.iter().filter(|mount| real.starts_with(mount)).max()
        };
        let source = mount_of(from);
        source != mount_of(to) || source.is_some() && from.is_dir()
    }

    pub(super) fn is_writable(&self, path: &Path) -> bool {
        self.root_of(path).is_some()
    }

    fn root_of(&self, path: &Path) -> Option<&PathBuf> {
        self.writable.iter().find(|root| path.starts_with(root))
    }

    /// The denial of adding this entry to its folder, or of taking it away.
    fn change_in_folder(&self, path: &Path) -> Option<Denial> {
        let path = entry(path)?;
        let folder = path.parent()?;
        (self.root_of(folder).is_none() && is_open_to_user(folder)).then(|| lasting_name(folder))
    }

    /// The denial of moving a file between places that are on one disk, and confined apart.
    fn crossing(&self, from: &Path, to: &Path) -> Option<Denial> {
        let from = entry(from)?;
        let to = entry(to)?;
        let disk = |path: &Path| Some(path.parent()?.metadata().ok()?.dev());
        let is_crossing = self.root_of(&from) != self.root_of(&to) && disk(&from)? == disk(&to)?;
        is_crossing.then(|| "a move between two folders".into())
    }
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn is_open_to_user(path: &Path) -> bool {
    rustix::fs::access(path, Access::WRITE_OK).is_ok()
}

/// The path with no links in as much of it as is real. The rest may have been made in a stand-in.
pub(super) fn resolved(path: &Path) -> PathBuf {
    // What lies behind these depends on who asks.
    if SPECIAL_FOLDERS.iter().any(|folder| path.starts_with(folder)) {
        return path.to_owned();
    }
    let real = path.ancestors().find_map(|known| {
        let rest = path.strip_prefix(known).ok()?;
        Some(known.canonicalize().ok()?.iter().chain(rest).collect())
    });
    real.unwrap_or_else(|| path.to_owned())
}

/// The real place of a folder's entry, which may be a link itself. `None` if the folder is missing
/// or special.
fn entry(path: &Path) -> Option<PathBuf> {
    let is_special = |path: &Path| SPECIAL_FOLDERS.iter().any(|folder| path.starts_with(folder));
    let real = path.parent()?.canonicalize().ok()?.join(path.file_name()?);
    (!is_special(path) && !is_special(&real)).then_some(real)
}

/// As [`entry`], at the end of any links. The file itself need not exist.
fn followed(path: &Path) -> Option<PathBuf> {
    let mut path = entry(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { return Some(path) };
        path = entry(&path.with_file_name(target))?;
    }
    None
}

/// The path without its digits, which are often a process's id or the time.
fn lasting_name(path: &Path) -> Denial {
    path.to_string_lossy().replace(|it: char| it.is_ascii_digit(), "")
}

/// Whether the launcher has not started this process. `None` if there is no such process.
fn is_stranger(process: i32) -> Option<bool> {
    let launcher = std::process::id().cast_signed();
    let mut parent = Process::new(process).ok()?.stat().ok()?.ppid;
    while parent != launcher && parent != 0 {
        parent = Process::new(parent).ok()?.stat().ok()?.ppid;
    }
    Some(parent != launcher)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_would_succeed_outside_the_writable_folders_is_a_denial() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |name: &str| scratch.path().join(name);
        for folder in ["copy", "temp", "home"] {
            fs_err::create_dir(at(folder)).unwrap();
            fs_err::write(at(folder).join("old"), "").unwrap();
        }
        std::os::unix::fs::symlink("../home/new", at("copy/link")).unwrap();
        let writable = ["copy", "temp"].map(|it| Utf8PathBuf::try_from(at(it)).unwrap());
        let write = |name, may_create| Request::Write { path: at(name), may_create };
        let rename = |from, to| Request::Rename { from: at(from), to: at(to) };
        for (request, by_landlock, by_mounts) in [
            (write("copy/new", true), false, false),
            (write("/dev/stdout", true), false, false),
            (write("home/old", false), true, true),
            (write("copy/../home/new", true), true, true),
            (write("copy/link", true), true, true),
            (write("home/new", false), false, false),
            (write("home/missing/new", true), false, false),
            (Request::Create(at("home")), false, false),
            (Request::Create(at("home/new")), true, true),
            (Request::Remove(at("copy/link")), false, false),
            (Request::Remove(at("home/new")), false, false),
            (Request::Remove(at("home/old")), true, true),
            (rename("copy/old", "home/new"), true, true),
            (rename("temp/old", "copy/new"), false, true),
            (Request::Describe(at("home/old")), false, true),
        ] {
            let is_denied = |by| Rules::new(by, &writable).denial_of(&request).is_some();
            let found = [Confinement::Landlock, Confinement::MountNamespace].map(is_denied);
            assert_eq!(found, [by_landlock, by_mounts], "{request:?}");
        }

        let home = Utf8PathBuf::try_from(at("home").canonicalize().unwrap()).unwrap();
        let rules = Rules::new(Confinement::Landlock, &writable);
        assert_eq!(rules.refused_folders(&write("copy/link", true)), [&*home]);
        assert_eq!(rules.refused_folders(&rename("copy/old", "home/new")), [&*home]);

        let all = [&writable[..], std::slice::from_ref(&home)].concat();
        let rules = Rules::new(Confinement::Landlock, &all).with_stand_ins(&[home], &all);
        assert_eq!(rules.denial_of(&rename("home/old", "home/new")), None);
        assert_eq!(
            rules.denial_of(&rename("temp/old", "home/new")).unwrap(),
            "a call that a stand-in cannot make"
        );
    }
}
