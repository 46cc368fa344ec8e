//! Puts the tests that a plan has chosen into batches, where each binary is a file of tests, and
//! loading one has a cost of its own. It leaves none out.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::test_list::{Batch, BinaryId, Chosen, SiteId, TestId, TestList};

/// Tests that take longer come after all the others.
const SLOW_SECONDS: f64 = 0.5;

/// How much each file of tests is about each file of code. Files of code go by number.
#[derive(Default)]
pub(crate) struct Focus {
    /// The file of code that holds each site.
    pub(crate) files: HashMap<SiteId, usize>,
    /// By file of tests and file of code, how many functions it enters.
    entered: HashMap<(BinaryId, usize), usize>,
    entered_in_all: HashMap<BinaryId, usize>,
}

impl Focus {
    /// Counts one function of this file of code that the file of tests enters.
    pub(crate) fn count(&mut self, binary: BinaryId, file: usize) {
        *self.entered.entry((binary, file)).or_default() += 1;
        *self.entered_in_all.entry(binary).or_default() += 1;
    }

    /// In thousandths of the functions that the file of tests enters.
    fn share(&self, binary: BinaryId, site: SiteId) -> usize {
        let here = self.files.get(&site).and_then(|&file| self.entered.get(&(binary, file)));
        1000 * here.unwrap_or(&0) / (self.entered_in_all.get(&binary).unwrap_or(&0) + 1)
    }

    /// A file that reaches the site only by being loaded has no chosen test.
    pub(super) fn batches(&self, tests: &TestList, site: SiteId, chosen: &Chosen) -> Vec<Batch> {
        // The file that is most about this code is the likeliest to hold a killer.
        let mut reaching = Vec::from_iter(chosen.clone());
        reaching.sort_by_key(|(id, _)| Reverse(self.share(*id, site)));
        let [mut quick, mut loading, mut slow] = [const { Vec::new() }; 3];
        for (id, own) in reaching {
            let binary = &tests[id];
            let is_slow = |&test: &TestId| binary[test].cost.seconds() > SLOW_SECONDS;
            let has_slow = binary.test_ids().iter().any(is_slow);
            let must_run_whole = own.is_empty() || !binary.is_divisible;
            // Otherwise a survivor would run most of the file's tests twice.
            let is_nearly_whole = 2 * own.len() > binary.tests.len();
            if must_run_whole && has_slow {
                slow.push(Batch::whole(id));
            } else if own.is_empty() {
                loading.push(Batch::whole(id));
            } else if must_run_whole || is_nearly_whole && !has_slow {
                quick.push(Batch::whole(id));
            } else {
                let (later, first): (Vec<_>, Vec<_>) = own.into_iter().partition(is_slow);
                quick.extend((!first.is_empty()).then(|| Batch::only(id, first)));
                slow.extend((!later.is_empty()).then(|| Batch::only(id, later)));
            }
        }
        [quick, loading, slow].concat()
    }
}
