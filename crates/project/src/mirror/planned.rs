//! A copy before it is made. Its digests may show that no copy is needed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};

use super::plan::{Entry, Plan};
use super::sync::{Index, Wanted, name_in_store};
use super::{FileStore, Mirror, MirrorError, index_file, outside, own_logs};
use crate::paths::way;
use crate::{Project, Role};

pub struct PlannedCopy {
    folder: Utf8PathBuf,
    root: Utf8PathBuf,
    wanted: Wanted,
    index: Index,
    data_digests: BTreeMap<String, String>,
    installed: BTreeSet<PathBuf>,
}

pub struct DataFile {
    pub name: String,
    /// From the project's root.
    pub path: Utf8PathBuf,
    pub digest: String,
    pub in_copy: Utf8PathBuf,
}

impl PlannedCopy {
    /// Plans the copy in `folder`. The files named in `keep` will be left as they are if they
    /// exist, for the caller to overlay.
    pub fn new(
        project: &Project,
        folder: &Utf8Path,
        keep: &BTreeSet<Utf8PathBuf>,
        store: &FileStore,
    ) -> Result<Self, MirrorError> {
        fs_err::create_dir_all(folder)?;
        let folder = folder.canonicalize_utf8()?.join("tree");
        let plan = Plan::new(project, folder.as_ref())?;
        let mut index = Index::load(&index_file(&folder));
        let logs = own_logs::find(&plan.entries, &index.logs);
        if logs != index.logs {
            index.logs = logs;
            index.save(&index_file(&folder))?;
        }
        let data_digests = data_digests(project, &plan, folder.as_ref(), &index, store);
        let root = plan.root().try_into().map_err(camino::FromPathBufError::into_io_error)?;
        let wanted = Wanted {
            top: folder.clone().into(),
            keep: keep.iter().map(|name| plan.source_in_copy(name.as_ref())).collect(),
            local: plan.local_files(),
            entries: plan.entries,
        };
        let installed = plan.installed;
        Ok(Self { folder, root, wanted, index, data_digests, installed })
    }

    /// The folder that holds the copy, and what is kept beside it.
    pub fn place(&self) -> &Utf8Path {
        self.folder.parent().expect("the copy is a folder inside its place")
    }

    /// Hashes of all that the tests can see, other than the project's parsed sources, each under
    /// a name for the user.
    pub fn data_digests(&self) -> &BTreeMap<String, String> {
        &self.data_digests
    }

    /// Those of the [`Self::data_digests`] that are plain copies of files.
    pub fn data_files(&self) -> Vec<DataFile> {
        let mut files = Vec::new();
        for (path, entry) in &self.wanted.entries {
            let within = way(self.root.as_ref(), path);
            let name = format!("{within:?}");
            if let Entry::File(..) = entry
                && let Some(digest) = self.data_digests.get(&name)
                && let Ok(in_copy) = path.clone().try_into()
                && let Ok(path) = within.try_into()
            {
                files.push(DataFile { name, path, digest: digest.clone(), in_copy });
            }
        }
        files
    }

    /// The user's virtual environments and `node_modules` folders that the copy leads to.
    pub fn installed(&self) -> impl Iterator<Item = &Utf8Path> {
        self.installed.iter().filter_map(|path| Utf8Path::from_path(path))
    }

    /// Brings the copy up to date, touching only what differs.
    pub fn make(mut self, store: &FileStore) -> Result<Mirror, MirrorError> {
        self.index.sync(&self.wanted, store)?;
        self.index.save(&index_file(&self.folder))?;
        let placed = self.wanted.entries.into_keys().chain(self.wanted.keep).collect();
        Mirror::new(self.folder, self.root, self.index, placed, self.data_digests)
    }
}

fn data_digests(
    project: &Project,
    plan: &Plan<'_>,
    top: &Path,
    index: &Index,
    store: &FileStore,
) -> BTreeMap<String, String> {
    let root = plan.root();
    let parsed = project.sources.iter().filter(|(_, source)| source.role != Role::Unparsed);
    let sources: BTreeSet<PathBuf> =
        parsed.map(|(name, _)| plan.source_in_copy(name.as_ref())).collect();
    let is_empty = |folder: &PathBuf| {
        let next = plan.entries.range(folder.clone()..).nth(1);
        next.is_none_or(|(path, _)| !path.starts_with(folder))
    };
    let mut digests = BTreeMap::new();
    for (path, entry) in &plan.entries {
        let name = way(&root, path);
        // Asked of every file, so that the store remembers them all, even if no copy is made.
        let known = match entry {
            Entry::File(from, found) => store.examine(&name_in_store(top, path), from, found),
            _ => None,
        };
        if sources.contains(path)
            || index.logs.contains(path)
            || name.iter().any(|part| part == ".git" || part == "node_modules")
            || name == Path::new("redden-accepted.toml")
        {
            continue;
        }
        let content = match entry {
            Entry::File(_, found) => {
                format!("{:?} {:?}", known.map(|it| it.hash), found.permissions())
            }
            Entry::Text(text, _) => text.clone(),
            Entry::Link(target) if path.starts_with(&root) => format!("{target:?}"),
            // No file stands for an empty folder, which a listing shows all the same.
            Entry::Folder
                if path.starts_with(&root) && name != Path::new("target") && is_empty(path) =>
            {
                String::new()
            }
            Entry::Link(_) | Entry::Folder => continue,
        };
        digests.insert(format!("{name:?}"), blake3::hash(content.as_bytes()).to_string());
    }
    let mut hasher = blake3::Hasher::new();
    outside::digest(project, &plan.outside, &mut hasher);
    digests.insert("a file outside the project".into(), hasher.finalize().to_string());
    digests
}
