//! `verify`: what did this change put at risk, and do the tests pin it?

mod base;
mod compare;
mod rules;
mod scope;
mod summary;
mod twins;

use std::collections::BTreeSet;

use camino::Utf8Path;
use redden_model::Report;
use redden_project::{Project, ProjectError, Revision};
use redden_runner::Detail;

use self::base::Base;
pub(crate) use self::rules::RULES;
use self::rules::Rules;
use self::scope::Weakened;
use self::summary::Summary;
use crate::code::{self, PROBE};
use crate::discover::{product_files, propose};
use crate::markers::Markers;
use crate::{Audit, Error};

const MEANING: &str =
    "PASS is no proof that the change is correct, and BLOCK means unverified, not wrong.";

impl Audit<'_> {
    /// Gates all that differs between the working tree and its merge base with `revision`.
    pub fn verify(&self, revision: &str) -> Result<Report, Error> {
        let project = &self.project;
        let revision = Revision::merge_base(&project.root, revision).map_err(ProjectError::from)?;
        self.verify_against(&revision, &revision.check_out(project)?.project)
    }

    /// `earlier` is the project as it was at `revision`.
    pub(crate) fn verify_against(
        &self,
        revision: &Revision,
        earlier: &Project,
    ) -> Result<Report, Error> {
        let project = &self.project;
        let is_changed = |file: &Utf8Path, _: &str| revision.changed.contains_key(file);
        let (old_files, new_files) =
            (code::read(earlier, is_changed), code::read(project, is_changed));
        let pairs = compare::pair_up(&old_files, &new_files);
        let (before, now) = (Markers::of(earlier), Markers::of(project));
        let values = scope::changed_values(&pairs);
        let files = code::read(project, |file, text| {
            let whole = redden_model::Span::new(0, text.len());
            is_changed(file, text)
                || values.iter().any(|value| text.contains(value.item.name().trim_end_matches('!')))
                || now.invariants_on(file, whole) != before.invariants_on(file, whole)
        });
        let mut touched = scope::touched(&pairs, &files, (&before, &now));
        touched.retain(|it| self.selects_file(it.side.file.path));
        let weakened = scope::weakened(&pairs, (&old_files, &new_files), revision, earlier);

        let mut mutated = product_files(project);
        mutated.retain(|file| {
            self.selects_file(file)
                && (weakened != Weakened::None
                    || touched.iter().any(|it| it.side.file.path == *file))
        });
        let mut candidates = propose(&self.catalog, project, &mutated)?.candidates;
        let mut base = Base::new(self, earlier, &pairs, &candidates)?;
        candidates.retain(|it| self.selects(&it.mutant));
        let exposed = base.exposed(&weakened, &candidates)?;
        candidates.retain(|it| {
            exposed.contains(&it.mutant.id)
                || touched.iter().any(|touched| touched.puts_at_risk(&it.mutant))
        });
        self.bound(&mut candidates)?;
        for &file in &mutated {
            let own = touched.iter().filter(|it| it.side.file.path == file);
            let edits = Vec::from_iter(
                own.flat_map(|it| [it.old_body(), it.side.file.probe(it.side.item)]).flatten(),
            );
            if !edits.is_empty() {
                candidates.extend(code::candidates(project, file, edits)?);
            }
        }
        let mut judged = self.judge(candidates, Detail::Reach)?;
        self.mark_accepted(&mut judged);
        let lost = base.compare(&mut judged.entries)?;
        judged.interrupted |= base.is_interrupted;
        // Of the mutants that were judged only because tests changed, old survivors are no news.
        judged
            .entries
            .retain(|entry| !entry.old || touched.iter().any(|it| it.puts_at_risk(&entry.mutant)));

        let entries = &judged.entries[..];
        let summary =
            Summary { project, revision, pairs: &pairs, touched: &touched, markers: &now, entries };
        let rules =
            Rules { before: &before, now: &now, catalog: &self.catalog, entries, lost: &lost };
        let mut findings: Vec<_> =
            touched.iter().flat_map(|touched| rules.of_function(touched)).collect();
        findings.extend(
            [
                rules.of_lost_kills(),
                rules.of_markers(&summary.unmarked(&before)),
                summary.not_audited(earlier),
            ]
            .concat(),
        );
        let tables = summary.tables(&findings);
        judged.findings.extend(findings);
        let mut seen = BTreeSet::new();
        judged
            .entries
            .retain(|entry| entry.mutant.mutator != PROBE && seen.insert(entry.mutant.id.clone()));
        let mut report = Report { tables, ..self.report("verify", judged) };
        report
            .notes
            .extend(revision.changed.is_empty().then(|| "Nothing differs from the base.".into()));
        report.notes.extend(
            base.is_red.then(|| {
                "The base is red or does not build, so every survivor counts as new.".into()
            }),
        );
        report.notes.push(MEANING.into());
        self.conclude(&mut report);
        Ok(report)
    }
}
