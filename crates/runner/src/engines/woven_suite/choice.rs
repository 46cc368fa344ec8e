//! Which tests to run for a site, and in what order: a function of the baseline alone.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::Utf8Path;

use super::baseline::Measured;
use crate::judge::{Batch, BinaryId, Choice, SiteId};
use crate::store::ScriptFunction;

/// Tests that take longer come after all the others.
const SLOW_SECONDS: f64 = 0.5;

pub(super) struct Chooser<'a> {
    measured: &'a Measured,
    /// By file of tests and file of code, how many functions it enters.
    entered: HashMap<(BinaryId, &'a Utf8Path), usize>,
    entered_in_all: HashMap<BinaryId, usize>,
}

impl<'a> Chooser<'a> {
    pub(super) fn new(measured: &'a Measured, functions: &[ScriptFunction<'a>]) -> Self {
        let (mut entered, mut entered_in_all) = (HashMap::new(), HashMap::new());
        for function in functions {
            for (binary, _) in measured.reach.get(&function.entry).into_iter().flatten() {
                *entered.entry((*binary, function.file)).or_default() += 1;
                *entered_in_all.entry(*binary).or_default() += 1;
            }
        }
        Self { measured, entered, entered_in_all }
    }

    /// `entry` is that of the function that holds the mutant, if the site is outside it.
    pub(super) fn choose(&self, file: &Utf8Path, site: SiteId, entry: Option<SiteId>) -> Choice {
        let Measured { tests, reach, import_sites, .. } = self.measured;
        let mut reaching = BTreeMap::<BinaryId, BTreeSet<_>>::new();
        if import_sites.contains(&site) {
            reaching.extend(tests.binaries().map(|(id, _)| (id, BTreeSet::new())));
        }
        for (binary, own) in [site].iter().chain(&entry).filter_map(|it| reach.get(it)).flatten() {
            reaching.entry(*binary).or_default().extend(own);
        }
        // The file that is most about this code is the likeliest to hold a killer.
        let mut reaching = Vec::from_iter(reaching);
        reaching.sort_by_key(|(id, _)| {
            let here = self.entered.get(&(*id, file)).copied().unwrap_or(0);
            Reverse(1000 * here / self.entered_in_all.get(id).map_or(1, |all| all + 1))
        });
        let [mut quick, mut loading, mut slow, mut last] = [const { Vec::new() }; 4];
        let mut reached_by = Vec::new();
        for (id, own) in reaching {
            let (binary, own) = (&tests[id], Vec::from_iter(own));
            let is_slow = |&test: &_| binary[test].cost.seconds() > SLOW_SECONDS;
            if own.is_empty() || !binary.is_divisible {
                let has_slow = binary.test_ids().iter().any(is_slow);
                let place = if has_slow {
                    &mut slow
                } else if own.is_empty() {
                    &mut loading
                } else {
                    &mut quick
                };
                place.push(Batch::whole(id));
            } else if 2 * own.len() > binary.tests.len() && !binary.test_ids().iter().any(is_slow) {
                // A survivor would run most of them twice.
                quick.push(Batch::whole(id));
            } else {
                let (later, first): (Vec<_>, Vec<_>) = own.iter().copied().partition(is_slow);
                quick.extend((!first.is_empty()).then(|| Batch::only(id, first)));
                slow.extend((!later.is_empty()).then(|| Batch::only(id, later)));
                // Another test may see what these leave in a cache or a fixture.
                last.push(Batch::whole(id));
            }
            reached_by.extend((!own.is_empty()).then(|| Batch::only(id, own)));
        }
        let first = [quick, loading, slow].concat();
        Choice { reaching: first.len(), batches: [first, last].concat(), reached_by }
    }
}
