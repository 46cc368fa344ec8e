//! `report`, `show` and `replay`: the commands that work from the last report.

use std::collections::BTreeSet;

use redden_audit::{
    Error, ReplayRequest, Replayed, Status, files_matching, find_entry, read_report, read_standing,
};
use redden_model::{Format, MutantId, Report, Standing, count};
use redden_report::{Listing, patch, render_listing, terminal};

use crate::args::{Print, Replay};
use crate::console::{emit, note, say};
use crate::flags::Place;
use crate::invocation::{self, Opened, Watch};

const USUAL_TOP: usize = 10;

pub(crate) fn report(Print { all, format, top, file, place, .. }: &Print) -> Result<(), Error> {
    let lists_entries =
        [Format::Terminal, Format::Short, Format::Markdown, Format::Github].contains(format);
    if !lists_entries && (top.is_some() || !file.is_empty()) {
        return Err(Error::Usage(format!(
            "the format {format} holds every mutant; --top and --file go with terminal, short, markdown and github"
        )));
    }
    let report = if *all { standing(place)? } else { last_report(place, *format)? };
    let top = top.or((*format == Format::Terminal).then_some(USUAL_TOP));
    let files = (!file.is_empty()).then(|| files_matching(&report, file)).transpose()?;
    let text = render_listing(&report, *format, &Listing { top, files });
    if *format == Format::Terminal {
        say(&text)
    } else {
        emit(&text)
    }
    Ok(())
}

/// Tells the user if it is only a part of what is known. The Markdown of a run gets the trend.
fn last_report(place: &Place, format: Format) -> Result<Report, Error> {
    let folder = invocation::output(place)?;
    let mut report = read_report(&folder)?;
    let tried = |report: &Report| {
        let entries = report.mutants.iter().filter(|it| !it.is_untried());
        BTreeSet::from_iter(entries.map(|it| it.mutant.id.clone()))
    };
    // The last report is worth printing even if the standing results are damaged.
    let standing = read_standing(&folder).ok().flatten().unwrap_or_default();
    if let more @ 1.. = tried(&standing).difference(&tried(&report)).count() {
        note(&format!(
            "this is only a part, of the last `{}`; `cargo redden report --all` has {}",
            report.command,
            count(more, "more verdict")
        ));
    }
    if format == Format::Markdown && report.gate.is_none() {
        let nights = standing.standing.unwrap_or_default().nights;
        report.standing = Some(Standing { nights, ..Standing::default() });
    }
    Ok(report)
}

/// For today's code, unless the user names only a folder of results.
pub(crate) fn standing(place: &Place) -> Result<Report, Error> {
    let (folder, standing) = match &place.output {
        Some(folder) => (folder.clone(), read_standing(folder)?),
        None => {
            let workspace = invocation::open(place.location())?;
            (workspace.output(), workspace.standing()?)
        }
    };
    standing.ok_or_else(|| {
        Error::Usage(format!("there are no results at {folder}; `cargo redden` writes them"))
    })
}

pub(crate) fn show(id: &str, only_patch: bool, place: &Place) -> Result<(), Error> {
    let folder = invocation::output(place)?;
    let mut report = read_report(&folder)?;
    let is_tried = |report: &Report| find_entry(report, id).is_ok_and(|it| !it.is_untried());
    let start = id.trim().to_ascii_lowercase();
    let is_ambiguous =
        report.mutants.iter().filter(|it| it.mutant.id.as_str().starts_with(&start)).count() > 1;
    if !is_ambiguous && let Some(standing) = standing(place).ok().filter(is_tried) {
        if is_tried(&report) {
            report.standing = standing.standing;
        } else {
            note("the last run did not judge this mutant, so this is from an earlier one");
            report = standing;
        }
    }
    let entry = find_entry(&report, id)?;
    if only_patch && let Some(source) = report.sources.get(&entry.mutant.file) {
        emit(&patch(&entry.mutant, source));
    } else {
        say(&terminal::show(&report, entry));
    }
    Ok(())
}

pub(crate) fn replay(Replay { ids, survivors, flags }: Replay) -> Result<Status, Error> {
    let request = ReplayRequest { ids, takes_survivors: survivors };
    let replayed = Opened::open(&flags)?
        .invoke(Watch::default(), |workspace, invocation| workspace.replay(invocation, &request))?;
    say(&replayed_text(&replayed));
    Ok(if replayed.named.is_empty() { Status::Clean } else { replayed.status() })
}

pub(crate) fn replayed_text(Replayed { report, named, related }: &Replayed) -> String {
    if named.is_empty() {
        return "No run has left a survivor to replay.\n".into();
    }
    let picked = |ids: &BTreeSet<MutantId>| {
        Vec::from_iter(report.mutants.iter().filter(|it| ids.contains(&it.mutant.id)))
    };
    terminal::replayed(report, &picked(named), &picked(related))
}
