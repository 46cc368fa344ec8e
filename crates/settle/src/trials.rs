//! Shows that a case gives its result wherever a test of it runs.
//!
//! A search runs many cases in one process, so what one has read can reach another through a static.
//! Each result that leaves the search is therefore got again, as the first case of a new process.

use std::collections::BTreeMap;

use redden_driver::{Message, Outcome, Outside, Task, Term, Trial};
use redden_model::Stage;
use redden_runner::{Copies, IsolatedWorker, Program};
use redden_runtime::layout::NONE;

use crate::Result;
use crate::driver::{Answer, ask};
use crate::search::{Searcher, mixed};

/// So many processes run all the cases, each with other addresses, seeds and orders.
const ROUNDS: usize = 32;
/// How often a case runs in one process. Each time, its hash maps have another order.
const REPEATS: usize = 8;
const RESTARTS: usize = 36;
/// The compiler puts such paths into the places of panics and errors outside the project.
const PATHS_OF_BUILD: [&str; 3] = ["/registry/src/", "/git/checkouts/", "/rustc/"];

/// Why a case makes no test.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Read(Outside),
    Unsteady,
}

impl Obstacle {
    /// What such a call does.
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Read(Outside::Clock) => "reads the clock",
            Self::Read(Outside::Arguments) => "reads the program's arguments",
            Self::Read(Outside::Environment) => "reads the environment",
            Self::Read(Outside::File) => "reads a file or the standard input",
            Self::Read(Outside::Randomness) => "reads random numbers",
            Self::Read(Outside::Machine) => "reads facts about its process or the machine",
            Self::Read(Outside::Build) => {
                "reads a value that the build takes from this machine (a variable, an ignored file, \
                 or the output of a build script or a proc macro)"
            }
            Self::Unsteady => {
                "gives a result that does not repeat (it may rest on an address, the order of a hash \
                 map, its thread or an earlier call)"
            }
        }
    }

    fn of(unexpected: &Outcome) -> Self {
        if let Outcome::Read(what) = unexpected { Self::Read(*what) } else { Self::Unsteady }
    }
}

/// What running cases together has shown.
pub(crate) struct Together {
    /// By the place of each case that did not always give its outcome.
    pub(crate) obstacles: BTreeMap<usize, Obstacle>,
    /// The cases can meet in a static, so their tests must not run at the same time.
    pub(crate) shares_state: bool,
}

impl Searcher<'_> {
    fn trial(
        &self,
        worker: &mut IsolatedWorker,
        program: &Program,
        cases: &[Term],
        trial: Trial,
    ) -> Result<Answer> {
        ask(worker, program, &mut self.request_for(Task::Trial(trial), cases), RESTARTS)
    }

    /// The outcome of a case in a process of its own, with this switch on.
    pub(crate) fn alone(
        &self,
        worker: &mut IsolatedWorker,
        program: &Program,
        case: &Term,
        switch: u32,
    ) -> Result<std::result::Result<Outcome, Obstacle>> {
        let trial = Trial { switch, order: vec![0], round: 0 };
        let answer = self.trial(worker, program, std::slice::from_ref(case), trial)?;
        let first = answer.outcomes().next().map(|(_, outcome)| outcome.clone());
        Ok(match (answer.read_before_crash, first) {
            (Some(what), _) | (_, Some(Outcome::Read(what))) => Err(Obstacle::Read(what)),
            (_, Some(it)) if self.shows_path_of_build(&it) => Err(Obstacle::Read(Outside::Build)),
            (_, Some(outcome)) => Ok(outcome),
            (_, None) => Err(Obstacle::Unsteady),
        })
    }

    fn shows_path_of_build(&self, outcome: &Outcome) -> bool {
        let (Outcome::Value(text) | Outcome::Misfit(text) | Outcome::Panic { message: text, .. }) =
            outcome
        else {
            return false;
        };
        PATHS_OF_BUILD.into_iter().chain([self.copy_root.as_str()]).any(|it| text.contains(it))
    }

    /// Why the original does not give this outcome in a process of its own, if it does not.
    pub(crate) fn obstacle_to(
        &self,
        worker: &mut IsolatedWorker,
        case: &Term,
        expected: &Outcome,
    ) -> Result<Option<Obstacle>> {
        Ok(match self.alone(worker, self.program, case, NONE)? {
            Ok(outcome) => (outcome != *expected).then_some(Obstacle::Unsteady),
            Err(obstacle) => Some(obstacle),
        })
    }

    /// Runs the cases as one file of tests may be run. `declares_state` is a guess from the source,
    /// since a static that a call changes and puts back shows no change.
    pub(crate) fn together(
        &self,
        copies: &Copies<'_>,
        workers: &mut [IsolatedWorker],
        expected: &BTreeMap<Term, Outcome>,
        declares_state: bool,
    ) -> Result<Together> {
        let cases = Vec::from_iter(expected.keys().cloned());
        let outcomes = Vec::from_iter(expected.values());
        let mut obstacles = BTreeMap::new();
        let mut run = |orders: Vec<Vec<usize>>| {
            let trials = orders.into_iter().enumerate();
            let trials = Vec::from_iter(trials.map(|(number, order)| Trial {
                switch: NONE,
                order,
                round: number % ROUNDS,
            }));
            copies.begin(Stage::RepeatingCalls(trials.len()));
            let answers = copies.share(workers, &trials, |worker, trial| {
                self.trial(worker, self.program, &cases, trial.clone())
            })?;
            for (trial, answer) in trials.iter().zip(&answers) {
                let mut unanswered =
                    BTreeMap::from_iter(trial.order.iter().map(|&it| (it, Obstacle::Unsteady)));
                for (index, outcome) in answer.outcomes() {
                    unanswered.remove(&index);
                    if outcome != outcomes[index] {
                        obstacles.entry(index).or_insert(Obstacle::of(outcome));
                    }
                }
                obstacles.extend(unanswered);
            }
            let mut messages = answers.iter().flat_map(|it| &it.messages);
            Result::Ok(messages.any(|it| matches!(it, Message::ChangedStatic)))
        };
        let places = 0..cases.len();
        let changes_static = run(places.clone().map(|it| vec![it; REPEATS]).collect())?;
        let shares_state = changes_static || declares_state;
        run((0..ROUNDS).map(|round| shuffled(cases.len(), round)).collect())?;
        if shares_state {
            // Each case is the first once, and then comes just before each of the others.
            let before_each = |first| places.clone().flat_map(|other| [first, other]).collect();
            run(places.clone().map(before_each).collect())?;
        }
        Ok(Together { obstacles, shares_state })
    }
}

/// Each of so many places [`REPEATS`] times, in an order that the round fixes.
fn shuffled(cases: usize, round: usize) -> Vec<usize> {
    let mut turns = Vec::from_iter(0..cases * REPEATS);
    turns.sort_by_cached_key(|turn| mixed(round as u64, &turn.to_string()));
    turns.into_iter().map(|turn| turn % cases).collect()
}
