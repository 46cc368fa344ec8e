//! Lets a project's manager install, once and with no mutant, in a copy that is kept for that.
//!
//! The manager has the user's caches, as under the user's own command. The other copies get overlays
//! of what it has installed, and cannot write to it.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::{Relocation, Suite, is_virtual_environment, lay_overlay};
use walkdir::WalkDir;

use super::Environments;
use super::manager::Manager;
use crate::engines::command::end_of_output;
use crate::engines::suite_tool::named_python;
use crate::error::Result;
use crate::judge::{Limits, RunOptions};
use crate::progress::Progress;
use crate::sandbox::{End, Reading, Sandbox, WorkCopy, Worker};
use crate::store::CacheDir;

/// The name of the copy that a manager installs into.
pub(super) const COPY: &str = "install";

/// What an install has left in its copy. The paths start at `tree`.
pub(super) struct Installed {
    tree: Utf8PathBuf,
    environments: Vec<Utf8PathBuf>,
    /// What building the project has written, such as a `_version.py` or a compiled module.
    built_files: BTreeSet<Utf8PathBuf>,
}

impl Installed {
    /// `None` if the suite uses no manager.
    pub(super) fn make(
        environments: &Environments<'_>,
        suite: &Suite,
        cache_dir: &CacheDir,
        sandbox: &Sandbox,
        progress: &Progress<'_>,
        limits: Limits,
    ) -> Result<Option<Self>> {
        let open = || -> Result<WorkCopy> {
            let mut copy = WorkCopy::open(environments.project, cache_dir, COPY, &BTreeSet::new())?;
            fs_err::create_dir_all(copy.target())?;
            environments.furnish(&mut copy)?;
            Ok(copy)
        };
        let mut commands = Vec::from_iter(suite.check.clone());
        // Where the command shows how its Python is started, no test need run.
        let python = named_python(suite).filter(|words| Manager::named_in(words).is_some());
        let runs_tests = python.is_none();
        commands.push(match python {
            Some(python) => [python, vec!["-c".into(), "pass".into()]].concat(),
            None => suite.command.clone(),
        });
        let names_manager = commands.iter().any(|words| Manager::named_in(words).is_some());
        if !names_manager && !starts_manager(environments, &open()?, &commands, sandbox, limits)? {
            return Ok(None);
        }

        let copy = open()?;
        let mirrored_files = Self::find_in(&copy).built_files;
        for words in &commands {
            let mut launch = environments.install_launch(&copy, words);
            let mut launcher = if !runs_tests && Some(words) == commands.last() {
                // This only installs, and may build packages with any tool, as cargo's build does.
                sandbox.unconfined_launcher()?
            } else {
                let mut writable = copy.writable();
                for (name, folder) in environments.caches_for_install() {
                    launch.set(name, &folder);
                    writable.push(folder);
                }
                sandbox.confined_launcher(&writable, None)?
            };
            if runs_tests {
                // Each mutant may start Python anew, and cannot keep the packages' bytecode itself.
                launch.set("UV_COMPILE_BYTECODE", 1);
            }
            let ended = launcher.run(&launch, limits, &Reading::Bounded)?;
            // If the program is missing or never ends, the baseline says so.
            if !matches!(ended.end, End::Exit(0) | End::Unstarted(_) | End::Exceeded(_)) {
                progress.note(&format!(
                    "`{}` failed when it was free to install, so the tests get the packages that \
                     are already there:\n{}",
                    words.join(" "),
                    end_of_output(&ended.output).trim_end()
                ));
            }
        }
        let mut installed = Self::find_in(&copy);
        installed.built_files.retain(|file| !mirrored_files.contains(file));
        if runs_tests {
            // What tests have left cannot be told from what was built, and could hide a mutant.
            installed.built_files.clear();
        }
        Ok(Some(installed))
    }

    /// Every file outside an environment counts as built here, less those of caches.
    fn find_in(copy: &WorkCopy) -> Self {
        let tree = copy.mirror.folder();
        let mut installed =
            Self { tree: tree.to_owned(), environments: Vec::new(), built_files: BTreeSet::new() };
        let is_wanted = |found: &walkdir::DirEntry| {
            let path = found.path();
            let is_cache = path.join("CACHEDIR.TAG").exists()
                && !is_virtual_environment(path)
                && !copy.mirror.root().starts_with(path);
            !is_cache
                && ![".git", "__pycache__", "node_modules"].iter().any(|it| path.ends_with(it))
        };
        let mut walk = WalkDir::new(tree).into_iter().filter_entry(is_wanted);
        while let Some(found) = walk.next() {
            let Ok(found) = found else { continue };
            let within = found.path().strip_prefix(tree).ok().and_then(Utf8Path::from_path);
            let Some(within) = within else { continue };
            if found.file_type().is_file() {
                installed.built_files.insert(within.to_owned());
            } else if found.file_type().is_dir() && is_virtual_environment(found.path()) {
                installed.environments.push(within.to_owned());
                walk.skip_current_dir();
            }
        }
        installed
    }

    /// Gives another copy the same environments, with their editable installs leading to its code.
    pub(super) fn share_with(&self, copy: &WorkCopy) -> Result<()> {
        let tree = copy.mirror.folder();
        let relocation = Relocation::default().with(&self.tree, tree);
        // The install may have put a folder where this copy has a link to one of the user's.
        let is_inside = |path: &&Utf8PathBuf| {
            let mut folders = path.ancestors().skip(1);
            !folders.any(|folder| tree.join(folder).is_symlink())
        };
        for environment in self.environments.iter().filter(is_inside) {
            let base = self.tree.join(environment);
            lay_overlay(base.as_ref(), tree.join(environment).as_ref(), &relocation)?;
        }
        for file in self.built_files.iter().filter(is_inside) {
            let place = tree.join(file);
            redden_project::remove(place.as_ref())?;
            fs_err::create_dir_all(place.parent().unwrap_or(tree))?;
            fs_err::copy(self.tree.join(file), place)?;
        }
        Ok(())
    }
}

/// Runs the commands confined, and sees whether a manager has used the folders that we gave it.
fn starts_manager(
    environments: &Environments<'_>,
    copy: &WorkCopy,
    commands: &[Vec<String>],
    sandbox: &Sandbox,
    limits: Limits,
) -> Result<bool> {
    let mut worker = Worker::start(sandbox, copy, None)?;
    for words in commands {
        let launch = environments.launch(copy, words);
        worker.launch(
            &launch,
            RunOptions { limits, ..RunOptions::default() },
            &Reading::Bounded,
        )?;
    }
    let has_run = |manager: &Manager| {
        copy.tool_caches.as_ref().is_some_and(|folder| manager.has_run_with(folder))
    };
    Ok(Manager::ALL.iter().any(has_run))
}
