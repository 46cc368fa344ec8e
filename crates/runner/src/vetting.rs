//! A kill stands only if its test stays green with no mutant, under the same conditions.

use std::collections::BTreeSet;

use redden_model::TestName;

use crate::baseline::repeats;
use crate::error::Result;
use crate::seat::{Manner, Seat};
use crate::suite::{Batch, Binary};

/// The batches that hold these tests.
pub(crate) fn batches_of(binaries: &[Binary], tests: &BTreeSet<TestName>) -> Vec<Batch> {
    let batch = |(index, binary): (usize, &Binary)| {
        let held = (0..binary.tests.len()).filter(|&test| tests.contains(&binary.tests[test].name));
        let held: Vec<_> = held.collect();
        let is_named = |test: &TestName| test.as_str().starts_with(binary.target.as_str());
        match (held.is_empty(), binary.traits.is_divisible) {
            (false, true) => Some(Batch::only(index, held)),
            (false, false) => Some(Batch::whole(index)),
            // Doctests whose baseline was left to the other engine.
            (true, _) => (binary.tests.is_empty() && binary.is_doc() && tests.iter().any(is_named))
                .then(|| Batch::whole(index)),
        }
    };
    binaries.iter().enumerate().filter_map(batch).collect()
}

/// The tests that are red in any of several runs. All workers do this at once, so that tests
/// that fight over something meet themselves.
pub(crate) fn stress(seat: &mut Seat<'_>, batches: &[Batch]) -> Result<BTreeSet<TestName>> {
    let cost =
        |batch: &Batch| seat.binaries[batch.binary].cost_of(batch.tests.as_deref()).seconds();
    let rounds = repeats(0.2, batches.iter().map(cost).sum(), 1..=8);
    let mut red = BTreeSet::new();
    for batch in batches.iter().cycle().take(rounds * batches.len()) {
        let reds = seat.run(batch, Manner::default())?.seen.into_reds();
        red.extend(reds.into_iter().map(|red| red.kill.test));
    }
    Ok(red)
}

/// Runs each test many times with nothing else running, and calls it flaky if it is ever red.
pub(crate) fn examine(seat: &mut Seat<'_>, tests: &BTreeSet<TestName>) -> Result<()> {
    for batch in batches_of(seat.binaries, tests) {
        let parts = match batch.tests {
            Some(tests) => {
                tests.into_iter().map(|test| Batch::only(batch.binary, vec![test])).collect()
            }
            None => vec![batch],
        };
        for part in parts {
            let seconds = seat.binaries[part.binary].cost_of(part.tests.as_deref()).seconds();
            for _ in 0..repeats(1.0, seconds, 3..=60) {
                let reds = seat
                    .run(&part, Manner { is_solitary: true, ..Manner::default() })?
                    .seen
                    .into_reds();
                reds.into_iter().for_each(|red| seat.context.trust.call_flaky(red.kill));
            }
        }
    }
    Ok(())
}
