//! A project's Rust files as the search for ways in and for callers takes them.

use std::collections::BTreeSet;

use redden_gaps::SourceFile;
use redden_project::{Project, Role, TargetKind};

pub(crate) fn source_files(project: &Project) -> Vec<SourceFile<'_>> {
    let targets = project.packages.iter().flat_map(|it| &it.targets);
    let libraries = targets.filter(|it| matches!(it.kind, TargetKind::Lib | TargetKind::ProcMacro));
    let libraries = BTreeSet::from_iter(libraries.map(|it| &it.root_file));
    let mut private = BTreeSet::new();
    for (file, source) in project.sources.iter().filter(|(_, it)| it.role == Role::Product) {
        let mut links = source.outline.links.clone();
        links.retain(|link| link.is_private);
        private.extend(project.files_under(file, &links));
    }
    let files = project.sources.iter().map(|(path, source)| SourceFile {
        path,
        text: &source.text,
        edition: source.edition,
        outline: &source.outline,
        is_in_library: source.roots.iter().any(|it| libraries.contains(it)),
        is_public_module: !private.contains(path),
        is_test_code: source.role != Role::Product,
    });
    files.collect()
}
