//! From candidates to verdicts.

use redden_model::{Finding, JudgedMutant, Judgement, Mutant, Test};
use redden_mutators::Candidate;
use redden_project::Project;
use redden_runner::{Detail, Job, Options, Survey};

use crate::select::order::most_informative_first;
use crate::{Audit, Error};

/// Candidates with their verdicts.
#[derive(Debug, Clone, Default)]
pub(crate) struct Judged {
    /// One for each candidate, in their order.
    pub entries: Vec<JudgedMutant>,
    /// The tests that are green in the baseline, sorted.
    pub tests: Vec<Test>,
    pub findings: Vec<Finding>,
    pub reused: usize,
    pub interrupted: bool,
}

impl Audit<'_> {
    /// Judges the candidates that have no verdict yet. They may come from anywhere.
    pub(crate) fn judge(
        &self,
        candidates: Vec<Candidate>,
        detail: Detail,
    ) -> Result<Judged, Error> {
        judge_in(self, self.project, candidates, options_for(self, detail))
    }
}

/// `project` is the audit's own, or another revision of it. All calls share one budget.
pub(crate) fn judge_in(
    audit: &Audit<'_>,
    project: &Project,
    candidates: Vec<Candidate>,
    options: Options,
) -> Result<Judged, Error> {
    let mut entries = Vec::with_capacity(candidates.len());
    let mut open = Vec::new();
    for (place, Candidate { mutant, verdict }) in candidates.into_iter().enumerate() {
        match verdict {
            Some(verdict) => entries.push((place, entry(mutant, verdict.into()))),
            None => open.push((place, mutant)),
        }
    }
    let mut open = most_informative_first(open);
    open.sort_by_cached_key(|(_, mutant)| audit.last_judged.get(&mutant.id));
    let (places, mutants): (Vec<_>, Vec<_>) = open.into_iter().unzip();
    let outcome = (audit.runner)(
        &mut audit.session.borrow_mut(),
        Job { project, mutants: &mutants, options: &options, events: audit.events },
    )?;
    audit.timings.borrow_mut().add(outcome.timings);

    let judged = mutants.into_iter().zip(outcome.judgements);
    let judged = judged.map(|(mutant, judgement)| entry(mutant, judgement));
    entries.extend(places.into_iter().zip(judged));
    entries.sort_unstable_by_key(|(place, _)| *place);
    Ok(Judged {
        entries: entries.into_iter().map(|(_, entry)| entry).collect(),
        tests: outcome.tests,
        findings: outcome.findings,
        reused: outcome.reused,
        interrupted: outcome.interrupted,
    })
}

pub(crate) fn survey(audit: &Audit<'_>) -> Result<(Survey, usize), Error> {
    let proposals = audit.discover()?.proposals;
    let open = proposals.candidates.into_iter().filter(|it| it.verdict.is_none());
    let mutants: Vec<_> = open.map(|it| it.mutant).collect();
    let mut survey = audit.session.borrow_mut().survey(Job {
        project: audit.project,
        mutants: &mutants,
        options: &audit.options,
        events: audit.events,
    })?;
    survey.findings.extend(proposals.findings);
    survey.findings.sort();
    Ok((survey, mutants.len()))
}

pub(crate) fn options_for(audit: &Audit<'_>, detail: Detail) -> Options {
    let spent = audit.request.started.elapsed();
    Options {
        detail,
        budget: audit.settings.budget.map(|it| it.0.saturating_sub(spent)),
        ..audit.options.clone()
    }
}

pub(crate) fn entry(mutant: Mutant, judgement: Judgement) -> JudgedMutant {
    JudgedMutant { mutant, judgement, accepted: None, old: false }
}
