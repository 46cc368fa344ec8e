//! When a run counts as hung, or as out of memory.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::test_list::Cost;

const LEAST_MEMORY: u64 = 1 << 30;
const LEAST_BUILD_MEMORY: u64 = 3 << 30;

/// Times are in seconds. What is `None` is not limited.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Limits {
    /// So many steps, together with so much processor time.
    pub(crate) spin: Option<(u64, f64)>,
    pub(crate) cpu: Option<f64>,
    pub(crate) asleep: Option<f64>,
    pub(crate) wall: Option<f64>,
    pub(crate) memory: Option<u64>,
}

/// What the user has set in place of the limits that are derived from the baseline.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct LimitRules {
    pub(crate) timeout: Option<Duration>,
    pub(crate) memory: Option<u64>,
}

impl LimitRules {
    /// For tests that unmutated have the `usual` cost.
    pub(crate) fn for_tests(self, usual: Cost) -> Limits {
        let memory = Some(self.memory.unwrap_or(LEAST_MEMORY.max(4 * usual.peak)));
        match self.timeout {
            Some(timeout) => {
                Limits { memory, wall: Some(timeout.as_secs_f64()), ..Limits::default() }
            }
            None => Limits {
                memory,
                spin: Some((1_000_000 + 10 * usual.steps, 1.25 + 4.0 * usual.cpu)),
                cpu: Some(3.0 + 8.0 * usual.cpu),
                asleep: Some(5.0 + 5.0 * usual.asleep + usual.cpu),
                wall: None,
            },
        }
    }
}

impl Limits {
    /// For a build that unmutated has the `usual` cost.
    pub(crate) fn for_build(usual: Cost) -> Self {
        Self {
            cpu: Some(20.0 + 5.0 * usual.cpu),
            asleep: Some(300.0),
            memory: Some(LEAST_BUILD_MEMORY.max(4 * usual.peak)),
            ..Self::default()
        }
    }

    /// For a mutant that is known to hang, so that steps alone show that it does so again.
    pub(crate) fn after_a_hang(self) -> Self {
        Self { spin: self.spin.map(|(steps, _)| (steps, 0.0)), ..self }
    }
}

/// What a run has used so far.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Usage {
    pub(crate) cost: Cost,
    pub(crate) wall: f64,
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
    Cpu,
    /// Time asleep, or on the clock.
    Waiting,
    /// Only a run with a limit on sleep ends so.
    Deadlock,
    Memory,
}

/// The limit that has been passed, if any.
pub(crate) fn exceeded(usage: &Usage, limits: &Limits) -> Option<Limit> {
    let passed = |limit: Option<f64>, value: f64| limit.is_some_and(|limit| value > limit);
    let cost = usage.cost;
    let is_too_large =
        limits.memory.is_some_and(|limit| usage.largest.max(usage.total / 4) > limit);
    // An endless loop that also allocates is a hang, whichever limit it comes to first.
    let is_spinning = limits
        .spin
        .is_some_and(|(steps, cpu)| cost.steps > steps && (cost.cpu > cpu || is_too_large));
    // Where page faults are slow, filling memory must not pass for a hang.
    let is_filling_memory = usage.is_growing && limits.memory.is_some();
    if is_spinning {
        Some(Limit::Steps)
    } else if is_too_large {
        Some(Limit::Memory)
    } else if passed(limits.cpu, cost.cpu) && !is_filling_memory {
        Some(Limit::Cpu)
    } else if usage.is_deadlocked && limits.asleep.is_some() {
        Some(Limit::Deadlock)
    } else if passed(limits.asleep, cost.asleep) || passed(limits.wall, usage.wall) {
        Some(Limit::Waiting)
    } else {
        None
    }
}
