//! A copy of the project with its own target folder, put back whenever a test has changed it.

use std::collections::BTreeSet;
use std::io;
use std::sync::{Mutex, MutexGuard};

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::{Mirror, Project};
use walkdir::WalkDir;

use crate::error::Result;
use crate::os::{Access, Watch};

pub(crate) struct Stage {
    pub(crate) folder: Utf8PathBuf,
    pub(crate) mirror: Mirror,
    changes: Mutex<Changes>,
}

#[derive(Default)]
struct Changes {
    /// Without one, the copy is compared file by file.
    watch: Option<Watch>,
    seen: bool,
}

impl Stage {
    /// The files in `keep` stay as an earlier run left them, for the caller to overlay.
    pub(crate) fn open(
        project: &Project,
        folder: Utf8PathBuf,
        keep: &BTreeSet<Utf8PathBuf>,
    ) -> Result<Self> {
        let mirror = Mirror::open(project, &folder, keep)?;
        Ok(Self { folder, mirror, changes: Mutex::default() })
    }

    pub(crate) fn target(&self) -> Utf8PathBuf {
        self.folder.join("target")
    }

    /// Where tests may write, besides what the settings name.
    pub(crate) fn writable(&self) -> Vec<Utf8PathBuf> {
        vec![self.mirror.folder().to_owned(), self.target()]
    }

    /// Makes the present state the one that every test starts from.
    pub(crate) fn settle(&mut self) -> Result<()> {
        self.mirror.snapshot()?;
        self.watch(&mut self.changes())
    }

    /// Whether anything was written since the last [`Self::settle`] or [`Self::restore`].
    pub(crate) fn is_changed(&self) -> bool {
        let mut changes = self.changes();
        changes.seen |= match &changes.watch {
            Some(watch) => watch.touched().is_none_or(|files| !files.is_empty()),
            None => self.mirror.is_changed(),
        };
        changes.seen
    }

    /// No test may be running. Says whether there was anything to undo.
    pub(crate) fn restore(&self) -> Result<bool> {
        if !self.is_changed() {
            return Ok(false);
        }
        self.mirror.restore()?;
        self.watch(&mut self.changes())?;
        Ok(true)
    }

    fn watch(&self, changes: &mut Changes) -> Result<()> {
        // CARGO_TARGET_TMPDIR is compiled in, so all workers share it.
        let scratch = self.target().join("tmp");
        crate::cache::empty(&scratch)?;
        let folders = [self.mirror.folders(), vec![scratch]].concat();
        let is_renewed = changes.watch.as_mut().is_some_and(|watch| watch.renew(&folders));
        if !is_renewed {
            changes.watch = Watch::new(folders, Access::Write);
        }
        changes.seen = false;
        Ok(())
    }

    fn changes(&self) -> MutexGuard<'_, Changes> {
        self.changes.lock().expect("no thread panics with the lock")
    }

    /// Gives a new target folder the dependencies that another has built.
    pub(crate) fn seed(&self, from: &Utf8Path, project: &Project) -> io::Result<()> {
        if self.target().exists() || !from.exists() {
            return Ok(());
        }
        let staging = self.folder.join("seeding");
        crate::cache::empty(&staging)?;
        let members: BTreeSet<_> = project.packages.iter().map(|package| &*package.name).collect();
        // Without its fingerprint, cargo builds a member again.
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_member = name.rsplit_once('-').is_some_and(|(stem, _)| members.contains(stem));
            name != "incremental" && !is_member
        };
        for entry in WalkDir::new(from).min_depth(1).into_iter().filter_entry(is_wanted) {
            let given = entry.map_err(io::Error::from).and_then(|entry| {
                let within = entry.path().strip_prefix(from).map_err(io::Error::other)?;
                give(&entry, &staging.as_std_path().join(within))
            });
            match given {
                // The donor may be building a mutant. What that replaces, cargo builds here too.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                other => other?,
            }
        }
        fs_err::rename(staging, self.target())
    }
}

fn give(entry: &walkdir::DirEntry, to: &std::path::Path) -> io::Result<()> {
    if entry.file_type().is_dir() {
        fs_err::create_dir(to)?;
    } else if to.extension().is_some_and(|it| it == "rlib" || it == "rmeta") {
        // rustc replaces these and never rewrites them, and they are most of the bytes.
        fs_err::hard_link(entry.path(), to)?;
    } else if entry.path().is_file() {
        fs_err::copy(entry.path(), to)?;
        fs_err::File::open(to)?.file().set_modified(entry.metadata()?.modified()?)?;
    }
    Ok(())
}
