//! Today's code, where it differs from that of the standing results.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Mutant, MutantId, Report};
use redden_mutators::Catalog;
use redden_project::Project;

use crate::audit::{OF_OTHER_SETTINGS, OWN_CHOICE};
use crate::select::discover::{is_a_broken_script, is_unreadable, product_files, propose};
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
    /// Those of the changed files come first, so that a verdict would rather stay in one of these.
    pub(super) mutants: Vec<Mutant>,
    /// The ids of the mutants that each choice of mutators makes.
    made_by: HashMap<String, HashSet<MutantId>>,
}

impl<'a> Today<'a> {
    /// A script of which a `newer` report has mutants counts as readable, whatever the grammar says.
    pub(super) fn of_project(
        standing: &Report,
        audit: &Audit<'a>,
        newer: Option<&Report>,
    ) -> Result<Self, Error> {
        let project = audit.project;
        let mut today = Self::default();
        for (file, text) in &standing.sources {
            if project.text_of(file) == Some(text) && !project.is_ignored(file) {
                continue;
            }
            // Other settings may lack the suite that has this file.
            let is_unknown = project.text_of(file).is_none() && project.root.join(file).is_file();
            if is_unknown && !audit.has_own_settings && !project.is_ignored(file) {
                continue;
            }
            let is_listed = newer.is_some_and(|it| it.sources.contains_key(file));
            if is_unreadable(project, file) || !is_listed && is_half_typed(project, file, text) {
                today.unreadable.insert(file.clone());
            } else {
                today.changed.insert(file.clone());
            }
        }
        let changed = today.changed.clone();
        // Results are published, so they must not hold the text of a file that git now ignores.
        let mut files = Vec::from_iter(changed.iter().map(|it| it.as_path()));
        files.retain(|file| !project.is_ignored(file));
        let catalogs = catalogs_for(standing, &changed, audit);
        today.add_files(audit, &files, &catalogs)?;
        let ids = HashSet::<_>::from_iter(today.mutants.iter().map(|it| &it.id));
        let is_missing = |it: &Mutant| changed.contains(&it.file) && !ids.contains(&it.id);
        if standing.mutants.iter().any(|it| !it.is_untried() && is_missing(&it.mutant)) {
            let mut others = product_files(project);
            others.retain(|file| !standing.sources.contains_key(*file));
            today.add_files(audit, &others, &catalogs)?;
        }
        Ok(today)
    }

    fn add_files(
        &mut self,
        audit: &Audit<'a>,
        files: &[&Utf8Path],
        catalogs: &BTreeMap<&str, Catalog>,
    ) -> Result<(), Error> {
        if files.is_empty() {
            return Ok(());
        }
        let project = audit.project;
        self.texts.extend(files.iter().filter_map(|&it| Some((it.into(), project.text_of(it)?))));
        let mut mutants = Vec::new();
        let mut seen = HashSet::new();
        for (&choice, catalog) in catalogs {
            let made = self.made_by.entry(choice.into()).or_default();
            for candidate in propose(catalog, project, files)?.candidates {
                made.insert(candidate.mutant.id.clone());
                if seen.insert(candidate.mutant.id.clone()) {
                    mutants.push(candidate.mutant);
                }
            }
        }
        mutants.sort_by(|one, other| {
            (&one.file, one.span.start).cmp(&(&other.file, other.span.start))
        });
        self.mutants.extend(mutants);
        Ok(())
    }

    /// The places of the mutants that may take over a verdict of this choice of mutators. On any
    /// other, no run like the one that gave it would ever renew it. If the choice is not known, a
    /// verdict can follow its own edit anywhere, but a guess is held to the project's own choice.
    pub(super) fn heirs(&self, choice: Option<&str>, is_a_guess: bool) -> Vec<usize> {
        let own = self.made_by.get(OWN_CHOICE).filter(|_| is_a_guess);
        let made = choice.and_then(|it| self.made_by.get(it)).or(own);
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

/// Whether a script has a syntax error that its `earlier` text did not have.
fn is_half_typed(project: &Project, file: &Utf8Path, earlier: &str) -> bool {
    let is_broken = |text| is_a_broken_script(project, file, text);
    !project.is_ignored(file) && project.text_of(file).is_some_and(is_broken) && !is_broken(earlier)
}

/// One for each choice of mutators that has listed a mutant of these files.
fn catalogs_for<'s>(
    standing: &'s Report,
    files: &BTreeSet<Utf8PathBuf>,
    audit: &Audit<'_>,
) -> BTreeMap<&'s str, Catalog> {
    let catalog_of = |choice: &'s str| {
        let own = &audit.settings_without_flags;
        let catalog = match choice {
            OWN_CHOICE if !audit.has_own_settings => return None,
            OWN_CHOICE => Catalog::new(&own.mutators, own.catalog.clone()),
            named => {
                let selectors = named.trim_end_matches(OF_OTHER_SETTINGS);
                Catalog::new(&[selectors.into()], audit.settings.catalog.clone())
            }
        };
        // An earlier choice may name a rule that the settings no longer have.
        Some((choice, catalog.ok()?))
    };
    let touched = standing.mutants.iter().filter(|it| files.contains(&it.mutant.file));
    let choices = BTreeSet::from_iter(touched.flat_map(|it| choices_of(standing, &it.mutant)));
    let mut catalogs =
        BTreeMap::from_iter(choices.iter().flatten().copied().filter_map(catalog_of));
    if choices.iter().any(|choice| choice.is_none_or(|it| !catalogs.contains_key(it))) {
        catalogs.extend([ALL, OWN_CHOICE].into_iter().filter_map(catalog_of));
    }
    catalogs
}

/// The choices of mutators that have listed it, or else `None` alone.
pub(super) fn choices_of<'s>(standing: &'s Report, mutant: &Mutant) -> Vec<Option<&'s str>> {
    let known = standing.standing.iter().flat_map(|it| it.choices_of(&mutant.id));
    let choices = Vec::from_iter(known.map(|it| Some(it.as_str())));
    if choices.is_empty() { vec![None] } else { choices }
}
