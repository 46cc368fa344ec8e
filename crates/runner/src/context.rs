//! What the engines of one job share.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, MutexGuard, RwLock};
use std::time::Instant;

use camino::Utf8PathBuf;
use redden_model::{Event, Phase};

use crate::Job;
use crate::cache::Slot;
use crate::trust::Trust;

pub(crate) struct Context<'a> {
    pub(crate) job: Job<'a>,
    pub(crate) slot: &'a Slot,
    pub(crate) started: Instant,
    /// Shared while a test runs, and held alone by a test that must have the machine to itself.
    pub(crate) turn: RwLock<()>,
    pub(crate) trust: Trust,
    pub(crate) launches: AtomicU64,
    pub(crate) phase_seconds: Mutex<BTreeMap<Phase, f64>>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(job: Job<'a>, slot: &'a Slot) -> Self {
        Self {
            job,
            slot,
            started: Instant::now(),
            turn: RwLock::default(),
            trust: Trust::default(),
            launches: AtomicU64::default(),
            phase_seconds: Mutex::default(),
        }
    }

    pub(crate) fn timed<T>(&self, phase: Phase, work: impl FnOnce() -> T) -> T {
        (self.job.events)(Event::Phase(phase));
        let started = Instant::now();
        let result = work();
        *locked(&self.phase_seconds).entry(phase).or_default() += started.elapsed().as_secs_f64();
        result
    }

    pub(crate) fn note(&self, line: &str) {
        (self.job.events)(Event::Note(line));
    }

    pub(crate) fn is_over_budget(&self) -> bool {
        self.job.options.budget.is_some_and(|budget| self.started.elapsed() >= budget)
    }

    /// Another revision gets stages of its own, so that both stay warm.
    pub(crate) fn stage_folder(&self, name: &str) -> Utf8PathBuf {
        let project = self.job.project;
        self.slot.folder.join(if project.root == project.origin {
            name.into()
        } else {
            format!("base-{name}")
        })
    }

    /// The members whose tests count.
    pub(crate) fn tested_packages(&self) -> BTreeSet<&'a str> {
        let Job { project, mutants, options, .. } = self.job;
        let files: BTreeSet<_> = mutants.iter().map(|mutant| &mutant.file).collect();
        let sources = files.into_iter().filter_map(|file| project.sources.get(file));
        match &options.test_packages[..] {
            [] => sources.flat_map(|source| &source.tested_by).map(String::as_str).collect(),
            named => named.iter().map(String::as_str).collect(),
        }
    }

    /// Whether any audited file of the project holds one of these texts.
    pub(crate) fn sources_mention(&self, texts: &[&str]) -> bool {
        let mut sources = self.job.project.sources.values();
        let mentions = |code: &str| texts.iter().any(|text| code.contains(text));
        sources.any(|it| mentions(&it.text))
            || self.job.project.scripts.values().any(|it| mentions(&it.text))
    }
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("a thread that panics ends the audit")
}

pub(crate) fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part.as_ref()).update(&[0xff]);
    }
    hasher.finalize().to_hex()[..24].to_owned()
}
