//! What builds and tests were seen to read outside the project. A change there ends all reuse.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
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
}

fn stamp_of_variable(name: &str) -> String {
    digest([format!("{:?}", std::env::var_os(name))])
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
        let paths =
            state.paths.iter_mut().map(|(it, then)| (it.as_str(), then, redden_project::stamp(it)));
        let variables =
            state.variables.iter_mut().map(|(it, then)| (it.as_str(), then, stamp_of_variable(it)));
        for (input, then, now) in paths.chain(variables) {
            if *then != now {
                debug!(input, "cache miss for every mutant: this input has changed");
                state.generation = digest([&state.generation, &now]);
                *then = now;
            }
        }
        let observed = Self { file, tracked: [origin.to_owned(), cache_folder.to_owned()], state };
        observed.save().map(|()| observed)
    }

    pub(crate) fn generation(&self) -> &str {
        &self.state.generation
    }

    pub(crate) fn add(&mut self, inputs: &Inputs) -> io::Result<()> {
        for path in inputs.paths.iter().filter_map(|path| path.canonicalize_utf8().ok()) {
            let is_known = path.ancestors().any(|it| {
                self.state.paths.contains_key(it) || self.tracked.iter().any(|own| own == it)
            });
            if !is_known && !self.tracked[0].starts_with(&path) {
                self.state.paths.insert(path.clone(), redden_project::stamp(&path));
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
