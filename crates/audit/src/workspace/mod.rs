//! A project that stays open from one command to the next.

mod accept;
mod after_a_save;
mod commands;
mod last_report;
mod publish;
mod replay;
mod view;

use std::cell::RefCell;

use camino::{Utf8Path, Utf8PathBuf};
use redden_mutators::Config;
use redden_project::settings::Loaded;
use redden_project::{ParsedFiles, Project, TempFolder};
use redden_runner::Session;

pub use self::after_a_save::NewText;
use self::last_report::LastReport;
pub use self::publish::{Published, WITNESSES, merge_shards};
pub use self::view::View;
use crate::open::{open, open_staged};
use crate::options::build_settings;
use crate::store::lapse::follow_moves;
use crate::{Audit, Error, Events, Request, Settings, SettingsFile};

/// Where the user has said that things are.
#[derive(Debug, Clone)]
pub struct Location {
    /// Any folder of the project.
    pub folder: Utf8PathBuf,
    pub settings_file: SettingsFile,
    /// The folder of results, if it is not the one that the settings name.
    pub output: Option<Utf8PathBuf>,
    /// The project and its settings are those that git's index holds.
    pub is_staged: bool,
}

/// What every command is given.
pub struct Invocation<'a> {
    /// The workspace's settings, as the user's flags have changed them.
    pub settings: Settings,
    pub request: Request,
    pub events: Events<'a>,
}

/// Has one method for each command. Its session keeps the copies and builds of one for the next.
pub struct Workspace {
    location: Location,
    snapshot: Snapshot,
    parsed: ParsedFiles,
    session: RefCell<Session>,
    last_report: LastReport,
}

/// The project and its settings, as they were last read.
struct Snapshot {
    project: Project,
    loaded: Loaded<Config>,
    /// It holds the files of a staged project.
    _checkout: Option<TempFolder>,
}

impl Snapshot {
    fn read(location: &Location, parsed: &mut ParsedFiles) -> Result<Self, Error> {
        if !location.is_staged {
            let (project, loaded) = open(&location.folder, &location.settings_file, parsed)?;
            return Ok(Self { project, loaded, _checkout: None });
        }
        // A signal must not leave the checkout behind.
        redden_runner::catch_interrupts()?;
        let (staged, loaded) = open_staged(&location.folder, &location.settings_file, parsed)?;
        Ok(Self { project: staged.project, loaded, _checkout: Some(staged.folder) })
    }
}

impl Workspace {
    pub fn open(location: Location) -> Result<Self, Error> {
        let mut parsed = ParsedFiles::default();
        let snapshot = Snapshot::read(&location, &mut parsed)?;
        Ok(Self {
            location,
            snapshot,
            parsed,
            session: RefCell::default(),
            last_report: LastReport::default(),
        })
    }

    /// Reads the project and its settings again, since the user may have edited them. It finds the
    /// changed files by their text, so that no caller can miss one.
    pub fn refresh(&mut self) -> Result<(), Error> {
        self.snapshot = Snapshot::read(&self.location, &mut self.parsed)?;
        Ok(())
    }

    pub fn project(&self) -> &Project {
        &self.snapshot.project
    }

    /// The settings as their file has them.
    pub fn settings(&self) -> &Loaded<Config> {
        &self.snapshot.loaded
    }

    /// The folder of results.
    pub fn output(&self) -> Utf8PathBuf {
        let named = self.settings().settings.output.as_deref();
        let usual = self.project().origin.join(named.unwrap_or(Utf8Path::new("redden.out")));
        self.location.output.clone().unwrap_or(usual)
    }

    /// For a command that judges mutants, or changes acceptances.
    fn audit<'a>(&'a self, invocation: Invocation<'a>) -> Result<Audit<'a>, Error> {
        let mut audit = self.audit_for_reading(invocation)?;
        follow_moves(&mut audit)?;
        Ok(audit)
    }

    /// Its acceptances have not followed their functions, which can take all the project's mutants.
    fn audit_for_reading<'a>(&'a self, invocation: Invocation<'a>) -> Result<Audit<'a>, Error> {
        redden_runner::remove_leftovers();
        let Invocation { settings, request, events } = invocation;
        // The file may name packages that are gone, if flags replace them.
        let build_without_flags =
            build_settings(self.project(), &self.settings().settings, &request).unwrap_or_default();
        let audit = Audit::new(self.project(), &self.session, settings, request, events)?;
        let allows_idle_globs = self.settings().is_of_cargo_mutants;
        let has_own_settings = matches!(self.location.settings_file, SettingsFile::Found);
        let settings_without_flags = self.settings().settings.clone();
        Ok(Audit {
            build_without_flags,
            settings_without_flags,
            allows_idle_globs,
            has_own_settings,
            ..audit
        })
    }
}
