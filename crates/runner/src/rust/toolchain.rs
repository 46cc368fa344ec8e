//! The user's cargo, compiler and settings, as they hold in the folder where the user stands.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::cargo_platform::{Cfg, Platform};

use super::config::{self, Config};
use crate::Job;
use crate::error::{Error, Result};

pub(crate) struct Toolchain {
    /// Where cargo is started, from the project's root.
    pub(super) start: Utf8PathBuf,
    /// That folder in the user's own tree.
    folder: Utf8PathBuf,
    pub(super) cargo: String,
    rustc: String,
    pub(crate) rustdoc: String,
    pub(super) wrapper: Option<String>,
    /// What rustup picks in the user's folder. An override belongs to a path, so a copy lacks it.
    pub(super) rustup_toolchain: Option<String>,
    /// All that `rustc -vV` prints.
    pub(crate) version: String,
    /// What the tests are built for: a triple, or the path of a target's description.
    pub(crate) target: String,
    config: Config,
    runner: OnceLock<Vec<String>>,
}

impl Toolchain {
    pub(crate) fn find(Job { project, options, .. }: Job<'_>) -> Result<Self> {
        let cargo_args = &options.cargo_args;
        let start = project.cargo_folder(options.folder.as_deref());
        let folder = project.origin.join(&start);
        let cargo = std::env::var("CARGO").unwrap_or_else(|_| "cargo".into());
        let mut list = Command::new(&cargo);
        list.args(["-Zunstable-options", "config", "get", "--show-origin"])
            .env("RUSTC_BOOTSTRAP", "1");
        list.args(values_of("--config", cargo_args).flat_map(|value| ["--config", value]));
        let config = Config::parse(&ask(list.current_dir(&folder))?, &folder).map_err(|error| {
            Error::Bug(format!("cannot read cargo's list of its settings: {error}"))
        })?;
        let rustc = config.tool("rustc").unwrap_or("rustc".into());
        let version = ask(Command::new(&rustc).arg("-vV").current_dir(&folder))?;
        let host = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap_or_default();
        let mut targets = Vec::from_iter(values_of("--target", cargo_args).map(String::from));
        if targets.is_empty() {
            targets.extend(config.get(&["build", "target"]).into_iter().flat_map(|it| it.words));
        }
        Ok(Self {
            target: one_target(&targets, host)?,
            rustdoc: config.tool("rustdoc").unwrap_or("rustdoc".into()),
            wrapper: config.tool("rustc-wrapper"),
            rustup_toolchain: rustup_toolchain(&folder),
            runner: OnceLock::new(),
            start,
            folder,
            cargo,
            rustc,
            version,
            config,
        })
    }

    /// All of it that can change a verdict.
    pub(crate) fn identity(&self) -> String {
        format!("{:?}", (&self.version, &self.target, &self.start, self.config.text()))
    }

    /// The real paths of what rustup and cargo fetch, and of their notes on it. The compiler's version
    /// and the lock file stand for these, and a new machine lacks them until it has built.
    pub(crate) fn downloads() -> Vec<Utf8PathBuf> {
        let home = |variable, usual| {
            let named = std::env::var_os(variable).map(std::path::PathBuf::from);
            let folder = named.or_else(|| Some(std::env::home_dir()?.join(usual)))?;
            Utf8PathBuf::try_from(folder).ok()
        };
        let mut paths = Vec::from_iter(home("RUSTUP_HOME", ".rustup"));
        if let Some(cargo) = home("CARGO_HOME", ".cargo") {
            let cargo = cargo.canonicalize_utf8().unwrap_or(cargo);
            paths.extend(["registry", "git", ".global-cache"].map(|name| cargo.join(name)));
        }
        paths.into_iter().map(|path| path.canonicalize_utf8().unwrap_or(path)).collect()
    }

    pub(super) fn rustc(&self) -> Command {
        let mut command = Command::new(&self.rustc);
        command.current_dir(&self.folder);
        command
    }

    /// Whether cargo's `[env]` sets this variable.
    pub(super) fn sets_variable(&self, name: &str) -> bool {
        self.config.get(&["env", name]).or(self.config.get(&["env", name, "value"])).is_some()
    }

    /// The target's name in cargo's settings.
    fn triple(&self) -> &str {
        self.target
            .strip_suffix(".json")
            .and_then(|it| Utf8Path::new(it).file_name())
            .unwrap_or(&self.target)
    }

    pub(super) fn runner_variable(&self) -> String {
        config::variable(&["target", self.triple(), "runner"])
    }

    /// The program through which the user's tests start. It is known after [`Self::choose_runner`].
    pub(crate) fn runner(&self) -> &[String] {
        self.runner.get().map_or(&[], Vec::as_slice)
    }

    /// `cfgs` gives the options of a real compilation, which only a `cfg(..)` runner needs.
    pub(super) fn choose_runner(&self, cfgs: impl FnOnce() -> Result<Vec<String>>) -> Result<()> {
        let runner_of = |target: &str| self.config.get(&["target", target, "runner"]);
        let by_cfg =
            self.config.targets().filter(|it| it.starts_with("cfg(") && runner_of(it).is_some());
        let by_cfg = Vec::from_iter(by_cfg);
        let mut chosen = runner_of(self.triple());
        if self.runner.get().is_none() && chosen.is_none() && !by_cfg.is_empty() {
            let cfgs: Vec<Cfg> = cfgs()?.iter().filter_map(|it| it.parse().ok()).collect();
            let holds = |name: &&str| {
                name.parse().is_ok_and(|it: Platform| it.matches(self.triple(), &cfgs))
            };
            chosen = by_cfg.into_iter().find(holds).and_then(runner_of);
        }
        self.runner.get_or_init(|| chosen.map(|it| it.command()).unwrap_or_default());
        Ok(())
    }
}

/// The values of `--flag value` and `--flag=value`.
fn values_of<'a>(flag: &'a str, args: &'a [String]) -> impl Iterator<Item = &'a str> {
    args.iter().enumerate().filter_map(move |(at, arg)| match arg.strip_prefix(flag)? {
        "" => args.get(at + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    })
}

fn one_target(named: &[String], host: &str) -> Result<String> {
    let targets: BTreeSet<_> =
        named.iter().map(|it| if it == "host-tuple" { host } else { it }).collect();
    match Vec::from_iter(targets)[..] {
        [] => Ok(host.into()),
        [only] => Ok(only.into()),
        ref several => Err(Error::Setup(format!(
            "cargo is set to build for several targets ({}), and an audit is of one\n\
             Name it, as in `--cargo-arg=--target={}`.",
            several.join(", "),
            several[0]
        ))),
    }
}

fn rustup_toolchain(folder: &Utf8Path) -> Option<String> {
    if std::env::var_os("RUSTUP_TOOLCHAIN").is_some() {
        return None;
    }
    let said =
        ask(Command::new("rustup").args(["show", "active-toolchain"]).current_dir(folder)).ok()?;
    Some(said.lines().next()?.split(" (").next()?.to_owned())
}

/// What a quick command prints.
pub(super) fn ask(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| {
        Error::Setup(format!(
            "cannot start {program}: {error}\nInstall Rust, and put it on the PATH."
        ))
    })?;
    let args = Vec::from_iter(command.get_args().map(|arg| arg.to_string_lossy())).join(" ");
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false if crate::interrupted() => Err(Error::Interrupted),
        false => Err(Error::Setup(format!(
            "`{program} {args}` failed:\n{}",
            String::from_utf8_lossy(&output.stderr).trim()
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_s_value_is_found_in_both_spellings() {
        let args = ["--target", "a", "--target-dir=b", "--target=c"].map(String::from);
        assert_eq!(Vec::from_iter(values_of("--target", &args)), ["a", "c"]);
    }

    #[test]
    fn several_targets_are_refused_unless_they_are_one() {
        let target = |named: [&str; 2]| one_target(&named.map(String::from), "pc");
        assert_eq!(target(["host-tuple", "pc"]).unwrap(), "pc");
        let refusal = target(["host-tuple", "board"]).unwrap_err().to_string();
        assert!(refusal.contains("several targets (board, pc)"), "{refusal}");
        assert!(refusal.contains("--cargo-arg=--target=board"), "{refusal}");
    }
}
