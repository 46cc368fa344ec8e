//! What differs between the tools that run Rust tests. Each has an arm in both functions here.

use std::collections::BTreeSet;

use super::cargo::{Build, Cargo, with_separator};
use super::test_binary::{Harness, ListedTest, TestBinary, tell_names_apart};
use super::{nextest, side_by_side};
use crate::Options;
use crate::error::Result;
use crate::judge::Limits;
use crate::sandbox::{End, Launcher, Reading, WorkCopy};
use redden_model::TestTool;

/// Flags that belong to a test binary, so that `-- --skip slow` needs no second `--`.
const LIBTEST_FLAGS: [&str; 8] = [
    "--skip",
    "--test-threads",
    "--ignored",
    "--include-ignored",
    "--exact",
    "--nocapture",
    "--no-capture",
    "--show-output",
];

/// The user's test arguments, as the `cargo test` that builds must get them.
pub(super) fn cargo_test_args(options: &Options) -> Vec<String> {
    match options.test_tool {
        TestTool::Cargo => with_separator(&options.test_args, &LIBTEST_FLAGS),
        TestTool::Nextest => nextest::split_nextest_args(&options.test_args).0,
    }
}

/// As [`list_binaries`] for `cargo test`, but with no tests. It starts none of the binaries.
pub(crate) fn unlisted_binaries(
    cargo: &Cargo<'_>,
    copy: &WorkCopy,
    build: &Build,
) -> Result<Vec<TestBinary>> {
    let mut binaries = TestBinary::all_of(build, copy, cargo)?;
    binaries.retain(|binary| cargo.packages.tested.contains(&*binary.package));
    Ok(binaries)
}

/// The binaries of a build that can run a mutant of the job, with their tests.
pub(crate) fn list_binaries(
    cargo: &Cargo<'_>,
    copy: &WorkCopy,
    build: &Build,
    launcher: &mut Launcher,
) -> Result<Vec<TestBinary>> {
    let mut binaries;
    match cargo.options.test_tool {
        TestTool::Cargo => {
            binaries = unlisted_binaries(cargo, copy, build)?;
            for binary in binaries.iter_mut().filter(|it| it.harness == Harness::Libtest) {
                ask_libtest(binary, launcher)?;
            }
        }
        TestTool::Nextest => {
            let built = TestBinary::all_of(build, copy, cargo)?;
            binaries = nextest::list(cargo, copy, &built, launcher)?;
            binaries.retain(|binary| cargo.packages.tested.contains(&*binary.package));
            tell_names_apart(&mut binaries);
            let config = nextest::config_of(cargo, copy, &binaries);
            binaries.extend(side_by_side::binary_of(&binaries, &config)?);
        }
    }
    Ok(binaries)
}

/// A binary that will not say what tests it has is treated as opaque.
fn ask_libtest(binary: &mut TestBinary, launcher: &mut Launcher) -> Result<()> {
    let mut list = |flags: &[&str]| {
        let mut launch = binary.launch.clone();
        launch.args.extend(flags.iter().map(|&flag| flag.into()));
        let ended =
            launcher.run(&binary.through_runner(launch), Limits::default(), &Reading::All)?;
        let names = ended
            .output
            .lines()
            .filter_map(|it| it.strip_suffix(": test").or(it.strip_suffix(": benchmark")));
        Result::Ok(
            (ended.end == End::Exit(0)).then(|| BTreeSet::from_iter(names.map(String::from))),
        )
    };
    let Some(mut names) = list(&["--list"])? else {
        (binary.harness, binary.tests) =
            (Harness::Opaque, vec![ListedTest::new(binary.target.as_str())]);
        return Ok(());
    };
    if !names.is_empty() && !binary.launch.args.iter().any(|arg| arg.ends_with("-ignored")) {
        names = &names - &list(&["--list", "--ignored"])?.unwrap_or_default();
    }
    binary.tests = names.iter().map(|name| ListedTest::new(name)).collect();
    Ok(())
}
