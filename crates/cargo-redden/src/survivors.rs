//! `report`, `show` and `replay`: the commands that work from the last report.

use redden_audit::{
    Error, ReplayRequest, Status, amend, files_matching, find_entry, read_earlier, read_report,
};
use redden_model::{Entry, Report, Verdict};
use redden_report::{Format, Listing, patch, render_listing, terminal};

use crate::args::{Print, Replay, Top};
use crate::console::{emit, note, say};
use crate::exit::Exit;
use crate::flags::Place;
use crate::invocation::{self, Invocation};

const USUAL_TOP: usize = 10;

pub(crate) fn report(Print { format, top, file, place, .. }: &Print) -> Result<(), Error> {
    let lists_entries = [Format::Terminal, Format::Markdown, Format::Github].contains(format);
    if !lists_entries && (top.is_some() || !file.is_empty()) {
        return Err(Error::Usage(format!(
            "the format {format} holds every mutant; --top and --file go with terminal, markdown and github"
        )));
    }
    let report = read_report(&invocation::output(place)?)?;
    let top = match top {
        Some(Top::First(count)) => Some(*count),
        Some(Top::All) => None,
        None => (*format == Format::Terminal).then_some(USUAL_TOP),
    };
    let files = (!file.is_empty()).then(|| files_matching(&report, file)).transpose()?;
    let text = render_listing(&report, *format, &Listing { top, files });
    if *format == Format::Terminal {
        say(&text)
    } else {
        emit(&text)
    }
    Ok(())
}

pub(crate) fn show(id: &str, only_patch: bool, place: &Place) -> Result<(), Error> {
    let folder = invocation::output(place)?;
    let mut report = read_report(&folder)?;
    let is_tried = |report: &Report| {
        find_entry(report, id)
            .is_ok_and(|it| !matches!(it.judgement.verdict, Verdict::Untried { .. }))
    };
    let start = id.trim().to_ascii_lowercase();
    let is_ambiguous =
        report.mutants.iter().filter(|it| it.mutant.id.as_str().starts_with(&start)).count() > 1;
    if !is_tried(&report)
        && !is_ambiguous
        && let Some(earlier) = read_earlier(&folder).filter(is_tried)
    {
        note("the last run did not judge this mutant, so this is from an earlier one");
        report = earlier;
    }
    let entry = find_entry(&report, id)?;
    match report.sources.get(&entry.mutant.file).filter(|_| only_patch) {
        Some(source) => emit(&patch(&entry.mutant, source)),
        None => say(&terminal::show(&report, entry)),
    }
    Ok(())
}

pub(crate) fn replay(Replay { ids, survivors, flags }: Replay) -> Result<Exit, Error> {
    let (exit, text) = invocation::with(&flags, false, |it| replay_in(&it, ids, survivors))?;
    say(&text);
    Ok(exit)
}

/// Also gives the text for a terminal.
pub(crate) fn replay_in(
    invocation: &Invocation<'_>,
    ids: Vec<String>,
    survivors: bool,
) -> Result<(Exit, String), Error> {
    let results = invocation.begin()?;
    let mut last = match survivors {
        true => Some(read_report(results.folder())?),
        false => invocation.last_report()?,
    };
    let mut earlier = last.as_ref().and_then(|_| read_earlier(results.folder()));
    let request = ReplayRequest { ids, takes_survivors: survivors };
    let reports = Vec::from_iter(last.iter().chain(&earlier));
    let replayed = invocation.audit.replay(&request, &reports)?;
    invocation.progress.finish();
    let mut shown = &replayed.report;
    if let Some(earlier) = &mut earlier
        && amend(earlier, shown)
    {
        results.write_earlier(earlier)?;
    }
    match &mut last {
        None => invocation::write(&results, shown, Some(invocation.audit.timings()))?,
        Some(last) => {
            if amend(last, shown) {
                invocation::write(&results, last, None)?;
                // Advice goes by the verdicts round a survivor, which only the whole report has.
                shown = if holds_as_it_is(last, shown) { last } else { shown };
            }
        }
    }
    if replayed.named.is_empty() {
        return Ok((Status::Clean.into(), "No run has left a survivor to replay.\n".into()));
    }
    let [named, related] = [&replayed.named, &replayed.related]
        .map(|ids| Vec::from_iter(shown.mutants.iter().filter(|it| ids.contains(&it.mutant.id))));
    Ok((replayed.status().into(), terminal::replayed(shown, &named, &related)))
}

/// Whether a report has every replayed mutant, with its place and verdict of today.
fn holds_as_it_is(report: &Report, replayed: &Report) -> bool {
    let place =
        |it: &'_ Entry| (it.mutant.id.clone(), it.mutant.line, it.judgement.verdict.words());
    let known = std::collections::HashSet::<_>::from_iter(report.mutants.iter().map(place));
    replayed.mutants.iter().all(|it| known.contains(&place(it)))
}
