//! Chooses the mutants of the code that is tied to a cited id.

use redden_mutators::Candidate;

use super::ties::{Citations, Ties};
use crate::{Audit, Error};

pub(super) fn select(
    audit: &Audit<'_>,
    citations: &Citations<'_>,
    ties: &Ties<'_>,
) -> Result<Vec<Candidate>, Error> {
    let mut candidates = audit.discover()?.candidates;
    let cited = ties.iter().filter(|(id, _)| citations.contains_key(**id));
    let measured = Vec::from_iter(cited.flat_map(|(_, ties)| ties));
    candidates.retain(|it| measured.iter().any(|tie| tie.holds(&it.mutant)));
    audit.bound(&mut candidates)?;
    Ok(candidates)
}
