//! The state of a copy at one moment, and the way back to it.

use std::collections::BTreeMap;
use std::fs::{Metadata, Permissions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use walkdir::WalkDir;

use super::disk::{self, Stamp};
use super::sync::Index;

#[derive(Default)]
pub(super) struct Snapshot(BTreeMap<PathBuf, Saved>);

struct Saved {
    stamp: Stamp,
    mode: Permissions,
    content: Content,
}

enum Content {
    Folder,
    Link(PathBuf),
    Bytes(Vec<u8>),
    /// The user's file of this hash: too many to hold in memory.
    Original(PathBuf, String),
}

impl Snapshot {
    pub(super) fn take(top: &Path, index: &Index) -> io::Result<Self> {
        let mut snapshot = Self::default();
        for entry in WalkDir::new(top) {
            let entry = entry?;
            let path = entry.path();
            let found = entry.metadata()?;
            let copied =
                index.copies.get(path).filter(|copied| copied.copy == Stamp::of_copy(&found));
            let content = match copied {
                Some(copied) => Content::Original(copied.from.clone(), copied.hash.clone()),
                None if found.is_dir() => Content::Folder,
                None if found.is_symlink() => Content::Link(fs_err::read_link(path)?),
                None if found.is_file() => Content::Bytes(fs_err::read(path)?),
                None => continue,
            };
            snapshot.save(path, &found, content);
        }
        Ok(snapshot)
    }

    fn save(&mut self, path: &Path, found: &Metadata, content: Content) {
        let saved = Saved { stamp: Stamp::of_copy(found), mode: found.permissions(), content };
        self.0.insert(path.to_owned(), saved);
    }

    /// Takes in a file that redden itself has just written, so that it is not undone.
    pub(super) fn accept(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.save(path, &fs_err::symlink_metadata(path)?, Content::Bytes(bytes.to_vec()));
        for folder in path.ancestors().skip(1) {
            let was_known = self.0.contains_key(folder);
            self.save(folder, &fs_err::symlink_metadata(folder)?, Content::Folder);
            if was_known {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        let folders = self.0.iter().filter(|(_, saved)| matches!(saved.content, Content::Folder));
        folders.map(|(path, _)| path)
    }

    /// The files that are not plain copies of the user's.
    pub(super) fn own_files(&self) -> impl Iterator<Item = (&PathBuf, Stamp)> {
        let own = self.0.iter().filter(|(_, saved)| matches!(saved.content, Content::Bytes(_)));
        own.map(|(path, saved)| (path, saved.stamp))
    }

    pub(super) fn is_changed(&self) -> bool {
        self.0.iter().any(|(path, saved)| !Stamp::at(path).is_ok_and(|stamp| stamp == saved.stamp))
    }

    /// Costs one `stat` per entry when nothing has changed.
    pub(super) fn restore(&mut self) -> io::Result<bool> {
        let mut touched = Vec::new();
        // A folder is mended before what is in it, so no path leads through a test's link.
        for (path, saved) in &self.0 {
            if !Stamp::at(path).is_ok_and(|stamp| stamp == saved.stamp) {
                self.put_back(path, saved)?;
                touched.push(path.clone());
                touched.extend(
                    path.parent().filter(|at| self.0.contains_key(*at)).map(Path::to_owned),
                );
            }
        }
        for path in &touched {
            let saved = self.0.get_mut(path).expect("only saved paths are touched");
            if !matches!(saved.content, Content::Link(_)) {
                disk::set_modified(path, UNIX_EPOCH + saved.stamp.modified)?;
            }
            saved.stamp = Stamp::at(path)?;
        }
        Ok(!touched.is_empty())
    }

    fn put_back(&self, path: &Path, saved: &Saved) -> io::Result<()> {
        match &saved.content {
            Content::Link(target) => disk::make_link(path, target),
            Content::Bytes(bytes) => disk::make_file(path, bytes, Some(saved.mode.clone())),
            Content::Original(from, hash) => {
                disk::copy_file(from, path, saved.mode.clone())?;
                if disk::hash(path)? == *hash {
                    return Ok(());
                }
                let message = format!("{} was edited during the audit", from.display());
                Err(io::Error::other(message))
            }
            Content::Folder => {
                disk::make_folder(path)?;
                fs_err::set_permissions(path, saved.mode.clone())?;
                for child in fs_err::read_dir(path)? {
                    let child = child?.path();
                    if !self.0.contains_key(&child) {
                        disk::remove(&child)?;
                    }
                }
                Ok(())
            }
        }
    }
}
