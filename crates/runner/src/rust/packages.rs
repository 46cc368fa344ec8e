//! Which members of the workspace are built, and whose tests are run.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use redden_model::Mutant;
use redden_project::{Package, Project, Source, TargetKind};

use super::unit_graph::UnitGraph;
use crate::error::Result;
use crate::{Job, Options};

#[derive(Debug, Clone, Default)]
pub(crate) struct Packages<'a> {
    /// Cargo joins the features of all that it builds, so this follows from the user's selection,
    /// and not from the mutants that a filter or a shard has left.
    pub(crate) built: BTreeSet<&'a str>,
    /// Those of them whose tests can run a mutant of this job.
    pub(crate) tested: BTreeSet<&'a str>,
    /// Those of them that are built only because they depend on a selected one.
    pub(crate) dependents: BTreeSet<&'a str>,
    /// The dependents that are not built after all, since they would change a feature. Cargo can
    /// tell only in a copy, so the job's first build finds them for all its builds.
    left_out: Arc<OnceLock<BTreeSet<String>>>,
}

/// Whether the package with this id of cargo's is one that the user can edit.
pub(super) fn is_from_a_path(id: &str) -> bool {
    id.starts_with("path+")
}

impl<'a> Packages<'a> {
    /// The mutant's package, if the job's build would not hold it but for such a mutant.
    pub(crate) fn unselected(job: Job<'a>, mutant: &Mutant) -> Option<&'a str> {
        let package = job.project.package(&job.project.sources.get(&mutant.file)?.package)?;
        let is_added = job.options.test_packages.is_empty() && !is_named(package, job.options);
        is_added.then_some(&package.name)
    }

    pub(crate) fn of(Job { project, mutants, options, .. }: Job<'a>) -> Self {
        if !options.test_packages.is_empty() {
            let named: BTreeSet<_> = options.test_packages.iter().map(String::as_str).collect();
            return Self { built: named.clone(), tested: named, ..Self::default() };
        }
        let files: BTreeSet<_> = mutants.iter().map(|mutant| &mutant.file).collect();
        let sources =
            Vec::from_iter(files.into_iter().filter_map(|file| project.sources.get(file)));
        // A gate or a replay can name a mutant outside the selection.
        let is_selected = |package: &&Package| {
            is_named(package, options) || sources.iter().any(|it| it.package == package.name)
        };
        let selected: BTreeSet<_> =
            project.packages.iter().filter(is_selected).map(|it| &*it.name).collect();
        let of_selected = project.sources.values().filter(|it| selected.contains(&*it.package));
        let mut dependents: BTreeSet<_> =
            of_selected.flat_map(|it| &it.tested_by).map(String::as_str).collect();
        let default_members = project.default_members();
        dependents.retain(|name| {
            !selected.contains(name) && default_members.as_ref().is_none_or(|it| it.contains(name))
        });
        let built = &selected | &dependents;
        let testers: BTreeSet<_> =
            sources.iter().flat_map(|it| &it.tested_by).map(String::as_str).collect();
        let mut packages = Self { tested: &built & &testers, built, dependents, ..Self::default() };
        if sources.iter().any(|source| packages.is_in_a_program(project, source)) {
            packages.tested.clone_from(&packages.built);
        }
        packages
    }

    /// Whether a binary of this build can hold the file. Any member's tests can start that, with
    /// no dependency to show it.
    pub(crate) fn is_in_a_program(&self, project: &Project, source: &Source) -> bool {
        let built = source.tested_by.iter().filter(|name| self.built.contains(name.as_str()));
        let mut targets = built.filter_map(|name| project.package(name)).flat_map(|it| &it.targets);
        targets.any(|target| target.kind == TargetKind::Bin)
    }

    /// All of it that decides the build, given the manifests.
    pub(crate) fn identity(&self) -> String {
        format!("{:?}", (&self.built, &self.dependents))
    }

    /// The packages that cargo is asked to test.
    pub(super) fn for_cargo(&self) -> BTreeSet<&'a str> {
        let is_left_out = |name: &str| self.left_out.get().is_some_and(|it| it.contains(name));
        self.built.iter().copied().filter(|name| !is_left_out(name)).collect()
    }

    /// Leaves out each dependent with which cargo would give any package of the user's own command
    /// other features. `graph_of` gives `None` for packages that cargo refuses.
    pub(super) fn keep_features(
        &self,
        mut graph_of: impl FnMut(&BTreeSet<&str>) -> Result<Option<UnitGraph>>,
    ) -> Result<()> {
        if self.dependents.is_empty() || self.left_out.get().is_some() {
            return Ok(());
        }
        let mut kept = &self.built - &self.dependents;
        let mut left_out = BTreeSet::new();
        // Arguments that cargo takes only with a dependent, such as its feature, ask for that one.
        if let Some(own) = graph_of(&kept)? {
            let mut changes_features = |packages: &BTreeSet<&str>| -> Result<bool> {
                Ok(graph_of(packages)?.is_none_or(|larger| !own.has_same_features_in(&larger)))
            };
            if changes_features(&self.built)? {
                for &name in &self.dependents {
                    kept.insert(name);
                    if kept == self.built || changes_features(&kept)? {
                        kept.remove(name);
                        left_out.insert(name.to_owned());
                    }
                }
            }
        }
        self.left_out.get_or_init(|| left_out);
        Ok(())
    }

    pub(crate) fn note_on_left_out(&self) -> Option<String> {
        let names = Vec::from_iter(self.left_out.get()?.iter().map(|name| format!("`{name}`")));
        (!names.is_empty()).then(|| {
            format!(
                "the tests of {} do not count, since building them would change the features of \
                 your `cargo test`; to count them with those features, pass --test-workspace",
                names.join(", ")
            )
        })
    }
}

fn is_named(package: &Package, options: &Options) -> bool {
    if options.packages.is_empty() {
        package.is_default
    } else {
        options.packages.contains(&package.name)
    }
}
