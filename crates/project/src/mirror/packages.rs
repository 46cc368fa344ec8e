//! Tells whether a folder of installed packages is as it was. Every file in it counts.

use std::path::Path;

use camino::Utf8Path;
use walkdir::{DirEntry, WalkDir};

use super::disk::{self, Stamp};
use super::plan::is_installed;

/// Whether the path is a folder of installed packages, or is in one.
pub fn is_in_packages(path: &Utf8Path) -> bool {
    let holds_packages = |folder: &Utf8Path| {
        is_installed(folder.as_ref())
            || folder.ends_with("site-packages")
            || folder.ends_with("dist-packages")
    };
    path.ancestors().any(holds_packages)
}

/// A digest of the files' names, sizes and dates.
pub(super) fn stamp_of_packages(folder: &Utf8Path) -> String {
    digest(folder, |_, stamp| format!("{:?}", stamp.modified))
}

/// A digest of the files' names, sizes and contents, which is the same after they are installed again.
pub fn content_of_packages(folder: &Utf8Path) -> String {
    digest(folder, |file, _| disk::hash(file).unwrap_or_default())
}

fn digest(folder: &Utf8Path, describe: impl Fn(&Path, Stamp) -> String) -> String {
    let mut hasher = blake3::Hasher::new();
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| !is_a_cache(entry)).flatten() {
        let path = entry.path();
        if entry.file_type().is_symlink() {
            hasher.update(format!("{path:?} {:?}\n", path.read_link().ok()).as_bytes());
        } else if entry.file_type().is_file()
            && let Ok(found) = entry.metadata()
        {
            let stamp = Stamp::of(&found);
            hasher.update(
                format!("{path:?} {} {}\n", stamp.length, describe(path, stamp)).as_bytes(),
            );
        }
    }
    hasher.finalize().to_string()
}

/// Tools write these whenever the user runs the tests. No copy has them.
pub(super) fn is_name_of_a_cache(name: &str) -> bool {
    name.starts_with(".vite") || [".cache", ".tmp", "__pycache__"].contains(&name)
}

fn is_a_cache(entry: &DirEntry) -> bool {
    entry.depth() > 0 && is_name_of_a_cache(&entry.file_name().to_string_lossy())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_file_counts_by_its_content() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Utf8Path::from_path(scratch.path()).unwrap();
        let [first, same, other] = [1, 1, 2].map(|byte| {
            disk::make_file(folder.join("native.so").as_ref(), &vec![byte; 1 << 20], None).unwrap();
            content_of_packages(folder)
        });
        assert_eq!(first, same);
        assert_ne!(first, other);
    }
}
