//! Finds the user's virtual environments that a command reaches by something other than a path in
//! the project: a variable, an absolute path, or a tool's own records.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::{Suite, is_virtual_environment};

use super::manager::{Manager, hatch_environment, pdm_python};
use crate::engines::suite_tool::program_name;
use crate::error::{Error, Result};
use crate::judge::Limits;
use crate::sandbox::{Reading, Sandbox};

/// The variables that may lead to an environment.
pub(super) const NAMING_VARIABLES: [&str; 4] =
    ["PATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "UV_PYTHON"];

/// The environments that the variables, the suite's words and `.pdm-python` name.
pub(super) fn named_environments(origin: &Utf8Path, suite: &Suite) -> BTreeSet<Utf8PathBuf> {
    let mut paths = Vec::new();
    for value in NAMING_VARIABLES.iter().filter_map(std::env::var_os) {
        paths.extend(std::env::split_paths(&value).filter_map(|it| Utf8PathBuf::try_from(it).ok()));
    }
    paths.extend(suite.command.iter().chain(suite.check.iter().flatten()).map(Utf8PathBuf::from));
    paths.extend(pdm_python(origin));

    let mut environments = BTreeSet::new();
    for path in paths.iter().filter(|path| path.is_absolute()) {
        // It is the environment itself, its `bin`, or a program in that.
        let environment = path.ancestors().take(3).find(|folder| is_virtual_environment(folder));
        environments.extend(environment.map(Utf8Path::to_owned));
    }
    // uv makes this one if it is not there, and installs into it even if it is no virtual one.
    let of_uv = std::env::var("UV_PROJECT_ENVIRONMENT").map(Utf8PathBuf::from);
    environments.extend(of_uv.ok().filter(|path| path.is_absolute()));
    environments
}

/// Poetry's environment for the project. Poetry may be started by a script, so its files are a hint.
pub(super) fn of_poetry(
    origin: &Utf8Path,
    suite: &Suite,
    sandbox: &Sandbox,
) -> Result<Option<Utf8PathBuf>> {
    let named = Manager::Poetry.start_in(&suite.command);
    let may_be_in_script =
        Manager::named_in(&suite.command).is_none() && origin.join("poetry.lock").exists();
    if named.is_none() && !may_be_in_script {
        return Ok(None);
    }
    let start = named.map_or_else(|| vec!["poetry".into()], Vec::from);
    ask(origin, &start, &["env", "info", "--path"], sandbox)
}

/// The environment of Hatch's that the command uses, if it has been made.
pub(super) fn of_hatch(
    origin: &Utf8Path,
    suite: &Suite,
    sandbox: &Sandbox,
) -> Result<Option<Utf8PathBuf>> {
    let Some(start) = Manager::Hatch.start_in(&suite.command) else { return Ok(None) };
    let usual = std::env::var("HATCH_ENV").unwrap_or_else(|_| "default".into());
    let name = hatch_environment(&suite.command[start.len()..]).unwrap_or(&usual);
    ask(origin, start, &["env", "find", name], sandbox)
}

/// Where the command's Python, or else the one on the `PATH`, finds packages. Its own library is
/// left out, and the interpreter stands for that.
pub(super) fn import_path(
    origin: &Utf8Path,
    suite: &Suite,
    sandbox: &Sandbox,
) -> Result<Vec<Utf8PathBuf>> {
    const PRINT: &str = "import os, sys; own = os.path.dirname(os.__file__); \
        print(sys.executable, *(it for it in sys.path if it != own), sep='\\n')";
    let first = &suite.command[0];
    let python = if program_name(first).starts_with("python") { first } else { "python3" };
    let launch = super::plain_launch(origin, &[python, "-c", PRINT].map(String::from));
    let mut launcher = sandbox.confined_launcher(&[], None)?;
    let printed = match launcher.run(&launch, Limits::default(), &Reading::Bounded) {
        Ok(ended) => ended.output,
        Err(Error::Interrupted) => return Err(Error::Interrupted),
        // A manager may bring a Python of its own, and the baseline tells of any other cause.
        Err(_) => String::new(),
    };
    Ok(printed.lines().map(Utf8PathBuf::from).filter(|path| path.is_absolute()).collect())
}

/// The environment that a tool prints in the user's own folder. Among several we cannot choose.
fn ask(
    origin: &Utf8Path,
    start: &[String],
    question: &[&str],
    sandbox: &Sandbox,
) -> Result<Option<Utf8PathBuf>> {
    // What starts the tool, as in `uv run hatch`, might install into the user's environment.
    let is_started_by_manager = Manager::named_in(&start[..start.len() - 1]).is_some();
    if is_started_by_manager {
        return Ok(None);
    }
    let mut launch = super::plain_launch(origin, start);
    launch.args.extend(question.iter().map(|&word| word.into()));
    let mut launcher = sandbox.confined_launcher(&[], None)?;
    let printed = launcher.run(&launch, Limits::default(), &Reading::Bounded)?.output;
    let paths = printed.lines().map(Utf8Path::new).filter(|path| path.is_absolute());
    let environments = Vec::from_iter(paths.filter(|path| is_virtual_environment(path)));
    match environments[..] {
        [only] => Ok(Some(only.to_owned())),
        _ => Ok(None),
    }
}

/// The folder that a variable names, or else the usual one of that name, if it exists.
pub(super) fn cache_of(variable: &str, name: &str) -> Option<Utf8PathBuf> {
    let named = |variable| std::env::var(variable).ok().map(Utf8PathBuf::from);
    let caches = named("XDG_CACHE_HOME").or_else(|| Some(named("HOME")?.join(".cache")));
    let usual = caches.map(|folder| folder.join(name.replace("poetry", "pypoetry")));
    named(variable).or(usual).filter(|folder| folder.is_absolute() && folder.is_dir())
}
