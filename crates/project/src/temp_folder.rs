//! Temp folders that only their owner can enter, and that a later run finds if this one is killed.

use std::fs::File;
use std::io;
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};

use crate::mirror::{make_private_folder, remove, size_of};

const PREFIX: &str = "redden-";
/// The file by which a folder is known to be ours. It is locked for as long as the folder is used.
const MARK: &str = "made-by-redden";
/// The folder that is handed out. Its name is short, as the path of a Unix socket has to be.
const CONTENT: &str = "t";

/// An empty folder under the system's temp folder. Dropping this removes it.
pub struct TempFolder {
    outer: Utf8PathBuf,
    content: Utf8PathBuf,
    _mark: File,
}

impl TempFolder {
    pub fn new() -> io::Result<Self> {
        let outer = tempfile::Builder::new().prefix(PREFIX).tempdir()?;
        make_private_folder(outer.path())?;
        // The mark gets its name only once it is locked, so no other run takes it for abandoned.
        let mark = tempfile::NamedTempFile::new_in(outer.path())?;
        mark.as_file().lock()?;
        let mark = mark.persist(outer.path().join(MARK))?;
        fs_err::create_dir(outer.path().join(CONTENT))?;
        let outer = Utf8PathBuf::try_from(outer.keep()).map_err(|it| it.into_io_error())?;
        Ok(Self { content: outer.join(CONTENT), outer, _mark: mark })
    }

    pub fn path(&self) -> &Utf8Path {
        &self.content
    }

    /// Removes those that killed runs have left, and gives the bytes that this freed.
    pub fn remove_abandoned() -> u64 {
        remove_abandoned_in(&std::env::temp_dir())
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        // What cannot be removed now keeps its mark, so that the next run tries again.
        let _ = remove_marked(self.outer.as_ref());
    }
}

fn remove_abandoned_in(temp: &Path) -> u64 {
    let mut freed = 0;
    for entry in temp.read_dir().into_iter().flatten().flatten() {
        let is_candidate = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_dir());
        let folder = entry.path();
        if is_candidate
            && let Ok(mark) = File::open(folder.join(MARK))
            && mark.try_lock().is_ok()
        {
            let size = size_of(&folder);
            if remove_marked(&folder).is_ok() {
                freed += size;
            }
        }
    }
    freed
}

fn remove_marked(outer: &Path) -> io::Result<()> {
    remove(&outer.join(CONTENT))?;
    remove(outer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_marked_folder_that_no_run_holds_is_removed() {
        let temp = tempfile::tempdir().unwrap();
        let names = ["redden-abandoned", "redden-held", "redden-notes"];
        let [abandoned, held, of_the_user] = names.map(|name| temp.path().join(name));
        for folder in [&abandoned, &held, &of_the_user] {
            fs_err::create_dir(folder).unwrap();
            fs_err::write(folder.join("data"), "12345").unwrap();
        }
        File::create(abandoned.join(MARK)).unwrap();
        let mark = File::create(held.join(MARK)).unwrap();
        mark.lock().unwrap();
        assert!(remove_abandoned_in(temp.path()) >= 5);
        assert_eq!([abandoned, held, of_the_user].map(|it| it.exists()), [false, true, true]);
    }
}
