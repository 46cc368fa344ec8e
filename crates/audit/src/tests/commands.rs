//! The commands as methods, with no workspace and no results written.

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Mutant, Report};
use redden_mutators::Candidate;

use crate::commands::{accept, inspect, ratchet, replay_all, run};
use crate::gates::{cases, spec, weak_tests};
use crate::{AcceptChoice, AcceptRequest, Audit, Error, ReplayRequest, Replayed};

impl Audit<'_> {
    pub(super) fn run(&self) -> Result<Report, Error> {
        run::run(self)
    }

    pub(super) fn list(&self) -> Result<Vec<Candidate>, Error> {
        run::list(self)
    }

    pub(super) fn ratchet(&self, report: &mut Report, earlier: &Report) {
        ratchet::ratchet_selected(self, report, earlier);
    }

    pub(super) fn replay(
        &self,
        request: &ReplayRequest,
        reports: &[&Report],
    ) -> Result<Replayed, Error> {
        replay_all::replay_all(self, request, reports)
    }

    pub(super) fn inspect(&self, symbol: &str) -> Result<Report, Error> {
        inspect::inspect(self, symbol)
    }

    pub(super) fn accept(
        &self,
        prefixes: &[impl AsRef<str>],
        last: Option<&Report>,
        request: AcceptRequest,
    ) -> Result<(Vec<Mutant>, Utf8PathBuf), Error> {
        let ids = Vec::from_iter(prefixes.iter().map(|it| it.as_ref().to_owned()));
        let choice = AcceptChoice { ids, ..AcceptChoice::default() };
        let accepted = accept::accept(self, &choice, last.as_slice(), Some(request))?;
        Ok((accepted.report.mutants.into_iter().map(|it| it.mutant).collect(), accepted.file))
    }

    pub(super) fn weak_tests(&self) -> Result<Report, Error> {
        weak_tests::run(self)
    }

    pub(super) fn cases(&self, path: Option<&Utf8Path>) -> Result<Report, Error> {
        cases::run(self, path)
    }

    pub(super) fn spec(&self, paths: &[Utf8PathBuf]) -> Result<Report, Error> {
        spec::run(self, paths)
    }
}
