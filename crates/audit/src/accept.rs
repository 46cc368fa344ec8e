//! Accepting a survivor, and noticing when an acceptance no longer holds.

use std::collections::{BTreeSet, HashSet};

use camino::Utf8PathBuf;
use redden_model::{
    Acceptance, AcceptanceKind, Entry, Finding, Mutant, Report, Severity, Test, TestName, Verdict,
};
use redden_project::Project;
use redden_project::settings::did_you_mean;

use crate::digest::digest;
use crate::ledger::{Ledger, Record};
use crate::{Audit, Error, Judged};

/// Why the user wants a survivor to stand.
#[derive(Debug, Clone)]
pub struct Plea {
    pub kind: AcceptanceKind,
    pub reason: String,
    /// A test's name, or the end of one.
    pub guard: Option<String>,
}

impl Audit<'_> {
    /// Judges the mutant again, which also shows that the guard is green, and records it.
    /// Gives the mutant and the file that was written.
    pub fn accept(
        &self,
        prefix: &str,
        last: Option<&Report>,
        plea: Plea,
    ) -> Result<(Mutant, Utf8PathBuf), Error> {
        let (mut mutants, file) = self.accept_all(&[prefix], last, plea)?;
        Ok((mutants.remove(0), file))
    }

    /// As [`Audit::accept`], with one build for all. Unless all survive, none is recorded.
    pub fn accept_all(
        &self,
        prefixes: &[impl AsRef<str>],
        last: Option<&Report>,
        plea: Plea,
    ) -> Result<(Vec<Mutant>, Utf8PathBuf), Error> {
        Record::check(plea.kind, &plea.reason, plea.guard.is_some()).map_err(Error::Usage)?;
        let judged = self.judge_again(prefixes, last)?;
        let other = judged.entries.iter().find(|entry| !entry.judgement.verdict.is_survivor());
        if let Some(Entry { mutant, judgement, .. }) = other {
            let (verdict, cause) = judgement.verdict.words();
            return Err(Error::Usage(format!(
                "only a survivor can be accepted, and {} is {verdict}/{cause}",
                mutant.id
            )));
        }
        let guard = plea.guard.map(|name| find_test(&judged.tests, &name)).transpose()?;
        let mutants = Vec::from_iter(judged.entries.into_iter().map(|entry| entry.mutant));
        let record = |mutant: &Mutant| Record {
            id: mutant.id.clone(),
            name: mutant.name.clone(),
            file: mutant.file.clone(),
            kind: plea.kind,
            reason: plea.reason.clone(),
            function_digest: function_digest(&self.project, mutant),
            guard_digest: guard.map(|test| guard_digest(&self.project, test)),
            guard: guard.map(|test| test.name.clone()),
        };
        let file = Ledger::write(&self.project.root, &Vec::from_iter(mutants.iter().map(record)))?;
        Ok((mutants, file))
    }

    /// Marks the survivors whose acceptance holds, and adds a finding for each that has lapsed.
    /// [`Audit::report`] does this; a gate calls it to know sooner.
    pub fn mark_accepted(&self, judged: &mut Judged) {
        for entry in &mut judged.entries {
            let Some(record) = self.ledger.records.get(&entry.mutant.id) else {
                continue;
            };
            let lapse = match entry.judgement.verdict {
                Verdict::KilledByTest { .. } | Verdict::KilledByCompiler { .. } => {
                    record.lapse(Severity::Minor, "the mutant is now killed")
                }
                Verdict::Survived { .. } => match self.change(record, &entry.mutant, &judged.tests)
                {
                    Some(why) => record.lapse(Severity::Major, &why),
                    None => {
                        entry.accepted = Some(Acceptance {
                            kind: record.kind,
                            reason: record.reason.clone(),
                            guard: record.guard.clone(),
                        });
                        continue;
                    }
                },
                _ => continue,
            };
            judged.findings.push(lapse);
        }
    }

    /// What has changed since the record was written, if anything has.
    fn change(&self, record: &Record, mutant: &Mutant, tests: &[Test]) -> Option<String> {
        if function_digest(&self.project, mutant) != record.function_digest {
            return Some("its function has changed".into());
        }
        let guard = record.guard.as_ref()?;
        let Some(test) = tests.iter().find(|test| test.name == *guard) else {
            return Some(format!("its guard `{guard}` is gone, or no longer runs"));
        };
        (Some(guard_digest(&self.project, test)) != record.guard_digest)
            .then(|| format!("its guard `{guard}` has changed"))
    }

    /// A finding for each record whose mutant no mutator proposes any more, whatever the filters.
    pub(crate) fn vanished_acceptances(&self, entries: &[Entry]) -> Result<Vec<Finding>, Error> {
        let audited: HashSet<_> = entries.iter().map(|it| &it.mutant.id).collect();
        let mut unseen: Vec<_> = self.ledger.records.values().collect();
        unseen.retain(|record| !audited.contains(&record.id));
        let files: BTreeSet<_> = unseen.iter().map(|it| it.file.as_path()).collect();
        let proposals = self.propose_everything(&Vec::from_iter(files))?;
        let existing: HashSet<_> = proposals.candidates.iter().map(|it| &it.mutant.id).collect();
        unseen.retain(|record| !existing.contains(&record.id));
        let lapse = |record: &Record| record.lapse(Severity::Minor, "the mutant is gone");
        Ok(unseen.into_iter().map(lapse).collect())
    }
}

/// The green test of that name, or the only one whose name ends so.
fn find_test<'a>(tests: &'a [Test], name: &str) -> Result<&'a Test, Error> {
    if let Some(test) = tests.iter().find(|test| test.name.as_str() == name) {
        return Ok(test);
    }
    let ending = format!("::{name}");
    let found: Vec<_> = (tests.iter().filter(|it| it.name.as_str().ends_with(&ending))).collect();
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

fn last_part(test: &TestName) -> &str {
    let name = test.as_str();
    name.rsplit_once("::").map_or(name, |(_, last)| last)
}

/// Of the innermost function round the mutant; outside any, its id alone stands for the code.
fn function_digest(project: &Project, mutant: &Mutant) -> String {
    if project.scripts.contains_key(&mutant.file) {
        let anatomy =
            &crate::code::read(project, |file, _| file == mutant.file)[&*mutant.file].anatomy;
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
fn guard_digest(project: &Project, test: &Test) -> String {
    let package = project.sources.get(&test.target).map(|it| &it.package);
    let sources = project.sources.values();
    let functions = (sources.filter(|source| Some(&source.package) == package))
        .flat_map(|source| &source.outline.functions);
    let named = functions.filter(|function| {
        function.is_test && function.path.rsplit("::").next() == Some(last_part(&test.name))
    });
    digest(BTreeSet::from_iter(named.map(|it| it.digest.as_str())))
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
