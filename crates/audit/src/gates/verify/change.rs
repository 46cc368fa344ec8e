//! All that `verify` knows of a change before anything is judged.

use std::collections::BTreeSet;

use camino::Utf8Path;
use redden_model::{Mutant, Span};
use redden_project::{Project, Revision};

use super::compare::Pair;
use super::scope::{self, Touched, Weakened};
use crate::source::code::{self, Files};
use crate::source::markers::Markers;

/// The two revisions, with their changed files parsed.
pub(super) struct Sources<'a> {
    pub(super) project: &'a Project,
    pub(super) earlier: &'a Project,
    pub(super) revision: &'a Revision,
    pub(super) old_files: Files<'a>,
    pub(super) new_files: Files<'a>,
    pub(super) old_markers: Markers,
    pub(super) new_markers: Markers,
}

impl<'a> Sources<'a> {
    pub(super) fn read(project: &'a Project, earlier: &'a Project, revision: &'a Revision) -> Self {
        let is_changed = |file: &Utf8Path, _: &str| revision.changed.contains_key(file);
        Self {
            project,
            earlier,
            revision,
            old_files: code::read(earlier, is_changed),
            new_files: code::read(project, is_changed),
            old_markers: Markers::of(earlier),
            new_markers: Markers::of(project),
        }
    }

    /// The changed files, and those that use a changed value or have a new invariant.
    pub(super) fn affected_files(&self, pairs: &[Pair<'_>]) -> Files<'a> {
        let (before, now) = (&self.old_markers, &self.new_markers);
        let values = scope::changed_values(pairs);
        code::read(self.project, |file, text| {
            let whole = Span::new(0, text.len());
            self.revision.changed.contains_key(file)
                || values.iter().any(|value| text.contains(value.item.name().trim_end_matches('!')))
                || now.invariants_on(file, whole) != before.invariants_on(file, whole)
        })
    }

    /// The changed files that are code, and that no target or suite holds in either revision.
    fn stray_code(&self) -> BTreeSet<&'a Utf8Path> {
        let mut stray = BTreeSet::new();
        for (file, before) in &self.revision.changed {
            let is_held = self.project.text_of(file).or(self.earlier.text_of(file)).is_some();
            if is_held || self.is_test_of_a_suite(file) {
                continue;
            }
            let bytes = std::fs::read(self.project.root.join(file)).ok().or(before.clone());
            if bytes.is_some_and(|bytes| scope::is_code(file, &bytes)) {
                stray.insert(file.as_path());
            }
        }
        stray
    }

    fn is_test_of_a_suite(&self, file: &Utf8Path) -> bool {
        let is_its = |suite: &redden_project::Suite| {
            suite.language.extensions().contains(&file.extension().unwrap_or_default())
        };
        redden_project::is_test_file(file) && self.project.suites.iter().any(is_its)
    }
}

pub(super) struct Change<'a> {
    pub(super) sources: &'a Sources<'a>,
    pub(super) pairs: &'a [Pair<'a>],
    /// Only in the files that the user's filters select.
    pub(super) touched: Vec<Touched<'a>>,
    pub(super) weakened: Weakened,
    pub(super) stray_code: BTreeSet<&'a Utf8Path>,
}

impl<'a> Change<'a> {
    pub(super) fn new(
        sources: &'a Sources<'a>,
        pairs: &'a [Pair<'a>],
        affected: &'a Files<'a>,
        is_selected: impl Fn(&Utf8Path) -> bool,
    ) -> Self {
        let mut touched =
            scope::touched(pairs, affected, (&sources.old_markers, &sources.new_markers));
        touched.retain(|it| is_selected(it.side.file.path));
        let files = (&sources.old_files, &sources.new_files);
        let weakened = scope::weakened(pairs, files, sources.revision, sources.earlier);
        Self { sources, pairs, touched, weakened, stray_code: sources.stray_code() }
    }

    pub(super) fn puts_at_risk(&self, mutant: &Mutant) -> bool {
        self.touched.iter().any(|touched| touched.puts_at_risk(mutant))
    }
}
