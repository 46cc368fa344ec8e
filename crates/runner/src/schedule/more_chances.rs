//! Gives survivors more runs of the tests that vary. A test of random inputs may notice an edit in
//! every other run, and whoever tried that survivor by hand would see it killed.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use redden_model::{Kill, Mutant, SurvivalCause, TestName, Verdict};
use tracing::debug;

use super::last_runs::Awaiting;
use crate::engines::{Activation, Engine, Route};
use crate::error::Result;
use crate::judge::{
    self, Batch, BinaryId, Decision, Edit, Plan, Scope, TestHealth, TestId, TestList,
};
use crate::parallel;

/// With its own run and its last run, a survivor escapes a test that kills in every other run about
/// once in 60.
const CHANCES: usize = 4;
/// Once a red has been seen, each halving must find it again, or the kill is lost.
const CHANCES_AFTER_A_RED: usize = 12;
/// Where the runs of all groups fit in this time, they get more, up to as many as after a red.
const SECONDS_FOR_MORE: f64 = 1.0;
/// The most that the green runs of one binary may take.
const SECONDS: f64 = 8.0;
const BY_CHANCE: &str = "; this test varies, and has also been green with the mutant";

/// Whether any test that varies has one of these names.
pub(super) fn is_any_varying(tests: &TestList, names: &BTreeSet<TestName>) -> bool {
    let mut cases = tests.0.iter().flat_map(|binary| &binary.tests);
    cases.any(|case| case.varies && names.contains(&case.name))
}

/// Takes what it finds into the decisions.
pub(super) fn run<E: Engine>(
    engine: &E,
    workers: &mut [E::Worker],
    health: &TestHealth,
    awaiting: &mut [Awaiting<'_>],
) -> Result<()> {
    for (binary, _) in engine.baseline().tests.binaries() {
        let mut found = Vec::new();
        for chances in Chances::share_out(engine, health, binary, awaiting) {
            found.extend(chances.run(workers)?);
        }
        for (at, decision, time) in found {
            awaiting[at].decision.extend(decision);
            awaiting[at].time += time;
        }
    }
    Ok(())
}

/// The verdict without the kills that a test which varies makes only now and then.
pub(super) fn without_lucky_kills<E: Engine>(
    engine: &E,
    worker: &mut E::Worker,
    mutant: &Mutant,
    scope: Scope<'_>,
    verdict: Verdict,
) -> Result<Verdict> {
    let tests = &engine.baseline().tests;
    let varies = |kill: &Kill| tests.0.iter().any(|binary| binary.varies(&kill.test));
    let (doubted, mut steady): (Vec<_>, Vec<_>) =
        verdict.kills().iter().cloned().partition(|it| varies(it) && !judge::is_slow_to_repeat(it));
    if doubted.is_empty() {
        return Ok(verdict);
    }
    let Activation::Ready(mut runner) = engine.activate(worker, Some(mutant))? else {
        return Ok(verdict);
    };
    for kill in doubted {
        if judge::is_often_red(tests, &kill.test, engine.policy(), &mut *runner)? {
            steady.push(kill);
        }
    }
    Ok(Verdict::killed(steady).unwrap_or_else(|| judge::plan(engine.baseline(), scope).survival))
}

/// The cheapest of these tests of which there is time for so many runs, and the seconds that are then left.
fn those_that_fit(mut tests: Vec<(TestId, f64)>, runs: usize, seconds: f64) -> (Vec<TestId>, f64) {
    tests.sort_by(|one, other| one.1.total_cmp(&other.1));
    let mut seconds_left = seconds;
    let mut chosen = Vec::new();
    for (test, each) in tests {
        let needed = runs as f64 * each;
        if needed <= seconds_left {
            seconds_left -= needed;
            chosen.push(test);
        }
    }
    chosen.sort();
    (chosen, seconds_left)
}

/// Survivors go by their places in `awaiting`.
struct Chances<'s, E> {
    engine: &'s E,
    health: &'s TestHealth,
    binary: BinaryId,
    awaiting: &'s [Awaiting<'s>],
    /// The survivors that get these chances.
    places: Vec<usize>,
    /// The tests that vary, and for which there is time.
    tests: Vec<TestId>,
}

impl<'s, E: Engine> Chances<'s, E> {
    /// All survivors share their runs, unless that leaves no time for some test. Then those that were
    /// never seen to change a value, and so are the least likely to be killed, get what time is left.
    fn share_out(
        engine: &'s E,
        health: &'s TestHealth,
        id: BinaryId,
        awaiting: &'s [Awaiting<'s>],
    ) -> Vec<Self> {
        let binary = &engine.baseline().tests[id];
        let mut varying = binary.test_ids();
        varying.retain(|&test| binary[test].varies && !health.is_flaky(&binary[test].name));
        let of =
            |places| Self { engine, health, binary: id, awaiting, places, tests: varying.clone() };

        let mut all = of(Vec::from_iter(0..awaiting.len()));
        let wanted = all.tests_of(&all.places);
        all.fit_into(SECONDS);
        if all.tests == wanted {
            return vec![all];
        }
        let is_uninfected = |&at: &usize| {
            let verdict = &awaiting[at].decision.verdict;
            matches!(verdict, Verdict::Survived { cause: SurvivalCause::Uninfected, .. })
        };
        let (unlikely, likely) = all.places.into_iter().partition(is_uninfected);
        let mut first = of(likely);
        let mut second = of(unlikely);
        second.fit_into(first.fit_into(SECONDS));
        vec![first, second]
    }

    /// Keeps the tests for which there is time, and gives the seconds that are left.
    fn fit_into(&mut self, seconds: f64) -> f64 {
        let list = &self.engine.baseline().tests;
        let with_seconds =
            |test| (test, list.cost(&Batch::only(self.binary, vec![test])).seconds());
        let wanted = self.tests_of(&self.places).into_iter().map(with_seconds).collect();
        let (tests, seconds_left) = those_that_fit(wanted, CHANCES * self.groups().len(), seconds);
        self.tests = tests;
        seconds_left
    }

    /// Gives each survivor that had to be judged alone, with what was found and how long that took.
    fn run(&self, workers: &mut [E::Worker]) -> Result<Vec<(usize, Decision, Duration)>> {
        let groups = self.groups();
        let first_runs = self.runs_of_each(&groups);
        let found = parallel::share(workers, &groups, |worker, group| {
            let mut runs = first_runs;
            let mut try_part = |part: &[usize]| self.try_together(worker, part, &mut runs);
            let mut decisions = Vec::new();
            for at in judge::narrow_down(group, &mut try_part)? {
                let began = Instant::now();
                decisions.push((at, self.judge_alone(worker, at)?, began.elapsed()));
            }
            Ok(decisions)
        })?;
        Ok(found.into_iter().flatten().collect())
    }

    fn runs_of_each(&self, groups: &[Vec<usize>]) -> usize {
        let tests = &self.engine.baseline().tests;
        let seconds = groups.iter().map(|group| tests.cost(&self.batch_of(group)).seconds()).sum();
        judge::repeats(SECONDS_FOR_MORE, seconds, CHANCES..=CHANCES_AFTER_A_RED)
    }

    /// Those that reach any of these which is still a survivor.
    fn tests_of(&self, places: &[usize]) -> Vec<TestId> {
        let binary = &self.engine.baseline().tests[self.binary];
        let reaches = |test: TestId, survivor: &Awaiting<'_>| {
            survivor.decision.verdict.is_survivor()
                && survivor.reached_by.contains(&binary[test].name)
        };
        let mut tests = self.tests.clone();
        tests.retain(|&test| places.iter().any(|&at| reaches(test, &self.awaiting[at])));
        tests
    }

    fn batch_of(&self, places: &[usize]) -> Batch {
        if self.engine.baseline().tests[self.binary].is_divisible {
            Batch::only(self.binary, self.tests_of(places))
        } else {
            Batch::whole(self.binary)
        }
    }

    fn groups(&self) -> Vec<Vec<usize>> {
        let mut edits = Vec::new();
        for &at in &self.places {
            let Awaiting { mutant, reached_by, .. } = &self.awaiting[at];
            if !self.tests_of(&[at]).is_empty() {
                edits.push((at, Edit { mutant, reached_by: Some(reached_by) }));
            }
        }
        judge::groups_of(edits)
    }

    /// Gives those of the group that so many `runs` have not cleared. A red raises that number.
    fn try_together(
        &self,
        worker: &mut E::Worker,
        group: &[usize],
        runs: &mut usize,
    ) -> Result<Vec<usize>> {
        if group.len() == 1 && *runs == CHANCES_AFTER_A_RED {
            // It gets as many runs when it is judged alone.
            return Ok(group.to_vec());
        }
        let mutants = Vec::from_iter(group.iter().map(|&at| self.awaiting[at].mutant));
        let Some(mut runner) = self.engine.activate_several(worker, &mutants)? else {
            return Ok(group.to_vec());
        };
        let tests = &self.engine.baseline().tests;
        let policy = self.engine.policy();
        let batch = self.batch_of(group);
        let mut reached = BTreeSet::new();
        for _ in 0..*runs {
            debug!(mutants = group.len(), "retry survivors: their tests vary");
            match judge::run_shared(tests, &batch, self.health, policy, &mut *runner)? {
                Some(sites) => reached.extend(sites),
                None => {
                    *runs = CHANCES_AFTER_A_RED;
                    return Ok(group.to_vec());
                }
            }
        }
        // One mutant may keep the tests from the site of another, which has then not been tried.
        let is_untried = |at: &usize| match self.engine.route(self.awaiting[*at].mutant) {
            Route::Test(Scope::Site { site, .. }) => group.len() > 1 && !reached.contains(&site),
            _ => false,
        };
        Ok(group.iter().copied().filter(is_untried).collect())
    }

    fn judge_alone(&self, worker: &mut E::Worker, at: usize) -> Result<Decision> {
        let survivor = &self.awaiting[at];
        let batches = vec![self.batch_of(&[at]); CHANCES_AFTER_A_RED];
        let plan = Plan {
            tests: &self.engine.baseline().tests,
            reaching: batches.len(),
            batches,
            survival: survivor.decision.verdict.clone(),
        };
        let policy = judge::Policy { wants_all_killers: false, ..self.engine.policy() };
        let mut decision = match self.engine.activate(worker, Some(survivor.mutant))? {
            Activation::Ready(mut runner) => {
                judge::judge(&plan, self.health, policy, &mut *runner)?
            }
            Activation::Decided(verdict) => Decision::without_tests(verdict),
        };
        if let Verdict::KilledByTest { killed_by, .. } = &mut decision.verdict {
            for kill in killed_by.iter_mut().filter(|it| plan.tests[self.binary].varies(&it.test)) {
                kill.message += BY_CHANCE;
                // Its red counts only if it is green in many runs with no mutant.
                decision.suspects.insert(kill.test.clone());
            }
        }
        Ok(decision)
    }
}
