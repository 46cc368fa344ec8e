//! A job from start to end.

use std::sync::atomic::Ordering;

use redden_model::{Event, Timings, UntriedCause, Verdict};

use crate::cache::Slot;
use crate::context::{Context, digest, locked};
use crate::error::{Error, Result};
use crate::rust::RustJob;
use crate::tally::Tally;
use crate::toolchain::Toolchain;
use crate::{Job, Outcome, Survey, os};

/// Gives each of the job's mutants a verdict. An interruption gives a partial outcome.
pub fn judge(job: Job<'_>) -> Result<Outcome> {
    (job.events)(Event::Started { mutants: job.mutants.len() });
    if job.mutants.is_empty() {
        return Ok(Outcome::default());
    }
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
    let (toolchain, slot) = open(job)?;
    RustJob::open(&Context::new(job, &slot), &toolchain)?.survey()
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
