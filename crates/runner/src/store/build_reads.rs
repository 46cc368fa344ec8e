//! The project's data files at which a build script or a macro has looked. Cargo knows only of those
//! that are declared to it, so a kept build could differ from one in an empty cache.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::{Project, Sighting, relative};
use serde::{Deserialize, Serialize};
use tracing::debug;

use super::reads::Read;
use super::stale_builds;

pub(super) struct BuildReads<'a> {
    file: Utf8PathBuf,
    project: &'a Project,
    /// By their paths from the project's root.
    reads: BTreeMap<Utf8PathBuf, SeenRead>,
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
    pub(super) fn renew(cache_folder: &Utf8Path, project: &'a Project) -> io::Result<Self> {
        // Another revision has other files, and copies of its own.
        let prefix = if project.root == project.origin { "" } else { "base-" };
        let file = cache_folder.join(format!("{prefix}build-reads.json"));
        let mut reads: BTreeMap<Utf8PathBuf, SeenRead> =
            serde_json::from_slice(&std::fs::read(&file).unwrap_or_default()).unwrap_or_default();
        let mut stale = BTreeSet::new();
        for (path, read) in &mut reads {
            if read.sighting.renew(project.root.join(path).as_ref()) {
                debug!(%path, ?read.packages, "cache miss: a build has looked at this path");
                stale.append(&mut read.packages);
            }
        }
        reads.retain(|_, read| !read.packages.is_empty());
        stale_builds::remove_packages(cache_folder, &stale)?;
        Ok(Self { file, project, reads })
    }

    pub(super) fn add(&mut self, read: Read) {
        let name = relative(&self.project.origin, &read.path);
        if self.project.secrets().mask(name.as_str()) == name {
            let path = self.project.root.join(&name);
            SeenRead::add(&mut self.reads, name, Read { path, ..read });
        }
    }

    pub(super) fn save(&self) -> io::Result<()> {
        fs_err::write(&self.file, serde_json::to_vec(&self.reads)?)
    }
}
