//! Finds one mutant by its id, and judges it again.

use std::collections::{BTreeMap, HashMap};

use redden_model::{JudgedMutant, Mutant, MutantId, Report, UntriedCause, Verdict};
use redden_mutators::Candidate;

use crate::select::discover::{product_files, propose_everything};
use crate::{Audit, Error};

const MOST_LISTED: usize = 5;

pub(super) fn gone() -> Verdict {
    Verdict::untried(UntriedCause::Skipped, "its code has changed since the run")
}

/// It survived a run, and a replay has not found its code.
pub(super) fn is_gone(entry: &JudgedMutant) -> bool {
    entry.judgement.verdict == gone()
}

/// The mutant of a report whose id starts with `prefix`.
pub fn find_entry<'a>(report: &'a Report, prefix: &str) -> Result<&'a JudgedMutant, Error> {
    find(&report.mutants, prefix, |entry| &entry.mutant)?.ok_or_else(|| {
        Error::Usage(format!(
            "the report has no mutant whose id starts with `{prefix}`; \
             `cargo redden report` lists its survivors"
        ))
    })
}

fn find<'a, T>(
    among: &'a [T],
    prefix: &str,
    mutant: fn(&T) -> &Mutant,
) -> Result<Option<&'a T>, Error> {
    let wanted = prefix.trim().to_ascii_lowercase();
    let matches = |it: &&T| mutant(it).id.as_str().starts_with(&wanted);
    let found: Vec<_> = among.iter().filter(matches).collect();
    if found.len() < 2 {
        return Ok(found.first().copied());
    }
    let listed = found.iter().take(MOST_LISTED).map(|it| mutant(it));
    let listed: String = listed.map(|it| format!("\n  {}  {}", it.id, it.name)).collect();
    Err(Error::Usage(format!(
        "{} ids start with `{prefix}`; give more digits:{listed}",
        found.len()
    )))
}

/// Puts the verdicts of a replay into the report of the run that had the mutants. False if there is
/// no such run: a gate's findings would no longer follow from its verdicts.
pub(crate) fn amend(last: &mut Report, replayed: &Report) -> bool {
    const NOTE: &str = "Some verdicts were renewed by `replay` after this run.";
    if last.gate.is_some() || !replayed.complete {
        return false;
    }
    // That a replay has not built a mutant, or has run out of time, says nothing against its verdict.
    let is_news = |it: &&JudgedMutant| !it.is_untried() || is_gone(it);
    // Nor does the verdict of another build.
    let is_of_same_build = |it: &&JudgedMutant| {
        let builds = last.build_of(&it.mutant.id).zip(replayed.build_of(&it.mutant.id));
        builds.is_none_or(|(old, new)| old.has_same_tests(new))
    };
    let renewed = replayed.mutants.iter().filter(is_news).filter(is_of_same_build);
    let renewed = renewed.map(|it| (&it.mutant.id, it));
    let renewed = HashMap::<_, _>::from_iter(renewed);
    let mut has_any = false;
    for old in &mut last.mutants {
        let Some(new) = renewed.get(&old.mutant.id) else { continue };
        let was_untried = old.is_untried() && !is_gone(old);
        old.old &= new.judgement.verdict.is_survivor();
        old.judgement = new.judgement.clone();
        old.accepted = new.accepted.clone();
        has_any = true;
        let id = &old.mutant.id;
        if let Some(ratchet) = &mut last.ratchet {
            let is_new = ratchet.still_new.remove(id).is_some() | ratchet.watched.remove(id);
            old.old |= was_untried && !is_new && old.judgement.verdict.is_survivor();
        }
    }
    if !has_any {
        return false;
    }
    last.count_verdicts();
    last.tests.extend(replayed.tests.iter().cloned());
    last.tests.sort();
    last.tests.dedup();
    if !last.notes.iter().any(|note| note == NOTE) {
        last.notes.push(NOTE.into());
    }
    true
}

/// The mutants whose ids start with these `prefixes`, each by the first report that knows it.
pub(super) fn locate_all(
    audit: &Audit<'_>,
    prefixes: &[String],
    reports: &[&Report],
) -> Result<BTreeMap<MutantId, Candidate>, Error> {
    let mut candidates = BTreeMap::new();
    for prefix in prefixes {
        let knows = |it: &&Report| !matches!(find(&it.mutants, prefix, |it| &it.mutant), Ok(None));
        let candidate = locate(audit, prefix, reports.iter().copied().find(knows))?;
        candidates.insert(candidate.mutant.id.clone(), candidate);
    }
    Ok(candidates)
}

/// The mutant as it is in today's sources, where it may have moved.
fn locate(audit: &Audit<'_>, prefix: &str, last: Option<&Report>) -> Result<Candidate, Error> {
    let entries = last.map_or(&[][..], |report| &report.mutants);
    let known = find(entries, prefix, |entry| &entry.mutant)?;
    let (id, files) = match known.map(|entry| &entry.mutant) {
        Some(mutant) => (mutant.id.as_str(), vec![mutant.file.as_path()]),
        None => (prefix, product_files(audit.project)),
    };
    let candidates = propose_everything(audit, &files)?.candidates;
    if let Some(candidate) = find(&candidates, id, |it| &it.mutant)? {
        // Asking for a mutant by its id overrides a filter that would skip it.
        let verdict = candidate.verdict.clone().filter(|it| !matches!(it, Verdict::Untried { .. }));
        return Ok(Candidate { mutant: candidate.mutant.clone(), verdict });
    }
    let Some((JudgedMutant { mutant, judgement, .. }, last)) = known.zip(last) else {
        return Err(Error::Usage(format!(
            "no mutant's id starts with `{prefix}`; `cargo redden list` shows them"
        )));
    };
    // An edit from outside the catalog stands for as long as its file is unchanged.
    let text = audit.project.text_of(&mutant.file);
    if text.is_none() || text != last.sources.get(&mutant.file).map(String::as_str) {
        return Err(Error::Usage(format!(
            "mutant {} ({}) is gone, because its code has changed; run `cargo redden` again",
            mutant.id, mutant.name
        )));
    }
    let verdict = Some(judgement.verdict.clone());
    Ok(Candidate {
        mutant: mutant.clone(),
        verdict: verdict.filter(|it| matches!(it, Verdict::Rejected { .. })),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::fixtures::{report, survived};

    #[test]
    fn a_prefix_must_fit_exactly_one_id() {
        let report = report(vec![survived(); 7]);
        let wanted = &report.mutants[3];
        let prefix = wanted.mutant.id.as_str()[..8].to_uppercase();
        assert_eq!(find_entry(&report, &prefix).unwrap(), wanted);
        let refusal = |prefix| find_entry(&report, prefix).unwrap_err().to_string();
        assert!(refusal("xyz").contains("no mutant whose id starts with `xyz`"));
        assert!(refusal("").starts_with("7 ids start with"));
        assert_eq!(refusal("").lines().count(), 1 + MOST_LISTED);
        let [one, other] = [0, 1].map(|at| &report.mutants[at].mutant);
        assert_eq!(
            find(&report.mutants[..2], "", |it| &it.mutant).unwrap_err().to_string(),
            format!(
                "2 ids start with ``; give more digits:\n  {}  {}\n  {}  {}",
                one.id, one.name, other.id, other.name
            )
        );
    }
}
