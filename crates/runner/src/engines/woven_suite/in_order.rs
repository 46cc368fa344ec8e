//! Python runs all its tests in one process, so a kill must be red after the tests before it.
//!
//! Each worker runs the suite once with no mutant, and forks at each killer to try its kills. A red
//! that this does not show gets a run of its own, with the mutant on from the first test.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;

use redden_model::{KillCause, Stage, TestName, Verdict};
use redden_scripts::Switch;
use tracing::debug;

use super::process::{Answer, Mode, Request, Trial, WarmProcess};
use super::{SuiteWorker, WovenSuite};
use crate::engines::{Engine, LikelyVerdict};
use crate::error::Result;
use crate::judge::{Cost, Limits, RunOptions, Start};
use crate::parallel::{self, locked};
use crate::progress::Progress;

/// A fork is waited for so many times as long as its test takes with no mutant, and then some more.
const WAIT_FACTOR: f64 = 4.0;
const MORE_SECONDS: f64 = 5.0;
/// A hang has been proved already, and has only to show itself again.
const MORE_SECONDS_FOR_A_HANG: f64 = 0.25;

/// A verdict that rests on a red: a kill, or a failure to load.
struct Claim<'s> {
    index: usize,
    switch: Switch,
    start: Start,
    /// `None` if the red names no test.
    killer: Option<Killer<'s>>,
    cause: Option<KillCause>,
}

#[derive(Clone, Copy)]
struct Killer<'s> {
    /// As the plugin knows it.
    name: &'s str,
    seconds: f64,
}

/// By how a run in order begins, the tests that are red in it with no mutant. `None` if it does not
/// come to its end.
type Controls = HashMap<Start, Option<BTreeSet<String>>>;

/// The indices of the mutants whose red is not seen in the suite's own order.
pub(super) fn doubted_reds<'a>(
    suite: &WovenSuite<'a>,
    workers: &mut [SuiteWorker<'a>],
    verdicts: &[LikelyVerdict<'_>],
    progress: &Progress<'_>,
) -> Result<Vec<usize>> {
    let mut claims = claims(suite, verdicts);
    if claims.is_empty() {
        return Ok(Vec::new());
    }
    progress.begin(Stage::RunningKillersInOrder(claims.len()));
    // So that few killers, each of which needs a control, go to more than one worker.
    claims.sort_by_key(|claim| claim.killer.map(|killer| killer.name));
    let forked = Vec::from_iter(claims.iter().filter(|claim| claim.trial().is_some()));
    let shares = Vec::from_iter(forked.chunks(forked.len().div_ceil(workers.len()).max(1)));
    let standing = parallel::share(workers, &shares, |worker, share| {
        standing_in_forks(suite, &mut worker.woven, share)
    })?;
    let controls = Mutex::default();
    let doubted = parallel::share(workers, &claims, |worker, claim| {
        let stands = standing.iter().any(|indices| indices.contains(&claim.index))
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
    let mut killers = HashMap::<&TestName, Killer<'s>>::new();
    for (file, own_names) in suite.baseline.tests.0.iter().zip(&suite.own_names) {
        for (case, name) in file.tests.iter().zip(own_names) {
            killers.insert(&case.name, Killer { name, seconds: case.cost.seconds() });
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

impl<'s> Claim<'s> {
    /// `None` if a fork at its killer comes too late for it, or would end the run for the others.
    fn trial(&self) -> Option<Trial<'s>> {
        if self.start == Start::Cold || self.cause == Some(KillCause::Memory) {
            return None;
        }
        let killer = self.killer?;
        let hangs = self.cause == Some(KillCause::Hang);
        let more_seconds = if hangs { MORE_SECONDS_FOR_A_HANG } else { MORE_SECONDS };
        Some(Trial {
            index: self.index,
            test: killer.name,
            site: self.switch.site,
            number: self.switch.number,
            seconds: WAIT_FACTOR * killer.seconds + more_seconds,
            hangs,
        })
    }
}

/// For one woven run of the whole suite.
fn limits(suite: &WovenSuite<'_>) -> Limits {
    let unwoven = suite.command.baseline().tests.0[0].cost;
    let woven: Cost = suite.baseline.tests.0.iter().map(|file| file.cost).sum();
    let usual = Cost { cpu: unwoven.cpu.max(woven.cpu), steps: woven.steps, ..unwoven };
    suite.policy.limits.for_tests(usual)
}

/// The indices of the claims whose killers are red in a fork of one run with no mutant.
fn standing_in_forks(
    suite: &WovenSuite<'_>,
    process: &mut WarmProcess<'_>,
    claims: &[&Claim<'_>],
) -> Result<BTreeSet<usize>> {
    let trials = Vec::from_iter(claims.iter().filter_map(|claim| claim.trial()));
    // Each trial may have a control of its own.
    let waits: f64 = trials.iter().map(|trial| 2.0 * trial.seconds).sum();
    let limits = Limits { spin: None, ..limits(suite).longer_by(waits) };
    let tests = Some(trials.iter().map(|trial| trial.test).collect());
    let request = Request { tests, trials, ..Request::default() };
    let answer =
        process.run(&request, Mode::Off, RunOptions { limits, ..RunOptions::default() })?;
    Ok(answer.log.standing)
}

fn is_red_from_the_first_test(
    suite: &WovenSuite<'_>,
    process: &mut WarmProcess<'_>,
    claim: &Claim<'_>,
    controls: &Mutex<Controls>,
) -> Result<bool> {
    debug!(claim.index, "retry in the suite's order, with the mutant on from the first test");
    let is_cold = claim.start == Start::Cold;
    let how = RunOptions { limits: limits(suite), ..RunOptions::default() };
    // The other workers wait for the control, which they need too.
    if let Entry::Vacant(control) = locked(controls).entry(claim.start) {
        let request = Request { is_cold, ..Request::default() };
        let log = process.run(&request, Mode::Off, how)?.log;
        let has_ended = log.is_done && log.fault.is_none();
        let reds = has_ended.then(|| log.reds.into_iter().map(|red| red.test).collect());
        control.insert(reds);
    }
    let Some(red_anyway) = locked(controls)[&claim.start].clone() else { return Ok(false) };
    let request = Request {
        tests: claim.killer.map(|killer| vec![killer.name]),
        stops_at_red: red_anyway.is_empty(),
        is_cold,
        ..Request::default()
    };
    let Answer { log, ended, .. } = process.run(&request, Mode::On(claim.switch), how)?;
    Ok(match claim.cause {
        None => log.fault.is_some(),
        Some(cause) => {
            let is_by_limit = matches!(cause, KillCause::Hang | KillCause::Memory);
            log.reds.iter().any(|red| !red_anyway.contains(&red.test))
                || is_by_limit && ended.end.limit().is_some()
        }
    })
}
