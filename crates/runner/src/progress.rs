//! A job's clock, and what it tells its caller on the way.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use redden_model::{Event, Phase, Stage};

use crate::Options;
use crate::parallel::locked;

pub(crate) struct Progress<'a> {
    events: &'a (dyn Fn(Event<'_>) + Sync),
    budget: Option<Duration>,
    started: Instant,
    phase_seconds: Mutex<BTreeMap<Phase, f64>>,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(events: &'a (dyn Fn(Event<'_>) + Sync), options: &Options) -> Self {
        Self {
            events,
            budget: options.budget,
            started: Instant::now(),
            phase_seconds: Mutex::default(),
        }
    }

    pub(crate) fn emit(&self, event: Event<'_>) {
        (self.events)(event);
    }

    pub(crate) fn note(&self, line: &str) {
        self.emit(Event::Note(line));
    }

    pub(crate) fn begin(&self, stage: Stage) {
        self.emit(Event::Stage(stage));
    }

    /// Tells that one step of the stage is done.
    pub(crate) fn advance(&self) {
        self.emit(Event::Step);
    }

    pub(crate) fn timed<T>(&self, phase: Phase, work: impl FnOnce() -> T) -> T {
        self.emit(Event::Phase(phase));
        self.timed_again(phase, work)
    }

    /// For more work of a phase that the user has been told of.
    pub(crate) fn timed_again<T>(&self, phase: Phase, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        *locked(&self.phase_seconds).entry(phase).or_default() += started.elapsed().as_secs_f64();
        result
    }

    pub(crate) fn is_over_budget(&self) -> bool {
        self.budget.is_some_and(|budget| self.started.elapsed() >= budget)
    }

    pub(crate) fn phase_seconds(&self) -> BTreeMap<Phase, f64> {
        locked(&self.phase_seconds).clone()
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.emit(Event::Ended);
    }
}
