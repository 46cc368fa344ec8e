//! Questions to the `git` program. None of them writes to the repository or its index.

use std::process::{Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("{0}")]
    Revision(String),
    #[error("cannot start git: {0}\nInstall git, and put it on the PATH.")]
    NoGit(std::io::Error),
    #[error("`git {command}` failed in {folder}: {message}")]
    Failed { command: String, folder: Utf8PathBuf, message: String },
}

/// What git sets for a hook. Each ties a command to one repository, wherever that command runs.
pub const GIT_VARIABLES: [&str; 6] = [
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
];

/// In the repository that the user has started redden in.
pub(crate) fn git(folder: &Utf8Path, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
    // With `GIT_DIR` alone, git takes any folder that it runs in for the top.
    let kept: &[_] = match std::env::var_os("GIT_WORK_TREE") {
        Some(_) => &["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"],
        None => &["GIT_INDEX_FILE"],
    };
    run(folder, arguments, kept)
}

pub(crate) fn git_in_submodule(folder: &Utf8Path, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
    run(folder, arguments, &[])
}

fn run(folder: &Utf8Path, arguments: &[&str], kept: &[&str]) -> Result<Vec<u8>, GitError> {
    let mut command = Command::new("git");
    for name in GIT_VARIABLES {
        if kept.contains(&name)
            && let Some(path) = std::env::var_os(name)
        {
            command.env(name, std::path::absolute(path).map_err(GitError::NoGit)?);
        } else {
            command.env_remove(name);
        }
    }
    let output = command
        .args(["--no-optional-locks", "--literal-pathspecs"])
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .map_err(GitError::NoGit)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(GitError::Failed {
        command: arguments.join(" "),
        folder: folder.to_owned(),
        message: String::from_utf8_lossy(&output.stderr).trim().to_owned(),
    })
}

/// The fields of output that `-z` has shaped.
pub(crate) fn fields(output: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(output).split_terminator('\0').map(str::to_owned).collect()
}

/// The files that git tracks under `folder`, relative to it.
pub(crate) fn tracked(folder: &Utf8Path) -> Result<Vec<String>, GitError> {
    Ok(fields(&git(folder, &["ls-files", "-z"])?))
}
