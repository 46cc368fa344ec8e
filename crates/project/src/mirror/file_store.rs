//! What all the copies of one project know of the user's files, and the files that they share.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::disk::{self, Stamp};

/// A local file of this size is copied once, and the copies link to that. Every shared file is
/// looked at after every launch, which would not pay for smaller ones.
const LEAST_SHARED_SIZE: u64 = 32 << 10;

/// It lasts for one job, and [`Self::close`] hands what it knows to the next.
pub struct FileStore {
    record: PathBuf,
    shared_folder: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    remembered: Remembered,
    /// The names that this job has asked about. The rest are forgotten.
    asked: BTreeSet<String>,
    /// For each name and content that is shared: the one copy, and its stamp when it was made.
    shared: BTreeMap<(String, String), (PathBuf, Stamp)>,
}

#[derive(Default, Serialize, Deserialize)]
struct Remembered {
    files: BTreeMap<String, StoredFile>,
    /// The files that a build or a test has written into. Each copy needs its own of these.
    written_into: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct StoredFile {
    /// The stamp that the user's file had when it was read, if that can prove it unchanged.
    original: Option<Stamp>,
    pub(super) hash: String,
    /// When this content was first seen. A local file is copied again for each job, and cargo
    /// would take a new date for a change.
    date: SystemTime,
}

impl FileStore {
    /// Keeps its files in `folder`. Losing them is harmless.
    pub fn open(folder: &Utf8Path) -> Self {
        let record = folder.as_std_path().join("files.json");
        let bytes = std::fs::read(&record).unwrap_or_default();
        let remembered = serde_json::from_slice(&bytes).unwrap_or_default();
        Self {
            record,
            shared_folder: folder.as_std_path().join("shared-files"),
            state: Mutex::new(State { remembered, ..State::default() }),
        }
    }

    /// The content of the file that is copied from `from` under this name, if it can be read.
    pub(super) fn examine(&self, name: &str, from: &Path, found: &Metadata) -> Option<StoredFile> {
        let stamp = Stamp::of(found);
        let mut state = self.state();
        state.asked.insert(name.to_owned());
        let earlier = state.remembered.files.get(name);
        if let Some(known) = earlier.filter(|known| known.original == Some(stamp)) {
            return Some(known.clone());
        }
        let hash = disk::hash(from).ok()?;
        let unchanged = earlier.filter(|known| known.hash == hash);
        let known = StoredFile {
            original: stamp.is_old_enough().then_some(stamp),
            date: unchanged.map_or_else(SystemTime::now, |known| known.date),
            hash,
        };
        state.remembered.files.insert(name.to_owned(), known.clone());
        Some(known)
    }

    /// Puts a local file at `path` in a copy.
    pub(super) fn place_local(
        &self,
        name: &str,
        from: &Path,
        found: &Metadata,
        known: &StoredFile,
        path: &Path,
    ) -> io::Result<()> {
        let copy_to = |path: &Path| {
            disk::copy_file(from, path, found.permissions())?;
            disk::set_modified(path, known.date)
        };
        let mut state = self.state();
        if found.len() < LEAST_SHARED_SIZE || state.remembered.written_into.contains(name) {
            return copy_to(path);
        }
        disk::remove(path)?;
        let key = (name.to_owned(), known.hash.clone());
        if let Some((shared, _)) = state.shared.get(&key) {
            return fs_err::hard_link(shared, path);
        }
        copy_to(path)?;
        fs_err::create_dir_all(&self.shared_folder)?;
        let shared = self.shared_folder.join(state.shared.len().to_string());
        // A file system without hard links leaves each copy a file of its own.
        if std::fs::hard_link(path, &shared).is_ok() {
            let stamp = Stamp::at(&shared)?;
            state.shared.insert(key, (shared, stamp));
        }
        Ok(())
    }

    /// Whether something has written into a shared file, which other copies may then have read.
    /// No later job shares that file.
    pub fn is_spoilt(&self) -> bool {
        let state = &mut *self.state();
        let mut is_spoilt = false;
        for ((name, _), (shared, stamp)) in &state.shared {
            if !Stamp::at(shared).is_ok_and(|now| now.has_same_content_as(stamp)) {
                state.remembered.written_into.insert(name.clone());
                is_spoilt = true;
            }
        }
        is_spoilt
    }

    /// Removes the shared files, and saves what the next job can use.
    pub fn close(&self) -> io::Result<()> {
        let state = &mut *self.state();
        state.shared.clear();
        disk::remove(&self.shared_folder)?;
        if state.asked.is_empty() {
            return Ok(());
        }
        state.remembered.files.retain(|name, _| state.asked.contains(name));
        fs_err::write(&self.record, serde_json::to_vec(&state.remembered)?)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
