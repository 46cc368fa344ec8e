//! Which tests the user's test tool would run. Each tool has its arm in [`list_binaries`].

use super::cargo::{Build, Cargo};
use super::nextest;
use super::test_binary::{Harness, ListedTest, TestBinary};
use crate::TestTool;
use crate::error::Result;
use crate::judge::Limits;
use crate::sandbox::{End, Launcher, Reading, WorkCopy};

/// The binaries of a build, with their tests.
pub(crate) fn list_binaries(
    cargo: &Cargo<'_>,
    copy: &WorkCopy,
    build: &Build,
    launcher: &mut Launcher,
) -> Result<Vec<TestBinary>> {
    let mut binaries = TestBinary::all_of(build, copy, cargo.project);
    match cargo.options.test_tool {
        TestTool::Cargo => {
            for binary in binaries.iter_mut().filter(|it| it.harness == Harness::Libtest) {
                ask_libtest(binary, launcher)?;
            }
            Ok(binaries)
        }
        TestTool::Nextest => nextest::list(cargo, copy, binaries, launcher),
    }
}

/// A binary that will not say what tests it has is treated as opaque.
fn ask_libtest(binary: &mut TestBinary, launcher: &mut Launcher) -> Result<()> {
    let mut launch = binary.launch.clone();
    launch.args.push("--list".into());
    let ended = launcher.run(&launch, Limits::default(), &Reading::All)?;
    if ended.end != End::Exit(0) {
        (binary.harness, binary.tests) =
            (Harness::Opaque, vec![ListedTest::new(binary.target.as_str())]);
        return Ok(());
    }
    let names = ended
        .output
        .lines()
        .filter_map(|line| line.strip_suffix(": test").or(line.strip_suffix(": benchmark")));
    binary.tests = names.map(ListedTest::new).collect();
    binary.tests.sort_by(|a, b| a.own_name.cmp(&b.own_name));
    Ok(())
}
