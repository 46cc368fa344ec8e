//! From the user's flags to a command of a workspace, and from its results to the screen.

use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use redden_audit::{
    Error, Invocation, Location, Published, Request, Status, Workspace, read_timings,
};
use redden_model::Report;
use redden_report::terminal::Screen;
use redden_runner::Cancel;

use crate::activity::Activity;
use crate::console;
use crate::flags::{Flags, Place};
use crate::progress::Progress;

/// An open workspace, and the flags that its commands are given.
pub(crate) struct Opened<'a> {
    pub(crate) workspace: Workspace,
    flags: &'a Flags,
    /// When the user gave the command. A budget counts from here.
    started: Instant,
}

/// How a command is followed while it runs, and stopped.
#[derive(Default)]
pub(crate) struct Watch {
    pub(crate) shows_survivors: bool,
    pub(crate) activity: Activity,
    pub(crate) cancel: Cancel,
}

impl<'a> Opened<'a> {
    pub(crate) fn open(flags: &'a Flags) -> Result<Self, Error> {
        Self::open_at(flags.place.location(), flags)
    }

    pub(crate) fn open_at(location: Location, flags: &'a Flags) -> Result<Self, Error> {
        let started = Instant::now();
        Ok(Self { workspace: open(location)?, flags, started })
    }

    /// For a server, whose user edits the project between two commands. The first call opens it.
    pub(crate) fn refreshed<'k>(
        kept: &'k mut Option<Self>,
        flags: &'a Flags,
    ) -> Result<&'k Self, Error> {
        match kept {
            Some(opened) => {
                opened.started = Instant::now();
                opened.workspace.refresh()?;
                show_notes(&opened.workspace);
                Ok(opened)
            }
            none => Ok(none.insert(Self::open(flags)?)),
        }
    }

    /// Shows progress for as long as `command` runs.
    pub(crate) fn invoke<T>(
        &self,
        watch: Watch,
        command: impl FnOnce(&Workspace, Invocation<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let flags = self.flags;
        let loaded = self.workspace.settings();
        let mut settings = loaded.settings.clone();
        let mut filters = flags.filters();
        flags.override_settings(&mut settings);
        if loaded.is_of_cargo_mutants {
            flags.join_settings(&loaded.settings, &mut settings, &mut filters);
        }
        for line in &flags.foreign.unused.notes {
            console::note(line);
        }
        let request = Request {
            started: self.started,
            folder: flags.place.start().into(),
            cancel: watch.cancel,
            filters,
            in_diff: flags.choice.in_diff.clone(),
            fresh: flags.bounds.fresh,
            shard: flags.bounds.shard,
            timings: flags.bounds.timings.as_deref().map(read_timings).transpose()?,
        };
        let progress =
            Progress::new(watch.shows_survivors, settings.budget.is_some(), watch.activity);
        let events = |event: redden_model::Event<'_>| progress.show_event(event);
        command(&self.workspace, Invocation { settings, request, events: &events })
    }
}

pub(crate) fn open(location: Location) -> Result<Workspace, Error> {
    let workspace = Workspace::open(location)?;
    show_notes(&workspace);
    Ok(workspace)
}

fn show_notes(workspace: &Workspace) {
    for line in &workspace.settings().notes {
        console::note(line);
    }
}

/// The folder of results. Where the user names it, no project is needed.
pub(crate) fn output(place: &Place) -> Result<Utf8PathBuf, Error> {
    match &place.output {
        Some(folder) => Ok(folder.clone()),
        None => Ok(open(place.location())?.output()),
    }
}

/// A file of the results, by the way to it from where the user stands.
pub(crate) fn shown_path(output: &Utf8Path, name: &str) -> Utf8PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    output.strip_prefix(here).unwrap_or(output).join(name)
}

pub(crate) fn show(
    output: &Utf8Path,
    published: &Published,
    screen: fn(&Report) -> Screen,
) -> Status {
    console::note(&format!("the full report is {}", shown_path(output, "index.html")));
    console::say(&format!("\n{}", screen(&published.report)));
    published.status
}
