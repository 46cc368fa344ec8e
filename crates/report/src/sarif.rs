//! SARIF 2.1.0: a result for each missing test, each accepted survivor and each finding.

use std::collections::BTreeMap;

use redden_model::{Finding, JudgedMutant, Mutant, MutantId, Report, Severity};
use serde_json::{Value, json};

use crate::diagnosis::{self, Evidence};
use crate::headline::Headline;
use crate::place::{Region, file_and_line, in_repository};
use crate::text::{finding_line, json_line, one_line};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub refuses a file that has more.
const MOST_RESULTS: usize = 25_000;
/// GitHub shows no more locations of one result.
const MOST_RELATED: usize = 100;
const FINGERPRINT: &str = "reddenId/v1";

pub(crate) fn render(report: &Report) -> String {
    let evidence = Evidence::of(report);
    let mut rules = BTreeMap::new();
    let mut results = Vec::new();
    let mut seen = BTreeMap::<_, usize>::new();
    for it in &report.findings {
        rules.entry(it.rule.clone()).or_insert_with(|| rule(&it.rule, &it.rule, &it.impact));
        let ordinal = seen.entry((&it.rule, &it.reference)).or_default();
        results.push(finding(report, it, *ordinal));
        *ordinal += 1;
    }
    for entry in report.mutants.iter().filter(|it| it.judgement.verdict.is_survivor()) {
        if evidence.gap_of(entry).is_some_and(|gap| gap.lead().mutant.id != entry.mutant.id) {
            continue;
        }
        let mutator = &entry.mutant.mutator;
        let id = format!("survived/{mutator}");
        results.push(survivor(&evidence, entry, &id));
        rules.entry(id).or_insert_with_key(|id| {
            let advice =
                report.advice.get(mutator).map_or("Add a test that kills it.", String::as_str);
            rule(id, &format!("The tests do not notice a mutant of {mutator}"), advice)
        });
    }
    let mut lines = Headline::of(&evidence).lines();
    if let more @ 1.. = results.len().saturating_sub(MOST_RESULTS) {
        results.sort_by_key(|it| it["level"] == "note");
        results.truncate(MOST_RESULTS);
        lines.push(format!("Left out to fit GitHub's limit: {more} results. report.json has all."));
    }
    let notifications: Vec<_> =
        (lines.iter()).map(|line| json!({ "level": "note", "message": message(line) })).collect();
    let tables = report.tables_for_readers();
    json_line(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "redden",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": rules.into_values().collect::<Vec<_>>(),
            } },
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": report.complete,
                "toolExecutionNotifications": notifications,
            }],
            "results": results,
            "properties": { "gate": report.gate, "summary": report.summary, "tables": tables },
        }],
    }))
}

fn rule(id: &str, summary: &str, help: &str) -> Value {
    json!({ "id": id, "shortDescription": message(summary), "help": message(help) })
}

fn survivor(evidence: &Evidence<'_>, entry: &JudgedMutant, rule: &str) -> Value {
    let mutant = &entry.mutant;
    let text = format!("{}. {}", diagnosis::description(mutant), evidence.explain(entry));
    let mut result = json!({
        "ruleId": rule,
        "level": if entry.is_open() && !entry.old { "warning" } else { "note" },
        "message": message(&text),
        "locations": [{ "physicalLocation": place(evidence.report, mutant) }],
        "partialFingerprints": { FINGERPRINT: mutant.id },
        "properties": { "cause": entry.judgement.verdict.words().1 },
    });
    let others = evidence.gap_of(entry).map_or(&[][..], |gap| &gap.entries[1..]);
    if !others.is_empty() {
        let related = |(number, other): (usize, &&JudgedMutant)| {
            let text = format!("{} [{}]", diagnosis::description(&other.mutant), other.mutant.id);
            let place = place(evidence.report, &other.mutant);
            json!({ "id": number, "physicalLocation": place, "message": message(&text) })
        };
        result["relatedLocations"] =
            others.iter().enumerate().take(MOST_RELATED).map(related).collect();
    }
    if let Some(settlement) = evidence.settlements.get(&mutant.id) {
        result["properties"]["settled"] = json!(settlement);
    }
    if let Some(accepted) = &entry.accepted {
        result["suppressions"] =
            json!([{ "kind": "external", "justification": one_line(&accepted.reason) }]);
    }
    if entry.old || evidence.report.ratchet.is_some() {
        result["baselineState"] = json!(if entry.old { "unchanged" } else { "new" });
    }
    result
}

fn place(report: &Report, mutant: &Mutant) -> Value {
    let Region { start, end } = Region::of(mutant);
    json!({
        "artifactLocation": { "uri": uri(&in_repository(report, mutant.file.as_str())) },
        "region": {
            "startLine": start.line, "startColumn": start.column,
            "endLine": end.line, "endColumn": end.column,
        },
    })
}

/// `ordinal` tells apart findings of one rule about one reference.
fn finding(report: &Report, finding: &Finding, ordinal: usize) -> Value {
    // Code scanning refuses a result without a place, so the manifest stands for the project.
    let (file, line) = file_and_line(finding).unwrap_or(("Cargo.toml", None));
    let id = MutantId::from_parts([&*finding.rule, &finding.reference, file, &ordinal.to_string()]);
    json!({
        "ruleId": finding.rule,
        "level": match finding.severity {
            Severity::Blocker => "error",
            Severity::Major => "warning",
            Severity::Minor => "note",
        },
        "message": message(&finding_line(finding)),
        "locations": [{ "physicalLocation": {
            "artifactLocation": { "uri": uri(&in_repository(report, file)) },
            "region": { "startLine": line.unwrap_or(1) },
        } }],
        "partialFingerprints": { FINGERPRINT: id },
    })
}

/// SARIF reads `{0}` as a placeholder and `[text](target)` as a link.
fn message(text: &str) -> Value {
    let mut text = one_line(text).replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    json!({ "text": text })
}

fn uri(path: &str) -> String {
    let spell = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    path.bytes().map(spell).collect()
}
