//! Finds each case's edit in today's sources.

use std::collections::BTreeSet;

use camino::Utf8Path;
use redden_model::{MutantId, Span};
use redden_mutators::{Candidate, CustomEdit};
use redden_project::Project;
use redden_project::settings::did_you_mean;

use super::case::Case;
use crate::select::discover::product_files;
use crate::source::code::{self, Files};
use crate::source::symbol::is_named;
use crate::{Audit, Error};

/// The cases that the user's filters cover.
#[derive(Default)]
pub(super) struct Selected<'a> {
    /// One for each candidate, in their order.
    pub(super) live: Vec<&'a Case>,
    /// Those that no longer match the source, and why.
    pub(super) stale: Vec<(&'a Case, String)>,
}

pub(super) fn select<'a>(
    audit: &Audit<'_>,
    cases: &'a [Case],
) -> Result<(Selected<'a>, Vec<Candidate>), Error> {
    let files = code::read(audit.project, |file, _| cases.iter().any(|case| file == case.file));
    let mut selected = Selected::default();
    let mut candidates = Vec::new();
    for case in cases.iter().filter(|case| audit.selects_file(case.file.as_str().into())) {
        match candidate(audit.project, case, &files) {
            Ok(candidate) if !audit.selects(&candidate.mutant) => {}
            Ok(candidate) => {
                selected.live.push(case);
                candidates.push(candidate);
            }
            Err(why) => selected.stale.push((case, why)),
        }
    }
    audit.bound(&mut candidates)?;
    Ok((selected, candidates))
}

fn candidate(project: &Project, case: &Case, files: &Files<'_>) -> Result<Candidate, String> {
    let Some(file) = files.get(Utf8Path::new(&case.file)) else {
        let known = product_files(project);
        return Err(format!(
            "no target or suite holds {}{}",
            case.file,
            did_you_mean(&case.file, known.iter().map(|it| it.as_str()))
        ));
    };
    let within: Vec<Span> = match &case.function {
        Some(name) => file
            .anatomy
            .items
            .iter()
            .filter(|item| is_named(&item.path, name))
            .map(|item| item.span)
            .collect(),
        None => vec![Span::new(0, file.text.len())],
    };
    // The case and the source may have been saved with different line ends.
    let line_end = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
    let [original, replacement] = [&case.original, &case.replacement]
        .map(|text| text.replace("\r\n", "\n").replace('\n', line_end));
    let starts = |span: &Span| {
        Vec::from_iter(
            file.text[span.range()].match_indices(&original).map(|(at, _)| span.start + at),
        )
    };
    let scope =
        case.function.as_ref().map_or_else(|| case.file.clone(), |name| format!("`{name}`"));
    let start = match Vec::from_iter(BTreeSet::from_iter(within.iter().flat_map(starts)))[..] {
        [start] => start,
        [] if within.is_empty() => {
            return Err(format!("{} has no function {scope}", case.file));
        }
        [] => return Err(format!("`{}` is not in {scope}", case.original)),
        ref all => {
            return Err(format!(
                "`{}` is in {scope} {} times; quote more, or name a `function`",
                case.original,
                all.len()
            ));
        }
    };
    let span = Span::new(start, start + original.len());
    let description = Some(format!("case \"{}\"", case.name));
    let edit = CustomEdit { mutator: "case".into(), span, replacement, description };
    let mut candidate = code::candidates(project, file.path, vec![edit])
        .map_err(|error| error.to_string())?
        .remove(0);
    // Two cases may make one edit, and expect different things of it.
    candidate.mutant.id = MutantId::from_parts([candidate.mutant.id.as_str(), &case.name]);
    Ok(candidate)
}
