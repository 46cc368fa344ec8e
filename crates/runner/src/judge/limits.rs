//! When a run counts as hung, or as taking too much memory or too much of the disk.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::test_list::Cost;

const LEAST_MEMORY: u64 = 1 << 30;
const LEAST_BUILD_MEMORY: u64 = 3 << 30;
const LEAST_WRITES: u64 = 1 << 30;
const LEAST_BUILD_WRITES: u64 = 4 << 30;
/// A test that is only asleep may be waiting out a timeout of its own, so it gets so many seconds.
const LEAST_SLEEP: f64 = 20.0;
/// The seconds for which a command that has never been measured may be idle, and may run.
const FIRST_IDLE: f64 = 120.0;
const FIRST_WALL: f64 = 3600.0;

/// Times are in seconds. What is `None` is not limited.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Limits {
    /// So many steps, together with so much processor time. Under `wall`, time asleep counts too.
    pub(crate) spin: Option<(u64, f64)>,
    /// So many calls in which an iterator gives the same item from the same state.
    pub(crate) repeats: Option<u64>,
    pub(crate) cpu: Option<f64>,
    pub(crate) asleep: Option<f64>,
    pub(crate) wall: Option<f64>,
    /// Asleep, with no output and next to no work in between.
    pub(crate) idle: Option<f64>,
    /// As `idle`, while it watches files for changes.
    pub(crate) watching: Option<f64>,
    pub(crate) memory: Option<u64>,
    /// Bytes put on a disk.
    pub(crate) written: Option<u64>,
    /// So many steps, or so much processor time. Passing either proves nothing.
    pub(crate) early: Option<(u64, f64)>,
    pub(crate) floor: Floor,
}

/// The seconds on the clock that each test of a run gets, whatever the limits on time say.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Floor {
    pub(crate) working: f64,
    pub(crate) asleep: f64,
    /// How many tests the run has. 0 counts as 1.
    pub(crate) tests: usize,
}

impl Floor {
    pub(crate) const NONE: Self = Self { working: 0.0, asleep: 0.0, tests: 0 };

    /// A harness prints as each test begins or ends, so one test has had all the time since the last
    /// output. A run that hangs and goes on printing gets the time of all its tests.
    fn is_passed(self, seconds: f64, usage: &Usage) -> bool {
        usage.silent >= seconds || usage.wall >= seconds * self.tests.max(1) as f64
    }
}

/// A limit on time: so many times what the same tests take with no mutant, plus so many seconds.
#[derive(Debug, Clone, Copy)]
struct Allowance {
    times: f64,
    plus: f64,
}

/// Of processor time, once the limit on steps is passed too.
const SPINNING: Allowance = Allowance { times: 4.0, plus: 1.25 };
const EARLY: Allowance = Allowance { times: 2.0, plus: 0.1 };
const WORKING: Allowance = Allowance { times: 8.0, plus: 3.0 };
const WAITING: Allowance = Allowance { times: 5.0, plus: 5.0 };

/// The steps that are allowed to tests which take so many with no mutant.
pub(super) fn step_limit(usual_steps: u64) -> u64 {
    1_000_000 + 10 * usual_steps
}

/// What the user has asked of the limits, which are otherwise derived from the baseline.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LimitRules {
    pub(crate) timeout: Option<Duration>,
    /// No limit on a test's time is lower.
    pub(crate) min_timeout: Duration,
    pub(crate) memory: Option<u64>,
    pub(crate) written: Option<u64>,
    /// Every limit on time is so many times longer.
    pub(crate) time_factor: f64,
}

impl LimitRules {
    /// For tests that unmutated have the `usual` cost.
    pub(crate) fn for_tests(self, usual: Cost) -> Limits {
        self.with_least_sleep(LEAST_SLEEP, usual)
    }

    /// For tests that have been waited for in full. All others stand still meanwhile, so this run
    /// shows only that it was none of them that held the tests up.
    pub(crate) fn for_a_second_wait(self, usual: Cost) -> Limits {
        self.with_least_sleep(0.0, usual)
    }

    /// For a suite's command with no mutant. It may be slow, but it has to end.
    pub(crate) fn for_a_first_run(self) -> Limits {
        let asked = self.timeout.unwrap_or_default().max(self.min_timeout).as_secs_f64();
        let at_least = |seconds: f64| Some(seconds.max(asked));
        Limits {
            watching: at_least(LEAST_SLEEP),
            idle: at_least(FIRST_IDLE),
            wall: at_least(FIRST_WALL),
            ..Limits::default()
        }
    }

    fn with_least_sleep(self, least_sleep: f64, usual: Cost) -> Limits {
        let floor = Floor { working: self.floor(), asleep: self.floor(), tests: 0 };
        let memory = Some(self.memory.unwrap_or(LEAST_MEMORY.max(4 * usual.peak)));
        let written = Some(self.written.unwrap_or(LEAST_WRITES.max(4 * usual.written)));
        let steps = step_limit(usual.steps);
        if let Some(seconds) = self.wall() {
            let wall = Some(seconds);
            let spin = Some((steps, seconds));
            return Limits { memory, written, spin, wall, floor, ..Limits::default() };
        }
        let allow = |it: Allowance, usual: f64| self.time_factor * (it.plus + it.times * usual);
        let floor = Floor { asleep: floor.asleep.max(least_sleep), ..floor };
        // An iterator's state may lie behind a pointer, so a user who has asked for patience gets it.
        let waits_in_full = floor.working > 0.0 || self.time_factor > 1.0;
        // On a busy machine the clock alone would give a test less than the floor.
        Limits {
            memory,
            written,
            spin: Some((steps, allow(SPINNING, usual.cpu).max(floor.working))),
            repeats: (!waits_in_full).then_some(steps),
            cpu: Some(allow(WORKING, usual.cpu).max(floor.working)),
            asleep: Some((allow(WAITING, usual.asleep) + usual.cpu).max(floor.asleep)),
            wall: None,
            idle: None,
            watching: None,
            early: None,
            floor,
        }
    }

    /// As [`Self::for_tests`], and the run is set aside at the first sign of a hang.
    pub(crate) fn with_early_end(self, usual: Cost) -> Limits {
        let limits = self.for_tests(usual);
        if self.timeout.is_some() {
            return limits;
        }
        let cpu = self.time_factor * (EARLY.plus + EARLY.times * usual.cpu);
        Limits { early: limits.spin.map(|(steps, _)| (steps, cpu)), repeats: None, ..limits }
    }

    fn wall(self) -> Option<f64> {
        self.timeout.map(|timeout| self.time_factor * timeout.max(self.min_timeout).as_secs_f64())
    }

    fn floor(self) -> f64 {
        self.time_factor * self.min_timeout.as_secs_f64()
    }

    /// A limit, for the evidence of a kill. It has no measured figure, so that reports repeat.
    pub(crate) fn describe(self, limit: Limit) -> Option<String> {
        let spell = |it: Allowance, what| {
            format!(
                "{} times its {what} in the baseline plus {} s",
                self.time_factor * it.times,
                self.time_factor * it.plus
            )
        };
        let at_least = |seconds: f64| {
            if seconds > 0.0 { format!(", and at least {seconds} s") } else { String::new() }
        };
        Some(match (limit, self.wall()) {
            (Limit::Memory | Limit::Room | Limit::Deadlock | Limit::Early, _) => return None,
            (Limit::Idle | Limit::Watching, _) => return None,
            (Limit::Repeats, _) => "a million calls plus 10 times its steps in the baseline, unless its time or memory runs out first".into(),
            (Limit::Writes, _) => match self.written {
                Some(bytes) => format!("{bytes} bytes, as `write-limit` says"),
                None => "4 times what it writes in the baseline, and at least 1 GiB".into(),
            },
            (_, Some(wall)) => format!("{wall} s on the clock"),
            (Limit::Waiting, None) => format!(
                "{}, plus its processor time there{}",
                spell(WAITING, "wait"),
                at_least(self.floor().max(LEAST_SLEEP))
            ),
            // Which of the two it comes to first can depend on the machine.
            (Limit::Steps | Limit::Endless | Limit::Cpu, None) => {
                format!(
                    "{} (if it takes few steps, {}){}",
                    spell(SPINNING, "processor time"),
                    spell(WORKING, "time"),
                    at_least(self.floor())
                )
            }
        })
    }
}

impl Limits {
    /// For a build that unmutated has the `usual` cost.
    pub(crate) fn for_build(usual: Cost) -> Self {
        Self {
            cpu: Some(20.0 + 5.0 * usual.cpu),
            asleep: Some(300.0),
            memory: Some(LEAST_BUILD_MEMORY.max(4 * usual.peak)),
            written: Some(LEAST_BUILD_WRITES.max(4 * usual.written)),
            ..Self::default()
        }
    }

    /// For a run that has so many seconds more to do than the one that was measured.
    pub(crate) fn longer_by(self, seconds: f64) -> Self {
        let [cpu, asleep, wall] = [self.cpu, self.asleep, self.wall].map(|it| Some(it? + seconds));
        Self {
            spin: self.spin.map(|(steps, cpu)| (steps, cpu + seconds)),
            cpu,
            asleep,
            wall,
            ..self
        }
    }

    /// For a run of so many tests, each of which gets the floor.
    pub(crate) fn shared_by(self, tests: usize) -> Self {
        Self { floor: Floor { tests, ..self.floor }, ..self }
    }

    /// For a mutant that is known to hang, so that steps alone show that it does so again.
    pub(crate) fn after_a_hang(self) -> Self {
        Self { spin: self.spin.map(|(steps, _)| (steps, 0.0)), repeats: None, ..self }
    }
}

/// What a run has used so far.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Usage {
    pub(crate) cost: Cost,
    /// As in [`Limits`].
    pub(crate) repeats: u64,
    pub(crate) wall: f64,
    /// The seconds since it last printed anything.
    pub(crate) silent: f64,
    /// The seconds that it has slept since it last printed anything, or did a second of work.
    pub(crate) idle: f64,
    pub(crate) watches_files: bool,
    /// The processor time that is known to be spent outside the kernel.
    pub(crate) user_cpu: f64,
    /// Resident bytes of its largest process now, and of all together.
    pub(crate) largest: u64,
    pub(crate) total: u64,
    /// It is on its way to the limit on memory.
    pub(crate) is_growing: bool,
    /// Nothing is left that could wake it.
    pub(crate) is_deadlocked: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Limit {
    Steps,
    /// It is proved never to end, and so would pass [`Self::Steps`]. Its evidence is that limit's,
    /// so that a report is the same whether or not the proof is found.
    Endless,
    Repeats,
    Cpu,
    /// Time asleep, or on the clock.
    Waiting,
    /// Only a run with a limit on sleep ends so.
    Deadlock,
    Idle,
    /// It is idle, and watches files for changes.
    Watching,
    Memory,
    /// It has written more than it may.
    Writes,
    /// A disk filled up before it came to that limit, so its end proves nothing.
    Room,
    Early,
}

impl Limit {
    /// Whether other work on the machine cannot make a run pass it.
    pub(crate) fn is_certain(self) -> bool {
        matches!(self, Self::Steps | Self::Endless | Self::Repeats | Self::Cpu)
    }
}

/// Filling memory must not pass for a hang: not where page faults are slow, nor if it will be full
/// within twice the limit on time.
fn is_filling_memory(usage: &Usage, limits: &Limits) -> bool {
    let (Some(cpu), Some(memory)) = (limits.cpu, limits.memory) else { return false };
    let time_when_full = usage.user_cpu * memory as f64 / usage.largest as f64;
    usage.is_growing && (usage.user_cpu <= cpu || time_when_full <= 2.0 * cpu)
}

/// Whether a run should be searched for a proof that it never ends. A proof is not always found, so
/// it is not tried in a run that would be set aside, or ended for an iterator that repeats.
pub(crate) fn is_worth_a_proof(usage: &Usage, limits: &Limits) -> bool {
    let has_passed_the_steps = limits.spin.is_some_and(|(steps, _)| usage.cost.steps > steps);
    has_passed_the_steps && limits.early.is_none() && !is_repeating(usage, limits)
}

fn is_repeating(usage: &Usage, limits: &Limits) -> bool {
    limits.repeats.is_some() && usage.repeats > 0
}

/// The limit that has been passed, if any.
pub(crate) fn exceeded(usage: &Usage, limits: &Limits) -> Option<Limit> {
    let passed = |limit: Option<f64>, value: f64| limit.is_some_and(|limit| value > limit);
    let cost = usage.cost;
    let is_too_large =
        limits.memory.is_some_and(|limit| usage.largest.max(usage.total / 4) > limit);
    let writes_too_much = limits.written.is_some_and(|limit| cost.written > limit);
    let has_worked_enough = limits.floor.is_passed(limits.floor.working, usage);
    let has_waited_enough = limits.floor.is_passed(limits.floor.asleep, usage);
    let has_passed_the_steps = limits.spin.is_some_and(|(steps, _)| cost.steps > steps);
    let spin_seconds = limits.spin.map(|(_, seconds)| seconds);
    // The clock also counts the wait for a core, which proves nothing about a run that is at work.
    let has_spun_enough = if limits.wall.is_some() {
        passed(limits.wall, usage.wall) && passed(spin_seconds, cost.seconds())
    } else {
        passed(spin_seconds, cost.cpu)
    };
    let is_late = !has_passed_the_steps && passed(limits.wall, usage.wall);
    // An endless loop that also allocates or writes is a hang, whichever limit it comes to first.
    let is_spinning = has_passed_the_steps
        && (has_spun_enough && has_worked_enough || is_too_large || writes_too_much);
    // The evidence must not depend on whether the machine makes the calls in time.
    if limits.repeats.is_some_and(|limit| usage.repeats > limit)
        || is_spinning && is_repeating(usage, limits)
    {
        Some(Limit::Repeats)
    } else if is_spinning {
        Some(Limit::Steps)
    } else if is_too_large {
        Some(Limit::Memory)
    } else if writes_too_much {
        Some(Limit::Writes)
    } else if passed(limits.cpu, cost.cpu) && has_worked_enough && !is_filling_memory(usage, limits)
    {
        Some(Limit::Cpu)
    } else if usage.is_deadlocked && limits.asleep.is_some() {
        Some(Limit::Deadlock)
    } else if usage.watches_files && passed(limits.watching, usage.idle) {
        Some(Limit::Watching)
    } else if passed(limits.idle, usage.idle) {
        Some(Limit::Idle)
    } else if has_waited_enough && (passed(limits.asleep, cost.asleep) || is_late) {
        Some(Limit::Waiting)
    } else if limits.early.is_some_and(|(steps, cpu)| cost.steps > steps || cost.cpu > cpu) {
        Some(Limit::Early)
    } else {
        None
    }
}
