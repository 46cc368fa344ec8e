//! Finds a project and its settings.

use camino::{Utf8Path, Utf8PathBuf};
use redden_mutators::{Catalog, Config};
use redden_project::settings::{self, Loaded};
use redden_project::{Checkout, ParsedFiles, Project, ProjectError, Revision};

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
pub(crate) fn open(
    dir: &Utf8Path,
    file: &SettingsFile,
    parsed: &mut ParsedFiles,
) -> Result<(Project, Loaded<Config>), Error> {
    let mut project = find_project(dir, parsed)?;
    let loaded = read_settings(&mut project, file)?;
    Ok((project, loaded))
}

/// As [`open`], for the project and the settings that git's index holds.
pub(crate) fn open_staged(
    dir: &Utf8Path,
    file: &SettingsFile,
    parsed: &mut ParsedFiles,
) -> Result<(Checkout, Loaded<Config>), Error> {
    let working = find_project(dir, parsed)?;
    let index = Revision::index(&working.root).map_err(ProjectError::from)?;
    let mut staged = index.check_out(&working)?;
    let mut file = file.clone();
    match &mut file {
        SettingsFile::Found if index.changed.get(Utf8Path::new(settings::FILE)) == Some(&None) => {
            return Err(Error::Usage(format!(
                "{0} is not in git's index, which --staged judges\n\
                 Run `git add {0}`, or pass `--config {0}`.",
                settings::FILE
            )));
        }
        SettingsFile::Named(path) => {
            let real = path.canonicalize_utf8().unwrap_or_default();
            let name = real.strip_prefix(&working.root).unwrap_or(&real);
            if index.changed.get(name).is_some_and(Option::is_some) {
                *path = staged.project.root.join(name);
            }
        }
        SettingsFile::Found | SettingsFile::None => {}
    }
    let loaded = read_settings(&mut staged.project, &file)?;
    Ok((staged, loaded))
}

fn find_project(dir: &Utf8Path, parsed: &mut ParsedFiles) -> Result<Project, ProjectError> {
    // Settings that are nearer than any manifest make a project of their own, in other languages.
    let start = dir.canonicalize_utf8().unwrap_or_default();
    let holds = |folder: &Utf8Path, name| folder.join(name).exists();
    let mut below_cargo = start.ancestors().take_while(|folder| !holds(folder, "Cargo.toml"));
    match below_cargo.find(|folder| start.is_dir() && holds(folder, settings::FILE)) {
        Some(root) => Project::without_cargo(root),
        None => Project::open(dir, parsed),
    }
}

/// Also gives the project the suites that the settings name.
fn read_settings(project: &mut Project, file: &SettingsFile) -> Result<Loaded<Config>, Error> {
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
    Ok(loaded)
}
