//! The folder of results: written whole or not at all, and read back strictly.

use std::io::Write;

use atomic_write_file::AtomicWriteFile;
use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Report, Timings};
use redden_project::CACHE_TAG;

use crate::Error;

pub struct Results {
    folder: Utf8PathBuf,
}

impl Results {
    /// Makes the folder now, so that one that cannot be written is known before the work is done.
    /// A new or empty one ignores itself in git; one that holds the user's files does not.
    pub fn create(folder: Utf8PathBuf) -> Result<Self, Error> {
        fs_err::create_dir_all(&folder)?;
        if fs_err::read_dir(&folder)?.next().is_none() {
            write_atomically(&folder.join(".gitignore"), "*\n")?;
            write_atomically(&folder.join("CACHEDIR.TAG"), CACHE_TAG)?;
        }
        if folder.join("index.html").exists() && !folder.join("report.json").exists() {
            let page = fs_err::read(folder.join("index.html"))?;
            if !String::from_utf8_lossy(&page).contains("redden") {
                return Err(Error::Usage(format!(
                    "{folder} holds an index.html that redden did not write; \
                     name another folder with -o"
                )));
            }
        }
        tempfile::tempfile_in(&folder).map_err(|error| cannot_write(&folder, &error))?;
        Ok(Self { folder })
    }

    pub fn folder(&self) -> &Utf8Path {
        &self.folder
    }

    /// Removes a folder of an earlier run's results.
    pub fn clear(&self, name: &str) -> Result<(), Error> {
        Ok(redden_project::remove(self.folder.join(name).as_ref())?)
    }

    /// Writes each file under its name. Two runs that end together take turns, where the system
    /// can lock a folder, so that the files are of one run.
    pub fn write(
        &self,
        files: impl IntoIterator<Item = (Utf8PathBuf, String)>,
    ) -> Result<(), Error> {
        let _turn = std::fs::File::open(&self.folder).and_then(|it| it.lock().map(|()| it));
        (files.into_iter())
            .try_for_each(|(name, text)| write_atomically(&self.folder.join(name), &text))
    }
}

pub(crate) fn write_atomically(path: &Utf8Path, text: &str) -> Result<(), Error> {
    let write = || {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(text.as_bytes())?;
        file.commit()
    };
    write().map_err(|error| cannot_write(path, &error))
}

fn cannot_write(path: &Utf8Path, error: &std::io::Error) -> Error {
    Error::Usage(format!("cannot write {path}: {error}"))
}

/// `path` is a report, or a folder of results.
pub fn read_report(path: &Utf8Path) -> Result<Report, Error> {
    let (file, text) = read(path, "report.json")?;
    Report::from_json(&text).map_err(|cause| Error::Usage(format!("{file}: {cause}")))
}

/// `path` is a `timings.json`, or a folder of results.
pub fn read_timings(path: &Utf8Path) -> Result<Timings, Error> {
    let (file, text) = read(path, "timings.json")?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|cause| Error::Usage(format!("{file}: it is not a timings.json: {cause}")))
}

fn read(path: &Utf8Path, name: &str) -> Result<(Utf8PathBuf, String), Error> {
    let file = if path.is_dir() { path.join(name) } else { path.to_owned() };
    if !file.exists() {
        return Err(Error::Usage(format!(
            "there is no {name} at {path}; `cargo redden` writes one"
        )));
    }
    let text = fs_err::read_to_string(&file)?;
    Ok((file, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_folder_of_our_own_ignores_itself() {
        let scratch = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(scratch.path()).unwrap();
        Results::create(root.join("out")).unwrap();
        assert_eq!(fs_err::read_to_string(root.join("out/.gitignore")).unwrap(), "*\n");
        assert_eq!(fs_err::read_to_string(root.join("out/CACHEDIR.TAG")).unwrap(), CACHE_TAG);
        Results::create(root.to_owned()).unwrap();
        assert!(!root.join(".gitignore").exists());

        fs_err::write(root.join("index.html"), "<p>mine").unwrap();
        let refusal = Results::create(root.to_owned()).err().unwrap().to_string();
        assert!(refusal.contains("an index.html that redden did not write"));
        fs_err::write(root.join("index.html"), "<title>redden").unwrap();
        Results::create(root.to_owned()).unwrap();
        fs_err::write(root.join("index.html"), "<p>any").unwrap();
        fs_err::write(root.join("report.json"), "").unwrap();
        Results::create(root.to_owned()).unwrap();
    }

    #[test]
    fn a_file_brings_its_folders_and_a_file_is_no_folder() {
        let scratch = tempfile::tempdir().unwrap();
        let file = Utf8Path::from_path(scratch.path()).unwrap().join("a/b");
        write_atomically(&file, "text").unwrap();
        assert_eq!(fs_err::read_to_string(&file).unwrap(), "text");
        let refusal = Results::create(file).err().unwrap().to_string();
        assert!(refusal.contains("failed to create directory"), "{refusal}");
    }
}
