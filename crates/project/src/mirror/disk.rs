//! Changes to a copy that work whatever a test left there, and never follow a symbolic link.

use std::fs::{Metadata, Permissions};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// What tells, without reading it, that a file is the one that was seen before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    pub(super) length: u64,
    pub(super) modified: Duration,
    identity: [u64; 4],
}

impl Stamp {
    pub(super) fn of(file: &Metadata) -> Self {
        let modified = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Self {
            length: file.len(),
            modified: modified.unwrap_or_default(),
            identity: identity(file),
        }
    }

    /// Of a file in a copy. The system's time of last change is left out for a shared file, since
    /// it moves whenever another copy gains or loses its link.
    pub(super) fn of_copy(file: &Metadata) -> Self {
        let mut stamp = Self::of(file);
        if is_shared(file) {
            stamp.identity[2..].fill(0);
        }
        stamp
    }

    /// Of the file at this path in a copy.
    pub(super) fn at(path: &Path) -> io::Result<Self> {
        Ok(Self::of_copy(&fs_err::symlink_metadata(path)?))
    }

    /// Whether it is the same file with the same mode, and nothing has been written to it.
    pub(super) fn has_same_content_as(&self, other: &Self) -> bool {
        self.length == other.length
            && self.modified == other.modified
            && self.identity[..2] == other.identity[..2]
    }

    /// A file written again within one tick of the clock keeps its stamp, so a young one proves nothing.
    pub(super) fn is_old_enough(&self) -> bool {
        UNIX_EPOCH + self.modified + Duration::from_secs(2) < SystemTime::now()
    }
}

pub(super) fn hash(path: &Path) -> io::Result<String> {
    let mut hasher = blake3::Hasher::new();
    Ok(hasher.update_reader(fs_err::File::open(path)?)?.finalize().to_string())
}

/// Removes a file or a folder, if it is there, even one that a test has made read-only.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Ok(folder) if folder.is_dir() => {
            open_up(path, &folder)?;
            for entry in fs_err::read_dir(path)? {
                remove(&entry?.path())?;
            }
            fs_err::remove_dir(path)
        }
        _ => fs_err::remove_file(path),
    }
}

/// The bytes of all the files under `folder`. The hard links to one file share its bytes.
pub fn size_of(folder: &Path) -> u64 {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|file| file.len() / links_to(&file)).sum()
}

#[cfg(unix)]
fn links_to(file: &std::fs::Metadata) -> u64 {
    if file.is_file() { std::os::unix::fs::MetadataExt::nlink(file).max(1) } else { 1 }
}

#[cfg(not(unix))]
fn links_to(_: &std::fs::Metadata) -> u64 {
    1
}

/// Makes a folder exist that only its owner can enter, so that no copy in it is more readable
/// than its original.
pub fn make_private_folder(path: &Path) -> io::Result<()> {
    fs_err::create_dir_all(path)?;
    close_to_others(path)
}

/// Makes `path` a real folder that its owner can list and change.
pub(super) fn make_folder(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(folder) if folder.is_dir() => open_up(path, &folder),
        _ => {
            remove(path)?;
            fs_err::create_dir(path)
        }
    }
}

pub(super) fn make_link(path: &Path, target: &Path) -> io::Result<()> {
    if path.read_link().is_ok_and(|present| present == target) {
        return Ok(());
    }
    remove(path)?;
    symlink(target, path)
}

pub(super) fn make_file(path: &Path, bytes: &[u8], mode: Option<Permissions>) -> io::Result<()> {
    remove(path)?;
    fs_err::write(path, bytes)?;
    mode.map_or(Ok(()), |mode| fs_err::set_permissions(path, mode))
}

/// The copy is dated now, so that cargo sees a change even if the original is older.
pub(super) fn copy_file(from: &Path, path: &Path, mode: Permissions) -> io::Result<()> {
    remove(path)?;
    if reflink_copy::reflink(from, path).is_err() {
        fs_err::copy(from, path)?;
    }
    fs_err::set_permissions(path, mode)?;
    set_modified(path, SystemTime::now())
}

pub(super) fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    fs_err::File::open(path)?.file().set_modified(time)
}

#[cfg(unix)]
use unix::{close_to_others, identity, is_shared, open_up, symlink};
#[cfg(windows)]
use windows::{close_to_others, identity, is_shared, open_up, symlink};

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    pub(super) use fs_err::os::unix::fs::symlink;

    use super::{Metadata, Path, Permissions, io};

    pub(super) fn identity(file: &Metadata) -> [u64; 4] {
        let seconds = file.ctime().unsigned_abs();
        let nanos = file.ctime_nsec().unsigned_abs();
        [file.ino(), file.mode().into(), seconds, nanos]
    }

    pub(super) fn is_shared(file: &Metadata) -> bool {
        file.is_file() && file.nlink() > 1
    }

    pub(super) fn close_to_others(folder: &Path) -> io::Result<()> {
        fs_err::set_permissions(folder, Permissions::from_mode(0o700))
    }

    pub(super) fn open_up(path: &Path, folder: &Metadata) -> io::Result<()> {
        if folder.mode() & 0o700 == 0o700 {
            return Ok(());
        }
        fs_err::set_permissions(path, Permissions::from_mode(0o755))
    }
}

#[cfg(windows)]
mod windows {
    use std::os::windows::fs::MetadataExt;

    use super::{Metadata, Path, io};

    pub(super) fn identity(file: &Metadata) -> [u64; 4] {
        [file.creation_time(), file.file_attributes().into(), 0, 0]
    }

    /// No part of an identity moves with a file's links here.
    pub(super) fn is_shared(_: &Metadata) -> bool {
        false
    }

    /// The user's cache and temp folders are their own here, and what is made in them inherits that.
    pub(super) fn close_to_others(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub(super) fn open_up(_: &Path, _: &Metadata) -> io::Result<()> {
        Ok(())
    }

    pub(super) fn symlink(target: &Path, path: &Path) -> io::Result<()> {
        if path.with_file_name(target).is_dir() {
            fs_err::os::windows::fs::symlink_dir(target, path)
        } else {
            fs_err::os::windows::fs::symlink_file(target, path)
        }
    }
}
