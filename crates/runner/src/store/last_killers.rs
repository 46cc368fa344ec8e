//! The test that last killed each mutant of a suite, whatever has changed since. It is only a hint.

use camino::Utf8Path;
use redden_model::{Mutant, TestName};

use super::journal::Journal;
use crate::error::Result;

pub(crate) struct LastKillers(Journal<TestName>);

impl LastKillers {
    pub(crate) fn open(cache_folder: &Utf8Path, is_fresh: bool) -> Result<Self> {
        Ok(Self(Journal::open(&cache_folder.join("last-killers"), "mutants", is_fresh)?))
    }

    pub(crate) fn get(&self, mutant: &Mutant) -> Option<&TestName> {
        self.0.get(mutant.id.as_str())
    }

    pub(crate) fn put(&self, mutant: &Mutant, test: &TestName) -> Result<()> {
        Ok(self.0.put(mutant.id.as_str(), test)?)
    }
}
