//! What the standing results know besides each mutant's latest verdict.

use std::collections::{BTreeMap, BTreeSet};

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
    /// The `mutators` of the runs that have listed a mutant, unless it is in `others_listed_by`.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub listed_by: BTreeSet<String>,
    /// The same for single mutants. It is empty for one that only a gate or an earlier release has listed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub others_listed_by: BTreeMap<MutantId, BTreeSet<String>>,
}

impl Standing {
    /// The choices of mutators that are known to make this mutant.
    pub fn choices_of(&self, id: &MutantId) -> &BTreeSet<String> {
        self.others_listed_by.get(id).unwrap_or(&self.listed_by)
    }

    pub fn set_choices_of(&mut self, id: &MutantId, choices: BTreeSet<String>) {
        if choices == self.listed_by {
            self.others_listed_by.remove(id);
        } else {
            self.others_listed_by.insert(id.clone(), choices);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_mutant_with_unusual_choices_has_an_entry_of_its_own() {
        let usual = BTreeSet::from(["classic".to_owned()]);
        let unusual = BTreeSet::from(["all".to_owned()]);
        let id = MutantId::from_parts(["a"]);
        let mut standing = Standing { listed_by: usual.clone(), ..Standing::default() };
        standing.set_choices_of(&id, unusual.clone());
        assert_eq!(standing.choices_of(&id), &unusual);
        standing.set_choices_of(&id, usual.clone());
        assert_eq!(standing.choices_of(&id), &usual);
        assert!(standing.others_listed_by.is_empty());
    }
}
