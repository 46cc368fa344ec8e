//! One job's use of a project's cache folder. CI saves that folder, so the job ends by taking out
//! all that is confidential.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::{FileStore, Mirror, PlannedCopy, Project, Secrets, relative, remove};
use tracing::debug;
use walkdir::WalkDir;

use super::cache_folders::{HeldFolder, State};
use super::{OpenedFiles, ReadLog};
use crate::error::Result;
use crate::parallel::locked;

/// What a copy's folder keeps from one job to the next.
const LASTING_IN_A_COPY: [&str; 4] = ["tree", "tree.json", "target", DOCTESTS];
/// Holds the programs of a copy's doctests.
pub(crate) const DOCTESTS: &str = "doctests";
/// With a file of this name among them, they do not outlast the job.
pub(crate) const NOT_LASTING: &str = "not-lasting";

pub(crate) struct CacheDir {
    pub(crate) folder: Utf8PathBuf,
    pub(crate) files: Arc<FileStore>,
    pub(crate) opened: Arc<OpenedFiles>,
    pub(crate) reads: Arc<ReadLog>,
    pub(super) secrets: Secrets,
    /// By the clock of the file system.
    pub(super) began: SystemTime,
    /// The folders of the copies that this job has planned.
    copies: Mutex<BTreeSet<Utf8PathBuf>>,
}

impl CacheDir {
    pub(crate) fn begin(held: &HeldFolder, project: &Project) -> io::Result<Self> {
        // A job that has failed to end is treated like one that was killed.
        held.remove_leftovers()?;
        let began = held.set_state(State::InUse)?;
        Ok(Self {
            folder: held.folder.clone(),
            files: Arc::new(FileStore::open(&held.folder)),
            opened: Arc::new(OpenedFiles::open(&held.folder, project)?),
            reads: Arc::new(ReadLog::new(&held.folder, project)),
            secrets: project.secrets().clone(),
            copies: Mutex::default(),
            began,
        })
    }

    /// Where a copy is kept. Another revision gets copies of its own, so that both stay warm.
    pub(crate) fn copy_folder(&self, project: &Project, name: &str) -> Utf8PathBuf {
        let prefix = if project.root == project.origin { "" } else { "base-" };
        self.folder.join(format!("{prefix}{name}"))
    }

    /// The files in `keep` will stay as an earlier run left them, for the caller to overlay.
    pub(crate) fn plan_copy(
        &self,
        project: &Project,
        name: &str,
        keep: &BTreeSet<Utf8PathBuf>,
    ) -> Result<PlannedCopy> {
        Ok(PlannedCopy::new(project, &self.copy_folder(project, name), keep, &self.files)?)
    }

    pub(crate) fn make_copy(&self, planned: PlannedCopy) -> Result<Mirror> {
        locked(&self.copies).insert(planned.place().to_owned());
        Ok(planned.make(&self.files)?)
    }

    /// No process of the job may still be running.
    pub(crate) fn end(self, held: &HeldFolder, project: &Project) -> io::Result<()> {
        let copies = std::mem::take(&mut *locked(&self.copies));
        for copy in &copies {
            self.put_away(copy, project)?;
        }
        self.files.close()?;
        self.opened.save()?;
        if !self.secrets.is_empty() && !copies.is_empty() {
            self.remove_other_secrets()?;
        }
        held.set_state(State::Tidy).map(drop)
    }

    fn put_away(&self, copy: &Utf8Path, project: &Project) -> io::Result<()> {
        for entry in copy.read_dir_utf8()? {
            let entry = entry?;
            if !LASTING_IN_A_COPY.contains(&entry.file_name()) {
                remove(entry.path().as_ref())?;
            }
        }
        let target = copy.join("target");
        // Only tests write there.
        remove(target.join("tmp").as_ref())?;
        let in_tree = Mirror::put_away(copy)?;
        let written = self.written_in_this_job(in_tree.into_iter().chain(files_under(&target)));
        // What was built from a secret can hold it in a form that no search finds, and cargo must
        // not take a crate with a part missing for a fresh one. So all that is later goes too.
        let is_tainted = |file| lists_an_ignored_file(file, project) || self.holds_a_secret(file);
        let first = written.iter().position(|(_, file)| is_tainted(file));
        let doctests = copy.join(DOCTESTS);
        if first.is_some() || !self.can_doctests_last(&doctests) {
            remove(doctests.as_ref())?;
        }
        let Some(first) = first else { return Ok(()) };
        let (since, file) = &written[first];
        debug!(?file, "cache miss in the next run: the build holds a secret or an ignored file");
        for (date, file) in &written {
            // The compiler's own cache also holds what earlier builds of the job have compiled.
            let is_incremental =
                file.strip_prefix(&target).is_ok_and(|it| it.iter().any(|it| it == "incremental"));
            if date >= since || is_incremental {
                remove(file)?;
            }
        }
        Ok(())
    }

    fn can_doctests_last(&self, folder: &Utf8Path) -> bool {
        let is_marked = files_under(folder).any(|file| file.ends_with(NOT_LASTING));
        // rustdoc does not record the variables that it reads, by which a plain word is found.
        if is_marked || self.secrets.has_plain_words() {
            return false;
        }
        if self.secrets.is_empty() {
            return true;
        }
        let mut written = self.written_in_this_job(files_under(folder));
        // A merged program has a link for each of its doctests.
        written.sort_by_cached_key(|(date, file)| (*date, file.metadata().map(|it| it.len()).ok()));
        written
            .dedup_by(|(_, one), (_, other)| same_file::is_same_file(one, other).unwrap_or(false));
        !written.iter().any(|(_, file)| self.holds_a_secret(file))
    }

    /// Messages are masked before they are stored, so a journal is searched only as a last guard.
    fn remove_other_secrets(&self) -> io::Result<()> {
        let mut parts = Vec::new();
        for entry in self.folder.read_dir_utf8()? {
            let path = entry?.into_path();
            if !is_a_copy(&path) {
                parts.push(path);
            }
        }
        for part in parts {
            let written = self.written_in_this_job(files_under(&part));
            if written.iter().any(|(_, file)| self.holds_a_secret(file)) {
                debug!(%part, "cache miss in the next run: it holds a secret");
                remove(part.as_ref())?;
            }
        }
        Ok(())
    }

    /// With their dates, the oldest first.
    fn written_in_this_job(
        &self,
        files: impl Iterator<Item = PathBuf>,
    ) -> Vec<(SystemTime, PathBuf)> {
        let dated = files.filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file)));
        let mut written = Vec::from_iter(dated.filter(|(date, _)| *date >= self.began));
        written.sort();
        written
    }

    /// A file that cannot be read is taken to hold one.
    fn holds_a_secret(&self, file: &Path) -> bool {
        !self.secrets.is_empty()
            && std::fs::File::open(file).and_then(|file| self.secrets.is_in(file)).unwrap_or(true)
    }
}

/// Whether this is rustc's list of what it has compiled into a crate, and git ignores one of those.
/// rustc writes the list first. Unlike cargo's own lists, it gives each file a line that ends in `:`.
fn lists_an_ignored_file(file: &Path, project: &Project) -> bool {
    if file.extension().is_none_or(|ending| ending != "d") {
        return false;
    }
    let list = std::fs::read_to_string(file).unwrap_or_default().replace("\\ ", " ");
    let root_in_copy = format!("/tree{}/", project.origin);
    list.lines().filter_map(|line| line.strip_suffix(':')).any(|path| {
        let path = path.split_once(&root_in_copy).map_or(path, |(_, within)| within);
        project.is_ignored(&relative(&project.origin, &project.origin.join(path)))
    })
}

pub(super) fn is_a_copy(folder: &Utf8Path) -> bool {
    LASTING_IN_A_COPY.iter().any(|name| folder.join(name).exists())
}

fn files_under(path: &Utf8Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(path).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

/// Makes `folder` exist, with nothing in it.
pub(crate) fn empty(folder: &Utf8Path) -> io::Result<()> {
    remove(folder.as_ref())?;
    fs_err::create_dir_all(folder)
}
