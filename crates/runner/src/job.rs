//! What the runner is asked, and what it answers.

use std::collections::BTreeSet;
use std::time::Duration;

use camino::Utf8PathBuf;
use redden_model::{
    EngineKind, Event, Finding, Judgement, Mutant, MutantId, Recheck, Test, TestTool, Timings,
};
use redden_project::Project;

use crate::Cancel;

/// Any edits of the project's sources will do, whoever proposed them, so long as they parse.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub project: &'a Project,
    /// The most informative first: a budget is spent in this order.
    pub mutants: &'a [Mutant],
    pub options: &'a Options,
    pub events: &'a (dyn Fn(Event<'_>) + Sync),
}

#[derive(Debug, Clone)]
pub struct Options {
    pub engine: EngineKind,
    pub detail: Detail,
    pub jobs: usize,
    /// Reuse no earlier verdict.
    pub fresh: bool,
    pub recheck: Recheck,
    pub budget: Option<Duration>,
    /// Somebody waits for these, so they get their verdicts before any other is begun.
    pub awaited: BTreeSet<MutantId>,
    /// Ends the job early, with a partial outcome.
    pub cancel: Cancel,
    /// Where the user has started redden, which decides cargo's settings and toolchain.
    pub folder: Option<Utf8PathBuf>,
    /// The packages that the user has selected. Empty means those that cargo would pick.
    pub packages: Vec<String>,
    /// Given to each cargo build: features, profile and the like.
    pub cargo_args: Vec<String>,
    /// What follows `--`, as `cargo test` would take it.
    pub test_args: Vec<String>,
    /// Whose tests count. Empty means the mutated packages and all members that depend on them.
    pub test_packages: Vec<String>,
    pub test_tool: TestTool,
    /// Replaces the limits on a test's time that are otherwise derived from the baseline.
    pub timeout: Option<Duration>,
    /// No limit on a test's time is lower.
    pub min_timeout: Duration,
    /// Every limit on a test's time is so many times longer.
    pub time_factor: f64,
    /// Bytes per test process. By default a multiple of the baseline's peak, and at least 1 GiB.
    pub memory_limit: Option<u64>,
    /// Bytes that one launch of tests may write. By default a multiple of what they write in the
    /// baseline, and at least 1 GiB.
    pub write_limit: Option<u64>,
    /// Absolute paths outside the copy to which tests may write.
    pub writable: Vec<Utf8PathBuf>,
    /// Bytes that the whole per-user cache may hold.
    pub cache_limit: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engine: EngineKind::Woven,
            detail: Detail::Verdict,
            jobs: std::thread::available_parallelism().map_or(1, usize::from),
            fresh: false,
            recheck: Recheck::OFF,
            budget: None,
            awaited: BTreeSet::new(),
            cancel: Cancel::default(),
            folder: None,
            packages: Vec::new(),
            cargo_args: Vec::new(),
            test_args: Vec::new(),
            test_packages: Vec::new(),
            test_tool: TestTool::Cargo,
            timeout: None,
            min_timeout: Duration::ZERO,
            time_factor: 1.0,
            memory_limit: None,
            write_limit: None,
            writable: Vec::new(),
            cache_limit: 20 << 30,
        }
    }
}

/// How much is found out about each mutant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Only whether the baseline is green. No test is repeated to see whether it varies, so the
    /// verdicts are of no use.
    Baseline,
    /// Stop at the first red; keep `reached_by` for survivors only.
    Verdict,
    /// Stop at the first red; keep `reached_by` for every mutant.
    Reach,
    /// Run every reaching test, so that `killed_by` names all that are red.
    Matrix,
    /// As `Matrix`, but a test that varies kills only if it is red in half of its runs.
    SteadyKills,
    /// As `Matrix`, and each kill keeps all that its test printed.
    Transcript,
}

#[derive(Debug, Clone, Default)]
pub struct Outcome {
    /// One for each of the job's mutants, in its order.
    pub judgements: Vec<Judgement>,
    /// The tests that are green in the baseline, sorted.
    pub tests: Vec<Test>,
    pub findings: Vec<Finding>,
    pub timings: Timings,
    pub reused: usize,
    pub interrupted: bool,
}

/// What `doctor` says of a project.
#[derive(Debug, Clone, Default)]
pub struct Survey {
    pub toolchain: String,
    /// How many are green in the baseline.
    pub tests: usize,
    /// The names of those tests.
    pub test_names: Vec<redden_model::TestName>,
    /// The files with a mutant that runs in a test, or while the tests are loaded. It is empty where
    /// nothing is woven.
    pub loaded_files: BTreeSet<Utf8PathBuf>,
    /// By reason, how many mutants would go to the plain engine.
    pub handed_over: std::collections::BTreeMap<String, usize>,
    pub findings: Vec<Finding>,
}
