//! The per-user cache: a folder for each project and toolchain, which one audit holds at a time.
//! Whatever else is in the cache's root is the user's, and is never touched.

use std::fs::File;
use std::io;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::{FileStore, TempFolder, make_private_folder, remove, size_of};

use super::cache_dir::is_a_copy;
use crate::error::{Error, Result};

/// The file that names the project. Together with the form of its name, it marks a folder as ours.
const ORIGIN: &str = "origin";
/// How many digits of a digest open a folder's name.
const KEY_LENGTH: usize = 12;

pub(crate) struct HeldFolder {
    pub(super) folder: Utf8PathBuf,
    /// It is beside the folder, so that the folder can be removed under it.
    _lock: File,
}

/// How the last job has left a folder. Each state is an empty file, which needs no room on a disk.
#[derive(Clone, Copy)]
pub(super) enum State {
    /// The job has not ended, so its copies may hold anything.
    InUse,
    Tidy,
}

impl State {
    fn file(self, folder: &Utf8Path) -> Utf8PathBuf {
        folder.join(match self {
            Self::InUse => "in-use",
            Self::Tidy => "tidy",
        })
    }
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

impl HeldFolder {
    /// The first folder for this digest that no other audit holds.
    pub(crate) fn take(origin: &Utf8Path, digest: &str) -> Result<Self> {
        let root = root()?;
        fs_err::create_dir_all(&root)?;
        let tag = root.join("CACHEDIR.TAG");
        if tag.symlink_metadata().is_err() {
            fs_err::write(tag, redden_project::CACHE_TAG)?;
        }
        let root = root.canonicalize_utf8()?;
        for number in 0.. {
            let folder = root.join(format!("{}-{number}", &digest[..KEY_LENGTH]));
            let Some(held) = Self::try_hold(folder)? else { continue };
            held.remove_leftovers()?;
            make_private_folder(held.folder.as_ref())?;
            held.set_state(State::Tidy)?;
            fs_err::write(held.folder.join(ORIGIN), origin.as_str())?;
            return Ok(held);
        }
        unreachable!("the numbers do not end")
    }

    fn try_hold(folder: Utf8PathBuf) -> io::Result<Option<Self>> {
        let path = folder.with_extension("lock");
        loop {
            let lock = fs_err::File::options().create(true).append(true).open(&path)?.into_file();
            match lock.try_lock() {
                Ok(()) => {}
                Err(std::fs::TryLockError::WouldBlock) => return Ok(None),
                Err(std::fs::TryLockError::Error(error)) => return Err(error),
            }
            // Another run may have removed the folder and this very file meanwhile.
            let locked = same_file::Handle::from_file(lock.try_clone()?)?;
            if same_file::Handle::from_path(&path).is_ok_and(|present| present == locked) {
                return Ok(Some(Self { folder, _lock: lock }));
            }
        }
    }

    /// Gives the time of the change, by the clock of the file system.
    pub(super) fn set_state(&self, state: State) -> io::Result<SystemTime> {
        let other = match state {
            State::InUse => State::Tidy,
            State::Tidy => State::InUse,
        };
        let file = fs_err::File::create(state.file(&self.folder))?;
        remove(other.file(&self.folder).as_ref())?;
        file.metadata()?.modified()
    }

    /// After a job that did not end, only its verdicts are kept, since nothing shows which secrets
    /// it had. A folder with no state may hold them in its verdicts too, so it is emptied.
    pub(crate) fn remove_leftovers(&self) -> io::Result<()> {
        if is_tidy(&self.folder) || !self.folder.exists() {
            return Ok(());
        }
        let keeps_verdicts = State::InUse.file(&self.folder).exists();
        for entry in self.folder.read_dir_utf8()? {
            let path = entry?.into_path();
            let is_built = is_a_copy(&path);
            if is_built || !keeps_verdicts && !path.ends_with(ORIGIN) {
                remove(path.as_ref())?;
            }
        }
        FileStore::open(&self.folder).close()?;
        self.set_state(State::Tidy).map(drop)
    }

    /// Notes its size for [`trim_cache`], which then need not walk it.
    pub(crate) fn record_size(&self) -> io::Result<()> {
        fs_err::write(self.folder.join("size"), size_of(self.folder.as_ref()).to_string())
    }

    fn remove(self) -> io::Result<()> {
        // The mark goes last, so that a removal that is cut short can be taken up again.
        for entry in self.folder.read_dir_utf8().into_iter().flatten().flatten() {
            if entry.file_name() != ORIGIN {
                remove(entry.path().as_ref())?;
            }
        }
        remove(self.folder.as_ref())?;
        remove(self.folder.with_extension("lock").as_ref())
    }
}

fn is_tidy(folder: &Utf8Path) -> bool {
    State::Tidy.file(folder).exists() && !State::InUse.file(folder).exists()
}

/// The other folders of the project that `folder` is for, the last used first.
pub(super) fn others_of_its_project(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let origin = |folder: &Utf8Path| std::fs::read(folder.join(ORIGIN)).ok();
    let mut others = last_used_first().unwrap_or_default();
    others.retain(|other| other != folder && origin(other) == origin(folder));
    others
}

/// Removes the temp folders and the copies that killed runs have left, of any project.
pub fn remove_leftovers() {
    TempFolder::remove_abandoned();
    for folder in own_folders().unwrap_or_default().into_iter().filter(|it| !is_tidy(it)) {
        // A folder that is another user's, or on a disk that is read-only, must not stop this run.
        if let Ok(Some(held)) = HeldFolder::try_hold(folder) {
            let _ = held.remove_leftovers();
        }
    }
}

/// Brings the cache within its limit. Of the folders that no audit holds, those of projects that
/// are gone are removed, and then those that were used longest ago.
pub(crate) fn trim_cache(limit: u64) -> Result<()> {
    let read =
        |folder: &Utf8Path, name| std::fs::read_to_string(folder.join(name)).unwrap_or_default();
    let mut kept = 0;
    for folder in last_used_first()? {
        let size = read(&folder, "size").parse().unwrap_or_else(|_| size_of(folder.as_ref()));
        if kept + size <= limit && Utf8Path::new(&read(&folder, ORIGIN)).exists() {
            kept += size;
        } else if let Some(held) = HeldFolder::try_hold(folder)? {
            held.remove()?;
        }
    }
    Ok(())
}

fn last_used_first() -> Result<Vec<Utf8PathBuf>> {
    let mut folders = own_folders()?;
    folders.sort_by_cached_key(|folder| {
        let used = folder.join(ORIGIN).metadata().and_then(|file| file.modified());
        std::cmp::Reverse(used.unwrap_or(SystemTime::UNIX_EPOCH))
    });
    Ok(folders)
}

fn own_folders() -> Result<Vec<Utf8PathBuf>> {
    let is_marked = |folder: &Utf8PathBuf| {
        let files = [folder.join(ORIGIN), State::Tidy.file(folder)];
        folder.extension().is_none() && files.iter().any(|file| file.is_file())
    };
    Ok(named_as_ours()?.into_iter().filter(is_marked).collect())
}

/// The folders and the lock files in the cache's root whose names have our form.
fn named_as_ours() -> Result<Vec<Utf8PathBuf>> {
    let has_our_form = |name: &str| {
        name.trim_end_matches(".lock").split_once('-').is_some_and(|(key, number)| {
            key.len() == KEY_LENGTH
                && key.chars().all(|it| it.is_ascii_hexdigit())
                && number.parse::<u32>().is_ok()
        })
    };
    let entries = root()?.read_dir_utf8().into_iter().flatten().flatten();
    let ours =
        entries.filter(|entry| has_our_form(entry.file_name()) && !entry.path().is_symlink());
    Ok(ours.map(camino::Utf8DirEntry::into_path).collect())
}

/// Removes all that redden has made and no running audit holds, and gives the bytes that this freed.
pub fn clean_cache() -> Result<u64> {
    let mut freed = TempFolder::remove_abandoned();
    let is_lone_lock = |file: &Utf8PathBuf| {
        file.metadata().is_ok_and(|it| it.is_file() && it.len() == 0)
            && !file.with_extension("").exists()
    };
    let lone_locks = named_as_ours()?.into_iter().filter(is_lone_lock);
    for folder in lone_locks.map(|file| file.with_extension("")).chain(own_folders()?) {
        let size = size_of(folder.as_ref());
        if let Some(held) = HeldFolder::try_hold(folder)? {
            held.remove()?;
            freed += size;
        }
    }
    Ok(freed)
}

/// The cache's folder, and its size in bytes.
pub fn cache_status() -> Result<(Utf8PathBuf, u64)> {
    Ok((root()?, own_folders()?.iter().map(|folder| size_of(folder.as_ref())).sum()))
}
