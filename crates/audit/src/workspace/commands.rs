//! The commands of a workspace. Each does its work, writes its results and returns them as data.

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Mutant, Report};
use redden_mutators::Candidate;
use redden_runner::Survey;

use super::publish::{Published, WITNESSES, hold_to_score, replace_report, write};
use super::{Invocation, Workspace};
use crate::store::results::Results;
use crate::{AcceptRequest, Audit, Error, SettleRequest, Status, VerifyRequest};

impl Workspace {
    /// With an `earlier` report, only a survivor that it lacks fails the run.
    pub fn run(
        &self,
        invocation: Invocation<'_>,
        earlier: Option<&Report>,
    ) -> Result<Published, Error> {
        let audit = self.audit(invocation)?;
        self.publish(&audit, |_| {
            let mut report = audit.run()?;
            if let Some(earlier) = earlier {
                audit.ratchet(&mut report, earlier);
            }
            Ok(hold_to_score(report, audit.settings.min_score))
        })
    }

    /// What a run would be given to judge.
    pub fn list(&self, invocation: Invocation<'_>) -> Result<Vec<Candidate>, Error> {
        self.audit(invocation)?.list()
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
        audit.survey()
    }

    /// Gives the mutants and the file that was written. With no `request`, they are accepted since
    /// they compile to the original's code.
    pub fn accept(
        &self,
        invocation: Invocation<'_>,
        ids: &[String],
        request: Option<AcceptRequest>,
    ) -> Result<(Vec<Mutant>, Utf8PathBuf), Error> {
        let audit = self.audit(invocation)?;
        redden_runner::catch_interrupts()?;
        let last = self.last_report()?;
        match request {
            Some(request) => audit.accept(ids, last.as_ref(), request),
            None => audit.accept_same_code(ids, last.as_ref()),
        }
    }

    /// Audits first, unless the last report is of today's code. If that audit is interrupted, its
    /// report is given with nothing settled.
    pub fn settle(
        &self,
        invocation: Invocation<'_>,
        request: &SettleRequest,
    ) -> Result<Report, Error> {
        let audit = self.audit(invocation)?;
        let results = self.begin()?;
        results.check(WITNESSES)?;
        let last = self.last_report()?;
        let can_settle = audit.can_settle(last.as_ref(), request)?;
        let mut report = match last {
            Some(last) if can_settle => last,
            _ => {
                audit.note("there is no report of today's code and tests, so an audit comes first");
                let report = audit.run()?;
                replace_report(&audit, &results, &report)?;
                report
            }
        };
        if report.complete {
            let patch = audit.settle(&mut report, request)?;
            results.write([(WITNESSES.into(), patch)])?;
            write(&results, &report, None)?;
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
        let request = VerifyRequest {
            base: base.unwrap_or("HEAD".into()),
            is_staged: self.location.is_staged,
            search: searches.then(SettleRequest::default),
        };
        self.gate(invocation, |audit, results| {
            let verified = audit.verify(&request)?;
            if !verified.witnesses.is_empty() {
                results.write([(WITNESSES.into(), verified.witnesses)])?;
            }
            Ok(verified.report)
        })
    }

    pub fn weak_tests(&self, invocation: Invocation<'_>) -> Result<Published, Error> {
        self.gate(invocation, |audit, _| audit.weak_tests())
    }

    pub fn cases(
        &self,
        invocation: Invocation<'_>,
        path: Option<&Utf8Path>,
    ) -> Result<Published, Error> {
        self.gate(invocation, |audit, _| audit.cases(path))
    }

    pub fn spec(
        &self,
        invocation: Invocation<'_>,
        paths: &[Utf8PathBuf],
    ) -> Result<Published, Error> {
        self.gate(invocation, |audit, _| audit.spec(paths))
    }

    pub fn inspect(&self, invocation: Invocation<'_>, symbol: &str) -> Result<Published, Error> {
        self.gate(invocation, |audit, _| audit.inspect(symbol))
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
            Ok(Published { status: Status::of(&report, audit.settings.fail_on), report })
        })
    }
}
