//! The Python environments of a suite's copies. No command that runs in a copy is led to one of the
//! user's: each gets an overlay instead, and the tools that manage environments are pointed at that.

mod install;
mod manager;
mod users;

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::Language;
use redden_project::{Project, Relocation, Suite, is_virtual_environment, lay_overlay};

use self::install::Installed;
pub(crate) use self::manager::Manager;
use super::policy_of;
use super::suite_tool::{ToolCommand, program_name};
use crate::Job;
use crate::error::Result;
use crate::progress::Progress;
use crate::sandbox::{Launch, Sandbox, WorkCopy};
use crate::store::{self, CacheDir};

/// At the top of a copy, above the project. It holds the environments that have no place in that.
const OUTSIDE: &str = ".redden-environments";
/// The variables with which a manager would leave the copy for the user's own project.
const PROJECT_VARIABLES: [&str; 4] =
    ["UV_PROJECT", "UV_WORKING_DIR", "PDM_PROJECT", "HATCH_PROJECT"];

pub(crate) struct Environments<'a> {
    project: &'a Project,
    /// The user's environments that a variable or a word of the command names.
    named: BTreeSet<Utf8PathBuf>,
    /// Only for a suite that may go through a manager.
    managed: Option<Managed>,
}

struct Managed {
    /// All copies of one job share this folder in place of the managers' own.
    tool_caches: Utf8PathBuf,
    /// The environments that Poetry and Hatch keep for the user's project.
    of_poetry: Option<Utf8PathBuf>,
    of_hatch: Option<Utf8PathBuf>,
    installed: Option<Installed>,
}

impl<'a> Environments<'a> {
    /// If the suite goes through a manager, that installs into a copy of its own.
    pub(crate) fn prepare(
        Job { project, options, .. }: Job<'a>,
        suite: &Suite,
        cache_dir: &CacheDir,
        sandbox: &Sandbox,
        progress: &Progress<'_>,
    ) -> Result<Self> {
        let named = users::named_environments(&project.origin, suite);
        let mut environments = Self { project, named, managed: None };
        if !may_use_manager(project, suite) {
            return Ok(environments);
        }
        // The mutants of an earlier job could write here, and an install may not be confined.
        let tool_caches = cache_dir.copy_folder(project, install::COPY).join("tool-caches");
        store::empty(&tool_caches)?;
        environments.managed = Some(Managed {
            tool_caches,
            of_poetry: users::of_poetry(&project.origin, suite, sandbox)?,
            of_hatch: users::of_hatch(&project.origin, suite, sandbox)?,
            installed: None,
        });
        let limits = policy_of(options).limits.for_a_first_run();
        let installed =
            Installed::make(&environments, suite, cache_dir, sandbox, progress, limits)?;
        if let Some(managed) = &mut environments.managed {
            managed.installed = installed;
        }
        Ok(environments)
    }

    /// The folders outside the project that the suite's Python may import from.
    pub(crate) fn packages(&self, suite: &Suite, sandbox: &Sandbox) -> Result<Vec<Utf8PathBuf>> {
        let mut folders = Vec::from_iter(self.named.iter().cloned());
        if let Some(managed) = &self.managed {
            folders.extend(managed.of_poetry.iter().chain(&managed.of_hatch).cloned());
        }
        if suite.language == Language::Python {
            folders.extend(users::import_path(&self.project.origin, suite, sandbox)?);
        }
        Ok(folders)
    }

    /// Gives a copy its environments. Call it before the copy's snapshot, which then guards them.
    pub(crate) fn furnish(&self, copy: &mut WorkCopy) -> Result<()> {
        store::empty(&copy.mirror.folder().join(OUTSIDE))?;
        let mut overlays =
            Vec::from_iter(self.named.iter().map(|base| (base, self.place_of(base, copy))));
        if let Some(managed) = &self.managed {
            copy.tool_caches = Some(managed.tool_caches.clone());
            if let Some(installed) = &managed.installed {
                return installed.share_with(copy);
            }
            overlays
                .extend(managed.of_poetry.iter().map(|it| (it, copy.mirror.root().join(".venv"))));
            overlays.extend(managed.of_hatch.iter().map(|it| (it, place_for_hatch(copy))));
        }
        let relocation = Relocation::default().with(&self.project.origin, copy.mirror.root());
        for (base, place) in overlays {
            if is_virtual_environment(base) {
                lay_overlay(base.as_ref(), place.as_ref(), &relocation)?;
            }
        }
        Ok(())
    }

    /// Starts a command in a copy that has been furnished.
    pub(crate) fn launch(&self, copy: &WorkCopy, words: &[String]) -> Launch {
        let mut launch = self.install_launch(copy, words);
        if let Some(managed) = &self.managed {
            for (name, folder) in manager::CACHES {
                launch.set(name, managed.tool_caches.join(folder));
            }
            // The install has done what `uv run` would do, and an edit of code changes no package.
            // An isolated run has a new environment each time, which would stay empty.
            if !words.iter().any(|word| word == "--isolated") {
                launch.set("UV_NO_SYNC", 1);
            }
        }
        launch
    }

    /// As [`Self::launch`], but a manager may install, and has the user's caches to do it from.
    fn install_launch(&self, copy: &WorkCopy, words: &[String]) -> Launch {
        let mut to_overlays = Relocation::default();
        for base in &self.named {
            to_overlays = to_overlays.with(base, self.place_of(base, copy));
        }
        let words = Vec::from_iter(words.iter().map(|word| to_overlays.apply(word)));
        let mut launch = plain_launch(copy.mirror.root(), &words);

        // Each variable keeps its meaning, since an overlay has the same Python and packages.
        relocate(&mut launch, &users::NAMING_VARIABLES, &to_overlays);
        if let Some(python) = manager::pdm_python(&self.project.origin) {
            launch.set("PDM_PYTHON", to_overlays.apply(python.as_str()));
        }
        let to_copy = Relocation::default().with(&self.project.origin, copy.mirror.root());
        relocate(&mut launch, &PROJECT_VARIABLES, &to_copy);

        // pnpm takes a project at a new path for one that is out of date, and would install through
        // the links in `node_modules`. Without that, the tests get the packages that the user's get.
        launch.set("pnpm_config_verify_deps_before_run", "false");

        if let Some(managed) = &self.managed {
            for (name, folder) in manager::RECORDS {
                launch.set(name, managed.tool_caches.join(folder));
            }
            for name in manager::IN_PROJECT {
                launch.set(name, "true");
            }
            // This overrides every setting with which Hatch could reach an environment of the user's.
            launch.set("HATCH_ENV_TYPE_VIRTUAL_PATH", place_for_hatch(copy));
        }
        launch
    }

    /// For each of the tools' caches, its variable and the user's folder, or ours if they have none.
    fn caches_for_install(&self) -> Vec<(&'static str, Utf8PathBuf)> {
        let Some(managed) = &self.managed else { return Vec::new() };
        let cache = |(name, folder)| {
            (name, users::cache_of(name, folder).unwrap_or(managed.tool_caches.join(folder)))
        };
        manager::CACHES.map(cache).into()
    }

    /// Where a copy has its overlay of a named environment.
    fn place_of(&self, base: &Utf8Path, copy: &WorkCopy) -> Utf8PathBuf {
        // The mirror has put one here, and a script may name it by both paths.
        if let Ok(within) = base.strip_prefix(&self.project.origin) {
            let place = copy.mirror.root().join(within);
            let is_real_folder = place.canonicalize_utf8().is_ok_and(|real| real == place);
            if is_real_folder && is_virtual_environment(base) && !within.as_str().is_empty() {
                return place;
            }
        }
        let number = self.named.iter().take_while(|other| *other != base).count();
        copy.mirror.folder().join(OUTSIDE).join(number.to_string())
    }
}

fn place_for_hatch(copy: &WorkCopy) -> Utf8PathBuf {
    copy.mirror.folder().join(OUTSIDE).join("hatch")
}

/// A script or a `make` may start a manager. A command that starts its test tool itself does not.
fn may_use_manager(project: &Project, suite: &Suite) -> bool {
    let mut commands = std::iter::once(&suite.command).chain(&suite.check);
    if commands.any(|words| Manager::named_in(words).is_some()) {
        return true;
    }
    let is_python =
        suite.language == Language::Python || project.root.join("pyproject.toml").exists();
    let starts_tool_itself = ToolCommand::of(suite).is_some_and(|tool| {
        tool.before.first().is_none_or(|first| program_name(first).starts_with("python"))
    });
    is_python && !starts_tool_itself
}

/// A program that is named by a path is looked for from `folder`.
fn plain_launch(folder: &Utf8Path, words: &[String]) -> Launch {
    let program =
        if words[0].contains('/') { folder.join(&words[0]).into() } else { words[0].clone() };
    let mut launch = Launch {
        program,
        args: words[1..].to_vec(),
        folder: folder.to_owned(),
        ..Launch::default()
    };
    // Bytecode would be written beside the user's own files. It is also dated to the second, so it
    // would hide an edit of the same length.
    launch.set("PYTHONDONTWRITEBYTECODE", 1);
    launch
}

/// Rewrites the paths in those of the variables that are set.
fn relocate(launch: &mut Launch, variables: &[&str], relocation: &Relocation) {
    for name in variables {
        if let Some(value) = launch.variable(name) {
            launch.set(name, relocation.apply(&value));
        }
    }
}
