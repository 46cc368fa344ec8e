//! The standing results: the latest verdict of every mutant, whichever command gave it.
//!
//! They are one more report. Each command first moves it to today's code, and then lays its own
//! verdicts over it.

mod follow;
mod nights;
mod overlay;
mod prune;
mod today;

use std::collections::BTreeSet;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{JudgedMutant, Moment, Night, Report, Shard};
use serde::Deserialize;

use self::overlay::{Taken, lay_over};
use self::today::Today;
use super::digest::digest;
use super::ownership::{EARLIER, STANDING, STANDING_COMMAND};
use crate::{Audit, Error, Results, read_report};

/// Which kind of command has given verdicts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    /// It lists every mutant that its filters select, and its build becomes the usual one.
    Run,
    /// A gate, or a command that follows up single mutants.
    Other,
}

/// As they were stored. `None` if no command has written to that folder of results.
pub fn read_standing(folder: &Utf8Path) -> Result<Option<Report>, Error> {
    parse(folder, read_text(folder)?.as_deref())
}

fn read_text(folder: &Utf8Path) -> Result<Option<String>, Error> {
    let file = folder.join(STANDING);
    Ok(file.exists().then(|| fs_err::read_to_string(&file)).transpose()?)
}

fn parse(folder: &Utf8Path, text: Option<&str>) -> Result<Option<Report>, Error> {
    let Some(text) = text else { return Ok(of_an_earlier_release(folder)) };
    let file = folder.join(STANDING);
    let refuse = |cause| {
        Error::Usage(format!(
            "{file}: {cause}\nTo begin the standing results anew, move that file away."
        ))
    };
    Report::from_json(text).map(Some).map_err(refuse)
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
        let origin = if report.command == "run" { Origin::Run } else { Origin::Other };
        lay_over(standing, &report, origin, &|_| Taken::Always, &When::at(written, None));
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

/// The standing results, with each mutant at its place of today, and marked stale if its function
/// has changed.
#[derive(Clone)]
pub(crate) struct ForToday {
    pub(crate) report: Report,
    /// The files that cannot be read just now. Their verdicts are left as they were.
    unreadable: BTreeSet<Utf8PathBuf>,
    /// Of the stored text. Another command may have replaced the file since.
    digest: String,
}

impl ForToday {
    /// `newer` is the report that will be laid over them, if there is one yet.
    fn of(
        audit: &Audit<'_>,
        mut report: Report,
        digest: String,
        newer: Option<&Report>,
    ) -> Result<Self, Error> {
        let today = Today::of_project(&report, audit, newer)?;
        follow::follow(&mut report, &today);
        Ok(Self { report, unreadable: today.unreadable, digest })
    }

    /// A verdict of an unreadable file is shown as stale. That is never stored, since the file may
    /// come back as it was.
    pub(crate) fn into_shown(self) -> Report {
        let Self { mut report, unreadable, .. } = self;
        let memory = report.standing.get_or_insert_default();
        for entry in report.mutants.iter().filter(|it| unreadable.contains(&it.mutant.file)) {
            if let Some(history) = memory.history.get_mut(&entry.mutant.id) {
                history.stale = true;
            }
        }
        report
    }
}

pub(crate) fn read_for_today(
    audit: &Audit<'_>,
    folder: &Utf8Path,
) -> Result<Option<ForToday>, Error> {
    let text = read_text(folder)?;
    let Some(report) = parse(folder, text.as_deref())? else { return Ok(None) };
    ForToday::of(audit, report, digest(text.as_deref()), None).map(Some)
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

/// Takes in a command's verdicts, and gives the nights. Call it before that command's report
/// replaces the last one. What the command has read is `known`, and serves if the file is unchanged.
pub(crate) fn update(
    audit: &Audit<'_>,
    results: &Results,
    report: &Report,
    origin: Origin,
    known: Option<ForToday>,
) -> Result<Vec<Night>, Error> {
    let now = When::at(SystemTime::now(), redden_project::head_commit(&audit.project.origin));
    let catalog = audit.catalog.listing();
    let is_a_run = origin == Origin::Run;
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
    replace(results, |text| {
        let digest = digest(text);
        let ForToday { report: mut standing, unreadable, .. } = match known {
            Some(known) if known.digest == digest && known.unreadable.is_empty() => known,
            _ => {
                let stored = parse(results.folder(), text)?.unwrap_or_else(empty);
                ForToday::of(audit, stored, digest, Some(report))?
            }
        };
        if is_a_run && audit.is_of_the_whole_project() {
            prune::after_a_run(&mut standing, audit, report, &unreadable)?;
        }
        lay_over(&mut standing, report, origin, &taken, &now);
        if is_a_run && audit.is_unfiltered() && report.complete && report.shard.is_none() {
            nights::add(&mut standing, |_| true, now.moment.clone());
        }
        Ok(standing)
    })
}

/// As [`update`], for merged shards. What one `shard` says of the project stands in for that.
pub(crate) fn update_by_merge(
    results: &Results,
    report: &Report,
    shard: &Shard,
    commit: Option<String>,
) -> Result<Vec<Night>, Error> {
    let now = When::at(SystemTime::now(), commit);
    let is_gone = |file: &Utf8Path| shard.files.as_ref().is_some_and(|all| !all.contains(file));
    replace(results, |text| {
        let mut standing = parse(results.folder(), text)?.unwrap_or_else(empty);
        let today = Today::of_report(&standing, report, is_gone);
        follow::follow(&mut standing, &today);
        prune::drop_what_is_no_longer_made(&mut standing, report, |mutant| {
            shard.whole_files.contains(&mutant.file)
        });
        lay_over(&mut standing, report, Origin::Run, &|_| Taken::Always, &now);
        if report.complete {
            let is_counted = |file: &Utf8Path| report.sources.contains_key(file);
            nights::add(&mut standing, is_counted, now.moment.clone());
        }
        Ok(standing)
    })
}

/// Stores what `make` makes of the stored text, and gives its nights. Two commands that end
/// together take turns, so that neither loses the other's verdicts.
fn replace(
    results: &Results,
    make: impl FnOnce(Option<&str>) -> Result<Report, Error>,
) -> Result<Vec<Night>, Error> {
    let mut nights = Vec::new();
    results.update(STANDING, || {
        let standing = make(read_text(results.folder())?.as_deref())?;
        let text = standing.to_json();
        nights = standing.standing.unwrap_or_default().nights;
        Ok(text)
    })?;
    results.remove(EARLIER)?;
    Ok(nights)
}
