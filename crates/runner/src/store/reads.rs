//! What the launches of a job have read before its first mutant, on its way to the lasting records.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::{Look, Project};
use serde::{Deserialize, Serialize};

use crate::parallel::locked;

/// A look at a real path.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Read {
    pub(crate) path: Utf8PathBuf,
    pub(crate) look: Look,
    /// The package whose build has looked, or `None` for a test.
    pub(crate) package: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reads {
    pub(crate) outside: BTreeSet<Read>,
    /// The user's paths of the files that were measured in a copy.
    pub(crate) measured: BTreeSet<Utf8PathBuf>,
    /// The user's paths of what was looked for in a copy in vain, and of the folders that were listed.
    pub(crate) sought: BTreeSet<Utf8PathBuf>,
    /// The looks of builds at a copy's files, by the user's paths.
    pub(crate) of_builds: BTreeSet<Read>,
    /// The files outside that were written, made or removed, and the folders of the last two.
    pub(crate) written: BTreeSet<Utf8PathBuf>,
    /// Some process may have read what is not listed here.
    pub(crate) are_incomplete: bool,
    /// An unconfined process has asked for what the watch itself keeps it from.
    pub(crate) has_hindered: bool,
}

/// What tells a path in a copy from one outside. All of these are real paths.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Places {
    pub(crate) origin: Utf8PathBuf,
    pub(crate) cache: Utf8PathBuf,
    /// The temp folder that holds another revision, if the job is on one.
    pub(crate) checkout: Option<Utf8PathBuf>,
}

pub(crate) struct ReadLog {
    pub(crate) places: Places,
    reads: Mutex<Reads>,
    /// It stays set when the reads are taken.
    has_missed_any: AtomicBool,
}

impl ReadLog {
    pub(super) fn new(cache_folder: &Utf8Path, project: &Project) -> Self {
        // A checkout is a copy, so it holds the project's whole path.
        let checkout = project.root.ancestors().nth(project.origin.components().count());
        let places = Places {
            origin: project.origin.clone(),
            cache: cache_folder.to_owned(),
            checkout: checkout.map(Utf8Path::to_owned),
        };
        Self { places, reads: Mutex::default(), has_missed_any: AtomicBool::new(false) }
    }

    pub(crate) fn add(&self, more: Reads) {
        let reads = &mut *locked(&self.reads);
        reads.outside.extend(more.outside);
        reads.measured.extend(more.measured);
        reads.sought.extend(more.sought);
        reads.of_builds.extend(more.of_builds);
        reads.written.extend(more.written);
        reads.are_incomplete |= more.are_incomplete;
        self.has_missed_any.fetch_or(more.are_incomplete, Ordering::Relaxed);
    }

    pub(crate) fn has_missed_any(&self) -> bool {
        self.has_missed_any.load(Ordering::Relaxed)
    }

    pub(super) fn take(&self) -> Reads {
        std::mem::take(&mut locked(&self.reads))
    }
}
