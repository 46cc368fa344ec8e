//! The mutants whose woven verdict a recheck has replaced, for as long as the cache is kept.

use camino::Utf8Path;
use redden_model::{Mutant, TestName};

use super::journal::{self, Journal};
use crate::error::Result;

pub(crate) struct Overturned {
    /// The woven engine was wrong about these, so they go to the plain engine.
    faults: Journal<()>,
    /// Woven survivors that a test has killed by chance. Each recheck tries that test again.
    lucky_killers: Journal<Option<TestName>>,
}

impl Overturned {
    /// One list serves all commands and options, since the same fault would touch them all.
    pub(crate) fn open(cache_folder: &Utf8Path) -> Result<Self> {
        let folder = cache_folder.join("overturned");
        Ok(Self {
            faults: Journal::open(&folder, "mutants", false)?,
            lucky_killers: Journal::open(&folder, "by-chance", false)?,
        })
    }

    /// Whether the woven engine has been wrong about any mutant.
    pub(crate) fn holds_any(&self) -> bool {
        !self.faults.is_empty()
    }

    pub(crate) fn holds(&self, mutant: &Mutant) -> bool {
        self.holds_any() && self.faults.get(&journal::key(mutant)).is_some()
    }

    pub(crate) fn add(&self, mutant: &Mutant) -> Result<()> {
        Ok(self.faults.put(&journal::key(mutant), &())?)
    }

    pub(crate) fn lucky_killer(&self, mutant: &Mutant) -> Option<&TestName> {
        if self.lucky_killers.is_empty() {
            return None;
        }
        self.lucky_killers.get(&journal::key(mutant))?.as_ref()
    }

    pub(crate) fn set_lucky_killer(&self, mutant: &Mutant, test: Option<TestName>) -> Result<()> {
        if self.lucky_killer(mutant) != test.as_ref() {
            self.lucky_killers.put(&journal::key(mutant), &test)?;
        }
        Ok(())
    }
}
