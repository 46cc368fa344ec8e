//! A command's results, from which every output is derived.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::verdict::words;
use crate::{
    BuildSettings, Finding, Gate, ItemAccess, Judgement, Mutant, MutantId, PackageVersion,
    PossibleBug, Settlement, Standing, SurvivalCause, Test, TestName, UncalledFunction,
    UnmutatedCode, UntriedCause, Verdict,
};

/// `report_json.rs` says how each field is stored.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Report {
    /// False when the run was interrupted or a shard is missing.
    pub complete: bool,
    pub gate: Option<Gate>,
    /// The command that wrote the report, such as `run` or `verify`.
    pub command: String,
    /// The mutators of a `run`, as `--mutators` names them. The empty text stands for those
    /// of the project's own settings, and ` (other settings)` follows those of a run with `--config`
    /// or `--no-config`. Other commands, and earlier releases, do not say.
    pub mutators: Option<String>,
    /// `None` in the report of a release that did not record it.
    pub build: Option<BuildSettings>,
    /// For each mutant whose verdict is of another build than `build`, that one.
    pub other_builds: BTreeMap<MutantId, BuildSettings>,
    pub summary: Summary,
    /// How many verdicts were taken from an earlier run. A gate does not say.
    pub reused: Option<usize>,
    /// Sorted by file and position.
    pub mutants: Vec<JudgedMutant>,
    /// Worst first.
    pub findings: Vec<Finding>,
    /// What a gate has to show besides its findings.
    pub tables: Vec<Table>,
    /// The line in which `verify` says whether the change is tested.
    pub lead: Option<String>,
    /// Lines that every format repeats: what was not audited, and what the result does not mean.
    pub notes: Vec<String>,
    /// The diff of `--in-diff` touches no mutant, so the run is clean with nothing judged.
    pub is_diff_empty: bool,
    pub ratchet: Option<Ratchet>,
    pub shard: Option<Shard>,
    /// What the filters of a run have left out. `None` if that is nothing, and for other commands.
    pub left_out: Option<LeftOut>,
    /// Only the standing results have it.
    pub standing: Option<Standing>,
    pub tests: Vec<Test>,
    /// For each mutator, the test that would kill its mutants.
    pub advice: BTreeMap<String, String>,
    /// The text of each file that has mutants.
    pub sources: BTreeMap<Utf8PathBuf, String>,

    pub unmutated: Vec<UnmutatedCode>,
    pub ways_in: Vec<ItemAccess>,
    /// For a field or a variant, the flag or the public method that sets it.
    pub setters: BTreeMap<String, String>,
    /// The project's folder in its repository, where that is not the top.
    pub repository_folder: Option<String>,
    /// The packages that have mutants.
    pub packages: Vec<PackageVersion>,

    /// What `settle` has made of each survivor that it tried, in the order of the mutants.
    pub settled: Vec<(MutantId, Settlement)>,
    pub possible_bugs: Vec<PossibleBug>,
    pub uncalled: Vec<UncalledFunction>,
}

impl Report {
    /// For each mutant that `settle` has tried and that still survives.
    pub fn settlements(&self) -> BTreeMap<&MutantId, Settlement> {
        let settled = BTreeMap::from_iter(self.settled.iter().map(|(id, outcome)| (id, outcome)));
        let survivors = self.mutants.iter().filter(|it| it.judgement.verdict.is_survivor());
        let ids = survivors.map(|it| &it.mutant.id);
        ids.filter_map(|id| Some((id, (*settled.get(id)?).clone()))).collect()
    }

    /// The build that this mutant's verdict is of.
    pub fn build_of(&self, id: &MutantId) -> Option<&BuildSettings> {
        self.other_builds.get(id).or(self.build.as_ref())
    }

    pub fn set_build_of(&mut self, id: &MutantId, build: Option<&BuildSettings>) {
        match build.filter(|&build| Some(build) != self.build.as_ref()) {
            Some(build) => self.other_builds.insert(id.clone(), build.clone()),
            None => self.other_builds.remove(id),
        };
    }

    /// How many survivors fail a run: those that nobody has accepted, and under a ratchet only new ones.
    pub fn new_survivors(&self) -> usize {
        let judged = self.mutants.iter().filter(|it| it.is_open() && !it.old).count();
        judged + self.ratchet.as_ref().map_or(0, |it| it.still_new.len())
    }

    /// It is of a shard that has done its part, in which tests may have had nothing to judge.
    pub fn is_finished_shard(&self) -> bool {
        let has = |wanted: UntriedCause| {
            self.mutants.iter().any(|it| {
                matches!(it.judgement.verdict, Verdict::Untried { cause, .. } if cause == wanted)
            })
        };
        has(UntriedCause::OtherShard)
            && !has(UntriedCause::Budget)
            && !has(UntriedCause::Unsupported)
    }

    pub fn count_verdicts(&mut self) {
        self.summary = Summary::of(self.mutants.iter().map(|it| &it.judgement.verdict));
    }
}

/// A mutant and what became of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Entry")]
pub struct JudgedMutant {
    #[serde(flatten)]
    pub mutant: Mutant,
    #[serde(flatten)]
    pub judgement: Judgement,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<Acceptance>,
    /// It also survived in the report or revision that this one is compared with.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub old: bool,
}

impl JudgedMutant {
    /// A survivor that nobody has accepted, old or new.
    pub fn is_open(&self) -> bool {
        self.judgement.verdict.is_survivor() && self.accepted.is_none()
    }

    /// `None` unless it has survived.
    pub fn survival_cause(&self) -> Option<SurvivalCause> {
        match self.judgement.verdict {
            Verdict::Survived { cause, .. } => Some(cause),
            _ => None,
        }
    }

    pub fn is_unreached(&self) -> bool {
        self.survival_cause() == Some(SurvivalCause::Unreached)
    }

    /// It edits a constant that the compiler has found to keep its value.
    pub fn is_equal_constant(&self) -> bool {
        matches!(self.judgement.verdict, Verdict::Survived { equal_constant: true, .. })
    }

    /// The tests have judged it.
    pub fn is_tested(&self) -> bool {
        matches!(self.judgement.verdict, Verdict::KilledByTest { .. } | Verdict::Survived { .. })
    }

    pub fn is_untried(&self) -> bool {
        matches!(self.judgement.verdict, Verdict::Untried { .. })
    }
}

words!(AcceptanceKind {
    Equivalent = "equivalent",
    DefenceInDepth = "defence-in-depth",
    KnownGap = "known-gap",
});

/// Why a survivor does not fail the run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Acceptance {
    pub kind: AcceptanceKind,
    pub reason: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guard: Option<TestName>,
}

/// The comparison with an earlier report. Survivors that both have are marked `old`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ratchet {
    /// The names of earlier survivors that are now killed or gone.
    pub fixed: BTreeMap<MutantId, String>,
    /// The names of survivors that were new in the earlier report, and have no verdict in this one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub still_new: BTreeMap<MutantId, String>,
    /// Other mutants with no verdict in this report, which are new if they survive later.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub watched: BTreeSet<MutantId>,
}

/// What the packages and filters of a run have left out. A later ratchet does not take it for new code.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LeftOut {
    /// The files that were left out whole.
    #[schemars(with = "BTreeSet<String>")]
    pub files: BTreeSet<Utf8PathBuf>,
    /// The mutants of other files that were left out by their names or lines.
    pub mutants: BTreeSet<MutantId>,
}

/// Which part of a divided audit this is. Shards merge only if their three digests are equal.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// From 0.
    pub index: usize,
    pub count: usize,
    pub sources: String,
    pub settings: String,
    /// Of which mutant went to which shard.
    pub division: String,
    /// The ids of the accepted survivors, for a merge, which has no project to read them from.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub accepted: BTreeSet<MutantId>,
    /// For a merge too: the files whose standing verdicts stay. With no filter, it lacks those that
    /// the project's own settings leave out. Without it, all stay.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<BTreeSet<String>>")]
    pub files: Option<BTreeSet<Utf8PathBuf>>,
    /// Those of them of which it lists every mutant that the project's own settings select.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    #[schemars(with = "BTreeSet<String>")]
    pub whole_files: BTreeSet<Utf8PathBuf>,
}

/// Rows of text under a title, such as the traceability table of `spec`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Table {
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Summary {
    pub candidates: usize,
    pub killed_by_test: usize,
    pub killed_by_compiler: usize,
    pub survived: usize,
    pub rejected: usize,
    pub inconclusive: usize,
    pub untried: usize,
    /// killed-by-test / (killed-by-test + survived), from 0 to 1.
    #[serde(deserialize_with = "Option::deserialize")]
    pub score: Option<f64>,
}

impl Summary {
    /// Each verdict's word and count. They add up to the candidates.
    pub fn counts(&self) -> [(&'static str, usize); 6] {
        [
            ("killed-by-test", self.killed_by_test),
            ("killed-by-compiler", self.killed_by_compiler),
            ("survived", self.survived),
            ("rejected", self.rejected),
            ("inconclusive", self.inconclusive),
            ("untried", self.untried),
        ]
    }

    pub fn of<'a>(verdicts: impl IntoIterator<Item = &'a Verdict>) -> Self {
        let mut summary = Self::default();
        for verdict in verdicts {
            summary.candidates += 1;
            *match verdict {
                Verdict::KilledByTest { .. } => &mut summary.killed_by_test,
                Verdict::KilledByCompiler { .. } => &mut summary.killed_by_compiler,
                Verdict::Survived { .. } => &mut summary.survived,
                Verdict::Rejected { .. } => &mut summary.rejected,
                Verdict::Inconclusive { .. } => &mut summary.inconclusive,
                Verdict::Untried { .. } => &mut summary.untried,
            } += 1;
        }
        let judged = summary.killed_by_test + summary.survived;
        summary.score = (judged > 0).then(|| summary.killed_by_test as f64 / judged as f64);
        summary
    }
}
