//! The steps that every command shares, and `run`, which takes them all.

use redden_model::{FORMAT, Report, Shard, Summary};
use redden_mutators::Candidate;
use redden_runner::Detail;

use crate::{Audit, Error, Judged, sample};

impl Audit<'_> {
    pub fn run(&self) -> Result<Report, Error> {
        let mut proposals = self.discover()?;
        let shard = self.bound_and_shard(&mut proposals.candidates)?;
        let mut judged = self.judge(proposals.candidates, Detail::Verdict)?;
        judged.findings.extend(proposals.findings);
        judged.findings.extend(self.vanished_acceptances(&judged.entries)?);
        Ok(Report { shard, ..self.report("run", judged) })
    }

    /// What a run would be given to judge.
    pub fn list(&self) -> Result<Vec<Candidate>, Error> {
        let mut proposals = self.discover()?;
        self.bound_and_shard(&mut proposals.candidates)?;
        for finding in proposals.findings {
            self.note(&format!("{}: {}", finding.location, finding.message));
        }
        Ok(proposals.candidates)
    }

    /// Marks the candidates that a sample leaves out. A gate needs all its verdicts in one place,
    /// so a shard is refused.
    pub fn bound(&self, candidates: &mut [Candidate]) -> Result<(), Error> {
        if self.request.shard.is_some() {
            return Err(Error::Usage(
                "only `run` and `list` can be sharded; bound this command with --budget or --sample"
                    .into(),
            ));
        }
        self.bound_and_shard(candidates).map(drop)
    }

    fn bound_and_shard(&self, candidates: &mut [Candidate]) -> Result<Option<Shard>, Error> {
        let settings = &self.settings;
        sample::draw(candidates, settings.sample, settings.per_file, settings.seed);
        let keep = |choice| self.keep_shard(candidates, choice);
        self.request.shard.map(keep).transpose()
    }

    /// Marks the accepted survivors and assembles the report, with no gate's verdict.
    pub fn report(&self, command: &str, mut judged: Judged) -> Report {
        self.mark_accepted(&mut judged);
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
            notes: Vec::from_iter(sample::note(&mutants, self.settings.seed)),
            mutants,
            findings,
            tables: Vec::new(),
            ratchet: None,
            shard: None,
            tests: judged.tests,
            advice: Default::default(),
            sources: Default::default(),
        };
        if report.mutants.iter().any(|entry| self.project.scripts.contains_key(&entry.mutant.file))
        {
            report.notes.push(
                "For a [[suite]], which test reaches a mutant is not available, \
                 nor is any rule that needs it."
                    .into(),
            );
        }
        for mutant in report.mutants.iter().map(|entry| &entry.mutant) {
            if !report.advice.contains_key(&mutant.mutator)
                && let Some(advice) = self.catalog.advice(&mutant.mutator)
            {
                report.advice.insert(mutant.mutator.clone(), advice.into());
            }
            if !report.sources.contains_key(&mutant.file)
                && let Some(source) = self.project.text_of(&mutant.file)
            {
                report.sources.insert(mutant.file.clone(), source.into());
            }
        }
        report
    }
}
