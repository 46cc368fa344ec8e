//! From a project to its candidates.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Mutant, Severity};
use redden_mutators::{Catalog, Examined, Guard, Proposals, Surroundings, skipped_links};
use redden_project::{Project, Role, ScriptFile, Source};

use super::unmutated;
use crate::wording::Rule;
use crate::{Audit, Error};

const UNPARSED: Rule =
    Rule { name: "file-unparsed", impact: "What cannot be read is not mutated." };

const IGNORED: Rule = Rule {
    name: "file-ignored",
    impact: "It is not mutated, since the report would then hold its text.",
};

pub(crate) fn discover(audit: &Audit<'_>) -> Result<Examined, Error> {
    let mut examined = examine(&audit.catalog, &audit.project, &audit.files()?)?;
    examined.unmutated.retain(|it| unmutated::is_selected(audit, it));
    let candidates = &mut examined.proposals.candidates;
    let names: Vec<_> = candidates.iter().map(|it| &*it.mutant.name).collect();
    audit.selection.names.check(&names)?;
    candidates.retain(|it| audit.selection.names.keeps(&it.mutant.name));
    let count = candidates.len();
    candidates.retain(|it| audit.selection.files.keeps_lines_of(&it.mutant));
    if candidates.is_empty() && count > 0 {
        return Err(Error::Usage(
            "the lines that --file names hold no mutant; `cargo redden list` shows where they are"
                .into(),
        ));
    }
    if let Some(changed) = &audit.changed_lines {
        candidates.retain(|it| changed.touch(&it.mutant));
    }
    // A file that could not be read matters unless the user left it out.
    let unread = audit.project.findings.iter().filter(|finding| {
        let file = Utf8Path::new(&finding.reference);
        !audit.project.sources.contains_key(file) || audit.selects_file(file)
    });
    examined.proposals.findings.extend(unread.cloned());
    for file in code_files(&audit.project) {
        if audit.project.is_ignored(file) && audit.selects_file(file) {
            examined.proposals.findings.push(IGNORED.finding(
                Severity::Minor,
                (file.as_str(), file.as_str()),
                format!("{file} is left out, since git ignores it."),
                "To audit it, let git track it. To hide this finding, name it in `exclude-files`.",
            ));
        }
    }
    Ok(examined)
}

pub(crate) fn files<'a>(audit: &'a Audit<'_>) -> Result<Vec<&'a Utf8Path>, Error> {
    let mut files = code_files(&audit.project);
    let everywhere: Vec<_> = files.iter().map(|file| file.as_str()).collect();
    files.retain(|file| is_in_selected_package(audit, file));
    let paths: Vec<_> = files.iter().map(|file| file.as_str()).collect();
    audit.selection.files.check(&paths)?;
    if let Some(label) = audit.selection.files.idle_includes(&everywhere).first() {
        return Err(Error::Usage(format!(
            "the setting {label} matches no audited file; correct it or remove it"
        )));
    }
    files.retain(|file| audit.selection.files.keeps(file.as_str()));
    files.retain(|file| !audit.project.is_ignored(file));
    Ok(files)
}

pub(crate) fn selects_file(audit: &Audit<'_>, file: &Utf8Path) -> bool {
    is_in_selected_package(audit, file) && audit.selection.files.keeps(file.as_str())
}

pub(crate) fn selects(audit: &Audit<'_>, mutant: &Mutant) -> bool {
    is_in_selected_package(audit, &mutant.file) && passes_filters(audit, mutant)
}

/// In whatever package it is.
pub(crate) fn passes_filters(audit: &Audit<'_>, mutant: &Mutant) -> bool {
    audit.selection.files.keeps(mutant.file.as_str())
        && audit.selection.files.keeps_lines_of(mutant)
        && audit.selection.names.keeps(&mutant.name)
        && (audit.changed_lines.as_ref()).is_none_or(|changed| changed.touch(mutant))
}

/// True also of a file that no package has, such as a deleted one.
fn is_in_selected_package(audit: &Audit<'_>, file: &Utf8Path) -> bool {
    let source = audit.project.sources.get(file);
    source.is_none_or(|source| audit.selection.packages.contains(&source.package))
}

/// The candidates of every mutator, selected or not: where a stored id is looked for.
pub(crate) fn propose_everything(
    audit: &Audit<'_>,
    files: &[&Utf8Path],
) -> Result<Proposals, Error> {
    let catalog = Catalog::new(&["all".to_owned()], audit.settings.catalog.clone())?;
    propose(&catalog, &audit.project, files)
}

/// The guards whose deletion the user's filters select.
pub(crate) fn guards(audit: &Audit<'_>) -> Result<Vec<Guard>, Error> {
    let project = &audit.project;
    let guards = redden_syntax::in_parallel(&audit.files()?, |&file| {
        let text = project.text_of(file).unwrap_or_default();
        match project.scripts.get(file) {
            Some(script) => redden_mutators::script_guards(file, text, script.language),
            None => redden_mutators::guards(file, text, project.sources[file].edition),
        }
    });
    Ok(guards
        .into_iter()
        .flatten()
        .flatten()
        .filter(|guard| audit.selects(&guard.deletion))
        .collect())
}

/// The files that can be mutated, in every package.
pub(crate) fn product_files(project: &Project) -> Vec<&Utf8Path> {
    let mut files = code_files(project);
    files.retain(|file| !project.is_ignored(file));
    files
}

/// As [`product_files`], with those that git ignores.
fn code_files(project: &Project) -> Vec<&Utf8Path> {
    let sources = project.sources.iter();
    let product = sources.filter(|(_, source)| source.role == Role::Product);
    let mut files = Vec::from_iter(
        product.map(|(file, _)| file).chain(project.scripts.keys()).map(|file| file.as_path()),
    );
    files.sort();
    files
}

/// The candidates of these files, unfiltered. A file that cannot be mutated has none.
pub(crate) fn propose(
    catalog: &Catalog,
    project: &Project,
    files: &[&Utf8Path],
) -> Result<Proposals, Error> {
    Ok(examine(catalog, project, files)?.proposals)
}

fn examine(catalog: &Catalog, project: &Project, files: &[&Utf8Path]) -> Result<Examined, Error> {
    let (macros, skipped) = (project.macros(), skipped_files(project));
    let per_file = redden_syntax::in_parallel(files, |file| match project.sources.get(*file) {
        Some(source) if source.role == Role::Product => {
            let mut surroundings = Surroundings::default();
            surroundings.macros = macros.get(&source.package);
            surroundings.is_skipped = skipped.contains(*file);
            catalog.examine(file, &source.text, source.edition, surroundings).map_err(|error| {
                redden_runner::Error::Bug(format!("{file} parsed only once: {error}"))
            })
        }
        _ => Ok(project
            .scripts
            .get(*file)
            .map(|script| examine_script(catalog, file, script))
            .unwrap_or_default()),
    });
    let mut all = Examined::default();
    for examined in per_file {
        let Examined { proposals, unmutated, .. } = examined?;
        all.proposals.candidates.extend(proposals.candidates);
        all.proposals.findings.extend(proposals.findings);
        all.unmutated.extend(unmutated);
    }
    Ok(all)
}

/// The files of the modules that are declared under `#[mutants::skip]`.
fn skipped_files(project: &Project) -> BTreeSet<Utf8PathBuf> {
    let declares =
        |source: &Source| source.role == Role::Product && !source.outline.links.is_empty();
    let parents = Vec::from_iter(project.sources.iter().filter(|(_, source)| declares(source)));
    let under_each = redden_syntax::in_parallel(&parents, |(file, source)| {
        project.files_under(file, &skipped_links(&source.text, source.edition))
    });
    under_each.into_iter().flatten().collect()
}

fn examine_script(catalog: &Catalog, file: &Utf8Path, script: &ScriptFile) -> Examined {
    let (mut examined, fault) = match catalog.examine_script(file, &script.text, script.language) {
        Ok((examined, line)) => {
            (examined, line.map(|line| (line, "part of it is beyond the grammar".into())))
        }
        Err(error) => (Examined::default(), Some((error.line, error.message))),
    };
    examined.proposals.findings.extend(fault.map(|(line, why)| {
        let message = format!("{file} cannot be read as {}: {why}.", script.language);
        UNPARSED.finding(
            Severity::Major,
            (file.as_str(), &format!("{file}:{line}")),
            message,
            "Correct it; if it is past a limit, split it up.",
        )
    }));
    examined
}
