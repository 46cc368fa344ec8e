//! The user's compiler and cargo settings, as they hold in the project's folder.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_config2::{Config, PathAndArgs};
use redden_syntax::CfgSet;
use redden_weave::RUNTIME_CRATE;

use crate::error::{Error, Result};

/// The runtime is of edition 2024, which came with Rust 1.85.
const OLDEST_MINOR: u32 = 85;

pub(crate) struct Toolchain {
    folder: Utf8PathBuf,
    rustc: String,
    pub(crate) rustdoc: String,
    pub(crate) wrapper: Option<String>,
    pub(crate) runner: Vec<String>,
    /// All that `rustc -vV` prints.
    pub(crate) version: String,
    /// What the tests are built for.
    pub(crate) triple: String,
    rustflags: Vec<String>,
}

impl Toolchain {
    pub(crate) fn find(folder: &Utf8Path, cargo_args: &[String]) -> Result<Self> {
        let refused = |error: cargo_config2::Error| {
            let cause =
                std::error::Error::source(&error).map(|it| format!(": {it}")).unwrap_or_default();
            Error::Setup(format!("cannot read cargo's settings for {folder}: {error}{cause}"))
        };
        let config = Config::load_with_cwd(folder).map_err(refused)?;
        let text = |path: &std::path::PathBuf| path.to_string_lossy().into_owned();
        let rustc = config.build.rustc.as_ref().map_or("rustc".into(), text);
        let version = ask(folder, &rustc, &["-vV"])?;
        let host = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap_or_default();
        let mut words = cargo_args.iter().flat_map(|arg| arg.splitn(2, '='));
        let named = words.find(|word| *word == "--target").and(words.next());
        let targets = config.build_target_for_cli(named).map_err(refused)?;
        let triple = targets.first().map_or(host, String::as_str).to_owned();
        let words = |runner: PathAndArgs| {
            let args = runner.args.iter().map(|arg| arg.to_string_lossy().into_owned());
            std::iter::once(text(&runner.path)).chain(args).collect()
        };
        Ok(Self {
            folder: folder.to_owned(),
            rustdoc: config.build.rustdoc.as_ref().map_or("rustdoc".into(), text),
            wrapper: config.build.rustc_wrapper.as_ref().map(text).filter(|it| !it.is_empty()),
            runner: config.runner(&*triple).map_err(refused)?.map(words).unwrap_or_default(),
            rustflags: config.rustflags(&*triple).map_err(refused)?.unwrap_or_default().flags,
            rustc,
            version,
            triple,
        })
    }

    /// All of it that can change a verdict.
    pub(crate) fn identity(&self) -> String {
        format!("{:?}", (&self.version, &self.triple, &self.rustflags, &self.runner, &self.wrapper))
    }

    /// The options that are on in every compilation.
    pub(crate) fn cfgs(&self) -> Result<CfgSet> {
        let mut args = vec!["--print=cfg", "--target", &self.triple];
        args.extend(self.rustflags.iter().map(String::as_str));
        Ok(ask(&self.folder, &self.rustc, &args)?.lines().map(cfg_option).collect())
    }

    /// Compiles the runtime into `folder`, unless it is there, and gives the flags that link it.
    pub(crate) fn runtime(&self, folder: &Utf8Path) -> Result<Vec<String>> {
        check_age(&self.version)?;
        let library = folder.join(format!("lib{RUNTIME_CRATE}.rlib"));
        if !library.exists() {
            let sources = folder.join("source");
            crate::store::empty(&sources)?;
            for (name, text) in redden_runtime::FILES {
                fs_err::write(sources.join(name), text)?;
            }
            let (root, built) = (sources.join(redden_runtime::FILES[0].0), sources.join("built"));
            let fixed = "--edition=2024 --crate-type=rlib --cfg=redden_linked \
                         --cap-lints=allow -Copt-level=2";
            let named =
                ["--crate-name", RUNTIME_CRATE, "--target", &self.triple, "-o", built.as_str()];
            let args: Vec<_> = fixed.split(' ').chain(named).chain([root.as_str()]).collect();
            ask(&self.folder, &self.rustc, &args)?;
            fs_err::rename(built, &library)?;
        }
        Ok(vec![format!("--extern={RUNTIME_CRATE}={library}"), format!("-Ldependency={folder}")])
    }
}

/// `version` starts as in `rustc 1.84.0`.
fn check_age(version: &str) -> Result<()> {
    match version.split('.').nth(1).and_then(|minor| minor.parse().ok()) {
        Some(minor @ ..OLDEST_MINOR) => Err(Error::Setup(format!(
            "the project is built with Rust 1.{minor}, and weaving needs 1.{OLDEST_MINOR} or later\n\
             Use a newer toolchain, or pass `--engine plain`."
        ))),
        _ => Ok(()),
    }
}

/// Reads `name` or `name="value"`.
pub(crate) fn cfg_option(text: &str) -> (String, Option<String>) {
    match text.split_once('=') {
        Some((name, value)) => (name.trim().into(), Some(value.trim().trim_matches('"').into())),
        None => (text.trim().into(), None),
    }
}

fn ask(folder: &Utf8Path, program: &str, args: &[&str]) -> Result<String> {
    let output =
        Command::new(program).args(args).current_dir(folder).output().map_err(|error| {
            Error::Setup(format!(
                "cannot start {program}: {error}\nInstall Rust, and put it on the PATH."
            ))
        })?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false if crate::interrupted() => Err(Error::Interrupted),
        false => Err(Error::Setup(format!(
            "`{program} {}` failed:\n{}",
            args.join(" "),
            String::from_utf8_lossy(&output.stderr).trim()
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rust_that_cannot_compile_the_runtime_is_refused_with_the_way_out() {
        let refusal = check_age("rustc 1.84.1 (e71f9a9a9 2025-01-27)").unwrap_err().to_string();
        assert!(refusal.contains("Rust 1.84, and weaving needs 1.85 or later"), "{refusal}");
        assert!(refusal.ends_with("pass `--engine plain`."), "{refusal}");
        check_age("rustc 1.85.0-nightly").unwrap();
    }
}
