//! What builds and tests read outside the project, and its installed packages. A change there ends all reuse.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::{content_of_packages, is_in_packages};
use serde::{Deserialize, Serialize};
use tracing::debug;

use super::digest;

#[derive(Debug, Default)]
pub(crate) struct Inputs {
    /// Files and folders, by any of their names.
    pub(crate) paths: BTreeSet<Utf8PathBuf>,
    pub(crate) variables: BTreeSet<String>,
}

/// Inputs are known only after a build, and reuse is decided before one. So each run checks those
/// that earlier runs have seen.
pub(crate) struct ObservedInputs {
    file: Utf8PathBuf,
    /// Folders whose files are tracked in other ways: the project, and the cache.
    tracked: [Utf8PathBuf; 2],
    state: State,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    /// Changes whenever a known input does, and not when one is added.
    generation: String,
    paths: BTreeMap<Utf8PathBuf, String>,
    variables: BTreeMap<String, String>,
    /// For folders of packages. CI installs the same ones again for each run, with new dates.
    contents: BTreeMap<Utf8PathBuf, String>,
}

fn stamp_of_variable(name: &str) -> String {
    digest([format!("{:?}", std::env::var_os(name))])
}

/// Also notes what the folder holds now.
fn has_same_packages(path: &Utf8Path, contents: &mut BTreeMap<Utf8PathBuf, String>) -> bool {
    if !is_in_packages(path) {
        return false;
    }
    let now = content_of_packages(path);
    contents.insert(path.to_owned(), now.clone()) == Some(now)
}

impl ObservedInputs {
    pub(crate) fn open(cache_folder: &Utf8Path, origin: &Utf8Path) -> io::Result<Self> {
        let file = cache_folder.join("observed-inputs.json");
        let bytes = std::fs::read(&file).unwrap_or_default();
        // Without the record, nothing shows that an input is as it was.
        let unknown = |_| State {
            generation: format!("{:?}", std::time::SystemTime::now()),
            ..State::default()
        };
        let mut state: State = serde_json::from_slice(&bytes).unwrap_or_else(unknown);
        for (path, then) in &mut state.paths {
            let now = redden_project::stamp(path);
            if *then != now && !has_same_packages(path, &mut state.contents) {
                debug!(%path, "cache miss for every mutant: this input has changed");
                state.generation = digest([&state.generation, &now]);
            }
            *then = now;
        }
        for (name, then) in &mut state.variables {
            let now = stamp_of_variable(name);
            if *then != now {
                debug!(name, "cache miss for every mutant: this variable has changed");
                state.generation = digest([&state.generation, &now]);
            }
            *then = now;
        }
        let observed = Self { file, tracked: [origin.to_owned(), cache_folder.to_owned()], state };
        observed.save().map(|()| observed)
    }

    pub(crate) fn generation(&self) -> &str {
        &self.state.generation
    }

    pub(crate) fn add(&mut self, inputs: &Inputs) -> io::Result<()> {
        for path in inputs.paths.iter().filter_map(|path| path.canonicalize_utf8().ok()) {
            let [origin, cache] = &self.tracked;
            let holds_packages = is_in_packages(&path);
            let is_tracked = path.starts_with(cache) || path.starts_with(origin) && !holds_packages;
            // The stamp of any other folder passes over the packages in it.
            let covers = |above: &Utf8Path| {
                self.state.paths.contains_key(above) && is_in_packages(above) == holds_packages
            };
            if is_tracked || path.ancestors().any(covers) || origin.starts_with(&path) {
                continue;
            }
            self.state.paths.insert(path.clone(), redden_project::stamp(&path));
            // Reading them all takes seconds, so elsewhere it waits until their dates have moved.
            if holds_packages && std::env::var_os("CI").is_some() {
                self.state.contents.insert(path.clone(), content_of_packages(&path));
            }
        }
        // Cargo sets these itself, for each compilation.
        for name in
            inputs.variables.iter().filter(|it| !it.starts_with("CARGO") && *it != "OUT_DIR")
        {
            self.state.variables.entry(name.clone()).or_insert_with(|| stamp_of_variable(name));
        }
        self.save()
    }

    fn save(&self) -> io::Result<()> {
        fs_err::write(&self.file, serde_json::to_vec(&self.state)?)
    }
}
