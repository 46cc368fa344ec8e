//! The per-user cache: a folder for each project and toolchain, which one audit holds at a time.

use std::fs::File;
use std::io;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::Project;
use walkdir::WalkDir;

use crate::error::{Error, Result};

pub(crate) struct CacheDir {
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

impl CacheDir {
    /// The first folder of this name that no other audit holds.
    pub(crate) fn take(origin: &Utf8Path, key: &str) -> Result<Self> {
        let root = root()?;
        fs_err::create_dir_all(&root)?;
        fs_err::write(root.join("CACHEDIR.TAG"), redden_project::CACHE_TAG)?;
        let root = root.canonicalize_utf8()?;
        for number in 0.. {
            if let Some(held) = Self::try_hold(root.join(format!("{key}-{number}")))? {
                fs_err::create_dir_all(&held.folder)?;
                fs_err::write(held.folder.join("origin"), origin.as_str())?;
                return Ok(held);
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

    /// Where a copy is kept. Another revision gets copies of its own, so that both stay warm.
    pub(crate) fn copy_folder(&self, project: &Project, name: &str) -> Utf8PathBuf {
        let prefix = if project.root == project.origin { "" } else { "base-" };
        self.folder.join(format!("{prefix}{name}"))
    }

    /// The project's other folders, the last used first.
    pub(super) fn others_of_its_project(&self) -> Vec<Utf8PathBuf> {
        let origin = |folder: &Utf8Path| std::fs::read(folder.join("origin")).ok();
        let mut others = last_used_first().unwrap_or_default();
        others.retain(|it| *it != self.folder && origin(it) == origin(&self.folder));
        others
    }

    /// Notes its size for [`trim_cache`], which then need not walk it.
    pub(crate) fn record_size(&self) -> io::Result<()> {
        fs_err::write(self.folder.join("size"), size(&self.folder).to_string())
    }
}

/// Brings the cache within its limit. Of the folders that no audit holds, those of projects that
/// are gone are removed, and then those that were used longest ago.
pub(crate) fn trim_cache(limit: u64) -> Result<()> {
    let read =
        |folder: &Utf8Path, name| std::fs::read_to_string(folder.join(name)).unwrap_or_default();
    let mut kept = 0;
    for folder in last_used_first()? {
        let size = read(&folder, "size").parse().unwrap_or_else(|_| size(&folder));
        if kept + size <= limit && Utf8Path::new(&read(&folder, "origin")).exists() {
            kept += size;
        } else {
            remove_if_free(folder)?;
        }
    }
    Ok(())
}

fn last_used_first() -> Result<Vec<Utf8PathBuf>> {
    let mut folders = folders()?;
    folders.sort_by_cached_key(|folder| {
        let used = folder.join("origin").metadata().and_then(|file| file.modified());
        std::cmp::Reverse(used.unwrap_or(SystemTime::UNIX_EPOCH))
    });
    Ok(folders)
}

fn folders() -> Result<Vec<Utf8PathBuf>> {
    let entries = root()?.read_dir_utf8().into_iter().flatten().flatten();
    Ok(entries.map(camino::Utf8DirEntry::into_path).filter(|path| path.is_dir()).collect())
}

fn size(folder: &Utf8Path) -> u64 {
    let entries = WalkDir::new(folder).into_iter().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|file| file.len()).sum()
}

fn remove_if_free(folder: Utf8PathBuf) -> io::Result<bool> {
    let Some(held) = CacheDir::try_hold(folder)? else { return Ok(false) };
    redden_project::remove(held.folder.as_ref()).map(|()| true)
}

/// Makes `folder` exist, with nothing in it.
pub(crate) fn empty(folder: &Utf8Path) -> io::Result<()> {
    redden_project::remove(folder.as_ref())?;
    fs_err::create_dir_all(folder)
}

/// Removes all that no running audit holds, and gives the bytes that this freed.
pub fn clean_cache() -> Result<u64> {
    let mut freed = 0;
    for folder in folders()? {
        let size = size(&folder);
        freed += if remove_if_free(folder)? { size } else { 0 };
    }
    Ok(freed)
}

/// The cache's folder, and its size in bytes.
pub fn cache_status() -> Result<(Utf8PathBuf, u64)> {
    Ok((root()?, folders()?.iter().map(|folder| size(folder)).sum()))
}
