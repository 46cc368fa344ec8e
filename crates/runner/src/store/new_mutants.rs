//! Counts, from run to run, the mutants that have come since the last recheck. A small edit then
//! does not have to pay for one.

use redden_model::Mutant;

use super::Reuse;
use super::journal::{self, Journal};
use crate::error::Result;

/// So many new mutants are worth a recheck.
const ENOUGH: usize = 100;
/// The keys of the counts, among those of the mutants and of the code that jobs have had.
const RECHECKS: &str = "rechecks";
const NEW: &str = "new";
/// It is 1 from when a recheck falls due until one has been made.
const OWED: &str = "owed";

/// A mutant's record is the number of rechecks that there had been when it came.
pub(crate) struct NewMutants(Journal<usize>);

impl NewMutants {
    /// Other options, another toolchain and `--fresh` each begin a count of their own.
    pub(crate) fn open(reuse: Reuse<'_>) -> Result<Self> {
        let folder = reuse.cache_folder.join("new-mutants").join(reuse.inputs.digest_of_kind());
        Ok(Self(Journal::open(&folder, &reuse.inputs.digest_of_setup(), reuse.options.fresh)?))
    }

    fn count(&self, key: &str) -> usize {
        self.0.get(key).copied().unwrap_or(0)
    }

    /// Whether it has come since the last recheck, in this job or in an earlier one.
    pub(crate) fn holds(&self, mutant: &Mutant) -> bool {
        self.0.get(&journal::key(mutant)).is_none_or(|&came| came == self.count(RECHECKS))
    }

    /// Takes in a job's mutants and the digest of its `code`, and says whether a recheck is due. Only
    /// mutants that an edit has brought may wait. They are of no edit if the job has no known mutant,
    /// or if an earlier job had the same code and has filtered them out.
    pub(crate) fn add<'m>(
        &self,
        mutants: impl Iterator<Item = &'m Mutant>,
        code: &str,
    ) -> Result<bool> {
        let rechecks = self.count(RECHECKS);
        let mut unknown = 0;
        let mut is_any_known = false;
        for key in mutants.map(journal::key) {
            if self.0.get(&key).is_some() {
                is_any_known = true;
            } else {
                self.0.put(&key, &rechecks)?;
                unknown += 1;
            }
        }
        let new = self.count(NEW) + unknown;
        let are_of_no_edit = unknown > 0 && (!is_any_known || self.0.get(code).is_some());
        let is_due = self.count(OWED) == 1 || rechecks == 0 || are_of_no_edit || new >= ENOUGH;
        self.0.put(code, &rechecks)?;
        self.0.put(NEW, &new)?;
        self.0.put(OWED, &usize::from(is_due))?;
        Ok(is_due)
    }

    /// Call it when a recheck has tried survivors, and has come to its end.
    pub(crate) fn start_again(&self) -> Result<()> {
        self.0.put(RECHECKS, &(self.count(RECHECKS) + 1))?;
        self.0.put(OWED, &0)?;
        Ok(self.0.put(NEW, &0)?)
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use camino::Utf8Path;

    use super::*;
    use crate::judge::fake::mutant;

    fn mutants(numbers: Range<usize>) -> Vec<Mutant> {
        numbers.map(|number| Mutant { original: number.to_string(), ..mutant("") }).collect()
    }

    #[test]
    fn a_recheck_is_due_once_the_edits_of_several_runs_have_brought_enough() {
        let folder = tempfile::tempdir().unwrap();
        let folder = Utf8Path::from_path(folder.path()).unwrap();
        let open = || NewMutants(Journal::open(folder, "a", false).unwrap());
        let run_on = |code: &str, numbers, comes_to_its_end: bool| {
            let new = open();
            let is_due = new.add(mutants(numbers).iter(), code).unwrap();
            if is_due && comes_to_its_end {
                new.start_again().unwrap();
            }
            is_due
        };
        let run = |numbers: Range<usize>, ends| run_on(&format!("{numbers:?}"), numbers, ends);
        assert!(run(0..10, false), "the first");
        assert!(run(0..10, true), "the first was cut short");
        assert!(!run(0..70, true));
        assert_eq!(
            mutants(9..11).iter().map(|it| open().holds(it)).collect::<Vec<_>>(),
            [false, true]
        );
        assert!(!run(5..109, true), "99 are new");
        assert!(run(0..110, true));
        assert!(!run(0..111, true));
        assert!(run(200..201, true), "other code");

        assert!(!run_on("edited", 0..1, true));
        assert!(run_on("edited", 0..115, false), "the last run was filtered");
        assert!(run_on("edited again", 0..115, true), "the last run rechecked no survivor");
        assert!(!run_on("edited again", 0..115, true));
    }
}
