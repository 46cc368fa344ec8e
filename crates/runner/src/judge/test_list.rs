//! A project's tests as the judge knows them: by number, name and cost.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use redden_model::TestName;
use serde::{Deserialize, Serialize};

/// A place in the [`TestList`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BinaryId(pub(crate) usize);

/// A place among the tests of one [`Binary`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TestId(pub(crate) usize);

/// A place in the code that records being run: a switch, or a function's entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SiteId(pub(crate) u32);

/// What the baseline measures in one run: a test alone, or with `None` a whole binary.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Unit {
    pub(crate) binary: BinaryId,
    pub(crate) test: Option<TestId>,
}

/// By binary, some of its tests. With none, only the binary as a whole is meant.
pub(super) type Chosen = BTreeMap<BinaryId, Vec<TestId>>;

/// The tests of one run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Batch {
    pub(crate) binary: BinaryId,
    /// Sorted; `None` for the whole binary.
    pub(crate) tests: Option<Vec<TestId>>,
}

impl Batch {
    pub(crate) fn whole(binary: BinaryId) -> Self {
        Self { binary, tests: None }
    }

    pub(crate) fn only(binary: BinaryId, tests: Vec<TestId>) -> Self {
        Self { binary, tests: Some(tests) }
    }

    /// One run for all these of the binary.
    pub(crate) fn union<'a>(binary: BinaryId, batches: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut all = BTreeSet::new();
        for batch in batches {
            let Some(tests) = &batch.tests else { return Self::whole(binary) };
            all.extend(tests);
        }
        Self::only(binary, all.into_iter().collect())
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cost {
    pub(crate) steps: u64,
    pub(crate) cpu: f64,
    pub(crate) asleep: f64,
    /// Resident bytes of the largest process.
    pub(crate) peak: u64,
    /// Bytes that it has put on a disk.
    pub(crate) written: u64,
}

impl Cost {
    /// The time that it takes on an idle core.
    pub(crate) fn seconds(self) -> f64 {
        self.cpu + self.asleep
    }
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), |sum, cost| Self {
            steps: sum.steps + cost.steps,
            cpu: sum.cpu + cost.cpu,
            asleep: sum.asleep + cost.asleep,
            peak: sum.peak.max(cost.peak),
            written: sum.written + cost.written,
        })
    }
}

/// One program that runs tests: a Rust test binary, a doctest, a suite's command, or one file of a woven suite.
#[derive(Debug, Clone)]
pub(crate) struct Binary {
    /// What a red is called when no test can be named.
    pub(crate) name: TestName,
    pub(crate) package: String,
    /// In the order in which it runs them.
    pub(crate) tests: Vec<Case>,
    /// Of a whole run.
    pub(crate) cost: Cost,
    /// What any run takes, beyond the cost of its tests.
    pub(crate) overhead: Cost,
    /// Its tests can be picked, and each is known to be green alone.
    pub(crate) is_divisible: bool,
    pub(crate) is_doc: bool,
    /// The user's own command runs its tests side by side, and our runs do so only when asked to.
    pub(crate) has_threads: bool,
    /// A red of it may name a test that is not in `tests`.
    pub(crate) has_unlisted_tests: bool,
    pub(crate) shared_state: SharedState,
    /// If it is not 0, this runs so many tests of all the other binaries together, as the user's own
    /// command does. It has none of its own, and serves for last runs.
    pub(crate) joined_tests: usize,
}

/// What a test of a binary may find that those before it have left.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SharedState {
    /// Its process holds none of the code under test, which its tests start as programs, and they
    /// leave no files. So only a test that reaches a mutant can notice it.
    RuledOut,
    /// There is no sign of any, or its engine runs the earlier tests by itself.
    Unseen,
    /// Its code shows some, and the user runs its tests side by side.
    Seen,
    /// As `Seen`, but its process holds none of the code under test, so that state is the tests' own.
    InTestsAlone,
    /// Whatever they leave counts: the user's own command runs them one after another, or the engine
    /// is the reference and takes no short cut.
    Assumed,
}

impl SharedState {
    pub(crate) fn is_likely(self) -> bool {
        matches!(self, Self::Seen | Self::InTestsAlone | Self::Assumed)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Case {
    pub(crate) name: TestName,
    /// Of a run alone.
    pub(crate) cost: Cost,
    /// It does something else in each run, as a test of random inputs does.
    pub(crate) varies: bool,
}

impl Case {
    pub(crate) fn new(name: TestName, cost: Cost) -> Self {
        Self { name, cost, varies: false }
    }
}

impl Binary {
    pub(crate) fn is_joined(&self) -> bool {
        self.joined_tests > 0
    }

    pub(crate) fn varies(&self, test: &TestName) -> bool {
        self.tests.iter().any(|case| case.varies && case.name == *test)
    }

    pub(crate) fn test_ids(&self) -> Vec<TestId> {
        (0..self.tests.len()).map(TestId).collect()
    }
}

impl Index<TestId> for Binary {
    type Output = Case;

    fn index(&self, test: TestId) -> &Case {
        &self.tests[test.0]
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct TestList(pub(crate) Vec<Binary>);

impl Index<BinaryId> for TestList {
    type Output = Binary;

    fn index(&self, binary: BinaryId) -> &Binary {
        &self.0[binary.0]
    }
}

impl TestList {
    pub(crate) fn binaries(&self) -> impl Iterator<Item = (BinaryId, &Binary)> {
        self.0.iter().enumerate().map(|(index, binary)| (BinaryId(index), binary))
    }

    /// The binary that runs the tests of all the others, if there is one.
    pub(crate) fn joined(&self) -> Option<BinaryId> {
        self.0.iter().rposition(Binary::is_joined).map(BinaryId)
    }

    /// The binaries that run each test once, as the user's own command does.
    pub(crate) fn in_the_user_s_order(&self) -> Vec<BinaryId> {
        self.joined().map_or_else(|| self.binaries().map(|(id, _)| id).collect(), |id| vec![id])
    }

    /// How many tests the batch runs.
    pub(crate) fn count(&self, batch: &Batch) -> usize {
        let binary = &self[batch.binary];
        batch.tests.as_ref().map_or(binary.tests.len() + binary.joined_tests, Vec::len)
    }

    pub(crate) fn test_ids(&self, batch: &Batch) -> Vec<TestId> {
        batch.tests.clone().unwrap_or_else(|| self[batch.binary].test_ids())
    }

    pub(crate) fn names(&self, batch: &Batch) -> impl Iterator<Item = &TestName> {
        let binary = &self[batch.binary];
        self.test_ids(batch).into_iter().map(move |test| &binary[test].name)
    }

    /// A batch for each of its tests, unless it is whole. Doctests stay together: each has a process
    /// of its own anyway, and they may share a build.
    pub(crate) fn one_by_one(&self, batch: Batch) -> Vec<Batch> {
        match &batch.tests {
            Some(tests) if !self[batch.binary].is_doc => {
                tests.iter().map(|&test| Batch::only(batch.binary, vec![test])).collect()
            }
            _ => vec![batch],
        }
    }

    /// What the batch costs with no mutant.
    pub(crate) fn cost(&self, batch: &Batch) -> Cost {
        let binary = &self[batch.binary];
        match &batch.tests {
            Some(tests) if binary.is_divisible => {
                tests.iter().map(|&test| binary[test].cost).chain([binary.overhead]).sum()
            }
            _ => binary.cost,
        }
    }
}
