//! One `cargo test` that builds everything and, in place of running the tests, says how it would.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Artifact, BuildScript, Message};
use redden_project::Project;
use redden_weave::Diagnostic;
use tracing::debug;

use super::compilation::Compilation;
use super::diagnostics::Diagnostics;
use super::packages::Packages;
use super::runtime::{self, Runtime};
use super::seeds::{self, Seeds};
use super::shim::{self, ShimSettings, Task};
use super::toolchain::Toolchain;
use super::unit_graph::UnitGraph;
use super::{artifact_sizes, test_tool};
use crate::Options;
use crate::error::{Error, Result};
use crate::judge::{Cost, Limit, Limits};
use crate::sandbox::{End, Launch, Launcher, Reading, WorkCopy};

/// How a copy is built.
#[derive(Clone)]
pub(crate) struct Cargo<'a> {
    pub(crate) project: &'a Project,
    pub(crate) options: &'a Options,
    pub(crate) packages: Packages<'a>,
    /// How many compilers may run at once.
    pub(crate) jobs: usize,
    /// Where the shims are installed.
    pub(crate) shims: Utf8PathBuf,
    pub(crate) toolchain: &'a Toolchain,
    /// Only a woven build has one.
    pub(crate) runtime: Option<Runtime>,
    /// No debug info, and no backtrace printed with a panic. Only a test of backtraces can tell,
    /// and it is then red in the baseline, so that the plain engine does without this.
    pub(crate) skips_backtraces: bool,
    /// Off only to see that code of our own passes the project's lints.
    pub(crate) caps_lints: bool,
    /// On only in a copy whose tests and programs are never run.
    pub(crate) skips_programs: bool,
}

pub(crate) type BuildResult = std::result::Result<Build, Failure>;

pub(crate) struct Build {
    pub(crate) artifacts: Vec<Artifact>,
    pub(crate) scripts: Vec<BuildScript>,
    /// Of each test binary and each run of rustdoc, in cargo's order, less the user's runner.
    pub(crate) launches: Vec<Launch>,
    /// The calls of rustc for the members' targets that were stale.
    pub(crate) rustc_calls: Vec<Launch>,
    /// The warnings about uses of the constants that have variants, and about who can name them.
    pub(crate) variant_warnings: Vec<Diagnostic>,
    /// Whether rustc has warned that some constant takes long to evaluate.
    pub(crate) has_slow_constant: bool,
    pub(crate) cost: Cost,
    /// How long it went on after the last dependency.
    pub(crate) own_time: Duration,
}

pub(crate) struct Failure {
    pub(crate) end: End,
    pub(crate) errors: Vec<Diagnostic>,
    /// rustc's warning that some constant takes long to evaluate.
    pub(crate) slow_constant: Option<Diagnostic>,
    /// As cargo would have shown it.
    pub(crate) shown: String,
    /// As for a [`Build`], if the compiler has refused the code.
    pub(crate) rustc_calls: Vec<Launch>,
}

impl Cargo<'_> {
    /// For all that runs after the build. A test that runs cargo gets the runtime, and its lints.
    pub(crate) fn shim_settings(&self) -> ShimSettings {
        ShimSettings {
            wrapper: self.toolchain.wrapper.clone(),
            rustdoc: self.toolchain.rustdoc.clone(),
            runner: self.toolchain.runner().to_vec(),
            link_flags: self.runtime.as_ref().map(|it| it.link_flags.clone()).unwrap_or_default(),
            omits_debug_info: self.skips_backtraces,
            ..ShimSettings::default()
        }
    }

    pub(super) fn build_settings(&self, copy: &WorkCopy) -> ShimSettings {
        ShimSettings {
            awaited_runtime: self.runtime.as_ref().and_then(|it| it.awaited.clone()),
            caps_lints: self.caps_lints,
            skips_programs: self.skips_programs,
            has_variants: self.runtime.as_ref().is_some_and(|it| it.has_variants),
            compilations: Some(copy.compilations()),
            ..self.shim_settings()
        }
    }

    /// A recorded launch, made ready to be run.
    pub(crate) fn for_tests(&self, mut launch: Launch) -> Launch {
        self.shim_settings().set_on(&mut launch);
        // Which test printed what can be read only from captured output.
        if launch.variable("RUST_TEST_NOCAPTURE").is_some() {
            launch.set("RUST_TEST_NOCAPTURE", 0);
        }
        // By default insta fails in the same way, but also writes a file.
        if launch.variable("INSTA_UPDATE").is_none() {
            launch.set("INSTA_UPDATE", "no");
        }
        // Printing a backtrace is most of what a red costs. `Backtrace::capture` still gets one.
        if let Some(wanted) = launch.variable("RUST_BACKTRACE")
            && self.skips_backtraces
            && !self.toolchain.sets_variable("RUST_BACKTRACE")
        {
            launch
                .set("RUST_LIB_BACKTRACE", launch.variable("RUST_LIB_BACKTRACE").unwrap_or(wanted));
            launch.set("RUST_BACKTRACE", 0);
        }
        launch
    }

    /// Cargo cannot tell a build with debug info from one without, so they get different copies.
    pub(crate) fn copy_name(&self, name: &str) -> String {
        if self.skips_backtraces { name.into() } else { format!("{name}-debug") }
    }

    /// The first build of a job in a copy. `on_crate` hears of each crate that is done.
    pub(crate) fn build_first(
        &self,
        copy: &WorkCopy,
        launcher: &mut Launcher,
        limits: Limits,
        on_crate: &dyn Fn(),
    ) -> Result<BuildResult> {
        artifact_sizes::remove_damaged(&copy.target())?;
        let seeds = Seeds::new(&self.project.target_folder, copy.target(), self.toolchain);
        let built = self.build_from(seeds, copy, launcher, limits, on_crate)?;
        seeds::log_passed_over(&copy.target())?;
        if seeds::confirm(&copy.target())? {
            return Ok(built);
        }
        debug!("retry the build with nothing from the user's target folder: a fingerprint differs");
        redden_project::remove(copy.target().as_ref())?;
        self.build(copy, launcher, limits, on_crate)
    }

    pub(crate) fn build(
        &self,
        copy: &WorkCopy,
        launcher: &mut Launcher,
        limits: Limits,
        on_crate: &dyn Fn(),
    ) -> Result<BuildResult> {
        self.build_from(None, copy, launcher, limits, on_crate)
    }

    fn build_from(
        &self,
        seeds: Option<Seeds>,
        copy: &WorkCopy,
        launcher: &mut Launcher,
        limits: Limits,
        on_crate: &dyn Fn(),
    ) -> Result<BuildResult> {
        self.packages.keep_features(|packages| self.unit_graph(packages, copy, launcher))?;
        let records = copy.folder.join("launches");
        redden_project::remove(records.as_ref())?;
        redden_project::remove(shim::rustc_records(&records).as_ref())?;
        let mut launch = self.launch_in(copy);
        launch.args = vec!["test".into(), "--message-format=json".into()];
        launch.args.extend(self.selection());
        launch.args.extend(test_tool::cargo_test_args(self.options));
        ShimSettings { task: Task::Record(records.clone()), seeds, ..self.build_settings(copy) }
            .set_on(&mut launch);
        let mut dependencies_done = Instant::now();
        let ended = launcher.run_and_tell(&launch, limits, &Reading::Live, &mut |line| {
            if let Ok(Message::CompilerArtifact(artifact)) = serde_json::from_str(line) {
                on_crate();
                if !artifact.manifest_path.starts_with(copy.mirror.root()) {
                    dependencies_done = Instant::now();
                }
            }
        })?;
        let launches = shim::take_recorded(&records)?;
        let rustc_calls = shim::take_recorded(&shim::rustc_records(&records))?;
        let mut artifacts = Vec::new();
        let mut scripts = Vec::new();
        let mut said = Diagnostics::new(self.project, copy.mirror.root());
        for message in Message::parse_stream(ended.output.as_bytes()).flatten() {
            match message {
                Message::CompilerArtifact(artifact) => artifacts.push(artifact),
                Message::BuildScriptExecuted(script) => scripts.push(script),
                Message::CompilerMessage(it) => said.add(it.message),
                Message::TextLine(line) if !is_progress(&line) => said.add_line(line),
                _ => {}
            }
        }
        let shown = said.shown();
        artifact_sizes::record(&copy.target(), &artifacts)?;
        let is_out_of_room = ["No space left on device", "Disk quota exceeded"]
            .iter()
            .any(|error| shown.contains(error));
        match ended.end {
            End::Exit(0) => {
                // If nothing was stale, no shim has waited, and rustdoc comes next.
                if let Some(awaited) = self.runtime.as_ref().and_then(|it| it.awaited.as_ref()) {
                    runtime::wait_for(awaited)?;
                }
                self.toolchain.choose_runner(|| test_cfgs(copy, &artifacts))?;
                copy.link_target(self.project)?;
                let launches = launches.into_iter().map(|it| self.for_tests(it));
                Ok(Ok(Build {
                    artifacts,
                    scripts,
                    launches: launches.collect(),
                    cost: ended.cost,
                    own_time: dependencies_done.elapsed(),
                    rustc_calls,
                    has_slow_constant: said.slow_constant.is_some(),
                    variant_warnings: said.variant_warnings,
                }))
            }
            End::Unstarted(why) => {
                Err(Error::Setup(format!("{why}\nInstall Rust, and put cargo on the PATH.")))
            }
            end if is_out_of_room || end == End::Exceeded(Limit::Room) => {
                Err(Error::full_disk(&copy.folder, None))
            }
            // Only a mutant's build has limits, and that one is tried again.
            end if is_killed(&shown) && limits != Limits::default() => {
                Ok(Err(said.into_failure(end)))
            }
            End::Exit(_) | End::Signal(_) if !is_compile_failure(&shown) => Err(Error::Setup(
                format!("`cargo test` did not get as far as a verdict:\n{}", shown.trim_end()),
            )),
            end => {
                let failure = Failure { rustc_calls, ..said.into_failure(end) };
                // A linker that runs out of room dies without saying so.
                let is_unexplained = failure.diagnosis().is_none()
                    && failure.end.limit().is_none()
                    && !failure.is_of_a_build_script();
                match ended.room.nearly_full_disk() {
                    Some(error) if is_unexplained => Err(error),
                    _ => Ok(Err(failure)),
                }
            }
        }
    }

    /// Cargo in the copy, with no arguments yet.
    pub(crate) fn launch_in(&self, copy: &WorkCopy) -> Launch {
        let folder = copy.mirror.root().join(&self.toolchain.start);
        let mut launch =
            Launch { program: self.toolchain.cargo.clone(), folder, ..Launch::default() };
        if let Some(name) = &self.toolchain.rustup_toolchain {
            launch.set("RUSTUP_TOOLCHAIN", name);
        }
        launch.set("CARGO_TARGET_DIR", copy.target());
        launch.set("CARGO_BUILD_BUILD_DIR", copy.target());
        launch.set("CARGO_BUILD_JOBS", self.jobs);
        launch.set("CARGO_TERM_COLOR", "never");
        launch.set("RUSTC_WRAPPER", shim::path(&self.shims, shim::RUSTC));
        launch.set("RUSTDOC", shim::path(&self.shims, shim::RUSTDOC));
        // Cargo splits this variable at spaces, so the runner is found through the PATH.
        launch.set(&self.toolchain.runner_variable(), shim::RUNNER);
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths(
            std::env::split_paths(&inherited).chain([self.shims.clone().into()]),
        );
        launch.set("PATH", path.unwrap_or(inherited).display());
        self.shim_settings().set_on(&mut launch);
        launch
    }

    /// Packages and features.
    pub(super) fn selection(&self) -> Vec<String> {
        self.selection_of(&self.packages.for_cargo())
    }

    /// `-p` would be ambiguous where a member depends on its own release.
    fn selection_of(&self, packages: &BTreeSet<&str>) -> Vec<String> {
        let others = self.project.packages.iter().filter(|it| !packages.contains(&*it.name));
        let excluded = others.map(|package| format!("--exclude={}", package.name));
        ["--workspace".into()]
            .into_iter()
            .chain(excluded)
            .chain(self.options.cargo_args.clone())
            .collect()
    }

    /// Asks cargo what it would compile to test these packages. It compiles nothing.
    pub(super) fn unit_graph(
        &self,
        packages: &BTreeSet<&str>,
        copy: &WorkCopy,
        launcher: &mut Launcher,
    ) -> Result<Option<UnitGraph>> {
        let mut launch = self.launch_in(copy);
        launch.args = ["test", "--unit-graph", "-Zunstable-options"].map(String::from).into();
        launch.args.extend(self.selection_of(packages));
        launch.args.extend(test_tool::cargo_test_args(self.options));
        launch.set("RUSTC_BOOTSTRAP", 1);
        // With that variable rustc lists unstable cfgs too, which cargo must not keep for the build.
        launch.set("CARGO_CACHE_RUSTC_INFO", 0);
        let ended = launcher.run(&launch, Limits::default(), &Reading::All)?;
        Ok(UnitGraph::find_in(&ended.output))
    }
}

/// The cfg options with which the tests were compiled.
fn test_cfgs(copy: &WorkCopy, artifacts: &[Artifact]) -> Result<Vec<String>> {
    let mut tests = artifacts.iter().rev().filter(|it| !it.target.is_custom_build());
    let compilations = Compilation::load_all(&copy.compilations());
    let found = tests.find_map(|test| compilations.iter().find(|it| it.made(test)));
    found.map_or(Ok(Vec::new()), |compilation| compilation.cfgs(&mut HashMap::new()))
}

/// Puts a `--` before the first of these flags, unless the user has written one.
pub(super) fn with_separator(given: &[String], flags: &[&str]) -> Vec<String> {
    let mut args = given.to_vec();
    let is_flag = |arg: &String| flags.contains(&arg.split('=').next().unwrap_or(arg));
    if !args.iter().any(|arg| arg == "--")
        && let Some(at) = args.iter().position(is_flag)
    {
        args.insert(at, "--".into());
    }
    args
}

fn is_progress(line: &str) -> bool {
    let verbs =
        ["Compiling", "Downloaded", "Downloading", "Updating", "Locking", "Adding", "Blocking"];
    line.starts_with(' ') && verbs.contains(&line.split_whitespace().next().unwrap_or_default())
        || line.starts_with("warning: build failed, waiting")
}

fn is_compile_failure(shown: &str) -> bool {
    let says = |text| shown.contains(text);
    (says("could not compile") || says("failed to run custom build command")) && !is_killed(shown)
}

/// A compiler or a build script that something else has killed says nothing about the code.
pub(crate) fn is_killed(shown: &str) -> bool {
    shown.contains("SIGKILL") || shown.contains("SIGTERM")
}

/// The project's name for a path that the compiler gave.
pub(crate) fn in_project(root: &Utf8Path, path: impl AsRef<Utf8Path>) -> Utf8PathBuf {
    redden_project::relative(root, &root.join(path))
}

/// For a member that is red, and that the user has not asked for.
pub(super) fn dependent_remedy(name: &str) -> String {
    format!(
        "`{name}` is tested because it depends on the audited packages, though `cargo test` here leaves \
         it out. To leave it out too, pass --test-workspace=false, or name packages with --test-package."
    )
}

impl Failure {
    /// The first of the compiler's errors about the code. One with neither a place nor a code, as
    /// of a linker that has died, may be about the machine.
    pub(crate) fn diagnosis(&self) -> Option<&Diagnostic> {
        self.errors.iter().filter(|it| !it.places.is_empty() || !it.code.is_empty()).min()
    }

    pub(crate) fn is_of_a_build_script(&self) -> bool {
        self.errors.is_empty() && self.shown.contains("failed to run custom build command")
    }

    pub(crate) fn into_red(self, cargo: &Cargo<'_>) -> Error {
        let is_at_fault = |name: &&&str| {
            ["compile `{}`", "command for `{} "]
                .iter()
                .any(|it| self.shown.contains(&it.replace("{}", name)))
        };
        let remedy = cargo.packages.dependents.iter().find(is_at_fault).map_or_else(
            || "Make `cargo test` pass, then run redden again.".into(),
            |name| dependent_remedy(name),
        );
        // The first errors are the ones to mend, and the remedy must stay on the screen.
        let rest = self.shown.match_indices("\nerror[").nth(2).map(|(at, _)| at);
        Error::Red(format!(
            "the project does not build, before any mutant is applied:\n\n{}\n\n\
             {remedy}",
            self.shown[..rest.unwrap_or(self.shown.len())].trim()
        ))
    }
}
