//! Brings a copy up to date with its plan, touching only what differs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::FileStore;
use super::disk::{self, Stamp};
use super::plan::Entry;

/// What a copy should hold. Every path is absolute, and in the copy.
pub(super) struct Wanted {
    /// The folder that holds it all.
    pub(super) top: PathBuf,
    pub(super) entries: BTreeMap<PathBuf, Entry>,
    /// The files that are left as they are if they exist.
    pub(super) keep: BTreeSet<PathBuf>,
    /// The files that are removed at the end of the job.
    pub(super) local: BTreeSet<PathBuf>,
}

/// What one run leaves for the next, so that unchanged files need not be read. Losing it is harmless.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Index {
    pub(super) copies: BTreeMap<PathBuf, Copied>,
    /// Files that a build made. Cargo would not make them again while it thinks the build fresh.
    pub(super) made: BTreeMap<PathBuf, Stamp>,
    /// Files that hold redden's own output.
    pub(super) logs: BTreeSet<PathBuf>,
    /// The planned files that may stay in the copy between jobs.
    lasting: BTreeSet<PathBuf>,
    /// For each folder, a digest of the names in it, and its date while those stay the same. Local
    /// files come and go with each job, and a build script may watch the date of their folder.
    folder_dates: BTreeMap<PathBuf, (String, SystemTime)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Copied {
    pub(super) from: PathBuf,
    pub(super) copy: Stamp,
    pub(super) hash: String,
}

impl Index {
    pub(super) fn load(file: &Path) -> Self {
        let bytes = std::fs::read(file).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub(super) fn save(&self, file: &Path) -> io::Result<()> {
        // A path that is not UTF-8 has no JSON, and then the next run reads every file.
        fs_err::write(file, serde_json::to_vec(self).unwrap_or_default())
    }

    pub(super) fn sync(&mut self, wanted: &Wanted, store: &FileStore) -> io::Result<()> {
        let Wanted { entries, keep, local, .. } = wanted;
        let mut earlier = std::mem::take(&mut self.copies);
        self.made.retain(|path, stamp| {
            !entries.contains_key(path) && Stamp::at(path).is_ok_and(|now| now == *stamp)
        });
        let spared: BTreeSet<_> =
            self.made.keys().chain(keep).flat_map(|at| at.ancestors()).collect();
        for (path, entry) in entries {
            match entry {
                _ if keep.contains(path) && regular_file(path).is_some() => {}
                Entry::Folder => {
                    disk::make_folder(path)?;
                    sweep(path, entries, &spared)?;
                }
                Entry::Link(target) => disk::make_link(path, target)?,
                Entry::Text(text, mode) => {
                    let is_same = regular_file(path).is_some_and(|file| {
                        mode.as_ref().is_none_or(|mode| *mode == file.permissions())
                            && std::fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes())
                    });
                    if !is_same {
                        disk::make_file(path, text.as_bytes(), mode.clone())?;
                    }
                }
                Entry::File(from, found) => {
                    let copied = sync_file(wanted, store, from, found, path, earlier.remove(path))?;
                    self.copies.extend(copied.map(|copied| (path.clone(), copied)));
                }
            }
        }
        self.lasting = entries.keys().filter(|path| !local.contains(*path)).cloned().collect();
        self.date_folders(entries)
    }

    fn date_folders(&mut self, entries: &BTreeMap<PathBuf, Entry>) -> io::Result<()> {
        let mut names = BTreeMap::<&Path, blake3::Hasher>::new();
        for path in entries.keys() {
            if let Some(folder) = path.parent().filter(|it| entries.contains_key(*it)) {
                names.entry(folder).or_default().update(path.as_os_str().as_encoded_bytes());
            }
        }
        let earlier = std::mem::take(&mut self.folder_dates);
        for (folder, names) in names {
            let names = names.finalize().to_hex()[..16].to_owned();
            let present = fs_err::metadata(folder)?.modified()?;
            let unchanged = earlier.get(folder).filter(|(then, _)| *then == names);
            let date = unchanged.map_or(present, |&(_, date)| date);
            if date != present {
                disk::set_modified(folder, date)?;
            }
            self.folder_dates.insert(folder.to_owned(), (names, date));
        }
        Ok(())
    }

    /// Removes every file under `path` that may not outlast a job, and gives those that stay and
    /// are no plain copies. A link holds no data, so links stay.
    pub(super) fn put_away(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
        let Ok(found) = path.symlink_metadata() else { return Ok(Vec::new()) };
        let mut others = Vec::new();
        if found.is_dir() {
            disk::make_folder(path)?;
            for child in fs_err::read_dir(path)? {
                others.extend(self.put_away(&child?.path())?);
            }
        } else if !self.lasting.contains(path) && !self.made.contains_key(path) {
            disk::remove(path)?;
        } else if found.is_file()
            && self.copies.get(path).is_none_or(|copied| copied.copy != Stamp::of_copy(&found))
        {
            others.push(path.to_owned());
        }
        Ok(others)
    }
}

/// The name by which all the copies of a project know the file at `path` in the copy `top`.
pub(super) fn name_in_store(top: &Path, path: &Path) -> String {
    format!("{:?}", path.strip_prefix(top).unwrap_or(path))
}

fn regular_file(path: &Path) -> Option<Metadata> {
    path.symlink_metadata().ok().filter(Metadata::is_file)
}

/// Removes what a folder holds beyond the plan.
fn sweep(
    folder: &Path,
    entries: &BTreeMap<PathBuf, Entry>,
    spared: &BTreeSet<&Path>,
) -> io::Result<()> {
    for child in fs_err::read_dir(folder)? {
        let child = child?;
        let path = child.path();
        let kind = child.file_type()?;
        if entries.contains_key(&path) {
            continue;
        }
        if !spared.contains(&*path) || kind.is_symlink() {
            disk::remove(&path)?;
        } else if kind.is_dir() {
            sweep(&path, entries, spared)?;
        }
    }
    Ok(())
}

/// `None` if the original cannot be read.
fn sync_file(
    wanted: &Wanted,
    store: &FileStore,
    from: &Path,
    found: &Metadata,
    path: &Path,
    earlier: Option<Copied>,
) -> io::Result<Option<Copied>> {
    let name = name_in_store(&wanted.top, path);
    let Some(known) = store.examine(&name, from, found) else {
        return disk::remove(path).map(|()| None);
    };
    let is_same = regular_file(path).is_some_and(|present| {
        let untouched = earlier.filter(|earlier| earlier.copy == Stamp::of_copy(&present));
        present.len() == found.len()
            && present.permissions() == found.permissions()
            && untouched.map(|it| it.hash).or_else(|| disk::hash(path).ok()).as_ref()
                == Some(&known.hash)
    });
    if !is_same && wanted.local.contains(path) {
        store.place_local(&name, from, found, &known, path)?;
    } else if !is_same {
        disk::copy_file(from, path, found.permissions())?;
    }
    Ok(Some(Copied { from: from.to_owned(), copy: Stamp::at(path)?, hash: known.hash }))
}
