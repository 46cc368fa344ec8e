//! The merge base of the working tree and another revision, read without touching the checkout.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};

use crate::git::{GitError, fields, git};
use crate::paths::relative;
use crate::{Mirror, MirrorError, Project, ProjectError};

pub struct Revision {
    /// Each file that differs in the working tree, by its name in the project, with what it held
    /// at the merge base; `None` for a new file.
    pub changed: BTreeMap<Utf8PathBuf, Option<Vec<u8>>>,
}

/// The project as it was, in a temp folder that lasts as long as this does.
pub struct Checkout {
    pub project: Project,
    _folder: tempfile::TempDir,
}

impl Revision {
    pub fn merge_base(root: &Utf8Path, named: &str) -> Result<Self, GitError> {
        let top = Utf8PathBuf::from(line(root, &["rev-parse", "--show-toplevel"])?);
        let base = common_commit(&top, named)?;
        // `git diff` would refresh the index. This also lists files that were only touched.
        let differing = fields(&git(
            &top,
            &["diff-index", "--name-only", "--no-renames", "--ignore-submodules", "-z", &base],
        )?);
        let untracked = fields(&git(&top, &["ls-files", "--others", "--exclude-standard", "-z"])?);
        let mut changed = BTreeMap::new();
        for name in BTreeSet::from_iter(differing.into_iter().chain(untracked)) {
            let path = top.join(&name);
            let before = git(&top, &["cat-file", "--filters", &format!("{base}:{name}")]).ok();
            if before != std::fs::read(&path).ok() && !path.is_symlink() {
                changed.insert(relative(root, &path), before);
            }
        }
        Ok(Self { changed })
    }

    /// A copy of the working tree with the changes undone, so that ignored fixtures are there too.
    pub fn check_out(&self, now: &Project) -> Result<Checkout, ProjectError> {
        let folder =
            tempfile::Builder::new().prefix("redden-base-").tempdir().map_err(MirrorError::Io)?;
        let place = Utf8PathBuf::from(folder.path().to_string_lossy().into_owned());
        let mirror = Mirror::open(now, &place, &BTreeSet::new())?;
        for (file, before) in self.changed.iter().filter(|(file, _)| !file.starts_with("..")) {
            match before {
                Some(bytes) => _ = mirror.write(file, bytes)?,
                // Writing first shows that no link on the way leads out of the copy.
                None => {
                    mirror.write(file, "")?;
                    crate::remove(mirror.root().join(file).as_ref()).map_err(MirrorError::from)?;
                }
            }
        }
        let mut project = now.reopen(mirror.root())?;
        project.origin.clone_from(&now.origin);
        Ok(Checkout { project, _folder: folder })
    }
}

fn line(folder: &Utf8Path, arguments: &[&str]) -> Result<String, GitError> {
    git(folder, arguments).map(|out| String::from_utf8_lossy(&out).trim_end().to_owned())
}

fn common_commit(top: &Utf8Path, named: &str) -> Result<String, GitError> {
    let is_shallow = line(top, &["rev-parse", "--is-shallow-repository"])? == "true";
    let peeled = format!("{named}^{{commit}}");
    let commit =
        line(top, &["rev-parse", "--verify", "--end-of-options", &peeled]).map_err(|_| {
            let branch = named.strip_prefix("origin/").unwrap_or(named);
            let deepen = if is_shallow { " --unshallow" } else { "" };
            GitError::Revision(format!(
                "git knows no revision `{named}`\nIf it is a branch of the remote, run \
                 `git fetch{deepen} origin {branch}:refs/remotes/origin/{branch}`, \
                 and pass `--base origin/{branch}`."
            ))
        })?;
    line(top, &["merge-base", &commit, "HEAD"]).map_err(|_| {
        GitError::Revision(match is_shallow {
            true => format!(
                "this clone is too shallow to hold the merge base with `{named}`\n\
                 Run `git fetch --unshallow`."
            ),
            false => format!(
                "`{named}` and HEAD have no commit in common\n\
                 Name the branch that this one was started from."
            ),
        })
    })
}
