//! Tests as nextest runs them: a process for each, no doctests, and its default filter.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use crate::TestTool;
use crate::cargo::{self, Recipe};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::process::{End, Launcher, Limits, Setup};
use crate::stage::Stage;
use crate::suite::{Binary, Case, Kind};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Listing {
    rust_suites: HashMap<String, Suite>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Suite {
    binary_path: String,
    #[serde(default)]
    testcases: BTreeMap<String, serde_json::Value>,
}

/// Leaves only the tests that nextest would run, if it is the test tool.
pub(crate) fn narrow(
    context: &Context<'_>,
    recipe: &Recipe<'_>,
    stage: &Stage,
    binaries: &mut Vec<Binary>,
) -> Result<()> {
    if context.job.options.test_tool != TestTool::Nextest {
        return Ok(());
    }
    let mut launch = recipe.cargo(context, stage);
    let own = ["nextest", "list", "--message-format=json"].map(String::from);
    let selection = cargo::selection(context)
        .into_iter()
        .map(|arg| arg.replace("--profile=", "--cargo-profile="));
    launch.args =
        own.into_iter().chain(selection).chain(context.job.options.test_args.clone()).collect();
    let ended = Launcher::start(&Setup::default())?
        .run(&launch, &Limits { keep_output: true, ..Limits::default() })?;
    let listing = ended.output.lines().find_map(|line| serde_json::from_str::<Listing>(line).ok());
    let listing = listing.filter(|_| ended.end == End::Exit(0)).ok_or_else(|| {
        Error::Setup(format!(
            "`cargo nextest list` failed:\n{}\nInstall cargo-nextest, or leave out --test-tool.",
            ended.output.trim()
        ))
    })?;
    binaries.retain_mut(|binary| {
        let is_this =
            |path: &String| *path == binary.launch.program || binary.launch.args.contains(path);
        let Some(suite) = listing.rust_suites.values().find(|suite| is_this(&suite.binary_path))
        else {
            return false;
        };
        let run =
            suite.testcases.iter().filter(|(_, case)| case["filter-match"]["status"] == "matches");
        // nextest asks a custom harness to behave as libtest does.
        (binary.kind, binary.tests) =
            (Kind::Libtest, run.map(|(name, _)| Case::new(name)).collect());
        binary.launch.set("NEXTEST", 1);
        binary.launch.set("NEXTEST_EXECUTION_MODE", "process-per-test");
        !binary.tests.is_empty()
    });
    // Each test becomes a binary of its own, so that nothing ever runs two in one process.
    let split = |binary: Binary| {
        let mut one = Binary { tests: Vec::new(), ..binary };
        one.traits.is_narrowed = true;
        binary.tests.into_iter().map(move |case| Binary { tests: vec![case], ..one.clone() })
    };
    *binaries = std::mem::take(binaries).into_iter().flat_map(split).collect();
    Ok(())
}
