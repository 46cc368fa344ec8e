//! What a project reads beyond its own folder. It is linked, and not copied, but verdicts depend on it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::disk::Stamp;
use super::packages::{is_in_packages, stamp_of_packages};
use super::plan::{Entry, INHERITED, is_installed, is_output};
use crate::paths::normal;
use crate::{Project, git};

/// Bounds the cost of a string that happens to name a huge folder.
const MAX_FILES_PER_INPUT: usize = 20_000;

/// Path dependencies and theirs, the targets of links, and what the code names above the project.
pub(super) fn inputs(
    project: &Project,
    root: &Path,
    entries: &BTreeMap<PathBuf, Entry>,
) -> BTreeSet<PathBuf> {
    let origin = project.origin.as_std_path();
    let folders = project.packages.iter().map(|package| origin.join(&package.folder));
    let mut waiting: Vec<_> = folders.chain([origin.to_owned()]).map(|at| normal(&at)).collect();
    let mut inputs = BTreeSet::new();
    while let Some(folder) = waiting.pop() {
        if inputs.insert(folder.clone()) {
            let manifest = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
            let manifest = toml::Value::Table(manifest.parse().unwrap_or_default());
            waiting.extend(paths_in(&manifest).into_iter().map(|path| normal(&folder.join(path))));
        }
    }
    let mut named = named_neighbours(project);
    for (name, source) in &project.sources {
        let package = project.package(&source.package).map(|package| &*package.folder);
        for (at, _) in source.text.match_indices("\"..").chain(source.text.match_indices("\"/..")) {
            let path = source.text[at + 1..].split(['"', '{']).next().unwrap_or("");
            let bases = package.into_iter().chain(name.parent());
            named.extend(bases.map(|base| origin.join(base).join(path.trim_start_matches('/'))));
        }
    }
    for (link, entry) in entries {
        if let Entry::Link(target) = entry
            && let Some(folder) = link.parent().and_then(|at| at.strip_prefix(root).ok())
            && !target.starts_with(root)
            && !is_installed(target)
            && !link.iter().any(|part| part == "node_modules")
            && !folder.starts_with(".git")
        {
            named.push(origin.join(folder).join(target));
        }
    }
    inputs.extend(named.iter().map(|at| normal(at)).filter(|at| !origin.starts_with(at)));
    inputs.retain(|input| !input.starts_with(origin) && input.exists());
    inputs
}

fn paths_in(value: &toml::Value) -> Vec<&str> {
    let own = value.get("path").and_then(toml::Value::as_str);
    let inner = value.as_table().into_iter().flat_map(toml::Table::values);
    own.into_iter().chain(inner.flat_map(paths_in)).collect()
}

/// Hashes the sizes and dates of `inputs`, of inherited settings, and of the rest of the repository.
pub(super) fn digest(project: &Project, inputs: &BTreeSet<PathBuf>, hasher: &mut blake3::Hasher) {
    let origin = project.origin.as_std_path();
    let mut files = BTreeSet::new();
    for folder in origin.ancestors().skip(1) {
        let names = INHERITED.iter().chain(&[".cargo/config.toml", ".cargo/config"]);
        files.extend(names.map(|name| folder.join(name)));
    }
    let top = project.origin.ancestors().find(|folder| folder.join(".git").exists());
    if let Some(top) = top.filter(|&top| top != project.origin) {
        let tracked = git::tracked(top).unwrap_or_default();
        files.extend(tracked.iter().map(|name| top.as_std_path().join(name)));
    }
    for input in inputs {
        files.extend(files_in(input, origin));
    }
    for path in files.iter().filter(|path| !path.starts_with(origin)) {
        hash_stamp(path, hasher);
    }
}

/// A digest of the sizes and dates of a file, or of those in a folder, less build output.
pub fn stamp(path: &camino::Utf8Path) -> String {
    if is_in_packages(path) {
        return stamp_of_packages(path);
    }
    let mut hasher = blake3::Hasher::new();
    for file in files_in(path.as_ref(), Path::new("")) {
        hash_stamp(&file, &mut hasher);
    }
    hasher.finalize().to_string()
}

fn files_in(input: &Path, except: &Path) -> impl Iterator<Item = PathBuf> {
    let is_read = move |at: &Path| {
        at != except
            && !at.ends_with(".git")
            && !(at.is_dir() && (is_output(at) || is_installed(at)))
    };
    let walk = WalkDir::new(input).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(move |entry| is_read(entry.path())).flatten();
    walk.take(MAX_FILES_PER_INPUT).map(walkdir::DirEntry::into_path)
}

fn hash_stamp(path: &Path, hasher: &mut blake3::Hasher) {
    if let Some(file) = path.metadata().ok().filter(std::fs::Metadata::is_file) {
        let Stamp { length, modified, .. } = Stamp::of(&file);
        hasher.update(format!("{path:?} {length} {modified:?}\n").as_bytes());
    }
}

/// The neighbours of the project that code which climbs out of a folder names in a string.
fn named_neighbours(project: &Project) -> Vec<PathBuf> {
    let Some(above) = project.origin.parent().filter(|it| it.parent().is_some()) else {
        return Vec::new();
    };
    let climbs = |text: &&String| {
        [".parent()", ".pop()", ".ancestors()", "\"..\""].iter().any(|it| text.contains(it))
    };
    let texts = project.sources.values().map(|source| &source.text).filter(climbs);
    let joined =
        texts.flat_map(|text| text.split("join(\"").skip(1).chain(text.split("push(\"").skip(1)));
    let names = joined
        .filter_map(|rest| rest.split(['"', '/']).next())
        .filter(|it| !it.is_empty() && !it.starts_with('.'));
    names.map(|name| above.join(name).into()).collect()
}
