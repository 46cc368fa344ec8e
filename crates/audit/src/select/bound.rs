//! Leaves out the candidates that a sample or a shard does not cover.

use redden_model::Shard;
use redden_mutators::Candidate;

use super::sample;
use super::shard::keep_shard;
use crate::{Audit, Error};

impl Audit<'_> {
    /// Marks the candidates that a sample leaves out. A gate needs all its verdicts in one place,
    /// so a shard is refused.
    pub(crate) fn bound(&self, candidates: &mut [Candidate]) -> Result<(), Error> {
        if self.request.shard.is_some() {
            return Err(Error::Usage(
            "only `run` and `list` can be sharded; bound this command with --budget or --sample"
                .into(),
        ));
        }
        self.bound_and_shard(candidates).map(drop)
    }

    pub(crate) fn bound_and_shard(
        &self,
        candidates: &mut [Candidate],
    ) -> Result<Option<Shard>, Error> {
        let settings = &self.settings;
        sample::draw(candidates, settings.sample, settings.per_file, settings.seed);
        self.request.shard.map(|choice| keep_shard(self, candidates, choice)).transpose()
    }
}
