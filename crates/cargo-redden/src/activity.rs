//! Folds an audit's events into one line that says what it is doing now.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use redden_model::{Event, Stage, count};

/// The audit's threads keep it up to date, and any other may read a clone of it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Activity(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    stage: Option<(Stage, Instant)>,
    /// Of the stage's crates, runs, mutants or builds.
    done: usize,
    /// The plain builds that come after this stage.
    later_builds: usize,
    /// What one of those is expected to add to the audit, with its tests.
    build_time: Duration,
}

impl Activity {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("a thread that panics ends the audit")
    }

    /// A verb and the rest of a line, such as "Building" and "round 1: 12 crates done".
    /// `None` between jobs.
    pub(crate) fn describe(&self) -> Option<(&'static str, String)> {
        let state = self.state();
        state.stage.map(|(stage, began)| state.describe(stage, began.elapsed()))
    }

    pub(crate) fn follow(&self, event: Event<'_>) {
        let mut state = self.state();
        match event {
            Event::Stage(stage) => {
                state.stage = Some((stage, Instant::now()));
                state.done = 0;
            }
            Event::Step => state.done += 1,
            Event::RunsAhead { runs, each } => {
                state.later_builds = runs;
                state.build_time = each;
            }
            Event::HandedOver(_) => state.later_builds += 1,
            Event::Ended => *state = State::default(),
            _ => {}
        }
    }
}

impl State {
    fn describe(&self, stage: Stage, elapsed: Duration) -> (&'static str, String) {
        let done = self.done;
        let crates = count(done, "crate");
        let of_survivors = |all| format!("{done} of {}", count(all, "survivor"));
        match stage {
            Stage::Weaving { round: 1, .. } => ("Building", format!("round 1: {crates} done")),
            Stage::Weaving { round, why } => {
                ("Building", format!("round {round}, since {why}: {crates} done"))
            }
            Stage::Doctests => ("Building", format!("doctests: {done} done")),
            Stage::PlainCopy => ("Building", format!("a plain copy: {crates} done")),
            Stage::Baseline(None) => ("Testing", "with no mutant".into()),
            Stage::Baseline(Some(runs)) => {
                ("Testing", format!("with no mutant: {done} of {} done", count(runs, "run")))
            }
            Stage::Judging(all) => ("Judged", self.estimate(all, elapsed, None)),
            Stage::Rebuilding(all) => {
                ("Rebuilt", self.estimate(all, elapsed, Some(self.build_time)))
            }
            Stage::RunningKillersInOrder(all) => {
                ("Confirming", format!("{done} of {} in the tests' own order", count(all, "kill")))
            }
            Stage::RunningSurvivors(all) => {
                ("Confirming", format!("{done} of {} of survivors", count(all, "group")))
            }
            Stage::Rechecking => ("Rechecking", format!("{} done", count(done, "build"))),
            Stage::BuildingLibrary => ("Building", "the library, woven and plain".into()),
            Stage::BuildingCaller => ("Building", "a program that calls the library".into()),
            Stage::BuildingUnswitched => ("Building", "the survivors that have no switch".into()),
            Stage::Exploring => ("Exploring", "the original".into()),
            Stage::Searching(all) => ("Searched", of_survivors(all)),
            Stage::RepeatingCalls(all) => {
                ("Repeated the calls in", format!("{done} of {}", count(all, "trial")))
            }
            Stage::CompilingOriginal => ("Compiling", "the original's optimised code".into()),
            Stage::ComparingCode(all) => ("Compared the code of", of_survivors(all)),
            Stage::ProvingGreen => ("Proving", "the tests green".into()),
            Stage::Folding(all) => ("Folded", of_survivors(all)),
            Stage::Proving(all) => ("Proved", of_survivors(all)),
        }
    }

    /// `guess` is the time of one mutant, until one is done.
    fn estimate(&self, all: usize, elapsed: Duration, guess: Option<Duration>) -> String {
        // A withdrawn kill is judged twice.
        let done = self.done.min(all);
        let Some(each) = elapsed.checked_div(done as u32).or(guess) else {
            return format!("0 of {all}");
        };
        let build_time = if guess.is_some() { each } else { self.build_time };
        let left = each * (all - done) as u32 + build_time * self.later_builds as u32;
        let later = match self.later_builds {
            0 => String::new(),
            builds => format!(", with {} to come", count(builds, "plain build")),
        };
        format!("{done} of {all}, about {} s left{later}", left.as_secs_f64().ceil())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After ten seconds, where a plain build is expected to take seven.
    fn line(stage: Stage, done: usize, later_builds: usize) -> String {
        let state = State { stage: None, done, later_builds, build_time: Duration::from_secs(7) };
        let (verb, rest) = state.describe(stage, Duration::from_secs(10));
        format!("{verb} {rest}")
    }

    #[test]
    fn the_estimate_counts_each_plain_build_at_its_own_cost() {
        assert_eq!(line(Stage::Judging(120), 100, 0), "Judged 100 of 120, about 2 s left");
        assert_eq!(
            line(Stage::Judging(120), 100, 30),
            "Judged 100 of 120, about 212 s left, with 30 plain builds to come"
        );
    }

    #[test]
    fn a_guess_stands_only_until_a_mutant_is_done() {
        assert_eq!(line(Stage::Judging(5), 0, 0), "Judged 0 of 5");
        assert_eq!(line(Stage::Rebuilding(5), 0, 0), "Rebuilt 0 of 5, about 35 s left");
        assert_eq!(
            line(Stage::Rebuilding(5), 2, 2),
            "Rebuilt 2 of 5, about 25 s left, with 2 plain builds to come"
        );
        assert_eq!(line(Stage::Rebuilding(5), 6, 0), "Rebuilt 5 of 5, about 0 s left");
    }

    #[test]
    fn a_later_round_says_why_it_builds_again() {
        assert_eq!(
            line(Stage::Weaving { round: 2, why: "it failed" }, 1, 0),
            "Building round 2, since it failed: 1 crate done"
        );
    }
}
