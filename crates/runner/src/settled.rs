//! The verdicts of finished runs, which stand without a build while nothing at all has changed.

use redden_model::{Finding, Judgement, Test, UntriedCause, Verdict};
use serde::{Deserialize, Serialize};

use crate::context::{Context, digest};
use crate::error::Result;
use crate::journal::{self, Journal};
use crate::tally::Tally;
use crate::{Job, Options, Outcome};

/// Variables that tools and libraries read, beside those that the project's own code names.
const VARIABLE_PREFIXES: [&str; 14] = [
    "CARGO_BUILD",
    "CARGO_ENCODED",
    "CARGO_PROFILE",
    "CARGO_TARGET",
    "CC",
    "CFLAGS",
    "LANG",
    "LC_",
    "LD_",
    "NEXTEST_PROFILE",
    "PROPTEST",
    "QUICKCHECK",
    "RUST",
    "TZ",
];
const BASELINE: &str = "baseline";

pub(crate) struct Settled(Journal<Record>);

#[derive(Serialize, Deserialize)]
enum Record {
    Mutant(Judgement),
    Baseline(Vec<Test>, Vec<Finding>),
}

/// A digest of what a verdict depends on outside the project's files and its toolchain.
pub(crate) fn conditions(context: &Context<'_>) -> String {
    let Options {
        engine,
        detail,
        cargo_args,
        test_args,
        test_tool,
        timeout,
        memory_limit,
        writable,
        ..
    } = context.job.options;
    let options = format!(
        "{:?}",
        (engine, detail, cargo_args, test_args, test_tool, timeout, memory_limit, writable)
    );
    let is_read = |name: &str| {
        VARIABLE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            && !name.starts_with("RUST_RECURSION")
            || ["PATH", "PYTHONPATH", "VIRTUAL_ENV", "NODE_OPTIONS"].contains(&name)
            || context.sources_mention(&[&format!("\"{name}\"")])
    };
    let variables = std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_read));
    let mut parts: Vec<_> = variables.map(|pair| format!("{pair:?}")).collect();
    parts.sort();
    // Another build of redden may judge otherwise.
    let program = std::env::current_exe().and_then(|path| path.metadata()).map(|file| file.len());
    digest(
        parts
            .into_iter()
            .chain([options, format!("{} {:?}", env!("CARGO_PKG_VERSION"), program.ok())]),
    )
}

impl Settled {
    pub(crate) fn open(context: &Context<'_>, everything: &str) -> Result<Self> {
        Ok(Self(Journal::open(
            &context.slot.folder.join("settled"),
            everything,
            context.job.options.fresh,
        )?))
    }

    /// Gives the mutants their earlier verdicts, and returns what that baseline found.
    pub(crate) fn recall(&self, job: Job<'_>, tally: &Tally<'_>) -> (Vec<Test>, Vec<Finding>) {
        let Some(Record::Baseline(tests, findings)) = self.0.get(BASELINE) else {
            return Default::default();
        };
        for (index, mutant) in job.mutants.iter().enumerate() {
            if let Some(Record::Mutant(judgement)) = self.0.get(&journal::key(mutant)) {
                tally.reuse(index, judgement.clone());
            }
        }
        (tests.clone(), findings.clone())
    }

    pub(crate) fn remember(&self, job: Job<'_>, outcome: &Outcome) -> Result<()> {
        for (mutant, judgement) in job.mutants.iter().zip(&outcome.judgements) {
            let is_open = match judgement.verdict {
                Verdict::Inconclusive { .. } => true,
                Verdict::Untried { cause, .. } => cause == UntriedCause::Budget,
                _ => false,
            };
            let key = journal::key(mutant);
            if !is_open && self.0.get(&key).is_none() {
                self.0.put(&key, &Record::Mutant(judgement.clone()))?;
            }
        }
        Ok(self
            .0
            .put(BASELINE, &Record::Baseline(outcome.tests.clone(), outcome.findings.clone()))?)
    }
}
