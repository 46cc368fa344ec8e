//! Writes a command's report to the folder of results.

use std::rc::Rc;

use camino::Utf8PathBuf;
use redden_model::{Night, Report};
use redden_project::settings::FailOn;

use super::Workspace;
use super::last_report::LastReport;
use crate::commands::merge::{self, Merged};
use crate::commands::ratchet;
use crate::store::results::{MutantsOut, Results};
use crate::store::standing::{self, ForToday, Origin};
use crate::{Audit, Error, Status};

/// The file of results that holds the tests which `settle` or `verify` has written.
pub const WITNESSES: &str = "witnesses.patch";

/// A report that has been written, and how its command ends.
pub struct Published {
    pub report: Rc<Report>,
    pub status: Status,
}

impl Workspace {
    /// From here on an interruption ends in a partial report, and not at once.
    pub(super) fn begin(&self) -> Result<Results, Error> {
        redden_runner::catch_interrupts()?;
        Results::create(self.output())
    }

    /// Sees that the results can be written, and only then has `make` do the work.
    pub(super) fn publish(
        &self,
        audit: &Audit<'_>,
        origin: Origin,
        known: Option<ForToday>,
        make: impl FnOnce(&Results) -> Result<Published, Error>,
    ) -> Result<Published, Error> {
        let mutants_out = audit.settings.mutants_out.then(|| self.mutants_out()).transpose()?;
        let results = self.begin()?;
        let published = make(&results)?;
        self.replace_report(audit, &results, &published.report, origin, known)?;
        if let Some(mutants_out) = mutants_out {
            mutants_out.write(redden_report::mutants_out(&published.report))?;
        }
        Ok(published)
    }

    pub(super) fn replace_report(
        &self,
        audit: &Audit<'_>,
        results: &Results,
        report: &Rc<Report>,
        origin: Origin,
        known: Option<ForToday>,
    ) -> Result<(), Error> {
        let updated = self.update_standing(audit, results, report, origin, known);
        // Standing results that cannot be read must not cost the user this report.
        let nights = updated.as_deref().unwrap_or(&[]);
        self.last_report.write(results, report, nights, Some(audit.timings()))?;
        updated.map(drop)
    }

    /// Gives the nights of the trend.
    pub(super) fn update_standing(
        &self,
        audit: &Audit<'_>,
        results: &Results,
        report: &Report,
        origin: Origin,
        known: Option<ForToday>,
    ) -> Result<Vec<Night>, Error> {
        // Git's index may lack code that the user's files have.
        if self.location.is_staged {
            return Ok(standing::read_nights(results.folder()));
        }
        standing::update(audit, results, report, origin, known)
    }

    /// cargo-mutants keeps that folder in the one that `-o` names, and else in the project's root.
    fn mutants_out(&self) -> Result<MutantsOut, Error> {
        let root = &self.project().origin;
        let output = self.output();
        let parent = if output == root.join("redden.out") { root } else { &output };
        MutantsOut::check(parent.join("mutants.out"))
    }
}

/// Joins the reports of shards into one, in `output`. That takes no project.
pub fn merge_shards(
    shards: &[Utf8PathBuf],
    earlier: Option<&Report>,
    least_score: Option<f64>,
    output: Utf8PathBuf,
) -> Result<Published, Error> {
    let Merged { mut report, timings, shard } = merge::merge(shards)?;
    if let Some(earlier) = earlier {
        let is_whole = report.complete;
        ratchet::ratchet(&mut report, earlier, &shard.accepted, |_| is_whole);
    }
    let published = hold_to_score(report, least_score);
    let results = Results::create(output)?;
    let commit = redden_project::head_commit(".".into());
    let updated = standing::update_by_merge(&results, &published.report, &shard, commit);
    let nights = updated.as_deref().unwrap_or(&[]);
    LastReport::default().write(&results, &published.report, nights, Some(timings))?;
    updated.map(|_| published)
}

/// With a least score, a run's report says whether it was met.
pub(super) fn hold_to_score(mut report: Report, least: Option<f64>) -> Published {
    let Some(least) = least else {
        return Published { status: Status::of(&report, FailOn::Block), report: Rc::new(report) };
    };
    let (status, line) = Status::with_least_score(&report, least);
    report.notes.extend(line);
    Published { report: Rc::new(report), status }
}
