//! Notices which of the project's files have been saved.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use ignore::WalkBuilder;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use redden_audit::{Error, Workspace};

/// In bytes. Notes on the settings may come before our first line.
const START_OF_A_LOG: u64 = 4096;

pub(super) struct Saves {
    root: Utf8PathBuf,
    /// Builds and results, which change with no save.
    outputs: [Utf8PathBuf; 2],
    watcher: RecommendedWatcher,
    /// The size and date of each file that is neither hidden nor ignored.
    files: BTreeMap<Utf8PathBuf, (u64, Option<SystemTime>)>,
}

impl Saves {
    /// `wake` is called whenever some file may have changed.
    pub(super) fn watch(
        workspace: &Workspace,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self, Error> {
        let project = workspace.project();
        let on_event = move |event: notify::Result<notify::Event>| {
            // An audit reads every file, and that must not start the next.
            if !event.is_ok_and(|event| event.kind.is_access()) {
                wake();
            }
        };
        let output = camino::absolute_utf8(workspace.output())?;
        let mut saves = Self {
            root: project.origin.clone(),
            outputs: [project.target_folder.clone(), output],
            watcher: notify::recommended_watcher(on_event).map_err(cannot_watch)?,
            files: BTreeMap::new(),
        };
        saves.changed_files()?;
        Ok(saves)
    }

    /// It opens the output, so that a log of that is never taken for a save.
    pub(super) fn first_line(&self) -> String {
        redden_report::visible(&format!("watching {}", self.root))
    }

    fn is_own_log(&self, file: &Utf8Path) -> bool {
        let mut start = Vec::new();
        let read =
            File::open(file).and_then(|file| file.take(START_OF_A_LOG).read_to_end(&mut start));
        read.is_ok() && String::from_utf8_lossy(&start).contains(&self.first_line())
    }

    /// Those that have come, gone or changed since the last call. It also watches each new folder.
    pub(super) fn changed_files(&mut self) -> Result<Vec<Utf8PathBuf>, Error> {
        let outputs = self.outputs.clone();
        let mut walk = WalkBuilder::new(&self.root);
        walk.require_git(false).filter_entry(move |entry| {
            let is_a_cache = entry.path().join("CACHEDIR.TAG").exists();
            let is_a_backup = entry.file_name().as_encoded_bytes().ends_with(b"~");
            let is_installed = entry.file_name() == "node_modules";
            !is_a_cache
                && !is_a_backup
                && !is_installed
                && outputs.iter().all(|it| it != entry.path())
        });
        let mut files = BTreeMap::new();
        for entry in walk.build().flatten() {
            // It may have gone since its folder was listed.
            let Ok(found) = entry.metadata() else { continue };
            if found.is_dir() {
                // A folder that has gone, or that is another user's, holds nothing to audit.
                if let Err(error) = self.watcher.watch(entry.path(), RecursiveMode::NonRecursive)
                    && matches!(error.kind, notify::ErrorKind::MaxFilesWatch)
                {
                    return Err(cannot_watch(error));
                }
            } else if found.is_file()
                && let Ok(path) = Utf8PathBuf::try_from(entry.into_path())
            {
                files.insert(path, (found.len(), found.modified().ok()));
            }
        }
        let before = std::mem::replace(&mut self.files, files);
        let all = BTreeSet::from_iter(before.keys().chain(self.files.keys()));
        let changed = all.into_iter().filter(|file| before.get(*file) != self.files.get(*file));
        Ok(changed.filter(|file| !self.is_own_log(file)).cloned().collect())
    }
}

fn cannot_watch(error: notify::Error) -> Error {
    Error::Usage(format!(
        "cannot watch the project: {error}\nHave git ignore large folders that hold no code, or on \
         Linux raise fs.inotify.max_user_watches."
    ))
}
