//! Tries a group's edits in one plain build, and halves it while the tests contradict it.

use std::sync::OnceLock;

use redden_model::Mutant;
use tracing::debug;

use super::groups::{Claim, Group, Kind};
use crate::engines::{Engine, Plain, PlainWorker};
use crate::error::Result;
use crate::judge::{self, TestHealth};
use crate::progress::Progress;

pub(super) struct SharedBuilds<'s, 'p> {
    pub(super) plain: &'s Plain<'p>,
    pub(super) health: &'s TestHealth,
    pub(super) progress: &'s Progress<'s>,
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

impl<'p> SharedBuilds<'_, 'p> {
    pub(super) fn bisect<'a>(
        &self,
        worker: &mut PlainWorker<'p>,
        group: &[Claim<'a>],
        checked: &mut Checked<'a>,
    ) -> Result<()> {
        let Some(first) = group.first() else { return Ok(()) };
        let is_hopeless =
            || first.kind == Kind::Survived && self.is_green_unmutated.get() == Some(&false);
        if self.progress.is_over_budget() || is_hopeless() {
            return Ok(());
        }
        let (standing, contradicted) = self.try_group(worker, group)?;
        debug!(
            edits = group.len(),
            contradicted = contradicted.len(),
            "recheck with one plain build"
        );
        self.progress.activity.advance();
        checked.standing.extend(standing);
        if first.kind == Kind::Survived
            && !contradicted.is_empty()
            && self.is_green_unmutated.get().is_none()
        {
            let is_green = self.is_green(worker, &[])?;
            self.is_green_unmutated.get_or_init(|| is_green);
        }
        if contradicted.len() == 1 && !is_hopeless() {
            checked.doubted.extend(contradicted);
            return Ok(());
        }
        let (one_half, other_half) = contradicted.split_at(contradicted.len() / 2);
        self.bisect(worker, one_half, checked)?;
        self.bisect(worker, other_half, checked)
    }

    /// Parts a group's claims into those that hold and the rest.
    fn try_group<'a>(
        &self,
        worker: &mut PlainWorker<'p>,
        group: &[Claim<'a>],
    ) -> Result<(Group<'a>, Group<'a>)> {
        let mutants = Vec::from_iter(group.iter().map(|claim| claim.mutant));
        let all_hold = match group[0].kind {
            Kind::Survived => self.is_green(worker, &mutants)?,
            Kind::Refused => self.plain.activate_together(worker, &mutants)?.is_none(),
            Kind::Killed
                if let Some(mut runner) = self.plain.activate_together(worker, &mutants)? =>
            {
                let killers = group.iter().filter_map(|claim| claim.killer.clone()).collect();
                let (tests, policy) = (&self.plain.baseline().tests, self.plain.policy());
                let red = judge::red_among(tests, &killers, self.health, policy, &mut *runner)?;
                let holds =
                    |claim: &Claim<'a>| claim.killer.as_ref().is_some_and(|it| red.contains(it));
                return Ok(group.iter().cloned().partition(holds));
            }
            Kind::Killed => false,
        };
        Ok(group.iter().cloned().partition(|_| all_hold))
    }

    fn is_green(&self, worker: &mut PlainWorker<'p>, mutants: &[&Mutant]) -> Result<bool> {
        let Some(mut runner) = self.plain.activate_together(worker, mutants)? else {
            return Ok(false);
        };
        judge::is_all_green(
            &self.plain.baseline().tests,
            self.health,
            self.plain.policy(),
            &mut *runner,
        )
    }
}
