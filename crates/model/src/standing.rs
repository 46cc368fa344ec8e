//! What the standing results know besides each mutant's latest verdict.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{MutantId, Summary};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Standing {
    /// For each mutant that has been judged.
    pub history: BTreeMap<MutantId, History>,
    /// One for each day with an audit of the whole project, the oldest first.
    pub nights: Vec<Night>,
    /// The `--mutators` of the last `run`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutators: Option<String>,
    /// For each mutant that a run with other mutators has listed last, those mutators. They are `null`
    /// where they are not known, as for a mutant that only a gate or a merge has listed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub other_mutators: BTreeMap<MutantId, Option<String>>,
}

impl Standing {
    /// Those of the last run that has listed this mutant.
    pub fn mutators_of(&self, id: &MutantId) -> Option<&str> {
        self.other_mutators.get(id).unwrap_or(&self.mutators).as_deref()
    }

    pub fn set_mutators_of(&mut self, id: &MutantId, mutators: Option<&str>) {
        if mutators == self.mutators.as_deref() {
            self.other_mutators.remove(id);
        } else {
            self.other_mutators.insert(id.clone(), mutators.map(String::from));
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct History {
    /// When it was last judged, as in `2026-01-31T02:17:00Z`.
    pub judged: String,
    /// Its function has changed since then.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    /// When it first survived. A kill ends that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_seen: Option<Moment>,
}

/// A day, and the commit that was checked out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Moment {
    /// In UTC, as in `2026-01-31`.
    pub date: String,
    /// There is none outside git.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Night {
    #[serde(flatten)]
    pub when: Moment,
    pub summary: Summary,
    /// Only the files whose counts differ from those of the night before.
    #[schemars(with = "BTreeMap<String, Summary>")]
    pub files: BTreeMap<Utf8PathBuf, Summary>,
}
