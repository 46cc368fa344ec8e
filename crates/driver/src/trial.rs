//! Runs cases as tests may be run, to show what no read betrays: that a result rests on an address,
//! on the order of a hash map, on its thread, or on what another case has left behind.

use std::collections::BTreeMap;
use std::thread::Builder;

use redden_runtime::driven;

use crate::executor::Executor;
use crate::process::Answers;
use crate::{Message, Outcome, Term, Trial, watch};

/// A test's thread is named after the test, or is the main one.
const THREAD_NAMES: [Option<&str>; 5] =
    [Some("a_test"), Some("main"), None, Some("t"), Some("a_module::a_test_with_a_longer_name_2")];

impl Trial {
    pub(crate) fn has_backtraces(&self) -> bool {
        self.round % 8 == 7
    }

    /// Its name and its id differ from round to round.
    pub(crate) fn thread(&self) -> Builder {
        for _ in 0..self.round {
            let _ = std::thread::spawn(|| {}).join();
        }
        match THREAD_NAMES[self.round % THREAD_NAMES.len()] {
            Some(name) => Builder::new().name(name.into()),
            None => Builder::new(),
        }
    }

    pub(crate) fn run(&self, cases: &[Term], executor: &mut Executor<'_>, answers: &mut Answers) {
        let mut last_outcomes = BTreeMap::<usize, Outcome>::new();
        for (turn, &index) in self.order.iter().enumerate() {
            let statics_before = (turn == 0).then(|| self.statics());
            let outcome = executor.run(&cases[index], self.switch, Executor::HANG_LIMIT).outcome;
            if statics_before.is_some_and(|before| before != self.statics()) {
                answers.send(&Message::ChangedStatic);
            }
            if last_outcomes.get(&index) != Some(&outcome) {
                answers.send(&Message::Replayed { index, outcome: outcome.clone() });
                last_outcomes.insert(index, outcome);
            }
        }
    }

    /// With the driver's and the runtime's own statics always in the same state.
    fn statics(&self) -> Vec<u8> {
        // SAFETY: no woven code is running.
        unsafe { driven::begin(self.switch, Executor::HANG_LIMIT) };
        watch::statics()
    }
}
