//! What the page's scripts are given. Files and tests are named once and then numbered.

use std::collections::{BTreeMap, BTreeSet};

use redden_model::{Finding, JudgedMutant, KillCause, Report, Settlement, Table, TestName};
use serde::Serialize;

use crate::advice;
use crate::diagnosis::{self, Evidence};
use crate::headline::Headline;
use crate::place::Region;
use crate::text::{clip, one_line, visible};

const MESSAGE_LENGTH: usize = 2_000;

#[derive(Serialize)]
pub(super) struct Page<'a> {
    command: String,
    /// The packages that were audited.
    project: String,
    headline: Headline,
    counts: [(&'static str, usize); 6],
    findings: Vec<Finding>,
    tables: Vec<Table>,
    /// Those that follow the survivors.
    appendices: Vec<Table>,
    /// Whether `kills` names every red test, and not only the first.
    matrix: bool,
    files: Vec<File>,
    tests: Vec<String>,
    mutants: Vec<Mutant<'a>>,
    /// The open survivors, most pressing first.
    entries: Vec<ListEntry>,
}

#[derive(Serialize)]
struct File {
    path: String,
    source: String,
}

#[derive(Serialize)]
struct Mutant<'a> {
    id: &'a str,
    description: String,
    mutator: String,
    file: usize,
    function: String,
    #[serde(flatten)]
    region: Region,
    replacement: String,
    verdict: &'static str,
    cause: &'static str,
    accepted: bool,
    old: bool,
    engine: Option<String>,
    /// What was seen, then the neighbour's killer or the acceptance, then what `settle` has found.
    evidence: Vec<String>,
    settled: Option<&'static str>,
    step: Option<String>,
    /// How the first red test failed.
    failure: Option<String>,
    kills: Vec<(usize, KillCause)>,
    reach: Vec<usize>,
}

#[derive(Serialize)]
struct ListEntry {
    title: String,
    evidence: String,
    step: String,
    mutants: Vec<usize>,
}

impl<'a> Page<'a> {
    pub(super) fn of(report: &'a Report) -> Self {
        let evidence = Evidence::of(report);
        let entries = report.mutants.iter();
        let files = numbered(entries.clone().map(|entry| &entry.mutant.file));
        let reaching = entries.clone().flat_map(|it| &it.judgement.reached_by);
        let kills = entries.clone().flat_map(|it| it.judgement.verdict.kills());
        let in_baseline = report.tests.iter().map(|test| &test.name);
        let tests = numbered(in_baseline.chain(reaching).chain(kills.map(|kill| &kill.test)));
        let places: BTreeMap<_, _> =
            entries.clone().map(|entry| &entry.mutant.id).zip(0..).collect();
        let gaps = evidence.gaps.iter().map(|gap| {
            let diagnosis = evidence.diagnose(gap);
            ListEntry {
                title: advice::title(gap),
                evidence: Vec::from_iter(
                    [diagnosis.evidence].into_iter().chain(diagnosis.settlement),
                )
                .join(" "),
                step: diagnosis.step,
                mutants: gap.entries.iter().map(|entry| places[&entry.mutant.id]).collect(),
            }
        });
        let sources = files.keys().map(|&path| File {
            path: one_line(path.as_str()),
            source: report
                .sources
                .get(path)
                .map(|it| visible(it.trim_start_matches('\u{feff}')))
                .unwrap_or_default(),
        });
        let fixed = report.ratchet.iter().flat_map(|ratchet| &ratchet.fixed);
        let fixed = fixed.map(|(id, name)| [id.as_str(), name]);
        let fixed = Table::of("Fixed since the earlier report", ["id", "mutant"], fixed);
        Self {
            command: one_line(&report.command),
            project: project(report),
            headline: Headline::of(&evidence),
            counts: report.summary.counts(),
            findings: report.findings.iter().cloned().map(finding).collect(),
            tables: report.tables.iter().cloned().chain(fixed).map(table).collect(),
            appendices: crate::settled::appendices(report).into_iter().map(table).collect(),
            matrix: report.command == "tests"
                || entries.clone().any(|it| it.judgement.verdict.kills().len() > 1),
            mutants: entries
                .map(|entry| mutant(&evidence, entry, files[&entry.mutant.file], &tests))
                .collect(),
            entries: gaps.collect(),
            files: sources.collect(),
            tests: tests.keys().map(|test| one_line(test.as_str())).collect(),
        }
    }
}

fn project(report: &Report) -> String {
    let Some((first, others)) = report.packages.split_first() else { return String::new() };
    let mut words = format!("{} {}", first.name, first.version);
    if !others.is_empty() {
        words += &format!(" and {} more", others.len());
    }
    one_line(&words)
}

/// The distinct keys, each with its place in their order.
fn numbered<K: Ord>(keys: impl Iterator<Item = K>) -> BTreeMap<K, usize> {
    BTreeSet::from_iter(keys).into_iter().zip(0..).collect()
}

fn mutant<'a>(
    all: &Evidence<'_>,
    entry: &'a JudgedMutant,
    file: usize,
    tests: &BTreeMap<&TestName, usize>,
) -> Mutant<'a> {
    let JudgedMutant { mutant, judgement, .. } = entry;
    let (verdict, cause) = judgement.verdict.words();
    let kills = judgement.verdict.kills();
    let (evidence, step) = if entry.is_open() {
        let diagnosis = all.survivor(entry);
        ([Some(diagnosis.evidence), diagnosis.neighbour], Some(diagnosis.step))
    } else {
        ([kills.is_empty().then(|| all.what_was_seen(entry)), diagnosis::acceptance(entry)], None)
    };
    Mutant {
        id: mutant.id.as_str(),
        description: diagnosis::description(mutant),
        mutator: one_line(&mutant.mutator),
        file,
        function: one_line(&mutant.function),
        region: Region::of(mutant),
        replacement: visible(&mutant.replacement),
        verdict,
        cause,
        accepted: entry.accepted.is_some(),
        old: entry.old,
        engine: diagnosis::engine(entry),
        evidence: evidence.into_iter().flatten().chain(all.settlement(entry)).collect(),
        settled: all.settlements.get(&mutant.id).map(Settlement::word),
        step,
        failure: kills
            .first()
            .map(|kill| clip(&visible(&diagnosis::failure(kill)), MESSAGE_LENGTH)),
        kills: kills.iter().map(|kill| (tests[&kill.test], kill.cause)).collect(),
        reach: judgement.reached_by.iter().map(|test| tests[test]).collect(),
    }
}

fn finding(mut it: Finding) -> Finding {
    make_visible([
        &mut it.rule,
        &mut it.reference,
        &mut it.location,
        &mut it.message,
        &mut it.impact,
        &mut it.remedy,
    ]);
    it
}

fn table(mut it: Table) -> Table {
    make_visible(it.rows.iter_mut().flatten().chain(&mut it.columns).chain([&mut it.title]));
    it
}

fn make_visible<'a>(texts: impl IntoIterator<Item = &'a mut String>) {
    for text in texts {
        *text = visible(text);
    }
}
