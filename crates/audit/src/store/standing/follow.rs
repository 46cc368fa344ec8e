//! Moves the standing results to today's code.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{JudgedMutant, Mutant, Report};

use crate::select::discover::{is_unreadable, product_files, propose_everything};
use crate::source::edited::{Version, pair_up_edited};
use crate::source::identity::{identities, pair_up};
use crate::{Audit, Error};

/// What has become of the files whose text is no longer that of the standing results.
#[derive(Default)]
pub(super) struct Today<'a> {
    changed: BTreeSet<Utf8PathBuf>,
    /// Those that are still there but cannot be read, as in the middle of an edit.
    pub(super) unreadable: BTreeSet<Utf8PathBuf>,
    /// Of the changed files, and of those to which a function may have moved.
    texts: BTreeMap<Utf8PathBuf, &'a str>,
    mutants: Vec<Mutant>,
}

impl<'a> Today<'a> {
    pub(super) fn of_project(standing: &Report, audit: &Audit<'a>) -> Result<Self, Error> {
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
        today.add_files(audit, &files)?;
        let ids = HashSet::<_>::from_iter(today.mutants.iter().map(|it| &it.id));
        let is_missing = |it: &Mutant| changed.contains(&it.file) && !ids.contains(&it.id);
        if standing.mutants.iter().any(|it| !it.is_untried() && is_missing(&it.mutant)) {
            let mut others = product_files(project);
            others.retain(|file| !standing.sources.contains_key(*file));
            today.add_files(audit, &others)?;
        }
        Ok(today)
    }

    fn add_files(&mut self, audit: &Audit<'a>, files: &[&Utf8Path]) -> Result<(), Error> {
        if files.is_empty() {
            return Ok(());
        }
        let project = audit.project;
        self.texts.extend(files.iter().filter_map(|&it| Some((it.into(), project.text_of(it)?))));
        self.mutants
            .extend(propose_everything(audit, files)?.candidates.into_iter().map(|it| it.mutant));
        Ok(())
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

/// A mutant that is gone takes its verdict with it.
pub(super) fn follow(standing: &mut Report, today: &Today<'_>) {
    let mut memory = standing.standing.take().unwrap_or_default();
    let is_changed = |file: &Utf8Path| today.changed.contains(file);
    let touched = Vec::from_iter(standing.mutants.extract_if(.., |it| is_changed(&it.mutant.file)));
    let places = find_again(&touched, standing, today);
    standing.sources.retain(|file, _| !is_changed(file));
    standing.ways_in.retain(|it| !is_changed(&it.place.file));
    standing.unmutated.retain(|it| !is_changed(&it.file));

    // All are taken out first, since an id of today may have been another mutant's.
    let mut settled = HashMap::<_, _>::from_iter(std::mem::take(&mut standing.settled));
    let known = Vec::from_iter(touched.iter().map(|JudgedMutant { mutant, .. }| {
        let id = &mutant.id;
        (memory.history.remove(id), standing.other_builds.remove(id), settled.remove(id))
    }));
    for ((mut entry, place), (history, build, settlement)) in
        touched.into_iter().zip(places).zip(known)
    {
        let Some(Place { at, is_stale }) = place else { continue };
        entry.mutant = Mutant { mutator: entry.mutant.mutator, ..today.mutants[at].clone() };
        let Mutant { id, file, .. } = &entry.mutant;
        if let Some(mut history) = history {
            history.stale |= is_stale;
            memory.history.insert(id.clone(), history);
        }
        standing.other_builds.extend(build.map(|it| (id.clone(), it)));
        if is_stale {
            entry.accepted = None;
        } else {
            settled.extend(settlement.map(|it| (id.clone(), it)));
        }
        standing.sources.entry(file.clone()).or_insert_with(|| today.texts[file].into());
        standing.mutants.push(entry);
    }
    standing.settled = Vec::from_iter(settled);
    standing.standing = Some(memory);
    super::overlay::tidy(standing);
}

#[derive(Clone, Copy)]
struct Place {
    /// Among today's mutants.
    at: usize,
    is_stale: bool,
}

/// By its id, or as the same edit of a function that has moved, or as a like edit of one that has
/// changed, in its place or elsewhere.
fn find_again(
    touched: &[JudgedMutant],
    standing: &Report,
    today: &Today<'_>,
) -> Vec<Option<Place>> {
    if touched.is_empty() {
        return Vec::new();
    }
    let before = Vec::from_iter(touched.iter().map(|it| &it.mutant));
    let now = Vec::from_iter(&today.mutants);
    let old_identities = identities(&before, |file| standing.sources.get(file).map(String::as_str));
    let new_identities = identities(&now, |file| today.texts.get(file).copied());
    let key = |rule, mutant: &Mutant, identity: &Option<String>| {
        let Mutant { id, file, function, original, replacement, .. } = mutant;
        match rule {
            Rule::Id => Some(id.to_string()),
            Rule::Identity => identity.clone(),
            Rule::LikeEdit => Some(format!("{:?}", (file, function, original, replacement))),
        }
    };
    let mut places = vec![None; before.len()];
    let mut taken = HashSet::new();
    for rule in [Rule::Id, Rule::Identity, Rule::LikeEdit] {
        let open = (0..before.len()).filter(|&at| places[at].is_none());
        let free = (0..now.len()).filter(|at| !taken.contains(at));
        let pairs = pair_up(
            open.map(|at| (at, key(rule, before[at], &old_identities[at]))),
            free.map(|at| (at, key(rule, now[at], &new_identities[at]))),
        );
        for (from, at) in pairs {
            let is_stale = rule == Rule::LikeEdit || old_identities[from] != new_identities[at];
            places[from] = Some(Place { at, is_stale });
            taken.insert(at);
        }
    }
    let old = Version {
        unpaired: (0..before.len()).filter(|&at| places[at].is_none()).collect(),
        mutants: before,
        texts: standing.sources.iter().map(|(file, text)| (&**file, &**text)).collect(),
    };
    let new = Version {
        unpaired: (0..now.len()).filter(|at| !taken.contains(at)).collect(),
        mutants: now,
        texts: today.texts.iter().map(|(file, &text)| (&**file, text)).collect(),
    };
    for (from, at) in pair_up_edited(&old, &new) {
        places[from] = Some(Place { at, is_stale: true });
    }
    places
}

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Id,
    Identity,
    LikeEdit,
}
