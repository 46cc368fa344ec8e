//! From a project to its candidates.

use camino::Utf8Path;
use redden_model::{Mutant, Phase, Severity};
use redden_mutators::{Catalog, Proposals};
use redden_project::{Project, Role, ScriptFile};

use crate::wording::Rule;
use crate::{Audit, Error};

const UNPARSED: Rule =
    Rule { name: "file-unparsed", impact: "What cannot be read is not mutated." };

impl Audit<'_> {
    /// The candidates that the user's filters select, by file and position.
    pub fn discover(&self) -> Result<Proposals, Error> {
        self.timed(Phase::Discover, || {
            let mut proposals = propose(&self.catalog, &self.project, &self.files()?)?;
            let candidates = &mut proposals.candidates;
            let names: Vec<_> = candidates.iter().map(|it| &*it.mutant.name).collect();
            self.selection.names.check(&names)?;
            candidates.retain(|it| self.selection.names.keeps(&it.mutant.name));
            if let Some(changed) = &self.changed_lines {
                candidates.retain(|it| changed.touch(&it.mutant));
                if candidates.is_empty() {
                    self.note(
                        "the diff touches no mutant, so nothing is judged; \
                         `cargo redden verify` passes such a change",
                    );
                }
            }
            // A file that could not be read matters unless the user left it out.
            let unread = self.project.findings.iter().filter(|finding| {
                let file = Utf8Path::new(&finding.reference);
                !self.project.sources.contains_key(file) || self.selects_file(file)
            });
            proposals.findings.extend(unread.cloned());
            Ok(proposals)
        })
    }

    /// The files that the user's filters select.
    pub fn files(&self) -> Result<Vec<&Utf8Path>, Error> {
        let mut files = product_files(&self.project);
        let everywhere: Vec<_> = files.iter().map(|file| file.as_str()).collect();
        files.retain(|file| self.is_in_selected_package(file));
        let paths: Vec<_> = files.iter().map(|file| file.as_str()).collect();
        self.selection.files.check(&paths)?;
        if let Some(label) = self.selection.files.idle_includes(&everywhere).first() {
            return Err(Error::Usage(format!(
                "the setting {label} matches no audited file; correct it or remove it"
            )));
        }
        files.retain(|file| self.selection.files.keeps(file.as_str()));
        Ok(files)
    }

    /// Whether the user's packages and file filters cover this file.
    pub fn selects_file(&self, file: &Utf8Path) -> bool {
        self.is_in_selected_package(file) && self.selection.files.keeps(file.as_str())
    }

    /// Whether the user's packages and filters cover this mutant, whoever proposed it.
    pub fn selects(&self, mutant: &Mutant) -> bool {
        self.selects_file(&mutant.file)
            && self.selection.names.keeps(&mutant.name)
            && (self.changed_lines.as_ref()).is_none_or(|changed| changed.touch(mutant))
    }

    /// True also of a file that no package has, such as a deleted one.
    fn is_in_selected_package(&self, file: &Utf8Path) -> bool {
        let source = self.project.sources.get(file);
        source.is_none_or(|source| self.selection.packages.contains(&source.package))
    }

    /// The candidates of every mutator, selected or not: where a stored id is looked for.
    pub(crate) fn propose_everything(&self, files: &[&Utf8Path]) -> Result<Proposals, Error> {
        let catalog = Catalog::new(&["all".to_owned()], self.settings.catalog.clone())?;
        propose(&catalog, &self.project, files)
    }
}

/// The files that can be mutated, in every package.
pub(crate) fn product_files(project: &Project) -> Vec<&Utf8Path> {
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
    let per_file = redden_syntax::in_parallel(files, |file| match project.sources.get(*file) {
        Some(source) if source.role == Role::Product => {
            catalog.propose(file, &source.text, source.edition).map_err(|error| {
                redden_runner::Error::Bug(format!("{file} parsed only once: {error}"))
            })
        }
        _ => Ok(project
            .scripts
            .get(*file)
            .map(|script| propose_script(catalog, file, script))
            .unwrap_or_default()),
    });
    let mut all = Proposals::default();
    for proposals in per_file {
        let proposals = proposals?;
        all.candidates.extend(proposals.candidates);
        all.findings.extend(proposals.findings);
    }
    Ok(all)
}

fn propose_script(catalog: &Catalog, file: &Utf8Path, script: &ScriptFile) -> Proposals {
    let (mut proposals, fault) = match catalog.propose_script(file, &script.text, script.language) {
        Ok((proposals, line)) => {
            (proposals, line.map(|line| (line, "part of it is beyond the grammar".into())))
        }
        Err(error) => (Proposals::default(), Some((error.line, error.message))),
    };
    proposals.findings.extend(fault.map(|(line, why)| {
        let message = format!("{file} cannot be read as {}: {why}.", script.language);
        UNPARSED.finding(
            Severity::Major,
            (file.as_str(), &format!("{file}:{line}")),
            message,
            "Correct it; if it is past a limit, split it up.",
        )
    }));
    proposals
}
