//! Sees which of a copy's data files are opened, for as long as the copy is in use.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use camino::Utf8PathBuf;

use super::os::{self, Access, Watch};
use crate::parallel::locked;
use crate::store::OpenedFiles;

/// It tells [`OpenedFiles`] when it is dropped.
pub(super) struct OpenWatch {
    names: BTreeMap<Utf8PathBuf, String>,
    /// Without one, every file counts as opened.
    watch: Mutex<Option<Box<dyn Watch>>>,
    opened: Arc<OpenedFiles>,
}

impl OpenWatch {
    pub(super) fn start(names: BTreeMap<Utf8PathBuf, String>, opened: Arc<OpenedFiles>) -> Self {
        let files = Vec::from_iter(names.keys().cloned());
        let watch =
            if files.is_empty() { None } else { os::back_end().watch(&files, Access::FirstRead) };
        Self { names, watch: Mutex::new(watch), opened }
    }
}

impl Drop for OpenWatch {
    fn drop(&mut self) {
        let seen = locked(&self.watch).as_ref().and_then(|watch| watch.touched());
        let paths = seen.unwrap_or_else(|| self.names.keys().cloned().collect());
        for name in paths.iter().filter_map(|path| self.names.get(path)) {
            self.opened.add(name);
        }
    }
}
