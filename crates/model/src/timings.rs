//! `timings.json`: all that differs between two runs of one audit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{MutantId, Phase, Rechecked};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Timings {
    pub total_seconds: f64,
    pub phase_seconds: BTreeMap<Phase, f64>,
    /// Test processes started.
    pub launches: u64,
    pub mutant_seconds: BTreeMap<MutantId, f64>,
    /// Each shard keeps its own count, so merged timings have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rechecked: Option<Rechecked>,
}

impl Timings {
    pub fn add(&mut self, other: Timings) {
        self.total_seconds += other.total_seconds;
        self.launches += other.launches;
        for (phase, seconds) in other.phase_seconds {
            *self.phase_seconds.entry(phase).or_default() += seconds;
        }
        self.mutant_seconds.extend(other.mutant_seconds);
        if let Some(rechecked) = other.rechecked {
            self.rechecked.get_or_insert_default().add(rechecked);
        }
    }
}
