//! The files that belong to this machine and not to the project's history. They are where people
//! keep their secrets, so none is left in the cache or printed in a report.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};

use crate::git::{fields, git};
use crate::{Project, Secrets, secrets};

/// What is found out about a project's folder when it is first needed. All revisions share it.
#[derive(Debug, Clone, Default)]
pub struct Confidential {
    files: Arc<OnceLock<LocalFiles>>,
    secrets: Arc<OnceLock<Secrets>>,
}

#[derive(Debug)]
struct LocalFiles {
    /// The absolute paths of the files that git tracks. With no repository, of those it would.
    tracked: HashSet<PathBuf>,
    /// The files and folders that a repository ignores, from the project's root.
    ignored: BTreeSet<Utf8PathBuf>,
}

impl Project {
    /// Whether git ignores this file. Only a repository can say so: a published crate may hold
    /// files that its `.gitignore` names.
    pub fn is_ignored(&self, file: &Utf8Path) -> bool {
        let ignored = &self.local_files().ignored;
        file.ancestors().any(|name| ignored.contains(name))
    }

    /// Whether git does not track the file at this absolute path of the user's own tree.
    pub(crate) fn is_local(&self, path: &Path) -> bool {
        !self.local_files().tracked.contains(path)
    }

    /// The values in the environment, in git's settings and in local files that look secret.
    pub fn secrets(&self) -> &Secrets {
        self.confidential.secrets.get_or_init(|| secrets::of_project(self))
    }

    fn local_files(&self) -> &LocalFiles {
        self.confidential.files.get_or_init(|| {
            LocalFiles::in_repository(&self.origin)
                .unwrap_or_else(|| LocalFiles::by_ignore_rules(&self.origin))
        })
    }
}

impl LocalFiles {
    /// `None` if no repository has taken the project in, as in a folder that an outer one ignores.
    fn in_repository(root: &Utf8Path) -> Option<Self> {
        let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
        let names = fields(&git(top, &["ls-files", "-z", "--recurse-submodules"]).ok()?);
        let tracked = HashSet::from_iter(names.iter().map(|name| top.as_std_path().join(name)));
        if top != root && !tracked.iter().any(|path| path.starts_with(root)) {
            return None;
        }
        let arguments =
            ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let ignored = fields(&git(root, &arguments).ok()?);
        Some(Self { tracked, ignored: ignored.into_iter().map(Utf8PathBuf::from).collect() })
    }

    fn by_ignore_rules(root: &Utf8Path) -> Self {
        let mut walk = ignore::WalkBuilder::new(root);
        walk.hidden(false).ignore(false).parents(false).require_git(false);
        walk.filter_entry(|entry| {
            let path = entry.path();
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            if is_folder {
                !(path.ends_with(".git") || crate::mirror::is_output(path))
            } else {
                !secrets::is_named_for_secrets(path)
            }
        });
        let tracked = walk.build().flatten().map(ignore::DirEntry::into_path).collect();
        Self { tracked, ignored: BTreeSet::new() }
    }
}
