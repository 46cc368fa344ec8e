//! What has been learnt about which tests can be believed.

use std::collections::{BTreeMap, BTreeSet};

use redden_model::{Finding, Kill, Severity, TestName};
use tracing::debug;

use super::test_list::{Batch, Binary, TestList};
use super::test_runner::Threads;

#[derive(Debug, Clone, Default)]
pub(crate) struct TestHealth {
    /// Red and green with no mutant at all, and one such red of each.
    flaky: BTreeMap<TestName, Kill>,
    /// They write to the copy, or are red only beside others, so they run with nothing else.
    exclusive: BTreeSet<TestName>,
    /// Red once and then not again, and not yet tried for flakiness.
    suspects: BTreeSet<TestName>,
    /// The binaries that can be red with no mutant when their tests run side by side.
    unsteady_with_threads: BTreeSet<TestName>,
}

impl TestHealth {
    pub(crate) fn is_flaky(&self, test: &TestName) -> bool {
        self.flaky.contains_key(test)
    }

    pub(crate) fn is_exclusive(&self, test: &TestName) -> bool {
        self.exclusive.contains(test)
    }

    /// Whether the batch runs with nothing else. A joined run always does: it has the user's whole
    /// machine, and keeps apart only its own tests that share a port or a database.
    pub(crate) fn runs_alone(&self, tests: &TestList, batch: &Batch) -> bool {
        tests[batch.binary].is_joined() || tests.names(batch).any(|test| self.is_exclusive(test))
    }

    /// The first flaky test that the batch runs.
    pub(crate) fn flaky_in<'a>(&self, tests: &'a TestList, batch: &Batch) -> Option<&'a TestName> {
        if tests[batch.binary].is_joined() {
            let all = tests.0.iter().flat_map(|binary| &binary.tests);
            return all.map(|case| &case.name).find(|test| self.is_flaky(test));
        }
        let binary = &tests[batch.binary];
        let own = tests.test_ids(batch).into_iter();
        own.map(|test| &binary[test].name).find(|test| self.is_flaky(test))
    }

    /// The threads with which the binary has the last word.
    pub(crate) fn threads_of(&self, binary: &Binary) -> Threads {
        let is_steady = !self.unsteady_with_threads.contains(&binary.name);
        if binary.has_threads && is_steady { Threads::Usual } else { Threads::One }
    }

    /// The threads for a run of all binaries in order.
    pub(crate) fn threads_of_all(&self) -> Threads {
        if self.unsteady_with_threads.is_empty() { Threads::Usual } else { Threads::One }
    }

    pub(crate) fn mark_unsteady_with_threads(&mut self, binary: &Binary) {
        self.unsteady_with_threads.insert(binary.name.clone());
    }

    pub(crate) fn mark_flaky(&mut self, red: Kill) {
        debug!(test = ?red.test.as_str(), reason = ?red.message, "flaky: red with no mutant");
        self.flaky.entry(red.test.clone()).or_insert(red);
    }

    pub(crate) fn mark_exclusive(&mut self, test: TestName, reason: &str) {
        debug!(test = ?test.as_str(), reason, "from now on it runs with nothing else");
        self.exclusive.insert(test);
    }

    pub(crate) fn add_suspects(&mut self, tests: impl IntoIterator<Item = TestName>) {
        self.suspects.extend(tests);
    }

    pub(crate) fn take_suspects(&mut self) -> BTreeSet<TestName> {
        std::mem::take(&mut self.suspects)
    }

    pub(crate) fn findings(&self) -> Vec<Finding> {
        let finding = |Kill { test, message, location, .. }: &Kill| Finding {
            severity: Severity::Major,
            rule: "test-flaky".into(),
            reference: test.to_string(),
            location: location.clone(),
            message: format!("`{test}` is now red and now green with no mutant applied: {message}"),
            impact: "Its reds prove nothing, so a mutant that only it could kill is inconclusive."
                .into(),
            remedy: "Make it repeat: fix its seed, and take the clock and shared state out of it."
                .into(),
        };
        self.flaky.values().map(finding).collect()
    }
}
