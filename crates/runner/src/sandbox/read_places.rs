//! Follows a path that a process has named, and tells what it shows of the world outside the copy.

use std::collections::HashMap;
use std::ffi::OsString;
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
    /// The ways to folders that exist and lie behind no link, by how a process has spelled them.
    folders: HashMap<OsString, Way>,
}

/// The way that the kernel takes along a path.
#[derive(Clone, Default)]
struct Way {
    links: Vec<PathBuf>,
    /// The real path, which need not exist.
    end: PathBuf,
    /// The last part of it that does.
    existing: PathBuf,
    is_missing: bool,
    /// A `..` has followed a missing folder, so the rest of the path does not count.
    has_ended: bool,
}

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
impl ReadPlaces {
    pub(super) fn new(places: Places, temp: &Path) -> Self {
        let mut own = vec![PathBuf::from(&places.cache)];
        own.extend(places.checkout.iter().map(PathBuf::from));
        own.extend(temp.parent().and_then(|outer| outer.canonicalize().ok()));
        own.extend(std::env::current_exe());
        Self { places, own, folders: HashMap::new() }
    }

    pub(crate) fn add_look(
        &mut self,
        path: &Path,
        look: Look,
        package: Option<&str>,
        to: &mut Reads,
    ) {
        let Some(way) = self.follow(path) else { return };
        let mut outside = Vec::new();
        for link in way.links.iter().filter(|link| !self.is_own(link)) {
            outside.push((link.clone(), Look::Measured));
        }
        // A link in the copy may be pointed elsewhere, and cargo would not know.
        for link in way.links.iter().filter_map(|link| self.original_of(link)) {
            if let (Some(package), Ok(path)) = (package, link.try_into()) {
                to.of_builds.insert(Read {
                    path,
                    look: Look::Measured,
                    package: Some(package.into()),
                });
            }
        }
        if !self.is_own(&way.end) {
            outside.push((way.end, look));
        } else if let Some(original) = self.original_of(&way.end) {
            let is_above = |folder: PathBuf| {
                self.places.origin.ancestors().skip(1).any(|above| above == folder)
            };
            let is_a_neighbour = self.original_of(&way.existing).is_some_and(is_above);
            if !is_a_neighbour
                && let (Some(package), Ok(path)) = (package, original.clone().try_into())
            {
                to.of_builds.insert(Read { path, look, package: Some(package.into()) });
            }
            if is_a_neighbour {
                // The copy has a link to each neighbour of the project, and will have one to a new one.
                outside.push((original, look));
            } else if look == Look::Measured && way.end.is_file() {
                to.measured.extend(Utf8PathBuf::try_from(original));
            } else if way.is_missing || look == Look::Opened && way.end.is_dir() {
                to.sought.extend(Utf8PathBuf::try_from(original));
            } else if original.ends_with(".git/index") {
                // Git tells the names of the project's files from there, and lists no folder.
                to.sought.insert(self.places.origin.clone());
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

    /// For a look that matters only if it is in a copy and finds nothing, as those of cargo itself.
    pub(crate) fn add_miss(&mut self, path: &Path, to: &mut Reads) {
        if let Some(original) = self.original_of(path)
            && !path.exists()
        {
            to.sought.extend(Utf8PathBuf::try_from(original));
        }
    }

    /// `changes_folder` tells whether an entry is made or removed.
    pub(crate) fn add_write(&mut self, path: &Path, changes_folder: bool, to: &mut Reads) {
        let Some(way) = self.follow(path) else { return };
        if self.is_own(&way.end) {
            // Whoever makes a file would have found one that was there.
            return self.add_miss(&way.end, to);
        }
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

    /// Call it when a folder or a link may be taken away.
    pub(crate) fn forget_folders(&mut self) {
        self.folders.clear();
    }

    /// `None` if the path leads to something that is no input.
    fn follow(&mut self, path: &Path) -> Option<Way> {
        let mut way = Way::default();
        let mut unknown = Vec::new();
        for part in path.ancestors() {
            if let Some(known) = self.folders.get(part.as_os_str()) {
                way = known.clone();
                break;
            }
            unknown.push(part);
        }
        while let Some(part) = unknown.pop() {
            way = way.along(part.components().next_back()?.as_ref())?;
            // Another thread may be replacing a link at this moment.
            if !way.is_missing && way.links.is_empty() && !unknown.is_empty() {
                self.folders.insert(part.into(), way.clone());
            }
        }
        Some(way)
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

impl Way {
    /// Goes on from its end. `None` if that leads to something that is no input.
    fn along(mut self, path: &Path) -> Option<Self> {
        let mut ahead = Vec::from_iter(path.iter().rev().map(ToOwned::to_owned));
        while let Some(name) = ahead.pop() {
            self.has_ended |= name == ".." && self.is_missing;
            if self.has_ended {
                break;
            } else if name == ".." {
                self.end.pop();
            } else if name != "." {
                self.end.push(name);
            }
            if NO_INPUTS.iter().any(|it| self.end.as_os_str() == *it) {
                return None;
            }
            if self.is_missing {
                continue;
            }
            match self.end.symlink_metadata() {
                Ok(found) if found.is_symlink() && self.links.len() < MOST_LINKS => {
                    ahead.extend(self.end.read_link().ok()?.iter().rev().map(ToOwned::to_owned));
                    self.links.push(self.end.clone());
                    self.end.pop();
                }
                Ok(_) => self.existing.clone_from(&self.end),
                Err(_) => self.is_missing = true,
            }
        }
        Some(self)
    }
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
        let mut places = ReadPlaces::new(places, top.join("temp/t").as_ref());
        for (path, outside, measured) in [
            (copy.join("age"), "", "app/age"),
            (copy.join("absent"), "", ""),
            (copy.join("a/".repeat(2047)), "", ""),
            (copy.join("../data/n"), "data/n", ""),
            (copy.join("../absent/n"), "absent/n", ""),
            (top.join("absent/../data/n"), "absent", ""),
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
