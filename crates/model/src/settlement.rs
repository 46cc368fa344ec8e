//! What `settle` has found out about survivors, and on the way.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
pub enum Settlement {
    Witness {
        /// Its name in `witnesses.patch`, as in `tests/witnesses.rs::parses`.
        test: String,
        /// Any statements, a line each, and then the expression whose results differ.
        code: String,
        original: String,
        mutant: String,
    },
    SameCode {
        /// The target, features and compiler for which it holds.
        scope: String,
    },
    /// Neither was found, which shows nothing.
    Open { reason: String },
}

impl Settlement {
    /// Proved gaps come first, and the same code last.
    pub fn rank(settlement: Option<&Self>) -> u8 {
        match settlement {
            Some(Self::Witness { .. }) => 0,
            Some(Self::SameCode { .. }) => 2,
            _ => 1,
        }
    }

    pub fn word(&self) -> &'static str {
        match self {
            Self::Witness { .. } => "witness",
            Self::SameCode { .. } => "same-code",
            Self::Open { .. } => "open",
        }
    }
}

/// A call on which the original panics, hangs or crashes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PossibleBug {
    pub code: String,
    pub outcome: String,
}

/// A public function that `settle` could not call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UncalledFunction {
    pub path: String,
    pub reason: String,
}
