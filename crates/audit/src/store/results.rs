//! The folder of results: written whole or not at all, never over a file of the user's, and read
//! back strictly.

use std::io::Write;

use atomic_write_file::AtomicWriteFile;
use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Report, Timings};
use redden_project::CACHE_TAG;

use crate::Error;
use crate::store::ownership::{self, EARLIER, ResultFile, STANDING};

pub(crate) struct Results {
    folder: Utf8PathBuf,
}

impl Results {
    /// Makes the folder now, so that one that cannot be written is known before the work is done.
    /// A new or empty one ignores itself in git; one that holds the user's files does not.
    pub(crate) fn create(folder: Utf8PathBuf) -> Result<Self, Error> {
        for name in ["report.json", "timings.json", "index.html", STANDING, EARLIER] {
            ownership::check_replaceable(&folder.join(name))?;
        }
        Self::make_folder(folder)
    }

    fn make_folder(folder: Utf8PathBuf) -> Result<Self, Error> {
        fs_err::create_dir_all(&folder)?;
        if fs_err::read_dir(&folder)?.next().is_none() {
            write_atomically(&folder.join(".gitignore"), "*\n")?;
            write_atomically(&folder.join("CACHEDIR.TAG"), CACHE_TAG)?;
        }
        tempfile::tempfile_in(&folder).map_err(|error| cannot_write(&folder, &error))?;
        Ok(Self { folder })
    }

    pub(crate) fn folder(&self) -> &Utf8Path {
        &self.folder
    }

    /// Refuses now a file of the user's that a later result of this name would replace.
    pub(crate) fn check(&self, name: &str) -> Result<(), Error> {
        ownership::check_replaceable(&self.folder.join(name))
    }

    /// Replaces a file by what `make` gives, while no other process writes here.
    pub(crate) fn update(
        &self,
        name: &str,
        make: impl FnOnce() -> Result<String, Error>,
    ) -> Result<(), Error> {
        let _turn = self.take_turn();
        self.check(name)?;
        write_atomically(&self.folder.join(name), &make()?)
    }

    /// The turn lasts as long as the file is open. Not every system can lock a folder.
    fn take_turn(&self) -> Option<std::fs::File> {
        let folder = std::fs::File::open(&self.folder).ok()?;
        folder.lock().ok().map(|()| folder)
    }

    pub(crate) fn remove(&self, name: &str) -> Result<(), Error> {
        self.check(name)?;
        Ok(redden_project::remove(self.folder.join(name).as_ref())?)
    }

    /// Removes an earlier run's patches from a subfolder, and the subfolder if that empties it.
    pub(crate) fn clear(&self, name: &str) -> Result<(), Error> {
        let folder = self.folder.join(name);
        for file in files_in(&folder)? {
            if ResultFile::is_patch(&file) && ResultFile::Patch.may_replace(&file)? {
                redden_project::remove(file.as_ref())?;
            }
        }
        // This fails, as it should, while a file of the user's is left.
        _ = std::fs::remove_dir(folder);
        Ok(())
    }

    /// Writes each file under its name. Two runs that end together take turns, where the system
    /// can lock a folder, so that the files are of one run.
    pub(crate) fn write(
        &self,
        files: impl IntoIterator<Item = (Utf8PathBuf, String)>,
    ) -> Result<(), Error> {
        let _turn = self.take_turn();
        let files = Vec::from_iter(files);
        // A file may have appeared while the audit ran.
        for (name, _) in &files {
            ownership::check_replaceable(&self.folder.join(name))?;
        }
        for (name, text) in &files {
            write_atomically(&self.folder.join(name), text)?;
        }
        Ok(())
    }
}

/// The folder in which scripts for cargo-mutants look for results.
pub(crate) struct MutantsOut {
    folder: Utf8PathBuf,
}

impl MutantsOut {
    /// Refuses a folder in which a file of the user's would be replaced. Writes nothing.
    pub(crate) fn check(folder: Utf8PathBuf) -> Result<Self, Error> {
        for name in ["outcomes.json", "caught.txt", "missed.txt", "timeout.txt", "unviable.txt"] {
            ownership::check_replaceable(&folder.join(name))?;
        }
        let outcomes = fs_err::read_to_string(folder.join("outcomes.json")).unwrap_or_default();
        let listed = ownership::listed_patches(&outcomes);
        for file in files_in(&folder.join("diff"))?.iter().filter(|it| ResultFile::is_patch(it)) {
            ownership::check_replaceable(file)?;
            // Anyone may number their patches.
            let is_numbered = file.file_stem().is_some_and(|it| it.parse::<u64>().is_ok());
            if is_numbered && !file.file_name().is_some_and(|it| listed.contains(it)) {
                return Err(ownership::refusal(file));
            }
        }
        Ok(Self { folder })
    }

    /// Replaces the lists and the patches of an earlier run.
    pub(crate) fn write(self, files: Vec<(Utf8PathBuf, String)>) -> Result<(), Error> {
        let results = Results::make_folder(self.folder)?;
        results.clear("diff")?;
        results.write(files)
    }
}

/// What a subfolder of results holds. A link or a file in its place is the user's, and is refused.
fn files_in(folder: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Error> {
    match folder.symlink_metadata() {
        Err(_) => return Ok(Vec::new()),
        Ok(found) if !found.is_dir() => return Err(ownership::refusal(folder)),
        Ok(_) => {}
    }
    let mut files = Vec::new();
    for entry in fs_err::read_dir(folder)? {
        files.extend(Utf8PathBuf::from_path_buf(entry?.path()));
    }
    Ok(files)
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
    StoredReport::read(path)?.parse()
}

/// A report's file, not yet parsed.
pub(crate) struct StoredReport {
    file: Utf8PathBuf,
    pub(crate) text: String,
}

impl StoredReport {
    /// `path` is a report, or a folder of results.
    pub(crate) fn read(path: &Utf8Path) -> Result<Self, Error> {
        let (file, text) = read(path, "report.json")?;
        Ok(Self { file, text })
    }

    pub(crate) fn parse(self) -> Result<Report, Error> {
        let Self { file, text } = self;
        Report::from_json(&text).map_err(|cause| Error::Usage(format!("{file}: {cause}")))
    }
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
    }

    fn assert_refused<T>(result: Result<T, Error>, path: &Utf8Path) {
        let expected = format!(
            "{path} is not a result that redden wrote, and the results would replace it; \
             move it away, or name another folder with -o"
        );
        assert_eq!(result.err().map(|error| error.to_string()), Some(expected));
    }

    #[test]
    fn a_file_of_the_user_s_is_refused_even_in_our_folder_and_even_if_it_comes_late() {
        for name in ["report.json", "timings.json", "index.html"] {
            let scratch = tempfile::tempdir().unwrap();
            let root = Utf8Path::from_path(scratch.path()).unwrap();
            let results = Results::create(root.to_owned()).unwrap();
            let file = root.join(name);
            fs_err::write(&file, "mine, about redden").unwrap();
            assert_refused(Results::create(root.to_owned()), &file);
            let files = ["first", name].map(|name| (name.into(), "new".into()));
            assert_refused(results.write(files), &file);
            assert_eq!(fs_err::read_to_string(&file).unwrap(), "mine, about redden");
            assert!(!root.join("first").exists());
        }
    }

    #[test]
    fn a_file_of_the_user_s_in_mutants_out_is_refused() {
        let lists = ["caught.txt", "missed.txt", "timeout.txt", "unviable.txt"];
        for name in lists.into_iter().chain(["outcomes.json", "diff", "diff/1.diff"]) {
            let scratch = tempfile::tempdir().unwrap();
            let root = Utf8Path::from_path(scratch.path()).unwrap();
            write_atomically(&root.join(name), "mine").unwrap();
            assert_refused(MutantsOut::check(root.to_owned()), &root.join(name));
        }
    }

    fn write_outcomes(root: &Utf8Path, patches: &[&str]) {
        let outcomes =
            Vec::from_iter(patches.iter().map(|it| serde_json::json!({"diff_path": it})));
        let text = serde_json::json!({"outcomes": outcomes, "total_mutants": 1}).to_string();
        write_atomically(&root.join("outcomes.json"), &text).unwrap();
    }

    #[test]
    fn a_numbered_patch_that_no_run_has_listed_is_the_user_s() {
        let scratch = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(scratch.path()).unwrap();
        write_outcomes(root, &["diff/11.diff"]);
        write_atomically(&root.join("diff/1.diff"), "--- a/a.rs").unwrap();
        assert_refused(MutantsOut::check(root.to_owned()), &root.join("diff/1.diff"));
    }

    #[test]
    fn a_file_of_the_user_s_is_found_among_many_patches() {
        let scratch = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(scratch.path()).unwrap();
        let files = ["diff/1.diff", "diff/2.diff"].map(|name| root.join(name));
        write_outcomes(root, &["diff/1.diff", "diff/2.diff"]);
        // A folder is listed in any order, so each takes a turn.
        for (mine, patch) in [(&files[0], &files[1]), (&files[1], &files[0])] {
            fs_err::create_dir_all(root.join("diff")).unwrap();
            fs_err::write(mine, "mine").unwrap();
            fs_err::write(patch, "--- a/a.rs").unwrap();
            assert_refused(MutantsOut::check(root.to_owned()), mine);
        }
    }

    #[test]
    fn a_file_that_takes_the_place_of_the_patches_during_the_audit_is_refused() {
        let scratch = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(scratch.path()).unwrap();
        let mutants_out = MutantsOut::check(root.to_owned()).unwrap();
        fs_err::write(root.join("diff"), "mine").unwrap();
        assert_refused(mutants_out.write(Vec::new()), &root.join("diff"));
    }

    #[test]
    fn old_patches_are_removed_and_the_user_s_files_stay() {
        let scratch = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(scratch.path()).unwrap();
        let old = ["diff/7.diff", "diff/src__a.rs_line_2_col_9.diff"];
        let kept = ["diff/mine.diff", "diff/index.html", "report.json"];
        for name in old.iter().chain(&kept) {
            write_atomically(&root.join(name), "--- a/a.rs").unwrap();
        }
        write_outcomes(root, &old[..1]);
        write_atomically(&root.join("diff/missed.txt"), "").unwrap();
        write_atomically(&root.join("missed.txt"), "").unwrap();
        let files = vec![("missed.txt".into(), "new".into())];
        MutantsOut::check(root.to_owned()).unwrap().write(files).unwrap();
        assert_eq!(fs_err::read_to_string(root.join("missed.txt")).unwrap(), "new");
        assert_eq!(old.map(|name| root.join(name).exists()), [false; 2]);
        assert_eq!(kept.map(|name| root.join(name).exists()), [true; 3]);
        assert!(root.join("diff/missed.txt").exists());
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_refused_wherever_it_leads() {
        let scratch = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(scratch.path()).unwrap();
        std::os::unix::fs::symlink("nowhere", root.join("report.json")).unwrap();
        assert_refused(Results::create(root.to_owned()), &root.join("report.json"));
        std::os::unix::fs::symlink(".", root.join("diff")).unwrap();
        assert_refused(MutantsOut::check(root.to_owned()), &root.join("diff"));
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
