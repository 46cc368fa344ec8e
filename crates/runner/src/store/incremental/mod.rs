//! Verdicts that are reused after an edit, if nothing that they rest on has changed.
//!
//! The code is cut into function bodies, `#[test]` functions, and the rest. A change to the rest
//! starts a new journal. Within one, a verdict rests on the tests that were run for it and on
//! every function that they entered, with the mutant or without.

mod fingerprints;

use std::collections::{BTreeSet, HashMap};

use camino::Utf8Path;
use redden_model::{Mutant, Span, TestName, Verdict};
use redden_project::Project;
use serde::{Deserialize, Serialize};

use self::fingerprints::{Anchor, Functions, PieceKey};
use super::journal::{self, Journal};
use super::{Recalled, VerdictCache, digest};
use crate::error::Result;
use crate::judge::{Batch, BinaryId, Decision, Plan, SiteId, TestList, Unit};
use crate::{Detail, Options};

/// What the woven build and its baseline have shown.
pub(crate) struct Observed<'a> {
    pub(crate) woven_files: BTreeSet<&'a Utf8Path>,
    /// By file and body, the site that records a function's entry.
    pub(crate) entries: HashMap<(&'a Utf8Path, Span), SiteId>,
    pub(crate) tests: &'a TestList,
    /// Binaries with a harness of their own, which may run any `#[test]` function.
    pub(crate) opaque: BTreeSet<BinaryId>,
    pub(crate) traces: &'a [(Unit, Vec<(SiteId, u16)>)],
}

pub(crate) struct IncrementalCache {
    journal: Journal<Record>,
    functions: Functions,
    /// A digest of each unit's own text, and of the functions that it enters unmutated.
    units: HashMap<Unit, String>,
    tests: BTreeSet<TestName>,
    wants_all_killers: bool,
}

#[derive(Serialize, Deserialize)]
struct Record {
    batches_run: usize,
    pieces: Vec<PieceKey>,
    /// Of those batches and pieces.
    digest: String,
    verdict: Verdict,
    /// Where each kill's location is.
    anchors: Vec<Option<Anchor>>,
}

impl IncrementalCache {
    /// `all_but_sources` is a digest of all that a verdict can depend on but the Rust sources.
    pub(crate) fn open(
        folder: &Utf8Path,
        project: &Project,
        options: &Options,
        all_but_sources: &str,
        observed: &Observed<'_>,
    ) -> Result<Self> {
        let (functions, parts) = (
            fingerprints::index_functions(project, observed),
            fingerprints::separate_parts(project, observed),
        );
        let rest = digest([all_but_sources, &fingerprints::fingerprint_rest(project, &parts)]);
        let cases = observed.tests.0.iter().flat_map(|binary| &binary.tests);
        Ok(Self {
            journal: Journal::open(folder, &rest, options.fresh)?,
            units: fingerprints::fingerprint_tests(project, observed, &parts, &functions),
            functions,
            tests: cases.map(|case| case.name.clone()).collect(),
            wants_all_killers: options.detail >= Detail::Matrix,
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.journal.is_empty()
    }

    /// `None` if something that it should cover is gone.
    fn digest(&self, batches: &[Batch], pieces: &[PieceKey]) -> Option<String> {
        let mut parts = Vec::new();
        for &Batch { binary, ref tests } in batches {
            let tests =
                tests.as_ref().map_or(vec![None], |it| it.iter().copied().map(Some).collect());
            for test in tests {
                parts.push(self.units.get(&Unit { binary, test })?.as_str());
            }
        }
        for &piece in pieces {
            parts.push(self.functions.digest_of(piece)?);
        }
        Some(digest(parts))
    }
}

impl VerdictCache for IncrementalCache {
    fn recall(&self, mutant: &Mutant, plan: &Plan<'_>) -> Recalled {
        let Some(record) = self.journal.get(&journal::key(mutant)) else {
            return Recalled::Miss("it is new, or something outside function bodies has changed");
        };
        // A new test may kill a survivor, and belongs in a full list of killers.
        let batches_needed = match record.verdict {
            Verdict::KilledByTest { .. } if self.wants_all_killers => plan.reaching,
            Verdict::KilledByTest { .. } => record.batches_run,
            Verdict::Survived { .. } => plan.batches.len(),
            _ => return Recalled::Miss("it was inconclusive"),
        };
        if record.batches_run != batches_needed || batches_needed > plan.batches.len() {
            return Recalled::Miss("other tests reach it now");
        }
        let now = self.digest(&plan.batches[..batches_needed], &record.pieces);
        if now.as_ref() != Some(&record.digest) {
            return Recalled::Miss("one of its tests, or a function that they ran, has changed");
        }
        let mut kills = record.verdict.kills().to_vec();
        for (kill, anchor) in kills.iter_mut().zip(&record.anchors) {
            if !self.tests.contains(&kill.test) {
                return Recalled::Miss("its killer is gone");
            }
            if let (Some(anchor), Some((file, _))) = (anchor, kill.location.rsplit_once(':')) {
                kill.location = format!("{file}:{}", self.functions.line_of(*anchor));
            }
        }
        Recalled::Verdict(Verdict::killed(kills).unwrap_or_else(|| plan.survival.clone()))
    }

    fn remember(&self, mutant: &Mutant, plan: &Plan<'_>, decision: &Decision) -> Result<()> {
        let Decision { verdict, batches_run, sites_run, .. } = decision;
        let anchor = |location: &str| {
            let (file, line) = location.rsplit_once(':')?;
            self.functions.anchor(file.into(), line.parse().ok()?)
        };
        let anchors: Vec<_> = verdict.kills().iter().map(|kill| anchor(&kill.location)).collect();
        let own = self.functions.anchor(&mutant.file, mutant.line);
        let entered = sites_run.iter().filter_map(|&site| self.functions.entered_at(site));
        let named = anchors.iter().chain([&own]).flatten().map(|anchor| anchor.piece);
        let pieces: Vec<_> = entered.chain(named).collect();
        // A run of all binaries rests on more than the plan names.
        let digest = self
            .digest(&plan.batches[..*batches_run], &pieces)
            .filter(|_| !decision.ran_all_binaries);
        let digest = digest.unwrap_or_default();
        let record =
            Record { batches_run: *batches_run, pieces, digest, verdict: verdict.clone(), anchors };
        Ok(self.journal.put(&journal::key(mutant), &record)?)
    }
}
