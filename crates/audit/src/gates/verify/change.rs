//! All that `verify` knows of a change before anything is judged.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use redden_model::{Mutant, Span};
use redden_project::{Package, Project, Revision, Role, Source, Suite};

use super::compare::{Pair, Side};
use super::imports::{self, Bindings, ChangedImport};
use super::manifest::{self, Affects};
use super::names::Names;
use super::remainder::{Remainder, Remainders};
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
    pub(super) old_names: Names<'a>,
    pub(super) new_names: Names<'a>,
    pub(super) old_markers: Markers,
    pub(super) new_markers: Markers,
    /// What a changed manifest or build script does to the build, once that is known.
    pub(super) build_differences: Option<BTreeSet<String>>,
}

impl<'a> Sources<'a> {
    pub(super) fn read(project: &'a Project, earlier: &'a Project, revision: &'a Revision) -> Self {
        // A `mod` line that comes or goes adds or drops a file that is itself as it was.
        let is_changed = |file: &Utf8Path| {
            revision.changed.contains_key(file)
                || project.sources.contains_key(file) != earlier.sources.contains_key(file)
                    && !file.starts_with("..")
                    && earlier.root.join(file).is_file()
        };
        let old_files = code::read_exactly(earlier, |file, _| is_changed(file));
        let new_files = code::read_exactly(project, |file, _| is_changed(file));
        let (old_names, new_names) = Names::of_both(earlier, project, is_changed);
        Self {
            project,
            earlier,
            revision,
            old_imports: imports::bindings(&old_names, &old_files),
            new_imports: imports::bindings(&new_names, &new_files),
            old_files,
            new_files,
            old_names,
            new_names,
            old_markers: Markers::of(earlier),
            new_markers: Markers::of(project),
            build_differences: None,
        }
    }

    /// The changed files, and those that use a changed value or import, or have a new invariant.
    pub(super) fn affected_files(
        &self,
        pairs: &[Pair<'_>],
        imports: &[ChangedImport<'_>],
    ) -> Files<'a> {
        let before = &self.old_markers;
        let now = &self.new_markers;
        let values = scope::changed_values(pairs);
        code::read_exactly(self.project, |file, text| {
            let whole = Span::new(0, text.len());
            self.new_files.contains_key(file)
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
            if is_held
                || self.project.suites.iter().any(|suite| is_test_of(suite, file))
                || self.what_is_affected_by(file) < Affects::Code
            {
                continue;
            }
            let bytes = std::fs::read(self.project.root.join(file)).ok().or(before.clone());
            if bytes.is_some_and(|bytes| scope::is_code(file, &bytes)) || self.is_included(file) {
                stray.insert(file.as_path());
            }
        }
        stray
    }

    /// Whether this changed file is a build script, or a manifest of the workspace whose change may matter.
    pub(super) fn may_change_the_build(&self, file: &Utf8Path) -> bool {
        let is_a_script = |project: &Project| {
            project.sources.get(file).is_some_and(|it| it.role == Role::BuildScript)
        };
        if file.ends_with("Cargo.toml") {
            let is_its_own =
                |package: &Package| file == "Cargo.toml" || file.parent() == Some(&package.folder);
            self.project.packages.iter().any(is_its_own)
                && self.what_is_affected_by(file) > Affects::Nothing
        } else {
            is_a_script(self.project) || is_a_script(self.earlier)
        }
    }

    /// Of a changed file. Only a manifest is known to matter less than code.
    fn what_is_affected_by(&self, file: &Utf8Path) -> Affects {
        if !file.ends_with("Cargo.toml") {
            return Affects::Code;
        }
        let now = std::fs::read(self.project.root.join(file));
        let (Some(before), Ok(now)) = (&self.revision.changed[file], now) else {
            return Affects::Code;
        };
        let is_read = self.project.sources.values().any(|it| it.text.contains("CARGO_PKG_"));
        manifest::affects(before, &now, is_read)
    }

    /// Into the product's code, by `include_str!` or its kin. A text for `#[doc]` is none.
    pub(super) fn is_included(&self, file: &Utf8Path) -> bool {
        let name = format!("{}\"", file.file_name().unwrap_or_default());
        let includes = |source: &Source| {
            source.text.match_indices(&name).any(|(at, _)| {
                let before = source.text[..at].rsplit([';', '{', '}']).next().unwrap_or_default();
                let is_test = source.outline.is_test_only(Span::new(at, at + 1));
                before.contains("include_") && !before.contains("doc") && !is_test
            })
        };
        self.project.sources.values().any(|it| it.role == Role::Product && includes(it))
    }
}

pub(super) fn is_test_of(suite: &Suite, file: &Utf8Path) -> bool {
    redden_project::is_test_file(file)
        && suite.language.extensions().contains(&file.extension().unwrap_or_default())
}

/// In the folders where cargo looks for tests and benchmarks, a script or some YAML is their data.
/// A Rust file there that no target holds may be a test that is never run.
pub(super) fn package_with_test_data<'a>(
    project: &'a Project,
    file: &Utf8Path,
) -> Option<&'a Package> {
    let holds_it = |package: &&Package| {
        ["tests", "benches"].iter().any(|name| file.starts_with(package.folder.join(name)))
    };
    project.packages.iter().find(holds_it).filter(|_| file.extension() != Some("rs"))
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
    /// Those of them in which something has changed that has no mutants, such as a type.
    pub(super) beyond_functions: BTreeMap<&'a Utf8Path, Remainder>,
}

impl<'a> Change<'a> {
    pub(super) fn new(
        sources: &'a Sources<'a>,
        pairs: &'a [Pair<'a>],
        imports: &[ChangedImport<'a>],
        rebound: BTreeMap<&'a Utf8Path, String>,
        affected: &'a Files<'a>,
        is_selected: impl Fn(Side<'_>) -> bool,
    ) -> Self {
        let mut touched =
            scope::touched(pairs, imports, affected, &sources.old_markers, &sources.new_markers);
        let mut remainders = Remainders::of(sources, pairs);
        for file in files_of_unplaced_imports(imports, affected) {
            remainders.alter(file, "an import that no code names has taken the place of another");
        }
        let mut beyond_functions = remainders.0;
        beyond_functions
            .extend(rebound.into_iter().map(|(file, what)| (file, Remainder::Altered(what))));
        let changed = pairs.iter().filter(|it| it.is_changed).filter_map(|it| it.new);
        let mut changed_code = BTreeSet::from_iter(beyond_functions.keys().copied());
        changed_code.extend(changed.filter(|it| !it.item.is_test_code).map(|it| it.file.path));
        changed_code.extend(touched.iter().flat_map(|it| &it.through).map(|it| it.file));
        let is_test =
            |file| sources.project.sources.get(file).is_some_and(|it| it.role == Role::Test);
        changed_code.retain(|&it| !is_test(it));
        beyond_functions.retain(|file, _| changed_code.contains(file));
        touched.retain(|it| is_selected(it.side));
        if sources.build_differences.is_some() {
            // A build script is then judged as a whole, and its functions need no test.
            touched.retain(|it| !sources.may_change_the_build(it.side.file.path));
        }

        let is_build_the_same = sources.build_differences.as_ref().is_some_and(BTreeSet::is_empty);
        let changed = sources.revision.changed.iter().filter(|(_, before)| before.is_some());
        let inputs = changed
            .map(|it| it.0.as_path())
            .filter(|it| sources.what_is_affected_by(it) > Affects::Nothing)
            .filter(|it| !(is_build_the_same && sources.may_change_the_build(it)));
        let weakened = scope::weakened(
            pairs,
            &sources.old_files,
            &sources.new_files,
            inputs,
            &sources.old_names,
        );
        Self {
            sources,
            pairs,
            touched,
            weakened,
            stray_code: sources.stray_code(),
            changed_code,
            beyond_functions,
        }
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
