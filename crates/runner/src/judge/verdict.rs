//! Is a red a kill? Only if it comes again, and from a test that is not flaky.

mod last_kill;

use std::collections::BTreeSet;

use redden_model::{InconclusiveCause, Kill, KillCause, TestName, Verdict};
use tracing::debug;

pub(crate) use self::last_kill::{LastKill, SlowEnd, SlowRed, is_slow_to_repeat, lead_up};
use super::health::TestHealth;
use super::limits::{Limit, LimitRules, Limits};
use super::order::is_quick;
use super::plan::{Plan, run_with_neighbours};
use super::test_list::{Batch, BinaryId, SiteId, TestId, TestList};
use super::test_runner::{Red, RunOptions, RunOutcome, TestRunner, Threads};
use super::warm::with_earlier_tests;
use crate::error::Result;

/// How often a red that did not come again at once is asked for: a test of random inputs may
/// find a real fault only now and then.
const RETRIES: usize = 4;
/// How many tests may seem to hang before the first of them is waited for.
const MOST_SET_ASIDE: usize = 8;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Policy {
    /// Go on after the first kill, to name every test that is red.
    pub(crate) wants_all_killers: bool,
    /// A red may come of something that another worker holds, such as a port.
    pub(crate) confirms_exclusively: bool,
    /// In a warm process, a red must come again after the earlier tests of its file. Where each file
    /// starts anew, those are all the tests that a killer comes after.
    pub(crate) confirms_after_earlier_tests: bool,
    /// How often at least each worker runs a killer with no mutant.
    pub(crate) least_unmutated_runs: usize,
    pub(crate) limits: LimitRules,
}

#[derive(Debug)]
pub(crate) struct Decision {
    pub(crate) verdict: Verdict,
    /// Tests that were red, and then green, with the same mutant.
    pub(crate) suspects: BTreeSet<TestName>,
    /// Every run that was made with the mutant, in order.
    pub(crate) runs: Vec<Run>,
    /// The mutant left files behind, so every binary was run after the plan.
    pub(crate) ran_all_binaries: bool,
    /// This binary was red only with threads, which counts if it is steady so with no mutant.
    pub(crate) red_with_threads: Option<BinaryId>,
    /// The tests that seemed to hang, and were passed over.
    pub(crate) set_aside: BTreeSet<TestName>,
    /// What proves its kill, if that is slow to repeat.
    pub(crate) slow_red: Option<SlowRed>,
}

#[derive(Debug, Clone)]
pub(crate) struct Run {
    pub(crate) batch: Batch,
    /// The sites that its trace names.
    pub(crate) sites: Vec<SiteId>,
}

impl Decision {
    pub(crate) fn without_tests(verdict: Verdict) -> Self {
        Self {
            verdict,
            suspects: BTreeSet::new(),
            runs: Vec::new(),
            ran_all_binaries: false,
            red_with_threads: None,
            set_aside: BTreeSet::new(),
            slow_red: None,
        }
    }

    /// Takes in a later part of the plan, which had this verdict as its `survival`.
    pub(crate) fn extend(&mut self, mut later: Self) {
        self.verdict = later.verdict;
        self.suspects.append(&mut later.suspects);
        self.runs.append(&mut later.runs);
        self.ran_all_binaries |= later.ran_all_binaries;
        self.red_with_threads = self.red_with_threads.or(later.red_with_threads);
        self.slow_red = later.slow_red;
    }
}

/// Runs a mutant's plan. The mutant is in place behind `runner`.
pub(crate) fn judge(
    plan: &Plan<'_>,
    health: &TestHealth,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<Decision> {
    judge_again(plan, None, health, policy, runner)
}

/// As [`judge`], and the killer of an earlier job comes first.
pub(crate) fn judge_again(
    plan: &Plan<'_>,
    last_kill: Option<&LastKill>,
    health: &TestHealth,
    policy: Policy,
    runner: &mut dyn TestRunner,
) -> Result<Decision> {
    let found = Found::default();
    let mut judge = Judge {
        tests: plan.tests,
        reaching: &plan.batches[..plan.reaching],
        last_kill,
        health,
        policy,
        runner,
        found,
    };
    let tried = judge.try_last_killer()?;
    for (at, batch) in plan.batches.iter().enumerate() {
        let may_reach = at < plan.reaching;
        let wants_more_killers = policy.wants_all_killers && may_reach;
        if !judge.found.kills.is_empty() && !wants_more_killers {
            break;
        }
        if may_reach && tried.as_ref() == Some(batch) {
            continue;
        }
        let Some(batch) = judge.without_flaky_tests(batch, may_reach) else { continue };
        let later = plan.batches.get(at + 1..plan.reaching).unwrap_or_default();
        if !may_reach && health.threads_of(&plan.tests[batch.binary]) == Threads::Usual {
            judge.try_with_threads(&batch)?;
        } else if !judge.may_set_aside(&batch, later) {
            judge.try_batch(&batch, Ending::Late)?;
        } else if let Some(SetAside { suspect, rest }) = judge.try_batch(&batch, Ending::Early)? {
            judge.try_others_first(rest, later)?;
            if judge.found.kills.is_empty() {
                judge.wait_for(suspect, &batch)?;
            }
        }
    }
    let ran_all_binaries = judge.found.leaves_files && judge.found.kills.is_empty();
    if ran_all_binaries {
        judge.try_all_in_order()?;
    }
    let Found { kills, doubt, suspects, runs, red_with_threads, set_aside, slow_red, .. } =
        judge.found;
    let is_proved = |test| kills.iter().any(|it| it.test == test && is_slow_to_repeat(it));
    let slow_red = slow_red.and_then(|(test, red)| is_proved(test).then_some(red));
    let verdict = Verdict::killed(kills).or(doubt).unwrap_or_else(|| plan.survival.clone());
    Ok(Decision {
        verdict,
        suspects,
        runs,
        ran_all_binaries,
        red_with_threads,
        set_aside,
        slow_red,
    })
}

/// What one run of all the tests is made of.
pub(super) fn in_order_with_limits(tests: &TestList, policy: Policy) -> Vec<(BinaryId, Limits)> {
    let limits =
        |id| policy.limits.for_tests(tests[id].cost).shared_by(tests.count(&Batch::whole(id)));
    tests.in_the_user_s_order().into_iter().map(|id| (id, limits(id))).collect()
}

struct Judge<'a> {
    tests: &'a TestList,
    /// The plan's batches of tests that may reach the mutant.
    reaching: &'a [Batch],
    last_kill: Option<&'a LastKill>,
    health: &'a TestHealth,
    policy: Policy,
    runner: &'a mut dyn TestRunner,
    found: Found,
}

#[derive(Default)]
struct Found {
    kills: Vec<Kill>,
    /// The verdict if nothing kills: the first reason not to call the mutant a survivor.
    doubt: Option<Verdict>,
    suspects: BTreeSet<TestName>,
    runs: Vec<Run>,
    leaves_files: bool,
    has_set_aside: bool,
    set_aside: BTreeSet<TestName>,
    /// With the test that was red in it.
    slow_red: Option<(TestName, SlowRed)>,
    /// The binaries that have been run whole, since a red of theirs did not come beside other tests.
    run_whole: BTreeSet<BinaryId>,
    red_with_threads: Option<BinaryId>,
    /// The tests whose reds confinement may have caused, since a red was last asked for again.
    denied: BTreeSet<TestName>,
}

/// When a run that seems to hang is ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Ending {
    /// At the first sign, which proves nothing.
    Early,
    /// Once that is a verdict.
    Late,
}

/// A run that was ended early.
struct SetAside {
    /// The test that seems to hang, if it can be run by itself.
    suspect: Option<Batch>,
    /// The tests that the run did not come to.
    rest: Batch,
}

/// One way to ask for a red again.
#[derive(Debug, Clone, Copy)]
enum Attempt {
    /// The red tests by themselves, where they can be picked.
    RedTests { exclusive: bool },
    /// It may be red only after another test, and then the whole run is what the user would see.
    WholeBinary,
}

/// What becomes of a red when the tests that may share state with it run too.
enum WithNeighbours {
    Red(Vec<Kill>),
    /// It is green each time, and red each time without them.
    Green,
    /// They do not explain it, or one of them ends the run.
    Unknown,
}

impl Judge<'_> {
    /// `None` if no steady test is left. Tests that need each other are never parted.
    fn without_flaky_tests(&mut self, batch: &Batch, may_reach: bool) -> Option<Batch> {
        let binary = &self.tests[batch.binary];
        let (flaky, steady): (Vec<TestId>, Vec<TestId>) = (self.tests.test_ids(batch).into_iter())
            .partition(|&test| self.health.is_flaky(&binary[test].name));
        // A command is run whatever it lists, and only a red of the flaky test casts doubt there.
        if binary.has_unlisted_tests {
            return Some(batch.clone());
        }
        if may_reach && let Some(test) = self.health.flaky_in(self.tests, batch) {
            self.doubt_flaky(test);
        }
        if flaky.is_empty() {
            return Some(batch.clone());
        }
        let kept = if binary.is_divisible {
            Batch::only(batch.binary, steady.clone())
        } else {
            batch.clone()
        };
        (!steady.is_empty()).then_some(kept)
    }

    fn doubt(&mut self, cause: InconclusiveCause, message: String) {
        self.found.doubt.get_or_insert(Verdict::inconclusive(cause, message));
    }

    fn doubt_flaky(&mut self, test: &TestName) {
        let message = format!("`{test}` is flaky, and no other test kills it");
        self.doubt(InconclusiveCause::Flaky, message);
    }

    fn doubt_red_once(&mut self, test: &TestName) {
        let message = format!("`{test}` was red once with the mutant, and then green");
        self.doubt(InconclusiveCause::Flaky, message);
    }

    /// Whether other tests are at hand, should one of this batch seem to hang.
    fn may_set_aside(&self, batch: &Batch, later: &[Batch]) -> bool {
        let has_others = batch.tests.as_ref().is_some_and(|tests| tests.len() > 1)
            || later.first().is_some_and(|next| is_quick(self.tests, next));
        has_others
            && is_quick(self.tests, batch)
            && !self.policy.wants_all_killers
            && !self.found.has_set_aside
    }

    /// A hang takes over a second to prove, and one quick red from another test spares that.
    fn try_others_first(&mut self, rest: Batch, later: &[Batch]) -> Result<()> {
        debug!("retry later: a test seems to hang, so the other quick tests come first");
        self.found.has_set_aside = true;
        let tests = self.tests;
        let mut set_aside = 1;
        let quick = later.iter().take_while(|batch| is_quick(tests, batch)).cloned();
        for batch in std::iter::once(rest).chain(quick) {
            let mut next = self.without_flaky_tests(&batch, true);
            while let Some(batch) = next.filter(|it| it.tests != Some(Vec::new())) {
                next = self.try_batch(&batch, Ending::Early)?.map(|it| it.rest);
                set_aside += usize::from(next.is_some());
                if !self.found.kills.is_empty() || set_aside == MOST_SET_ASIDE {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// By itself the suspect has lower limits than its batch, and its hang rests on less code.
    fn wait_for(&mut self, suspect: Option<Batch>, batch: &Batch) -> Result<()> {
        if let Some(suspect) = suspect.filter(|suspect| suspect != batch) {
            self.try_batch(&suspect, Ending::Late)?;
        }
        if self.found.kills.is_empty() {
            self.try_batch(batch, Ending::Late)?;
        }
        Ok(())
    }

    fn run(&mut self, batch: &Batch, exclusive: bool, threads: Threads) -> Result<RunOutcome> {
        let limits = self.policy.limits.for_tests(self.tests.cost(batch));
        self.run_within(batch, RunOptions { exclusive, stops_at_red: false, threads, limits })
    }

    fn run_within(&mut self, batch: &Batch, mut how: RunOptions) -> Result<RunOutcome> {
        if self.found.kills.iter().any(|kill| kill.cause == KillCause::Hang) {
            how.limits = how.limits.after_a_hang();
        }
        how.limits = how.limits.shared_by(self.tests.count(batch));
        how.exclusive |= self.health.runs_alone(self.tests, batch);
        let mut ran = self.runner.run(batch, how)?;
        // Flaky tests cannot be left out of a joined run. One that may reach the mutant has cast its doubt.
        if let RunOutcome::Red(reds) = &mut ran.outcome
            && self.tests[batch.binary].is_joined()
        {
            reds.retain(|red| !self.health.is_flaky(&red.kill.test));
        }
        let sites = ran.trace.map(|trace| trace.sites).unwrap_or_default();
        let run = Run { batch: batch.clone(), sites };
        let outcome = self.believed(ran.outcome);
        self.note_slow_red(&run, how, &outcome);
        self.found.runs.push(run);
        self.found.leaves_files |= ran.leaves_files;
        Ok(outcome)
    }

    /// The outcome, less the reds that prove nothing.
    fn believed(&mut self, outcome: RunOutcome) -> RunOutcome {
        match outcome {
            RunOutcome::Red(reds) => {
                RunOutcome::Red(reds.into_iter().filter_map(|red| self.believe(red)).collect())
            }
            RunOutcome::Aborted(red) => {
                self.believe(red).map_or(RunOutcome::Red(Vec::new()), RunOutcome::Aborted)
            }
            other => other,
        }
    }

    fn believe(&mut self, mut red: Red) -> Option<Red> {
        let test = &red.kill.test;
        if self.health.is_flaky(test) {
            self.doubt_flaky(test);
            return None;
        }
        // Unlike a full disk, a full quota leaves no sign but the error.
        if red.limit == Some(Limit::Room) || red.kill.message.contains("Disk quota exceeded") {
            let message = format!("a disk filled up while `{test}` ran; make room on it");
            self.doubt(InconclusiveCause::WrongReason, message);
            return None;
        }
        if red.is_denied {
            self.found.denied.insert(test.clone());
            let folders = Vec::from_iter(red.refused_folders.iter().map(|it| format!("`{it}`")));
            let place = if folders.is_empty() { "the path".into() } else { folders.join(" and ") };
            let message = format!(
                "`{test}` failed with an error that confinement may have caused; name {place} under \
                 `writable`, or pass --no-confine: {}",
                red.kill.message
            );
            self.doubt(InconclusiveCause::WrongReason, message);
            return None;
        }
        if let Some(limit) = red.limit.and_then(|limit| self.policy.limits.describe(limit)) {
            red.kill.message += &format!("; the limit is {limit}");
        }
        Some(red)
    }

    /// Runs a binary as the user does, so that its tests can meet each other.
    fn try_with_threads(&mut self, batch: &Batch) -> Result<()> {
        let first = self.reds_with_threads(batch, false)?;
        let Some(first) = first.first() else { return Ok(()) };
        // A red that needs no threads has a killer that is the same in every run.
        self.try_batch(batch, Ending::Late)?;
        if !self.found.kills.is_empty() {
            return Ok(());
        }
        self.found.red_with_threads = Some(batch.binary);
        for _ in 0..=RETRIES {
            debug!(test = ?first.test.as_str(), "retry with threads: a red must come again");
            // Any test may be the one that loses a race.
            let mut kills = self.reds_with_threads(batch, true)?;
            for kill in &mut kills {
                kill.message += "; it is red only when tests run side by side";
                if self.tests[batch.binary].varies(&kill.test) {
                    kill.message += ", or by chance, since this test varies";
                }
            }
            if !kills.is_empty() {
                self.keep(kills);
                return Ok(());
            }
        }
        if first.cause != KillCause::Hang {
            self.doubt_red_once(&first.test);
        }
        Ok(())
    }

    fn reds_with_threads(&mut self, batch: &Batch, exclusive: bool) -> Result<Vec<Kill>> {
        let outcome = self.run(batch, exclusive, Threads::Usual)?;
        if let RunOutcome::Unjudged(why) = &outcome {
            self.doubt(InconclusiveCause::Harness, why.clone());
        }
        Ok(outcome.into_kills())
    }

    /// A later binary may notice a file that the mutant has left, without reaching the mutant.
    fn try_all_in_order(&mut self) -> Result<()> {
        debug!("retry with every binary in order: the mutant leaves files behind");
        let binaries = in_order_with_limits(self.tests, self.policy);
        let mut run = || {
            let outcomes = self.runner.run_in_order(&binaries, true, Threads::One)?;
            Result::Ok(Vec::from_iter(
                outcomes.into_iter().flat_map(|it| self.believed(it).into_kills()),
            ))
        };
        let first = run()?;
        let Some(red) = first.first() else { return Ok(()) };
        let mut again = run()?;
        again.retain(|kill| first.iter().any(|it| it.test == kill.test));
        if again.is_empty() {
            self.found.suspects.insert(red.test.clone());
            self.doubt_red_once(&red.test);
        }
        self.keep(again);
        Ok(())
    }

    fn try_batch(&mut self, batch: &Batch, ending: Ending) -> Result<Option<SetAside>> {
        self.try_batch_until(batch, ending, !self.policy.wants_all_killers)
    }

    fn try_batch_until(
        &mut self,
        batch: &Batch,
        ending: Ending,
        may_stop_at_red: bool,
    ) -> Result<Option<SetAside>> {
        let tests = self.tests.test_ids(batch);
        let is_divisible = self.tests[batch.binary].is_divisible;
        let stops_at_red = is_divisible && tests.len() > 1 && may_stop_at_red;
        let limits = match ending {
            Ending::Early => self.policy.limits.with_early_end(self.tests.cost(batch)),
            Ending::Late => self.policy.limits.for_tests(self.tests.cost(batch)),
        };
        match self.run_within(batch, RunOptions { stops_at_red, ..RunOptions::within(limits) })? {
            RunOutcome::SetAside(at) => {
                let at = if is_divisible { at } else { None };
                self.found.set_aside.extend(at.map(|at| self.tests[batch.binary][at].name.clone()));
                let rest = tests.into_iter().filter(|&test| at.is_some_and(|at| test > at));
                return Ok(Some(SetAside {
                    suspect: at.map(|at| Batch::only(batch.binary, vec![at])),
                    rest: Batch::only(batch.binary, rest.collect()),
                }));
            }
            RunOutcome::Green => {}
            RunOutcome::Unjudged(why) => self.doubt(InconclusiveCause::Harness, why),
            RunOutcome::FailsToLoad(why) => self.confirm_load_failure(batch, why)?,
            RunOutcome::Red(reds) => self.confirm(batch, reds)?,
            RunOutcome::Aborted(red) => {
                let aborted_at = red.test;
                self.confirm(batch, vec![red])?;
                // Those before it have not said why they were red, and those after have not run.
                if self.policy.wants_all_killers && is_divisible {
                    for part in tests.split(|&test| Some(test) == aborted_at) {
                        if (1..tests.len()).contains(&part.len()) {
                            self.try_batch(&Batch::only(batch.binary, part.to_vec()), ending)?;
                        }
                    }
                }
            }
        }
        Ok(None)
    }

    /// A failure that comes again is the edit's doing, and so hides no survivor.
    fn confirm_load_failure(&mut self, batch: &Batch, message: String) -> Result<()> {
        if self.found.doubt.is_some() {
            return Ok(());
        }
        debug!("retry: a failure before any test must come again");
        let repeats = matches!(self.run(batch, false, Threads::One)?, RunOutcome::FailsToLoad(_));
        let cause = InconclusiveCause::Harness;
        self.found.doubt = Some(Verdict::Inconclusive { cause, message, repeats });
        Ok(())
    }

    /// Keeps as kills those of the reds that come again.
    fn confirm(&mut self, batch: &Batch, mut reds: Vec<Red>) -> Result<()> {
        if !self.policy.wants_all_killers {
            reds.truncate(1);
        }
        let Some(first) = reds.first() else { return Ok(()) };
        let is_wait = first.kill.cause == KillCause::Hang;
        let has_waited = first.limit == Some(Limit::Waiting);
        let names: Vec<_> = reds.iter().map(|red| red.kill.test.clone()).collect();
        let red_tests = match reds.iter().map(|red| red.test).collect() {
            Some(tests) if self.tests[batch.binary].is_divisible => {
                Batch::only(batch.binary, tests)
            }
            _ => batch.clone(),
        };
        let exclusive = self.policy.confirms_exclusively
            || is_wait
            || names.iter().any(|test| self.health.is_exclusive(test));
        let neighbours = self.neighbours_of(batch, &red_tests);
        // A second run does more than repeat the first where it has other tests too, such as the
        // earlier ones of a file, or where nothing else may run beside it.
        let has_its_earlier_tests =
            self.tests[batch.binary].has_threads || *batch == with_earlier_tests(batch);
        let would_only_repeat = neighbours.is_none() && has_its_earlier_tests && !exclusive;
        let is_certain =
            first.is_certain || would_only_repeat && self.repeats_last_kill(&first.kill);
        let with_neighbours = match neighbours.and_then(|it| self.without_flaky_tests(&it, false)) {
            None => WithNeighbours::Unknown,
            // A hang is too slow to prove time after time, so one green run is believed.
            Some(neighbours) if is_wait || first.is_certain => {
                match self.run_as_the_user_does(&neighbours, false, has_waited)? {
                    RunOutcome::Green => WithNeighbours::Green,
                    _ => WithNeighbours::Unknown,
                }
            }
            Some(neighbours) => self.try_neighbours(&neighbours, &red_tests, &names, exclusive)?,
        };
        match with_neighbours {
            WithNeighbours::Red(kills) => {
                self.keep(kills);
                return Ok(());
            }
            WithNeighbours::Green => return self.try_whole_once(batch.binary),
            WithNeighbours::Unknown if is_certain => {
                self.keep(reds.into_iter().map(|red| red.kill).collect());
                return Ok(());
            }
            WithNeighbours::Unknown => {}
        }
        let attempts = [Attempt::RedTests { exclusive }, Attempt::WholeBinary]
            .into_iter()
            .chain([Attempt::RedTests { exclusive: true }; RETRIES]);
        self.found.denied.clear();
        for attempt in attempts {
            debug!(test = ?names[0].as_str(), ?attempt, "retry: a red must come again");
            let kills = match attempt {
                Attempt::RedTests { .. } if has_waited => self.waits_again(&red_tests, &names)?,
                Attempt::RedTests { exclusive } => self.red_again(&red_tests, &names, exclusive)?,
                Attempt::WholeBinary => self.red_twice(&Batch::whole(batch.binary))?,
            };
            if !kills.is_empty() {
                self.keep(kills);
                return Ok(());
            }
            // A refusal comes every time. Only the tests that the first run did not come to can still kill.
            if names.iter().all(|test| self.found.denied.contains(test)) {
                if matches!(attempt, Attempt::RedTests { .. }) && red_tests != *batch {
                    let kills = self.red_twice(batch)?;
                    self.keep(kills);
                }
                return Ok(());
            }
            self.found.suspects.extend(names.iter().cloned());
        }
        // A wait that ends when nothing else runs was the machine's doing.
        if !is_wait {
            self.doubt_red_once(&names[0]);
        }
        Ok(())
    }

    /// The run that must confirm these red tests, where others may share state with them.
    fn neighbours_of(&self, batch: &Batch, red_tests: &Batch) -> Option<Batch> {
        let threads = self.health.threads_of(&self.tests[batch.binary]);
        // A batch may have been cut short at the last killer. With threads its later tests count too.
        let is_uncut = |planned: &&Batch| match (&planned.tests, &batch.tests) {
            (Some(all), Some(own)) => {
                planned.binary == batch.binary && own.iter().all(|it| all.binary_search(it).is_ok())
            }
            _ => false,
        };
        let planned =
            if threads == Threads::Usual { self.reaching.iter().find(is_uncut) } else { None };
        run_with_neighbours(self.tests, planned.unwrap_or(batch), red_tests, threads)
    }

    /// Runs red tests together with others, which may leave state that makes them green.
    fn try_neighbours(
        &mut self,
        neighbours: &Batch,
        red_tests: &Batch,
        names: &[TestName],
        exclusive: bool,
    ) -> Result<WithNeighbours> {
        for _ in 0..RETRIES {
            let outcome = self.run_as_the_user_does(neighbours, exclusive, false)?;
            let has_ended = matches!(outcome, RunOutcome::Green | RunOutcome::Red(_));
            let mut kills = outcome.into_kills();
            kills.retain(|kill| names.contains(&kill.test));
            if !kills.is_empty() {
                return Ok(WithNeighbours::Red(kills));
            }
            if !has_ended {
                return Ok(WithNeighbours::Unknown);
            }
            // A test of random inputs is green now and then, whatever runs beside it.
            if self.red_again(red_tests, names, exclusive)?.is_empty() {
                return Ok(WithNeighbours::Unknown);
            }
        }
        Ok(WithNeighbours::Green)
    }

    /// Only a green run, or a red of the same tests, counts. So the first sign of a hang ends it.
    fn run_as_the_user_does(
        &mut self,
        batch: &Batch,
        exclusive: bool,
        has_waited: bool,
    ) -> Result<RunOutcome> {
        debug!("retry: a red must come again with the tests that may share state");
        let cost = self.tests.cost(batch);
        let limits = if has_waited {
            self.policy.limits.for_a_second_wait(cost)
        } else {
            self.policy.limits.with_early_end(cost)
        };
        let threads = self.health.threads_of(&self.tests[batch.binary]);
        self.run_within(batch, RunOptions { exclusive, stops_at_red: false, threads, limits })
    }

    /// A run may have stopped at a red that does not count, so the other tests have yet to be heard.
    fn try_whole_once(&mut self, binary: BinaryId) -> Result<()> {
        if !self.found.run_whole.insert(binary) {
            return Ok(());
        }
        let Some(whole) = self.without_flaky_tests(&Batch::whole(binary), false) else {
            return Ok(());
        };
        match self.health.threads_of(&self.tests[binary]) {
            Threads::Usual => self.try_with_threads(&whole),
            Threads::One => self.try_batch(&whole, Ending::Late).map(drop),
        }
    }

    fn red_again(
        &mut self,
        batch: &Batch,
        tests: &[TestName],
        exclusive: bool,
    ) -> Result<Vec<Kill>> {
        let mut kills = self.run(batch, exclusive, Threads::One)?.into_kills();
        kills.retain(|kill| tests.contains(&kill.test));
        Ok(kills)
    }

    fn waits_again(&mut self, batch: &Batch, tests: &[TestName]) -> Result<Vec<Kill>> {
        let limits = self.policy.limits.for_a_second_wait(self.tests.cost(batch));
        let how = RunOptions::exclusive(limits);
        let mut kills = self.run_within(batch, how)?.into_kills();
        kills.retain(|kill| tests.contains(&kill.test));
        Ok(kills)
    }

    fn red_twice(&mut self, batch: &Batch) -> Result<Vec<Kill>> {
        let first = self.run(batch, true, Threads::One)?.into_kills();
        let tests: Vec<_> = first.into_iter().map(|kill| kill.test).collect();
        if tests.is_empty() { Ok(Vec::new()) } else { self.red_again(batch, &tests, true) }
    }

    fn keep(&mut self, mut kills: Vec<Kill>) {
        if !self.policy.wants_all_killers {
            kills.truncate(1);
        }
        kills.retain(|kill| self.found.kills.iter().all(|known| known.test != kill.test));
        self.found.kills.extend(kills);
    }
}
