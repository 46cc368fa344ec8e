//! The test binaries of a build, and how to launch some or all of their tests.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use camino::Utf8PathBuf;
use redden_model::{Test, TestKind, TestName};
use redden_project::{TargetKind, search_file};
use redden_runtime::layout::PATH_VARIABLE;
use serde::{Deserialize, Serialize};

use super::cargo::{Build, Cargo, in_project};
use super::dependencies::Dependencies;
use super::libtest;
use super::line_map::LineMap;
use super::tracked_callers::TrackedCallers;
use crate::error::{Error, Result};
use crate::judge::{self, Cost, SharedState, TestId, TestList, Threads};
use crate::sandbox::{Launch, WorkCopy};

const THREADS_VARIABLE: &str = "RUST_TEST_THREADS";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Harness {
    /// Lists its tests, and runs those that it is asked for.
    Libtest,
    /// `harness = false`: one test, judged by its exit status.
    Opaque,
    /// One named test in a process of its own, judged by its exit status, as nextest does.
    OneTest,
    /// So many of those in one launch, as nextest runs them together. It lists none as its own.
    SideBySide {
        tests: usize,
    },
    Doctest {
        should_panic: bool,
    },
    /// Prints as libtest does, and runs its tests side by side: merged doctests, or rustdoc itself.
    Doctests,
}

#[derive(Debug, Clone)]
pub(crate) struct TestBinary {
    pub(crate) launch: Launch,
    /// The program through which it is started, if any: the user's, or for rustdoc our merging shim.
    pub(crate) runner: Vec<String>,
    pub(crate) harness: Harness,
    /// The root file of its target.
    pub(crate) target: Utf8PathBuf,
    pub(crate) package: String,
    /// Those of the whole build.
    pub(crate) dependencies: Arc<Dependencies>,
    pub(crate) tracked_callers: Arc<TrackedCallers>,
    /// Sorted, as libtest runs them.
    pub(crate) tests: Vec<ListedTest>,
    pub(crate) facts: BinaryFacts,
}

/// What the baseline finds out about a binary.
#[derive(Debug, Clone, Default)]
pub(crate) struct BinaryFacts {
    /// Of a whole run.
    pub(crate) cost: Cost,
    /// Each of its tests is known to be green alone.
    pub(crate) is_divisible: bool,
    /// Its tests get the user's threads in every run, since it is green only so.
    pub(crate) needs_threads: bool,
    /// Its code shows state that outlasts a test.
    pub(crate) shares_state: bool,
    /// The code under test runs only in programs that its tests start, and they use no ports.
    pub(crate) only_starts_programs: bool,
    /// It prints what looks like a red test even when it is green.
    pub(crate) prints_failed_when_green: bool,
    /// Some of its tests are left out, so that a whole run has to name the others.
    pub(crate) is_narrowed: bool,
    /// What its tests leave behind with no mutant.
    pub(crate) usually_left: BTreeSet<String>,
    /// The answer of [`TestBinary::holds_woven_code`], once it has been asked.
    pub(crate) holds_woven_code: OnceLock<bool>,
}

#[derive(Debug, Clone)]
pub(crate) struct ListedTest {
    /// As its harness prints it.
    pub(crate) own_name: String,
    pub(crate) name: TestName,
    /// Of a run alone.
    pub(crate) cost: Cost,
    /// Two of its runs with no mutant have done different things.
    pub(crate) varies: bool,
}

impl ListedTest {
    pub(crate) fn new(name: &str) -> Self {
        Self { own_name: name.into(), name: name.into(), cost: Cost::default(), varies: false }
    }
}

impl TestBinary {
    /// The binaries that cargo would run, with their tests not yet listed.
    pub(crate) fn all_of(build: &Build, copy: &WorkCopy, cargo: &Cargo<'_>) -> Result<Vec<Self>> {
        let dependencies = Arc::new(Dependencies::of(build, copy.mirror.root(), cargo.project));
        let tracked_callers = Arc::new(TrackedCallers::of(cargo.project));
        let of = |launch: &Launch| {
            let package = cargo.project.package(&launch.variable("CARGO_PKG_NAME")?)?;
            let artifact = build
                .artifacts
                .iter()
                .find(|it| it.executable.as_ref().is_some_and(|it| *it == launch.program));
            let root_file = artifact.map(|it| in_project(copy.mirror.root(), &it.target.src_path));
            let target = package.targets.iter().find(|target| match &root_file {
                Some(root_file) => target.root_file == *root_file,
                None => matches!(target.kind, TargetKind::Lib | TargetKind::ProcMacro),
            })?;
            let (harness, tests) = match (artifact, target.harness) {
                (None, _) => (Harness::Doctests, Vec::new()),
                (Some(_), true) => (Harness::Libtest, Vec::new()),
                (Some(_), false) => {
                    (Harness::Opaque, vec![ListedTest::new(target.root_file.as_str())])
                }
            };
            let mut launch = launch.clone();
            if harness != Harness::Opaque {
                launch.args = libtest::with_usual_output(launch.args);
            }
            // The flag would win over the variable, by which most runs get one thread.
            if harness == Harness::Libtest
                && let Some(threads) = libtest::take_option(&mut launch.args, "--test-threads")
            {
                launch.set(THREADS_VARIABLE, threads);
            }
            Some(Self {
                launch,
                // rustdoc starts its doctests through the shim, which knows the runner.
                runner: artifact.map_or(Vec::new(), |_| cargo.toolchain.runner().to_vec()),
                target: target.root_file.clone(),
                package: package.name.clone(),
                dependencies: Arc::clone(&dependencies),
                tracked_callers: Arc::clone(&tracked_callers),
                facts: BinaryFacts::default(),
                harness,
                tests,
            })
        };
        let unknown = |launch: &Launch| {
            Error::Bug(format!("cargo runs {}, which is of no known target", launch.program))
        };
        let binaries: Vec<Self> = build
            .launches
            .iter()
            .map(|it| of(it).ok_or_else(|| unknown(it)))
            .collect::<Result<_>>()?;
        let has_tests = build.artifacts.iter().any(|it| it.profile.test && it.executable.is_some());
        if has_tests && binaries.iter().all(Self::is_doc) {
            return Err(Error::Setup(
                "cargo has built tests, but has not shown redden how it runs them\n\
                 Leave out `--no-run`, and set a runner in a file or a variable, and not with `--config`."
                    .into(),
            ));
        }
        Ok(binaries)
    }

    pub(crate) fn through_runner(&self, mut launch: Launch) -> Launch {
        if let Some((program, args)) = self.runner.split_first() {
            let own = std::mem::replace(&mut launch.program, program.clone());
            launch.args.splice(..0, args.iter().cloned().chain([own]));
        }
        launch
    }

    /// Lets this run of rustdoc pick among the doctests that another build has collected.
    pub(crate) fn list_doctests_of(&mut self, collected: &[Self], compile_fail: &[String]) {
        let own = collected.iter().filter(|it| it.is_doc() && it.target == self.target);
        let refused = compile_fail.iter().map(|name| ListedTest::new(name));
        let all = own.flat_map(|it| it.tests.clone()).chain(refused);
        let named = all.filter(|test| test.own_name.ends_with(')'));
        // One of them may cost nearly as much as all, which rustdoc can merge into one build.
        self.tests = named.map(|test| ListedTest { cost: self.facts.cost, ..test }).collect();
        self.tests.sort_by(|a, b| a.own_name.cmp(&b.own_name));
        self.facts.is_divisible = true;
    }

    /// A doctest's own name holds its line. In reports it keeps the name that the user sees.
    pub(super) fn with_moved_doctests(&self, lines: &LineMap<'_>) -> Cow<'_, Self> {
        let mut binary = Cow::Borrowed(self);
        if !self.is_doc() {
            return binary;
        }
        for (at, test) in self.tests.iter().enumerate() {
            if let Some(moved) = lines.moved_doctest(&test.own_name) {
                binary.to_mut().tests[at].own_name = moved;
            }
        }
        binary
    }

    /// Whether the user's own command runs its tests side by side, and [`Self::launch_of`] does not.
    pub(crate) fn has_threads(&self) -> bool {
        if self.is_side_by_side() {
            return !self.facts.needs_threads;
        }
        let asked_for = self.launch.variable(THREADS_VARIABLE).and_then(|it| it.parse().ok());
        let threads = asked_for.or_else(|| std::thread::available_parallelism().ok());
        self.harness == Harness::Libtest
            && self.tests.len() > 1
            && !self.facts.needs_threads
            && threads.is_some_and(|threads| threads.get() > 1)
    }

    /// Whether woven code is linked into it, which brings the runtime and the name of its variable.
    pub(crate) fn holds_woven_code(&self) -> Result<bool> {
        if let Some(&known) = self.facts.holds_woven_code.get() {
            return Ok(known);
        }
        let program = fs_err::File::open(&self.launch.program)?;
        let name = PATH_VARIABLE.to_bytes();
        let is_found =
            search_file(program, name.len(), |part| memchr::memmem::find(part, name).is_some())?;
        Ok(*self.facts.holds_woven_code.get_or_init(|| is_found))
    }

    fn shared_state(&self) -> SharedState {
        if self.harness != Harness::Libtest || self.facts.needs_threads {
            SharedState::Unseen
        } else if !self.has_threads() {
            SharedState::Assumed
        } else if self.facts.shares_state && self.facts.only_starts_programs {
            SharedState::InTestsAlone
        } else if self.facts.shares_state {
            SharedState::Seen
        } else if self.facts.only_starts_programs && self.facts.usually_left.is_empty() {
            SharedState::RuledOut
        } else {
            SharedState::Unseen
        }
    }

    pub(super) fn with_threads(&self, threads: Threads) -> Cow<'_, Self> {
        let mut binary = Cow::Borrowed(self);
        if threads == Threads::Usual && self.has_threads() {
            binary.to_mut().facts.needs_threads = true;
        }
        binary
    }

    pub(crate) fn launch_of(&self, tests: Option<&[TestId]>) -> Launch {
        let mut launch = self.launch.clone();
        if self.harness == Harness::Libtest && !self.facts.needs_threads {
            // Then the last test that it names is the one that crashed or hangs.
            launch.set(THREADS_VARIABLE, 1);
        }
        if self.is_side_by_side() && !self.facts.needs_threads {
            launch.args[1] = "1".into();
        }
        let all = self.facts.is_narrowed.then(|| Vec::from_iter((0..self.tests.len()).map(TestId)));
        if self.harness == Harness::Libtest
            && let Some(tests) = tests.or(all.as_deref())
        {
            launch.args.retain(|arg| arg.ends_with("-ignored"));
            // The empty name matches nothing; with no name at all, every test would run.
            launch.args.extend(["--exact".into(), String::new()]);
            launch.args.extend(tests.iter().map(|&test| self.tests[test.0].own_name.clone()));
        }
        if self.harness == Harness::Doctests {
            let names = tests.into_iter().flatten().map(|test| &*self.tests[test.0].own_name);
            launch.args.extend(names.flat_map(doctest_filter));
        }
        self.through_runner(launch)
    }

    pub(crate) fn index_of(&self, own_name: &str) -> Option<TestId> {
        // Doctests that were moved are no longer sorted.
        let at = match self.is_doc() {
            true => self.tests.iter().position(|test| test.own_name == own_name),
            false => self.tests.binary_search_by_key(&own_name, |test| &test.own_name).ok(),
        };
        at.map(TestId)
    }

    /// The name of a test that its output names; failing that, of the binary itself.
    pub(crate) fn name_of(&self, own_name: Option<&str>) -> TestName {
        match (own_name, &self.tests[..]) {
            (Some(own), _) => {
                self.index_of(own).map_or_else(|| own.into(), |at| self.tests[at.0].name.clone())
            }
            (None, [only]) => only.name.clone(),
            (None, _) if self.is_side_by_side() => "cargo nextest run".into(),
            (None, _) => self.target.as_str().into(),
        }
    }

    pub(crate) fn is_doc(&self) -> bool {
        matches!(self.harness, Harness::Doctest { .. } | Harness::Doctests)
    }

    pub(crate) fn is_side_by_side(&self) -> bool {
        matches!(self.harness, Harness::SideBySide { .. })
    }
}

/// The arguments by which rustdoc picks this doctest. It splits a filter at spaces, so the line's
/// number stands for the name, and picks a few more.
pub(crate) fn doctest_filter(name: &str) -> [String; 2] {
    ["--test-args".into(), name.rsplit(' ').next().unwrap_or_default().into()]
}

/// Where two targets have a test of one name, prefixes each with its target.
pub(crate) fn tell_names_apart(binaries: &mut [TestBinary]) {
    let mut counts = HashMap::<String, usize>::new();
    for test in binaries.iter().flat_map(|binary| &binary.tests) {
        *counts.entry(test.own_name.clone()).or_default() += 1;
    }
    for binary in
        binaries.iter_mut().filter(|it| matches!(it.harness, Harness::Libtest | Harness::OneTest))
    {
        for test in binary.tests.iter_mut().filter(|test| counts[&test.own_name] > 1) {
            test.name = format!("{}::{}", binary.target, test.own_name).as_str().into();
        }
    }
}

pub(crate) fn tests_of<'a>(binaries: impl IntoIterator<Item = &'a TestBinary>) -> Vec<Test> {
    let mut tests = Vec::new();
    for binary in binaries {
        let kind = if binary.is_doc() { TestKind::Doctest } else { TestKind::Function };
        for test in &binary.tests {
            tests.push(Test { name: test.name.clone(), target: binary.target.clone(), kind });
        }
    }
    tests.sort();
    tests.dedup();
    tests
}

/// What the judge needs to know of them.
pub(crate) fn test_list(binaries: &[TestBinary]) -> TestList {
    let case = |test: &ListedTest| judge::Case {
        name: test.name.clone(),
        cost: test.cost,
        varies: test.varies,
    };
    let describe = |binary: &TestBinary| judge::Binary {
        overhead: judge::Cost::default(),
        name: binary.name_of(None),
        package: binary.package.clone(),
        tests: binary.tests.iter().map(case).collect(),
        cost: binary.facts.cost,
        is_divisible: binary.facts.is_divisible,
        is_doc: binary.is_doc(),
        has_threads: binary.has_threads(),
        shared_state: binary.shared_state(),
        joined_tests: match binary.harness {
            Harness::SideBySide { tests } => tests,
            _ => 0,
        },
        // Doctests whose baseline was left to the other engine.
        has_unlisted_tests: binary.is_doc()
            && (binary.tests.is_empty() || binary.facts.is_divisible),
    };
    let mut list = TestList(binaries.iter().map(describe).collect());
    // A joined run is measured with threads, and its limits must also fit it on one.
    if let Some((joined, alone)) = list.0.split_last_mut().filter(|(last, _)| last.is_joined()) {
        let in_turn: Cost = alone.iter().map(|binary| binary.cost).sum();
        joined.cost.asleep = joined.cost.asleep.max(in_turn.asleep);
        joined.cost.steps = joined.cost.steps.max(in_turn.steps);
    }
    list
}
