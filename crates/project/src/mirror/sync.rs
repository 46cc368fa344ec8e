//! Brings a copy up to date with its plan, touching only what differs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::disk::{self, Stamp};
use super::plan::Entry;

/// What one run leaves for the next, so that unchanged files need not be read. Losing it is harmless.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Index {
    pub(super) copies: BTreeMap<PathBuf, Copied>,
    /// Files that a build made. Cargo would not make them again while it thinks the build fresh.
    pub(super) made: BTreeMap<PathBuf, Stamp>,
    /// Files that hold redden's own output.
    #[serde(default)]
    pub(super) logs: BTreeSet<PathBuf>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Copied {
    pub(super) from: PathBuf,
    original: Option<Stamp>,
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

    pub(super) fn sync(
        &mut self,
        entries: &BTreeMap<PathBuf, Entry>,
        keep: &BTreeSet<PathBuf>,
    ) -> io::Result<()> {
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
                    let copied = sync_file(from, found, path, earlier.remove(path))?;
                    self.copies.extend(copied.map(|copied| (path.clone(), copied)));
                }
            }
        }
        Ok(())
    }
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
        let (path, kind) = (child.path(), child.file_type()?);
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
    from: &Path,
    found: &Metadata,
    path: &Path,
    earlier: Option<Copied>,
) -> io::Result<Option<Copied>> {
    let (original, present) = (Stamp::of(found), regular_file(path));
    let earlier = earlier.filter(|earlier| present.as_ref().map(Stamp::of) == Some(earlier.copy));
    if earlier.as_ref().is_some_and(|earlier| earlier.original == Some(original)) {
        return Ok(earlier);
    }
    let Ok(hash) = disk::hash(from) else {
        return disk::remove(path).map(|()| None);
    };
    let is_same = present.is_some_and(|present| {
        (present.len(), present.permissions()) == (found.len(), found.permissions())
            && earlier.map(|earlier| earlier.hash).or_else(|| disk::hash(path).ok()).as_ref()
                == Some(&hash)
    });
    if !is_same {
        disk::copy_file(from, path, found.permissions())?;
    }
    let original = original.is_old_enough().then_some(original);
    Ok(Some(Copied { from: from.to_owned(), original, copy: Stamp::at(path)?, hash }))
}
