//! All that `verify` knows of a change before anything is judged.

use std::collections::BTreeSet;

use camino::Utf8Path;
use redden_model::{Mutant, Span};
use redden_project::{Project, Revision};

use super::compare::{Pair, Side};
use super::imports::{self, Bindings, ChangedImport};
use super::remainder;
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
    pub(super) old_imports: Bindings<'a>,
    pub(super) new_imports: Bindings<'a>,
    pub(super) old_markers: Markers,
    pub(super) new_markers: Markers,
}

impl<'a> Sources<'a> {
    pub(super) fn read(project: &'a Project, earlier: &'a Project, revision: &'a Revision) -> Self {
        let is_changed = |file: &Utf8Path, _: &str| revision.changed.contains_key(file);
        let [old_files, new_files] = [earlier, project].map(|it| code::read(it, is_changed));
        Self {
            project,
            earlier,
            revision,
            old_imports: imports::bindings(earlier, &old_files),
            new_imports: imports::bindings(project, &new_files),
            old_files,
            new_files,
            old_markers: Markers::of(earlier),
            new_markers: Markers::of(project),
        }
    }

    /// The changed files, and those that use a changed value or import, or have a new invariant.
    pub(super) fn affected_files(
        &self,
        pairs: &[Pair<'_>],
        imports: &[ChangedImport<'_>],
    ) -> Files<'a> {
        let (before, now) = (&self.old_markers, &self.new_markers);
        let values = scope::changed_values(pairs);
        code::read(self.project, |file, text| {
            let whole = Span::new(0, text.len());
            self.revision.changed.contains_key(file)
                || values.iter().any(|value| text.contains(value.item.name().trim_end_matches('!')))
                || imports.iter().any(|it| it.reaches(file, text))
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
    /// The files whose own code may now act otherwise.
    pub(super) changed_code: BTreeSet<&'a Utf8Path>,
}

impl<'a> Change<'a> {
    pub(super) fn new(
        sources: &'a Sources<'a>,
        (pairs, imports): (&'a [Pair<'a>], &[ChangedImport<'a>]),
        affected: &'a Files<'a>,
        is_selected: impl Fn(&Utf8Path) -> bool,
    ) -> Self {
        let mut touched = scope::touched(
            (pairs, imports),
            affected,
            (&sources.old_markers, &sources.new_markers),
        );
        let mut changed_code = remainder::changed_files(
            (&sources.old_files, &sources.old_imports),
            (&sources.new_files, &sources.new_imports),
        );
        changed_code.extend(pairs.iter().filter_map(Pair::file_of_changed_code));
        changed_code.extend(files_of_unplaced_imports(imports, affected));
        changed_code.extend(touched.iter().flat_map(|it| &it.through).map(|it| it.file));
        changed_code.retain(|it| sources.new_files.contains_key(it));
        touched.retain(|it| is_selected(it.side.file.path));
        let files = (&sources.old_files, &sources.new_files);
        let weakened = scope::weakened(pairs, files, sources.revision, sources.earlier);
        Self { sources, pairs, touched, weakened, stray_code: sources.stray_code(), changed_code }
    }

    pub(super) fn puts_at_risk(&self, mutant: &Mutant) -> bool {
        self.touched.iter().any(|touched| touched.puts_at_risk(mutant))
    }
}

/// A trait or a glob acts without being named. So a file has changed where one such import has
/// taken the place of another.
fn files_of_unplaced_imports<'a>(
    imports: &[ChangedImport<'a>],
    files: &Files<'_>,
) -> Vec<&'a Utf8Path> {
    let is_unnamed = |import: &&ChangedImport<'a>| {
        let file = &files[import.file];
        file.code().all(|item| import.uses(Side { file, item }).is_empty())
    };
    let unnamed = Vec::from_iter(imports.iter().filter(is_unnamed));
    let is_swap = |it: &&&ChangedImport<'a>| {
        it.is_replaced
            || it.is_added && unnamed.iter().any(|other| other.file == it.file && !other.is_added)
    };
    unnamed.iter().filter(is_swap).map(|it| it.file).collect()
}
