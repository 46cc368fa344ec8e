//! Follows a path that a process has named, and tells what it shows of the world outside the copy.

use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::Look;

use crate::store::{Places, Read, Reads};

/// These describe the running system and its place in the network, and differ in every container.
#[rustfmt::skip]
const NO_INPUTS: [&str; 7] =
    ["/dev", "/proc", "/sys", "/etc/hostname", "/etc/hosts", "/etc/machine-id", "/etc/resolv.conf"];
/// The kernel follows no longer chain of links.
const MOST_LINKS: usize = 40;

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) struct ReadPlaces {
    places: Places,
    /// All that is ours: the cache, temp folders, and redden's own program.
    own: Vec<PathBuf>,
}

/// The way that the kernel takes along a path.
struct Way {
    links: Vec<PathBuf>,
    /// The real path, which need not exist.
    end: PathBuf,
    /// The last part of it that does.
    existing: PathBuf,
}

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
impl ReadPlaces {
    pub(super) fn new(places: Places, temp: &Path) -> Self {
        let mut own = vec![PathBuf::from(&places.cache)];
        own.extend(places.checkout.iter().map(PathBuf::from));
        own.extend(temp.parent().and_then(|outer| outer.canonicalize().ok()));
        own.extend(std::env::current_exe());
        Self { places, own }
    }

    pub(crate) fn add_look(&self, path: &Path, look: Look, package: Option<&str>, to: &mut Reads) {
        let Some(way) = follow(path) else { return };
        let mut outside = Vec::new();
        for link in way.links.iter().filter(|link| !self.is_own(link)) {
            outside.push((link.clone(), Look::Measured));
        }
        if !self.is_own(&way.end) {
            outside.push((way.end, look));
        } else if let Some(original) = self.original_of(&way.end) {
            let is_above = |folder: PathBuf| {
                self.places.origin.ancestors().skip(1).any(|above| above == folder)
            };
            if self.original_of(&way.existing).is_some_and(is_above) {
                // The copy has a link to each neighbour of the project, and will have one to a new one.
                outside.push((original, look));
            } else if look == Look::Measured && way.end.is_file() {
                to.measured.extend(Utf8PathBuf::try_from(original));
            }
        }
        for (path, look) in outside {
            // Python also asks for the source of each file of bytecode, and that stands for it.
            if path.iter().any(|part| part == "__pycache__") {
                continue;
            }
            let look = if path == std::env::temp_dir() { Look::Measured } else { look };
            match Utf8PathBuf::try_from(path) {
                Ok(path) => {
                    _ = to.outside.insert(Read { path, look, package: package.map(Into::into) })
                }
                Err(_) => to.are_incomplete = true,
            }
        }
    }

    /// `changes_folder` tells whether an entry is made or removed.
    pub(crate) fn add_write(&self, path: &Path, changes_folder: bool, to: &mut Reads) {
        let Some(way) = follow(path).filter(|way| !self.is_own(&way.end)) else { return };
        let Ok(path) = Utf8PathBuf::try_from(way.end) else { return };
        if changes_folder || way.existing != path {
            to.written.extend(path.parent().map(Into::into));
        }
        to.written.insert(path);
    }

    /// Some looks show only what other programs have left. A tool that tidies its logs looks at the
    /// paths that it is then `refused` to change, and one that seeks settings lists all up to the root.
    pub(crate) fn forget_idle_looks(&self, refused: &[PathBuf], reads: &mut Reads) {
        let has_searched = reads.outside.iter().any(|it| it.path == "/" && it.look == Look::Opened);
        let is_above = |folder: &Utf8Path| {
            self.places.origin.starts_with(folder) || self.places.cache.starts_with(folder)
        };
        reads.outside.retain(|Read { path, look, .. }| {
            let is_tidied =
                refused.iter().any(|it| path == it) && (*look == Look::Measured || path.is_dir());
            let is_searched = has_searched && is_above(path);
            !is_tidied && !is_searched
        });
    }

    fn is_own(&self, path: &Path) -> bool {
        self.own.iter().any(|own| path.starts_with(own))
    }

    /// The user's path that one in a copy stands for.
    fn original_of(&self, path: &Path) -> Option<PathBuf> {
        let mut in_cache = path.strip_prefix(&self.places.cache).ok()?.components();
        in_cache.next()?;
        Some(Path::new("/").join(in_cache.as_path().strip_prefix("tree").ok()?))
    }
}

/// `None` if the path leads to something that is no input.
fn follow(path: &Path) -> Option<Way> {
    let mut way = Way { links: Vec::new(), end: PathBuf::new(), existing: PathBuf::new() };
    let mut ahead = Vec::from_iter(path.iter().rev().map(ToOwned::to_owned));
    let mut is_missing = false;
    while let Some(name) = ahead.pop() {
        if name == ".." && is_missing {
            break;
        } else if name == ".." {
            way.end.pop();
        } else if name != "." {
            way.end.push(name);
        }
        if NO_INPUTS.iter().any(|it| way.end == Path::new(it)) {
            return None;
        }
        if is_missing {
            continue;
        }
        match way.end.symlink_metadata() {
            Ok(found) if found.is_symlink() && way.links.len() < MOST_LINKS => {
                ahead.extend(way.end.read_link().ok()?.iter().rev().map(ToOwned::to_owned));
                way.links.push(way.end.clone());
                way.end.pop();
            }
            Ok(_) => way.existing.clone_from(&way.end),
            Err(_) => is_missing = true,
        }
    }
    Some(way)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_what_lies_outside_the_copy_and_the_temp_folder_is_a_read() {
        let scratch = tempfile::tempdir().unwrap();
        let top = Utf8PathBuf::try_from(scratch.path().canonicalize().unwrap()).unwrap();
        let copy = Utf8PathBuf::from(format!("{top}/cache/woven/tree{top}/app"));
        for folder in [&copy, &top.join("data"), &top.join("temp/t")] {
            fs_err::create_dir_all(folder).unwrap();
        }
        fs_err::write(copy.join("age"), "").unwrap();
        std::os::unix::fs::symlink(top.join("data"), copy.with_file_name("data")).unwrap();
        std::os::unix::fs::symlink("data", top.join("current")).unwrap();
        let places = Places { origin: top.join("app"), cache: top.join("cache"), checkout: None };
        let places = ReadPlaces::new(places, top.join("temp/t").as_ref());
        for (path, outside, measured) in [
            (copy.join("age"), "", "app/age"),
            (copy.join("absent"), "", ""),
            (copy.join("../data/n"), "data/n", ""),
            (copy.join("../absent/n"), "absent/n", ""),
            (top.join("app/age"), "app/age", ""),
            (top.join("current/n"), "current data/n", ""),
            (top.join("temp/t/n"), "", ""),
            ("/proc/self/cwd".into(), "", ""),
        ] {
            let mut reads = Reads::default();
            places.add_look(path.as_ref(), Look::Measured, None, &mut reads);
            let name = |path: &Utf8PathBuf| path.strip_prefix(&top).unwrap().to_string();
            let found_outside = Vec::from_iter(reads.outside.iter().map(|it| name(&it.path)));
            assert_eq!(found_outside.join(" "), outside, "{path}");
            assert_eq!(String::from_iter(reads.measured.iter().map(name)), measured, "{path}");
        }
    }
}
