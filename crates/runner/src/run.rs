//! A job from start to end.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use redden_model::{Event, Timings, UntriedCause, Verdict};
use redden_project::Suite;

use crate::cache::Slot;
use crate::context::{Context, digest, locked};
use crate::error::{Error, Result};
use crate::rust::RustJob;
use crate::tally::Tally;
use crate::toolchain::Toolchain;
use crate::{Job, Options, Outcome, Survey, command, os};

/// Gives each of the job's mutants a verdict. An interruption gives a partial outcome.
pub fn judge(job: Job<'_>) -> Result<Outcome> {
    (job.events)(Event::Started { mutants: job.mutants.len() });
    // By suite; `None` is Rust.
    let mut parts = BTreeMap::<Option<usize>, Vec<usize>>::new();
    for (index, mutant) in job.mutants.iter().enumerate() {
        parts
            .entry(job.project.scripts.get(&mutant.file).map(|script| script.suite))
            .or_default()
            .push(index);
    }
    let (started, mut whole, mut judgements) =
        (Instant::now(), Outcome::default(), BTreeMap::new());
    for (done, (suite, indices)) in parts.iter().enumerate() {
        let mutants = Vec::from_iter(indices.iter().map(|&index| job.mutants[index].clone()));
        let share = |budget: Duration| {
            budget.saturating_sub(started.elapsed()) / (parts.len() - done) as u32
        };
        let options = Options { budget: job.options.budget.map(share), ..job.options.clone() };
        let part = Job { mutants: &mutants, options: &options, ..job };
        let outcome = suite.map_or_else(
            || judge_rust(part),
            |suite| judge_suite(part, &job.project.suites[suite]),
        )?;
        judgements.extend(indices.iter().zip(outcome.judgements));
        whole.tests.extend(outcome.tests);
        whole.findings.extend(outcome.findings);
        whole.timings.add(outcome.timings);
        whole.reused += outcome.reused;
        whole.interrupted |= outcome.interrupted;
    }
    whole.tests.sort();
    Ok(Outcome { judgements: judgements.into_values().collect(), ..whole })
}

fn judge_suite(job: Job<'_>, suite: &Suite) -> Result<Outcome> {
    let (tally, mut outcome) = (Tally::new(job), Outcome::default());
    let slot = Slot::take(&job.project.origin, &digest([job.project.origin.as_str()])[..12])?;
    let context = Context::new(job, &slot);
    match command::judge(&context, suite, &tally, &mut outcome) {
        Err(Error::Interrupted) => outcome.interrupted = true,
        result => result?,
    }
    outcome.findings.extend(context.trust.findings());
    outcome.timings = timings(&context);
    slot.release(job.options.cache_limit).map(|()| close(tally, outcome))
}

fn judge_rust(job: Job<'_>) -> Result<Outcome> {
    let (tally, mut outcome) = (Tally::new(job), Outcome::default());
    let (toolchain, slot) = match open(job) {
        Err(Error::Interrupted) => {
            return Ok(close(tally, Outcome { interrupted: true, ..outcome }));
        }
        opened => opened?,
    };
    let context = Context::new(job, &slot);
    let rust = RustJob::open(&context, &toolchain)?;
    let settled = rust.settled()?;
    (outcome.tests, outcome.findings) = settled.recall(job, &tally);
    if tally.open().is_empty() {
        outcome.timings = timings(&context);
        return Ok(close(tally, outcome));
    }
    let result = rust.judge(&tally, &mut outcome.tests);
    outcome.interrupted = matches!(result, Err(Error::Interrupted));
    outcome.findings.extend(context.trust.findings());
    outcome.findings.sort();
    outcome.findings.dedup_by(|a, b| (&a.rule, &a.reference) == (&b.rule, &b.reference));
    outcome.tests.retain(|test| !context.trust.is_flaky(&test.name));
    outcome.timings = timings(&context);
    let outcome = close(tally, outcome);
    if outcome.interrupted {
        return Ok(outcome);
    }
    let result = result.and_then(|()| settled.remember(job, &outcome));
    let released = slot.release(job.options.cache_limit);
    result.and(released).map(|()| outcome)
}

/// Builds and runs the baseline, and judges nothing.
pub fn survey(job: Job<'_>) -> Result<Survey> {
    let (mutants, of_suites): (Vec<_>, Vec<_>) =
        job.mutants.iter().cloned().partition(|it| job.project.sources.contains_key(&it.file));
    // With no time to spend, a suite gets as far as its baseline.
    let options = Options { budget: Some(Duration::ZERO), ..job.options.clone() };
    let suites = judge(Job { mutants: &of_suites, options: &options, ..job })?;
    let mut survey = Survey { toolchain: "no Rust is audited".into(), ..Survey::default() };
    if !mutants.is_empty() {
        let (toolchain, slot) = open(job)?;
        survey = RustJob::open(&Context::new(Job { mutants: &mutants, ..job }, &slot), &toolchain)?
            .survey()?;
    }
    survey.tests += suites.tests.len();
    survey.findings.extend(suites.findings);
    Ok(survey)
}

/// What keeps a mutant from harming this machine.
pub fn protection() -> &'static str {
    match std::thread::spawn(|| os::confine_thread(&[])).join() {
        Ok(true) => {
            "Landlock: tests write only to their copy, a private temp folder and the `writable` paths"
        }
        _ => "none: this system has no Landlock, so tests can write wherever you can",
    }
}

fn open(job: Job<'_>) -> Result<(Toolchain, Slot)> {
    let origin = &job.project.origin;
    let toolchain = Toolchain::find(origin, &job.options.cargo_args)?;
    // Cargo does not know that a build depends on the runtime.
    let runtime = redden_runtime::FILES.map(|(_, text)| text);
    let key =
        digest([origin.as_str(), &toolchain.version, &toolchain.triple].into_iter().chain(runtime));
    Ok((toolchain, Slot::take(origin, &key[..12])?))
}

fn timings(context: &Context<'_>) -> Timings {
    let (phase_seconds, launches) =
        (locked(&context.phase_seconds).clone(), context.launches.load(Ordering::Relaxed));
    Timings { phase_seconds, launches, ..Timings::default() }
}

fn close(tally: Tally<'_>, mut outcome: Outcome) -> Outcome {
    let untried = match outcome.interrupted {
        true => Verdict::untried(UntriedCause::Interrupted, "the run was interrupted"),
        false => Verdict::untried(UntriedCause::Budget, "the budget was spent"),
    };
    let judgements;
    (judgements, outcome.reused, outcome.timings.mutant_seconds) = tally.close();
    outcome.judgements =
        judgements.into_iter().map(|it| it.unwrap_or_else(|| untried.clone().into())).collect();
    outcome
}
