//! Which of the project's data files any build or test has ever opened or measured. An edit to
//! any other discards no verdict.
//!
//! A file that was never opened keeps, among the inputs, the digest that it had when it was first
//! seen. A new one that nothing has ever looked for stays out of the inputs until it is opened. The
//! record spans all jobs, since a build that is fresh does not open its files again.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Mutex;

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::{DataFile, PlannedCopy, Project};
use serde::{Deserialize, Serialize};
use tracing::debug;

use super::cache_dir::is_a_copy;
use super::digest;
use super::inputs::Digests;
use crate::hints;
use crate::parallel::locked;

/// Each file takes one of the user's watches in each copy. Those deepest in the tree go without.
const MOST_WATCHED: usize = 2_000;
/// Tests that make up names would let the record grow for ever. Past this, every new file counts.
const MOST_SOUGHT: usize = 20_000;
/// Each new file costs a search of the code. Past this, it counts with no search.
const MOST_ABSENT: usize = 500;
/// Stands for a file that has come after the verdicts, and that none of them can rest on.
const ABSENT: &str = "";

pub(crate) struct OpenedFiles {
    file: Utf8PathBuf,
    /// All of the project's.
    code: String,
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
    /// Digests of the paths that were looked for in vain, and of the folders that were listed. With
    /// `None` that is not known, and every new file counts.
    sought: Option<BTreeSet<String>>,
    /// The paths of this job's files for which [`ABSENT`] stands, by their names.
    #[serde(skip)]
    absent: BTreeMap<String, Utf8PathBuf>,
    /// No job has ended yet, so no file is new.
    #[serde(skip)]
    is_first_job: bool,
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
    fn meet(&mut self, file: &DataFile, code: &str) -> bool {
        if self.has_unseen_builds {
            self.count_as_opened(&file.name);
        }
        if self.opened.contains(&file.name) {
            return false;
        }
        if !self.unopened.contains_key(&file.name) {
            let counts = self.is_first_job
                || self.absent.len() >= MOST_ABSENT
                || self.may_be_sought(&file.path)
                || is_named_in(code, &file.path);
            let stand_in = if counts { &file.digest } else { ABSENT };
            self.unopened.insert(file.name.clone(), stand_in.into());
        }
        let first = &self.unopened[&file.name];
        if *first != file.digest {
            self.edited.insert(file.name.clone());
        }
        if first != ABSENT {
            return true;
        }
        // The code may have changed since, and a job on a revision that lacked the file may have looked for it.
        let is_checked = self.absent.contains_key(&file.name);
        if !is_checked && (self.may_be_sought(&file.path) || is_named_in(code, &file.path)) {
            self.count_as_opened(&file.name);
            return false;
        }
        self.absent.insert(file.name.clone(), file.path.clone());
        true
    }

    /// Whether a build or a test may find a file here that was not there before.
    fn may_be_sought(&self, file: &Utf8Path) -> bool {
        // Cargo finds targets, members and settings in ways that are not all watched.
        let is_for_cargo = matches!(file.extension(), None | Some("rs" | "toml" | "lock"));
        let is_sought = |all: &BTreeSet<String>| {
            file.ancestors().any(|path| all.contains(&digest_of_path(path)))
        };
        is_for_cargo || file.starts_with("..") || self.sought.as_ref().is_none_or(is_sought)
    }
}

/// What a mutant looks for is not watched. It may take a path that no test does, to any file whose
/// name or folder the code has.
fn is_named_in(code: &str, file: &Utf8Path) -> bool {
    let mut folders = file.parent().into_iter().flatten();
    let names_folder =
        |folder| ['/', '"', '\''].iter().any(|end| code.contains(&format!("{folder}{end}")));
    code.contains(file.file_stem().unwrap_or_default()) || folders.any(names_folder)
}

/// A path may hold a secret. The project's root is named as an empty path or as a dot.
fn digest_of_path(path: &Utf8Path) -> String {
    digest(path.iter().filter(|part| *part != "."))
}

impl OpenedFiles {
    pub(super) fn open(cache_folder: &Utf8Path, project: &Project) -> io::Result<Self> {
        let file = cache_folder.join("opened-files.json");
        let stored = serde_json::from_slice(&std::fs::read(&file).unwrap_or_default());
        let mut folders = cache_folder.read_dir_utf8()?.flatten();
        let state = stored.unwrap_or_else(|_| {
            let has_unseen_builds = folders.any(|entry| is_a_copy(entry.path()));
            State {
                generation: format!("{:?}", std::time::SystemTime::now()),
                sought: (!has_unseen_builds).then(BTreeSet::new),
                is_first_job: true,
                has_unseen_builds,
                ..State::default()
            }
        });
        Ok(Self { file, code: hints::all_code(project).join("\n"), state: Mutex::new(state) })
    }

    /// The copy's digests of data, as far as a verdict can rest on them.
    pub(crate) fn digests(&self, copy: &PlannedCopy) -> Digests {
        let mut state = locked(&self.state);
        let mut digests = copy.data_digests().clone();
        for file in copy.data_files() {
            if !state.meet(&file, &self.code) {
                continue;
            }
            match state.unopened[&file.name].as_str() {
                ABSENT => digests.remove(&file.name),
                first => digests.insert(file.name, first.into()),
            };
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
        files.retain(|file| state.meet(file, &self.code));
        files.sort_by_key(|file| file.in_copy.components().count());
        for file in files.split_off(files.len().min(MOST_WATCHED)) {
            state.count_as_opened(&file.name);
        }
        // If this process is killed, nobody will know what was opened.
        let mut if_killed = State { sought: None, ..state.clone() };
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

    /// A new file counts at these paths or beneath them. They start at the project's root.
    pub(super) fn add_sought(&self, paths: impl Iterator<Item = Utf8PathBuf>) {
        let mut state = locked(&self.state);
        for path in paths {
            // A folder above the project holds all of it.
            let is_above = path.iter().all(|part| part == "..");
            let path = if is_above { "".into() } else { path.as_path() };
            if let Some(sought) = &mut state.sought {
                sought.insert(digest_of_path(path));
            }
        }
        state.sought.take_if(|sought| sought.len() > MOST_SOUGHT);
        // A test that has listed its folder has seen it, so today's verdicts must go if the file does.
        for (name, path) in state.absent.clone() {
            if state.may_be_sought(&path) {
                state.count_as_opened(&name);
            }
        }
    }

    /// Where it cannot be seen what was measured, every file of the project is an input.
    pub(super) fn add_all(&self) {
        let mut state = locked(&self.state);
        state.sought = None;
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
