//! `report.json`: the machine contract, from which every other output is derived.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::verdict::words;
use crate::{Finding, Gate, Judgement, Mutant, MutantId, Test, TestName, Verdict};

/// The version of the report's format.
pub const FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub format: u32,
    /// False when the run was interrupted or a shard is missing.
    pub complete: bool,
    // Naming the function stops serde from taking a missing field for null.
    #[serde(deserialize_with = "Option::deserialize")]
    pub gate: Option<Gate>,
    /// The command that wrote the report, such as `run` or `verify`.
    pub command: String,
    pub summary: Summary,
    /// How many verdicts were taken from an earlier run. A gate leaves it out, so that its report
    /// is the same every time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reused: Option<usize>,
    /// Sorted by file and position.
    pub mutants: Vec<Entry>,
    /// Worst first.
    pub findings: Vec<Finding>,
    /// What a gate has to show besides its findings, the code that a run gave no mutant, the ways
    /// in to the code, and what `settle` has found.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<Table>,
    /// Lines that every format repeats: what was not audited, and what the result does not mean.
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ratchet: Option<Ratchet>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    pub tests: Vec<Test>,
    /// For each mutator, the test that would kill its mutants.
    pub advice: BTreeMap<String, String>,
    /// The text of each file that has mutants.
    #[schemars(with = "BTreeMap<String, String>")]
    pub sources: BTreeMap<Utf8PathBuf, String>,
}

impl Report {
    /// The note of a run with `--in-diff` that has nothing to judge, and is clean for that reason.
    pub const EMPTY_DIFF: &str = "The diff touches no mutant.";

    /// The list of code that got no mutant, if there is any.
    pub fn unmutated(&self) -> Option<&Table> {
        self.table(Table::UNMUTATED)
    }

    pub fn table(&self, title: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.title == title)
    }

    /// The tables that explain a gate's verdict.
    pub fn gate_tables(&self) -> impl Iterator<Item = &Table> {
        let others = [Table::UNMUTATED, Table::SETTLED, Table::UNCALLED, Table::POSSIBLE_BUGS];
        self.tables.iter().filter(move |it| !it.is_background() && !others.contains(&&*it.title))
    }
}

/// A mutant and what became of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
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

impl Entry {
    /// A survivor that nobody has accepted, old or new.
    pub fn is_open(&self) -> bool {
        self.judgement.verdict.is_survivor() && self.accepted.is_none()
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
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ratchet {
    /// The names of earlier survivors that are now killed or gone.
    pub fixed: BTreeMap<MutantId, String>,
}

/// Which part of a divided audit this is. Shards merge only if their three digests are equal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// From 0.
    pub index: usize,
    pub count: usize,
    pub sources: String,
    pub settings: String,
    /// Of which mutant went to which shard.
    pub division: String,
}

/// Rows of text under a title, such as the traceability table of `spec`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Table {
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// The title of [`Report::unmutated`].
    pub const UNMUTATED: &str = "Code that got no mutant";
    /// The table of [`Report::settlements`].
    pub const SETTLED: &str = "Settled survivors";
    pub const UNCALLED: &str = "Functions that settle cannot call";
    pub const POSSIBLE_BUGS: &str = "Possible bugs: the original panics or hangs";
    /// How a test can get to each item that has mutants.
    pub const WAYS_IN: &str = "Ways in";
    /// The flags and public methods that set a field or pick a variant.
    pub const SET_BY: &str = "Set by";
    /// The name and version of each package that has mutants.
    pub const PACKAGES: &str = "Packages";

    /// The project's folder in its repository, where that is not the top.
    pub const REPOSITORY: &str = "Repository";
    /// What tests make of each changed function's old code. The report's first note sums it up.
    pub const OLD_CODE: &str = "Old code, put back";

    /// Other outputs draw on it, and none shows it as a table.
    pub fn is_background(&self) -> bool {
        [Self::WAYS_IN, Self::SET_BY, Self::PACKAGES, Self::REPOSITORY].contains(&&*self.title)
    }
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
