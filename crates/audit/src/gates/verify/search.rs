//! Where the tests are green on old code too: looks for an input that tells old from new.

use redden_model::{Mutant, MutantId, Settlement, Span};
use redden_mutators::CustomEdit;

use super::old_code::{is_of_a_file, is_old_code};
use crate::commands::settle::{self, Aids};
use crate::select::discover::propose;
use crate::source::code::{self, File};
use crate::{Audit, Error, Judged, SettleRequest};

#[derive(Default)]
pub(super) struct Found {
    pub(super) settled: Vec<(MutantId, Settlement)>,
    pub(super) patch: String,
    pub(super) failure: Option<String>,
}

pub(super) fn search(audit: &Audit<'_>, judged: &Judged, searches: bool) -> Result<Found, Error> {
    let green = judged.entries.iter().filter(|it| it.is_open() && is_old_code(&it.mutant));
    let green = green.filter(|it| audit.project.sources.contains_key(&it.mutant.file));
    let green = Vec::from_iter(green.map(|it| &it.mutant));
    let ids = Vec::from_iter(green.iter().map(|it| it.id.to_string()));
    if !searches || ids.is_empty() || judged.interrupted {
        return Ok(Found::default());
    }
    let mut report = audit.report("verify", judged.clone());
    report.mutants.dedup_by(|a, b| a.mutant.id == b.mutant.id);
    let request = SettleRequest { ids, ..SettleRequest::default() };
    match settle::settle(audit, &mut report, &request, Some(aids(audit, &green)?)) {
        Ok(patch) => Ok(Found { settled: report.settled, patch, failure: None }),
        Err(error @ Error::Runner(redden_runner::Error::Interrupted)) => Err(error),
        // The verdicts stand without it.
        Err(error) => {
            let cause = error.to_string().lines().next().unwrap_or_default().to_owned();
            let failure =
                Some(format!("No input that tells old from new was searched for: {cause}"));
            Ok(Found { failure, ..Found::default() })
        }
    }
}

/// An old body differs in a small part, and the verdicts so far are only of that part's statements.
fn aids(audit: &Audit<'_>, old_code: &[&Mutant]) -> Result<Aids, Error> {
    let project = audit.project;
    let files = code::read(project, |file, _| old_code.iter().any(|it| it.file == file));
    let mut aids = Aids::default();
    for mutant in old_code {
        let edits = Vec::from_iter(narrowed(&files[&*mutant.file], mutant));
        let mut found = code::candidates(project, &mutant.file, edits)?;
        found.retain(|it| it.verdict.is_none());
        aids.narrowed.extend(found.pop().map(|it| (mutant.id.clone(), it.mutant)));
    }
    let proposed =
        propose(&audit.catalog, project, &Vec::from_iter(files.keys().copied()))?.candidates;
    let is_in_old_code = |guide: &Mutant| {
        let mut bodies = old_code.iter().filter(|it| !is_of_a_file(it));
        bodies.any(|it| it.file == guide.file && it.span.contains(guide.span))
    };
    let open = proposed.into_iter().filter(|it| it.verdict.is_none()).map(|it| it.mutant);
    aids.guides = open.filter(is_in_old_code).collect();
    Ok(aids)
}

/// The same edit, made of the innermost expression that holds all that differs. `None` if that is no smaller.
fn narrowed(file: &File<'_>, mutant: &Mutant) -> Option<CustomEdit> {
    let Mutant { original, replacement, span, .. } = mutant;
    let is_same = |(one, other): &(u8, u8)| one == other;
    let same_start = original.bytes().zip(replacement.bytes()).take_while(is_same).count();
    let from_the_end = |text: &'_ str| Vec::from_iter(text.bytes().skip(same_start).rev());
    let same_end = from_the_end(original)
        .into_iter()
        .zip(from_the_end(replacement))
        .take_while(is_same)
        .count();
    let differing = Span::new(span.start + same_start, span.end - same_end);
    let holders = file.anatomy.expressions.iter().filter(|it| it.contains(differing));
    let inner = holders
        .filter(|it| span.contains(**it) && *it != span)
        .min_by_key(|it| it.range().len())?;
    let own = inner.start - span.start..replacement.len() - (span.end - inner.end);
    Some(CustomEdit {
        mutator: mutant.mutator.clone(),
        span: *inner,
        replacement: replacement.get(own)?.into(),
        description: None,
    })
}
