//! `accept`: records that a survivor may stand.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use camino::Utf8PathBuf;
use redden_model::{AcceptanceKind, JudgedMutant, Mutant, MutantId, Report, Test};
use redden_mutators::Candidate;
use redden_project::settings::did_you_mean;
use redden_runner::Detail;

use super::replay::locate_all;
use super::replay_all::{open_survivors, rest_of_entries};
use super::settle::same_code;
use crate::follow_up::FollowUp;
use crate::select::discover::{is_unreadable, of_today, product_files, propose_everything};
use crate::source::identity::identities;
use crate::store::accepted::{AcceptedSurvivors, Record, same_code_reason};
use crate::store::lapse::{change, function_digest, guard_digest, last_part};
use crate::{Audit, Error, Judged};

/// Which survivors are meant. With no id, all that nobody has accepted and that the filters select.
#[derive(Debug, Clone, Default)]
pub struct AcceptChoice {
    /// Starts of ids.
    pub ids: Vec<String>,
    /// Also the rest of their entries.
    pub takes_entries: bool,
    /// Only in functions whose paths are these, or end so.
    pub functions: Vec<String>,
}

/// What has changed in the file of accepted survivors.
#[derive(Debug, Clone)]
pub struct Accepted {
    pub file: Utf8PathBuf,
    /// It has the survivors that were accepted, and those that turned out to survive no longer.
    pub report: Report,
    /// The names of the mutants whose records were taken out.
    pub removed: BTreeMap<MutantId, String>,
    /// How many survivors of the same entries nobody has accepted.
    pub left_in_entries: usize,
}

/// Why the user wants a survivor to stand.
#[derive(Debug, Clone)]
pub struct AcceptRequest {
    pub kind: AcceptanceKind,
    pub reason: String,
    /// A test's name, or the end of one.
    pub guard: Option<String>,
}

/// Judges the mutants again, which also shows that the guard is green. Unless all that are named
/// survive, none is recorded. With no `request`, they need no guard, since every audit compares their
/// code again. `reports` has the last one first.
pub(crate) fn accept(
    audit: &Audit<'_>,
    choice: &AcceptChoice,
    reports: &[&Report],
    request: Option<AcceptRequest>,
) -> Result<Accepted, Error> {
    if let Some(AcceptRequest { kind, reason, guard }) = &request {
        Record::check(*kind, reason, guard.is_some()).map_err(Error::Usage)?;
    }
    let mut candidates = locate_all(audit, &choice.ids, reports)?;
    let named = BTreeSet::from_iter(candidates.keys().cloned());
    let rest = &rest_of_entries(reports, &named) - &named;
    let mut others = Vec::from_iter(open_survivors(reports).into_iter().map(|it| &it.mutant));
    // A record may be newer than the reports, or have lapsed, and its reason must not be lost.
    others.retain(|it| !audit.accepted.records.contains_key(&it.id));
    if named.is_empty() {
        others.retain(|it| audit.passes_filters(it) && choice.has_function_of(it));
    } else {
        others.retain(|it| choice.takes_entries && rest.contains(&it.id));
    }
    candidates.extend(of_today(audit, others.iter().map(|it| (&it.id, &it.file)))?);
    if candidates.is_empty() {
        return Err(Error::Usage(
            "no survivor that nobody has accepted is selected; `cargo redden report --all` lists them".into(),
        ));
    }
    let (judged, others) = survivors(audit, candidates, &named, reports)?;
    let entries = &judged.entries;
    let (kind, reasons, guard) = match request {
        Some(AcceptRequest { kind, reason, guard }) => (kind, vec![reason; entries.len()], guard),
        None => (AcceptanceKind::Equivalent, same_code_reasons(audit, entries, reports)?, None),
    };
    let guard = guard.map(|name| find_test(&judged.tests, &name)).transpose()?;
    let record = |(entry, reason): (&JudgedMutant, String)| {
        record(audit, &entry.mutant, kind, reason, guard)
    };
    let records = entries.iter().zip(reasons).map(record).collect();
    let left_in_entries = if choice.takes_entries { 0 } else { rest.len() };
    Ok(Accepted { left_in_entries, ..write(audit, judged, records, others, reports)? })
}

impl AcceptChoice {
    fn has_function_of(&self, mutant: &Mutant) -> bool {
        let is_its_name = |name: &String| {
            let head = mutant.function.strip_suffix(name.as_str());
            head.is_some_and(|head| head.is_empty() || head.ends_with([':', '.']))
        };
        self.functions.is_empty() || self.functions.iter().any(is_its_name)
    }
}

/// A record whose function has only moved is written with its new id.
pub(crate) fn renew(audit: &Audit<'_>, reports: &[&Report]) -> Result<Accepted, Error> {
    let known = &audit.accepted.records;
    let selected = known.values().filter(|it| !it.rests_on_same_code());
    let mut candidates = of_today(audit, selected.map(|it| (&it.id, &it.file)))?;
    candidates.retain(|_, it| audit.passes_filters(&it.mutant));
    let (mut judged, others) = survivors(audit, candidates, &BTreeSet::new(), reports)?;
    judged.entries.retain(|JudgedMutant { mutant, .. }| {
        audit.accepted.written_ids.contains_key(&mutant.id)
            || change(audit.project, &known[&mutant.id], mutant, &judged.tests).is_some()
    });
    let mut records = Vec::new();
    for JudgedMutant { mutant, .. } in &judged.entries {
        let old = &known[&mutant.id];
        let guard =
            old.guard.as_ref().map(|it| find_test(&judged.tests, it.as_str())).transpose()?;
        records.push(record(audit, mutant, old.kind, old.reason.clone(), guard));
    }
    write(audit, judged, records, others, reports)
}

/// It builds nothing.
pub(crate) fn prune(audit: &Audit<'_>, reports: &[&Report]) -> Result<Accepted, Error> {
    let mut records = Vec::from_iter(audit.accepted.records.values());
    // A file that cannot be read has no mutants, and yet they are not gone.
    records.retain(|it| !is_unreadable(audit.project, &it.file));
    let existing = of_today(audit, records.iter().map(|it| (&it.id, &it.file)))?;
    let mut needed = HashSet::<_>::from_iter(existing.keys());
    for report in reports {
        let Some(memory) = &report.standing else { continue };
        for JudgedMutant { mutant, judgement, .. } in &report.mutants {
            let is_killed = judgement.verdict.is_killed();
            if is_killed && memory.history.get(&mutant.id).is_some_and(|it| !it.stale) {
                needed.remove(&mutant.id);
            }
        }
    }
    records.retain(|it| !needed.contains(&it.id));
    let written = Vec::from_iter(records.iter().map(|it| audit.accepted.written_id(&it.id)));
    Ok(Accepted {
        file: AcceptedSurvivors::write(&audit.project.root, &[], &written)?,
        report: audit.report("accept", Judged::default()),
        removed: records.iter().map(|it| (it.id.clone(), it.name.clone())).collect(),
        left_in_entries: 0,
    })
}

/// Its identity is left to [`add_identities`], which reads each file once.
fn record(
    audit: &Audit<'_>,
    mutant: &Mutant,
    kind: AcceptanceKind,
    reason: String,
    guard: Option<&Test>,
) -> Record {
    Record {
        id: mutant.id.clone(),
        name: mutant.name.clone(),
        file: mutant.file.clone(),
        kind,
        reason,
        function_digest: function_digest(audit.project, mutant),
        guard_digest: guard.map(|test| guard_digest(audit.project, test)),
        guard: guard.map(|test| test.name.clone()),
        identity: None,
    }
}

/// A record gets none if a mutant that nobody has accepted has the same. It would pass to that one
/// once its own function was deleted.
fn add_identities(audit: &Audit<'_>, records: &mut [Record]) -> Result<(), Error> {
    let all = propose_everything(audit, &product_files(audit.project))?.candidates;
    let mutants = Vec::from_iter(all.iter().map(|it| &it.mutant));
    let found = identities(&mutants, |file| audit.project.text_of(file));
    let mut by_id = HashMap::<_, _>::from_iter(mutants.iter().map(|it| &it.id).zip(found));
    for record in records.iter_mut() {
        record.identity = by_id.remove(&record.id).flatten();
    }
    by_id.retain(|id, _| !audit.accepted.records.contains_key(id));
    let of_others = HashSet::<_>::from_iter(by_id.into_values().flatten());
    for record in records {
        record.identity.take_if(|identity| of_others.contains(identity));
    }
    Ok(())
}

/// There is a record for each entry, in their order. The `others` have not survived.
fn write(
    audit: &Audit<'_>,
    judged: Judged,
    mut records: Vec<Record>,
    others: Vec<JudgedMutant>,
    reports: &[&Report],
) -> Result<Accepted, Error> {
    add_identities(audit, &mut records)?;
    let replaced =
        Vec::from_iter(records.iter().filter_map(|it| audit.accepted.written_ids.get(&it.id)));
    let file = AcceptedSurvivors::write(&audit.project.root, &records, &replaced)?;
    let mut report = audit.report("accept", Judged::default());
    for (entry, record) in judged.entries.into_iter().zip(&records) {
        report.mutants.push(JudgedMutant { accepted: Some(record.acceptance()), ..entry });
    }
    report.mutants.extend(others);
    for file in report.mutants.iter().map(|it| &it.mutant.file) {
        let source = audit.project.text_of(file).unwrap_or_default();
        report.sources.entry(file.clone()).or_insert_with(|| source.into());
    }
    FollowUp::new(audit, reports).record_builds(&mut report)?;
    Ok(Accepted { file, report, removed: BTreeMap::new(), left_in_entries: 0 })
}

/// Refuses unless all compile to the original's code.
fn same_code_reasons(
    audit: &Audit<'_>,
    entries: &[JudgedMutant],
    reports: &[&Report],
) -> Result<Vec<String>, Error> {
    let reason = |(entry, scope): (&JudgedMutant, Result<String, String>)| match scope {
        Ok(scope) => Ok(same_code_reason(&scope)),
        Err(why) => Err(Error::Usage(format!(
            "{} is not shown to have the same code: {why}\nKill it, or accept it with --reason.",
            entry.mutant.id
        ))),
    };
    let follow_up = FollowUp::new(audit, reports);
    let options = follow_up.options(&follow_up.build_for_last_report()?, Detail::Verdict);
    entries.iter().zip(same_code(audit, &Vec::from_iter(entries), &options)?).map(reason).collect()
}

/// Judges them again and gives the survivors and the others. It refuses unless all that are `named` survive.
fn survivors(
    audit: &Audit<'_>,
    candidates: BTreeMap<MutantId, Candidate>,
    named: &BTreeSet<MutantId>,
    reports: &[&Report],
) -> Result<(Judged, Vec<JudgedMutant>), Error> {
    let mut candidates = Vec::from_iter(candidates.into_values());
    candidates.sort_by_key(|it| (it.mutant.file.clone(), it.mutant.span, it.mutant.id.clone()));
    let mut judged = FollowUp::new(audit, reports).judge(candidates, 1.0)?;
    let others = judged.entries.extract_if(.., |it| !it.judgement.verdict.is_survivor());
    let others = Vec::from_iter(others);
    let other = others.iter().find(|it| named.contains(&it.mutant.id));
    if let Some(JudgedMutant { mutant, judgement, .. }) = other {
        let (verdict, cause) = judgement.verdict.words();
        return Err(Error::Usage(format!(
            "only a survivor can be accepted, and {} is {verdict}/{cause}",
            mutant.id
        )));
    }
    if judged.interrupted {
        return Err(redden_runner::Error::Interrupted.into());
    }
    Ok((judged, others))
}

/// The green test of that name, or the only one whose name ends so.
fn find_test<'a>(tests: &'a [Test], name: &str) -> Result<&'a Test, Error> {
    if let Some(test) = tests.iter().find(|test| test.name.as_str() == name) {
        return Ok(test);
    }
    let endings = ["::", " > ", "."].map(|joint| format!("{joint}{name}"));
    let found = Vec::from_iter(
        tests.iter().filter(|it| endings.iter().any(|end| it.name.as_str().ends_with(end))),
    );
    match found[..] {
        [test] => Ok(test),
        [] => {
            let names = tests.iter().map(|test| &test.name);
            let hint = did_you_mean(name, names.flat_map(|it| [it.as_str(), last_part(it)]));
            Err(Error::Usage(format!(
                "the guard `{name}` is not a test that runs and is green{hint}"
            )))
        }
        [a, b, ..] => Err(Error::Usage(format!(
            "the guard `{name}` could be `{}` or `{}`; give the whole name",
            a.name, b.name
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guard_is_found_by_its_name_or_a_unique_ending() {
        let tests =
            ["a::adds", "b::adds", "b::rounds_up", "parses", "c::parses"].map(|name| Test {
                name: name.into(),
                target: "src/lib.rs".into(),
                kind: redden_model::TestKind::Function,
            });
        let found = |name| find_test(&tests, name).map(|it| it.name.to_string());
        assert_eq!(found("parses").unwrap(), "parses");
        assert_eq!(found("rounds_up").unwrap(), "b::rounds_up");
        let refusal = |name| found(name).unwrap_err().to_string();
        assert!(refusal("adds").contains("could be `a::adds` or `b::adds`"));
        assert!(refusal("round_up").ends_with("is green; did you mean `rounds_up`?"));
    }
}
