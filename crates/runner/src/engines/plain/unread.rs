//! Finds the constants that no test reads. Their mutants need no code generated and no test run.
//!
//! Names only suggest which items go together. The proof is a plain build in which those items are
//! stubs: if it compiles, every test is green and no stub is read, nothing has needed their values.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use redden_model::{Mutant, Span};
use redden_project::Project;
use redden_syntax::{STUB_CALL, Stubbed, in_parallel, name_ends, stubs};

/// The proof takes two builds and a run of the tests, which fewer mutants would not earn back.
const LEAST_MUTANTS: usize = 8;

/// Mutants that one build can show to be unread.
pub(super) struct Trial<'a> {
    pub(super) mutants: Vec<&'a Mutant>,
    /// The edits of that build.
    pub(super) stubs: Vec<Mutant>,
}

struct Item<'a> {
    file: &'a Utf8Path,
    stubbed: Stubbed,
    mutants: Vec<&'a Mutant>,
}

/// A stub that is read makes the file `marker`.
pub(super) fn trials<'a>(
    project: &'a Project,
    mutants: &[&'a Mutant],
    marker: &Utf8Path,
) -> Vec<Trial<'a>> {
    let mut by_targets = BTreeMap::<_, Vec<_>>::new();
    for &mutant in mutants {
        by_targets.entry(&project.sources[&mutant.file].roots).or_default().push(mutant);
    }
    by_targets.retain(|_, mutants| mutants.len() >= LEAST_MUTANTS);
    let mut trials = Vec::new();
    for (roots, mutants) in by_targets {
        let files = Vec::from_iter(project.sources.iter().filter(|(_, it)| it.roots == *roots));
        let found =
            in_parallel(&files, |(_, source)| stubs(&source.text, source.edition, marker.as_str()));
        let mut items = Vec::new();
        for ((file, _), found) in files.into_iter().zip(found) {
            items.extend(found.into_iter().map(|stubbed| {
                let holds = |it: &&Mutant| it.file == *file && stubbed.code.contains(it.span);
                Item { file, mutants: mutants.iter().copied().filter(holds).collect(), stubbed }
            }));
        }
        for group in groups(&items) {
            let group = Vec::from_iter(group.into_iter().map(|at| &items[at]));
            let mutants = Vec::from_iter(group.iter().flat_map(|it| it.mutants.iter().copied()));
            trials.push(Trial { stubs: edits(project, &group, mutants[0]), mutants });
        }
    }
    trials
}

/// Each group is an edited item and all that may be computed from it. The largest come first, and
/// an item starts no group once it is in one.
fn groups(items: &[Item<'_>]) -> Vec<BTreeSet<usize>> {
    let edited = (0..items.len()).filter(|&at| !items[at].mutants.is_empty());
    let mut all = Vec::from_iter(edited.map(|at| (at, with_users(items, at))));
    all.sort_by_key(|(_, group)| std::cmp::Reverse(group.len()));
    let (mut groups, mut taken) = (Vec::new(), BTreeSet::new());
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
    let (mut group, mut pending) = (BTreeSet::from([first]), vec![first]);
    while let Some(used) = pending.pop() {
        let name = &items[used].stubbed.name;
        for (at, Item { stubbed, .. }) in items.iter().enumerate().filter(|_| name != "_") {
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
