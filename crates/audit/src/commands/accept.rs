//! `accept`: records that a survivor may stand.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use redden_model::{AcceptanceKind, JudgedMutant, Mutant, Report, Test};
use redden_project::settings::did_you_mean;
use redden_runner::Detail;

use super::replay::locate;
use super::settle::same_code;
use crate::follow_up::FollowUp;
use crate::store::accepted::{AcceptedSurvivors, Record, same_code_reason};
use crate::store::lapse::{function_digest, guard_digest, last_part};
use crate::{Audit, Error, Judged};

/// Why the user wants a survivor to stand.
#[derive(Debug, Clone)]
pub struct AcceptRequest {
    pub kind: AcceptanceKind,
    pub reason: String,
    /// A test's name, or the end of one.
    pub guard: Option<String>,
}

/// Judges the mutants again, which also shows that the guard is green. Unless all survive, none
/// is recorded. With no `request`, they need no guard, since every audit compares their code again.
pub(crate) fn accept(
    audit: &Audit<'_>,
    prefixes: &[String],
    last: Option<&Report>,
    request: Option<AcceptRequest>,
) -> Result<(Vec<Mutant>, Utf8PathBuf), Error> {
    if let Some(AcceptRequest { kind, reason, guard }) = &request {
        Record::check(*kind, reason, guard.is_some()).map_err(Error::Usage)?;
    }
    let Judged { entries, tests, .. } = survivors(audit, prefixes, last)?;
    let (kind, reasons, guard) = match request {
        Some(AcceptRequest { kind, reason, guard }) => (kind, vec![reason; entries.len()], guard),
        None => (AcceptanceKind::Equivalent, same_code_reasons(audit, &entries, last)?, None),
    };
    let guard = guard.map(|name| find_test(&tests, &name)).transpose()?;
    let mutants = Vec::from_iter(entries.into_iter().map(|entry| entry.mutant));
    let record = |(mutant, reason): (&Mutant, String)| Record {
        id: mutant.id.clone(),
        name: mutant.name.clone(),
        file: mutant.file.clone(),
        kind,
        reason,
        function_digest: function_digest(audit.project, mutant),
        guard_digest: guard.map(|test| guard_digest(audit.project, test)),
        guard: guard.map(|test| test.name.clone()),
    };
    let records = Vec::from_iter(mutants.iter().zip(reasons).map(record));
    Ok((mutants, AcceptedSurvivors::write(&audit.project.root, &records)?))
}

/// Refuses unless all compile to the original's code.
fn same_code_reasons(
    audit: &Audit<'_>,
    entries: &[JudgedMutant],
    last: Option<&Report>,
) -> Result<Vec<String>, Error> {
    let reason = |(entry, scope): (&JudgedMutant, Result<String, String>)| match scope {
        Ok(scope) => Ok(same_code_reason(&scope)),
        Err(why) => Err(Error::Usage(format!(
            "{} is not shown to have the same code: {why}\nKill it, or accept it with --reason.",
            entry.mutant.id
        ))),
    };
    let follow_up = FollowUp::new(audit, last.as_slice());
    let options = follow_up.options(&follow_up.build_for_last_report()?, Detail::Verdict);
    entries.iter().zip(same_code(audit, &Vec::from_iter(entries), &options)?).map(reason).collect()
}

/// Judges them again, and refuses unless all survive.
fn survivors(audit: &Audit<'_>, ids: &[String], last: Option<&Report>) -> Result<Judged, Error> {
    let mut candidates = BTreeMap::new();
    for prefix in ids {
        let candidate = locate(audit, prefix, last)?;
        let Mutant { file, span, id, .. } = &candidate.mutant;
        candidates.insert((file.clone(), *span, id.clone()), candidate);
    }
    let judged =
        FollowUp::new(audit, last.as_slice()).judge(candidates.into_values().collect(), 1.0)?;
    let other = judged.entries.iter().find(|entry| !entry.judgement.verdict.is_survivor());
    if let Some(JudgedMutant { mutant, judgement, .. }) = other {
        let (verdict, cause) = judgement.verdict.words();
        return Err(Error::Usage(format!(
            "only a survivor can be accepted, and {} is {verdict}/{cause}",
            mutant.id
        )));
    }
    Ok(judged)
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
