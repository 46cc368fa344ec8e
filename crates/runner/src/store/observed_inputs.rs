//! What builds and tests read outside the project, and its installed packages. A change there ends all reuse.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::{Project, content_of_packages, is_in_packages};
use serde::{Deserialize, Serialize};
use tracing::debug;

use super::build_reads::{BuildReads, SeenRead};
use super::reads::Read;
use super::{CacheDir, digest, stale_builds};

const FILE: &str = "observed-inputs.json";
/// Every program reads this index, and installing any library changes it. That is no reason to
/// compile every package again, since the libraries that were loaded are inputs themselves.
const INDEX_OF_LIBRARIES: &str = "/etc/ld.so.cache";

/// What a compiler or a tool names as an input, whether or not a read of it is seen.
#[derive(Debug, Default)]
pub(crate) struct Inputs {
    /// Files and folders, by any of their names.
    pub(crate) paths: BTreeSet<Utf8PathBuf>,
    pub(crate) variables: BTreeSet<String>,
}

/// Inputs are known only after a build, and reuse is decided before one. So each run checks those
/// that earlier runs have seen.
pub(crate) struct ObservedInputs<'a> {
    cache_dir: &'a CacheDir,
    /// A read beneath these is no input, since another input stands for it.
    covered: Vec<Utf8PathBuf>,
    /// What this job's own builds and tests have written outside the copies.
    written: BTreeSet<Utf8PathBuf>,
    /// The user's name for an input that has changed since the last job.
    change: Option<String>,
    state: State,
    build_reads: BuildReads<'a>,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    /// Changes whenever a known input does, and not when one is added.
    generation: String,
    paths: BTreeMap<Utf8PathBuf, String>,
    variables: BTreeMap<String, String>,
    /// For folders of packages. CI installs the same ones again for each run, with new dates.
    contents: BTreeMap<Utf8PathBuf, String>,
    reads: BTreeMap<Utf8PathBuf, SeenRead>,
    /// A path that was read holds a secret. It is not stored, so nothing shows that it is as it was.
    has_secret_path: bool,
}

fn stamp_of_variable(name: &str) -> String {
    digest([format!("{:?}", std::env::var_os(name))])
}

/// Also notes what the folder holds now.
fn has_same_packages(path: &Utf8Path, contents: &mut BTreeMap<Utf8PathBuf, String>) -> bool {
    let now = content_of_packages(path);
    contents.insert(path.to_owned(), now.clone()) == Some(now)
}

impl State {
    /// Looks at the inputs that were named, and gives those that have changed.
    fn renew_named(&mut self) -> Vec<String> {
        let mut changes = Vec::new();
        for (path, then) in &mut self.paths {
            let now = redden_project::stamp(path);
            if *then != now && !is_in_packages(path) {
                changes.push(format!("{path:?}"));
            } else if *then != now && !has_same_packages(path, &mut self.contents) {
                changes.push(format!("an installed package in {path:?}"));
            }
            *then = now;
        }
        for (name, then) in &mut self.variables {
            let now = stamp_of_variable(name);
            if *then != now {
                changes.push(format!("the variable {name}"));
            }
            *then = now;
        }
        changes
    }

    /// As [`Self::renew_named`], for the paths that were read. Also gives the packages to build again.
    fn renew_reads(&mut self) -> (Vec<String>, BTreeSet<String>) {
        let mut changes = Vec::new();
        let mut stale = BTreeSet::new();
        for (path, read) in &mut self.reads {
            if read.sighting.renew(path.as_ref()) {
                changes.push(format!("{path:?}"));
                stale.append(&mut read.packages);
            }
        }
        if std::mem::take(&mut self.has_secret_path) {
            changes.insert(0, "a file that has a secret in its path may have".into());
        }
        (changes, stale)
    }

    /// No verdict is left, so only the reads of the builds that stay still matter.
    fn begin_generation(&mut self, stale: &BTreeSet<String>) {
        self.generation =
            digest([&self.generation, &format!("{:?}", std::time::SystemTime::now())]);
        self.reads.retain(|_, read| {
            read.packages.retain(|package| !stale.contains(package));
            !read.packages.is_empty()
        });
    }

    fn add_read(&mut self, Read { path, look, package }: Read) {
        let package = if path == INDEX_OF_LIBRARIES { None } else { package };
        SeenRead::add(&mut self.reads, path.clone(), Read { path, look, package });
    }
}

impl<'a> ObservedInputs<'a> {
    pub(crate) fn open(cache_dir: &'a CacheDir, project: &'a Project) -> io::Result<Self> {
        let bytes = std::fs::read(cache_dir.folder.join(FILE)).unwrap_or_default();
        let mut state = State::default();
        if let Ok(stored) = serde_json::from_slice(&bytes) {
            state = stored;
        } else {
            // Without the record, nothing shows that an input is as it was.
            stale_builds::remove_all(&cache_dir.folder)?;
            state.begin_generation(&BTreeSet::new());
        }
        let mut changes = state.renew_named();
        let (changed_reads, stale) = state.renew_reads();
        changes.extend(changed_reads);
        if !changes.is_empty() {
            debug!(?changes, ?stale, "cache miss for every mutant: these inputs have changed");
            stale_builds::remove_packages(&cache_dir.folder, &stale)?;
            state.begin_generation(&stale);
        }
        let observed = Self {
            cache_dir,
            covered: Vec::new(),
            written: BTreeSet::new(),
            change: changes.into_iter().next(),
            state,
            build_reads: BuildReads::renew(cache_dir, project)?,
        };
        observed.save().map(|()| observed)
    }

    pub(super) fn generation(&self) -> &str {
        &self.state.generation
    }

    pub(super) fn change(&self) -> Option<&str> {
        self.change.as_deref()
    }

    /// The caller has other inputs that stand for all that is beneath these real paths.
    pub(crate) fn cover(&mut self, paths: Vec<Utf8PathBuf>) {
        self.covered.extend(paths);
    }

    /// Also takes in all that was seen to be read so far. Call it before a verdict is stored.
    pub(crate) fn add(&mut self, inputs: &Inputs) -> io::Result<()> {
        for path in inputs.paths.iter().filter_map(|path| path.canonicalize_utf8().ok()) {
            self.add_path(path);
        }
        // Cargo sets these itself, for each compilation.
        for name in
            inputs.variables.iter().filter(|it| !it.starts_with("CARGO") && *it != "OUT_DIR")
        {
            self.state.variables.entry(name.clone()).or_insert_with(|| stamp_of_variable(name));
        }
        self.add_reads();
        self.save()
    }

    fn add_path(&mut self, path: Utf8PathBuf) {
        let origin = &self.cache_dir.reads.places.origin;
        let holds_packages = is_in_packages(&path);
        let is_tracked =
            path.starts_with(&self.cache_dir.folder) || path.starts_with(origin) && !holds_packages;
        // The stamp of any other folder passes over the packages in it.
        let covers = |above: &Utf8Path| {
            self.state.paths.contains_key(above) && is_in_packages(above) == holds_packages
        };
        if is_tracked || path.ancestors().any(covers) || origin.starts_with(&path) {
            return;
        }
        self.state.paths.insert(path.clone(), redden_project::stamp(&path));
        // Reading them all takes seconds, so elsewhere it waits until their dates have moved.
        if holds_packages && std::env::var_os("CI").is_some() {
            self.state.contents.insert(path.clone(), content_of_packages(&path));
        }
    }

    fn add_reads(&mut self) {
        let CacheDir { reads: log, opened, secrets, .. } = self.cache_dir;
        let reads = log.take();
        let in_project = |path: &Utf8PathBuf| redden_project::relative(&log.places.origin, path);
        for file in &reads.measured {
            opened.add_measured(&in_project(file));
        }
        opened.add_sought(reads.sought.iter().map(in_project));
        for read in reads.of_builds {
            self.build_reads.add(read);
        }
        self.written.extend(reads.written);
        if reads.are_incomplete {
            opened.add_all();
        }
        let packages = self.state.paths.keys().filter(|path| is_in_packages(path));
        let covered = Vec::from_iter(packages.chain(&self.covered).cloned());
        for read in reads.outside {
            // What a build writes, as ccache does, is its own cache, which other builds change too.
            let is_output = read.package.is_some() && self.written.contains(&read.path);
            if is_output || covered.iter().any(|folder| read.path.starts_with(folder)) {
                continue;
            }
            if self.state.reads.contains_key(&read.path)
                || secrets.mask(read.path.as_str()) == read.path
            {
                self.state.add_read(read);
            } else {
                debug!("cache miss in the next run: a path that was read holds a secret");
                self.state.has_secret_path = true;
            }
        }
    }

    fn save(&self) -> io::Result<()> {
        self.build_reads.save()?;
        fs_err::write(self.cache_dir.folder.join(FILE), serde_json::to_vec(&self.state)?)
    }
}

impl Drop for ObservedInputs<'_> {
    /// A job that has failed leaves builds too, and they will not read their files again.
    fn drop(&mut self) {
        self.add_reads();
        // Every mutant's tests have written there since, and that is no change of the user's.
        for path in &self.written {
            if let Some(read) = self.state.reads.get_mut(path) {
                read.sighting.renew(path.as_ref());
            }
        }
        if let Err(error) = self.save() {
            debug!(%error, "cache miss in the next run: what was read could not be stored");
        }
    }
}
