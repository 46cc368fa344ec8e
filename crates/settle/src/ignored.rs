//! Says which files git ignores, whether or not the project has a repository yet.

use std::collections::BTreeSet;
use std::path::PathBuf;

use camino::{Utf8Path, Utf8PathBuf};

/// Those of `files` that another checkout of `folder` would have too. Both are real, absolute paths.
pub(crate) fn not_ignored(
    folder: &Utf8Path,
    files: &BTreeSet<Utf8PathBuf>,
) -> BTreeSet<Utf8PathBuf> {
    let on_the_way: BTreeSet<PathBuf> = files
        .iter()
        .flat_map(|file| file.ancestors())
        .chain(folder.ancestors())
        .map(Into::into)
        .collect();
    // In a repository, the rules above the folder count too, and files beside it are shared as well.
    // But a project in an ignored folder, such as `target`, is no part of that repository.
    let repository = folder.ancestors().find(|it| it.join(".git").exists());
    let mut found = repository.map(|top| walk(top, on_the_way.clone())).unwrap_or_default();
    if !found.contains(folder) {
        found = walk(folder, on_the_way);
    }
    found.retain(|file| files.contains(file) && !file.iter().any(|part| part == ".git"));
    found
}

/// The paths beneath `top` that are `wanted` and not ignored.
fn walk(top: &Utf8Path, wanted: BTreeSet<PathBuf>) -> BTreeSet<Utf8PathBuf> {
    let walk = ignore::WalkBuilder::new(top)
        .hidden(false)
        .ignore(false)
        .parents(false)
        .require_git(false)
        .filter_entry(move |entry| wanted.contains(entry.path()))
        .build();
    walk.flatten().filter_map(|entry| Utf8PathBuf::try_from(entry.into_path()).ok()).collect()
}
