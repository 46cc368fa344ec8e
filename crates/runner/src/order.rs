//! Puts tests into batches, the cheapest first.

use std::collections::BTreeMap;

use crate::process::Cost;
use crate::suite::{Batch, Binary};

/// What a test costs before it takes a step.
const STEPS_PER_TEST: u64 = 3000;
/// Tests of this tier and above get a launch each, so that the cheaper come first.
const OWN_LAUNCH: u32 = 3;

/// Steps repeat from run to run and times do not, so time counts only where it is out of all
/// proportion to the steps.
pub(crate) fn weight(cost: Cost) -> u64 {
    STEPS_PER_TEST + if cost.seconds() > 0.5 { cost.steps.max(1 << 25) } else { cost.steps }
}

pub(crate) fn tier(weight: u64) -> u32 {
    (weight / 2048).ilog(8)
}

/// By tier, doctests last, then by binary and test.
#[derive(Default)]
pub(crate) struct Order(BTreeMap<(u32, bool, usize, Option<usize>), Batch>);

impl Order {
    /// Adds some tests of a binary, and gives the number of launches that they take; `None` if it
    /// has to be run whole.
    pub(crate) fn add(&mut self, index: usize, binary: &Binary, tests: &[usize]) -> Option<usize> {
        if !binary.traits.is_divisible || tests.is_empty() {
            let tier = tier(weight(binary.traits.cost)).max(u32::from(binary.is_doc()));
            self.0.insert((tier, binary.is_doc(), index, None), Batch::whole(index));
            return None;
        }
        let before = self.0.len();
        for &test in tests {
            let tier = tier(weight(binary.tests[test].cost));
            let key = (tier, false, index, (tier >= OWN_LAUNCH).then_some(test));
            let batch = self.0.entry(key).or_insert_with(|| Batch::only(index, Vec::new()));
            batch.tests.get_or_insert_default().push(test);
        }
        Some(self.0.len() - before)
    }

    pub(crate) fn batches(self) -> Vec<Batch> {
        self.0.into_values().collect()
    }
}
