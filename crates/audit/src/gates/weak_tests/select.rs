//! Chooses the mutants of the kill matrix, and then the guards to delete two at a time.

use std::collections::{HashMap, HashSet};

use redden_model::{JudgedMutant, Mutant, Span};
use redden_mutators::{Candidate, CustomEdit, Guard, Proposals};
use redden_project::Project;

use super::pairs::{JudgedGuard, Pair};
use crate::select::discover;
use crate::source::code;
use crate::{Audit, Error};

/// Within a function, a guard is paired with so many of those that follow it.
const NEIGHBOURS: usize = 6;
/// An edit across two functions needs a build of its own, so only so many are tried.
const MOST_ACROSS: usize = 8;

/// Whatever the mutators, the rules on guards need each guard's deletion, so those are added.
pub(super) fn select(audit: &Audit<'_>) -> Result<(Proposals, Vec<Guard>), Error> {
    let mut proposals = audit.discover()?.proposals;
    let guards = discover::guards(audit)?;
    let known: HashSet<_> = proposals.candidates.iter().map(|it| it.mutant.id.clone()).collect();
    let missing = guards.iter().filter(|guard| !known.contains(&guard.deletion.id));
    proposals
        .candidates
        .extend(missing.map(|guard| Candidate { mutant: guard.deletion.clone(), verdict: None }));
    audit.bound(&mut proposals.candidates)?;
    Ok((proposals, guards))
}

/// The pairs that some test reaches and is green on, by file, and the notes that count them.
pub(super) fn pairs<'a>(
    project: &'a Project,
    guards: &[Guard],
    entries: &'a [JudgedMutant],
) -> (Vec<Pair<'a>>, Vec<String>) {
    let guards = judged_guards(project, guards, entries);
    let mut within = Vec::new();
    let mut across = Vec::new();
    for (index, &first) in guards.iter().enumerate() {
        let later =
            guards[index + 1..].iter().take_while(|it| it.mutant().file == first.mutant().file);
        for (distance, &second) in
            later.enumerate().filter(|(_, it)| !it.mutant().span.overlaps(first.mutant().span))
        {
            let shares_a_test = || {
                first.has_unmeasured_reach() && second.has_unmeasured_reach()
                    || code::tests_of(first.entry)
                        .chain(code::tests_of(second.entry))
                        .any(|it| first.leaves_green(it) && second.leaves_green(it))
            };
            if first.mutant().function == second.mutant().function {
                if distance < NEIGHBOURS && shares_a_test() {
                    within.push((first, second));
                }
            } else if may_mask_by_call(project, first, second)
                || may_mask_by_call(project, second, first)
            {
                across.extend(shares_a_test().then_some((first, second)));
            }
        }
    }
    across.sort_by_key(|(first, second)| !(first.entry.is_open() && second.entry.is_open()));
    let untried = across.split_off(across.len().min(MOST_ACROSS)).len();
    let mut pairs = [within, across].concat();
    pairs.sort_by_key(|(first, _)| &first.entry.mutant.file);
    let tried = pairs.len();
    let mut notes = vec![format!(
        "Pairs of guards deleted together, and counted apart from the score: {tried}."
    )];
    if untried > 0 {
        notes.push(format!(
            "Pairs across two functions that were not tried: {untried}. Narrow the run with -f."
        ));
    }
    (pairs, notes)
}

fn judged_guards<'a>(
    project: &'a Project,
    guards: &[Guard],
    entries: &'a [JudgedMutant],
) -> Vec<JudgedGuard<'a>> {
    let by_id: HashMap<_, _> =
        entries.iter().filter(|it| it.is_tested()).map(|it| (&it.mutant.id, it)).collect();
    let judged = guards.iter().filter_map(|guard| {
        let condition = &project.text_of(&guard.deletion.file)?[guard.condition.range()];
        Some(JudgedGuard { condition, entry: by_id.get(&guard.deletion.id)? })
    });
    judged.collect()
}

/// A reached guard survives, and its function calls that of the other guard.
fn may_mask_by_call(project: &Project, caller: JudgedGuard<'_>, callee: JudgedGuard<'_>) -> bool {
    let is_suspect = |guard: JudgedGuard<'_>| {
        let is_reached = !guard.entry.judgement.reached_by.is_empty();
        guard.entry.is_open() && (is_reached || guard.has_unmeasured_reach())
    };
    let Mutant { file, span, .. } = caller.mutant();
    let body = || match project.sources.get(file) {
        Some(source) => Some(source.outline.function_at(*span)?.body),
        None => {
            Some(code::read(project, |it, _| it == file).get(&**file)?.anatomy.item_at(*span)?.body)
        }
    };
    let call =
        format!("{}(", callee.mutant().function.rsplit([':', '.']).next().unwrap_or_default());
    let text = project.text_of(file).unwrap_or_default();
    // The text of the file is asked first, since a script has to be parsed.
    (is_suspect(caller) || is_suspect(callee))
        && text.matches(&call).count() > usize::from(project.scripts.contains_key(file))
        && body().is_some_and(|body| text[body.range()].contains(&call))
}

/// For each pair, the edit that deletes both of its guards.
pub(super) fn deletions(project: &Project, pairs: &[Pair<'_>]) -> Result<Vec<Candidate>, Error> {
    let mut candidates = Vec::new();
    for of_file in pairs.chunk_by(|a, b| a.0.mutant().file == b.0.mutant().file) {
        let file = &of_file[0].0.mutant().file;
        let text = project.text_of(file).unwrap_or_default();
        let delete_both = |(first, second): &Pair<'_>| {
            let first = first.mutant();
            let second = second.mutant();
            let between = &text[first.span.end..second.span.start];
            let replacement = [&first.replacement, between, &second.replacement].concat();
            let span = Span::new(first.span.start, second.span.end);
            CustomEdit { mutator: "guard-pair".into(), span, replacement, description: None }
        };
        candidates.extend(code::candidates(
            project,
            file,
            of_file.iter().map(delete_both).collect(),
        )?);
    }
    Ok(candidates)
}
