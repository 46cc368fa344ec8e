//! A project, made ready to be audited as the user asks. Each method hands its work to a module.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{BuildSettings, Event, Mutant, Phase, Report, Timings};
use redden_mutators::{Candidate, Catalog, Config, Examined, Proposals};
use redden_project::{Project, settings};
use redden_runner::{Cancel, Detail, Job, Options, Outcome, Session, Survey};

use crate::options::{build_settings, names, options};
use crate::select::filter::Selection;
use crate::select::in_diff::ChangedLines;
use crate::select::{bound, discover};
use crate::store::accepted::AcceptedSurvivors;
use crate::store::lapse;
use crate::{
    AcceptRequest, Error, Filters, Judged, ReplayRequest, Replayed, SettleRequest, ShardChoice,
    Verified, VerifyRequest, commands, gates, judge, report,
};

pub type Settings = settings::Settings<Config>;
pub type Events<'a> = &'a (dyn Fn(Event<'_>) + Sync);
/// Where verdicts come from. Tests put a script in place of the session.
type Runner<'a> = &'a dyn Fn(&mut Session, Job<'_>) -> Result<Outcome, redden_runner::Error>;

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

/// One command's work on a project.
pub(crate) struct Audit<'a> {
    pub(crate) project: Arc<Project>,
    pub(crate) settings: Settings,
    pub(crate) catalog: Catalog,
    pub(crate) request: Request,
    pub(crate) selection: Selection,
    pub(crate) changed_lines: Option<ChangedLines>,
    pub(crate) accepted: AcceptedSurvivors,
    pub(crate) build: BuildSettings,
    /// What `build` would be with no flags. Where the two differ, the user has given one.
    pub(crate) build_without_flags: BuildSettings,
    pub(crate) options: Options,
    pub(crate) events: Events<'a>,
    pub(crate) runner: Runner<'a>,
    pub(crate) session: &'a RefCell<Session>,
    pub(crate) timings: RefCell<Timings>,
}

impl<'a> Audit<'a> {
    /// Checks all that the user gave, so that no mistake waits behind a build.
    pub(crate) fn new(
        project: Arc<Project>,
        session: &'a RefCell<Session>,
        settings: Settings,
        request: Request,
        events: Events<'a>,
    ) -> Result<Self, Error> {
        let build = build_settings(&project, &settings, &request)?;
        let options = options(&project, &settings, &build, &request);
        let read_diff = |path| ChangedLines::read(path, &project);
        Ok(Self {
            catalog: Catalog::new(&settings.mutators, settings.catalog.clone())?,
            selection: Selection::new(build.packages.clone(), &settings, &request.filters)?,
            changed_lines: request.in_diff.as_deref().map(read_diff).transpose()?,
            accepted: AcceptedSurvivors::read(&project.root)?,
            timings: RefCell::default(),
            runner: &Session::judge,
            build_without_flags: build.clone(),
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

    /// All the time that this audit has taken so far.
    pub(crate) fn timings(&self) -> Timings {
        let mut timings = self.timings.borrow().clone();
        timings.total_seconds = self.request.started.elapsed().as_secs_f64();
        timings.rechecked.get_or_insert_default();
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

/// The steps that every command shares.
impl Audit<'_> {
    /// The candidates that the user's filters select, by file and position.
    pub(crate) fn discover(&self) -> Result<Proposals, Error> {
        Ok(self.examine()?.proposals)
    }

    /// As [`Self::discover`], with the selected code that gets no mutant.
    pub(crate) fn examine(&self) -> Result<Examined, Error> {
        self.timed(Phase::Discover, || discover::discover(self))
    }

    /// The files that the user's filters select.
    pub(crate) fn files(&self) -> Result<Vec<&Utf8Path>, Error> {
        discover::files(self)
    }

    /// Whether the user's packages and file filters cover this file.
    pub(crate) fn selects_file(&self, file: &Utf8Path) -> bool {
        discover::selects_file(self, file)
    }

    /// Whether the user's packages and filters cover this mutant, whoever proposed it.
    pub(crate) fn selects(&self, mutant: &Mutant) -> bool {
        discover::selects(self, mutant)
    }

    /// Marks the candidates that a sample leaves out. A gate needs all its verdicts in one place,
    /// so a shard is refused.
    pub(crate) fn bound(&self, candidates: &mut [Candidate]) -> Result<(), Error> {
        bound::bound(self, candidates)
    }

    /// Judges the candidates that have no verdict yet. They may come from anywhere.
    pub(crate) fn judge(
        &self,
        candidates: Vec<Candidate>,
        detail: Detail,
    ) -> Result<Judged, Error> {
        self.judge_with(candidates, judge::options_for(self, detail))
    }

    pub(crate) fn judge_with(
        &self,
        candidates: Vec<Candidate>,
        options: Options,
    ) -> Result<Judged, Error> {
        judge::judge_in(self, &self.project, candidates, options)
    }

    /// Marks the survivors whose acceptance holds, and adds a finding for each that has lapsed.
    /// [`Audit::report`] does this; a gate calls it to know sooner.
    pub(crate) fn mark_accepted(&self, judged: &mut Judged) {
        lapse::mark_accepted(self, judged);
    }

    /// Marks the accepted survivors and assembles the report, with no gate's verdict.
    pub(crate) fn report(&self, command: &str, judged: Judged) -> Report {
        report::assemble(self, command, judged)
    }

    /// A gate's last step: applies the user's levels to the findings, and lets the worst decide.
    pub(crate) fn conclude(&self, report: &mut Report) {
        gates::levels::conclude(self, report);
        report::name_project(self, report);
    }
}

/// The commands that are no gate.
impl Audit<'_> {
    pub(crate) fn run(&self) -> Result<Report, Error> {
        commands::run::run(self)
    }

    /// What a run would be given to judge.
    pub(crate) fn list(&self) -> Result<Vec<Candidate>, Error> {
        commands::run::list(self)
    }

    /// Builds and runs the baseline, and says what the woven engine would hand over.
    /// Also gives the number of mutants that are to be judged.
    pub(crate) fn survey(&self) -> Result<(Survey, usize), Error> {
        judge::survey(self)
    }

    /// As [`ratchet`](crate::ratchet), knowing that a survivor outside this audit's filters is not
    /// gone.
    pub(crate) fn ratchet(&self, report: &mut Report, earlier: &Report) {
        commands::ratchet::ratchet_selected(self, report, earlier);
    }

    /// Judges these mutants now, with the rest of their entries and the survivors that no test had
    /// reached. `reports` has the last one first.
    pub(crate) fn replay(
        &self,
        request: &ReplayRequest,
        reports: &[&Report],
    ) -> Result<Replayed, Error> {
        commands::replay_all::replay_all(self, request, reports)
    }

    /// `symbol` is a function's path, or the end of one. Every function that it names is judged.
    pub(crate) fn inspect(&self, symbol: &str) -> Result<Report, Error> {
        let mut report = commands::inspect::inspect(self, symbol)?;
        report::name_project(self, &mut report);
        Ok(report)
    }

    /// Judges the mutants again, which also shows that the guard is green. Unless all survive, none
    /// is recorded. Gives the mutants and the file that was written.
    pub(crate) fn accept(
        &self,
        prefixes: &[impl AsRef<str>],
        last: Option<&Report>,
        request: AcceptRequest,
    ) -> Result<(Vec<Mutant>, Utf8PathBuf), Error> {
        commands::accept::accept_all(self, prefixes, last, request)
    }

    /// As [`Audit::accept`], for survivors that compile to the original's code. They need no
    /// guard, since every audit compares their code again.
    pub(crate) fn accept_same_code(
        &self,
        prefixes: &[impl AsRef<str>],
        last: Option<&Report>,
    ) -> Result<(Vec<Mutant>, Utf8PathBuf), Error> {
        commands::accept::accept_same_code(self, prefixes, last)
    }

    /// Whether [`Audit::settle`] can work from the last report. If not, it needs a new run's.
    pub(crate) fn can_settle(
        &self,
        last: Option<&Report>,
        request: &SettleRequest,
    ) -> Result<bool, Error> {
        commands::settle::check(self, request)?;
        last.map_or(Ok(false), |last| commands::settle::is_current(self, last))
    }

    /// Adds an outcome for each survivor to the report, and gives the text of `witnesses.patch`.
    pub(crate) fn settle(
        &self,
        report: &mut Report,
        request: &SettleRequest,
    ) -> Result<String, Error> {
        commands::settle::settle(self, report, request)
    }
}

/// The gates.
impl Audit<'_> {
    /// Gates all that differs between the working tree, or git's index, and its merge base.
    pub(crate) fn verify(&self, request: &VerifyRequest) -> Result<Verified, Error> {
        gates::verify::run(self, request)
    }

    /// Gates the tests by what each of them kills.
    pub(crate) fn weak_tests(&self) -> Result<Report, Error> {
        gates::weak_tests::run(self)
    }

    /// Gates the user's own mutations, which are in `path` or else in `redden-cases.toml`.
    pub(crate) fn cases(&self, path: Option<&Utf8Path>) -> Result<Report, Error> {
        gates::cases::run(self, path)
    }

    /// Gates the requirements that these Markdown files define.
    pub(crate) fn spec(&self, paths: &[Utf8PathBuf]) -> Result<Report, Error> {
        gates::spec::run(self, paths)
    }
}
