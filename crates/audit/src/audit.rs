//! A project, made ready to be audited as the user asks.

use std::cell::RefCell;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{EngineKind, Event, Phase, Timings};
use redden_mutators::{Catalog, Config};
use redden_project::settings::{self, Engine, Loaded};
use redden_project::{Package, Project, ProjectError};
use redden_runner::{Job, Options, Outcome, TestTool};

use crate::filter::Selection;
use crate::in_diff::ChangedLines;
use crate::ledger::Ledger;
use crate::{Error, Filters, ShardChoice, gate};

pub type Settings = settings::Settings<Config>;
pub type Events<'a> = &'a (dyn Fn(Event<'_>) + Sync);
/// Where verdicts come from. Tests put a script in place of cargo.
type Runner<'a> = &'a dyn Fn(Job<'_>) -> Result<Outcome, redden_runner::Error>;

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
        gate::check_levels(&loaded.settings.levels).map_err(refuse)?;
        Catalog::new(&[], loaded.settings.catalog.clone()).map_err(|it| refuse(it.to_string()))?;
    }
    project.add_suites(&loaded.settings.suite)?;
    if let Some(index) = (0..project.suites.len())
        .find(|&index| project.scripts.values().all(|script| script.suite != index))
    {
        let cause = "its `files` match no file of its own; \
                     they start at the project's root, and pass over test files"
            .into();
        return Err(ProjectError::Suite { number: index + 1, cause }.into());
    }
    Ok((project, loaded))
}

/// What is asked of one audit and is no setting.
#[derive(Debug, Clone)]
pub struct Request {
    /// When the command began. A budget counts from here.
    pub started: Instant,
    pub filters: Filters,
    pub in_diff: Option<Utf8PathBuf>,
    pub fresh: bool,
    pub shard: Option<ShardChoice>,
    /// Of an earlier run, to balance shards by.
    pub timings: Option<Timings>,
}

pub struct Audit<'a> {
    pub project: Project,
    pub settings: Settings,
    pub catalog: Catalog,
    pub(crate) request: Request,
    pub(crate) selection: Selection,
    pub(crate) changed_lines: Option<ChangedLines>,
    pub(crate) ledger: Ledger,
    pub(crate) options: Options,
    pub(crate) events: Events<'a>,
    pub(crate) runner: Runner<'a>,
    pub(crate) timings: RefCell<Timings>,
}

impl<'a> Audit<'a> {
    /// Checks all that the user gave, so that no mistake waits behind a build.
    pub fn new(
        project: Project,
        settings: Settings,
        request: Request,
        events: Events<'a>,
    ) -> Result<Self, Error> {
        let packages = names(project.select(&settings.packages, settings.workspace)?);
        let options = options(&project, &settings, &packages, request.fresh)?;
        let read_diff = |path| ChangedLines::read(path, &project);
        Ok(Self {
            catalog: Catalog::new(&settings.mutators, settings.catalog.clone())?,
            selection: Selection::new(packages, &settings, &request.filters)?,
            changed_lines: request.in_diff.as_deref().map(read_diff).transpose()?,
            ledger: Ledger::read(&project.root)?,
            timings: RefCell::default(),
            runner: &redden_runner::judge,
            project,
            settings,
            request,
            options,
            events,
        })
    }

    /// A gate speaks for the whole workspace, wherever it is run, unless packages are named.
    pub fn widen_to_workspace(&mut self) {
        if self.settings.packages.is_empty() {
            self.selection.packages = names(self.project.packages.iter().collect());
        }
    }

    /// All the time that this audit has taken so far.
    pub fn timings(&self) -> Timings {
        let mut timings = self.timings.borrow().clone();
        timings.total_seconds = self.request.started.elapsed().as_secs_f64();
        timings
    }

    pub(crate) fn timed<T>(&self, phase: Phase, work: impl FnOnce() -> T) -> T {
        (self.events)(Event::Phase(phase));
        let started = Instant::now();
        let result = work();
        let mut timings = self.timings.borrow_mut();
        *timings.phase_seconds.entry(phase).or_default() += started.elapsed().as_secs_f64();
        result
    }

    pub(crate) fn note(&self, line: &str) {
        (self.events)(Event::Note(line));
    }
}

fn names(packages: Vec<&Package>) -> Vec<String> {
    packages.into_iter().map(|package| package.name.clone()).collect()
}

fn options(
    project: &Project,
    settings: &Settings,
    packages: &[String],
    fresh: bool,
) -> Result<Options, Error> {
    let named = settings.test_packages.iter().flat_map(|it| it.split(','));
    let named: Vec<String> = named.map(str::to_owned).collect();
    let test_packages = match settings.test_workspace {
        Some(true) => project.packages.iter().map(|it| it.name.clone()).collect(),
        _ if !named.is_empty() => names(project.select(&named, false)?),
        Some(false) => packages.to_vec(),
        None => Vec::new(),
    };
    let home = std::env::home_dir().and_then(|home| Utf8PathBuf::from_path_buf(home).ok());
    let absolute = |path: &Utf8PathBuf| match (path.strip_prefix("~"), &home) {
        (Ok(within), Some(home)) => home.join(within),
        _ => project.root.join(path),
    };
    let defaults = Options::default();
    Ok(Options {
        engine: match settings.engine {
            Engine::Woven => EngineKind::Woven,
            Engine::Plain => EngineKind::Plain,
        },
        jobs: settings.jobs.map_or(defaults.jobs, usize::from),
        fresh,
        cargo_args: cargo_args(settings),
        test_args: settings.test_args.clone(),
        test_packages,
        test_tool: match settings.test_tool {
            settings::TestTool::Cargo => TestTool::Cargo,
            settings::TestTool::Nextest => TestTool::Nextest,
        },
        timeout: settings.timeout.map(|time| time.0),
        memory_limit: settings.memory_limit.map(|size| size.0),
        writable: settings.writable.iter().map(absolute).collect(),
        cache_limit: settings.cache_limit.map_or(defaults.cache_limit, |it| it.0),
        ..defaults
    })
}

fn cargo_args(settings: &Settings) -> Vec<String> {
    let features = settings.features.iter().map(|it| format!("--features={it}"));
    let profile = settings.profile.iter().map(|it| format!("--profile={it}"));
    let switches = [
        settings.all_features.then_some("--all-features"),
        settings.no_default_features.then_some("--no-default-features"),
    ];
    features
        .chain(switches.into_iter().flatten().map(str::to_owned))
        .chain(profile)
        .chain(settings.cargo_args.iter().cloned())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn build_settings_become_cargo_flags() {
        assert!(cargo_args(&Settings::default()).is_empty());
        let settings = Settings {
            features: vec!["a,b".into()],
            no_default_features: true,
            profile: Some("fast".into()),
            cargo_args: vec!["--locked".into()],
            ..Settings::default()
        };
        assert_eq!(
            cargo_args(&settings).join(" "),
            "--features=a,b --no-default-features --profile=fast --locked"
        );
    }
}
