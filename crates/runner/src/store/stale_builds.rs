//! Removes the builds that rest on a changed file of which cargo knows nothing.

use std::collections::BTreeSet;
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::remove;
use walkdir::WalkDir;

/// As in `target/TRIPLE/debug/.fingerprint/PACKAGE-HASH`.
const DEPTH_OF_A_PACKAGE: usize = 4;

pub(super) fn remove_all(cache_folder: &Utf8Path) -> io::Result<()> {
    targets(cache_folder)?.iter().try_for_each(|target| remove(target.as_ref()))
}

/// Cargo then builds these packages again in every copy, and runs their build scripts.
pub(super) fn remove_packages(
    cache_folder: &Utf8Path,
    packages: &BTreeSet<String>,
) -> io::Result<()> {
    if packages.is_empty() {
        return Ok(());
    }
    let mut stale = Vec::new();
    for target in targets(cache_folder)? {
        for entry in WalkDir::new(target).max_depth(DEPTH_OF_A_PACKAGE).into_iter().flatten() {
            let name = entry.file_name().to_string_lossy();
            // Cargo's old layout puts a hash after the name, and its new one a folder below it.
            let without_hash = name.rsplit_once('-').map_or("", |(package, _)| package);
            let is_of_a_package = (entry.path().parent())
                .is_some_and(|above| above.ends_with(".fingerprint") || above.ends_with("build"));
            if is_of_a_package && (packages.contains(without_hash) || packages.contains(&*name)) {
                stale.push(entry.into_path());
            }
        }
    }
    stale.iter().try_for_each(|folder| remove(folder))
}

fn targets(cache_folder: &Utf8Path) -> io::Result<Vec<Utf8PathBuf>> {
    let entries = cache_folder.read_dir_utf8()?.flatten();
    Ok(entries.map(|entry| entry.path().join("target")).filter(|it| it.is_dir()).collect())
}
