//! The standing results: the latest verdict of every mutant, whichever command gave it.
//!
//! They are one more report. Each command first moves it to today's code, and then lays its own
//! verdicts over it.

mod follow;
mod nights;
mod overlay;

use std::time::SystemTime;

use camino::Utf8Path;
use redden_model::{JudgedMutant, Moment, Night, Report};
use serde::Deserialize;

use self::follow::Today;
use self::overlay::{Taken, lay_over};
use super::ownership::{EARLIER, STANDING, STANDING_COMMAND};
use crate::{Audit, Error, Results, read_report};

/// As they were stored. `None` if no command has written to that folder of results.
pub fn read_standing(folder: &Utf8Path) -> Result<Option<Report>, Error> {
    let file = folder.join(STANDING);
    if !file.exists() {
        return Ok(of_an_earlier_release(folder));
    }
    let text = fs_err::read_to_string(&file)?;
    let refuse = |cause| {
        Error::Usage(format!(
            "{file}: {cause}\nTo begin the standing results anew, move that file away."
        ))
    };
    Report::from_json(&text).map(Some).map_err(refuse)
}

/// Those kept only the last report, and the survivors that it did not cover.
fn of_an_earlier_release(folder: &Utf8Path) -> Option<Report> {
    let mut standing = None;
    for name in [EARLIER, "report.json"] {
        let file = folder.join(name);
        let Some(report) = read_report(&file).ok().filter(|it| it.gate.is_none()) else { continue };
        let written = file.metadata().and_then(|it| it.modified()).unwrap_or(SystemTime::now());
        let standing = standing.get_or_insert_with(empty);
        let today = Today::of_report(standing, &report, |_| false);
        follow::follow(standing, &today);
        lay_over(standing, &report, &|_| Taken::Always, &When::at(written, None));
    }
    standing
}

fn empty() -> Report {
    Report {
        complete: true,
        command: STANDING_COMMAND.into(),
        standing: Some(Default::default()),
        ..Report::default()
    }
}

/// With each mutant at its place of today, and marked stale if its function has changed.
pub(crate) fn read_for_today(
    audit: &Audit<'_>,
    folder: &Utf8Path,
) -> Result<Option<Report>, Error> {
    let Some(mut standing) = read_standing(folder)? else { return Ok(None) };
    let today = Today::of_project(&standing, audit)?;
    follow::follow(&mut standing, &today);
    Ok(Some(standing))
}

/// Reads no more than these of the file. It has none if it cannot be read.
pub(crate) fn read_nights(folder: &Utf8Path) -> Vec<Night> {
    #[derive(Deserialize)]
    struct File {
        standing: Nights,
    }
    #[derive(Deserialize)]
    struct Nights {
        nights: Vec<Night>,
    }
    let text = fs_err::read_to_string(folder.join(STANDING)).unwrap_or_default();
    serde_json::from_str(&text).map(|file: File| file.standing.nights).unwrap_or_default()
}

/// When verdicts were given.
struct When {
    time: String,
    moment: Moment,
}

impl When {
    fn at(time: SystemTime, commit: Option<String>) -> Self {
        let time = humantime::format_rfc3339_seconds(time).to_string();
        let date = time.split('T').next().unwrap_or_default().to_owned();
        Self { time, moment: Moment { date, commit } }
    }
}

/// Takes in a command's verdicts. Call it before that command's report replaces the last one.
pub(crate) fn update(audit: &Audit<'_>, results: &Results, report: &Report) -> Result<(), Error> {
    let now = When::at(SystemTime::now(), redden_project::head_commit(&audit.project.origin));
    let catalog = audit.catalog.listing();
    let is_a_run = report.command == "run";
    let taken = |entry: &JudgedMutant| {
        if is_a_run && audit.build.test_args != audit.build_without_flags.test_args {
            Taken::UnlessItUndoesAKill
        } else if is_a_run {
            Taken::Always
        } else if !catalog.iter().any(|it| it.name == entry.mutant.mutator) {
            // A gate's own edits, such as old code, are no mutants of the project.
            Taken::Never
        } else if report.gate.is_some() {
            Taken::IfJudged
        } else {
            Taken::IfJudgedInItsBuild
        }
    };
    change(results, |standing| {
        let today = Today::of_project(standing, audit)?;
        follow::follow(standing, &today);
        let is_whole =
            is_a_run && audit.request.filters.is_empty() && audit.changed_lines.is_none();
        if is_whole {
            // The settings have come to leave these out.
            standing.mutants.retain(|it| audit.passes_filters(&it.mutant));
        }
        lay_over(standing, report, &taken, &now);
        if is_whole && report.complete && report.shard.is_none() {
            nights::add(standing, |_| true, now.moment.clone());
        }
        Ok(())
    })
}

/// As [`update`], for merged shards. Only a merge in the project's root can tell that a file is gone.
pub(crate) fn update_by_merge(
    results: &Results,
    report: &Report,
    commit: Option<String>,
) -> Result<(), Error> {
    let now = When::at(SystemTime::now(), commit);
    let is_in_the_project =
        !report.sources.is_empty() && report.sources.keys().all(|it| it.exists());
    change(results, |standing| {
        let today = Today::of_report(standing, report, |file| is_in_the_project && !file.exists());
        follow::follow(standing, &today);
        lay_over(standing, report, &|_| Taken::Always, &now);
        if report.complete {
            nights::add(standing, |file| report.sources.contains_key(file), now.moment.clone());
        }
        Ok(())
    })
}

/// Two commands that end together take turns, so that neither loses the other's verdicts.
fn change(
    results: &Results,
    change: impl FnOnce(&mut Report) -> Result<(), Error>,
) -> Result<(), Error> {
    results.update(STANDING, || {
        let mut standing = read_standing(results.folder())?.unwrap_or_else(empty);
        change(&mut standing)?;
        Ok(standing.to_json())
    })?;
    results.remove(EARLIER)
}
