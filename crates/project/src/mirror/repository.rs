//! A copy's own `.git`, so that no git command of a build or a test reaches the user's.

use std::io;
use std::path::{Path, PathBuf};

use super::plan::{Entry, Plan};

impl Plan<'_> {
    /// Copies the nearest `.git`. In a linked worktree or a submodule that is a file which names
    /// the real one, and the copy must not.
    pub(super) fn add_repository(&mut self, origin: &Path) -> io::Result<()> {
        let mut candidates = origin.ancestors().map(|folder| folder.join(".git"));
        let Some(found) = candidates.find(|git| git.exists()) else { return Ok(()) };
        let to = self.under_top(&found);
        if matches!(self.entries.get(&to), Some(Entry::Link(_))) {
            return Ok(());
        }
        let own = named_in(&found).unwrap_or(found);
        if !own.is_dir() {
            return Ok(());
        }
        let common = named_in(&own.join("commondir")).unwrap_or(own.clone());
        self.add_git_folder(&common, &to)?;
        if own != common {
            self.add_contents(&own, &to)?;
        }
        Ok(())
    }

    /// The copy borrows its objects from the original.
    fn add_git_folder(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        self.add_contents(from, to)?;
        let borrowed = Entry::Text(format!("{}/objects\n", from.display()), None);
        self.entries.insert(to.join("objects/info/alternates"), borrowed);
        for folder in ["objects/info", "objects/pack", "objects"] {
            self.entries.insert(to.join(folder), Entry::Folder);
        }
        self.entries.insert(to.to_owned(), Entry::Folder);
        Ok(())
    }

    fn add_contents(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        for child in fs_err::read_dir(from)? {
            let child = child?;
            let copy = to.join(child.file_name());
            match child.file_name().to_str() {
                Some("objects" | "worktrees" | "index.lock" | "commondir" | "gitdir") => {}
                // Its files are named by their content, so git only ever adds to them.
                Some("lfs") => _ = self.entries.insert(copy, Entry::Link(child.path())),
                Some("modules") => self.add_submodules(&child.path(), &copy)?,
                Some("config" | "config.worktree") => {
                    let bytes = fs_err::read(child.path())?;
                    let text = without_work_tree(&String::from_utf8_lossy(&bytes));
                    let mode = child.metadata()?.permissions();
                    self.entries.insert(copy, Entry::Text(text, Some(mode)));
                }
                _ => self.add(&child.path(), copy)?,
            }
        }
        Ok(())
    }

    /// A submodule's name may have slashes, so its folder can be at any depth.
    fn add_submodules(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        if from.join("HEAD").is_file() {
            return self.add_git_folder(from, to);
        }
        for child in from.read_dir().into_iter().flatten() {
            let name = child?.file_name();
            self.add_submodules(&from.join(&name), &to.join(name))?;
        }
        self.entries.insert(to.to_owned(), Entry::Folder);
        Ok(())
    }
}

/// The folder that a file such as `commondir` names.
fn named_in(file: &Path) -> Option<PathBuf> {
    let text = std::fs::read_to_string(file).ok()?;
    file.parent()?.join(text.trim_start_matches("gitdir:").trim()).canonicalize().ok()
}

/// Git then takes the folder in which it has found `.git` for the work tree.
fn without_work_tree(config: &str) -> String {
    let is_kept =
        |line: &&str| !matches!(line.split('=').next().map(str::trim), Some("worktree" | "bare"));
    config.split_inclusive('\n').filter(is_kept).collect()
}
