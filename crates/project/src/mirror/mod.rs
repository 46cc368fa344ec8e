//! A private copy of a project, kept from run to run so that builds stay warm.

mod disk;
mod editable;
mod file_store;
mod installs;
mod outside;
mod overlay;
mod own_logs;
mod packages;
mod plan;
mod planned;
mod relocation;
mod repository;
mod sighting;
mod snapshot;
mod sync;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};

pub use self::disk::{make_private_folder, remove, size_of};
pub use self::file_store::FileStore;
pub use self::outside::stamp;
pub use self::overlay::{is_virtual_environment, lay_overlay};
pub use self::packages::{content_of_packages, is_in_packages};
pub(crate) use self::plan::{is_installed, is_output};
pub use self::planned::{DataFile, PlannedCopy};
pub use self::relocation::Relocation;
pub use self::sighting::{Look, Sighting};
use self::snapshot::Snapshot;
use self::sync::Index;
use crate::paths::normal;

/// The text of a `CACHEDIR.TAG`, which keeps a folder out of backups and out of a [`Mirror`].
pub const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

/// The project as its tests see it. The caller sees to it that one process uses a copy at a time.
pub struct Mirror {
    folder: Utf8PathBuf,
    root: Utf8PathBuf,
    index: Index,
    data_digests: BTreeMap<String, String>,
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
    fn new(
        folder: Utf8PathBuf,
        root: Utf8PathBuf,
        index: Index,
        placed: BTreeSet<PathBuf>,
        data_digests: BTreeMap<String, String>,
    ) -> Result<Self, MirrorError> {
        let state = State { snapshot: Snapshot::take(folder.as_ref(), &index)?, placed };
        Ok(Self { folder, root, index, data_digests, state: Mutex::new(state) })
    }

    /// Ends a job's use of the copy that was planned in `folder`: its local files are removed, and
    /// so is all that tests have left. Gives the files that stay and are no plain copies.
    pub fn put_away(folder: &Utf8Path) -> io::Result<Vec<PathBuf>> {
        let top = folder.canonicalize_utf8()?.join("tree");
        Index::load(&index_file(&top)).put_away(top.as_ref())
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

    /// As [`PlannedCopy::data_digests`].
    pub fn data_digests(&self) -> &BTreeMap<String, String> {
        &self.data_digests
    }

    /// Gives a file this text, and says whether that changed it. [`Self::restore`] keeps the text.
    pub fn write(
        &self,
        relative: impl AsRef<Utf8Path>,
        text: impl AsRef<[u8]>,
    ) -> Result<bool, MirrorError> {
        self.put(self.real_path(relative.as_ref())?, text.as_ref(), None)
    }

    /// As [`Self::write`], for a file that is there, and whose new text must not set off a tool like make.
    pub fn write_with_its_date(&self, relative: &Utf8Path, text: &str) -> Result<(), MirrorError> {
        let path = self.real_path(relative)?;
        let date = fs_err::metadata(&path)?.modified()?;
        self.put(path, text.as_bytes(), Some(date)).map(drop)
    }

    fn put(
        &self,
        path: PathBuf,
        bytes: &[u8],
        date: Option<SystemTime>,
    ) -> Result<bool, MirrorError> {
        let mut state = self.state();
        let changes = !std::fs::read(&path).is_ok_and(|present| present == bytes);
        if changes {
            let mode = path.metadata().map(|file| file.permissions()).ok();
            path.parent().map_or(Ok(()), fs_err::create_dir_all)?;
            disk::make_file(&path, bytes, mode)?;
            date.map_or(Ok(()), |date| disk::set_modified(&path, date))?;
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
