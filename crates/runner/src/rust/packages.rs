//! Which members of the workspace are built, and whose tests are run.

use std::collections::BTreeSet;

use redden_project::Package;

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
    /// With no `selection`, it is what cargo would pick.
    pub(crate) fn of(Job { project, mutants, options, .. }: Job<'a>, selection: &[String]) -> Self {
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
        Self { tested: &built & &testers, built, dependents }
    }
}
