//! The mutation-testing-report-schema JSON that Stryker's viewers read. Their score equals ours.

use std::collections::BTreeMap;

use camino::Utf8Path;
use redden_model::{JudgedMutant, KillCause, Report, SurvivalCause, TestName, Verdict};
use serde::Serialize;
use serde_json::json;

use crate::diagnosis::{self, Evidence};
use crate::headline::Headline;
use crate::place::Region;
use crate::text::json_line;

#[derive(Serialize)]
struct File<'a> {
    language: &'a str,
    source: &'a str,
    mutants: Vec<Mutant<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Mutant<'a> {
    id: &'a str,
    mutator_name: &'a str,
    description: String,
    replacement: &'a str,
    location: Region,
    status: &'static str,
    status_reason: String,
    killed_by: Vec<&'a TestName>,
    covered_by: &'a [TestName],
}

pub(crate) fn render(report: &Report) -> String {
    let evidence = Evidence::of(report);
    let mut files = BTreeMap::new();
    for entry in &report.mutants {
        let path = &entry.mutant.file;
        let file = files.entry(path).or_insert_with(|| File {
            language: language(path),
            source: report.sources.get(path).map_or("", |it| it.trim_start_matches('\u{feff}')),
            mutants: Vec::new(),
        });
        file.mutants.push(mutant(&evidence, entry));
    }
    let mut test_files = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for test in &report.tests {
        let tests = test_files.entry(&test.target).or_default().entry("tests").or_default();
        tests.push(json!({ "id": test.name, "name": test.name }));
    }
    json_line(&json!({
        "schemaVersion": "2",
        // The schema demands thresholds. These are its viewers' defaults, and decide only colours.
        "thresholds": { "high": 80, "low": 60 },
        "framework": { "name": "redden", "version": env!("CARGO_PKG_VERSION") },
        "files": files,
        "testFiles": test_files,
        // The one place where the schema allows what it has no field for.
        "config": { "redden": {
            "gate": report.gate,
            "complete": report.complete,
            "summary": report.summary,
            "notes": Headline::of(&evidence).lines(),
            "findings": report.findings,
            "tables": report.stored_tables(),
        } },
    }))
}

fn mutant<'a>(evidence: &Evidence<'_>, entry: &'a JudgedMutant) -> Mutant<'a> {
    let JudgedMutant { mutant, judgement, .. } = entry;
    Mutant {
        id: mutant.id.as_str(),
        mutator_name: &mutant.mutator,
        description: diagnosis::description(mutant),
        replacement: &mutant.replacement,
        location: Region::of(mutant),
        status: status(&judgement.verdict),
        status_reason: evidence.explain(entry),
        killed_by: judgement.verdict.kills().iter().map(|kill| &kill.test).collect(),
        covered_by: &judgement.reached_by,
    }
}

fn status(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::KilledByTest { cause: KillCause::Hang, .. } => "Timeout",
        Verdict::KilledByTest { .. } => "Killed",
        Verdict::Survived { cause: SurvivalCause::Unreached, .. } => "NoCoverage",
        Verdict::Survived { .. } => "Survived",
        Verdict::KilledByCompiler { .. } => "CompileError",
        Verdict::Inconclusive { .. } => "RuntimeError",
        Verdict::Rejected { .. } | Verdict::Untried { .. } => "Ignored",
    }
}

fn language(path: &Utf8Path) -> &str {
    match path.extension().unwrap_or("text") {
        "rs" => "rust",
        "py" => "python",
        "js" => "javascript",
        "ts" => "typescript",
        other => other,
    }
}
