//! A project, made ready to be audited as the user asks.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::time::Instant;

use camino::Utf8PathBuf;
use redden_model::{BuildSettings, Event, MutantId, Timings};
use redden_mutators::{Catalog, Config};
use redden_project::{Project, settings};
use redden_runner::{BuildEffects, Cancel, Job, Options, Outcome, Session};

use crate::options::{build_settings, names, options};
use crate::select::filter::Selection;
use crate::select::in_diff::ChangedLines;
use crate::store::accepted::AcceptedSurvivors;
use crate::{Error, Filters, ShardChoice};

pub type Settings = settings::Settings<Config>;
pub type Events<'a> = &'a (dyn Fn(Event<'_>) + Sync);
/// Where verdicts come from. Tests put a script in place of the session.
type Runner<'a> = &'a dyn Fn(&mut Session, Job<'_>) -> Result<Outcome, redden_runner::Error>;
/// Where the effects of manifests and build scripts come from. Tests put a script here too.
type Builder<'a> =
    &'a dyn Fn(&mut Session, Job<'_>) -> Result<Option<BuildEffects>, redden_runner::Error>;

/// What is asked of one audit and is no setting.
#[derive(Debug, Clone)]
pub struct Request {
    /// When the command began. A budget counts from here.
    pub started: Instant,
    /// Where the user stands. Cargo's settings and the toolchain are those of this folder.
    pub folder: Utf8PathBuf,
    pub cancel: Cancel,
    pub filters: Filters,
    pub in_diff: Option<Utf8PathBuf>,
    pub fresh: bool,
    pub shard: Option<ShardChoice>,
    /// Of an earlier run, to balance shards by.
    pub timings: Option<Timings>,
}

impl Request {
    /// As with no flags.
    pub(crate) fn plain(folder: Utf8PathBuf) -> Self {
        Self {
            started: Instant::now(),
            folder,
            cancel: Cancel::default(),
            filters: Filters::default(),
            in_diff: None,
            fresh: false,
            shard: None,
            timings: None,
        }
    }
}

/// Stands for whichever mutators the project's own settings choose.
pub(crate) const OWN_CHOICE: &str = "";
/// Ends a choice of mutators that was made with `--config` or `--no-config`.
pub(crate) const OF_OTHER_SETTINGS: &str = " (other settings)";

/// One command's work on a project.
pub(crate) struct Audit<'a> {
    pub(crate) project: &'a Project,
    pub(crate) settings: Settings,
    pub(crate) catalog: Catalog,
    pub(crate) request: Request,
    pub(crate) selection: Selection,
    pub(crate) changed_lines: Option<ChangedLines>,
    pub(crate) accepted: AcceptedSurvivors,
    pub(crate) build: BuildSettings,
    /// What `build` would be with no flags. Where the two differ, the user has given one.
    pub(crate) build_without_flags: BuildSettings,
    /// As their file has them.
    pub(crate) settings_without_flags: Settings,
    /// When each mutant got a verdict that still stands. A budget goes to the others first.
    pub(crate) last_judged: HashMap<MutantId, String>,
    /// The user waits for the mutants of these files that have no verdict that still stands.
    pub(crate) saved_files: BTreeSet<Utf8PathBuf>,
    /// The settings are those of cargo-mutants, which passes over a glob that matches nothing.
    pub(crate) allows_idle_globs: bool,
    /// The settings are those that the project has, and no flag has named others. Only these say
    /// what the project consists of.
    pub(crate) has_own_settings: bool,
    pub(crate) options: Options,
    pub(crate) events: Events<'a>,
    pub(crate) runner: Runner<'a>,
    pub(crate) builder: Builder<'a>,
    pub(crate) session: &'a RefCell<Session>,
    pub(crate) timings: RefCell<Timings>,
}

impl<'a> Audit<'a> {
    /// Checks all that the user gave, so that no mistake waits behind a build.
    pub(crate) fn new(
        project: &'a Project,
        session: &'a RefCell<Session>,
        settings: Settings,
        request: Request,
        events: Events<'a>,
    ) -> Result<Self, Error> {
        let build = build_settings(project, &settings, &request)?;
        let options = options(project, &settings, &build, &request);
        let read_diff = |path| ChangedLines::read(path, project);
        Ok(Self {
            catalog: Catalog::new(&settings.mutators, settings.catalog.clone())?,
            selection: Selection::new(build.packages.clone(), &settings, &request.filters)?,
            changed_lines: request.in_diff.as_deref().map(read_diff).transpose()?,
            accepted: AcceptedSurvivors::read(&project.root)?,
            timings: RefCell::default(),
            last_judged: HashMap::new(),
            saved_files: BTreeSet::new(),
            allows_idle_globs: false,
            has_own_settings: true,
            runner: &Session::judge,
            builder: &|session, job| session.with_copies(job, |copies| copies.build_effects()),
            build_without_flags: build.clone(),
            settings_without_flags: settings.clone(),
            build,
            session,
            project,
            settings,
            request,
            options,
            events,
        })
    }

    /// A gate speaks for the whole workspace, wherever it is run, unless packages are named.
    pub(crate) fn widen_to_workspace(&mut self) {
        if self.settings.packages.is_empty() {
            self.selection.packages = names(self.project.packages.iter().collect());
        }
    }

    pub(crate) fn is_unfiltered(&self) -> bool {
        self.request.filters.is_empty() && self.changed_lines.is_none()
    }

    /// Whether all that it leaves out, but for packages, is what the project's own settings do.
    pub(crate) fn is_of_the_whole_project(&self) -> bool {
        self.is_unfiltered() && self.has_own_settings
    }

    /// As a report records it: [`OWN_CHOICE`] if no flag has changed which mutants are made.
    pub(crate) fn choice_of_mutators(&self) -> String {
        let Settings { mutators, catalog, .. } = &self.settings;
        let own = &self.settings_without_flags;
        if self.has_own_settings && *mutators == own.mutators && *catalog == own.catalog {
            return OWN_CHOICE.into();
        }
        let named = if mutators.is_empty() { "default".into() } else { mutators.join(",") };
        if self.has_own_settings { named } else { named + OF_OTHER_SETTINGS }
    }

    /// All the time that this audit has taken so far.
    pub(crate) fn timings(&self) -> Timings {
        let mut timings = self.timings.borrow().clone();
        timings.total_seconds = self.request.started.elapsed().as_secs_f64();
        timings.rechecked.get_or_insert_default();
        timings
    }

    pub(crate) fn note(&self, line: &str) {
        (self.events)(Event::Note(line));
    }
}
