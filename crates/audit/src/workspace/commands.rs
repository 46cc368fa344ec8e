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
use crate::store::standing;
use crate::{Audit, Error, Request, SettleRequest, Status, judge};

impl Workspace {
    /// With an `earlier` report, only a survivor that it lacks fails the run.
    pub fn run(
        &self,
        invocation: Invocation<'_>,
        earlier: Option<&Report>,
    ) -> Result<Published, Error> {
        let mut audit = self.audit(invocation)?;
        if audit.settings.budget.is_some() {
            audit.last_judged = self.last_judged(&audit, earlier)?;
        }
        self.publish(&audit, |_| {
            let mut report = run::run(&audit)?;
            if let Some(earlier) = earlier {
                ratchet::ratchet_selected(&audit, &mut report, earlier);
            }
            Ok(hold_to_score(report, audit.settings.min_score))
        })
    }

    /// It leaves out the stale verdicts, and the survivors that fail the ratchet, so those come first.
    fn last_judged(
        &self,
        audit: &Audit<'_>,
        earlier: Option<&Report>,
    ) -> Result<HashMap<MutantId, String>, Error> {
        let memory = standing::read_for_today(audit, &self.output())?.and_then(|it| it.standing);
        let mut history = memory.unwrap_or_default().history;
        for id in earlier.into_iter().flat_map(ratchet::new_in) {
            history.remove(id);
        }
        Ok(history
            .into_iter()
            .filter(|(_, it)| !it.stale)
            .map(|(id, it)| (id, it.judged))
            .collect())
    }

    /// The standing results, as they are for today's code.
    pub fn standing(&self) -> Result<Option<Report>, Error> {
        let settings = self.settings().settings.clone();
        let request = Request::plain(self.location.folder.clone());
        let audit = self.audit(Invocation { settings, request, events: &|_| {} })?;
        standing::read_for_today(&audit, &self.output())
    }

    /// What a run would be given to judge.
    pub fn list(&self, invocation: Invocation<'_>) -> Result<Vec<Candidate>, Error> {
        run::list(&self.audit(invocation)?)
    }

    /// The files that the user's filters select.
    pub fn files(&self, invocation: Invocation<'_>) -> Result<Vec<Utf8PathBuf>, Error> {
        Ok(self.audit(invocation)?.files()?.into_iter().map(Utf8Path::to_owned).collect())
    }

    /// Builds and runs the baseline, and says what the woven engine would hand over.
    /// Also gives the number of mutants that are to be judged.
    pub fn survey(&self, invocation: Invocation<'_>) -> Result<(Survey, usize), Error> {
        let audit = self.audit(invocation)?;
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
                self.replace_report(&audit, &results, &report)?;
                report
            }
        };
        if report.complete {
            let patch = settle::settle(&audit, Rc::make_mut(&mut report), request)?;
            results.write([(WITNESSES.into(), patch)])?;
            self.last_report.write(&results, &report, None)?;
            self.update_standing(&audit, &results, &report)?;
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
        self.publish(&audit, |results| {
            let report = make(&audit, results)?;
            Ok(Published {
                status: Status::of(&report, audit.settings.fail_on),
                report: Rc::new(report),
            })
        })
    }
}
