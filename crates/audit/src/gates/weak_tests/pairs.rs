//! Guards deleted two at a time. A test that is green without either guard, and red without both,
//! trips both: had it not tripped one, deleting that one too could have made no difference.

use redden_model::{JudgedMutant, Mutant, SurvivalCause, Table, TestName};

use crate::wording::{place, some_of};

/// A guard, and the verdict on its deletion.
#[derive(Clone, Copy)]
pub(super) struct JudgedGuard<'a> {
    pub(super) condition: &'a str,
    pub(super) entry: &'a JudgedMutant,
}

impl JudgedGuard<'_> {
    pub(super) fn mutant(&self) -> &Mutant {
        &self.entry.mutant
    }

    pub(super) fn leaves_green(&self, test: &TestName) -> bool {
        self.entry.judgement.verdict.kills().iter().all(|kill| kill.test != *test)
    }

    /// Whether it survives in a macro's argument, where no test is known to reach it and any may.
    pub(super) fn has_unmeasured_reach(&self) -> bool {
        self.entry.survival_cause() == Some(SurvivalCause::Reached)
            && self.entry.judgement.reached_by.is_empty()
    }

    pub(super) fn words(&self) -> String {
        format!(
            "`{}` ({})",
            Vec::from_iter(self.condition.split_whitespace()).join(" "),
            place(self.mutant())
        )
    }
}

pub(super) type Pair<'a> = (JudgedGuard<'a>, JudgedGuard<'a>);

/// Two guards, and the tests that are red only without both. There is at least one.
pub(super) struct Masking<'a> {
    pub(super) first: JudgedGuard<'a>,
    pub(super) second: JudgedGuard<'a>,
    pub(super) tests: Vec<&'a TestName>,
}

/// `both_deleted` holds a verdict for each pair.
pub(super) fn masking<'a>(
    pairs: &[Pair<'a>],
    both_deleted: &'a [JudgedMutant],
) -> Vec<Masking<'a>> {
    let mut masking = Vec::new();
    for (&(first, second), both) in pairs.iter().zip(both_deleted) {
        let red = both.judgement.verdict.kills().iter().map(|kill| &kill.test);
        let tests =
            Vec::from_iter(red.filter(|it| first.leaves_green(it) && second.leaves_green(it)));
        if !tests.is_empty() {
            masking.push(Masking { first, second, tests });
        }
    }
    masking
}

pub(super) fn table_of(masking: &[Masking<'_>]) -> Option<Table> {
    let row = |it: &Masking<'_>| [it.first.words(), it.second.words(), some_of(&it.tests, ", ")];
    let columns = ["guard", "guard", "red only without both"];
    Table::of("Guards that mask each other", columns, masking.iter().map(row))
}
