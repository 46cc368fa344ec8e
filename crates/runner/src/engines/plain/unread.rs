//! Finds the constants that no test reads. Their mutants need no code generated and no test run.
//!
//! Names only suggest which items go together. The proof is a plain build in which those items are
//! stubs: if it compiles, every test is green and no stub is read, nothing has needed their values.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Mutex;

use camino::Utf8Path;
use redden_model::{Mutant, MutantId, Span};
use redden_project::Project;
use redden_syntax::{STUB_CALL, Stubbed, in_parallel, name_ends, stubs};

use crate::error::Result;
use crate::parallel::locked;

/// A proof before any verdict takes two builds and a run of the tests, which fewer mutants would
/// not earn back.
const LEAST_MUTANTS: usize = 8;
/// Stands for a file in whichever copy the stubs are tried in.
const MARKER: &str = "\0marker";

/// Mutants that one build can show to be unread.
pub(super) struct Trial {
    pub(super) mutants: Vec<MutantId>,
    edits: Vec<Mutant>,
}

impl Trial {
    /// The edits of that build. A stub that is read makes the file `marker`.
    pub(super) fn stubs(&self, marker: &Utf8Path) -> Vec<Mutant> {
        let old = format!("{MARKER:?}");
        let new = format!("{:?}", marker.as_str());
        let edit =
            |it: &Mutant| Mutant { replacement: it.replacement.replace(&old, &new), ..it.clone() };
        self.edits.iter().map(edit).collect()
    }

    fn has_same_stubs(&self, other: &Self) -> bool {
        let place = |it: &'_ Mutant| (it.file.clone(), it.span);
        self.edits.iter().map(place).eq(other.edits.iter().map(place))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Unread,
    Read,
    /// No stub can stand where it is used, as in a pattern or a type.
    Unknown,
}

/// What is known of which edited items the tests read. Each item has a trial of its own, so that a
/// survivor's cause does not depend on the job's other mutants.
#[derive(Default)]
pub(super) struct Reads {
    /// With what its trial has shown, once that has run.
    items: Vec<(Trial, Mutex<Option<Reading>>)>,
    item_of: HashMap<MutantId, usize>,
    /// Those that were shown to be unread before any was judged.
    unread: HashSet<MutantId>,
}

impl Reads {
    pub(super) fn new(items: Vec<Trial>) -> Self {
        let mut item_of = HashMap::new();
        for (at, item) in items.iter().enumerate() {
            item_of.extend(item.mutants.iter().map(|id| (id.clone(), at)));
        }
        let items = items.into_iter().map(|it| (it, Mutex::default())).collect();
        Self { items, item_of, unread: HashSet::new() }
    }

    pub(super) fn note_trial(&mut self, trial: &Trial, reading: Reading) {
        if reading == Reading::Unread {
            self.unread.extend(trial.mutants.iter().cloned());
        }
        for (_, answer) in self.items.iter().filter(|(own, _)| own.has_same_stubs(trial)) {
            *locked(answer) = Some(reading);
        }
    }

    pub(super) fn note_read(&self, mutant: &Mutant) {
        if let Some(&at) = self.item_of.get(&mutant.id) {
            *locked(&self.items[at].1) = Some(Reading::Read);
        }
    }

    pub(super) fn is_known_to_be_unread(&self, mutant: &Mutant) -> bool {
        self.unread.contains(&mutant.id)
    }

    /// Runs the trial of the mutant's item, unless its answer is known.
    pub(super) fn reading(
        &self,
        mutant: &Mutant,
        run: impl FnOnce(&Trial) -> Result<Reading>,
    ) -> Result<Reading> {
        if self.is_known_to_be_unread(mutant) {
            return Ok(Reading::Unread);
        }
        let Some((trial, answer)) = self.item_of.get(&mutant.id).map(|&at| &self.items[at]) else {
            return Ok(Reading::Unknown);
        };
        let mut answer = locked(answer);
        if answer.is_none() {
            *answer = Some(run(trial)?);
        }
        Ok(answer.unwrap_or(Reading::Unknown))
    }
}

struct Item<'a> {
    file: &'a Utf8Path,
    stubbed: Stubbed,
    mutants: Vec<&'a Mutant>,
}

/// Those that are worth running before any mutant is judged, and one for each edited item.
pub(super) fn trials(project: &Project, mutants: &[&Mutant]) -> (Vec<Trial>, Vec<Trial>) {
    let mut by_targets = BTreeMap::<_, Vec<_>>::new();
    for &mutant in mutants {
        by_targets.entry(&project.sources[&mutant.file].roots).or_default().push(mutant);
    }
    let mut together = Vec::new();
    let mut alone = Vec::new();
    for (roots, mutants) in by_targets {
        let mut items = Vec::new();
        for (file, source) in project.sources.iter().filter(|(_, it)| it.roots == *roots) {
            items.extend(stubs(&source.text, &source.outline, MARKER).into_iter().map(|stubbed| {
                let holds = |it: &&Mutant| it.file == *file && stubbed.code.contains(it.span);
                Item { file, mutants: mutants.iter().copied().filter(holds).collect(), stubbed }
            }));
        }
        let trial = |group: &BTreeSet<usize>, mutants: Vec<&Mutant>| {
            let group = Vec::from_iter(group.iter().map(|&at| &items[at]));
            let edits = edits(project, &group, mutants[0]);
            Trial { edits, mutants: mutants.iter().map(|it| it.id.clone()).collect() }
        };
        let edited = (0..items.len()).filter(|&at| !items[at].mutants.is_empty());
        let each = Vec::from_iter(edited.map(|at| (at, with_users(&items, at))));
        alone.extend(each.iter().map(|(at, group)| trial(group, items[*at].mutants.clone())));
        for group in groups(&items, each) {
            let mutants = group.iter().flat_map(|&at| items[at].mutants.iter().copied());
            together.push(trial(&group, mutants.collect()));
        }
    }
    (together, alone)
}

/// Each group is an edited item and all that may be computed from it. The largest come first, and
/// an item starts no group once it is in one.
fn groups(items: &[Item<'_>], mut all: Vec<(usize, BTreeSet<usize>)>) -> Vec<BTreeSet<usize>> {
    all.sort_by_key(|(_, group)| std::cmp::Reverse(group.len()));
    let mut groups = Vec::new();
    let mut taken = BTreeSet::new();
    for (first, group) in all {
        let gain: usize = group.difference(&taken).map(|&at| items[at].mutants.len()).sum();
        if !taken.contains(&first) && gain >= LEAST_MUTANTS {
            taken.extend(&group);
            groups.push(group);
        }
    }
    groups
}

fn with_users(items: &[Item<'_>], first: usize) -> BTreeSet<usize> {
    let mut group = BTreeSet::from([first]);
    let mut pending = vec![first];
    while let Some(used) = pending.pop() {
        let name = &items[used].stubbed.name;
        if name == "_" {
            continue;
        }
        for (at, Item { stubbed, .. }) in items.iter().enumerate() {
            // Uses are rewritten by name, so namesakes go together.
            if (stubbed.mentions.contains(name) || stubbed.name == *name) && group.insert(at) {
                pending.push(at);
            }
        }
    }
    group
}

/// The stubs, and a call at each use of a constant. They take their other fields from `pattern`.
fn edits(project: &Project, group: &[&Item<'_>], pattern: &Mutant) -> Vec<Mutant> {
    let edit = |file: &Utf8Path, span: Span, replacement: &str| Mutant {
        file: file.into(),
        span,
        original: project.sources[file].text[span.range()].into(),
        replacement: replacement.into(),
        ..pattern.clone()
    };
    let constants = group.iter().filter(|it| !it.stubbed.is_function && it.stubbed.name != "_");
    let names = BTreeSet::from_iter(constants.map(|it| it.stubbed.name.as_str()));
    let users = project.sources.iter().filter(|(_, it)| names.iter().any(|n| it.text.contains(n)));
    let users = Vec::from_iter(users);
    let ends = in_parallel(&users, |(_, source)| name_ends(&source.text, &names));
    let mut edits =
        Vec::from_iter(group.iter().map(|it| edit(it.file, it.stubbed.replaced, &it.stubbed.stub)));
    for ((file, _), ends) in users.into_iter().zip(ends) {
        let is_replaced = |end: &Span| {
            group.iter().any(|it| it.file == file && it.stubbed.replaced.contains(*end))
        };
        let uses = ends.into_iter().map(|end| Span::new(end, end)).filter(|it| !is_replaced(it));
        edits.extend(uses.map(|end| edit(file, end, STUB_CALL)));
    }
    edits
}
