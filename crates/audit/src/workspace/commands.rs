//! The commands of a workspace. Each does its work, writes its results and returns them as data.

use std::collections::HashMap;
use std::rc::Rc;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{MutantId, Report};
use redden_mutators::Candidate;
use redden_project::{ProjectError, Revision};
use redden_runner::Survey;

use super::publish::{Published, WITNESSES, hold_to_score};
use super::{Invocation, Workspace};
use crate::commands::{inspect, ratchet, run, settle};
use crate::gates::{cases, spec, verify, weak_tests};
use crate::store::results::Results;
use crate::store::standing::{self, ForToday, Origin};
use crate::{Audit, Error, Request, SettleRequest, Status, judge};

impl Workspace {
    /// With an `earlier` report, only a survivor that it lacks fails the run.
    pub fn run(
        &self,
        invocation: Invocation<'_>,
        earlier: Option<&Report>,
    ) -> Result<Published, Error> {
        let mut audit = self.audit(invocation)?;
        let mut known = None;
        if audit.settings.budget.is_some() {
            known = standing::read_for_today(&audit, &self.output())?;
        }
        if let Some(known) = &known {
            audit.last_judged = last_judged(&known.report, earlier);
        }
        self.publish(&audit, Origin::Run, known, |_| {
            let mut report = run::run(&audit)?;
            if let Some(earlier) = earlier {
                ratchet::ratchet_selected(&audit, &mut report, earlier);
            }
            Ok(hold_to_score(report, audit.settings.min_score))
        })
    }

    /// The standing results, as they are for today's code.
    pub fn standing(&self) -> Result<Option<Report>, Error> {
        let settings = self.settings().settings.clone();
        let request = Request::plain(self.location.folder.clone());
        let audit = self.audit_for_reading(Invocation { settings, request, events: &|_| {} })?;
        Ok(standing::read_for_today(&audit, &self.output())?.map(ForToday::into_shown))
    }

    /// What a run would be given to judge.
    pub fn list(&self, invocation: Invocation<'_>) -> Result<Vec<Candidate>, Error> {
        run::list(&self.audit_for_reading(invocation)?)
    }

    /// The files that the user's filters select.
    pub fn files(&self, invocation: Invocation<'_>) -> Result<Vec<Utf8PathBuf>, Error> {
        Ok(self
            .audit_for_reading(invocation)?
            .files()?
            .into_iter()
            .map(Utf8Path::to_owned)
            .collect())
    }

    /// Builds and runs the baseline, and says what the woven engine would hand over.
    /// Also gives the number of mutants that are to be judged.
    pub fn survey(&self, invocation: Invocation<'_>) -> Result<(Survey, usize), Error> {
        let audit = self.audit_for_reading(invocation)?;
        redden_runner::catch_interrupts()?;
        judge::survey(&audit)
    }

    /// Audits first, unless the last report is of today's code. If that audit is interrupted, its
    /// report is given with nothing settled.
    pub fn settle(
        &self,
        invocation: Invocation<'_>,
        request: &SettleRequest,
    ) -> Result<Rc<Report>, Error> {
        let audit = self.audit(invocation)?;
        let results = self.begin()?;
        results.check(WITNESSES)?;
        let last = self.last_report.take_if_any(results.folder())?;
        settle::check(&audit, request)?;
        let mut report = match last {
            Some(last) if settle::is_current(&audit, &last)? => Rc::new(last),
            _ => {
                audit.note("there is no report of today's code and tests, so an audit comes first");
                let report = Rc::new(run::run(&audit)?);
                self.replace_report(&audit, &results, &report, Origin::Run, None)?;
                report
            }
        };
        if report.complete {
            let patch = settle::settle(&audit, Rc::make_mut(&mut report), request, None)?;
            results.write([(WITNESSES.into(), patch)])?;
            let nights = self.update_standing(&audit, &results, &report, Origin::Run, None);
            self.last_report.write(&results, &report, nights.as_deref().unwrap_or(&[]), None)?;
            nights?;
        }
        Ok(report)
    }

    /// Gates all that differs from the merge base with `base`. If it `searches`, it looks for an
    /// input that tells old code from new.
    pub fn verify(
        &self,
        invocation: Invocation<'_>,
        base: Option<String>,
        searches: bool,
    ) -> Result<Published, Error> {
        let base = base.as_deref().unwrap_or("HEAD");
        self.gate(invocation, |audit, results| {
            let project = audit.project;
            let revision = if self.location.is_staged {
                Revision::merge_base_of_index(&project.origin, base)
            } else {
                Revision::merge_base(&project.root, base)
            };
            let revision = revision.map_err(ProjectError::from)?;
            let earlier = revision.check_out(project)?;
            let verified = verify::run(audit, &revision, &earlier.project, searches)?;
            if !verified.witnesses.is_empty() {
                results.write([(WITNESSES.into(), verified.witnesses)])?;
            }
            Ok(verified.report)
        })
    }

    /// Gates the tests by what each of them kills.
    pub fn weak_tests(&self, invocation: Invocation<'_>) -> Result<Published, Error> {
        self.gate(invocation, |audit, _| weak_tests::run(audit))
    }

    /// Gates the user's own mutations, which are in `path` or else in `redden-cases.toml`.
    pub fn cases(
        &self,
        invocation: Invocation<'_>,
        path: Option<&Utf8Path>,
    ) -> Result<Published, Error> {
        self.gate(invocation, |audit, _| cases::run(audit, path))
    }

    /// Gates the requirements that these Markdown files define.
    pub fn spec(
        &self,
        invocation: Invocation<'_>,
        paths: &[Utf8PathBuf],
    ) -> Result<Published, Error> {
        self.gate(invocation, |audit, _| spec::run(audit, paths))
    }

    pub fn inspect(&self, invocation: Invocation<'_>, symbol: &str) -> Result<Published, Error> {
        self.gate(invocation, |audit, _| inspect::inspect(audit, symbol))
    }

    fn gate(
        &self,
        invocation: Invocation<'_>,
        make: impl FnOnce(&Audit<'_>, &Results) -> Result<Report, Error>,
    ) -> Result<Published, Error> {
        let mut audit = self.audit(invocation)?;
        audit.widen_to_workspace();
        self.publish(&audit, Origin::Other, None, |results| {
            let report = make(&audit, results)?;
            Ok(Published {
                status: Status::of(&report, audit.settings.fail_on),
                report: Rc::new(report),
            })
        })
    }
}

/// It leaves out the stale verdicts, and the survivors that fail the ratchet, so those come first.
pub(super) fn last_judged(
    standing: &Report,
    earlier: Option<&Report>,
) -> HashMap<MutantId, String> {
    let history = standing.standing.iter().flat_map(|it| &it.history).filter(|(_, it)| !it.stale);
    let mut times = HashMap::from_iter(history.map(|(id, it)| (id.clone(), it.judged.clone())));
    for id in earlier.into_iter().flat_map(ratchet::new_in) {
        times.remove(id);
    }
    times
}
