//! An *overlay*: a small virtual environment of a copy's own, which sees the packages of another.
//!
//! An installer changes only the environment of the Python that runs it. So in an overlay it writes
//! to the copy, and uninstalls nothing of the user's. No folder of an overlay is a link out of it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::disk;
use super::editable::moved_record;
use super::plan::Entry;
use super::relocation::Relocation;

/// Lists the `site-packages` that an overlay sees. Python reads such files in the order of their
/// names, and the others may import what this one makes visible.
const LAYERS: &str = "00-redden.pth";
/// Tools ask Python about itself with `-I`, which ignores PYTHONDONTWRITEBYTECODE.
const NO_BYTECODE: &str = "import sys; sys.dont_write_bytecode = True\n";
/// A larger file is a program, and no script.
const LARGEST_SCRIPT: u64 = 256 << 10;
/// Older kernels cut a script's first line off here.
const LONGEST_SHEBANG: usize = 127;

pub fn is_virtual_environment(folder: impl AsRef<Path>) -> bool {
    folder.as_ref().join("pyvenv.cfg").is_file()
}

/// Puts an overlay of the environment `base` at `place`, instead of whatever is there.
pub fn lay_overlay(base: &Path, place: &Path, relocation: &Relocation) -> io::Result<()> {
    disk::remove(place)?;
    fs_err::create_dir_all(place)?;
    for (path, entry) in entries(base, place, relocation) {
        match entry {
            Entry::Folder => disk::make_folder(&path)?,
            Entry::Link(target) => disk::make_link(&path, &target)?,
            Entry::Text(text, mode) => disk::make_file(&path, text.as_bytes(), mode)?,
            Entry::File(from, found) => disk::copy_file(&from, &path, found.permissions())?,
        }
    }
    Ok(())
}

/// What an overlay of `base` at `place` holds. Its editable installs follow the `relocation`.
pub(super) fn entries(
    base: &Path,
    place: &Path,
    relocation: &Relocation,
) -> BTreeMap<PathBuf, Entry> {
    // Scripts name their environment by the path that it was made under, which may be either.
    let real_base = base.canonicalize().unwrap_or_else(|_| base.to_owned());
    let relocation = relocation.clone().with(base, place).with(&real_base, place);
    let mut entries = BTreeMap::from([(place.to_owned(), Entry::Folder)]);
    let mut walk = WalkDir::new(&real_base).min_depth(1).into_iter();
    while let Some(found) = walk.next() {
        // What cannot be read, the tests could not have read either.
        let Ok(found) = found else { continue };
        let from = found.path();
        let within = from.strip_prefix(&real_base).expect("the walk starts there");
        let to = place.join(within);
        let is_script_or_setting =
            found.depth() == 1 || within.starts_with("bin") || within.starts_with("Scripts");
        let entry = if found.file_type().is_dir() {
            if from.ends_with("site-packages") {
                walk.skip_current_dir();
                entries.extend(start_up_files(from, &to, &relocation));
                entries.extend(editable_records(from, &to, &relocation));
            }
            Entry::Folder
        } else if let Ok(target) = from.read_link() {
            // `lib64` leads to `lib`, and `python3` to `python`. They must lead to the overlay's.
            let stays_inside = target.is_relative() && !target.starts_with("..");
            let moved = relocation.apply(&target.to_string_lossy());
            if stays_inside || Path::new(&moved).starts_with(place) {
                Entry::Link(moved.into())
            } else {
                Entry::Link(from.parent().unwrap_or(from).join(target))
            }
        } else if is_script_or_setting && let Some(text) = short_text(from) {
            let mode = from.metadata().map(|file| file.permissions()).ok();
            Entry::Text(with_usable_shebang(relocation.apply(&text), place), mode)
        } else {
            Entry::Link(from.to_owned())
        };
        entries.insert(to, entry);
    }
    entries
}

/// The files that Python reads when it starts. It does so only in its own `site-packages`.
fn start_up_files(base: &Path, place: &Path, relocation: &Relocation) -> Vec<(PathBuf, Entry)> {
    // The base may be an overlay itself, and what it sees comes after it.
    let further_layers = short_text(&base.join(LAYERS)).unwrap_or_else(|| NO_BYTECODE.into());
    let layers = format!("{}\n{further_layers}", base.display());
    let mut files = vec![(place.join(LAYERS), Entry::Text(layers, None))];
    for found in base.read_dir().into_iter().flatten().flatten() {
        let from = found.path();
        let is_path_file = from.extension().is_some_and(|it| it == "pth");
        let is_module = from.extension().is_some_and(|it| it == "py");
        if found.file_name() == LAYERS || !(is_path_file || is_module) {
            continue;
        }
        let Some(text) = short_text(&from) else { continue };
        let moved = relocation.apply(&text);
        let to = place.join(found.file_name());
        if is_path_file && moved == text {
            files.push((to, Entry::Text(line_that_reads(base, &found.file_name()), None)));
        } else if is_path_file {
            files.push((to, Entry::Text(with_absolute_paths(&moved, base), None)));
        } else if moved != text {
            // An editable install may be a module that maps names to the project's folders.
            files.push((to, Entry::Text(moved, None)));
        }
    }
    files
}

/// A line of code that has Python read a `.pth` file where it is, since its own code may look for
/// packages beside it. A string of JSON is one of Python too.
fn line_that_reads(folder: &Path, name: &std::ffi::OsStr) -> String {
    let folder = serde_json::Value::from(folder.to_string_lossy());
    let name = serde_json::Value::from(name.to_string_lossy());
    format!("import site; site.addpackage({folder}, {name}, None)\n")
}

fn editable_records(base: &Path, place: &Path, relocation: &Relocation) -> Vec<(PathBuf, Entry)> {
    let mut entries = Vec::new();
    for found in base.read_dir().into_iter().flatten().flatten() {
        let Some(files) = moved_record(&found.path(), relocation) else { continue };
        let folder = place.join(found.file_name());
        for (name, text) in files {
            entries.push((folder.join(name), Entry::Text(text, None)));
        }
        entries.push((folder, Entry::Folder));
    }
    entries
}

/// A line of a `.pth` file is code, a comment, or a path that starts at the file's folder.
fn with_absolute_paths(text: &str, folder: &Path) -> String {
    let mut absolute = String::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        if ["#", "import ", "import\t"].iter().any(|start| line.starts_with(start)) {
            absolute.push_str(line);
        } else {
            absolute.push_str(&folder.join(line).to_string_lossy());
        }
        absolute.push('\n');
    }
    absolute
}

/// The kernel cannot start an interpreter whose path is long or has a space. A shell can, with a
/// line that Python reads as a string.
fn with_usable_shebang(script: String, place: &Path) -> String {
    let place = place.to_string_lossy();
    let Some((first_line, body)) = script.split_once('\n') else { return script };
    let Some(after_place) = first_line.strip_prefix(&format!("#!{place}")) else { return script };
    if first_line.len() <= LONGEST_SHEBANG && !place.contains(char::is_whitespace) {
        return script;
    }
    let quoted_place = place.replace('\'', r#"'"'"'"#);
    format!("#!/bin/sh\n'''exec' '{quoted_place}'{after_place} \"$0\" \"$@\"\n' '''\n{body}")
}

fn short_text(file: &Path) -> Option<String> {
    let found = file.metadata().ok()?;
    if !found.is_file() || found.len() > LARGEST_SCRIPT {
        return None;
    }
    std::fs::read_to_string(file).ok()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const PACKAGES: &str = "lib/python3.11/site-packages";

    fn write(path: PathBuf, text: &str) {
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(path, text).unwrap();
    }

    #[test]
    fn an_overlay_sees_each_layer_and_leads_editable_installs_to_the_copy() {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        let users = top.join("users");
        write(users.join("pyvenv.cfg"), "home = /usr/bin\n");
        write(users.join("bin/tool"), &format!("#!{}/bin/python\npass\n", users.display()));
        write(users.join(PACKAGES).join("app.pth"), "/app/src\nold.egg\n");
        write(users.join(PACKAGES).join("finder.py"), "MAPPING = {'app': '/app/src'}\n");
        write(users.join(PACKAGES).join("six.py"), "pass\n");
        write(users.join(PACKAGES).join("a-nspkg.pth"), "import sys; sys._getframe(1)\n");

        let first = top.join("first");
        let second = top.join("the second");
        lay_overlay(&users, &first, &Relocation::default().with("/app", "/one")).unwrap();
        lay_overlay(&first, &second, &Relocation::default().with("/one", "/two")).unwrap();

        let read = |name| fs_err::read_to_string(second.join(PACKAGES).join(name)).unwrap();
        let top = top.display();
        assert_eq!(
            read(LAYERS),
            format!("{top}/first/{PACKAGES}\n{top}/users/{PACKAGES}\n{NO_BYTECODE}")
        );
        assert_eq!(read("app.pth"), format!("/two/src\n{top}/users/{PACKAGES}/old.egg\n"));
        assert_eq!(read("finder.py"), "MAPPING = {'app': '/two/src'}\n");
        assert_eq!(
            read("a-nspkg.pth"),
            format!(
                "import site; site.addpackage(\"{top}/first/{PACKAGES}\", \"a-nspkg.pth\", None)\n"
            )
        );
        assert!(!second.join(PACKAGES).join("six.py").exists());
        let script = fs_err::read_to_string(second.join("bin/tool")).unwrap();
        assert!(script.contains(&format!("'''exec' '{top}/the second'/bin/python ")), "{script}");
    }
}
