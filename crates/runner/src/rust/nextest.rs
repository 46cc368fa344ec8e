//! Tests as nextest runs them: a process for each, no doctests, and its default filter.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use super::cargo::Cargo;
use super::test_binary::{Harness, ListedTest, TestBinary};
use crate::error::{Error, Result};
use crate::judge::Limits;
use crate::sandbox::{End, Launcher, Reading, WorkCopy};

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

/// The tests that nextest would run, each as a binary of its own, so that no two share a process.
pub(super) fn list(
    cargo: &Cargo<'_>,
    copy: &WorkCopy,
    binaries: Vec<TestBinary>,
    launcher: &mut Launcher,
) -> Result<Vec<TestBinary>> {
    let mut launch = cargo.launch_in(copy);
    let own = ["nextest", "list", "--message-format=json"].map(String::from);
    let selection =
        cargo.selection().into_iter().map(|arg| arg.replace("--profile=", "--cargo-profile="));
    launch.args = own.into_iter().chain(selection).chain(cargo.options.test_args.clone()).collect();
    let ended = launcher.run(&launch, Limits::default(), &Reading::All)?;
    let listing = ended.output.lines().find_map(|line| serde_json::from_str::<Listing>(line).ok());
    let listing = listing.filter(|_| ended.end == End::Exit(0)).ok_or_else(|| {
        Error::Setup(format!(
            "`cargo nextest list` failed:\n{}\nInstall cargo-nextest, or leave out --test-tool.",
            ended.output.trim()
        ))
    })?;
    let mut one_for_each = Vec::new();
    for mut binary in binaries {
        let is_this =
            |path: &String| *path == binary.launch.program || binary.launch.args.contains(path);
        let Some(suite) = listing.rust_suites.values().find(|suite| is_this(&suite.binary_path))
        else {
            continue;
        };
        // nextest asks a custom harness to behave as libtest does.
        (binary.harness, binary.facts.is_narrowed) = (Harness::Libtest, true);
        binary.launch.set("NEXTEST", 1);
        binary.launch.set("NEXTEST_EXECUTION_MODE", "process-per-test");
        for (name, test) in &suite.testcases {
            if test["filter-match"]["status"] == "matches" {
                one_for_each
                    .push(TestBinary { tests: vec![ListedTest::new(name)], ..binary.clone() });
            }
        }
    }
    Ok(one_for_each)
}
