//! Arithmetic on paths that does not ask the file system.

use std::path::{Component, Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};

/// Removes `.`, and each `..` together with the name before it.
pub(crate) fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match (part, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = normal.pop(),
            _ => normal.push(part),
        }
    }
    normal
}

/// As [`normal`], for a path in UTF-8.
pub fn without_dots(path: &Utf8Path) -> Utf8PathBuf {
    normal(path.as_ref()).to_string_lossy().into_owned().into()
}

/// The way from the folder `from` to `to`; both are absolute.
pub(crate) fn way(from: &Path, to: &Path) -> PathBuf {
    let to = normal(to);
    let pairs = from.components().zip(to.components());
    let shared = pairs.take_while(|(one, other)| one == other).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}

/// The name that reports give `path`: relative to `root`, with `/` between folders.
pub fn relative(root: &Utf8Path, path: &Utf8Path) -> Utf8PathBuf {
    let way = way(root.as_ref(), path.as_ref());
    let parts: Vec<_> = way.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_paths_climb_only_as_far_as_they_must() {
        let name = |path: &str| relative("/a/b".into(), path.into());
        assert_eq!(name("/a/b/./src/../x.rs"), "x.rs");
        assert_eq!(name("/a/bc/x.rs"), "../bc/x.rs");
        assert_eq!(name("/../x.rs"), "../../x.rs");
        assert_eq!(name("/a/b"), "");
    }
}
