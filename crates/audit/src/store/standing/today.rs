//! Today's code, where it differs from that of the standing results.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Mutant, MutantId, Report};
use redden_mutators::Catalog;

use super::selectors;
use crate::select::discover::{is_unreadable, product_files, propose};
use crate::{Audit, Error};

const ALL: &str = "all";

/// What has become of the files whose text is no longer that of the standing results.
#[derive(Default)]
pub(super) struct Today<'a> {
    pub(super) changed: BTreeSet<Utf8PathBuf>,
    /// Those that are still there but cannot be read, as in the middle of an edit.
    pub(super) unreadable: BTreeSet<Utf8PathBuf>,
    /// Of the changed files, and of those to which a function may have moved.
    pub(super) texts: BTreeMap<Utf8PathBuf, &'a str>,
    /// In the order of the code.
    pub(super) mutants: Vec<Mutant>,
    /// The ids of the mutants that each choice of mutators makes.
    made_by: HashMap<String, HashSet<MutantId>>,
    /// The choice of the command that looks at today's code.
    own_mutators: String,
}

impl<'a> Today<'a> {
    pub(super) fn of_project(standing: &Report, audit: &Audit<'a>) -> Result<Self, Error> {
        let project = audit.project;
        let own_mutators = selectors(audit);
        let mut today = Self { own_mutators: own_mutators.clone(), ..Self::default() };
        for (file, text) in &standing.sources {
            if project.text_of(file) == Some(text) && !project.is_ignored(file) {
                continue;
            }
            // Other settings may lack the suite that has this file.
            let is_unknown = project.text_of(file).is_none() && project.root.join(file).is_file();
            if is_unknown && !audit.has_own_settings && !project.is_ignored(file) {
                continue;
            }
            if is_unreadable(project, file) {
                today.unreadable.insert(file.clone());
            } else {
                today.changed.insert(file.clone());
            }
        }
        let changed = today.changed.clone();
        // Results are published, so they must not hold the text of a file that git now ignores.
        let mut files = Vec::from_iter(changed.iter().map(|it| it.as_path()));
        files.retain(|file| !project.is_ignored(file));
        let touched = standing.mutants.iter().filter(|it| changed.contains(&it.mutant.file));
        let mut choices = BTreeSet::new();
        for entry in touched {
            match standing.standing.as_ref().and_then(|it| it.mutators_of(&entry.mutant.id)) {
                Some(mutators) => _ = choices.insert(mutators),
                None => choices.extend([ALL, &own_mutators]),
            }
        }
        today.add_files(audit, &files, &choices)?;
        let ids = HashSet::<_>::from_iter(today.mutants.iter().map(|it| &it.id));
        let is_missing = |it: &Mutant| changed.contains(&it.file) && !ids.contains(&it.id);
        if standing.mutants.iter().any(|it| !it.is_untried() && is_missing(&it.mutant)) {
            let mut others = product_files(project);
            others.retain(|file| !standing.sources.contains_key(*file));
            today.add_files(audit, &others, &choices)?;
        }
        Ok(today)
    }

    fn add_files(
        &mut self,
        audit: &Audit<'a>,
        files: &[&Utf8Path],
        choices: &BTreeSet<&str>,
    ) -> Result<(), Error> {
        if files.is_empty() {
            return Ok(());
        }
        let project = audit.project;
        self.texts.extend(files.iter().filter_map(|&it| Some((it.into(), project.text_of(it)?))));
        let catalog_of =
            |mutators: &str| Catalog::new(&[mutators.into()], audit.settings.catalog.clone());
        let mut seen = HashSet::new();
        for &mutators in choices {
            // An earlier choice may name a rule that the settings no longer have.
            let catalog = catalog_of(mutators).or_else(|_| catalog_of(ALL))?;
            let made = self.made_by.entry(mutators.into()).or_default();
            for candidate in propose(&catalog, project, files)?.candidates {
                made.insert(candidate.mutant.id.clone());
                if seen.insert(candidate.mutant.id.clone()) {
                    self.mutants.push(candidate.mutant);
                }
            }
        }
        self.mutants.sort_by(|one, other| {
            (&one.file, one.span.start).cmp(&(&other.file, other.span.start))
        });
        Ok(())
    }

    /// The places of the mutants that may take over a verdict of these mutators. On any other, no
    /// run like the one that gave it would ever renew it. If they are not known, a verdict can still
    /// follow its own edit anywhere, but a guess is held to this command's mutators.
    pub(super) fn heirs(&self, mutators: Option<&str>, is_a_guess: bool) -> Vec<usize> {
        let mutators = mutators.or(is_a_guess.then_some(&*self.own_mutators));
        let made = mutators.and_then(|it| self.made_by.get(it));
        let is_made = |at: &usize| made.is_none_or(|ids| ids.contains(&self.mutants[*at].id));
        (0..self.mutants.len()).filter(is_made).collect()
    }

    /// Of the code that a later report shows. A file that it lacks stays as it is, unless it `is_gone`.
    pub(super) fn of_report(
        standing: &Report,
        later: &'a Report,
        is_gone: impl Fn(&Utf8Path) -> bool,
    ) -> Self {
        let mut today = Self::default();
        let lacked = standing.sources.keys().filter(|file| !later.sources.contains_key(*file));
        today.changed.extend(lacked.filter(|file| is_gone(file)).cloned());
        for (file, text) in &later.sources {
            match standing.sources.get(file) {
                Some(before) if before == text => continue,
                Some(_) => _ = today.changed.insert(file.clone()),
                None => {}
            }
            today.texts.insert(file.clone(), text);
        }
        if !today.changed.is_empty() {
            let mutants = later.mutants.iter().map(|it| &it.mutant);
            today.mutants =
                mutants.filter(|it| today.texts.contains_key(&it.file)).cloned().collect();
        }
        today
    }
}
