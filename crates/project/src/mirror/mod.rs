//! A private copy of a project, kept from run to run so that builds stay warm.

mod disk;
mod outside;
mod own_logs;
mod plan;
mod snapshot;
mod sync;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};

pub use self::disk::remove;
pub use self::outside::stamp;
use self::plan::{Entry, Plan};
pub(crate) use self::plan::{is_installed, is_output};
use self::snapshot::Snapshot;
use self::sync::Index;
use crate::Project;
use crate::paths::{normal, way};

/// The text of a `CACHEDIR.TAG`, which keeps a folder out of backups and out of a [`Mirror`].
pub const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

/// The project as its tests see it. The caller sees to it that one process uses a copy at a time.
pub struct Mirror {
    folder: Utf8PathBuf,
    root: Utf8PathBuf,
    index: Index,
    data_digests: BTreeMap<String, String>,
    data_digest: String,
    state: Mutex<State>,
}

struct State {
    snapshot: Snapshot,
    /// What redden has put there; the rest of a snapshot is a build's doing.
    placed: BTreeSet<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum MirrorError {
    #[error(
        "cannot keep a copy of the project: {0}\n\
         Check that the cache folder is writable and that its disk has room, and run again."
    )]
    Io(#[from] io::Error),
    #[error("{0} leads out of the project's copy, so it cannot be edited\nLeave it out with -e.")]
    Outside(Utf8PathBuf),
}

impl Mirror {
    /// Brings the copy in `folder` up to date, touching only what differs.
    ///
    /// The files named in `keep` are left as they are if they exist, for the caller to overlay.
    pub fn open(
        project: &Project,
        folder: &Utf8Path,
        keep: &BTreeSet<Utf8PathBuf>,
    ) -> Result<Self, MirrorError> {
        fs_err::create_dir_all(folder)?;
        let folder = folder.canonicalize_utf8()?.join("tree");
        let plan = Plan::new(project, folder.as_ref())?;
        let keep = keep.iter().map(|name| plan.source_in_copy(name.as_ref())).collect();
        let mut index = Index::load(&index_file(&folder));
        index.sync(&plan.entries, &keep)?;
        index.logs = own_logs::find(&plan.entries, &index.logs);
        index.save(&index_file(&folder))?;
        let (root, data_digests) = (plan.root(), data_digests(project, &plan, &index));
        let data_digest = blake3::hash(format!("{data_digests:?}").as_bytes()).to_string();
        let state = State {
            snapshot: Snapshot::take(folder.as_ref(), &index)?,
            placed: plan.entries.into_keys().chain(keep).collect(),
        };
        Ok(Self {
            root: root.try_into().map_err(camino::FromPathBufError::into_io_error)?,
            folder,
            index,
            data_digests,
            data_digest,
            state: Mutex::new(state),
        })
    }

    /// The workspace's root in the copy.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// All that tests may write to. It holds [`Self::root`].
    pub fn folder(&self) -> &Utf8Path {
        &self.folder
    }

    /// Every real folder of the copy, as of the last snapshot.
    pub fn folders(&self) -> Vec<Utf8PathBuf> {
        self.state().snapshot.folders().filter_map(|path| path.clone().try_into().ok()).collect()
    }

    /// A hash of all that the tests can see, other than the project's parsed sources.
    pub fn data_digest(&self) -> &str {
        &self.data_digest
    }

    /// The parts of [`Self::data_digest`], each under a name for the user.
    pub fn data_digests(&self) -> &BTreeMap<String, String> {
        &self.data_digests
    }

    /// Gives a file this text, and says whether that changed it. [`Self::restore`] keeps the text.
    pub fn write(
        &self,
        relative: impl AsRef<Utf8Path>,
        text: impl AsRef<[u8]>,
    ) -> Result<bool, MirrorError> {
        let (path, bytes) = (self.real_path(relative.as_ref())?, text.as_ref());
        let mut state = self.state();
        let changes = !std::fs::read(&path).is_ok_and(|present| present == bytes);
        if changes {
            let mode = path.metadata().map(|file| file.permissions()).ok();
            path.parent().map_or(Ok(()), fs_err::create_dir_all)?;
            disk::make_file(&path, bytes, mode)?;
        }
        state.snapshot.accept(&path, bytes)?;
        state.placed.insert(path);
        Ok(changes)
    }

    /// Follows the links on the way to a file, which must all stay inside the copy.
    fn real_path(&self, relative: &Utf8Path) -> Result<PathBuf, MirrorError> {
        let path = normal(self.root.join(relative).as_ref());
        let real = path.ancestors().find_map(|known| {
            let rest = path.strip_prefix(known).ok()?;
            Some(known.canonicalize().ok()?.iter().chain(rest).collect::<PathBuf>())
        });
        let inside = real.filter(|real| real.starts_with(&self.folder));
        inside.ok_or_else(|| MirrorError::Outside(relative.to_owned()))
    }

    /// Makes the present state the one to restore. Call it after a build and before any test:
    /// the files that the build has made are kept for later runs too.
    pub fn snapshot(&mut self) -> Result<(), MirrorError> {
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        state.snapshot = Snapshot::take(self.folder.as_ref(), &self.index)?;
        let own = state.snapshot.own_files().filter(|(path, _)| !state.placed.contains(*path));
        let made = own.map(|(path, stamp)| (path.clone(), stamp)).collect();
        if self.index.made != made {
            self.index.made = made;
            self.index.save(&index_file(&self.folder))?;
        }
        Ok(())
    }

    /// Makes the links that lead out of the copy anew, so that [`Self::followed_links`] starts afresh.
    pub fn renew_links(&self) -> Result<(), MirrorError> {
        Ok(self.state().snapshot.renew_links(self.folder.as_ref())?)
    }

    /// Where the links lead that were followed since they were renewed. A file system that keeps no
    /// times of access shows none.
    pub fn followed_links(&self) -> Vec<Utf8PathBuf> {
        let targets = self.state().snapshot.followed_links(self.folder.as_ref());
        targets.into_iter().filter_map(|target| target.try_into().ok()).collect()
    }

    /// Undoes all that has happened since the last snapshot, dates included, and says whether
    /// anything had. A file that was made and deleted again counts.
    pub fn restore(&self) -> Result<bool, MirrorError> {
        Ok(self.state().snapshot.restore()?)
    }

    /// Whether [`Self::restore`] would have anything to undo.
    pub fn is_changed(&self) -> bool {
        self.state().snapshot.is_changed()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Beside the copy, where no test can write.
fn index_file(folder: &Utf8Path) -> PathBuf {
    folder.with_file_name("tree.json").into()
}

fn data_digests(project: &Project, plan: &Plan<'_>, index: &Index) -> BTreeMap<String, String> {
    let (root, mut digests) = (plan.root(), BTreeMap::new());
    let parsed = project.sources.iter().filter(|(_, source)| source.role != crate::Role::Unparsed);
    let sources: BTreeSet<_> = parsed.map(|(name, _)| plan.source_in_copy(name.as_ref())).collect();
    for (path, entry) in &plan.entries {
        let name = way(&root, path);
        if sources.contains(path)
            || index.logs.contains(path)
            || name.iter().any(|part| part == ".git" || part == "node_modules")
            || name == Path::new("redden-accepted.toml")
        {
            continue;
        }
        let content = match entry {
            Entry::File(from, found) => {
                let hash = index.copies.get(path).map(|copied| copied.hash.clone());
                format!("{:?} {:?}", hash.or_else(|| disk::hash(from).ok()), found.permissions())
            }
            Entry::Text(text, _) => text.clone(),
            Entry::Link(target) if path.starts_with(&root) => format!("{target:?}"),
            Entry::Link(_) | Entry::Folder => continue,
        };
        digests.insert(format!("{name:?}"), blake3::hash(content.as_bytes()).to_string());
    }
    let mut hasher = blake3::Hasher::new();
    outside::digest(project, &plan.outside, &mut hasher);
    digests.insert("a file outside the project".into(), hasher.finalize().to_string());
    digests
}
