//! What a build or a test could find at one path outside its copy, in a form that holds no content.

use std::fs::Metadata;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::disk::{self, Stamp};
use super::packages::is_name_of_a_cache;
use super::plan::is_output;

/// A smaller file counts by its content even if it was only measured. A tool may ask for its date,
/// and then take what it has once made of it from a cache.
const MOST_BYTES_READ_UNASKED: u64 = 4 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Look {
    /// It was asked whether the path exists, what it is, or how large.
    Measured,
    /// A file was opened or started, or a folder was listed.
    Opened,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sighting {
    pub look: Look,
    /// It holds no date and no inode, so it is the same on another machine with the same files.
    digest: String,
    /// While a file has this stamp, it need not be read again.
    stamp: Option<Stamp>,
}

impl Sighting {
    /// A link is not followed.
    pub fn of(path: &Path, look: Look) -> Self {
        let found = path.symlink_metadata().ok();
        let stamp = found.as_ref().filter(|it| it.is_file()).map(Stamp::of);
        let description = found.map_or("absent".into(), |found| describe(path, &found, look));
        let digest = blake3::hash(description.as_bytes()).to_hex()[..24].to_owned();
        Self { look, digest, stamp: stamp.filter(Stamp::is_old_enough) }
    }

    /// Looks again, and tells whether the path has changed.
    pub fn renew(&mut self, path: &Path) -> bool {
        let stamp = path.symlink_metadata().ok().map(|found| Stamp::of(&found));
        if stamp.is_some() && stamp == self.stamp {
            return false;
        }
        let then = std::mem::replace(self, Self::of(path, self.look));
        then.digest != self.digest
    }
}

fn describe(path: &Path, found: &Metadata, look: Look) -> String {
    if found.is_symlink() {
        format!("a link to {:?}", path.read_link().ok())
    } else if found.is_dir() {
        format!("a folder of {:?}", (look == Look::Opened).then(|| names_in(path)))
    } else if found.is_file() {
        let is_read = look == Look::Opened || found.len() <= MOST_BYTES_READ_UNASKED;
        let content = is_read.then(|| disk::hash(path).ok());
        format!("a file of {} bytes, {:?}, {content:?}", found.len(), found.permissions())
    } else {
        // To read a pipe or a device would take from it what the tests are to get.
        "a special file".into()
    }
}

/// No copy has the results of builds and audits, or the caches of tools, so they count nowhere.
fn names_in(folder: &Path) -> Vec<std::ffi::OsString> {
    let mut names = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let is_left_out = entry.file_type().is_ok_and(|kind| kind.is_dir())
            && (is_name_of_a_cache(&entry.file_name().to_string_lossy())
                || is_output(&entry.path()));
        if !is_left_out {
            names.push(entry.file_name());
        }
    }
    names.sort();
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_counts_by_its_content_and_a_folder_by_its_names_only_if_it_was_listed() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path();
        let file = folder.join("limit");
        let looks = [(&*file, Look::Opened), (folder, Look::Opened), (folder, Look::Measured)];
        let mut sightings = looks.map(|(path, look)| (path, Sighting::of(path, look)));
        let mut changes_after_writing = |text| {
            disk::make_file(&file, text, None).unwrap();
            sightings.each_mut().map(|(path, sighting)| sighting.renew(path))
        };
        assert_eq!(changes_after_writing(b"17"), [true, true, false]);
        assert_eq!(changes_after_writing(b"17"), [false, false, false]);
        assert_eq!(changes_after_writing(b"18"), [true, false, false]);
    }
}
