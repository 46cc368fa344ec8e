//! Named rules that fired, and what a gate makes of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::verdict::words;

words!(
    /// Worst first.
    Severity {
        Blocker = "blocker",
        Major = "major",
        Minor = "minor",
    }
);

words!(
    /// Worst last.
    Gate {
        Pass = "PASS",
        Warn = "WARN",
        Block = "BLOCK",
    }
);

/// Sorts worst first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub severity: Severity,
    pub rule: String,
    /// The symbol, test, file or id that the finding is about.
    pub reference: String,
    /// `file:line`, a file alone, or empty.
    pub location: String,
    pub message: String,
    pub impact: String,
    pub remedy: String,
}
