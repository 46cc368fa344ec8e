//! Puts tests into batches, the cheapest first.

use std::collections::BTreeMap;

use super::test_list::{Batch, Binary, BinaryId, Cost, TestId, TestList};

/// What a test costs before it takes a step.
const STEPS_PER_TEST: u64 = 3000;
/// Tests of this tier and above get a run each, so that the cheaper come first.
const OWN_RUN: u32 = 3;

/// Steps repeat from run to run and times do not, so time counts only where it is out of all
/// proportion to the steps.
fn weight(cost: Cost) -> u64 {
    STEPS_PER_TEST + if cost.seconds() > 0.5 { cost.steps.max(1 << 25) } else { cost.steps }
}

fn tier(weight: u64) -> u32 {
    (weight / 2048).ilog(8)
}

/// Whether it is cheap enough to be run on the chance of sparing the wait for a hang.
pub(super) fn is_quick(tests: &TestList, batch: &Batch) -> bool {
    let binary = &tests[batch.binary];
    let is_cheap = |cost| tier(weight(cost)) < OWN_RUN;
    match &batch.tests {
        Some(picked) => picked.iter().all(|&test| is_cheap(binary[test].cost)),
        None => is_cheap(binary.cost) && !binary.has_unlisted_tests,
    }
}

/// The runs of a plan.
pub(super) struct Batches {
    /// The runs of the tests that reach the mutant.
    pub(super) first: Vec<Batch>,
    /// The runs in which other tests may notice what those have left.
    pub(super) last: Vec<Batch>,
}

/// By tier, doctests last, then by binary and test.
#[derive(Default)]
pub(super) struct Order(BTreeMap<(u32, bool, BinaryId, Option<TestId>), Batch>);

impl Order {
    /// Adds some tests of a binary, and gives the number of runs that they take; `None` if it
    /// has to be run whole.
    pub(super) fn add(&mut self, id: BinaryId, binary: &Binary, tests: &[TestId]) -> Option<usize> {
        if !binary.is_divisible || tests.is_empty() {
            let tier = tier(weight(binary.cost)).max(u32::from(binary.is_doc));
            self.0.insert((tier, binary.is_doc, id, None), Batch::whole(id));
            return None;
        }
        let before = self.0.len();
        for &test in tests {
            let tier = tier(weight(binary[test].cost));
            let key = (tier, false, id, (tier >= OWN_RUN).then_some(test));
            let batch = self.0.entry(key).or_insert_with(|| Batch::only(id, Vec::new()));
            batch.tests.get_or_insert_default().push(test);
        }
        Some(self.0.len() - before)
    }

    pub(super) fn batches(self) -> Vec<Batch> {
        self.0.into_values().collect()
    }
}
