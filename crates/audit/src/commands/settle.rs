//! `settle`: looks for a witness of each survivor, or shows that its code is the same.

use std::collections::{BTreeMap, BTreeSet};

use redden_model::{EngineKind, JudgedMutant, Mutant, MutantId, Report, Settlement, count};
use redden_mutators::Candidate;
use redden_project::TargetKind;
use redden_runner::{Detail, Job, Options};
use regex::RegexSet;

use super::replay::find_entry;
use crate::follow_up::{FollowUp, masked};
use crate::judge::judge_in;
use crate::store::ownership::WITNESSES_HEAD;
use crate::{Audit, Error};

#[derive(Debug, Clone, Default)]
pub struct SettleRequest {
    /// Starts of the ids of survivors. With none, all that the audit's filters select.
    pub ids: Vec<String>,
    /// The search does so many times its usual work; 0 counts as 1.
    pub effort: u32,
    /// Call the functions even where the machine cannot confine them.
    pub allows_unconfined: bool,
}

/// What helps the search where the survivors are old code, and the report has few other mutants.
#[derive(Default)]
pub(crate) struct Aids {
    /// By a survivor, a smaller edit that makes the same file.
    pub(crate) narrowed: BTreeMap<MutantId, Mutant>,
    /// Mutants that nobody has judged, whose sites show the search where it has got to.
    pub(crate) guides: Vec<Mutant>,
}

/// Finds what is wrong with a request before anything is built.
pub(crate) fn check(audit: &Audit<'_>, request: &SettleRequest) -> Result<RegexSet, Error> {
    let targets = audit.project.packages.iter().flat_map(|it| &it.targets);
    let has_library = targets.into_iter().any(|it| it.kind == TargetKind::Lib);
    if has_library && !request.allows_unconfined && !redden_runner::can_isolate() {
        return Err(Error::Usage(
            "settle calls your functions with junk, and this machine cannot keep them from your files \
             and the network, nor see what they read\nName those that could do harm or read a secret \
             under `never-call`, and pass --allow-unconfined."
                .into(),
        ));
    }
    RegexSet::new(&audit.settings.never_call)
        .map_err(|error| Error::Usage(format!("`never-call` takes regular expressions: {error}")))
}

/// Whether the report is of a finished run, and its verdicts are those of today's code and tests.
/// If nothing has changed, they are all reused and nothing is built.
pub(crate) fn is_current(audit: &Audit<'_>, last: &Report) -> Result<bool, Error> {
    let is_unchanged =
        last.sources.iter().all(|(file, text)| audit.project.text_of(file) == Some(text));
    if last.command != "run" || !last.complete || !is_unchanged {
        return Ok(false);
    }
    let follow_up = FollowUp::new(audit, &[last]);
    let build = follow_up.build_for_last_report()?;
    let recorded = masked(build.clone(), audit.project);
    if last.build.as_ref().is_some_and(|it| !it.has_same_tests(&recorded)) {
        return Ok(false);
    }
    let tested = Vec::from_iter(last.mutants.iter().filter(|it| it.is_tested()));
    let again = tested.iter().map(|it| Candidate { mutant: it.mutant.clone(), verdict: None });
    let options = follow_up.options(&build, Detail::Verdict);
    let judged = judge_in(audit, audit.project, again.collect(), options)?;
    if judged.interrupted {
        return Err(redden_runner::Error::Interrupted.into());
    }
    let word = |entry: &JudgedMutant| entry.judgement.verdict.words().0;
    if tested.is_empty() || !tested.into_iter().map(word).eq(judged.entries.iter().map(word)) {
        return Ok(false);
    }
    let known = BTreeSet::from_iter(last.mutants.iter().map(|it| &it.mutant.id));
    let candidates = audit.discover()?.proposals.candidates;
    if let missing @ 1.. = candidates.iter().filter(|it| !known.contains(&it.mutant.id)).count() {
        audit.note(&format!(
            "the last report lacks {} that a run would now have; to settle those too, run `cargo redden` first",
            count(missing, "mutant")
        ));
    }
    Ok(true)
}

/// Puts the outcomes into the report, in place of earlier ones, and gives the patch.
pub(crate) fn settle(
    audit: &Audit<'_>,
    report: &mut Report,
    request: &SettleRequest,
    old_code: Option<Aids>,
) -> Result<String, Error> {
    let entries = chosen(audit, report, &request.ids)?;
    let (of_rust, others): (Vec<&JudgedMutant>, Vec<_>) =
        entries.into_iter().partition(|it| audit.project.sources.contains_key(&it.mutant.file));
    let is_of_old_code = old_code.is_some();
    let aids = old_code.unwrap_or_default();
    let options = redden_settle::Options {
        is_of_old_code,
        seed: audit.settings.seed,
        effort: request.effort.max(1),
        never_call: check(audit, request)?,
        allows_unconfined: request.allows_unconfined,
        equal_constants: equal_constants(of_rust.iter().copied()),
        narrowed: aids.narrowed,
    };
    let survivors = Vec::from_iter(of_rust.iter().map(|it| &it.mutant));
    let mut settled = redden_settle::Settled::default();
    if !survivors.is_empty() {
        let mut mutants = with_guides(audit, report, &survivors, &aids.guides);
        mutants.extend(options.narrowed.values().cloned());
        let follow_up = FollowUp::new(audit, &[&*report]);
        let runner = follow_up.options(&follow_up.build_for_last_report()?, Detail::Verdict);
        let job = Job {
            project: audit.project,
            mutants: &mutants,
            options: &runner,
            events: audit.events,
        };
        settled =
            redden_settle::settle(&mut audit.session.borrow_mut(), job, &survivors, &options)?;
    }
    let foreign = Settlement::Open { reason: "only Rust can be settled".into() };
    settled.settlements.extend(others.iter().map(|it| (it.mutant.id.clone(), foreign.clone())));
    for note in &settled.notes {
        audit.note(note);
    }
    let earlier = report.settlements();
    let is_lost = |(id, it): &(&&MutantId, &Settlement)| {
        matches!(it, Settlement::Witness { .. }) && !settled.settlements.contains_key(id)
    };
    if let lost @ 1.. = earlier.iter().filter(is_lost).count() {
        audit.note(&format!(
            "the new patch lacks the witnesses of {} that the last one had; settle all to get them back",
            count(lost, "survivor")
        ));
    }
    let ids = report.mutants.iter().map(|it| &it.mutant.id);
    report.settled = ids.filter_map(|id| settled.settlements.remove_entry(id)).collect();
    report.possible_bugs = settled.possible_bugs;
    report.uncalled = settled.uncalled;
    let head = if settled.patch.is_empty() { "" } else { WITNESSES_HEAD };
    Ok(format!("{head}{}", settled.patch))
}

fn chosen<'r>(
    audit: &Audit<'_>,
    report: &'r Report,
    prefixes: &[String],
) -> Result<Vec<&'r JudgedMutant>, Error> {
    let mut named = BTreeSet::new();
    for prefix in prefixes {
        let JudgedMutant { mutant, judgement, .. } = find_entry(report, prefix)?;
        if !judgement.verdict.is_survivor() {
            let (verdict, cause) = judgement.verdict.words();
            return Err(Error::Usage(format!(
                "only a survivor can be settled, and {} is {verdict}/{cause}",
                mutant.id
            )));
        }
        named.insert(&mutant.id);
    }
    let is_wanted = |it: &&JudgedMutant| match named.is_empty() {
        // Without `-p`, all that the last run has covered.
        true if audit.settings.packages.is_empty() => audit.passes_filters(&it.mutant),
        true => audit.selects(&it.mutant),
        false => named.contains(&it.mutant.id),
    };
    let survivors = report.mutants.iter().filter(|it| it.judgement.verdict.is_survivor());
    Ok(survivors.filter(is_wanted).collect())
}

/// The survivors, and a killed mutant for each other site of their packages, whose probe shows the
/// search where it has got to.
fn with_guides(
    audit: &Audit<'_>,
    report: &Report,
    survivors: &[&Mutant],
    more: &[Mutant],
) -> Vec<Mutant> {
    let package = |it: &Mutant| audit.project.sources.get(&it.file).map(|source| &source.package);
    let packages = BTreeSet::from_iter(survivors.iter().map(|it| package(it)));
    let mut sites = BTreeSet::from_iter(survivors.iter().map(|it| (&it.file, it.span)));
    let has_run =
        |it: &&JudgedMutant| it.judgement.engine == Some(EngineKind::Woven) && it.is_tested();
    let others = report.mutants.iter().filter(has_run).map(|it| &it.mutant).chain(more);
    let guides = others.filter(|it| {
        !it.replaces_body() && packages.contains(&package(it)) && sites.insert((&it.file, it.span))
    });
    guides.chain(survivors.iter().copied()).cloned().collect()
}

fn equal_constants<'e>(entries: impl Iterator<Item = &'e JudgedMutant>) -> BTreeSet<MutantId> {
    let equal = entries.filter(|it| it.is_equal_constant());
    equal.map(|it| it.mutant.id.clone()).collect()
}

/// For each survivor, the scope within which its code is the same, or else why it is not shown to be.
pub(crate) fn same_code(
    audit: &Audit<'_>,
    entries: &[&JudgedMutant],
    options: &Options,
) -> Result<Vec<Result<String, String>>, Error> {
    let is_rust = |it: &&JudgedMutant| audit.project.sources.contains_key(&it.mutant.file);
    let mutants =
        Vec::from_iter(entries.iter().copied().filter(is_rust).map(|it| it.mutant.clone()));
    let options = Options { budget: None, ..options.clone() };
    let job =
        Job { project: audit.project, mutants: &mutants, options: &options, events: audit.events };
    let mut found = Vec::new().into_iter();
    if !mutants.is_empty() {
        let equal = equal_constants(entries.iter().copied());
        found = redden_settle::same_code(&mut audit.session.borrow_mut(), job, &equal)?.into_iter();
    }
    let answer = |entry: &&JudgedMutant| match is_rust(entry).then(|| found.next()).flatten() {
        Some(Settlement::SameCode { scope }) => Ok(scope),
        Some(Settlement::Open { reason }) => Err(reason),
        _ => Err("only the code of Rust is compared".into()),
    };
    Ok(entries.iter().map(answer).collect())
}
