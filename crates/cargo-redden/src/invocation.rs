//! Wires flags, settings, progress and the folder of results round one audit.

use std::time::Instant;

use camino::Utf8PathBuf;
use redden_audit::{
    Audit, Error, MutantsOut, Request, Results, Settings, Status, read_report, read_timings,
};
use redden_model::{Report, Timings};
use redden_mutators::Config;
use redden_project::Project;
use redden_project::settings::Loaded;
use redden_report::{Format, render, terminal};
use redden_runner::{Activity, Cancel};

use crate::console;
use crate::exit::Exit;
use crate::flags::{Flags, Place};
use crate::progress::Progress;

const MUTANTS_OUT: &str = "mutants.out";

/// One command that audits, as the user gave it.
pub(crate) struct Invocation<'a> {
    pub(crate) audit: Audit<'a>,
    pub(crate) progress: &'a Progress,
    output: Utf8PathBuf,
}

pub(crate) fn open(place: &Place) -> Result<(Project, Settings), Error> {
    let (project, loaded) = redden_audit::open(place.start(), &place.settings_file())?;
    show_notes(&loaded);
    Ok((project, loaded.settings))
}

fn show_notes(loaded: &Loaded<Config>) {
    for line in &loaded.notes {
        console::note(line);
    }
}

fn default_output(project: &Project, settings: &Settings) -> Utf8PathBuf {
    project.origin.join(settings.output.as_deref().unwrap_or("redden.out".into()))
}

/// The folder of results. Where the user names it, no project is needed.
pub(crate) fn output(place: &Place) -> Result<Utf8PathBuf, Error> {
    match &place.output {
        Some(folder) => Ok(folder.clone()),
        None => open(place).map(|(project, settings)| default_output(&project, &settings)),
    }
}

pub(crate) fn with<T>(
    flags: &Flags,
    shows_survivors: bool,
    work: impl FnOnce(Invocation<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    with_progress(
        flags,
        &Progress::new(shows_survivors, Activity::default()),
        Cancel::default(),
        work,
    )
}

pub(crate) fn with_progress<T>(
    flags: &Flags,
    progress: &Progress,
    cancel: Cancel,
    work: impl FnOnce(Invocation<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let started = Instant::now();
    let (project, loaded) = redden_audit::open(flags.place.start(), &flags.place.settings_file())?;
    invoke(flags, progress, cancel, started, project, loaded, work)
}

/// As [`with`], on what git's index holds: its code, its packages and its settings.
pub(crate) fn with_staged<T>(
    flags: &Flags,
    work: impl FnOnce(Invocation<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let started = Instant::now();
    // A signal must not leave the checkout behind.
    redden_runner::catch_interrupts()?;
    let place = &flags.place;
    let (staged, loaded) = redden_audit::open_staged(place.start(), &place.settings_file())?;
    let progress = Progress::new(false, Activity::default());
    let result = invoke(flags, &progress, Cancel::default(), started, staged.project, loaded, work);
    drop(staged.folder);
    result
}

fn invoke<T>(
    flags: &Flags,
    progress: &Progress,
    cancel: Cancel,
    started: Instant,
    project: Project,
    loaded: Loaded<Config>,
    work: impl FnOnce(Invocation<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    redden_runner::remove_leftovers();
    show_notes(&loaded);
    let mut settings = loaded.settings;
    let (of_file, mut filters) = (settings.clone(), flags.filters());
    flags.override_settings(&mut settings);
    if loaded.is_of_cargo_mutants {
        flags.join_settings(&of_file, &mut settings, &mut filters);
    }
    for line in &flags.foreign.unused.notes {
        console::note(line);
    }
    let request = Request {
        started,
        folder: flags.place.start().into(),
        cancel,
        activity: progress.activity(),
        filters,
        in_diff: flags.choice.in_diff.clone(),
        fresh: flags.bounds.fresh,
        shard: flags.bounds.shard,
        timings: flags.bounds.timings.as_deref().map(read_timings).transpose()?,
    };
    let output = flags.place.output.clone().unwrap_or_else(|| default_output(&project, &settings));
    let events = |event: redden_model::Event<'_>| progress.show_event(event);
    let audit = Audit::new(project, settings, request, &events)?;
    work(Invocation { audit, progress, output })
}

impl Invocation<'_> {
    /// From here on an interruption ends in a partial report, and not at once.
    pub(crate) fn begin(&self) -> Result<Results, Error> {
        redden_runner::catch_interrupts()?;
        Results::create(self.output.clone())
    }

    pub(crate) fn last_report(&self) -> Result<Option<Report>, Error> {
        self.output.join("report.json").exists().then(|| read_report(&self.output)).transpose()
    }

    /// cargo-mutants keeps it in the folder that `-o` names, and else in the project's root.
    fn mutants_out(&self) -> Utf8PathBuf {
        let root = &self.audit.project.origin;
        let is_default = self.output == root.join("redden.out");
        if is_default { root } else { &self.output }.join(MUTANTS_OUT)
    }

    pub(crate) fn replace_report(&self, results: &Results, report: &Report) -> Result<(), Error> {
        self.audit.keep_earlier(results, report)?;
        write(results, report, Some(self.audit.timings()))
    }

    /// Makes a report, writes it and shows it.
    pub(crate) fn publish(
        &mut self,
        make: impl FnOnce(&mut Audit<'_>, &Results) -> Result<Report, Error>,
    ) -> Result<Exit, Error> {
        let (results, report) = self.record(make)?;
        show(&results, &report);
        Ok(Status::of(&report, self.audit.settings.fail_on).into())
    }

    /// Makes a report, and writes it.
    pub(crate) fn record(
        &mut self,
        make: impl FnOnce(&mut Audit<'_>, &Results) -> Result<Report, Error>,
    ) -> Result<(Results, Report), Error> {
        let settings = &self.audit.settings;
        let mutants_out =
            if settings.mutants_out { Some(MutantsOut::check(self.mutants_out())?) } else { None };
        let results = self.begin()?;
        let report = make(&mut self.audit, &results)?;
        self.progress.finish();
        self.replace_report(&results, &report)?;
        if let Some(mutants_out) = mutants_out {
            mutants_out.write(redden_report::mutants_out(&report))?;
        }
        Ok((results, report))
    }
}

pub(crate) fn write(
    results: &Results,
    report: &Report,
    timings: Option<Timings>,
) -> Result<(), Error> {
    let timings = timings.map(|it| {
        ("timings.json".into(), serde_json::to_string_pretty(&it).expect("keys are strings") + "\n")
    });
    results.write(
        [
            ("report.json".into(), report.to_json()),
            ("index.html".into(), render(report, Format::Html)),
        ]
        .into_iter()
        .chain(timings),
    )
}

/// A file of the results, by the way to it from where the user stands.
pub(crate) fn shown_path(results: &Results, name: &str) -> Utf8PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    results.folder().strip_prefix(here).unwrap_or(results.folder()).join(name)
}

pub(crate) fn show(results: &Results, report: &Report) {
    console::note(&format!("the full report is {}", shown_path(results, "index.html")));
    console::say(&format!("\n{}", terminal::last_screen(report)));
}
