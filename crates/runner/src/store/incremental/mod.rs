//! Verdicts that are reused after an edit, if nothing that they rest on has changed.
//!
//! The code is cut into function bodies, `#[test]` functions, and the rest. A change to the rest
//! starts a new journal. Within one, a verdict rests on the tests that were run for it and on
//! every function that they entered, with the mutant or without. A kill that is slow to repeat also
//! stands while its killer alone is unchanged.

mod fingerprints;

use std::collections::{BTreeSet, HashMap};
use std::slice::from_ref;

use camino::Utf8Path;
use redden_model::{KillCause, Mutant, Span, TestName, Verdict};
use redden_project::Project;
use serde::{Deserialize, Serialize};

use self::fingerprints::{Anchor, Functions, PieceKey};
use super::journal::{self, Journal, Journals};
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
    /// The root file of each binary's target.
    pub(crate) targets: Vec<&'a Utf8Path>,
    /// Binaries with a harness of their own, which may run any `#[test]` function.
    pub(crate) opaque: BTreeSet<BinaryId>,
    pub(crate) traces: &'a [(Unit, Vec<(SiteId, u16)>)],
}

pub(crate) struct IncrementalCache {
    journal: Journal<Record>,
    functions: Functions,
    /// A digest of each unit's own text, and of the functions that it enters unmutated.
    units: HashMap<Unit, String>,
    /// The smallest batch that holds each test.
    tests: HashMap<TestName, Batch>,
    wants_all_killers: bool,
}

#[derive(Serialize, Deserialize)]
struct Record {
    batches_run: usize,
    /// With those batches.
    basis: Basis,
    /// With the killer alone, for a hang or a kill by memory.
    killer_basis: Option<Basis>,
    verdict: Verdict,
    /// Where each kill's location is.
    anchors: Vec<Option<Anchor>>,
}

/// The functions that some batches have entered.
#[derive(Serialize, Deserialize)]
struct Basis {
    pieces: Vec<PieceKey>,
    /// Of the batches and the pieces.
    digest: Option<String>,
}

impl IncrementalCache {
    pub(crate) fn open(
        journals: &Journals,
        project: &Project,
        options: &Options,
        observed: &Observed<'_>,
    ) -> Result<Self> {
        let (functions, parts) = (
            fingerprints::index_functions(project, observed),
            fingerprints::separate_parts(project, observed),
        );
        let rest = super::parts::fingerprint_rest(project, &parts);
        let mut tests = HashMap::new();
        for (id, binary) in observed.tests.binaries() {
            for test in binary.test_ids() {
                let batch = Batch { binary: id, tests: binary.is_divisible.then(|| vec![test]) };
                tests.insert(binary[test].name.clone(), batch);
            }
        }
        Ok(Self {
            journal: journals.open("woven-journal", &rest)?,
            units: fingerprints::fingerprint_tests(project, observed, &parts, &functions),
            functions,
            tests,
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

    fn is_unchanged(&self, batches: &[Batch], basis: &Basis) -> bool {
        basis.digest.is_some() && basis.digest == self.digest(batches, &basis.pieces)
    }

    /// The batch of the only killer, if it takes long to be red.
    fn slow_killer(&self, verdict: &Verdict) -> Option<&Batch> {
        let [kill] = verdict.kills() else { return None };
        let is_slow = matches!(kill.cause, KillCause::Hang | KillCause::Memory);
        self.tests.get(&kill.test).filter(|_| is_slow && !self.wants_all_killers)
    }

    /// Why the plan must be run again, if it must.
    fn change_to_plan(&self, record: &Record, plan: &Plan<'_>) -> Option<&'static str> {
        // A new test may kill a survivor, and belongs in a full list of killers.
        let batches_needed = match record.verdict {
            Verdict::KilledByTest { .. } if self.wants_all_killers => plan.reaching,
            Verdict::KilledByTest { .. } => record.batches_run,
            Verdict::Survived { .. } => plan.batches.len(),
            _ => return Some("it was inconclusive"),
        };
        if record.batches_run != batches_needed || batches_needed > plan.batches.len() {
            Some("other tests reach it now")
        } else if !self.is_unchanged(&plan.batches[..batches_needed], &record.basis) {
            Some("one of its tests, or a function that they ran, has changed")
        } else {
            None
        }
    }
}

impl VerdictCache for IncrementalCache {
    fn recall(&self, mutant: &Mutant, plan: &Plan<'_>) -> Recalled {
        let Some(record) = self.journal.get(&journal::key(mutant)) else {
            return Recalled::Miss("it is new, or something outside function bodies has changed");
        };
        let killer = self.slow_killer(&record.verdict).zip(record.killer_basis.as_ref());
        if let Some(change) = self.change_to_plan(record, plan)
            && !killer.is_some_and(|(batch, basis)| self.is_unchanged(from_ref(batch), basis))
        {
            return Recalled::Miss(change);
        }
        let mut kills = record.verdict.kills().to_vec();
        for (kill, anchor) in kills.iter_mut().zip(&record.anchors) {
            if !self.tests.contains_key(&kill.test) {
                return Recalled::Miss("its killer is gone");
            }
            if let (Some(anchor), Some((file, _))) = (anchor, kill.location.rsplit_once(':')) {
                kill.location = format!("{file}:{}", self.functions.line_of(*anchor));
            }
        }
        Recalled::Verdict(Verdict::killed(kills).unwrap_or_else(|| plan.survival.clone()))
    }

    fn remember(&self, mutant: &Mutant, plan: &Plan<'_>, decision: &Decision) -> Result<()> {
        let Decision { verdict, batches_run, sites_run, last_run, .. } = decision;
        let anchor = |location: &str| {
            let (file, line) = location.rsplit_once(':')?;
            self.functions.anchor(file.into(), line.parse().ok()?)
        };
        let anchors: Vec<_> = verdict.kills().iter().map(|kill| anchor(&kill.location)).collect();
        let own = self.functions.anchor(&mutant.file, mutant.line);
        let basis = |batches: &[Batch], sites: &mut dyn Iterator<Item = &SiteId>| {
            let entered = sites.filter_map(|&site| self.functions.entered_at(site));
            let named = anchors.iter().chain([&own]).flatten().map(|anchor| anchor.piece);
            let pieces: Vec<_> = entered.chain(named).collect();
            // A run of all binaries rests on more than the plan names.
            let digest = self.digest(batches, &pieces).filter(|_| !decision.ran_all_binaries);
            Basis { pieces, digest }
        };
        let of_killer = last_run.as_ref().filter(|it| self.slow_killer(verdict) == Some(&it.0));
        let record = Record {
            batches_run: *batches_run,
            basis: basis(&plan.batches[..*batches_run], &mut sites_run.iter()),
            killer_basis: of_killer.map(|(it, sites)| basis(from_ref(it), &mut sites.iter())),
            verdict: verdict.clone(),
            anchors,
        };
        Ok(self.journal.put(&journal::key(mutant), &record)?)
    }
}
