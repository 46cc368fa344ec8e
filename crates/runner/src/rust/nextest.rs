//! Tests as nextest runs them. nextest itself is run, with the shim as its runner, so its filters,
//! arguments and variables are seen and not guessed.

use camino::Utf8PathBuf;

use super::cargo::Cargo;
use super::nextest_config::NextestConfig;
use super::shim::{self, ShimSettings, Task};
use super::test_binary::{Harness, ListedTest, TestBinary};
use crate::error::{Error, Result};
use crate::judge::Limits;
use crate::sandbox::{End, Launcher, Reading, WorkCopy};

/// nextest's exit code when its filters leave no test.
const NO_TESTS: i32 = 4;
/// What nextest takes only after `--`, as libtest would.
const LIBTEST_FLAGS: [&str; 4] = ["--skip", "--exact", "--ignored", "--include-ignored"];
/// nextest's arguments that decide what cargo builds: those with no value, and those with one.
const BUILD_SWITCHES: [&str; 14] = [
    "--all-features",
    "--all-targets",
    "--benches",
    "--bins",
    "--examples",
    "--frozen",
    "--ignore-rust-version",
    "--lib",
    "--locked",
    "--no-default-features",
    "--offline",
    "--release",
    "--tests",
    "-r",
];
const BUILD_OPTIONS: [&str; 13] = [
    "--bench",
    "--bin",
    "--cargo-profile",
    "--config",
    "--example",
    "--exclude",
    "--features",
    "--package",
    "--target",
    "--test",
    "-F",
    "-Z",
    "-p",
];

/// Parts arguments for nextest into those that it would pass on to `cargo test`, as cargo spells
/// them, and its own. Its own `--profile` is no profile of cargo's.
pub fn split_nextest_args(given: &[String]) -> (Vec<String>, Vec<String>) {
    let mut for_cargo = Vec::new();
    let mut own = Vec::new();
    let mut args = given.iter();
    while let Some(arg) = args.next() {
        let name = match arg.split_once('=') {
            // A short option can have its value attached, as in `-Fstd`.
            _ if !arg.starts_with("--") => arg.get(..2).unwrap_or(arg),
            Some((name, _)) => name,
            None => arg,
        };
        if arg == "--" {
            own.extend([arg].into_iter().chain(&mut args).cloned());
        } else if arg == "--cargo-profile" {
            for_cargo.extend(args.next().map(|name| format!("--profile={name}")));
        } else if BUILD_OPTIONS.contains(&arg.as_str()) {
            for_cargo.extend([arg].into_iter().chain(args.next()).cloned());
        } else if BUILD_SWITCHES.contains(&name) || BUILD_OPTIONS.contains(&name) {
            for_cargo.push(arg.replacen("--cargo-profile=", "--profile=", 1));
        } else {
            own.push(arg.clone());
        }
    }
    (for_cargo, own)
}

/// The tests that nextest would run, each as a binary of its own.
pub(super) fn list(
    cargo: &Cargo<'_>,
    copy: &WorkCopy,
    binaries: &[TestBinary],
    launcher: &mut Launcher,
) -> Result<Vec<TestBinary>> {
    let records = copy.folder.join("nextest-launches");
    redden_project::remove(records.as_ref())?;
    let mut launch = cargo.launch_in(copy);
    launch.args = vec!["nextest".into(), "run".into()];
    launch
        .args
        .extend(cargo.selection().iter().map(|arg| arg.replace("--profile=", "--cargo-profile=")));
    launch.args.extend(super::cargo::with_separator(&cargo.options.test_args, &LIBTEST_FLAGS));
    ShimSettings { task: Task::RecordUnlessListing(records.clone()), ..cargo.build_settings(copy) }
        .set_on(&mut launch);
    let ended = launcher.run(&launch, Limits::default(), &Reading::Bounded)?;
    if ![End::Exit(0), End::Exit(NO_TESTS)].contains(&ended.end) {
        return Err(Error::Setup(format!(
            "`cargo nextest run` did not get as far as the tests:\n{}\n\
             Install cargo-nextest and correct its arguments, or leave out --test-tool.",
            ended.output.trim()
        )));
    }
    let mut tests = Vec::new();
    for launch in shim::take_recorded(&records)? {
        let place = binaries.iter().position(|binary| binary.launch.program == launch.program);
        let name = launch.args.iter().find(|arg| !arg.starts_with("--"));
        let (Some(place), Some(name)) = (place, name) else {
            return Err(Error::Setup(format!(
                "nextest would run {}, which `cargo test` has not built\n\
                 Give arguments that change the build with --cargo-arg.",
                launch.program
            )));
        };
        let test = ListedTest::new(name);
        let launch = cargo.for_tests(launch);
        tests.push((
            place,
            TestBinary {
                launch,
                harness: Harness::OneTest,
                tests: vec![test],
                ..binaries[place].clone()
            },
        ));
    }
    tests.sort_by(|(a, one), (b, other)| {
        (a, &one.tests[0].own_name).cmp(&(b, &other.tests[0].own_name))
    });
    Ok(tests.into_iter().map(|(_, test)| test).collect())
}

/// The settings with which nextest has listed these tests.
pub(super) fn config_of(cargo: &Cargo<'_>, copy: &WorkCopy, tests: &[TestBinary]) -> NextestConfig {
    let variable = |name| tests.first().and_then(|test| test.launch.variable(name));
    let root = variable("NEXTEST_WORKSPACE_ROOT");
    let root = root.map_or_else(|| copy.mirror.root().to_owned(), Utf8PathBuf::from);
    let start = cargo.launch_in(copy).folder;
    let usual = root.join(".config/nextest.toml");
    let files = config_files(&cargo.options.test_args, usual.as_str());
    let texts = files.iter().filter_map(|file| fs_err::read_to_string(start.join(file)).ok());
    NextestConfig::new(texts, variable("NEXTEST_PROFILE"))
}

/// The files of settings that nextest reads with these arguments. An earlier one wins.
fn config_files<'a>(args: &'a [String], usual: &'a str) -> Vec<&'a str> {
    let mut files = vec![usual];
    for (at, arg) in args.iter().enumerate() {
        let next = args.get(at + 1).map_or("", String::as_str);
        match arg.split_once('=').unwrap_or((arg, next)) {
            ("--config-file", file) => files[0] = file,
            ("--tool-config-file", value) => files.extend(value.split_once(':').map(|it| it.1)),
            _ => {}
        }
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_arguments_that_change_the_build_go_to_cargo() {
        for (given, for_cargo, own) in [
            (
                "-E all() --features a --lib name -- --test x",
                "--features a --lib",
                "-E all() name -- --test x",
            ),
            ("--profile=ci --cargo-profile=fast", "--profile=fast", "--profile=ci"),
            ("--cargo-profile fast --profile ci -Pci", "--profile=fast", "--profile ci -Pci"),
            ("-Fstd --config-file f --target t -j 1", "-Fstd --target t", "--config-file f -j 1"),
        ] {
            let split = split_nextest_args(&Vec::from_iter(given.split(' ').map(String::from)));
            assert_eq!([split.0.join(" "), split.1.join(" ")], [for_cargo, own]);
        }
    }

    #[test]
    fn settings_are_found_however_the_arguments_name_them() {
        let args = ["--tool-config-file", "tool:/d", "b", "--config-file=c"].map(String::from);
        assert_eq!(config_files(&args, "usual"), ["c", "/d"]);
        assert_eq!(config_files(&args[..3], "usual"), ["usual", "/d"]);
    }
}
