//! Has survivors judged again, and brings the stored reports up to date with their verdicts.

use std::collections::HashSet;
use std::rc::Rc;

use redden_model::{JudgedMutant, Report};

use super::{Invocation, Workspace};
use crate::commands::replay::amend;
use crate::commands::replay_all::replay_all;
use crate::store::standing::{self, Origin};
use crate::{Error, ReplayRequest, Replayed};

impl Workspace {
    pub fn replay(
        &self,
        invocation: Invocation<'_>,
        request: &ReplayRequest,
    ) -> Result<Replayed, Error> {
        let audit = self.audit(invocation)?;
        let results = self.begin()?;
        let last = if request.takes_survivors {
            Some(self.last_report.take(results.folder())?)
        } else {
            self.last_report.take_if_any(results.folder())?
        };
        let known = standing::read_for_today(&audit, results.folder())?;
        let standing = known.as_ref().map(|it| &it.report);
        let mut replayed =
            replay_all(&audit, request, &Vec::from_iter(last.iter().chain(standing)))?;
        let nights =
            self.update_standing(&audit, &results, &replayed.report, Origin::Other, known)?;
        let Some(mut last) = last else {
            self.last_report.write(&results, &replayed.report, &nights, Some(audit.timings()))?;
            return Ok(replayed);
        };
        if amend(&mut last, &replayed.report) {
            let last = Rc::new(last);
            self.last_report.write(&results, &last, &nights, None)?;
            // Advice goes by the verdicts round a survivor, which only the whole report has.
            if holds_as_it_is(&last, &replayed.report) {
                replayed.report = last;
            }
        }
        Ok(replayed)
    }
}

/// Whether a report has every replayed mutant, with its place and verdict of today.
fn holds_as_it_is(report: &Report, replayed: &Report) -> bool {
    let place =
        |it: &'_ JudgedMutant| (it.mutant.id.clone(), it.mutant.line, it.judgement.verdict.words());
    let known = HashSet::<_>::from_iter(report.mutants.iter().map(place));
    replayed.mutants.iter().all(|it| known.contains(&place(it)))
}
