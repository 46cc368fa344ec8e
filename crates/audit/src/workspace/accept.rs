//! Changes the accepted survivors, and brings the stored reports up to date with them.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use redden_model::Report;

use super::{Invocation, Workspace};
use crate::commands::accept;
use crate::store::accepted::LAPSED;
use crate::store::standing::{self, Origin};
use crate::{AcceptChoice, AcceptRequest, Accepted, Audit, Error};

impl Workspace {
    /// With no `request`, they are accepted since they compile to the original's code.
    pub fn accept(
        &self,
        invocation: Invocation<'_>,
        choice: &AcceptChoice,
        request: Option<AcceptRequest>,
    ) -> Result<Accepted, Error> {
        self.change_acceptances(invocation, |audit, reports| {
            accept::accept(audit, choice, reports, request)
        })
    }

    /// Accepts again, for their old reasons, the survivors whose acceptances have lapsed.
    pub fn renew_acceptances(&self, invocation: Invocation<'_>) -> Result<Accepted, Error> {
        self.change_acceptances(invocation, accept::renew)
    }

    /// Removes the acceptances of mutants that are gone, or were killed when last judged.
    pub fn prune_acceptances(&self, invocation: Invocation<'_>) -> Result<Accepted, Error> {
        self.change_acceptances(invocation, accept::prune)
    }

    /// `change` is given the last report and the standing results, of those that there are.
    fn change_acceptances(
        &self,
        invocation: Invocation<'_>,
        change: impl FnOnce(&Audit<'_>, &[&Report]) -> Result<Accepted, Error>,
    ) -> Result<Accepted, Error> {
        let audit = self.audit(invocation)?;
        redden_runner::catch_interrupts()?;
        let last = self.last_report.take_if_any(&self.output())?;
        let known = standing::read_for_today(&audit, &self.output())?;
        let standing = known.as_ref().map(|it| &it.report);
        let accepted = change(&audit, &Vec::from_iter(last.iter().chain(standing)))?;
        let Some(mut last) = last else { return Ok(accepted) };
        let results = self.begin()?;
        let nights =
            self.update_standing(&audit, &results, &accepted.report, Origin::Other, known)?;
        // A gate's findings would no longer follow from its verdicts.
        if last.gate.is_none() {
            amend(&mut last, &accepted);
            self.last_report.write(&results, &Rc::new(last), &nights, None)?;
        }
        Ok(accepted)
    }
}

fn amend(last: &mut Report, accepted: &Accepted) {
    let entries = accepted.report.mutants.iter();
    let acceptances =
        HashMap::<_, _>::from_iter(entries.map(|it| (it.mutant.id.as_str(), &it.accepted)));
    for entry in last.mutants.iter_mut().filter(|it| it.judgement.verdict.is_survivor()) {
        if let Some(&acceptance) = acceptances.get(entry.mutant.id.as_str()) {
            entry.accepted.clone_from(acceptance);
        }
    }
    if let Some(ratchet) = &mut last.ratchet {
        ratchet.still_new.retain(|id, _| !acceptances.contains_key(id.as_str()));
    }
    let removed = HashSet::<_>::from_iter(accepted.removed.keys().map(|it| it.as_str()));
    let is_settled = |id: &str| acceptances.contains_key(id) || removed.contains(id);
    last.findings.retain(|finding| finding.rule != LAPSED || !is_settled(&finding.reference));
}
