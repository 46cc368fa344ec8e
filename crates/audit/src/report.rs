//! From verdicts to a report.

use redden_model::{FORMAT, Report, Summary};

use crate::select::sample;
use crate::{Audit, Judged};

pub(crate) fn assemble(audit: &Audit<'_>, command: &str, mut judged: Judged) -> Report {
    audit.mark_accepted(&mut judged);
    let Judged { entries: mut mutants, mut findings, .. } = judged;
    // Stable, so that mutants of one place keep the catalog's order.
    mutants.sort_by(|a, b| {
        let (a, b) = (&a.mutant, &b.mutant);
        (a.file.as_str(), a.span.start).cmp(&(b.file.as_str(), b.span.start))
    });
    findings.sort();
    findings.dedup();
    let mut report = Report {
        format: FORMAT,
        complete: !judged.interrupted,
        gate: None,
        command: command.to_owned(),
        summary: Summary::of(mutants.iter().map(|it| &it.judgement.verdict)),
        reused: Some(judged.reused),
        notes: Vec::from_iter(sample::note(&mutants, audit.settings.seed)),
        mutants,
        findings,
        tables: Vec::new(),
        ratchet: None,
        shard: None,
        tests: judged.tests,
        advice: Default::default(),
        sources: Default::default(),
    };
    if report.mutants.iter().any(|entry| audit.project.scripts.contains_key(&entry.mutant.file)) {
        report.notes.push(
            "For a [[suite]], which test reaches a mutant is not available, \
             nor is any rule that needs it."
                .into(),
        );
    }
    for mutant in report.mutants.iter().map(|entry| &entry.mutant) {
        if !report.advice.contains_key(&mutant.mutator)
            && let Some(advice) = audit.catalog.advice(&mutant.mutator)
        {
            report.advice.insert(mutant.mutator.clone(), advice.into());
        }
        if !report.sources.contains_key(&mutant.file)
            && let Some(source) = audit.project.text_of(&mutant.file)
        {
            report.sources.insert(mutant.file.clone(), source.into());
        }
    }
    report
}
