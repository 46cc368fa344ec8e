//! From verdicts to a report.

use std::collections::BTreeSet;

use redden_model::{EngineKind, JudgedMutant, PackageVersion, Report, Summary};
use redden_project::Package;

use crate::follow_up::{masked, with_package_of};
use crate::select::sample;
use crate::store::lapse::mark_accepted;
use crate::{Audit, Judged};

impl Audit<'_> {
    /// Marks the accepted survivors and assembles the report, with no gate's verdict.
    pub(crate) fn report(&self, command: &str, mut judged: Judged) -> Report {
        mark_accepted(self, &mut judged);
        let Judged { entries: mut mutants, mut findings, .. } = judged;
        // Stable, so that mutants of one place keep the catalog's order.
        mutants.sort_by(|a, b| {
            let a = &a.mutant;
            let b = &b.mutant;
            (a.file.as_str(), a.span.start).cmp(&(b.file.as_str(), b.span.start))
        });
        findings.sort();
        findings.dedup();
        let build = masked(self.build.clone(), self.project);
        let mut report = Report {
            complete: !judged.interrupted,
            command: command.to_owned(),
            build: Some(build.clone()),
            summary: Summary::of(mutants.iter().map(|it| &it.judgement.verdict)),
            reused: Some(judged.reused),
            notes: Vec::from_iter(sample::note(&mutants, self.settings.seed)),
            mutants,
            findings,
            tests: judged.tests,
            ..Report::default()
        };
        for entry in report.mutants.iter().filter(|it| it.judgement.engine.is_some()) {
            if let Some(own_build) = with_package_of(&build, self.project, &entry.mutant) {
                report.other_builds.insert(entry.mutant.id.clone(), own_build);
            }
        }
        let is_unwoven = |it: &JudgedMutant| {
            self.project.scripts.contains_key(&it.mutant.file)
                && it.is_tested()
                && it.judgement.engine != Some(EngineKind::Woven)
                && it.judgement.handed_over.is_none()
        };
        if report.mutants.iter().any(is_unwoven) {
            report.notes.push(
                "For a [[suite]] that is not woven, which test reaches a mutant is not available, \
             nor is any rule that needs it."
                    .into(),
            );
        }
        for mutant in report.mutants.iter().map(|entry| &entry.mutant) {
            if !report.advice.contains_key(&mutant.mutator)
                && let Some(advice) = self.catalog.advice(&mutant.mutator)
            {
                report.advice.insert(mutant.mutator.clone(), advice.into());
            }
            if !report.sources.contains_key(&mutant.file)
                && let Some(source) = self.project.text_of(&mutant.file)
            {
                report.sources.insert(mutant.file.clone(), source.into());
            }
        }
        report
    }

    /// Says where the project is in its repository, and which packages have mutants.
    pub(crate) fn name_project(&self, report: &mut Report) {
        let origin = &self.project.origin;
        let top = origin.ancestors().find(|it| it.join(".git").exists());
        let folder = top.and_then(|it| origin.strip_prefix(it).ok()).filter(|it| *it != "");
        report.repository_folder = folder.map(|it| Vec::from_iter(it).join("/"));
        let sources = report.sources.keys().filter_map(|file| self.project.sources.get(file));
        let names = BTreeSet::from_iter(sources.map(|it| &it.package));
        let packages = self.project.packages.iter().filter(|it| names.contains(&it.name));
        let named =
            |it: &Package| PackageVersion { name: it.name.clone(), version: it.version.clone() };
        report.packages = packages.map(named).collect();
    }
}
