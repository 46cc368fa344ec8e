//! The mutants whose woven verdict a recheck has overturned. They go to the plain engine from then on.

use camino::Utf8Path;
use redden_model::Mutant;

use super::journal::{self, Journal};
use crate::error::Result;

pub(crate) struct Overturned(Journal<()>);

impl Overturned {
    /// `conditions` is a digest of the options and of redden's version.
    pub(crate) fn open(folder: &Utf8Path, conditions: &str, is_fresh: bool) -> Result<Self> {
        Ok(Self(Journal::open(folder, conditions, is_fresh)?))
    }

    pub(crate) fn holds(&self, mutant: &Mutant) -> bool {
        !self.0.is_empty() && self.0.get(&journal::key(mutant)).is_some()
    }

    pub(crate) fn add(&self, mutant: &Mutant) -> Result<()> {
        Ok(self.0.put(&journal::key(mutant), &())?)
    }
}
