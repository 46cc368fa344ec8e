//! `timings.json`: all that differs between two runs of one audit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{MutantId, Phase};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Timings {
    pub total_seconds: f64,
    pub phase_seconds: BTreeMap<Phase, f64>,
    /// Test processes started.
    pub launches: u64,
    pub mutant_seconds: BTreeMap<MutantId, f64>,
}

impl Timings {
    pub fn add(&mut self, other: Timings) {
        self.total_seconds += other.total_seconds;
        self.launches += other.launches;
        for (phase, seconds) in other.phase_seconds {
            *self.phase_seconds.entry(phase).or_default() += seconds;
        }
        self.mutant_seconds.extend(other.mutant_seconds);
    }
}
