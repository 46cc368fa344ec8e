//! Tries a group's edits in one plain build, and halves it while the tests contradict it.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use redden_model::{Mutant, TestName};
use tracing::debug;

use super::claim::{Claim, Group, Kind};
use crate::engines::ReferenceEngine;
use crate::error::Result;
use crate::judge::{self, Said, TestHealth};
use crate::progress::Progress;

pub(super) struct SharedBuilds<'s, Reference> {
    pub(super) plain: &'s Reference,
    pub(super) health: &'s TestHealth,
    pub(super) progress: &'s Progress<'s>,
    /// Even on the halves of a group.
    pub(super) runs_all_tests: bool,
    /// Asked once, when a build of survivors is red.
    pub(super) is_green_unmutated: &'s OnceLock<bool>,
}

/// What shared builds have shown of a group.
#[derive(Default)]
pub(super) struct Checked<'a> {
    pub(super) standing: Vec<Claim<'a>>,
    /// Those that the tests contradict even in a build of their own.
    pub(super) doubted: Vec<Claim<'a>>,
}

impl<Reference: ReferenceEngine> SharedBuilds<'_, Reference> {
    /// `red` has the tests that were red with a larger group of survivors, if only those were.
    /// Then no other need run again.
    pub(super) fn bisect<'a>(
        &self,
        worker: &mut Reference::Worker,
        group: &[Claim<'a>],
        red: Option<&BTreeSet<TestName>>,
        checked: &mut Checked<'a>,
    ) -> Result<()> {
        let Some(first) = group.first() else { return Ok(()) };
        let is_hopeless =
            || first.kind == Kind::Survived && self.is_green_unmutated.get() == Some(&false);
        if self.progress.is_over_budget() || is_hopeless() {
            return Ok(());
        }
        let mutants = Vec::from_iter(group.iter().map(|claim| claim.mutant));
        let mut newly_red = None;
        let all_or_none = |all_hold| group.iter().cloned().partition(|_| all_hold);
        let (standing, contradicted): (Group<'a>, Group<'a>) = match first.kind {
            Kind::Killed => self.try_kills(worker, group, &mutants)?,
            Kind::Refused => all_or_none(self.plain.activate_together(worker, &mutants)?.is_none()),
            Kind::Survived => {
                let said = self.run_tests(worker, &mutants, red)?;
                let is_green = said == Said::Green;
                if let (Said::Red(tests), false) = (said, self.runs_all_tests) {
                    newly_red = Some(tests);
                }
                all_or_none(is_green)
            }
        };
        debug!(
            edits = group.len(),
            contradicted = contradicted.len(),
            "recheck with one plain build"
        );
        self.progress.advance();
        checked.standing.extend(standing);
        // Most often two harmless edits have failed together, which the halves will show.
        let can_wait = newly_red.is_some() && group.len() > 1;
        let red = newly_red.as_ref().or(red);
        if first.kind == Kind::Survived
            && !contradicted.is_empty()
            && !can_wait
            && self.is_green_unmutated.get().is_none()
        {
            let is_green = self.run_tests(worker, &[], red)? == Said::Green;
            self.is_green_unmutated.get_or_init(|| is_green);
        }
        if contradicted.len() == 1 && !is_hopeless() {
            checked.doubted.extend(contradicted);
            return Ok(());
        }
        let (one_half, other_half) = contradicted.split_at(contradicted.len() / 2);
        self.bisect(worker, one_half, red, checked)?;
        self.bisect(worker, other_half, red, checked)
    }

    /// Parts a group's kills into those that hold and the rest.
    fn try_kills<'a>(
        &self,
        worker: &mut Reference::Worker,
        group: &[Claim<'a>],
        mutants: &[&Mutant],
    ) -> Result<(Group<'a>, Group<'a>)> {
        let Some(mut runner) = self.plain.activate_together(worker, mutants)? else {
            return Ok((Vec::new(), group.to_vec()));
        };
        let killers = group.iter().filter_map(|claim| claim.killer.clone()).collect();
        let tests = &self.plain.baseline().tests;
        let policy = self.plain.policy();
        let red = judge::killers_that_hold(tests, &killers, self.health, policy, &mut *runner)?;
        // With one edit in place, any red is its doing, whichever test the command comes to first.
        let is_any_red_its_own =
            group.len() == 1 && red.iter().any(|test| !self.health.is_flaky(test));
        let holds = |claim: &Claim<'a>| {
            is_any_red_its_own || claim.killer.as_ref().is_some_and(|killer| red.contains(killer))
        };
        Ok(group.iter().cloned().partition(holds))
    }

    /// Runs the `picked` tests, or all, on a build with these edits.
    fn run_tests(
        &self,
        worker: &mut Reference::Worker,
        mutants: &[&Mutant],
        picked: Option<&BTreeSet<TestName>>,
    ) -> Result<Said> {
        let Some(mut runner) = self.plain.activate_together(worker, mutants)? else {
            return Ok(Said::NotGreen);
        };
        let tests = &self.plain.baseline().tests;
        let policy = self.plain.policy();
        let Some(picked) = picked else {
            return judge::run_all(tests, self.health, policy, &mut *runner);
        };
        let is_green = judge::are_green(tests, picked, self.health, policy, &mut *runner)?;
        Ok(if is_green { Said::Green } else { Said::NotGreen })
    }
}
