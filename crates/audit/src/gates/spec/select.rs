//! Chooses the mutants of the code that is tied to a cited id, and those of stated values.

use std::collections::BTreeSet;

use redden_mutators::Candidate;

use super::ties::{Citations, Ties};
use super::values::Value;
use crate::source::code;
use crate::{Audit, Error};

pub(super) fn select(
    audit: &Audit<'_>,
    citations: &Citations<'_>,
    ties: &Ties<'_>,
    values: &[Value<'_>],
) -> Result<Vec<Candidate>, Error> {
    let mut candidates = audit.discover()?.proposals.candidates;
    let cited = ties.iter().filter(|(id, _)| citations.contains_key(**id));
    let measured = Vec::from_iter(cited.flat_map(|(_, ties)| ties));
    candidates.retain(|it| {
        measured.iter().any(|tie| tie.holds(&it.mutant))
            || values.iter().any(|value| value.is_edited_by(&it.mutant))
    });
    let mut seen = BTreeSet::new();
    for (file, edit) in values.iter().flat_map(Value::edits) {
        if seen.insert((file, edit.span)) && audit.selects_file(file) {
            candidates.extend(code::candidates(audit.project, file, vec![edit])?);
        }
    }
    audit.bound(&mut candidates)?;
    Ok(candidates)
}
