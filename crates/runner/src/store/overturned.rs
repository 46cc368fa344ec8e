//! The mutants whose woven verdict a recheck has overturned. They go to the plain engine for as
//! long as the cache is kept.

use camino::Utf8Path;
use redden_model::Mutant;

use super::journal::{self, Journal};
use crate::error::Result;

pub(crate) struct Overturned(Journal<()>);

impl Overturned {
    /// One list serves all commands and options, since the same fault would touch them all.
    pub(crate) fn open(cache_folder: &Utf8Path) -> Result<Self> {
        Ok(Self(Journal::open(&cache_folder.join("overturned"), "mutants", false)?))
    }

    pub(crate) fn holds(&self, mutant: &Mutant) -> bool {
        !self.0.is_empty() && self.0.get(&journal::key(mutant)).is_some()
    }

    pub(crate) fn add(&self, mutant: &Mutant) -> Result<()> {
        Ok(self.0.put(&journal::key(mutant), &())?)
    }
}
