//! The files of cargo-mutants' `mutants.out/`, for scripts that read them.

use camino::Utf8PathBuf;
use redden_model::{JudgedMutant, KillCause, Mutant, Report, Verdict};
use serde_json::{Value, json};

use crate::diagnosis::{self, Evidence};
use crate::patch::patch;
use crate::place::Region;
use crate::text::{json_line, one_line};

/// The name of a list, and the `summary` of its mutants in `outcomes.json`.
type Outcome = (&'static str, &'static str);

const CAUGHT: Outcome = ("caught", "CaughtMutant");
const MISSED: Outcome = ("missed", "MissedMutant");
const TIMEOUT: Outcome = ("timeout", "Timeout");
const UNVIABLE: Outcome = ("unviable", "Unviable");

/// Each file's path within `mutants.out/`, and its text.
///
/// Untried and inconclusive mutants have no counterpart there, and are in no list.
pub fn mutants_out(report: &Report) -> Vec<(Utf8PathBuf, String)> {
    let evidence = Evidence::of(report);
    let judged: Vec<_> = (report.mutants.iter())
        .filter_map(|JudgedMutant { mutant, judgement, .. }| {
            Some((mutant, outcome(&judgement.verdict)?))
        })
        .collect();
    let mut files = Vec::new();
    let mut outcomes = Vec::new();
    for &(mutant, outcome) in &judged {
        let source = if outcome == MISSED { evidence.source(mutant) } else { None };
        let diff_path = source.map(|source| {
            // Not the id, which a report from elsewhere could make into any path.
            let path = Utf8PathBuf::from(format!("diff/{}.diff", files.len() + 1));
            files.push((path.clone(), patch(mutant, source)));
            path
        });
        outcomes.push(json!({
            "scenario": { "Mutant": scenario(mutant) },
            "summary": outcome.1,
            "log_path": null,
            "diff_path": diff_path,
            "phase_results": [],
        }));
    }
    let mut all = json!({ "outcomes": outcomes, "total_mutants": judged.len(), "success": 0 });
    for wanted in [CAUGHT, MISSED, TIMEOUT, UNVIABLE] {
        let listed = judged.iter().filter(|(_, outcome)| *outcome == wanted);
        let lines: Vec<_> = listed.map(|(mutant, _)| one_line(&mutant.name) + "\n").collect();
        all[wanted.0] = json!(lines.len());
        files.push((format!("{}.txt", wanted.0).into(), lines.concat()));
    }
    files.push(("outcomes.json".into(), json_line(&all)));
    files
}

fn outcome(verdict: &Verdict) -> Option<Outcome> {
    match verdict {
        Verdict::KilledByTest { cause: KillCause::Hang, .. } => Some(TIMEOUT),
        Verdict::KilledByTest { .. } => Some(CAUGHT),
        Verdict::Survived { .. } => Some(MISSED),
        Verdict::KilledByCompiler { .. } | Verdict::Rejected { .. } => Some(UNVIABLE),
        Verdict::Inconclusive { .. } | Verdict::Untried { .. } => None,
    }
}

fn scenario(mutant: &Mutant) -> Value {
    let function =
        (!mutant.function.is_empty()).then(|| json!({ "function_name": mutant.function }));
    json!({
        "name": mutant.name,
        "file": mutant.file,
        "function": function,
        "span": Region::of(mutant),
        "replacement": mutant.replacement,
        "genre": genre(mutant),
    })
}

/// cargo-mutants' word for the kind of edit, or the mutator's name for a kind that it lacks.
fn genre(mutant: &Mutant) -> &str {
    let description = diagnosis::description(mutant);
    let is_operator =
        |text: &str| !text.is_empty() && text.chars().all(|c| "+-*/%^&|<>=!".contains(c));
    match (mutant.original.trim(), mutant.replacement.trim()) {
        _ if mutant.replaces_body() => "FnValue",
        _ if description.starts_with("delete match arm ") => "MatchArm",
        _ if description.starts_with("replace match guard ") => "MatchArmGuard",
        _ if description.starts_with("delete field ") => "StructField",
        ("!" | "-", "") => "UnaryOperator",
        (original, replacement) if is_operator(original) && is_operator(replacement) => {
            "BinaryOperator"
        }
        _ => &mutant.mutator,
    }
}
