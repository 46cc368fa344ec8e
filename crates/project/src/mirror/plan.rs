//! What a copy should hold.
//!
//! The project keeps its whole absolute path inside the copy. Each folder above it holds links to
//! its real neighbours, so `../units`, an ancestor's `.cargo` and a toolchain file are all found.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::installs::may_install_packages;
use super::outside;
use super::overlay::{self, is_virtual_environment};
use super::packages::is_name_of_a_cache;
use super::relocation::Relocation;
use crate::paths::{normal, way};
use crate::{Project, Role};

/// In a folder with more entries than this, only the neighbours known to matter are linked.
const MAX_NEIGHBOURS: usize = 1000;
/// What tools look for in the folders above a project.
pub(super) const INHERITED: [&str; 5] =
    [".cargo", "Cargo.toml", "node_modules", "rust-toolchain", "rust-toolchain.toml"];

/// What a package manager rewrites in the folders above a member of its workspace.
const LOCK_FILES: [&str; 4] = ["uv.lock", "pdm.lock", "package-lock.json", "pnpm-lock.yaml"];

pub(super) enum Entry {
    Folder,
    Link(PathBuf),
    File(PathBuf, Box<Metadata>),
    Text(String, Option<std::fs::Permissions>),
}

pub(super) struct Plan<'a> {
    project: &'a Project,
    /// Stands for `/` in the copy.
    top: &'a Path,
    /// What is copied and not linked, by its path beside `project.root`.
    copied: BTreeSet<PathBuf>,
    /// Whether the packages in `node_modules` are copied too.
    copies_packages: bool,
    /// By absolute path in the copy, so a folder comes before what is in it.
    pub(super) entries: BTreeMap<PathBuf, Entry>,
    /// What the project reads through links.
    pub(super) outside: BTreeSet<PathBuf>,
    /// The user's folders of installed packages.
    pub(super) installed: BTreeSet<PathBuf>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(project: &'a Project, top: &'a Path) -> io::Result<Self> {
        let root = project.root.as_std_path();
        let mut copied = BTreeSet::from([root.to_owned()]);
        let members = project.packages.iter().map(|package| &package.folder);
        for place in members.chain(project.sources.keys()).map(|place| root.join(place)) {
            let real = place.canonicalize().unwrap_or_else(|_| normal(&place));
            if !real.ancestors().any(|above| copied.contains(above)) {
                copied.insert(real);
            }
        }
        let mut plan = Self {
            project,
            top,
            copied,
            copies_packages: may_install_packages(project),
            entries: BTreeMap::new(),
            outside: BTreeSet::new(),
            installed: BTreeSet::new(),
        };
        for place in plan.copied.clone() {
            plan.add(&place, plan.in_copy(&place))?;
        }
        plan.add_own_neighbours();
        plan.add_sources();
        plan.add_repository(project.origin.as_ref())?;
        plan.outside = outside::inputs(project, &plan.root(), &plan.entries);
        plan.add_neighbours()?;
        Ok(plan)
    }

    pub(super) fn root(&self) -> PathBuf {
        self.under_top(self.project.origin.as_ref())
    }

    /// Where a path beside `project.root` is in the copy.
    pub(super) fn in_copy(&self, path: &Path) -> PathBuf {
        let way = way(self.project.root.as_ref(), path);
        self.under_top(&normal(&self.project.origin.as_std_path().join(way)))
    }

    /// The files of the copy that must not outlast a job: git's own, and those that it does not
    /// track. New code that is not ignored may stay, since a report holds it anyway.
    pub(super) fn local_files(&self) -> BTreeSet<PathBuf> {
        let project = self.project;
        let published = project.sources.keys().filter(|name| !project.is_ignored(name));
        let published: BTreeSet<_> =
            published.map(|name| self.source_in_copy(name.as_ref())).collect();
        let root = self.root();
        let mut local = BTreeSet::new();
        for (path, entry) in &self.entries {
            let original = normal(&project.origin.as_std_path().join(way(&root, path)));
            if matches!(entry, Entry::File(..) | Entry::Text(..))
                && project.is_local(&original)
                && !published.contains(path)
            {
                local.insert(path.clone());
            }
        }
        local
    }

    fn relocation(&self) -> Relocation {
        Relocation::default().with(&self.project.origin, self.root())
    }

    pub(super) fn under_top(&self, path: &Path) -> PathBuf {
        let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
        self.top.components().chain(names).collect()
    }

    pub(super) fn add(&mut self, from: &Path, to: PathBuf) -> io::Result<()> {
        // What has just vanished, or cannot be read, the tests could not have read either.
        let Ok(found) = from.symlink_metadata() else {
            return Ok(());
        };
        if is_installed(from) && !self.holds_sources(from) {
            self.installed.insert(from.to_owned());
        }
        let entry = if is_virtual_environment(from) && !self.holds_sources(from) {
            self.entries.extend(overlay::entries(from, &to, &self.relocation()));
            Entry::Folder
        } else if found.is_symlink() {
            Entry::Link(self.retarget(from).unwrap_or(fs_err::read_link(from)?))
        } else if found.is_file() {
            self.file(from, found)
        } else if !found.is_dir() || from.ends_with(".git") {
            return Ok(());
        } else if from.ends_with("node_modules") {
            self.packages(from, &to)?
        } else if self.is_output(from) && !self.holds_sources(from) {
            return Ok(());
        } else {
            for child in from.read_dir().into_iter().flatten() {
                let name = child?.file_name();
                self.add(&from.join(&name), to.join(name))?;
            }
            Entry::Folder
        };
        self.entries.insert(to, entry);
        Ok(())
    }

    /// `node_modules` is a real folder of links, since tools keep their caches in it, and since a
    /// link in it may lead to a package of the project itself. What package managers write beside
    /// the packages is the copy's own.
    fn packages(&mut self, from: &Path, to: &Path) -> io::Result<Entry> {
        for child in fs_err::read_dir(from)? {
            let child = child?;
            let name = child.file_name().to_string_lossy().into_owned();
            let place = to.join(&name);
            if is_name_of_a_cache(&name) {
                continue;
            }
            let holds_packages =
                name.starts_with('@') || [".bin", ".pnpm", "node_modules"].contains(&&*name);
            if self.copies_packages || !child.file_type()?.is_dir() {
                self.add(&child.path(), place)?;
            } else if holds_packages {
                let folder = self.packages(&child.path(), &place)?;
                self.entries.insert(place, folder);
            } else {
                self.entries.insert(place, Entry::Link(child.path()));
            }
        }
        Ok(Entry::Folder)
    }

    fn is_output(&self, folder: &Path) -> bool {
        is_output(folder)
            || folder == self.project.target_folder
            || Some(folder) == self.top.parent()
    }

    fn holds_sources(&self, folder: &Path) -> bool {
        let mut sources = self.project.sources.keys();
        self.copied.contains(folder)
            || sources.any(|name| self.project.root.join(name).starts_with(folder))
    }

    /// A manifest that names the project by its absolute path must name the copy.
    fn file(&self, from: &Path, found: Metadata) -> Entry {
        if from.ends_with("Cargo.toml")
            || from.ends_with(".cargo/config.toml")
            || from.ends_with(".cargo/config")
        {
            let text = std::fs::read_to_string(from).unwrap_or_default();
            let old = &self.project.root;
            let new = self.root();
            let moved = ["\"/", "\"\"", "'/", "''"].iter().fold(text.clone(), |text, ends| {
                let (open, close) = ends.split_at(1);
                let new = format!("{open}{}{close}", new.display());
                text.replace(&format!("{open}{old}{close}"), &new)
            });
            let moved = self.without_lists_read_twice(from, &moved).unwrap_or(moved);
            if moved != text {
                return Entry::Text(moved, Some(found.permissions()));
            }
        }
        if from.ends_with(".pdm-python")
            && let Ok(python) = std::fs::read_to_string(from)
        {
            return Entry::Text(self.relocation().apply(&python), Some(found.permissions()));
        }
        Entry::File(from.to_owned(), Box::new(found))
    }

    /// With the cache inside the project, cargo reads the user's own settings above the copy's, and
    /// joins their lists. The rest of the copy's stays, since its paths must lead into the copy.
    fn without_lists_read_twice(&self, from: &Path, text: &str) -> Option<String> {
        fn remove_lists(table: &mut toml::Table) {
            table.retain(|_, value| !value.is_array());
            for inner in table.iter_mut().filter_map(|(_, value)| value.as_table_mut()) {
                remove_lists(inner);
            }
        }
        let folder = from.parent().filter(|it| it.ends_with(".cargo"))?.parent()?;
        let in_origin = normal(
            &self.project.origin.as_std_path().join(way(self.project.root.as_ref(), folder)),
        );
        if !self.top.starts_with(in_origin) {
            return None;
        }
        let mut settings = text.parse().ok()?;
        remove_lists(&mut settings);
        Some(settings.to_string())
    }

    /// The new target of a link that leads to something copied, unless its own will do.
    fn retarget(&self, link: &Path) -> Option<PathBuf> {
        let real = link.canonicalize().ok()?;
        let written = link.read_link().ok()?;
        if written.is_relative() && normal(&link.parent()?.join(written)) == real {
            return None;
        }
        let is_copied = |place: &PathBuf| real.starts_with(place) || place.starts_with(&real);
        Some(if self.copied.iter().any(is_copied) { self.in_copy(&real) } else { real })
    }

    /// In the checkout of another revision, one of these may still be a link to the user's file.
    fn add_own_neighbours(&mut self) {
        for name in &self.project.own_neighbours {
            let place = normal(self.project.root.join(name).as_ref());
            if let Some(found) = place.metadata().ok().filter(Metadata::is_file) {
                self.entries.insert(self.in_copy(&place), self.file(&place, found));
            }
            if !place.ancestors().any(|above| self.copied.contains(above)) {
                self.copied.insert(place);
            }
        }
    }

    /// Sources are copied as they were parsed, even if the user has saved them again since.
    fn add_sources(&mut self) {
        let sources = self.project.sources.iter();
        for (name, source) in sources.filter(|(_, source)| source.role != Role::Unparsed) {
            let from = self.project.root.join(name);
            let to = self.source_in_copy(name.as_ref());
            let mode = from.metadata().map(|file| file.permissions()).ok();
            self.entries.insert(to, Entry::Text(source.text.clone(), mode));
        }
        if !self.project.packages.is_empty() {
            // Tests take for granted that it is there to write in.
            self.entries.entry(self.root().join("target")).or_insert(Entry::Folder);
        }
    }

    /// The real file in the copy that a name relative to the project leads to.
    pub(super) fn source_in_copy(&self, name: &Path) -> PathBuf {
        let path = self.project.root.as_std_path().join(name);
        self.in_copy(&path.canonicalize().unwrap_or(path))
    }

    fn add_neighbours(&mut self) -> io::Result<()> {
        let origin = self.project.origin.as_std_path();
        let root = self.project.root.as_std_path();
        let places: BTreeSet<_> =
            self.copied.iter().map(|at| normal(&origin.join(way(root, at)))).collect();
        let above: BTreeSet<_> =
            places.iter().flat_map(|place| place.ancestors().skip(1)).collect();
        for &folder in &above {
            self.entries.insert(self.under_top(folder), Entry::Folder);
        }
        for neighbour in
            above.into_iter().flat_map(|folder| self.neighbours(folder)).collect::<Vec<_>>()
        {
            // If it is not in the copy by now, this revision does not have it.
            if places.contains(&neighbour) {
                continue;
            }
            let to = self.under_top(&neighbour);
            let is_written_by_installers = is_virtual_environment(&neighbour)
                || self.copies_packages && neighbour.ends_with("node_modules")
                || LOCK_FILES.iter().any(|name| neighbour.ends_with(name));
            if is_written_by_installers && !self.entries.contains_key(&to) {
                self.add(&neighbour, to.clone())?;
            }
            let target = self.retarget(&neighbour).or_else(|| neighbour.read_link().ok());
            self.entries.entry(to).or_insert(Entry::Link(target.unwrap_or(neighbour)));
        }
        Ok(())
    }

    fn neighbours(&self, folder: &Path) -> Vec<PathBuf> {
        let listed = folder.read_dir().into_iter().flatten().flatten();
        let mut neighbours: Vec<_> = listed.take(MAX_NEIGHBOURS + 1).map(|at| at.path()).collect();
        if neighbours.len() > MAX_NEIGHBOURS || folder == std::env::temp_dir() {
            let inputs =
                self.outside.iter().filter_map(|at| at.strip_prefix(folder).ok()?.iter().next());
            let names = inputs.chain(INHERITED.iter().map(AsRef::as_ref));
            neighbours = names.map(|name| folder.join(name)).filter(|at| at.exists()).collect();
        }
        // Cargo finds these by itself, and would join their lists of flags if it read them twice.
        let home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
        let home = home.or_else(|| Some(std::env::home_dir()?.join(".cargo")));
        neighbours.retain(|at| {
            !at.ends_with(".cargo") || !self.top.starts_with(folder) && Some(at) != home.as_ref()
        });
        neighbours
    }
}

/// Other languages' installed dependencies: large, and tied to their place.
pub(crate) fn is_installed(folder: &Path) -> bool {
    folder.ends_with("node_modules") || is_virtual_environment(folder)
}

/// A folder that a build, a cache or an audit fills.
pub(crate) fn is_output(folder: &Path) -> bool {
    let has = |name| folder.join(name).exists();
    let named = ["redden.out", "mutants.out", "mutants.out.old", "__pycache__"];
    let ignores_itself = || {
        let rules = std::fs::read_to_string(folder.join(".gitignore"));
        rules.is_ok_and(|rules| rules.lines().any(|rule| rule == "*"))
    };
    named.iter().any(|name| folder.ends_with(name))
        || has("CACHEDIR.TAG")
        || folder.ends_with("target") && has(".rustc_info.json")
        || has("report.json") && ignores_itself()
}
