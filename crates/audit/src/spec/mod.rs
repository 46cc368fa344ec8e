//! `spec`: is each requirement cited by a test, and does that test pin it?

mod markdown;
mod ties;

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use redden_model::{Entry, Finding, Report, Severity, TestName};
use redden_mutators::DELETE_GUARD;
use redden_project::settings::{did_you_mean, read_text};
use redden_runner::Detail;
use regex::Regex;

use self::markdown::Requirement;
use self::ties::Tie;
use crate::code;
use crate::markers::Markers;
use crate::wording::{Rule, cited, sentence, severity, some_of, table};
use crate::{Audit, Error};

/// Shapes like `INV-07`, `ERR-293-02` and `TC-NOM-07`.
const ID_PATTERN: &str = r"\b[A-Z]{2,}(?:-[A-Z0-9]+)*-[0-9]{2,}\b";

const UNCITED: Rule =
    Rule { name: "id-uncited", impact: "No test claims to check the requirement." };
const UNPINNED: Rule = Rule {
    name: "id-unpinned",
    impact: "The citation reads as proof, and the requirement can be broken all the same.",
};
const UNTIED: Rule =
    Rule { name: "id-untied", impact: "Nothing was measured: the citation is taken on trust." };
const UNKNOWN: Rule =
    Rule { name: "id-unknown", impact: "The test claims a requirement that does not exist." };
const CONFLICT: Rule = Rule { name: "id-conflict", impact: "A citation of it could mean either." };

pub(crate) const RULES: &[&str] =
    &[UNCITED.name, UNPINNED.name, UNTIED.name, UNKNOWN.name, CONFLICT.name];

/// By id, each definition and where it is.
type Definitions = BTreeMap<String, Vec<(Requirement, String)>>;

impl Audit<'_> {
    pub fn spec(&self, paths: &[Utf8PathBuf]) -> Result<Report, Error> {
        let pattern = self.settings.id_pattern.as_deref().unwrap_or(ID_PATTERN);
        let pattern = Regex::new(pattern).map_err(|error| {
            Error::Usage(format!("the setting `id-pattern` is not valid: {error}"))
        })?;
        let definitions = self.definitions(paths, &pattern)?;
        let (files, markers, guards) =
            (code::read(&self.project, |_, _| true), Markers::of(&self.project), self.guards()?);
        let known: BTreeSet<&str> = definitions.keys().map(String::as_str).collect();
        let citations = ties::citations(&files, &known, &pattern);
        let own_ties = |all: &Vec<(Requirement, String)>| {
            Vec::from_iter(
                all.iter().flat_map(|(it, _)| ties::own_ties(it, &files, &markers, &guards)),
            )
        };
        let own: BTreeMap<&str, _> =
            definitions.iter().map(|(id, all)| (id.as_str(), own_ties(all))).collect();
        let ties_of = |id: &str| {
            Vec::from_iter(mentioned(&definitions, id).into_iter().flat_map(|id| own[id].clone()))
        };
        let ties: BTreeMap<&str, Vec<Tie<'_>>> =
            known.iter().map(|&id| (id, ties_of(id))).collect();

        let mut proposals = self.discover()?;
        let measured = Vec::from_iter(
            ties.iter().filter(|(id, _)| citations.contains_key(**id)).flat_map(|(_, ties)| ties),
        );
        proposals.candidates.retain(|it| measured.iter().any(|tie| tie.holds(&it.mutant)));
        self.bound(&mut proposals.candidates)?;
        let mut judged = self.judge(proposals.candidates, Detail::Matrix)?;
        self.mark_accepted(&mut judged);

        let (mut findings, mut rows) = (markers.malformed.clone(), Vec::new());
        for (id, all) in &definitions {
            let (Requirement { statement, .. }, location) = &all[0];
            let tied = Vec::from_iter(
                judged
                    .entries
                    .iter()
                    .filter(|entry| ties[&**id].iter().any(|tie| tie.holds(&entry.mutant))),
            );
            let is_marked = ties[&**id].iter().any(|tie| matches!(tie, Tie::Marker(_)))
                || tied.iter().any(|it| markers.is_marked(&it.mutant));
            let citing = citations.get(id).map_or(&[][..], Vec::as_slice);
            let tests = citing.iter().flat_map(|(file, item)| {
                code::instances(&self.project, file.path, item, &judged.tests)
            });
            let trace = Trace {
                id,
                location,
                ties: &ties[&**id],
                tied: &tied,
                tests: tests.collect(),
                is_cited: !citing.is_empty(),
                is_marked,
            };
            let (status, finding) = trace.status();
            findings.extend(finding.into_iter().chain(conflict(id, all, is_marked)));
            let functions =
                BTreeSet::from_iter(tied.iter().map(|entry| entry.mutant.function.clone()));
            let code = if functions.is_empty() {
                ties[&**id].iter().map(Tie::place).collect()
            } else {
                functions
            };
            let names = some_of(citing.iter().map(|(_, item)| &item.path), ", ");
            rows.push([id.clone(), statement.clone(), names, some_of(code, ", "), status.into()]);
        }
        for (id, citing) in citations.iter().filter(|(id, _)| !known.contains(id.as_str())) {
            let tests = some_of(citing.iter().map(|(_, item)| format!("`{}`", item.path)), ", ");
            let message = sentence(format!(
                "{id} is cited by {tests}, and the spec does not define it{}",
                did_you_mean(id, known.iter().copied())
            ));
            findings.push(UNKNOWN.finding(
                Severity::Major,
                (id, &citing[0].0.place_of(citing[0].1)),
                message,
                "Correct the citation, or add the requirement.",
            ));
        }
        judged.findings.extend(findings);
        let tables = Vec::from_iter(table(
            "Traceability",
            ["id", "statement", "tests", "code", "status"],
            rows,
        ));
        let mut report = Report { tables, ..self.report("spec", judged) };
        report.notes.push(
            "Only code that is tied to a cited id was mutated. The prose itself is not checked."
                .into(),
        );
        self.conclude(&mut report);
        Ok(report)
    }

    fn definitions(&self, paths: &[Utf8PathBuf], pattern: &Regex) -> Result<Definitions, Error> {
        let mut definitions = Definitions::new();
        for path in paths {
            let path = if path.exists() { path.clone() } else { self.project.root.join(path) };
            let requirements = markdown::requirements(&read_text(&path)?, pattern);
            if requirements.is_empty() {
                return Err(Error::Usage(format!(
                    "{path} defines no requirement: no item, row or heading starts \
                     with an id that matches `{pattern}`; \
                     set `id-pattern` in redden.toml if yours look different"
                )));
            }
            let name = redden_project::relative(&self.project.root, &path.canonicalize_utf8()?);
            for requirement in requirements {
                let location = format!("{name}:{}", requirement.line);
                definitions
                    .entry(requirement.id.clone())
                    .or_default()
                    .push((requirement, location));
            }
        }
        Ok(definitions)
    }
}

/// The id itself, those that it mentions, and so on.
fn mentioned<'a>(definitions: &'a Definitions, id: &str) -> BTreeSet<&'a str> {
    let (mut found, mut open) = (BTreeSet::new(), vec![id]);
    while let Some(id) = open.pop() {
        if let Some((id, all)) =
            definitions.get_key_value(id).filter(|(id, _)| !found.contains(id.as_str()))
        {
            found.insert(id.as_str());
            open.extend(all.iter().flat_map(|(it, _)| &it.mentions).map(String::as_str));
        }
    }
    found
}

fn conflict(id: &str, all: &[(Requirement, String)], is_marked: bool) -> Option<Finding> {
    let letters = |it: &Requirement| {
        it.statement.to_lowercase().replace(|it: char| it.is_whitespace() || ".:;".contains(it), "")
    };
    let mut stated = all.iter().filter(|(it, _)| !it.statement.is_empty());
    let (first, here) = stated.next()?;
    let (other, there) = stated.find(|(other, _)| letters(other) != letters(first))?;
    let message = format!(
        "{id} is defined as \"{}\" ({here}) and as \"{}\" ({there}).",
        first.statement, other.statement
    );
    Some(CONFLICT.finding(
        severity(is_marked),
        (id, there),
        message,
        "Give one of them another id, or make them agree.",
    ))
}

/// All that is known of one id.
struct Trace<'a> {
    id: &'a str,
    location: &'a str,
    ties: &'a [Tie<'a>],
    tied: &'a [&'a Entry],
    /// The citing tests that run.
    tests: BTreeSet<&'a TestName>,
    is_cited: bool,
    is_marked: bool,
}

impl Trace<'_> {
    fn status(&self) -> (&'static str, Option<Finding>) {
        let (id, here, severity) = (self.id, (self.id, self.location), severity(self.is_marked));
        let is_measured = self.tied.iter().any(|entry| code::is_tested(entry));
        if !self.is_cited || is_measured && self.tests.is_empty() {
            let message =
                format!("No test {}cites {id}.", if self.is_cited { "that runs " } else { "" });
            return (
                "uncited",
                Some(UNCITED.finding(
                    severity,
                    here,
                    message,
                    format!("Write a test for it, with {id} in its comment or its name."),
                )),
            );
        }
        let breaks = self.tied.iter().filter(|entry| self.is_broken_by(entry));
        if let Some(edit) =
            breaks.min_by_key(|entry| (!entry.is_open(), entry.mutant.mutator != DELETE_GUARD))
        {
            let tests = some_of(self.tests.iter().map(|test| format!("`{test}`")), ", ");
            let message =
                format!("{id} is cited by {tests}, and no citing test objects to {}.", cited(edit));
            let remedy = format!(
                "Make a citing test fail on that edit; `cargo redden show {}` has the patch.",
                edit.mutant.id
            );
            return ("unpinned", Some(UNPINNED.finding(severity, here, message, remedy)));
        }
        if !is_measured {
            let what = if self.ties.is_empty() {
                "no code is tied to it"
            } else {
                "no mutant of its code was judged"
            };
            let remedy = format!(
                "Put `@invariant {id}: ..` on its code, or name its error or function in a code span."
            );
            return (
                "untied",
                Some(UNTIED.finding(
                    Severity::Minor,
                    here,
                    format!("{id} is cited, but {what}."),
                    remedy,
                )),
            );
        }
        (
            if self.tied.iter().any(|entry| code::is_unjudged(entry)) {
                "partly judged"
            } else {
                "pinned"
            },
            None,
        )
    }

    fn is_broken_by(&self, entry: &Entry) -> bool {
        let is_missed =
            entry.judgement.verdict.kills().iter().all(|kill| !self.tests.contains(&kill.test));
        // An edit that makes a guard fire more often leaves its requirement standing, and other
        // tests object to that. So of what they kill, only the guard's deletion counts.
        let counts = entry.is_open()
            || entry.mutant.mutator == DELETE_GUARD
            || self
                .ties
                .iter()
                .any(|tie| !matches!(tie, Tie::Guard(_)) && tie.holds(&entry.mutant));
        code::is_tested(entry) && entry.accepted.is_none() && is_missed && counts
    }
}
