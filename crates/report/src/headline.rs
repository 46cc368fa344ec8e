//! What every format says about the audit as a whole.

use std::collections::BTreeMap;

use redden_model::{Finding, JudgedMutant, KillCause, Report, Severity, Verdict, count};
use serde::Serialize;

use crate::diagnosis::Evidence;
use crate::settled;
use crate::text::{one_line, percent, quoted};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tone {
    Good,
    Doubtful,
    Bad,
}

/// Each part is one line of visible text.
#[derive(Debug, Serialize)]
pub(crate) struct Headline {
    /// Whether a change is tested.
    pub(crate) lead: Option<String>,
    pub(crate) verdict: String,
    pub(crate) tone: Tone,
    /// The six counts and the score, which is never shown without them.
    pub(crate) figures: String,
    pub(crate) score: String,
    /// What was not audited, how the verdicts were reached, and the report's own notes.
    pub(crate) notes: Vec<String>,
    pub(crate) next: Option<String>,
}

impl Headline {
    pub(crate) fn of(evidence: &Evidence<'_>) -> Self {
        let report = evidence.report;
        let (verdict, tone) = verdict(report);
        let counts = report.summary.counts().map(|(word, n)| format!("{n} {word}"));
        let candidates = count(report.summary.candidates, "mutant");
        let score = score(report);
        Self {
            lead: report.lead.as_deref().map(one_line),
            verdict,
            tone,
            figures: format!("{candidates}: {}; {score}", counts.join(", ")),
            score,
            notes: notes(evidence).iter().map(|note| one_line(note)).collect(),
            next: next(evidence).map(|step| one_line(&step)),
        }
    }

    /// The verdict, the figures, the notes and the next step.
    pub(crate) fn lines(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.lead.clone());
        lines.extend([self.verdict.clone(), self.figures.clone()]);
        lines.extend(self.notes.iter().cloned());
        lines.extend(self.next.iter().map(|step| format!("Next: {step}")));
        lines
    }
}

pub(crate) fn entries(number: usize) -> String {
    format!("{number} {}", if number == 1 { "entry" } else { "entries" })
}

fn score(report: &Report) -> String {
    let killed = report.summary.killed_by_test;
    match killed + report.summary.survived {
        0 => "no score".to_owned(),
        judged => format!("score {} ({killed} of {judged})", percent(killed, judged)),
    }
}

fn how_many(report: &Report, wanted: impl Fn(&JudgedMutant) -> bool) -> usize {
    report.mutants.iter().filter(|entry| wanted(entry)).count()
}

fn verdict(report: &Report) -> (String, Tone) {
    use redden_model::Gate::{Block, Pass, Warn};
    let summary = &report.summary;
    let new = report.new_survivors();
    let not_clean = |why: &str| (format!("Not shown to be clean: {why}"), Tone::Doubtful);
    let in_doubt = how_many(report, |it| it.judgement.verdict.is_in_doubt());
    match report.gate {
        Some(gate) => {
            let tone = match gate {
                Pass => Tone::Good,
                Warn => Tone::Doubtful,
                Block => Tone::Bad,
            };
            (format!("{gate}: {}", rule_counts(&report.findings)), tone)
        }
        None if new > 0 => {
            let noun = if report.ratchet.is_some() { "new survivor" } else { "survivor" };
            (format!("{} that nobody has accepted", count(new, noun)), Tone::Bad)
        }
        None if !report.complete => not_clean("results are missing"),
        None if in_doubt > 0 => not_clean(&count(in_doubt, "inconclusive verdict")),
        None if report.is_diff_empty => ("Nothing to judge".to_owned(), Tone::Good),
        None if summary.score.is_none() && report.is_finished_shard() => {
            ("Nothing to judge in this shard".to_owned(), Tone::Good)
        }
        None if summary.score.is_none() => not_clean("the tests judged no mutant"),
        None if summary.survived == 0 => ("No survivors".to_owned(), Tone::Good),
        None if report.ratchet.is_some() => ("No new survivors".to_owned(), Tone::Good),
        None => ("Every survivor is accepted".to_owned(), Tone::Good),
    }
}

/// How often each rule fired, blockers first.
fn rule_counts(findings: &[Finding]) -> String {
    let by_severity = [Severity::Blocker, Severity::Major, Severity::Minor].map(|severity| {
        let found = findings.iter().filter(|finding| finding.severity == severity);
        let (total, rules) = tally(found.map(|finding| finding.rule.as_str()))?;
        Some(format!("{total} {severity} ({})", one_line(&rules)))
    });
    match by_severity.into_iter().flatten().collect::<Vec<_>>() {
        parts if parts.is_empty() => "no findings".to_owned(),
        parts => parts.join(", "),
    }
}

/// How many words there are, and `2 this, 1 that`.
fn tally<'a>(words: impl Iterator<Item = &'a str>) -> Option<(usize, String)> {
    let mut counts = BTreeMap::<_, usize>::new();
    for word in words {
        *counts.entry(word).or_default() += 1;
    }
    let parts: Vec<_> = counts.iter().map(|(word, n)| format!("{n} {word}")).collect();
    (!parts.is_empty()).then(|| (counts.values().sum(), parts.join(", ")))
}

fn notes(evidence: &Evidence<'_>) -> Vec<String> {
    let report = evidence.report;
    let causes = |wanted: fn(&Verdict) -> bool| {
        let verdicts = report.mutants.iter().map(|entry| &entry.judgement.verdict);
        tally(verdicts.filter(|it| wanted(it)).map(|it| it.words().1)).map(|(_, causes)| causes)
    };
    let mut notes = Vec::new();
    if !report.complete {
        notes.push("Incomplete: the run was interrupted, or a shard is missing.".to_owned());
    }
    let is_hang = |entry: &JudgedMutant| {
        matches!(entry.judgement.verdict, Verdict::KilledByTest { cause: KillCause::Hang, .. })
    };
    if let hangs @ 1.. = how_many(report, is_hang) {
        notes.push(format!(
            "Hangs: {hangs} of {} by a test. If tests may only be slow, raise --min-timeout.",
            count(report.summary.killed_by_test, "kill")
        ));
    }
    if let Some(causes) = causes(Verdict::is_survivor) {
        notes.push(format!("Survived: {causes}."));
    }
    if let (gaps @ 1.., None) = (evidence.gaps.len(), report.gate) {
        notes.push(format!("They fold into {}, one for each missing test.", entries(gaps)));
    }
    if !evidence.settlements.is_empty() {
        notes.push(format!(
            "Settled {}. {}",
            settled::tally(&evidence.settlements),
            settled::CAVEAT
        ));
    }
    if let accepted @ 1.. = how_many(report, |entry| entry.accepted.is_some()) {
        notes.push(format!("Accepted: {}, still counted as survived.", count(accepted, "mutant")));
    }
    if let Some(ratchet) = &report.ratchet {
        let new = report.new_survivors();
        let old = how_many(report, |it| it.is_open() && it.old);
        let fixed = ratchet.fixed.len();
        notes.push(format!("Since the earlier report: {new} new, {fixed} fixed, {old} old."));
        if let unjudged @ 1.. = ratchet.still_new.len() {
            notes.push(format!(
                "Of the new ones, {unjudged} had no verdict in this run, and stay new."
            ));
        }
    }
    if let Some(standing) = &report.standing {
        if let stale @ 1.. = standing.history.values().filter(|it| it.stale).count() {
            let verdicts = count(stale, "verdict");
            notes.push(format!(
                "Stale: {verdicts}, whose code has changed since. A run judges them again."
            ));
        }
        notes.extend(crate::trend::sentence(&standing.nights));
    }
    if let Some(causes) = causes(|it| matches!(it, Verdict::Inconclusive { .. })) {
        notes.push(format!("Inconclusive: {causes}."));
    }
    if let Some(causes) = causes(|it| matches!(it, Verdict::Untried { .. })) {
        notes.push(format!("Untried: {causes}. The score says nothing about these."));
    }
    if let handed @ 1.. = how_many(report, |entry| entry.judgement.handed_over.is_some()) {
        let built = how_many(report, |entry| entry.judgement.engine.is_some()).max(handed);
        let share = percent(handed, built);
        notes.push(format!("Sent to the plain engine: {handed} of {built} ({share})."));
    }
    if let Some(reused @ 1..) = report.reused {
        notes.push(format!("Reused from an earlier run: {}.", count(reused, "verdict")));
    }
    notes.extend(report.notes.iter().cloned());
    if report.is_diff_empty {
        notes.push(Report::EMPTY_DIFF.into());
    }
    notes
}

fn next(evidence: &Evidence<'_>) -> Option<String> {
    let report = evidence.report;
    let worst = report.findings.iter().min_by_key(|finding| finding.severity);
    let remedy = worst.filter(|it| it.severity != Severity::Minor).map(|finding| {
        format!("{} ({}): {}", quoted(&finding.reference), finding.rule, finding.remedy)
    });
    if report.gate.is_some() {
        return remedy;
    }
    let survivor = evidence.gaps.first().map(|gap| {
        let mutant = &gap.lead().mutant;
        let place = format!("{}:{}", mutant.file, mutant.line);
        let step = evidence.diagnose(gap).step;
        format!("{place}: {step} Then run `cargo redden replay {}`.", mutant.id)
    });
    let doubt = || {
        let id = &report.mutants.iter().find(|it| it.judgement.verdict.is_in_doubt())?.mutant.id;
        Some(format!("See why a verdict is inconclusive with `cargo redden show {id}`."))
    };
    let still_new = report.ratchet.as_ref().and_then(|it| it.still_new.first_key_value()).map(|(id, name)| {
        format!("{} was new in the earlier report. Kill or accept it, and run `cargo redden replay {id}`.", quoted(name))
    });
    settled::next(&evidence.settlements, "witnesses.patch")
        .or(still_new)
        .or(survivor)
        .or(remedy)
        .or_else(doubt)
}
