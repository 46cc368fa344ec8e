//! `cases`: the user's own mutations, each of which names what must be seen.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{
    Entry, Finding, InconclusiveCause, Kill, MutantId, Report, Severity, Span, Verdict,
};
use redden_mutators::{Candidate, CustomEdit};
use redden_project::settings::{did_you_mean, read_toml};
use redden_runner::Detail;
use serde::Deserialize;

use crate::code::{self, Files};
use crate::inspect::is_named;
use crate::markers::Markers;
use crate::wording::{Rule, place, sentence, severity, some_of, table};
use crate::{Audit, Error};

const FILE: &str = "redden-cases.toml";
const NO_PROOF: &str = "The case shows nothing about the tests.";
const SURVIVED: Rule = Rule {
    name: "case-survived",
    impact: "The tests do not notice a fault that they are declared to catch.",
};
const WRONG_REASON: Rule = Rule {
    name: "case-wrong-reason",
    impact: "The red does not show that the intended check works.",
};
const REJECTED: Rule = Rule { name: "case-rejected", impact: NO_PROOF };
const UNCOMPILED: Rule = Rule { name: "case-killed-by-compiler", impact: NO_PROOF };
const STALE: Rule = Rule { name: "case-stale", impact: NO_PROOF };
const UNJUDGED: Rule = Rule { name: "case-unjudged", impact: NO_PROOF };
const UNISOLATED: Rule = Rule {
    name: "case-badly-isolated",
    impact: "Its red may come of another check than the one that it is meant for.",
};

pub(crate) const RULES: &[&str] = &[
    SURVIVED.name,
    WRONG_REASON.name,
    REJECTED.name,
    UNCOMPILED.name,
    STALE.name,
    UNJUDGED.name,
    UNISOLATED.name,
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    file: String,
    function: Option<String>,
    original: String,
    replacement: String,
    expect: String,
    test: Option<String>,
}

impl Audit<'_> {
    pub fn cases(&self, path: Option<&Utf8Path>) -> Result<Report, Error> {
        let mut cases =
            read(&path.map_or_else(|| self.project.root.join(FILE), Utf8Path::to_owned))?;
        for case in &mut cases {
            case.file = case.file.replace('\\', "/").trim_start_matches("./").into();
        }
        let files = code::read(&self.project, |file, _| cases.iter().any(|case| file == case.file));
        let (mut findings, mut rows, mut live, mut candidates) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for case in cases.iter().filter(|case| self.selects_file(case.file.as_str().into())) {
            match self.candidate(case, &files) {
                Ok(candidate) if !self.selects(&candidate.mutant) => {}
                Ok(candidate) => {
                    live.push(case);
                    candidates.push(candidate);
                }
                Err(why) => {
                    let remedy = format!("Bring the case up to date in {FILE}, or delete it.");
                    findings.push(STALE.finding(
                        Severity::Blocker,
                        (&case.name, &case.file),
                        sentence(format!("It no longer matches the source: {why}")),
                        remedy,
                    ));
                    rows.push([case.name.clone(), "stale".into(), String::new()]);
                }
            }
        }
        self.bound(&mut candidates)?;
        let mut judged = self.judge(candidates, Detail::Transcript)?;
        let markers = Markers::of(&self.project);
        for (case, entry) in live.into_iter().zip(&mut judged.entries) {
            findings.extend(case.settle(entry, &cases, markers.is_marked(&entry.mutant)));
            let (verdict, cause) = entry.judgement.verdict.words();
            let tests =
                some_of(entry.judgement.verdict.kills().iter().map(|kill| &kill.test), ", ");
            rows.push([case.name.clone(), format!("{verdict}/{cause}"), tests]);
        }
        judged.findings.extend(findings);
        let mut report = Report {
            tables: Vec::from_iter(table("Cases", ["case", "verdict", "red"], rows)),
            ..self.report("cases", judged)
        };
        report
            .notes
            .push("Cases are chosen by hand, so this score is not that of an audit.".into());
        self.conclude(&mut report);
        Ok(report)
    }

    fn candidate(&self, case: &Case, files: &Files<'_>) -> Result<Candidate, String> {
        let Some(file) = files.get(Utf8Path::new(&case.file)) else {
            let known = crate::discover::product_files(&self.project);
            return Err(format!(
                "no target or suite holds {}{}",
                case.file,
                did_you_mean(&case.file, known.iter().map(|it| it.as_str()))
            ));
        };
        let within: Vec<Span> = match &case.function {
            Some(name) => file
                .anatomy
                .items
                .iter()
                .filter(|item| is_named(&item.path, name))
                .map(|item| item.span)
                .collect(),
            None => vec![Span::new(0, file.text.len())],
        };
        // The case and the source may have been saved with different line ends.
        let line_end = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
        let [original, replacement] = [&case.original, &case.replacement]
            .map(|text| text.replace("\r\n", "\n").replace('\n', line_end));
        let starts = |span: &Span| {
            Vec::from_iter(
                file.text[span.range()].match_indices(&original).map(|(at, _)| span.start + at),
            )
        };
        let scope =
            case.function.as_ref().map_or_else(|| case.file.clone(), |name| format!("`{name}`"));
        let start = match Vec::from_iter(BTreeSet::from_iter(within.iter().flat_map(starts)))[..] {
            [start] => start,
            [] if within.is_empty() => {
                return Err(format!("{} has no function {scope}", case.file));
            }
            [] => return Err(format!("`{}` is not in {scope}", case.original)),
            ref all => {
                return Err(format!(
                    "`{}` is in {scope} {} times; quote more, or name a `function`",
                    case.original,
                    all.len()
                ));
            }
        };
        let (span, description) =
            (Span::new(start, start + original.len()), Some(format!("case \"{}\"", case.name)));
        let edit = CustomEdit { mutator: "case".into(), span, replacement, description };
        let mut candidate = code::candidates(&self.project, file.path, vec![edit])
            .map_err(|error| error.to_string())?
            .remove(0);
        // Two cases may make one edit, and expect different things of it.
        candidate.mutant.id = MutantId::from_parts([candidate.mutant.id.as_str(), &case.name]);
        Ok(candidate)
    }
}

fn read(path: &Utf8PathBuf) -> Result<Vec<Case>, Error> {
    let cases = if path.exists() { read_toml::<Written>(path)?.case } else { Vec::new() };
    let mut names = BTreeSet::new();
    let fault = cases.iter().find_map(|case| match () {
        () if case.original.is_empty() || case.expect.trim().is_empty() => {
            Some(format!("case \"{}\" has an empty `original` or `expect`; fill it in", case.name))
        }
        () => (!names.insert(&case.name))
            .then(|| format!("two cases are called \"{}\"; rename one", case.name)),
    });
    let none = "there are no cases; \
                write a [[case]] with name, file, original, replacement and expect";
    fault
        .or_else(|| cases.is_empty().then(|| none.into()))
        .map_or(Ok(cases), |fault| Err(Error::Usage(format!("{path}: {fault}"))))
}

fn shows(kill: &Kill, text: &str) -> bool {
    kill.message.contains(text) || kill.output.contains(text)
}

impl Case {
    fn is_own_test(&self, kill: &Kill) -> bool {
        self.test.as_ref().is_none_or(|name| is_named(kill.test.as_str(), name))
    }

    /// Holds a red to what the case expects, and gives the case's finding, if it has one.
    fn settle(&self, entry: &mut Entry, all: &[Self], is_marked: bool) -> Option<Finding> {
        let location = place(&entry.mutant);
        let (here, expect) = ((self.name.as_str(), location.as_str()), &self.expect);
        let blocker = |rule: Rule, message: String, remedy: &str| {
            Some(rule.finding(Severity::Blocker, here, message, remedy))
        };
        let kills = match &mut entry.judgement.verdict {
            Verdict::KilledByTest { killed_by, .. } => killed_by,
            Verdict::Survived { .. } => {
                return blocker(
                    SURVIVED,
                    "Every test stays green.".into(),
                    &format!("Add a test that fails with `{expect}`."),
                );
            }
            Verdict::Rejected { message, .. } => {
                return blocker(
                    REJECTED,
                    format!("The edit was never run: {message}."),
                    "Make `replacement` a change that parses.",
                );
            }
            Verdict::KilledByCompiler { message, .. } => {
                return blocker(
                    UNCOMPILED,
                    format!("The edit does not compile: {message}"),
                    "Make `replacement` compile.",
                );
            }
            Verdict::Inconclusive { cause: InconclusiveCause::Harness, message } => {
                return blocker(
                    WRONG_REASON,
                    format!("It ended before any test judged: {message}"),
                    "Make `replacement` something that the tests can run.",
                );
            }
            Verdict::Inconclusive { message, .. } | Verdict::Untried { message, .. } => {
                return Some(UNJUDGED.finding(
                    severity(is_marked),
                    here,
                    format!("It has no verdict: {message}."),
                    "Remove that cause, and run again.",
                ));
            }
        };
        let Some(right) =
            kills.iter().position(|kill| self.is_own_test(kill) && shows(kill, expect))
        else {
            let seen = kills.iter().find(|kill| self.is_own_test(kill)).unwrap_or(&kills[0]);
            let wanted =
                self.test.as_ref().map(|test| format!(" from `{test}`")).unwrap_or_default();
            let message = format!(
                "Expected `{expect}`{wanted}, and saw `{}` fail with: {}",
                seen.test, seen.message
            );
            entry.judgement.verdict =
                Verdict::inconclusive(InconclusiveCause::WrongReason, &message);
            return blocker(
                WRONG_REASON,
                message,
                "Make the test check for this very fault, or correct `expect`.",
            );
        };
        let is_apart =
            |other: &&Self| !expect.contains(&other.expect) && !other.expect.contains(expect);
        let tripped = all
            .iter()
            .filter(is_apart)
            .filter(|other| kills.iter().any(|kill| shows(kill, &other.expect)));
        let strangers = kills
            .iter()
            .filter(|kill| !self.is_own_test(kill))
            .map(|kill| format!("the test `{}`", kill.test));
        let also = some_of(
            tripped
                .map(|other| format!("`{}`, which case \"{}\" expects", other.expect, other.name))
                .chain(strangers),
            "; ",
        );
        kills[..=right].rotate_right(1);
        kills.iter_mut().for_each(|kill| kill.output.clear());
        entry.judgement.verdict = Verdict::killed(std::mem::take(kills))?;
        (!also.is_empty()).then(|| {
            UNISOLATED.finding(
                severity(is_marked),
                here,
                format!("It also trips {also}."),
                "Narrow the edit, or make each test check one thing.",
            )
        })
    }
}
