//! Which of the project's data files any build or test has ever opened or measured. An edit to
//! any other discards no verdict.
//!
//! A file that was never opened keeps, among the inputs, the digest that it had when it was first
//! seen. The record spans all jobs, since a build that is fresh does not open its files again.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Mutex;

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::{DataFile, PlannedCopy};
use serde::{Deserialize, Serialize};
use tracing::debug;

use super::cache_dir::is_a_copy;
use super::digest;
use super::inputs::Digests;
use crate::parallel::locked;

/// Each file takes one of the user's watches in each copy. Those deepest in the tree go without.
const MOST_WATCHED: usize = 2_000;

pub(crate) struct OpenedFiles {
    file: Utf8PathBuf,
    state: Mutex<State>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct State {
    opened: BTreeSet<String>,
    /// With the digest that stands for each.
    unopened: Digests,
    /// Changes when a file is first opened after an edit. The verdicts of that job are stored under
    /// its first digest, and must not come back if the edit is undone.
    generation: String,
    /// The unopened files that this job has seen with another digest.
    #[serde(skip)]
    edited: BTreeSet<String>,
    /// Builds are left from before this record, and may have opened anything.
    #[serde(skip)]
    has_unseen_builds: bool,
}

impl State {
    fn count_as_opened(&mut self, name: &str) {
        if self.unopened.remove(name).is_some() && self.edited.contains(name) {
            self.generation = digest([&self.generation, name]);
        }
        self.opened.insert(name.into());
    }

    /// Whether the file has yet to be opened.
    fn meet(&mut self, file: &DataFile) -> bool {
        if self.has_unseen_builds {
            self.count_as_opened(&file.name);
        }
        if self.opened.contains(&file.name) {
            return false;
        }
        let first = self.unopened.entry(file.name.clone()).or_insert(file.digest.clone());
        if *first != file.digest {
            self.edited.insert(file.name.clone());
        }
        true
    }
}

impl OpenedFiles {
    pub(super) fn open(cache_folder: &Utf8Path) -> io::Result<Self> {
        let file = cache_folder.join("opened-files.json");
        let stored = serde_json::from_slice(&std::fs::read(&file).unwrap_or_default());
        let mut folders = cache_folder.read_dir_utf8()?.flatten();
        let state = stored.unwrap_or_else(|_| State {
            generation: format!("{:?}", std::time::SystemTime::now()),
            has_unseen_builds: folders.any(|entry| is_a_copy(entry.path())),
            ..State::default()
        });
        Ok(Self { file, state: Mutex::new(state) })
    }

    /// The copy's digests of data, as far as a verdict can rest on them.
    pub(crate) fn digests(&self, copy: &PlannedCopy) -> Digests {
        let mut state = locked(&self.state);
        let mut digests = copy.data_digests().clone();
        for file in copy.data_files() {
            if state.meet(&file) {
                digests.insert(file.name.clone(), state.unopened[&file.name].clone());
            }
        }
        digests.insert(
            "a file that was first opened after an edit".into(),
            digest([&state.generation]),
        );
        digests
    }

    /// The names of the files to watch in a copy, by their paths. The caller must give each that is
    /// opened, or that it cannot watch, to [`Self::add`].
    pub(crate) fn to_watch(&self, copy: &PlannedCopy) -> io::Result<BTreeMap<Utf8PathBuf, String>> {
        let mut state = locked(&self.state);
        let mut files = copy.data_files();
        files.retain(|file| state.meet(file));
        files.sort_by_key(|file| file.in_copy.components().count());
        for file in files.split_off(files.len().min(MOST_WATCHED)) {
            state.count_as_opened(&file.name);
        }
        // If this process is killed, nobody will know what was opened.
        let mut if_killed = state.clone();
        for name in state.unopened.keys() {
            if_killed.count_as_opened(name);
        }
        self.write(&if_killed)?;
        Ok(files.into_iter().map(|file| (file.in_copy, file.name)).collect())
    }

    pub(crate) fn add(&self, name: &str) {
        debug!(name, "this file is an input from now on: it may have been opened");
        locked(&self.state).count_as_opened(name);
    }

    /// A file whose size or date was asked for counts as opened. The path starts at the project's root.
    pub(super) fn add_measured(&self, file: &Utf8Path) {
        let name = format!("{:?}", file.as_std_path());
        if locked(&self.state).unopened.contains_key(&name) {
            self.add(&name);
        }
    }

    /// Where it cannot be seen what was measured, every file of the project is an input.
    pub(super) fn add_all(&self) {
        let mut state = locked(&self.state);
        for name in Vec::from_iter(state.unopened.keys().cloned()) {
            state.count_as_opened(&name);
        }
    }

    /// No copy may still be watched.
    pub(super) fn save(&self) -> io::Result<()> {
        self.write(&locked(&self.state))
    }

    fn write(&self, state: &State) -> io::Result<()> {
        fs_err::write(&self.file, serde_json::to_vec(state)?)
    }
}
