//! Runs a binary whole with no mutant, and tells a red test from a flaky one.

use redden_model::{Kill, TestName};

use super::cargo::{Cargo, dependent_remedy};
use super::libtest;
use super::test_binary::{Harness, ListedTest, TestBinary};
use super::test_runner::{Ran, RustTestRunner};
use crate::error::{Error, Result};
use crate::judge::{
    Batch, BinaryId, Limits, Reruns, RunOptions, TestHealth, Threads, rerun_red_baseline,
};
use crate::sandbox::{End, Launch, Launcher, Reading, WorkCopy};

const SHOWN_LINES: usize = 40;

/// What whole runs with no mutant have shown of a binary.
pub(crate) struct Measured {
    pub(crate) binary: TestBinary,
    /// The tests that were red in every run.
    pub(crate) reds: Vec<Kill>,
    pub(crate) has_written: bool,
    pub(crate) has_overflowed: bool,
    pub(crate) output: String,
    flaky: Vec<Kill>,
    /// The tests that were red in the first run, when others may have been running.
    red_at_first: Vec<TestName>,
}

impl Measured {
    pub(crate) fn was_ever_red(&self) -> bool {
        !self.red_at_first.is_empty() || self.binary.facts.needs_threads
    }

    pub(crate) fn update(&self, health: &mut TestHealth) {
        for test in &self.red_at_first {
            health.mark_exclusive(test.clone(), "it was red in the baseline");
        }
        for red in &self.flaky {
            health.mark_flaky(red.clone());
        }
    }
}

pub(crate) fn measure_whole(
    runner: &mut RustTestRunner<'_, '_>,
    id: BinaryId,
    limits: Limits,
) -> Result<Measured> {
    let mut binary = runner.binaries[id.0].clone();
    let how = if binary.is_side_by_side() {
        // Each of its tests is measured alone as well.
        RunOptions { threads: Threads::Usual, ..RunOptions::exclusive(limits) }
    } else {
        RunOptions::within(limits)
    };
    let Ran { outcome, ended, writes, has_overflowed, .. } = runner.launch(&binary, None, how)?;
    let mut first = outcome.into_kills();
    let mut reruns = Reruns { always_red: Vec::new(), flaky: Vec::new(), cost: ended.cost };
    if !first.is_empty() {
        reruns = rerun_red_baseline(&Batch::whole(id), &first, ended.cost, limits, runner)?;
    }
    binary.facts.cost = reruns.cost;
    binary.facts.usually_left = writes.left;
    binary.facts.prints_failed_when_green =
        first.is_empty() && ended.output.contains(libtest::FAILED);
    if !reruns.always_red.is_empty() && is_green_with_threads(runner, &binary, limits)? {
        binary.facts.needs_threads = true;
        (first, reruns.always_red, reruns.flaky) = Default::default();
    } else {
        list_doctests(&mut binary, &ended.output);
    }
    Ok(Measured {
        binary,
        reds: reruns.always_red,
        has_written: writes.any,
        has_overflowed,
        output: ended.output,
        flaky: reruns.flaky,
        red_at_first: first.into_iter().map(|red| red.test).collect(),
    })
}

fn is_green_with_threads(
    runner: &mut RustTestRunner<'_, '_>,
    binary: &TestBinary,
    limits: Limits,
) -> Result<bool> {
    let mut threaded = binary.clone();
    threaded.facts.needs_threads = true;
    let how = RunOptions::exclusive(limits);
    let mut is_green =
        || Result::Ok(runner.launch(&threaded, None, how)?.outcome.into_kills().is_empty());
    let can_have_threads = matches!(binary.harness, Harness::Libtest | Harness::SideBySide { .. });
    Ok(can_have_threads && is_green()? && is_green()?)
}

/// Only a run shows which doctests there are.
fn list_doctests(binary: &mut TestBinary, output: &str) {
    if binary.harness == Harness::Doctests {
        let run = libtest::with_result(output, "ok").filter(|name| name.ends_with(')'));
        binary.tests = run.map(ListedTest::new).collect();
        binary.tests.sort_by(|a, b| a.own_name.cmp(&b.own_name));
    }
}

/// The error for tests that are red on a plain build. To name the cause, they are tried in the ways
/// in which `cargo test` differs: with no confinement, and after the `earlier` binaries.
pub(crate) fn refusal(
    cargo: &Cargo<'_>,
    copy: &WorkCopy,
    unconfined: &mut Launcher,
    earlier: &[TestBinary],
    measured: &Measured,
) -> Result<Error> {
    let Measured { binary, reds, output, .. } = measured;
    let names: Vec<_> = reds.iter().map(|red| format!("`{}`", red.test)).collect();
    let names = if names.len() > 5 {
        format!("{} and {} more", names[..5].join(", "), names.len() - 5)
    } else {
        names.join(", ")
    };
    let mut by_red_tests = libtest::failures(output).into_iter().map(|(_, printed)| printed.trim());
    let printed = by_red_tests.find(|printed| !printed.is_empty()).unwrap_or(output.trim());
    let printed = printed.replace(copy.mirror.root().as_str(), cargo.project.origin.as_str());
    let lines: Vec<_> = printed.lines().collect();
    let shown = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
    let mut is_green_after = |earlier: &[TestBinary]| {
        for other in earlier {
            let launch = Launch { keeps_temp: true, ..other.launch_of(None) };
            unconfined.run(&launch, Limits::default(), &Reading::Bounded)?;
        }
        let end =
            unconfined.run(&binary.launch_of(None), Limits::default(), &Reading::Bounded)?.end;
        copy.restore().map(|_| end == End::Exit(0))
    };
    let remedy = if is_green_after(&[])? {
        "It is green when it is not confined. A confined test may write only to its copy of the \
         project and to $TMPDIR, and can neither mount nor gain privileges, as with sudo. Name other \
         folders in redden.toml, as in `writable = [\"/var/cache/app\"]`, or pass --no-confine."
    } else if !earlier.is_empty() && is_green_after(earlier)? {
        "It is green only after the test binaries before it, whose files it needs. redden runs each \
         binary in a fresh copy, so let this one make its own files, or leave it out with `-- --skip NAME`."
    } else if output.contains(copy.mirror.root().as_str()) && output.contains("No such file") {
        "It ran in a copy of the project, which lacks build output and other folders that are \
         marked as caches. If `cargo test` passes, make the test create what it needs there; \
         or leave it out with `-- --skip NAME`."
    } else {
        "A red test cannot judge a mutant. \
         Make `cargo test` pass, or leave the test out with `-- --skip NAME`."
    };
    let dependent = cargo
        .packages
        .dependents
        .get(&*binary.package)
        .map(|it| format!("\n{}", dependent_remedy(it)));
    let remedy = format!("{remedy}{}", dependent.unwrap_or_default());
    Ok(Error::Red(format!(
        "{names} ({}) failed before any mutant was applied:\n\n{shown}\n\n{remedy}",
        binary.target
    )))
}
