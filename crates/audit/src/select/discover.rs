//! From a project to its candidates.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Event, LeftOut, Mutant, MutantId, Phase, Severity};
use redden_mutators::{
    Candidate, Catalog, Examined, Guard, Proposals, Surroundings, skipped_links,
};
use redden_project::{Project, Role, ScriptFile, Source};
use redden_scripts::Script;

use super::unmutated;
use crate::wording::{Rule, Subject};
use crate::{Audit, Error};

const UNPARSED: Rule =
    Rule { name: "file-unparsed", impact: "What cannot be read is not mutated." };

const IGNORED: Rule = Rule {
    name: "file-ignored",
    impact: "It is not mutated, since the report would then hold its text.",
};

impl Audit<'_> {
    /// The candidates that the user's filters select, by file and position, and the selected code
    /// that gets no mutant.
    pub(crate) fn discover(&self) -> Result<Examined, Error> {
        Ok(self.discover_with_rest()?.0)
    }

    /// As [`Self::discover`], with what the packages and filters leave out.
    pub(crate) fn discover_with_rest(&self) -> Result<(Examined, LeftOut), Error> {
        (self.events)(Event::Phase(Phase::Discover));
        let started = Instant::now();
        let mut examined = examine(&self.catalog, self.project, &self.files()?)?;
        examined.unmutated.retain(|it| unmutated::is_selected(self, it));
        let candidates = &mut examined.proposals.candidates;
        let names: Vec<_> = candidates.iter().map(|it| &*it.mutant.name).collect();
        self.selection.names.check(&names)?;
        let mut left_out = BTreeSet::from_iter(candidates.iter().map(|it| it.mutant.id.clone()));
        candidates.retain(|it| self.selection.names.keeps(&it.mutant.name));
        let count = candidates.len();
        candidates
            .retain(|it| self.selection.files.keeps_lines(&it.mutant.file, it.mutant.lines()));
        if candidates.is_empty() && count > 0 {
            return Err(Error::Usage(
            "the lines that --file names hold no mutant; `cargo redden list` shows where they are"
                .into(),
        ));
        }
        if let Some(changed) = &self.changed_lines {
            candidates.retain(|it| changed.touch(&it.mutant));
        }
        for candidate in candidates.iter() {
            left_out.remove(&candidate.mutant.id);
        }
        // A file that could not be read matters unless the user left it out.
        let unread = self.project.findings.iter().filter(|finding| {
            let file = Utf8Path::new(&finding.reference);
            !self.project.sources.contains_key(file) || self.selects_file(file)
        });
        examined.proposals.findings.extend(unread.cloned());
        for file in code_files(self.project) {
            if self.project.is_ignored(file) && self.selects_file(file) {
                examined.proposals.findings.push(IGNORED.finding(
                Severity::Minor,
                Subject { reference: file.as_str(), location: file.as_str() },
                format!("{file} is left out, since git ignores it."),
                "To audit it, let git track it. To hide this finding, name it in `exclude-files`.",
            ));
            }
        }
        let seconds = started.elapsed().as_secs_f64();
        *self.timings.borrow_mut().phase_seconds.entry(Phase::Discover).or_default() += seconds;
        let others = product_files(self.project).into_iter().filter(|it| !self.selects_file(it));
        Ok((examined, LeftOut { files: others.map(From::from).collect(), mutants: left_out }))
    }

    /// The files that the user's filters select.
    pub(crate) fn files(&self) -> Result<Vec<&Utf8Path>, Error> {
        let mut files = code_files(self.project);
        let everywhere: Vec<_> = files.iter().map(|file| file.as_str()).collect();
        files.retain(|file| self.is_in_selected_package(file));
        let paths: Vec<_> = files.iter().map(|file| file.as_str()).collect();
        self.selection.files.check(&paths)?;
        if !self.allows_idle_globs
            && let Some(label) = self.selection.files.idle_include(&everywhere)
        {
            return Err(Error::Usage(format!(
                "the setting {label} matches no audited file; correct it or remove it"
            )));
        }
        files.retain(|file| self.selection.files.keeps(file.as_str()));
        files.retain(|file| !self.project.is_ignored(file));
        Ok(files)
    }

    /// Whether the user's packages and file filters cover this file.
    pub(crate) fn selects_file(&self, file: &Utf8Path) -> bool {
        self.is_in_selected_package(file) && self.selection.files.keeps(file.as_str())
    }

    /// Whether the user's packages and filters cover this mutant, whoever proposed it.
    pub(crate) fn selects(&self, mutant: &Mutant) -> bool {
        self.is_in_selected_package(&mutant.file) && self.passes_filters(mutant)
    }

    /// In whatever package it is.
    pub(crate) fn passes_filters(&self, mutant: &Mutant) -> bool {
        self.selection.files.keeps(mutant.file.as_str())
            && self.selection.files.keeps_lines(&mutant.file, mutant.lines())
            && self.selection.names.keeps(&mutant.name)
            && (self.changed_lines.as_ref()).is_none_or(|changed| changed.touch(mutant))
    }

    /// True also of a file that no package has, such as a deleted one.
    fn is_in_selected_package(&self, file: &Utf8Path) -> bool {
        let source = self.project.sources.get(file);
        source.is_none_or(|source| self.selection.packages.contains(&source.package))
    }
}

/// The candidates of every mutator, selected or not: where a stored id is looked for.
pub(crate) fn propose_everything(
    audit: &Audit<'_>,
    files: &[&Utf8Path],
) -> Result<Proposals, Error> {
    propose_everything_in(audit, audit.project, files)
}

/// Those of the mutants with these ids, in these files, that today's code still has.
pub(crate) fn of_today<'m>(
    audit: &Audit<'_>,
    wanted: impl Iterator<Item = (&'m MutantId, &'m Utf8PathBuf)>,
) -> Result<BTreeMap<MutantId, Candidate>, Error> {
    let (ids, files): (HashSet<_>, BTreeSet<_>) =
        wanted.map(|(id, file)| (id, file.as_path())).unzip();
    if files.is_empty() {
        return Ok(BTreeMap::new());
    }
    let mut candidates = propose_everything(audit, &Vec::from_iter(files))?.candidates;
    candidates.retain(|it| ids.contains(&it.mutant.id));
    Ok(candidates.into_iter().map(|it| (it.mutant.id.clone(), it)).collect())
}

/// `project` is the audit's own, or another revision of it.
pub(crate) fn propose_everything_in(
    audit: &Audit<'_>,
    project: &Project,
    files: &[&Utf8Path],
) -> Result<Proposals, Error> {
    let catalog = Catalog::new(&["all".to_owned()], audit.settings.catalog.clone())?;
    propose(&catalog, project, files)
}

/// The guards whose deletion the user's filters select.
pub(crate) fn guards(audit: &Audit<'_>) -> Result<Vec<Guard>, Error> {
    let project = audit.project;
    let guards = redden_syntax::in_parallel(&audit.files()?, |&file| {
        let text = project.text_of(file).unwrap_or_default();
        match project.scripts.get(file) {
            Some(script) => redden_mutators::script_guards(file, text, script.language),
            None => redden_mutators::guards(file, text, project.sources[file].edition),
        }
    });
    let guards = guards.into_iter().flatten().flatten();
    Ok(guards.filter(|guard| audit.selects(&guard.deletion)).collect())
}

/// Whether a file has no mutants only because it, or one that declares it, cannot be read just now.
pub(crate) fn is_unreadable(project: &Project, file: &Utf8Path) -> bool {
    let is_cut_off = project.text_of(file).is_none() && project.root.join(file).is_file();
    project.findings.iter().any(|finding| is_cut_off || finding.reference == *file)
}

/// Whether `text` has a syntax error, as far as the grammar of the script `file` knows.
pub(crate) fn is_a_broken_script(project: &Project, file: &Utf8Path, text: &str) -> bool {
    let Some(script) = project.scripts.get(file) else { return false };
    Script::parse(script.language, file.as_str(), text).is_ok_and(|it| it.unread_line().is_some())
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
    let macros = project.macros();
    let skipped = skipped_files(project);
    let per_file = redden_syntax::in_parallel(files, |file| match project.sources.get(*file) {
        Some(source) if source.role == Role::Product => {
            let surroundings = Surroundings {
                macros: macros.get(&source.package),
                is_skipped: skipped.contains(*file),
            };
            catalog.examine(file, &source.text, source.edition, surroundings).map_err(|error| {
                redden_runner::Error::Bug(format!("{file} parsed only once: {error}"))
            })
        }
        _ if let Some(script) = project.scripts.get(*file) => {
            Ok(examine_script(catalog, file, script))
        }
        _ => Ok(Examined::default()),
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
            Subject { reference: file.as_str(), location: &format!("{file}:{line}") },
            message,
            "Correct it; if it is past a limit, split it up.",
        )
    }));
    examined
}
