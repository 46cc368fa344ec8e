//! A copy of the project with its own target folder, put back whenever a test has changed it.

use std::collections::BTreeSet;
use std::io;
use std::sync::{Mutex, MutexGuard};

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::{Mirror, PlannedCopy, Project, Secrets};
use walkdir::WalkDir;

use super::open_watch::OpenWatch;
use super::os::{self, Access, Watch};
use crate::error::Result;
use crate::parallel::locked;
use crate::store::{self, CacheDir};

const COMPILATIONS: &str = "redden-compilations";

pub(crate) struct WorkCopy {
    pub(crate) folder: Utf8PathBuf,
    pub(crate) mirror: Mirror,
    /// What must be masked in all that is printed in it.
    pub(crate) secrets: Secrets,
    /// A folder outside the copy that its tests may write to, for the caches of their tools.
    pub(crate) tool_caches: Option<Utf8PathBuf>,
    changes: Mutex<Changes>,
    _open_watch: OpenWatch,
    /// The files that differ from the user's.
    edited: Vec<Utf8PathBuf>,
}

#[derive(Default)]
struct Changes {
    /// Without one, the copy is compared file by file.
    watch: Option<Box<dyn Watch>>,
    touched: BTreeSet<Utf8PathBuf>,
}

/// What a run has done to files.
#[derive(Debug, Default)]
pub(crate) struct Writes {
    /// It wrote to the copy, even if only to a file that it removed again.
    pub(crate) any: bool,
    /// The paths that it left made (`+`), removed (`-`) or written to (`~`).
    pub(crate) left: BTreeSet<String>,
}

impl WorkCopy {
    /// The files in `keep` stay as an earlier run left them, for the caller to overlay.
    pub(crate) fn open(
        project: &Project,
        cache_dir: &CacheDir,
        name: &str,
        keep: &BTreeSet<Utf8PathBuf>,
    ) -> Result<Self> {
        Self::make(project, cache_dir, cache_dir.plan_copy(project, name, keep)?)
    }

    pub(crate) fn make(
        project: &Project,
        cache_dir: &CacheDir,
        planned: PlannedCopy,
    ) -> Result<Self> {
        let folder = planned.place().to_owned();
        let unopened = cache_dir.opened.to_watch(&planned)?;
        let mirror = cache_dir.make_copy(planned)?;
        Ok(Self {
            folder,
            mirror,
            _open_watch: OpenWatch::start(unopened, cache_dir.opened.clone()),
            secrets: project.secrets().clone(),
            tool_caches: None,
            changes: Mutex::default(),
            edited: Vec::new(),
        })
    }

    pub(crate) fn target(&self) -> Utf8PathBuf {
        self.folder.join("target")
    }

    /// Where the shim keeps its records of rustc's calls.
    pub(crate) fn compilations(&self) -> Utf8PathBuf {
        self.target().join(COMPILATIONS)
    }

    /// Shows what was built at the place where the user's own builds go, such as `target/debug`.
    pub(crate) fn link_target(&self, project: &Project) -> io::Result<()> {
        let Ok(within) = project.target_folder.strip_prefix(&project.root) else { return Ok(()) };
        let usual = self.mirror.root().join(within);
        fs_err::create_dir_all(&usual)?;
        for entry in self.target().read_dir_utf8()?.flatten() {
            let link = usual.join(entry.file_name());
            if entry.path().is_dir()
                && entry.file_name() != COMPILATIONS
                && link.symlink_metadata().is_err()
            {
                os::link_folder(entry.path().as_ref(), link.as_ref())?;
            }
        }
        Ok(())
    }

    /// Where tests may write, besides what the settings name.
    pub(crate) fn writable(&self) -> Vec<Utf8PathBuf> {
        let mut folders = vec![self.mirror.folder().to_owned(), self.target()];
        folders.extend(self.tool_caches.clone());
        folders
    }

    /// Gives these files these texts, and those that were edited before the user's again.
    pub(crate) fn set_edits(
        &mut self,
        project: &Project,
        texts: &[(&Utf8Path, String)],
    ) -> Result<()> {
        for file in std::mem::take(&mut self.edited) {
            // A file that gets the same edits again keeps its date, so that cargo leaves it be.
            if texts.iter().all(|(edited, _)| *edited != file) {
                self.mirror.write(&file, project.text_of(&file).unwrap_or_default())?;
            }
        }
        for (file, text) in texts {
            self.edited.push(file.into());
            self.mirror.write(file, text)?;
        }
        Ok(())
    }

    pub(crate) fn is_edited(&self) -> bool {
        !self.edited.is_empty()
    }

    /// Makes the present state the one that every test starts from.
    pub(crate) fn snapshot(&mut self) -> Result<()> {
        self.mirror.snapshot()?;
        self.watch(&mut self.changes())
    }

    /// Whether anything was written since the last [`Self::snapshot`] or [`Self::restore`].
    pub(crate) fn is_changed(&self) -> bool {
        let mut changes = self.changes();
        let touched = match &changes.watch {
            Some(watch) => watch.touched().unwrap_or_else(|| vec![self.mirror.root().to_owned()]),
            None => {
                let in_scratch = self.scratch().read_dir_utf8().into_iter().flatten().flatten();
                let whole = self.mirror.is_changed().then(|| self.mirror.root().to_owned());
                in_scratch.map(|entry| entry.into_path()).chain(whole).collect()
            }
        };
        changes.touched.extend(touched);
        !changes.touched.is_empty()
    }

    /// No test may be running. Says what there was to undo.
    pub(crate) fn restore(&self) -> Result<Writes> {
        if !self.is_changed() {
            return Ok(Writes::default());
        }
        let exists = |path: &Utf8Path| path.symlink_metadata().is_ok();
        let touched = std::mem::take(&mut self.changes().touched);
        let was_left = Vec::from_iter(touched.iter().map(|path| exists(path)));
        self.mirror.restore()?;
        self.watch(&mut self.changes())?;
        let mut left = BTreeSet::new();
        for (path, was_left) in touched.iter().zip(was_left) {
            let sign = match (exists(path), was_left) {
                (false, false) => continue,
                (false, true) => '+',
                (true, false) => '-',
                (true, true) => '~',
            };
            left.insert(format!("{sign}{}", path.strip_prefix(&self.folder).unwrap_or(path)));
        }
        Ok(Writes { any: true, left })
    }

    /// CARGO_TARGET_TMPDIR is compiled in, so all workers share it.
    fn scratch(&self) -> Utf8PathBuf {
        self.target().join("tmp")
    }

    fn watch(&self, changes: &mut Changes) -> Result<()> {
        let scratch = self.scratch();
        store::empty(&scratch)?;
        let folders = [self.mirror.folders(), vec![scratch]].concat();
        let is_renewed = changes.watch.as_mut().is_some_and(|watch| watch.renew(&folders));
        if !is_renewed {
            changes.watch = os::back_end().watch(&folders, Access::Write);
        }
        changes.touched.clear();
        Ok(())
    }

    fn changes(&self) -> MutexGuard<'_, Changes> {
        locked(&self.changes)
    }

    /// Gives a new target folder the dependencies that another has built.
    pub(crate) fn seed(&self, from: &Utf8Path, project: &Project) -> io::Result<()> {
        if self.target().exists() || !from.exists() {
            return Ok(());
        }
        let staging = self.folder.join("seeding");
        store::empty(&staging)?;
        let members: BTreeSet<_> = project.packages.iter().map(|package| &*package.name).collect();
        // Without its fingerprint, cargo builds a member again.
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_member = name.rsplit_once('-').is_some_and(|(stem, _)| members.contains(stem));
            !["incremental", COMPILATIONS].contains(&&*name)
                && !is_member
                && !members.contains(&*name)
        };
        for entry in WalkDir::new(from).min_depth(1).into_iter().filter_entry(is_wanted) {
            let copied = entry.map_err(io::Error::from).and_then(|entry| {
                let within = entry.path().strip_prefix(from).map_err(io::Error::other)?;
                copy_entry(&entry, &staging.as_std_path().join(within))
            });
            match copied {
                // The other copy may be building a mutant. What that replaces, cargo builds here too.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                other => other?,
            }
        }
        fs_err::rename(staging, self.target())
    }
}

fn copy_entry(entry: &walkdir::DirEntry, to: &std::path::Path) -> io::Result<()> {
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
