//! Python runs all its tests in one process, so a kill must be red after the tests before it.
//!
//! Until a test reaches an edit's site, a run with that edit is the run with none. So each worker runs
//! the suite once with no mutant, and forks before the first test that reaches each site. A red that
//! this does not show gets a run of its own, with the mutant on from the first test.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use redden_model::{KillCause, Stage, TestName, Verdict};
use redden_scripts::Switch;
use tracing::debug;

use super::log::Log;
use super::process::{Answer, Mode, Request, Trial, WarmProcess};
use super::{SuiteWorker, WovenSuite};
use crate::engines::{Engine, LikelyVerdict};
use crate::error::Result;
use crate::judge::{Cost, Limits, RunOptions, SiteId, Start};
use crate::parallel::{self, locked};
use crate::progress::Progress;

/// A fork is waited for so many times as long as its tests take with no mutant, and then some more.
const WAIT_FACTOR: f64 = 4.0;
const MORE_SECONDS: f64 = 5.0;
/// A hang has been proved already, and has only to show itself again.
const MORE_SECONDS_FOR_A_HANG: f64 = 0.25;

/// A verdict that rests on a red: a kill, or a failure to load.
struct Claim<'s> {
    index: usize,
    switch: Switch,
    start: Start,
    /// As the plugin knows it. `None` if the red names no test.
    killer: Option<&'s str>,
    cause: Option<KillCause>,
}

/// By how it begins, the log of a run in order with no mutant. `None` if it does not come to its end.
type Controls = Mutex<HashMap<Start, Option<Arc<Log>>>>;

/// The indices of the mutants whose red is not seen in the suite's own order.
pub(super) fn doubted_reds<'a>(
    suite: &WovenSuite<'a>,
    workers: &mut [SuiteWorker<'a>],
    verdicts: &[LikelyVerdict<'_>],
    progress: &Progress<'_>,
) -> Result<Vec<usize>> {
    let claims = claims(suite, verdicts);
    if claims.is_empty() {
        return Ok(Vec::new());
    }
    progress.begin(Stage::RunningKillersInOrder(claims.len()));
    let controls = Controls::default();
    let standing = standing_in_forks(suite, workers, &claims, &controls)?;
    let doubted = parallel::share(workers, &claims, |worker, claim| {
        let stands = standing.contains(&claim.index)
            || is_red_from_the_first_test(suite, &mut worker.woven, claim, &controls)?;
        progress.advance();
        Ok((!stands).then_some(claim.index))
    })?;
    Ok(doubted.into_iter().flatten().collect())
}

fn claims<'s>(suite: &'s WovenSuite<'_>, verdicts: &[LikelyVerdict<'_>]) -> Vec<Claim<'s>> {
    if !suite.tool.runs_files_in_one_process() {
        return Vec::new();
    }
    let mut killers = HashMap::<&TestName, &str>::new();
    for (file, own_names) in suite.baseline.tests.0.iter().zip(&suite.own_names) {
        for (case, name) in file.tests.iter().zip(own_names) {
            killers.insert(&case.name, name);
        }
    }
    let is_one_file = suite.own_names.len() == 1 && suite.red_file.is_none();
    let mut claims = Vec::new();
    for LikelyVerdict { index, mutant, verdict } in verdicts {
        if !matches!(verdict, Verdict::KilledByTest { .. } | Verdict::Inconclusive { .. }) {
            continue;
        }
        let placed = &suite.placed[&mutant.id];
        let start = suite.start_for(placed.switch);
        // What only the import reaches gets each file whole, and here that is the whole suite.
        if is_one_file
            && start == Start::Cold
            && suite.baseline.reached_by(placed.scope()).is_empty()
        {
            continue;
        }
        let kill = verdict.kills().first();
        claims.push(Claim {
            index: *index,
            switch: placed.switch,
            start,
            killer: kill.and_then(|kill| killers.get(&kill.test).copied()),
            cause: kill.map(|kill| kill.cause),
        });
    }
    claims
}

impl Claim<'_> {
    /// Not if a fork comes too late for it, or it would end the run for the others.
    fn may_be_forked(&self) -> bool {
        self.start == Start::Warm && self.killer.is_some() && self.cause != Some(KillCause::Memory)
    }
}

/// The trials of those claims that `control` shows a place to fork for, in the order of the run.
fn trials<'c>(claims: &[Claim<'_>], control: &'c Log) -> Vec<Trial<'c>> {
    let tests = &control.tests;
    let places: HashMap<&str, usize> = tests.iter().map(|it| &*it.name).zip(0..).collect();
    let trial = |claim: &Claim<'_>| {
        // A site that is reached between two tests goes with the earlier one.
        let first = control.tests_begun.get(&SiteId(claim.switch.site))?.checked_sub(1)?;
        let last = *places.get(claim.killer?).filter(|&&last| first <= last)?;
        let usual_seconds: f64 = tests[first..=last].iter().map(|it| it.cost.seconds()).sum();
        let hangs = claim.cause == Some(KillCause::Hang);
        let more_seconds = if hangs { MORE_SECONDS_FOR_A_HANG } else { MORE_SECONDS };
        Some(Trial {
            index: claim.index,
            first_test: &tests[first].name,
            killer: &tests[last].name,
            site: claim.switch.site,
            number: claim.switch.number,
            seconds: WAIT_FACTOR * usual_seconds + more_seconds,
            hangs,
        })
    };
    let mut trials =
        Vec::from_iter(claims.iter().filter(|it| it.may_be_forked()).filter_map(trial));
    trials.sort_by_key(|trial| (places[trial.first_test], places[trial.killer]));
    trials
}

/// For one woven run of the whole suite.
fn limits(suite: &WovenSuite<'_>) -> Limits {
    let unwoven = suite.command.baseline().tests.0[0].cost;
    let woven: Cost = suite.baseline.tests.0.iter().map(|file| file.cost).sum();
    let usual = Cost { cpu: unwoven.cpu.max(woven.cpu), steps: woven.steps, ..unwoven };
    suite.policy.limits.for_tests(usual)
}

fn control(
    suite: &WovenSuite<'_>,
    process: &mut WarmProcess<'_>,
    start: Start,
    controls: &Controls,
) -> Result<Option<Arc<Log>>> {
    // The other workers wait for it, since they need it too.
    match locked(controls).entry(start) {
        Entry::Occupied(known) => Ok(known.get().clone()),
        Entry::Vacant(unknown) => {
            let request = Request { is_cold: start == Start::Cold, ..Request::default() };
            let how = RunOptions { limits: limits(suite), ..RunOptions::default() };
            let log = process.run(&request, Mode::Off, how)?.log;
            let has_ended = log.is_done && log.fault.is_none();
            Ok(unknown.insert(has_ended.then(|| Arc::new(log))).clone())
        }
    }
}

/// A run in order that ends at the last of the `killers`, or at a red that `control` does not have.
fn request<'r>(killers: Option<Vec<&'r str>>, control: &'r Log) -> Request<'r> {
    let red_anyway = control.reds.iter().map(|red| &*red.test).collect();
    Request { tests: killers, stops_at_red: true, red_anyway, ..Request::default() }
}

/// The indices of the claims that are red in a fork of a run with no mutant.
fn standing_in_forks<'a>(
    suite: &WovenSuite<'a>,
    workers: &mut [SuiteWorker<'a>],
    claims: &[Claim<'_>],
    controls: &Controls,
) -> Result<BTreeSet<usize>> {
    if !claims.iter().any(Claim::may_be_forked) {
        return Ok(BTreeSet::new());
    }
    // The baseline has run each file by itself, and in order other tests may reach a site.
    let Some(control) = control(suite, &mut workers[0].woven, Start::Warm, controls)? else {
        return Ok(BTreeSet::new());
    };
    let trials = trials(claims, &control);
    // So that few first tests, each of which needs a control, go to more than one worker.
    let shares = Vec::from_iter(trials.chunks(trials.len().div_ceil(workers.len()).max(1)));
    let standing = parallel::share(workers, &shares, |worker, trials| {
        // Each trial may have a control of its own.
        let waits: f64 = trials.iter().map(|trial| 2.0 * trial.seconds).sum();
        let limits = Limits { spin: None, ..limits(suite).longer_by(waits) };
        let killers = trials.iter().map(|trial| trial.killer).collect();
        let request = Request { trials: trials.to_vec(), ..request(Some(killers), &control) };
        let how = RunOptions { limits, ..RunOptions::default() };
        Ok(worker.woven.run(&request, Mode::Off, how)?.log.standing)
    })?;
    Ok(standing.into_iter().flatten().collect())
}

fn is_red_from_the_first_test(
    suite: &WovenSuite<'_>,
    process: &mut WarmProcess<'_>,
    claim: &Claim<'_>,
    controls: &Controls,
) -> Result<bool> {
    debug!(claim.index, "retry in the suite's order, with the mutant on from the first test");
    let Some(control) = control(suite, process, claim.start, controls)? else { return Ok(false) };
    let is_cold = claim.start == Start::Cold;
    let request = Request { is_cold, ..request(claim.killer.map(|it| vec![it]), &control) };
    let how = RunOptions { limits: limits(suite), ..RunOptions::default() };
    let Answer { log, ended, .. } = process.run(&request, Mode::On(claim.switch), how)?;
    Ok(match claim.cause {
        None => log.fault.is_some(),
        Some(cause) => {
            let is_by_limit = matches!(cause, KillCause::Hang | KillCause::Memory);
            log.reds.iter().any(|red| !request.red_anyway.contains(&&*red.test))
                || is_by_limit && ended.end.limit().is_some()
        }
    })
}

#[cfg(test)]
mod tests {
    use redden_model::Span;

    use super::*;

    #[test]
    fn a_trial_begins_with_the_first_test_that_reaches_its_site() {
        let events = r#"{"hit":1} {"start":"a"} {"stop":["a",0,0]} {"hit":2} {"start":"b"} {"hit":3}
            {"stop":["b",0,0]} {"start":"c"} {"hit":3} {"hit":4} {"stop":["c",0,0]}"#;
        let control = Log::read(Vec::from_iter(events.split_whitespace()).join("\n").as_bytes());
        let claim = |(site, killer)| Claim {
            index: site as usize,
            switch: Switch { site, number: 0, host: Span::new(0, 0) },
            start: Start::Warm,
            killer: Some(killer),
            cause: Some(KillCause::Assertion),
        };
        // No fork comes before the first site, and the last two are not reached before their killers.
        let claims = [(1, "c"), (3, "c"), (2, "b"), (4, "b"), (5, "c")].map(claim);
        let trials = trials(&claims, &control);
        let runs = Vec::from_iter(trials.iter().map(|it| (it.index, it.first_test, it.killer)));
        assert_eq!(runs, [(2, "a", "b"), (3, "b", "c")]);
    }
}
