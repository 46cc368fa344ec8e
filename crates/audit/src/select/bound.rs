//! Leaves out the candidates that a sample or a shard does not cover.

use redden_model::Shard;
use redden_mutators::Candidate;

use super::sample;
use super::shard::keep_shard;
use crate::{Audit, Error};

pub(crate) fn bound(audit: &Audit<'_>, candidates: &mut [Candidate]) -> Result<(), Error> {
    if audit.request.shard.is_some() {
        return Err(Error::Usage(
            "only `run` and `list` can be sharded; bound this command with --budget or --sample"
                .into(),
        ));
    }
    bound_and_shard(audit, candidates).map(drop)
}

pub(crate) fn bound_and_shard(
    audit: &Audit<'_>,
    candidates: &mut [Candidate],
) -> Result<Option<Shard>, Error> {
    let settings = &audit.settings;
    sample::draw(candidates, settings.sample, settings.per_file, settings.seed);
    let keep = |choice| keep_shard(audit, candidates, choice);
    audit.request.shard.map(keep).transpose()
}
