//! What has been learnt about which reds can be believed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use redden_model::{Finding, Kill, Severity, TestName};

use crate::context::locked;

#[derive(Default)]
pub(crate) struct Trust(Mutex<State>);

#[derive(Default)]
struct State {
    /// Red and green with no mutant at all, and one such red of each.
    flaky: BTreeMap<TestName, Kill>,
    /// They write to the copy, or are red only beside others, so they run with nothing else.
    solitary: BTreeSet<TestName>,
    /// Red once with a mutant, and then not again.
    suspects: BTreeSet<TestName>,
}

impl Trust {
    pub(crate) fn is_flaky(&self, test: &TestName) -> bool {
        locked(&self.0).flaky.contains_key(test)
    }

    pub(crate) fn any_solitary<'a>(&self, mut tests: impl Iterator<Item = &'a TestName>) -> bool {
        let solitary = &locked(&self.0).solitary;
        !solitary.is_empty() && tests.any(|test| solitary.contains(test))
    }

    pub(crate) fn call_flaky(&self, red: Kill) {
        locked(&self.0).flaky.entry(red.test.clone()).or_insert(red);
    }

    /// False if it already was.
    pub(crate) fn call_solitary(&self, test: TestName) -> bool {
        locked(&self.0).solitary.insert(test)
    }

    pub(crate) fn suspect(&self, test: TestName) {
        locked(&self.0).suspects.insert(test);
    }

    pub(crate) fn take_suspects(&self) -> BTreeSet<TestName> {
        std::mem::take(&mut locked(&self.0).suspects)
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
        locked(&self.0).flaky.values().map(finding).collect()
    }
}
