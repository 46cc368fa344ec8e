//! The test binaries of a build, and how to launch some or all of their tests.

use std::collections::HashMap;

use camino::Utf8PathBuf;
use redden_model::{Test, TestName};
use redden_project::{Project, TargetKind};

use crate::cargo::{Build, Recipe, in_project};
use crate::context::Context;
use crate::error::Result;
use crate::nextest;
use crate::process::{Cost, End, Launch, Launcher, Limits};
use crate::stage::Stage;

/// Backtraces make a red slow, and snapshot tools must compare, not rewrite.
const TEST_ENV: [(&str, &str); 10] = [
    ("RUST_BACKTRACE", "0"),
    ("INSTA_UPDATE", "no"),
    ("INSTA_FORCE_PASS", "0"),
    ("INSTA_FORCE_UPDATE", "0"),
    ("SNAPSHOTS", "verify"),
    ("TRYCMD", "fail"),
    ("EXPECTORATE", "check"),
    ("UPDATE_GOLDENFILES", "0"),
    ("PROPTEST_DISABLE_FAILURE_PERSISTENCE", "1"),
    ("RUST_TEST_NOCAPTURE", "0"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Lists its tests, and runs those that it is asked for.
    Libtest,
    /// `harness = false`: one test, judged by its exit status.
    Opaque,
    Doctest {
        should_panic: bool,
    },
    /// Prints as libtest does, and is only run whole: merged doctests, or rustdoc itself.
    Doctests,
}

#[derive(Debug, Clone)]
pub(crate) struct Binary {
    pub(crate) launch: Launch,
    pub(crate) kind: Kind,
    /// The root file of its target.
    pub(crate) target: Utf8PathBuf,
    pub(crate) package: String,
    /// Sorted, as libtest runs them.
    pub(crate) tests: Vec<Case>,
    pub(crate) traits: Traits,
}

/// What the baseline finds out about a binary.
#[derive(Debug, Clone, Default)]
pub(crate) struct Traits {
    /// Of a whole run.
    pub(crate) cost: Cost,
    /// Each of its tests is known to be green alone.
    pub(crate) is_divisible: bool,
    /// It is green only when its tests run side by side.
    pub(crate) needs_threads: bool,
    /// It prints what looks like a red test even when it is green.
    pub(crate) cries_wolf: bool,
    /// Some of its tests are left out, so that a whole run has to name the others.
    pub(crate) is_narrowed: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Case {
    /// As its harness prints it.
    pub(crate) own_name: String,
    pub(crate) name: TestName,
    /// Of a run alone.
    pub(crate) cost: Cost,
}

impl Case {
    pub(crate) fn new(name: &str) -> Self {
        Self { own_name: name.into(), name: name.into(), cost: Cost::default() }
    }
}

/// The tests of one launch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Batch {
    pub(crate) binary: usize,
    /// Sorted; `None` for the whole binary.
    pub(crate) tests: Option<Vec<usize>>,
}

impl Batch {
    pub(crate) fn whole(binary: usize) -> Self {
        Self { binary, tests: None }
    }

    pub(crate) fn only(binary: usize, tests: Vec<usize>) -> Self {
        Self { binary, tests: Some(tests) }
    }
}

impl Binary {
    /// The binaries that cargo would run, with their tests not yet listed.
    pub(crate) fn all_of(build: &Build, stage: &Stage, project: &Project) -> Vec<Self> {
        let of = |launch: &Launch| {
            let name =
                launch.env.get("CARGO_PKG_NAME").cloned().or(std::env::var("CARGO_PKG_NAME").ok());
            let package = project.package(&name?)?;
            let is_run = |program: &Utf8PathBuf| {
                *program == launch.program || launch.args.iter().any(|it| it == program)
            };
            let artifact =
                build.artifacts.iter().find(|it| it.executable.as_ref().is_some_and(is_run));
            let root_file = artifact.map(|it| in_project(stage.mirror.root(), &it.target.src_path));
            let target = package.targets.iter().find(|target| match &root_file {
                Some(root_file) => target.root_file == *root_file,
                None => matches!(target.kind, TargetKind::Lib | TargetKind::ProcMacro),
            })?;
            let (kind, tests) = match (artifact, target.harness) {
                (None, _) => (Kind::Doctests, Vec::new()),
                (Some(_), true) => (Kind::Libtest, Vec::new()),
                (Some(_), false) => (Kind::Opaque, vec![Case::new(target.root_file.as_str())]),
            };
            let mut launch = launch.clone();
            TEST_ENV.iter().for_each(|(name, value)| launch.set(name, value));
            let (target, package) = (target.root_file.clone(), package.name.clone());
            Some(Self { launch, kind, target, package, tests, traits: Traits::default() })
        };
        build.launches.iter().filter_map(of).collect()
    }

    /// The binaries of a build with their tests, as the test tool would run them.
    pub(crate) fn listed(
        context: &Context<'_>,
        recipe: &Recipe<'_>,
        stage: &Stage,
        build: &Build,
        launcher: &mut Launcher,
    ) -> Result<Vec<Self>> {
        let mut binaries = Self::all_of(build, stage, context.job.project);
        binaries.iter_mut().try_for_each(|binary| binary.list(launcher))?;
        nextest::narrow(context, recipe, stage, &mut binaries)?;
        Ok(binaries)
    }

    /// Asks for its tests. One that will not say is treated as opaque.
    fn list(&mut self, launcher: &mut Launcher) -> Result<()> {
        if self.kind != Kind::Libtest {
            return Ok(());
        }
        let mut launch = self.launch.clone();
        launch.args.push("--list".into());
        let ended = launcher.run(&launch, &Limits { keep_output: true, ..Limits::default() })?;
        let names = ended
            .output
            .lines()
            .filter_map(|line| line.strip_suffix(": test").or(line.strip_suffix(": benchmark")));
        self.tests = names.map(Case::new).collect();
        self.tests.sort_by(|a, b| a.own_name.cmp(&b.own_name));
        if ended.end != End::Exit(0) {
            (self.kind, self.tests) = (Kind::Opaque, vec![Case::new(self.target.as_str())]);
        }
        Ok(())
    }

    pub(crate) fn launch_of(&self, tests: Option<&[usize]>) -> Launch {
        let mut launch = self.launch.clone();
        if !self.traits.needs_threads {
            // Then the last test that it names is the one that crashed or hangs.
            launch.set("RUST_TEST_THREADS", 1);
        }
        let all = self.traits.is_narrowed.then(|| Vec::from_iter(0..self.tests.len()));
        if let Some(tests) = tests.or(all.as_deref()).filter(|_| self.kind == Kind::Libtest) {
            // What stands before the binary's own arguments belongs to the user's runner.
            let is_binary =
                |arg: &String| arg.contains("deps") && std::path::Path::new(arg).is_file();
            let own = launch.args.iter().position(is_binary).map_or(0, |at| at + 1);
            let kept =
                launch.args.split_off(own).into_iter().filter(|arg| arg.ends_with("-ignored"));
            let names = tests.iter().map(|&test| self.tests[test].own_name.clone());
            // The empty name matches nothing; with no name at all, every test would run.
            launch.args.extend(kept.chain(["--exact".into(), String::new()]).chain(names));
        }
        launch
    }

    pub(crate) fn cost_of(&self, tests: Option<&[usize]>) -> Cost {
        match tests {
            Some(tests) if self.traits.is_divisible => {
                tests.iter().map(|&test| self.tests[test].cost).sum()
            }
            _ => self.traits.cost,
        }
    }

    pub(crate) fn index_of(&self, own_name: &str) -> Option<usize> {
        self.tests.binary_search_by_key(&own_name, |case| &case.own_name).ok()
    }

    /// The name of a test that its output names; failing that, of the binary itself.
    pub(crate) fn name_of(&self, own_name: Option<&str>) -> TestName {
        match (own_name, &self.tests[..]) {
            (Some(own), _) => {
                self.index_of(own).map_or_else(|| own.into(), |at| self.tests[at].name.clone())
            }
            (None, [only]) => only.name.clone(),
            (None, _) => self.target.as_str().into(),
        }
    }

    pub(crate) fn is_doc(&self) -> bool {
        matches!(self.kind, Kind::Doctest { .. } | Kind::Doctests)
    }
}

/// Where two targets have a test of one name, prefixes each with its target.
pub(crate) fn tell_names_apart(binaries: &mut [Binary]) {
    let mut counts = HashMap::<String, usize>::new();
    for case in binaries.iter().flat_map(|binary| &binary.tests) {
        *counts.entry(case.own_name.clone()).or_default() += 1;
    }
    for binary in binaries.iter_mut().filter(|binary| binary.kind == Kind::Libtest) {
        for case in binary.tests.iter_mut().filter(|case| counts[&case.own_name] > 1) {
            case.name = format!("{}::{}", binary.target, case.own_name).as_str().into();
        }
    }
}

pub(crate) fn tests_of(binaries: &[Binary]) -> Vec<Test> {
    let mut tests = Vec::new();
    for Binary { tests: cases, target, .. } in binaries {
        tests.extend(
            cases.iter().map(|case| Test { name: case.name.clone(), target: target.clone() }),
        );
    }
    tests.sort();
    tests.dedup();
    tests
}
