//! `accept`: records that a survivor may stand.

use camino::Utf8PathBuf;
use redden_model::{AcceptanceKind, JudgedMutant, Mutant, Report, Test};
use redden_project::settings::did_you_mean;
use redden_runner::Detail;

use super::replay::judge_again;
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

pub(crate) fn accept_all(
    audit: &Audit<'_>,
    prefixes: &[impl AsRef<str>],
    last: Option<&Report>,
    request: AcceptRequest,
) -> Result<(Vec<Mutant>, Utf8PathBuf), Error> {
    Record::check(request.kind, &request.reason, request.guard.is_some()).map_err(Error::Usage)?;
    let judged = survivors(audit, prefixes, last)?;
    let guard = request.guard.map(|name| find_test(&judged.tests, &name)).transpose()?;
    let accepted = judged.entries.iter().map(|entry| (&entry.mutant, request.reason.clone()));
    write(audit, accepted.collect(), request.kind, guard)
}

pub(crate) fn accept_same_code(
    audit: &Audit<'_>,
    prefixes: &[impl AsRef<str>],
    last: Option<&Report>,
) -> Result<(Vec<Mutant>, Utf8PathBuf), Error> {
    let judged = survivors(audit, prefixes, last)?;
    let (entries, mut accepted) = (Vec::from_iter(&judged.entries), Vec::new());
    let follow_up = FollowUp::new(audit, last.as_slice());
    let options = follow_up.options(&follow_up.build_for_last_report()?, Detail::Verdict);
    let scopes = same_code(audit, &entries, &options)?;
    for (JudgedMutant { mutant, .. }, scope) in entries.iter().zip(scopes) {
        let scope = scope.map_err(|why| {
            Error::Usage(format!(
                "{} is not shown to have the same code: {why}\nKill it, or accept it with --reason.",
                mutant.id
            ))
        })?;
        accepted.push((mutant, same_code_reason(&scope)));
    }
    write(audit, accepted, AcceptanceKind::Equivalent, None)
}

/// Judges them again, and refuses unless all survive.
fn survivors(
    audit: &Audit<'_>,
    prefixes: &[impl AsRef<str>],
    last: Option<&Report>,
) -> Result<Judged, Error> {
    let judged = judge_again(audit, prefixes, last)?;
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

/// Each mutant comes with its reason.
fn write(
    audit: &Audit<'_>,
    accepted: Vec<(&Mutant, String)>,
    kind: AcceptanceKind,
    guard: Option<&Test>,
) -> Result<(Vec<Mutant>, Utf8PathBuf), Error> {
    let record = |(mutant, reason): &(&Mutant, String)| Record {
        id: mutant.id.clone(),
        name: mutant.name.clone(),
        file: mutant.file.clone(),
        kind,
        reason: reason.clone(),
        function_digest: function_digest(&audit.project, mutant),
        guard_digest: guard.map(|test| guard_digest(&audit.project, test)),
        guard: guard.map(|test| test.name.clone()),
    };
    let records = Vec::from_iter(accepted.iter().map(record));
    let file = AcceptedSurvivors::write(&audit.project.root, &records)?;
    Ok((accepted.into_iter().map(|(mutant, _)| mutant.clone()).collect(), file))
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
        let tests = ["a::adds", "b::adds", "b::rounds_up", "parses", "c::parses"]
            .map(|name| Test { name: name.into(), target: "src/lib.rs".into() });
        let found = |name| find_test(&tests, name).map(|it| it.name.to_string());
        assert_eq!(found("parses").unwrap(), "parses");
        assert_eq!(found("rounds_up").unwrap(), "b::rounds_up");
        let refusal = |name| found(name).unwrap_err().to_string();
        assert!(refusal("adds").contains("could be `a::adds` or `b::adds`"));
        assert!(refusal("round_up").ends_with("is green; did you mean `rounds_up`?"));
    }
}
