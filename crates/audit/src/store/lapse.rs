//! Whether an acceptance still holds. It lapses when its function or its guard changes, or
//! when its code is no longer the same.

use std::collections::{BTreeSet, HashMap, HashSet};

use redden_model::{
    Acceptance, Finding, JudgedMutant, Mutant, MutantId, Severity, Test, TestKind, TestName,
    Verdict,
};
use redden_project::Project;

use super::accepted::{Record, same_code_reason};
use super::digest::digest;
use crate::commands::settle::same_code;
use crate::select::discover::{of_today, product_files, propose_everything, propose_everything_in};
use crate::source::code;
use crate::source::identity::{identities, pair_up};
use crate::source::suite_tests::SuiteTests;
use crate::{Audit, Error, Judged};

/// Marks the survivors whose acceptance holds, and adds a finding for each that has lapsed.
/// [`Audit::report`] does this; a gate calls it to know sooner.
pub(crate) fn mark_accepted(audit: &Audit<'_>, judged: &mut Judged) {
    let mut compared = compare_code(audit, judged);
    for entry in &mut judged.entries {
        let Some(record) = audit.accepted.records.get(&entry.mutant.id) else {
            continue;
        };
        let reason = match entry.judgement.verdict {
            Verdict::KilledByTest { .. } | Verdict::KilledByCompiler { .. } => {
                Err(record.lapse(Severity::Minor, "the mutant is now killed"))
            }
            Verdict::Survived { .. } if record.rests_on_same_code() => {
                let Some(scope) = compared.remove(&entry.mutant.id) else { continue };
                scope
                    .map(|it| same_code_reason(&it))
                    .map_err(|why| record.lapse(Severity::Major, &why))
            }
            Verdict::Survived { .. } => {
                match change(audit.project, record, &entry.mutant, &judged.tests) {
                    Some(why) => Err(record.lapse(Severity::Major, &why)),
                    None => Ok(record.reason.clone()),
                }
            }
            _ => continue,
        };
        match reason {
            Ok(reason) => entry.accepted = Some(Acceptance { reason, ..record.acceptance() }),
            Err(lapse) => judged.findings.push(lapse),
        }
    }
}

/// For each survivor that was accepted for its code, the scope in which that is still the same, or
/// why it is not. Nothing is known after an interruption.
fn compare_code(audit: &Audit<'_>, judged: &Judged) -> HashMap<MutantId, Result<String, String>> {
    let is_wanted = |it: &&JudgedMutant| {
        let record = audit.accepted.records.get(&it.mutant.id);
        it.judgement.verdict.is_survivor() && record.is_some_and(Record::rests_on_same_code)
    };
    let entries = if judged.interrupted {
        Vec::new()
    } else {
        Vec::from_iter(judged.entries.iter().filter(is_wanted))
    };
    let answers = same_code(audit, &entries, &audit.options).unwrap_or_else(|error| {
        vec![Err(format!("its code could not be compared: {error}")); entries.len()]
    });
    entries.iter().map(|it| it.mutant.id.clone()).zip(answers).collect()
}

/// What has changed since the record was written, if anything has.
pub(crate) fn change(
    project: &Project,
    record: &Record,
    mutant: &Mutant,
    tests: &[Test],
) -> Option<String> {
    if function_digest(project, mutant) != record.function_digest {
        return Some("its function has changed".into());
    }
    let guard = record.guard.as_ref()?;
    let Some(test) = tests.iter().find(|test| test.name == *guard) else {
        return Some(format!("its guard `{guard}` is gone, or no longer runs"));
    };
    // Records of format 1 hold a suite's guard by its name alone, which this digest says.
    let is_by_name = test.kind == TestKind::Suite && record.guard_digest == Some(digest([""; 0]));
    let holds = is_by_name || record.guard_digest == Some(guard_digest(project, test));
    (!holds).then(|| format!("its guard `{guard}` has changed"))
}

/// A finding for each record whose mutant no mutator proposes any more, whatever the filters.
pub(crate) fn vanished_acceptances(
    audit: &Audit<'_>,
    entries: &[JudgedMutant],
) -> Result<Vec<Finding>, Error> {
    let audited: HashSet<_> = entries.iter().map(|it| &it.mutant.id).collect();
    let mut unseen: Vec<_> = audit.accepted.records.values().collect();
    unseen.retain(|record| !audited.contains(&record.id));
    let existing = of_today(audit, unseen.iter().map(|it| (&it.id, &it.file)))?;
    unseen.retain(|record| !existing.contains_key(&record.id));
    let lapse = |record: &Record| record.lapse(Severity::Minor, "the mutant is gone");
    Ok(unseen.into_iter().map(lapse).collect())
}

/// Gives each record whose function has been moved or renamed the id that its mutant has today.
pub(crate) fn follow_moves(audit: &mut Audit<'_>) -> Result<(), Error> {
    let project = audit.project;
    let is_in_its_place = |record: &Record| {
        let mut functions =
            project.sources.get(&record.file).into_iter().flat_map(|it| &it.outline.functions);
        functions.any(|it| {
            it.digest == record.function_digest && record.name.ends_with(&format!(" {}", it.path))
        })
    };
    let records = &audit.accepted.records;
    let mut lost =
        Vec::from_iter(records.values().filter(|it| it.identity.is_some() && !is_in_its_place(it)));
    let there = of_today(audit, lost.iter().map(|it| (&it.id, &it.file)))?;
    lost.retain(|record| !there.contains_key(&record.id));
    if lost.is_empty() {
        return Ok(());
    }
    let all = propose_everything(audit, &product_files(project))?.candidates;
    let free =
        Vec::from_iter(all.iter().map(|it| &it.mutant).filter(|it| !records.contains_key(&it.id)));
    let found = identities(&free, |file| project.text_of(file));
    let lost = lost.into_iter().map(|it| (it.id.clone(), it.identity.clone()));
    for (written_id, mutant) in pair_up(lost, free.into_iter().zip(found)) {
        let old = audit.accepted.records.remove(&written_id).expect("it is a record's id");
        let Mutant { id, name, file, .. } = mutant.clone();
        let function_digest = function_digest(project, mutant);
        audit.accepted.written_ids.insert(id.clone(), written_id);
        audit
            .accepted
            .records
            .insert(id.clone(), Record { id, name, file, function_digest, ..old });
    }
    Ok(())
}

/// A finding for each acceptance that held in the `earlier` revision and no longer does, unless its
/// mutant was judged, which tells that.
pub(crate) fn lapsed_since(
    audit: &Audit<'_>,
    earlier: &Project,
    judged: &Judged,
) -> Result<Vec<Finding>, Error> {
    let project = audit.project;
    let known = HashSet::<_>::from_iter(judged.entries.iter().map(|it| &it.mutant.id));
    let mut records = Vec::from_iter(audit.accepted.records.values());
    records.retain(|it| {
        let may_lapse =
            it.guard.is_some() || project.text_of(&it.file) != earlier.text_of(&it.file);
        may_lapse && !it.rests_on_same_code() && !known.contains(&it.id)
    });
    if records.is_empty() {
        return Ok(Vec::new());
    }
    let files = Vec::from_iter(BTreeSet::from_iter(records.iter().map(|it| it.file.as_path())));
    let mutants_of = |project| {
        let candidates = propose_everything_in(audit, project, &files)?.candidates.into_iter();
        Ok::<_, Error>(HashMap::<_, _>::from_iter(
            candidates.map(|it| (it.mutant.id.clone(), it.mutant)),
        ))
    };
    let before = mutants_of(earlier)?;
    let now = mutants_of(project)?;
    let lapse = |record: &Record| {
        if change(earlier, record, before.get(&record.id)?, &judged.tests).is_some() {
            return None;
        }
        let Some(mutant) = now.get(&record.id) else {
            return Some(record.lapse(Severity::Minor, "the mutant is gone"));
        };
        Some(record.lapse(Severity::Major, &change(project, record, mutant, &judged.tests)?))
    };
    Ok(records.into_iter().filter_map(lapse).collect())
}

pub(crate) fn last_part(test: &TestName) -> &str {
    let name = test.as_str();
    name.rsplit_once("::").map_or(name, |(_, last)| last)
}

/// Of the innermost function round the mutant; outside any, its id alone stands for the code.
pub(crate) fn function_digest(project: &Project, mutant: &Mutant) -> String {
    if project.scripts.contains_key(&mutant.file) {
        let files = code::read(project, |file, _| file == mutant.file);
        let anatomy = &files[&*mutant.file].anatomy;
        let tokens =
            anatomy.item_at(mutant.span).map_or(&[][..], |item| anatomy.tokens_in(item.span));
        return digest(tokens.iter().map(|token| &*token.text));
    }
    let source = project.sources.get(&mutant.file);
    let innermost = source.and_then(|source| source.outline.function_at(mutant.span));
    innermost.map_or_else(String::new, |function| function.digest.clone())
}

/// Of the test functions of that name in the test's package. Where there is none, as for a
/// doctest or a test that a macro writes, only the name is held to.
pub(crate) fn guard_digest(project: &Project, test: &Test) -> String {
    if test.kind == TestKind::Suite {
        return digest(SuiteTests::read(project).tokens_of(test).iter().map(String::as_str));
    }
    let package = project.sources.get(&test.target).map(|it| &it.package);
    let sources = project.sources.values();
    let functions = (sources.filter(|source| Some(&source.package) == package))
        .flat_map(|source| &source.outline.functions);
    let named = functions.filter(|function| {
        function.is_test && function.path.rsplit("::").next() == Some(last_part(&test.name))
    });
    digest(BTreeSet::from_iter(named.map(|it| it.digest.as_str())))
}
