//! The project's data files at which a build script or a macro has looked. Cargo knows only of those
//! that are declared to it, so a kept build could differ from one in an empty cache.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::io;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::{Project, Sighting, relative};
use serde::{Deserialize, Serialize};
use tracing::debug;

use super::reads::Read;
use super::{CacheDir, stale_builds};

const FILE: &str = "build-reads.json";

pub(super) struct BuildReads<'a> {
    cache_dir: &'a CacheDir,
    project: &'a Project,
    state: State,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    of_the_working_tree: Looks,
    /// Another revision has other files, and copies of its own.
    of_a_base: Looks,
    /// The packages for which the user has changed a file while they were being built.
    overtaken: BTreeSet<String>,
}

/// By their paths from the project's root.
#[derive(Default, Serialize, Deserialize)]
struct Looks {
    by_content: BTreeMap<Utf8PathBuf, SeenRead>,
    /// A file that is hidden, or that git ignores, may hold a password, so it has its size and date, and no digest.
    by_date: BTreeMap<Utf8PathBuf, (String, BTreeSet<String>)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SeenRead {
    pub(super) sighting: Sighting,
    /// The packages whose builds have read it.
    pub(super) packages: BTreeSet<String>,
}

impl SeenRead {
    /// Adds a look to those that are known under `name`.
    pub(super) fn add(all: &mut BTreeMap<Utf8PathBuf, Self>, name: Utf8PathBuf, read: Read) {
        let sight = || Sighting::of(read.path.as_ref(), read.look);
        let first = || Self { sighting: sight(), packages: BTreeSet::new() };
        let seen = all.entry(name).or_insert_with(first);
        if seen.sighting.look < read.look {
            seen.sighting = sight();
        }
        seen.packages.extend(read.package);
    }
}

impl<'a> BuildReads<'a> {
    /// Has cargo build again each package for which one of them has changed, come or gone.
    pub(super) fn renew(cache_dir: &'a CacheDir, project: &'a Project) -> io::Result<Self> {
        let bytes = std::fs::read(cache_dir.folder.join(FILE)).unwrap_or_default();
        // Without the record, any kept build of a member may rest on any file.
        let unknown = |_| State {
            overtaken: project.packages.iter().map(|package| package.name.clone()).collect(),
            ..State::default()
        };
        let state = serde_json::from_slice(&bytes).unwrap_or_else(unknown);
        let mut own = Self { cache_dir, project, state };
        let mut stale = std::mem::take(&mut own.state.overtaken);
        let Looks { by_content, by_date } = own.looks();
        by_content.retain(|path, read| {
            let has_changed = read.sighting.renew(project.root.join(path).as_ref());
            stale.extend(read.packages.iter().filter(|_| has_changed).cloned());
            !has_changed
        });
        by_date.retain(|path, (stamp, packages)| {
            let has_changed = *stamp != size_and_date(&project.root.join(path));
            stale.extend(packages.iter().filter(|_| has_changed).cloned());
            !has_changed
        });
        if !stale.is_empty() {
            debug!(?stale, "cache miss: these builds may have looked at a file that has changed");
        }
        stale_builds::remove_packages(&cache_dir.folder, &stale)?;
        Ok(own)
    }

    fn looks(&mut self) -> &mut Looks {
        if self.project.root == self.project.origin {
            &mut self.state.of_the_working_tree
        } else {
            &mut self.state.of_a_base
        }
    }

    pub(super) fn add(&mut self, read: Read) {
        let project = self.project;
        let name = relative(&project.origin, &read.path);
        // Cargo sees to the sources, and git changes its own files at every turn.
        let is_data = !project.sources.contains_key(&name) && name.iter().all(|it| it != ".git");
        if !is_data || project.secrets().mask(name.as_str()) != name {
            return;
        }
        let path = project.root.join(&name);
        // The build has read a copy, which was made when the job began.
        let changed =
            path.metadata().ok().filter(Metadata::is_file).and_then(|it| it.modified().ok());
        if changed.is_some_and(|date| self.cache_dir.began < date && date <= SystemTime::now()) {
            self.state.overtaken.extend(read.package.clone());
        }
        if path.is_file()
            && !path.is_symlink()
            && (project.is_ignored(&name) || name.iter().any(|it| it.starts_with('.')))
        {
            let first = || (size_and_date(&path), BTreeSet::new());
            self.looks().by_date.entry(name).or_insert_with(first).1.extend(read.package);
        } else {
            SeenRead::add(&mut self.looks().by_content, name, Read { path, ..read });
        }
    }

    pub(super) fn save(&self) -> io::Result<()> {
        fs_err::write(self.cache_dir.folder.join(FILE), serde_json::to_vec(&self.state)?)
    }
}

fn size_and_date(path: &Utf8Path) -> String {
    let found = path.metadata().ok().filter(Metadata::is_file);
    format!("{:?}", found.map(|it| (it.len(), it.modified().ok())))
}
