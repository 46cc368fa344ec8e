//! Puts the tests that a plan has chosen into batches, the likeliest and cheapest killers first.
//! It leaves none out.

use std::collections::{BTreeMap, HashSet};

use super::test_list::{Batch, Chosen, Cost, TestList, Unit};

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

/// By tier, doctests last, then by binary and test.
pub(super) fn by_cost(tests: &TestList, chosen: &Chosen) -> Vec<Batch> {
    let mut batches = BTreeMap::new();
    for (&id, own) in chosen {
        let binary = &tests[id];
        if !binary.is_divisible || own.is_empty() {
            let tier = tier(weight(binary.cost)).max(u32::from(binary.is_doc));
            batches.insert((tier, binary.is_doc, id, None), Batch::whole(id));
            continue;
        }
        for &test in own {
            let tier = tier(weight(binary[test].cost));
            let key = (tier, false, id, (tier >= OWN_RUN).then_some(test));
            let batch = batches.entry(key).or_insert_with(|| Batch::only(id, Vec::new()));
            batch.tests.get_or_insert_default().push(test);
        }
    }
    batches.into_values().collect()
}

/// As [`by_cost`], but a test in which the mutant changes no value comes after all others. It can
/// notice only a dropped side effect, and so is seldom the killer.
pub(super) fn changed_first(
    tests: &TestList,
    chosen: Chosen,
    changed: &HashSet<Unit>,
) -> Vec<Batch> {
    let changed_binaries = HashSet::<_>::from_iter(changed.iter().map(|unit| unit.binary));
    let mut first = Chosen::new();
    let mut later = Chosen::new();
    for (binary, own) in chosen {
        if !tests[binary].is_divisible || own.is_empty() {
            let part = if changed_binaries.contains(&binary) { &mut first } else { &mut later };
            part.insert(binary, own);
            continue;
        }
        for test in own {
            let has_a_change = changed.contains(&Unit { binary, test: Some(test) });
            let part = if has_a_change { &mut first } else { &mut later };
            part.entry(binary).or_default().push(test);
        }
    }
    [by_cost(tests, &first), by_cost(tests, &later)].concat()
}
