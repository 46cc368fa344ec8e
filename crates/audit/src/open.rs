//! Finds a project and its settings.

use camino::{Utf8Path, Utf8PathBuf};
use redden_mutators::{Catalog, Config};
use redden_project::settings::{self, Loaded};
use redden_project::{Project, ProjectError};

use crate::gates::levels;
use crate::{Error, Settings};

#[derive(Debug, Clone, Default)]
pub enum SettingsFile {
    /// Whichever the project has.
    #[default]
    Found,
    Named(Utf8PathBuf),
    None,
}

/// Reads the project that `dir` is in, and its settings.
pub fn open(dir: &Utf8Path, file: &SettingsFile) -> Result<(Project, Loaded<Config>), Error> {
    // Settings that are nearer than any manifest make a project of their own, in other languages.
    let start = dir.canonicalize_utf8().unwrap_or_default();
    let holds = |folder: &Utf8Path, name| folder.join(name).exists();
    let mut below_cargo = start.ancestors().take_while(|folder| !holds(folder, "Cargo.toml"));
    let mut project =
        match below_cargo.find(|folder| start.is_dir() && holds(folder, settings::FILE)) {
            Some(root) => Project::without_cargo(root)?,
            None => Project::open(dir)?,
        };
    let loaded = match file {
        SettingsFile::Found => Settings::find(&project.root)?,
        SettingsFile::Named(path) => Settings::read(path)?,
        SettingsFile::None => Loaded::default(),
    };
    if let Some(file) = &loaded.file {
        let refuse = |cause: String| Error::Usage(format!("{file}: {cause}"));
        levels::check_levels(&loaded.settings.levels).map_err(refuse)?;
        Catalog::new(&[], loaded.settings.catalog.clone()).map_err(|it| refuse(it.to_string()))?;
    }
    project.add_suites(&loaded.settings.suite)?;
    if let Some(index) = (0..project.suites.len())
        .find(|&index| project.scripts.values().all(|script| script.suite != index))
    {
        let unread = project.findings.iter().find(|it| !it.reference.ends_with(".rs"));
        let unmatched = "its `files` match no file of its own; \
                         they start at the project's root, and pass over test files";
        let cause = unread.map_or(unmatched, |it| &it.message).into();
        return Err(ProjectError::Suite { number: index + 1, cause }.into());
    }
    Ok((project, loaded))
}
