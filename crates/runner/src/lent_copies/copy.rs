//! Edits one copy, and runs cargo, rustc and rustdoc in it.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use redden_weave::{Diagnostic, Weave};

use crate::engines::build_until_it_compiles;
use crate::error::Result;
use crate::judge::{Cost, Limits};
use crate::rust::{self, Build, BuildEffects, BuildResult, Cargo, CompilerInputs, in_project};
use crate::sandbox::{End, Launch, Launcher, Reading, Sandbox, WorkCopy};
use crate::{Options, store};
use redden_model::TestTool;

pub struct LentCopy<'a> {
    pub(super) cargo: Cargo<'a>,
    pub(super) files: WorkCopy,
    pub(super) slots: u32,
    sandbox: &'a Sandbox,
    builder: Launcher,
}

/// A test binary, as cargo would start it.
#[derive(Clone)]
pub struct Program(pub(super) Launch);

/// Why a build failed.
pub struct Refusal {
    pub errors: Vec<Diagnostic>,
    pub shown: String,
}

/// How cargo has compiled a library or a binary, in the copy that has this root.
#[derive(Clone)]
pub struct RustcCall(Launch, Utf8PathBuf);

impl RustcCall {
    /// The features that were on.
    pub fn features(&self) -> Vec<&str> {
        let named = self.0.args.iter().filter_map(|arg| arg.strip_prefix("feature=\""));
        named.filter_map(|it| it.strip_suffix('"')).collect()
    }
}

impl<'a> LentCopy<'a> {
    pub(super) fn new(cargo: Cargo<'a>, files: WorkCopy, sandbox: &'a Sandbox) -> Result<Self> {
        Ok(Self { cargo, files, slots: 0, sandbox, builder: sandbox.unconfined_launcher()? })
    }

    /// Says whether the next builds may write only to this copy. They must, while it holds a mutant
    /// that a build script or a proc macro can run.
    pub fn confine_builds(&mut self, is_confined: bool) -> Result<()> {
        self.builder = if is_confined {
            self.sandbox.confined_launcher(std::slice::from_ref(&self.files.folder), None)?
        } else {
            self.sandbox.unconfined_launcher()?
        };
        Ok(())
    }

    /// The project's root in it.
    pub fn root(&self) -> &Utf8Path {
        self.files.mirror.root()
    }

    pub fn write(&self, file: &Utf8Path, text: &str) -> Result<()> {
        Ok(self.files.mirror.write(file, text).map(drop)?)
    }

    /// Lets its crates use the library that those of `woven` can.
    pub fn link_as(&mut self, woven: &Self) {
        self.cargo.runtime.clone_from(&woven.cargo.runtime);
    }

    /// The options with which cargo builds only this test target.
    fn options_for(&self, target: &str) -> Options {
        let test_args = vec!["--test".into(), target.into()];
        Options { test_args, test_tool: TestTool::Cargo, ..self.cargo.options.clone() }
    }

    fn build(&mut self, target: &str, caps_lints: bool) -> Result<BuildResult> {
        let cargo = Cargo { options: &self.options_for(target), caps_lints, ..self.cargo.clone() };
        cargo.build_first(&self.files, &mut self.builder, Limits::default(), &|| {})
    }

    pub(super) fn build_woven(&mut self, weave: &mut Weave<'_>, target: &str) -> Result<Build> {
        let cargo = Cargo { options: &self.options_for(target), ..self.cargo.clone() };
        build_until_it_compiles(weave, &cargo, &self.files, &mut self.builder, &mut |_| {}, &|| {})
    }

    pub(super) fn build_effects(&mut self) -> Result<Option<BuildEffects>> {
        let cargo = Cargo { skips_programs: true, ..self.cargo.clone() };
        BuildEffects::of(&cargo, &mut self.files, &mut self.builder)
    }

    /// Builds the test target of this name, whose root is `file`.
    pub fn build_test(
        &mut self,
        target: &str,
        file: &Utf8Path,
        caps_lints: bool,
    ) -> Result<std::result::Result<Program, Refusal>> {
        let build = match self.build(target, caps_lints)? {
            Ok(build) => build,
            Err(failure) => {
                return Ok(Err(Refusal { errors: failure.errors, shown: failure.shown }));
            }
        };
        let own =
            build.artifacts.iter().find(|it| in_project(self.root(), &it.target.src_path) == file);
        let binary = own.and_then(|it| it.executable.as_ref());
        let is_own = |it: &Launch| Some(&it.folder.join(&it.program)) == binary;
        Ok(build.launches.into_iter().find(is_own).map(Program).ok_or_else(|| Refusal {
            errors: Vec::new(),
            shown: format!("`cargo test --test {target}` does not run {file}"),
        }))
    }

    /// Builds a test target, and gives the call for each of `roots` that this has compiled.
    pub fn record_calls(
        &mut self,
        target: &str,
        roots: &[&Utf8Path],
    ) -> Result<BTreeMap<Utf8PathBuf, RustcCall>> {
        for root in roots {
            // An edit that is undone makes the crate stale, so that cargo shows how it is compiled.
            self.write(root, "")?;
            self.write(root, self.cargo.project.text_of(root).unwrap_or_default())?;
        }
        let build = self.build(target, true)?.map_err(|it| it.into_red(&self.cargo))?;
        let find = |&root: &&Utf8Path| {
            // A build script's copy of a library comes first.
            let call =
                build.rustc_calls.iter().rfind(|it| rust::compiles(it, self.root(), root))?;
            Some((root.to_owned(), RustcCall(call.clone(), self.root().to_owned())))
        };
        Ok(roots.iter().filter_map(find).collect())
    }

    /// Builds a test target, and says what the compiler has read for the libraries in it.
    pub fn compiler_inputs(&mut self, target: &str) -> Result<CompilerInputs> {
        let build = self.build(target, true)?.map_err(|it| it.into_red(&self.cargo))?;
        Ok(CompilerInputs::of(&build, &self.files))
    }

    /// rustdoc's JSON for the library whose root is `file`, or else what rustdoc said.
    pub fn public_items(
        &mut self,
        call: &RustcCall,
        file: &Utf8Path,
    ) -> Result<std::result::Result<String, String>> {
        let rustdoc = &self.cargo.toolchain.rustdoc;
        let source = self.root().join(file);
        let launch = rust::as_rustdoc(&call.0, rustdoc, &source, &self.output());
        self.run_for_file(&launch, "json")
    }

    /// The optimised LLVM IR of a target, from this copy's sources, with or without debug assertions
    /// and overflow checks. The call may come from another copy. `Err` has what rustc said.
    pub fn optimised_code(
        &mut self,
        RustcCall(call, root): &RustcCall,
        has_checks: bool,
    ) -> Result<std::result::Result<String, String>> {
        let launch = rust::as_optimised_code(call, has_checks, &self.output());
        match (launch, call.folder.strip_prefix(root)) {
            (Some(launch), Ok(within)) => {
                self.run_for_file(&Launch { folder: self.root().join(within), ..launch }, "ll")
            }
            _ => Ok(Err("cargo calls rustc in a way that redden does not know".into())),
        }
    }

    /// The file's text as the project's rustfmt leaves it. `None` if there is none, or it fails.
    pub fn format(&mut self, file: &Utf8Path, edition: &str) -> Result<Option<String>> {
        let path = self.root().join(file);
        let launch = Launch {
            program: std::env::var("RUSTFMT").unwrap_or_else(|_| "rustfmt".into()),
            args: vec!["--edition".into(), edition.into(), path.to_string()],
            ..self.cargo.launch_in(&self.files)
        };
        let ended = self.builder.run(&launch, Limits::default(), &Reading::Bounded)?;
        Ok((ended.end == End::Exit(0)).then(|| fs_err::read_to_string(path)).transpose()?)
    }

    fn output(&self) -> Utf8PathBuf {
        self.files.folder.join("output")
    }

    fn run_for_file(
        &mut self,
        launch: &Launch,
        extension: &str,
    ) -> Result<std::result::Result<String, String>> {
        store::empty(&self.output())?;
        // Far more than an unedited crate takes, for an edit that makes a constant endless.
        let limits = Limits::for_build(Cost { cpu: 120.0, peak: 2 << 30, ..Cost::default() });
        let ended = self.builder.run(launch, limits, &Reading::Bounded)?;
        let mut files = self.output().read_dir_utf8()?.flatten().map(|it| it.into_path());
        let result = match (ended.end, files.find(|it| it.extension() == Some(extension))) {
            (End::Exit(0), Some(file)) => Ok(fs_err::read_to_string(file)?),
            (End::Unstarted(why), _) => Err(why),
            _ => Err(ended.output),
        };
        // It holds the library's constants, and so whatever `env!` has put into them.
        store::empty(&self.output())?;
        Ok(result)
    }
}
