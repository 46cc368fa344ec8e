//! Which members of the workspace are built, and whose tests are run.

use std::collections::BTreeSet;

use redden_project::{Package, Project, Source, TargetKind};

use crate::Job;

#[derive(Debug, Clone)]
pub(crate) struct Packages<'a> {
    /// Cargo joins the features of all that it builds, so this follows from the user's selection,
    /// and not from the mutants that a filter or a shard has left.
    pub(crate) built: BTreeSet<&'a str>,
    /// Those of them whose tests can run a mutant of this job.
    pub(crate) tested: BTreeSet<&'a str>,
    /// Those of them that are built only because they depend on a selected one.
    pub(crate) dependents: BTreeSet<&'a str>,
}

impl<'a> Packages<'a> {
    pub(crate) fn of(Job { project, mutants, options, .. }: Job<'a>) -> Self {
        let selection = &options.packages;
        if !options.test_packages.is_empty() {
            let named: BTreeSet<_> = options.test_packages.iter().map(String::as_str).collect();
            return Self { built: named.clone(), tested: named, dependents: BTreeSet::new() };
        }
        let files: BTreeSet<_> = mutants.iter().map(|mutant| &mutant.file).collect();
        let sources =
            Vec::from_iter(files.into_iter().filter_map(|file| project.sources.get(file)));
        // A gate or a replay can name a mutant outside the selection.
        let is_selected = |package: &&Package| {
            let is_named = if selection.is_empty() {
                package.is_default
            } else {
                selection.contains(&package.name)
            };
            is_named || sources.iter().any(|source| source.package == package.name)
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
        let mut packages = Self { tested: &built & &testers, built, dependents };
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

    /// A warning that these flags may not have the effect that they have under `cargo test`.
    pub(crate) fn note_on_features(&self, cargo_args: &[String]) -> Option<String> {
        let name = self.dependents.first()?;
        cargo_args.iter().any(|arg| arg == "--no-default-features").then(|| {
            format!(
                "`{name}` is built too, since it depends on the audited packages, and it may turn on \
                 features that --no-default-features turns off; pass --test-workspace=false to leave it out"
            )
        })
    }
}
