//! Tells a report how tests can get to its code, which takes files that the report does not hold.

use std::collections::BTreeSet;

use redden_gaps::SourceFile;
use redden_model::Report;
use redden_project::{Project, Role, TargetKind};

pub(crate) fn add_to(report: &mut Report, project: &Project) {
    let mutants = report.mutants.iter().map(|it| &it.mutant);
    let tables = redden_gaps::ways_in(&source_files(project), mutants);
    report.tables.extend(tables);
}

pub(crate) fn source_files(project: &Project) -> Vec<SourceFile<'_>> {
    let targets = project.packages.iter().flat_map(|it| &it.targets);
    let libraries = targets.filter(|it| matches!(it.kind, TargetKind::Lib | TargetKind::ProcMacro));
    let libraries = BTreeSet::from_iter(libraries.map(|it| &it.root_file));
    let mut private = BTreeSet::new();
    for (file, source) in project.sources.iter().filter(|(_, it)| it.role == Role::Product) {
        let mut links = source.outline.links.clone();
        links.retain(|it| {
            let text = &source.text[it.span.range()];
            text.contains("mod ") && !text.contains("pub mod ")
        });
        private.extend(project.files_under(file, &links));
    }
    let files = project.sources.iter().map(|(path, source)| {
        let mut file = SourceFile::new(path, &source.text, source.edition);
        file.is_in_library = source.roots.iter().any(|it| libraries.contains(it));
        file.is_public_module = !private.contains(path);
        file.is_test_code = source.role != Role::Product;
        file
    });
    files.collect()
}
