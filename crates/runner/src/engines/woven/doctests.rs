//! Has rustdoc compile each doctest once, and keeps the binaries that it would throw away.

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Span, TestName};
use redden_project::Project;
use redden_weave::{Diagnostic, Place, Weave};
use serde::{Deserialize, Serialize};
use tracing::debug;

use crate::error::Result;
use crate::hints;
use crate::judge::{Cost, Limits};
use crate::rust::shim::{self, COLLECTED, ShimSettings, Task};
use crate::rust::{
    BinaryFacts, Cargo, Harness, ListedTest, Merging, TestBinary, in_project, libtest,
    name_of_merged,
};
use crate::sandbox::os::{self, Access};
use crate::sandbox::{End, Launch, Launcher, Reading, WorkCopy};
use crate::store::{DOCTESTS, NOT_LASTING, digest};

/// Tells merged doctests where their own binary is, so that each runs in a process of its own.
const MERGED_PATH: &str = "RUSTDOC_DOCTEST_BIN_PATH";

#[derive(Default)]
pub(super) struct Collected {
    pub(super) binaries: Vec<TestBinary>,
    pub(super) red_when_woven: Vec<TestName>,
    pub(super) output: String,
    pub(super) facts: DoctestFacts,
}

/// Of one library's doctests.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct DoctestFacts {
    /// To compile and run them all.
    pub(crate) cost: Cost,
    /// As `cost`, if none were merged.
    pub(crate) cost_apart: Cost,
    /// How a plain build can merge them, if that has worked here.
    pub(crate) merging: Option<Merging>,
    /// The names of those that must not compile.
    pub(crate) compile_fail: Vec<String>,
    /// rustdoc has compiled at least one, and shows no warning of theirs.
    pub(super) is_any_compiled: bool,
}

/// Holds a folder for each time that this library's doctests were collected.
pub(super) fn folder_of(copy: &WorkCopy, rustdoc: &TestBinary) -> Utf8PathBuf {
    copy.folder.join(DOCTESTS).join(digest([rustdoc.target.as_str()]))
}

/// Has all programs of the copy's doctests removed when the job ends.
pub(super) fn keep_none(copy: &WorkCopy) -> Result<()> {
    Ok(fs_err::write(copy.folder.join(DOCTESTS).join(NOT_LASTING), "")?)
}

/// One program of the library that this run of `rustdoc` is for.
pub(super) fn binary_of(
    cargo: &Cargo<'_>,
    rustdoc: &TestBinary,
    launch: Launch,
    harness: Harness,
    name: Option<&str>,
) -> TestBinary {
    TestBinary {
        launch,
        runner: cargo.toolchain.runner().to_vec(),
        harness,
        tests: Vec::from_iter(name.map(ListedTest::new)),
        facts: BinaryFacts::default(),
        ..rustdoc.clone()
    }
}

/// `None` for a program that rustdoc has merged.
pub(super) fn name_of(binary: &TestBinary) -> Option<&str> {
    binary.tests.first().map(|test| &*test.own_name)
}

pub(super) fn sort(binaries: &mut [TestBinary]) {
    binaries.sort_by(|one, other| name_of(one).cmp(&name_of(other)));
}

/// Calls `on_doctest` as each is done.
pub(super) fn collect(
    cargo: &Cargo<'_>,
    copy: &WorkCopy,
    launcher: &mut Launcher,
    rustdoc: &TestBinary,
    merging: Option<Merging>,
    on_doctest: &dyn Fn(),
) -> Result<Collected> {
    // Programs are kept by their paths, so no path is ever used for a second one.
    let parent = folder_of(copy, rustdoc);
    fs_err::create_dir_all(&parent)?;
    let folder = tempfile::tempdir_in(parent)?.keep();
    let folder = Utf8PathBuf::try_from(folder).map_err(|error| error.into_io_error())?;
    let mut launch = rustdoc.launch.clone();
    if !launch.args.iter().any(|arg| arg.contains(shim::RUNNER)) {
        // Before Rust 1.89 cargo gives doctests no runner, so only the plain engine can run them.
        let has_any = has_doctests(&launch, launcher)?;
        let red_when_woven = Vec::from_iter(has_any.then(|| rustdoc.target.as_str().into()));
        return Ok(Collected { red_when_woven, ..Collected::default() });
    }
    launch.args.push("-Cstrip=debuginfo".into());
    launch.set("RUST_TEST_THREADS", cargo.options.jobs);
    ShimSettings { task: Task::Collect(folder.clone()), ..cargo.shim_settings() }
        .set_on(&mut launch);
    let kept = merging.clone().map(|it| it.kept_in(folder.join("merged")));
    let runner = kept.as_ref().map(Merging::command).unwrap_or_default();
    let launch = TestBinary { runner, ..rustdoc.clone() }.through_runner(launch);
    // It stays if rustdoc does not come to its end, since nothing then shows what it has read.
    let mark = folder.join(NOT_LASTING);
    fs_err::write(&mark, "")?;
    let watch = os::back_end().watch(&copy.mirror.folders(), Access::Read);
    let ended = launcher.run_and_tell(&launch, Limits::default(), &Reading::Live, &mut |line| {
        if line.starts_with("test ") && line.contains(" ... ") {
            on_doctest();
        }
    })?;
    let output = ended.output;
    let launches = shim::take_recorded(&folder.join("launches"))?;
    if may_hold_what_is_confidential(cargo.project, copy, watch.and_then(|it| it.touched())) {
        debug!("cache miss in the next run: a doctest may hold an ignored file or a secret");
    } else {
        fs_err::remove_file(mark)?;
    }
    let mut launches = Vec::from_iter(launches.into_iter().map(|launch| cargo.for_tests(launch)));
    let binary =
        |launch, harness, name: Option<&str>| binary_of(cargo, rustdoc, launch, harness, name);
    let mut binaries = Vec::new();
    let mut red_when_woven = Vec::new();
    for (name, printed) in libtest::failures(&output) {
        let program = printed.lines().find_map(|line| line.strip_prefix(COLLECTED));
        let Some(at) = launches.iter().position(|it| Some(&*it.program) == program) else {
            red_when_woven.push(name.into());
            continue;
        };
        let harness = Harness::Doctest { should_panic: false };
        binaries.push(binary(launches.swap_remove(at), harness, Some(name)));
    }
    // What is left has passed by failing, or was merged by rustdoc itself.
    let passed = Vec::from_iter(libtest::with_result(&output, "ok"));
    let unknown = format!("{} - a doctest that should panic", rustdoc.target);
    for mut launch in launches {
        if let Some(name) = name_of_merged(&launch.program) {
            binaries.push(binary(launch, Harness::Doctest { should_panic: true }, Some(&name)));
            continue;
        }
        let bytes = String::from_utf8_lossy(&fs_err::read(&launch.program)?).into_owned();
        if bytes.contains(MERGED_PATH) {
            launch.set(MERGED_PATH, launch.program.clone());
            binaries.push(binary(launch, Harness::Doctests, None));
        } else {
            let name = panicking_test(&passed, &bytes).unwrap_or(&unknown);
            binaries.push(binary(launch, Harness::Doctest { should_panic: true }, Some(name)));
        }
    }
    if binaries.is_empty() && red_when_woven.is_empty() && ended.end != End::Exit(0) {
        red_when_woven.push(rustdoc.target.as_str().into());
    }
    sort(&mut binaries);
    let names = passed.iter().filter_map(|it| it.strip_suffix(libtest::COMPILE_FAIL));
    let saved = kept.and_then(|it| it.cost_saved());
    debug!(target = %rustdoc.target, merged = binaries.iter().filter(|it| is_merged(it)).count(), "doctests are built");
    let facts = DoctestFacts {
        cost: ended.cost,
        cost_apart: saved.into_iter().chain([ended.cost]).sum(),
        merging: if saved.is_some() { merging } else { None },
        compile_fail: names.map(String::from).collect(),
        is_any_compiled: !binaries.is_empty() || has_compiled_any(&output),
    };
    Ok(Collected { binaries, red_when_woven, output, facts })
}

/// CI saves the cache. `opened` has the files that were read while the doctests were built, if that was seen.
fn may_hold_what_is_confidential(
    project: &Project,
    copy: &WorkCopy,
    opened: Option<Vec<Utf8PathBuf>>,
) -> bool {
    let is_ignored = |file: &Utf8PathBuf| project.is_ignored(&in_project(copy.mirror.root(), file));
    // A constant can turn a variable's value into something that no search finds.
    let may_read_a_secret = !project.secrets().is_empty()
        && hints::lines_of_docs(project).any(|it| it.contains("env!"));
    may_read_a_secret || opened.is_none_or(|opened| opened.iter().any(is_ignored))
}

fn has_compiled_any(output: &str) -> bool {
    let mut results =
        output.lines().filter_map(|line| line.strip_prefix("test ")?.split_once(" ... "));
    results.any(|(_, result)| !result.starts_with("ignored"))
}

pub(super) fn is_merged(binary: &TestBinary) -> bool {
    name_of_merged(&binary.launch.program).is_some()
}

/// Whether this launch of rustdoc has a doctest that it does not ignore, or will not say.
fn has_doctests(rustdoc: &Launch, launcher: &mut Launcher) -> Result<bool> {
    let mut count = |flags: &str| -> Result<Option<usize>> {
        let mut launch = rustdoc.clone();
        launch.args.extend(["--test-args".into(), flags.into()]);
        let ended = launcher.run(&launch, Limits::default(), &Reading::All)?;
        let listed = ended.output.lines().filter(|line| line.ends_with(": test"));
        Ok((ended.end == End::Exit(0)).then(|| listed.count()))
    };
    let runs_ignored = rustdoc.args.iter().any(|arg| arg.ends_with("-ignored"));
    Ok(match count("--list")? {
        Some(0) => false,
        Some(all) if !runs_ignored => count("--list --ignored")? != Some(all),
        _ => true,
    })
}

/// Which of the doctests that have `passed` by panicking is in the binary with these `bytes`.
fn panicking_test<'a>(passed: &[&'a str], bytes: &str) -> Option<&'a str> {
    let panicking = Vec::from_iter(passed.iter().copied().filter(|name| name.ends_with(')')));
    match panicking[..] {
        [only] => Some(only),
        _ => panicking.into_iter().filter(|name| bytes.contains(&main_of(name))).min(),
    }
}

/// The start of the name that rustdoc gives the `main` of `src/a.rs - f (line 3)`.
fn main_of(name: &str) -> String {
    let file = name
        .split(" - ")
        .next()
        .unwrap_or(name)
        .replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    let line = name.rsplit("(line ").next().unwrap_or(name).trim_end_matches(')');
    format!("_doctest_main_{file}_{line}_")
}

/// The errors of doctests that call a woven `const fn` while compiling.
pub(super) fn evaluated_switches(
    output: &str,
    weave: &Weave<'_>,
    root: &Utf8Path,
) -> Vec<Diagnostic> {
    let place = |line: &str| {
        let (file, line, column) = libtest::place(line.trim().strip_prefix("--> ")?)?;
        let file = in_project(root, file);
        let offset = weave.offset(&file, line, column)?;
        Some(Place { file, span: Span::new(offset, offset) })
    };
    let diagnostic = |text: &str| Diagnostic {
        places: Vec::new(),
        code: "E0080".into(),
        message: text.lines().next().unwrap_or_default().into(),
        related: text.split("\nerror").next().unwrap_or(text).lines().filter_map(place).collect(),
    };
    output
        .split("error[E0080]: ")
        .skip(1)
        .map(diagnostic)
        .filter(Diagnostic::evaluated_a_switch)
        .collect()
}
