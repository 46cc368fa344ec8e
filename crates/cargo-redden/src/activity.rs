//! Folds an audit's events into one line that says what it is doing now.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use redden_model::{Event, Stage, count};

const LONG_AUDIT: Duration = Duration::from_secs(30 * 60);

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

    /// Whether so much time is left that the user may rather set a budget.
    pub(crate) fn is_long(&self) -> bool {
        let state = self.state();
        state.stage.is_some_and(|(stage, began)| state.is_long(stage, began.elapsed()))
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
            Stage::Judging(all) => ("Judged", self.estimate(all, stage, elapsed)),
            Stage::Rebuilding(all) => ("Rebuilt", self.estimate(all, stage, elapsed)),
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

    fn estimate(&self, all: usize, stage: Stage, elapsed: Duration) -> String {
        let Some(left) = self.time_left(stage, elapsed) else {
            return format!("0 of {all}");
        };
        let later = match self.later_builds {
            0 => String::new(),
            builds => format!(", with {} to come", count(builds, "plain build")),
        };
        format!("{} of {all}, about {} left{later}", self.done.min(all), roughly(left))
    }

    /// `None` unless the stage judges mutants, and one is done or its time has been guessed.
    fn time_left(&self, stage: Stage, elapsed: Duration) -> Option<Duration> {
        let (Stage::Judging(all) | Stage::Rebuilding(all)) = stage else { return None };
        // A withdrawn kill is judged twice.
        let done = self.done.min(all);
        let measured = elapsed.checked_div(done as u32);
        let open = (all - done) as u32;
        let later_builds = self.later_builds as u32;
        if matches!(stage, Stage::Rebuilding(_)) {
            Some(measured.unwrap_or(self.build_time) * (open + later_builds))
        } else {
            Some(measured? * open + self.build_time * later_builds)
        }
    }

    /// The first mutants may be unlike the rest, so the estimate counts once a tenth is judged.
    fn is_long(&self, stage: Stage, elapsed: Duration) -> bool {
        let (Stage::Judging(all) | Stage::Rebuilding(all)) = stage else { return false };
        let has_settled = 10 * self.done >= all || elapsed >= LONG_AUDIT / 6;
        has_settled && self.time_left(stage, elapsed).is_some_and(|left| left > LONG_AUDIT)
    }
}

/// No more exact than an estimate is: `40 s`, `12 min` or `2 h 10 min`.
fn roughly(time: Duration) -> String {
    let seconds = time.as_secs_f64().ceil() as u64;
    let minutes = (seconds + 30) / 60;
    let tens_of_minutes = (minutes + 5) / 10;
    match (tens_of_minutes / 6, tens_of_minutes % 6) {
        _ if seconds < 90 => format!("{seconds} s"),
        _ if minutes < 60 => format!("{minutes} min"),
        (hours, 0) => format!("{hours} h"),
        (hours, tens) => format!("{hours} h {tens}0 min"),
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
            "Judged 100 of 120, about 4 min left, with 30 plain builds to come"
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
    fn a_time_is_given_in_minutes_and_hours() {
        let spelt = [89, 90, 3500, 3590, 7700, 14_210].map(|it| roughly(Duration::from_secs(it)));
        assert_eq!(spelt, ["89 s", "2 min", "58 min", "1 h", "2 h 10 min", "4 h"]);
    }

    #[test]
    fn an_audit_is_called_long_only_once_the_estimate_has_settled() {
        let is_long = |done, seconds| {
            let state = State { done, ..State::default() };
            state.is_long(Stage::Judging(1000), Duration::from_secs(seconds))
        };
        assert!(is_long(100, 250) && is_long(10, 300));
        assert!(!is_long(100, 150) && !is_long(10, 250));
    }

    #[test]
    fn a_later_round_says_why_it_builds_again() {
        assert_eq!(
            line(Stage::Weaving { round: 2, why: "it failed" }, 1, 0),
            "Building round 2, since it failed: 1 crate done"
        );
    }
}
