//! Keeps the names of Rust tests apart across the builds of one job, as each build does within itself.

use std::collections::{BTreeSet, HashMap};

use redden_model::{Test, TestName, Verdict};

use crate::Outcome;

/// Where two targets have a test of one name, prefixes each with its target.
pub(super) fn tell_apart(outcomes: &mut [Outcome]) {
    let mut targets = HashMap::<String, BTreeSet<_>>::new();
    for test in outcomes.iter().flat_map(|outcome| &outcome.tests) {
        targets.entry(own_name(test).into()).or_default().insert(test.target.clone());
    }
    for outcome in outcomes {
        let mut new_names = HashMap::<TestName, TestName>::new();
        for test in &outcome.tests {
            if targets.get(test.name.as_str()).is_some_and(|targets| targets.len() > 1) {
                let prefixed = format!("{}::{}", test.target, test.name);
                new_names.insert(test.name.clone(), prefixed.as_str().into());
            }
        }
        rename(outcome, &new_names);
    }
}

fn own_name(test: &Test) -> &str {
    let name = test.name.as_str();
    name.strip_prefix(&format!("{}::", test.target)).unwrap_or(name)
}

fn rename(outcome: &mut Outcome, new_names: &HashMap<TestName, TestName>) {
    let mut names = Vec::from_iter(outcome.tests.iter_mut().map(|test| &mut test.name));
    for judgement in &mut outcome.judgements {
        names.extend(&mut judgement.reached_by);
        if let Verdict::KilledByTest { killed_by, .. } = &mut judgement.verdict {
            names.extend(killed_by.iter_mut().map(|kill| &mut kill.test));
        }
    }
    for name in names {
        if let Some(new) = new_names.get(name) {
            name.clone_from(new);
        }
    }
}

#[cfg(test)]
mod tests {
    use redden_model::TestKind;

    use super::*;
    use crate::judge::fake::kill;

    /// Each test is a target and a name, and the first has killed a mutant.
    fn outcome(tests: &[(&str, &str)]) -> Outcome {
        let test = |&(target, name): &(&str, &str)| Test {
            target: target.into(),
            name: name.into(),
            kind: TestKind::Function,
        };
        Outcome {
            tests: tests.iter().map(test).collect(),
            judgements: vec![Verdict::killed(vec![kill(tests[0].1)]).unwrap().into()],
            ..Outcome::default()
        }
    }

    #[test]
    fn only_a_name_that_two_targets_have_is_prefixed() {
        let one = outcome(&[("a.rs", "works"), ("a.rs", "shared")]);
        let other = outcome(&[("b.rs", "b.rs::works"), ("a.rs", "shared")]);
        let mut both = [one, other];
        tell_apart(&mut both);
        let [one, other] = both;
        let names = one.tests.iter().chain(&other.tests).map(|test| test.name.as_str());
        assert_eq!(Vec::from_iter(names), ["a.rs::works", "shared", "b.rs::works", "shared"]);
        assert_eq!(one.judgements[0].verdict.kills()[0].test.as_str(), "a.rs::works");
    }
}
