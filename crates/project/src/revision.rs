//! The merge base of the working tree and another revision, read without touching the checkout.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};

use crate::git::{GitError, fields, git, git_in_submodule};
use crate::paths::relative;
use crate::secrets::is_code;
use crate::suites::is_test_file;
use crate::{FileStore, MirrorError, PlannedCopy, Project, ProjectError, TempFolder};

pub struct Revision {
    /// Each file that differs in the working tree, by its name in the project, with what it held
    /// at the merge base; `None` for a new file.
    pub changed: BTreeMap<Utf8PathBuf, Option<Vec<u8>>>,
}

/// The project as it was, in a temp folder that must last for as long as it is used.
pub struct Checkout {
    pub project: Project,
    pub folder: TempFolder,
}

impl Revision {
    pub fn merge_base(root: &Utf8Path, named: &str) -> Result<Self, GitError> {
        Self::between(root, |top| common_commit(top, named), Tree::Working)
    }

    /// As [`Self::merge_base`], with the index in place of the working tree. Before the first
    /// commit, all of it is new.
    pub fn merge_base_of_index(root: &Utf8Path, named: &str) -> Result<Self, GitError> {
        let base = |top: &Utf8Path| match git(top, &["rev-parse", "--verify", "HEAD"]) {
            Ok(_) => common_commit(top, named),
            Err(_) => empty_tree(git, top),
        };
        Self::between(root, base, Tree::Index)
    }

    /// The index, as a revision that the working tree differs from.
    pub fn index(root: &Utf8Path) -> Result<Self, GitError> {
        Self::between(root, |_| Ok(String::new()), Tree::Working)
    }

    fn between(
        root: &Utf8Path,
        base: impl FnOnce(&Utf8Path) -> Result<String, GitError>,
        now: Tree,
    ) -> Result<Self, GitError> {
        let top = Utf8PathBuf::from(line(git, root, &["rev-parse", "--show-toplevel"])?);
        let changed = differences(git, &top, &base(&top)?, now)?.into_iter();
        Ok(Self {
            changed: changed.map(|(path, before)| (relative(root, &path), before)).collect(),
        })
    }

    /// A copy of the working tree with the changes undone, so that ignored fixtures are there too.
    pub fn check_out(&self, now: &Project) -> Result<Checkout, ProjectError> {
        let folder = TempFolder::new().map_err(MirrorError::Io)?;
        let store = FileStore::open(folder.path());
        let mut now = now.clone();
        let outside = self.changed.keys().filter(|file| file.starts_with(".."));
        now.own_neighbours.extend(outside.cloned());
        let mirror =
            PlannedCopy::new(&now, folder.path(), &BTreeSet::new(), &store)?.make(&store)?;
        for (file, before) in &self.changed {
            match before {
                Some(bytes) => _ = mirror.write(file, bytes)?,
                // Writing first shows that no link on the way leads out of the copy.
                None => {
                    mirror.write(file, "")?;
                    crate::remove(mirror.root().join(file).as_ref()).map_err(MirrorError::from)?;
                }
            }
        }
        Ok(Checkout { project: now.reopen(mirror.root())?, folder })
    }
}

type Git = fn(&Utf8Path, &[&str]) -> Result<Vec<u8>, GitError>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tree {
    Working,
    Index,
}

/// The files of a repository and its submodules that differ from `base`, with what they held there.
/// An empty `base` is the index, as it is to git in `:name`.
fn differences(
    git: Git,
    top: &Utf8Path,
    base: &str,
    now: Tree,
) -> Result<BTreeMap<Utf8PathBuf, Option<Vec<u8>>>, GitError> {
    // `git diff` would refresh the index. These also list files that were only touched.
    let command: &[_] = match (base, now) {
        ("", _) => &["diff-files"],
        (_, Tree::Working) => &["diff-index", base],
        (_, Tree::Index) => &["diff-index", "--cached", base],
    };
    let flags = ["--name-only", "--no-renames", "--ignore-submodules", "-z"];
    let mut names = fields(&git(top, &[&command[..1], &flags, &command[1..]].concat())?);
    if now == Tree::Working {
        names.extend(fields(&git(top, &["ls-files", "--others", "--exclude-standard", "-z"])?));
        names.extend(hidden_from_git(git, top)?);
    }
    if base.is_empty() {
        names.extend(ignored_tests(git, top)?);
    }
    let stored = |tree: &str, name: &str| {
        let tree = if tree.is_empty() { ":0" } else { tree };
        git(top, &["cat-file", "--filters", &format!("{tree}:{name}")]).ok()
    };
    let mut changed = BTreeMap::new();
    for name in BTreeSet::from_iter(names) {
        let path = top.join(&name);
        let before = stored(base, &name);
        let after = if now == Tree::Index { stored("", &name) } else { std::fs::read(&path).ok() };
        if before != after && !path.is_symlink() {
            changed.insert(path, before);
        }
    }
    for entry in fields(&git(top, &["ls-files", "--stage", "-z"])?) {
        let Some((_, name)) = entry.strip_prefix("160000 ").and_then(|it| it.split_once('\t'))
        else {
            continue;
        };
        let folder = top.join(name);
        if !folder.join(".git").exists() {
            continue;
        }
        let commit = line(git, top, &["rev-parse", "--verify", &format!("{base}:{name}")])
            .or_else(|_| empty_tree(git_in_submodule, &folder))?;
        git_in_submodule(&folder, &["rev-parse", "--verify", &format!("{commit}^{{tree}}")])
            .map_err(|_| {
                GitError::Revision(format!(
                    "the submodule {name} lacks {commit}, which it was at on the base\n\
                 Run `git -C {name} fetch --unshallow`."
                ))
            })?;
        changed.extend(differences(git_in_submodule, &folder, &commit, now)?);
    }
    Ok(changed)
}

/// The files that git is told not to look at, as by `--skip-worktree`. Those that a sparse checkout
/// leaves out are no change.
fn hidden_from_git(git: Git, top: &Utf8Path) -> Result<Vec<String>, GitError> {
    let listed = fields(&git(top, &["ls-files", "-v", "-z"])?);
    let tagged = listed.iter().filter_map(|entry| entry.split_once(' '));
    let hidden = tagged.filter(|&(tag, name)| tag != "H" && top.join(name).is_file());
    Ok(hidden.map(|(_, name)| name.to_owned()).collect())
}

/// Other ignored files stay in a checkout, as fixtures. A test would pin what the commit does not.
fn ignored_tests(git: Git, top: &Utf8Path) -> Result<Vec<String>, GitError> {
    let listing = ["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"];
    let mut names = fields(&git(top, &listing)?);
    names.retain(|name| is_code(name.as_ref()) && is_test_file(name.as_str().into()));
    Ok(names)
}

fn empty_tree(git: Git, top: &Utf8Path) -> Result<String, GitError> {
    line(git, top, &["hash-object", "-t", "tree", "--stdin"])
}

/// `None` outside a repository, and before its first commit.
pub fn head_commit(folder: &Utf8Path) -> Option<String> {
    line(git, folder, &["rev-parse", "--verify", "HEAD"]).ok()
}

fn line(git: Git, folder: &Utf8Path, arguments: &[&str]) -> Result<String, GitError> {
    git(folder, arguments).map(|out| String::from_utf8_lossy(&out).trim_end().to_owned())
}

fn common_commit(top: &Utf8Path, named: &str) -> Result<String, GitError> {
    let is_shallow = line(git, top, &["rev-parse", "--is-shallow-repository"])? == "true";
    let peeled = format!("{named}^{{commit}}");
    let commit =
        line(git, top, &["rev-parse", "--verify", "--end-of-options", &peeled]).map_err(|_| {
            let branch = named.strip_prefix("origin/").unwrap_or(named);
            let deepen = if is_shallow { " --unshallow" } else { "" };
            GitError::Revision(format!(
                "git knows no revision `{named}`\nIf it is a branch of the remote, run \
                 `git fetch{deepen} origin {branch}:refs/remotes/origin/{branch}`, \
                 and pass `--base origin/{branch}`."
            ))
        })?;
    line(git, top, &["merge-base", &commit, "HEAD"]).map_err(|_| {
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
