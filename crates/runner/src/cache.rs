//! The per-user cache: a *slot* for each project and toolchain, which one audit holds at a time.

use std::fs::File;
use std::io;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

use crate::error::{Error, Result};

pub(crate) struct Slot {
    pub(crate) folder: Utf8PathBuf,
    /// Beside the folder, so that the folder can be removed under it.
    _lock: File,
}

fn root() -> Result<Utf8PathBuf> {
    let named = |variable| {
        std::env::var(variable).ok().map(Utf8PathBuf::from).filter(|it| it.is_absolute())
    };
    let home = || Some(Utf8PathBuf::from_path_buf(std::env::home_dir()?).ok()?.join(".cache"));
    let base = named("XDG_CACHE_HOME").or_else(|| named("LOCALAPPDATA")).or_else(home);
    let unknown =
        || Error::Setup("there is no home folder to keep builds in; set XDG_CACHE_HOME".into());
    Ok(base.ok_or_else(unknown)?.join("redden"))
}

impl Slot {
    /// The first slot of this name that no other audit holds.
    pub(crate) fn take(origin: &Utf8Path, key: &str) -> Result<Self> {
        let root = root()?;
        fs_err::create_dir_all(&root)?;

        fs_err::write(root.join("CACHEDIR.TAG"), redden_project::CACHE_TAG)?;
        let root = root.canonicalize_utf8()?;
        for number in 0.. {
            if let Some(slot) = Self::try_hold(root.join(format!("{key}-{number}")))? {
                fs_err::create_dir_all(&slot.folder)?;
                fs_err::write(slot.folder.join("origin"), origin.as_str())?;
                return Ok(slot);
            }
        }
        unreachable!("the numbers do not end")
    }

    fn try_hold(folder: Utf8PathBuf) -> io::Result<Option<Self>> {
        let lock = fs_err::File::create(folder.with_extension("lock"))?.into_file();
        match lock.try_lock() {
            Ok(()) => Ok(Some(Self { folder, _lock: lock })),
            Err(std::fs::TryLockError::WouldBlock) => Ok(None),
            Err(std::fs::TryLockError::Error(error)) => Err(error),
        }
    }

    /// Lets go, and brings the cache within its limit: the slots of projects that are gone are
    /// removed, and then those that were used longest ago.
    pub(crate) fn release(self, limit: u64) -> Result<()> {
        fs_err::write(self.folder.join("size"), size(&self.folder).to_string())?;
        drop(self);
        let read =
            |slot: &Utf8Path, name| std::fs::read_to_string(slot.join(name)).unwrap_or_default();
        let mut slots = slots()?;
        slots.sort_by_cached_key(|slot| {
            let used = slot.join("origin").metadata().and_then(|file| file.modified());
            std::cmp::Reverse(used.unwrap_or(SystemTime::UNIX_EPOCH))
        });
        let mut kept = 0;
        for slot in slots {
            let size = read(&slot, "size").parse().unwrap_or_else(|_| size(&slot));
            if kept + size <= limit && Utf8Path::new(&read(&slot, "origin")).exists() {
                kept += size;
            } else {
                remove_if_free(slot)?;
            }
        }
        Ok(())
    }
}

fn slots() -> Result<Vec<Utf8PathBuf>> {
    let entries = root()?.read_dir_utf8().into_iter().flatten().flatten();
    Ok(entries.map(camino::Utf8DirEntry::into_path).filter(|path| path.is_dir()).collect())
}

fn size(folder: &Utf8Path) -> u64 {
    let entries = WalkDir::new(folder).into_iter().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|file| file.len()).sum()
}

fn remove_if_free(folder: Utf8PathBuf) -> io::Result<bool> {
    let Some(slot) = Slot::try_hold(folder)? else { return Ok(false) };
    redden_project::remove(slot.folder.as_ref()).map(|()| true)
}

/// Makes `folder` exist, with nothing in it.
pub(crate) fn empty(folder: &Utf8Path) -> io::Result<()> {
    redden_project::remove(folder.as_ref())?;
    fs_err::create_dir_all(folder)
}

/// Removes all that no running audit holds, and gives the bytes that this freed.
pub fn clean_cache() -> Result<u64> {
    let mut freed = 0;
    for slot in slots()? {
        let size = size(&slot);
        freed += if remove_if_free(slot)? { size } else { 0 };
    }
    Ok(freed)
}

/// The cache's folder, and its size in bytes.
pub fn cache_status() -> Result<(Utf8PathBuf, u64)> {
    Ok((root()?, slots()?.iter().map(|slot| size(slot)).sum()))
}
