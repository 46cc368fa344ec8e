//! One `cargo test` that builds everything and, in place of running the tests, says how it would.

use std::collections::{BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::diagnostic::{Diagnostic as Said, DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{Artifact, Message, PackageId};
use redden_model::Span;
use redden_project::Project;
use redden_weave::{Diagnostic, Place};

use super::shim::{self, ShimSettings, Task};
use super::toolchain::Toolchain;
use crate::Options;
use crate::error::{Error, Result};
use crate::judge::{Cost, Limits};
use crate::sandbox::{End, Launch, Launcher, Reading, WorkCopy};

/// Flags that belong to a test binary, so that `-- --skip slow` needs no second `--`.
const HARNESS_FLAGS: [&str; 8] = [
    "--skip",
    "--test-threads",
    "--ignored",
    "--include-ignored",
    "--exact",
    "--nocapture",
    "--no-capture",
    "--show-output",
];

/// How a copy is built.
#[derive(Clone)]
pub(crate) struct Cargo<'a> {
    pub(crate) project: &'a Project,
    pub(crate) options: &'a Options,
    /// The members whose tests count.
    pub(crate) packages: BTreeSet<&'a str>,
    /// Where the shims are installed.
    pub(crate) shims: Utf8PathBuf,
    pub(crate) toolchain: &'a Toolchain,
    /// Empty for a plain build.
    pub(crate) link_flags: Vec<String>,
    /// Without debug info, which only a test of backtraces can tell.
    pub(crate) is_lean: bool,
}

pub(crate) type Attempt = std::result::Result<Build, Failure>;

pub(crate) struct Build {
    pub(crate) artifacts: Vec<Artifact>,
    /// What build scripts turned on.
    pub(crate) cfgs: HashMap<PackageId, Vec<String>>,
    /// Of each test binary and each run of rustdoc, in cargo's order.
    pub(crate) launches: Vec<Launch>,
    pub(crate) cost: Cost,
}

pub(crate) struct Failure {
    pub(crate) end: End,
    pub(crate) errors: Vec<Diagnostic>,
    /// As cargo would have shown it.
    pub(crate) shown: String,
}

impl Cargo<'_> {
    /// For all that runs after the build. A test that runs cargo gets the runtime, and its lints.
    pub(crate) fn shim_settings(&self) -> ShimSettings {
        ShimSettings {
            wrapper: self.toolchain.wrapper.clone(),
            rustdoc: self.toolchain.rustdoc.clone(),
            runner: self.toolchain.runner.clone(),
            link_flags: self.link_flags.clone(),
            ..ShimSettings::default()
        }
    }

    pub(crate) fn build(
        &self,
        copy: &WorkCopy,
        launcher: &mut Launcher,
        limits: Limits,
    ) -> Result<Attempt> {
        let records = copy.folder.join("launches");
        redden_project::remove(records.as_ref())?;
        let mut launch = self.launch_in(copy);
        launch.args = [
            vec!["test".into(), "--message-format=json".into()],
            self.selection(),
            test_args(&self.options.test_args),
        ]
        .concat();
        let leading_flags = vec!["--cap-lints=allow".into()];
        ShimSettings { task: Task::Record(records.clone()), leading_flags, ..self.shim_settings() }
            .set_on(&mut launch);
        let ended = launcher.run(&launch, limits, &Reading::All)?;
        let (mut artifacts, mut cfgs) = (Vec::new(), HashMap::new());
        let (mut errors, mut shown) = (Vec::new(), Vec::new());
        for message in Message::parse_stream(ended.output.as_bytes()).flatten() {
            match message {
                Message::CompilerArtifact(artifact) => artifacts.push(artifact),
                Message::BuildScriptExecuted(script) => {
                    _ = cfgs.insert(script.package_id, script.cfgs)
                }
                Message::CompilerMessage(said) if is_error(&said.message) => {
                    errors.push(diagnostic(&said.message, copy.mirror.root()));
                    shown.extend(said.message.rendered.filter(|text| !shown.contains(text)));
                }
                Message::TextLine(line) if !is_progress(&line) => shown.push(line),
                _ => {}
            }
        }
        let shown =
            shown.join("\n").replace(copy.mirror.root().as_str(), self.project.origin.as_str());
        match ended.end {
            End::Exit(0) => {
                let mut launches = shim::recorded(&records)?;
                for launch in &mut launches {
                    self.shim_settings().set_on(launch);
                }
                Ok(Ok(Build { artifacts, cfgs, launches, cost: ended.cost }))
            }
            End::Unstarted(why) => {
                Err(Error::Setup(format!("{why}\nInstall Rust, and put cargo on the PATH.")))
            }
            _ if shown.contains("No space left on device") => {
                Err(std::io::Error::other(format!("the disk of {} is full", copy.folder)).into())
            }
            End::Exit(_) | End::Signal(_) if !is_compile_failure(&shown) => Err(Error::Setup(
                format!("`cargo test` did not get as far as a verdict:\n{}", shown.trim_end()),
            )),
            end => Ok(Err(Failure { end, errors, shown })),
        }
    }

    /// Cargo in the copy, with no arguments yet.
    pub(crate) fn launch_in(&self, copy: &WorkCopy) -> Launch {
        let program = std::env::var("CARGO").unwrap_or_else(|_| "cargo".into());
        let mut launch =
            Launch { program, folder: copy.mirror.root().to_owned(), ..Launch::default() };
        launch.set("CARGO_TARGET_DIR", copy.target());
        launch.set("CARGO_BUILD_BUILD_DIR", copy.target());
        launch.set("CARGO_BUILD_JOBS", self.options.jobs);
        launch.set("CARGO_TERM_COLOR", "never");
        launch.set("RUSTC_WRAPPER", shim::path(&self.shims, shim::RUSTC));
        launch.set("RUSTDOC", shim::path(&self.shims, shim::RUSTDOC));
        // Cargo splits this variable at spaces, so the runner is found through the PATH.
        let triple = self.toolchain.triple.to_uppercase().replace(['-', '.'], "_");
        launch.set(&format!("CARGO_TARGET_{triple}_RUNNER"), shim::RUNNER);
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths(
            std::env::split_paths(&inherited).chain([self.shims.clone().into()]),
        );
        launch.set("PATH", path.unwrap_or(inherited).display());
        if self.is_lean {
            for profile in ["DEV", "TEST", "RELEASE"] {
                launch.set(&format!("CARGO_PROFILE_{profile}_DEBUG"), "false");
            }
        }
        self.shim_settings().set_on(&mut launch);
        launch
    }

    /// Packages and features. `-p` would be ambiguous where a member depends on its own release.
    pub(super) fn selection(&self) -> Vec<String> {
        let others = self.project.packages.iter().filter(|it| !self.packages.contains(&*it.name));
        let excluded = others.map(|package| format!("--exclude={}", package.name));
        ["--workspace".into()]
            .into_iter()
            .chain(excluded)
            .chain(self.options.cargo_args.clone())
            .collect()
    }
}

fn test_args(given: &[String]) -> Vec<String> {
    let mut args = given.to_vec();
    let is_harness_flag =
        |arg: &String| HARNESS_FLAGS.contains(&arg.split('=').next().unwrap_or(arg));
    if !args.iter().any(|arg| arg == "--")
        && let Some(at) = args.iter().position(is_harness_flag)
    {
        args.insert(at, "--".into());
    }
    args
}

fn is_error(said: &Said) -> bool {
    matches!(said.level, DiagnosticLevel::Error | DiagnosticLevel::Ice)
        && !said.message.starts_with("aborting due to")
}

fn is_progress(line: &str) -> bool {
    let verbs =
        ["Compiling", "Downloaded", "Downloading", "Updating", "Locking", "Adding", "Blocking"];
    line.starts_with(' ') && verbs.contains(&line.split_whitespace().next().unwrap_or_default())
        || line.starts_with("warning: build failed, waiting")
}

/// A compiler that something else has killed says nothing about the code.
fn is_compile_failure(shown: &str) -> bool {
    let says = |text| shown.contains(text);
    (says("could not compile") || says("failed to run custom build command"))
        && !says("SIGKILL")
        && !says("SIGTERM")
}

fn diagnostic(said: &Said, root: &Utf8Path) -> Diagnostic {
    let chain = |span: &DiagnosticSpan| {
        let calls =
            std::iter::successors(Some(span), |span| span.expansion.as_ref().map(|it| &it.span));
        Vec::from_iter(calls.map(|span| Place {
            file: in_project(root, &span.file_name),
            span: Span::new(span.byte_start as usize, span.byte_end as usize),
        }))
    };
    let primary = said.spans.iter().position(|span| span.is_primary);
    let labels =
        said.spans.iter().enumerate().filter(|&(at, _)| Some(at) != primary).map(|(_, span)| span);
    let notes = said.children.iter().filter(|note| note.level == DiagnosticLevel::Note);
    Diagnostic {
        places: primary.map(|at| chain(&said.spans[at])).unwrap_or_default(),
        code: said.code.as_ref().map(|code| code.code.clone()).unwrap_or_default(),
        message: said.message.replace(&format!("{root}/"), ""),
        related: labels.chain(notes.flat_map(|note| &note.spans)).flat_map(chain).collect(),
    }
}

/// The project's name for a path that the compiler gave.
pub(crate) fn in_project(root: &Utf8Path, path: impl AsRef<Utf8Path>) -> Utf8PathBuf {
    redden_project::relative(root, &root.join(path))
}

impl Failure {
    pub(crate) fn into_red(self) -> Error {
        // The first errors are the ones to mend, and the remedy must stay on the screen.
        let rest = self.shown.match_indices("\nerror[").nth(2).map(|(at, _)| at);
        Error::Red(format!(
            "the project does not build, before any mutant is applied:\n\n{}\n\n\
             Make `cargo test` pass, then run redden again.",
            self.shown[..rest.unwrap_or(self.shown.len())].trim()
        ))
    }
}
